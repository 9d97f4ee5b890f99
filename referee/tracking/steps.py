"""The ways in which a story can go on to explain one more spell. Each costs the negative logarithm of its odds."""

from collections.abc import Iterator
from dataclasses import replace

from referee.rules.cards import ACE, KING, SUITS, make_card, rank_of, successor
from referee.rules.foundation import cards_between, cards_to_finish
from referee.tracking.evidence import Evidence
from referee.tracking.spells import JOKER, READ, Spell
from referee.tracking.story import MOST_MISSED, Kind, Laid, Story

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
_BACK_MISREAD = 6.0


class Misfits(dict[str, float]):
    def __init__(self, spell: Spell) -> None:
        self._spell = spell
        self.candidates = spell.candidates()

    def __missing__(self, card: str) -> float:
        self[card] = self._spell.misfit(card)
        return self[card]


def as_noise(story: Story, evidence: Evidence, since: float) -> Story:
    spell, cost = evidence.spell, evidence.spell.worth
    if story.base and rank_of(story.base) == KING and spell.confidence < READ:  # a finished pile is turned over
        cost = min(cost, _BACK_MISREAD)
    hands = story.blind_hands + evidence.hands * bool(spell.plain_looks)
    return replace(story, cost=story.cost + cost, blind_since=since, blind_hands=hands)


def continuations(story: Story, evidence: Evidence, since: float, misfits: Misfits) -> Iterator[Story]:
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
            # With no earlier view to know the card by, only the hands say that it was uncovered, and not laid.
            unlikely = _LIFTED_BY_ANOTHER * (strangers + overlooked) * (story.stack[-count - 1].kind == "unseen")
            yield _top_again(story.lift(count, cost + unlikely, between), evidence, misfits, *moved)
        if not legal_lifted:
            fewer = replace(evidence, hands=max(1, evidence.hands - count), most_hands=0)
            bared = story.lift(count, cost + _LIFTED_BY_ANOTHER * strangers, between)
            for told in _new_card(bared, fewer, since, misfits):
                hands_needed = count + len(told.stack) - len(bared.stack)
                likely = evidence.in_turn >= hands_needed and not overlooked
                yield told if likely else replace(told, cost=told.cost + _FOUL_LIFTED_UNSEEN)


def _top_again(story: Story, evidence: Evidence, misfits: Misfits, nudged: float, turned: float) -> Story:
    spell, top = evidence.spell, story.stack[-1]
    if top.kind == "unseen" and evidence.jokers and spell.card == JOKER:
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


def _new_card(story: Story, evidence: Evidence, since: float, misfits: Misfits) -> Iterator[Story]:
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
