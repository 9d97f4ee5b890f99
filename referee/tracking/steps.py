"""Lists the steps that could explain one track on a pile, each with its cost and the state that it leaves.

The track may be a false detection. Otherwise the top card stayed, or cards were lifted, or a card was laid (perhaps
after unseen ones), or a card beneath was uncovered, or the pile was emptied, removed or replaced. The kinds of pile
differ only in what each step costs, and in the rule that says which card fits.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from referee.tracking.parameters import NEVER, StepCosts
from referee.tracking.tracks import SAME_POSE, Track
from referee.vision.faces.labels import LOOK_ALIKES
from referee.vision.sightings import JOKER, FrameTime

# Returns the cards that, laid unseen, would make a card fit on a top card or on the bare table; None if none would.
Rule: TypeAlias = Callable[[str | None, str], tuple[str, ...] | None]

UNKNOWN = "?"  # the name of an unseen card that the rule does not fix

_MOST_UNSEEN = 2  # cards that are turned up and played between two that were read
_TURNED_UP_S = 0.5  # a hand that hides a face-down pile for so long has come to turn its top card up
_CASCADE_STEP = 0.17  # card widths: the least that each card of a run shows of the one beneath
_TWO_REACHES_S = 0.4
_HELD = 0.5  # the share of its weight that it costs to take a back over a foundation for a stock in a hand
_LOOKS_ALIKE = 0.02  # the chance that a card is the one that passes for it
_AMPLE_TIME = 1.5  # the most that a long wait takes off the cost of an unseen card


@dataclass(frozen=True)
class PileKind:
    """Says how one kind of pile behaves: what each step costs, and which card fits on which."""

    costs: StepCosts
    misread: float  # the cost of a name that the reader ruled out; half as much again if both rank and suit differ
    rule: Rule | None = None
    starters: tuple[str, ...] = ()  # the only cards that fit on the bare table, if not any
    successor: Callable[[str], str | None] | None = None  # the only card that fits on another, if there is just one
    joker: float = NEVER  # the cost of a joker that stands for a card that fits
    dealt: int = 0  # how many cards the pile began with, if they are counted down


class TrackEvidence(NamedTuple):
    """Holds a track as it stood when it was decoded, and what the other piles say of it."""

    track: Track
    weight: float
    chances: Mapping[str, float]
    last: FrameTime
    let_go: float
    arrivals: int
    was_lying: bool  # it was there before the round, or before the camera looked
    came: int = 0  # 1 if a card of this name had just left another pile, and 2 if it has been on this one before
    went: bool = False  # a card of this name landed elsewhere as this one left

    @classmethod
    def of(cls, track: Track, *, since: FrameTime = -math.inf, came: int = 0, went: bool = False) -> "TrackEvidence":
        """Returns the track as it stands now. One that landed by `since` counts as having lain there already."""
        return cls(
            track,
            track.weight,
            track.chances,
            track.last,
            track.let_go,
            len(track.arrivals),
            track.landed <= since,
            came,
            went,
        )


class Card(NamedTuple):
    """Describes one card in a hypothesis about a pile."""

    name: str
    face: str | None  # what it shows, which for a joker is not its name; None if it was never seen
    laid_by: int  # the index of the track that laid it, or that implied it
    fits: bool = True
    let_go: float = 1.0  # one that never was may only have been held over the pile


class State(NamedTuple):
    """Holds one hypothesis of what lies on a pile, after some of its tracks."""

    pile: tuple[Card, ...] = ()
    seen: int = -1  # the index of the last track that was believed
    beneath: int = 0  # the dealt cards that have yet to show
    is_gone: bool = False
    taken: str | None = None  # the card whose going left no face showing


class Step(NamedTuple):
    """Explains one track. The action "nothing" dismisses it as a false detection."""

    action: Literal["nothing", "stay", "lay", "uncover", "empty", "remove", "replace"]
    lifted: int = 0  # cards taken off first
    laid: tuple[Card, ...] = ()


Choice: TypeAlias = tuple[float, Step, State]


class Steps:
    """Explains the track at `index`, given those before it."""

    def __init__(self, kind: PileKind, evidence: Sequence[TrackEvidence], index: int) -> None:
        self._kind, self._costs, self._evidence, self._index = kind, kind.costs, evidence, index
        self._now = now = evidence[index]
        self._misread_cost = cache(lambda name: _misread_cost(kind, now, name))
        self._moved_from = cache(lambda earlier: evidence[earlier].track.pose.distance(now.track.pose))

    def after(self, state: State) -> Iterator[Choice]:
        """Yields each step that could follow a state, with its cost and the state that it leaves."""
        now = self._now
        may_be_held = (
            now.track.kind == "back" and self._kind.starters
        )  # people reach in, or rest, with their stock in hand
        yield now.weight * (_HELD * now.let_go if may_be_held else 1.0), Step("nothing"), state
        if now.weight <= 0:
            return
        if now.track.kind != "face":
            yield from self._clear_steps(state)
            return
        pile = () if state.is_gone else state.pile
        yield from self._stay_steps(state, pile)
        if state.taken and state.taken in now.chances and not state.is_gone:
            card = Card(state.taken, state.taken, self._index, True, now.let_go)
            cost = self._costs.put_back + self._misread_cost(state.taken)
            yield cost, Step("lay", 0, (card,)), State((card,), self._index, state.beneath)
        if pile and now.chances.get(pile[-1].face or "", 0.0) > 0.9:
            return
        for lifted in {0, min(1, len(pile)), len(pile) * (not self._kind.starters)}:
            rest, lift_cost = pile[: len(pile) - lifted], self._lift_cost(state, lifted)
            if lifted and self._moved_from(pile[-lifted].laid_by) > SAME_POSE:
                lift_cost += self._costs.out_of_place
            if lifted and self._kind.starters:  # in the center it takes one reach to lift a card, and another to lay
                lift_cost += (
                    pile[-1].let_go * self._costs.hurry * max(0.0, math.log(_TWO_REACHES_S / self._occluded_s(state)))
                )
            for cost, laid in self._lay_options(rest, self._occluded_s(state) / (1 + lifted)):
                if not (pile and pile[-1].face == laid[-1].face):
                    yield lift_cost + cost, Step("lay", lifted, laid), State(rest + laid, self._index, state.beneath)
            if not rest and (self._kind.dealt or lifted):
                yield from self._uncover_steps(state, lifted, lift_cost)
        if pile and self._kind.starters:
            yield from self._replace_steps(state)

    def _stay_steps(self, state: State, pile: tuple[Card, ...]) -> Iterator[Choice]:
        """Yields the steps by which a card that is known shows again, once any above it have been lifted."""
        for depth, card in enumerate(reversed(pile)):
            index = self._last_shown(card, pile[-depth]) if depth else state.seen
            earlier, moved = self._evidence[index], self._moved_from(index)
            is_read_alike = earlier.track.name == self._now.track.name and moved < SAME_POSE
            if depth and card.name == UNKNOWN and (name := self._now.track.name):
                shown = Card(name, name, self._index, True, self._now.let_go)
                after = State((*pile[: -depth - 1], shown), self._index, state.beneath)
                yield self._lift_cost(state, depth) + self._costs.run, Step("uncover", depth + 1, (shown,)), after
            if card.face and (depth == 0 or is_read_alike or card.face in self._now.chances):
                # A card that was misread once is misread in the same way for as long as it lies so.
                already = _misread_cost(self._kind, earlier, card.face) if is_read_alike else 0.0
                cost = max(0.0, self._misread_cost(card.face) - already) + self._lift_cost(state, depth)
                face = self._now.track.name if is_read_alike else card.face
                cost += self._costs.nudge * (1 + depth) * min(2.0, max(0.0, moved / SAME_POSE - 1))
                as_it_lay = min(1.0, max(0.0, 2 * (1 - moved / SAME_POSE)))  # lifting a card drags the one beneath
                cost -= self._costs.same_pose * as_it_lay * self._now.let_go * self._now.chances.get(face or "", 0.0)
                kept = *pile[: len(pile) - depth - 1], card._replace(let_go=max(card.let_go, self._now.let_go))
                yield cost, Step("stay", depth), State(kept, self._index, state.beneath)

    def _last_shown(self, card: Card, above: Card) -> int:
        """Returns the index of the card's last track at rest before `above` covered it. It may have been nudged."""
        between = reversed(range(card.laid_by, above.laid_by))
        lay_so = (n for n in between if self._evidence[n].let_go >= 1 and self._evidence[n].track.name == card.face)
        return next(lay_so, card.laid_by)

    def _lay_options(self, pile: tuple[Card, ...], occluded_s: float) -> Iterator[tuple[float, tuple[Card, ...]]]:
        """Yields the cards that may have been laid on a pile, with their cost."""
        now, costs, kind, index = self._now, self._costs, self._kind, self._index
        top = pile[-1].name if pile else None
        base = next((card.name for card in reversed(pile) if card.fits), None)
        was_lying = not pile and now.was_lying
        if was_lying and kind.dealt:
            return
        expected = kind.starters if base is None else [kind.successor and kind.successor(base)]
        for name in dict.fromkeys([*now.chances, *filter(None, expected)]):
            cost = self._misread_cost(name) + (0.0 if now.came or was_lying else costs.from_nowhere)
            card = Card(name, name, index, True, now.let_go)
            between = kind.rule(base, name) if kind.rule and name != JOKER else None
            if between is not None:
                unseen = 0.0 if was_lying else self._unseen_cost(len(between), occluded_s)
                if now.came and pile and self._moved_from(pile[-1].laid_by) > _CASCADE_STEP * (len(between) + 1):
                    unseen = min(unseen, costs.run)
                laid = *(Card(each, None, index) for each in between), card
                yield cost + costs.fit + unseen + costs.buried * (top != base), laid
                if JOKER in now.chances and not between:
                    yield self._misread_cost(JOKER) + kind.joker, (card._replace(face=JOKER),)
            if kind.rule and top and top != base and JOKER not in (top, name) and kind.rule(top, name) == ():
                is_skip = base and len(kind.rule(base, top) or ()) == 1
                yield cost + costs.fit + (costs.built_on_skip if is_skip else 2 * costs.buried), (card,)
            if name in now.chances and between != ():
                wrong = costs.first if not pile else costs.skip if between and len(between) == 1 else costs.misfit
                fits = not kind.rule or not (pile or kind.starters)
                yield cost + wrong * (not was_lying or bool(between)), (card._replace(fits=fits),)

    def _replace_steps(self, state: State) -> Iterator[Choice]:
        """Yields the steps by which a foundation was finished and taken away unseen, and another begun in its place."""
        top, missing, occluded_s = state.pile[-1].name, 0, self._occluded_s(state)
        while top != JOKER and self._kind.successor and (following := self._kind.successor(top)):
            top, missing = following, missing + 1
        for cost, laid in self._lay_options((), occluded_s):
            if laid[-1].fits:
                yield (
                    cost + self._unseen_cost(missing + 1, occluded_s),
                    Step("replace", 0, laid),
                    State(laid, self._index),
                )

    def _uncover_steps(self, state: State, lifted: int, lift_cost: float) -> Iterator[Choice]:
        """Yields the steps by which a card shows that lay beneath all the known ones."""
        costs, is_counted = self._costs, bool(self._kind.dealt)
        cost = lift_cost + costs.uncover + costs.brought * self._now.came + costs.unseen * state.is_gone
        gone = state.pile[-1].face if state.pile else state.taken
        for name in [name for name in self._now.chances if name != gone][:2]:
            step = Step("uncover", lifted, (Card(name, name, self._index),))
            for unseen in range(1 + _MOST_UNSEEN * (is_counted and state.seen >= 0)):
                overdrawn = costs.unseen * (is_counted and state.beneath <= unseen)
                after = State(step.laid, self._index, max(0, state.beneath - unseen - 1))
                yield (
                    cost + self._misread_cost(name) + overdrawn + self._unseen_cost(unseen, self._occluded_s(state)),
                    step,
                    after,
                )

    def _clear_steps(self, state: State) -> Iterator[Choice]:
        """Yields the steps that leave no face showing: the cards were played off, or the pile went as a whole."""
        costs, is_bare, height = self._costs, self._now.track.kind == "bare", len(state.pile)
        if state.is_gone:
            yield 0.0, Step("stay"), state
            return
        beneath, occluded_s = 0 if is_bare else state.beneath, self._occluded_s(state)
        cost = self._lift_cost(state, height) + costs.unseen * (state.beneath - beneath)
        cost += 0 if is_bare or beneath else costs.remove
        is_left_face_down = beneath > 0 and not height and state.seen >= 0 and occluded_s > _TURNED_UP_S
        emptied = State((), self._index, beneath, taken=state.pile[-1].face if height else state.taken)
        yield cost + costs.face_down * is_left_face_down, Step("empty", height), emptied
        if beneath > 1 and state.seen >= 0:
            yield cost + self._unseen_cost(1, occluded_s), Step("empty", height), State((), self._index, beneath - 1)
        if height or state.beneath:
            was_played = height > 0 and self._evidence[state.seen].went
            yield (
                costs.remove + costs.to_nowhere * was_played,
                Step("remove"),
                state._replace(seen=self._index, is_gone=True),
            )

    def _lift_cost(self, state: State, cards: int) -> float:
        if not cards:
            return 0.0
        resting = sum(card.let_go * card.fits for card in state.pile[-cards:])
        vanished = self._costs.to_nowhere * (resting > 0 and not self._evidence[state.seen].went)
        return self._costs.lift * resting + self._costs.lift_loose * (cards - resting) + vanished + cards - 1

    def _occluded_s(self, state: State) -> float:
        """Returns for how long the pile, or the bare place, had been out of view before this track."""
        track = self._now.track
        new_since = track.arrivals[0].evidence.since if track.arrivals else track.first - 1
        return max(0.05, track.first - (self._evidence[state.seen].last if state.seen >= 0 else new_since))

    def _unseen_cost(self, cards: int, occluded_s: float) -> float:
        if not cards:
            return 0.0
        each_s = occluded_s / cards
        slowness = math.log(each_s) * (self._costs.hurry if each_s < 1 else 1)
        return cards * (self._costs.unseen - min(_AMPLE_TIME, slowness))


def _misread_cost(kind: PileKind, evidence: TrackEvidence, name: str) -> float:
    """Returns the cost of taking a track for the named card. An occluded card is misread more often."""
    read = next(iter(evidence.chances))
    unlike = 1.0 if read[:-1] == name[:-1] or read[-1] == name[-1] else 1.5
    ruled_out = math.exp(-kind.misread * unlike * (0.7 + 0.3 * evidence.track.clear))
    return -math.log(evidence.chances.get(name, 0.0) + ruled_out + _LOOKS_ALIKE * (name == LOOK_ALIKES.get(read)))
