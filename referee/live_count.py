"""Counts backs over frames while hands move: the wiring from vision to the ledger of spreads."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from referee.arrays import Array
from referee.capture.frames import Frame
from referee.errors import RefereeError
from referee.photo_count import as_spread, enrolled_backs
from referee.rules.table import Table
from referee.tracking import tally
from referee.tracking.report import Pile, Play, Spread, Tally
from referee.tracking.tally_spreads import SpreadLedger
from referee.vision.backs.counter import BackCounter
from referee.vision.backs.steadiness import SMALL_WIDTH, Steadiness, Window

_LOOK_EVERY_S = 0.5
_LOOK_AT_SEATS_EVERY_S = 1.5  # people fidget with their own cards, and every look costs time


class LiveCount:
    def __init__(self, table: Table, resume: Tally | None = None) -> None:
        self._table = table
        self._trouble: str | None = None
        self.reset(resume)

    def reset(self, resume: Tally | None = None) -> None:
        self._ledger = SpreadLedger(resume.spreads if resume else ())
        self._left = dict(resume.left) if resume else {}
        self._steadiness: Steadiness | None = None
        self._looked_at = self._looked_at_seats = -np.inf

    def step(self, frame: Frame, card_width_px: float) -> bool:
        """Returns whether the count changed."""
        if self._counter is None:
            return False
        small = frame.small(SMALL_WIDTH)
        self._steadiness = self._steadiness or Steadiness(small, frame.t)
        self._steadiness.see(small, frame.t)
        return frame.t - self._looked_at >= _LOOK_EVERY_S and self._look(frame, card_width_px)

    def finish(self, frame: Frame, card_width_px: float) -> bool:
        """One last look, at the last frame of a recording."""
        self._looked_at_seats = -np.inf
        return self._look(frame, card_width_px)

    def settle(self, piles: Sequence[Pile], plays: Sequence[Play]) -> tuple[Tally | None, tuple[Play, ...]]:
        if self._trouble:
            return Tally(dict.fromkeys(self._table.names, 0), 0, False, doubts=(self._trouble,)), tuple(plays)
        counted, plays = tally.settle(self._table, self._ledger, piles, plays)
        if counted:
            counted.left.update(self._left | counted.left)
        return counted, plays

    @cached_property
    def _counter(self) -> BackCounter | None:
        if not self._table.players or not all(player.back for player in self._table.players):
            return None
        try:
            return BackCounter(enrolled_backs(self._table), threads=2)
        except RefereeError as error:  # the round goes on, and is scored by hand
            self._trouble = f"The backs can't be counted: {error}"
            return None

    def _look(self, frame: Frame, card_width_px: float) -> bool:
        if self._steadiness is None:
            return False
        before = self._ledger.spreads
        self._ledger.scale = np.array(frame.size_wh) / card_width_px
        known = [_outline(spread) for spread in self._ledger.on_table]
        windows = self._steadiness.windows(frame.t, card_width_px / frame.size_wh[0], known)
        seats_too = frame.t - self._looked_at_seats >= _LOOK_AT_SEATS_EVERY_S
        for window in windows:
            left, top, right, bottom = window
            if seats_too or tally.is_inside(self._table.center, ((left + right) / 2, (top + bottom) / 2)):
                self._count(frame, window, card_width_px, self._steadiness)
        if windows:
            self._looked_at = frame.t
            self._looked_at_seats = frame.t if seats_too else self._looked_at_seats
        return self._ledger.spreads != before

    def _count(self, frame: Frame, window: Window, card_width_px: float, steadiness: Steadiness) -> None:
        assert self._counter
        left, top, right, bottom = np.round(np.multiply(window, frame.size_wh * 2)).astype(int).tolist()
        found = self._counter.count(frame.region(left, top, right, bottom), card_width_px)
        spreads = [as_spread(seen, frame.size_wh, np.array([left, top]), frame.t) for seen in found]
        # A spread that reaches the window's edge may go on beyond it, unless that is the picture's edge too.
        inset = 0.15 * card_width_px / np.array(frame.size_wh)
        low = np.where(np.array(window[:2]) > 0, window[:2] + inset, -1)
        high = np.where(np.array(window[2:]) < 1, window[2:] - inset, 2)

        def in_view(spread: Spread) -> bool:
            points = _outline(spread)
            return bool((points > low).all() and (points < high).all()) and steadiness.is_steady(points)

        self._ledger.look(frame.t, list(filter(in_view, spreads)), in_view)
        waiting = [spread for spread in spreads + self._ledger.on_table if not steadiness.is_steady(_outline(spread))]
        steadiness.counted(window, but_for=[_outline(spread) for spread in waiting])


def _outline(spread: Spread) -> Array:
    return np.array([point for card in spread.cards for point in card.outline])
