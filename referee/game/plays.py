"""Applies people's rulings and the house rules to a round's plays."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from referee.game import events
from referee.game.house_fouls import house_fouls
from referee.game.round_log import RoundLog
from referee.rules.foundation import cards_between, explain
from referee.rules.house import HouseRules
from referee.tracking.report import IN_THE_AIR_AT_CALL_S, Pile, Play


@dataclass(frozen=True)
class RuledPlay(Play):
    """Holds a play as it stands after people's rulings and the house rules."""

    voided: bool = False
    ruled: bool = False  # a person has had a say in it
    counts: bool = True  # it scores for its player
    point_chance: float = 1.0  # that it scores, allowing for any doubt about the time of the call
    seen: Play | None = None  # as the camera has it; None for a card that a person added
    given: bool = False  # a person said whose it is
    overturned: bool = False  # one of a race that a person decided the other way
    by_house_rule: bool = False  # it fits its pile, and only a house rule makes it a foul

    @property
    def lies_there(self) -> bool:
        """Returns whether it was on its foundation when play ended, whether or not it scores."""
        return not self.withdrawn and not (self.voided and self.seen is None)

    @property
    def is_foul(self) -> bool:
        """Returns whether it was illegal, and neither voided nor late."""
        return self.verdict == "illegal" and not self.voided and not self.late


def ruled_plays(log: RoundLog, moved_call: float | None, skipped: Collection[int] = ()) -> tuple[RuledPlay, ...]:
    """Returns the plays in order of landing. `skipped` are inferred ones that the backs prove were never made."""
    ruled_on = {ruling.play for ruling in log.every(events.PlayRuling)}
    seen = [*(play for play in log.dropped.values() if play.id in ruled_on), *log.report.plays]
    plays = {play.id: RuledPlay(**vars(play), seen=play) for play in seen}
    fitting_fouls = house_fouls(log)
    for entry in log.standing:
        if isinstance(entry.event, events.FoulUpheld) and entry.event.play in fitting_fouls:
            plays[entry.event.play] = replace(plays[entry.event.play], ruled=True)  # its pile is still sound
        elif isinstance(entry.event, events.CardAdded):
            plays[-entry.id] = _added(-entry.id, entry.event, log.report.piles)
        elif isinstance(entry.event, events.CardGiven) and entry.event.play in plays:
            plays |= {play.id: play for play in _given(plays[entry.event.play], entry.event.player, plays.values())}
        elif isinstance(entry.event, events.PlayRuling) and entry.event.play in plays:
            plays[entry.event.play] = _after(entry.event, plays[entry.event.play])
    plays = _without_skipped(_without_repeats(plays, log), skipped)
    if moved_call is not None:
        plays = {number: replace(play, late=play.t > moved_call, late_chance=None) for number, play in plays.items()}

    judged = {ruling.play for ruling in log.every(events.FoulRuling)}
    call = log.report.ended if moved_call is None else moved_call
    result: list[RuledPlay] = []
    for pile in _by_pile(plays.values()).values():
        result += _marked_as_counting(_judged_again(pile, judged), log.table.rules, call)
    return tuple(sorted(result, key=lambda play: play.t))


def ruled_piles(piles: Iterable[Pile], plays: Iterable[RuledPlay]) -> tuple[Pile, ...]:
    """Returns the camera's piles, rebuilt where a person has changed a card."""
    result = {pile.id: pile for pile in piles}
    for number, pile_plays in _by_pile(plays).items():
        if any(_changes_the_pile(play) for play in pile_plays) or number not in result:
            cards = tuple(play.card for play in pile_plays if not (play.withdrawn or play.voided or play.late))
            result[number] = replace(result.get(number, Pile(number, *pile_plays[0].place, ())), cards=cards)
    return tuple(result.values())


def with_backs_read(plays: Iterable[RuledPlay], owners: Mapping[int, str]) -> tuple[RuledPlay, ...]:
    """Returns the plays, each with the player whose back it has, unless a person said whose it is."""
    return tuple(replace(p, player=owners[p.id]) if p.id in owners and not p.given else p for p in plays)


def with_house_fouls(plays: Iterable[RuledPlay], log: RoundLog) -> tuple[RuledPlay, ...]:
    """Returns the plays with the house rules' own fouls marked. Such a card scores as before, if it stays."""
    dismissed = {ruling.play: isinstance(ruling, events.FoulDismissed) for ruling in log.every(events.FoulRuling)}
    reasons = house_fouls(log)
    return tuple(
        replace(play, verdict="illegal", reason=reasons[play.id], by_house_rule=True)
        if play.id in reasons and play.verdict == "legal" and not dismissed.get(play.id)
        else play
        for play in plays
    )


def _without_skipped(plays: dict[int, RuledPlay], skipped: Collection[int]) -> dict[int, RuledPlay]:
    """Returns the plays less those that were never made. The card that seemed to lie on such a one is a foul."""
    kept = {}
    for pile in _by_pile(plays.values()).values():
        top, gap = None, False
        for play in pile:
            if play.id in skipped and not play.ruled:
                gap = True
                continue
            if play.verdict in ("legal", "unseen", "unsure") and play.lies_there:
                if gap and not play.ruled:
                    play = replace(play, verdict="illegal", reason=explain(top, play.card))
                top, gap = play.card, False
            kept[play.id] = play
    return kept


def _by_pile(plays: Iterable[RuledPlay]) -> dict[int, list[RuledPlay]]:
    piles: dict[int, list[RuledPlay]] = {}
    for play in sorted(plays, key=lambda play: play.t):
        piles.setdefault(play.pile, []).append(play)
    return piles


def _added(play_id: int, added: events.CardAdded, piles: Iterable[Pile]) -> RuledPlay:
    place = next(((pile.x, pile.y) for pile in piles if pile.id == added.pile), (0.5, 0.5))
    play = RuledPlay(play_id, added.t, added.pile, added.card, added.player, "legal", place=place, ruled=True)
    return replace(play, given=added.player is not None)


def _without_repeats(plays: dict[int, RuledPlay], log: RoundLog) -> dict[int, RuledPlay]:
    """Returns the plays with each card once, where a person put it in its pile and the camera then reported it too.

    A copy that the camera had seen before the person spoke is another card, as in a race.
    """
    plays, reported = dict(plays), {play.id for play in log.report.plays}
    camera_piles = {play.pile for play in log.report.plays}
    for entry in log.standing:
        own = plays.get(entry.event.play if isinstance(entry.event, events.PlayRuling) else -entry.id)
        if own is None or own.voided or own.withdrawn or (own.id in reported and not _changes_the_pile(own)):
            continue
        repeats = (
            play
            for play in plays.values()
            if play.card == own.card
            and not (play.ruled or play.withdrawn or play.verdict == "race")
            and (play.verdict == "unseen" or log.play_entries[play.id] > entry.id)
            and (play.pile == own.pile or (own.pile not in camera_piles and play.verdict == "unseen"))
        )
        if repeat := next(repeats, None):
            del plays[repeat.id]
            landed = replace(own, t=repeat.t, pile=repeat.pile, place=repeat.place, late=repeat.late)
            plays[own.id] = landed if own.player else replace(landed, player=repeat.player, owners=repeat.owners)
    return plays


def _given(play: RuledPlay, player: str, plays: Iterable[RuledPlay]) -> list[RuledPlay]:
    """Returns the plays that change when a card is given to a player.

    Giving a raced card to its loser swaps the two.
    """
    copies = [other for other in plays if (other.pile, other.card) == (play.pile, play.card)]
    loser = next((other for other in copies if other.verdict == "race" and other.player == player), None)
    lower = next((other for other in copies if other.verdict != "race" and not other.withdrawn), None)
    if loser is None or lower is None or lower.player == player or play not in (loser, lower):
        return [replace(play, player=player, ruled=True, given=True)]
    overturned = lower.seen is None or lower.seen.player != player
    reason = f"{player} was first, as the host decided"
    return [
        replace(lower, player=player, ruled=True, given=True, overturned=overturned),
        replace(loser, player=lower.player, reason=reason, ruled=True, given=True, overturned=overturned),
    ]


def _after(ruling: events.PlayRuling, play: RuledPlay) -> RuledPlay:
    """Returns a play as a ruling leaves it."""
    play = replace(play, ruled=True)
    match ruling:
        case events.FoulUpheld():
            reason = play.reason if play.verdict == "illegal" else None
            return replace(play, verdict="illegal", reason=reason or "the host saw it")
        case events.FoulDismissed():
            return replace(play, verdict="legal", reason=None)
        case events.CardCorrected(card=card):
            return replace(play, card=card)
        case _:
            return replace(play, voided=True)


def _changes_the_pile(play: RuledPlay) -> bool:
    return play.seen is None or play.voided or play.card != play.seen.card or play.late != play.seen.late


def _judged_again(pile: list[RuledPlay], judged_by_people: set[int]) -> list[RuledPlay]:
    """Returns a pile's plays with corrected cards judged afresh. Those above can be cleared, but never accused."""
    result, top, changed_below = [], None, False
    for play in pile:
        corrected = play.seen is None or play.card != play.seen.card
        if play.id not in judged_by_people:
            reason = explain(top, play.card)
            if reason is None and (corrected or (changed_below and play.verdict != "unseen")):
                play = replace(play, verdict="legal", reason=None)
            elif (corrected or changed_below) and play.card == top:
                play = replace(play, verdict="race", reason=None)
            elif corrected:
                play = replace(play, verdict="unsure" if cards_between(top, play.card) else "illegal", reason=reason)
        changed_below = changed_below or corrected or play.voided
        if not (play.withdrawn or play.voided or play.verdict == "illegal"):
            top = play.card
        result.append(play)
    return result


def _marked_as_counting(pile: list[RuledPlay], rules: HouseRules, call: float | None) -> list[RuledPlay]:
    """Returns a pile's plays, each marked with whether it scores under the house rules. `call` is a time."""
    result, above_a_foul = [], False
    for play in pile:
        lies_there = not (play.withdrawn or play.voided)
        in_the_air = call is not None and play.t <= call + IN_THE_AIR_AT_CALL_S
        foul = lies_there and play.verdict == "illegal"
        too_late = play.late and not (in_the_air and rules.card_in_air_counts)
        lost = (
            (play.verdict == "race" and rules.race == "lower_stays")
            or (foul and rules.buried_foul != "count_all")
            or (above_a_foul and rules.buried_foul == "void_above")
        )
        above_a_foul = above_a_foul or foul
        may_count = lies_there and not lost
        point_chance = may_count * (1.0 - (play.late_chance or too_late))
        result.append(replace(play, counts=may_count and not too_late, point_chance=point_chance))
    return result
