"""Who laid each card, and when: cards are matched with the hands that paused over them.

One visit lays one card, the cards of a pile arrive in order, and a deck holds each card once. Of two hands in a
race, the first to arrive and the first to leave is the winner's.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from referee.tracking.history import Laid
from referee.tracking.visits import Visit, Visits

_REACH = 1.7  # card widths from a card to any hand that may have laid it
_NOBODY = 5.0  # costs, as in history
_VISIT_USED_TWICE = 4.0
_OUT_OF_ORDER = 3.0
_CARD_PLAYED_TWICE = 7.0
_LIFTED_BY_ANOTHER = 1.5
_TOO_CLOSE_TO_CALL = 0.05
_KEPT = 12
_OPEN_FOR = 3.0  # seconds for which a match can be changed by its neighbours in time
_RACE_GAP = 0.7


@dataclass(frozen=True, eq=False)
class Deed:
    """Something that took a hand: laying a card, or lifting it off again."""

    pile: int
    laid: Laid
    lifting: bool = False

    @property
    def between(self) -> tuple[float, float]:
        return self.laid.lifted if self.lifting and self.laid.lifted else (self.laid.since, self.laid.until)

    @property
    def key(self) -> Hashable:
        return self.pile, self.laid.card, self.laid.until, self.lifting

    @property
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
        self._visits = visits
        self._matches: dict[Hashable, Match] = {}
        self._rivals: dict[Hashable, Visit | None] = {}
        self._taken: set[Visit | None] = set()
        self._spent: set[tuple[str | None, str | None]] = set()
        self._now = -math.inf

    def match(self, now: float, deeds: Sequence[Deed]) -> None:
        """`deeds` are in order within each pile. Old matches stand, unless a new card is a copy of theirs."""
        recent = [deed.key not in self._matches or deed.between[1] > self._now - _OPEN_FOR for deed in deeds]
        contested = {deed.spends for deed in deeds if deed.key not in self._matches} - {None}
        matches: dict[Hashable, Match] = {}
        fixed, free = [], []
        for deed, is_recent in zip(deeds, recent, strict=True):
            if deed.laid.known:
                matches[deed.key] = Match(None, deed.laid.known.player)
            elif is_recent or deed.spends in contested:
                free.append(deed)
                continue
            else:
                matches[deed.key] = self._matches[deed.key]
            fixed.append(deed)
        taken = {matches[deed.key].visit for deed in fixed}
        spent = {(matches[deed.key].player, deed.spends) for deed in fixed}
        matches.update(self._search(sorted(free, key=lambda deed: deed.between[1]), taken, spent))
        self._matches, self._now = matches, now
        self._taken = {match.visit for match in matches.values()}
        self._spent = {(matches[deed.key].player, deed.spends) for deed in deeds}

    def of(self, deed: Deed) -> Match:
        return self._matches[deed.key]

    def rival(self, deed: Deed) -> Visit | None:
        """A hand that raced this card to the pile and lost: it came just after, stayed longer, and laid nothing."""
        winner = self.of(deed).visit
        if winner is None:
            return None
        if deed.key not in self._rivals or winner.left > self._now - _OPEN_FOR:
            near = self._visits.near(deed.laid.place, 0.9, winner.left, winner.arrived + _RACE_GAP)
            late = (visit for visit in near if visit.arrived >= winner.arrived and visit.seconds > 0.25)
            others = (visit for visit in late if visit.player not in (None, winner.player) and visit not in self._taken)
            self._rivals[deed.key] = next(others, None)
        rival = self._rivals[deed.key]
        return rival if rival and (rival.player, deed.laid.card) not in self._spent else None

    def _search(
        self, deeds: list[Deed], taken: set[Visit | None], spent: set[tuple[str | None, str | None]]
    ) -> dict[Hashable, Match]:
        partials = [_Partial()]
        candidates: list[set[Visit]] = []
        for index, deed in enumerate(deeds):
            options = [
                (visit, cost + _VISIT_USED_TWICE * (visit in taken) + _CARD_PLAYED_TWICE * _again(visit, deed, spent))
                for visit, cost in self._options(deed)
            ]
            grown = [_Partial(partial.cost + _NOBODY, (*partial.visits, None)) for partial in partials]
            candidates.append({visit for visit, _ in options})
            related = [
                i
                for i, earlier in enumerate(deeds[:index])
                if earlier.pile == deed.pile or earlier.laid.card == deed.laid.card or candidates[i] & candidates[-1]
            ]
            for partial in partials:
                for visit, cost in options:
                    clashes = sum(_clash(deeds[i], partial.visits[i], deed, visit) for i in related)
                    grown.append(_Partial(partial.cost + cost + clashes, (*partial.visits, visit)))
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
        options = []
        for visit in self._visits.near(deed.laid.place, _REACH, since + 0.01, until + 0.04):
            spread = 0.42 + 0.3 * visit.tangled
            cost = (abs(visit.place - deed.laid.place) / spread) ** 2 / 2 + 0.5 * visit.tangled
            cost += 2.4 * max(0.0, 1 - visit.seconds / 0.2)  # a hand on its way elsewhere
            if cost < _NOBODY:
                options.append((visit, cost))
        likely = [visit for visit, cost in options if cost < 2.5]
        if not likely:
            return options
        first_in, first_out = min(visit.arrived for visit in likely), min(visit.left for visit in likely)
        return [
            (visit, cost + _lateness(visit.arrived - first_in) + _lateness(visit.left - first_out))
            for visit, cost in options
        ]


def _lateness(seconds: float) -> float:
    return min(0.7, 4 * max(0.0, seconds))


def _again(visit: Visit, deed: Deed, spent: set[tuple[str | None, str | None]]) -> bool:
    return visit.player is not None and deed.spends is not None and (visit.player, deed.spends) in spent


def _clash(earlier: Deed, earlier_visit: Visit | None, deed: Deed, visit: Visit) -> float:
    if earlier_visit is None:
        return 0.0
    same_player = earlier_visit.player == visit.player
    cost = 0.0
    if same_player and visit.player is not None and deed.spends is not None and deed.spends == earlier.spends:
        cost += _CARD_PLAYED_TWICE
    if earlier_visit is visit:
        cost += _VISIT_USED_TWICE
    elif earlier.pile == deed.pile and earlier_visit.arrived > visit.arrived:
        cost += _OUT_OF_ORDER
    if deed.lifting and earlier.laid is deed.laid and not same_player:
        cost += _LIFTED_BY_ANOTHER
    return cost
