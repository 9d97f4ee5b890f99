"""Each player's record over many games."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from referee.game.standings import Game


@dataclass
class Career:
    name: str
    games: int = 0
    wins: int = 0
    rounds_won: int = 0
    calls: int = 0
    scores: list[int] = field(default_factory=list)

    @property
    def average(self) -> float | None:
        return sum(self.scores) / len(self.scores) if self.scores else None

    @property
    def best(self) -> int | None:
        return max(self.scores, default=None)


def careers(games: Iterable[Game]) -> list[Career]:
    """Most wins first."""
    players: dict[str, Career] = {}
    for game in games:
        for name in game.rounds[-1].totals if game.rounds else ():
            career = players.setdefault(name, Career(name))
            career.games += 1
            career.wins += name in game.winners
        for played in game.rounds:
            for name, points in played.result.scores.items():
                players[name].rounds_won += name in played.leaders
                players[name].calls += played.result.hands[name].called
                players[name].scores += [] if points is None else [points]
    return sorted(players.values(), key=lambda career: (-career.wins, -(career.average or 0)))
