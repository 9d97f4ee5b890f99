"""Measures how each kind of deck is read in drawn styles never trained on, and what is seen where no card is."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from referee.arrays import Image
from referee.errors import RefereeError
from referee.lab.training import camera, paint
from referee.lab.training.art.backs import draw_back
from referee.lab.training.art.cluttered import ClutteredStyle, draw_cluttered_back
from referee.lab.training.art.deck import DeckStyle, four_colours
from referee.lab.training.art.folder import Artwork
from referee.lab.training.art.large_print import LargePrintStyle
from referee.lab.training.art.numbered import NumberedStyle, draw_boxed_back
from referee.lab.training.art.shapes import COURT_LETTERS
from referee.lab.training.art.tables import draw_table
from referee.lab.training.stock import UNSEEN_SEEDS, pick
from referee.vision import geometry
from referee.vision.faces.finder import FaceFinder
from referee.vision.faces.labels import CARDS, NERTZ_FACES, NUMBERED_FACES, READER_FACES, as_printed

_SIDE_PX = 300
_WIDTHS_PX = (45, 100)
_WARM_LAMP = (1.0, 0.76, 0.48)
_SURE, _CLEAR = 0.9, 0.5


@dataclass(frozen=True)
class _Trial:
    draw: Callable[[int, str], Image]  # a card in the style of a seed
    deck: tuple[str, ...] = CARDS
    only: tuple[str, ...] = ()
    beneath: int = 0  # lower cards of the suit, thrown down with no edge showing
    lamp: tuple[float, float, float] = (1, 1, 1)


def _ordinary(seed: int, card: str) -> Image:
    return DeckStyle(seed).face(card)


def _four_coloured(seed: int, card: str) -> Image:
    style = DeckStyle(seed)
    style.inks |= four_colours(np.random.default_rng(seed))
    return style.face(card)


def _ornate(seed: int, card: str) -> Image:
    return DeckStyle(seed).makers_ace(card[-1], np.random.default_rng(seed)) if seed % 2 else _ordinary(seed, card)


def _numbered(seed: int, card: str) -> Image:
    return NumberedStyle(seed).face(card)


def _lettered(seed: int, card: str) -> Image:
    style = DeckStyle(seed)
    style.typeface = replace(style.typeface, letters=COURT_LETTERS[seed % len(COURT_LETTERS)])
    return style.face(card)


def _cluttered(seed: int, card: str) -> Image:
    return ClutteredStyle(seed).face(as_printed(card))


_TRIALS = {
    "ordinary": _Trial(_ordinary),
    "ordinary, on an untidy pile": _Trial(_ordinary, beneath=3),
    "four-colour": _Trial(_four_coloured),
    "giant index": _Trial(lambda seed, card: LargePrintStyle(seed).face(card)),
    "ornate ace of spades": _Trial(_ornate, only=("AS",)),
    "ornate ace of clubs": _Trial(_ornate, only=("AC",)),
    "other court letters": _Trial(_lettered, only=tuple(card for card in CARDS if card[0] in "AJQK")),
    "backs": _Trial(lambda seed, _: draw_back(seed), only=("back",)),
    "numbered": _Trial(_numbered, NUMBERED_FACES.cards),
    "numbered, on an untidy pile": _Trial(_numbered, NUMBERED_FACES.cards, beneath=3),
    "numbered, under a warm lamp": _Trial(_numbered, NUMBERED_FACES.cards, lamp=_WARM_LAMP),
    "cluttered": _Trial(_cluttered, NUMBERED_FACES.cards),
    "cluttered, on an untidy pile": _Trial(_cluttered, NUMBERED_FACES.cards, beneath=3),
    "cluttered, 1 to 13": _Trial(_cluttered, NERTZ_FACES.cards),
    "cluttered backs": _Trial(lambda seed, _: draw_cluttered_back(seed), NUMBERED_FACES.cards, only=("back",)),
    "numbered decks' backs": _Trial(lambda seed, _: draw_boxed_back(seed), NUMBERED_FACES.cards, only=("back",)),
}


def style_figures(count: int = 500) -> dict[str, str]:
    """Returns how many of `count` cards, each in a style of its own, are read surely and rightly as in a video."""
    tables = [draw_table(UNSEEN_SEEDS + number, (_SIDE_PX, _SIDE_PX)) for number in range(30)]
    return {name: _figure(trial, tables, count) for name, trial in _TRIALS.items()}


def no_card_figures(artwork: Artwork | None, left_out: tuple[str, ...]) -> dict[str, str]:
    """Returns what `read` finds in the folder's tables and places that were left out of training."""
    if artwork is None:
        raise RefereeError("measuring no-cards needs --art and --recipe")
    figures = {}
    for kind, pictures in (("tables", artwork.tables()), ("places", artwork.places())):
        unseen = [picture for name, picture in pictures.items() if name.startswith(left_out)]
        for faces in READER_FACES:
            found = [len(FaceFinder(2, faces.cards).read_photo(picture)) for picture in unseen]
            figures[f"{kind}, {faces.reader}"] = f"{sum(found)} cards, in {np.count_nonzero(found)} of {len(found)}"
    return figures


def _figure(trial: _Trial, tables: list[Image], count: int) -> str:
    finder, total = FaceFinder(cards=trial.deck), Counter[str]()
    for seed in range(UNSEEN_SEEDS, UNSEEN_SEEDS + count):
        rng = np.random.default_rng(seed)
        card, width = pick(rng, list(trial.only or trial.deck)), rng.uniform(*_WIDTHS_PX)
        picture = _picture(trial, seed, card, pick(rng, tables).copy(), width, rng)
        seen = finder.read_squarely(picture, finder.detect(picture, width), width, in_the_open=True)
        names = {one.card for one in seen if one.confidence > _SURE and one.clear > _CLEAR}
        total["right" if names == {card} else "wrong" if names else "unnamed"] += 1
    return f"{total['right']} of {count} right, {total['wrong']} wrong"


def _picture(trial: _Trial, seed: int, card: str, table: Image, width: float, rng: Generator) -> Image:
    lower = trial.deck[: trial.deck.index(card)][-trial.beneath :] if trial.beneath else ()
    heading, shadow, rim = rng.uniform(0, 7), paint.Shadow(0 if lower else 0.3), 0 if lower else -0.15
    for name in (*(one for one in lower if one[-1] == card[-1]), card):
        corners = geometry.card_corners(rng.normal(_SIDE_PX / 2, 0.17 * width, 2), width, rng.normal(heading, 0.25))
        paint.lay(table, paint.cut_card(trial.draw(seed, name), width * 1.3, rim), corners, shadow)
    return camera.lens(camera.light(cv2.transform(table, np.diag(trial.lamp)), rng, greyscale_share=0), rng)
