"""Covers the backs in a picture with claims, looking again wherever a claim is weak or some back is left over."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.backs.arbiter import rule_on
from referee.vision.backs.case import Clerk
from referee.vision.backs.claimant import Claimant
from referee.vision.backs.claims import Claim, Claims
from referee.vision.backs.cloth import Cloth
from referee.vision.backs.inspector import BACK, OWN
from referee.vision.backs.maps import BackMaps
from referee.vision.backs.ribbons import topless
from referee.vision.backs.second_looks import SecondLooks
from referee.vision.backs.strips import FEWEST_CELLS, find_strips, width_near

_MOST_PASSES = 14  # a foundation of one deck may give up its cards one at a time
_TWO_CARDS = 480  # cells
_PEELING_PASSES = (1, 3, 6)
_MOST_CLAIMS_A_STRIP, _SPARE_CLAIMS = 3, 150  # beyond these, what is still weak is left in doubt


class Cover:
    def __init__(self, maps: BackMaps, claimant: Claimant) -> None:
        self.maps, self.claimant = maps, claimant
        strips = find_strips(maps)
        sizes = np.array([(*one.center, one.width) for one in strips]).reshape(-1, 3)
        # Two cards taken for one seem large, so a strip's neighbours know its size better than it does.
        strips = [replace(one, width=width_near(one.center, sizes)) for one in strips]
        self.claims = Claims()
        self.claims.add(claimant.claim(strips, []))
        self.cloth = Cloth(claimant.picture, maps, list(self.claims), claimant.fitter.thumbnails)
        self.clerk = Clerk(maps, self.cloth, claimant.fitter)
        self._overlooked = _overlooked(maps, self.cloth)
        self._choose()
        second_looks = SecondLooks(maps, claimant, self.claims, sizes)
        for done in range(_MOST_PASSES):
            if len(self.claims) > _MOST_CLAIMS_A_STRIP * len(strips) + _SPARE_CLAIMS:
                break
            kept = {one: self.rulings[one] for one in self.kept}
            if more := second_looks.take(kept, self.left_over, peeling=done in _PEELING_PASSES):
                self.claims.add(more)
                self._choose()
            elif done >= _PEELING_PASSES[0]:
                break
        if tops := self._missing_tops():
            self._choose(first=tops)

    def _missing_tops(self) -> list[Claim]:
        """A repeating pattern fits each piece of a top card too, but some card must lie on top."""
        wholes = [
            one for one, ruling in self.rulings.items() if one.is_whole and one.is_matched and ruling.one_card > 0.2
        ]
        groups = topless(self.kept, self.maps.face)
        tops = [[one for one in wholes if any(one.overlap(piece) > 0.5 for piece in group)] for group in groups]
        return [max(some, key=self._merit) for some in tops if some]

    def _choose(self, first: Sequence[Claim] = ()) -> None:
        self.rulings = rulings = rule_on([one for one in self.claims if len(one.cells) >= FEWEST_CELLS], self.clerk)
        likely = [one for one, ruling in rulings.items() if ruling.no_card < 0.5 and ruling.part < 0.6]
        self.kept = self.claims.side_by_side([*first, *sorted(likely, key=self._merit, reverse=True)])
        free = (self.claims.agreed(self.maps.back, BACK) + 0.3 * self.cloth.back_coloured) * ~self.maps.face
        free[self._overlooked] = 1
        for claim in (*self.kept, *(one for one, ruling in rulings.items() if ruling.no_card > 0.97)):
            free[claim.window] *= claim.maps[..., OWN] < 0.5
        self.left_over = _solid_patches(free > 0.5)
        if tablelike := [cells for cells in self.left_over if self._is_mostly_table(cells)]:
            columns, rows = np.vstack(tablelike).T
            free[rows, columns] *= self.cloth.among_backs[rows, columns]  # a card beside it may have been taken in
            self.left_over = _solid_patches(free > 0.5)

    def _is_mostly_table(self, cells: Array) -> bool:
        return self.cloth.is_like_table(cells) or (len(cells) > _TWO_CARDS and self.claims.deny(cells))

    def _merit(self, claim: Claim) -> float:
        """Of two that are as likely, the better fitted says more about whose it is."""
        return self.rulings[claim].one_card + 0.04 * (claim.seen.matches - claim.seen.unexplained)


def _overlooked(maps: BackMaps, cloth: Cloth) -> Array:
    """Broad patches in the decks' own colours that the first look took for no card, as it may a pale back."""
    faces = cv2.dilate(maps.face.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
    coloured = (cloth.deck_coloured & (maps.back < 0.5) & ~faces).astype(np.uint8)
    joined = cv2.morphologyEx(coloured, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return np.asarray(cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0)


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
