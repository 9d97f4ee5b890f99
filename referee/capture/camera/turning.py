"""Turns frames back to the way round that they had at set-up, if the phone was put back end for end.

Any other turn changes what is in view, and can only be reported.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from referee.arrays import Array
from referee.capture.frames import Frame

_MINIATURE_PX = 480
_CHECK_EVERY_S = 1.0
_FEWEST_MATCHES = 25  # unrelated views of tables agree on up to about ten
_CLEARLY_BEST = 0.8  # Lowe's ratio
_AMPLE_MATCHES = 100  # with fewer, the table has changed enough to be remembered anew
_FORGET_AFTER_CHECKS = 60  # by then the phone is not on its way back: it shows another view
_ASKEW_DEG = 20  # half of the angle between neighbors at a table of nine


class _Features(NamedTuple):
    points: Sequence[cv2.KeyPoint]
    descriptors: Array


class TurnWatch:
    """Follows how far the picture has turned since `anchor`, by matching its features with an earlier frame's."""

    def __init__(self, upside_down: bool = False, on_half_turn: Callable[[bool], None] = lambda _: None) -> None:
        self.anchored = False
        self._upside_down, self._on_half_turn = upside_down, on_half_turn
        self._known: _Features | None = None
        self._known_deg = self._now_deg = 180.0 * upside_down
        self._checked_at, self._unmatched = -math.inf, 0

    @property
    def askew(self) -> bool:
        """Returns whether the picture has turned by an angle that a half turn can't undo."""
        return abs(math.remainder(self._now_deg, 180)) > _ASKEW_DEG

    def anchor(self) -> None:
        """Notes that the seats fit the picture as it is now returned."""
        self.anchored, self._known = True, None
        self._known_deg = self._now_deg = 180.0 * self._upside_down

    def corrected(self, frame: Frame) -> Frame:
        """Returns the frame, given a half turn if it needs one."""
        if self.anchored and frame.t - self._checked_at >= _CHECK_EVERY_S:
            self._checked_at = frame.t
            self._measure_turn(frame.gray(_MINIATURE_PX))
        return Frame.from_rgb(cv2.flip(frame.rgb(), -1), frame.t) if self._upside_down else frame

    def _measure_turn(self, view: Array) -> None:
        seen = _Features(*cv2.ORB.create(fastThreshold=10).detectAndCompute(view.astype(np.uint8), None))
        if len(seen.points) < _FEWEST_MATCHES:
            return
        turn_deg, matches = _turn(self._known, seen) if self._known else (0.0, 0)
        if matches >= _FEWEST_MATCHES:
            self._now_deg, self._unmatched = self._known_deg + turn_deg, 0
        elif self._known and self._unmatched < _FORGET_AFTER_CHECKS:
            self._unmatched += 1
            return
        if matches < _AMPLE_MATCHES:
            self._known, self._known_deg, self._unmatched = seen, self._now_deg, 0
        upside_down = abs(math.remainder(self._now_deg, 360)) > 90
        if upside_down != self._upside_down and not self.askew:
            self._upside_down = upside_down
            self._on_half_turn(upside_down)


def _turn(before: _Features, after: _Features) -> tuple[float, int]:
    """Returns the turn in degrees that most matched features agree on, and how many do."""
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(before.descriptors, after.descriptors, k=2)
    # Two features that both look like one would agree on shrinking the picture to a point.
    matches = {
        best.trainIdx: best.queryIdx for best, second in pairs if best.distance < _CLEARLY_BEST * second.distance
    }
    if len(matches) < _FEWEST_MATCHES:
        return 0.0, 0
    start = np.array([before.points[index].pt for index in matches.values()])
    warp, agree = cv2.estimateAffinePartial2D(start, np.array([after.points[index].pt for index in matches]))
    return (0.0, 0) if warp is None else (math.degrees(math.atan2(warp[1, 0], warp[0, 0])), int(agree.sum()))
