"""Decodes a round's record: its foundations, the players' own piles, and when play ended."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from referee.rules.table import EVERYWHERE, Table
from referee.tracking.call import LATEST_CARD_S, HeardCall, WentOut, has_stopped_play, heard_call, who_went_out
from referee.tracking.decoded_piles import DecodedPile, piles_of, with_slides_joined
from referee.tracking.decoder import Decoder, History
from referee.tracking.foundations import IN_THE_AIR_S, builds_on, foundation_kind, in_play, is_a_round, sweep_of
from referee.tracking.memo import Memo
from referee.tracking.own_piles import OwnPileDecoder, PlayerPiles, are_played_from
from referee.tracking.owners import OwnerCues
from referee.tracking.parameters import PARAMETERS, Parameters
from referee.tracking.plays import JudgedCard, judge
from referee.tracking.record import Record
from referee.tracking.report import RoundReport
from referee.tracking.steps import PileKind, TrackEvidence
from referee.tracking.tracks import Track
from referee.tracking.writing import DecodedRound, write_report
from referee.vision.geometry import is_inside
from referee.vision.sightings import FrameTime, View

_JOINED_LATE_S = 60.0  # how much play is taken to have been missed, if foundations lay there at the first picture
_QUIET_S = 1.0  # with a Nerts pile empty and nothing laid for so long, the round may be over
_LULL_S = 3.5  # the same, if no pile is seen to be empty
_HIDDEN_BEFORE_SWEEP_S = 5.0  # a sweep is dated from when its first pile was last seen, which may be before the call


class RoundDecoder:
    """Decodes a round. Its reports depend on the record and the table alone, and its caches only save work."""

    def __init__(
        self, record: Record, table: Table, parameters: Parameters = PARAMETERS, memo: Memo | None = None
    ) -> None:
        self.swept_s: FrameTime | None = None  # when the last report's foundations began to be swept away
        self.may_be_over = False  # by the last report, play has ended or seems to have
        self._record, self._table, self._parameters = record, table, parameters
        self._foundation, self._own = foundation_kind(table.rules, parameters), OwnPileDecoder(table, parameters)
        self._memo = memo or Memo()
        self._layouts: dict[str, PlayerPiles] = {}

    def report(self, *, center_only: bool = False, is_last: bool = False) -> RoundReport:
        """Returns what is believed of the round. `is_last` says that no more frames will come.

        With `center_only`, which is much quicker, the players' own piles are as they were in the last report.
        """
        record, view = self._record, self._record.view
        if view is None:
            return RoundReport(phase="counting" if record.called else "waiting")
        if not center_only:
            self._memo.forget_unused()
        after = -math.inf if record.began.after_s is None else record.began.after_s
        foundations, others = self._piles(view, after, math.inf)
        self.swept_s, suspected = sweep_of(foundations, record, is_last=is_last)
        followed, removed = None, {foundation.cards[0].first_track for foundation in foundations if foundation.removed}
        if self.swept_s is not None:
            following, _ = self._piles(view, self.swept_s + IN_THE_AIR_S, math.inf)
            followed = min(foundation.cards[0].t for foundation in following) if is_a_round(following) else None
            foundations, others = self._piles(view, after, self.swept_s + IN_THE_AIR_S)
        elif after > -math.inf and not is_a_round(foundations) and not all(map(builds_on, foundations)):
            foundations = []  # between rounds, cards are dropped in the center for no reason at all

        builds = [card for foundation in foundations for card in builds_on(foundation)]
        last_build = max((card.t for card in builds), default=-math.inf)
        cards = [self._judged(foundation, view, last_build) for foundation in foundations]
        started = min((card.t for some in cards for card in some), default=None)
        tapped_s = record.called.tapped_s if record.called else math.inf
        over_s = min(tapped_s, math.inf if self.swept_s is None else self.swept_s)
        blind = () if started is None else self._blind(foundations, started, over_s)
        if started is None:
            self._layouts = {}
        elif not center_only:
            center = [[track for card in foundation.cards for track in card.tracks] for foundation in foundations]
            # A gap that follows a shout at the end of play may have come after the call. If not, scoring allows for it.
            shouted_s = min(
                (s.began_s for s in record.shouts if s.began_s > last_build - LATEST_CARD_S), default=math.inf
            )
            blind_s = sum(end - start for start, end in blind if start <= max(shouted_s, last_build) + IN_THE_AIR_S)
            span = started, min(over_s, last_build)
            layouts = self._own.follow(others, center, span, blind_s, view, self._decode)
            self._layouts = layouts if are_played_from(layouts, builds, self._parameters.owners) else {}
        out = who_went_out(self._layouts, builds)
        heard = self._heard([card.t for card in builds], out, is_over=over_s < math.inf or is_last)
        stopped_s = max(heard.began_s, last_build) + IN_THE_AIR_S if heard else math.inf
        blind = tuple((start, end) for start, end in blind if start <= stopped_s)
        is_quiet = bool(builds) and record.t - last_build > (_LULL_S if out is None else _QUIET_S)
        self.may_be_over = min(over_s, stopped_s) < math.inf or suspected is not None or is_quiet
        accused_until = min(tapped_s, stopped_s, math.inf if suspected is None else suspected)
        decoded = DecodedRound(
            foundations,
            cards,
            removed,
            self._layouts,
            started,
            self.swept_s,
            accused_until,
            followed,
            blind,
            heard,
            out,
        )
        return write_report(decoded, record, view, self._table, self._parameters.owners)

    def _heard(self, builds_s: Sequence[float], out: WentOut | None, *, is_over: bool) -> HeardCall | None:
        """Returns the shout that was the call, once play has stopped. `is_over` says that this is known already."""
        record, layouts = self._record, self._layouts.values()
        if not (builds_s and record.shouts):
            return None
        tapped_s = record.called.tapped_s if record.called else math.inf
        swept_s = math.inf if self.swept_s is None else self.swept_s + _HIDDEN_BEFORE_SWEEP_S
        call = heard_call(record, builds_s, out, min(tapped_s, swept_s, record.t))
        all_have_cards = len(layouts) == len(self._table.players) and all(one.left[:2].sum() < 0.1 for one in layouts)
        may_stop = call and not (layouts and all_have_cards) and has_stopped_play(call, record, builds_s, out)
        return call if is_over or may_stop else None

    def _decode(self, evidence: Sequence[TrackEvidence], kind: PileKind) -> History:
        plane = self._record.view and self._record.view.first_to_table  # a new fit of the plane moves every track
        return self._memo.get((evidence[0].track, kind, plane), partial(Decoder, kind)).decode(evidence)

    def _piles(self, view: View, after: FrameTime, until: FrameTime) -> tuple[list[DecodedPile], list[list[Track]]]:
        """Returns the foundations, and the tracks of every other pile, from the cards that landed between two times."""
        corners = np.array([(place.real, place.imag) for place in map(view.place_of, self._table.center)])
        piles, central, outside = [], [], []
        for tracked in (one for one in self._record.tracker.piles if one.believed):
            piles.append(tracks := [track for track in tracked.tracks if track.first <= until])
            fresh = [track for track in tracks if track.landed > after or after == -math.inf]
            first = next((track for track in (*fresh, *tracks) if track.was_let_go and track.name), tracked.believed[0])
            if self._table.center == EVERYWHERE or is_inside((first.pose.place.real, first.pose.place.imag), corners):
                central.append(fresh)
            else:
                outside.append(first)
        chains = with_slides_joined(filter(None, central))
        histories = [self._decode(list(map(TrackEvidence.of, chain)), self._foundation) for chain in chains]
        decoded = [self._memo.get(history, partial(piles_of, history)) for history in histories]
        foundations = in_play([pile for some in decoded for pile in some], outside, self._table.center != EVERYWHERE)
        built = (chain for chain, some in zip(chains, decoded, strict=True) if not set(some).isdisjoint(foundations))
        taken = {track for chain in built for track in chain}
        return foundations, [tracks for tracks in piles if taken.isdisjoint(tracks)]

    def _judged(self, foundation: DecodedPile, view: View, last_build: FrameTime) -> list[JudgedCard]:
        """Returns the plays on a foundation. Once the sweep has begun, only a legal card is still a play."""
        left_in_play, weights = bool(foundation.removed and foundation.removed[1] < last_build), self._parameters.owners
        cards = self._memo.get(
            (foundation, left_in_play, weights),
            lambda: list(judge(foundation, self._table.rules, OwnerCues(self._table, view, weights), left_in_play)),
        )
        return [card for card in cards if self.swept_s is None or card.t <= self.swept_s or card.verdict == "legal"]

    def _blind(
        self, foundations: Sequence[DecodedPile], started: FrameTime, over_s: FrameTime
    ) -> tuple[tuple[float, float], ...]:
        """Returns the times of play that were not seen, with any that went before the camera's first picture."""
        joined_late = any(foundation.was_lying and not foundation.cards[0].is_seen for foundation in foundations)
        missed = [(start, end) for start, end in self._record.blind if end > started - 1 and start <= over_s]
        return tuple([(started - _JOINED_LATE_S, started)] * joined_late + missed)
