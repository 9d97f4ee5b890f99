"""Results for the family chat: a few lines that a page copies as text, or draws as a picture (static/share.js)."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from referee.game.standings import Game
from referee.game.statistics import Career
from referee.rules.scoring import plural, signed


@dataclass(frozen=True)
class ResultLine:
    """Holds one player's place and points."""

    place: int
    name: str
    value: str
    won: bool


@dataclass(frozen=True)
class Results:
    """Holds a title, a remark and a line for each player."""

    title: str
    remark: str
    lines: list[ResultLine]

    @property
    def text(self) -> str:
        lines = (f"{line.place}. {line.name}: {line.value}{' 👑' * line.won}" for line in self.lines)
        return "\n".join([self.title, self.remark, *lines])


def wins(game: Game) -> str:
    """Returns the verb that follows the names of a game's winners."""
    if game.winners[1:]:
        return "share the win"
    return "win" if game.table.people(game.winners[0])[1:] else "wins"


def listed(names: Iterable[str]) -> str:
    """Returns names as a phrase, such as "Ann, Bob and Cat"."""
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def day_of(at: float) -> str:
    """Returns a day such as "Sat 2 March 2024". A game from a sheet without dates has the time 0."""
    day = time.localtime(at or 1e6)
    return f"{time.strftime('%a', day)} {day.tm_mday} {time.strftime('%B %Y', day)}" if at else "No date"


def of_game(game: Game) -> Results:
    """Returns one game's results."""
    rounds = plural(len(game.rounds), "round")
    won = f"{listed(game.winners)} {'won' if len(game.winners) == 1 else 'shared the win'} after {rounds}"
    lines = [ResultLine(place, name, signed(total), name in game.winners) for place, name, total in game.ranking]
    title = f"{game.table.rules.card_game.title}, {day_of(game.created)}"
    remark = won if game.winners else f"After {rounds}"
    return Results(title, remark + " (some scores are not sure)" * bool(game.unsettled), lines)


def of_span(title: str, games: Sequence[Game], careers: Sequence[Career]) -> Results:
    """Returns everyone's results over several games."""
    finished = any(career.wins for career in careers)
    marks = [(career.wins, career.rounds_won, career.points) for career in careers]
    lines = [
        ResultLine(
            marks.index(mark) + 1,
            career.name,
            f"{plural(career.wins, 'win') if finished else plural(career.rounds_won, 'round') + ' won'},"
            f" {signed(career.points)} points",
            mark == marks[0],
        )
        for career, mark in zip(careers, marks, strict=True)
    ]
    rounds = sum(len(game.rounds) for game in games if not game.totals_only)
    return Results(title, f"{plural(len(games), 'game')}, {plural(rounds, 'round')}", lines)
