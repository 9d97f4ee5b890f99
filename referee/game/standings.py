"""Folds a game's events into its table, its rounds' results, the totals and the winner."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Self

from referee.game import events
from referee.game.events import Entry, Result
from referee.game.record import Line, table_changes
from referee.rules.scoring import leaders, next_pile_size, signed, totals_after, winners
from referee.rules.seating import with_pile_sizes
from referee.rules.table import Table


@dataclass(frozen=True)
class Round:
    """Holds a recorded round's result, and the totals after it."""

    number: int
    key: str
    result: Result
    totals: dict[str, int]  # of everyone who has played so far, after this round and the adjustments that followed it

    @property
    def pending(self) -> list[str]:
        """Returns the players whose score is not known yet."""
        return [name for name, points in self.result.scores.items() if points is None]

    @property
    def unsettled(self) -> bool:
        """Returns whether it lacks a score or holds a guess."""
        return bool(self.pending or self.result.unsure)

    @property
    def unfinished(self) -> bool:
        """Returns whether play moved on before anyone accepted it, with some score still to be settled."""
        return not self.result.accepted and bool(self.pending)

    @property
    def leaders(self) -> list[str]:
        """Returns who won the round. Nobody has until it is settled."""
        return [] if self.unsettled else leaders({name: points or 0 for name, points in self.result.scores.items()})


@dataclass(frozen=True)
class Adjustment:
    """Describes points that were given or taken outside any round."""

    id: int
    player: str
    points: int
    label: str
    rounds_before: int  # struck ones included, so that striking a round never moves it


@dataclass(frozen=True)
class Game:
    """Holds one game's table, results and adjustments, and derives its totals and winners."""

    id: str
    created: float
    table: Table = field(default_factory=Table)
    roster: tuple[str, ...] = ()  # everyone who has sat at the table, in the order they came
    begun: bool = False  # set-up is over
    open_key: str = ""  # the round that is being played, or will be
    results: Mapping[str, Result | None] = field(default_factory=dict)  # by key, in the order first recorded
    changes: tuple[Entry, ...] = ()  # to the game as a whole, once play had begun; undone or not
    lines: tuple[Line, ...] = ()  # the same, in words
    adjusted: tuple[Adjustment, ...] = ()  # undone or not
    undone: frozenset[int] = frozenset()
    last_table_change: tuple[int, Table] | None = None  # its entry, and the table before it
    corrected: str | None = None  # the key of a past round whose change was the last to move any total
    dated: bool = False  # somebody has said when it was played, and `created` is that time
    last_ending: tuple[int, tuple[str, ...]] = (0, ())  # how many results it had when it was ended, and who was playing

    def extended(self, entries: Iterable[Entry]) -> Self:
        """Returns the game after these entries."""
        return reduce(lambda game, entry: game._after(entry), entries, self)

    def _after(self, entry: Entry) -> Self:
        match entry.event:
            case events.TableSet(table=table):
                roster = tuple(dict.fromkeys((*self.roster, *table.names))) if self.begun else table.names
                noted = self._noted(entry, table_changes(self.table, table))
                return replace(noted, table=table, roster=roster, last_table_change=(entry.id, self.table))
            case events.PlayerRenamed(old=old, new=new):
                return self._noted(entry, f"renamed {old} to {new}")
            case events.PlayBegun():
                return replace(self, begun=True)
            case events.RoundOpened(key=key):
                return replace(self, open_key=key, results={k: each for k, each in self.results.items() if k != key})
            case events.RoundScored(key=key, result=result):
                corrected = key if self._is_changed_by(key, result) else None
                return replace(self, results={**self.results, key: result}, corrected=corrected)
            case events.PointsAdjusted(player=player, points=points, label=label):
                adjusted = (*self.adjusted, Adjustment(entry.id, player, points, label, len(self.results)))
                noted = self._noted(entry, f"gave {player} {signed(points, plus=True)}: {label}")
                return replace(noted, adjusted=adjusted, corrected=None)
            case events.GameEnded(winners=won, by_lead=by_lead):
                text = "ended the game: " + ("whoever leads wins" if by_lead else f"{' and '.join(won)} won")
                return replace(self._noted(entry, text), last_ending=(len(self.results), self.table.names))
            case events.GameDated(at=at):
                return replace(self._noted(entry, "changed the date"), created=at, dated=True)
            case events.Rescored():
                return self._noted(entry, "scored the past rounds again by today’s rules")
            case events.Undone(entry=undone):
                game = replace(self, undone=self.undone | {undone})
                if self.last_table_change and self.last_table_change[0] == undone:
                    return replace(game, table=self.last_table_change[1], last_table_change=None)
                return game
            case _:
                return self

    def _noted(self, entry: Entry, text: str) -> Self:
        if not (self.begun and text):
            return self
        line = Line(entry.id, entry.at, entry.author, text)
        return replace(self, changes=(*self.changes, entry), lines=(*self.lines, line))

    def _is_changed_by(self, key: str, result: Result | None) -> bool:
        """Returns whether a result corrects a round. Filling in a pending score is no correction."""
        before = self.results.get(key)
        return key in self.results and not (before and result and None in before.scores.values())

    @cached_property
    def record(self) -> tuple[Line, ...]:
        """Returns the game's changes in words. Of those to the table, only the last can be undone."""
        last = self.last_table_change[0] if self.last_table_change else None
        lasting = events.PointsAdjusted | events.GameEnded | events.Rescored
        return tuple(
            replace(line, undone=True)
            if line.id in self.undone
            else replace(line, undoable=line.id == last or isinstance(entry.event, lasting))
            for line, entry in zip(self.lines, self.changes, strict=True)
        )

    @property
    def adjustments(self) -> list[Adjustment]:
        """Returns the adjustments that have not been undone."""
        return [each for each in self.adjusted if each.id not in self.undone]

    def adjustments_after(self, number: int) -> list[Adjustment]:
        """Returns the adjustments made between that round and the next. With 0, they came before the first."""
        kept = [result is not None for result in self.results.values()]
        return [each for each in self.adjustments if sum(kept[: each.rounds_before]) == number]

    @cached_property
    def rounds(self) -> tuple[Round, ...]:
        """Returns the recorded rounds in order, without any that were struck out."""
        rounds: list[Round] = []
        totals: dict[str, int] = {}
        for index, (key, result) in enumerate([("", None), *self.results.items()]):
            if result is not None:
                totals = totals_after(totals, result.scores, self.table.rules)
                rounds.append(Round(len(rounds) + 1, key, result, {}))
            for adjustment in self.adjustments:
                if adjustment.rounds_before == index:
                    totals = totals_after(totals, {adjustment.player: adjustment.points}, self.table.rules)
            if rounds:
                rounds[-1] = replace(rounds[-1], totals=totals)
        return tuple(rounds)

    @property
    def unfinished(self) -> list[Round]:
        """Returns the rounds that play moved on from while a score was still unknown."""
        return [played for played in self.rounds if played.unfinished]

    @property
    def unsettled(self) -> list[Round]:
        """Returns the rounds that lack a score or hold a guess. Nobody reaches the target past one."""
        return [played for played in self.rounds if played.unsettled]

    @property
    def guessed(self) -> set[str]:
        """Returns the players whose total holds a guess."""
        return {name for played in self.rounds for name in played.result.unsure if name not in played.pending}

    @property
    def open_number(self) -> int:
        """Returns the number of the round in progress, counting from 1."""
        return len(self.rounds) + 1

    @property
    def struck_keys(self) -> list[str]:
        """Returns the keys of the rounds that were taken out of the game."""
        return [key for key, result in self.results.items() if result is None]

    @cached_property
    def totals(self) -> dict[str, int]:
        """Returns the totals of those at the table, and then of those who left. A pending score adds nothing yet."""
        totals = dict.fromkeys(self.table.names, 0)
        if self.rounds:
            return totals | self.rounds[-1].totals
        for adjustment in self.adjustments:
            totals = totals_after(totals, {adjustment.player: adjustment.points}, self.table.rules)
        return totals

    @property
    def leaders(self) -> list[str]:
        """Returns those at the table who have the highest total."""
        return leaders({name: self.totals[name] for name in self.table.names})

    @property
    def ended(self) -> events.GameEnded | None:
        """Returns the event by which the host ended the game early, if they did."""
        standing = (entry.event for entry in reversed(self.changes) if entry.id not in self.undone)
        return next((event for event in standing if isinstance(event, events.GameEnded)), None)

    @property
    def totals_only(self) -> bool:
        """Returns whether only its final scores are known, so that its one round is no real round."""
        return bool(self.ended and self.ended.totals_only)

    @cached_property
    def _win(self) -> tuple[list[str], int | None]:
        """Returns the winners, and the number of the round that decided the game."""
        if self.ended and self.ended.by_lead:
            return self._leaders_at_the_end()
        if self.ended:
            return list(self.ended.winners), len(self.rounds)
        for played in self.rounds:
            if played.unsettled:
                break  # the missing or doubtful score could change who got there first
            if won := winners(_totals_at_table(played), played.number, self.table.rules):
                return won, played.number
        return [], None

    def _leaders_at_the_end(self) -> tuple[list[str], int | None]:
        results, playing = self.last_ending
        rounds = self.rounds[: sum(result is not None for result in list(self.results.values())[:results])]
        if any(played.pending for played in rounds):
            return [], None
        totals = rounds[-1].totals if rounds else self.totals
        return leaders({name: totals.get(name, 0) for name in playing}), len(rounds)

    @property
    def tie_break(self) -> bool:
        """Returns whether the open round is played only because the game would have ended in a tie."""
        if self.winners or not self.rounds or self.unsettled:
            return False
        last = self.rounds[-1]
        return bool(winners(_totals_at_table(last), last.number, self.table.rules.model_copy(update={"tie": "shared"})))

    @property
    def why_won(self) -> str:
        """Returns why the game is won, or "" when the last round simply won it."""
        if self.totals_only:
            return "Only its final scores are known."
        if self.ended:
            why = "Whoever led at the end won." if self.ended.by_lead else "The host ended the game."
            return why + " Some of its scores are not sure." * bool(self.unsettled)
        if not self.winners:
            return ""
        who, later = " and ".join(self.winners), (self.won_in or 0) < len(self.rounds)
        number = next((played.number for played in self.rounds if played.key == self.corrected), None)
        cause = f"After a correction to round {number}, " if number else "With a round removed, "
        if not (self.corrected or later):
            last = [each for each in self.adjustments if each.rounds_before == len(self.results)]
            return f"{who} won after a total was changed: {last[-1].label}." if last else ""
        won = f"{cause if self.corrected else ''}{who} won in round {self.won_in}"
        return f"{won}, so the rounds after it don’t decide the game." if later else f"{won}."

    @property
    def winners(self) -> list[str]:
        """Returns who has won, which is nobody while the game goes on."""
        return self._win[0]

    @property
    def won_in(self) -> int | None:
        """Returns the number of the round that decided the game, or None."""
        return self._win[1]

    @property
    def ranking(self) -> list[tuple[int, str, int]]:
        """Returns each player's place, name and total, best first. Equal totals share a place."""
        ordered = sorted(self.totals.items(), key=lambda item: -item[1])
        return [(1 + sum(other > total for other in self.totals.values()), name, total) for name, total in ordered]

    def pile_sizes(self, number: int, table: Table) -> dict[str, int]:
        """Returns how many cards each player at this table deals into their Nerts pile in this round."""
        sizes = table.pile_sizes
        for played in self.rounds[: number - 1] if table.rules.piles_change else ():
            scores, won = {} if played.unsettled else played.result.scores, played.leaders
            sizes = {
                name: next_pile_size(size, scores.get(name), table.rules, won=name in won)
                for name, size in sizes.items()
            }
        return sizes

    def as_dealt(self, number: int, table: Table) -> Table:
        """Returns the table with each Nerts pile at the size that earlier rounds have brought it to by this one."""
        return with_pile_sizes(table, self.pile_sizes(number, table)) if table.rules.piles_change else table


def _totals_at_table(played: Round) -> dict[str, int]:
    """Returns the totals of those who still play. Anyone who has left can neither win nor hold up a win."""
    return {name: played.totals.get(name, 0) for name in (*played.result.scores, *played.result.out)}
