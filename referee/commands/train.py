"""Defines `referee train`, which trains the models and exports them as ONNX."""

from enum import StrEnum
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.commands.terminal import note, progress_bar, with_progress
from referee.errors import RefereeError

if TYPE_CHECKING:
    from referee.lab.training.mining import Mined

_FINE_TUNING_RATE = 0.3


class ModelName(StrEnum):
    """Names the models that can be trained."""

    detector = "detector"
    reader = "reader"
    number_detector = "number_detector"
    number_reader = "number_reader"
    hands = "hands"
    counter = "counter"


def train(
    art: Annotated[Path | None, typer.Argument(help="Artwork to add to what is drawn; see datasets/README.md.")] = None,
    out: Annotated[Path, typer.Option(help="Where the models go, and the checkpoints, in work/.")] = Path("trained"),
    model: Annotated[list[ModelName] | None, typer.Option(help="Train only this one. May be repeated.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="For each model, earlier runs included.")] = None,
    recipe: Annotated[Path | None, typer.Option(help="A recipe file, such as datasets/recipe.toml.")] = None,
    photos: Annotated[Path | None, typer.Option(help="Labelled photo sets to cut cards and tables from.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Decides the first weights and every tile.")] = 0,
    device: Annotated[str, typer.Option(help="cpu, cuda, cuda:1 or mps.")] = "cpu",
    threads: Annotated[int, typer.Option(min=1, help="Processor threads for PyTorch.")] = 1,
    painters: Annotated[int, typer.Option(min=0, help="Processes that paint tiles while the model learns.")] = 0,
    bfloat16: Annotated[bool, typer.Option(help="Faster, on a processor with AVX-512 BF16 or AMX.")] = False,
    start_from: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder of models, such as models/, to train further.")
    ] = None,
    rate: Annotated[
        float | None,
        typer.Option(min=0.001, max=2, help="A share of the full rate of learning: 1, or 0.3 with --start-from."),
    ] = None,
) -> None:
    """Train the models that read faces, find hands and count backs. Stop any time: the same command resumes."""
    import numpy as np

    from referee.lab.training.art.folder import Artwork
    from referee.lab.training.recipe import Recipe, find_fonts, load_recipe
    from referee.lab.training.stock import gather_stock
    from referee.vision.models import Model

    plan = load_recipe(recipe) if recipe else Recipe()
    artwork = Artwork(art, plan.leave_out) if art else None
    if not all(map(find_spec, ("torch", "ultralytics", "onnx", "onnxslim"))):
        raise RefereeError('training needs the train extra: pip install ".[train]"')
    from referee.lab.training.backs.counter_net import CounterNetwork
    from referee.lab.training.backs.counter_tiles import renewing_tile
    from referee.lab.training.face_models import face_models
    from referee.lab.training.hands.network import HandNetwork
    from referee.lab.training.hands.tiles import hand_tile
    from referee.lab.training.nets import loop

    mined = _mined(photos, out / "work" / "cut-cards.npz") if photos else None
    fonts = find_fonts(plan.fonts)
    note(f"Drawing {plan.drawn_styles} deck styles, with {len(fonts)} of the recipe's {len(plan.fonts)} fonts.")
    stock = gather_stock(artwork, fonts, plan.drawn_styles, np.random.default_rng(seed))
    if mined:
        mined.add_to(stock)
    models = face_models(stock, mined)
    models |= {"counter": (CounterNetwork, partial(renewing_tile, stock)), "hands": (HandNetwork, hand_tile)}
    rate = rate or (_FINE_TUNING_RATE if start_from else 1.0)
    detectors = [folder / "detector.onnx" for folder in (out, start_from) if folder]
    for name in map(str, model or ModelName):
        if not stock.decoys and (detector := next(filter(Path.exists, detectors), None)):
            stock.seek_decoys(Model(detector, threads))
        checkpoint, first = out / "work" / f"{name}.pt", start_from / f"{name}.pt" if start_from else None
        run = loop.Run(steps or plan.steps(name), checkpoint, seed, device, threads, painters, bfloat16, first, rate)
        with progress_bar(name) as show:
            loop.export(loop.train(run, *models[name], show), out / f"{name}.onnx")
        note(f"Wrote {out / name}.onnx. Set REFEREE_MODELS={out} to use it.")


def _mined(photos: Path, cache: Path) -> "Mined":
    import numpy as np

    from referee.lab.training.mining import Mined, mine
    from referee.lab.training.photo_sets import labelled_photos

    if not cache.exists():
        mined = mine(with_progress("Cutting out cards", labelled_photos(photos)))
        if not len(mined.cuts):
            raise RefereeError(f"{photos}: no labelled card was found in these photos")
        cache.parent.mkdir(parents=True, exist_ok=True)
        np.savez(cache, **vars(mined))
    return Mined(**np.load(cache))
