"""Follows a stream of sound, and reports each voice that rises above the talk of the last half minute."""

import math

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from referee.arrays import Array
from referee.capture.sound import RATE_HZ, Sound
from referee.hearing.shouts import Deaf, Heard, Shout
from referee.hearing.voicing import HOP, WINDOW, voiced_levels_db

_STEP_S = HOP / RATE_HZ
# The next four lines are in steps, of which there are a hundred in a second.
_SMOOTHED = 13  # a median over so many drops a click, bridges a consonant, and leaves an onset where it is
_BEFORE, _RISE, _AFTER = 30, 10, 45  # an onset is judged from so long before it, past its rise, to so long after
_APART, _WORD = 35, 60  # the least time between two shouts, and the length of a word
_TALK, _LEAST_TALK = 3000, 100  # how much sound the level of the talk is taken from, at most and at least

_TALK_PERCENTILE = 80  # of the words' peaks
_LEAST_RISE_DB, _LEAST_OVER_TALK_DB = 3.0, 0.0
_VOWEL_DB, _FOOT_DB = 6.0, 15.0  # below the peak
_CONSONANT_S = 0.04  # a word begins about so long before its voice is heard
_LEAST_ONSET_ERROR_S = 0.04
_BREAK_S = 0.15  # a smaller jump in the stream's time is only its clock being corrected
_LONGEST_DEAF_S = 1e6  # stands for all the time before the first sound


class Listener:
    """Reports a shout about half a second after it began. It holds no more sound than one window's."""

    def __init__(self) -> None:
        self._unused: Array = np.zeros(0, np.float32)
        self._levels_db: Array = np.zeros(0)
        self._next = _LEAST_TALK  # the first level that has not been tried as an onset
        self._until_s = -math.inf

    def hear(self, sound: Sound) -> list[Heard]:
        """Returns what has been heard since the last call. Sound with the referee's own voice in it is passed over."""
        if sound.has_own_voice:
            return []
        heard: list[Heard] = []
        if abs(sound.t - self._until_s) > _BREAK_S:
            self._unused, self._next = self._unused[:0], max(len(self._levels_db) + _BEFORE, _LEAST_TALK)
            since_s = max(min(self._until_s, sound.t) - _AFTER * _STEP_S, sound.t - _LONGEST_DEAF_S)
            heard.append(Deaf(since_s, sound.t + (self._next - len(self._levels_db)) * _STEP_S))
        samples = np.concatenate([self._unused, sound.samples])
        levels_db = voiced_levels_db(samples)
        self._unused, self._until_s = samples[len(levels_db) * HOP :], sound.end_s
        self._levels_db = np.concatenate([self._levels_db, levels_db])
        first_s = sound.end_s - (len(self._unused) - WINDOW / 2) / RATE_HZ - len(self._levels_db) * _STEP_S
        heard += self._shouts(first_s, sound.sync_error_s)
        old = max(len(self._levels_db) - _TALK, 0)
        self._levels_db, self._next = self._levels_db[old:], self._next - old
        return heard

    def _shouts(self, first_s: float, sync_error_s: float) -> list[Shout]:
        """Returns the shouts that can now be judged. `first_s` is the time of the first level."""
        last, shouts = len(self._levels_db) - _AFTER - _SMOOTHED // 2, []
        if self._next >= last:
            return []
        levels_db = median_filter(self._levels_db, _SMOOTHED, mode="nearest")
        talk_db = float(np.percentile(maximum_filter1d(levels_db[: self._next], _WORD), _TALK_PERCENTILE))
        for at in self._next + np.flatnonzero(levels_db[self._next : last] > talk_db + _LEAST_OVER_TALK_DB):
            before_db = levels_db[at - _BEFORE : at - _RISE].max()
            if at >= self._next and levels_db[at] > before_db + _LEAST_RISE_DB:
                around_db = levels_db[at - _RISE : at + _AFTER]
                foot, vowel = _onset(around_db, before_db, talk_db)
                began_s = first_s + (at - _RISE + (foot + vowel) / 2) * _STEP_S - _CONSONANT_S
                error_s = math.hypot(_LEAST_ONSET_ERROR_S, (vowel - foot) * _STEP_S / 2)
                figures = began_s, error_s, sync_error_s, around_db.max(), around_db.max() - talk_db
                shouts.append(Shout(*(round(float(figure), 3) for figure in figures)))
                self._next = int(at) - _RISE + vowel + _APART
        self._next = max(self._next, last)
        return shouts


def _onset(levels_db: Array, before_db: float, talk_db: float) -> tuple[int, int]:
    """Returns where the rise to the loudest level begins, and where it is nearly complete."""
    peak_db = levels_db.max()
    foot_db = min(max(peak_db - _FOOT_DB, before_db + _LEAST_RISE_DB, talk_db), peak_db - _LEAST_RISE_DB)
    return int(np.argmax(levels_db > foot_db)), int(np.argmax(levels_db > max(peak_db - _VOWEL_DB, foot_db)))
