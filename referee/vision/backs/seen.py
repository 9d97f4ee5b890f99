"""Holds what the count of backs finds in a picture. Places are pixels of that picture."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from referee.arrays import Array


class PhotoFlaw(StrEnum):
    """Says why a photo could not be counted."""

    NO_BACKS = "no_backs"
    TOO_SMALL = "too_small"  # there are backs, but too few pixels across to count


@dataclass(frozen=True, eq=False)
class SeenCard:
    """Describes one face-down card in the likeliest reading of a spread."""

    deck: str | None  # None for a back that nobody enrolled
    corners: Array  # (4, 2), of the whole card
    outline: Array  # (n, 2), of the part that shows
    chance: float  # that a card of this deck lies here


@dataclass(frozen=True)
class Reading:
    """Gives one way to read a spread: the deck of each card, top card first, and the chance that this is right."""

    decks: tuple[str | None, ...]
    chance: float

    @property
    def numbers(self) -> frozenset[tuple[str | None, int]]:
        """Returns how many cards there are of each deck."""
        return frozenset(Counter(self.decks).items())


def averaged(counts: Iterable[tuple[Sequence[Reading], float]]) -> tuple[Reading, ...]:
    """Returns the weighted mean of several counts of one spread, likeliest first. Each is its readings and a weight."""
    by_weight = sorted(counts, key=lambda count: -count[1])
    total = sum(weight for _, weight in by_weight)
    pooled: dict[frozenset[tuple[str | None, int]], Reading] = {}
    for readings, weight in by_weight:
        for reading in readings:
            before = pooled.get(reading.numbers, Reading(reading.decks, 0))
            pooled[reading.numbers] = Reading(before.decks, before.chance + reading.chance * weight / total)
    return tuple(sorted(pooled.values(), key=lambda reading: -reading.chance))


@dataclass(frozen=True, eq=False)
class SeenSpread:
    """Describes a group of face-down cards that overlap, or one that lies alone."""

    cards: tuple[SeenCard, ...]  # of the first reading
    readings: tuple[Reading, ...]  # likeliest first; no two hold the same numbers of each deck; the chances sum to 1
    cut_off: bool = False  # it runs out of the picture or under something, so it may hold more than any reading
    stack: bool = False  # cards lie squarely under its top card, so it holds more than shows

    @property
    def outline(self) -> Array:
        """Returns the convex hull of what shows, as (n, 2)."""
        return np.asarray(cv2.convexHull(np.vstack([card.outline for card in self.cards]).astype(np.float32))[:, 0])


@dataclass(frozen=True)
class SeenBacks:
    """Holds the spreads of a photo, or why there are none."""

    spreads: list[SeenSpread]
    flaw: PhotoFlaw | None = None
    card_width_px: float | None = None
