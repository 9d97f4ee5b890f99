"""Associates each sighting with a track, and each track with a pile. It knows no rules.

A track is the sightings of one card in one pose. A tracked pile is the tracks at one place, in order of time.
"""

import itertools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.tracking.parameters import TrackWeights
from referee.vision.sightings import Arrival, FrameTime, Homography, Observation, Pose, Sighting, TablePlace

SAME_POSE = 0.2  # card widths
BELIEVED = 5.0  # the weight from which a track is surely a card that lies there
_ON_IT, _IN_ITS_PLACE = 0.3, 0.5  # the share of a card that must lie over a pile, and over a place with no sure card
_PUSHED = 0.05  # the share of its old place that a card still covers
_CLEAR, _CLEAR_OF_HANDS = 0.5, 0.9
_GLIMPSE = 0.02  # the weight of a reading under fingers; it is small so that many do not outvote one clear reading
_SMALLEST_WHOLE = 0.86  # of a card's usual size; half of a two, beside an arm, passes for a small ace
_UNMOVED = 0.04  # card widths; no hand holds a card so still for long
_AT_REST_S, _LET_GO_S = 0.3, 0.3
_TENTATIVE_LASTS_S = 5.0  # a place where no card was ever let go is forgotten after this


class Landing(NamedTuple):
    """Records a card's coming to rest, at `t` seconds on the frames' clock, with the cues to who laid it."""

    t: FrameTime
    pose: Pose
    evidence: Arrival


@dataclass(eq=False)
class Track:
    """Accumulates the sightings of one card in one pose."""

    id: int
    kind: str  # "face", "back" or "bare"
    pose: Pose
    first: FrameTime
    last: FrameTime  # when it was last known to be on top
    landed: FrameTime  # minus infinity for a card that lay there when the camera first saw the place
    size: float
    chances: dict[str, float] = field(default_factory=dict)  # of its names, the likeliest first
    clear: float = 0.0  # at its clearest
    let_go: float = 0.0  # from 0 to 1: how long it has lain unmoved with nothing on it
    weight: float = 0.0  # the cost of ignoring it
    arrivals: list[Landing] = field(default_factory=list)
    _latest: Sighting | None = None
    _votes: Counter[str] = field(default_factory=Counter)
    _voters: float = 0.0
    _in_view_s: float = 0.0
    _unmoved_s: float = 0.0

    @property
    def name(self) -> str | None:
        """Returns the likeliest card, or None for a back or a bare place."""
        return next(iter(self.chances), None)

    @property
    def was_let_go(self) -> bool:
        """Returns whether the card has lain still, with nothing on it, for longer than a hand holds one."""
        return self.let_go >= 1

    def matches(self, sighting: Sighting) -> bool:
        """Returns whether the sighting could be this card, lying just as it did."""
        alike = sum(self.chances.get(name, 0.0) * chance for name, chance in sighting.chances.items())
        is_same = sighting.kind == self.kind and (alike > 0.3 or self.kind != "face")
        return is_same and self.pose.distance(sighting.pose) < SAME_POSE

    def add(self, sighting: Sighting, t: FrameTime) -> None:
        """Adds a sighting at `t`. The clearer it is, the more it counts toward the card's name."""
        if self._latest and self._latest.pose.distance(sighting.pose) > _UNMOVED:
            self._unmoved_s = 0.0
        if sighting.clear >= self.clear - 0.1:
            self.pose, self.size = sighting.pose, sighting.size
        self.clear, self._latest, self.last = max(self.clear, sighting.clear), sighting, t
        if sighting.arrival:
            self.arrivals.append(Landing(sighting.still_since or t, sighting.pose, sighting.arrival))
        vote = _GLIMPSE + sighting.clear
        self._votes.update({name: vote * chance for name, chance in sighting.chances.items()})
        self._voters += vote
        chances = {name: round(votes / self._voters, 3) for name, votes in self._votes.most_common(4)}
        self.chances = self.chances if chances == self.chances else chances

    def stay(self, t: FrameTime, weights: TrackWeights) -> None:
        """Notes that it has stayed in view until `t`, and weighs it again."""
        self._in_view_s += t - self.last
        if self._latest and self._latest.size > _SMALLEST_WHOLE:
            self._unmoved_s += (t - self.last) * self._latest.clear**6
        self.last, self.let_go = t, min(1.0, max(self.let_go, self._unmoved_s / _LET_GO_S))
        rested = min(1.0, self._in_view_s / _AT_REST_S)
        weight = weights.seen + weights.at_rest * rested + weights.clear * self.clear + weights.let_go * self.let_go
        sureness = next(iter(self.chances.values()), 0.9) ** 2
        wrong_size = weights.odd_size * max(0.0, abs(self.size - 1) - 0.06)
        self.weight = weights.bare if self.kind == "bare" else round(sureness * weight - wrong_size, 1)


@dataclass(eq=False)
class TrackedPile:
    """Holds the tracks at one place on the table, in order of time."""

    tracks: list[Track] = field(default_factory=list)
    believed: list[Track] = field(default_factory=list)
    visible: Track | None = None  # None while something occludes the pile
    is_real: bool = False  # some card has been let go here
    _named: dict[str | None, list[Track]] = field(default_factory=lambda: defaultdict(list))

    @property
    def place(self) -> TablePlace:
        """Returns where its latest card lies, going by the believed tracks if it has any."""
        return (self.believed or self.tracks)[-1].pose.place

    def match_score(self, sighting: Sighting) -> float:
        """Returns how well a sighting fits this pile, or 0: best of all if it is a card that has shown here."""
        if sighting.name and any(track.was_let_go and track.matches(sighting) for track in self._named[sighting.name]):
            return 3.0
        if self._shows(sighting):
            return 2.5
        overlap = max(track.pose.overlap(sighting.pose) for track in self.believed[-2:] or self.tracks[-3:])
        if self.believed and self.believed[-1].kind != "bare":
            return (1 + overlap) * (overlap > _ON_IT)
        return overlap * (overlap > _IN_ITS_PLACE)

    def is_only(self, sighting: Sighting) -> bool:
        """Returns whether the sighted card is the only one that was ever believed to lie here."""
        return self._shows(sighting) and all(track.name == sighting.name for track in self.believed)

    def absorb(self, other: "TrackedPile") -> None:
        """Takes over the tracks of what seemed to be another pile."""
        self.tracks = sorted(self.tracks + other.tracks, key=lambda track: track.id)
        self.believed = sorted(self.believed + other.believed, key=lambda track: track.id)
        for name, tracks in other._named.items():
            self._named[name] += tracks

    def _shows(self, sighting: Sighting) -> bool:
        """Returns whether the sighting is this pile's top card, pushed a little way."""
        top = self.believed[-1] if self.believed and sighting.name and sighting.clear > _CLEAR_OF_HANDS else None
        return bool(top and top.name == sighting.name and top.pose.overlap(sighting.pose) > _PUSHED)

    def take(self, sighting: Sighting, t: FrameTime, new_id: int) -> None:
        """Adds a sighting to the track that it continues, or begins another."""
        candidates = [*self._named[sighting.name], *self.tracks[-1:]]
        same = next((track for track in reversed(candidates) if track.matches(sighting)), None)
        since = self.tracks[self.tracks.index(same) + 1 :] if same else []
        is_doubtful = sighting.kind == "face" and sighting.clear <= _CLEAR
        if is_doubtful and any(track.weight >= BELIEVED / 2 for track in since):
            return  # a lower card that sticks out says nothing about the top
        # A card may have been turned up and played between two sights of a back.
        if same is None or (since and not is_doubtful) or (same.kind == "back" and t - same.last > _AT_REST_S):
            landed = sighting.still_since or (t if self.believed else -math.inf)
            landed = same.landed if same and same.was_let_go and sighting.name else landed
            same = Track(new_id, sighting.kind, sighting.pose, t, t, landed, sighting.size)
            self.tracks.append(same)
            self._named[sighting.name].append(same)
        same.add(sighting, t)
        self.visible = same

    def stay(self, t: FrameTime, weights: TrackWeights) -> None:
        """Extends the visible track to `t`, and believes it once it weighs enough."""
        track = self.visible
        if track and track.was_let_go and track.last < t and track in self.believed[-1:]:
            track.last = t  # its weight can grow no more
        elif track:
            track.stay(t, weights)
            self.is_real |= track.was_let_go
            if track.weight >= BELIEVED and track not in self.believed[-2:]:
                self.believed.append(track)


class Tracker:
    """Tracks every pile on the table, one observation at a time."""

    def __init__(self, weights: TrackWeights) -> None:
        self.piles: list[TrackedPile] = []
        self._weights = weights
        self._ids = itertools.count(1)

    def observe(self, observation: Observation) -> None:
        """Adds a frame's sightings, and forgets places at which no card came to rest."""
        t = observation.t
        for pile in self.piles:
            pile.stay(t, self._weights)
        for sighting in observation.sightings:
            self._take(sighting, t)
        self.piles = [p for p in self.piles if p.is_real or p.visible or t - p.tracks[-1].last < _TENTATIVE_LASTS_S]

    def lose_sight(self) -> None:
        """Marks every pile as occluded, so that no track is extended through a blind time."""
        for pile in self.piles:
            pile.visible = None

    def warp(self, warp: Homography) -> None:
        """Moves every track to a new fit of the table's plane."""
        for track in (track for pile in self.piles for track in pile.tracks):
            track.pose = track.pose.warped(warp)

    def _take(self, sighting: Sighting, t: FrameTime) -> None:
        near = [pile for pile in self.piles if abs(pile.place - sighting.pose.place) < 3]
        scores = {pile: score for pile in near if (score := pile.match_score(sighting))}
        pile = max(scores, key=scores.__getitem__, default=None)
        beneath = [other for other in scores if other is not pile and other.is_real and scores[other] > 1 + _ON_IT]
        if pile and beneath and pile.is_only(sighting):  # a card that landed beside its pile has been put straight
            self.piles.remove(pile)
            beneath[0].absorb(pile)
            pile = beneath[0]
        if pile is None:
            if sighting.kind != "face":
                return
            self.piles.append(pile := TrackedPile())
        if sighting.kind == "hidden":
            pile.visible = None
        else:
            for other in near:  # a pile that is pushed along has left its old place, though nothing hid it there
                if (top := other.visible) and top.name == sighting.name and top.pose.overlap(sighting.pose) > _ON_IT:
                    other.visible = None
            pile.take(sighting, t, next(self._ids))
            pile.stay(t, self._weights)
