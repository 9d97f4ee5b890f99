"""Finds the corners of the one face-down card in a picture that was taken to enrol a deck."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision import geometry
from referee.vision.backs.maps import CARD_WIDTH_PX, CELL_PX, VIEWS, draw_maps
from referee.vision.detections import Detection
from referee.vision.faces import detector
from referee.vision.models import load_model

PLAIN_BELIEF = 0.4  # of a box that plainly holds a back; whole cards have about 0.8
_CLOSE_UP_WH = (112, 128)
_NARROWEST_PX = 28
_RECTANGULAR = 0.92  # the share of its box that a card fills
_UNLIKE_TABLE = (20, 40)  # in levels of colour
_MOST_BOXES = 3  # at each size
_SHAPES = (1.15, 1.9)  # height over width, with room for a slanted camera
_DEPTHS = np.arange(-10, 12.1, 0.5)  # at which a side is looked for, in hundredths of a card's width
_SLOPES = np.arange(-12, 12.1, 0.5)
_LEVEL = np.exp(-((_SLOPES / 20) ** 2))  # of two edges that are as strong, the more level is taken
_ASTRAY = 5.5  # how far the counter network's side usually is from the true one
_FAINTEST_EDGE = 0.18  # beside the strongest one near it
# A white border on a pale table is fainter still, but it stands out from the table's grain, in levels of colour.
_OVER_GRAIN, _LEAST_GRAIN = 4, 1.5
_WIDEST_SHADOW = 4  # in the units of _DEPTHS; a faint edge that is closer to a plain one is only its shadow


@dataclass(frozen=True, eq=False)
class FoundBack:
    """Holds a box that may contain one whole back."""

    corners: Array
    belief: float  # from 0 to 1


def boxes_at_every_size(image: Image) -> list[Detection]:
    """Returns the detector's best few boxes at each size, for a card that may nearly fill the picture."""
    size = np.array(image.shape[1::-1])
    margin = round(0.2 * size.min())
    table = _table_colour(image).tolist()
    framed = cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=table)
    boxes, width = [], 0.85 * size.min()
    while width > max(30, size.max() / 30):
        boxes += detector.detect(framed, width, load_model("detector"))[:_MOST_BOXES]
        width /= 1.35
    return [Detection(box.corners - margin, box.kind, box.score) for box in boxes]


def likeliest_back(image: Image, boxes: list[Detection]) -> FoundBack | None:
    """Returns the likeliest back near the detector's boxes or the middle of the picture, with its sides made exact."""
    size = np.array(image.shape[1::-1])
    middles = [geometry.card_corners(size / 2, share * size.min(), turn) for share in (0.3, 0.5) for turn in (0, 1.57)]
    starts = [box.corners for box in boxes] + middles
    found = [redrawn(image, corners) for corners in starts]
    if max(one.belief for one in found) < PLAIN_BELIEF:  # a pale back passes for a face, but not in a negative
        negative = 255 - image
        found += [redrawn(negative, corners) for corners in starts]
    # The detector's own boxes are a last resort, so that a picture which was once accepted still gives a card.
    found += [FoundBack(box.corners, PLAIN_BELIEF * box.score * (1 if box.kind == "back" else 0.3)) for box in boxes]
    outlines = _outlines(image)
    found += [FoundBack(corners, 1.1 * PLAIN_BELIEF) for corners in outlines]
    found = [one for one in found if one.belief and _could_be_the_card(one.corners, size)]

    def quality(one: FoundBack) -> float:
        """A medallion or a knot in the wood can pass for a small card, so size counts, and so does the middle."""
        off_center = np.hypot(*(one.corners.mean(0) / size - 0.5))
        return float(one.belief * geometry.area(one.corners) ** 0.12 / (1 + off_center))

    if not found:
        return None
    best = max(found, key=quality)
    # The network can take a printed panel for the card. The outline against the table then lies just around it.
    area = geometry.area(best.corners)
    around = [one for one in outlines if np.linalg.norm(one.mean(0) - best.corners.mean(0)) < 0.03 * np.sqrt(area)]
    corners = min(around, key=geometry.area, default=best.corners)
    return FoundBack(
        _snapped(image, corners if 1.1 < geometry.area(corners) / area < 1.5 else best.corners), best.belief
    )


def card_shapes(mask: Array) -> list[Array]:
    """Returns the corners of each patch of a mask that has the outline of a card, and is clear of the mask's edge."""
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    shapes = []
    for contour in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        corners = _box_around(contour)
        _, width, height, _ = geometry.pose(corners)
        in_view = (corners > 1).all() and (corners < np.subtract(mask.shape[::-1], 1)).all()
        shaped = width > _NARROWEST_PX and _SHAPES[0] < height / width < _SHAPES[1]
        if in_view and shaped and cv2.contourArea(cv2.convexHull(contour)) > _RECTANGULAR * width * height:
            shapes.append(corners)
    return shapes


def _box_around(contour: Array) -> Array:
    center, (width, height), degrees = cv2.minAreaRect(contour)
    if width > height:
        width, height, degrees = height, width, degrees + 90
    return geometry.card_corners(np.add(center, 0.5), max(width - 1, 1), np.radians(degrees), height / max(width, 1))


def _outlines(image: Image) -> list[Array]:
    """Returns the card-shaped patches that differ from a plain table, whose colour is taken from the picture's rim."""
    unlike = np.linalg.norm(cv2.blur(image, (3, 3)) - _table_colour(image), axis=2)
    return [corners for level in _UNLIKE_TABLE for corners in card_shapes((unlike > level).view(np.uint8))]


def _table_colour(image: Image) -> Array:
    return np.asarray(np.median(np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]), axis=0), np.float32)


def _could_be_the_card(corners: Array, size: Array) -> bool:
    """Says whether a box is large enough to enrol, and clear of the picture's edge unless it nearly fills it."""
    reach = 0.56 if geometry.area(corners) > 0.3 * size.prod() else 0.5
    return bool(geometry.pose(corners)[1] > _NARROWEST_PX and np.abs(corners / size - 0.5).max() < reach)


def redrawn(image: Image, corners: Array) -> FoundBack:
    """Redraws a box around the back that the counter network sees in it, until it stays put."""
    for _ in range(4):
        _, width, height, _ = geometry.pose(corners)
        target = geometry.card_corners(np.divide(_CLOSE_UP_WH, 2), CARD_WIDTH_PX, 0, height / width)
        maps = draw_maps(geometry.cut_upright(image, corners, target, _CLOSE_UP_WH), VIEWS)
        back = cv2.resize(maps.back, None, fx=CELL_PX, fy=CELL_PX) > 0.5
        contours = cv2.findContours(back.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if not contours:
            break
        drawn = _box_around(max(contours, key=cv2.contourArea))
        _, width, height, _ = geometry.pose(drawn)
        if width < CARD_WIDTH_PX / 2:
            break
        corners = geometry.project(drawn, geometry.warp_between(target, corners))
        if geometry.shared_area(drawn, target) > 0.85 * max(geometry.area(drawn), geometry.area(target)):
            return FoundBack(corners, _belief(drawn, back, maps.edge) * (_SHAPES[0] < height / width < _SHAPES[1]))
    return FoundBack(corners, 0)


def _belief(corners: Array, back: Array, edge: Array) -> float:
    """Returns how well a box and the map of the back coincide, times how plainly its weakest side is outlined."""
    box = cv2.fillConvexPoly(np.zeros(back.shape, np.uint8), corners.astype(np.int32), 1) > 0
    sides = np.linspace(corners, np.roll(corners, 1, 0), 12)[1:-1] / 2
    columns, rows = sides.astype(int).clip(0, np.subtract(edge.shape[::-1], 1)).T
    outlined = cv2.dilate(edge, np.ones((3, 3), np.uint8))[rows, columns].mean(1)
    return float(((box & back).sum() / (box | back).sum()) ** 2 * np.sqrt(outlined.min()))


def _snapped(image: Image, corners: Array) -> Array:
    """Moves each side onto the outermost straight edge near it, so that a thin border is neither lost nor thickened."""
    target = geometry.card_corners((70, 90), 100, 0)
    cut = cv2.GaussianBlur(geometry.cut_upright(image, corners, target, (140, 180)).astype(np.float32), (0, 0), 0.7)
    bands = [np.rot90(cut, side)[:40, 28:-28] for side in range(4)]  # less the rounded corners
    strengths = [_edge_strengths(band) for band in bands]
    rim = np.hstack([band[:6] for band in bands])
    grain = max(float(np.linalg.norm(np.diff(rim, axis=0), axis=2).mean()), _LEAST_GRAIN)
    moved = target.copy()
    for side, (axis, inward) in enumerate(((1, 1), (0, -1), (1, -1), (0, 1))):
        # Opposite sides stay parallel, so a faint one can't swing across to the pattern.
        slope = ((strengths[side].max(0) + strengths[side - 2].max(0)) * _LEVEL).argmax()
        profile, expected = strengths[side][:, slope], 0.7 * abs(_SLOPES[slope])  # a box encloses a slanted card
        plain = (profile - profile.min()) * np.exp(-0.5 * ((_DEPTHS - expected) / _ASTRAY) ** 2)
        peaks = profile[1:-1] >= np.maximum(profile[:-2], profile[2:])
        peaks = np.pad(peaks, 1)
        depth = next(iter(_DEPTHS[peaks & (plain > _FAINTEST_EDGE * abs(plain.max()))]), expected)
        faint = profile * (peaks & (profile > _OVER_GRAIN * grain) & (depth - _DEPTHS > _WIDEST_SHADOW))
        depth = _DEPTHS[faint.argmax()] if faint.any() else depth
        moved[[side, (side + 1) % 4], axis] += inward * (depth + _SLOPES[slope] * np.array([-1, 1]))
    return geometry.project(moved, geometry.warp_between(target, corners))


def _edge_strengths(band: Array) -> Array:
    """Returns the step in colour across each line near row 20 of a band, as (depths, slopes)."""
    steps = np.linalg.norm(cv2.blur(np.diff(band, axis=0), (9, 1)), axis=2)
    columns = np.arange(band.shape[1])
    rows = 19 + _DEPTHS[:, None, None] + _SLOPES[:, None] * (2 * columns - columns[-1]) / (len(columns) + 16)
    lines = np.stack(np.broadcast_arrays(columns, rows), -1).reshape(-1, len(columns), 2).astype(np.float32)
    # The root favours an edge that runs the whole length over a strong piece of the pattern.
    roots = np.sqrt(cv2.remap(steps, lines[..., 0], lines[..., 1], cv2.INTER_LINEAR))
    return np.asarray(roots.mean(1).reshape(len(_DEPTHS), -1) ** 2)
