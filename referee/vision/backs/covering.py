"""Covers the backs in a picture with claims, looking again wherever a claim is weak or some back is left over."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.backs.claimant import Claimant
from referee.vision.backs.claims import Claim, Claims
from referee.vision.backs.cloth import Cloth
from referee.vision.backs.inspector import BACK, OWN
from referee.vision.backs.maps import CARD_WIDTH, STRIDE, BackMaps
from referee.vision.backs.strips import (
    FEWEST_CELLS,
    Strip,
    corners_of,
    ends_of,
    find_strips,
    is_rectangular,
    squared,
    strip_of,
)

_MOST_PASSES = 14  # a foundation of one deck may give up its cards one at a time
_PEELING_PASSES = (1, 4)
_MOST_RUNS = 12
_MOST_CLAIMS_A_STRIP, _SPARE_CLAIMS = 2, 150  # beyond these, what is still weak is left in doubt
_SQUARE = np.ones((3, 3), np.uint8)


class Cover:
    def __init__(self, maps: BackMaps, claimant: Claimant) -> None:
        self._maps, self._claimant = maps, claimant
        self._asked: set[object] = set()
        strips = find_strips(maps)
        self._strip_sizes = np.array([(*one.center, one.width) for one in strips]).reshape(-1, 3)
        # Two cards taken for one seem large, so a strip's neighbours know its size better than it does.
        strips = [replace(one, width=_width_near(one.center, self._strip_sizes)) for one in strips]
        self.claims = Claims()
        self.claims.add(claimant.claim(strips, []))
        self.cloth = Cloth(claimant.picture, maps, [one for one in self.claims if one.is_firm])
        self._choose()
        for done in range(_MOST_PASSES):
            if len(self.claims) > _MOST_CLAIMS_A_STRIP * len(strips) + _SPARE_CLAIMS:
                break
            if self._look_again(done in _PEELING_PASSES):
                self._choose()
            elif done >= _PEELING_PASSES[0]:
                break
        if tops := self._missing_tops():
            self._choose(tops)

    def topless(self) -> list[list[Claim]]:
        """Groups of touching claims with no whole card on top, face up or down."""
        mask = self._maps.face.astype(np.uint8)
        for claim in self.kept:
            mask[claim.cells[:, 1], claim.cells[:, 0]] = 1
        labels = cv2.connectedComponents(cv2.dilate(mask, _SQUARE))[1]
        groups: dict[int, list[Claim]] = {}
        for claim in self.kept:
            groups.setdefault(int(labels[claim.cells[0, 1], claim.cells[0, 0]]), []).append(claim)
        faced = set(labels[self._maps.face].tolist())
        return [some for label, some in groups.items() if label not in faced and not any(one.is_whole for one in some)]

    def _missing_tops(self) -> list[Claim]:
        """A repeating pattern fits each piece of a top card too, but some card must lie on top."""
        wholes = [one for one in self.claims if one.is_whole and one.trust > 0.6 and one.is_matched]
        tops = [[one for one in wholes if any(one.overlap(piece) > 0.5 for piece in group)] for group in self.topless()]
        return [max(some, key=lambda one: one.merit) for some in tops if some]

    def _choose(self, first: Sequence[Claim] = ()) -> None:
        self.kept = self.claims.best_together(lambda claim: not self.cloth.explains(claim), first)
        free = (self.claims.agreed(self._maps.back, BACK) + 0.3 * self.cloth.back_coloured) * ~self._maps.face
        for claim in self.kept:
            free[claim.window] *= claim.maps[..., OWN] < 0.5
        self.left_over = [cells for cells in _solid_patches(free > 0.5) if not self.cloth.is_like_table(cells)]

    def _look_again(self, peeling: bool) -> bool:
        """Returns whether there was anything to look at."""
        weak = [one for one in self.kept if self._wants_refitting(one) and self._is_new(one)]
        strips = [one.strip() for one in weak]
        unmatched = [
            one.cells
            for one in self.kept
            if one.trust < 0.6 or one.seen.matches < 0.5 or (one.showing > 0.5 and not one.is_matched)
        ]
        for cells in self.left_over + self._stretches(unmatched):
            if self._is_new((*(cells.mean(0) / 2).round().tolist(), round(np.log(len(cells)) * 3))):
                strips += self._guesses(cells)
        if peeling:
            strips += self._claimant.peeled([(self._patch(cells), back) for cells, back in self._unsettled_runs()])
        broad = [one for one in self.kept if self._may_be_two(one) and self._is_new(one.fitted_to)]
        self.claims.add(self._claimant.claim(strips, self.kept))
        self.claims.add(self._claimant.again([(one, one.far_spot(), one.fit) for one in broad]))
        return bool(strips or broad)

    def _is_new(self, question: object) -> bool:
        is_new = question not in self._asked
        self._asked.add(question)
        return is_new

    def _wants_refitting(self, claim: Claim) -> bool:
        if claim.is_firm and claim.trust > 0.95 and claim.fitted_share > 0.7:
            return False
        return all(one.fitted_to.inner is None for one in (claim, *self.claims.agreeing(claim, 0.8)))

    def _may_be_two(self, claim: Claim) -> bool:
        """With no border to go by, it takes looks from both ends to know."""
        borderless = not self._claimant.has_border(claim)
        return borderless and claim.showing > 0.55 and len(self.claims.agreeing(claim, 0.8)) < 3

    def _unsettled_runs(self) -> list[tuple[Array, int]]:
        """For each borderless deck, the stretches of its unsettled claims, with the left-over back beside them."""
        weak = [
            one
            for one in self.kept
            if not self._claimant.has_border(one) and not (one.is_firm and self.claims.dispute(one) < 0.5)
        ]
        runs = [
            (cells, back)
            for back in sorted({one.fit.back for one in weak})
            for cells in self._stretches([one.cells for one in weak if one.fit.back == back])
        ]
        return sorted((run for run in runs if len(run[0]) > 100), key=lambda run: -len(run[0]))[:_MOST_RUNS]

    def _stretches(self, claimed: list[Array]) -> list[Array]:
        """These cells, joined wherever they touch each other or left-over back."""
        if not claimed:
            return []
        own = np.vstack(claimed)
        mask: Array = np.zeros(self._maps.back.shape, np.uint8)
        mask[tuple(np.vstack([own, *self.left_over]).T[::-1])] = 1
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
        firm = [one.size for one in self.kept if one.is_firm]
        width = _width_near(middle, np.array(firm) if len(firm) > 2 else self._strip_sizes)
        center = patch.center if np.hypot(*(patch.center - middle)) < 0.7 * width else middle
        return squared(Strip(cells, center, width, patch.angle))


def _width_near(place: Array, sizes: Array) -> float:
    """`sizes` are rows of x, y and width."""
    nearest = sizes[np.argsort(np.hypot(*(sizes[:, :2] - place).T))[:9], 2]
    return float(np.median(nearest)) if len(nearest) else CARD_WIDTH


def _solid_patches(mask: Array) -> list[Array]:
    """The cells of each patch that is more than a line between two claims."""
    pair = np.ones((2, 2), np.uint8)
    solid = cv2.dilate(cv2.erode(mask.astype(np.uint8), pair, anchor=(0, 0)), pair, anchor=(1, 1))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(solid, connectivity=4)
    return [
        np.argwhere(labels[top : top + height, left : left + width] == label)[:, ::-1] + (left, top)
        for label, (left, top, width, height, area) in enumerate(boxes[1:].tolist(), 1)
        if area >= FEWEST_CELLS
    ]
