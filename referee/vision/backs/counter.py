"""Counts the face-down cards in a picture, by owner."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision import geometry
from referee.vision.backs.enrol import Back
from referee.vision.backs.fitting import Fitter
from referee.vision.backs.judging import CUT_OFF, judge
from referee.vision.backs.maps import CARD_WIDTH, STRIDE, VIEWS, BackMaps, View, draw_maps
from referee.vision.backs.mending import Mender
from referee.vision.backs.spreads import SeenSpread, gather, within
from referee.vision.backs.tilt import view_from_above
from referee.vision.backs.whole_cards import heed_whole_cards, yardsticks
from referee.vision.faces import FaceFinder

_LONGEST_SIDE = 2400  # of the picture as it is counted: 46 cards across
_MOST_SECOND_LOOKS = 6
_SECOND_LOOKS = ((0.0, VIEWS[2]), (0.2, VIEWS[3]))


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
            whole = yardsticks(self._finder, image, self._fitter.backs)
            if not whole:
                return []
            card_width = float(np.median([box.width for box in whole]))
            flat = view_from_above(
                [box.corners for box in whole], self._fitter.aspect, (image.shape[1], image.shape[0])
            )
        for tries_left in (2, 1, 0):
            doubled, warp = _at_twice_counting_size(image, flat, CARD_WIDTH / card_width)
            maps = self._maps(doubled, VIEWS[:2])
            widths = maps.width[maps.heat > 0.5]
            off_by = float(np.median(widths)) / CARD_WIDTH if len(widths) > 20 else 1.0
            if not tries_left or 0.88 < off_by < 1.14:
                break
            card_width *= off_by
        with ThreadPoolExecutor(self._threads) as pool:
            spreads = self._spreads(Mender(doubled, maps, self._fitter, pool.map), maps)
            again = [one for one in spreads if _is_worth_another_look(one)][:_MOST_SECOND_LOOKS]
            spreads = list(pool.map(lambda one: self._settled(doubled, one, spreads) if one in again else one, spreads))
        return [_doubted_if_cut_off(spread.mapped(np.linalg.inv(warp)), image, card_width) for spread in spreads]

    def _maps(self, doubled: Image, views: tuple[View, ...]) -> BackMaps:
        picture = geometry.rescale(doubled, 0.5)
        maps = draw_maps(picture, views, self._threads)
        heed_whole_cards(self._finder, picture, maps)
        return maps

    def _spreads(self, mender: Mender, maps: BackMaps) -> list[SeenSpread]:
        return gather(judge(mender.cards(), maps, self._fitter, self._names))

    def _settled(self, doubled: Image, first: SeenSpread, spreads: list[SeenSpread]) -> SeenSpread:
        """Looks at a doubtful spread again, turned. A look without doubts stands if another found the same cards."""
        looks = [first]
        for turn, view in _SECOND_LOOKS:
            again = self._look_turned(doubled, first, turn, view)
            if again and not any(again.takes_cards_of(other) for other in spreads if other is not first):
                if any(card.by_pattern for card in again.cards):
                    return SeenSpread(again.cards, first.doubt)
                if again.doubt and _owners(again) == _owners(first):
                    return first
                looks.append(again)
            for look in looks:
                if not look.doubt and sum(_owners(other) == _owners(look) for other in looks) > max(1, len(looks) / 2):
                    return look
        best = max(looks, key=lambda look: (sum(_owners(other) == _owners(look) for other in looks), not look.doubt))
        return best if best.doubt else SeenSpread(best.cards, first.doubt)

    def _look_turned(self, doubled: Image, spread: SeenSpread, turn: float, view: View) -> SeenSpread | None:
        shows = np.vstack([card.shows for card in spread.cards]).astype(np.float32)
        # Turned from its own long side, so that the cut is small and the cards meet the pixels at a new angle.
        angle = np.radians(cv2.minAreaRect(shows)[2]) + turn
        axes = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
        low, high = (shows @ axes.T).min(0) - CARD_WIDTH / 2, (shows @ axes.T).max(0) + CARD_WIDTH / 2
        warp = np.vstack([np.column_stack([axes, -low]), (0, 0, 1)])
        onto = np.column_stack([axes, -2 * low + (axes.sum(1) - 1) / 2])
        size = (2 * np.ceil(high - low)).astype(int).tolist()
        cut = cv2.warpAffine(doubled, onto, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        maps = self._maps(cut, (view,))
        found = [one.mapped(np.linalg.inv(warp)) for one in self._spreads(Mender(cut, maps, self._fitter), maps)]
        same = [one for one in found if _share_within(one, spread) > 0.5]
        return same[0] if len(same) == 1 and _share_within(spread, same[0]) > 0.7 else None


def _is_worth_another_look(spread: SeenSpread) -> bool:
    """Where the pattern shows edges that the network can't see, asking the network again would only hide that."""
    return spread.doubt is not None and not any(card.by_pattern for card in spread.cards)


def _owners(spread: SeenSpread) -> list[str]:
    return sorted(card.owner or "" for card in spread.cards)


def _share_within(spread: SeenSpread, other: SeenSpread) -> float:
    shows = np.vstack([card.shows for card in spread.cards])
    return float(np.any([within(shows, card.corners) for card in other.cards], axis=0).mean())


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


def _doubted_if_cut_off(spread: SeenSpread, image: Image, card_width: float) -> SeenSpread:
    points, margin = np.vstack([card.shows for card in spread.cards]), card_width * STRIDE / CARD_WIDTH * 0.75
    inside = points.min() > margin and (points.max(0) < np.array(image.shape[1::-1]) - margin).all()
    return spread if inside else SeenSpread(spread.cards, CUT_OFF)
