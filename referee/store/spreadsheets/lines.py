"""Reads the rows of a spreadsheet's blocks as lines of scores, each with its night and with any marks of a new game."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import groupby, takewhile

from referee.rules.house import MAX_PLAYERS
from referee.rules.table import clean_name
from referee.store.spreadsheets.blocks import Block, blocks_in, has_numbers
from referee.store.spreadsheets.cells import is_absent, number_in
from referee.store.spreadsheets.choices import ImportChoices, SpreadsheetError
from referee.store.spreadsheets.columns import Column, game_named_in, read_columns
from referee.store.spreadsheets.dates import CLOCK, hour_in, is_date, is_numbered_date, read_dates
from referee.store.spreadsheets.grid import Cell, Grid, Row
from referee.store.spreadsheets.past import MAX_ROUNDS

_LARGEST_SCORE = 9999
_DAWN_HOUR, _EVENING_HOUR = 6, 18
_SUMMARY_WORKSHEET = re.compile(
    r"summary|stat(s|istics)|totals|standings|leaderboard|cumulative|running|chart|pivot", re.I
)
_NEW_GAME = re.compile(r"(game|match|spiel|partie|partida|spel) ?#?\d+\b.{0,30}|new game|rematch", re.I)
_TOTAL = re.compile(
    r"(grand |sub-? ?|running |night(ly)? |game ?\d* |final |day )?(totals?|totaal|summe|gesamt)( (for|of|so) .*)?:?",
    re.I,
)
_CARDS_PLAYED = re.compile(r"(cards )?played", re.I)
_SUMMARY = re.compile(
    r"(grand |sub-? ?|running |night(ly)? |game |final |overall |day )?(totals?|sum(me)?|gesamt)\b.*|.* totals?:?"
    r"|(average|avg|mean|median|std|max(imum)?$|min(imum)?$|best|worst|high(est)?|low(est)?|wins|rank|place|count|"
    r"standings?|overall|cumulative|final( scores?)?:?$|(rounds|games) (won|played)|"
    r"(cards )?left$|bonus$|penalty$)\b.*",
    re.I,
)


@dataclass
class Line:
    """Holds a row of scores, with what the rows above it still say."""

    worksheet: str = ""
    place: str = ""  # its line's number, or its first score's cell where the number alone won't do
    scores: dict[str, int] = field(default_factory=dict)
    callers: tuple[str, ...] = ()
    when: Cell | None = None
    night: date | None = None
    round: int | None = None
    label: str = ""  # of its game
    title: str = ""  # the titles above it, nearest first, which may name a card game and a target
    section: int = 0  # grows at each "Game 2", and at each new block without dates
    marked: bool = False  # its games are numbered
    after_gap: bool = False  # an empty row is above it
    bare: bool = False  # it has nothing but scores
    summary: str = ""  # its label, if that says that it is a total, an average or the like
    may_begin: bool = False  # its running totals may or may not have started again
    said: str = ""  # by a person: that it "begins" a game, or "continues" one

    @property
    def is_total(self) -> bool:
        """Returns whether its label says that it adds up other lines."""
        return bool(_TOTAL.fullmatch(self.summary))

    @property
    def order(self) -> tuple[date, float, int]:
        """Returns a key that grows in the order of play, as far as the spreadsheet shows it."""
        hour = hour_in(self.when.text) if self.when else None
        return self.night or date.min, ((hour or 0) - _DAWN_HOUR) % 24, self.round or 0


def read_lines(grids: list[Grid], choices: ImportChoices) -> list[Line]:
    """Returns the lines of every worksheet that is not passed over."""
    reader = _Reader(choices)
    wanted = [grid for grid in grids if not _SUMMARY_WORKSHEET.search(grid.title)] or grids
    lines: list[Line] = []
    for grid in (grid for grid in grids if grid.rows):
        before, title, options = len(lines), grid.title * (len(grids) > 1), {"read": "Read", "skip": "Passed over"}
        use = "read" if grid in wanted else "skip"
        use = choices.choose(f"sheet:{title}", f"Worksheet “{title}”", options, use) if title else use
        reader.above = Line(title, section=reader.above.section)
        try:
            for block in blocks_in(grid.rows) if use == "read" else ():
                lines += reader.read(block, grid.title)
        except SpreadsheetError as error:
            raise SpreadsheetError(f"sheet “{title}”, {error}") if title else error from None
        if title and len(lines) == before:
            choices.notes.append(f"The sheet “{title}” was passed over: it does not list rounds.")
    if len(lines) > MAX_ROUNDS:
        raise SpreadsheetError(f"too many rounds for one spreadsheet (the limit is {MAX_ROUNDS:,})")
    _give_nights(lines, choices, reader.undated)
    choices.note_each("These are no dates, so each was given the date above it", reader.undated)
    choices.note_each("These were taken as not playing", reader.words)
    choices.note_each("Other games were passed over", list(reader.other_games))
    return lines


class _Reader:
    """Reads blocks from the top down. `above` holds what earlier rows said that still applies, such as the date."""

    def __init__(self, choices: ImportChoices) -> None:
        self._choices = choices
        self._spellings: dict[str, str] = {}
        self.above = Line()
        self.undated: list[str] = []
        self.words: list[str] = []
        self.other_games: dict[str, None] = {}

    def read(self, block: Block, worksheet: str) -> Iterator[Line]:
        """Yields the lines of one block."""
        names = {cell.text.casefold() for cell in block.headings}
        rows = [row for row in block.rows if has_numbers(row) and not _summary_label(row, names)]
        columns = read_columns(block.headings, rows, self._choices)
        for side, own in enumerate(self._side_by_side(columns)):
            roles = {role: [each for each in own if each.role == role] for role in {each.role for each in own}}
            if not (roles.get("player", [])[1:] or {"name", "score"} <= set(roles)):
                continue
            self.above.section += "date" not in roles or side > 0
            edge = max(each.at for each in own) + 1 if side or "beside" in self._choices.made else None
            for cell in (Cell(worksheet), *(cell for row in (*block.above, block.headings) for cell in row[:edge])):
                self._take_in(cell, is_title=True)
            self.above.marked |= "game" in roles
            lines = list(self._lines(block, roles, names, side > 0))
            yield from _gathered(lines) if len(roles.get("name", ())) == 1 else lines

    def _side_by_side(self, columns: list[Column]) -> list[list[Column]]:
        """Returns the columns in groups, where the same names head another group beside the first."""
        groups: list[list[Column]] = [[]]
        for column in (column for column in columns if column.role != "skip"):
            twins = (each.texts for each in groups[-1] if each.words == column.words and each.role != "name")
            is_again = any(all(pair) for texts in twins for pair in zip(texts, column.texts, strict=True))
            if is_again and any(each.role == "player" for each in groups[-1]):
                groups.append([])
            groups[-1].append(column)
        for group in groups[1:]:
            again, roles = group[0].heading, {column.role for column in group}
            if [column.role for column in group].count("player") == 1:
                raise SpreadsheetError(
                    f"two columns are headed {again.text} ({again.address}); give each their own name"
                )
            ask = f"the headings come again from column {again.letter}. What is under them?"
            options = {"games": "More games", "skip": "Totals, or nothing to import"}
            if self._choices.choose("beside", "The second table holds", options, "skip", ask) == "skip":
                return groups[:1]
            group += (column for column in groups[0] if column.role not in roles)
        return groups

    def _take_in(self, cell: Cell, *, is_title: bool = False) -> None:
        """Takes in a title, or a remark between the rounds."""
        if _NEW_GAME.fullmatch(cell.text):
            self.above.section, self.above.marked = self.above.section + 1, True
        if is_date(cell.text):
            self.above.when = cell
        if is_title and cell.text:
            self.above.title = f"{cell.text[:100]} | {self.above.title[:200]}"

    def _lines(self, block: Block, roles: dict[str, list[Column]], names: set[str], beside: bool) -> Iterator[Line]:
        """Yields a line for each row of a block that holds scores. `beside` marks a second group of columns."""
        above, last_row = self.above, block.headings[0].row
        for row in block.rows:
            said = {role: row[columns[0].at].text for role, columns in roles.items()}
            summary, gap, last_row = _summary_label(row, names), row[0].row > last_row + 1, row[0].row
            if "name" in roles and summary == said["name"] and not _TOTAL.fullmatch(summary):
                summary = ""  # a player named Max
            if not has_numbers(row):
                for cell in (cell for cell in row if cell.text):
                    self._take_in(cell)
                above.label = said.get("game") or above.label
                continue
            own_date = None if summary else self._date_in(row, roles.get("date", []))
            if not summary:
                above.when, above.title = own_date or above.when, said.get("title") or above.title
                above.label = said.get("game") or (said.get("title") if "game" not in roles else "") or above.label
            if "title" in roles and not game_named_in(above.title):
                self.other_games[above.title[:40]] = None
                continue
            cells = [(column.name, row[column.at]) for column in roles.get("player", ())]
            pairs = zip(roles.get("name", ()), roles.get("score", ()), strict=False)
            cells += [(row[name.at].text, row[score.at]) for name, score in pairs if row[name.at].text]
            if not (scores := self._scores(cells, strictly=not summary)) or (summary and "name" in roles):
                continue
            called = said.get("caller", "").casefold()
            callers = tuple(n for n in scores if n.casefold() in (called, *re.split(r" ?[,&/+] ?| and ", called)))
            number, first = re.search(r"\d{1,6}", said.get("round", "")), cells[0][1]
            place = f"{first.letter * (beside or first.row != row[0].row)}{first.row}"
            line = replace(above, place=f"{above.worksheet}!{place}".lstrip("!"), scores=scores, callers=callers)
            line.round, line.after_gap = int(number[0]) if number and not summary else None, gap
            line.bare, line.summary = not (own_date or number or callers), summary
            yield line

    def _scores(self, cells: list[tuple[str, Cell]], *, strictly: bool) -> dict[str, int]:
        """Returns each name's score. If `strictly`, a cell that is like a mistyped score is refused."""
        scores = {}
        for name, cell in cells:
            points = number_in(cell.text)
            if points is not None and points % 1 == 0 and abs(points) <= _LARGEST_SCORE:
                try:
                    scores[self._spellings.setdefault(name.casefold(), clean_name(name))] = int(points)
                except ValueError as error:
                    raise SpreadsheetError(f"{cell.address}: {error}") from None
            elif strictly and not is_absent(cell.text):
                if re.search(r"\d|^#|^[Oo]$", cell.text):
                    raise SpreadsheetError(
                        f"{cell.address}: {name}’s “{cell.text[:40]}” is not a score; mend it or empty it"
                    )
                self.words.append(f"{name}’s “{cell.text[:40]}” ({cell.address})")
        if len(scores) > MAX_PLAYERS and strictly:
            raise SpreadsheetError(
                f"line {cell.row} has {len(scores)} scores; at most {MAX_PLAYERS} can play in a round"
            )
        return scores

    def _date_in(self, row: Row, columns: list[Column]) -> Cell | None:
        """Returns a row's date as one cell, joined from several columns if need be, or None."""
        parts = {column.words: row[column.at].text for column in columns}
        text = " ".join(filter(None, parts.values()))
        if {"year", "month", "day"} <= set(parts):
            form = "{year}-{month}-{day}" if parts["month"].isdigit() else "{day} {month} {year}"
            text = form.format_map(parts) if all(parts.values()) else ""
        elif text and (is_numbered_date(first := row[columns[0].at].text)):
            text = first
        elif CLOCK.match(text) and self.above.when:
            text = f"{CLOCK.split(self.above.when.text)[0]} {text}"
        if re.search(r"\d", text):
            return row[columns[0].at]._replace(text=text)
        if re.search(r"\w", text):
            self.undated.append(f"“{text[:40]}” ({row[columns[0].at].address})")
        return None


def _summary_label(row: Row, names: set[str]) -> str:
    """Returns the label of a row of totals or averages.

    A caller named Max, a note about the best night ever and a table of totals off to the side leave a round a round.
    """
    filled = [cell.text for cell in row if cell.text]
    labels = list(takewhile(lambda text: number_in(text) is None, filled))
    if found := [*filter(_TOTAL.fullmatch, labels), *filter(_CARDS_PLAYED.fullmatch, filled[:3])]:
        return found[0]
    if any(map(is_date, labels)):
        return ""
    named = [text for text in labels[:1] if _SUMMARY.fullmatch(text) and text.casefold() not in names]
    return next(iter([*named, *filter(_TOTAL.fullmatch, filled[-1:])]), "")


def _gathered(lines: list[Line]) -> list[Line]:
    """Gathers lines that hold one score each into rounds, whether they are listed by round or by player."""
    alike: dict[object, list[Line]] = {}
    for line in lines:
        day = line.when and CLOCK.split(line.when.text)[0]
        alike.setdefault((day, line.section, line.label, line.round), []).append(line)
    rounds: dict[str, Line] = {}
    for group in alike.values():
        names = [next(iter(line.scores)) for line in group]
        by_player, made, at = len(list(groupby(names))) == len(set(names)), list[Line](), 0
        for name, before, line in zip(names, [None, *names], group, strict=False):
            at = 0 if by_player and name != before else at + (name in made[at].scores if made else 0)
            if at == len(made):
                made.append(rounds.setdefault(line.place, replace(line, scores={}, callers=(), bare=False)))
            made[at].scores |= line.scores
            made[at].callers += line.callers
    return [rounds[line.place] for line in lines if line.place in rounds]


def _give_nights(lines: list[Line], choices: ImportChoices, undated: list[str]) -> None:
    """Gives each line its night. One from before dawn belongs to the evening before, if the spreadsheet has it."""
    cells = list(dict.fromkeys(line.when for line in lines if line.when))
    days = dict(zip(cells, read_dates(cells, choices), strict=True))
    evenings = {day for cell, day in days.items() if (hour_in(cell.text) or 0) >= _EVENING_HOUR}
    above = None
    for cell, day in days.items():
        hour = hour_in(cell.text)
        if day is None:
            undated.append(f"“{cell.text[:40]}” ({cell.address})")
        elif hour is not None and hour < _DAWN_HOUR and day - timedelta(1) in evenings:
            day -= timedelta(1)
        days[cell] = above = day or above
    for line in lines:
        line.night = days[line.when] if line.when else None
