"""Corrects the counter's maps where the detector and the reader, which know whole cards better, see one."""

import cv2
import numpy as np

from referee.arrays import Image
from referee.vision import geometry
from referee.vision.backs.maps import CARD_WIDTH, STRIDE, BackMaps
from referee.vision.faces import FaceFinder


def heed_whole_cards(finder: FaceFinder, picture: Image, maps: BackMaps) -> None:
    for seen in finder.read(picture, finder.detect(picture, CARD_WIDTH)):
        center, width, _, angle = geometry.pose(seen.box.corners)
        cells = np.round((center + (seen.box.corners - center) * 0.95) / STRIDE - 0.5).astype(np.int32)
        inside = cv2.fillConvexPoly(np.zeros(maps.back.shape, np.uint8), cells, 1) > 0
        if seen.card not in (None, "back") and seen.box.kind == "face" and seen.clear > 0.3:
            maps.face[inside] = True  # a court card is as busy as a back
            maps.back[inside] = maps.heat[inside] = maps.sliver[inside] = 0
        elif seen.card == seen.box.kind == "back" and seen.box.score > 0.5:
            maps.whole[inside] = True
            if (maps.back[inside] < 0.5).sum() > 0.4 * inside.sum():
                maps.back[inside], maps.heat[inside] = 1, 0.38  # so faint that it counts only if a back fits it
                maps.middle[inside] = maps.center[inside] = center
                maps.turn[inside], maps.width[inside] = (np.cos(2 * angle), np.sin(2 * angle)), width
