"""Imports a spreadsheet, an export or a backup, and says what it holds and how much of that is new."""

import io
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from referee.errors import BadFile, require_file
from referee.game.standings import Game
from referee.rules.house import HouseRules
from referee.store.backup import is_backup, open_backup
from referee.store.scorebook import Scorebook
from referee.store.spreadsheets import adding
from referee.store.spreadsheets.choices import ImportChoices, SpreadsheetError
from referee.store.spreadsheets.exports import is_csv_export, read_csv_export, read_json_export
from referee.store.spreadsheets.games import games_of
from referee.store.spreadsheets.grid import grid_of_text, grids_of_workbook, text_of
from referee.store.spreadsheets.lines import read_lines
from referee.store.spreadsheets.matching import Addition, plan
from referee.store.spreadsheets.past import PastGame, PastRound, totals_of

MAX_SHEET_BYTES = 20_000_000
_SAVE_AS = "open it and save or export it as .xlsx or CSV"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"  # and any workbook with a password


@dataclass
class Findings:
    """Sums up what a file holds. A game of which only the final scores are known counts as one round."""

    games: list[Addition] = field(default_factory=list)
    is_backup: bool = False

    def __post_init__(self) -> None:
        scores = [played.scores for each in self.games for played in each.game.rounds]
        self.rounds, self.new_rounds = len(scores), sum(len(each.new) for each in self.games)
        self.corrected = sum(len(each.corrects) for each in self.games)
        self.points = totals_of(scores)
        self.played = {name: sum(each.get(name) is not None for each in scores) for name in self.points}
        self.unit = "game" if self.games and all(each.game.totals_only for each in self.games) else "round"


def import_file(book: Scorebook, path: Path, choices: ImportChoices, *, add: bool, name: str | None = None) -> Findings:
    """Returns what a file holds, and notes in `choices` how it was read. `name` is what its owner calls it.

    Nothing is changed without `add`, or while a choice waits for an answer.
    """
    name = name or str(path)
    try:
        if is_backup(path):
            return _from_backup(book, path, name, choices, add=add)
        if require_file(path) > MAX_SHEET_BYTES:
            raise SpreadsheetError(f"too large for a score sheet (the limit is {MAX_SHEET_BYTES // 10**6} MB)")
        games = _games_in(path.read_bytes(), Path(name).name, choices, book.game.table.rules)
        with book.unchanging():
            found = Findings(plan(book, games, choices))
            if add and not choices.question:
                adding.add(book, found.games)
        return found
    except SpreadsheetError as error:
        if choices.question:  # its answer may mend this
            return Findings()
        raise BadFile(name, str(error)) from None
    except zipfile.BadZipFile:
        raise BadFile(name, "this workbook or backup is damaged, or was cut short") from None


def _games_in(data: bytes, name: str, choices: ImportChoices, usual: HouseRules) -> list[PastGame]:
    if data.startswith(_OLD_EXCEL):
        raise SpreadsheetError(f"this is an old .xls workbook, or one with a password; {_SAVE_AS}")
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if not any(part.startswith("xl/") for part in archive.namelist()):
                raise SpreadsheetError(f"this is no Excel workbook and no backup. If it is from Numbers, {_SAVE_AS}")
            grids = grids_of_workbook(archive, data)
    elif game := read_json_export(text := text_of(data, choices), name, choices):
        return [game]
    else:
        grids = [grid_of_text(text)]
    if export := next(filter(is_csv_export, grids), None):
        return [read_csv_export(export, name, choices)]
    lines = read_lines(grids, choices)
    if not any(any(line.scores.values()) and not line.summary for line in lines):
        passed = "; ".join(f"{heading[:40]}: {why}" for heading, why in list(choices.ignored.items())[:6])
        needs = "a row of headings with two or more players' names, and under it a row of scores for each round"
        raise SpreadsheetError(f"no rounds were found. It needs {needs}" + f" ({passed})" * bool(passed))
    return games_of(lines, choices, name, usual)


def _from_backup(book: Scorebook, path: Path, name: str, choices: ImportChoices, *, add: bool) -> Findings:
    """Restores a backup. A game that went on both here and there gets the backup's rounds, without their plays."""
    with open_backup(path, name, book.folder.root) as backup, book.unchanging():
        games = [_as_past(game) for game in sorted(backup.games, key=lambda game: game.created) if game.rounds]
        here = {game.id for game in book.games()}
        whole = [Addition(game, list(range(len(game.rounds)))) for game in games if game.id not in here]
        games = [game for game in games if game.id in here]
        found = Findings([*plan(book, games, choices), *whole], is_backup=True)
        if backup.lacks_pictures:
            choices.notes.append(
                "This is the database alone. For its decks and photos, choose its folder as a zip file."
            )
        if add:
            backup.restore(book)
            adding.add(book, plan(book, games, ImportChoices()))
    return found


def _as_past(game: Game) -> PastGame:
    rounds = []
    for result in (played.result for played in game.rounds):
        counts = {name: each for name, each in result.hands.items() if result.sources[name] != "net"}
        callers = tuple(name for name, each in result.hands.items() if each.called)
        rounds.append(PastRound(result.scores, callers, counts, result.out, unsure=result.unsure))
    winners = tuple(game.winners)
    return PastGame(
        game.created, rounds, game.table.rules, winners, exported=True, id=game.id, totals_only=game.totals_only
    )
