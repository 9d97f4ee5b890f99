"""Decides what happened to one pile, from every spell seen on it.

A story is one way to explain the spells: cards laid, taken back, missed or misread. Each step has a cost, the
negative logarithm of its odds. The few cheapest stories are kept, so later evidence can change which is best.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Literal

from referee.rules.cards import ACE, KING, SUITS, make_card, rank_of, successor
from referee.rules.foundation import cards_between, cards_to_finish
from referee.tracking.report import Play
from referee.tracking.spells import JOKER, READ, Pose, Spell

MOST_MISSED = 3  # cards in a row that may go down with nothing but hands to show for it

_LEGAL = 2.0
_FOUL = 7.5
_JOKER, _JOKER_NOT_PLAYED = 0.3, 7.0
_UNSEEN = 2.0  # each card, when there was time to play it
_UNSEEN_BY_A_HAND = 1.8  # when a hand that laid nothing else was there
_UNSEEN_IN_A_HURRY = 7.5  # when there hardly was
_SECONDS_A_PLAY = 0.45
_UNSEEN_BY_NO_HAND = 5.5  # beneath a card that is seen, when one hand was traced for both
_NO_HAND = 1.2
_SAME_POSE = 2.0  # a new card exactly where another lay
_NUDGED, _TURNED = 1.0, 2.6
_SHOVED = 6.0  # for each card width, beyond what a slap does
_BURYING = 2.5
_FORESEEN = 7.0  # a card that lands just where, and how, that very card only hovered before
_BUILDING_ON_NO_ACE = 4.5  # more likely the ace was there, and the camera missed it
_BUILDING_ON_A_GAP = 3.0  # and likewise any other card of the suit
_BUILDING_ON_A_FOUL = 2.0
_FOUL_LIFTED, _FOUL_LIFTED_UNSEEN = 0.7, 3.5
_LIFTED_BY_ANOTHER = 2.0  # whoever laid a foul is the one to take it back
_NOTICED_WITHIN = 6.0  # seconds; a foul that has lain longer is more likely to be built over than taken back
_LEGAL_LIFTED = 6.0
_REVEALED_NUDGED, _REVEALED_ELSEWHERE = 1.0, 3.5
_CLOSE = 1.5
_STORIES, _MARGIN = 20, 16.0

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
    players: frozenset[str | None] = frozenset()  # whose hands came as it went down
    lifted: tuple[float, float] | None = None  # when it was taken back, between two times
    contested: bool = False  # a foul that another story, nearly as good, does without
    known: Play | None = None  # decided before a restart

    @property
    def face(self) -> str:
        return JOKER if self.joker else self.card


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
    players: frozenset[str | None] = frozenset()  # whose they were
    in_turn: int = 0  # how many came one after another, as they must for one to lift a card and the next to lay one


def advance(stories: list[Story], evidence: Evidence) -> list[Story]:
    """The best stories, cheapest first, once one more spell is explained."""
    spell = evidence.spell
    misfits = _Misfits(spell)
    best: dict[object, Story] = {}
    ceiling = stories[0].cost + spell.worth + _MARGIN
    for story in stories:
        story = _slid_to(story, spell.pose.place) if spell.slid else story
        since = min(story.blind_since, spell.hidden_since)
        hands = story.blind_hands + evidence.hands * bool(spell.plain_looks)
        noise = replace(story, cost=story.cost + _worth(spell, story), blind_since=since, blind_hands=hands)
        for told in (noise, *_continuations(story, evidence, since, misfits)):
            if told.cost < ceiling:
                key = (told is noise, *((laid.card, laid.kind == "foul") for laid in told.stack))
                other = best.get(key)
                best[key] = told if other is None else _beside(*sorted((other, told), key=lambda each: each.cost))
                ceiling = min(ceiling, told.cost + _MARGIN)
    kept = sorted((story for story in best.values() if story.cost <= ceiling), key=lambda story: story.cost)
    return kept[:_STORIES]


def _worth(spell: Spell, story: Story) -> float:
    """What can hardly be read on a finished pile is more likely its back."""
    is_finished = story.base is not None and rank_of(story.base) == KING
    return min(spell.worth, _FOUL - _CLOSE) if is_finished and spell.confidence < READ else spell.worth


def _slid_to(story: Story, place: complex) -> Story:
    """Cards that are pushed along together keep their angles, by which one is known when it shows again."""
    if not story.stack or not (top := story.stack[-1].pose):
        return story
    moved = (
        replace(laid, pose=Pose(laid.pose.place + place - top.place, laid.pose.angle)) if laid.pose else laid
        for laid in story.stack
    )
    return replace(story, stack=tuple(moved))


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
    between = (since, evidence.spell.first)
    if story.stack:
        yield _top_again(story, evidence, misfits, _NUDGED, _TURNED)
    yield from _new_card(story, evidence, since, misfits)
    cost, legal_lifted = 0.0, False
    for count, laid in enumerate(reversed(story.stack[-3:]), start=1):
        legal_lifted |= laid.kind != "foul"
        cost += _FOUL_LIFTED if laid.kind == "foul" else _LEGAL_LIFTED
        strangers = bool(laid.players and evidence.players) and laid.players.isdisjoint(evidence.players)
        overlooked = since - laid.until > _NOTICED_WITHIN
        if count < len(story.stack):
            moved = (_REVEALED_NUDGED, _REVEALED_ELSEWHERE) if legal_lifted else (_NUDGED, _TURNED)
            unproven = (strangers + overlooked) * (story.stack[-count - 1].kind == "unseen")
            yield _top_again(
                story.lift(count, cost + _LIFTED_BY_ANOTHER * unproven, between), evidence, misfits, *moved
            )
        if not legal_lifted:
            fewer = replace(evidence, hands=max(1, evidence.hands - count), most_hands=0)
            bared = story.lift(count, cost + _LIFTED_BY_ANOTHER * strangers, between)
            for told in _new_card(bared, fewer, since, misfits):
                hands_needed = count + len(told.stack) - len(bared.stack)
                likely = evidence.in_turn >= hands_needed and not overlooked
                yield told if likely else replace(told, cost=told.cost + _FOUL_LIFTED_UNSEEN)


def _top_again(story: Story, evidence: Evidence, misfits: _Misfits, nudged: float, turned: float) -> Story:
    spell, jokers = evidence.spell, evidence.jokers
    top = story.stack[-1]
    if top.kind == "unseen" and jokers and spell.card == JOKER:
        top = replace(top, joker=True)
    cost = misfits[top.face]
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
    if any(laid.face == spell.card and spell.lay_as(laid.pose) for laid in gone_or_covered):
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
        laid = Laid(card, kind, on, *when_and_where, spell, spell.pose, joker, below + len(missed), evidence.players)
        return Story(cost + extra + misfits[JOKER if joker else card], (*story.stack, *unseen, laid), story.lifted)

    wanted = _wanted_on(base)
    for card in wanted:
        yield lay(_LEGAL, card, "legal", base)
    if JOKER in misfits.candidates:
        wild = _LEGAL + (_JOKER if evidence.jokers else _JOKER_NOT_PLAYED)
        wild += _TURNED * (not evidence.hands)  # every joker looks alike, so without a hand it is the same one
        for *missed, card in _runs_on(base, max(1, evidence.hands)):
            yield lay(wild + _UNSEEN_BY_A_HAND * len(missed), card, "legal", base, tuple(missed), joker=True)
    # People build on a foul that they didn't notice, and are not to blame for it.
    carried_on = successor(story.top) if story.top and story.top != base else None
    if carried_on and carried_on not in wanted:
        yield lay(_LEGAL + _building_on_a_foul(story), carried_on, "legal", story.top)
    for card in misfits.candidates:
        if card in (JOKER, story.top, carried_on, *wanted):
            continue
        if between := cards_between(base, card):
            hands = story.blind_hands + max(evidence.hands, evidence.most_hands)
            yield lay(_LEGAL + _unseen_cost(len(between), hands, spell.first - since), card, "legal", base, between)
        if card != base:
            yield lay(_FOUL, card, "foul", base or story.top)
            # Earlier hands may have laid the right cards, which only a later card can bring to light.
            for run in _runs_on(base, max(evidence.hands - 1, bool(base))):
                if card not in (*run, successor(run[-1])):
                    each = _UNSEEN_BY_A_HAND if evidence.hands > 1 else _UNSEEN_BY_NO_HAND
                    yield lay(_FOUL + each * len(run), card, "foul", run[-1], run)


def _building_on_a_foul(story: Story) -> float:
    foul = story.stack[-1]
    if all(laid.kind != "legal" for laid in story.stack):  # the higher the card, the harder that is to overlook
        return _BUILDING_ON_NO_ACE + rank_of(foul.card) - 2
    return _BUILDING_ON_A_GAP if cards_between(story.base, foul.card) else _BUILDING_ON_A_FOUL


def _runs_on(base: str | None, longest: int) -> Iterator[tuple[str, ...]]:
    """Every short run of cards that could legally come next."""
    for first in _wanted_on(base):
        run = (first, *cards_to_finish(first))
        for length in range(1, 1 + min(longest, MOST_MISSED, len(run))):
            yield run[:length]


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
