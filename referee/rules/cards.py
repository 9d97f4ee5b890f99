"""Cards are short strings: a rank, then a suit, as in "10H"."""

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = ("C", "D", "H", "S")
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)
ACE, KING = 1, 13

SUIT_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
_RANK_NAMES = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}
_RANK_NUMBERS = {rank: number for number, rank in enumerate(RANKS, start=ACE)}
_SYMBOLS_AS_LETTERS = str.maketrans({symbol: suit for suit, symbol in SUIT_SYMBOLS.items()})


def parse_card(text: str) -> str:
    """Reads a card as people type it: "qs", "10♥", " 7 d ". Raises ValueError for anything else."""
    card = "".join(text.split()).upper().translate(_SYMBOLS_AS_LETTERS)
    if card not in DECK:
        raise ValueError(f"{text!r} is not a card; write a rank and a suit, such as AS or 10H")
    return card


def rank_of(card: str) -> int:
    """1 for an ace, 13 for a king."""
    return _RANK_NUMBERS[card[:-1]]


def suit_of(card: str) -> str:
    return card[-1]


def make_card(rank: int, suit: str) -> str:
    if not ACE <= rank <= KING:
        raise ValueError(f"no card has rank {rank}")
    return RANKS[rank - 1] + suit


def successor(card: str) -> str | None:
    """The card that goes on this one in the center. Nothing goes on a king."""
    rank = rank_of(card)
    return None if rank == KING else make_card(rank + 1, suit_of(card))


def is_red(card: str) -> bool:
    return suit_of(card) in "DH"


def pretty(card: str) -> str:
    """ "10H" as "10♥"."""
    return card[:-1] + SUIT_SYMBOLS[suit_of(card)]


def spoken(card: str) -> str:
    """ "QS" as "queen of spades"."""
    return f"{_RANK_NAMES.get(card[:-1], card[:-1])} of {SUIT_NAMES[suit_of(card)]}"
