"""Holds one round's events, with the camera's share already folded into its latest report."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Self, TypeVar

from referee.game.events import Circumstances, Entry, FalseCall, Observed, TableSet, Undone
from referee.game.observations import applied
from referee.game.stored import Stored
from referee.rules.table import Table
from referee.tracking.report import Play, RoundReport

Kind = TypeVar("Kind", bound=Stored)


@dataclass(frozen=True)
class RoundLog:
    """Holds one round's entries, and the camera's latest report of it."""

    key: str
    entries: tuple[Entry, ...] = ()  # what people did, undone or not
    camera: RoundReport = field(default_factory=RoundReport)  # its last word
    dropped: Mapping[int, Play] = field(default_factory=dict)  # revised away, but a ruling may still hold on to one
    play_entries: Mapping[int, int] = field(default_factory=dict)  # the entry in which each play was first reported
    spread_entries: Mapping[int, int] = field(default_factory=dict)  # the entry in which each spread was last read
    resumed: tuple[int, RoundReport] | None = None  # the last false call's entry, and the report until then
    held: RoundReport | None = None  # stands in for the camera's until that has caught up with a person

    @property
    def report(self) -> RoundReport:
        """Returns the report that the round is scored by: one that is held, or else the camera's latest."""
        return self.held or self.camera

    def extended(self, entries: Iterable[Entry]) -> Self:
        """Returns the log with these entries added."""
        return reduce(lambda log, entry: log._after(entry), entries, self)

    def _after(self, entry: Entry) -> Self:
        event = entry.event
        if isinstance(event, Observed):
            return self._having_seen(entry.id, event)
        log = replace(self, entries=(*self.entries, entry))
        if isinstance(event, FalseCall) and self.report.phase == "counting":
            return replace(log, resumed=(entry.id, self.report), held=_playing_on(self.report))
        if isinstance(event, Undone) and self.resumed and self.resumed[0] == event.entry:
            # Once more cards have been played, the count at the call is no longer the round's.
            at_call = self.resumed[1]
            return replace(log, resumed=None, held=at_call if len(self.camera.plays) <= len(at_call.plays) else None)
        return log

    def _having_seen(self, entry: int, change: Observed) -> Self:
        camera = applied(self.camera, change)
        dropped = {play.id: play for play in self.camera.plays if play.id in change.dropped_plays}
        behind = self.held and self.held.phase == "counting" and _progress(camera) < _progress(self.held)
        return replace(
            self,
            camera=camera,
            dropped={**self.dropped, **dropped},
            play_entries={**{play.id: entry for play in change.plays}, **self.play_entries},
            spread_entries={**self.spread_entries, **{spread.id: entry for spread in change.spreads}},
            held=self.held if behind else None,
        )

    @cached_property
    def standing(self) -> tuple[Entry, ...]:
        """Returns the entries that are in force."""
        undone = {entry.event.entry for entry in self.entries if isinstance(entry.event, Undone)}
        return tuple(entry for entry in self.entries if entry.id not in undone)

    @cached_property
    def since_resuming(self) -> tuple[Entry, ...]:
        """Returns those entries that are about the call that stands, and not about a false one."""
        last = max((entry.id for entry in self.standing if isinstance(entry.event, FalseCall)), default=-1)
        return tuple(entry for entry in self.standing if entry.id > last)

    def every(self, kind: type[Kind]) -> list[Kind]:
        """Returns the events of one kind that are in force, oldest first."""
        return [entry.event for entry in self.standing if isinstance(entry.event, kind)]

    @cached_property
    def table(self) -> Table:
        """Returns the players, seats and rules that the round is scored by."""
        return self.every(TableSet)[-1].table

    @cached_property
    def circumstances(self) -> Circumstances:
        """Returns what the round's score rests on outside the round."""
        return next(reversed(self.every(Circumstances)), Circumstances())

    @property
    def table_entry(self) -> int:
        """Returns the id of the entry that set the round's table."""
        return max(entry.id for entry in self.standing if isinstance(entry.event, TableSet))

    def table_at(self, entry: int) -> Table:
        """Returns the table as it was when that entry was made."""
        tables = [each.event.table for each in self.entries if isinstance(each.event, TableSet) and each.id < entry]
        return tables[-1] if tables else self.table


def _playing_on(report: RoundReport) -> RoundReport:
    """Returns the report as it is once a false call has been taken back."""
    plays = tuple(replace(play, late=False, late_chance=None) for play in report.plays)
    return replace(report, phase="playing", ended=None, heard=False, tally=None, plays=plays)


def _progress(report: RoundReport) -> tuple[int, bool, int]:
    """Returns a key that grows as the camera sees more of the round."""
    return len(report.plays), report.phase == "counting", len(report.tally.spreads) if report.tally else 0
