"""Names cards with short strings: a rank, then a suit, as in "10H" or "3R". No two decks share a suit's letter."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class Suit:
    """Holds a suit's name, and how it is written and coloured."""

    name: str
    side: str  # work piles alternate between the two sides
    colour: str
    mark: str  # drawn on the card, so that the colour is never all there is to go by


@dataclass(frozen=True, eq=False)
class Deck:
    """Lists one player's cards. A foundation runs through `ranks` in one suit."""

    ranks: tuple[str, ...]
    suits: Mapping[str, Suit]
    suit_word: str
    rank_names: Mapping[str, str] = field(default_factory=dict)
    spoken_form: str = "{rank} of {suit}"

    def rank_name(self, rank: str) -> str:
        """Returns a rank as it is said, such as "ace"."""
        return self.rank_names.get(rank, rank)

    @cached_property
    def cards(self) -> tuple[str, ...]:
        """Returns the name of every card, suit by suit."""
        return tuple(rank + suit for suit in self.suits for rank in self.ranks)


FRENCH = Deck(
    ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"),
    {
        "C": Suit("clubs", "black", "black", "♣"),
        "D": Suit("diamonds", "red", "red", "♦"),
        "H": Suit("hearts", "red", "red", "♥"),
        "S": Suit("spades", "black", "black", "♠"),
    },
    "suit",
    {"A": "ace", "J": "jack", "Q": "queen", "K": "king"},
)
NUMBERED = Deck(
    tuple(str(number) for number in range(1, 11)),
    {
        "R": Suit("red", "boy", "red", "R"),
        "B": Suit("blue", "boy", "blue", "B"),
        "G": Suit("green", "girl", "green", "G"),
        "Y": Suit("yellow", "girl", "yellow", "Y"),
    },
    "colour",
    spoken_form="{suit} {rank}",
)
NUMBERED_TO_13 = Deck(
    tuple(str(number) for number in range(1, 14)),
    {
        "E": Suit("red", "dark", "red", "R"),
        "U": Suit("blue", "dark", "blue", "B"),
        "L": Suit("yellow", "light", "yellow", "Y"),
        "W": Suit("white", "light", "white", "W"),
    },
    "colour",
    spoken_form="{suit} {rank}",
)
_DECKS_BY_SUIT = {suit: deck for deck in (FRENCH, NUMBERED, NUMBERED_TO_13) for suit in deck.suits}
_SYMBOLS_AS_LETTERS = str.maketrans({suit.mark: letter for letter, suit in FRENCH.suits.items()})


def parse_card(text: str, deck: Deck = FRENCH) -> str:
    """Returns the name of a card that is typed like "qs", "10♥" or " 7 d ". Raises ValueError for anything else."""
    card = "".join(text.split()).upper().translate(_SYMBOLS_AS_LETTERS)
    if card not in deck.cards:
        examples = f"{deck.cards[-len(deck.ranks)]} or {deck.cards[-len(deck.ranks) - 1]}"
        raise ValueError(f"{text!r} is not a card; write a rank and a {deck.suit_word}, such as {examples}")
    return card


def deck_of(card: str) -> Deck:
    """Returns the deck that holds a card."""
    return _DECKS_BY_SUIT[card[-1]]


def rank_of(card: str) -> int:
    """Returns a card's rank, counted from 1, which starts a foundation."""
    return deck_of(card).ranks.index(card[:-1]) + 1


def suit_of(card: str) -> str:
    """Returns the letter of a card's suit."""
    return card[-1]


def side_of(card: str) -> str:
    """Returns which of the two sides that alternate on a work pile a card is on."""
    return deck_of(card).suits[suit_of(card)].side


def make_card(rank: int, suit: str) -> str:
    """Returns the card of a rank, counted from 1, and a suit."""
    ranks = _DECKS_BY_SUIT[suit].ranks
    if not 1 <= rank <= len(ranks):
        raise ValueError(f"no card has rank {rank}")
    return ranks[rank - 1] + suit


def starts_foundation(card: str) -> bool:
    """Returns whether a card is the lowest of its suit."""
    return rank_of(card) == 1


def finishes_foundation(card: str) -> bool:
    """Returns whether a card is the highest of its suit."""
    return rank_of(card) == len(deck_of(card).ranks)


def successor(card: str) -> str | None:
    """Returns the card that goes on this one in the center. Nothing goes on the last rank."""
    return None if finishes_foundation(card) else make_card(rank_of(card) + 1, suit_of(card))


def pretty(card: str) -> str:
    """Returns a card as it is shown: "10♥" for "10H", and "red 7" for "7R"."""
    return card[:-1] + FRENCH.suits[suit_of(card)].mark if deck_of(card) is FRENCH else spoken(card)


def spoken(card: str) -> str:
    """Returns a card as it is said: "queen of spades" for "QS", and "red 7" for "7R"."""
    deck = deck_of(card)
    return deck.spoken_form.format(rank=deck.rank_name(card[:-1]), suit=deck.suits[suit_of(card)].name)
