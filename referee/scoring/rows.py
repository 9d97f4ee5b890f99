"""Weighs what a player's spreads of one deck may be: center cards, the Nerts pile, or neither, such as the stock."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from referee.arrays import Array
from referee.scoring.mixture import COUNTS
from referee.scoring.readings import MISREAD, Read, surprise
from referee.scoring.watching import USUAL_CARDS, geometric

Role: TypeAlias = Literal["center", "left", "repeat", "other"]

_NOT_LAID_OUT = 0.5  # the chance that a player's sorted cards are never shown
_FURTHER_ROW = 0.015  # the chance that sorted cards go on in a further row of some given length
_FEWEST_IN_ROW = 5  # cards; a shorter further row is rare
_OUT_OF_PLACE = 0.025  # how often a Nerts pile is swiped in the center, or a foundation at a seat
_AS_IF_HELD = 0.1  # how often what is left of a Nerts pile is laid where stocks are held
_OUT_OF_TURN, _LEFT_LAST = 0.03, 0.3  # how often sorted cards come well before the last row, and a Nerts pile doesn't
# How many spreads a player has that are neither center cards nor a Nerts pile.
_LONE_AT_SEAT, _LONE_IN_CENTER, _PAIR, _ANY_LENGTH = 0.5, 0.05, 0.002, 3e-5
_LONE_ON_PILE, _IN_PHOTO, _LONE_BESIDE_ROWS, _IN_PASSING = 0.2, 1e-3, 0.03, 0.06
_NEAT_STACK = 0.15  # the share of stacks that look like one card
_LOOKS_ONLY = 4.0  # how quickly a row that is hard to read is taken for something that only looks like backs
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True)
class Row:
    """Describes a spread of one player's deck."""

    spread: Read
    deck: int
    repeat_odds: float
    in_photo: bool
    in_center: bool | None  # None when its place says nothing
    is_early: bool | None  # it came well before the last of this deck's rows and the spread piles; None if unknown
    is_squared: bool  # it covers hardly more than one card does
    is_stack: bool  # cards seem to lie squarely beneath its top card
    is_held: bool  # it shows a card or two, so near its player that it is probably the stock in their hand
    on_pile: bool  # it lies where a tall foundation did, and may be that one turned over
    center_only: bool  # its picture shows nothing but the center's cards


class Split(NamedTuple):
    """Groups the ways to divide a player's rows that give the same center cards and cards left."""

    weight: float
    best: float  # the weight of the likeliest of them
    roles: tuple[Role, ...]  # of each row, in the likeliest


@lru_cache(maxsize=512)
def splits(rows: tuple[Row, ...], is_sorted: bool, most_left: int, players: int) -> dict[tuple[int, int], Split]:
    """Returns the splits by their center cards and cards left, if the center was sorted by back or if it was not."""
    found = {(0, 0): Split(1.0, 1.0, ())}
    for row in rows:
        before, found, choices = found, {}, _choices(row, is_sorted, players)
        for (center, left), split in before.items():
            for role, length, weight in choices:
                key = center + length * (role == "center"), left + length * (role == "left")
                if key[0] < COUNTS and key[1] <= most_left and not (left and role == "left"):
                    old, best = found.get(key, Split(0, -1, ())), split.best * weight
                    roles = (*split.roles, role) if best > old.best else old.roles
                    found[key] = Split(old.weight + split.weight * weight, max(best, old.best), roles)
    return found


def _choices(row: Row, is_sorted: bool, players: int) -> list[tuple[Role, int, float]]:
    """Returns each role and length that a row may have, with its weight."""
    shown = len(row.spread.decks)
    as_pile = surprise(players) ** -shown * (_OUT_OF_PLACE if row.in_center is False else 1)
    as_center = _FURTHER_ROW * float(_usual(shown)) if is_sorted else as_pile
    as_center *= _OUT_OF_PLACE if row.is_squared and not row.in_photo and (is_sorted or row.in_center is False) else 1
    as_left = (not row.center_only) * (_OUT_OF_PLACE if row.in_center else 1)
    as_left *= _AS_IF_HELD if row.is_held else 1
    as_center *= _OUT_OF_TURN if is_sorted and row.is_early else 1
    as_left *= _LEFT_LAST if row.is_early is False else 1
    lone = (_LONE_IN_CENTER if row.in_center else _LONE_AT_SEAT) * (1 if row.is_stack or shown > 1 else _NEAT_STACK)
    lone = _LONE_ON_PILE if row.on_pile else lone
    as_other = lone / shown if row.is_squared else _ANY_LENGTH + _PAIR / (shown - 1) ** 3
    as_other += _IN_PASSING / shown**2 * (row.spread.hidden >= 0.5)  # a piece of something, seen in passing
    as_other += (_LOOKS_ONLY * row.spread.doubt / shown) ** 2
    if row.in_photo:
        is_stock = shown == 1 and is_sorted and not row.center_only
        as_other = _LONE_BESIDE_ROWS if is_stock else _IN_PHOTO * min(as_other, as_center)
    as_repeat = row.repeat_odds * max(as_center, as_left * _FURTHER_ROW)
    choices: list[tuple[Role, int, float]] = [("repeat" if as_repeat > as_other else "other", 0, as_other + as_repeat)]
    lengths = as_row = _lengths(row)
    if is_sorted and shown == 1 and row.in_photo and row.spread.misread >= MISREAD:
        as_row = (lengths + geometric(USUAL_CARDS)) / 2  # a squared stack looks like one card
    choices += [("center", n, as_center * float(as_row[n])) for n in range(1, COUNTS) if as_row[n] > _NEGLIGIBLE]
    choices += [("left", n, as_left * float(lengths[n])) for n in range(1, COUNTS) if lengths[n] > _NEGLIGIBLE]
    return choices


def _usual(length: int | Array) -> Array:
    """Returns how usual a further row of this length is, from 0 to 1."""
    return np.asarray(np.clip(length / _FEWEST_IN_ROW, 0, 1) ** 3)


def _lengths(row: Row) -> Array:
    """Returns the chances of a row's length. A back of another deck in it is misread, or as likely lies on it."""
    as_read = np.zeros(COUNTS)
    for decks, chance in row.spread.readings:
        np.add.at(as_read, np.minimum((len(decks), decks.count(row.deck)), COUNTS - 1), chance / 2)
    slip = row.spread.misread * len(row.spread.decks)
    return np.convolve(np.convolve(as_read, (slip, 1 - slip))[1:], geometric(row.spread.hidden))[:COUNTS]


def as_table(found: dict[tuple[int, int], Split], lefts: int) -> Array:
    """Returns the splits' weights as (center cards shown, cards left shown)."""
    table = np.zeros((COUNTS, lefts))
    for key, split in found.items():
        table[key] = split.weight
    return table


@cache
def laid_out(in_part: float) -> Array:
    """Returns the weight of (a player's sorted cards, how many their rows show): none, some or all of them."""
    cards, shown = np.indices((COUNTS, COUNTS))
    in_rows = (shown == cards) + in_part * _usual(cards - shown) / np.maximum(cards, 1)
    first_row = _FURTHER_ROW * _usual(shown.clip(1))  # which `splits` has weighed as a further one
    return np.where(shown == 0, np.where(cards, _NOT_LAID_OUT, 1), (1 - _NOT_LAID_OUT) * in_rows / first_row)


def swiped(habit: float, lefts: Array) -> Array:
    """Returns the chances of (cards left shown, cards left), if this share of Nerts piles is swiped out."""
    table = habit * np.eye(len(lefts))
    table[0] = 1 - habit
    table[0, 0] = 1
    return np.asarray(table * lefts)
