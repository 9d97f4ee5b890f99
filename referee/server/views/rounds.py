"""What people do to a round: call it, enter its counts, accept it and correct it."""

from typing import Literal

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from referee.errors import RefereeError
from referee.game import events
from referee.game.checks import Conflict
from referee.game.sheet import Sheet
from referee.server.context import author, done, host_only, night, own_player, parse_body, require_host

blueprint = Blueprint("rounds", __name__)


class Who(BaseModel):
    player: str | None = None


class OneCount(BaseModel):
    player: str
    of: Literal["center", "left", "kings", "fouls"]
    value: int | Literal["called"] | None = None


class Challenge(BaseModel):
    pile: int | None = None
    note: str = ""


def editable_sheet(number: int) -> Sheet:
    """Call it inside the change, so that the round can't be accepted between this check and the edit."""
    sheet = night().book.sheet(number)
    if sheet.accepted:
        require_host(f"change round {number}, now that it is recorded")
    return sheet


def require_right_to_type(sheet: Sheet) -> None:
    """Anyone may keep score by hand, but typing over what the camera saw is a ruling."""
    if sheet.plays or sheet.count:
        require_host("overrule the camera's count")


@blueprint.post("/rounds/<int:number>/call")
def call(number: int) -> ResponseReturnValue:
    night().book.record(number, events.NertsCalled(player=parse_body(Who).player), author())
    return done()


@blueprint.post("/rounds/<int:number>/resume")
@host_only
def resume(number: int) -> ResponseReturnValue:
    night().book.record(number, events.FalseCall(player=parse_body(Who).player), author())
    return done()


@blueprint.post("/rounds/<int:number>/call-time")
@host_only
def move_call(number: int) -> ResponseReturnValue:
    night().book.record(number, parse_body(events.CallMoved), author())
    return done()


@blueprint.post("/rounds/<int:number>/counts")
def enter_count(number: int) -> ResponseReturnValue:
    count, book = parse_body(OneCount), night().book
    with book.changing():
        sheet = editable_sheet(number)
        if count.of != "left":
            require_right_to_type(sheet)
        if count.value == "called":
            entered = events.CountsEntered(called={count.player: True})
        else:
            no_longer_caller = (
                {count.player: False} if count.of == "left" and count.player in sheet.said.callers else {}
            )
            entered = events.CountsEntered.model_validate(
                {count.of: {count.player: count.value}, "called": no_longer_caller}
            )
        book.record(number, entered, author())
    return done()


@blueprint.post("/rounds/<int:number>/confirm-left")
def confirm_left(number: int) -> ResponseReturnValue:
    book = night().book
    with book.changing():
        if seen := editable_sheet(number).left_to_confirm:
            book.record(number, events.CountsEntered(left={**seen}), author())
    return done()


@blueprint.post("/rounds/<int:number>/accept")
def accept(number: int) -> ResponseReturnValue:
    book = night().book
    with book.changing():
        sheet = book.sheet(number)
        if sheet.accepted:
            raise Conflict(f"round {number} is already recorded")
        if sheet.waiting_for:
            raise RefereeError(f"still needed: {sheet.waiting_for}")
        book.accept(number, author())
    return done(message=f"Round {number} is recorded.")


@blueprint.post("/rounds/<int:number>/estimate")
@host_only
def score_from_plays(number: int) -> ResponseReturnValue:
    night().book.record(number, events.EstimateChosen(), author())
    return done()


@blueprint.post("/rounds/<int:number>/strike")
@host_only
def strike(number: int) -> ResponseReturnValue:
    night().book.record(number, events.Struck(), author())
    return done(url_for("games.scores"))


@blueprint.post("/rounds/<int:number>/challenges")
def challenge(number: int) -> ResponseReturnValue:
    raised, book = parse_body(Challenge), night().book
    t = night().station.now()
    with book.changing():
        if book.sheet(number).accepted:
            raise Conflict(f"round {number} is already recorded; ask the host to open its replay")
        event = events.ChallengeRaised(t=t, player=own_player(), pile=raised.pile, note=" ".join(raised.note.split()))
        book.record(number, event, author())
        key = book.game.open_key
    night().videos.protect(key, max(0.0, t - 15), t + 2)
    return done(message="The host has your challenge.")


@blueprint.post("/undo/<int:entry>")
@host_only
def undo(entry: int) -> ResponseReturnValue:
    night().book.undo(entry, author())
    return done()
