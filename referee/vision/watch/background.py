"""Keeps a background model of the table, and maps what is moving and what has changed since it was last read.

Nothing here decides whether a card is there.
"""

from collections import deque
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np

from referee.arrays import Array
from referee.capture.frames import Frame
from referee.vision.people.planes import LOG_OF
from referee.vision.sightings import FrameTime

CELL_PX = 4  # the colour picture has one pixel for this many of the grey one, each way
_GREY_PX = 480  # on the long side
_LOG_OF = LOG_OF.astype(np.uint8)
_DIFFERS, _GREY_DIFFERS = 15, 10  # in the units of LOG_OF, for a colour and for a pixel of the grey picture
_RELIT = 40  # in those units: a third more light, or less
_BACKGROUND_STEP = 2  # in those units a frame, so that the background is a running median of the last few seconds
_HISTORY = 40  # frames of the colour picture
_FOREARM = 3.5  # card widths
_SQUARE = np.ones((3, 3), np.uint8)

MapPixel: TypeAlias = complex  # x + yj, in the grey picture


class Snapshot(NamedTuple):
    """Holds one frame's colour picture, and the background model as it was then."""

    t: FrameTime
    colour: Array
    background: Array


class Shares(NamedTuple):
    """Gives, for each of some squares, the share of its pixels that differ from an earlier picture."""

    moving: Array  # from the last frame
    unread: Array  # from when the square was last scanned
    covered: Array  # from when a card was last read in it


def grey_width(size_wh: tuple[int, int]) -> int:
    """Returns the width in pixels of the grey picture for frames of this size."""
    return max(1, min(size_wh[0], round(_GREY_PX * size_wh[0] / max(size_wh))))


def window(middle: complex, radius: float) -> tuple[slice, slice]:
    """Returns the rows and the columns of the square about a position."""
    x, y = middle.real, middle.imag
    rows, columns = (slice(max(0, round(at - radius)), max(0, round(at + radius))) for at in (y, x))
    return rows, columns


class ChangeMap:
    """Compares each frame with the last one, with the background, and with what each place showed when it was read.

    Its pictures stay in the pixels of the frame that it began with, however the camera shakes.
    """

    def __init__(self, frame: Frame) -> None:
        self.t = frame.t
        self.is_relit = False  # the light or the scene has changed too much to be compared with the background
        self._grey, colour = self._shrunk(frame)
        self._scanned, self._read = self._grey.copy(), self._grey + 128  # no card has been read yet
        self._tolerance = self._tolerance_of(self._grey)
        self._moving = self._unread = np.zeros_like(self._grey)
        self._moved_at = np.full(colour.shape[:2], -np.inf, np.float32)
        self._first, self._to_map = colour, np.eye(3)
        self.history = deque([Snapshot(frame.t, colour, colour)], maxlen=_HISTORY)

    def inherit(self, earlier: "ChangeMap", now_to_earlier: Array | None) -> None:
        """Takes over when each place last moved, so that a card which is just being laid is not taken to be lying."""
        warp = np.eye(3) if now_to_earlier is None else np.linalg.inv(_in_cells(now_to_earlier))
        cv2.warpPerspective(
            earlier._moved_at, warp, self.cells_wh, self._moved_at, cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT
        )

    @property
    def size_wh(self) -> tuple[int, int]:
        """Returns the size of the grey picture."""
        return self._grey.shape[1], self._grey.shape[0]

    @property
    def cells_wh(self) -> tuple[int, int]:
        """Returns the size of the colour picture, whose pixels are called cells."""
        return len(self._moved_at[0]), len(self._moved_at)

    def update(self, frame: Frame, to_map: Array | None) -> None:
        """Takes the next frame. `to_map` is the homography from its grey pixels, if the camera has moved."""
        (grey, colour), (_, before, background) = self._shrunk(frame), self.history[-1]
        self._to_map = np.eye(3) if to_map is None else to_map
        if to_map is not None:
            grey = _steadied(grey, to_map, self._grey)
            colour = _steadied(colour, _in_cells(to_map), background)
        light = _light(colour - background)
        colour -= light
        rows = cv2.resize(light[..., 1], (1, grey.shape[0]), interpolation=cv2.INTER_LINEAR)
        grey = cv2.subtract(grey, cv2.repeat(rows.round().astype(np.int16), 1, grey.shape[1]), dtype=cv2.CV_8U)
        self.t, self._tolerance = frame.t, self._tolerance_of(grey)
        self._moving, self._unread = self._differing(grey, self._grey), self._differing(grey, self._scanned)
        self._grey = grey
        self._moved_at[(self._cell_means(self._moving) > 0.2) | (_largest(colour - before) > 2 * _DIFFERS)] = frame.t
        background = background + np.clip(colour - background, -_BACKGROUND_STEP, _BACKGROUND_STEP)
        self.history.append(Snapshot(frame.t, colour, background))
        self.is_relit = bool(abs(light.mean()) > _RELIT)

    def shares(self, middles: Array, radius: float) -> Shares:
        """Returns how much of the square about each of some pixels differs from the earlier pictures."""
        corners = np.array([middles.real, middles.imag]) + np.array([-radius, radius])[:, None, None]
        (x0, y0), (x1, y1) = np.clip(corners.round(), 0, np.array(self.size_wh)[:, None]).astype(int)
        areas = 255 * np.maximum(1, (x1 - x0) * (y1 - y0))
        sums = map(cv2.integral, (self._moving, self._unread, self._differing(self._grey, self._read)))
        return Shares(*((one[y1, x1] - one[y0, x1] - one[y1, x0] + one[y0, x0]) / areas for one in sums))

    def new_card_scores(self, card_px: float, in_the_open: Array) -> Array:
        """Returns for each cell how like a newly laid card it looks, from 0 to 1: still, printed and unread.

        Where people sit, it must also stand out from the background. `in_the_open` marks the cells where they don't.
        """
        (_, colour, background), side = self.history[-1], (max(1, round(card_px / CELL_PX)),) * 2
        still, change = self._moved_at < self.t, _largest(colour - background)
        resting = cv2.blur((still & ((change > _DIFFERS) | in_the_open)).astype(np.float32), side)
        unread = cv2.blur(self._cell_means(self._unread) * still, side)
        printed = cv2.blur(self._cell_means(self._tolerance) * 255 - _GREY_DIFFERS, side)
        for evidence, half in ((cv2.blur(change, side), _DIFFERS / 3), (unread, 0.06), (np.maximum(printed, 0), 2)):
            resting *= evidence / (evidence + half)
        return cv2.blur(resting, side)

    def foreground(self) -> Array:
        """Returns the cells that differ from the background, which are mostly people."""
        _, colour, background = self.history[-1]
        return np.asarray(_largest(colour - background) > _DIFFERS)

    def moved_within(self, seconds: float) -> Array:
        """Returns 1 for each cell of the last frame, as the camera now points, in which something has moved lately."""
        moved, flags = (self._moved_at > self.t - seconds).view(np.uint8), cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
        return cv2.warpPerspective(moved, _in_cells(self._to_map), self.cells_wh, flags=flags)

    def still_since(self, middle: MapPixel, card_px: float) -> FrameTime | None:
        """Returns when half of a card's square last moved, or None if it never has."""
        times = np.sort(self._moved_at[window(middle / CELL_PX, max(1, 0.5 * card_px / CELL_PX))], axis=None)
        median = float(times[len(times) // 2]) if len(times) else -np.inf
        return median if median > -np.inf else None

    def disturbed_since(self, middle: MapPixel, card_px: float) -> FrameTime:
        """Returns since when a card's square has differed from the background, as far back as the history goes."""
        square, since = window(middle / CELL_PX, max(1, 0.7 * card_px / CELL_PX)), self.t
        for t, colour, background in reversed(self.history):
            if np.mean(np.abs(colour[square] - background[square]).max(-1, initial=0) > _DIFFERS) < 0.15:
                break
            since = t
        return since

    def side_touched(self, middle: MapPixel, card_px: float, since: FrameTime) -> complex:
        """Returns the mean direction, from a card, of the foreground that has been joined to it since a time."""
        middle, card_cells = middle / CELL_PX, card_px / CELL_PX
        square = window(middle, _FOREARM * card_cells)
        rows, columns = np.indices(self._moved_at.shape)[:, *square] + 0.5
        offsets = (columns + 1j * rows - middle) / card_cells
        distances, touching = np.abs(offsets), np.zeros(offsets.shape)
        for _, colour, background in (one for one in self.history if one.t >= since and offsets.size):
            foreground = (_largest(colour[square] - background[square]) > _DIFFERS) | (distances < 0.6)
            _, labels = cv2.connectedComponents(foreground.view(np.uint8))
            touching += (labels == labels.flat[distances.argmin()]) & (distances > 0.9) & (distances < _FOREARM)
        return complex((touching * offsets / (distances + 1e-9)).sum() / (touching.sum() + card_cells**2))

    def moved_share(self, middle: MapPixel, card_px: float, within_s: float) -> float:
        """Returns the share of a card and its surroundings that has moved lately."""
        recent = self._moved_at[window(middle / CELL_PX, 1.1 * card_px / CELL_PX)] > self.t - within_s
        return int(np.count_nonzero(recent)) / max(1, recent.size)

    def is_like_the_table(self, middle: MapPixel, card_px: float) -> bool:
        """Returns whether a card's square is unprinted, and has its first colour or one that is common around it."""
        inner, outer = (self._tolerance[window(middle, reach * card_px)] for reach in (0.4, 3))
        if not inner.size or inner.mean() > np.median(outer[::2, ::2]) + 3:
            return False
        _, colour, background = self.history[-1]
        square = window(middle / CELL_PX, max(1, 0.4 * card_px / CELL_PX))
        inside = colour[square].reshape(-1, 3)
        if len(inside) and np.abs(colour[square] - self._first[square]).mean() < _DIFFERS / 2:
            return True
        around = background[window(middle / CELL_PX, 3 * card_px / CELL_PX)].reshape(-1, 3)
        return bool(len(inside) and np.mean(np.abs(around - inside.mean(0)).max(1) < _DIFFERS) > 0.3)

    def mark_scanned(self, middle: MapPixel, radius: float) -> None:
        """Notes that a square was scanned, so that only later changes to it count as unread."""
        square = window(middle, radius)
        self._scanned[square] = self._grey[square]

    def mark_read(self, middle: MapPixel, card_px: float, is_clear: bool) -> None:
        """Notes that a card was read. One that nothing covers is part of the background from now on."""
        if is_clear:
            t, colour, background = self.history.pop()
            cells, background = window(middle / CELL_PX, 0.7 * card_px / CELL_PX), background.copy()
            background[cells] = colour[cells]
            self.history.append(Snapshot(t, colour, background))
        self.mark_scanned(middle, 0.65 * card_px)
        square = window(middle, 0.5 * card_px + 1)
        self._read[square] = self._grey[square]

    @staticmethod
    def _shrunk(frame: Frame) -> tuple[Array, Array]:
        width = grey_width(frame.size_wh)
        return cv2.LUT(frame.gray(width), _LOG_OF), cv2.LUT(frame.small(max(1, width // CELL_PX)), LOG_OF)

    @staticmethod
    def _tolerance_of(grey: Array) -> Array:
        """Returns how much each pixel may differ: more on an edge, where the least shake changes it."""
        return cv2.convertScaleAbs(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _SQUARE), alpha=0.3, beta=_GREY_DIFFERS)

    def _differing(self, one: Array, other: Array) -> Array:
        return cv2.compare(cv2.absdiff(one, other), self._tolerance, cv2.CMP_GT)

    def _cell_means(self, picture: Array) -> Array:
        half = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.resize(half, self._moved_at.shape[::-1]) / np.float32(255))


def _in_cells(warp: Array) -> Array:
    """Returns the homography between two colour pictures, given the one between their grey pictures."""
    return np.asarray(np.diag([1, 1, CELL_PX]) @ warp @ np.diag([CELL_PX, CELL_PX, 1]))


def _steadied(picture: Array, warp: Array, beyond: Array) -> Array:
    """Returns the picture warped, with `beyond` wherever it does not reach."""
    return cv2.warpPerspective(picture, warp, beyond.shape[1::-1], beyond.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def _largest(change: Array) -> Array:
    red, green, blue = cv2.split(np.abs(change))
    return cv2.max(cv2.max(red, green), blue)


def _light(change: Array) -> Array:
    """Returns the part of a change that is only light, for each row: exposure, white balance and a lamp's bands."""
    sample = change[::3, ::3].reshape(-1, 3)
    overall = np.partition(sample, len(sample) // 2, axis=0)[len(sample) // 2]
    rest = change[..., 1] - overall[1]
    trusted = np.abs(rest) < 2 * _DIFFERS
    return np.asarray(overall + ((rest * trusted).sum(1) / (trusted.sum(1) + 1))[:, None, None], np.float32)
