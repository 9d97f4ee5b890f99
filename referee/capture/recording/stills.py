"""Cuts close-ups of one place from a round's frames."""

from collections.abc import Iterable

import cv2

from referee.arrays import Image
from referee.capture.frames import Frame

CLEARS_WITHIN_S = 1.5  # how long after a landing the hand has usually left

_CLOSE_UP_SHARE = 0.3  # of the picture's short side
_CLOSE_UP_PX = 320


def close_up(frame: Frame, place: tuple[float, float]) -> Image:
    """Returns a square around a place given in fractions of the picture."""
    width, height = frame.size_wh
    side = max(1, round(min(width, height) * _CLOSE_UP_SHARE))
    left = min(max(round(place[0] * width - side / 2), 0), width - side)
    top = min(max(round(place[1] * height - side / 2), 0), height - side)
    square = frame.region(left, top, left + side, top + side)
    return cv2.resize(square, (_CLOSE_UP_PX, _CLOSE_UP_PX), interpolation=cv2.INTER_AREA)


def clearest_close_up(frames: Iterable[Frame], place: tuple[float, float]) -> Image | None:
    """Returns the first close-up that is nearly the whitest of them all, and so has no hand over the card."""
    pictures = [close_up(frame, place) for frame in frames]
    quarter = _CLOSE_UP_PX // 4
    whiteness = [float(picture[quarter:-quarter, quarter:-quarter, 2].mean()) for picture in pictures]
    return next((each for each, white in zip(pictures, whiteness, strict=True) if white >= 0.97 * max(whiteness)), None)
