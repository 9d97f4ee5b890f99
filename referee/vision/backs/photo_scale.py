"""Measures the size of the cards in a photo and the tilt of its camera, and brings it to the size for counting."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision import geometry
from referee.vision.backs.checks import GOOD_FIT, Checked
from referee.vision.backs.enrol import Back
from referee.vision.backs.maps import CARD_WIDTH_PX, VIEWS, draw_maps, passes_for_a_face
from referee.vision.backs.reading import Read, read_roughly
from referee.vision.backs.ribbons import find_patches
from referee.vision.backs.scene import Picture
from referee.vision.backs.seen import PhotoFlaw
from referee.vision.backs.templates import Templates
from referee.vision.detections import Detection
from referee.vision.faces.finder import FaceFinder
from referee.vision.plane import Plane

FEW_CARDS = 2  # so short a spread gains little from being read at another size
_MOST_PIXELS = 2400 * 1800  # of the picture as it is counted: 46 cards by 35
_LONGEST_FLATTENED_PX = 2400
_NARROWEST_PX = 31  # of a card; strips of a narrower one can't be told apart
_CARDS_ACROSS = 2.2 * 1.4 ** np.arange(6)  # the sizes that are tried, along the picture's short side
_TINY_CARDS_ACROSS = 64  # along the long side: cards are looked for at this size only to say that they are too small
_ALIKE_LINES = (([0, 2], [1, 3]), ([1, 3], [2, 0]), ([0, 1], [2, 3]))  # as the corners that they join
_THUMBNAIL_WH = (26, 36)
_WORTH_RESIZING, _OVERSHOOT, _FAR_OFF = 0.08, 1.25, 0.78  # see RoughReading.other_widths_px
_MOST_RESIZINGS, _CLEARLY_BETTER = 2, 1.03
_WELL_EXPLAINED = 0.4  # the share of the cards' area; at the right size it is about 0.8
_SURE_BOX, _ENOUGH_BOXES = 0.85, 3
_FLAT, _WORTH_UNDOING = 0.02, 0.72  # a distortion that is only noise, and the share of one that a warp may leave
_ENROLLED = 0.75  # a box whose likeness is greater holds one whole enrolled back


@dataclass(frozen=True, eq=False)
class PhotoScale:
    """Says how large a photo's cards are, once it is seen from above."""

    card_width_px: float
    flat: Array | None = None  # the warp to a view from above, if the camera leaned
    middle: Array | None = None  # of the cards, in the photo's pixels


@dataclass(frozen=True, eq=False)
class RoughReading:
    """Holds a picture's patches as they read at one scale."""

    scale: PhotoScale
    warp: Array  # from the picture to the size for counting
    patches: list[Read]
    larger: float  # how much larger than the scale says the network thinks that the cards are

    @property
    def pixel_area(self) -> float:
        """Returns how many of the picture's own pixels make one at the size for counting."""
        return (self.scale.card_width_px / CARD_WIDTH_PX) ** 2

    @cached_property
    def explained(self) -> float:
        """Returns the area of the picture, in its own pixels, that shows the enrolled patterns."""
        return sum(one.explained_px for one in self._checked) * self.pixel_area

    @property
    def fits_badly(self) -> bool:
        """Says whether the enrolled patterns explain little of the cards that were found."""
        showing_px = sum(one.ways[0].showing_px.sum() for one in self._checked)
        return bool(self.explained < _WELL_EXPLAINED * showing_px * self.pixel_area)

    @cached_property
    def _checked(self) -> list[Checked]:
        return [Checked(*patch) for patch in self.patches]

    @property
    def other_widths_px(self) -> list[float]:
        """Returns the other widths that the cards may have."""
        if all(len(ways[0].best[0]) <= FEW_CARDS for _, ways in self.patches):
            return []
        # The network leans toward the size that it knows, so its suggestion is overshot.
        factors = [self.larger**_OVERSHOOT] * bool(abs(np.log(self.larger)) > _WORTH_RESIZING)
        # A row of far-off cards that lie side by side is as broad as one of nearer cards that lie end to end.
        ways = [ways[0] for _, ways in self.patches if len(ways[0].best[0]) > 1]
        factors += [_FAR_OFF] * bool(ways and all(abs(way.ribbon.slant.imag) > 0.9 for way in ways))
        return [self.scale.card_width_px * factor for factor in factors]


class Yardstick:
    """Measures pictures by the whole cards in them, or by the size at which the enrolled backs fit best."""

    def __init__(self, backs: list[Back]) -> None:
        self._finder, self._templates = FaceFinder(), Templates.of(backs)
        self.negative = any(passes_for_a_face(back.picture) for back in backs)  # see draw_maps
        self._patterns = np.array([_pattern(np.rot90(back.picture, turn).copy()) for back in backs for turn in (0, 2)])

    def measure(self, image: Image) -> PhotoScale | PhotoFlaw:
        """Returns the photo's scale, or why it can't be counted."""
        if whole := self._whole_cards(image):
            flat = _view_from_above(np.array([box.corners for box in whole]), (image.shape[1], image.shape[0]))
            middle = np.median([box.center for box in whole], axis=0)
            scale = PhotoScale(float(np.median([box.width for box in whole])), flat, middle)
        elif width := self._width_by_trial(image):
            scale = PhotoScale(width)
        else:
            tiny = self._finder.detect(image, max(max(image.shape[:2]) / _TINY_CARDS_ACROSS, 0.75 * _NARROWEST_PX))
            return PhotoFlaw.TOO_SMALL if any(self._is_enrolled(image, box) for box in tiny) else PhotoFlaw.NO_BACKS
        return scale if _is_countable(image, scale.card_width_px) else PhotoFlaw.TOO_SMALL

    def read_at(self, image: Image, scale: PhotoScale) -> RoughReading:
        """Returns the rough reading of a picture at one scale."""
        doubled, warp = _at_twice_counting_size(image, scale)
        picture = geometry.rescale(doubled, 0.5)
        if not (patches := find_patches(maps := draw_maps(picture, VIEWS, self.negative))):
            return RoughReading(scale, warp, [], 1)
        width = np.average([patch.width_px for patch in patches], weights=[patch.share.sum() for patch in patches])
        # It is surer of how the sizes vary across a picture than of their level.
        patches = [replace(patch, width_px=patch.width_px * CARD_WIDTH_PX / width) for patch in patches]
        read = read_roughly(Picture(picture, doubled, maps, patches), patches, self._templates)
        return RoughReading(scale, warp, read, width / CARD_WIDTH_PX)

    def read_photo(self, image: Image, scale: PhotoScale) -> RoughReading:
        """Returns the same as `resized`, but allows that a card's length may have been measured for its width."""
        first, narrower = self.resized(image, scale), PhotoScale(scale.card_width_px / geometry.ASPECT)
        if not (first.fits_badly and _is_countable(image, narrower.card_width_px)):
            return first
        return max(first, self.resized(image, narrower), key=lambda one: (not one.fits_badly, one.explained))

    def resized(self, image: Image, scale: PhotoScale) -> RoughReading:
        """Returns the rough reading at this scale, or at one that the network suggests if the backs fit it better."""
        best = self.read_at(image, scale)
        for _ in range(_MOST_RESIZINGS):
            others = [self.read_at(image, replace(scale, card_width_px=width)) for width in best.other_widths_px]
            if (better := _clearly_best(best, others)) is best:
                break
            best = better
        return best

    def _whole_cards(self, image: Image) -> list[Detection]:
        """Returns whole cards of one size. A strip or a run of backs can pass for one, so proven cards come first."""
        proven: list[Detection] = []
        likely: list[Detection] = []
        for some in self._finder.whole_cards(image):
            proven += [box for box in some if box.kind == "face" or self._is_enrolled(image, box)]
            likely += [box for box in some if box.score > _SURE_BOX]
            if sum(box.score > _SURE_BOX for box in proven) >= _ENOUGH_BOXES:
                break
        boxes = proven or likely * (len(likely) >= _ENOUGH_BOXES)
        if not boxes:
            return []
        # The detector is surest at the right size, and the boxes of real cards agree with each other.
        sizes, weights = np.log([box.width for box in boxes]), np.array([box.score**6 for box in boxes])
        usual = sizes[(np.exp(-(((sizes[:, None] - sizes) / 0.1) ** 2)) @ weights).argmax()]
        return [box for box, size in zip(boxes, sizes, strict=True) if abs(size - usual) < 0.28]

    def _is_enrolled(self, image: Image, box: Detection) -> bool:
        cut = geometry.cut_upright(image, box.corners, (geometry.UNIT_SQUARE + 0.5) * _THUMBNAIL_WH, _THUMBNAIL_WH)
        return bool((self._patterns @ _pattern(cut)).max() > _ENROLLED)

    def _width_by_trial(self, image: Image) -> float | None:
        """Returns the width of a card at the size at which the enrolled backs explain most of the photo."""
        widths = [width for width in min(image.shape[:2]) / _CARDS_ACROSS if _is_countable(image, width)]
        if not widths:
            return None
        best = max((self.read_at(image, PhotoScale(width)) for width in widths), key=lambda one: one.explained)
        read = (Checked(*patch) for patch in best.patches)  # a size that is somewhat out can make a spread surprising
        sizes = [one.ways[0].likeliest.appearances[:, 0] for one in read if one.is_spread or one.misfit < GOOD_FIT]
        return float(best.scale.card_width_px * np.exp(np.median(np.concatenate(sizes)))) if sizes else None


def _clearly_best(first: RoughReading, others: list[RoughReading]) -> RoughReading:
    """Returns the reading that explains most of the picture, which is the first unless another is clearly better."""
    better = [one for one in others if one.explained > _CLEARLY_BETTER * first.explained]
    return max(better, key=lambda one: one.explained, default=first)


def _view_from_above(cards: Array, size_wh: tuple[int, int]) -> Array | None:
    """Returns the warp that makes whole cards rectangles of their usual size, or None if they are few or lie flat."""
    if len(cards) < _ENOUGH_BOXES or _distortion(cards) < _FLAT:
        return None
    width = np.median([geometry.pose(corners)[1] for corners in cards])
    warp = np.diag([width, width, 1]) @ Plane.fit(list(cards), size_wh).warp
    return warp if _distortion(geometry.project(cards, warp)) < _WORTH_UNDOING * _distortion(cards) else None


def _distortion(cards: Array) -> float:
    """Returns how much the cards differ in the lengths of their short sides, long sides and diagonals."""
    lengths = np.log([np.linalg.norm(cards[:, one] - cards[:, other], axis=2).ravel() for one, other in _ALIKE_LINES])
    return float(np.sqrt(lengths.var(1).mean()))


def _is_countable(image: Image, card_width_px: float) -> bool:
    return card_width_px >= _NARROWEST_PX and image[..., 0].size * (CARD_WIDTH_PX / card_width_px) ** 2 <= _MOST_PIXELS


def _pattern(card: Image) -> Array:
    """Returns a card's pattern as a vector of length one, or of nearly nothing if it is plain."""
    small = cv2.resize(card, _THUMBNAIL_WH, interpolation=cv2.INTER_AREA).astype(np.float32)
    inside = cv2.GaussianBlur(small, (0, 0), 0.8)[2:-2, 2:-2]
    pattern = (inside - inside.mean((0, 1))).ravel()
    return np.asarray(pattern / (np.linalg.norm(pattern) + 30))


def _at_twice_counting_size(image: Image, scale: PhotoScale) -> tuple[Image, Array]:
    """Returns the picture from above, and the warp that takes the image to half of it."""
    zoom = CARD_WIDTH_PX / scale.card_width_px
    if scale.flat is None:
        size = np.maximum(np.multiply(image.shape[1::-1], zoom), 1).round()
        method = cv2.INTER_AREA if zoom < 0.4 else cv2.INTER_CUBIC
        doubled = cv2.resize(image, (2 * size).astype(int).tolist(), interpolation=method)
        return doubled, np.diag([*size / image.shape[1::-1], 1])
    warp = np.diag([zoom, zoom, 1]) @ scale.flat
    outline = geometry.project((geometry.UNIT_SQUARE + 0.5) * image.shape[1::-1], warp)
    size = np.clip(np.ptp(outline, axis=0), 1, _LONGEST_FLATTENED_PX).round()
    center = outline.mean(0) if scale.middle is None else geometry.project(scale.middle, warp)
    left, top = np.maximum(np.minimum(center - size / 2, outline.max(0) - size), outline.min(0))
    warp = np.array([(1, 0, -left), (0, 1, -top), (0, 0, 1)]) @ warp
    smaller = geometry.rescale(image, min(1, 2.5 * zoom))
    onto = np.diag([2, 2, 1]) @ warp @ np.diag([*np.divide(image.shape[1::-1], smaller.shape[1::-1]), 1])
    table, doubled_wh = np.median(smaller[::16, ::16], axis=(0, 1)).tolist(), (2 * size).astype(int).tolist()
    return cv2.warpPerspective(smaller, onto, doubled_wh, flags=cv2.INTER_CUBIC, borderValue=table), warp
