"""Scripts what follows the call: each card's back is shown once, and the table is cleared for the next deal.

Lengths are in card widths, and times in seconds.
"""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from referee.lab.simulator.layouts import Layout
from referee.lab.simulator.piles import Foundation, Pile, nearest
from referee.lab.simulator.script import Card, Placed
from referee.lab.simulator.settings import RoundSettings
from referee.lab.simulator.stage import Hand, Stage, upright
from referee.rules.games import GAMES

_Line: TypeAlias = tuple[complex, float]  # where a spread begins, and the direction in which it is swiped
_APART = 1.75  # between the middles of cards in different spreads, which then never touch
_STEP, _LONGEST_ROW, _TRIES = (0.32, 0.5), 14, 200
_IN_VIEW_S, _SORTING_S, _SHUFFLING_S = (2.0, 3.0), 2.0, 3.0
_DROPPED = 3  # cards that fall face up in the center between rounds


class EndingScripter:
    """Scripts how the players gather their cards and lay them out to be counted."""

    def __init__(self, stage: Stage, layouts: list[Layout], foundations: list[Foundation]) -> None:
        self._stage, self._rng, self._layouts, self._foundations = stage, stage.rng, layouts, foundations
        self._spreads: dict[Pile, dict[str, Any]] = {}  # each with its truth

    def perform(self, settings: RoundSettings) -> list[dict[str, Any]]:
        """Scripts the ending that the settings ask for, and returns the truth about each spread."""
        stage, ending, piles = self._stage, settings.ending, self._foundations
        if settings.show_nerts_piles or ending in ("sorted", "mixed"):
            self._gather_own_piles(settings.show_nerts_piles)
        if settings.show_nerts_piles:
            self._swipe_nerts_piles()
        to_sort = piles if ending == "sorted" else piles[::2] if ending == "mixed" else []
        _take_away(stage, piles if ending in ("gathered", "swept") else to_sort)
        if ending in ("in_place", "gathered", "mixed"):
            self._spread_in_center([pile for pile in piles if pile not in to_sort])
        if to_sort:
            self._clear("pile")
            stage.wait(_SORTING_S)
            self._swipe_at_seats([card for pile in to_sort for card in pile.played])
        stage.wait(0.5)
        return list(self._spreads.values())

    def _gather_own_piles(self, but_nerts: bool) -> None:
        """Puts each player's own piles with their stock, which some then lay down beside them."""
        stage, rng = self._stage, self._rng
        for layout in self._layouts:
            for pile in layout.piles:
                if pile.cards and not (but_nerts and pile is layout.nerts):
                    stage.transfer(layout.hand_for(pile), pile, layout.stock, len(pile.cards), face_up=False)
        stage.wait(0)
        for layout in self._layouts:
            stock, place = layout.stock, layout.seat.at_table(rng.choice((-1, 1)) * rng.uniform(2.6, 3.8), 1.1)
            if stock.cards and stage.chance(0.45) and nearest([place], self._taken()) > _APART:
                rest = stage.new_pile("stack", place, upright(layout.seat) + rng.uniform(-0.4, 0.4))
                stage.transfer(layout.hand_for(stock), stock, rest, len(stock.cards), face_up=False)

    def _swipe_nerts_piles(self) -> None:
        """Shows what is left of each Nerts pile. Most are then picked up, and the others stay where they are."""
        for layout in self._layouts:
            hand, pile = layout.hand_for(layout.nerts), layout.nerts
            if pile.cards:
                if face_up := sum(placed.face_up for placed in pile.cards):
                    self._stage.turn_over(hand, pile, face_up)
                cards = [placed.card for placed in pile.cards]
                spread = self._plan(cards, partial(self._line_at_seat, layout, len(cards)), pile, anyway=True)
                self._swipe(hand, pile, spread, "nerts", player=layout.seat.name)
        self._leave_in_view()
        _take_away(self._stage, [pile for pile in self._spreads if self._stage.chance(0.65)], self._spreads)

    def _spread_in_center(self, waiting: list[Foundation]) -> None:
        """Turns each foundation over and spreads it, as many at a time as there is room for."""
        stage = self._stage
        while waiting:
            self._clear("pile")
            number = len(waiting)
            for pile in sorted(waiting, key=lambda pile: (not pile.cards, -len(pile.played))):
                anyway = not any(other.cards for other in waiting) and len(waiting) == number
                if spread := self._plan(pile.played[::-1], partial(self._line_in_center, pile), pile, anyway):
                    hand = stage.nearest_free_hand(spread[0].place)
                    source = pile if pile.cards else stage.from_lap(hand, pile.played[::-1])
                    self._swipe(hand, source, spread, "pile", pile=pile.id)
                    waiting.remove(pile)
            if len(waiting) < number:
                self._leave_in_view()
            else:
                _take_away(stage, [min((pile for pile in waiting if pile.cards), key=lambda pile: len(pile.cards))])

    def _swipe_at_seats(self, cards: list[Card]) -> None:
        """Has everyone swipe out their own center cards in rows, which were sorted out of sight."""
        for layout in self._layouts:
            own = [card for card in cards if card.deck == layout.player]
            rows = math.ceil(len(own) / _LONGEST_ROW)
            for index in range(rows):
                row, hand = own[index::rows], layout.hands[index % len(layout.hands)]
                plan = partial(self._plan, row, partial(self._line_at_seat, layout, len(row)))
                if not (spread := plan()):
                    self._leave_in_view()
                    self._clear("row", "nerts")
                    spread = plan(anyway=True)
                self._swipe(hand, self._stage.from_lap(hand, row), spread, "row", player=layout.seat.name)
        self._leave_in_view()

    def _line_at_seat(self, layout: Layout, number: int, attempt: int) -> _Line:
        """Returns a line along the table's edge, which is further from it the more attempts have failed."""
        way, rng = self._rng.choice((-1, 1)), self._rng
        place = layout.seat.at_table(rng.uniform(-0.9, 0.9) - way * 0.2 * number, 1.9 + 5 * attempt / _TRIES)
        return place, cmath.phase(layout.seat.inward * way * 1j) + rng.gauss(0, 0.05)

    def _line_in_center(self, pile: Foundation, attempt: int) -> _Line:
        return pile.place if pile.cards else self._stage.anywhere(), self._rng.uniform(0, math.tau)

    def _taken(self, but: Pile | None = None) -> list[complex]:
        """Returns the places of the cards and drinks on the table, less those of one pile."""
        lying = [placed.place for pile in self._stage.piles if pile is not but for placed in pile.cards]
        return lying + self._stage.script.drinks

    def _plan(
        self, cards: list[Card], line: Callable[[int], _Line], source: Pile | None = None, anyway: bool = False
    ) -> list[Placed]:
        """Returns the cards spread unevenly along a clear line. If none is found it returns none, unless `anyway`."""
        rng, script, taken = self._rng, self._stage.script, self._taken(source)
        middle, half = script.size / 2, script.table_size / 2 - (1.6 + 1.6j)
        for attempt in range(_TRIES):
            (place, heading), bend, step = line(attempt), rng.gauss(0, 0.015), rng.uniform(*_STEP)
            lie, spread = math.pi / 2 * (isinstance(source, Foundation) and rng.random() < 0.25), []
            for card in cards:
                spread.append(Placed(card, place, heading + lie + rng.gauss(0, 0.03), face_up=False))
                place, heading = place + cmath.rect(step * rng.uniform(0.7, 1.3), heading), heading + bend
            ends = [spread[0].place, spread[-1].place]
            on_table = all(abs((e - middle).real) < half.real and abs((e - middle).imag) < half.imag for e in ends)
            in_view = all(0.04 < x < 0.96 and 0.06 < y < 0.94 for x, y in map(script.fraction, ends))
            if on_table and in_view and nearest((placed.place for placed in spread), taken) > _APART:
                return spread
        return spread if anyway else []

    def _swipe(self, hand: Hand, source: Pile, spread: list[Placed], kind: str, **truth: Any) -> None:
        """Spreads a pile as planned, and notes the truth about the spread."""
        stage, first = self._stage, spread[0]
        pile = stage.new_pile("spread", first.place)
        stage.carry(hand, source, pile, [replace(placed, place=first.place, angle=first.angle) for placed in spread])
        t = stage.carry(hand, pile, pile, spread, manner="pushed")
        x, y = stage.script.fraction(spread[len(spread) // 2].place, t)
        owners = [stage.script.names[placed.card.deck] for placed in reversed(spread)]
        self._spreads[pile] = {"kind": kind, **truth, "t": round(t, 2), "until": None, "x": x, "y": y, "owners": owners}

    def _leave_in_view(self) -> None:
        """Leaves the spreads lying for a moment, while some people run a finger along one."""
        stage, lying = self._stage, [pile for pile in self._spreads if pile.cards]
        stage.wait(0)
        end = stage.now + self._rng.uniform(*_IN_VIEW_S)
        for hand in stage.hands:
            near = [pile for pile in lying if abs(pile.place - hand.seat.place) < 8]
            if near and stage.chance(0.5):
                cards = self._rng.choice(near).cards
                stage.reach(hand, self._rng.uniform(stage.now + 0.3, end - 0.8), cards[0].place)
                hand.stroke(hand.free_at + 0.6, cards[-1].place + stage.scatter(0.1, 0.4))
        stage.now = end

    def _clear(self, *kinds: str) -> None:
        spreads = [pile for pile, truth in self._spreads.items() if truth["kind"] in kinds]
        _take_away(self._stage, spreads, self._spreads)


def clear_table(stage: Stage, settings: RoundSettings) -> None:
    """Clears the table between rounds. A few cards, an ace among them, lie in the center for a while."""
    _take_away(stage, stage.piles)
    stage.piles, deck = [], GAMES[settings.game].deck.cards
    for name in (deck[0], *stage.rng.sample(deck[1:], _DROPPED - 1)):
        hand = stage.rng.choice(stage.hands)
        lap = stage.from_lap(hand, [Card(hand.seat.player, name)], face_up=True)
        stage.transfer(hand, lap, stage.new_foundation(stage.room() or stage.anywhere()))
    stage.wait(stage.rng.uniform(1, 3))
    _take_away(stage, stage.piles)
    stage.piles = []
    stage.wait(_SHUFFLING_S)


def _take_away(stage: Stage, piles: Sequence[Pile], truths: dict[Pile, dict[str, Any]] | None = None) -> None:
    """Has the nearest free hand carry off each pile, and waits for them. A spread's truth is told when it went."""
    for pile in piles:
        if pile.cards:
            stage.take_away(stage.nearest_free_hand(pile.place), pile)
            if truths:
                truths[pile]["until"] = round(pile.free_at, 2)
    stage.wait(0)
