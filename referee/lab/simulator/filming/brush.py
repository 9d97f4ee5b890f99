"""Draws cards, hands and limbs, given in card widths on or above the table, on a picture in pixels."""

import cmath
from collections.abc import Sequence

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.lab.simulator.cast import Cast
from referee.lab.simulator.optics import Pinhole, Shift
from referee.lab.simulator.script import Placed
from referee.lab.training import paint
from referee.vision.geometry import ASPECT

_NO_SHADOW = paint.Shadow(0)
_CORNERS = (-0.5 - 0.5j, 0.5 - 0.5j, 0.5 + 0.5j, -0.5 + 0.5j)
_HAND_WIDTH = 2.15  # of its picture, in card widths
_MOST_SMEAR_PX = 40


class Brush:
    """Draws things as the camera sees them, and caches each card's sprite."""

    def __init__(self, cast: Cast, pinhole: Pinhole, card_width_px: float) -> None:
        self.cast, self.card_width_px = cast, card_width_px
        self.bump = Shift()
        self._pinhole = pinhole
        self._sprites: dict[tuple[int, str], Array] = {}
        scale = card_width_px * _HAND_WIDTH / cast.actors[0].hand.shape[1]
        hands = [cv2.resize(each.hand, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for each in cast.actors]
        self._hands = {1: hands, -1: [cv2.flip(hand, 1) for hand in hands]}

    def project(self, place: complex, height: float = 0.0) -> tuple[complex, float]:
        """Returns a point's pixel, and how many pixels a card width is there."""
        shown, zoom = self._pinhole.project(place, height)
        return self.bump(shown) * self.card_width_px, zoom * self.card_width_px

    def corners(self, place: complex, angle: float, size: complex = 1 + ASPECT * 1j, height: float = 0.0) -> Array:
        """Returns the (4, 2) pixels of a level rectangle, clockwise from its top left."""
        turn = cmath.rect(1, angle)
        offsets = (complex(corner.real * size.real, corner.imag * size.imag) for corner in _CORNERS)
        pixels = [self.project(place + turn * offset, height)[0] for offset in offsets]
        return np.array([(pixel.real, pixel.imag) for pixel in pixels])

    def sprite(self, placed: Placed) -> Array:
        """Returns the picture of the side of a card that is up."""
        key = (placed.card.deck, placed.card.name if placed.face_up else "back")
        if key not in self._sprites:
            actor = self.cast.actors[placed.card.deck]
            art = actor.faces[key[1]] if placed.face_up else actor.back
            self._sprites[key] = paint.cut_card(art, self.card_width_px * 1.25)
        return self._sprites[key]

    def moving_card(self, canvas: Image, placed: Placed, smear_px: complex) -> None:
        """Draws a card with `smear_px` of motion blur."""
        corners = self.corners(placed.place, placed.angle, complex(placed.width, ASPECT), placed.height)
        _lay_moving(canvas, self.sprite(placed), corners, smear_px)

    def hand(
        self, canvas: Image, player: int, side: int, wrist: complex, tips: complex, height: float, smear_px: complex
    ) -> None:
        """Draws a right hand if `side` is 1, and a left one if it is -1."""
        along = 1.18 * (tips - wrist)  # its picture goes a little beyond the fingertips
        corners = self.corners(wrist + along / 2, cmath.phase(along * 1j), complex(_HAND_WIDTH, abs(along)), height)
        _lay_moving(canvas, self._hands[side][player], corners, smear_px)


def capsule(
    canvas: Image, start: complex, end: complex, start_radius: float, end_radius: float, colour: Sequence[float]
) -> None:
    """Draws two discs and the band between them, in pixels."""
    across = 1j * (end - start) / max(abs(end - start), 1e-6)
    a, b = across * start_radius, across * end_radius
    places = np.array([start + a, end + b, end - b, start - a, start, end])
    points = places.view(float).reshape(6, 2).round().astype(int)
    cv2.fillConvexPoly(canvas, points[:4], colour)
    for middle, radius in zip(points[4:].tolist(), (start_radius, end_radius), strict=True):
        cv2.circle(canvas, middle, round(radius), colour, -1)


def _lay_moving(canvas: Image, sprite: Array, corners: Array, smear: complex) -> None:
    """Draws a sprite, blurred by how far it moved while the shutter was open."""
    height, width = sprite.shape[:2]
    own = smear / complex(*(corners[1] - corners[0])) * width
    blur_x, blur_y = (min(_MOST_SMEAR_PX, int(abs(part))) // 2 for part in (own.real, own.imag))
    if blur_x or blur_y:
        wide = cv2.copyMakeBorder(sprite, blur_y, blur_y, blur_x, blur_x, cv2.BORDER_CONSTANT)
        sprite = cv2.blur(wide, (2 * blur_x + 1, 2 * blur_y + 1))
        across, down = (corners[1] - corners[0]) * blur_x / width, (corners[3] - corners[0]) * blur_y / height
        corners = corners + np.array([-across - down, across - down, across + down, down - across])
    paint.lay(canvas, sprite, corners, _NO_SHADOW)
