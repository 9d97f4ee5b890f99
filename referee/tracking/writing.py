"""Writes a decoded round as its report, with the owners assigned, on the round's clock and in the picture's terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from referee.arrays import Array
from referee.rules.foundation import cards_between
from referee.rules.table import Table
from referee.tracking.call import (
    LATEST_CARD_S,
    HeardCall,
    WentOut,
    came_from_nerts_pile,
    late_chance_by_guess,
    late_chance_by_sound,
)
from referee.tracking.decoded_piles import DecodedPile
from referee.tracking.foundations import IN_THE_AIR_S, is_finished
from referee.tracking.own_piles import PlayerPiles, poisson, wrong_builds
from referee.tracking.owners import assign_owners, by_player, named
from referee.tracking.parameters import OwnerWeights
from referee.tracking.plays import JudgedCard
from referee.tracking.record import Record
from referee.tracking.report import IN_THE_AIR_AT_CALL_S, CardsLeft, OwnPile, Pile, Play, RoundReport, WorkFoul
from referee.tracking.stalls import stuck_since
from referee.tracking.tracks import Track
from referee.vision.sightings import JOKER, FrameTime, View

_AFTER_LAST_PLAY_S = 0.5  # where the call is placed, unless somebody says when it was
_LONG_HIDDEN_S = 3.0
_LAID_PER_S = 0.1  # on one pile, while it is hidden
_MOST_UNSEEN = 3


@dataclass(frozen=True)
class DecodedRound:
    """Holds the decoder's findings before they become a report."""

    foundations: Sequence[DecodedPile]
    cards: Sequence[Sequence[JudgedCard]]  # on each foundation
    removed: set[Track]  # the first tracks of the foundations that have since left the table
    layouts: dict[str, PlayerPiles]
    started: FrameTime | None
    swept_s: FrameTime | None
    accused_until: FrameTime  # gathering piles up puts any card on any other, so nothing later is a foul
    followed: FrameTime | None
    blind: tuple[tuple[FrameTime, FrameTime], ...]
    heard: HeardCall | None
    out: WentOut | None


def write_report(decoded: DecodedRound, record: Record, view: View, table: Table, weights: OwnerWeights) -> RoundReport:
    """Returns the report of a decoded round, having decided who laid each card."""
    origin_s, ended = record.began.origin_s, _ended(decoded, record)
    cards = [(number, card) for number, some in enumerate(decoded.cards, 1) for card in some]
    chances = assign_owners([_owner_scores(card, decoded.layouts, table, weights) for _, card in cards])
    are_seated = any(player.seats for player in table.players)
    plays = [
        _play(number, card, by_player(table.names, each) if are_seated else {}, decoded, ended, record)
        for (number, card), each in zip(cards, chances, strict=True)
    ]
    stuck_s = stuck_since(decoded.layouts.values(), (card.t for _, card in cards), record.t) if ended is None else None
    is_set = bool(record.called and record.called.call_s is not None)
    if ended is not None:
        plays = _as_at_the_call(plays, [card for _, card in cards], decoded, ended, table, is_set=is_set)
    return RoundReport(
        phase="counting" if ended is not None else "playing" if plays else "waiting",
        started=None if decoded.started is None else max(0.0, decoded.started - origin_s),
        ended=None if ended is None else ended - origin_s,
        piles=tuple(_pile(number, plays, decoded, record, view) for number in range(1, len(decoded.foundations) + 1)),
        plays=tuple(sorted(plays, key=lambda play: play.t)),
        own_piles=tuple(
            OwnPile(name, pile.kind, *view.point_of(pile.top.pose.place), pile.top.name)
            for name, layout in decoded.layouts.items()
            for pile in layout.piles
        ),
        left={name: _cards_left(layout.left) for name, layout in decoded.layouts.items()},
        work_fouls=tuple(
            WorkFoul(card.first_track.id, card.t - origin_s, player, card.card.name, on, reason, place)
            for card, player, on, reason in wrong_builds(decoded.layouts, table.rules.card_game)
            if (decoded.started or 0.0) < card.t < decoded.accused_until
            for place in [record.point_at(card.t, card.landing.pose.place)]
        ),
        followed=None if decoded.followed is None else decoded.followed - origin_s,
        stuck=None if stuck_s is None else stuck_s - origin_s,
        blind=tuple((start - origin_s, end - origin_s) for start, end in decoded.blind),
        heard=decoded.heard is not None and not is_set,
    )


def _ended(decoded: DecodedRound, record: Record) -> float | None:
    """Returns when the call was: where somebody put it, where it was heard, or else just after the last build."""
    if record.called and record.called.call_s is not None:
        return record.called.call_s
    if decoded.heard:
        return decoded.heard.began_s
    if record.called is None and decoded.swept_s is None:
        return None
    swept_s = math.inf if decoded.swept_s is None else decoded.swept_s + IN_THE_AIR_S
    latest = min(record.called.tapped_s if record.called else math.inf, swept_s)
    builds = (one.t for some in decoded.cards for one in some if one.card.card.fits and not one.withdrawn)
    return min(latest, max((t for t in builds if t <= latest), default=latest) + _AFTER_LAST_PLAY_S)


def _as_at_the_call(
    plays: Sequence[Play],
    cards: Sequence[JudgedCard],
    decoded: DecodedRound,
    ended: FrameTime,
    table: Table,
    *,
    is_set: bool,
) -> list[Play]:
    """Returns the plays, the last of them with their chances of being late. `is_set`: a person placed the call."""
    heard, out, grace_s = decoded.heard, decoded.out, IN_THE_AIR_AT_CALL_S * table.rules.card_in_air_counts
    callers_s = [card.t for play, card in zip(plays, cards, strict=True) if out and play.player == out.player]

    def late_chance(card: JudgedCard) -> float | None:
        if is_set or (card.t in callers_s and card.t <= ended):  # nobody calls before their own card is down
            return None
        if heard:
            was_away = card.t > ended and any(start <= ended <= end for start, end in decoded.blind)
            return 0.5 if was_away else late_chance_by_sound(card.card, card.t, heard, grace_s)
        if out is None:
            return None
        return late_chance_by_guess(card.t, max([out.landed_s, *(t for t in callers_s if t <= ended)]), ended, grace_s)

    def at_the_call(play: Play, card: JudgedCard) -> Play:
        layout = decoded.layouts.get(play.player or "")
        from_nerts_pile = layout is not None and came_from_nerts_pile(layout, card.card)
        return replace(play, late_chance=late_chance(card), from_nerts_pile=from_nerts_pile)

    pairs = zip(plays, cards, strict=True)
    return [at_the_call(play, card) if card.t > ended - LATEST_CARD_S else play for play, card in pairs]


def _owner_scores(
    judged: JudgedCard, layouts: dict[str, PlayerPiles], table: Table, weights: OwnerWeights
) -> tuple[str | None, Array]:
    """Returns the card's name, if its deck can't play it again, and what all the cues say of its player."""
    name, face = judged.card.card.name, judged.card.card.face
    stays = not judged.withdrawn and face != JOKER
    sources = [
        layouts[player].gave(face or name, judged.t, weights, for_good=stays) if player in layouts else 0.0
        for player in table.names
    ]
    return name if stays else None, judged.owner_scores + sources


def _play(
    pile: int,
    judged: JudgedCard,
    owners: dict[str, float],
    decoded: DecodedRound,
    ended: FrameTime | None,
    record: Record,
) -> Play:
    card, verdict, reason = judged.card, judged.verdict, judged.reason
    late = ended is not None and judged.t > ended + 1e-6
    if verdict == "illegal" and judged.t > decoded.accused_until:
        verdict, reason = "unsure", f"play may have ended, or else {reason}"
    if late and verdict == "legal" and any(start <= (ended or 0.0) <= end for start, end in record.blind):
        verdict, reason = "unsure", "the camera was away at the call"
    return Play(
        judged.id,
        max(0.0, judged.t - record.began.origin_s),
        pile,
        card.card.name,
        named(owners),
        verdict,
        reason,
        judged.withdrawn,
        joker=card.card.face == JOKER,
        late=late,
        place=record.point_at(judged.t, card.landing.pose.place),
        chance=round(judged.chance, 3),
        owners=owners,
    )


def _pile(number: int, plays: Sequence[Play], decoded: DecodedRound, record: Record, view: View) -> Pile:
    pile = decoded.foundations[number - 1]
    recent = [max(card.tracks[-2:], key=lambda track: track.weight) for card in (pile.lying or pile.cards)[-3:]]
    is_open, last_seen = bool(pile.lying) and not pile.removed and not is_finished(pile), pile.last_seen
    hidden_s = min(record.t, decoded.accused_until) - last_seen - IN_THE_AIR_S
    is_gone = not is_open or pile.cards[0].first_track in decoded.removed
    is_hidden = record.t - last_seen > _LONG_HIDDEN_S
    return Pile(
        number,
        *view.point_of(sum(track.pose.place for track in recent) / len(recent)),
        tuple(play.card for play in plays if play.pile == number and not (play.withdrawn or play.late)),
        tuple(view.point_of(complex(*corner)) for corner in recent[-1].pose.corners),
        "finished" if is_finished(pile) else "gone" if is_gone else "hidden" if is_hidden else "open",
        _unseen_cards(pile, hidden_s if is_open else 0),
    )


def _unseen_cards(pile: DecodedPile, hidden_s: float) -> tuple[float, ...]:
    """Returns the chances of 0, 1, 2... more cards: laid while the pile was hidden, or under one that seems to skip."""
    chances = poisson(_LAID_PER_S * hidden_s, _MOST_UNSEEN) if hidden_s > 0 else np.ones(1)
    for card in pile.lying:
        if not card.card.fits and card.on and JOKER not in (card.on, card.card.name):
            is_a_skip = len(cards_between(card.on, card.card.name) or ()) == 1
            chances = np.convolve(chances, (card.chance, 1 - card.chance)) if is_a_skip else chances
    return tuple(chances.round(2).tolist())


def _cards_left(chances: Array) -> CardsLeft:
    return CardsLeft(int(np.argmax(chances)), bool(chances.max() > 0.9), tuple(chances.round(3).tolist()))
