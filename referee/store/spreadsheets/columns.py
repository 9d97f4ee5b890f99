"""Proposes what each column of a block is, and asks where a column could be a player's or not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from referee.rules.games import GAMES
from referee.rules.house import MAX_PLAYERS
from referee.store.spreadsheets.cells import is_absent, is_word, number_in
from referee.store.spreadsheets.choices import ImportChoices, SpreadsheetError
from referee.store.spreadsheets.dates import CLOCK, is_date, is_numbered_date
from referee.store.spreadsheets.grid import Cell, Row

MAX_NUMBER_COLUMNS = 100
RUNNING_TOTAL = "it is a running total"
_ENOUGH_ROWS = 3  # to believe that a column follows from the others
_ROLES = {
    "player": "A player’s scores",
    "skip": "Nothing to import",
    "date": "The date or time",
    "round": "The round’s number",
    "game": "The game’s number",
    "title": "Which card game",
    "caller": "Who called",
    "name": "Whose score it is",
    "score": "That player’s score",
}
_NUMBERED = r"(?: ?(?:#|no|nr|num|number|id))?"
_POINTS = r"scores?|points?|pts|net|result|punkte|puntos|punten|punti|poäng"
_TOTALS = r"(?:running |cumulative |sub ?)?totals?|running|cum|cumul\w*|so far|sum|summe|gesamt"
_HEADED = {
    "round": re.compile(rf"(round|rd|rnd|hand|deal|runde|ronde|ronda|manche|mano){_NUMBERED}|#|no|nr"),
    "game": re.compile(rf"(game|match|play|event|occasion|spiel|partie|partida|spel){_NUMBERED}"),
    "caller": re.compile(r".*\b(call(er|ed)?|went out|nert[sz](ed|er)?|blitz(ed|er)?)\b.*"),
    "name": re.compile(r"(player|team|spieler|joueur|jugador|speler)s?( name)? ?\w?|names?|who|person"),
}
_DATE = re.compile(r"\b(date[sd]?|day|when|night|evening|played|time|timestamp|datum|fecha|dato|data)\b")
_NO_NAME = re.compile(
    rf"[#?%]|\b({_POINTS}|{_TOTALS}|rounds?|hands?|games?|match|session|number|num|no|nr|id|index|row|count|players"
    r"|people|overall|average|avg|mean|median|diff\w*|delta|margin|gap|spread|lead(er)?|rank|place|position|win(s|ner"
    r"|ning)?|won|los(er|ses|ing)|streak|high(est)?|low(est)?|best|worst|year|month|week|weekday|day|time|hours?|mins"
    r"|minutes|seconds|duration|length|notes?|comments?|remarks?|location|venue|table|dealer|target|bonus|penalty"
    r"|season|unnamed|check|date|night|cards|decks?|remaining|vs|versus|ahead|behind|column ?\d+|played|of|the|per)\b"
)
_CARDS = re.compile(r"(.+ )?(in|left|center|centre|plus|minus|\+|-)")
_SUFFIX = re.compile(rf"(?:['’]s)?(?:[ _.]+\(?|(?<=[a-z])(?=(?-i:[A-Z])))(?:{_POINTS}|{_TOTALS})\)?$", re.I)
_PREFIX = re.compile(rf"^(?:{_POINTS}|{_TOTALS})[ _:.]+(?=\D)", re.I)


@dataclass
class Column:
    """Holds one column's cells, the role that is proposed for it, and why."""

    at: int  # an index into a row
    heading: Cell
    texts: list[str]  # of the rows that have numbers
    role: str = "skip"
    why: str = ""  # it is passed over, or it is asked about

    def __post_init__(self) -> None:
        self.words = re.sub(r"[ _.:]+|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", self.heading.text).strip().casefold()
        self.name = _PREFIX.sub("", _SUFFIX.sub("", self.heading.text)) or f"Column {self.heading.letter}"
        self.filled = [text for text in self.texts if not is_absent(text)]
        self.values = [number_in(text) for text in self.texts]
        self.numbers = [value for value in self.values if value is not None]
        self.is_numeric = bool(self.numbers) and 2 * len(self.numbers) >= len(self.filled)


def game_named_in(text: str) -> str | None:
    """Returns the key of the first card game that a text names, under any of its names."""
    names = {key: "|".join((game.title, game.call, *game.sold_as, *game.other_names)) for key, game in GAMES.items()}
    found = re.search("|".join(rf"(?<![a-z])(?P<{key}>{names[key]})(?![a-z])" for key in names), text, re.I)
    return found.lastgroup if found else None


def read_columns(headings: Row, rows: Sequence[Row], choices: ImportChoices) -> list[Column]:
    """Returns the columns that hold anything, each with the role that is proposed or chosen for it."""
    columns = [Column(at, heading, [row[at].text for row in rows]) for at, heading in enumerate(headings)]
    columns = [column for column in columns if column.heading.text or column.filled]
    if sum(column.is_numeric for column in columns) > MAX_NUMBER_COLUMNS:
        raise SpreadsheetError(f"too many columns of numbers (the limit is {MAX_NUMBER_COLUMNS})")
    for column in columns:
        column.role, column.why = _on_its_own(column, columns)
    if not _take_names_and_scores(columns):
        _pass_over_worked_out(columns)
    for column in columns:
        label, letter = column.heading.text, f"(column {column.heading.letter})"
        if not label or any(other.words == column.words for other in columns if other.at < column.at):
            label = f"{label} {letter}".strip()
        is_doubted = column.role == "player" and column.why and f"column:{label}".casefold() not in choices.made
        ask = f"is “{label[:40]}” a player? {column.why.capitalize()}." if is_doubted else ""
        proposal, column.role = column.role, choices.choose(f"column:{label}", label, _ROLES, column.role, ask)
        if column.role == "skip":
            choices.ignored[label] = column.why if proposal == "skip" else "you left it out"
    return columns


def _on_its_own(column: Column, columns: list[Column]) -> tuple[str, str]:
    """Returns a column's likely role from its own heading and cells, and why it is skipped or in doubt."""
    words, filled, taken = column.words, column.filled, {other.role for other in columns}
    if not filled:
        return "skip", "it is empty"
    dates = sum(is_date(text) or bool(_DATE.search(words) and is_numbered_date(text)) for text in filled)
    in_parts = words in ("year", "month", "day") and {"year", "month", "day"} <= {other.words for other in columns}
    is_dated = 2 * dates > len(filled) or (words == "date" and bool(re.search(r"\d", "".join(filled))))
    if in_parts or (is_dated and "date" not in taken) or ("date" in taken and all(map(CLOCK.match, filled))):
        return "date", ""
    is_title = re.fullmatch(r"(card |board )?game( name| played)?|title|type|what|spiel|jeu|juego", words)
    if (is_title and any(map(game_named_in, filled))) or all(map(game_named_in, column.texts)):
        return "title", ""
    role = next((role for role, pattern in _HEADED.items() if pattern.fullmatch(words)), "")
    if role == "game" and len(filled) == len(column.texts) > 1 and all(a != b for a, b in pairwise(filled)):
        role = "round"  # they call each row a game
    if (role in ("round", "game") and role not in taken) or (role == "caller" and not column.numbers):
        return role, ""
    if not column.is_numeric:
        return "skip", "it does not hold numbers"
    if _CARDS.fullmatch(words):
        return "skip", "it counts cards, not points"
    if 2 * sum(abs(value) > 1900 or value % 1 != 0 for value in column.numbers) > len(column.numbers):
        return "skip", "its numbers can't be scores"
    rest = _NO_NAME.sub("", words).strip(" ()-/0123456789")
    if not rest or role == "caller":
        return "skip", "its heading is not a name" if words else "it has no heading"
    return "player", "its heading may not be a name" * bool(_NO_NAME.search(column.name.casefold()))


def _take_names_and_scores(columns: list[Column]) -> bool:
    """Returns whether the players' names are in the rows, each beside its score, and if so marks those columns."""
    players = [column for column in columns if column.role == "player"]
    texts = [each for each in columns if each.role == "skip" and any(map(is_word, each.filled))]
    numeric = [column for column in columns if column.is_numeric and column.role in ("player", "skip")]
    names = [column for column in texts if _HEADED["name"].fullmatch(column.words)]
    scores = [column for column in numeric if re.search(rf"\b({_POINTS})\b", column.words)]
    if len(players) < 2:
        names = names or [column for column in texts if column.words in ("winner", "loser")]
        names = names or [column for column in texts if 1 < len(set(column.filled)) < len(column.filled)][:1]
        scores = scores or players or [column for column in numeric if re.search(_TOTALS, column.words)]
    elif not any(re.fullmatch(rf"((player|team|round|hand) ?\w? )?({_POINTS}) ?\w?", each.words) for each in scores):
        return False
    pairs = list(zip(names, scores, strict=False))
    for column in players if pairs else ():
        column.role, column.why = "skip", "another column holds the scores"
    for name, score in pairs:
        name.role, score.role = "name", "score"
    return bool(pairs)


def _pass_over_worked_out(columns: list[Column]) -> None:
    """Passes over the columns that follow from others. Gaps go last: a score is also a sum less the other score."""
    players = [column for column in columns if column.role == "player"]
    numbers = {number for column in players for number in column.numbers}
    places = range(min(len(players), MAX_PLAYERS) + 1)
    if numbers <= set(places) and any(len(each.numbers) > _ENOUGH_ROWS for each in players):
        for column in (column for column in players if len(set(column.numbers)) > 1):
            column.role, column.why = "skip", "it holds places or wins, not scores"
        return
    for explain in (_is_second_column, _follows_from, _is_a_gap):
        for column in reversed(players.copy()):
            others = [other for other in players if other is not column]
            if len(others) > 1 and (why := explain(column, others)):
                column.role, column.why = "skip", why
                players = others
    widest = max((max(column.numbers) - min(column.numbers) for column in players), default=0)
    for column in players if players[2:] else ():
        count, low, high = len(column.numbers), min(column.numbers), max(column.numbers)
        if count > _ENOUGH_ROWS * (1 if low >= 0 and high < 10 else 2) and high - low < min(widest / 4, count - 1):
            column.why = "its numbers vary far less than the others’"


def _is_second_column(column: Column, others: list[Column]) -> str:
    """Returns why a column only says more about another column's player, or "" if it does not."""
    names = {other.name.casefold() for other in others}
    if column.name.casefold() in names and re.search(rf"\b({_TOTALS})\b", column.words):
        return RUNNING_TOTAL
    about = column.why and any(re.search(rf"\b{re.escape(name)}\b", column.words) for name in names - {column.words})
    return "it is a second column about that player" if about else ""


def _follows_from(column: Column, others: list[Column]) -> str:
    """Returns how a column is worked out from the others, or "" if it is not."""
    numbers = column.numbers
    if len(numbers) < _ENOUGH_ROWS:
        return ""
    if set(numbers) <= {0, 1}:
        return "it holds only 0 and 1"
    if numbers[0] == 1 and all(after - before in (0, 1) or after == 1 for before, after in pairwise(numbers)):
        return "it counts rounds or games"
    if any(_is_running_total(column.values, other.values) for other in others):
        return RUNNING_TOTAL
    rows = [
        (value, [each for each in rest if each is not None] or [0])
        for value, *rest in zip(column.values, *(other.values for other in others), strict=True)
        if value is not None
    ]
    follows = any(all(value == working(rest) for value, rest in rows) for working in (sum, max, min, len))
    return "it follows from the other scores" * follows


def _is_a_gap(column: Column, others: list[Column]) -> str:
    """Returns a reason if a column is the difference between two others, or else ""."""
    for one, other in combinations(others, 2) if len(set(column.numbers)) >= _ENOUGH_ROWS else ():
        rows = zip(column.values, one.values, other.values, strict=True)
        if all(gap is None or abs(gap) == abs((a or 0) - (b or 0)) for gap, a, b in rows):
            return "it is the gap between two other scores"
    return ""


def _is_running_total(totals: list[float | None], scores: list[float | None]) -> bool:
    """Returns whether the totals add up the scores. They may start again from nothing, as with each new game."""
    so_far, added = 0.0, []
    for total, score in zip(totals, scores, strict=True):
        if total is None:
            so_far += score or 0
        elif total in (so_far + (score or 0), score):
            so_far = total
            added.append(total != score)
        else:
            return False
    return 3 * sum(added) >= len(added) > 0
