"""Adds up each person's record over many games, and against each other person.

A person is their name, whatever its capitals. Partners each get their team's rounds, points and wins.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import permutations

from referee.game.standings import Game


@dataclass
class Career:
    """Sums up one person's games, wins and scores."""

    name: str
    games: int = 0  # that were finished
    wins: int = 0
    rounds_won: int = 0
    calls: int = 0
    unlisted_points: int = 0  # from games whose rounds are not known
    scores: list[int] = field(default_factory=list)
    games_ahead_of: Counter[str] = field(default_factory=Counter)  # by the other's name
    rounds_ahead_of: Counter[str] = field(default_factory=Counter)

    @property
    def rounds(self) -> int:
        """Returns how many rounds they have a score for."""
        return len(self.scores)

    @property
    def points(self) -> int:
        """Returns the sum of all their scores."""
        return sum(self.scores) + self.unlisted_points

    @property
    def average(self) -> float | None:
        """Returns their mean score in a round, or None if they have played none."""
        return sum(self.scores) / self.rounds if self.scores else None

    @property
    def best(self) -> int | None:
        """Returns their highest score in a round, or None if they have played none."""
        return max(self.scores, default=None)


class _Careers:
    """Builds up everyone's record, a game at a time."""

    def __init__(self, spellings: Iterable[str]) -> None:
        self._spellings = {name.casefold(): name for name in spellings}
        self.by_name: dict[str, Career] = {}

    def add(self, game: Game) -> None:
        """Adds a game's rounds and, if it is finished, its result."""
        for name, total in game.totals.items() if game.totals_only else ():
            for career in self._of(game, name):
                career.unlisted_points += total
        for played in () if game.totals_only else game.rounds:
            known = {name: points for name, points in played.result.scores.items() if points is not None}
            for name, points in known.items():
                for career in self._of(game, name):
                    career.scores.append(points)
                    career.rounds_won += name in played.leaders
                    career.calls += played.result.hands[name].called
            for ahead, behind in self._pairs(game, {name: (points,) for name, points in known.items()}):
                ahead.rounds_ahead_of[behind.name] += 1
        if not game.winners:
            return  # an unfinished game is nobody's loss
        took_part = dict.fromkeys((*(name for played in game.rounds for name in played.result.scores), *game.winners))
        for name in took_part:
            for career in self._of(game, name):
                career.games += 1
                career.wins += name in game.winners
        places = {name: (name in game.winners, 0 if name in game.winners else game.totals[name]) for name in took_part}
        for ahead, behind in self._pairs(game, places):
            ahead.games_ahead_of[behind.name] += 1

    def _of(self, game: Game, entrant: str) -> list[Career]:
        names = (self._spellings.setdefault(name.casefold(), name) for name in game.table.people(entrant))
        return [self.by_name.setdefault(name, Career(name)) for name in dict.fromkeys(names)]

    def _pairs(self, game: Game, marks: Mapping[str, tuple[int, ...]]) -> list[tuple[Career, Career]]:
        """Returns each pair of people of whom the first has the higher mark."""
        people = {entrant: self._of(game, entrant) for entrant in marks}
        return [
            (ahead, behind)
            for first, second in permutations(marks, 2)
            if marks[first] > marks[second]
            for ahead in people[first]
            for behind in people[second]
        ]


def careers(games: Iterable[Game], spellings: Iterable[str] = ()) -> list[Career]:
    """Returns everyone's record, most wins first. A name is spelt as in `spellings`, or as it is first met."""
    found = _Careers(spellings)
    for game in sorted(games, key=lambda game: game.created):
        found.add(game)
    return sorted(found.by_name.values(), key=lambda career: (-career.wins, -career.rounds_won, -career.points))
