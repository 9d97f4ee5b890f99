"""Passes reports on from a thread of its own, so that a slow disk never holds up the referee."""

import logging
import threading
from collections.abc import Callable

from referee.tracking.report import RoundReport

_RETRY_S = 1.0
_LOG = logging.getLogger(__name__)


class Publisher:
    """Passes on each round's newest report. One that is overtaken is dropped, since each holds the whole round."""

    def __init__(self, on_report: Callable[[str, RoundReport], None]) -> None:
        self.trouble: str | None = None
        self._on_report = on_report
        self._waiting: dict[str, RoundReport] = {}
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="publisher", daemon=True)
        self._thread.start()

    def publish(self, key: str, report: RoundReport) -> None:
        """Queues a round's report, in place of any that still waits."""
        with self._changed:
            self._waiting[key] = report
            self._changed.notify()

    def close(self) -> None:
        """Passes on what is still waiting, and stops."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(10)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                waiting, self._waiting = self._waiting, {}
            if not waiting:
                return
            for key, report in waiting.items():
                self._hand_on(key, report)

    def _hand_on(self, key: str, report: RoundReport) -> None:
        try:
            self._on_report(key, report)
            self.trouble = None
        except Exception as error:
            if self.trouble is None:
                _LOG.exception("A report could not be saved")
            self.trouble = f"The latest plays could not be saved ({error}). Trying again."
            with self._changed:
                if not self._closed:
                    self._waiting.setdefault(key, report)
                    self._changed.wait(_RETRY_S)
