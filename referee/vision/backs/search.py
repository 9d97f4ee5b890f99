"""Searches a ribbon for the places where a card may begin, by comparing it with every back, band by band."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.backs.paths import Paths
from referee.vision.backs.ribbons import Ribbon, sample
from referee.vision.backs.scene import BREADTH, PIXEL_WEIGHT, Scene, logs_of
from referee.vision.backs.templates import Placings, shrunk, squared_up, trailing_edge

THINNEST_PX = 3  # of a card that can be counted
_BANDS_PX = np.array([0, 3, 6, 9, 12, 15, 18, 22, 26, 31, 37, 44, 52, 62, 73])  # from a card's trailing edge inward
_NOISE, _UNRELATED = 0.04, 0.4  # as in scene.py, for the logs of colours
_FORGIVEN = (0.7 * np.eye(3) + 0.22 / 3).astype(np.float32)  # of an error in a band's mean colour, as light may cause
_EDGE_ODDS = 10.5  # that a card gains if the network sees an edge all along its own
_MARGIN = 16.0  # a card is proposed if the best path through it is within these log-odds of the best of all
_MOST_RIVALS, _RIVALS_PX = 3, 4  # so many are kept within this of each other


@dataclass(frozen=True, eq=False)
class Grid:
    """Lists the offsets from its ribbon at which a card is tried."""

    turns: Array  # in radians
    shifts_px: Array  # sideways
    points: int  # that are compared along each row
    card_odds: tuple[float, ...]  # cards are proposed at each of these prices, since the search is coarse


ROUGH = Grid(np.linspace(-0.07, 0.07, 3), np.linspace(-3, 3, 3), 16, (-4,))
FINE = Grid(np.linspace(-0.135, 0.135, 7), np.linspace(-6, 6, 9), 24, (-16, -1))


def search(scene: Scene, ribbon: Ribbon, grid: Grid) -> tuple[Placings, float]:
    """Returns the cards that lie on good paths along the ribbon, and the log-odds of the best path."""
    templates, decks = scene.templates, np.arange(scene.templates.count)
    appearances = scene.expected(decks, np.full(len(decks), ribbon.centers.mean()))
    halves, way = templates.half_sizes_px(decks, appearances), squared_up(np.full(1, ribbon.slant))
    # Points are in a card's frame, from the middle of its trailing edge, which lies `reaches` behind its center.
    reaches = np.abs(trailing_edge(halves, way, np.zeros(1))[:, 0])
    edge = trailing_edge(halves.mean(keepdims=True), way, np.linspace(-BREADTH, BREADTH, grid.points))[0]
    edge += way * reaches.mean()
    bands = _BANDS_PX[: np.searchsorted(_BANDS_PX, 2 * reaches.mean() + 5)]
    rows = bands[:-1, None] + np.diff(bands)[:, None] * np.array([0.3, 0.75])
    points = (edge + way * rows[..., None]).reshape(len(rows), -1).astype(np.complex64)

    centers, angles = ribbon.centers, ribbon.angles
    anchors = (centers - reaches.mean() * way * np.exp(1j * angles)).astype(np.complex64)
    shares = scene.share_at(anchors[:, None] + np.exp(1j * angles)[:, None] * points[:, None, ::3]).mean(2)
    on_patch = np.flatnonzero(shares[0] >= 0.15 * shares[0].max())
    span = slice(max(on_patch[0] - 2, 0), on_patch[-1] + 1)
    anchors, angles = anchors[span], angles[span] + grid.turns[:, None]
    turns = np.exp(1j * angles).astype(np.complex64)
    weights = (PIXEL_WEIGHT * abs(edge[-1] - edge[0]) * np.diff(bands)[:, None] * shares[:, span]).astype(np.float32)

    offsets = way * (reaches[:, None] + 1j * grid.shifts_px)
    on_cards = shrunk((points.ravel() - offsets[..., None]).reshape(len(decks), -1), halves)
    drawn = logs_of(templates.painted(decks, appearances, np.hstack([on_cards, -on_cards])))
    drawn = drawn.reshape(len(decks), 3, -1, *points.shape).transpose(3, 2, 0, 4, 1)

    # For each depth, the log-odds of a card that shows so much, as (way up and shift, deck, turn, place).
    opening = _EDGE_ODDS * scene.picture.edges_along(anchors[:, None] + turns[..., None] * edge)
    totals = [np.broadcast_to(opening, (*drawn.shape[1:3], *opening.shape))]
    for band, backs, weight in zip(points, drawn, weights, strict=True):
        seen = sample(scene.picture.logs, anchors[:, None] + turns[..., None] * band)
        odds = _band_odds(backs.reshape(-1, band.size * 3), seen.reshape(-1, band.size * 3)).reshape(totals[0].shape)
        odds *= weight
        odds += totals[-1]
        totals.append(odds)
    depths = np.arange(THINNEST_PX, bands[-1] + 1)
    in_bands = np.interp(depths, bands, np.arange(len(bands)))
    between = np.maximum(0, 1 - np.abs(in_bands[:, None] - np.arange(len(bands))))
    odds = np.tensordot(between, [total.max(0).max(1) for total in totals], 1)

    proposals, best = {}, -np.inf
    for card_odds in grid.card_odds:
        through = _best_through(odds + card_odds, depths)
        best = through.max()
        for one, where in zip(*_peaks(through.max(0)), strict=True):
            depth = through[:, one, where].argmax()
            pose = totals[int(in_bands[depth] + 0.3)][:, one, :, where].argmax()
            proposals[one, where, pose] = depths[depth]
    deck, place, poses = np.array(list(proposals)).T
    flipped, shift, turn = np.unravel_index(poses, (2, len(grid.shifts_px), len(grid.turns)))
    centers = anchors[place] + turns[turn, place] * offsets[deck, shift]
    showing = np.fromiter(proposals.values(), float)
    return Placings(deck, centers, angles[turn, place] + np.pi * flipped, appearances[deck], showing), float(best)


def _band_odds(drawn: Array, seen: Array) -> Array:
    """Returns the log-odds of a pixel for each pair of a drawn band and a seen one, by one matrix product."""
    size = seen.shape[1]
    means = np.tile(np.eye(3, dtype=np.float32), size // 3) / np.float32(np.sqrt(size // 3))
    centered = drawn - drawn @ means.T @ _FORGIVEN @ means
    products = np.vstack([-2 * centered, means]) @ seen.T
    squares, seen_means = products[:-3], products[-3:]
    squares += np.einsum("ij,ij->i", seen, seen) - (seen_means * (_FORGIVEN @ seen_means)).sum(0)
    squares += np.einsum("ij,ij->i", drawn, centered)[:, None] + np.float32(_NOISE**2 * size)
    np.divide(np.float32(_UNRELATED**2 * size), squares, out=squares)
    return np.asarray(np.log(squares, out=squares))


def _best_through(odds: Array, depths: Array) -> Array:
    """Returns the log-odds of the best path through each card. Both it and `odds` are (depth, deck, place)."""
    places, whole = np.arange(odds.shape[2]), odds[-1].max(0)
    # A whole card may be followed by one that lies further on, so that a stretch which nothing fits is passed over.
    steps = np.where(np.arange(len(places) + depths[-1]) > places[:, None] + depths[-1], whole[:, None], -np.inf)
    steps[places, places + depths[:, None]] = odds.max(1)
    paths = Paths(steps[:, : len(places)], whole)
    after = np.pad(paths.best_after()[0], (0, depths[-1]), constant_values=-np.inf)
    onward = after[places + depths[:, None]]
    onward[-1] = np.maximum.accumulate(after[::-1])[::-1][depths[-1] :].clip(0)
    return np.asarray(paths.best_before() + odds + onward[:, None])


def _peaks(odds: Array) -> tuple[Array, Array]:
    """Returns the decks and places to propose: the best few in each stretch, so that none crowds out another."""
    deck, place = np.nonzero((odds == cv2.dilate(odds, np.ones((1, 3)))) & (odds > odds.max() - _MARGIN))
    order = np.argsort(-odds[deck, place])
    deck, place = deck[order], place[order]
    kept = np.tril(np.abs(place[:, None] - place) <= _RIVALS_PX, -1).sum(1) < _MOST_RIVALS
    return deck[kept], place[kept]
