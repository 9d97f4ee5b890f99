"""Defines `referee import`, which shows how it reads a file of past games, asks what is unclear, and adds them."""

import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from referee.commands.terminal import note, print_rows
from referee.errors import BadFile, RefereeError
from referee.rules.games import GameKey

if TYPE_CHECKING:
    from referee.store.scorebook import Scorebook
    from referee.store.spreadsheets.choices import Choice, ImportChoices
    from referee.store.spreadsheets.importing import Findings

_OWN_OPTIONS = ("scores", "games", "game", "target", "dates", "year", "encoding")
_GAMES_SHOWN = 20


def _option(about: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=about, **details)


def import_scores(
    file: Annotated[
        Path, typer.Argument(metavar="SHEET", help="A CSV or xlsx score sheet, an export of a game, or a backup.")
    ],
    data: Annotated[
        Path | None, _option("Where games are kept.", metavar="DIR", show_default="your user data folder")
    ] = None,
    scores: Annotated[
        Literal["rounds", "running", "games"] | None, _option("Whether a row is a round, totals so far or a game.")
    ] = None,
    games: Annotated[Literal["nights", "target", "gaps", "marks"] | None, _option("Where games begin.")] = None,
    game: Annotated[GameKey | None, _option("Which game was played.")] = None,
    target: Annotated[int | None, _option("The score that won it.")] = None,
    dates: Annotated[Literal["dmy", "mdy", "ymd"] | None, _option("The order of day, month and year.")] = None,
    year: Annotated[int | None, _option("The first year, if the dates have none.", min=1971, max=2199)] = None,
    encoding: Annotated[str | None, _option("How its letters are stored, such as cp1252 or mac-roman.")] = None,
    player: Annotated[list[str] | None, _option("A column that is a player's.", metavar="HEADING")] = None,
    skip: Annotated[list[str] | None, _option("A column that is not a player's.", metavar="HEADING")] = None,
    others: Annotated[
        list[str] | None, _option("Any other choice, such as column:Hand=round.", "--set", metavar="KEY=VALUE")
    ] = None,
    dry_run: Annotated[bool, _option("Show how it is read, and add nothing.", "--dry-run")] = False,
    as_json: Annotated[bool, _option("Print JSON.", "--json")] = False,
) -> None:
    """Add past games from a score sheet: a column for each player and a row for each round.

    Rounds that are already there are left out, so a file can be imported again after it has grown or been corrected.
    """
    from referee.store.folder import FolderInUse, default_folder
    from referee.store.scorebook import Scorebook

    given = zip(_OWN_OPTIONS, (scores, games, game, target, dates, year, encoding), strict=True)
    answers = {key: str(value) for key, value in given if value is not None}
    said = [*(f"column:{each}=player" for each in player or ()), *(f"column:{each}=skip" for each in skip or ())]
    for key, _, value in (each.rpartition("=") for each in (*said, *(others or ()))):
        if not (key and value):
            raise RefereeError("--set takes KEY=VALUE, such as column:Hand=round")
        answers[key.casefold()] = value
    folder = data or default_folder()
    try:
        with Scorebook(folder) as book:
            found, choices = _import(book, file, answers, add=not dry_run, may_ask=sys.stdin.isatty() and not as_json)
    except FolderInUse:
        why = "the referee is running on this folder; use “Import old scores” under its Settings, or stop it first"
        raise BadFile(folder, why) from None
    choices.note_each("The sheet has no", [key for key in answers if ":" in key and key not in choices.made])
    if as_json:
        print(json.dumps(_as_json(found, choices, added=not dry_run)))
    else:
        _show(found, choices, added=not dry_run)


def _import(
    book: "Scorebook", file: Path, answers: dict[str, str], *, add: bool, may_ask: bool
) -> tuple["Findings", "ImportChoices"]:
    from rich.prompt import Prompt

    from referee.store.spreadsheets.choices import ImportChoices
    from referee.store.spreadsheets.importing import import_file

    while True:
        found = import_file(book, file, choices := ImportChoices(answers), add=add)
        if not (choice := choices.question):
            return found, choices
        options = {} if isinstance(choice.options, range) else choice.options
        if not may_ask:
            ways = " or ".join(f"{_as_option(choice, value)} for {what}" for value, what in options.items())
            raise BadFile(file, f"{choice.question} Say which with {ways or f'--{choice.key}'}")
        note("\n".join([f"A question: {choice.question}", *(f"  {value}: {what}" for value, what in options.items())]))
        answers[choice.key] = Prompt.ask("Which", choices=list(map(str, choice.options)), show_choices=bool(options))


def _as_option(choice: "Choice", value: str) -> str:
    return f"--{choice.key} {value}" if choice.key in _OWN_OPTIONS else f"--set {shlex.quote(f'{choice.key}={value}')}"


def _as_json(found: "Findings", choices: "ImportChoices", *, added: bool) -> dict[str, object]:
    return {
        "games": [
            {"date": game.day and game.day.isoformat(), "rounds": len(game.rounds), "new_rounds": len(each.new)}
            | {"totals": game.totals, "winners": game.winners, "game": game.rules.game, "totals_only": game.totals_only}
            for each in found.games
            for game in [each.game]
        ],
        "players": [{"name": name, "rounds": n, "points": found.points[name]} for name, n in found.played.items()],
        "rounds": found.rounds,
        "added": found.new_rounds if added else 0,
        "corrected": found.corrected if added else 0,
        "ignored": choices.ignored,
        "notes": choices.notes,
        "reading": {key: choice.value for key, choice in choices.made.items()},
    }


def _show(found: "Findings", choices: "ImportChoices", *, added: bool) -> None:
    games, rounds = [each.game for each in found.games], f"{found.unit.title()}s"
    for choice in (choice for choice in choices.made.values() if choice.value != "skip"):
        print(f"{choice.label}: {choice.words} ({_as_option(choice, choice.value)})")
    days = [game.day for game in games if game.day]
    print(f"\nGames: {len(games)}" + (f", from {min(days):%d %B %Y} to {max(days):%d %B %Y}" if days else ""))
    rows = [
        (
            game.day or "",
            len(game.rounds),
            ", ".join(f"{n} {t}" for n, t in game.totals.items()),
            ", ".join(game.winners),
        )
        for game in games[-_GAMES_SHOWN:]
    ]
    print_rows(("Date", "Rows", "Totals", "Won by"), rows, f"The last {len(rows)}" * (len(rows) < len(games)))
    print_rows(("Player", rounds, "Points"), [(name, n, found.points[name]) for name, n in found.played.items()])
    for text in (*(f"Not taken as a player: {name} ({why})." for name, why in choices.ignored.items()), *choices.notes):
        note(text)
    others = {"corrected": found.corrected, "already there": found.rounds - found.new_rounds - found.corrected}
    rest = "".join(f"; {what}: {count}" for what, count in others.items() if count)
    print(f"{rounds} {'added' if added else 'to add'}: {found.new_rounds}{rest}")
