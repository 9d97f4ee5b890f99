"""The game as a whole: its table, its rounds' results, totals and the winner."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Self

from referee.game import events
from referee.game.events import Entry, Result
from referee.game.record import Line, table_changes
from referee.rules.house import MAX_NERTS_PILE
from referee.rules.scoring import leaders, winners
from referee.rules.table import Table


@dataclass(frozen=True)
class Round:
    number: int
    key: str
    result: Result
    totals: dict[str, int]  # of everyone who has played so far, after this round

    @property
    def pending(self) -> list[str]:
        return [name for name, points in self.result.scores.items() if points is None]

    @property
    def leaders(self) -> list[str]:
        """Who won the round. Nobody has while a score is pending."""
        return [] if self.pending else leaders({name: points or 0 for name, points in self.result.scores.items()})


@dataclass(frozen=True)
class Game:
    id: str
    created: float
    table: Table = field(default_factory=Table)
    roster: tuple[str, ...] = ()  # everyone who has sat at the table, in the order they came
    begun: bool = False  # set-up is over
    open_key: str = ""  # the round that is being played, or will be
    results: Mapping[str, Result | None] = field(default_factory=dict)  # by key, in the order first recorded
    record: tuple[Line, ...] = ()  # changes to the table once play had begun

    def extended(self, entries: Iterable[Entry]) -> Self:
        return reduce(lambda game, entry: game._after(entry), entries, self)

    def _after(self, entry: Entry) -> Self:
        match entry.event:
            case events.TableSet(table=table):
                roster = tuple(dict.fromkeys((*self.roster, *table.names))) if self.begun else table.names
                return replace(self._noted(entry, table_changes(self.table, table)), table=table, roster=roster)
            case events.PlayerRenamed(old=old, new=new):
                return self._noted(entry, f"renamed {old} to {new}")
            case events.PlayBegun():
                return replace(self, begun=True)
            case events.RoundOpened(key=key):
                return replace(self, open_key=key)
            case events.RoundScored(key=key, result=result):
                return replace(self, results={**self.results, key: result})
            case _:
                return self

    def _noted(self, entry: Entry, text: str) -> Self:
        if not (self.begun and text):
            return self
        return replace(self, record=(*self.record, Line(entry.id, entry.at, entry.author, text)))

    @cached_property
    def rounds(self) -> tuple[Round, ...]:
        rounds: list[Round] = []
        totals: dict[str, int] = {}
        for key, result in self.results.items():
            if result is not None:
                totals = totals | {name: totals.get(name, 0) + (points or 0) for name, points in result.scores.items()}
                rounds.append(Round(len(rounds) + 1, key, result, totals))
        return tuple(rounds)

    @property
    def open_number(self) -> int:
        return len(self.rounds) + 1

    @property
    def struck_keys(self) -> list[str]:
        return [key for key, result in self.results.items() if result is None]

    @cached_property
    def totals(self) -> dict[str, int]:
        """Those at the table, in its order, and then those who have left. A pending score adds nothing yet."""
        return dict.fromkeys(self.table.names, 0) | (self.rounds[-1].totals if self.rounds else {})

    @cached_property
    def _win(self) -> tuple[list[str], int | None]:
        for played in self.rounds:
            if played.pending:
                break  # the missing score could change who got there first
            # Those who have left keep their totals, but can't win, or hold up a win, from the sofa.
            present = {name: played.totals[name] for name in played.result.scores}
            if won := winners(present, played.number, self.table.rules):
                return won, played.number
        return [], None

    @property
    def winners(self) -> list[str]:
        return self._win[0]

    @property
    def won_in(self) -> int | None:
        return self._win[1]

    @property
    def ranking(self) -> list[tuple[int, str, int]]:
        """Place, name and total, best first. Equal totals share a place."""
        ordered = sorted(self.totals.items(), key=lambda item: -item[1])
        return [(1 + sum(other > total for other in self.totals.values()), name, total) for name, total in ordered]

    def pile_sizes(self, number: int, table: Table) -> dict[str, int]:
        """How many cards each player at this table deals into their Nerts pile in this round."""
        earlier = self.rounds[: number - 1] if table.rules.winner_pile_grows else ()
        wins = Counter(name for played in earlier for name in played.leaders)
        return {
            player.name: min(MAX_NERTS_PILE, (player.nerts_pile or table.rules.nerts_pile) + wins[player.name])
            for player in table.players
        }
