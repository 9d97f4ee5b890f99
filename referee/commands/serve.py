"""`referee serve` and `referee demo`."""

import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="N", show_default="8713, or any free one", help="The dashboard's port."),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Don't open the dashboard in a browser.")]


def serve(
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="INDEX|URL|FILE",
            show_default="the one last chosen in set-up",
            help="A webcam's number, a stream's address, or a video to play in real time. 'none' for no camera.",
        ),
    ] = None,
    table: Annotated[Path | None, typer.Option(metavar="FILE", help="A table file, in place of set-up.")] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", show_default="your user data folder", help="Where games are kept.")
    ] = None,
    port: Port = None,
    phones: Annotated[bool, typer.Option("--phones", help="Let phones on the home network join at once.")] = False,
    address: Annotated[
        str | None,
        typer.Option(metavar="IP", show_default="found by itself", help="This machine's address on the home network."),
    ] = None,
    no_browser: NoBrowser = False,
) -> None:
    """Run game night: referee from a camera, or keep score without one.

    Resumes the latest game, mid-round too. Everything else is set up in the browser.
    """
    from referee.capture.camera.webcam import ask_permission
    from referee.errors import RefereeError
    from referee.server.running import claim_port, running, stay_until_stopped
    from referee.store.folder import default_folder
    from referee.store.scorebook import HOST, Scorebook
    from referee.store.table_file import load_table

    chosen = load_table(table) if table else None
    with Scorebook(data or default_folder()) as book, claim_port(port) as claimed:
        if chosen:
            book.adopt(chosen, HOST)
        if camera is None or camera.isdecimal():
            ask_permission()
        with running(book, claimed, camera=None if camera == "none" else camera, address=address) as game_night:
            if camera is None:
                try:
                    game_night.night.station.use_camera(book.setting("camera"))
                except RefereeError as error:
                    typer.echo(f"Carrying on without last time's camera: {error}", err=True)
                game_night.night.sync()
            if phones:
                game_night.night.doorway.open(game_night.app)
            stay_until_stopped(game_night.url, open_browser=not no_browser)


def demo(
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", show_default="a temporary folder", help="Where to keep the game.")
    ] = None,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Watch a rendered round being refereed, counted and scored by the real models. Needs no camera and no click."""
    from referee.resources import bundled
    from referee.server.demo_host import AUTHOR, DemoHost
    from referee.server.running import claim_port, running, stay_until_stopped
    from referee.store.scorebook import Scorebook
    from referee.store.table_file import load_table

    table, video = load_table(bundled("demo") / "table.toml"), str(bundled("demo") / "round.mp4")
    with ExitStack() as stack:
        folder = data or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nerts-demo-")))
        book = stack.enter_context(Scorebook(folder))
        claimed = stack.enter_context(claim_port(port))
        book.new_game(book.with_backs_kept(table), AUTHOR)
        book.begin(AUTHOR)
        game_night = stack.enter_context(running(book, claimed, camera=video, demo=True))
        stack.enter_context(closing(DemoHost(game_night.night, video)))
        stay_until_stopped(game_night.url, open_browser=not no_browser)
