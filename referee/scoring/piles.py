"""Finds which foundation a spread was, and lines its backs up with that foundation's plays.

A pile that is turned over has its first card on top. So the plays can say whose a hidden back is, and the backs can say
whose each play was, and which play never happened.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from referee.scoring.readings import UNKNOWN, Decks, Read
from referee.scoring.watching import Belief

ABSENT = -1
_DEALT_OUT = 0.15  # the chance that a pile is laid out card by card, which reverses it
_ONE_PILE = 0.6  # the chance that a mixed spread is one whole pile
_LENGTHS = 13  # that a spread which is not one pile may have
_MATCH_ODDS = 5
_MOST_APART = 3  # cards, between a pile's height and a whole spread's length
_STILL_TO_MEND = 0.02  # the usual cost of each card by which the rest of a spread differs from the rest of its pile
_QUICK_BEAM, _BEAM, _NEGLIGIBLE = 5, 40, 1e-6


class WatchedPile(NamedTuple):
    """Holds what watching says of a foundation."""

    cards: tuple[Belief, ...]  # from the first up
    missed: float  # the chance of an unseen card under each of them
    on_top: float  # and above the last


class Alignment(NamedTuple):
    """Gives one hypothesis of what a foundation really held."""

    owners: Decks  # of each watched card, or ABSENT
    unwatched: Decks  # of any other cards


@lru_cache(maxsize=4096)
def alignments(stack: WatchedPile, spread: Read, beam: int = _BEAM) -> dict[Alignment, float]:
    """Returns the likeliest hypotheses of a pile, each with the chance of it and of the spread's readings."""
    players = len(stack.cards[0].owners)
    hidden = spread.hidden / (len(spread.decks) + spread.hidden)
    paths: dict[tuple[Decks, Decks, Decks], float] = defaultdict(float)  # backs to come, owners, unwatched
    for decks, chance in spread.readings:
        paths[decks, (), ()] += chance * (1 - _DEALT_OUT)
        paths[decks[::-1], (), ()] += chance * _DEALT_OUT
    for done, card in enumerate(stack.cards):
        for (backs, owners, unwatched), weight in list(paths.items()):
            if backs:
                paths[backs[1:], owners, unwatched] += weight * spread.misread
            if backs and backs[0] != UNKNOWN:
                paths[backs[1:], owners, tuple(sorted((*unwatched, backs[0])))] += weight * stack.missed / players
        after: dict[tuple[Decks, Decks, Decks], float] = defaultdict(float)
        for (backs, owners, unwatched), weight in _best(paths, len(stack.cards) - done, beam):
            after[backs, (*owners, ABSENT), unwatched] += weight * (1 - card.present)
            for owner, share in enumerate(card.owners):
                there, then = weight * card.present * share, (*owners, owner)
                after[backs, then, unwatched] += there * hidden
                if backs:
                    fit = 1 - hidden if backs[0] in (owner, UNKNOWN) else spread.misread / players
                    after[backs[1:], then, unwatched] += there * fit
        paths = defaultdict(float, _best(after, len(stack.cards) - done - 1, beam))
    found: dict[Alignment, float] = defaultdict(float)
    for (backs, owners, unwatched), weight in paths.items():
        on_top = tuple(sorted(deck for deck in (*unwatched, *backs) if deck != UNKNOWN))
        found[Alignment(owners, on_top)] += weight * (stack.on_top / players) ** len(backs)
        found[Alignment(owners, unwatched)] += weight * spread.misread ** len(backs) if backs else 0
    return dict(found)


def _best(
    paths: Mapping[tuple[Decks, Decks, Decks], float], cards_to_come: int, beam: int
) -> list[tuple[tuple[Decks, Decks, Decks], float]]:
    promise = {path: weight * _STILL_TO_MEND ** abs(len(path[0]) - cards_to_come) for path, weight in paths.items()}
    best = heapq.nlargest(beam, promise, key=promise.__getitem__)
    return [(path, paths[path]) for path in best if promise[path] >= _NEGLIGIBLE * promise[best[0]]]


def matches(
    stacks: Mapping[int, WatchedPile], spreads: Mapping[int, Read], lies_at: Mapping[int, set[int]]
) -> dict[int, int]:
    """Returns the pile of each spread that is clearly one pile. `lies_at` holds the piles in whose place each lies."""
    fits: dict[int, dict[int, float]] = {number: {} for number in spreads}
    for number, spread in spreads.items():
        for pile, stack in stacks.items():
            if len(set(spread.decks)) == 1 and pile not in lies_at[number]:  # it may be sorted cards, or a Nerts pile
                continue
            short = len(stack.cards) - len(spread.decks)
            if -_MOST_APART <= short <= _MOST_APART + 2 * spread.hidden:
                by_chance = math.pow(len(stack.cards[0].owners), -len(spread.decks)) / _LENGTHS
                fit = sum(alignments(stack, spread, _QUICK_BEAM).values()) / by_chance
                fits[number][pile] = fit * (len(stacks) if pile in lies_at[number] else 1)
    found: dict[int, int] = {}
    while len(found) < len(stacks):
        other = (len(stacks) - len(found)) * (1 - _ONE_PILE) / _ONE_PILE
        free = {n: {p: fit for p, fit in fits[n].items() if p not in found.values()} for n in fits if n not in found}
        clear = [
            (fit, number, pile)
            for number, piles in free.items()
            for pile, fit in piles.items()
            if fit > _MATCH_ODDS * (sum(piles.values()) - fit + other)
        ]
        if not clear:
            break
        _, number, pile = max(clear)
        found[number] = pile
    return found
