"""Learns a deck's back from one picture of it, with or without table around."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.errors import RefereeError
from referee.vision import detector, geometry, reader

_PICTURE_WH = (150, 210)
_LONGEST_SIDE = 1600
_CARD_SHAPES = (1.36, 1.62)
_ALIKE = 0.06


class NoBack(RefereeError):
    """The picture doesn't show a face-down card."""


@dataclass(frozen=True, eq=False)
class Back:
    picture: Image  # upright, from edge to edge
    aspect: float


def enrol(image: Image) -> Back:
    if min(image.shape[:2]) < 32:
        raise NoBack("the picture is too small to show a card's back")
    image = geometry.rescale(image, min(1, _LONGEST_SIDE / max(image.shape[:2])))
    size = np.array(image.shape[1::-1])
    corners, face_up = _find(image)
    if _CARD_SHAPES[0] < size.max() / size.min() < _CARD_SHAPES[1] and not face_up and _is_all_card(corners, size):
        corners = np.roll((geometry.UNIT_SQUARE + 0.5) * size, int(size[0] > size[1]), axis=0)
    if corners is None:
        cause = "the card in the picture is face up" if face_up else "no face-down card was found in the picture"
        raise NoBack(f"{cause}; show one whole card, face down, on a table of another colour")
    _, width, height, _ = geometry.pose(corners)
    picture = geometry.cut_upright(image, corners, (geometry.UNIT_SQUARE + 0.5) * _PICTURE_WH, _PICTURE_WH)
    return Back(picture, float(np.clip(height / width, 1.38, 1.58)))


def too_alike(backs: dict[str, Back]) -> list[tuple[str, str]]:
    """Pairs of decks whose backs the count may not tell apart."""
    return [(one, other) for one, other in combinations(backs, 2) if difference(backs[one], backs[other]) < _ALIKE]


def difference(one: Back, other: Back) -> float:
    """What is left, as a share of brightness, once a modest change of light and a small shift are allowed for."""
    first, second = (
        cv2.GaussianBlur(cv2.resize(back.picture, (52, 72), interpolation=cv2.INTER_AREA) + np.float32(12), (0, 0), 1)
        for back in (one, other)
    )
    seen, best = first[2:-2, 2:-2], np.inf
    for turned in (second, second[::-1, ::-1]):
        for y, x in np.ndindex(3, 3):
            expected = turned[y + 1 : y + 69, x + 1 : x + 49]
            light = np.log((seen * expected).sum((0, 1)) / (expected**2).sum((0, 1)))
            light = light.mean().clip(-0.2, 0.2) + (light - light.mean()).clip(-0.06, 0.06)
            best = min(best, np.sqrt(((seen - expected * np.exp(light)) ** 2).mean()) / seen.mean())
    return float(best)


def _find(image: Image) -> tuple[Array | None, bool]:
    """The corners of the plainest face-down card, and failing that, whether there is a face-up one."""
    margin = round(min(image.shape[:2]) * 0.2)
    rim = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    framed = cv2.copyMakeBorder(image, *[margin] * 4, cv2.BORDER_CONSTANT, value=np.median(rim, axis=0).tolist())
    boxes, width = [], min(image.shape[:2]) * 0.85
    while width > max(30, max(image.shape[:2]) / 30):
        boxes += detector.detect(framed, width)[:8]
        width /= 1.35
    readings = reader.read_again(framed, reader.read_boxes(framed, boxes))
    middle = np.array(framed.shape[1::-1]) / 2

    def merit(reading: reader.Reading) -> float:
        box = reading.box
        likely = box.score * (1 if box.kind == "back" else 0.4) * (0.1 + reading.kinds[1])
        return float(likely * box.width**0.5 / (1 + np.hypot(*(box.center - middle)) / middle.max()))

    faces = [one.box.corners for one in readings if one.kinds[0] * one.cards.max() > 0.9 and one.box.kind == "face"]
    backs = [
        one
        for one in readings
        if (one.kinds[1] > 0.5 or (one.box.kind == "back" and one.box.score > 0.5 and one.kinds[0] < 0.5))
        and all(geometry.shared_area(one.box.corners, face) < 0.8 * geometry.area(one.box.corners) for face in faces)
    ]
    if not backs:
        return None, bool(faces)
    return reader.read_again(framed, [max(backs, key=merit)])[0].box.corners - margin, False


def _is_all_card(corners: Array | None, size: Array) -> bool:
    """In a picture that is all card, nothing is found, or else the frame printed on it: upright and evenly inset."""
    if corners is None:
        return True
    insets = np.concatenate([corners.min(0), size - corners.max(0)]) / size.min()
    upright = abs(np.sin(2 * geometry.pose(corners)[3])) < 0.06
    off_center = np.abs(insets[:2] - insets[2:]).max()
    return bool(upright and off_center < 0.04 and np.ptp(insets) < 0.06 and insets.max() < 0.16)
