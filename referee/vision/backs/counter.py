"""Counts the face-down cards in a picture, by owner."""

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision import geometry
from referee.vision.backs.enrol import Back
from referee.vision.backs.fitting import Fitter
from referee.vision.backs.judging import CUT_OFF, judge
from referee.vision.backs.maps import CARD_WIDTH, STRIDE, VIEWS, BackMaps, View, draw_maps
from referee.vision.backs.spreads import SeenSpread, gather
from referee.vision.backs.tilt import view_from_above
from referee.vision.faces import FaceFinder

_LONGEST_SIDE = 2400  # of the picture as it is counted: 46 cards across


class BackCounter:
    def __init__(self, backs: dict[str, Back], threads: int = 1) -> None:
        self._names, self._threads = list(backs), threads
        self._finder = FaceFinder(threads)
        aspect = float(np.median([back.aspect for back in backs.values()]))
        self._fitter = Fitter([back.picture for back in backs.values()], aspect)

    def count(self, image: Image, card_width: float | None = None) -> list[SeenSpread]:
        """Without a `card_width`, the size of the cards and the tilt of the camera are measured from the picture."""
        flat = np.eye(3)
        if card_width is None:
            whole = self._finder.whole_cards(image)
            if not whole:
                return []
            card_width = float(np.median([box.width for box in whole]))
            flat = view_from_above(
                [box.corners for box in whole], self._fitter.aspect, (image.shape[1], image.shape[0])
            )
        picture, warp = _at_counting_size(image, flat, CARD_WIDTH / card_width)
        spreads = [spread.mapped(np.linalg.inv(warp)) for spread in self._spreads(picture, VIEWS[:2])]
        return [_doubted_if_cut_off(spread, image, card_width) for spread in spreads]

    def _spreads(self, picture: Image, views: tuple[View, ...]) -> list[SeenSpread]:
        maps = draw_maps(picture, views, self._threads)
        if (maps.back > 0.5).sum() < 12:
            return []
        self._blank_faces(picture, maps)
        return gather(judge(Fitter.prepared(picture), maps, self._fitter, self._names))

    def _blank_faces(self, picture: Image, maps: BackMaps) -> None:
        """A court card is as busy as a back. The reader knows the difference better than the counter does."""
        boxes = [box for box in self._finder.detect(picture, CARD_WIDTH) if box.kind == "face"]
        faces = np.zeros(maps.back.shape, np.uint8)
        for seen in self._finder.read(picture, boxes):
            if seen.card not in (None, "back", "joker") and seen.clear > 0.3:
                cv2.fillConvexPoly(faces, np.round(seen.box.corners / STRIDE - 0.5).astype(np.int32), 1)
        faces = cv2.erode(faces, np.ones((2, 2), np.uint8)).astype(np.uint8)
        for marks in (maps.back, maps.heat, maps.sliver):
            marks[faces > 0] = 0


def _at_counting_size(image: Image, flat: Array, scale: float) -> tuple[Image, Array]:
    if np.array_equal(flat, np.eye(3)):
        picture = geometry.rescale(image, min(scale, _LONGEST_SIDE / max(image.shape[:2])))
        return picture, np.diag([*np.divide(picture.shape[1::-1], image.shape[1::-1]), 1])
    # Warped at twice the size and then averaged down, so that hairlines survive.
    larger, shrink = _at_counting_size(image, np.eye(3), min(1, 2 * scale))
    warp = np.diag([scale, scale, 1]) @ flat
    outline = geometry.project((geometry.UNIT_SQUARE + 0.5) * image.shape[1::-1], warp)
    warp = np.array([(1, 0, -outline[:, 0].min()), (0, 1, -outline[:, 1].min()), (0, 0, 1)]) @ warp
    width, height = np.minimum(np.ptp(outline, axis=0), _LONGEST_SIDE).astype(int).tolist()
    doubled = np.diag([2, 2, 1]) @ warp @ np.linalg.inv(shrink)
    rim = np.median(larger[::16, ::16].reshape(-1, 3), axis=0).tolist()
    picture = cv2.warpPerspective(larger, doubled, (2 * width, 2 * height), borderValue=rim)
    return geometry.rescale(picture, 0.5), warp


def _doubted_if_cut_off(spread: SeenSpread, image: Image, card_width: float) -> SeenSpread:
    points, margin = np.vstack([card.shows for card in spread.cards]), card_width * STRIDE / CARD_WIDTH * 0.75
    inside = points.min() > margin and (points.max(0) < np.array(image.shape[1::-1]) - margin).all()
    return spread if inside else SeenSpread(spread.cards, CUT_OFF)
