"""Sorts a round's spreads by how they bear on the count: as one foundation, as a row of one deck, or as mixed cards."""

import math
from dataclasses import dataclass, replace

import numpy as np

from referee.rules.table import EVERYWHERE
from referee.scoring import piles, readings, watching
from referee.scoring.evidence import Evidence, Shown
from referee.scoring.piles import WatchedPile
from referee.scoring.readings import Read
from referee.scoring.rows import Row
from referee.scoring.trust import FAIR, Accuracy
from referee.tracking.counted import Spread
from referee.vision.geometry import area, is_inside

_FOR_MATCHING = replace(FAIR, guessed=0.15, invented=0.005, missed=0.01)
_AT_PILE, _ON_PILE = 1.0, 0.4  # cards, from a foundation's place to the middle of one of a spread's cards
_HARDLY_SPREAD = 1.25  # times the area of one card
_SORTING_S = 5.0  # at least, between swiping a Nerts pile and laying out the sorted cards
_HEAP_DOUBT = 0.2  # a few backs that are so hard to read, where a taller pile lay, are its untidy edges
_IN_A_HAND = 50  # odds that a mixed spread outside the center is a held stock, before its length is weighed
_NEAR_PLAYER = 0.7  # of the way from a player's own piles to their seat
_MAY_REPEAT = 0.3  # odds
_SQUARED = 2  # backs, at most, show of a pile that is not spread
_NOT_A_COUNT, _PARTLY_SEEN = 0.003, 0.5  # the odds that the camera's mixed spread is of cards in passing


@dataclass(frozen=True)
class Layout:
    """Spreads go by their places in the evidence's list. One that is in none of these shows nothing to count."""

    read: dict[int, Read]
    piles: dict[int, int]  # the foundation that each of these was
    rows: dict[int, Row]
    mixed: dict[int, float]  # the odds that each of the others is to be left out
    repeats: frozenset[int]  # those that may well show the same cards as another


def layout_of(evidence: Evidence) -> Layout:
    """Returns how each of the evidence's spreads is to be weighed."""
    table = evidence.table
    shown = {n: each for n, each in enumerate(evidence.spreads) if _can_be_counted(each, evidence)}
    read = {number: readings.read(each, table.names) for number, each in shown.items()}
    in_order = {number: read[number] for number, each in shown.items() if is_in_order(each.spread)}
    lies_at = {number: _piles_under(each, evidence, _AT_PILE) for number, each in shown.items()}
    matched = piles.matches(stacks(evidence, _FOR_MATCHING), in_order, lies_at) if evidence.cards else {}
    repeats = readings.repeats(evidence, read, matched)
    decks = {n: readings.one_deck(read[n], len(table.names)) for n in sorted(shown.keys() - matched.keys())}
    long = [n for n in shown if shown[n].photo is None and len(read[n].decks) > _SQUARED + 1]
    rows, mixed = {}, {}
    for number, deck in decks.items():
        spread, by_camera = shown[number].spread, shown[number].photo is None
        in_center = is_inside((spread.x, spread.y), table.center) if table.center != EVERYWHERE else None
        place = (bool(lies_at[number]) or in_center) if by_camera else None
        if deck is not None:
            others = [n for n in long if n != number and decks.get(n, deck) == deck and by_camera]
            early = max(shown[n].spread.t for n in others) - spread.t > _SORTING_S if others else None
            rows[number] = Row(
                read[number],
                deck,
                repeats[number],
                in_photo=not by_camera,
                in_center=place,
                is_early=early,
                is_squared=_is_squared(spread),
                is_stack=spread.stack,
                is_held=by_camera and len(spread.cards) <= _SQUARED and _is_near_player(spread, deck, evidence),
                on_pile=_height_under(shown[number], evidence) > 1 + _SQUARED,
                center_only=evidence.center_only,
            )
        else:
            in_passing = _PARTLY_SEEN if spread.cut_off or spread.stack or _is_squared(spread) else _NOT_A_COUNT
            in_passing += read[number].doubt ** 2 + (place is False) * _IN_A_HAND / len(spread.cards) ** 3
            mixed[number] = repeats[number] + (in_passing if by_camera else read[number].misread)
    return Layout(read, matched, rows, mixed, frozenset(n for n in (*rows, *mixed) if repeats[n] > _MAY_REPEAT))


def is_in_order(spread: Spread) -> bool:
    """Returns whether every card's place is known, which that of a card that a person added is not."""
    return all(card.outline for card in spread.cards)


def cards_by_pile(evidence: Evidence) -> dict[int, list[int]]:
    """Returns each foundation's cards from the first up, as places in the evidence's list."""
    found: dict[int, list[int]] = {}
    for number, card in enumerate(evidence.cards):
        found.setdefault(card.play.pile, []).append(number)
    return found


def stacks(evidence: Evidence, accuracy: Accuracy) -> dict[int, WatchedPile]:
    """Returns what watching says of each foundation, if it is this accurate."""
    beliefs, blind = watching.beliefs(evidence, accuracy), watching.blind_cards(evidence)
    unseen = {pile.id: 1 - pile.unseen[0] for pile in evidence.report.piles}
    return {
        pile: WatchedPile(
            tuple(beliefs[number] for number in cards),
            accuracy.missed + unseen.get(pile, 0) / len(cards),  # one may lie under a card that seemed to skip a rank
            min(accuracy.missed + unseen.get(pile, 0) + blind, 1),
        )
        for pile, cards in cards_by_pile(evidence).items()
    }


def _can_be_counted(shown: Shown, evidence: Evidence) -> bool:
    """Returns whether it shows players' backs, and more than the top of a pile, such as a finished one."""
    spread = shown.spread
    if shown.photo is not None or shown.confirmed or not spread.cards:
        return bool(spread.cards)
    if 2 * spread.owners.count(None) >= len(spread.cards):
        return False
    height = _height_under(shown, evidence)
    is_stock = spread.stack and not is_inside((spread.x, spread.y), evidence.table.center)
    is_taller = height > len(spread.cards) + _SQUARED if height else is_stock
    is_heap = len(spread.cards) <= 2 * _SQUARED and readings.read(shown, evidence.table.names).doubt > _HEAP_DOUBT
    is_one_card = len(spread.cards) == 1 and not spread.stack
    return is_one_card or not (is_taller and (is_heap or _is_squared(spread)))


def _is_squared(spread: Spread) -> bool:
    """Returns whether a spread covers hardly more of the table than its top card, as an untidy stock does."""
    areas = [area(np.array(card.outline)) if card.outline else 0 for card in spread.cards]
    return len(areas) == 1 or (len(areas) <= 1 + _SQUARED and sum(areas) < _HARDLY_SPREAD * max(areas))


def _is_near_player(spread: Spread, deck: int, evidence: Evidence) -> bool:
    """Returns whether a spread lies much nearer to its player than the piles that they played from did."""
    player, place = evidence.table.players[deck], np.array([spread.x, spread.y])
    own = [(pile.x, pile.y) for pile in evidence.report.own_piles if pile.player == player.name]
    if not own or len(player.seats) != 1:
        return False
    middle = np.mean(own, axis=0)
    to_seat = player.seats[0] - middle
    return bool((place - middle) @ to_seat > _NEAR_PLAYER * (to_seat @ to_seat))


def _height_under(shown: Shown, evidence: Evidence) -> int:
    """Returns the height of the tallest foundation that lay where a spread does, or 0."""
    by_pile = cards_by_pile(evidence)
    return max((len(by_pile.get(pile, ())) for pile in _piles_under(shown, evidence, _ON_PILE)), default=0)


def _piles_under(shown: Shown, evidence: Evidence, within_cards: float) -> set[int]:
    """Returns the foundations in whose place one of the camera's spreads lies."""
    outlines = [np.array(card.outline) for card in shown.spread.cards if card.outline and shown.photo is None]
    if not outlines:
        return set()
    card_size = max((np.ptp(outline, axis=0) for outline in outlines), key=math.prod) + 1e-6
    middles = np.array([outline.mean(0) for outline in outlines])
    return {
        pile.id
        for pile in evidence.report.piles
        if np.hypot(*((middles - (pile.x, pile.y)) / card_size).T).min() < within_cards
    }
