"""Decks other than the ordinary one, and pictures with no card, through the real models."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from referee.capture.photos import load_photo
from referee.errors import RefereeError
from referee.lab.bench.faces import no_card_figures
from referee.lab.training.art.cluttered import draw_cluttered_deck
from referee.lab.training.art.deck import DeckStyle, four_colours
from referee.lab.training.art.folder import Artwork
from referee.lab.training.art.large_print import LargePrintStyle
from referee.lab.training.art.lookalikes import draw_surface
from referee.lab.training.art.numbered import NumberedStyle, draw_boxed_back
from referee.lab.training.art.shapes import COURT_LETTERS
from referee.lab.training.recipe import load_recipe
from referee.lab.training.stock import UNSEEN_SEEDS
from referee.resources import bundled
from referee.rules.games import GAMES
from referee.vision.faces import teach
from referee.vision.faces.finder import FaceFinder
from referee.vision.faces.labels import CARDS, NERTZ_FACES, NUMBERED_FACES, face_set_of
from tests.vision.pictures import RED, picture

NUMBERED = NUMBERED_FACES.cards
SEEDS = range(UNSEEN_SEEDS, UNSEEN_SEEDS + 4)
WIDTH = 80
HALF_LEARNED = pytest.mark.xfail(reason="the reader is sure of only about 17 in 20", strict=True)


def rows(arts, across=10):
    places = [(60 + 105 * (n % across), 80 + 140 * (n // across), 0.03 * (n % 3 - 1)) for n in range(len(arts))]
    size_wh = (20 + 105 * across, places[-1][1] + 80)
    return picture([(art, *place) for art, place in zip(arts, places, strict=True)], size_wh, WIDTH)


def in_order(image, finder):
    seen = finder.read(image, finder.detect(image, WIDTH))
    return [one.card for one in sorted(seen, key=lambda one: (one.box.center[1] // 140, one.box.center[0]))]


def share_right(image, cards, finder):
    seen = finder.read(image, finder.detect(image, WIDTH))
    names = {int(one.box.center[1] // 140 * 10 + one.box.center[0] // 105): one.card for one in seen}
    return np.mean([names.get(place) == card for place, card in enumerate(cards)])


@pytest.mark.parametrize("game", GAMES.values(), ids=list(GAMES))
def test_every_game_has_a_reader(game):
    assert set(face_set_of(game.deck.cards).cards) == set(game.deck.cards)


def test_a_photo_of_a_numbered_deck_is_read_whole(shared):
    seen = FaceFinder(cards=NUMBERED).read_photo(load_photo(shared / "cases" / "number-cards.jpg"))
    by_row = sorted(seen, key=lambda one: (one.box.center[1] // 250, one.box.center[0]))
    assert [one.card for one in by_row] == [f"{rank}{colour}" for colour in "RBYG" for rank in range(1, 11)]


@pytest.mark.parametrize("lamp", [(1, 1, 1), (1, 0.76, 0.48)], ids=["daylight", "a warm lamp"])
def test_numbered_decks_are_read_either_way_up(lamp):
    shares = []
    for style in map(NumberedStyle, SEEDS):
        arts = [style.face(card)[:: (-1) ** n, :: (-1) ** n].copy() for n, card in enumerate(NUMBERED)]
        shares.append(share_right(cv2.transform(rows(arts), np.diag(lamp)), NUMBERED, FaceFinder(cards=NUMBERED)))
    assert np.mean(shares) >= 0.9


@pytest.mark.parametrize("cards", [NUMBERED, NERTZ_FACES.cards], ids=["1 to 10", "1 to 13"])
def test_faces_are_read_through_any_clutter(cards):
    arts = [draw_cluttered_deck(UNSEEN_SEEDS + number, [card])[card] for number, card in enumerate(cards)]
    assert share_right(rows(arts), cards, FaceFinder(cards=cards)) >= 0.8


def test_continental_and_russian_court_letters_are_read():
    arts, cards = [], [rank + suit for rank, suit in zip("AJQK", "HSDC", strict=True)]
    for number, letters in enumerate(COURT_LETTERS):
        style = DeckStyle(UNSEEN_SEEDS + number)
        style.typeface = replace(style.typeface, letters=letters)
        arts += map(style.face, cards)
    assert share_right(rows(arts), cards * len(COURT_LETTERS), FaceFinder()) >= 0.9


def test_a_red_face_is_not_a_red_back():
    arts = [art for seed in SEEDS for art in (NumberedStyle(seed).face("3R"), draw_boxed_back(seed, RED))]
    names = in_order(rows(arts), FaceFinder(cards=NUMBERED))
    assert names[::2] == ["3R"] * len(SEEDS) and names[1::2].count("back") >= len(SEEDS) / 2


@pytest.mark.parametrize("seed", SEEDS)
def test_giant_indices_are_read(seed):
    style, cards = LargePrintStyle(seed), CARDS[seed % 3 :: 3]
    assert share_right(rows([style.face(card) for card in cards]), cards, FaceFinder()) >= 0.94


def test_suits_in_four_colours_are_read():
    style, cards = DeckStyle(UNSEEN_SEEDS + 1), CARDS[::3]
    style.inks |= four_colours(np.random.default_rng(0))
    assert in_order(rows([style.face(card) for card in cards]), FaceFinder()) == list(cards)


@pytest.mark.parametrize("suit", ["S", pytest.param("C", marks=HALF_LEARNED)])
def test_ornate_black_aces_are_read(suit):
    seeds = range(UNSEEN_SEEDS, UNSEEN_SEEDS + 20)
    aces = [DeckStyle(seed).makers_ace(suit, np.random.default_rng(seed)) for seed in seeds]
    assert share_right(rows(aces), ["A" + suit] * len(aces), FaceFinder()) >= 0.95


@pytest.mark.parametrize("cards", [CARDS, NUMBERED], ids=["French", "numbered"])
def test_checks_tiles_and_shelves_hold_no_card(cards):
    finder = FaceFinder(cards=cards)
    assert [finder.read_photo(draw_surface(UNSEEN_SEEDS + number, [])) for number in range(20)] == [[]] * 20


@pytest.mark.parametrize("cards", [CARDS, NUMBERED], ids=["French", "numbered"])
def test_a_gingham_cloth_holds_no_card(shared, cards):
    assert FaceFinder(cards=cards).read_photo(load_photo(shared / "cases" / "gingham.jpg")) == []


def test_tables_left_out_of_training_hold_no_card(shared):
    left_out = load_recipe(bundled("models").parent / "datasets" / "recipe.toml").leave_out
    figures = no_card_figures(Artwork(shared / "art"), left_out)
    assert figures["tables, reader"] == figures["tables, number_reader"] == "0 cards, in 0 of 5"


@pytest.mark.parametrize("seed", SEEDS)
def test_teaching_one_colour_leaves_the_others_alone(seed, tmp_path):
    style = NumberedStyle(seed)
    deck = rows([style.face(card) for card in NUMBERED])
    untaught = share_right(deck, NUMBERED, FaceFinder(cards=NUMBERED))
    blue = tuple(card for card in NUMBERED if card[-1] == "B")
    assert teach.teach(rows([style.face(card) for card in blue]), tmp_path, NUMBERED).taught == blue
    assert share_right(deck, NUMBERED, FaceFinder(cards=NUMBERED, taught=tmp_path)) >= untaught


def test_teaching_takes_no_belief_from_a_card_that_was_not_taught(tmp_path):
    style = NumberedStyle(UNSEEN_SEEDS)
    teach.teach(rows([style.face(card) for card in NUMBERED[:10]]), tmp_path, NUMBERED)
    deck, plain = rows([style.face(card) for card in NUMBERED]), FaceFinder(cards=NUMBERED)
    boxes = plain.detect(deck, WIDTH)
    before, after = (one.read(deck, boxes) for one in (plain, FaceFinder(cards=NUMBERED, taught=tmp_path)))
    assert np.array_equal([one.cards[10:] for one in before], [one.cards[10:] for one in after])


def test_a_taught_numbered_card_is_named_by_its_place_in_the_row(tmp_path):
    # This deck's 10 is another deck's 2, so only teaching can make it a 10.
    style, odd_ten = NumberedStyle(UNSEEN_SEEDS), NumberedStyle(UNSEEN_SEEDS + 1).face("2G")
    finder = FaceFinder(cards=NUMBERED, taught=tmp_path)
    assert in_order(rows([odd_ten]), finder) == ["2G"]
    teach.teach(rows([odd_ten if card == "10G" else style.face(card) for card in NUMBERED]), tmp_path, NUMBERED)
    assert in_order(rows([odd_ten]), finder) == ["10G"]
    teach.forget(tmp_path)
    assert in_order(rows([odd_ten]), finder) == ["2G"]


def test_a_short_row_of_numbered_cards_is_refused_in_that_decks_words(tmp_path):
    style = NumberedStyle(UNSEEN_SEEDS)
    with pytest.raises(RefereeError, match=r"9 cards, not 10\. Lay out one colour a row, 1 to 10"):
        teach.teach(rows([style.face(card) for card in NUMBERED[:9]]), tmp_path, NUMBERED)
