"""Detects and reads the cards in one square of the table, which is flattened for the detector."""

from dataclasses import replace

import cv2
import numpy as np

from referee.arrays import Array
from referee.capture.frames import Frame
from referee.vision import geometry
from referee.vision.detections import CardReading, Detection
from referee.vision.faces.detector import BEST_WIDTH
from referee.vision.faces.finder import FaceFinder
from referee.vision.sightings import TablePlace

_SIZES = (0.68, 1.45)  # of a card on the table, in card widths; the plane may still be rough
_NO_CARD = 0.6  # a chance
_AMPLE_PX = 160  # wider cards are read from a frame of half the size


class Region:
    """Cuts one square of the table from a frame, to scan it for cards. Results have their corners on the table."""

    def __init__(self, finder: FaceFinder, frame: Frame, to_pixels: Array, place: TablePlace, reach: float) -> None:
        """Takes the square that extends `reach` card widths to each side of `place`."""
        self._finder, self._reach = finder, reach
        self._corner = np.array([place.real, place.imag]) - reach
        square = geometry.project(self._corner + reach * (1 + 2 * geometry.UNIT_SQUARE), to_pixels)
        self._card_px, shrink = float(np.sqrt(geometry.area(square))) / (2 * reach), 1
        while self._card_px / shrink > _AMPLE_PX:
            shrink *= 2
        bounds = np.clip([square.min(0), square.max(0) + 1], 0, frame.size_wh) / shrink
        (x0, y0), (x1, y1) = bounds.astype(int).tolist()
        if shrink == 1:
            self._image = frame.region(x0, y0, x1, y1)
        else:
            self._image = frame.small(frame.size_wh[0] // shrink)[y0:y1, x0:x1]
        self._card_px /= shrink
        self._to_image = np.array([(1 / shrink, 0, -x0), (0, 1 / shrink, -y0), (0, 0, 1)]) @ to_pixels
        self.is_empty = min(self._image.shape[:2]) < max(4, self._card_px / 2)

    def detect(self) -> list[Detection]:
        """Returns the detections in the square that have about the size of a card."""
        if self.is_empty:
            return []
        scale = BEST_WIDTH * (2 if self._card_px > 1.4 * BEST_WIDTH else 1)  # halving afterwards averages the pixels
        to_table = np.array([(1 / scale, 0, self._corner[0]), (0, 1 / scale, self._corner[1]), (0, 0, 1)])
        side = 2 * round(self._reach * scale)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        flat = cv2.warpPerspective(
            self._image, self._to_image @ to_table, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        boxes = (replace(box, corners=box.corners / scale + self._corner) for box in self._finder.detect(flat, scale))
        return [box for box in boxes if _SIZES[0] < box.width < _SIZES[1]]

    def read(self, boxes: list[Detection], in_the_open: bool) -> list[CardReading]:
        """Returns the reader's result for each detection that seems to be a card."""
        if self.is_empty or not boxes:
            return []
        cuts = [replace(box, corners=geometry.project(box.corners, self._to_image)) for box in boxes]
        found = self._finder.read_squarely(self._image, cuts, self._card_px, in_the_open)
        return self._on_table([one for one in found if one.nothing < _NO_CARD])

    def holds(self, place: TablePlace) -> bool:
        """Returns whether most of a card at this place would be inside the square."""
        return bool(np.abs((place.real, place.imag) - self._corner - self._reach).max() < self._reach - 0.4)

    def _on_table(self, readings: list[CardReading]) -> list[CardReading]:
        to_table = np.linalg.inv(self._to_image)
        return [
            replace(one, box=replace(one.box, corners=geometry.project(one.box.corners, to_table))) for one in readings
        ]


def may_be_a_face(reading: CardReading) -> bool:
    """Returns whether the detector saw a face, or the reader is sure of one. Colourful faces can pass for backs."""
    return reading.box.kind == "face" or is_sure_face(reading)


def is_sure_face(reading: CardReading) -> bool:
    """Returns whether this is an unoccluded face whose name is beyond doubt."""
    return reading.card not in (None, "back", "joker") and reading.confidence > 0.9 and reading.clear > 0.6
