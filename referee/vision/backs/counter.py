"""Counts the face-down cards in a picture, by owner."""

import numpy as np

from referee.arrays import Image
from referee.vision import geometry
from referee.vision.backs.enrol import Back
from referee.vision.backs.fitting import Fitter
from referee.vision.backs.judging import judge
from referee.vision.backs.maps import CARD_WIDTH, VIEWS, draw_maps
from referee.vision.backs.spreads import SeenSpread, gather
from referee.vision.faces import FaceFinder


class BackCounter:
    def __init__(self, backs: dict[str, Back], threads: int = 1) -> None:
        self._names, self._threads = list(backs), threads
        aspect = float(np.median([back.aspect for back in backs.values()]))
        self._fitter = Fitter([back.picture for back in backs.values()], aspect)

    def count(self, image: Image, card_width: float | None = None) -> list[SeenSpread]:
        if card_width is None:
            boxes = FaceFinder(self._threads).whole_cards(image)
            if not boxes:
                return []
            card_width = float(np.median([box.width for box in boxes]))
        picture = geometry.rescale(image, CARD_WIDTH / card_width)
        maps = draw_maps(picture, VIEWS[:2], self._threads)
        spreads = gather(judge(Fitter.prepared(picture), maps, self._fitter, self._names))
        warp = np.diag([*np.divide(image.shape[1::-1], picture.shape[1::-1]), 1])
        return [spread.mapped(warp) for spread in spreads]
