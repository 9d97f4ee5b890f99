"""Whether a foul is proven well enough to accuse someone. Distances are in card widths."""

from referee.rules.cards import is_red, rank_of
from referee.rules.foundation import cards_between
from referee.tracking.spells import Spell, is_ace
from referee.tracking.story import MOST_MISSED, Laid, Story
from referee.tracking.visits import ONE_PUSH, SHORTEST_PAUSE, Visit, Visits

_OUTVOTED, _AGREED, _BEYOND_DOUBT = 0.7, 0.9, 0.99  # confidences
_HARDLY_MOVED, _ON_THE_SPOT = 0.1, 1.1
_IN_THE_WAY = 0.35  # seconds for which a hand hides a pile before and after its pause
_FLURRY = 2.0  # seconds


def is_proven(foul: Laid, story: Story, hand: Visit | None, visits: Visits) -> bool:
    if foul.contested or not (foul.spell and _is_clear(foul.spell)):
        return False
    if foul.on is None and hand is None:  # it may top a pile that was pushed out from under an arm
        return False
    if foul.on and foul.height == 1 and story.stack and not _is_footing(story, foul):
        return False
    if hand is None and foul.lifted and not visits.players_near(foul.place, foul.since, foul.lifted[1]):
        return False  # no hand came, to lay it or to lift it
    if _two_may_be_to_blame(foul, story):
        return False
    if _may_be_uncovered(foul, story) or _may_follow_jokers(foul, story):
        return False
    missed = cards_between(foul.on, foul.card)
    if not missed or len(missed) > MOST_MISSED or _players_saw(foul, story):
        return True
    return hand is not None and foul.spell.confidence > _BEYOND_DOUBT and _came_alone(foul, story, hand, visits)


def _is_clear(spell: Spell) -> bool:
    """Looks that disagree take more of them to outvote."""
    return spell.well_seen and spell.confidence > (_OUTVOTED if spell.plain_looks >= 5 else _AGREED)


def _is_footing(story: Story, foul: Laid) -> bool:
    """Whether the bottom card is known well enough to judge the next one by it."""
    ace = story.stack[0]
    if ace.kind == "unseen":  # its suit is a guess, and the cards that this one needs may be there instead
        return _players_saw(foul, story) or rank_of(foul.card) > 1 + MOST_MISSED
    if ace.kind == "foul" or ace.spell is None or ace.joker:
        return True
    if not is_ace(ace.spell.card):
        return False
    looks_to_tell_the_suit = 3 if is_red(ace.card) == is_red(foul.card) else 2
    suit_is_known = ace.spell.plain_looks >= looks_to_tell_the_suit and ace.spell.confidence > _BEYOND_DOUBT
    return rank_of(foul.card) != 2 or suit_is_known or _players_saw(foul, story)


def _two_may_be_to_blame(foul: Laid, story: Story) -> bool:
    """Over an ace that nobody saw, the first two may be the foul, and this card the ace or its proper two."""
    if foul.height != 2 or not story.stack or story.stack[0].kind != "unseen":
        return False
    return is_ace(foul.card) or (rank_of(foul.card) == 2 and not _players_saw(foul, story))


def _may_be_uncovered(foul: Laid, story: Story) -> bool:
    """It is the card from under the top one, lying just as that did: the top one may have been taken back."""
    under = story.stack[foul.height - 2] if 2 <= foul.height <= len(story.stack) else None
    if not (under and under.face == foul.card and under.pose and foul.pose):
        return False
    return foul.pose.nudged_from(under.pose, within=_HARDLY_MOVED)


def _may_follow_jokers(foul: Laid, story: Story) -> bool:
    """Nothing but jokers has been seen beneath it, so neither the pile's suit nor its height is known."""
    seen = [laid for laid in story.stack[: foul.height] if laid.kind == "legal"]
    return bool(seen) and all(laid.joker for laid in seen) and rank_of(foul.card) <= foul.height + 1 + MOST_MISSED


def _players_saw(foul: Laid, story: Story) -> bool:
    return foul.lifted is not None or story.is_built_over(foul.height)


def _came_alone(foul: Laid, story: Story, hand: Visit, visits: Visits) -> bool:
    """One hand accounts for all the time in which the cards that would make it legal could have gone down."""
    if foul.height:
        beneath = story.stack[foul.height - 1]
        if beneath.kind == "foul" or beneath.joker:  # they may lie under that one, unseen
            return False
        if not (beneath.spell and beneath.pose and beneath.pose.nudged_from(beneath.spell.pose)):
            return False
        if max(hand.arrived - foul.since, foul.until - hand.left) > _IN_THE_WAY:
            return False
        start, reach = beneath.spell.last + SHORTEST_PAUSE, _ON_THE_SPOT
    else:
        start, reach = hand.arrived - _FLURRY, ONE_PUSH
    pauses = (visit for visit in visits.near(foul.place, reach, start, foul.until) if visit.seconds > SHORTEST_PAUSE)
    return all(one.player == hand.player and one.left >= hand.arrived - SHORTEST_PAUSE for one in pauses)
