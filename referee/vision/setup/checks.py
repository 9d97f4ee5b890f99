"""Measures a picture of the table, and says what to change, most useful first."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, TypeAlias

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision import geometry
from referee.vision.detections import CardReading
from referee.vision.faces.finder import FaceFinder
from referee.vision.setup.camera_modes import has_colour, is_squashed
from referee.vision.setup.layout import sees_own_piles
from referee.vision.setup.measuring import measure_table
from referee.vision.sightings import Point

Topic: TypeAlias = Literal[
    "cards", "light", "colour", "shape", "angle", "size", "focus", "glare", "flicker", "rate", "seats", "view"
]

# Misreadings rise below 50 px even in sharp photos, and a webcam is softer.
NARROWEST_PX, COMFORTABLE_PX = 50, 60
# Rendered rounds are followed well from a tripod at 45°, and badly at 65°. The slant is measured to within 4°.
STEEPEST_DEG, COMFORTABLE_DEG = 52, 35
FEWEST_FPS, COMFORTABLE_FPS = 8, 12
_WORST_FLICKER, _VISIBLE_FLICKER = 0.12, 0.015  # see flicker_share
_FEWEST_CARDS_ACROSS = 4.5  # the picture's short side, in card widths
_WHOLE_TABLE_CARDS_ACROSS = 15
_CLOSEST_SEATS_DEG = 20  # as seen from the middle of the center
_DARKEST_PAPER = 60  # of 255
_SOFTEST_EDGE = 0.045  # of a card's width
_SOME_UNREAD, _MANY_UNREAD = 0.15, 0.4  # shares of the uncovered faces
_BURNT_OUT, _HALO = 247, 205  # of 255
_GLARE_CARD_PX = 24  # glare is looked for at this card width
_SMALLEST_GLARE = 0.35  # in square card widths
_SURELY_GLARE = geometry.ASPECT  # a spot no larger than a card may be one, blurred in a moving hand

WIDER_VIEW = (
    "The players’ own piles may be partly out of view. With a wider view, the referee also fills in the cards left,"
    " judges those piles, and is surer whose card was played."
)


@dataclass(frozen=True)
class Advice:
    """Describes one thing to change about the camera or the table, and where in the picture it is."""

    topic: Topic
    text: str
    serious: bool = True  # the referee can't be trusted until this is changed
    place: Point | None = None


_NO_COLOUR = Advice(
    "colour",
    "The picture has no colour, so decks can't be told apart. Turn off the camera's night mode, or add a lamp.",
)
_SQUASHED = Advice(
    "shape",
    "The picture is squashed, so the cards have the wrong shape. Choose a 16:9 size in the camera's settings.",
)


@dataclass(frozen=True)
class Conditions:
    """Holds what is known besides the picture itself. Whatever is not known goes unchecked."""

    center: tuple[Point, ...] | None = None
    seats: Mapping[str, Point | None] = field(default_factory=dict)
    fps: float | None = None
    flicker: float | None = None


@dataclass(frozen=True)
class PictureCheck:
    """Holds the advice on a picture, serious first, and the measurements behind it."""

    advice: tuple[Advice, ...]
    cards: int = 0
    card_width_px: float | None = None
    slant_deg: float | None = None  # off vertical; under 20 is lost in the noise, since a small slant changes little

    @property
    def ok(self) -> bool:
        """Returns whether none of the advice is serious."""
        return not any(one.serious for one in self.advice)


def check_picture(
    image: Image, finder: FaceFinder, conditions: Conditions | None = None, card_width_px: float | None = None
) -> PictureCheck:
    """Returns the advice on a picture of the table. It is several times quicker if `card_width_px` is known."""
    conditions = conditions or Conditions()
    measured = measure_table(image, finder, card_width_px)
    if measured is None:
        return PictureCheck((_why_no_cards(image), *_motion(conditions)))
    read, slant = measured.read, measured.plane.tilt_deg
    among_cards = np.median([one.box.center for one in read], axis=0)
    width = measured.plane.card_width_px(_middle(conditions) * image.shape[1::-1] if conditions.center else among_cards)
    corners = np.array([one.box.corners for one in read])
    squashed = is_squashed(measured.plane, corners)
    advice = [
        *([] if has_colour(image, corners) else [_NO_COLOUR]),
        *([_SQUASHED] if squashed else _angle(slant)),
        *_size(image, width),
        *_light_and_focus(image, read, width),
        *_glare(image, measured.found, width, conditions.center),
        *_unread(image, measured.faces, read),
        *_motion(conditions),
        *_seats(image, conditions),
        *_view(image, width, conditions),
    ]
    return PictureCheck(
        tuple(sorted(advice, key=lambda one: not one.serious)), len(read), width, None if squashed else slant
    )


def _why_no_cards(image: Image) -> Advice:
    if np.percentile(image[::8, ::8], 99) < _DARKEST_PAPER:
        return Advice("light", "The picture is too dark. Add a lamp, or uncover the lens.")
    return Advice(
        "cards",
        "No cards can be read. Lay a few face up in the center. If they are there, aim the camera more steeply down,"
        " move it closer, or wipe its lens.",
    )


def _angle(slant_deg: float) -> Iterator[Advice]:
    if slant_deg > STEEPEST_DEG:
        yield Advice("angle", "The camera looks at the table too much from the side. Raise it, and aim it down.")
    elif slant_deg > COMFORTABLE_DEG:
        yield Advice("angle", "At this slant, heads and arms hide more plays. Raise the camera if you can.", False)


def _size(image: Image, width: float) -> Iterator[Advice]:
    if width < NARROWEST_PX:
        yield Advice("size", "The cards are too small to read well. Move the camera closer.")
    elif width < COMFORTABLE_PX:
        yield Advice("size", "The cards are only just large enough. Move the camera a little closer if you can.", False)
    elif width > min(image.shape[:2]) / _FEWEST_CARDS_ACROSS:
        yield Advice("view", "The camera is so close that few piles would fit. Move it further away.")


def _light_and_focus(image: Image, read: list[CardReading], width: float) -> Iterator[Advice]:
    whole = (geometry.UNIT_SQUARE + 0.5) * (100, 140)
    prints = [geometry.cut_upright(image, one.box.corners, whole, (100, 140))[6:-6, 6:-6] for one in read]
    if np.median([np.percentile(one.max(2), 90) for one in prints]) < _DARKEST_PAPER:
        yield Advice("light", "The cards are too dark to read well. Add a lamp.")
    # Small cards always look soft. Ink of any colour shows in the darkest channel.
    elif width >= NARROWEST_PX and np.median([_edge_width(one.min(2)) for one in prints]) / 100 > _SOFTEST_EDGE:
        yield Advice("focus", "The picture is out of focus. Refocus the camera, and wipe its lens.")


def _edge_width(card: Array) -> float:
    """Returns the width in pixels of the card's sharpest edges between paper and ink."""
    card = card.astype(np.float32)
    steepest = np.percentile(np.hypot(*np.gradient(card)), 99.7)
    return float((np.percentile(card, 99) - np.percentile(card, 0.5)) / max(steepest, 1))


def _glare(image: Image, cards: list[CardReading], width: float, center: tuple[Point, ...] | None) -> list[Advice]:
    """Returns advice on the worst patch of glare. Glare is burnt out and fades at its edge, unlike white paper."""
    small, kernel = geometry.rescale(image, _GLARE_CARD_PX / width).min(2), np.ones((5, 5), np.uint8)
    burnt = (small >= _BURNT_OUT).astype(np.uint8)
    for card in cards:
        if card.face > 0.5:  # its white does no harm, since it can still be seen
            cv2.fillConvexPoly(burnt, (card.box.corners * _GLARE_CARD_PX / width).round().astype(np.int32), 0)
    burnt = cv2.morphologyEx(burnt, cv2.MORPH_OPEN, kernel)
    count, spots, boxes, middles = cv2.connectedComponentsWithStats(burnt)
    advice = []
    for spot in sorted(range(1, count), key=lambda spot: -boxes[spot, cv2.CC_STAT_AREA])[:8]:
        rim = (cv2.dilate((spots == spot).astype(np.uint8), kernel) > 0) & (spots != spot)
        if boxes[spot, cv2.CC_STAT_AREA] > _SMALLEST_GLARE * _GLARE_CARD_PX**2 and (
            not rim.any() or np.percentile(small[rim], 25) > _HALO
        ):
            place = _as_point(middles[spot], small)
            text = "There is glare on the table. Move the lamp to one side, or shade it."
            large = boxes[spot, cv2.CC_STAT_AREA] > _SURELY_GLARE * _GLARE_CARD_PX**2
            serious = bool(large) and (center is None or geometry.is_inside(place, center))
            advice.append(Advice("glare", text, serious, place))
    return sorted(advice, key=lambda one: not one.serious)[:1]


def _unread(image: Image, faces: list[CardReading], read: list[CardReading]) -> Iterator[Advice]:
    unread = [one for one in faces if one not in read and one.clear > 0.8 and one.confidence < 0.6]
    share = len(unread) / (len(read) + len(unread))
    if share > _SOME_UNREAD:
        many = len(unread) > 1 and share > _MANY_UNREAD
        text = f"{'Many cards' if many else 'A card'} can't be read. If a whole deck reads badly, teach it."
        yield Advice("cards", text, many, _as_point(unread[0].box.center, image))


def _motion(conditions: Conditions) -> Iterator[Advice]:
    if conditions.fps is not None and conditions.fps < COMFORTABLE_FPS:
        text = "Few pictures come each second, so quick plays are missed. Add light, and see what a phone's page says."
        yield Advice("rate", text, conditions.fps < FEWEST_FPS)
    if conditions.flicker is not None and conditions.flicker > _VISIBLE_FLICKER:
        text = "The light flickers on camera. Turn any dimmer fully up, or use another lamp."
        yield Advice("flicker", text, conditions.flicker > _WORST_FLICKER)


def _seats(image: Image, conditions: Conditions) -> Iterator[Advice]:
    bearings = {}
    for name, seat in conditions.seats.items():
        if seat is None:
            yield Advice("seats", f"{name} has no seat, so the referee can't tell their cards. Find the seats.", False)
        elif conditions.center and geometry.is_inside(seat, conditions.center):
            yield Advice("seats", f"{name}’s seat is inside the center. Move it to where they sit.", False, seat)
        else:
            across, down = np.subtract(seat, _middle(conditions)) * image.shape[1::-1]
            bearings[name] = math.degrees(math.atan2(down, across))
    for one, other in combinations(bearings, 2):
        if abs((bearings[one] - bearings[other] + 180) % 360 - 180) < _CLOSEST_SEATS_DEG:
            text = f"{one} and {other} reach in from nearly the same side. Sit further apart."
            yield Advice("seats", text, False, conditions.seats[one])


def _view(image: Image, width: float, conditions: Conditions) -> Iterator[Advice]:
    seats = [seat for seat in conditions.seats.values() if seat]
    if conditions.center and seats:
        wide = sees_own_piles(conditions.center, seats, width, (image.shape[1], image.shape[0]))
    else:
        wide = min(image.shape[:2]) >= _WHOLE_TABLE_CARDS_ACROSS * width
    if not wide and width >= COMFORTABLE_PX:
        yield Advice("view", WIDER_VIEW, False)


def _middle(conditions: Conditions) -> Array:
    return np.asarray(np.mean(conditions.center or [(0.5, 0.5)], axis=0))


def _as_point(point: Array, picture: Array) -> Point:
    return float(point[0] / picture.shape[1]), float(point[1] / picture.shape[0])
