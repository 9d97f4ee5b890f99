"""Wires the stages together: frames in, a RoundReport out. Live play, `analyze` and the demo all go through here."""

from referee.capture.frames import Frame
from referee.rules.table import Table
from referee.stopwatch import Stopwatch
from referee.tracking.report import RoundReport
from referee.tracking.tracker import Tracker
from referee.vision.faces import FaceFinder
from referee.vision.watch.reading import Finder
from referee.vision.watch.watcher import Watcher


class Pipeline:
    """Referees one round. Time comes from the frames, so a recording gives the same plays at any speed.

    `resume` is the last report of this same round, after a restart. Use it from one thread.
    """

    def __init__(self, table: Table, resume: RoundReport | None = None, finder: Finder | None = None) -> None:
        self._table = table
        self._finder = finder or FaceFinder()
        self._stopwatch = Stopwatch()
        self._tracker = Tracker(table, resume)
        self._watcher: Watcher | None = None

    @property
    def card_width_px(self) -> float | None:
        return self._watcher.card_width if self._watcher else None

    @property
    def seconds_by_stage(self) -> dict[str, float]:
        return self._stopwatch.seconds

    def step(self, frame: Frame) -> None:
        """Frames may be skipped, down to about 15 a second."""
        if frame.t <= self._tracker.now:
            return
        if self._watcher is None or self._watcher.size_wh != frame.size_wh:
            seats = [(player.name, seat) for player in self._table.players for seat in player.seats]
            self._watcher = Watcher(frame, self._table.center, seats, self._finder, self._stopwatch)
        observation = self._watcher.observe(frame, self._tracker.spots())
        with self._stopwatch("track"):
            self._tracker.observe(observation)

    def report(self) -> RoundReport:
        """Cheap, and the very same object until something changes."""
        return self._tracker.report()

    def call(self, t: float | None = None) -> None:
        """Someone called Nerts: at `t`, or at a time found by looking back. Calling again moves it."""
        self._tracker.call(t)

    def resume_play(self) -> None:
        """The call was false, and the same round goes on."""
        self._tracker.resume_play()

    def gap(self, start: float, end: float) -> None:
        """The camera saw nothing between these times."""
        self._tracker.gap(start, end)

    def finish(self) -> RoundReport:
        """There will be no more frames."""
        self._tracker.refresh()
        return self.report()
