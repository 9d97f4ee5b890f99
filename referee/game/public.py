"""Gives a round's plays and numbers the shapes that the commands and the JSON routes promise."""

from typing import Any

from referee.game.plays import RuledPlay
from referee.game.sheet import Sheet
from referee.scoring.outcome import Outcome
from referee.tracking.report import RoundReport


def play_json(play: RuledPlay) -> dict[str, object]:
    """Returns the public fields of a play."""
    fields = ("id", "t", "pile", "card", "player", "verdict", "reason", "withdrawn", "joker", "late")
    return {name: getattr(play, name) for name in (*fields, "voided", "ruled", "counts", "late_chance")}


def result_json(sheet: Sheet) -> dict[str, object]:
    """Returns each player's likeliest numbers, the questions that would make them sure, and the caller."""
    outcome = sheet.outcome
    return {
        "result": {
            name: {"center": outcome.center[name].value, "left": outcome.left[name].value, "sure": sheet.is_sure(name)}
            for name in sheet.players
        },
        "questions": [
            {"player": asked.player, "about": asked.about, "options": list(asked.options)}
            for asked in sheet.questions
            if asked.about != "kings"
        ],
        "caller": outcome.caller,
    }


def analysis_json(sheet: Sheet, origin_s: float) -> dict[str, Any]:
    """Returns a round as `analyze` prints it. `origin_s` is the time in the video at which the round's clock is 0."""

    def in_video(t: float | None) -> float | None:
        return None if t is None else round(origin_s + t, 3)

    report, names = sheet.log.report, sheet.table.names
    return {
        "piles": [{"id": p.id, "x": round(p.x, 4), "y": round(p.y, 4), "cards": p.cards} for p in report.piles],
        "plays": [play_json(play) | {"t": in_video(play.t)} for play in sheet.plays],
        "center": {name: sheet.estimate[name] for name in names},
        "unattributed": sheet.estimate[None],
        "tally": _tally(sheet.outcome),
        "left": {name: _left(sheet.outcome, report, name) for name in names},
        "work_fouls": [
            {"t": in_video(foul.t), "player": foul.player, "card": foul.card, "on": foul.on, "reason": foul.reason}
            for foul in report.work_fouls
        ],
        "started": in_video(report.started),
        "ended": in_video(report.ended),
        **result_json(sheet),
        "called": in_video(report.ended),
        "heard": report.heard,
    }


def counted_center(outcome: Outcome) -> dict[str, int]:
    """Returns each player's backs in the center as they were seen or, where the count is sure, with any hidden ones."""
    return {
        name: (each.value or 0) if each.sure and each.basis == "counted" else outcome.backs[name]
        for name, each in outcome.center.items()
    }


def _left(outcome: Outcome, report: RoundReport, name: str) -> int | None:
    """Returns a player's cards left if they are sure, or if watching never lost track and nothing says otherwise."""
    left, watched = outcome.left[name], report.left.get(name)
    followed = watched and watched.sure and watched.count == left.value and not report.blind
    return left.value if left.sure or followed else None


def _tally(outcome: Outcome) -> dict[str, Any] | None:
    """Returns the count of the center's backs, or None if none were shown."""
    if not outcome.backs:
        return None
    sure = outcome.center_sure and all(each.basis == "counted" for each in outcome.center.values())
    return {
        "center": counted_center(outcome),
        "sure": sure,
        "unknown": outcome.backs[None],
        "expected": outcome.expected,
        "left": {name: each.value for name, each in outcome.left.items() if each.basis == "counted"},
        "doubts": outcome.notes,
    }
