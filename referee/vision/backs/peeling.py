"""Divides a run of one deck's backs by their printed pattern, where their edges are too faint to see.

Along a ribbon, each card shows its back from one edge up to where the next card lies on it. So the ribbon is a
sequence of beginnings of the enrolled picture, and the best such sequence is found by dynamic programming.
"""

from dataclasses import replace

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs.fitting import SIZE, Fitter
from referee.vision.backs.maps import STRIDE, BackMaps
from referee.vision.backs.strips import Strip, strip_of

_NARROWEST_ROWS = 9
_CARD_PENALTY_ROWS = 3.5  # another card must explain as much as this many ordinary rows leave unexplained
_SIDEWAYS = range(-5, 6)
_SLANTS = (-0.045, 0.0, 0.045)
_MARGIN = 8


def peel(picture: Array, maps: BackMaps, fitter: Fitter, run: Strip, back: int, light: Array) -> list[Strip]:
    """`run` is the cells of one or more cards that lie the same way, and `light` is what their fits needed."""
    tries = [_peel_from(picture, maps, fitter, run, back, light, quarter) for quarter in range(4)]
    return min(tries, key=lambda one: one[0])[1]


def _peel_from(
    picture: Array, maps: BackMaps, fitter: Fitter, run: Strip, back: int, light: Array, quarter: int
) -> tuple[float, list[Strip]]:
    """Supposes that each card shows its edge on the side that `quarter` turns to the top."""
    size = np.roll(np.array([1, fitter.aspect]) * run.width, quarter)
    fitted = np.roll(SIZE, quarter)
    cos, sin = np.cos(run.angle + quarter * np.pi / 2), np.sin(run.angle + quarter * np.pi / 2)
    axes = np.array([(cos, sin), (-sin, cos)]) * (fitted / size)[:, None]  # from pixels to across and along
    places = run.points @ axes.T
    if np.ptp(places[:, 0]) > 1.5 * fitted[0]:
        return np.inf, []
    first, rows = places[:, 1].min() - STRIDE / 2 - 3, round(np.ptp(places[:, 1]) + STRIDE + 3)
    slope, middle = np.polyfit(places[:, 1], places[:, 0], 1) if rows > fitted[1] else (0.0, places[:, 0].mean())
    lean = float(np.clip(slope, -0.15, 0.15))
    middle += (slope - lean) * places[:, 1].mean()
    along = first + np.arange(rows)[:, None] + 0.5
    across = middle + lean * along + np.arange(fitted[0] + 2 * _MARGIN) - fitted[0] / 2 - _MARGIN + 0.5
    points = (np.stack(np.broadcast_arrays(across, along), -1) @ np.linalg.inv(axes).T).astype(np.float32)

    shown = np.zeros(maps.back.shape, np.float32)
    shown[run.cells[:, 1], run.cells[:, 0]] = 1
    mask = cv2.remap(shown, points / STRIDE - 0.5, None, cv2.INTER_LINEAR) > 0.8
    seen = cv2.remap(picture, points - 0.5, None, cv2.INTER_LINEAR) / np.exp(light)
    edges = (cv2.remap(np.ascontiguousarray(maps.edge), points / 2 - 0.5, None, cv2.INTER_LINEAR) * mask).sum(
        1
    ) / fitted[0]
    costs = _card_costs(seen, mask, [np.rot90(fitter.tile(back, turned), quarter) for turned in (False, True)], fitted)
    cost, starts = _best_division(costs, edges)

    number = np.searchsorted(starts[1:], places[:, 1] - first)
    strips = []
    for card, start in enumerate(starts):
        if (number == card).sum() >= 6:
            row = first + start
            center = np.array([middle + lean * (row + 6), row + fitted[1] / 2]) @ np.linalg.inv(axes).T
            strips.append(
                replace(strip_of(run.cells[number == card], maps), center=center, angle=run.angle, peeled=True)
            )
    return cost / max(1, mask.sum()), strips


def _card_costs(seen: Array, mask: Array, tiles: list[Array], fitted: Array) -> Array:
    """[start, rows]: what is left unexplained if a card begins at `start` and shows so many rows, at its best."""
    width, height = fitted
    rows, columns = mask.shape
    weights = np.repeat(mask, 3, axis=1).astype(np.float32)
    values = seen.reshape(rows, -1).astype(np.float32) * weights
    backs = []
    for tile in tiles:
        center = np.array(tile.shape[1::-1]) / 2
        for slant in _SLANTS:
            source = geometry.card_corners(center, width, slant, height / width) - 0.5
            source += (center - (0, height / 2) - 0.5) - source[:2].mean(0)
            target = (geometry.UNIT_SQUARE + 0.5) * fitted + (_MARGIN + 5, 0) - 0.5
            warp = geometry.warp_between(source, target)[:2]
            wide = cv2.warpAffine(
                np.ascontiguousarray(tile), warp, (columns + 10, height), borderMode=cv2.BORDER_REPLICATE
            )
            backs += [wide[:, 5 + shift : 5 + shift + columns].reshape(height, -1) for shift in _SIDEWAYS]
    stacked = np.concatenate(backs)
    by_row = (values**2).sum(1)[:, None] - 2 * values @ stacked.T + weights @ (stacked**2).T
    by_row = np.pad(by_row.reshape(rows, len(backs), height), ((0, height), (0, 0), (0, 0)))
    diagonals = by_row[np.arange(rows)[:, None] + np.arange(height), :, np.arange(height)]
    return np.asarray(np.cumsum(diagonals, axis=1).min(2))


def _best_division(costs: Array, edges: Array) -> tuple[float, list[int]]:
    """The rows at which cards begin. The penalty for a card is set by what a free division leaves."""
    rows, height = costs.shape
    penalty = 0.0
    for _ in range(2):
        rest, following = np.zeros(rows + 1), np.zeros(rows, int)
        for start in range(rows - 1, -1, -1):
            shows = np.arange(min(_NARROWEST_ROWS, rows - start), min(height, rows - start) + 1)
            totals = costs[start, shows - 1] + rest[start + shows]
            following[start] = start + shows[totals.argmin()]
            rest[start] = totals.min() + penalty * (1 - edges[start]) if rows - start >= _NARROWEST_ROWS else np.inf
            if rows - start <= 2:  # the mask is only good to a pixel or two
                rest[start], following[start] = 0, rows
        starts = [int(rest[:7].argmin())]
        total = float(rest[starts[0]])
        penalty = penalty or _CARD_PENALTY_ROWS * total / rows
    while following[starts[-1]] < rows - 2:
        starts.append(int(following[starts[-1]]))
    return total, starts
