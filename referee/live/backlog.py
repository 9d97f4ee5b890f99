"""Holds the frames and commands that wait for the referee, in the order in which they came."""

import math
import threading
from collections import deque
from pathlib import Path
from typing import Generic, TypeVar

from referee.capture.frames import Frame
from referee.live.disk_buffer import BufferedFrame, DiskBuffer

Job = TypeVar("Job")

_MOST_PIXELS_IN_MEMORY = 3 * 1920 * 1080


class Backlog(Generic[Job]):
    """Keeps a few frames in memory and the rest on disk. Any thread may add, and one takes."""

    def __init__(self, folder: Path) -> None:
        self._disk = DiskBuffer(folder)
        self._changed = threading.Condition()
        self._waiting: deque[Frame | BufferedFrame | Job] = deque()
        self._pixels = 0  # of the frames in memory
        self._taker_is_idle = self._closed = False

    @property
    def is_done(self) -> bool:
        """Returns whether nothing waits, and the taker has come back for more."""
        with self._changed:
            return self._taker_is_idle and not self._waiting

    @property
    def oldest_s(self) -> float | None:
        """Returns the time of the frame that has waited longest."""
        with self._changed:
            return next((each.t for each in self._waiting if isinstance(each, Frame | BufferedFrame)), None)

    def add_frame(self, frame: Frame) -> bool:
        """Queues a frame, and returns whether there was room for it."""
        kept = frame if self._pixels < _MOST_PIXELS_IN_MEMORY else self._disk.write(frame)
        if kept is not None:
            with self._changed:
                self._waiting.append(kept)
                self._pixels += _pixels_of(kept)
                self._changed.notify()
        if self._closed:
            self.drop_frames()
        return kept is not None

    def add_job(self, job: Job, *, first: bool = False) -> None:
        """Queues a job behind the frames that wait or, with `first`, ahead of them."""
        with self._changed:
            self._waiting.insert(0 if first else len(self._waiting), job)
            self._changed.notify()

    def take(self, timeout_s: float) -> Frame | Job | None:
        """Returns the oldest frame or job, or None if there is none in time."""
        with self._changed:
            self._taker_is_idle = True
            self._changed.wait_for(lambda: self._waiting or self._closed, timeout_s)
            if self._closed or not self._waiting:
                return None
            oldest, self._taker_is_idle = self._waiting.popleft(), False
            self._pixels -= _pixels_of(oldest)
        return self._disk.take(oldest) if isinstance(oldest, BufferedFrame) else oldest

    def drop_frames(self) -> None:
        """Forgets the frames that wait, and keeps the jobs."""
        with self._changed:
            for buffered in (each for each in self._waiting if isinstance(each, BufferedFrame)):
                self._disk.forget(buffered)
            self._waiting = deque(each for each in self._waiting if not isinstance(each, Frame | BufferedFrame))
            self._pixels = 0

    def close(self) -> None:
        """Drops the frames that wait, and wakes the taker."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self.drop_frames()


def _pixels_of(waiting: object) -> int:
    return math.prod(waiting.size_wh) if isinstance(waiting, Frame) else 0
