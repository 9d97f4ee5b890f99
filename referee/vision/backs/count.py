"""Finds the spreads of face-down cards in a picture, and how likely each reading of them is. See docs/backs.md."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision import geometry
from referee.vision.backs.checks import Checked
from referee.vision.backs.combining import Count, combined
from referee.vision.backs.describing import described
from referee.vision.backs.enrol import Back
from referee.vision.backs.maps import CARD_WIDTH_PX, CELL_PX, VIEWS, draw_maps
from referee.vision.backs.photo_scale import FEW_CARDS, PhotoScale, RoughReading, Yardstick
from referee.vision.backs.reading import read_closely
from referee.vision.backs.ribbons import belief_in
from referee.vision.backs.seen import PhotoFlaw, SeenBacks, SeenSpread

_SECOND_SIZE = 0.94  # a picture is counted again as if its cards were this share of their width
_SETTLED = 0.98  # a spread whose first reading is likelier than this gains little from a second count
_PLAINLY_BACKS = 1.1  # see belief_in; it is stricter than the count, which can check the enrolled backs


class SpreadCounter:
    """Counts the backs of the enrolled decks. It keeps nothing from one picture to the next."""

    def __init__(self, backs: dict[str, Back]) -> None:
        self._names, self._yardstick = list(backs), Yardstick(list(backs.values()))
        self.negative = self._yardstick.negative  # some back passes for a face, so `find_backs` needs the negative

    def count(self, image: Image, card_width_px: float) -> list[SeenSpread]:
        """Returns the spreads in a picture, or a window of one, whose cards' width is known to within a quarter."""
        rough = self._yardstick.resized(image, PhotoScale(card_width_px))
        first = self._described(image, rough)
        if all(map(_is_settled, first)):
            return _in_order(first)
        return self._counted_again(image, rough.scale, first)

    def count_photo(self, image: Image) -> SeenBacks:
        """Returns the spreads in a photo, whose scale and tilt are measured from its cards."""
        scale = self._yardstick.measure(image)
        if isinstance(scale, PhotoFlaw):
            return SeenBacks([], scale)
        rough = self._yardstick.read_photo(image, scale)
        spreads = self._counted_again(image, rough.scale, self._described(image, rough))
        return SeenBacks(spreads, None if spreads else PhotoFlaw.NO_BACKS, rough.scale.card_width_px)

    def _counted_again(self, image: Image, scale: PhotoScale, first: Count) -> list[SeenSpread]:
        """Returns the spreads of a count that was made at this scale, combined with those of one at another."""
        second = self._yardstick.read_at(image, replace(scale, card_width_px=_SECOND_SIZE * scale.card_width_px))
        return _in_order(combined(first, self._described(image, second), scale.card_width_px))

    def _described(self, image: Image, rough: RoughReading) -> Count:
        unwarp, size_wh = np.linalg.inv(rough.warp), np.array(image.shape[1::-1])
        read = (Checked(*patch) for patch in read_closely(rough.patches))
        return {
            described(one, self._names, unwarp, size_wh): one.explained_px * rough.pixel_area
            for one in read
            if one.is_spread
        }


def _is_settled(spread: SeenSpread) -> bool:
    return len(spread.cards) <= FEW_CARDS or (spread.readings[0].chance > _SETTLED and not spread.cut_off)


def _in_order(spreads: Iterable[SeenSpread]) -> list[SeenSpread]:
    return sorted(spreads, key=lambda spread: tuple(spread.cards[0].corners.mean(0)[::-1]))


def find_backs(image: Image, card_width_px: float, negative: bool = False) -> list[Array]:
    """Returns the outline, as (n, 2) pixels, of each patch of backs. See `draw_maps` for `negative`."""
    scale = CARD_WIDTH_PX / card_width_px
    maps = draw_maps(geometry.rescale(image, scale), VIEWS[:1], negative)
    count, labels = cv2.connectedComponents((maps.back > 0.5).astype(np.uint8))
    outlines = []
    for label in np.flatnonzero(np.bincount(labels.ravel(), minlength=count)[1:] * CELL_PX**2 > 0.5 * CARD_WIDTH_PX**2):
        if belief_in(cells := labels == label + 1, maps) > _PLAINLY_BACKS:
            contour = cv2.findContours(cells.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0]
            outlines.append((contour[:, 0] + 0.5) * CELL_PX / scale)
    return outlines
