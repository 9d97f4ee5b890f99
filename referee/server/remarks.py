"""Chooses what the pages say about a round: which cards they point out, whom they name, and what is missing."""

from dataclasses import dataclass

from referee.game.plays import RuledPlay
from referee.game.sheet import Sheet
from referee.server.formats.results import listed
from referee.server.review.moments import is_quiet, races


@dataclass(frozen=True)
class Remark:
    """Points out one card that people may want to review."""

    play: RuledPlay
    title: str
    reason: str
    player: str | None = None  # None when nobody is to be named
    is_loud: bool = False  # it is shown unfolded, and in red


def remarks_on(sheet: Sheet) -> list[Remark]:
    """Returns a remark on each card that was not simply played, the latest first."""
    remarks = (_remark(play, sheet) for play in reversed(sheet.plays) if not play.voided)
    return [remark for remark in remarks if remark]


def _remark(play: RuledPlay, sheet: Sheet) -> Remark | None:
    ended, costs_points = sheet.phase == "counting", bool(sheet.table.rules.foul_penalty)
    if play.is_foul and is_quiet(play, sheet):
        return Remark(play, "Taken back", play.reason or "")
    if play.is_foul:  # until play ends it may yet be taken back, and then nobody should have been named
        return Remark(play, "Foul", play.reason or "", play.player if ended or costs_points else None, is_loud=True)
    if play.late_chance is not None:
        return Remark(play, "Close to the call", "it may have landed too late", play.player)
    if play.late:
        return Remark(play, "Too late", "it landed after the call", play.player)
    if play.verdict == "race":  # nobody races themselves
        is_alone = play.player and any(lost is play and won.player == play.player for won, lost in races(sheet.plays))
        return None if is_alone else Remark(play, "Race", play.reason or "it came second", play.player)
    if not ended:  # many a card is in doubt for a moment as it lands
        return None
    if play.verdict == "unsure":
        return Remark(play, "Not sure", "the camera did not get a good look")
    return Remark(play, "Taken back", "this card did fit") if play.withdrawn and not play.ruled else None


def still_needed(sheet: Sheet) -> str:
    """Returns what a round needs before every score is sure, as a list in words. It is empty if nothing is needed."""
    unchecked = [
        name
        for name in sheet.players
        if sheet.by_camera
        and not (sheet.is_sure(name) or name in sheet.without_center)
        and (sheet.scores[name] is not None or not sheet.outcome.center[name].sure)
    ]
    whose = "everyone’s" if unchecked == sheet.players else listed([f"{name}’s" for name in unchecked])
    return "; ".join(filter(None, [sheet.waiting_for, f"a check of {whose} count" if unchecked else ""]))
