"""From a picture to the cards in it: the detector, then the reader."""

from dataclasses import replace

import numpy as np

from referee.arrays import Image
from referee.vision import detector, geometry, reader
from referee.vision.reader import Reading
from referee.vision.sightings import Box, CardSighting

_SCALE_STEP = 1.55
_NARROWEST_PX = 30
_MOST_CARDS_ACROSS = 42
_SIZE_RANGE = 2.2  # cards in one picture differ in size only by perspective


class FaceFinder:
    def __init__(self, threads: int = 1) -> None:
        self._threads = threads

    def detect(self, image: Image, card_width_px: float) -> list[Box]:
        """Boxes the cards that are mostly uncovered."""
        return detector.detect(image, card_width_px, self._threads)

    def read(self, image: Image, boxes: list[Box]) -> list[CardSighting]:
        """One sighting for each box, in order, with its corners corrected."""
        return [reading.sighting() for reading in reader.read_boxes(image, boxes, self._threads)]

    def read_photo(self, image: Image) -> list[CardSighting]:
        """Every uncovered card, at whatever size they are, from the top of the picture down."""
        height, width = image.shape[:2]
        narrowest = max(_NARROWEST_PX, max(height, width) / _MOST_CARDS_ACROSS)
        found: list[Reading] = []
        card_width = min(height, width) * 0.75
        while card_width > narrowest / _SCALE_STEP**0.5 and card_width * _SIZE_RANGE > _usual_width(found, least=3):
            found = _distinct(found + self._read_at(image, card_width))
            card_width /= _SCALE_STEP
        if usual := _usual_width(found):
            found = [one for one in found if 1 / _SIZE_RANGE < one.box.width / usual < _SIZE_RANGE]
        found = _distinct([one for one in reader.read_again(image, found, self._threads) if _is_card(one)])
        return sorted((one.sighting() for one in found), key=lambda one: tuple(one.box.center[::-1]))

    def _read_at(self, image: Image, card_width: float) -> list[Reading]:
        readings = reader.read_boxes(image, self.detect(image, card_width), self._threads)
        # Seen at a slant, a card's short side can look the longer.
        sideways = [
            replace(one.box, corners=np.roll(one.box.corners, 1, axis=0)) for one in readings if _is_square(one.box)
        ]
        return [one for one in readings + reader.read_boxes(image, sideways, self._threads) if one.kinds[-1] < 0.7]


def _is_square(box: Box) -> bool:
    _, width, height, _ = geometry.pose(box.corners)
    return height < 1.35 * width


def _is_card(reading: Reading) -> bool:
    """The two models must agree about a back, since almost any rectangle could be one."""
    _, back, _, nothing = reading.kinds
    return bool(nothing < 0.5 and (back < 0.5 or (reading.box.kind == "back" and reading.box.score > 0.4)))


def _merit(reading: Reading) -> float:
    face, back, joker, _ = reading.kinds
    return float(
        (0.3 + reading.box.score) * (0.5 + reading.clear) * (face * reading.cards.max() + 0.5 * (back + joker))
    )


def _distinct(readings: list[Reading]) -> list[Reading]:
    """Of those that show one card, or a part of it, the best."""
    kept: list[Reading] = []
    for reading in sorted(readings, key=_merit, reverse=True):
        corners, size = reading.box.corners, geometry.area(reading.box.corners)
        if all(
            geometry.shared_area(corners, one.box.corners) < 0.6 * min(size, geometry.area(one.box.corners))
            for one in kept
        ):
            kept.append(reading)
    return kept


def _usual_width(readings: list[Reading], least: int = 1) -> float:
    """The middle width of the faces read beyond doubt, or 0 when there are too few."""
    widths = [one.box.width for one in readings if _merit(one) > 1.2]
    return float(np.median(widths)) if len(widths) >= least else 0.0
