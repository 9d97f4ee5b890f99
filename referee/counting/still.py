"""Builds a picture of the table in which the backs that a hand is passing over still show."""

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.capture.frames import Frame
from referee.vision.watch.background import ChangeMap

SMALL_WIDTH = 480
_STILL_S = 0.25
_LAIN_S = 0.5  # for which a card on the table lies still, and a stock in a hand does not
_REMEMBERED_S = 3.0


class StillPicture:
    """Keeps the table's picture without its moving hands. Its masks have a cell for each pixel of a small one."""

    def __init__(self, frame: Frame) -> None:
        self.t, self.image = frame.t, frame.rgb()
        cells = frame.small(SMALL_WIDTH).shape[:2]
        self._kept_at, self._shows_since = np.full(cells, -np.inf), np.full(cells, np.inf)
        self.shows = np.zeros(cells, bool)  # the cells in which nothing moves
        self.at_rest = self.shows  # those, and the cells of `image` that are recalled from under a hand
        self.has_lain = self.shows  # those of them that were still for longer than a hand ever is

    def refresh(self, frame: Frame, changes: ChangeMap, card_cells: float) -> None:
        """Makes `image` this frame, but for kept cells that something is moving over."""
        self.t, moving = frame.t, cv2.resize(changes.moved_within(_STILL_S), self.shows.shape[::-1])
        # A plain sleeve moves only at its edges, so what lies between two moving edges is moving too.
        self.shows = cv2.dilate(cv2.morphologyEx(moving, cv2.MORPH_CLOSE, square(card_cells)), square(3)) == 0
        recalled = ~self.shows & (frame.t - self._kept_at < _REMEMBERED_S)
        self._shows_since = np.where(self.shows, np.minimum(self._shows_since, frame.t), np.inf)
        self.at_rest = self.shows | recalled
        self.has_lain = (frame.t - self._shows_since + _STILL_S >= _LAIN_S) | recalled
        pixels = cv2.resize(recalled.astype(np.uint8), frame.size_wh, interpolation=cv2.INTER_NEAREST)
        self.image = cv2.copyTo(self.image, pixels, frame.rgb().copy())

    def keep(self, cells: Array) -> None:
        """Remembers those of these cells that have lain still, and forgets any other that shows."""
        self._kept_at[self.shows] = np.where((cells & self.has_lain)[self.shows], self.t, -np.inf)


def differs(one: Image, other: Image, levels: float) -> Array:
    """Returns 1 where any colour of two pictures differs by more than `levels`, and 0 elsewhere."""
    red, green, blue = cv2.split(cv2.absdiff(one, other))
    return (cv2.max(cv2.max(red, green), blue) > levels).astype(np.uint8)


def square(side: float) -> Array:
    """Returns a square kernel whose side is odd, and about this long."""
    return np.ones((int(side) | 1,) * 2, np.uint8)
