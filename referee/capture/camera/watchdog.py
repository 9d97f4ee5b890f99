"""Keeps a camera delivering: notices when it stops or freezes, and opens it again."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Literal, TypeAlias

import numpy as np

from referee.capture.camera.source import CameraTrouble, Source
from referee.capture.frames import Frame

FeedState: TypeAlias = Literal["opening", "live", "lost", "ended"]

SILENT_S = 2.0  # with no new picture for this long, the camera is lost

_REPEATS_PASS_S = 0.5  # cameras repeat a picture now and then to keep up their rate
_OPENING_S = 20.0
_RETRY_S = 1.0
_MOST_STUCK_READERS = 3
_LOG = logging.getLogger(__name__)


class WatchedCamera:
    """Reads without pause, so that no picture ever waits in a driver's buffer, and hands each one to `deliver`.

    A read can block for good when a camera is pulled out. So reading has a thread of its own, which the watchdog
    abandons when it goes silent.
    """

    def __init__(self, label: str, open_source: Callable[[], Source], deliver: Callable[[Frame], None]) -> None:
        self.label = label
        self.state: FeedState = "opening"
        self.trouble: str | None = None
        self.format = ""
        self._open_source = open_source
        self._deliver = deliver
        self._hold = False
        self._closed = threading.Event()
        self._reader: threading.Thread | None = None  # the one whose pictures are wanted
        self._deadline = 0.0
        self._previous: Frame | None = None  # the last picture that differed from the one before
        self._watchdog = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        self._watchdog.start()

    def hold_settings(self, hold: bool) -> None:
        """Asks for the focus and exposure to be locked or freed after the next frame."""
        self._hold = hold

    def close(self) -> None:
        """Stops reading, and waits until the camera is free."""
        self._closed.set()
        self._watchdog.join()

    def _watch(self) -> None:
        readers: list[threading.Thread] = []
        while not self._closed.is_set():
            readers = [reader for reader in readers if reader.is_alive()]
            if len(readers) <= _MOST_STUCK_READERS:
                readers.append(self._read_until_lost())
            self._closed.wait(_RETRY_S)
        for reader in readers[-1:]:
            reader.join(_RETRY_S)  # so that the device is free for whoever opens it next

    def _read_until_lost(self) -> threading.Thread:
        self._deadline = time.monotonic() + _OPENING_S
        reader = self._reader = threading.Thread(target=self._read, name="camera", daemon=True)
        reader.start()
        while reader.is_alive() and not self._closed.wait(0.1):
            if time.monotonic() > self._deadline:
                self._lose(f"{self.label} stopped sending pictures")
                break
        self._reader = None
        return reader

    def _read(self) -> None:
        me = threading.current_thread()
        try:
            with closing(self._open_source()) as source:
                self.format = source.format
                opened = time.monotonic()
                while (frame := source.read()) and self._reader is me:
                    self._deadline = frame.t + SILENT_S
                    self._pass_on(frame, source.can_freeze, opened)
                    source.hold_settings(self._hold)
        except CameraTrouble as trouble:
            if self._reader is me:
                self._lose(str(trouble))
        except Exception as error:
            # Only its kind: the message could quote an address with its password.
            _LOG.error("%s failed with %s", self.label, type(error).__name__)
            self._lose(f"{self.label} failed")

    def _pass_on(self, frame: Frame, can_freeze: bool, opened: float) -> None:
        """Delivers a frame unless it is a stale repeat, and raises `CameraTrouble` if the camera has frozen."""
        if not can_freeze or self._previous is None or not same_picture(frame, self._previous):
            self._previous = frame
            self.state, self.trouble = "live", None
        if frame.t - self._previous.t <= _REPEATS_PASS_S:
            self._deliver(frame)
        elif frame.t - max(self._previous.t, opened) > SILENT_S:
            raise CameraTrouble(f"{self.label} is frozen or covered: its picture does not change")

    def _lose(self, trouble: str) -> None:
        self.state, self.trouble = "lost", trouble


def same_picture(one: Frame, other: Frame) -> bool:
    """Returns whether two frames are identical, which a working sensor's noise rules out."""
    return np.array_equal(one.gray(240), other.gray(240))
