"""Defines `referee dataset` and `referee label`, which prepare pictures for training."""

from pathlib import Path
from typing import Annotated

import typer

from referee.commands.terminal import note, with_progress
from referee.rules.games import GAMES, GameKey

_VALIDATION_SHARE = 0.1
_TILES_A_STYLE = 50


def dataset(
    out: Annotated[Path, typer.Argument(help="Where data.yaml, images/ and labels/ go.")] = Path("datasets"),
    tiles: Annotated[int, typer.Option(min=1, help="How many to train on. A tenth as many are for validation.")] = 8000,
    art: Annotated[Path | None, typer.Option(help="Artwork to add to what is drawn.")] = None,
    recipe: Annotated[Path | None, typer.Option(help="A recipe file, for its fonts and what it leaves out.")] = None,
    photos: Annotated[Path | None, typer.Option(help="Labelled photos to train on too.")] = None,
    test_photos: Annotated[Path | None, typer.Option(help="Labelled photos for the test split.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Decides every tile.")] = 0,
) -> None:
    """Write the detector's training tiles as a YOLO data set with oriented boxes."""
    import numpy as np

    from referee.lab.training.art.folder import Artwork
    from referee.lab.training.dataset import start_dataset, write_photos, write_tiles
    from referee.lab.training.photo_sets import labelled_photos
    from referee.lab.training.recipe import Recipe, find_fonts, load_recipe
    from referee.lab.training.stock import gather_stock

    plan = load_recipe(recipe) if recipe else Recipe()
    artwork = Artwork(art, plan.leave_out) if art else None
    real = {split: labelled_photos(folder) for split, folder in (("train", photos), ("test", test_photos)) if folder}
    start_dataset(out)
    for split, labelled in real.items():
        write_photos(out, split, with_progress("Photos", labelled))
    for number, (split, count) in enumerate((("train", tiles), ("val", int(tiles * _VALIDATION_SHARE) + 1))):
        rng = np.random.default_rng([seed, number])  # so that the two splits share no drawn style
        stock = gather_stock(artwork, find_fonts(plan.fonts), min(plan.drawn_styles, count // _TILES_A_STYLE + 1), rng)
        write_tiles(out, split, stock, with_progress(split, range(count)), rng)
    note(f"Wrote {out / 'data.yaml'}.")


def label(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Photos, videos or problem reports.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The set to add them to.")],
    game: Annotated[GameKey, typer.Option(help="Whose cards these are.")] = "nerts",
) -> None:
    """Draft YOLO labels for your own photos, to correct and then train on."""
    from referee.lab.training.photo_sets import draft_labels

    added = draft_labels(with_progress("Labelling", files), out, GAMES[game].deck.cards)
    note(f"Added {added} pictures to {out}. The labels are the models' guesses: correct them before you train.")
