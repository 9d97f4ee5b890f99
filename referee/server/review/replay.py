"""Serves the replay page and what it draws from, and takes the rulings made on it."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, render_template, request

from referee.game import events
from referee.game.checks import NotFound
from referee.game.plays import RuledPlay
from referee.game.public import play_json
from referee.game.sheet import Sheet
from referee.server.actions import shown_sheet
from referee.server.context import author, host_only, night, parse_body
from referee.server.review import call, moments, piles, query
from referee.server.review.challenges import disputes_in

blueprint = Blueprint("replay", __name__)


@blueprint.get("/rounds/<int:number>/review")
def page(number: int) -> str:
    """Returns the replay page, which its script fills in."""
    return render_template("review.html", sheet=shown_sheet(number))


@blueprint.get("/api/rounds/<int:number>/review")
def review(number: int) -> dict[str, Any]:
    """Returns everything about a round that the replay page draws."""
    sheet = shown_sheet(number)
    spans = night().videos.video_of(sheet.key).spans()
    times = [*(play.t for play in sheet.plays), *(each.t for each in sheet.challenges), sheet.call_time or 0.0]
    totals = night().book.game.totals
    return {
        "over": sheet.over,
        "started": sheet.started,
        "call": sheet.call_time,
        "sound": call.sound_json(sheet),
        "duration": max([*times, *(end for _, end in spans), 0.0 if sheet.over else night().station.now()]),
        "video": spans,
        "players": [
            {
                "name": name,
                "center": hand.center,
                "fouls": hand.fouls,
                "score": sheet.scores[name],
                "total": totals.get(name),
            }
            for name, hand in sheet.counts.items()
        ],
        "plays": [_play(play, sheet) for play in sheet.plays],
        "piles": [asdict(pile) for pile in piles.center_piles(sheet.plays)],
        "challenges": [
            asdict(each.challenge) | {"outcome": each.outcome, "ruled_on": bool(each.rulings)}
            for each in disputes_in(sheet, night().book.game)
        ],
        "work_fouls": [asdict(foul) for foul in sheet.work_fouls if sheet.table.rules.judges_work_piles],
        "rulings": _rulings(sheet),
    }


@blueprint.get("/api/rounds/<int:number>/moment")
def moment(number: int) -> dict[str, Any]:
    """Returns the moment that the query names, and its clip's frame times. A ?t= beside it moves only the clip."""
    sheet = shown_sheet(number)
    shown = query.moment(sheet)
    start, end = shown.stretch
    clip = night().videos.clip(sheet.key, start, end, from_keyframe=True)
    remark = moments.remark(sheet, shown, clip.times)
    if "t" in request.args and not start + 1 <= (t := query.seconds("t")) <= end - 1:
        clip = night().videos.clip(sheet.key, *moments.at_time(t).stretch, from_keyframe=True)
    return asdict(shown) | {"remark": remark, "frames": [round(t, 4) for t in clip.times]}


@blueprint.post("/api/rounds/<int:number>/rulings")
@host_only
def rule(number: int) -> tuple[dict[str, int], int]:
    """Records a ruling, and keeps the video that it was made from."""
    ruling = parse_body(events.RULINGS)
    sheet = shown_sheet(number)
    ruling = ruling.model_copy(update={"clip": ruling.clip or _subject(sheet, ruling).stretch})
    entry = night().book.record(sheet.key, ruling, author())
    if ruling.clip:
        night().videos.protect(sheet.key, *ruling.clip)
    return {"id": entry}, 201


@blueprint.post("/api/rounds/<int:number>/rulings/<int:entry>/undo")
@host_only
def undo(number: int, entry: int) -> dict[str, int]:
    """Undoes a ruling."""
    if not any(line.id == entry and line.is_ruling for line in shown_sheet(number).record):
        raise NotFound(f"round {number} has no such change to undo")
    night().book.undo(entry, author())
    return {"id": entry}


def _play(play: RuledPlay, sheet: Sheet) -> dict[str, Any]:
    shown = play_json(play) | {"place": play.place, "may_be_late": play.late_chance is not None}
    return shown | {"player": None, "verdict": "quiet"} if moments.is_quiet(play, sheet) else shown


def _rulings(sheet: Sheet) -> list[dict[str, Any]]:
    """Returns the round's rulings, each with its `subject`, the query that shows what it was about."""
    made = {entry.id: entry.event for entry in sheet.log.entries}
    return [
        asdict(line)
        | {"subject": made[line.id].model_dump(include={"play", "challenge", "t"}) or _work_foul(made[line.id])}
        for line in sheet.record
        if line.is_ruling
    ]


def _work_foul(event: events.Event) -> dict[str, int]:
    return {"work_foul": event.foul} if isinstance(event, events.WorkFoulDismissed) else {}


def _subject(sheet: Sheet, ruling: events.AnyRuling) -> moments.Moment:
    match ruling:
        case events.CardAdded(t=t) | events.CallMoved(t=t):
            return moments.at_time(t)
        case events.ChallengeSettled(challenge=challenge):
            return moments.of_challenge(sheet, challenge)
        case events.WorkFoulDismissed(foul=foul):
            return moments.of_work_foul(sheet, foul)
    return moments.of_play(sheet, ruling.play)
