"""Defines `referee count`, which scores a round from photos of its face-down spreads."""

import json
from pathlib import Path
from typing import Annotated

import typer

from referee.commands.terminal import note, print_rows, with_progress
from referee.errors import RefereeError, require_file


def count(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Photos of the spreads; each card in one.")],
    table_file: Annotated[
        Path, typer.Option("--table", metavar="FILE", help="The players, their backs and the rules.")
    ],
    left: Annotated[list[str] | None, typer.Option(metavar="NAME=N", help="Cards left in a Nerts pile.")] = None,
    caller: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Who called Nerts.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each photo here, with its cards outlined.")
    ] = None,
) -> None:
    """Count face-down spreads by their backs, and score the round."""
    import numpy as np

    from referee.capture.photos import load_photo
    from referee.commands.drawing import Drawings
    from referee.counting.photos import SpreadFinder, outcome_of_photos
    from referee.game.checks import check_counts, check_players
    from referee.game.public import counted_center
    from referee.rules.scoring import PlayerCounts, arithmetic, score
    from referee.store.table_file import load_table, require_backs

    table = load_table(table_file)
    require_backs(table_file, table)
    cards_left, callers = _cards_left(left or []), caller or []
    check_players([*cards_left, *callers], table.names)
    check_counts({name: PlayerCounts(0, cards_left.get(name), name in callers) for name in table.names}, table)
    for path in images:
        require_file(path)

    finder, drawings = SpreadFinder(table), Drawings(draw, images) if draw else None
    photos = []
    for path in with_progress("Counting", images):
        image = load_photo(path)
        seen = finder.read(image)
        photos.append((path.name, seen))
        if drawings:
            numbers = {name: number for number, name in enumerate(table.names)}
            marks = [
                (
                    np.array(card.outline),
                    (card.player or "?")[:2],
                    numbers.get(card.player or "") if card.sure else None,
                )
                for spread in seen.spreads
                for card in spread.cards
            ]
            drawings.save(path, image, marks)
    outcome = outcome_of_photos(table, photos)
    sure = outcome.center_sure
    center = counted_center(outcome)
    counts = {
        name: PlayerCounts(center[name], cards_left.get(name), name in callers, outcome.kings[name].value or 0)
        for name in table.names
    }
    if as_json:
        scores = {name: score(each, table.rules) for name, each in counts.items()}
        unknown, doubts = outcome.backs[None], outcome.notes
        print(json.dumps({"center": center, "unknown": unknown, "sure": sure, "scores": scores, "doubts": doubts}))
        return
    print_rows(("Player", "Score"), [(name, arithmetic(each, table.rules)) for name, each in counts.items()])
    print(f"{outcome.backs.total()} backs found. " + ("The count is sure." if sure else "The count is NOT sure:"))
    for doubt in outcome.notes:
        print(f"  {doubt}")
    for question in outcome.questions:
        if question.about != "left":
            print(f"  Ask {question}")
    if any(each.cards_left is None for each in counts.values()):
        note("To finish the scores, give --left NAME=N or --caller NAME for each player.")


def _cards_left(options: list[str]) -> dict[str, int]:
    cards: dict[str, int] = {}
    for option in options:
        name, _, number = (part.strip() for part in option.rpartition("="))
        if not name or not number.removeprefix("-").isdecimal() or len(number) > 9:
            raise RefereeError(f"--left {option!r}: write a name and a whole number, as in --left North=4")
        if cards.setdefault(name, int(number)) != int(number):
            raise RefereeError(f"--left gives two different numbers for {name}")
    return cards
