"""Defines a guide, which asks the players for one thing at a time. The seat search and the rehearsal are guides."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_PATIENCE_S = 15.0  # time to find a card in the deck and lay it


@dataclass(frozen=True)
class Ask:
    """Describes one thing that a player is asked to lay on the table."""

    kind: Literal["back", "partner", "first card", "wrong card", "spread"]
    player: str
    text: str


class Guide(ABC):
    """Works through a list of requests. One thread calls `poll` over and over, and any other may read or skip."""

    def __init__(self, asks: Sequence[Ask]) -> None:
        self.asks = tuple(asks)
        self.step = 0
        self.hint: str | None = None  # what is holding this step up
        self.finished = False
        self._lock = threading.Lock()
        self._asked_at = time.monotonic()

    @property
    def ask(self) -> Ask | None:
        """Returns the present request, or None when all are done."""
        step = self.step
        return self.asks[step] if step < len(self.asks) else None

    @property
    def is_overdue(self) -> bool:
        """Returns whether the present request has gone unmet for long enough to deserve a hint."""
        return time.monotonic() - self._asked_at > _PATIENCE_S

    def poll(self) -> None:
        """Moves on if the present request has been met, and finishes after the last."""
        step = self.step
        if step < len(self.asks):
            if self._is_done(step):
                self.move_on(step)
        elif not self.finished:
            self._finish()
            self.finished = True

    def move_on(self, step: int) -> None:
        """Goes to the request after `step`, unless that step is already over: a late tap on Skip skips nothing."""
        with self._lock:
            if step == self.step < len(self.asks):
                self.step, self.hint, self._asked_at = step + 1, None, time.monotonic()

    @abstractmethod
    def _is_done(self, step: int) -> bool: ...

    @abstractmethod
    def _finish(self) -> None: ...
