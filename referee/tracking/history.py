"""Decides what happened to one pile, from every spell seen on it.

A story is one way to explain the spells: cards laid, taken back, missed or misread. Each step has a cost, the
negative logarithm of its odds. The few cheapest stories are kept, so later evidence can change which is best.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Literal

from referee.rules.cards import ACE, SUITS, make_card, successor
from referee.rules.foundation import cards_between
from referee.tracking.report import Play
from referee.tracking.spells import JOKER, Pose, Spell

_LEGAL = 2.0
_FOUL = 7.5
_JOKER, _JOKER_NOT_PLAYED = 0.3, 7.0
_UNSEEN = 2.0  # each card, when there was time to play it
_UNSEEN_BY_A_HAND = 1.8  # when a hand that laid nothing else was there
_UNSEEN_IN_A_HURRY = 7.5  # when there hardly was
_SECONDS_A_PLAY = 0.45
_NO_HAND = 1.2
_SAME_POSE = 2.0  # a new card exactly where another lay
_NUDGED, _TURNED = 1.0, 2.6
_SHOVED = 6.0  # for each card width, beyond what a slap does
_BURYING = 2.5
_FORESEEN = 7.0  # a card that lands just where, and how, that very card only hovered before
_BUILDING_ON_NO_ACE = 4.5  # more likely the ace was there, and the camera missed it
_BUILDING_ON_A_GAP = 3.0  # and likewise any other card of the suit
_FOUL_LIFTED, _FOUL_LIFTED_UNSEEN = 0.7, 3.5
_NOTICED_WITHIN = 6.0  # seconds; a foul that has lain longer is more likely to be built over than taken back
_LEGAL_LIFTED = 6.0
_REVEALED_NUDGED, _REVEALED_ELSEWHERE = 1.0, 3.5
_CLOSE = 1.5
_STORIES, _MARGIN = 14, 16.0

Kind = Literal["legal", "unseen", "foul"]


@dataclass(frozen=True, eq=False)
class Laid:
    """A card that went down between `since` and `until`."""

    card: str
    kind: Kind
    on: str | None  # the card that it is judged against
    since: float
    until: float
    place: complex
    spell: Spell | None = None  # the best view of it
    pose: Pose | None = None  # as it was last seen
    joker: bool = False
    height: int = 0  # how many cards lay beneath it
    lifted: tuple[float, float] | None = None  # when it was taken back, between two times
    contested: bool = False  # a foul that another story, nearly as good, does without
    known: Play | None = None  # decided before a restart


Stack = tuple[Laid, ...]


@dataclass(frozen=True)
class Story:
    cost: float = 0.0
    stack: Stack = ()
    lifted: Stack = ()
    blind_since: float = float("inf")  # set while the latest spells are put down to noise
    blind_hands: int = 0  # and the hands that came before those of them that were in plain view

    @property
    def top(self) -> str | None:
        return self.stack[-1].card if self.stack else None

    @property
    def base(self) -> str | None:
        """The card that the next must follow: the highest one that was not a foul."""
        return next((laid.card for laid in reversed(self.stack) if laid.kind != "foul"), None)

    @cached_property
    def last_build(self) -> float:
        """When a card was last seen to go legally on another."""
        return max((laid.since for laid in self.stack if laid.kind == "legal" and laid.on), default=float("-inf"))

    def is_built_over(self, height: int) -> bool:
        """Whether the card that belonged where this foul lies has since been laid on it."""
        return any(laid.kind != "foul" and laid.on == self.stack[height].on for laid in self.stack[height + 1 :])

    def lift(self, count: int, cost: float, between: tuple[float, float]) -> "Story":
        kept = len(self.stack) - count
        taken = tuple(replace(laid, lifted=between) for laid in self.stack[kept:])
        return Story(self.cost + cost, self.stack[:kept], self.lifted + taken)


@dataclass(frozen=True)
class Evidence:
    spell: Spell
    hands: int  # how many came to the pile while it was hidden
    jokers: bool
    foreseen: bool = False  # this card was glimpsed lying just so, before another was seen on top
    most_hands: int = 0  # how many may have come since a card was last seen there
    in_turn: int = 0  # how many came one after another, as they must for one to lift a card and the next to lay one


def advance(stories: list[Story], evidence: Evidence) -> list[Story]:
    """The best stories, cheapest first, once one more spell is explained."""
    spell = evidence.spell
    misfits = _Misfits(spell)
    best: dict[object, Story] = {}
    ceiling = stories[0].cost + spell.worth + _MARGIN
    for story in stories:
        since = min(story.blind_since, spell.hidden_since)
        hands = story.blind_hands + evidence.hands * bool(spell.plain_looks)
        noise = replace(story, cost=story.cost + spell.worth, blind_since=since, blind_hands=hands)
        for told in (noise, *_continuations(story, evidence, since, misfits)):
            if told.cost < ceiling:
                key = (told is noise, *((laid.card, laid.kind == "foul") for laid in told.stack))
                other = best.get(key)
                best[key] = told if other is None else _beside(*sorted((other, told), key=lambda each: each.cost))
                ceiling = min(ceiling, told.cost + _MARGIN)
    kept = sorted((story for story in best.values() if story.cost <= ceiling), key=lambda story: story.cost)
    return kept[:_STORIES]


def best_of(stories: list[Story]) -> Story:
    return reduce(_beside, stories)


def _beside(story: Story, rival: Story) -> Story:
    """The story, with doubt cast on any foul that a rival nearly as good does without."""
    if rival.cost >= story.cost + _CLOSE or not (needless := _fouls(story) - _fouls(rival)):
        return story
    shared = {(laid.card, laid.until) for laid in rival.stack + rival.lifted if laid.kind == "foul"}

    def doubt(cards: Stack) -> Stack:
        return tuple(
            replace(laid, contested=True) if laid.card in needless and (laid.card, laid.until) not in shared else laid
            for laid in cards
        )

    return replace(story, stack=doubt(story.stack), lifted=doubt(story.lifted))


def _fouls(story: Story) -> Counter[str]:
    return Counter(laid.card for laid in story.stack + story.lifted if laid.kind == "foul")


class _Misfits(dict[str, float]):
    def __init__(self, spell: Spell) -> None:
        self._spell = spell
        self.candidates = spell.candidates()

    def __missing__(self, card: str) -> float:
        self[card] = self._spell.misfit(card)
        return self[card]


def _continuations(story: Story, evidence: Evidence, since: float, misfits: _Misfits) -> Iterator[Story]:
    spell, between = evidence.spell, (since, evidence.spell.first)
    if story.stack:
        yield _top_again(story, spell, misfits, _NUDGED, _TURNED)
    yield from _new_card(story, evidence, since, misfits)
    cost, legal_lifted = 0.0, False
    for count, laid in enumerate(reversed(story.stack[-3:]), start=1):
        legal_lifted |= laid.kind != "foul"
        cost += _FOUL_LIFTED if laid.kind == "foul" else _LEGAL_LIFTED
        if count < len(story.stack):
            moved = (_REVEALED_NUDGED, _REVEALED_ELSEWHERE) if legal_lifted else (_NUDGED, _TURNED)
            yield _top_again(story.lift(count, cost, between), spell, misfits, *moved)
        if not legal_lifted:
            unseen = 0.0 if evidence.in_turn > count and since - laid.until < _NOTICED_WITHIN else _FOUL_LIFTED_UNSEEN
            fewer = replace(evidence, hands=max(1, evidence.hands - count), most_hands=0)
            yield from _new_card(story.lift(count, cost + unseen, between), fewer, since, misfits)


def _top_again(story: Story, spell: Spell, misfits: _Misfits, nudged: float, turned: float) -> Story:
    top = story.stack[-1]
    cost = misfits[JOKER if top.joker else top.card]
    if top.pose and not spell.slid and not spell.lay_as(top.pose):
        cost += nudged if spell.pose.aligned_with(top.pose) else turned
        cost += _SHOVED * max(0.0, abs(spell.pose.place - top.pose.place) - 0.4)
        if top.spell and spell.pose.same_as(top.spell.pose):  # turned and turned back? More likely it was covered
            cost += _TURNED
    better = top.spell is None or spell.worth - misfits[top.card] > top.spell.worth - top.spell.misfit(top.card)
    kind: Kind = "legal" if top.kind == "unseen" else top.kind
    again = replace(top, kind=kind, pose=spell.pose, spell=spell if better else top.spell)
    return Story(story.cost + cost, (*story.stack[:-1], again), story.lifted)


def _new_card(story: Story, evidence: Evidence, since: float, misfits: _Misfits) -> Iterator[Story]:
    spell, base = evidence.spell, story.base
    cost = story.cost + (0 if evidence.hands or not story.stack or since < spell.hidden_since else _NO_HAND)
    if any(laid.pose and spell.pose.same_as(laid.pose) for laid in story.stack[-2:]) and not spell.slid:
        cost += _SAME_POSE * (1 if evidence.hands else 2)
    gone_or_covered = (*story.lifted[-1:], *story.stack[-3:-1])
    if any(laid.card == spell.card and spell.lay_as(laid.pose) for laid in gone_or_covered):
        cost += 2 * _SAME_POSE
    if story.stack and story.stack[-1].kind == "foul":
        # An ace needs no pile, so one that shows where a stray card lay was more likely beneath it.
        cost += _BURYING * (2 if base is None and spell.card in _wanted_on(None) else 1)
    cost += _FORESEEN * evidence.foreseen

    def lay(
        extra: float, card: str, kind: Kind, on: str | None, missed: tuple[str, ...] = (), joker: bool = False
    ) -> Story:
        when_and_where, below = (since, spell.first, spell.pose.place), len(story.stack)
        unseen = (Laid(each, "unseen", on, *when_and_where, height=below + up) for up, each in enumerate(missed))
        laid = Laid(card, kind, on, *when_and_where, spell, spell.pose, joker, below + len(missed))
        return Story(cost + extra + misfits[JOKER if joker else card], (*story.stack, *unseen, laid), story.lifted)

    wanted = _wanted_on(base)
    for card in wanted:
        yield lay(_LEGAL, card, "legal", base)
        if JOKER in misfits.candidates:
            wild = _LEGAL + (_JOKER if evidence.jokers else _JOKER_NOT_PLAYED)
            wild += _TURNED * (not evidence.hands)  # every joker looks alike, so without a hand it is the same one
            yield lay(wild, card, "legal", base, joker=True)
            if evidence.hands > 1 and (following := successor(card)):
                yield lay(wild + _UNSEEN, following, "legal", base, (card,), joker=True)
    # People build on a foul that they didn't notice, and are not to blame for it.
    carried_on = successor(story.top) if story.top and story.top != base else None
    if carried_on and carried_on not in wanted:
        skipped = _BUILDING_ON_A_GAP if story.top and cards_between(base, story.top) else 0
        yield lay(_LEGAL + (skipped if base else _BUILDING_ON_NO_ACE), carried_on, "legal", story.top)
    for card in misfits.candidates:
        if card in (JOKER, story.top, carried_on, *wanted):
            continue
        if missed := cards_between(base, card):
            hands = story.blind_hands + max(evidence.hands, evidence.most_hands)
            yield lay(_LEGAL + _unseen_cost(len(missed), hands, spell.first - since), card, "legal", base, missed)
        if card != base:
            yield lay(_FOUL, card, "foul", base or story.top)
            if evidence.hands > 1 and story.top == base:  # the first hand may have laid the right card
                for right in (right for right in wanted if card != successor(right)):
                    yield lay(_FOUL + _UNSEEN_BY_A_HAND, card, "foul", right, (right,))


def _wanted_on(base: str | None) -> tuple[str, ...]:
    if base is None:
        return tuple(make_card(ACE, suit) for suit in SUITS)
    following = successor(base)
    return (following,) if following else ()


def _unseen_cost(missed: int, hands: int, hidden_seconds: float) -> float:
    """However many cards are missing, it is no foul while there was time for them all."""
    room = max(hands, hidden_seconds / _SECONDS_A_PLAY) - 1
    if missed <= room:
        return min(_UNSEEN + 0.5 * (missed - 1), 4.0) + (1.0 if hands <= missed else 0.0)
    return _UNSEEN_IN_A_HURRY + 4.0 * (missed - room)
