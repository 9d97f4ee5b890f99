"""Looks for one more card past the bottom of each spread, since the first look can miss a pale back on a pale table."""

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs.claims import Claim, with_cells_of
from referee.vision.backs.maps import STRIDE, BackMaps
from referee.vision.backs.strips import Strip

_DEPTH = 0.3  # in card widths


def past_the_tails(claims: list[Claim], kept: list[Claim], maps: BackMaps) -> list[Strip]:
    """Where the next card would show, for each of the claims that has none of the kept ones there."""
    taken = cv2.dilate(with_cells_of(kept, maps.face), np.ones((3, 3), np.uint8))
    beneath = (_next_beneath(claim, taken.shape) for claim in claims if not claim.is_whole)
    return [strip for strip in beneath if strip and taken[tuple(strip.cells.T[::-1])].mean() < 0.5]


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
    outer, inner = (np.round(outline / STRIDE - 0.5).astype(np.int32) for outline in (corners, but_not))
    low = np.minimum(outer, inner).min(0)
    mask = np.zeros((np.maximum(outer, inner).max(0) - low + 1)[::-1], np.uint8)
    cv2.fillConvexPoly(mask, outer - low, 1)
    cv2.fillConvexPoly(mask, inner - low, 0)
    cells = np.argwhere(mask)[:, ::-1] + low
    return np.asarray(cells[((cells >= 0) & (cells < shape[::-1])).all(1)])
