"""When play ended. People sweep the table before anyone presses a button, so it is found by looking back."""

import math
from collections.abc import Sequence

from referee.tracking.foundation import Foundation

_SWEPT_SHARE = 0.34
_ONE_SWEEP = 5.0  # the longest pause between two piles leaving
_IN_THE_AIR = 1.0  # a last card may land this long after the sweep begins
_CERTAIN_AFTER = 3.0
_AFTER_LAST_PLAY = 0.5


class Ending:
    def __init__(self) -> None:
        self.swept_at: float | None = None  # nothing that happens to a pile after this is play
        self.leaving_since: float | None = None  # a pile has gone, and this may be the start of the sweep
        self.called_at = math.inf  # when the button was pressed
        self._set_at: float | None = None  # where the host put the call
        self._resumed_at = -math.inf
        self._swept: list[Foundation] = []
        self._noticed = math.inf

    @property
    def over(self) -> bool:
        return self.swept_at is not None or self.called_at < math.inf

    @property
    def suspected(self) -> bool:
        """One pile that goes may only have been slid; a second, or one turned over, looks like the end."""
        return len(self._swept) > 1 or any(pile.departure and pile.departure.turned_over for pile in self._swept)

    def call(self, now: float, at: float | None) -> None:
        self.called_at = min(self.called_at, now)
        self._set_at = at

    def resume(self, now: float) -> None:
        self.called_at = math.inf
        self._set_at = self.swept_at = self.leaving_since = None
        self._resumed_at, self._swept, self._noticed = now, [], math.inf

    def time(self, play_times: Sequence[float]) -> float | None:
        if self._set_at is not None or not self.over:
            return self._set_at
        latest = min(t for t in (self.swept_at, self.called_at) if t is not None)
        last_play = max(
            (t for t in play_times if t <= latest + _IN_THE_AIR * (latest == self.swept_at)), default=latest
        )
        return max(last_play, min(latest, last_play + _AFTER_LAST_PLAY))

    def update(self, now: float, piles: Sequence[Foundation]) -> None:
        # Once the sweep is certain, only the piles coming back into view can undo it.
        if now - self._noticed > _CERTAIN_AFTER and 2 * sum(not pile.departure for pile in self._swept) <= len(
            self._swept
        ):
            return
        built = last_build(piles)
        live = [pile for pile in piles if not pile.finished and not _only_fouls(pile)]
        leaving = sorted(
            ((pile.departure.since, pile) for pile in live if pile.departure), key=lambda each: each[0], reverse=True
        )
        start, self._swept = math.inf, []
        for since, pile in leaving:
            if since < max(built - _IN_THE_AIR, self._resumed_at) or (self._swept and start - since > _ONE_SWEEP):
                break
            start = since
            self._swept.append(pile)
        while len(self._swept) > 1 and _left_by_itself(self._swept[-1], self._swept[:-1]):
            self._swept.pop()
            start = min(pile.departure.since for pile in self._swept if pile.departure)
        standing = sum(not pile.departure for pile in live)
        enough = (
            1 if self.called_at < math.inf or not standing else max(2, _SWEPT_SHARE * (standing + len(self._swept)))
        )
        self.leaving_since = start if self._swept else None
        if len(self._swept) >= enough:
            self.swept_at, self._noticed = start, min(self._noticed, now)
        else:
            self.swept_at, self._noticed = None, math.inf


def last_build(piles: Sequence[Foundation]) -> float:
    return max((pile.story().last_build for pile in piles), default=-math.inf)


def _left_by_itself(pile: Foundation, others: Sequence[Foundation]) -> bool:
    next_left = min(other.departure.since for other in others if other.departure)
    return pile.departure is not None and pile.departure.noticed < next_left and pile.had_cause_to_leave


def _only_fouls(pile: Foundation) -> bool:
    return pile.story().base is None
