"""Finds a hand on a table of nearly its own colour, such as pale wood, by a slight but even change of tint."""

import cv2
import numpy as np

from referee.arrays import Array

# In the steps of light.logarithm.
_REDDER, _REDDEST = 3.0, 30.0  # than blue, as skin is; it shows plainly on a table that is redder still
_LEAST_TINT, _MOST_TINT, _ABOVE_NOISE = 1.7, 2.4, 4.0
_SHADOW_TINT = 0.6  # a shadow is tinted by up to this share of its depth
_CALM_AFTER = 1.5  # seconds
_SQUARE, _WIDE_SQUARE = np.ones((3, 3), np.uint8), np.ones((9, 9), np.uint8)


class SkinFinder:
    def __init__(self) -> None:
        self._restless_at = -np.inf

    def find(self, now: Array, table: Array, t: float, bumped: bool) -> Array | None:
        """Where something as warm as skin has come. None on a table of another colour, or in a restless picture."""
        red, green, blue = table[:, ::9, ::9]
        if np.mean((red > blue + _REDDER) & (red < blue + _REDDEST) & (red > green)) < 0.5:
            return None
        red, green, blue = (cv2.blur(plane, (2, 2)) for plane in now - table)
        most, least = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
        tint = most - least
        enough = max(_LEAST_TINT, _ABOVE_NOISE * float(np.median(tint[::9, ::9])))
        if bumped or enough > _MOST_TINT:
            self._restless_at = t
        if t < self._restless_at + _CALM_AFTER:
            return None
        tint = (tint + _SHADOW_TINT * np.minimum(most, 0)) * (now[0] > now[2] + _REDDER)
        plainly = cv2.morphologyEx((tint > enough).view(np.uint8), cv2.MORPH_OPEN, _SQUARE)
        # A wrist between two such patches needs less.
        between = cv2.morphologyEx(plainly, cv2.MORPH_CLOSE, _WIDE_SQUARE) & (tint > enough / 3)
        return np.asarray(plainly | between).view(bool)
