"""Counts the face-down cards in a picture, by owner."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision import geometry
from referee.vision.backs.claimant import Claimant
from referee.vision.backs.covering import Cover
from referee.vision.backs.enrol import Back
from referee.vision.backs.fitting import Fitter
from referee.vision.backs.guessing import best_guesses
from referee.vision.backs.judging import CUT_OFF, judge
from referee.vision.backs.maps import CARD_WIDTH, STRIDE, VIEWS, BackMaps, View, draw_maps
from referee.vision.backs.naming import name_owners
from referee.vision.backs.sifting import cards_only
from referee.vision.backs.spreads import SeenSpread, gather
from referee.vision.backs.strips import find_strips
from referee.vision.backs.tilt import view_from_above
from referee.vision.backs.whole_cards import heed_whole_cards, prints_of, yardsticks
from referee.vision.faces import FaceFinder

_LONGEST_SIDE = 2400  # of the picture as it is counted: 46 cards across
_CARDS_ACROSS = 2.2 * 1.3 ** np.arange(8)  # the sizes that are tried, along the picture's short side
_NARROWEST_PX = 36
_MOST_TRIED = 12


class BackCounter:
    def __init__(self, backs: dict[str, Back], threads: int = 1) -> None:
        self._names, self._threads = list(backs), threads
        self._finder = FaceFinder(threads)
        aspect = float(np.median([back.aspect for back in backs.values()]))
        self._fitter = Fitter([back.picture for back in backs.values()], aspect)
        self._prints = prints_of(self._fitter.backs)

    def count(self, image: Image, card_width: float | None = None) -> list[SeenSpread]:
        """Without a `card_width`, the size of the cards and the tilt of the camera are measured from the picture."""
        flat = np.eye(3)
        if card_width is None:
            card_width, flat = self._measured(image)
        if card_width is None:
            return []
        for tries_left in (2, 1, 0):
            doubled, warp = _at_twice_counting_size(image, flat, CARD_WIDTH / card_width)
            maps = self._maps(doubled, VIEWS[:2])
            widths = maps.width[maps.heat > 0.5]
            off_by = float(np.median(widths)) / CARD_WIDTH if len(widths) > 20 else 1.0
            if not tries_left or 0.88 < off_by < 1.14:
                break
            card_width *= off_by
        with ThreadPoolExecutor(self._threads) as pool:
            claimant = Claimant(doubled, maps, self._fitter, pool.map)
            covered = Cover(maps, claimant)
            cards = cards_only(name_owners(best_guesses(covered, self._fitter), claimant), maps)
        spreads = gather(judge(cards, covered, maps, self._fitter, self._names))
        return _doubted_if_cut_off([spread.mapped(np.linalg.inv(warp)) for spread in spreads], image, card_width)

    def _measured(self, image: Image) -> tuple[float | None, Array]:
        """The width of a card, and the warp to a view from above."""
        whole, proven = yardsticks(self._finder, image, self._prints)
        if not proven and (width := self._width_by_trial(image)):
            return width, np.eye(3)
        if not whole:
            return None, np.eye(3)
        flat = view_from_above([box.corners for box in whole], self._fitter.aspect, (image.shape[1], image.shape[0]))
        return float(np.median([box.width for box in whole])), flat

    def _width_by_trial(self, image: Image) -> float | None:
        """With no whole card to measure by: the size at which the enrolled backs explain the most."""
        trials = []
        for width in min(image.shape[:2]) / _CARDS_ACROSS:
            if width < _NARROWEST_PX:
                break
            doubled, _ = _at_twice_counting_size(image, np.eye(3), CARD_WIDTH / width)
            maps = draw_maps(geometry.rescale(doubled, 0.5), VIEWS[:1], self._threads)
            strips = sorted(find_strips(maps), key=lambda strip: -len(strip.cells))[:_MOST_TRIED]
            if firm := [one for one in Claimant(doubled, maps, self._fitter).claim(strips, []) if one.is_firm]:
                share = sum(len(one.cells) for one in firm) / sum(len(strip.cells) for strip in strips)
                trials.append((share * len(firm) ** 0.5, width / CARD_WIDTH * np.median([one.size[2] for one in firm])))
        return float(max(trials)[1]) if trials else None

    def _maps(self, doubled: Image, views: tuple[View, ...]) -> BackMaps:
        picture = geometry.rescale(doubled, 0.5)
        maps = draw_maps(picture, views, self._threads)
        heed_whole_cards(self._finder, picture, self._prints, maps)
        return maps


def _at_twice_counting_size(image: Image, flat: Array, scale: float) -> tuple[Image, Array]:
    """The picture from above, and the warp that takes the image to half of it."""
    warp = np.diag([scale, scale, 1]) @ flat
    outline = geometry.project((geometry.UNIT_SQUARE + 0.5) * image.shape[1::-1], warp)
    width, height = np.clip(np.ptp(outline, axis=0), 1, _LONGEST_SIDE).round().astype(int).tolist()
    if np.array_equal(flat, np.eye(3)):
        doubled = cv2.resize(
            image, (2 * width, 2 * height), interpolation=cv2.INTER_AREA if scale < 0.4 else cv2.INTER_CUBIC
        )
        return doubled, np.diag([width / image.shape[1], height / image.shape[0], 1])
    warp = np.array([(1, 0, -outline[:, 0].min()), (0, 1, -outline[:, 1].min()), (0, 0, 1)]) @ warp
    smaller = geometry.rescale(image, min(1, 2.5 * scale))
    onto = np.diag([2, 2, 1]) @ warp @ np.diag([*np.divide(image.shape[1::-1], smaller.shape[1::-1]), 1])
    table = np.median(smaller[::16, ::16].reshape(-1, 3), axis=0).tolist()
    return cv2.warpPerspective(smaller, onto, (2 * width, 2 * height), flags=cv2.INTER_CUBIC, borderValue=table), warp


def _doubted_if_cut_off(spreads: list[SeenSpread], image: Image, card_width: float) -> list[SeenSpread]:
    """So is one that touches a cut-off spread, since half a card can't be placed well enough to say whose it is."""
    cell, size = card_width * STRIDE / CARD_WIDTH, np.array(image.shape[1::-1])
    shows = [np.vstack([card.shows for card in spread.cards]) for spread in spreads]
    cut = [points for points in shows if min(points.min(), (size - points).min()) < 0.75 * cell]
    hulls = [cv2.convexHull(points.astype(np.float32)) for points in cut]

    def is_cut(points: Array) -> bool:
        rim = cv2.convexHull(points.astype(np.float32))[:, 0].tolist()
        return any(cv2.pointPolygonTest(hull, point, True) > -1.5 * cell for hull in hulls for point in rim)

    return [
        SeenSpread(one.cards, CUT_OFF) if is_cut(points) else one for one, points in zip(spreads, shows, strict=True)
    ]
