"""Defines what a webcam and a network stream have in common."""

from typing import Protocol

from referee.capture.frames import Frame
from referee.errors import RefereeError


class CameraTrouble(RefereeError):
    """Reports that a camera won't open or has stopped. The message holds no password, so it is safe to show."""


class Source(Protocol):
    """Gives the frames of an open camera. Use it from one thread."""

    format: str  # what actually arrives, such as "MJPG"
    can_freeze: bool  # whether the very same picture twice means a fault; a video codec repeats a still table

    def read(self) -> Frame:
        """Returns the next frame, timed by `time.monotonic`, or raises `CameraTrouble`."""

    def hold_settings(self, hold: bool) -> None:
        """Locks or frees focus and exposure, where that is possible."""

    def close(self) -> None: ...
