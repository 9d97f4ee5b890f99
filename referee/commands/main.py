"""The `referee` command. Each command imports its stages only when it runs, so that start-up is quick."""

import sys

import typer

from referee.commands import analyze, bench, cameras, count, read, serve, simulate, train
from referee.errors import RefereeError

app = typer.Typer(
    help="A computer-vision referee and scorekeeper for Nerts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(analyze.analyze)
app.command()(cameras.cameras)
app.command()(serve.demo)
app.command()(serve.serve)
app.command()(read.read)
app.command()(count.count)
app.command()(simulate.simulate)
app.command()(train.train)
app.command()(bench.bench)


def main() -> None:
    try:
        app()
    except RefereeError as error:
        print(f"referee: {error}", file=sys.stderr)
        sys.exit(1)
