"""Holds the simulated piles, and decides how new cards come to lie on them. Lengths are in card widths."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random
from typing import Literal, TypeAlias

import numpy as np

from referee.lab.simulator.script import Card, Placed

# A "stock" is held in a hand, and a "lap" is out of sight. A "stack" is any other squared pile on the table.
Kind: TypeAlias = Literal["foundation", "nerts", "work", "waste", "stock", "spread", "stack", "lap"]
_MOST_SPRAWL = 0.55  # from a foundation's place to the middle of any of its cards


@dataclass(eq=False)
class Pile:
    """Holds the cards of one pile while the script is being written."""

    kind: Kind
    group: str
    place: complex
    angle: float
    cascade: complex = 0  # from the first card of a work pile to the furthest that a card may lie
    cards: list[Placed] = field(default_factory=list)  # bottom first, once everything scripted so far has happened
    free_at: float = 0.0  # when that is

    @property
    def top(self) -> str:
        """Returns the name of the top card."""
        return self.cards[-1].card.name

    @property
    def footprint(self) -> list[complex]:
        """Returns the middles of discs, each a card wide, that cover wherever this pile's cards may lie."""
        lengthwise = cmath.rect(0.2, self.angle + math.pi / 2)
        return [self.place + self.cascade * step / 5 + end for step in range(6) for end in (lengthwise, -lengthwise)]

    def arrange(self, cards: Iterable[Card], rng: Random, face_up: bool = True, aim: float = 1.0) -> list[Placed]:
        """Returns how `cards` would lie on top. They miss a foundation by `aim` times the usual 5 to 20 mm."""
        placed = self.cards[-1:]
        for card in cards:
            offset, turn = placed[-1].place - self.place if placed else 0j, rng.gauss(0, 0.05)
            if self.kind == "foundation" and placed:
                offset = 0.5 * offset + cmath.rect(aim * rng.uniform(0.08, 0.32), rng.uniform(0, math.tau))
                offset, turn = offset * min(1, _MOST_SPRAWL / abs(offset)), aim * rng.uniform(-0.5, 0.5)
            elif self.cascade and placed:
                length = abs(self.cascade)
                down = abs(offset) + min(rng.uniform(0.26, 0.42), (length - abs(offset)) / 3)
                offset = self.cascade / length * complex(down, rng.gauss(0, 0.04))
            else:
                offset = complex(rng.gauss(0, 0.04), rng.gauss(0, 0.04)) * (2 if self.kind == "waste" else 1)
            placed.append(Placed(card, self.place + offset, self.angle + turn, face_up))
        return placed[bool(self.cards) :]


@dataclass(eq=False)
class Foundation(Pile):
    """Holds a center pile, with what has been played on it and whether it is finished."""

    id: int | None = None  # None for one that was begun without an ace
    played: list[Card] = field(default_factory=list)  # the cards that stood, even after they are carried off
    built_to: str | None = None  # the card that the players take to be on top
    closed: bool = False


def nearest(places: Iterable[complex], others: Iterable[complex]) -> float:
    """Returns the least distance from one of `places` to one of `others`."""
    return float(np.abs(np.fromiter(places, complex)[:, None] - np.fromiter(others, complex)).min(initial=math.inf))
