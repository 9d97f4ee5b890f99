"""Measures what teaching gains on a deck that the reader never trained on. All the pictures are rendered."""

import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from referee.arrays import Image
from referee.lab.training import camera, paint
from referee.lab.training.art.deck import draw_deck
from referee.lab.training.art.folder import Artwork
from referee.lab.training.art.tables import draw_table
from referee.lab.training.stock import UNSEEN_SEEDS
from referee.vision import geometry
from referee.vision.faces import teach
from referee.vision.faces.finder import FaceFinder
from referee.vision.faces.labels import CARDS, FRENCH_FACES

_WIDTH = 85


def unseen_deck(artwork: Artwork | None, left_out: tuple[str, ...]) -> dict[str, Image]:
    """Returns a deck that the recipe kept out of training, or else a drawn one."""
    decks = [deck for name, deck in artwork.decks().items() if name.startswith(left_out)] if artwork else []
    return decks[0] if decks else draw_deck(UNSEEN_SEEDS)


def teaching_figures(deck: dict[str, Image]) -> dict[str, str]:
    """Returns how well each card is read on ten tables, before and after the deck is taught on another."""
    rng = np.random.default_rng(0)
    layout = draw_table(UNSEEN_SEEDS, (1500, 640))
    for number, card in enumerate(CARDS):
        row, column = divmod(number, len(FRENCH_FACES.ranks))
        place = np.array([90 + 108 * column, 95 + 148 * row]) + rng.normal(0, 3, 2)
        corners = geometry.card_corners(place, _WIDTH, rng.normal(0, 0.04))
        paint.lay(layout, paint.cut_card(deck[card], _WIDTH * 1.3), corners, paint.Shadow())
    figures = {"untaught": _read(deck, None)}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        teach.teach(cv2.GaussianBlur(layout, (0, 0), 0.6), Path(folder))
        seconds = time.perf_counter() - start
        return figures | {f"taught, in {seconds:.1f} s": _read(deck, Path(folder))}


def _read(deck: dict[str, Image], taught: Path | None) -> str:
    rng, finder, total = np.random.default_rng(1), FaceFinder(taught=taught), Counter[str]()
    for table in range(1, 11):
        cloth = draw_table(UNSEEN_SEEDS + table, (208, 208))
        for card in CARDS:
            picture, width = cloth.copy(), rng.uniform(60, 100)
            corners = geometry.card_corners((104, 104), width, rng.uniform(0, 7))
            paint.lay(picture, paint.cut_card(deck[card], width * 1.3), corners, paint.Shadow())
            picture = camera.lens(camera.light(picture, rng), rng)
            names = [seen.card for seen in finder.read(picture, finder.detect(picture, width)[:1]) if seen.card]
            total["right" if names == [card] else "wrong" if names else "unnamed"] += 1
    return f"{total['right']} of {total.total()} right, {total['wrong']} wrong"
