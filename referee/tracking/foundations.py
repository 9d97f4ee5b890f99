"""Picks out a round's foundations from the piles in the center, and finds when they were swept away."""

import math
from collections.abc import Sequence
from functools import cache

from referee.rules.cards import finishes_foundation, starts_foundation, successor
from referee.rules.foundation import cards_between
from referee.rules.house import HouseRules
from referee.tracking.decoded_piles import DecodedPile, LaidCard
from referee.tracking.parameters import Parameters
from referee.tracking.record import Record
from referee.tracking.steps import PileKind
from referee.tracking.tracks import Track
from referee.vision.sightings import JOKER, FrameTime

IN_THE_AIR_S = 1.0  # a last card may land this long after the sweep begins
_SWEPT_SHARE, _SWEEP_S = 0.34, 15.0  # so many of the unfinished piles going within this time is the end of play
_GONE_AFTER_S = 8.0  # nobody leans over a pile for so long
_GONE_AT_THE_END_S = 3.0  # people stop a recording as soon as the backs are spread
_STARTERS_THAT_CONFIRM = 3
_DEAL_S = 3.0  # between the cards of one row
_BESIDE, _AMONG = 1.8, 3.5  # card widths
_WILD_JOKER = 3.0  # how much less likely a joker is than the card that it stands for; twice this if none are in play

_cards_between = cache(cards_between)


def foundation_kind(rules: HouseRules, parameters: Parameters) -> PileKind:
    """Returns the rule and the costs by which a foundation is decoded under these house rules."""
    cards = rules.card_game.deck.cards
    joker = parameters.foundation.fit + _WILD_JOKER * (1 if rules.jokers else 2)
    starters = tuple(filter(starts_foundation, cards))
    return PileKind(parameters.foundation, parameters.misread_in(cards), _cards_between, starters, successor, joker)


def builds_on(pile: DecodedPile) -> list[LaidCard]:
    """Returns the cards that were seen to fit, and stayed."""
    return [card for card in pile.lying if card.card.fits and card.is_seen]


def is_built_on(pile: DecodedPile) -> bool:
    """Returns whether at least two fitting cards lie on the pile, and they are most of its seen cards."""
    builds = builds_on(pile)
    has_rested = pile.was_let_go or sum(track.let_go for card in builds for track in card.tracks) >= 1
    return len(builds) > 1 and has_rested and 2 * len(builds) > sum(card.is_seen for card in pile.lying)


def is_finished(pile: DecodedPile) -> bool:
    """Returns whether the last card of a foundation lies on the pile."""
    return any(card.card.fits and finishes_foundation(card.card.name) for card in pile.lying)


def is_a_round(piles: Sequence[DecodedPile]) -> bool:
    """Returns whether these foundations are play, and not just a card that somebody dropped."""
    return any(map(is_built_on, piles)) or sum(map(_has_seen_start, piles)) >= _STARTERS_THAT_CONFIRM


def in_play(central: Sequence[DecodedPile], outside: Sequence[Track], center_is_drawn: bool) -> list[DecodedPile]:
    """Returns the piles in the center that belong to the round, in the order in which they were begun.

    The rest were dealt, sorted or dropped before it, or are players' own piles that reach into the center.
    `outside` has the first card of each pile that began outside it.
    """
    built = list(filter(is_built_on, central))
    first_build = min((builds_on(pile)[1].t for pile in built), default=math.inf)
    lone = [pile for pile in central if pile not in built and pile.was_let_go]
    # A first card that is cleared away before anything is built was only dealing or sorting.
    starters = [s for s in lone if _has_seen_start(s) and not _left_before(s, first_build)]
    non_starters = [pile for pile in lone if not _has_seen_start(pile) and pile.cards[0].card.name != JOKER]

    def is_beside(pile: DecodedPile, rows: Sequence[DecodedPile], before: FrameTime) -> bool:
        return any(row.cards[0].t < before and abs(row.place - pile.place) < _BESIDE for row in rows)

    dealing_s = 0.0 if center_is_drawn else _DEAL_S
    opening = [pile for pile in starters if not is_beside(pile, non_starters, pile.cards[0].t + dealing_s)]
    started = min(((builds_on(pile) or pile.cards)[0].t for pile in built + opening), default=math.inf)
    firsts = [*outside, *(pile.cards[0].first_track for pile in non_starters if pile.last_seen >= started)]
    own = [track.pose for track in firsts if track.first <= started]

    def is_in_the_open(pile: DecodedPile) -> bool:
        """Returns whether a lone card lies away from the players' own piles, and from the lines they cascade along."""
        pose = pile.cards[0].first_track.pose
        home = min((abs(other.place - pose.place) for other in own), default=math.inf)
        if _has_seen_start(pile):
            return home > (0.6 if center_is_drawn else _BESIDE)
        near = min((abs(other.place - pose.place) for other in built + opening), default=math.inf)
        is_among = center_is_drawn or near < min(_AMONG, home / 2)
        return is_among and not pile.was_lying and not any(map(pose.is_in_line_with, own))

    lone = [pile for pile in starters + non_starters if pile.cards[0].t >= started and is_in_the_open(pile)]
    return sorted(built + lone, key=lambda pile: pile.cards[0].first_track.id)


def sweep_of(foundations: Sequence[DecodedPile], record: Record, *, is_last: bool) -> tuple[float | None, float | None]:
    """Returns when the foundations began to be swept away, and when they are only suspected to have been.

    Each is in seconds on the frames' clock, or None. A sweep is suspected when piles have left and no card has been
    built since. `is_last` says that no more frames will come.
    """
    gone_after_s = _GONE_AT_THE_END_S if is_last else _GONE_AFTER_S
    unfinished = [pile for pile in foundations if builds_on(pile) and not is_finished(pile)]
    seen_from = max((end for _, end in record.blind), default=-math.inf)
    left = {
        pile: pile.removed or (pile.last_seen, pile.last_seen + IN_THE_AIR_S)
        for pile in unfinished
        if pile.removed or record.t - max(pile.last_seen, seen_from) > gone_after_s
    }
    suspected = None
    for since, noticed in sorted(times for times in left.values() if times[0] > record.resumed_s):
        begun = [pile for pile in foundations if pile.cards[0].t < noticed]
        builds = [card.t for pile in begun for card in builds_on(pile)]
        if any(noticed + IN_THE_AIR_S < t < noticed + _SWEEP_S for t in builds):
            continue
        there = [pile for pile in begun if pile in unfinished and left.get(pile, (since,))[0] >= since]
        gone = sum(pile in left and left[pile][0] < noticed + _SWEEP_S for pile in there)
        needed = 1 if record.called else min(len(there), max(2, _SWEPT_SHARE * len(there)))
        since = max([since, *(t for t in builds if t < noticed)])
        if gone >= needed and (record.called or is_a_round(begun)):
            return since, since
        if not any(t > noticed + IN_THE_AIR_S for t in builds):
            suspected = suspected or since
    return None, suspected


def _left_before(pile: DecodedPile, t: FrameTime) -> bool:
    gone = pile.removed or pile.cards[0].lifted
    return gone is not None and gone[1] < t


def _has_seen_start(pile: DecodedPile) -> bool:
    return pile.cards[0].card.fits and pile.cards[0].is_seen
