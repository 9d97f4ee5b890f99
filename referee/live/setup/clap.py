"""Measures how far the picture lags behind the sound, from a few claps over the table.

A clap is a sudden sound, and hands that were moving fast and have stopped. The lag is the shift that lines these up.
"""

import threading
from collections import deque

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d

from referee.arrays import Array
from referee.capture.frames import Frame
from referee.capture.sound import RATE_HZ, Sound, cut

CLAPS = 3
LONGEST_WAIT_S = 20.0

_LAGS_S = np.arange(-0.4, 2.5, 0.01)  # a network camera may be two seconds behind
_WIDTH_PX, _NOISE = 160, 12  # the second is in grey levels
_STEP_S = 0.005
_LEAST_RISE, _APART_S = 10.0, 0.4  # a clap is so many times louder than the moment before it
_BRAKING_S = 0.1
_LEAST_STOP = 0.3  # the share of the fastest movement that must cease at each clap
_SAME_LAG_S, _RIVAL = 0.2, 0.8


class ClapCheck:
    """Compares frames and sound that are on one clock. Any thread may add them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[float, Array] | None = None
        self._movement: list[tuple[float, float]] = []  # a time, and how much of the picture changed in a second
        self._sounds: deque[Sound] = deque()

    def see(self, frame: Frame) -> None:
        """Measures how much has moved since the last frame."""
        picture = frame.gray(_WIDTH_PX)
        with self._lock:
            if self._last and self._last[1].shape == picture.shape and frame.t > self._last[0]:
                change = np.maximum(cv2.absdiff(picture, self._last[1]), _NOISE).mean() - _NOISE
                self._movement.append(((frame.t + self._last[0]) / 2, float(change / (frame.t - self._last[0]))))
            self._last = frame.t, picture

    def hear(self, sound: Sound) -> None:
        """Keeps the next stretch of sound."""
        with self._lock:
            self._sounds.append(sound)

    def claps_s(self) -> Array:
        """Returns the times of the latest sudden sounds, up to `CLAPS` of them."""
        with self._lock:
            sound = cut(self._sounds, -np.inf, np.inf)
        size, before = round(_STEP_S * RATE_HZ), round(_BRAKING_S / _STEP_S)
        if sound is None or len(sound.samples) < 2 * before * size:
            return np.zeros(0)
        loudness = sound.samples[: len(sound.samples) // size * size].reshape(-1, size).std(1)
        loudest_nearby = maximum_filter1d(loudness, 2 * round(_APART_S / _STEP_S) - 1)
        peaks = np.flatnonzero((loudness == loudest_nearby) & (loudness > loudness.max() / 4))
        sudden = [
            at for at in peaks[peaks > before] if loudness[at] > _LEAST_RISE * np.median(loudness[at - before : at])
        ]
        return np.asarray(sound.t + _STEP_S * np.array(sudden[-CLAPS:]))

    def lag_s(self) -> float | None:
        """Returns by how much the picture is later than the sound, or None unless one lag fits every clap."""
        claps_s = self.claps_s()
        with self._lock:
            times_s, movement = np.array(self._movement).reshape(-1, 2).T
        if len(claps_s) < CLAPS or not movement.any() or times_s[-1] < claps_s[-1] + _LAGS_S[-1]:
            return None
        seen_s = (claps_s + _LAGS_S[:, None])[..., None]
        braking_s = np.linspace(0, _BRAKING_S, 10)
        before, after = (np.interp(seen_s + way * braking_s, times_s, movement).mean(2) for way in (-1, 1))
        fit = (before - after).min(1)
        lag_s = _LAGS_S[fit.argmax()]
        is_alone = fit[np.abs(_LAGS_S - lag_s) > _SAME_LAG_S].max() < _RIVAL * fit.max()
        return round(float(lag_s), 2) if is_alone and fit.max() > _LEAST_STOP * before.max(0).min() else None
