"""Scripts the play of a round up to the call: mostly legal, with the fouls, races and fidgeting of real people."""

import cmath
import heapq
import math
from dataclasses import replace
from itertools import product
from typing import Any

from referee.lab.simulator.layouts import JOKERS, Layout
from referee.lab.simulator.piles import Foundation, Pile
from referee.lab.simulator.settings import RoundSettings
from referee.lab.simulator.stage import Hand, Manner, Stage
from referee.rules.cards import finishes_foundation, rank_of, starts_foundation, successor
from referee.rules.foundation import cards_between, fault_of

_SOONEST_NEXT_S = 0.25  # between two plays on one foundation
_THINKING_S = (0.0, 0.12)
_DEAD_HEAT_S, _RACE_S = (0.002, 0.03), (0.07, 0.4)  # how long after the winner's card the loser's lands
_LONGEST_REACH, _NEIGHBOURLY_REACH = 16.0, 9.0  # card widths
_EVENTS = ("plays", "fouls", "lost_races", "taken_back", "late", "work_fouls")


class Bots:
    """Chooses every player's moves, and has the stage perform them."""

    def __init__(self, stage: Stage, settings: RoundSettings, layouts: list[Layout]) -> None:
        self._stage, self._rng, self._mishaps, self._layouts = stage, stage.rng, settings.mishaps, layouts
        self.foundations: list[Foundation] = []  # those that were begun with an ace
        self.events: dict[str, list[dict[str, Any]]] = {kind: [] for kind in _EVENTS}

    def play(self, seconds: float) -> tuple[str | None, float | None]:
        """Plays for at most `seconds`. Returns who called and when, or None for both."""
        stage, end = self._stage, self._stage.now + seconds
        turns = sorted((stage.now + self._rng.uniform(0.5, 1.2), index) for index in range(len(stage.hands)))
        while turns[0][0] < end:
            stage.now, index = heapq.heappop(turns)
            hand = stage.hands[index]
            layout = self._layouts[hand.seat.player]
            if stage.now >= hand.free_at:  # otherwise it has joined a race
                self._take_turn(hand, layout)
                if not layout.nerts.cards:
                    return hand.seat.name, self._call(hand)
                layout.turn_up(hand)
            heapq.heappush(turns, (max(stage.now + 0.1, hand.free_at) + self._rng.uniform(*_THINKING_S), index))
        return None, None

    def _take_turn(self, hand: Hand, layout: Layout) -> None:
        """Makes one move: a play in the center if there is one, and otherwise a move among the player's own piles."""
        stage, mishaps, piles, sources = self._stage, self._mishaps, self._open_to(hand), layout.sources(hand)
        if finished := next((pile for pile in piles if pile.built_to and finishes_foundation(pile.built_to)), None):
            if not (stage.chance(mishaps.foul) and self._foul(hand, sources, [finished])):
                self._put_away(hand, finished)
            return
        for source in sources:
            if pile := next((pile for pile in piles if _is_next(pile, source.top)), None):
                if not self._fidget(hand, sources, piles):
                    self._play(hand, source, pile)
                return
            if source.top not in JOKERS and starts_foundation(source.top) and (place := stage.room()):
                self.foundations.append(pile := stage.new_foundation(place))
                pile.id = len(self.foundations) - 1
                self._play(hand, source, pile)
                return
        for source, pile in product(sources, piles):
            if _ranks_skipped(pile, source.top) == 1 and stage.chance(mishaps.skip):
                self._bury(hand, source, pile)
                return
        if not (layout.game.builds_on_work_piles and stage.chance(mishaps.work_foul) and self._work_foul(hand, layout)):
            layout.rearrange(hand)

    def _open_to(self, hand: Hand) -> list[Foundation]:
        """Returns the foundations that this hand could play on now, the nearer ones mostly first."""
        piles = [pile for pile in self.foundations if not pile.closed and pile.free_at < self._stage.now + 0.3]
        near = [pile for pile in piles if abs(pile.place - hand.seat.place) < _LONGEST_REACH]
        return sorted(near, key=lambda pile: abs(pile.place - hand.seat.place) * self._rng.uniform(0.4, 1))

    def _lay(self, hand: Hand, source: Pile, pile: Foundation, t: float = 0.0) -> dict[str, Any]:
        """Lays the top card of `source` on a foundation, at `t` or as soon after as can be. Returns the event."""
        stage, card = self._stage, source.cards[-1].card
        manner: Manner = "flung" if pile.cards and stage.chance(self._mishaps.fling) else "carried"
        if pile.cards and stage.chance(self._mishaps.nudge):
            slap = stage.scatter(0.02, 0.1)
            pile.cards, pile.place = [replace(each, place=each.place + slap) for each in pile.cards], pile.place + slap
        placed = pile.arrange([card], self._rng, aim=1.7 if manner == "flung" else 1)
        lands = stage.carry(hand, source, pile, placed, t, manner)
        pile.free_at += _SOONEST_NEXT_S
        event = {"t": round(lands, 3), "pile": pile.id, "card": card.name, "player": hand.seat.name}
        return {**event, "from": source.kind, "flung": manner == "flung"}

    def _take_back(self, hand: Hand, pile: Pile, source: Pile, after_s: float) -> None:
        """Returns the top card of `pile` to where it came from, having left it there for `after_s`."""
        pile.free_at += after_s
        self._stage.transfer(hand, pile, source)
        pile.free_at += 2 * _SOONEST_NEXT_S

    def _note_play(self, event: dict[str, Any], pile: Foundation, built_to: str | None) -> None:
        """Adds a play that stays on its foundation to the truth."""
        self.events["plays"].append(event)
        pile.played.append(pile.cards[-1].card)
        pile.built_to = built_to

    def _play(self, hand: Hand, source: Pile, pile: Foundation) -> None:
        """Lays a card that fits. Now and then a rival races for the pile, or the card is taken back."""
        stage, mishaps, card = self._stage, self._mishaps, source.top
        t, rival = stage.soonest(hand, source, pile.place), None
        if pile.built_to and card not in JOKERS and stage.chance(mishaps.race):
            rival = self._rival(hand, card, pile, t + 0.5)
        if rival:
            t = max(t, stage.soonest(*rival, pile.place)) + 0.03  # so that neither is late, wherever their cards land
        event = self._lay(hand, source, pile, t)
        if card in JOKERS and pile.built_to:
            event |= {"card": successor(pile.built_to), "joker": True}
        if pile.built_to and not rival and stage.chance(mishaps.take_back):
            self.events["taken_back"].append(event)
            self._take_back(hand, pile, source, self._rng.uniform(0.8, 2))
            return
        self._note_play(event, pile, event["card"])
        if rival:
            is_dead_heat = stage.chance(mishaps.dead_heat)
            pile.free_at = event["t"] + self._rng.uniform(*(_DEAD_HEAT_S if is_dead_heat else _RACE_S))
            self.events["lost_races"].append({**self._lay(*rival, pile), "dead_heat": is_dead_heat})
            self._take_back(rival[0], pile, rival[1], self._rng.uniform(0.1, 2.5 if stage.chance(0.3) else 0.7))

    def _rival(self, hand: Hand, card: str, pile: Foundation, by: float) -> tuple[Hand, Pile] | None:
        """Returns another player's hand that could land the same card by that time, and the pile that it is on."""
        for other in self._stage.hands:
            if other.seat.player != hand.seat.player and abs(pile.place - other.seat.place) < _LONGEST_REACH:
                for source in self._layouts[other.seat.player].sources(other):
                    if source.top == card and self._stage.soonest(other, source, pile.place) < by:
                        return other, source
        return None

    def _fidget(self, hand: Hand, sources: list[Pile], piles: list[Foundation]) -> bool:
        """Makes a player, now and then, do something other than their next play. Returns whether it did."""
        stage, mishaps, pile = self._stage, self._mishaps, self._rng.choice(piles)
        if stage.chance(mishaps.foul):
            return self._foul(hand, sources, piles)
        if stage.chance(mishaps.hover):
            stage.hover(hand, self._rng.choice(sources), pile.place if stage.chance(0.4) else stage.anywhere())
        elif stage.chance(mishaps.slide):
            self._push(hand, pile, stage.room(near=pile) or pile.place, self._rng.uniform(-0.8, 0.8), 1)
        elif stage.chance(mishaps.square):
            self._push(hand, pile, pile.place, 0, 0.15)
        else:
            return False
        return True

    def _push(self, hand: Hand, pile: Foundation, place: complex, turn: float, looseness: float) -> None:
        """Slides a foundation to a place and turns it. A `looseness` below 1 squares it."""
        pushed = []
        for each in pile.cards:
            offset, askew = each.place - pile.place, math.remainder(each.angle - pile.angle, math.pi)
            angle = each.angle + turn - (1 - looseness) * askew
            pushed.append(replace(each, place=place + offset * cmath.rect(looseness, turn), angle=angle))
        self._stage.carry(hand, pile, pile, pushed, manner="pushed")
        pile.place, pile.angle, pile.free_at = place, pile.angle + turn, pile.free_at + _SOONEST_NEXT_S

    def _foul(self, hand: Hand, sources: list[Pile], piles: list[Foundation]) -> bool:
        """Lays a card where it may not go. Returns whether there was such a card."""
        stage = self._stage
        sources = [source for source in sources if source.top not in JOKERS and not starts_foundation(source.top)]
        wrong = [(s, p) for s, p in product(sources, piles) if fault_of(p.built_to, s.top) and s.top != p.built_to]
        if not wrong:
            return False
        # People slip by one rank or one suit far more often than at random.
        source, pile = self._rng.choices(wrong, [8 if _nearly_fits(p, s.top) else 1 for s, p in wrong])[0]
        if stage.chance(0.1) and (place := stage.room()):
            pile = stage.new_foundation(place)
        if pile.built_to and not finishes_foundation(pile.built_to) and stage.chance(self._mishaps.foul_left_buried):
            self._bury(hand, source, pile)
        else:
            self.events["fouls"].append({**self._lay(hand, source, pile), "buried": False})
            self._take_back(hand, pile, source, self._rng.uniform(0.6, 2.5))
        return True

    def _bury(self, hand: Hand, source: Pile, pile: Foundation) -> None:
        """Lays a wrong card that stays. It may pass for the right one, or play may go on as if it were not there."""
        card, built_to = source.top, pile.built_to
        skipped = _ranks_skipped(pile, card) == 1
        if skipped:
            built_to = card
        elif built_to and rank_of(card) == rank_of(built_to) + 1 and self._stage.chance(0.5):
            built_to = successor(built_to)
        event = self._lay(hand, source, pile)
        self.events["fouls"].append({**event, "buried": True, **({"skipped": True} if skipped else {})})
        self._note_play(event, pile, built_to)

    def _work_foul(self, hand: Hand, layout: Layout) -> bool:
        """Builds wrongly on a work pile, or on a neighbour's and takes the card back. Returns whether it could."""
        trespass = self._stage.chance(self._mishaps.trespass)
        targets = [pile for other in self._layouts if (other is not layout) == trespass for pile in other.work]
        wrong = [
            (source, target)
            for source, target in product(layout.sources(hand), targets)
            if source.kind != "work" and target.cards and not {source.top, target.top} & set(JOKERS)
            if abs(target.place - source.place) < _NEIGHBOURLY_REACH
            and (trespass or not layout.fits(target, source.top))
        ]
        if not wrong:
            return False
        # The right rank in the wrong colour is the usual slip.
        weights = [8 if rank_of(target.top) - rank_of(source.top) == 1 else 1 for source, target in wrong]
        source, target = self._rng.choices(wrong, weights)[0]
        event = {"card": source.top, "on": target.top, "player": hand.seat.name}
        self.events["work_fouls"].append({"t": round(self._stage.transfer(hand, source, target), 3), **event})
        if trespass:
            self._take_back(hand, target, source, self._rng.uniform(1, 2))
        return True

    def _put_away(self, hand: Hand, pile: Foundation) -> None:
        """Turns a finished foundation face down, or carries it off."""
        pile.closed = True
        if self._stage.chance(0.5):
            self._stage.take_away(hand, pile)
        else:
            self._stage.turn_over(hand, pile, len(pile.cards))

    def _call(self, caller: Hand) -> float:
        """Returns the time of the shout. Cards that land after it are then taken back, since they don't count."""
        stage = self._stage
        called = max(caller.free_at, *(play["t"] for play in self.events["plays"][-len(stage.hands) :]), 0)
        called += self._rng.uniform(0.15, 0.5)
        stage.now, late = called - 0.3, []
        for hand in (hand for hand in stage.hands if hand.seat.player != caller.seat.player):
            pairs = product(self._layouts[hand.seat.player].sources(hand), self._open_to(hand))
            pair = next(((source, pile) for source, pile in pairs if _is_next(pile, source.top)), None)
            if pair and hand.free_at < called + 0.4 and stage.chance(self._mishaps.late):
                self.events["late"].append(self._lay(hand, *pair, called + self._rng.uniform(0.1, 0.9)))
                late.append((hand, *pair))
        for hand, source, pile in late:
            self._take_back(hand, pile, source, self._rng.uniform(0.7, 1.5))
        return round(called, 2)


def _is_next(pile: Foundation, card: str) -> bool:
    wanted = pile.built_to and successor(pile.built_to)
    return bool(wanted) and card in (wanted, *JOKERS)


def _ranks_skipped(pile: Foundation, card: str) -> int:
    return 0 if card in JOKERS else len(cards_between(pile.built_to, card) or ())


def _nearly_fits(pile: Foundation, card: str) -> bool:
    step = rank_of(card) - rank_of(pile.built_to or card)
    return step == 1 or (pile.top[-1] == card[-1] and abs(step) <= 2)
