"""Turns a pile's decoded steps into the cards that lay on it, and follows piles that are slid along the table."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from referee.tracking.decoder import History
from referee.tracking.steps import Card
from referee.tracking.tracks import BELIEVED, SAME_POSE, Landing, Track
from referee.vision.sightings import FrameTime, TablePlace

_SETTLES_S = 0.6  # for so long after it has landed, a card may still be pushed a little
_FARTHEST_SLIDE = 2.5  # card widths: a card that goes farther was sooner carried, and left the rest behind
_SLIDE_SHOWS_WITHIN_S = 6.0


@dataclass(eq=False)
class LaidCard:
    """Describes one card's time on a pile."""

    card: Card
    on: str | None
    tracks: list[Track]  # those in which it showed; for an unseen card, the one that implies it
    chance: float  # of the step that put it here
    occluded_since: FrameTime  # when the card before it was last in view
    is_uncovered: bool  # it lay there all along, beneath another
    lifted: tuple[FrameTime, FrameTime] | None = None  # when it was last in view, and when it was seen to have gone
    arrivals: list[Landing] = field(default_factory=list)  # of its name while it was on top: a second copy's too
    unread_since: FrameTime = math.inf  # when a card first lay in its pose, if it could not be named then

    @property
    def is_seen(self) -> bool:
        """Returns whether its face was read, and not only implied by the cards around it."""
        return self.card.face is not None

    @property
    def was_let_go(self) -> bool:
        """Returns whether it was seen to lie still with nothing on it."""
        return self.is_seen and any(track.was_let_go for track in self.tracks)

    @property
    def first_track(self) -> Track:
        """Returns the track that laid it, or that implied it."""
        return self.tracks[0]

    @cached_property
    def landing(self) -> Track:
        """Returns the track in which it came to rest. Earlier ones show it in flight, or held over the pile."""
        settled = next((track for track in self.tracks if track.was_let_go), max(self.tracks, key=lambda t: t.weight))
        for track in self.tracks:
            is_settling = track.last > settled.first - _SETTLES_S
            if track.pose.distance(settled.pose) < SAME_POSE * (1 + is_settling):
                return track
        return settled

    @cached_property
    def t(self) -> FrameTime:
        """Returns when it landed. An unseen card is put in the middle of the time in which it could have."""
        track = self.landing
        landed = (
            track.first
            if track.landed == -math.inf
            else min(track.first, max(min(track.landed, self.unread_since), self.occluded_since))
        )
        return landed if self.is_seen else (max(self.occluded_since, landed - 4) + landed) / 2


@dataclass(eq=False)
class DecodedPile:
    """Holds the cards at one place, from the first that lay there until the place was cleared."""

    cards: list[LaidCard] = field(default_factory=list)  # those that were lifted too
    removed: tuple[FrameTime, FrameTime] | None = None  # when it was last in view, and when it was seen to have gone

    @property
    def lying(self) -> list[LaidCard]:
        """Returns the cards that were not lifted again, bottom first."""
        return [card for card in self.cards if card.lifted is None]

    @property
    def was_let_go(self) -> bool:
        """Returns whether any of its cards was seen to lie by itself, as a card in a hand or a fan never does."""
        return any(card.was_let_go for card in self.cards)

    @property
    def was_lying(self) -> bool:
        """Returns whether it was there when the camera first saw the place."""
        return self.cards[0].first_track.landed == -math.inf

    @property
    def last_seen(self) -> FrameTime:
        """Returns when any of its cards was last in view, in seconds on the frames' clock."""
        return max(track.last for card in self.cards for track in card.tracks)

    @property
    def place(self) -> TablePlace:
        """Returns where its first card lay on the table."""
        return self.cards[0].first_track.pose.place


def piles_of(history: History) -> list[DecodedPile]:
    """Returns the piles that a history describes: one for each time that its place was begun afresh."""
    piles, last_seen = [DecodedPile()], -math.inf
    ignored: list[Track] = []  # since the last track that was believed
    for evidence, step, chance in zip(history.evidence, history.steps, history.chances, strict=True):
        track, pile = evidence.track, piles[-1]
        if step.action == "nothing" and pile.lying and track.name == pile.lying[-1].card.face:
            pile.lying[-1].arrivals += track.arrivals
        elif step.action == "nothing" and track.kind == "face":
            ignored.append(track)
        if step.action == "nothing" or (pile.removed and not step.laid):
            continue
        for card in pile.lying[::-1][: step.lifted]:
            card.lifted = last_seen, track.first
            if not card.was_let_go and card is pile.cards[-1] and not card.is_uncovered:
                held = pile.cards.pop()  # it was only held over the pile, or misread
                ignored, last_seen = ignored + held.tracks, held.occluded_since
        if step.action in ("remove", "replace"):
            pile.removed = last_seen, track.first - _SETTLES_S * (step.action == "replace")
        if step.action == "stay":
            top = pile.lying[-1]
            top.tracks.append(track)
            top.arrivals += track.arrivals
            top.chance = max(top.chance, chance)
        elif step.action in ("lay", "replace") and pile.cards and (pile.removed or not pile.lying):
            piles.append(pile := DecodedPile())
        # A card is often misread under the fingers that lay it.
        tracks = [
            one for one in ignored if one.pose.distance(track.pose) < SAME_POSE and one.last > track.first - _SETTLES_S
        ]
        arrivals, ignored = [landing for one in (*tracks, track) for landing in one.arrivals], []
        for laid in step.laid:
            on = pile.lying[-1].card.name if pile.lying else None
            pile.cards.append(
                LaidCard(laid, on, [track], chance, last_seen, step.action == "uncover", None, [*arrivals])
            )
        if step.laid and tracks:
            pile.cards[-1].unread_since = tracks[0].landed
        last_seen = evidence.last
    return [pile for pile in piles if pile.cards]


def with_slides_joined(piles: Iterable[Sequence[Track]]) -> list[list[Track]]:
    """Returns each pile's tracks, where a pile that was pushed to a new place carries on with the tracks there."""
    parts: list[tuple[int, list[Track]]] = []
    for pile, shown in enumerate(piles):
        parts.append((pile, []))
        for track in shown:
            if parts[-1][1] and parts[-1][1][-1].kind == "bare" and track.kind == "face":
                parts.append((pile, []))
            parts[-1][1].append(track)
    chains: list[list[Track]] = []
    chain_at: dict[int, list[Track]] = {}
    for pile, tracks in sorted(parts, key=lambda part: (_faces(part[1]) or part[1])[0].first):
        arrived = next(iter(_faces(tracks)), None)
        pushed = arrived and next((chain for chain in chains if _was_pushed_to(chain, arrived)), None)
        if arrived and pushed and pushed is not chain_at.get(pile):
            pushed[:] = [track for track in pushed if track.kind == "face" and track.first < arrived.first]
            chain_at = {other: chain for other, chain in chain_at.items() if chain is not pushed} | {pile: pushed}
            tracks = tracks[tracks.index(arrived) :]
        elif pile not in chain_at:
            chains.append(chain_at.setdefault(pile, []))
        chain_at[pile] += tracks
    return chains


def _faces(tracks: Sequence[Track]) -> list[Track]:
    return [track for track in tracks if track.kind == "face" and track.weight >= BELIEVED]


def _was_pushed_to(chain: Sequence[Track], arrived: Track) -> bool:
    """Returns whether a pile's top card has shown nearby, and nothing has shown in its old place since.

    The hand that lays a card may push the pile too, so the top card may have been only glimpsed in the old place.
    """
    top = next((track for track in reversed(chain) if track.weight >= BELIEVED and track.kind != "bare"), None)
    return (
        top is not None
        and any(track.name == arrived.name and top.first <= track.first <= arrived.first for track in chain)
        and top.last <= arrived.first
        and arrived.landed - top.last < _SLIDE_SHOWS_WITHIN_S
        and abs(top.pose.place - arrived.pose.place) < _FARTHEST_SLIDE
    )
