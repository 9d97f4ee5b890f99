"""Keeps a long evening's memory flat."""

import ctypes
import gc
import sys


def release_memory() -> None:
    """Each round runs on new threads, and glibc keeps what a thread freed for that thread's pool until asked for it."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
