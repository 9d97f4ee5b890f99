"""Scores every order in which fitted cards could lie on a ribbon, pixel by pixel, with each hiding the one before."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.backs.appearance import surprise
from referee.vision.backs.maps import CARD_WIDTH_PX
from referee.vision.backs.paths import Paths
from referee.vision.backs.ribbons import Ribbon
from referee.vision.backs.scene import BREADTH, Scene
from referee.vision.backs.search import THINNEST_PX
from referee.vision.backs.templates import Placings, planes, shrunk, trailing_edge, ways_on
from referee.vision.geometry import ASPECT

_LINES_APART_PX, _LINES_SMOOTHED = 2, 3
_FINE = 0.25  # the weight of the part of an error that smoothing takes away
_LIKE_TABLE, _ON_TABLE = 2, 1.5  # the log-odds past which a pixel shows the table, and their weight against a card
# These log-odds were fitted on rendered spreads; see docs/backs.md.
_PIXEL_ODDS, _CARD_ODDS, _SURPRISE_ODDS = 0.018, -3.3, -2.5
_EDGE_ODDS, _SEAM_ODDS = 5.6, 3.2  # of a plain one, all along the card's trailing edge
_THIN_ODDS, _THIN_PX = -7.7, 4  # of a strip of no depth, and the depth over which that fades
_TWIN_ODDS = -4.0  # more, under a card of its own deck, since two fits of one card look like that
_WIDE_ODDS = -0.4  # times how unusual it is for this spread to show so much of a card
# A top card that something else hides a quarter of is rare, and one fine print is easily read as two such cards.
_COVERED_ODDS = -12.0
_FAINT_EDGE = 0.3  # as the network sees it
_OWN_SURPRISE = 0.07  # until the light is known, most of any surprise is shared, and is not charged to every card
_SEAMS_APART_PX = 9
_LEAST_SHOWING = 0.1  # of a covered top card; any less is only the edge of what covers it
_UNEVEN_PX = 12  # how much the steps of a spread may vary, until some are seen


@dataclass(frozen=True, eq=False)
class Sequences:
    """Holds fitted cards in order along a ribbon, bottom first. A path through them is one reading of the spread."""

    ribbon: Ribbon
    cards: Placings
    starts_px: Array  # along the ribbon
    paths: Paths
    areas: Array  # [i, j] is the pixels that show of card i under card j; the last column is with none on it
    surprises: Array  # at each card's size and light
    hidden: Array  # the share of each whole card that lies where no back of this spread shows
    edges: Array  # how plainly the network sees each card's trailing edge, from 0 to 1

    @cached_property
    def best(self) -> tuple[Array, float]:
        """Returns the likeliest path, as rows of `cards`, and its log-odds."""
        odds, following = self.paths.best_after()
        path = [int(odds.argmax())]
        while following[path[-1]] >= 0:
            path.append(following[path[-1]])
        return np.array(path), float(odds.max())

    @cached_property
    def likeliest(self) -> Placings:
        """Returns the cards of the likeliest path, each with the depth that shows of it."""
        path = self.best[0]
        top_px = (1 - self.hidden[path[-1]]) * ASPECT * CARD_WIDTH_PX
        return replace(self.cards[path], depths_px=np.append(np.diff(self.starts_px[path]), top_px).clip(THINNEST_PX))

    @property
    def showing_px(self) -> Array:
        """Returns the area that shows of each card of the likeliest path."""
        path = self.best[0]
        return np.asarray(self.areas[path, np.append(path[1:], -1)])


def sequences(scene: Scene, ribbon: Ribbon, cards: Placings, steps_px: Array | None = None) -> Sequences:
    """Returns the scores of all the paths through the cards. `steps_px` are the spread's steps, as read before."""
    halves, ways = scene.templates.half_sizes_px(cards.decks, cards.appearances), ways_on(ribbon, cards)
    compared = _pixels(scene, ribbon, cards, halves, ways)
    order = np.argsort(compared[1].mean(1))
    first, begins, odds, shares, hidden, halves, ways = (values[order] for values in (*compared, halves, ways))
    cards, starts = cards[order], begins.mean(1)

    turns, seam_weights = np.exp(1j * cards.angles), scene.templates.seam_weights[cards.decks]
    lines = cards.centers[:, None] + turns[:, None] * trailing_edge(halves, ways, np.linspace(-BREADTH, BREADTH, 48))
    edges, seams = scene.picture.edges_along(lines), np.zeros(len(cards))
    if (missed := (edges < _FAINT_EDGE) & (seam_weights > 0)).any():
        seams[missed] = _SEAM_ODDS * scene.picture.seams_along(lines[missed], (ways * turns)[missed])
    surprises = surprise(cards.appearances - scene.expected(cards.decks, cards.centers), scene.appearances.precision)
    own = _CARD_ODDS + _EDGE_ODDS * edges
    own += _SURPRISE_ODDS * surprises * (1 if scene.appearances.are_known else _OWN_SURPRISE)
    scores = _PIXEL_ODDS * _showing(odds, first, begins) + own[:, None]

    # A seam stands in for an edge that the network missed. Close to another edge it is only that edge's blur.
    gaps, seams = (starts - starts[:, None]).clip(0), seam_weights * (seams - _EDGE_ODDS * edges).clip(0)
    alike = cards.decks[:, None] == cards.decks
    steps = scores[:, :-1] + np.where(gaps > _SEAMS_APART_PX, seams * alike, -seams[:, None])
    if steps_px is not None and len(steps_px):
        steps += _WIDE_ODDS * _too_wide(gaps, steps_px)
    steps += (_THIN_ODDS + _TWIN_ODDS * alike) * np.exp(-gaps / _THIN_PX)
    steps = np.where(gaps >= THINNEST_PX - 0.5, steps, -np.inf)
    ends = scores[:, -1] + _COVERED_ODDS * np.where(hidden > 1 - _LEAST_SHOWING, 10, np.minimum(4 * hidden, 1))
    areas = _showing(shares, first, begins)
    return Sequences(ribbon, cards, starts, Paths(steps, ends), areas, surprises, hidden, edges)


def _too_wide(gaps_px: Array, steps_px: Array) -> Array:
    """Returns how unusually wide each gap is among a spread's steps. In an even one, a double step hides a seam."""
    usual, count = np.median(steps_px), len(steps_px)
    variation = np.abs(steps_px - usual).sum() / max(count - 1, 1) + THINNEST_PX / 2
    variation *= (_UNEVEN_PX / variation) ** (2 / (count + 2))
    return np.asarray(np.log1p(((gaps_px - usual).clip(0) / variation) ** 2 / 3))


def _pixels(scene: Scene, ribbon: Ribbon, cards: Placings, halves: Array, ways: Array) -> tuple[Array, ...]:
    """Compares each card with a window of the straightened ribbon, whose rows are lines along it.

    Returns each window's first column; the column at which the card begins on each line; its pixels' log-odds, and how
    far each is both this card's and a back, as (cards, lines, columns); and the share of each card that is no back.
    """
    half, slant = halves.mean(), ribbon.slant
    breadth = BREADTH * (half.real * abs(slant.imag) + half.imag * abs(slant.real))
    length = 2 * round(half.real * abs(slant.real) + half.imag * abs(slant.imag) + 8)
    lines = np.arange(-breadth, breadth + 1, _LINES_APART_PX)
    straightened = (ribbon.centers + 1j * ribbon.headings * lines[:, None]).astype(np.complex64)
    first = (ribbon.nearest(cards.centers) - length // 2).clip(0, len(ribbon.centers) - length)

    def windows(values: Array) -> Array:
        return np.asarray(np.moveaxis(np.lib.stride_tricks.sliding_window_view(values, length, -1), -2, 0)[first])

    share = scene.share_at(straightened)
    shares = windows(share)
    offsets = windows(straightened).reshape(len(cards), -1) - cards.centers.astype(np.complex64)[:, None]
    on_cards = shrunk(offsets * np.exp(-1j * cards.angles).astype(np.complex64)[:, None], halves)
    pixels = planes(scene.picture.pixels, straightened).transpose(1, 0, 2)
    seen, noise = pixels[:3], pixels[3] + 1e-6
    errors = windows(seen).reshape(len(cards), 3, -1)
    errors -= scene.templates.painted(cards.decks, cards.appearances, on_cards)
    # A fine print is never matched exactly, so what is left of an error when it is smoothed along the edge counts most.
    smoothed = cv2.blur(errors.reshape(-1, length), (1, _LINES_SMOOTHED)).reshape(errors.shape)
    coarse, whole = (np.einsum("ijk,ijk->ik", one, one).reshape(-1, length) / 3 for one in (smoothed, errors))
    squares = cv2.blur(coarse + _FINE * (whole - coarse), (1, _LINES_SMOOTHED)).reshape(shares.shape)
    odds = scene.picture.pixel_odds(squares, windows(noise))
    # A hand or a face may hide a card, but the table can't.
    table_odds = scene.picture.pixel_odds(((seen - scene.table[:, None, None]) ** 2).mean(0), noise)
    bare = windows(_ON_TABLE * (1 - share) * (table_odds - _LIKE_TABLE).clip(0))

    x, y = on_cards.real.reshape(shares.shape), on_cards.imag.reshape(shares.shape)
    forward_x, forward_y = (np.sign(part).astype(np.float32)[:, None, None] for part in (ways.real, ways.imag))
    begun, inside = (x * forward_x > -1) & (y * forward_y > -1), (np.abs(x) < 1) & (np.abs(y) < 1)
    # The pixel on an edge is a blend of two cards and a shadow, so it takes the score of the next one in.
    np.copyto(odds[..., 1:-1], odds[..., 2:].copy(), where=begun[..., 1:-1] > begun[..., :-2])
    shares *= inside
    hidden = 1 - shares.sum((1, 2)) / inside.sum((1, 2)).clip(1)
    return first, first[:, None] + length - begun.sum(2), odds * shares - bare * inside, shares, hidden


def _showing(values: Array, first: Array, begins: Array) -> Array:
    """Sums the values of each card's window up to where each later card begins, and last of all to its end."""
    count, lines, length = values.shape
    running = np.zeros((count, lines, length + 1), np.float32)
    np.cumsum(values, 2, out=running[..., 1:])
    starts, wholes = begins.mean(1), running[..., -1].sum(1, keepdims=True)
    sums = np.where(starts[:, None] < starts, wholes, 0)
    one, other = np.nonzero(np.abs(starts[:, None] - starts) < length)
    rows = (one[:, None] * lines + np.arange(lines)) * (length + 1)
    columns = (begins[other] - first[one, None]).clip(0, length)
    # The last pixel before an edge is a blend too, so the one before it is counted twice instead.
    short, shorter = (running.take(rows + (columns - back).clip(0)) for back in (1, 2))
    sums[one, other] = (2 * short - shorter).sum(1)
    # Where two edges cross, the later card starts at the later edge, so that no pixel is counted twice.
    return np.asarray(_LINES_APART_PX * np.hstack([sums - sums.T, wholes]))
