"""Knows the table by its colours, since a figure on a tablecloth can have a card's straight edges."""

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision.backs.claims import Claim
from referee.vision.backs.maps import STRIDE, BackMaps

_LEVELS = 20
_RARE = 1e-4


class Cloth:
    def __init__(self, picture: Image, maps: BackMaps, cards: list[Claim]) -> None:
        """`cards` are beyond doubt, and show which colours the backs have."""
        rows, columns = maps.back.shape
        colours = picture[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE][:rows, :columns]
        colours = np.pad(colours, ((0, rows - len(colours)), (0, columns - colours.shape[1]), (0, 0)), "edge")
        bins = (np.sqrt(colours / 256) * _LEVELS).astype(int) @ (_LEVELS**2, _LEVELS, 1)
        on_cards = np.zeros((rows, columns), np.uint8)
        for card in cards:
            on_cards[card.cells[:, 1], card.cells[:, 0]] = 1
        bare = (maps.back < 0.2) & ~maps.face & (cv2.dilate(on_cards, np.ones((3, 3), np.uint8)) == 0)
        table, backs = (
            np.bincount(bins[where], minlength=_LEVELS**3) / (where.sum() + 1) for where in (bare, on_cards > 0)
        )
        self._odds = np.log((table + _RARE) / (backs + _RARE))[bins]
        self.back_coloured = cv2.blur(self._odds, (3, 3)) < -2

    def odds(self, cells: Array) -> float:
        """The logarithm of how much commoner their colours are on the table than on the backs."""
        return float(self._odds[cells[:, 1], cells[:, 0]].mean())

    def is_like_backs(self, cells: Array) -> bool:
        return self.odds(cells) < -3

    def is_like_table(self, cells: Array) -> bool:
        return self.odds(cells) > 2
