"""Turns the camera's changing report into a run of small events, and back again."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import TypeVar

from referee.game import stored
from referee.game.events import Observed
from referee.tracking.counted import Spread
from referee.tracking.report import CardsLeft, OwnPile, Pile, Play, RoundReport

Item = TypeVar("Item", bound=Play | Pile | Spread)

_WORTH_LOGGING = 0.01  # of the picture; piles jitter by less
_WORTH_LOGGING_S = 1.0  # a blind interval grows with every frame
_LOG_ODDS_IN_PLAY, _LOG_ODDS_IN_THE_COUNT = 1.5, 0.1  # how far a chance moves before it is logged again
_LEAST_CHANCE = 10**-stored.CHANCE_DIGITS


def difference(old: RoundReport, new: RoundReport) -> Observed | None:
    """Returns what must be logged to get from one report to the other, or None if nothing that matters changed."""
    old_spreads, new_spreads = _spreads(old), _spreads(new)
    own_piles = tuple(map(stored.StoredOwnPile.of, new.own_piles))
    # A chance creeps with every frame. Only once play is over does a score rest on it.
    step = _LOG_ODDS_IN_THE_COUNT if new.phase == "counting" else _LOG_ODDS_IN_PLAY
    left = {name: stored.StoredCardsLeft.of(left) for name, left in new.left.items()}
    change = Observed(
        phase=new.phase,
        started=new.started,
        ended=new.ended,
        heard=new.heard,
        plays=tuple(map(stored.StoredPlay.of, _changed(old.plays, new.plays, partial(_same_play, step)))),
        piles=tuple(map(stored.StoredPile.of, _changed(old.piles, new.piles, partial(_same_pile, step)))),
        spreads=tuple(map(stored.StoredSpread.of, _changed(old_spreads, new_spreads, _same_spread))),
        dropped_plays=_dropped(old.plays, new.plays),
        dropped_piles=_dropped(old.piles, new.piles),
        dropped_spreads=_dropped(old_spreads, new_spreads),
        tally=stored.StoredTally.of(replace(new.tally, spreads=())) if new.tally else None,
        own_piles=None if _same_places(old.own_piles, new.own_piles) else own_piles,
        left=None if _same_cards_left(step, old.left, new.left) else left,
        work_fouls=None if old.work_fouls == new.work_fouls else tuple(map(stored.StoredWorkFoul.of, new.work_fouls)),
        blind=old.blind if _same_intervals(old.blind, new.blind) else new.blind,
    )
    return None if applied(old, change) == old else change


def applied(report: RoundReport, change: Observed) -> RoundReport:
    """Returns the report after a logged change."""
    spreads = _merged(_spreads(report), (spread.read() for spread in change.spreads), change.dropped_spreads)
    return RoundReport(
        phase=change.phase,
        started=change.started,
        ended=change.ended,
        heard=change.heard,
        piles=_merged(report.piles, (pile.read() for pile in change.piles), change.dropped_piles),
        plays=_merged(report.plays, (play.read() for play in change.plays), change.dropped_plays),
        tally=replace(change.tally.read(), spreads=spreads) if change.tally else None,
        own_piles=report.own_piles if change.own_piles is None else tuple(pile.read() for pile in change.own_piles),
        left=report.left if change.left is None else {name: left.read() for name, left in change.left.items()},
        work_fouls=report.work_fouls if change.work_fouls is None else tuple(foul.read() for foul in change.work_fouls),
        blind=change.blind,
    )


def _spreads(report: RoundReport) -> tuple[Spread, ...]:
    return report.tally.spreads if report.tally else ()


def _is_near(before: Pile | Spread | OwnPile, after: Pile | Spread | OwnPile) -> bool:
    return math.hypot(before.x - after.x, before.y - after.y) < _WORTH_LOGGING


def _same_chances(step: float, before: Iterable[float], after: Iterable[float]) -> bool:
    def log_odds(chance: float) -> float:
        chance = round(chance, stored.CHANCE_DIGITS)
        return math.log((chance + _LEAST_CHANCE) / (max(1 - chance, 0) + _LEAST_CHANCE))

    return all(abs(log_odds(old) - log_odds(new)) < step for old, new in zip_longest(before, after, fillvalue=0.0))


def _same_play(step: float, before: Play, after: Play) -> bool:
    if before == after:
        return True
    after = stored.StoredPlay.of(after).read()
    names = [*before.owners, *after.owners]
    old, new = ([play.chance, *(play.owners.get(name, 0) for name in names)] for play in (before, after))
    return (
        before == replace(after, chance=before.chance, owners=before.owners, place=before.place)
        and math.dist(before.place, after.place) < _WORTH_LOGGING
        and _same_chances(step, old, new)
    )


def _same_pile(step: float, before: Pile, after: Pile) -> bool:
    """Returns whether a pile is unchanged. A hand that passes over it is no change."""
    states = {before.state, after.state}
    lies_as_before = (len(states) == 1 or states == {"open", "hidden"}) and _is_near(before, after)
    return before.cards == after.cards and lies_as_before and _same_chances(step, before.unseen, after.unseen)


def _same_cards_left(step: float, before: Mapping[str, CardsLeft], after: Mapping[str, CardsLeft]) -> bool:
    return before.keys() == after.keys() and all(
        old.count == after[name].count and _same_chances(step, old.chances, after[name].chances)
        for name, old in before.items()
    )


def _same_spread(before: Spread, after: Spread) -> bool:
    def what_is_scored(spread: Spread) -> object:
        readings = stored.StoredSpread.of(replace(spread, cards=())).readings
        return [(card.player, card.sure) for card in spread.cards], readings, spread.cut_off, spread.stack

    return what_is_scored(before) == what_is_scored(after) and _is_near(before, after)


def _same_places(before: Sequence[OwnPile], after: Sequence[OwnPile]) -> bool:
    """Returns whether the own piles lie as they did. Their tops are ignored, since no score rests on them."""
    return len(before) == len(after) and all(
        (old.player, old.kind) == (new.player, new.kind) and _is_near(old, new)
        for old, new in zip(before, after, strict=True)
    )


def _same_intervals(before: Sequence[tuple[float, float]], after: Sequence[tuple[float, float]]) -> bool:
    return len(before) == len(after) and all(
        math.dist(old, new) < _WORTH_LOGGING_S for old, new in zip(before, after, strict=True)
    )


def _changed(old: Iterable[Item], new: Iterable[Item], same: Callable[[Item, Item], bool]) -> tuple[Item, ...]:
    known = {item.id: item for item in old}
    return tuple(item for item in new if item.id not in known or not same(known[item.id], item))


def _dropped(old: Iterable[Item], new: Iterable[Item]) -> tuple[int, ...]:
    return tuple(sorted({item.id for item in old} - {item.id for item in new}))


def _merged(old: Iterable[Item], changed: Iterable[Item], dropped: tuple[int, ...]) -> tuple[Item, ...]:
    latest = {item.id: item for item in (*old, *changed)}
    return tuple(item for item in latest.values() if item.id not in dropped)
