"""Writes the cards on a round's foundations as plays, each with its verdict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from referee.arrays import Array
from referee.rules.cards import pretty
from referee.rules.foundation import cards_to_finish, explain
from referee.rules.house import HouseRules
from referee.tracking.decoded_piles import DecodedPile, LaidCard
from referee.tracking.foundations import builds_on, is_built_on
from referee.tracking.owners import OwnerCues
from referee.tracking.report import Verdict
from referee.tracking.steps import Card
from referee.vision.sightings import JOKER, FrameTime

_PROVEN, _LIKELY = 0.9, 0.8  # the chances from which a foul is called, and a legal card is not in doubt
_MOST_UNSEEN_TO_FINISH = 3
_RACE_S, _DEAD_HEAT_S = 0.9, 0.05  # between two copies of a card
_SAME_LANDING_S = 0.1
_SURE_HAND, _NO_HAND = 0.35, 0.01
_ANOTHER_POSE = 0.12  # card widths
_IDS_PER_TRACK = 32  # a track can imply a whole foundation of unseen cards


@dataclass(frozen=True)
class JudgedCard:
    """Holds a card on a foundation with its verdict, before its owner is decided."""

    id: int  # made from the log alone, so that it is the same whenever the log is decoded
    card: LaidCard
    t: FrameTime
    verdict: Verdict
    reason: str | None
    withdrawn: bool
    chance: float
    owner_scores: Array  # the log-likelihood that it is each player's, by the hands and the card's path


def judge(pile: DecodedPile, rules: HouseRules, cues: OwnerCues, left_in_play: bool) -> Iterator[JudgedCard]:
    """Yields the plays on one foundation. `left_in_play` says that it was taken away while play went on."""
    was_built_on = is_built_on(pile)
    for number, card in enumerate(pile.cards):
        withdrawn = card.lifted is not None or (left_in_play and not was_built_on)
        implied = sum(later.first_track is card.first_track for later in pile.cards[number + 1 :])
        below = (
            one for one in reversed(pile.cards[:number]) if not one.lifted or one.lifted[1] > card.first_track.first
        )
        base = next((one for one in below if one.card.fits), None)
        verdict, reason = _verdict(card, base, rules, withdrawn)
        if (card.is_seen or not withdrawn) and card.card.name != JOKER:
            play_id = card.first_track.id * _IDS_PER_TRACK + implied
            yield JudgedCard(
                play_id, card, card.t - 1e-3 * implied, verdict, reason, withdrawn, card.chance, cues.of(card)
            )
        if card.card.fits and card.is_seen and not withdrawn:
            yield from _lost_race(card, [later.t for later in pile.cards[number + 1 :] if later.is_seen], rules, cues)
    if left_in_play and was_built_on and pile.removed:
        yield from _unseen_finish(builds_on(pile)[-1], pile.removed, cues)


def _verdict(card: LaidCard, base: LaidCard | None, rules: HouseRules, withdrawn: bool) -> tuple[Verdict, str | None]:
    name, on = card.card.name, base.card.name if base else None
    if not card.is_seen:
        return "unseen", "laid while the pile was hidden, and implied by the cards around it"
    if card.card.face == JOKER and not rules.jokers:
        return "unsure", "this looks like a joker, and jokers are not in play"
    if not card.card.fits:
        reason = explain(on, name) if name != JOKER else None
        if card.chance < _PROVEN or not card.was_let_go:
            return "unsure", f"something may have been misread or missed, or else {reason}"
        return "illegal", reason
    if card.chance < _LIKELY and not card.was_let_go:
        return "unsure", f"hard to read; only {pretty(name)} could go here"
    return "legal", "a legal card, taken back" if withdrawn else None


def _lost_race(card: LaidCard, later_s: list[FrameTime], rules: HouseRules, cues: OwnerCues) -> Iterator[JudgedCard]:
    """Yields a second copy of the card, if one came down on it in another player's hand.

    `later_s` is when the pile's later cards landed. The hand that brings one of those is not racing.
    """
    first = cues.hands(card, card.t - _DEAD_HEAT_S)
    lying = next((track for track in reversed(card.tracks) if track.was_let_go), card.landing).pose
    for landing in card.arrivals if len(first) else ():
        second = cues.hands(card, landing.t)
        second[first.argmax()] = 0
        has_come = (second - first).max() > _SURE_HAND
        is_another = landing.pose.distance(lying) > _ANOTHER_POSE and has_come
        is_another &= all(abs(landing.t - t) > _SAME_LANDING_S for t in later_s)
        if is_another and -_DEAD_HEAT_S < landing.t - card.t < _RACE_S:
            both_stay = rules.race == "both_stay" and landing.t - card.t < _DEAD_HEAT_S
            reason = "a tie: both cards stay" if both_stay else f"another {pretty(card.card.name)} got there first"
            play_id = (card.first_track.id + 1) * _IDS_PER_TRACK - _MOST_UNSEEN_TO_FINISH - 1
            t = max(landing.t, card.t + 1e-3)
            yield JudgedCard(play_id, card, t, "race", reason, not both_stay, card.chance, np.log(_NO_HAND + second))
            return


def _unseen_finish(top: LaidCard, removed: tuple[FrameTime, FrameTime], cues: OwnerCues) -> Iterator[JudgedCard]:
    """Yields the last cards of a pile that left while play went on, since only a finished pile is taken away."""
    missing, (since, until) = cards_to_finish(top.card.name), removed
    if len(missing) > _MOST_UNSEEN_TO_FINISH:
        return
    for number, name in enumerate(missing, 1):
        t = max(since, top.t) + (until - since) * number / (len(missing) + 1)
        card = LaidCard(Card(name, None, -1), None, top.tracks[-1:], math.pow(0.9, number), since, False)
        reason = "laid while the pile was hidden, just before it was taken away"
        yield JudgedCard(
            (top.first_track.id + 1) * _IDS_PER_TRACK - number,
            card,
            t,
            "unseen",
            reason,
            False,
            card.chance,
            cues.of(card),
        )
