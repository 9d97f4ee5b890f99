"""Defines games as a file gives them, before they are stored."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from referee.rules.house import HouseRules
from referee.rules.scoring import PlayerCounts, totals_after

IMPORTER = "Import"  # the author of what an import writes
MAX_ROUNDS = 10_000  # in one file
UNDATED = 0.0  # stands for the time of a game that has no date


@dataclass(frozen=True)
class PastRound:
    """Holds one round's scores, and whatever else the file says of it."""

    scores: dict[str, int | None]  # of those who played; None is pending
    callers: tuple[str, ...] = ()
    counts: dict[str, PlayerCounts] = field(default_factory=dict)  # where the cards behind a score are known
    out: tuple[str, ...] = ()  # at the table, but sitting out
    rules: HouseRules | None = None  # if it was scored otherwise than its game ended
    unsure: tuple[str, ...] = ()  # whose score was a guess
    place: str = ""  # its line in a spreadsheet

    @property
    def names(self) -> tuple[str, ...]:
        """Returns everyone at the table, those who sat out included."""
        return (*self.scores, *self.out)


@dataclass(frozen=True)
class PastAdjustment:
    """Describes points that a file gives or takes outside any round."""

    player: str
    points: int
    label: str
    after_round: int


@dataclass
class PastGame:
    """Holds one game from a file."""

    at: float  # when it was played, in seconds since 1970, or UNDATED
    rounds: list[PastRound]
    rules: HouseRules
    winners: tuple[str, ...] = ()
    adjustments: list[PastAdjustment] = field(default_factory=list)
    partners: dict[str, tuple[str, ...]] = field(default_factory=dict)
    exported: bool = False  # by a referee, which may be this one
    id: str | None = None
    totals_only: bool = False  # its one round holds its final scores

    @property
    def day(self) -> date | None:
        """Returns the date on which it was played, if that is known."""
        return day_of(self.at)

    @property
    def totals(self) -> dict[str, int]:
        """Returns each player's final total, adjustments included."""
        steps = [(number, played.scores) for number, played in enumerate(self.rounds, 1)]
        steps += [(each.after_round, {each.player: each.points}) for each in self.adjustments]
        totals: dict[str, int] = {}
        for _, scores in sorted(steps, key=lambda step: step[0]):
            totals = totals_after(totals, {name: n for name, n in scores.items() if n is not None}, self.rules)
        return totals

    @property
    def names(self) -> list[str]:
        """Returns everyone who was in any of its rounds."""
        return list(dict.fromkeys(name for played in self.rounds for name in played.names))


def day_of(at: float) -> date | None:
    """Returns the date of a time in seconds since 1970, or None for UNDATED."""
    return None if at == UNDATED else date.fromtimestamp(at)


def totals_of(rounds: Iterable[Mapping[str, int | None]]) -> dict[str, int]:
    """Returns the sum of each player's known scores."""
    totals: Counter[str] = Counter()
    for scores in rounds:
        totals.update({name: points for name, points in scores.items() if points is not None})
    return dict(totals)
