"""Hands freed memory back to the system, so that a long evening takes no more than its first round."""

import ctypes
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from referee.arrays import Image
from referee.capture.frames import Frame

_M_ARENA_MAX = -8
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_WHOLE_PICTURE = threading.Lock()


def share_heaps_between_threads() -> None:
    """Stops glibc from giving each new thread a heap of its own, and keeping them all full."""
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


@contextmanager
def whole_picture(frame: Frame) -> Iterator[Image]:
    """Lends a frame in full colour to one background check at a time, since each takes tens of megabytes."""
    with _WHOLE_PICTURE:
        yield frame.at(frame.t).rgb()  # of a copy, so that the frame does not keep it
        _trim_heaps()


def release_memory() -> None:
    """Frees a finished round's frames. They are few objects but many megabytes, so the collector is in no hurry."""
    gc.collect()
    _trim_heaps()


def _trim_heaps() -> None:
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)
