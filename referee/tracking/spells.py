"""A spell is the time that one card lay on top of a pile, with every reading taken of it.

Throughout tracking a place is a complex number in card widths, fixed to the table and not to the camera.
"""

import math
from dataclasses import dataclass

import numpy as np

from referee.arrays import Array
from referee.rules.cards import ACE, DECK, is_red, rank_of
from referee.vision.watch.observations import Seen

JOKER = "joker"
READINGS = (*DECK, JOKER)
READ = 0.75  # below this confidence, a spell may yet prove to be another card, or none
_INDEX = {card: index for index, card in enumerate(READINGS)}

# Costs are negative logarithms of odds. These say how dear it is to disbelieve a spell.
_WORTH_OF_A_LOOK = 6.0
_WORTH_OF_GLIMPSES = 1.8  # less than any play costs: a card under a hand may only be hovering
_MOST_WORTH = 20.0
_NEAR_MISS = 11.0  # a sure reading can still be one pip or one suit out, and the same in every frame
_ORNATE_ACE = 8.0  # the flourishes on an ace hide its suit more often still
_SHARPEN = 1.4
_MAX_LOOKS = 8
_SEEN_FOR, _SETTLED_FOR = 0.12, 0.15  # seconds: three looks at 15 frames a second, and four


@dataclass(frozen=True)
class Pose:
    place: complex
    angle: float

    def turn_from(self, other: "Pose") -> float:
        """In degrees, 0 to 90."""
        return abs((math.degrees(self.angle - other.angle) + 90) % 180 - 90)

    def same_as(self, other: "Pose") -> bool:
        return abs(self.place - other.place) < 0.07 and self.turn_from(other) < 4

    def aligned_with(self, other: "Pose") -> bool:
        """A slap moves a pile, but hardly turns it."""
        return self.turn_from(other) < 5.5

    def nudged_from(self, other: "Pose", within: float = 0.3) -> bool:
        return abs(self.place - other.place) < within and self.aligned_with(other)


def is_plain(seen: Seen) -> bool:
    """A whole card that no hand is near. Anything less is a glimpse."""
    return not seen.touched and seen.clear > 0.4


def is_ace(reading: str) -> bool:
    return reading != JOKER and rank_of(reading) == ACE


def likeliest(probabilities: Array) -> str:
    return READINGS[int(probabilities.argmax())]


class Spell:
    def __init__(self, t: float, hidden_since: float, seen: Seen) -> None:
        self.hidden_since = hidden_since  # the card went down between this time and `first`
        self.first = self.last = t
        self.pose = Pose(seen.place, seen.angle)
        self._first_pose: Pose | None = None  # before any nudge
        self.slid = False  # the whole pile was moved here, so the pose says nothing
        self.plain_looks = 0
        self._free_looks = self._brushed_looks = 0
        self._free_clearness = 0.0
        self._best_glimpse = 0.0
        self._roots = np.zeros(len(READINGS))
        self.add(t, seen)

    def add(self, t: float, seen: Seen) -> None:
        self.last = t
        # Adding square roots keeps one poor look from deciding, in either direction.
        self._roots += np.sqrt(seen.probabilities) * (0.01 + seen.clear**2) * (0.1 if seen.touched else 1)
        self._sum = self._roots**2
        if seen.touched:
            self._best_glimpse = max(self._best_glimpse, seen.clear)
        else:
            self._free_looks += 1
            self._free_clearness += seen.clear
        if is_plain(seen):
            self.plain_looks += 1
            self._brushed_looks += seen.brushed
        if is_plain(seen) or (seen.clear > 0.5 and not self.plain_looks):
            self.pose = Pose(seen.place, seen.angle)
        if is_plain(seen) and self._first_pose is None:
            self._first_pose = self.pose

    @property
    def card(self) -> str:
        return likeliest(self._sum)

    @property
    def confidence(self) -> float:
        return float(self._sum.max() / self._sum.sum())

    @property
    def worth(self) -> float:
        """The cost of putting the whole spell down to noise."""
        if self.card == JOKER and not self.plain_looks:  # almost anything half hidden can pass for one
            return _WORTH_OF_GLIMPSES * self._best_glimpse
        most = _MOST_WORTH * self._free_clearness / max(1, self._free_looks)
        return max(_WORTH_OF_GLIMPSES * self._best_glimpse, min(most, _WORTH_OF_A_LOOK * self._free_clearness))

    @property
    def well_seen(self) -> bool:
        """Well enough to accuse someone. A hand can be misplaced, so looks with any arm near don't count."""
        return self.plain_looks - self._brushed_looks >= 3 and self.last - self.first > _SEEN_FOR

    @property
    def settled(self) -> bool:
        """Further looks would teach nothing."""
        sure = self.well_seen and self.last - self.first > _SETTLED_FOR and self.confidence > 0.995
        return sure or self._free_looks - self._brushed_looks >= _MAX_LOOKS

    def lay_as(self, pose: Pose | None) -> bool:
        """Whether it lay just so, at first or at last."""
        return pose is not None and any(own and own.same_as(pose) for own in (self.pose, self._first_pose))

    def candidates(self) -> list[str]:
        likely = np.argsort(-self._sum)[:3]
        return [READINGS[index] for index in likely if self._sum[index] > 0.02 * self._sum[likely[0]]]

    def misfit(self, card: str) -> float:
        """The cost of claiming that this was `card`."""
        cost = _SHARPEN * math.log(self._sum.max() / max(self._sum[_INDEX[card]], 1e-12))
        read = self.card
        near_miss = (
            JOKER in (card, read) or card[-1] == read[-1] or (card[:-1] == read[:-1] and is_red(card) == is_red(read))
        )
        ornate = card[0] == read[0] == "A"
        return min(cost, _ORNATE_ACE if ornate else _NEAR_MISS) if near_miss else cost

    def continued_by(self, seen: Seen, stirred: float) -> bool:
        """Whether `seen` is the same piece of card. `stirred` is when something last passed over the pile."""
        pose = Pose(seen.place, seen.angle)
        agrees = likeliest(seen.probabilities) == self.card
        if stirred <= self.last:
            return agrees or abs(pose.place - self.pose.place) < 0.2
        if agrees:
            return pose.nudged_from(self.pose)
        return pose.same_as(self.pose) and (seen.touched or seen.probabilities.max() < 0.6)
