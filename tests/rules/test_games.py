"""Every box, through the same rules."""

import ast
import re
from pathlib import Path

import pytest

import referee
from referee.rules.cards import parse_card, spoken, successor
from referee.rules.foundation import explain
from referee.rules.games import GAMES
from referee.rules.house import HouseRules
from referee.rules.presets import changes_between, for_game, preset_of, presets, summary
from referee.rules.work_piles import explain_build


@pytest.mark.parametrize(
    ("game", "cards", "pile", "target", "beside"),
    [
        ("nerts", 52, 13, 100, [4, 4, 4]),
        ("dutch_blitz", 40, 10, 75, [5, 3, 3]),
        ("ligretto", 40, 10, 99, [5, 4, 3]),
        ("nertz", 52, 13, 100, [4, 4, 4]),
    ],
)
def test_a_game_brings_its_own_defaults(game, cards, pile, target, beside):
    rules = HouseRules(game=game)
    assert (rules.deck_size, rules.nerts_pile, rules.target) == (cards, pile, target)
    assert [rules.card_game.work_piles_for(players) for players in (2, 3, 4)] == beside


@pytest.mark.parametrize(
    ("top", "card", "reason"),
    [
        (None, "1R", None),
        ("9R", "10R", None),
        (None, "2G", "a pile must begin with a 1, not green 2"),
        ("10R", "1R", "red 1 on red 10: nothing goes on a 10"),
        ("3B", "4Y", "yellow 4 on blue 3: wrong colour, this pile is blue"),
        ("10E", "11E", None),
        ("13W", "1W", "white 1 on white 13: nothing goes on a 13"),
    ],
)
def test_fouls_with_numbered_cards_are_told_in_their_words(top, card, reason):
    assert explain(top, card) == reason


def test_a_card_belongs_to_one_box():
    deck = GAMES["ligretto"].deck
    assert (parse_card(" 10 r", deck), spoken("7R"), successor("10R"), successor("10H")) == ("10R", "red 7", None, "JH")
    with pytest.raises(ValueError, match="write a rank and a colour, such as 1Y or 10G"):
        parse_card("QS", deck)


def test_numbered_nertz_builds_dark_on_light():
    game = GAMES["nertz"]
    assert (spoken("12E"), explain_build(game, "12E", "11W")) == ("red 12", None)
    assert explain_build(game, "12E", "11U") == "blue 11 on red 12: a work pile alternates dark and light"


def test_only_a_box_with_jokers_can_be_played_with_them():
    with pytest.raises(ValueError, match="Ligretto has no jokers"):
        HouseRules(game="ligretto", jokers=True)


def test_another_box_keeps_what_was_agreed_and_changes_what_was_usual():
    changed = for_game(HouseRules(caller_bonus=7, jokers=True), "dutch_blitz")
    assert (changed.caller_bonus, changed.jokers, changed.target, changed.nerts_pile) == (7, False, 75, 10)
    quick = for_game(presets("nerts")["Quick"], "dutch_blitz")
    assert (preset_of(quick), summary(quick)) == ("Quick", "First to 40, 7 cards in the Blitz pile")


def test_a_change_of_rules_is_told_in_the_words_of_the_form():
    assert changes_between(HouseRules(), HouseRules(game="dutch_blitz", king_bonus=5, tie="shared")) == [
        "changed the game to Dutch Blitz",
        "changed “An exact tie for the win” from play another round to the win is shared",
        "changed “Bonus for finishing a center pile” from 0 to 5",
    ]


def test_only_the_rules_and_the_artwork_name_a_french_card():
    root = Path(referee.__file__).parent
    knows = re.compile(r"^([AJQK]|10|[2-9])[CDHS]$|[♠♥♦♣]|\b(ace|king|spades|hearts)\b|^CDHS$")
    found = []
    for path in root.rglob("*.py"):
        if path.relative_to(root).parts[0] in ("rules", "lab") or path.parent.name == "faces":
            continue
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        names = [node.name for node in nodes if isinstance(node, ast.alias) and node.name == "FRENCH"]
        found += [(path.name, text) for text in texts if isinstance(text, str) and knows.search(text)] + names
    assert found == []


def test_the_manual_names_every_setting_as_the_form_does():
    manual = (Path(__file__).parents[2] / "docs" / "house-rules.md").read_text("utf-8")
    for key in HouseRules.model_fields.keys() - {"game"}:
        assert re.search(rf"^\| {HouseRules().title_of(key)} \|.*\| `{key}`", manual, re.MULTILINE), key
