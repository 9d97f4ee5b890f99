"""Lets background work give way to the referee."""

import os
import sys
import threading
from contextlib import suppress


def yield_to_others() -> None:
    """Lowers the calling thread's priority. Only Linux offers that for a single thread through `os`."""
    if sys.platform == "linux":
        with suppress(OSError):
            thread = threading.get_native_id()
            os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + 3)
