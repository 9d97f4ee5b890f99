"""Notices that the camera itself has moved, and by how much."""

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.watch.observations import Shift

_REFRESH_SECONDS = 2.0
_MIN_LANDMARKS = 8
_SUSPICIOUS_SHARE = 0.35  # arms alone seldom disturb so many landmarks
_MIN_MOVE = 0.3  # pixels of the miniature


class Landmarks:
    """Corners on the table. They are followed only when many of them change at once."""

    def __init__(self) -> None:
        self._points: Array = np.zeros((0, 2), np.float32)
        self._chosen = -np.inf

    def shift(self, table: Array, now: Array, differs: Array, t: float) -> Shift | None:
        """How the miniature `table` must move to fit `now`, if it must. `differs` marks where they disagree."""
        if t - self._chosen > _REFRESH_SECONDS:
            found = cv2.goodFeaturesToTrack(_gray(table), 80, 0.02, 6)
            self._points = np.zeros((0, 2), np.float32) if found is None else found.reshape(-1, 2)
            self._chosen = t
        if len(self._points) < _MIN_LANDMARKS:
            return None
        x, y = self._points.astype(int).T
        if np.count_nonzero(differs[y, x]) < _SUSPICIOUS_SHARE * len(x):
            return None
        before, after = _gray(table), _gray(now)
        shift = self._follow(before, after, (0.0, 0.0))
        if shift is None:  # too far for optical flow by itself
            slide = cv2.phaseCorrelate(before.astype(np.float32), after.astype(np.float32))[0]
            shift = self._follow(before, after, (slide[0], slide[1]))
        places = self._points @ (1, 1j)
        if shift is None or np.abs(shift.turn * places + shift.slide - places).mean() < _MIN_MOVE:
            return None
        # A row of cards, or a checked cloth, also fits itself one repeat along.
        if cv2.norm(moved(before, shift), after, cv2.NORM_L1) >= cv2.norm(before, after, cv2.NORM_L1):
            return None
        self._chosen = -np.inf
        return shift

    def _follow(self, before: Array, after: Array, guess: tuple[float, float]) -> Shift | None:
        start = self._points + np.array(guess, np.float32)
        ends, found, _ = cv2.calcOpticalFlowPyrLK(
            before, after, self._points, start, winSize=(11, 11), maxLevel=2, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        kept = found.ravel() == 1
        if kept.sum() < _MIN_LANDMARKS:
            return None
        matrix, fits = cv2.estimateAffinePartial2D(self._points[kept], ends[kept], ransacReprojThreshold=0.7)
        if matrix is None:
            return None
        agreeing = self._points[kept][fits.ravel() == 1]
        if len(agreeing) < max(_MIN_LANDMARKS, 0.4 * len(self._points)):
            return None
        if np.ptp(agreeing, axis=0).max() < 0.3 * max(before.shape):  # one pile sliding, not the camera
            return None
        shift = Shift(complex(matrix[0, 0], matrix[1, 0]), complex(matrix[0, 2], matrix[1, 2]))
        return shift if 0.8 < abs(shift.turn) < 1.25 else None


def moved(picture: Array, shift: Shift) -> Array:
    turn, slide = complex(shift.turn), complex(shift.slide)
    matrix = np.array([(turn.real, -turn.imag, slide.real), (turn.imag, turn.real, slide.imag)])
    size = (picture.shape[1], picture.shape[0])
    return cv2.warpAffine(picture, matrix, size, borderMode=cv2.BORDER_REPLICATE)


def _gray(picture: Array) -> Array:
    return np.asarray(cv2.convertScaleAbs(picture[1]))  # green will do
