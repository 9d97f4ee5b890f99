"""Moves hands and cards at the pace of real play, and writes every movement into the script.

Lengths are in card widths, and times in seconds. A movement waits for its hand and its piles to be free, so that
movements can be scripted one after another although they overlap in time.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from random import Random
from typing import Literal, TypeAlias

from referee.lab.simulator.piles import Foundation, Kind, Pile, nearest
from referee.lab.simulator.script import Card, Change, Flight, Placed, Seat, Stroke
from referee.lab.simulator.seating import empty_script
from referee.lab.simulator.settings import RoundSettings

Manner: TypeAlias = Literal["carried", "flung", "pushed"]
_CENTER_FROM_EDGE = 4.5
_LEAST_REACH_S, _REACH_S_PER_WIDTH, _GRASP_S = 0.16, 0.015, 0.07  # a reach of four card widths takes 0.22 s
_ARC, _RELEASED_AT = 0.7, 0.55  # how high a card is lifted, and the share of its flight after which it is flung
_SHOWN_OF_A_STACK = 4  # cards; the rest would be hidden


@dataclass(eq=False)
class Hand:
    """Tracks the hand with which one person plays, and when it is next free."""

    seat: Seat
    free_at: float = 0.0

    @property
    def place(self) -> complex:
        """Returns where the hand is once its scripted strokes are over."""
        return self.seat.fingertips(self.free_at)

    def stroke(self, end: float, place: complex) -> None:
        """Scripts a move to a place, from when the hand is free until the time `end`."""
        self.seat.strokes.append(Stroke(self.free_at, end, self.place, place))
        self.free_at = end


def reach_s(before: complex, after: complex, manner: Manner = "carried") -> float:
    """Returns how long a hand takes to get from one place to another."""
    return (_LEAST_REACH_S + _REACH_S_PER_WIDTH * abs(after - before)) * (2.2 if manner == "pushed" else 1)


class Stage:
    """Holds the hands, the piles and the clock while a script is written."""

    def __init__(self, settings: RoundSettings) -> None:
        self.rng = Random(settings.seed)
        self.script = script = empty_script(settings, self.rng)
        self.hands = [Hand(seat) for seat in script.seats]
        self.piles: list[Pile] = []
        self.now = 0.0  # no movement begins sooner
        self._numbers = count()
        half = script.table_size / 2 - _CENTER_FROM_EDGE * (1 + 1j)
        self._half_center = half = complex(min(half.real, script.size.real / 2), half.imag)
        corners = (-half, half.conjugate(), half, -half.conjugate())
        script.center = tuple(script.fraction_within(script.size / 2 + corner) for corner in corners)

    def chance(self, probability: float) -> bool:
        """Returns True with this probability."""
        return self.rng.random() < probability

    def scatter(self, least: float, most: float) -> complex:
        """Returns a step in any direction."""
        return cmath.rect(self.rng.uniform(least, most), self.rng.uniform(0, math.tau))

    def anywhere(self) -> complex:
        """Returns a place in the center."""
        x, y = (self.rng.uniform(0.6 - half, half - 0.6) for half in (self._half_center.real, self._half_center.imag))
        return self.script.size / 2 + complex(x, y)

    def room(self, near: Pile | None = None) -> complex | None:
        """Returns a place for a foundation, or None. On a crowded table, and now and then on any, piles touch."""
        others = [pile for pile in self.piles if pile is not near]
        foundations = [p.place for p in others if p.kind == "foundation" and (p.cards or p.free_at > self.now)]
        own = [place for pile in others if pile.kind in ("nerts", "work") for place in pile.footprint]
        for apart in (2.4, 2.1, 1.85)[self.chance(0.25) :]:
            for _ in range(120):
                place = self.anywhere()
                if near and not 0.5 < abs(place - near.place) < 2.2:
                    continue
                if nearest([place], foundations + self.script.drinks) > apart and nearest([place], own) > 1.6:
                    return place
        return None

    def new_pile(self, kind: Kind, place: complex, angle: float = 0.0) -> Pile:
        """Adds an empty pile to the table, and returns it."""
        self.piles.append(Pile(kind, f"{kind} {next(self._numbers)}", place, angle))
        return self.piles[-1]

    def new_foundation(self, place: complex) -> Foundation:
        """Adds an empty foundation at a random angle, and returns it."""
        foundation = Foundation("foundation", f"pile {next(self._numbers)}", place, self.rng.uniform(0, math.pi))
        self.piles.append(foundation)
        return foundation

    def from_lap(self, hand: Hand, cards: Sequence[Card] = (), face_up: bool = False) -> Pile:
        """Returns a pile that this person has out of sight."""
        lap = Pile("lap", "lap", hand.seat.at_table(0, -1.4), upright(hand.seat))
        lap.cards = lap.arrange(cards, self.rng, face_up)
        return lap

    def show(self, t: float, pile: Pile) -> None:
        """Adds to the script that the pile lies as it does now from `t` on."""
        whole = pile.kind in ("foundation", "work", "spread")
        if pile.kind != "lap":
            self.script.changes.append(Change(t, pile.group, tuple(pile.cards[0 if whole else -_SHOWN_OF_A_STACK :])))
        pile.free_at = t

    def wait(self, seconds: float) -> None:
        """Moves the clock on to that long after every hand has finished."""
        self.now = max(self.now, *(hand.free_at for hand in self.hands)) + seconds

    def nearest_free_hand(self, place: complex) -> Hand:
        """Returns the hand of someone near a place who is soon free."""
        return min(self.hands, key=lambda hand: max(self.now, hand.free_at) + 0.15 * abs(hand.seat.place - place))

    def reach(self, hand: Hand, t: float, place: complex) -> None:
        """Brings a hand to a place at `t`. Until it must set out, it wanders about in front of its owner."""
        while t - hand.free_at > 0.75:
            hand.stroke(hand.free_at + self.rng.uniform(0.3, 0.45), hand.seat.home + self.scatter(0.1, 0.6))
        hand.stroke(t, place)

    def soonest(self, hand: Hand, source: Pile, place: complex, manner: Manner = "carried") -> float:
        """Returns the earliest time at which a hand could land the top card of a pile at a place."""
        start = source.cards[-1].place
        arrives = max(max(self.now, hand.free_at) + reach_s(hand.place, start), source.free_at)
        return arrives + _GRASP_S + reach_s(start, place, manner)

    def carry(
        self, hand: Hand, source: Pile, target: Pile, after: list[Placed], t: float = 0.0, manner: Manner = "carried"
    ) -> float:
        """Moves the top cards of `source` to lie on `target` as `after` says. Returns when they land: `t`, or later."""
        place = after[-1].place
        lands = max(t, target.free_at, self.soonest(hand, source, place, manner))
        lifts = lands - reach_s(source.cards[-1].place, place, manner)
        before, pinch = self._lift(hand, lifts, source, len(after))
        # A card looks much the same either way up, so nobody turns one by more than a right angle.
        half_turns = round((before[-1].angle - after[-1].angle) / math.pi)
        after = [replace(placed, angle=placed.angle + half_turns * math.pi) for placed in after]
        self._fly(hand, lands, before, after, pinch, 0 if manner == "pushed" else _ARC)
        if manner == "flung":
            hand.free_at = lifts + _RELEASED_AT * (lands - lifts)
            hand.stroke(lands, hand.place + 0.1 * (before[-1].place - place))
        else:
            hand.stroke(lands + self.rng.uniform(0.06, 0.16), hand.place - pinch * self.rng.uniform(0.2, 1.2))
        target.cards += after
        self.show(lands, target)
        return lands

    def transfer(self, hand: Hand, source: Pile, target: Pile, number: int = 1, face_up: bool = True) -> float:
        """Moves the top cards of one pile to another, turning them over together if need be. Returns when they land."""
        cards = [placed.card for placed in source.cards[-number:]]
        cards = cards if source.cards[-1].face_up == face_up else cards[::-1]
        return self.carry(hand, source, target, target.arrange(cards, self.rng, face_up))

    def turn_over(self, hand: Hand, pile: Pile, number: int = 1) -> None:
        """Turns the top cards of a pile over together, where they lie."""
        turned = [replace(placed, face_up=not placed.face_up) for placed in reversed(pile.cards[-number:])]
        self.carry(hand, pile, pile, turned)

    def take_away(self, hand: Hand, pile: Pile) -> None:
        """Carries a whole pile out of sight."""
        self.transfer(hand, pile, self.from_lap(hand), len(pile.cards), pile.cards[-1].face_up)

    def hover(self, hand: Hand, source: Pile, place: complex) -> None:
        """Holds the top card of a pile over a place for a moment, and puts it back."""
        arrives, start = self.soonest(hand, source, place), source.cards[-1].place
        lying, pinch = self._lift(hand, arrives - reach_s(start, place), source, 1)
        held = [replace(lying[0], place=place, height=_ARC)]
        drifted = [replace(held[0], place=place + self.scatter(0.3, 0.9))]
        self._fly(hand, arrives, lying, held, pinch, 0)
        self._fly(hand, arrives + self.rng.uniform(0.2, 0.9), held, drifted, pinch, 0)
        self._fly(hand, hand.free_at + reach_s(place, start), drifted, lying, pinch, 0)
        source.cards += lying
        self.show(hand.free_at, source)

    def finish(self) -> None:
        """Ends the script at the present time."""
        self.script.duration = round(self.now, 1)
        for hand in self.hands:
            self.reach(hand, max(self.now, hand.free_at) + 1, hand.seat.home)
        self.script.changes.sort(key=lambda change: change.t)
        self.script.flights.sort(key=lambda flight: flight.end)

    def _lift(self, hand: Hand, t: float, pile: Pile, number: int) -> tuple[list[Placed], complex]:
        """Returns the cards that leave a pile at `t`, and where they are pinched, from the middle of the top one."""
        lifted, seat = pile.cards[-number:], hand.seat
        pinch = -seat.inward * cmath.rect(self.rng.uniform(0.35, 0.6), -seat.side * self.rng.uniform(0, 1.4))
        self.reach(hand, t - _GRASP_S, lifted[-1].place + 0.7 * pinch)
        hand.stroke(t, lifted[-1].place + pinch)
        del pile.cards[-number:]
        self.show(t, pile)
        return lifted, pinch

    def _fly(self, hand: Hand, t: float, before: list[Placed], after: list[Placed], pinch: complex, arc: float) -> None:
        """Adds to the script that a hand moves these cards, from when it is free until `t`."""
        self.script.flights.append(Flight(hand.free_at, t, tuple(before), tuple(after), arc))
        slip = 0.85 if before[-1].face_up == after[-1].face_up else -0.5  # fingers cross a card as they turn it over
        hand.stroke(t, after[-1].place + slip * pinch)


def upright(seat: Seat) -> float:
    """Returns the angle of a card that is the right way up for this person."""
    return cmath.phase(seat.inward) + math.pi / 2
