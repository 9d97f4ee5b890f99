"""Defines `referee serve`, which runs game night, and `referee demo`, which runs it on a rendered round."""

import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.errors import RefereeError
from referee.server.camera.runtime import why_blind

if TYPE_CHECKING:
    from referee.server.night import GameNight

Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="N", show_default="8713, or any free one", help="The dashboard's port."),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Don't open the dashboard in a browser.")]


def serve(
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="INDEX|URL|FILE|browser",
            show_default="the one last chosen in set-up",
            help="A webcam's number, a stream's address, or a video to play in real time."
            " 'browser' waits for a phone or this laptop's browser. 'none' for no camera.",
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
    from referee.capture.camera import devices
    from referee.commands.waiting import stay_until_stopped
    from referee.server.running import claim_port, running
    from referee.store.folder import default_folder
    from referee.store.scorebook import HOST, Scorebook
    from referee.store.table_file import load_table

    if cause := why_blind():
        typer.echo(f"{cause}. Until then it keeps score, but reads no cards.", err=True)
    chosen = load_table(table) if table else None
    with Scorebook(data or default_folder()) as book, claim_port(port) as claimed:
        if chosen:
            book.adopt(chosen, HOST)
        if camera is None or devices.is_webcam(camera):
            devices.ask_permission()
        with running(book, claimed, camera=None if camera == "none" else camera, address=address) as game_night:
            if camera is None:
                _use_last_camera(game_night.night)
            if phones:
                game_night.night.guest_port.open()
            stay_until_stopped(book, game_night.url, open_browser=not no_browser)


def demo(
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", show_default="a temporary folder", help="Where to keep the game.")
    ] = None,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Watch a rendered round being refereed, counted and scored by the real models. Needs no camera and no click."""
    from referee.commands.waiting import stay_until_stopped
    from referee.resources import bundled
    from referee.rules.table import Table
    from referee.server.demo_host import AUTHOR, DemoHost, DemoStation
    from referee.server.running import claim_port, running
    from referee.store.scorebook import HOST, Scorebook
    from referee.store.table_file import load_table

    if cause := why_blind():
        raise RefereeError(cause)
    table, video = load_table(bundled("demo") / "table.toml"), str(bundled("demo") / "round.mp4")
    with ExitStack() as stack:
        folder = data or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nerts-demo-")))
        book = stack.enter_context(Scorebook(folder))
        claimed = stack.enter_context(claim_port(port))
        book.new_game(book.with_backs_kept(table), AUTHOR)
        book.begin(AUTHOR)
        game_night = stack.enter_context(running(book, claimed, camera=video, demo=True, make_station=DemoStation))
        port, wanted = claimed.getsockname()[1], game_night.night.real_game_wanted
        with closing(DemoHost(game_night.night, video)):
            stay_until_stopped(book, game_night.url, open_browser=not no_browser, until=wanted)
        if wanted.is_set():
            book.new_game(Table(), HOST)  # in a folder that is kept, the demo's game must not be the one to resume
    if wanted.is_set():
        serve(data=data, port=port, no_browser=True)


def _use_last_camera(night: "GameNight") -> None:
    from referee.capture.camera import devices

    last = night.book.setting("camera")
    try:
        if last and (named := devices.by_name(last)) != last:  # an earlier release stored only its number
            if devices.label_of(last) in (mirrored := night.videos.settings.mirrored):
                night.videos.configure(mirrored=(*mirrored, devices.label_of(named)))
            night.book.set_setting("camera", named)
        night.station.use_camera(night.book.setting("camera"))
    except RefereeError as error:
        typer.echo(f"Carrying on without last time's camera: {error}", err=True)
    night.sync()
