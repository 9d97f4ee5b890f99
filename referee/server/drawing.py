"""Works out the geometry of what the templates draw: outlines, crops, marks and the chart."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from referee.game.standings import Game
from referee.scoring.explaining import UsedSpread
from referee.tracking.counted import Spread
from referee.tracking.report import CardsLeft, Point

Box = tuple[float, float, float, float]  # left, top, width, height, in fractions of the picture

_CROP_MARGIN = (0.02, 0.035)
_LOWEST_LABEL = 0.93
_SAME_PLACE = 0.06
_CLEAR_ENOUGH = 0.8
_LETTERS_ACROSS_A_PHONE = 32


def points(outline: Iterable[Point]) -> str:
    """Returns an outline as the `points` of an SVG polygon."""
    return " ".join(f"{x:.4f},{y:.4f}" for x, y in outline)


def placed(place: Point, within: Box = (0, 0, 1, 1)) -> str:
    """Returns the CSS that puts something at a place in a picture, or in a crop of it."""
    left, top, width, height = within
    return f"left:{(place[0] - left) / width:.2%};top:{(place[1] - top) / height:.2%}"


def beneath(outline: Iterable[Point]) -> str:
    """Returns CSS that puts a label at the foot of an outline, so that it covers none of it."""
    xs, ys = zip(*outline, strict=True)
    return placed(((min(xs) + max(xs)) / 2, min(max(ys), _LOWEST_LABEL)))


def outline_of(spread: Spread) -> list[Point]:
    """Returns the corners of all of a spread's cards, or its middle if they have none."""
    return [corner for card in spread.cards for corner in card.outline] or [(spread.x, spread.y)]


def around(spread: Spread) -> Box:
    """Returns the crop that shows a spread, as left, top, width and height in fractions of the picture."""
    spans = []
    for values, margin in zip(zip(*outline_of(spread), strict=True), _CROP_MARGIN, strict=True):
        start = min(max(min(values) - margin, 0.0), 1 - margin)
        spans.append((round(start, 4), round(max(min(max(values) + margin, 1.0) - start, margin), 4)))
    (left, width), (top, height) = spans
    return left, top, width, height


def on_the_table(spreads: Sequence[UsedSpread]) -> list[UsedSpread]:
    """Returns the camera's spreads, less those that were swept away to make room for a later one."""

    def covers(later: Spread, spread: Spread) -> bool:
        return later.t > spread.t and math.dist((later.x, later.y), (spread.x, spread.y)) < _SAME_PLACE

    seen = [used for used in spreads if used.shown.photo is None]
    return [used for used in seen if not any(covers(other.shown.spread, used.shown.spread) for other in seen)]


def is_clear(left: CardsLeft) -> bool:
    """Returns whether a Nerts pile's running count is likely enough to show with no question mark."""
    return max(left.chances, default=1) >= _CLEAR_ENOUGH


def fit_side_by_side(names: Collection[str]) -> bool:
    """Returns whether the names can head a column each on a phone, with no word broken."""
    longest = max((len(word) for name in names for word in name.split()), default=0)
    return longest * len(names) <= _LETTERS_ACROSS_A_PHONE


def distinct_initials(names: Collection[str]) -> dict[str, str]:
    """Returns each name's initial, with a letter that sets it apart where one is not enough, such as NW beside NE.

    The order of the names makes no difference, so that a player has the same mark on every page.
    """
    marks: dict[str, str] = {}
    for number, name in enumerate(sorted(names), start=1):
        first = name[0].upper()
        alike = [other for other in names if other[0].upper() == first]
        rarest_first = sorted(
            (sum(other[place : place + 1] == letter for other in alike), not letter.isupper(), place, letter)
            for place, letter in enumerate(name)
            if place and letter.isalnum()
        )
        choices = [*([] if alike[1:] else [first]), *(first + each[-1] for each in rarest_first), f"{first}{number}"]
        marks[name] = next((mark for mark in choices if mark not in marks.values()), str(number))
    return marks


@dataclass(frozen=True)
class ChartLine:
    """Holds one player's line on the chart of totals."""

    name: str
    places: list[Point]
    total: int
    label_y: float


@dataclass(frozen=True)
class Chart:
    """Holds the lines and the axes of the chart of totals. Places are fractions of the plot, from its top left."""

    lines: list[ChartLine]
    levels: list[tuple[int, float]]
    rounds: list[tuple[int, float]]
    target_y: float | None


def race_chart(game: Game) -> Chart:
    """Returns the chart of each player's total after each round."""
    rules, played = game.table.rules, len(game.rounds)
    target = rules.target if rules.ends == "target" else None
    totals = [0, *(total for each in game.rounds for total in each.totals.values())]
    low, high = min(totals), max(*totals, target or 10)
    last = max(played, rules.rounds if rules.ends == "rounds" else 1)

    def y_of(total: int) -> float:
        return (high - total) / (high - low)

    ranked = [(name, total) for _, name, total in game.ranking]
    label_ys = _spaced([y_of(total) for _, total in ranked], gap=0.085)
    lines = [
        ChartLine(
            name,
            [(0.0, y_of(0)), *((each.number / last, y_of(each.totals.get(name, 0))) for each in game.rounds)],
            total,
            label_y,
        )
        for (name, total), label_y in zip(ranked, label_ys, strict=True)
    ]
    step, round_step = _round_step((high - low) / 5), _round_step(last / 10)
    levels = [(level, y_of(level)) for level in range(math.ceil(low / step) * step, high + 1, step)]
    rounds = [(number, number / last) for number in range(round_step, last + 1, round_step)]
    return Chart(lines, levels, rounds, None if target is None else y_of(target))


def _round_step(at_least: float) -> int:
    return next(step for power in range(12) for base in (1, 2, 5) if (step := base * int(10**power)) >= at_least)


def _spaced(ys: list[float], gap: float) -> list[float]:
    """Pushes labels apart, keeping their order and keeping them on the plot."""
    gap = min(gap, 1 / max(len(ys) - 1, 1))
    for index in range(1, len(ys)):
        ys[index] = max(ys[index], ys[index - 1] + gap)
    return [min(y, 1 - gap * (len(ys) - 1 - index)) for index, y in enumerate(ys)]
