"""Starts game night, and takes it down again."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from flask import Flask

from referee.live.memory import share_heaps_between_threads
from referee.live.station import Station
from referee.server.app import create_app
from referee.server.listener import Listener, bind
from referee.server.network_port import GuestPort
from referee.server.night import GameNight, MakeStation
from referee.store.scorebook import Scorebook

USUAL_PORT = 8713
_MAX_BODY_BYTES = 2**34  # recordings are uploaded whole; each route has a tighter limit of its own


@dataclass(frozen=True)
class Running:
    """Holds a game night that is being served, and its address on the laptop."""

    night: GameNight
    app: Flask
    url: str


def claim_port(port: int | None) -> socket.socket:
    """Returns a socket on the port asked for or, if none was, on the usual one or any that is free."""
    return bind("127.0.0.1", USUAL_PORT if port is None else port, or_any=port is None)


@contextmanager
def running(
    book: Scorebook,
    claimed: socket.socket,
    *,
    camera: str | None = None,
    address: str | None = None,
    demo: bool = False,
    make_station: MakeStation = Station,
) -> Iterator[Running]:
    """Serves a game night on the claimed socket until the block ends. Phones may be let in on `address`."""
    share_heaps_between_threads()
    port = claimed.getsockname()[1]
    with ExitStack() as stack:
        stack.enter_context(claimed)
        night = GameNight(book, GuestPort(book, port, address), demo=demo, make_station=make_station)
        stack.enter_context(closing(night))
        night.station.use_camera(camera)
        night.sync()
        app = create_app(night)
        stack.enter_context(closing(app.extensions["intake"]))
        stack.enter_context(closing(Listener(app, claimed, max_body_bytes=_MAX_BODY_BYTES)))
        night.guest_port.resume()
        yield Running(night, app, f"http://127.0.0.1:{port}/")
