"""A claim is one look's word that some cells are one card. Of all that are made, the best that fit together stand."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs.fitting import Fit
from referee.vision.backs.inspector import OWN, Inspection
from referee.vision.backs.maps import STRIDE
from referee.vision.backs.spreads import within
from referee.vision.backs.strips import FEWEST_CELLS, Strip

_SAME = 0.62  # the share of their cells that two claims to one card have in common
_SCRAP = 0.13
WELL_EXPLAINED = 0.45  # the right back leaves about 0.2 of the pattern, and one laid over two cards about 0.7


@dataclass(frozen=True, eq=False)
class Claim:
    fits: list[Fit]
    fit: Fit  # the one that was inspected
    fitted_to: Strip
    seen: Inspection
    window: tuple[slice, slice]  # of the cells
    maps: Array
    guessed: Array | None = None  # cells, when they are not what the inspector drew

    @cached_property
    def cells(self) -> Array:
        if self.guessed is not None:
            return self.guessed
        return np.asarray(
            np.argwhere(self.maps[..., OWN].T > 0.5) + np.array([self.window[1].start, self.window[0].start])
        )

    @property
    def points(self) -> Array:
        return (self.cells + 0.5) * STRIDE

    @cached_property
    def keys(self) -> frozenset[int]:
        return frozenset(keys_of(self.cells))

    @cached_property
    def showing(self) -> float:
        """The share of the card."""
        return len(self.cells) * STRIDE**2 / geometry.area(self.fit.corners)

    @cached_property
    def fitted_share(self) -> float:
        """How nearly the cells that it claims are those that the back was fitted to."""
        return _likeness(self.keys, frozenset(keys_of(self.fitted_to.cells)))

    @property
    def trust(self) -> float:
        return self.seen.is_back * self.seen.is_right

    @property
    def is_whole(self) -> bool:
        return self.showing > 0.85

    @property
    def is_matched(self) -> bool:
        return self.seen.matches > 0.55 and self.seen.unexplained < WELL_EXPLAINED

    @property
    def is_firm(self) -> bool:
        return self.trust > 0.9 and self.is_matched

    @cached_property
    def merit(self) -> float:
        misfit = max(0, self.seen.unexplained - 0.3) * min(1, 2 * self.showing)
        return float(np.log(self.trust / (1.02 - self.trust) + 1e-6) + 4 * self.seen.matches - 8 * misfit)

    @property
    def corners(self) -> Array:
        return self.fit.corners if self.seen.matches > 0.5 else self.seen.corners()

    @cached_property
    def size(self) -> tuple[float, float, float]:
        """The fitted card's center and width."""
        center, width, _, _ = geometry.pose(self.fit.corners)
        return center[0], center[1], width

    def likeness(self, other: "Claim") -> float:
        return _likeness(self.keys, other.keys)

    def overlap(self, other: "Claim") -> float:
        """As a share of the smaller."""
        return len(self.keys & other.keys) / max(1, min(len(self.keys), len(other.keys)))

    def part(self, cells: Array) -> "Claim":
        return replace(self, guessed=cells)

    def outline(self) -> Array:
        if self.guessed is None:
            return self.seen.outline()
        return np.asarray(cv2.boxPoints(cv2.minAreaRect(self.points.astype(np.float32))))

    def far_spot(self) -> Array:
        """Well inside it, and at the other end from the spot that it was claimed from."""
        depth = self.seen.depth
        points = self.seen.points(*np.nonzero(depth >= min(5, 0.85 * depth.max())))
        away = points - self.seen.guess.spot
        return np.asarray(
            points[np.abs(away @ np.linalg.pinv(self.fit.corners[[1, 3]] - self.fit.corners[0])).prod(1).argmax()]
        )

    def strip(self) -> Strip:
        """What it claims, to fit the backs to afresh."""
        center, _, _, angle = geometry.pose(self.corners)
        if self.guessed is not None:
            return Strip(self.cells, center, self.fitted_to.width, angle)
        depth = self.seen.depth
        inner = self.seen.points(*np.nonzero(depth >= min(1.5, depth.max())))
        return Strip(self.cells, center, self.fitted_to.width, angle, inner)


def keys_of(cells: Array) -> list[int]:
    return list((cells @ (1, 1 << 16)).tolist())


def _likeness(one: frozenset[int], other: frozenset[int]) -> float:
    shared = len(one & other)
    return shared / max(1, len(one) + len(other) - shared)


class Claims:
    def __init__(self) -> None:
        self._touching: dict[Claim, list[Claim]] = {}
        self._holders: dict[int, list[Claim]] = {}

    def __iter__(self) -> Iterator[Claim]:
        return iter(self._touching)

    def __len__(self) -> int:
        return len(self._touching)

    def add(self, claims: list[Claim]) -> None:
        for claim in claims:
            holders = [self._holders.setdefault(key, []) for key in claim.keys]
            self._touching[claim] = list(dict.fromkeys(one for some in holders for one in some))
            for other in self._touching[claim]:
                self._touching[other].append(claim)
            for some in holders:
                some.append(claim)

    def agreeing(self, claim: Claim, likeness: float = _SAME) -> list[Claim]:
        return [one for one in self._touching.get(claim, ()) if claim.likeness(one) >= likeness]

    def dispute(self, claim: Claim) -> float:
        """The best word of any look that takes this card for part of one, or a part of it for a card."""
        rivals = [
            one for one in self._touching.get(claim, ()) if claim.overlap(one) > 0.5 and claim.likeness(one) < _SAME
        ]
        worst = max(0.55, claim.seen.unexplained + 0.2)
        return max(
            (
                one.trust * (1 + one.seen.matches) / 2
                for one in rivals
                if one.showing > 0.08 and one.seen.unexplained < worst
            ),
            default=0.0,
        )

    def deny(self, cells: Array) -> bool:
        """Whether the looks at these cells mostly found no back there."""
        keys = set(keys_of(cells))
        spots = keys_of((np.array([one.seen.guess.spot for one in self]).reshape(-1, 2) // STRIDE).astype(int))
        words = [one.seen.is_back for one, spot in zip(self, spots, strict=True) if spot in keys]
        return bool(words and np.mean(words) < 0.5)

    def best_together(self, allowed: Callable[[Claim], bool], first: Sequence[Claim] = ()) -> list[Claim]:
        kept: dict[Claim, None] = {}
        for claim in sorted(self, key=lambda one: (one not in first, -one.merit)):
            rivals = [one for one in self._touching[claim] if one in kept]
            if (
                claim.seen.is_back < 0.5
                or len(claim.cells) < FEWEST_CELLS
                or (claim.trust < 0.3 and claim.showing < 0.25)
            ):
                continue
            taken = sum(len(claim.keys & one.keys) for one in rivals) / len(claim.keys)
            if taken < 0.2 + 0.2 * claim.trust and all(claim.overlap(one) < 0.6 for one in rivals) and allowed(claim):
                kept[claim] = None
        return [claim for claim in kept if not _is_scrap(claim, list(kept))]

    def agreed(self, first: Array, which: int) -> Array:
        """One of the counter's maps, mended by the close looks that found the card they expected."""
        total, weight = first.astype(np.float32), np.ones(first.shape, np.float32)
        for claim in self:
            say = claim.maps[..., 3] * (claim.trust * claim.seen.matches)
            total[claim.window] += claim.maps[..., which] * say
            weight[claim.window] += say
        return np.asarray(total / weight)


def _is_scrap(claim: Claim, kept: list[Claim]) -> bool:
    """A corner of a card that is already claimed, sticking out from the other side of the spread."""
    return claim.showing < _SCRAP and any(
        one.showing >= _SCRAP
        and within(claim.points, one.fit.corners, 1.06).mean() > 0.7
        and one.fit.back == claim.fit.back
        for one in kept
    )
