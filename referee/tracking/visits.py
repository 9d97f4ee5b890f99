"""Where and when each hand paused over the table."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from referee.vision.watch.observations import Hand

SHORTEST_PAUSE = 0.06  # seconds
ONE_PUSH = 3.0  # card widths by which a hand may slide a pile

_PAUSE_RADIUS, _TANGLED_PAUSE_RADIUS = 0.5, 1.0
_TANGLED_WEIGHT = 0.2  # of a place traced through other arms, beside one traced alone
_LOST_FOR = 0.35  # seconds for which a hand may go unseen, under another arm, within one visit
_TOGETHER = 0.2
_LONGEST = 8.0
_KEPT, _PASSING_KEPT = 900.0, 60.0
_AT_PILE, _TANGLED_SLACK = 0.85, 0.3


@dataclass(eq=False)
class Visit:
    player: str | None
    arrived: float
    left: float
    place: complex
    samples: int = 1
    tangled_samples: int = 0

    @property
    def seconds(self) -> float:
        return self.left - self.arrived

    @property
    def tangled(self) -> float:
        return _TANGLED_WEIGHT * self.tangled_samples / self._weight

    @property
    def _weight(self) -> float:
        return self.samples - (1 - _TANGLED_WEIGHT) * self.tangled_samples

    def extend(self, t: float, hand: Hand) -> None:
        self.left = t
        self.samples += 1
        self.tangled_samples += hand.tangled
        self.place += (hand.place - self.place) * (_TANGLED_WEIGHT if hand.tangled else 1) / self._weight


class Visits:
    def __init__(self) -> None:
        self._open: list[Visit] = []
        self._closed: list[Visit] = []  # in order of leaving
        self._previous = self._tidied = 0.0

    def follow(self, t: float, hands: Iterable[Hand]) -> None:
        for hand in hands:
            own = (visit for visit in self._open if self._continues(visit, hand, t))
            if visit := max(own, key=lambda visit: visit.samples, default=None):
                visit.extend(t, hand)
            else:
                self._open.append(Visit(hand.player, t, t, hand.place, tangled_samples=hand.tangled))
        over = [visit for visit in self._open if t - visit.left > _LOST_FOR]
        self._closed += sorted(over, key=lambda visit: visit.left)
        self._open = [visit for visit in self._open if visit not in over]
        self._previous = t
        if t - self._tidied > _PASSING_KEPT:  # a camera may watch an idle table for hours
            self._tidied = t
            self._closed = [each for each in self._closed if t - each.left < (_KEPT if each.seconds else _PASSING_KEPT)]

    def _continues(self, visit: Visit, hand: Hand, t: float) -> bool:
        # A hand goes back the way it came, and passing one place twice is not pausing there.
        unbroken = visit.left == self._previous or (visit.seconds > 0.1 and t - visit.left <= _LOST_FOR)
        radius = _TANGLED_PAUSE_RADIUS if hand.tangled or visit.tangled > 0.5 else _PAUSE_RADIUS
        here = visit.player == hand.player and abs(visit.place - hand.place) < radius
        return here and unbroken and visit.seconds < _LONGEST

    def near(self, place: complex, radius: float, start: float, end: float) -> list[Visit]:
        """The visits within `radius` that overlap the stretch of time, in order of arrival."""
        low, high = (bisect_left(self._closed, t, key=lambda visit: visit.left) for t in (start, end + _LONGEST + 1))
        found = [
            visit
            for visit in self._closed[low:high] + self._open
            if visit.left >= start and visit.arrived <= end and abs(visit.place - place) < radius
        ]
        return sorted(found, key=lambda visit: visit.arrived)

    def players_near(self, place: complex, start: float, end: float) -> frozenset[str | None]:
        """Whose hands were there at all, if only for a frame."""
        return frozenset(visit.player for visit in self.near(place, _AT_PILE, start, end))

    def count(self, place: complex, start: float, end: float, in_turn: bool = False) -> int:
        """How many times a hand came to a pile. A hand that shifts about on it has come once.

        So, `in_turn`, have hands that race there.
        """
        left_at: dict[str | None, float] = {}
        comings, last_arrived = 0, -math.inf
        for visit in self.near(place, _AT_PILE + _TANGLED_SLACK, start, end):
            if visit.seconds < SHORTEST_PAUSE or abs(visit.place - place) > _AT_PILE + _TANGLED_SLACK * visit.tangled:
                continue
            raced = in_turn and any(left - visit.arrived > _TOGETHER for left in left_at.values())
            raced |= in_turn and visit.arrived - last_arrived < _TOGETHER
            last_arrived = visit.arrived
            comings += not raced and (visit.player not in left_at or visit.arrived - left_at[visit.player] > _LOST_FOR)
            left_at[visit.player] = max(visit.left, left_at.get(visit.player, visit.left))
        return comings
