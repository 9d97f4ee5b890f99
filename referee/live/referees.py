"""Says what live play and recordings need of the pipeline, and makes the real one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeAlias

from referee.capture.frames import Frame
from referee.capture.sound import Sound
from referee.rules.table import Table
from referee.tracking.report import RoundReport


class Referee(Protocol):
    """Lists the methods of `Pipeline` that live play and recordings use. They are described there."""

    @property
    def seen_until_s(self) -> float | None: ...
    def keep_pace(self) -> None: ...
    def wants(self, t: float, /) -> bool: ...
    def step(self, frame: Frame) -> object: ...
    def hear(self, sound: Sound, /) -> None: ...
    def report(self) -> RoundReport: ...
    def call(self, t: float | None, tapped_s: float, /) -> None: ...
    def resume_play(self) -> None: ...
    def adopt(self, table: Table, /) -> None: ...
    def next_round(self, origin_s: float, folder: Path | None, /) -> None: ...
    def gap(self, start: float, end: float, /) -> None: ...
    def finish(self) -> object: ...


@dataclass(frozen=True)
class Opening:
    """Says where a new referee takes a round up."""

    folder: Path | None = None  # the round's own, with the log so far
    after_round: bool = False  # the cards that lie on the table are left over from another round


MakeReferee: TypeAlias = Callable[[Table, Opening], Referee]


def make_pipeline(table: Table, opening: Opening, taught: Path | None) -> Referee:
    """Returns the real referee for a round."""
    from referee.pipeline import Pipeline  # here, so that the first picture does not wait for the models

    return Pipeline(table, folder=opening.folder, taught=taught, after_round=opening.after_round)
