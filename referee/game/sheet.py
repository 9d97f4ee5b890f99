"""Works out a round's score sheet, which is everything that is known about it, afresh from its log."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from referee.game import events
from referee.game.events import Entry, Result, Source
from referee.game.evidence import evidence_of
from referee.game.plays import RuledPlay, ruled_piles, ruled_plays, with_backs_read, with_house_fouls
from referee.game.record import Line, round_record
from referee.game.round_log import RoundLog
from referee.game.said import Said
from referee.rules.scoring import PlayerCounts, score
from referee.rules.table import Table
from referee.scoring.explaining import UsedSpread
from referee.scoring.outcome import Outcome, Question, outcome_of
from referee.tracking.report import Phase, Pile, RoundReport, WorkFoul


@dataclass(frozen=True)
class Challenge:
    """Describes a moment that somebody asked to have reviewed, at `t` seconds on the round's clock."""

    id: int
    t: float
    pile: int | None
    player: str | None
    note: str
    settled: bool


@dataclass(frozen=True)
class Sheet:
    """Derives a round's plays, counts, scores and questions from its log, each when it is first asked for."""

    log: RoundLog
    number: int

    @classmethod
    def of_report(cls, table: Table, report: RoundReport, history: Sequence[bool] = ()) -> Self:
        """Returns the sheet of an ended round that is in no game, which scores exactly as it would in one."""
        given = (events.TableSet(table=table), events.Circumstances(history=tuple(history)), events.NertsCalled())
        return cls(RoundLog("", tuple(Entry(0, 0.0, "", event) for event in given), report), 1)

    @property
    def key(self) -> str:
        """Returns the round's key, which unlike its number never changes."""
        return self.log.key

    @property
    def url(self) -> str:
        """Returns the path of the round's page."""
        return f"/rounds/{self.number}"

    @property
    def table(self) -> Table:
        """Returns the players, seats and rules that the round is scored by."""
        return self.log.table

    @cached_property
    def said(self) -> Said:
        """Returns what people have tapped and typed about the round."""
        said = Said()
        for entry in self.log.standing:
            said.apply(entry.event)
        return said

    @property
    def players(self) -> list[str]:
        """Returns those who are not sitting out."""
        return [name for name in self.table.names if name not in self.said.out]

    # How far it has got

    @property
    def accepted(self) -> bool:
        """Returns whether a person or the referee has recorded the round."""
        return self.said.accepted

    @property
    def closed(self) -> bool:
        """Returns whether the next round began before anyone had accepted this one."""
        return bool(self.log.every(events.Closed))

    @property
    def over(self) -> bool:
        """Returns whether the round was accepted, or the next one has begun."""
        return self.accepted or self.closed

    @property
    def struck(self) -> bool:
        """Returns whether the round was taken out of the game."""
        return bool(self.log.every(events.Struck))

    @property
    def phase(self) -> Phase:
        """Returns whether the round is waiting, playing or counting. A tap on the call outranks the camera."""
        return "counting" if self.said.stopped or self.over else self.log.report.phase

    @property
    def being_scored(self) -> bool:
        """Returns whether play has ended, as far as anything shows."""
        said = self.said
        return self.phase == "counting" or bool(self.photos or said.center or said.left or said.net)

    @property
    def involved(self) -> set[str]:
        """Returns the players who have cards in the center, a typed number or the call."""
        said = self.said
        return {*said.left, *said.net, *said.callers, *(name for name, each in self.counts.items() if each.center)}

    # What was seen

    @property
    def started(self) -> float | None:
        """Returns when the first foundation was begun, in seconds on the round's clock."""
        return self.log.report.started

    @property
    def call_time(self) -> float | None:
        """Returns when the call was, in seconds on the round's clock. A ruling outranks the camera."""
        return self.log.report.ended if self.said.moved_call is None else self.said.moved_call

    @cached_property
    def plays(self) -> tuple[RuledPlay, ...]:
        """Returns the plays after the rulings, and after whatever the backs show of them."""
        counted = self.photos or self.log.report.tally
        plays = with_backs_read(self._made_plays, self.outcome.owners) if counted else self._ruled_plays
        return with_house_fouls(plays, self.log)

    @cached_property
    def _ruled_plays(self) -> tuple[RuledPlay, ...]:
        return ruled_plays(self.log, self.said.moved_call)

    @cached_property
    def _made_plays(self) -> tuple[RuledPlay, ...]:
        """Returns the ruled plays, less any inferred ones that the backs prove were never made."""
        skipped = self._first_outcome.skipped
        return ruled_plays(self.log, self.said.moved_call, skipped) if skipped else self._ruled_plays

    @cached_property
    def piles(self) -> tuple[Pile, ...]:
        """Returns the foundations, after the rulings."""
        return ruled_piles(self.log.report.piles, self.plays)

    @property
    def work_fouls(self) -> list[WorkFoul]:
        """Returns the fouls on work piles that nobody has dismissed, whatever the house rule makes of them."""
        dismissed = {ruling.foul for ruling in self.log.every(events.WorkFoulDismissed)}
        return [foul for foul in self.log.report.work_fouls if foul.id not in dismissed]

    @property
    def photos(self) -> dict[str, int]:
        """Returns the photos in the count, each with its entry."""
        photos: dict[str, int] = {}
        for entry in self.log.since_resuming:
            if isinstance(entry.event, events.PhotoCounted):
                photos[entry.event.photo] = entry.id
            elif isinstance(entry.event, events.EstimateChosen):
                photos.clear()
        return photos

    @cached_property
    def estimate(self) -> Counter[str | None]:
        """Returns each player's cards in the center by the plays alone. Those under None have no known player."""
        return Counter(play.player if play.player in self.players else None for play in self.plays if play.counts)

    @property
    def by_camera(self) -> bool:
        """Returns whether the camera or a photo has seen any of the round's cards."""
        return bool(self._ruled_plays or self.photos or (self.log.report.tally and self.counted_spreads))

    @property
    def counted_spreads(self) -> list[UsedSpread]:
        """Returns the spreads of a player's cards in the center or cards left, and not a stock or a stray card."""
        return [used for used in self.outcome.spreads if used.role in ("center", "left")]

    # The numbers

    @cached_property
    def outcome(self) -> Outcome:
        """Returns each player's likeliest numbers, and whether they are sure."""
        if self._first_outcome.skipped and self.table.rules.buried_foul != "count_all":  # the foul voids cards
            return outcome_of(evidence_of(self.log, self._made_plays, self.said, over=self.being_scored))
        return self._first_outcome

    @cached_property
    def _first_outcome(self) -> Outcome:
        """Returns the outcome before any foul that only the backs reveal has voided cards."""
        return outcome_of(evidence_of(self.log, self._ruled_plays, self.said, over=self.being_scored))

    def is_sure(self, name: str) -> bool:
        """Returns whether a player has a score that nobody need check."""
        if name in self.said.net:
            return True
        taken_as_given = name in self.said.vouched or not self.by_camera
        return self.scores[name] is not None and (taken_as_given or self.outcome.is_sure(name))

    @property
    def questions(self) -> list[Question]:
        """Returns the fewest questions that would make everyone sure. A round that is only typed has none."""
        return [asked for asked in self.outcome.questions if self.by_camera and not self.is_sure(asked.player)]

    @cached_property
    def sources(self) -> dict[str, Source]:
        """Returns where each player's cards in the center come from."""

        def source(name: str) -> Source:
            center = self.outcome.center[name]
            if center.basis in (None, "typed"):
                return "typed"
            return self.said.vouched.get(name, center.basis if center.sure else "estimated")

        return {name: "net" if name in self.said.net else source(name) for name in self.players}

    def why_no_point(self, play: RuledPlay) -> str:
        """Returns why a ruling that gave, voided or added this card may have changed no number, or "" if it did."""
        was = play.seen.player if play.seen else None
        if play.withdrawn and not play.overturned:
            return "No score changes: that card was taken back."
        if not play.lies_there or (was == play.player and not play.voided):
            return ""
        if typed := [n for n in dict.fromkeys((was, play.player)) if n in self.said.center or n in self.said.net]:
            return f"The number typed for {' and '.join(map(str, typed))} stands. Change it on the round’s page."
        if not (play.counts and self.being_scored and "counted" in self.sources.values()):
            return ""
        if play.seen is None:
            return "No score changes: the cards were counted. If the count missed it too, add it to its spread."
        known = play.overturned or play.id in self.outcome.owners
        return "" if known else "The cards were counted, so a score changes only if it is from another player’s deck."

    # Who called

    @property
    def likely_caller(self) -> str | None:
        """Returns the one player whose pile is empty, until somebody says who called."""
        return self._may_have_called[0] if len(self._may_have_called) == 1 else None

    @property
    def possible_callers(self) -> list[str]:
        """Returns the players to choose between, when several piles are empty and a bonus goes to whoever called."""
        return self._may_have_called if len(self._may_have_called) > 1 and self.table.rules.caller_bonus else []

    @cached_property
    def _may_have_called(self) -> list[str]:
        said = self.said
        if self.accepted or said.callers or said.vouched:
            return []
        return [name for name in self.players if self._left(name) == 0 and name not in (*said.net, *said.not_callers)]

    # Scores

    def _left(self, name: str) -> int | None:
        """Returns a player's cards left if they were typed or are sure. A guess at them never scores."""
        left = self.outcome.left[name]
        return self.said.left.get(name, left.value if left.sure and left.basis != "typed" else None)

    def _counts_of(self, name: str) -> PlayerCounts:
        said = self.said
        false_calls = said.false_calls[name] + said.noted_false_calls[name]
        if name in said.net:
            return PlayerCounts(0, 0, false_calls=false_calls)
        return PlayerCounts(
            center=self.outcome.center[name].value or 0,
            left=self._left(name),
            called=name in (*said.callers, self.likely_caller),
            kings=self.outcome.kings[name].value or 0,
            fouls=said.fouls.get(name, sum(play.is_foul and play.player == name for play in self.plays)),
            false_calls=false_calls,
            work_fouls=sum(foul.player == name for foul in self.work_fouls),
        )

    @cached_property
    def counts(self) -> dict[str, PlayerCounts]:
        """Returns each player's counts."""
        return {name: self._counts_of(name) for name in self.players}

    @cached_property
    def scores(self) -> dict[str, int | None]:
        """Returns each player's score, if it is known. A false call comes off a typed score too."""
        unknown, net = self.without_center, self.said.net
        by_cards = {name: score(each, self.table.rules) for name, each in self.counts.items() if name not in unknown}
        return {
            name: None if (points := by_cards.get(name)) is None else points + net.get(name, 0) for name in self.players
        }

    def likely_score(self, name: str) -> int | None:
        """Returns a player's score, with a guess at their cards left if need be. It is only for showing."""
        if self.scores[name] is not None or name in self.without_center:
            return self.scores[name]
        return score(
            replace(self.counts[name], left=next(iter(self.outcome.left[name].options), None)), self.table.rules
        )

    @property
    def without_center(self) -> list[str]:
        """Returns the players whose cards in the center nobody has counted, watched or typed."""
        return [name for name in self.players if self.outcome.center[name].value is None and name not in self.said.net]

    @property
    def waiting_for(self) -> str:
        """Returns what must still be entered before everyone has a score, in words; empty when nothing."""
        without_left = [name for name, each in self.counts.items() if each.cards_left is None]
        needs = {"cards in the center": self.without_center, "cards left": without_left}
        if self.said.net:
            needs = {"a score": [name for name, points in self.scores.items() if points is None]}
        wanted = [
            f"{what} for {'everyone' if len(names) == len(self.counts) else ', '.join(names)}"
            for what, names in needs.items()
            if names
        ]
        return "; ".join([*wanted, *(["who called"] if self.possible_callers else [])])

    @property
    def is_complete(self) -> bool:
        """Returns whether everyone has a score, and none rests on a guess."""
        return bool(self.players) and not self.waiting_for and all(map(self.is_sure, self.players))

    @property
    def has_fouls_to_check(self) -> bool:
        """Returns whether a foul costs somebody points on the camera's word alone."""
        rules, typed = self.table.rules, self.said.fouls
        unruled = any(play.is_foul and not play.ruled and play.player not in typed for play in self.plays)
        return bool((rules.foul_penalty and unruled) or (rules.points_off_for_work_foul and self.work_fouls))

    @property
    def records_itself(self) -> bool:
        """Returns whether it needs nobody: the camera watched it, it is sure, and nobody objects.

        With photos alone it waits for a tap, since another may be on its way.
        """
        if self.over or self.phase != "counting" or not self._ruled_plays:
            return False
        challenged = any(not challenge.settled for challenge in self.challenges)
        return self.is_complete and not (self.said.held or challenged or self.has_fouls_to_check)

    @cached_property
    def result(self) -> Result | None:
        """Returns what the round adds to the game: nothing until it is over, or after it is struck out.

        Nobody has vouched for a round that was only closed, so it scores only what is sure.
        """
        if not self.over or self.struck:
            return None
        unsure = [name for name in self.players if not self.is_sure(name) or name in self.possible_callers]
        withheld = () if self.accepted else self.players if self.said.held else unsure
        return Result(
            hands=self.counts,
            scores={name: None if name in withheld else points for name, points in self.scores.items()},
            sources=self.sources,
            out=tuple(name for name in self.table.names if name in self.said.out),
            accepted=self.accepted,
            unsure=tuple(name for name in unsure if self.by_camera or not self.accepted),
            by_itself=any(each.by_itself for each in self.log.every(events.Accepted)),
            set_up=self.log.circumstances.set_up,
            watching_right=self.outcome.watching_right,
        )

    # What people did

    @cached_property
    def challenges(self) -> tuple[Challenge, ...]:
        """Returns the round's challenges, oldest first."""
        settled = {ruling.challenge for ruling in self.log.every(events.ChallengeSettled)}
        return tuple(
            Challenge(entry.id, raised.t, raised.pile, raised.player, raised.note, entry.id in settled)
            for entry in self.log.standing
            if isinstance(raised := entry.event, events.ChallengeRaised)
        )

    @cached_property
    def record(self) -> tuple[Line, ...]:
        """Returns who changed what in this round, in words."""
        return round_record(self.log, self.plays, self.why_no_point)
