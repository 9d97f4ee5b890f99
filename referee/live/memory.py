"""Hands freed memory back to the system, so that a long evening takes no more than its first round."""

import ctypes
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from referee.arrays import Image
from referee.capture.frames import Frame

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGE_BYTES, _SPARE_BYTES = 1 << 20, 16 << 20
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_WHOLE_PICTURE = threading.Lock()


def keep_heaps_small() -> None:
    """Makes glibc share one heap between threads, and keep pictures out of it, where they would leave holes."""
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        mallopt(_M_TRIM_THRESHOLD, _SPARE_BYTES)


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
