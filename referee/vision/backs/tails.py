"""Looks for one more card past the bottom of each spread, since the first look can miss a pale back on a pale table."""

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs.claims import Claim
from referee.vision.backs.maps import STRIDE, BackMaps
from referee.vision.backs.strips import Strip

_DEPTH = 0.3  # in card widths


def past_the_tails(kept: list[Claim], maps: BackMaps) -> list[tuple[Claim, Strip]]:
    """Each card with nothing counted beneath it, and where the next would show if the spread went on."""
    taken: Array = maps.face.astype(np.uint8)
    for claim in kept:
        taken[claim.cells[:, 1], claim.cells[:, 0]] = 1
    taken = cv2.dilate(taken, np.ones((3, 3), np.uint8))
    beneath = ((claim, _next_beneath(claim, taken.shape)) for claim in kept if not claim.is_whole)
    return [(claim, strip) for claim, strip in beneath if strip and taken[tuple(strip.cells.T[::-1])].mean() < 0.5]


def _next_beneath(claim: Claim, shape: tuple[int, ...]) -> Strip | None:
    center, width, _, angle = geometry.pose(claim.corners)
    outward = claim.points.mean(0) - center
    reach = float(np.hypot(*outward))
    if reach < STRIDE:
        return None
    moved = claim.corners + outward / reach * _DEPTH * width
    cells = _cells_within(moved, claim.corners, shape)
    return Strip(cells, moved.mean(0), claim.fitted_to.width, angle) if len(cells) else None


def _cells_within(corners: Array, but_not: Array, shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape, np.uint8)
    for outline, value in ((corners, 1), (but_not, 0)):
        cv2.fillConvexPoly(mask, np.round(outline / STRIDE - 0.5).astype(np.int32), value)
    return np.argwhere(mask)[:, ::-1]
