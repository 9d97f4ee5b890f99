"""Defines a frame: a timed picture that converts only the pixels that are asked for.

Decoders give YUV planes, and turning a whole 1080p frame into RGB costs more than decoding it did. Most frames are
looked at only in miniature and around one or two piles, so a frame keeps its planes and converts on demand.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

import cv2
import numpy as np

from referee.arrays import Array, Image

Size: TypeAlias = tuple[int, int]  # width, height
Standard: TypeAlias = Literal["bt601", "bt709", "bt2020"]

_RED_AND_BLUE_WEIGHTS = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}


@dataclass(frozen=True)
class Colours:
    """Says how YUV values stand for colours."""

    standard: Standard = "bt601"
    full_range: bool = False


class Frame(ABC):
    """Holds an upright picture and its time in seconds.

    The arrays that it returns are shared: copy one to draw on it.
    """

    def __init__(self, t: float, size_wh: Size) -> None:
        self.t = t
        self.size_wh = size_wh
        self._smalls: dict[int, Image] = {}
        self._grays: dict[int, Array] = {}

    @staticmethod
    def from_rgb(image: Image, t: float = 0.0) -> "Frame":
        """Returns a frame that wraps an RGB image."""
        return RgbFrame(image, t)

    def rgb(self) -> Image:
        """Returns the whole picture at full size."""
        return self.small(self.size_wh[0])

    def small(self, width: int) -> Image:
        """Returns the whole picture `width` pixels wide, most cheaply at a half, quarter or eighth of its size."""
        if width not in self._smalls:
            self._smalls[width] = self._rgb_at(self._size_at(width))
        return self._smalls[width]

    def gray(self, width: int) -> Array:
        """Returns the brightness, `width` pixels wide, as (height, width) uint8. It is much cheaper than colour."""
        if width not in self._grays:
            self._grays[width] = self._gray_at(self._size_at(width))
        return self._grays[width]

    def region(self, x0: int, y0: int, x1: int, y1: int) -> Image:
        """Returns `rgb()[y0:y1, x0:x1]`, with the bounds clamped, and converts only those pixels."""
        width, height = self.size_wh
        x0, x1 = (min(max(int(x), 0), width) for x in (x0, x1))
        y0, y1 = (min(max(int(y), 0), height) for y in (y0, y1))
        if x1 <= x0 or y1 <= y0:
            return np.zeros((max(y1 - y0, 0), max(x1 - x0, 0), 3), np.uint8)
        if (whole := self._smalls.get(width)) is not None:
            return whole[y0:y1, x0:x1]
        return self._rgb_within(x0, y0, x1, y1)

    @abstractmethod
    def at(self, t: float) -> "Frame":
        """Returns the same picture with another time."""

    @abstractmethod
    def flipped(self) -> "Frame":
        """Returns the picture with left and right exchanged."""

    @abstractmethod
    def planes(self, size_wh: Size) -> tuple[Array, Array, Array]:
        """Returns Y, U and V for an encoder, as 4:2:0 in the default `Colours`. The sides of `size_wh` must be even."""

    @abstractmethod
    def _rgb_at(self, size_wh: Size) -> Image: ...

    @abstractmethod
    def _gray_at(self, size_wh: Size) -> Array: ...

    @abstractmethod
    def _rgb_within(self, x0: int, y0: int, x1: int, y1: int) -> Image: ...

    def _size_at(self, width: int) -> Size:
        return width, max(1, round(self.size_wh[1] * width / self.size_wh[0]))


class RgbFrame(Frame):
    """Implements a frame that is held as an RGB image."""

    def __init__(self, image: Image, t: float) -> None:
        super().__init__(t, (image.shape[1], image.shape[0]))
        self._image = image
        self._pyramid = _Pyramid(image)

    def at(self, t: float) -> Frame:
        return RgbFrame(self._image, t)

    def flipped(self) -> Frame:
        return RgbFrame(cv2.flip(self._image, 1), self.t)

    def planes(self, size_wh: Size) -> tuple[Array, Array, Array]:
        return _planes_of(self._rgb_at(size_wh))

    def _rgb_at(self, size_wh: Size) -> Image:
        return self._pyramid.at(size_wh)

    def _gray_at(self, size_wh: Size) -> Array:
        return cv2.cvtColor(self.small(size_wh[0]), cv2.COLOR_RGB2GRAY)

    def _rgb_within(self, x0: int, y0: int, x1: int, y1: int) -> Image:
        return self._image[y0:y1, x0:x1]


class YuvFrame(Frame):
    """Implements a frame that is held as 4:2:0 planes, as they leave a decoder."""

    def __init__(self, y: Array, u: Array, v: Array, colours: Colours, t: float) -> None:
        super().__init__(t, (y.shape[1], y.shape[0]))
        self._y, self._u, self._v = y, u, v
        self._colours = colours
        self._pyramids = _Pyramid(y), _Pyramid(u), _Pyramid(v)

    def at(self, t: float) -> Frame:
        return YuvFrame(self._y, self._u, self._v, self._colours, t)

    def flipped(self) -> Frame:
        return YuvFrame(cv2.flip(self._y, 1), cv2.flip(self._u, 1), cv2.flip(self._v, 1), self._colours, self.t)

    def planes(self, size_wh: Size) -> tuple[Array, Array, Array]:
        half = size_wh[0] // 2, size_wh[1] // 2
        y, u, v = self._pyramids[0].at(size_wh), self._pyramids[1].at(half), self._pyramids[2].at(half)
        if self._colours == Colours():
            return y, u, v
        # Chroma converts at its own size. Luma is only brought into range: the standards' weights differ by little.
        samples = cv2.merge([self._pyramids[0].at(half), u, v])
        _, u, v = cv2.split(cv2.transform(samples, _to_default_yuv(self._colours)))
        return cv2.convertScaleAbs(y, alpha=219 / 255, beta=16) if self._colours.full_range else y, u, v

    def _rgb_at(self, size_wh: Size) -> Image:
        return cv2.transform(cv2.merge([pyramid.at(size_wh) for pyramid in self._pyramids]), _to_rgb(self._colours))

    def _gray_at(self, size_wh: Size) -> Array:
        y = self._pyramids[0].at(size_wh)
        return y if self._colours.full_range else cv2.addWeighted(y, 255 / 219, y, 0, -16 * 255 / 219)

    def _rgb_within(self, x0: int, y0: int, x1: int, y1: int) -> Image:
        # One more chroma sample all round, so that the edge is interpolated as it is in the whole picture.
        left, top = max(x0 // 2 - 1, 0), max(y0 // 2 - 1, 0)
        around = np.s_[top : y1 // 2 + 2, left : x1 // 2 + 2]
        inside = np.s_[y0 - 2 * top : y1 - 2 * top, x0 - 2 * left : x1 - 2 * left]
        u, v = (cv2.resize(plane[around], None, fx=2, fy=2)[inside] for plane in (self._u, self._v))
        return cv2.transform(cv2.merge([self._y[y0:y1, x0:x1], u, v]), _to_rgb(self._colours))


class _Pyramid:
    """Shrinks by halves and keeps the steps: halving is several times faster than any other averaging resize."""

    def __init__(self, full: Array) -> None:
        self._levels = {0: full}  # a dict, so that two threads that halve at once do no harm

    def at(self, size_wh: Size) -> Array:
        depth, level = 0, self._levels[0]
        while level.shape[1] >= 2 * size_wh[0] and level.shape[0] >= 2 * size_wh[1] - 1 and level.shape[0] > 1:
            depth += 1
            if depth not in self._levels:
                height, width = level.shape[0] // 2, level.shape[1] // 2
                even = level[: 2 * height, : 2 * width]
                self._levels[depth] = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
            level = self._levels[depth]
        return level if level.shape[1::-1] == size_wh else cv2.resize(level, size_wh)


def fit(size_wh: Size, longest: int) -> Size:
    """Returns the size shrunk, never enlarged, to `longest` on its long side, with the even sides that H.264 needs."""
    scale = min(1.0, longest / max(size_wh))
    return max(2, round(size_wh[0] * scale) // 2 * 2), max(2, round(size_wh[1] * scale) // 2 * 2)


def _planes_of(image: Image) -> tuple[Array, Array, Array]:
    height, width = image.shape[:2]
    packed = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420)
    u, v = packed[height:].reshape(2, height // 2, width // 2)
    return packed[:height], u, v


@cache
def _to_rgb(colours: Colours) -> Array:
    """Returns the (3, 4) affine map from YUV to RGB."""
    red, blue = _RED_AND_BLUE_WEIGHTS[colours.standard]
    green = 1 - red - blue
    mix = np.array(
        [
            [1, 0, 2 * (1 - red)],
            [1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green],
            [1, 2 * (1 - blue), 0],
        ]
    )
    gain, black = ((1.0, 1.0, 1.0), 0) if colours.full_range else ((255 / 219, 255 / 224, 255 / 224), 16)
    mix = mix * gain
    return np.column_stack([mix, -mix @ (black, 128, 128)])


@cache
def _to_default_yuv(colours: Colours) -> Array:
    source, target = (np.vstack([_to_rgb(each), (0, 0, 0, 1)]) for each in (colours, Colours()))
    return np.asarray(np.linalg.inv(target) @ source)[:3]
