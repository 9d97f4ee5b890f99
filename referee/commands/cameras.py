"""Defines `referee cameras`, which lists the webcams and what each really sends."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.commands.terminal import print_rows

if TYPE_CHECKING:
    from referee.capture.camera.discovery import CameraInfo


def cameras(
    address: Annotated[
        str | None, typer.Argument(help="Try this rtsp:// or http:// stream instead of listing webcams.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", show_default="your user data folder", help="Where its certificate is remembered."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """List the webcams, with the size, rate and format that each really sends when asked for MJPG at 1080p30."""
    from rich.console import Console

    from referee.capture.camera import devices, discovery

    if address is None:
        with Console(stderr=True).status("Looking…"):
            devices.ask_permission(wait=True)
            # Numbers are shorter to type, and serve keeps to the camera that a number means when it starts.
            numbers = devices.plugged_in()
            found = [replace(each, spec=str(numbers.get(each.name, each.spec))) for each in discovery.list_cameras()]
    else:
        found = [_try_stream(address, data)]

    rows = [(each.spec, each.name, *each.size_wh, round(each.fps, 1), each.format) for each in found]
    if as_json:
        keys = ("camera", "name", "width", "height", "fps", "format")
        print(json.dumps([dict(zip(keys, row, strict=True)) for row in rows]))
    elif rows:
        lines = [(spec, name, f"{w}×{h}", f"{fps:.0f}", kind or "?") for spec, name, w, h, fps, kind in rows]
        print_rows(("--camera", "Name", "Size", "Frames a second", "Format"), lines)
    else:
        print("No webcam was found. A phone's stream works too (--camera rtsp://…), and so does no camera at all.")


def _try_stream(address: str, data: Path | None) -> "CameraInfo":
    """Measures a network camera, and asks first if its certificate has changed."""
    from contextlib import closing

    from referee.capture.camera import discovery, streams
    from referee.capture.camera.certificates import CertificateChanged, KnownCertificates
    from referee.store.folder import default_folder

    known = KnownCertificates(data or default_folder())
    try:
        stream = streams.Stream(address, known)
    except CertificateChanged:
        question = "This camera shows another certificate than before. Did you reset or replace it?"
        if not (known.changed and typer.confirm(question, err=True)):
            raise
        known.trust(*known.changed)
        stream = streams.Stream(address, known)
    with closing(stream):
        return discovery.measure(stream, streams.hide_password(address), "Stream")
