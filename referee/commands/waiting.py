"""Waits on the main thread until game night is stopped, and keeps the laptop awake during a game."""

import signal
import threading
import time
import webbrowser
from contextlib import ExitStack, suppress

from wakepy import keep

from referee.capture.camera.devices import notice_changes
from referee.commands.systems import stop_when_the_window_closes
from referee.store.scorebook import Scorebook

IDLE_S = 3600.0  # a game that nothing has happened in for this long has been left for the night


class Wakefulness:
    """Keeps the laptop awake during a game. Use it from one thread, since Windows ties the request to its thread."""

    def __init__(self, book: Scorebook) -> None:
        self._book = book
        self._request: ExitStack | None = None
        self._version, self._changed_at = -1, 0.0

    def check(self, now: float) -> None:
        """Makes or drops the request, as the game requires. `now` is in seconds on the monotonic clock."""
        if self._book.version != self._version:
            self._version, self._changed_at = self._book.version, now
        game = self._book.game
        if not game.begun or game.winners or now - self._changed_at > IDLE_S:
            self.close()
        elif self._request is None:
            self._request = ExitStack()
            self._request.enter_context(keep.presenting(on_fail="pass"))  # a machine with no desktop never sleeps

    def close(self) -> None:
        """Lets the laptop sleep again."""
        request, self._request = self._request, None
        if request:
            request.close()


def stay_until_stopped(book: Scorebook, url: str, *, open_browser: bool, until: threading.Event | None = None) -> None:
    """Prints the dashboard's address, and blocks until Ctrl+C, a signal, a closed window or `until`."""
    stopped = threading.Event()
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):  # a closed window sends SIGHUP
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda *_: stopped.set())
    stop_when_the_window_closes(stopped)
    print(f"The dashboard is at {url} (Ctrl+C stops it)", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    awake = Wakefulness(book)
    try:
        with suppress(KeyboardInterrupt):
            while not (stopped.wait(0.25) or (until and until.is_set())):  # on Windows, a long wait misses Ctrl+C
                awake.check(time.monotonic())
                notice_changes()
    finally:
        awake.close()
