"""Defines `referee read`, which names the cards in photos."""

import json
from pathlib import Path
from typing import Annotated

import typer

from referee.commands.terminal import print_rows, with_progress
from referee.errors import require_file
from referee.rules.games import GAMES, GameKey


def read(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Photos: JPEG, PNG, WebP or HEIC.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each photo.")] = False,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each photo here, with its cards outlined.")
    ] = None,
    game: Annotated[GameKey, typer.Option(help="Whose cards these are.")] = "nerts",
) -> None:
    """Name the uncovered cards in photos, from one card to a whole table."""
    from referee.capture.photos import load_photo
    from referee.commands.drawing import Drawings
    from referee.vision.faces.finder import FaceFinder

    for path in images:
        require_file(path)
    finder = FaceFinder(threads=2, cards=GAMES[game].deck.cards)
    drawings, rows = Drawings(draw, images) if draw else None, []
    for path in with_progress("Reading", images):
        image = load_photo(path)
        sightings = finder.read_photo(image)
        outlines = [one.box.corners / image.shape[1::-1] for one in sightings]
        if drawings:
            marks = [
                (outline, one.card or "?", 0 if one.card else None)
                for outline, one in zip(outlines, sightings, strict=True)
            ]
            drawings.save(path, image, marks)
        if as_json:
            cards = [
                {
                    "card": one.card,
                    "confidence": round(one.confidence, 3),
                    "corners": outline.clip(0, 1).round(4).tolist(),
                }
                for outline, one in zip(outlines, sightings, strict=True)
            ]
            print(json.dumps({"image": str(path), "cards": cards}), flush=True)
        rows.append((path, " ".join(one.card or "?" for one in sightings) or "no cards"))
    if not as_json:
        print_rows(("Photo", "Cards, from the top down (? is one it would rather not name)"), rows)
