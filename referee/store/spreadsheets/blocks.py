"""Finds the blocks in a grid. A block is a row of headings, with its titles above it and its rows below."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from referee.store.spreadsheets.cells import is_word, number_in
from referee.store.spreadsheets.dates import is_date
from referee.store.spreadsheets.grid import Row

_ROWS_AHEAD = 20
_ROUND_LABEL = re.compile(r"(?:r|rd|rnd|round|hand|game|runde|ronde|ronda|manche|spiel)?[. _]*#?(\d{1,6})\.?", re.I)
_SUBHEADING = re.compile(r"scores?|points|pts|net|round|hand|(running )?total|running|sum|in|left|\+|-|", re.I)


class _TurnedHeadings(Row):
    """Marks the row of players' names that begins each turned block."""


@dataclass
class Block:
    """Holds one row of headings, with the titles above it and the rows below it."""

    above: list[Row]
    headings: Row
    rows: list[Row] = field(default_factory=list)


def blocks_in(rows: list[Row]) -> list[Block]:
    """Returns the blocks, turned so that no row is a player's. Each night or game may have a block of its own."""
    rows = _with_players_across(rows)
    width = max(map(len, rows), default=0)
    for row in rows:  # turned blocks are each as wide as their own players
        row += [row[-1]._replace(text="")] * (width - len(row))
    blocks: list[Block] = []
    titles: list[Row] = []
    for at, row in enumerate(rows):
        below = rows[at + 1 : at + 1 + _ROWS_AHEAD]
        if isinstance(row, _TurnedHeadings) or _is_headings(row, below, first=not blocks):
            while blocks and blocks[-1].rows and not has_numbers(blocks[-1].rows[-1]):
                titles.insert(0, blocks[-1].rows.pop())
            blocks.append(Block(titles, _with_names_from_above(row, titles)))
            titles = []
        else:
            (blocks[-1].rows if blocks else titles).append(row)
    return blocks


def has_numbers(row: Row) -> bool:
    """Returns whether any cell of a row is a number."""
    return any(number_in(cell.text) is not None for cell in row)


def _is_headings(row: Row, below: list[Row], *, first: bool) -> bool:
    words = [at for at, cell in enumerate(row) if is_word(cell.text)]
    if len(words) < 2 or (sum(number_in(cell.text) is not None for cell in row) > (len(words) // 3 if first else 0)):
        return False
    for other in below:
        if has_numbers(other):
            return sum(number_in(other[at].text) is not None for at in words) >= (1 if first else 2)
        if sum(is_word(cell.text) for cell in other) >= len(words):
            return False  # this was a title, and those are the headings
    return False


def _with_names_from_above(headings: Row, titles: list[Row]) -> Row:
    """Joins two rows of headings, in which each name stands over its own "Score" and "Total"."""
    names = titles[-1] if titles else []
    under = [heading.text for heading, name in zip(headings, names, strict=False) if name.text]
    if sum(bool(text and _SUBHEADING.fullmatch(text)) for text in under) < 2 or len(set(under)) == len(under):
        return headings
    joined, name = [], ""
    for heading, over in zip(headings, names, strict=True):
        name = over.text or name
        is_score = heading.text.lower() in ("round", "hand") and heading.column > 1 and over.text
        part = "score" if is_score else heading.text
        joined.append(heading._replace(text=f"{name} {part}".strip() if _SUBHEADING.fullmatch(part) else part or name))
    return joined


def _with_players_across(rows: list[Row]) -> list[Row]:
    """Turns a spreadsheet that has a row for each player, under headings that are 1, 2, 3 and so on, or dates."""
    for at, row in enumerate(rows[:_ROWS_AHEAD]):
        first = _first_label(row)
        below = next(filter(has_numbers, rows[at + 1 :]), row)
        names = [column for column in range(first) if is_word(below[column].text)]
        if names and not (at and all(is_word(cell.text) for cell in rows[at - 1][first : first + 2])):
            return [*rows[:at], *_turned(rows[at:], names[-1])]
        if has_numbers(row) and sum(bool(cell.text) for cell in row) > 2:
            break
    return rows


def _first_label(row: Row) -> int:
    """Returns the column at which a row's rounds or dates begin, or 0 if it lists neither."""
    labels = {at: int(found[1]) for at, cell in enumerate(row) if at and (found := _ROUND_LABEL.fullmatch(cell.text))}
    dates = [at for at, cell in enumerate(row) if at and is_date(cell.text) and not has_numbers(row)]
    counted = len(labels) > 1 and list(labels.values()) == list(range(1, len(labels) + 1))
    return min(labels) if counted else dates[0] if dates[1:] else 0


def _turned(rows: list[Row], names: int) -> Iterator[Row]:
    """Starts a new block where the labels or a player come again. Cells to the left of the names become its title."""
    labels, players = rows[0], dict[str, Row]()
    for row in [*rows[1:], labels]:
        name = row[names].text.casefold()
        relabelled = _first_label(row) and re.sub(r"\d", "", name) == re.sub(r"\d", "", labels[names].text.casefold())
        is_player = not relabelled and is_word(name) and (has_numbers(row) or sum(bool(c.text) for c in row) > 1)
        first = next(iter(players.values()), row)
        retitled = any(cell.text not in ("", over.text) for cell, over in zip(row[:names], first, strict=False))
        if players and (name in players or retitled or not is_player):
            yield from ([cell] * (len(players) + 1) for cell in (*first[:names], labels[names]) if is_date(cell.text))
            top, *lines = map(list, list(zip(labels, *players.values(), strict=True))[names:])
            corner = top[0]._replace(text="Date" if any(is_date(line[0].text) for line in lines) else "Round")
            yield _TurnedHeadings([corner, *top[1:]])
            yield from (line for line in lines if line[0].text and has_numbers(line[1:]))
            players = {}
        if relabelled:
            labels = row
        elif is_player:
            players[name] = row
        elif not has_numbers(row):
            yield row
