"""Says how the camera and the referee behind it are doing."""

import time
from collections import deque
from dataclasses import dataclass
from typing import Literal

from referee.capture.frames import Size


@dataclass(frozen=True)
class CameraStatus:
    """Describes the camera's feed, and how well the referee and the recorder keep up with it."""

    state: Literal["none", "opening", "live", "lost", "ended"] = "none"
    label: str = ""  # never holds a password
    size_wh: Size | None = None  # what actually arrives
    fps: float = 0.0
    format: str = ""
    refereed_fps: float = 0.0  # the frames that the referee looks at, which may be fewer than it is given
    behind_s: float = 0.0  # how much of the camera's picture still waits for the referee
    shedding: bool = False  # there is no room for more to wait, so pictures are being lost
    recording: bool = False
    mirrored: bool = False  # the picture arrives mirrored, and is being flipped back
    notices: tuple[str, ...] = ()


class Rate:
    """Counts events a second, over the last few seconds."""

    WINDOW_S = 4.0

    def __init__(self) -> None:
        self.total = 0
        self._first = 0.0
        self._times: deque[float] = deque(maxlen=1000)

    def tick(self) -> None:
        """Counts one event, now."""
        self._times.append(time.monotonic())
        self._first = self._first if self.total else self._times[-1]
        self.total += 1

    @property
    def is_known(self) -> bool:
        """Returns whether it has run for long enough to be believed."""
        return self.total > 0 and time.monotonic() - self._first >= self.WINDOW_S

    @property
    def per_second(self) -> float:
        """Returns the rate over the last few seconds."""
        now = time.monotonic()
        since = max(now - self.WINDOW_S, self._first)
        return sum(t > since for t in self._times.copy()) / max(now - since, 0.1)
