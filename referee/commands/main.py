"""Defines the `referee` command. Each subcommand imports its stages only when it runs, so that start-up is quick."""

import sys
from typing import NoReturn

import typer

from referee.commands import (
    analyze,
    bench,
    cameras,
    check,
    count,
    dataset,
    importing,
    read,
    serve,
    simulate,
    train,
    watch,
)
from referee.commands.systems import load_both_ffmpegs_quietly
from referee.commands.terminal import note, print_any_text
from referee.errors import RefereeError
from referee.server.camera.runtime import missing_part

app = typer.Typer(
    help="A computer-vision referee and scorekeeper for Nerts. With no command, it starts game night.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(analyze.analyze)
app.command()(watch.watch)
app.command()(cameras.cameras)
app.command()(serve.demo)
app.command()(serve.serve)
app.command("import")(importing.import_scores)
app.command()(check.check)
app.command()(read.read)
app.command()(count.count)
app.command()(simulate.simulate)
app.command()(train.train)
app.command()(dataset.dataset)
app.command()(dataset.label)
app.command()(bench.bench)


def main() -> None:
    """Runs the command line, or game night if there are no arguments. A known error is printed as one line."""
    print_any_text()
    try:
        load_both_ffmpegs_quietly()
        app(None if sys.argv[1:] else ["serve"], prog_name="referee")
    except RefereeError as error:
        _stop(str(error))
    except ImportError as error:
        _stop(missing_part(error))


def _stop(cause: str) -> NoReturn:
    note(f"referee: {cause}")
    sys.exit(1)
