"""Holds the newest picture from the camera, for people to look at."""

import threading
import time

from referee.capture.frames import Frame
from referee.capture.photos import encode_jpeg
from referee.live.freeze import FreezeWatch
from referee.live.status import Rate

_FRESH_S = 1 / 15
_WIDTHS = (240, 480, 960, 1920)  # halvings of 1080p, which are the cheapest to make


class Viewfinder:
    """Encodes the newest frame only when asked, and once for all who ask, so more viewers cost no more."""

    def __init__(self) -> None:
        self.frame: Frame | None = None
        self.rate = Rate()
        self.freeze = FreezeWatch()
        self._lock = threading.Lock()
        self._encoded: dict[int, tuple[Frame, float, bytes]] = {}

    def show(self, frame: Frame) -> None:
        """Takes the camera's newest frame."""
        self.frame = frame
        self.rate.tick()

    def jpeg(self, width: int) -> bytes | None:
        """Returns the picture at least `width` pixels wide, if the camera's is."""
        with self._lock:
            if (frame := self.frame) is None:
                return None
            width = min(next((each for each in _WIDTHS if each >= width), _WIDTHS[-1]), frame.size_wh[0])
            held = self._encoded.get(width)
            if held is None or (held[0] is not frame and time.monotonic() - held[1] >= _FRESH_S):
                held = self._encoded[width] = frame, time.monotonic(), encode_jpeg(frame.small(width), 75)
            return held[2]
