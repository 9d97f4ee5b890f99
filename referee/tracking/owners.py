"""Who laid each card, and when: cards are matched with the hands that paused over them.

One visit lays one card, the cards of a pile arrive in order, and a deck holds each card once. Of two hands in a
race, the first to arrive and the first to leave is the winner's.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from referee.tracking.story import Laid
from referee.tracking.visits import Visit, Visits

_REACH = 1.7  # card widths from a card to any hand that may have laid it
_SPREAD = 0.42  # card widths by which a hand misses its card
_NOBODY = 5.0  # costs, as in steps
_LIKELY = 2.5
_LATE = 0.9
_BRISK, _LINGERING = 0.8, 2.0  # a hand that stays longer than so many seconds is more likely hovering, or disputing
_VISIT_USED_TWICE = 4.0
_OUT_OF_ORDER = 3.0
_CARD_PLAYED_TWICE = 7.0
_LIFTED_BY_ANOTHER = 1.5
_TOO_CLOSE_TO_CALL = 0.05
_KEPT = 12
_OPEN_FOR = 3.0  # seconds for which a match can be changed by its neighbours in time
_RACE_GAP = 0.7
_ACE_UNNOTICED = 8.0

_Spent = dict[tuple[str | None, str | None], float]  # when each player parted with each card


@dataclass(frozen=True, eq=False)
class Deed:
    """Something that took a hand: laying a card, or lifting it off again."""

    pile: int
    laid: Laid
    lifting: bool = False

    @cached_property
    def between(self) -> tuple[float, float]:
        return self.laid.lifted if self.lifting and self.laid.lifted else (self.laid.since, self.laid.until)

    @cached_property
    def key(self) -> Hashable:
        return self.pile, self.laid.card, self.laid.until, self.lifting

    @cached_property
    def spends(self) -> str | None:
        """The card that this takes from its player's deck for good."""
        return None if self.lifting or self.laid.lifted or self.laid.joker else self.laid.card


@dataclass(frozen=True)
class Match:
    visit: Visit | None
    player: str | None


@dataclass(frozen=True)
class _Partial:
    cost: float = 0.0
    visits: tuple[Visit | None, ...] = ()


class Owners:
    def __init__(self, visits: Visits) -> None:
        self.visits = visits
        self._matches: dict[Hashable, Match] = {}
        self._rivals: dict[Hashable, Visit | None] = {}
        self._taken: set[Visit | None] = set()
        self._spent_at: _Spent = {}
        self._now = -math.inf

    def match(self, now: float, deeds: Sequence[Deed]) -> set[int]:
        """Returns the piles with a deed that is recent, or has changed hands. `deeds` are in order within each pile.

        Old matches stand, unless a new card is a copy of theirs.
        """
        olds = [self._matches.get(deed.key) for deed in deeds]
        contested = {deed.spends for deed, old in zip(deeds, olds, strict=True) if old is None} - {None}
        matches: dict[Hashable, Match] = {}
        free, open_since = [], self._now - _OPEN_FOR
        self._taken, self._spent_at = set(), {}
        for deed, old in zip(deeds, olds, strict=True):
            if deed.laid.known:
                old = Match(None, deed.laid.known.player)
            elif old is None or deed.between[1] > open_since or deed.spends in contested:
                free.append(deed)
                continue
            matches[deed.key] = self._noted(deed, old)
        found = self._search(sorted(free, key=lambda deed: deed.between[1]), self._taken, self._spent_at)
        matches.update((deed.key, self._noted(deed, found[deed.key])) for deed in free)
        before, self._matches, self._now = self._matches, matches, now
        return {deed.pile for deed in free if deed.between[1] > open_since or found[deed.key] != before.get(deed.key)}

    def of(self, deed: Deed) -> Match:
        return self._matches[deed.key]

    def rival(self, deed: Deed) -> Visit | None:
        """A hand that raced this card to the pile and lost: it came just after, stayed longer, and laid nothing."""
        winner = self.of(deed).visit
        if winner is None:
            return None
        if deed.key not in self._rivals or winner.left > self._now - _OPEN_FOR:
            near = self.visits.near(deed.laid.place, 0.9, winner.left, winner.arrived + _RACE_GAP)
            late = (visit for visit in near if _races(visit, winner))
            others = (visit for visit in late if visit.player not in (None, winner.player) and visit not in self._taken)
            self._rivals[deed.key] = next(others, None)
        rival = self._rivals[deed.key]
        # The loser must still have had the card, and often plays it on another pile afterwards.
        had_it = rival and self._spent_at.get((rival.player, deed.laid.card), math.inf) > rival.left
        return rival if had_it else None

    def _noted(self, deed: Deed, match: Match) -> Match:
        self._taken.add(match.visit)
        self._spent_at[match.player, deed.spends] = deed.laid.until
        return match

    def _search(self, deeds: list[Deed], taken: set[Visit | None], spent: _Spent) -> dict[Hashable, Match]:
        partials = [_Partial()]
        candidates: list[set[Visit]] = []
        for index, deed in enumerate(deeds):
            options = [
                (visit, cost + _VISIT_USED_TWICE * (visit in taken) + _CARD_PLAYED_TWICE * _again(visit, deed, spent))
                for visit, cost in self._options(deed)
            ]
            likely = [visit for visit, cost in options if cost < _LIKELY]
            grown = [_Partial(partial.cost + _NOBODY, (*partial.visits, None)) for partial in partials]
            candidates.append({visit for visit, _ in options})
            related = [
                i
                for i, earlier in enumerate(deeds[:index])
                if earlier.pile == deed.pile or earlier.laid.card == deed.laid.card or candidates[i] & candidates[-1]
            ]
            for partial in partials:
                idle = [visit for visit in likely if visit not in partial.visits]
                for visit, cost in options:
                    cost += sum(_clash(deeds[i], partial.visits[i], deed, visit) for i in related)
                    grown.append(_Partial(partial.cost + cost + _lateness(visit, idle), (*partial.visits, visit)))
            partials = sorted(grown, key=lambda partial: partial.cost)[:_KEPT]
            partials = [partial for partial in partials if partial.cost < partials[0].cost + _CARD_PLAYED_TWICE]
        ties = [partial for partial in partials if partial.cost - partials[0].cost < _TOO_CLOSE_TO_CALL]
        matches = {}
        for index, deed in enumerate(deeds):
            players = {tied.player if (tied := partial.visits[index]) else None for partial in ties}
            matches[deed.key] = Match(partials[0].visits[index], players.pop() if len(players) == 1 else None)
        return matches

    def _options(self, deed: Deed) -> list[tuple[Visit, float]]:
        since, until = deed.between
        if deed.laid.kind == "unseen" and not deed.laid.height:  # nobody was watching the place before this ace
            since -= _ACE_UNNOTICED
        options = []
        for visit in self.visits.near(deed.laid.place, _REACH, since + 0.01, until + 0.04):
            spread = _SPREAD + 0.3 * visit.tangled
            cost = (abs(visit.place - deed.laid.place) / spread) ** 2 / 2 + 0.5 * visit.tangled
            cost += 2.4 * max(0.0, 1 - visit.seconds / 0.2)  # a hand on its way elsewhere
            cost += min(_LINGERING, _LINGERING * max(0.0, visit.seconds - _BRISK))
            if cost < _NOBODY:
                options.append((visit, cost))
        return options


def _races(visit: Visit, winner: Visit) -> bool:
    """A hand that comes only as the other leaves has lost no race, unless it stays to dispute it.

    Nor has one that was only ever traced through other arms, and may have been somewhere else.
    """
    together = winner.left - visit.arrived > 0.1 and visit.tangled < 0.9
    return visit.arrived >= winner.arrived and visit.seconds > (0.25 if together else 0.6)


def _lateness(visit: Visit, idle: list[Visit]) -> float:
    """The cost of passing over hands that came sooner and left sooner, and have no other card to their name."""
    idle = [other for other in idle if other.player != visit.player]
    came = max((visit.arrived - other.arrived for other in idle), default=0.0)
    went = max((visit.left - other.left for other in idle), default=0.0)
    return sum(min(_LATE, 4 * max(0.0, seconds)) for seconds in (came, went))


def _again(visit: Visit, deed: Deed, spent: _Spent) -> bool:
    return visit.player is not None and deed.spends is not None and (visit.player, deed.spends) in spent


def _runs_on(one: Visit, other: Visit) -> bool:
    """There was no time between them to fetch another card."""
    return max(one.arrived, other.arrived) - min(one.left, other.left) < 0.15


def _clash(earlier: Deed, earlier_visit: Visit | None, deed: Deed, visit: Visit) -> float:
    if earlier_visit is None:
        return 0.0
    same_player = earlier_visit.player == visit.player
    cost = 0.0
    if same_player and visit.player is not None and deed.spends is not None and deed.spends == earlier.spends:
        cost += _CARD_PLAYED_TWICE
    if earlier_visit is visit or (same_player and _runs_on(earlier_visit, visit)):
        cost += _VISIT_USED_TWICE
    elif earlier.pile == deed.pile and earlier_visit.arrived > visit.arrived:
        cost += _OUT_OF_ORDER
    if deed.lifting and earlier.laid is deed.laid and not same_player:
        cost += _LIFTED_BY_ANOTHER
    return cost
