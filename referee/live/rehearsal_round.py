"""Runs a separate referee for the rehearsal. Nothing that it sees is recorded, logged or scored."""

from collections.abc import Callable
from pathlib import Path

from referee.capture.frames import Frame
from referee.live.clock import FeedClock
from referee.live.referees import MakeReferee, Opening
from referee.live.worker import Worker
from referee.rules.table import Table


class RehearsalRound:
    """Feeds the camera to a referee of its own during the rehearsal."""

    def __init__(
        self, table: Table, make_referee: MakeReferee, buffer_folder: Path, on_ready: Callable[[], None]
    ) -> None:
        self.table = table
        self.clock = FeedClock()
        self.worker = Worker(lambda: make_referee(table, Opening()), buffer_folder, on_ready)

    def offer(self, frame: Frame) -> None:
        """Stamps a camera's frame with the rehearsal's clock, and passes it to the referee."""
        self.worker.offer(frame.at(self.clock.stamp(frame.t)))

    def finish(self) -> None:
        """Tells the referee that no more frames will come."""
        self.worker.do(lambda referee: referee.finish())

    def close(self) -> None:
        self.worker.stop()
