"""Makes every action happen once, and to the thing that was on screen.

The pages' script sends four headers with each action (static/actions.js). A script of one's own may send any or none.

X-Action-Key  The same key again gets the first answer again, and does nothing.
X-Game        The id of the game that the page showed. If another has been started since, the action is refused.
X-Round       "3:KEY": the page showed that round as round 3. If it is no longer round 3, the action is refused.
              A plain link or a form that downloads can say the same with ?round=3:KEY.
X-Seating     A mark of the page's seats and decks. Passing or swapping them is refused if they have changed since.

The game and the round are checked again under the scorebook's lock, when the action makes its change.
"""

import threading
import zlib
from collections import OrderedDict
from dataclasses import dataclass, field

from flask import Flask, g, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest
from werkzeug.wrappers import Response

from referee.game.checks import Conflict, NotFound
from referee.game.sheet import Sheet
from referee.rules.table import Table
from referee.server.context import night

_ANSWERS_KEPT = 500
_MAX_KEY_LENGTH = 100
_WAIT_FOR_FIRST_S = 15
_EARLIER_GAME = "this page shows an earlier game: another has been started since"


class Stale(Conflict):
    """Reports that the page shows something that is no longer so. `url` shows it as it is now."""

    def __init__(self, why: str, url: str) -> None:
        super().__init__(why)
        self.url = url


class Unclear(Conflict):
    """Reports that an action could mean several things. `choices` gives the words for each value of `meant`."""

    def __init__(self, question: str, choices: dict[str, str]) -> None:
        super().__init__(question)
        self.choices = choices


@dataclass
class _Answer:
    given: threading.Event = field(default_factory=threading.Event)
    response: Response | None = None  # stays None if the action was refused, and so may be tried again


class _Answers:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_key: OrderedDict[tuple[str, str], _Answer] = OrderedDict()

    def repeat(self) -> Response | None:
        """Returns the first answer, if this action has been done before."""
        key = request.headers.get("X-Action-Key")
        if request.method != "POST" or not key:
            return None
        if len(key) > _MAX_KEY_LENGTH:
            raise BadRequest(f"an action's key may have at most {_MAX_KEY_LENGTH} characters")
        with self._lock:
            first = self._by_key.get((key, request.path))
            if first is None or (first.given.is_set() and first.response is None):
                g.answer = self._by_key[key, request.path] = _Answer()
                if len(self._by_key) > _ANSWERS_KEPT:
                    self._by_key.popitem(last=False)
                return None
        if not first.given.wait(_WAIT_FOR_FIRST_S):
            raise Conflict("the referee is still working on that; try again in a moment")
        return _copy_of(first.response) if first.response else self.repeat()


def install(app: Flask) -> None:
    """Adds the checks to an app. Call it after the views and the guard, so a stranger never gets anybody's answer."""
    app.before_request(_Answers().repeat)
    app.before_request(_refuse_if_stale)
    for name, view in app.view_functions.items():
        app.view_functions[name] = app.extensions["night"].book.provided(_refuse_if_stale)(view)
    app.after_request(_keep_answer)
    app.teardown_request(lambda _: g.answer.given.set() if "answer" in g else None)
    app.register_error_handler(Stale, _say_stale)
    app.register_error_handler(Unclear, _ask)


def shown_sheet(number: int) -> Sheet:
    """Returns the round that the page showed under this number, for a view that only reads it."""
    book = night().book
    with book.unchanging():
        _refuse_if_stale()
        return book.sheet(number)


def meaning_of(question: str, choices: dict[str, str]) -> str:
    """Returns which of the choices the person meant. Until they have said, it raises `Unclear`, and the page asks."""
    meant = request.form.get("meant", "")
    if meant not in choices:
        raise Unclear(question, choices)
    return meant


def round_id(sheet: Sheet) -> str:
    """Returns the value for a page's `data-round`, which its actions send back."""
    return f"{sheet.number}:{sheet.key}"


def seating_id(table: Table) -> str:
    """Returns the value for a page's `data-seating`, which its actions send back."""
    return f"{zlib.crc32(ascii([(player.seat, player.back) for player in table.players]).encode()):08x}"


def require_seating_as_shown(table: Table) -> None:
    """Refuses a change of seats from a page that is out of date, so that two screens can't make it twice."""
    if request.headers.get("X-Seating") not in (None, seating_id(table)):
        raise Stale("the seats or the decks have just been changed on another screen", "/setup")


def _keep_answer(response: Response) -> Response:
    if "answer" in g and response.status_code < 400 and response.is_sequence:
        g.answer.response = _copy_of(response)
    return response


def _copy_of(response: Response) -> Response:
    return Response(response.get_data(), response.status_code, list(response.headers))


def _refuse_if_stale() -> None:
    book, names = night().book, request.view_args or {}
    game = request.headers.get("X-Game")
    if game and "game_id" not in names and game != book.game.id:
        raise Stale(_EARLIER_GAME, "/")
    number, _, key = (request.headers.get("X-Round") or request.args.get("round", "")).partition(":")
    if not key or number != str(names.get("number")):
        return
    try:
        if book.sheet(names["number"]).key == key:
            return
    except NotFound:
        pass
    if key in book.game.struck_keys:
        raise Stale(f"the round on this page, round {number}, has since been removed", "/scores")
    now = next((played.number for played in book.game.rounds if played.key == key), None)
    if now is None and not key.startswith(book.game.id):
        raise Stale(_EARLIER_GAME, "/")
    if now is None:
        raise Stale("the rounds have been renumbered since this page was opened", "/")
    replay = "/review" if (request.referrer or "").partition("?")[0].endswith("/review") else ""
    raise Stale(f"this page shows round {number}, which has since become round {now}", f"/rounds/{now}{replay}")


def _say_stale(error: Stale) -> ResponseReturnValue:
    if "text/html" in request.headers.get("Accept", ""):
        return render_template("refused.html", why=str(error)), 409
    return jsonify(error=str(error), stale=error.url), 409


def _ask(error: Unclear) -> ResponseReturnValue:
    return jsonify(error=str(error), choices=error.choices), 409
