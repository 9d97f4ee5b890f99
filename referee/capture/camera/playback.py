"""A recording that stands in for a camera."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from referee.capture.camera.watchdog import FeedState
from referee.capture.frames import Frame
from referee.capture.video import VideoFile
from referee.errors import RefereeError

_LATE_S = 0.25  # further behind than this, it carries on from where it is instead of racing to catch up


class Playback:
    """Waits at its first picture until it is started, then plays once, in real time, on the file's own clock."""

    def __init__(self, path: Path, deliver: Callable[[Frame], None], ended: Callable[[], None]) -> None:
        self.video = VideoFile(path)
        self.label = path.name
        self.state: FeedState = "live"
        self.trouble: str | None = None
        self.format = ""
        self._deliver = deliver
        self._ended = ended
        self._closed = threading.Event()
        self._unplayed = threading.Lock()
        self._player: threading.Thread | None = None

    def start(self, position: float) -> None:
        """`position` is how far in to begin, for a round that resumes. Only the first call counts."""
        if self._unplayed.acquire(blocking=False):
            player = threading.Thread(target=self._play, args=(position,), name="playback", daemon=True)
            player.start()
            self._player = player

    def close(self) -> None:
        self._closed.set()
        if self._player is not None:
            self._player.join(10)

    def _play(self, position: float) -> None:
        zero = float("-inf")  # when, by the wall clock, the file's clock read 0
        try:
            with closing(iter(self.video)) as frames:
                for frame in frames:
                    if time.monotonic() - (zero + frame.t) > _LATE_S or frame.t < position:
                        zero = time.monotonic() - frame.t
                    if self._closed.wait(zero + frame.t - time.monotonic()):
                        return
                    if frame.t >= position:
                        self._deliver(frame)
            self.trouble = self.video.warning
        except RefereeError as error:  # the file was moved or deleted since it was chosen
            self.trouble = str(error)
        self._ended()
        self.state = "ended"
