"""Divides the counter's maps into strips: the part that shows of each card."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.backs.maps import STRIDE, BackMaps

_VOTE_BLUR = 1.4
_FEWEST_VOTES = 6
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
    """Every cell of back votes for where its card is, and joins the nearest place that gets many votes."""
    rows, columns = np.nonzero(maps.back > 0.5)
    height, width = maps.back.shape
    # The middle of what shows is the surer guess, and the card's center the one that differs more between neighbours.
    votes = 0.35 * maps.middle[rows, columns] + 0.65 * maps.center[rows, columns]
    on_edge = cv2.resize(np.ascontiguousarray(maps.edge), (width, height), interpolation=cv2.INTER_AREA)[rows, columns]
    x, y = np.clip((votes / 2).astype(int), 0, (2 * width - 1, 2 * height - 1)).T
    ballot = np.bincount(y * 2 * width + x, 1 - on_edge, 4 * height * width).reshape(2 * height, 2 * width)
    ballot = cv2.GaussianBlur(ballot.astype(np.float32), (0, 0), _VOTE_BLUR) * 2 * np.pi * _VOTE_BLUR**2
    is_peak = (ballot == cv2.dilate(ballot, np.ones((5, 5), np.uint8))) & (ballot > _FEWEST_VOTES)
    peaks = np.argwhere(is_peak)[:, ::-1].astype(np.float32) * 2 + 1
    if not len(peaks):
        return []
    distance = (votes**2).sum(1)[:, None] - 2 * votes @ peaks.T + (peaks**2).sum(1)
    nearest = np.where(distance.min(1) < 40**2, distance.argmin(1), -1)
    cells = np.column_stack([columns, rows])
    groups = (cells[nearest == number] for number in range(len(peaks)))
    return [strip_of(part, maps) for group in groups if len(group) >= _FEWEST_CELLS for part in _parted(group, maps)]


def _parted(cells: Array, maps: BackMaps) -> list[Array]:
    """Two like cards can both vote for one center between them. Their middles, and the edge between, tell."""
    middles = maps.middle[cells[:, 1], cells[:, 0]]
    spreads, axes = np.linalg.eigh(np.cov(middles.T))
    if spreads[1] < 6**2:
        return [cells]
    side = (middles - middles.mean(0)) @ axes[:, 1] > 0
    parts = [cells[side], cells[~side]]
    return parts if min(map(len, parts)) > 40 and 0.4 < edge_between(maps, *parts) <= 1 else [cells]


def edge_between(maps: BackMaps, one: Array, other: Array) -> float:
    """How plainly an edge is drawn where two groups of cells meet; infinite if they don't."""
    marked = np.zeros(np.add(maps.back.shape, 2), bool)
    marked[other[:, 1] + 1, other[:, 0] + 1] = True
    steps = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
    beside = one[:, None] + steps
    meeting = (2 * one[:, None] + steps)[marked[beside[..., 1] + 1, beside[..., 0] + 1]]
    if not len(meeting):
        return np.inf
    columns, rows = meeting.T
    return float(np.mean([maps.edge[rows + down, columns + across] for down, across in np.ndindex(2, 2)]))


def strip_of(cells: Array, maps: BackMaps) -> Strip:
    where = (cells[:, 1], cells[:, 0])
    weights = maps.heat[where] + 0.05  # cells near an edge point less truly
    cos, sin = weights @ maps.turn[where]
    center = weights @ maps.center[where] / weights.sum()
    column, row = cells.mean(0).round().astype(int)  # on the next card, if what shows is the shape of an L
    heat = float(max(maps.heat[where].max(), maps.heat[row, column]))
    return Strip(
        cells,
        heat,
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
