"""Works round what macOS and Windows do to a program in a terminal. On other systems it does nothing."""

import ctypes
import importlib
import os
import sys
import threading
import time
from pathlib import Path

_WINDOW_CLOSED = 2  # CTRL_CLOSE_EVENT; logging off and shutting down have the numbers above it
_GRACE_S = 5.0  # after which Windows ends the process in any case

_handlers: list[object] = []  # Windows holds only their addresses, so they must never be freed


def load_both_ffmpegs_quietly() -> None:
    """Loads PyAV and OpenCV on a Mac without its warning of "mysterious crashes".

    Each brings FFmpeg's camera classes, and macOS warns of the duplicates. The referee uses neither copy.
    """
    if sys.platform == "darwin":
        terminal = os.dup(2)
        try:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), 2)
                for library in ("av", "cv2"):
                    importlib.import_module(library)
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)


def stop_when_the_window_closes(stopped: threading.Event) -> None:
    """Sets `stopped` when a Windows console is closed, and delays the end of the process so that it can tidy up."""
    if sys.platform == "win32":

        def handle(event: int) -> bool:
            if event >= _WINDOW_CLOSED:
                stopped.set()
                time.sleep(_GRACE_S)
            return False  # Ctrl+C goes on to Python's own handler

        _handlers.append(ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(handle))
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_handlers[-1], True)
