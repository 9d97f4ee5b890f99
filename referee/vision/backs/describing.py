"""Describes a spread that has been read: its cards' outlines, its chances, and whether it is cut off or a stack."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs.chances import weighed
from referee.vision.backs.checks import Checked
from referee.vision.backs.maps import CARD_WIDTH_PX
from referee.vision.backs.ribbons import as_xy, sample
from referee.vision.backs.scene import Scene
from referee.vision.backs.seen import Reading, SeenCard, SeenSpread
from referee.vision.backs.templates import Placings, stretched, trailing_edge, ways_on

_CORNERS = np.array([[-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]])
_MARGIN_PX = 24  # around a spread, in which backs that no card explains are looked for
_HEAPED_PX = 0.22 * CARD_WIDTH_PX  # between the centers that lie furthest apart
_SWIPED_PX = 0.14 * CARD_WIDTH_PX  # further along one of a card's sides than along the other
_FRINGE = 0.03  # of a card's area; so much unexplained back around a heap shows that more cards lie under it
_LEFTOVER = 0.25  # of a card's area; so much unexplained back is as likely as not to be a card that was missed
_SIDE_PX, _SIDE_CONTRAST = (2.2, 6.0), 0.15  # a stack's side lies at the first distance, and the table at the second
_AT_EDGE_PX = 3
_FAINT_SHARE = 0.1  # the least that the network says of a back that it sees at all


def described(checked: Checked, names: Sequence[str], unwarp: Array, size_wh: Array) -> SeenSpread:
    """Returns the spread in the pixels of the original picture, which has `size_wh` and to which `unwarp` leads."""
    scene, way, cards = checked.scene, checked.ways[0], checked.ways[0].likeliest
    halves, turns = scene.templates.half_sizes_px(cards.decks, cards.appearances), np.exp(1j * cards.angles)[:, None]
    corners = as_xy(cards.centers[:, None] + turns * stretched(_CORNERS, halves))
    outlines, leftover = _showing(scene, corners)

    # The ends are the trailing edge of the bottom card, and the leading edge of the top one.
    edges = turns * trailing_edge(halves, ways_on(way.ribbon, cards), np.linspace(-0.7, 0.7, 9))
    bottom, top = edges[0], -edges[-1]
    beyond = cards.centers[0] + bottom * (1 + _AT_EDGE_PX / np.abs(bottom))
    in_view = np.abs(geometry.project(as_xy(beyond), unwarp) / size_wh - 0.5).max(1) < 0.5
    ends = np.array([cards.centers[0] + 0.88 * bottom, cards.centers[-1] + 0.8 * top, beyond + bottom / 8])
    *at_ends, past_bottom = scene.share_at(ends).mean(1)
    cut_off = in_view.mean() < 0.5 or min(at_ends) < 0.3 or (past_bottom > 0.7 and leftover > _LEFTOVER / 2)
    shows_more = len(cards) > 1 or leftover > 2 * _FRINGE or _shows_a_side(scene, corners)

    chances = weighed(checked, leftover**3 / (leftover**3 + _LEFTOVER**3) * (leftover > _FRINGE))
    decks: list[str | None] = [*names, None]  # the last is for chances.STRANGE
    seen = [
        SeenCard(decks[deck], geometry.project(whole, unwarp), geometry.project(outline, unwarp), float(chance))
        for deck, whole, outline, chance in zip(chances.decks, corners, outlines, chances.chances, strict=True)
    ]
    return SeenSpread(
        tuple(seen[::-1]),
        tuple(Reading(tuple(decks[deck] for deck in order), chance) for order, chance in chances.readings),
        bool(cut_off),
        bool(not cut_off and _is_heaped(cards) and shows_more),
    )


def _is_heaped(cards: Placings) -> bool:
    """Says whether cards lie nearly on top of each other. A short swipe differs in that it follows a card's side."""
    drawn_out = (cards.centers[-1] - cards.centers[0]) * np.exp(-1j * cards.angles[0])
    is_swiped = abs(abs(drawn_out.real) - abs(drawn_out.imag)) > _SWIPED_PX
    return bool(np.abs(cards.centers - cards.centers[:, None]).max() < _HEAPED_PX and not is_swiped)


def _shows_a_side(scene: Scene, corners: Array) -> bool:
    """Says whether a band runs along one side of a lone card, as does the side of a squared stack."""
    card = corners[0, :, 0] + 1j * corners[0, :, 1]
    sides = np.roll(card, -1) - card
    along, outward = card[:, None] + sides[:, None] * np.linspace(0.1, 0.9, 12), -1j * (sides / np.abs(sides))[:, None]
    near, far = (sample(scene.picture.pixels, along + outward * away)[..., :3] for away in _SIDE_PX)
    bands = np.median(np.abs(near - far).max(2), 1) / scene.picture.white
    return len(corners) == 1 and bool(np.ptp(bands) > _SIDE_CONTRAST)


def _showing(scene: Scene, corners: Array) -> tuple[list[Array], float]:
    """Returns the outline of what shows of each card, and the area of back beside them, in cards."""
    origin = np.floor(corners.min((0, 1))) - _MARGIN_PX
    columns, rows = (np.ceil(corners.max((0, 1)) - origin) + _MARGIN_PX).astype(int)
    owners = np.zeros((rows, columns), np.uint8)
    for number, card in enumerate(corners - origin - 0.5, 1):
        cv2.fillConvexPoly(owners, np.round(16 * card).astype(np.int32), min(number, 255), shift=4)
    outlines = []
    for number, card in enumerate(corners, 1):
        contours = cv2.findContours((owners == number).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        largest = max(contours, key=cv2.contourArea, default=None)
        outlines.append(card if largest is None else cv2.approxPolyDP(largest, 1.2, True)[:, 0] + origin + 0.5)
    x, y = np.arange(columns) + origin[0] + 0.5, np.arange(rows) + origin[1] + 0.5
    share, covered = scene.share_at(x + 1j * y[:, None]), cv2.dilate(owners, np.ones((3, 3), np.uint8)) > 0
    pieces = cv2.connectedComponents((covered | (share > _FAINT_SHARE)).view(np.uint8))[1]
    uncovered = np.isin(pieces, pieces[covered]) & ~covered  # a neighbouring spread is no part of this one
    return outlines, float((share * uncovered).sum() / geometry.area(corners[0]))
