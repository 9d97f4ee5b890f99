"""Fits the table's plane to the corners of cards: the view in which they are rectangles of one size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import least_squares

from referee.arrays import Array
from referee.vision import geometry

_CORNER_NOISE = 0.04  # of a side's length; larger errors count for less and less
# Few cards should not be believed about a tilt: the pulls toward no stretch, no lean and a poker card's shape.
_PRIORS = np.array([0.06, 0.06, 0.08, 0.08, 0.3])
_LIMITS = np.array([0.6, 0.6, 1.6, 1.6, 0.12])


@dataclass(frozen=True, eq=False)
class Plane:
    """Maps pixels to places on the table, in card widths from the middle of the picture and along its axes."""

    warp: Array  # (3, 3), from pixels to the table
    size_wh: tuple[int, int]

    @classmethod
    def overhead(cls, card_width_px: float, size_wh: tuple[int, int]) -> "Plane":
        """Returns the plane of a camera that looks straight down."""
        width, height = size_wh
        return cls(np.array([(1, 0, -width / 2), (0, 1, -height / 2), (0, 0, card_width_px)]), size_wh)

    @classmethod
    def fit(cls, quads: Sequence[Array], size_wh: tuple[int, int]) -> "Plane":
        """Returns the plane that fits one or more cards' corners in pixels, each clockwise with a short side first."""
        centered = cls.overhead(max(size_wh) / 2, size_wh).warp
        corners = geometry.project(np.array(quads), centered)

        def log_widths(values: Array) -> Array:
            """Returns the logarithm of the width that each side and diagonal of each card implies."""
            flat, aspect = geometry.project(corners, _tilt(values)), geometry.ASPECT * np.exp(values[4])
            sides = np.linalg.norm(flat - np.roll(flat, -1, axis=1), axis=2) / (1, aspect, 1, aspect)
            diagonals = np.linalg.norm(flat[:, :2] - flat[:, 2:], axis=2) / np.hypot(1, aspect)
            return np.asarray(np.log(np.hstack([sides, diagonals]) + 1e-9).ravel())

        def residuals(values: Array) -> Array:
            widths = log_widths(values)
            return np.concatenate([widths - widths.mean(), _PRIORS * values])

        values = least_squares(
            residuals, np.zeros(5), bounds=(-_LIMITS, _LIMITS), loss="cauchy", f_scale=_CORNER_NOISE
        ).x
        width = np.exp(np.median(log_widths(values)))
        return cls(np.diag([1, 1, width]) @ _tilt(values) @ centered, size_wh)

    @cached_property
    def unwarp(self) -> Array:
        """Returns the homography from the table to pixels."""
        return np.asarray(np.linalg.inv(self.warp))

    def to_table(self, pixels: Array) -> Array:
        """Returns the places on the table of these pixels."""
        return geometry.project(np.asarray(pixels), self.warp)

    def to_picture(self, places: Array) -> Array:
        """Returns the pixels of these places on the table."""
        return geometry.project(np.asarray(places), self.unwarp)

    def card_width_px(self, pixel: Array | tuple[float, float] | None = None) -> float:
        """Returns the width of a card at this pixel, or in the middle, averaged over the ways it may be turned."""
        return float(np.sqrt(self._pixels_per_width(pixel).prod()))

    @property
    def tilt_deg(self) -> float:
        """Returns how far the camera leans from straight down."""
        most, least = self._pixels_per_width(None)
        return float(np.degrees(np.arccos(least / most)))

    def _pixels_per_width(self, pixel: Array | tuple[float, float] | None) -> Array:
        place = np.zeros(2) if pixel is None else self.to_table(np.array(pixel, float))
        around = self.to_picture(place + np.array([(0, 0), (0.01, 0), (0, 0.01)]))
        return np.asarray(np.linalg.svd((around[1:] - around[0]) / 0.01, compute_uv=False))


def _tilt(values: Array) -> Array:
    stretch, shear, lean_x, lean_y = values[:4]
    return np.array([(1 + stretch, shear, 0), (shear, 1 - stretch, 0), (lean_x, lean_y, 1)])
