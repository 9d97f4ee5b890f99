"""Traces the line along which each spread was swiped, from the places where the network puts its cards.

Points are complex numbers, x + iy, in pixels of the mapped picture.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs.maps import CARD_WIDTH_PX, CELL_PX, BackMaps, cell_centers

_KNOT_PX = 0.25 * CARD_WIDTH_PX  # votes within this of each other make one knot
_FEWEST_VOTES = 8
_FEWEST_CELLS = 30  # an eighth of a card
_SURE_TURN = 0.8  # the length of the mean of the network's turns, which is 1 when they agree
_LEAST_BELIEF = 0.98  # generous, since the enrolled backs have yet to be fitted
_MOST_ROWS = 32_000  # that OpenCV remaps at once
_AROUND = np.ones((3, 3), np.uint8)
_LEAST_OVERLAP = 0.04  # of two knots' cards, if they lie alike; ten times as much if they lie at right angles
_SHORT_PX = 0.6 * CARD_WIDTH_PX  # a shorter line says little about the way that the cards were swiped
_SMOOTHED_PX, _STIFFNESS = 0.75 * CARD_WIDTH_PX, 0.05  # of the line through the knots
_OVERRUN_PX = round(1.7 * CARD_WIDTH_PX)  # how far a ribbon is carried on past its first and last knots


@dataclass(frozen=True, eq=False)
class Ribbon:
    """Holds a line through the centers of a spread's cards, from the bottom one up, with a point each pixel."""

    centers: Array
    headings: Array  # of length 1
    angles: Array  # of a card that lies there, in radians

    @property
    def slant(self) -> complex:
        """Returns the usual heading in the frame of a card, as a complex number of length 1."""
        return complex(np.exp(1j * np.angle((self.headings * np.exp(-1j * self.angles)).sum())))

    def nearest(self, points: Array) -> Array:
        """Returns how far along the ribbon each point lies, in whole pixels."""
        return np.asarray(np.abs(points[:, None] - self.centers).argmin(1))


@dataclass(frozen=True, eq=False)
class Patch:
    """Holds the backs of one spread, before they are counted."""

    share: Array  # for each cell of the maps, the chance that it shows a back of this spread
    width_px: float  # of its cards
    ribbons: list[Ribbon]  # the ways in which it may have been swiped


def find_patches(maps: BackMaps) -> list[Patch]:
    """Returns a patch for each chain of overlapping cards."""
    cells = maps.back > 0.5
    votes, turns = (pairs[..., 0] + 1j * pairs[..., 1] for pairs in (maps.center, maps.turn))
    knots, knot_turns, weights = _knots(votes[cells], turns[cells], maps.back[cells])
    if not len(knots):
        return []
    near = maps.back > 0.05
    distances, nearest = KDTree(as_xy(knots)).query(maps.center[near])
    knot_of = np.full(near.shape, -1)
    knot_of[near] = np.where(distances < CARD_WIDTH_PX, nearest, -1)
    patches = _rows_without_a_chain(maps, votes)
    for patch in patches:
        knot_of[patch.share > 0] = -1
    for chain in _chains(knots, knot_turns):
        own = np.isin(knot_of, chain)
        sure = own & cells
        if sure.sum() < _FEWEST_CELLS or belief_in(sure, maps) < _LEAST_BELIEF:
            continue
        ribbon = _smoothed(knots[chain], knot_turns[chain], weights[chain])
        # The network can be a right angle out on thin strips, and is then unsure of the angle.
        unsure = np.abs(knot_turns[chain]) @ weights[chain] < _SURE_TURN * weights[chain].sum()
        ribbons = [
            Ribbon(ribbon.centers[::way], way * ribbon.headings[::way], ribbon.angles[::way] + quarter * np.pi / 2)
            for way in (1, -1)
            for quarter in range(1 + unsure)
        ]
        if len(ribbon.centers) - 2 * _OVERRUN_PX < _SHORT_PX:
            middle, angle = ribbon.centers.mean(), ribbon.angles.mean()
            ribbons = ribbons * (len(chain) > 1) + [
                _straight(middle, np.exp(1j * angle) * 1j**quarter, angle) for quarter in range(4)
            ]
        patches.append(Patch(maps.back * own, float(np.median(maps.width[sure])), ribbons))
    return patches


def _rows_without_a_chain(maps: BackMaps, votes: Array) -> list[Patch]:
    """Returns the straight rows whose votes lie off their middle, as when a bold print is taken for an edge."""
    count, labels = cv2.connectedComponents((maps.back > 0.5).view(np.uint8))
    patches = []
    for label in np.flatnonzero(np.bincount(labels.ravel(), minlength=count)[1:] > 6 * _FEWEST_CELLS) + 1:
        cells = labels == label
        (x, y), sides, degrees = cv2.minAreaRect(cell_centers(cells.shape)[cells])
        breadth, length = np.sort(sides) + CELL_PX
        heading = np.exp(1j * np.radians(degrees)) * (1 if sides[0] > sides[1] else 1j)
        scatter = np.median(np.abs(((votes[cells] - complex(x, y)) / heading).imag))
        is_row = cells.sum() * CELL_PX**2 > 0.8 * breadth * length and 0.8 < breadth / CARD_WIDTH_PX < 1.7
        if is_row and length > 1.8 * breadth and scatter > _KNOT_PX / 2 and belief_in(cells, maps) > _LEAST_BELIEF:
            angle = np.angle(heading) + np.pi / 2 * (breadth < 1.2 * CARD_WIDTH_PX)
            ribbons = [_straight(complex(x, y), way * heading, angle, length / 2) for way in (1, -1)]
            patches.append(Patch(maps.back * cv2.dilate(cells.view(np.uint8), _AROUND), CARD_WIDTH_PX, ribbons))
    return patches


def belief_in(cells: Array, maps: BackMaps) -> float:
    """Returns the sum of two chances: that these cells are backs, and that an edge runs around them.

    The network half takes some cloths for backs, but outlines none. A spread has about 1.6, and a cloth 0.9.
    """
    rim = cells > cv2.erode(cells.view(np.uint8), _AROUND)
    edges = cv2.dilate(cv2.resize(maps.edge, cells.shape[::-1], interpolation=cv2.INTER_AREA), _AROUND)
    return float(maps.back[cells].mean() + edges[rim].mean()) if rim.any() else 0


def as_xy(points: Array) -> Array:
    """Returns complex points as an array with a last axis of x and y."""
    return np.stack([points.real, points.imag], -1)


def _knots(votes: Array, turns: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Gathers the votes for cards' centers, densest first. Returns each knot's place, doubled angle and weight."""
    tree = KDTree(as_xy(votes))
    density = tree.query_ball_point(tree.data, CELL_PX, return_length=True)
    free, knots = np.ones(len(votes), bool), []
    for vote in np.argsort(-density)[: (density >= _FEWEST_VOTES / 2).sum()].tolist():
        if free[vote]:
            around = np.array(tree.query_ball_point(tree.data[vote], _KNOT_PX))
            own = around[free[around]]
            free[own] = False
            if len(own) >= _FEWEST_VOTES:
                share = weights[own] / weights[own].sum()
                knots.append((share @ votes[own], share @ turns[own], weights[own].sum()))
    places, doubled, totals = np.array(knots, complex).reshape(-1, 3).T
    return places, doubled, totals.real


def _chains(knots: Array, turns: Array) -> list[list[int]]:
    """Links knots whose cards overlap, nearest first, without branching or doubling back."""
    cards = [
        geometry.card_corners((knot.real, knot.imag), CARD_WIDTH_PX, np.angle(turn) / 2)
        for knot, turn in zip(knots, turns, strict=True)
    ]
    pairs = KDTree(as_xy(knots)).query_pairs(geometry.ASPECT * CARD_WIDTH_PX)
    links: list[list[int]] = [[] for _ in knots]
    groups = DisjointSet(range(len(knots)))
    for one, other in sorted(pairs, key=lambda pair: abs(knots[pair[0]] - knots[pair[1]])):
        overlap = geometry.shared_area(cards[one], cards[other]) / geometry.area(cards[one])
        unlike = abs(np.angle(turns[one] / turns[other])) / np.pi
        doubles_back = any(
            ((knots[far] - knots[near]) / (knots[near] - knots[before])).real < 0
            for near, far in ((one, other), (other, one))
            for before in links[near]
        )
        has_room = max(len(links[one]), len(links[other])) < 2
        if has_room and not doubles_back and overlap > _LEAST_OVERLAP * (1 + 9 * unlike) and groups.merge(one, other):
            links[one].append(other)
            links[other].append(one)
    chains = []
    for group in groups.subsets():
        chain = [min(group, key=lambda knot: len(links[knot]))]
        while len(chain) < len(group):
            chain.append(next(knot for knot in links[chain[-1]] if knot not in chain[-2:]))
        chains.append(chain)
    return chains


def _smoothed(knots: Array, turns: Array, weights: Array) -> Ribbon:
    """Draws a ribbon through a chain of knots by local regression, and carries it straight on at each end."""
    if len(knots) == 1:
        return _straight(knots[0], 1, np.angle(turns[0]) / 2)
    lengths = np.concatenate([[0], np.cumsum(np.abs(np.diff(knots)))])
    away = (lengths - np.linspace(0, lengths[-1], 2 + int(lengths[-1] / CELL_PX))[:, None]) / _SMOOTHED_PX
    kernel = np.sqrt(weights) * np.exp(-0.5 * away**2)
    kernel /= kernel.sum(1, keepdims=True)
    centers, slopes, _ = _local_polynomials(away, kernel, knots, 2).T
    # The network can be a right angle out on a thin strip, so that choice is made once for the whole ribbon.
    angles = np.unwrap(np.angle(kernel**2 @ turns**2)) / 4
    angles += _local_polynomials(away, kernel**2, np.angle(turns**2 * np.exp(-4j * angles[:, None])) / 4, 1)[:, 0]
    angles += np.pi / 2 * ((np.exp(-2j * angles) @ kernel @ turns).real < 0)
    headings = slopes / np.abs(slopes)
    lengths = np.concatenate([[0], np.cumsum(np.abs(np.diff(centers)))])
    steps = np.arange(-_OVERRUN_PX, lengths[-1] + _OVERRUN_PX)
    centers, headings, angles = (np.interp(steps, lengths, values) for values in (centers, headings, angles))
    return Ribbon(centers + headings * (steps - steps.clip(0, lengths[-1])), headings, angles)


def _local_polynomials(away: Array, kernel: Array, values: Array, degree: int) -> Array:
    """Fits a polynomial about each point, with its last term held back so that a few knots can't bend it far."""
    powers = away[..., None] ** np.arange(degree + 1)
    weighted = (powers * (kernel / kernel.sum(1, keepdims=True))[..., None]).transpose(0, 2, 1)
    held = np.diag([0] * degree + [_STIFFNESS])
    return np.asarray(np.linalg.solve(weighted @ powers + held, weighted @ values[..., None])[..., 0])


def _straight(middle: complex, heading: complex, angle: float, reach_px: float = 0) -> Ribbon:
    steps = np.arange(-_OVERRUN_PX - reach_px, _OVERRUN_PX + reach_px)
    return Ribbon(middle + steps * heading, np.full(len(steps), heading), np.full(len(steps), angle))


def sample(picture: Array, points: Array) -> Array:
    """Returns the picture's values at complex points of any shape, and zeros beyond its edge."""
    flat = np.subtract(points, 0.5 + 0.5j, dtype=np.complex64, order="C").reshape(-1, points.shape[-1])
    places = flat.view(np.float32).reshape(*flat.shape, 2)
    parts = [
        cv2.remap(picture, part, None, cv2.INTER_LINEAR) for part in np.array_split(places, 1 + len(flat) // _MOST_ROWS)
    ]
    return (parts[0] if len(parts) == 1 else np.concatenate(parts)).reshape(points.shape + picture.shape[2:])
