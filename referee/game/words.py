"""Puts a round's questions and piles into words, so that the pages, the TV and the voice all say the same."""

from collections.abc import Iterable

from referee.game.plays import RuledPlay
from referee.game.sheet import Sheet
from referee.rules.cards import pretty
from referee.scoring.outcome import Question


def question_words(sheet: Sheet, asked: Question) -> str:
    """Returns a question as it follows its player's name."""
    return {
        "center": "how many of your cards are in the center?",
        "left": f"how many cards are left in your {sheet.table.rules.card_game.pile_name}?",
        "kings": "how many piles did you finish?",
    }[asked.about]


def pile_words(plays: Iterable[RuledPlay], pile: int) -> str:
    """Returns a center pile's name, such as "7♥ pile"."""
    return f"{pretty(top)} pile" if (top := top_card(plays, pile)) else "new pile"


def top_card(plays: Iterable[RuledPlay], pile: int) -> str | None:
    """Returns the card that a center pile is known by, which is the highest that fits it. A stray card has none."""
    lying = (play for play in plays if play.pile == pile and play.lies_there and not play.voided)
    fitting = [play.card for play in lying if play.verdict != "illegal" or play.by_house_rule]
    return fitting[-1] if fitting else None
