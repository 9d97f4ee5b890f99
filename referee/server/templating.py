"""Gives the templates their filters and functions, and lets pages refresh themselves."""

import mimetypes
import secrets
import time
import zlib
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, cast

from flask import Flask, g, make_response, request
from flask.typing import ResponseReturnValue
from werkzeug.wrappers import Response

from referee.game.record import clock
from referee.rules import cards
from referee.rules.games import GAMES
from referee.rules.house import MAX_NERTS_PILE
from referee.rules.scoring import plural, signed
from referee.server import drawing
from referee.server.actions import round_id, seating_id
from referee.server.colours import COLOUR_NAMES, COLOURS, NOBODY, with_deck_colours
from referee.server.context import is_host, is_laptop, night, own_player
from referee.server.formats import results
from referee.store.regulars import Regulars

Arguments = ParamSpec("Arguments")

# Python takes these from the Windows registry, where other programs leave wrong ones that browsers then refuse.
_FILE_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mp4": "video/mp4",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}

_THIS_RUN = secrets.token_hex(4)  # versions count from zero again after a restart


def install(app: Flask) -> None:
    """Adds the filters, the functions and the static files' types to an app."""
    for suffix, kind in _FILE_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= {
        "pretty": cards.pretty,
        "spoken": cards.spoken,
        "signed": lambda points, plus=False: "?" if points is None else signed(points, plus=plus and points != 0),
        "clock": clock,
        "day": results.day_of,
        "listed": results.listed,
        "wins": results.wins,
        "plural": plural,
        "round_id": round_id,
        "seating_id": seating_id,
        "sentence": lambda text: text[:1].upper() + text[1:],
        "local_time": lambda at, form: time.strftime(form, time.localtime(at)),
    }
    app.jinja_env.globals |= {
        "night": night,
        "is_host": is_host,
        "is_laptop": is_laptop,
        "own_player": own_player,
        "colour": colour,
        "initials": initials,
        "cards": cards,
        "card_games": GAMES,
        "largest_pile": MAX_NERTS_PILE,
        "drawing": drawing,
        "colour_names": COLOUR_NAMES,
        "results_of": results.of_game,
    }


def colour(name: str | None) -> str:
    """Returns a player's colour for CSS, or a neutral one for an unknown name."""
    return COLOURS[_colours()[name]] if name in _colours() else NOBODY


def initials(name: str | None) -> str:
    """Returns the mark that goes with a player's colour, so that nothing depends on colour alone."""
    if "initials" not in g:
        g.initials = drawing.distinct_initials(list(filter(None, _colours())))
    return str(g.initials.get(name, "?"))


def _colours() -> dict[str | None, int]:
    """Returns the colours of the game on show. A view may set `g.game`, a round's `g.table`, or `g.colours` itself."""
    if "colours" not in g:
        book = night().book
        game = g.get("game") or book.game
        usual = Regulars(book).colours(dict.fromkeys((*game.roster, *game.totals)))
        players = book.with_full_paths(g.get("table") or game.table).players
        g.colours = with_deck_colours(usual, {player.name: player.back for player in players if player.back})
    return cast(dict[str | None, int], g.colours)


def live(view: Callable[Arguments, ResponseReturnValue]) -> Callable[Arguments, Response]:
    """Lets a page ask whether it is out of date, at almost no cost when it is not.

    Pages poll, since a stream would hold a server thread for every phone.
    """

    def state() -> object:
        tonight = night()
        camera = tonight.station.status()
        return tonight.book.version, camera.state, camera.recording, tonight.notices, tonight.countdown.timing

    return _stamped(view, state)


def live_between_plays(view: Callable[Arguments, ResponseReturnValue]) -> Callable[Arguments, Response]:
    """Does what `live` does, for a page that shows nothing of the camera's and so is not redrawn at every play."""

    def state() -> object:
        book = night().book
        with book.unchanging():
            return book.version - book.camera_changes

    return _stamped(view, state)


def _stamped(
    view: Callable[Arguments, ResponseReturnValue], state: Callable[[], object]
) -> Callable[Arguments, Response]:
    @wraps(view)
    def stamped(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Response:
        g.stamp = f"{_THIS_RUN}-{zlib.crc32(ascii((state(), own_player(), is_host())).encode())}"
        if request.headers.get("X-Stamp") == g.stamp:
            return Response(status=204)
        return make_response(view(*args, **kwargs))

    return stamped
