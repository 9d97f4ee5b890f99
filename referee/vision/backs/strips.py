"""Divides the counter's maps into strips: the part that shows of each card."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.backs.maps import STRIDE, BackMaps

_FAINTEST_PEAK = 0.12  # generous: fitting the enrolled backs joins strips again, but can't divide one
_SAME_MIDDLE_PX = 6.0
_FEWEST_CELLS = 8


@dataclass(frozen=True, eq=False)
class Strip:
    cells: Array  # (n, 2) whole numbers: column, row
    heat: float
    center: Array  # of the whole card
    width: float
    angle: float
    by_pattern: bool = False  # told from its neighbours by the pattern, where the network saw no edge
    contested: bool = False  # the pattern and the network disagree, and neither is plainly right
    inner: Array | None = None  # points known to be this card's alone

    @property
    def points(self) -> Array:
        return (self.cells + 0.5) * STRIDE


def find_strips(maps: BackMaps) -> list[Strip]:
    """Every cell joins the peak that it points nearest to."""
    heat = np.ascontiguousarray(maps.heat)
    is_peak = (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8))) & (heat > _FAINTEST_PEAK)
    peaks: list[Array] = []
    for middle in maps.middle[is_peak][np.argsort(-heat[is_peak])]:
        if not peaks or np.hypot(*(np.array(peaks) - middle).T).min() > _SAME_MIDDLE_PX:
            peaks.append(middle)
    rows, columns = np.nonzero(maps.back > 0.5)
    if not peaks or not len(rows):
        return []
    votes, targets = maps.middle[rows, columns], np.array(peaks)
    distance = (votes**2).sum(1)[:, None] - 2 * votes @ targets.T + (targets**2).sum(1)
    nearest = np.where(distance.min(1) < 40**2, distance.argmin(1), -1)
    cells = np.column_stack([columns, rows])
    groups = (cells[nearest == number] for number in range(len(peaks)))
    return [strip_of(group, maps) for group in groups if len(group) >= _FEWEST_CELLS]


def strip_of(cells: Array, maps: BackMaps) -> Strip:
    where = (cells[:, 1], cells[:, 0])
    weights = maps.heat[where] + 0.05  # cells near an edge point less truly
    cos, sin = weights @ maps.turn[where]
    center = weights @ maps.center[where] / weights.sum()
    return Strip(
        cells,
        float(maps.heat[where].max()),
        center,
        float(np.median(maps.width[where])),
        float(np.arctan2(sin, cos) / 2),
    )


def inner_points(strip: Strip, count: int) -> Array:
    """`count` pixel centers spread evenly over the strip, kept a little inside its ragged edge."""
    if strip.inner is not None:
        return np.asarray(strip.inner[np.linspace(0, len(strip.inner) - 1, count).astype(int)])
    corner = strip.cells.min(0) - 1
    mask = np.zeros((strip.cells.max(0) - corner + 2)[::-1], np.float32)
    mask[tuple((strip.cells - corner).T[::-1])] = 1
    depth = cv2.resize(mask, None, fx=STRIDE, fy=STRIDE)
    rows, columns = np.nonzero(depth > 0.7)
    chosen = np.linspace(0, len(rows) - 1, count).astype(int)
    return np.asarray(np.column_stack([columns[chosen], rows[chosen]]) + corner * STRIDE + 0.5, np.float32)
