"""Runs the pipeline on a thread of its own, and gives it every frame and command in order, however late."""

import logging
import threading
from collections.abc import Callable, Iterable
from itertools import takewhile
from pathlib import Path
from typing import TypeAlias

from referee.capture.frames import Frame
from referee.errors import RefereeError
from referee.live.backlog import Backlog
from referee.live.referees import Referee
from referee.live.status import Rate
from referee.tracking.report import RoundReport

BLIND_AFTER_S = 0.5  # a reach takes 0.2 to 0.3 s, so a whole play fits in a longer pause between frames

_RETRY_S = 2.0
_COMMAND_WAIT_S = 1.0
_STOP_WAIT_S = 10.0
_LOG = logging.getLogger(__name__)

Command: TypeAlias = Callable[[Referee], object]


class Worker:
    """Feeds the pipeline from a backlog, so a slow machine falls behind and catches up, and misses nothing.

    Frames are offered on the feed's clock and refereed on the round's. Time without a frame is told to the pipeline as
    a gap. A pipeline that fails is built again from its log, as it would be after a restart.
    """

    def __init__(
        self,
        make: Callable[[], Referee],
        buffer_folder: Path,
        on_ready: Callable[[], None],
        on_change: Callable[[RoundReport, Frame | None], None] = lambda report, frame: None,
        lost_until: Callable[[], float | None] = lambda: None,
    ) -> None:
        """Takes `lost_until`, which returns the feed's time while the camera gives no picture, and otherwise None."""
        self.report: RoundReport | None = None
        self.origin_s = 0.0  # when the round's clock read 0, on the feed's
        self.trouble: str | None = None
        self.refereed, self.dropped = Rate(), Rate()
        self.ready = False
        self._make, self._on_ready, self._on_change, self._lost_until = make, on_ready, on_change, lost_until
        self._backlog: Backlog[Command] = Backlog(buffer_folder)
        self._offered_until_s: float | None = None  # these two are on the feed's clock
        self._seen_until_s: float | None = None
        self._gap_told_s = 0.0  # how much of the present gap the pipeline has heard of
        self._last_command = threading.Event()
        self._last_command.set()
        self._stopped = threading.Event()
        self._stale = self._resting = self._overflowed = False
        self._thread = threading.Thread(target=self._run, name="referee", daemon=True)

    @property
    def healthy(self) -> bool:
        """Returns whether it has a pipeline, which will take commands."""
        return self.ready and self.trouble is None

    @property
    def is_caught_up(self) -> bool:
        """Returns whether every frame and command so far has had its effect, or never will."""
        return self._backlog.is_done or self._resting

    @property
    def behind_s(self) -> float:
        """Returns how many seconds of frames are waiting."""
        oldest, newest = self._backlog.oldest_s, self._offered_until_s
        return 0.0 if oldest is None or newest is None else max(newest - oldest, 0.0)

    def start(self) -> None:
        self._thread.start()

    def offer(self, frame: Frame) -> None:
        """Queues the frame. If even the disk has no room for it, its time becomes a gap."""
        since = self._offered_until_s
        if self._resting:
            return
        if not self._backlog.add_frame(frame):
            self._overflowed = True
            self.dropped.tick()
            return
        if self._overflowed and since is not None:
            self._backlog.add_job(lambda referee: self.tell_gap(referee, since, frame.t))
        self._offered_until_s, self._overflowed = frame.t, False

    def do(self, command: Command, *, first: bool = False) -> None:
        """Queues a command behind the frames so far or, with `first`, ahead of them.

        It waits a moment for `report` to show the result, unless the referee is plainly too far behind for that.
        """
        done, lost_until = threading.Event(), None if first else self._lost_until()

        def run(referee: Referee) -> None:
            try:
                self._tell_any_gap(referee, lost_until)
                command(referee)
                self._note(referee.report(), None)
            finally:
                done.set()

        is_prompt = self._last_command.is_set() and self.behind_s < _COMMAND_WAIT_S and self.trouble is None
        self._last_command = done
        self._backlog.add_job(run, first=first)
        if is_prompt:
            done.wait(_COMMAND_WAIT_S)

    def queue(self, job: Command) -> None:
        """Queues a job behind the frames so far, and returns at once. It is dropped while there is no pipeline."""
        if not self._resting:
            self._backlog.add_job(job)

    def catch_up(self, frames: Iterable[Frame]) -> None:
        """Referees frames from before a restart, ahead of everything that waits."""

        def run(referee: Referee) -> None:
            for frame in takewhile(lambda _: not self._stopped.is_set(), frames):
                self._step(referee, frame)

        self._backlog.add_job(run, first=True)

    def stop(self) -> None:
        """Drops the frames that wait, and stops the thread."""
        self._stopped.set()
        self._backlog.close()
        self._thread.join(_STOP_WAIT_S)

    # These are for commands to call.

    def start_afresh(self, origin_s: float) -> None:
        """Turns to the next round, whose clock reads 0 at this time of the last one's."""
        self.origin_s += origin_s
        self.report = None

    def rebuild(self) -> None:
        """Carries on with a new pipeline."""
        self._stale = True

    def tell_gap(self, referee: Referee, start_s: float, end_s: float) -> None:
        """Tells the pipeline that this stretch of the feed's clock was not watched."""
        referee.gap(start_s - self.origin_s, end_s - self.origin_s)
        self._note(referee.report(), None)

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._stale = False
                self._serve(self._make())
            except Exception as error:
                if self.trouble is None and not isinstance(error, RefereeError):
                    _LOG.exception("The referee failed")
                failed_before, self.trouble = self.trouble, f"The referee is not watching: {error}"
                if failed_before:
                    self._rest()

    def _rest(self) -> None:
        """Waits before another try, and lets no frames pile up for a pipeline that may never work."""
        self._resting = True
        self._backlog.drop_frames()
        self._stopped.wait(_RETRY_S)
        self._resting = False

    def _serve(self, referee: Referee) -> None:
        """Gives one pipeline its frames and commands, until it is to be replaced or stopped."""
        referee.keep_pace()
        if referee.seen_until_s is not None:
            self._seen_until_s = referee.seen_until_s + self.origin_s
        self._note(referee.report(), None)
        self.ready = True
        self._on_ready()
        while not (self._stale or self._stopped.is_set()):
            match self._backlog.take(BLIND_AFTER_S):
                case Frame() as frame:
                    self._step(referee, frame)
                case None:  # each report of a gap is logged, so one that goes on is reported ever more rarely
                    self._tell_any_gap(referee, self._lost_until(), 2 * self._gap_told_s)
                case command:
                    command(referee)

    def _step(self, referee: Referee, frame: Frame) -> None:
        self._tell_any_gap(referee, frame.t)
        self._seen_until_s, self._gap_told_s = frame.t, 0.0
        frame = frame.at(frame.t - self.origin_s) if self.origin_s else frame
        is_read = referee.wants(frame.t)
        referee.step(frame)
        if is_read:
            self.refereed.tick()
        self._note(referee.report(), frame)
        self.trouble = None

    def _tell_any_gap(self, referee: Referee, until_s: float | None, longer_than_s: float = 0.0) -> None:
        """Tells the pipeline of a gap if it has had no frame for long before this time on the feed's clock."""
        since = self._seen_until_s
        if since is not None and until_s is not None and until_s - since > max(BLIND_AFTER_S, longer_than_s):
            self._gap_told_s = until_s - since
            self.tell_gap(referee, since, until_s)

    def _note(self, report: RoundReport, frame: Frame | None) -> None:
        """Passes a report on if it has changed."""
        if report is not self.report and report != self.report and not self._stopped.is_set():
            self.report = report
            self._on_change(report, frame)
