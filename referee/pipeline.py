"""Wires the stages together, from frames and sound to a round's report, for live play and recordings alike."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from referee.arrays import Array
from referee.capture.frames import Frame
from referee.capture.sound import Sound
from referee.counting.live import LiveCount
from referee.hearing.listener import Listener
from referee.rules.table import Table
from referee.tracking.foundations import IN_THE_AIR_S
from referee.tracking.journal import Journal
from referee.tracking.log import LONG_AGO_S, Began, Called, Gap, Resumed
from referee.tracking.record import Record
from referee.tracking.report import RoundReport
from referee.tracking.rounds import RoundDecoder
from referee.vision.faces.finder import FaceFinder
from referee.vision.sightings import matrix_of
from referee.vision.watch.watcher import Watcher

# A recording is decoded less often than live play, since nobody waits for it and decoding covers the whole log.
_DECODED_EVERY_S, _RECORDING_DECODED_EVERY_S = 0.5, 1.5
_OWN_PILES_EVERY_S = 1.5
_BUMP_NOTICE_S = 5.0


def _seats_of(table: Table) -> list[tuple[float, float]]:
    return [seat for player in table.players for seat in player.seats]


def watch_table(frames: Iterable[Frame], table: Table, cards: Sequence[str], folder: Path | None = None) -> Record:
    """Returns the record of what the frames show, with no rule applied. It is logged in `folder`, if one is given."""
    journal, watcher = Journal(folder, Began(0.0)), Watcher(FaceFinder(cards=cards), table.center, _seats_of(table))
    for frame in frames:
        if observation := watcher.observe(frame):
            journal.add(observation)
    return journal.record


class Pipeline:
    """Referees one round after another. Time comes from the frames, so a recording gives the same plays at any speed.

    `folder` is the round's own. The sightings are logged there, and a pipeline that finds a log carries on from it. If
    `after_round`, the cards that lie on the table at the start are left over from another. Use it from one thread.
    """

    def __init__(
        self, table: Table, folder: Path | None = None, taught: Path | None = None, after_round: bool = False
    ) -> None:
        self._table, self._folder, self._taught, self._is_live = table, folder, taught, False
        self._journal = Journal(folder, Began(0.0, LONG_AGO_S if after_round else None))
        self._decoder = RoundDecoder(self._journal.record, table)
        self._watcher = self._new_watcher()
        self._count = LiveCount(table, folder)
        self._listener = Listener()
        self._report = RoundReport()
        self._trouble: str | None = None
        self._decoded_at = self._own_piles_at = -math.inf
        self._is_counting = self._is_finished = False
        self._publish()

    @property
    def card_width_px(self) -> float | None:
        """Returns a card's width in the middle of the center, or None until one has been seen."""
        return self._watcher.card_width_px

    @property
    def seen_until_s(self) -> float | None:
        """Returns the time of the last frame in the log, on the round's clock."""
        record = self._journal.record
        return record.t - self._origin_s if record.t > -math.inf else None

    @property
    def _origin_s(self) -> float:
        return self._journal.record.began.origin_s

    @property
    def _plane(self) -> Array | None:
        view = self._journal.record.view
        return matrix_of(view.table_to_now) if view else None

    def keep_pace(self) -> None:
        """Switches to live play, in which each lay is reported at once and backs are counted on another thread."""
        self._count.waits, self._is_live = False, True

    def wants(self, t: float) -> bool:
        """Returns whether a frame at this time would be read for cards. The others only help to trace a card's path."""
        return self._watcher.wants(t + self._origin_s)

    def step(self, frame: Frame) -> None:
        """Takes the next frame, whose time is on the round's clock, and updates the report if that is due."""
        t = frame.t + self._origin_s
        if t <= self._journal.record.t or not (observation := self._watcher.observe(frame.at(t))):
            return
        self._journal.add(observation)
        self._is_finished = False
        has_news = observation.trouble != self._trouble
        self._trouble, width = observation.trouble, self.card_width_px
        changes = self._watcher.changes if self._is_counting and not self._trouble else None
        recounted = bool(changes and width and self._count.step(frame, changes, width, self._plane))
        has_landed = self._is_live and any(sighting.arrival for sighting in observation.sightings)
        every_s = _DECODED_EVERY_S if self._is_live else _RECORDING_DECODED_EVERY_S
        if recounted or has_landed or has_news or t - self._decoded_at >= every_s:
            center_only = bool(self._report.plays) and t - self._own_piles_at < _OWN_PILES_EVERY_S
            self._decoded_at, self._own_piles_at = t, self._own_piles_at if center_only else t
            self._publish(center_only=center_only)

    def hear(self, sound: Sound) -> None:
        """Logs the shouts in the next stretch of sound. They show in the report after a later frame."""
        for heard in self._listener.hear(sound.at(sound.t + self._origin_s)):
            self._journal.add(heard)

    def report(self) -> RoundReport:
        """Returns the round's report, which stays the very same object until something changes."""
        return self._report

    def call(self, t: float | None = None, tapped_s: float = 0.0) -> None:
        """Notes that somebody called Nerts: at `t`, or at a time found by looking back. Calling again moves it.

        `tapped_s` is when they said so, which is after the last frame if the camera has stopped.
        """
        record = self._journal.record
        now = max(record.t, self._origin_s + tapped_s, *(end for _, end in record.blind[-1:]))
        self._journal.add(Called(now, None if t is None else t + self._origin_s))
        self._publish()

    def resume_play(self) -> None:
        """Notes that the call was false, and the same round goes on."""
        self._journal.add(Resumed(max(self._journal.record.t, self._origin_s)))
        self._publish()

    def gap(self, start: float, end: float) -> None:
        """Notes that the camera saw nothing that can be trusted between these times on the round's clock."""
        self._journal.add(Gap(start + self._origin_s, end + self._origin_s))
        self._count.finish()  # no clearer picture of a spread can be expected
        self._publish()

    def adopt(self, table: Table) -> None:
        """Decodes the round again for a changed table."""
        old, self._table = self._table, table
        if [(player.name, player.back) for player in table.players] != [(one.name, one.back) for one in old.players]:
            self._count = LiveCount(table, self._folder)
            self._count.waits = not self._is_live
        if table.rules.game != old.rules.game:
            self._watcher = self._new_watcher()
        self._watcher.move_seats(table.center, _seats_of(table))
        self._decoder = RoundDecoder(self._journal.record, table)
        self._publish()

    def next_round(self, origin_s: float, folder: Path | None = None) -> None:
        """Closes the round. Frames and reports are on a new clock from now on, whose zero is `origin_s` of the old."""
        swept_s = self._decoder.swept_s
        after_s = self._journal.record.t if swept_s is None else swept_s + IN_THE_AIR_S
        self._journal, self._folder = self._journal.successor(folder, self._origin_s + origin_s, after_s), folder
        self._decoder = RoundDecoder(self._journal.record, self._table)
        self._count.reset(folder)
        self._publish()

    def finish(self) -> RoundReport:
        """Returns the final report, when there will be no more frames."""
        self._is_finished = True
        self._publish()
        if self._count.finish():
            self._publish()
        return self._report

    def _new_watcher(self) -> Watcher:
        finder = FaceFinder(cards=self._table.rules.card_game.deck.cards, taught=self._taught)
        return Watcher(finder, self._table.center, _seats_of(self._table), self._journal.record.view)

    def _publish(self, *, center_only: bool = False) -> None:
        report = self._decoder.report(center_only=center_only, is_last=self._is_finished)
        if self._is_counting and not self._decoder.may_be_over:
            self._count.reset()
        self._is_counting = self._decoder.may_be_over
        report = replace(report, notices=self._notices(report))
        report = self._count.counted(report) if report.phase == "counting" else report
        self._report = self._report if report == self._report else report

    def _notices(self, report: RoundReport) -> tuple[str, ...]:
        notices = [self._trouble] if self._trouble else []
        hidden = sum(pile.state == "hidden" and bool(pile.cards) for pile in report.piles)
        if hidden and report.phase == "playing" and not self._trouble:
            notices.append(f"Something has hidden {'a pile' if hidden == 1 else f'{hidden} piles'} for a few seconds.")
        if self._journal.record.t - self._journal.record.bumped_s < _BUMP_NOTICE_S:
            notices.append("The camera moved. The piles are still being followed.")
        return tuple(notices)
