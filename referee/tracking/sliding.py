"""Whether a pile is an old one in a new place, or a new one in an old place. Distances are in card widths."""

from itertools import pairwise

from referee.rules.cards import KING, successor
from referee.rules.foundation import cards_between, cards_to_finish
from referee.tracking.foundation import Foundation
from referee.tracking.spells import JOKER, READ, Spell, is_ace
from referee.tracking.story import MOST_MISSED
from referee.tracking.visits import ONE_PUSH, Visits

ON_PILE = 0.8  # two piles side by side are at least one apart
SLIDE_SECONDS = 4.0
_ONE_MOMENT = 2.0  # seconds
_PLAIN_JOKER = 0.95  # a confidence; a back can pass for a poor one


def may_have_become(past: Foundation, pile: Foundation) -> bool:
    """Whether `pile` may be `past` in a new place, or found again in its old one."""
    if past is pile or not past.reported or not pile.opening or past.seen_at >= pile.born:
        return False
    in_place = past.distance(pile.opening.pose.place) < ON_PILE
    left = past.departure
    if left and not in_place and pile.born - left.noticed > SLIDE_SECONDS:
        return False
    story, card, pose = past.story(), pile.opening.card, pile.opening.pose
    may_be_new = is_ace(card) or (pile.began_with_ace and not pose.aligned_with(past.pose))
    if story.base is None or (may_be_new and abs(pose.place - past.place) > ONE_PUSH):
        return False
    if left and left.turned_over and not in_place:  # or else the cloth it left bare only looks like a back
        return card == story.top and pose.nudged_from(past.pose, within=ONE_PUSH)
    if card == JOKER:
        return (in_place and pile.opening.confidence > _PLAIN_JOKER) or story.stack[-1].joker
    if left and in_place and _was_only_hidden(past, pile):
        return True
    missed = cards_between(story.base, card)
    if missed and not in_place:  # built on and pushed aside, all under the same arms
        return len(missed) <= 2 and abs(pose.place - past.place) < ONE_PUSH and pile.opening.confidence > READ
    return card in (story.top, story.base) or missed is not None


def made_way(past: Foundation, pile: Foundation, visits: Visits) -> float | None:
    """When a foul came to `past`, if that was pushed aside to become `pile`, and the card put where it had been."""
    stack = past.story().stack if past.reported and past.born < pile.born else ()
    if len(stack) < 2 or stack[-1].kind != "foul" or not (before := stack[-2].spell) or not _pushed_on(before, pile):
        return None
    if is_ace(before.card) and visits.count(past.place, before.last, stack[-1].until) < 2:
        return None  # no hand pushed it, so this is another deck's ace
    return stack[-1].until if abs(stack[-1].until - pile.born) < _ONE_MOMENT else None


def was_mistaken(past: Foundation, pile: Foundation) -> float | None:
    """When another deck's copy of its top card was taken for `past`, if it was really pushed on to become `pile`."""
    plain = [spell for spell in past.spells[-6:] if spell.plain_looks] if past.reported else []
    for before, copy in pairwise(plain):
        jumped = copy.slid and not copy.pose.nudged_from(before.pose, within=ONE_PUSH)
        if jumped and 0 <= pile.born - copy.first < SLIDE_SECONDS and _pushed_on(before, pile):
            return copy.first
    return None


def begun_anew(pile: Foundation, visits: Visits) -> float | None:
    """When the cards came that seem to be fouls near a pile's end, if it was finished and put away just before."""
    story = pile.story()
    stack = story.stack
    late_fouls = (index for index, laid in enumerate(stack) if laid.kind == "foul" and index >= KING - MOST_MISSED)
    height = next((index for index in late_fouls if not story.is_built_over(index)), None)
    if height is None or stack[height - 1].kind == "foul" or not (first := stack[height].spell):
        return None
    lacking, above = len(cards_to_finish(stack[height - 1].card)), [laid.card for laid in stack[height:]]
    if not lacking and is_ace(above[0]) and successor(above[0]) in above:  # people have built on it
        return first.first
    if lacking > MOST_MISSED or not any(map(is_ace, above)):
        return None
    # A hand for each card lacking, one to put the pile away, one for the ace and one for whatever hid that.
    enough = visits.count(pile.place, stack[height].since, first.first) >= lacking + 2 + (not is_ace(above[0]))
    return first.first if enough else None


def _was_only_hidden(past: Foundation, pile: Foundation) -> bool:
    """Nobody takes a half-built pile away, so any card but an ace that soon shows in its place lies on it."""
    base = past.story().base
    if not (past.departure and base and pile.opening) or past.departure.turned_over or is_ace(pile.opening.card):
        return False
    return pile.born - past.departure.noticed < SLIDE_SECONDS and len(cards_to_finish(base)) > MOST_MISSED


def _pushed_on(top: Spell, pile: Foundation) -> bool:
    first = pile.opening
    if first is None or top.last >= pile.born:
        return False
    return first.card == top.card and first.pose.nudged_from(top.pose, within=ONE_PUSH)
