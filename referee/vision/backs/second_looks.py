"""Other ways to divide the backs, tried wherever the claims that stand leave room for doubt. Each is tried once."""

from dataclasses import replace

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs.arbiter import Ruling
from referee.vision.backs.claimant import Claimant
from referee.vision.backs.claims import WELL_EXPLAINED, Claim, Claims
from referee.vision.backs.maps import STRIDE, BackMaps
from referee.vision.backs.ribbons import topless, usual_step
from referee.vision.backs.strips import (
    FEWEST_CELLS,
    Strip,
    corners_of,
    ends_of,
    is_rectangular,
    keys_around,
    squared,
    strip_of,
    width_near,
)
from referee.vision.backs.tails import past_the_tails

_LIKELY, _SETTLED, _CERTAIN = 0.95, 0.99, 0.998  # chances that a claim holds one card
_MOST_RUNS = 12
_SQUARE = np.ones((3, 3), np.uint8)


class SecondLooks:
    def __init__(self, maps: BackMaps, claimant: Claimant, claims: Claims, strip_sizes: Array) -> None:
        self._maps, self._claimant, self._claims, self._strip_sizes = maps, claimant, claims, strip_sizes
        self._asked: set[object] = set()
        self._kept: dict[Claim, Ruling] = {}
        self._left_over: list[Array] = []

    def take(self, kept: dict[Claim, Ruling], left_over: list[Array], peeling: bool) -> list[Claim]:
        self._kept, self._left_over = kept, left_over
        strips = [one.strip() for one in kept if self._wants_refitting(one) and self._is_new(one)]
        unlikely = [one.cells for one, ruling in kept.items() if ruling.one_card < _LIKELY]
        for cells in left_over + self._stretches(unlikely):
            if self._is_new(_roughly(cells)):
                strips += self._guesses(cells)
        strips += self._halved_and_joined() + self._tops()
        if peeling:
            strips += self._claimant.peeled([(self._patch(cells), back) for cells, back in self._unsettled_runs()])
        broad = [one for one in kept if self._may_be_two(one) and self._is_new(one.fitted_to)]
        from_afar = self._claimant.again([(one, one.far_spot(), one.fit) for one in broad])
        return self._claimant.claim(strips, list(kept)) + from_afar + self._past_the_tails()

    def _past_the_tails(self) -> list[Claim]:
        """Mostly the table is there, so only a look that finds an enrolled back is heeded."""
        kept = list(self._kept)
        strips = past_the_tails([one for one in kept if self._is_new(("tail", one))], kept, self._maps)
        return [one for one in self._claimant.claim(strips, kept) if _found_a_back(one)]

    def _is_new(self, question: object) -> bool:
        is_new = question not in self._asked
        self._asked.add(question)
        return is_new

    def _wants_refitting(self, claim: Claim) -> bool:
        if self._kept[claim].one_card > _SETTLED and claim.is_matched:
            return False
        return all(one.fitted_to.inner is None for one in (claim, *self._claims.agreeing(claim)))

    def _may_be_two(self, claim: Claim) -> bool:
        """With no border to go by, it takes looks from both ends to know."""
        broad = not self._claimant.has_border(claim) and claim.showing > 0.55
        return self._kept[claim].one_card < (_CERTAIN if broad else _LIKELY) and len(self._claims.agreeing(claim)) < 3

    def _halved_and_joined(self) -> list[Strip]:
        """Beside the usual step, a deep borderless card may be two, and a shallow one part of the next."""
        covered = [one for one in self._kept if not one.is_whole]
        usual = usual_step(covered)
        strips = []
        for claim in covered:
            depth, ruling, place = claim.step / usual, self._kept[claim], _roughly(claim.cells)
            if self._claimant.has_border(claim) and ruling.one_card > _LIKELY:
                continue
            if (depth > 1.33 or ruling.more > 0.05) and claim.showing > 0.3 and self._is_new(("halved", place)):
                strips += [_lying_as(claim, cells) for cells in claim.halves() if len(cells) >= FEWEST_CELLS]
            if (depth < 0.7 or ruling.part > 0.03) and self._is_new(("joined", place)):
                alike = [one for one in self._kept if one is not claim and one.fit.back == claim.fit.back]
                strips += self._joined(claim.cells, alike)
        for cells in self._left_over:
            if len(cells) < 100 and self._is_new(("joined", _roughly(cells))):
                strips += self._joined(cells, list(self._kept))
        return strips

    def _tops(self) -> list[Strip]:
        """Where no card lies on top of a spread, the top one was taken for two."""
        return [
            strip
            for group in topless(list(self._kept), self._maps.face)
            for claim in group
            if self._is_new(("top", _roughly(claim.cells)))
            for strip in self._joined(claim.cells, [one for one in group if _may_make_a_top(claim, one)])
        ]

    def _joined(self, cells: Array, claims: list[Claim]) -> list[Strip]:
        """The cells together with each borderless claim that they lie against, and could make one card with."""
        around = keys_around(cells)
        return [
            _lying_as(one, np.vstack([one.cells, cells]))
            for one in claims
            if not self._claimant.has_border(one)
            and one.showing * (1 + len(cells) / len(one.cells)) < 1.1
            and len(around & one.keys) > 8
        ]

    def _unsettled_runs(self) -> list[tuple[Array, int]]:
        """For each borderless deck, the stretches of its unsettled claims, with the left-over back beside them."""
        weak = [
            one
            for one, ruling in self._kept.items()
            if not self._claimant.has_border(one)
            and (ruling.one_card < _LIKELY or (one.showing > 0.5 and one.seen.unexplained > WELL_EXPLAINED))
        ]
        runs = [
            (cells, back)
            for back in sorted({one.fit.back for one in weak})
            for cells in self._stretches([one.cells for one in weak if one.fit.back == back])
            if len(cells) > 100 and self._is_new(("peeled", _roughly(cells)))
        ]
        return sorted(runs, key=lambda run: -len(run[0]))[:_MOST_RUNS]

    def _stretches(self, claimed: list[Array]) -> list[Array]:
        """These cells, joined wherever they touch each other or left-over back."""
        if not claimed:
            return []
        own = np.vstack(claimed)
        mask: Array = np.zeros(self._maps.back.shape, np.uint8)
        mask[tuple(np.vstack([own, *self._left_over]).T[::-1])] = 1
        mask = cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _SQUARE), cv2.MORPH_OPEN, _SQUARE)
        labels = cv2.connectedComponents(mask, connectivity=4)[1]
        touched = set(labels[own[:, 1], own[:, 0]].tolist()) - {0}
        return [np.argwhere(labels == label)[:, ::-1] for label in sorted(touched)]

    def _guesses(self, cells: Array) -> list[Strip]:
        patch = self._patch(cells)
        area = len(cells) * STRIDE**2 / patch.width**2
        ends = ends_of(patch) if area > 0.6 else []
        crosswise = replace(patch, angle=patch.angle + np.pi / 2)
        if area > 0.45 and not is_rectangular(patch):
            return [patch, *ends, *corners_of(patch), *corners_of(crosswise)]
        return [patch, *ends] if area > 1.6 else [patch, crosswise, *ends]

    def _patch(self, cells: Array) -> Strip:
        patch = strip_of(cells, self._maps)
        middle = patch.points.mean(0)
        firm = [one.size for one in self._kept if one.is_firm]
        width = width_near(middle, np.array(firm) if len(firm) > 2 else self._strip_sizes)
        center = patch.center if np.hypot(*(patch.center - middle)) < 0.7 * width else middle
        return squared(Strip(cells, center, width, patch.angle))


def _found_a_back(claim: Claim) -> bool:
    return claim.seen.is_back > 0.5 and claim.seen.matches > 0.5


def _may_make_a_top(one: Claim, other: Claim) -> bool:
    return one.fit.back == other.fit.back and one.showing > other.showing > 0.7 - one.showing


def _roughly(cells: Array) -> tuple[float, ...]:
    return *(cells.mean(0) / 2).round().tolist(), round(np.log(len(cells)) * 3)


def _lying_as(claim: Claim, cells: Array) -> Strip:
    center, _, _, angle = geometry.pose(claim.corners)
    return Strip(cells, center + (cells.mean(0) - claim.cells.mean(0)) * STRIDE, claim.fitted_to.width, angle)
