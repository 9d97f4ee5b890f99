"""Photos, corrections, rulings, calls, resumes, deck passes, restarts and undos, in any order.

The machine knows whose every card really is. The camera guesses some owners wrongly, and pictures can lack a card.
"""

import os
import shutil
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from referee.game import events
from referee.game.stored import StoredSpread
from referee.rules.seating import decks_passed
from referee.scoring.corrections import corrected
from referee.store.scorebook import Scorebook
from tests.game.builders import (
    NAMES,
    clearly,
    in_place,
    or_else,
    photo_of,
    spread_of,
    table_of,
    tally_of,
    watched,
    with_decks,
)

PILES = ("SNWESWE", "WSSN", "NWE", "N", "EESN", "W")
GUESSED = ("SNWE?WN", "WSNN", "NWE", "S", "EESN", "W")
OWNERS = dict(enumerate((NAMES[seat] for seat in "".join(PILES)), start=1))  # by play
PLAYERS = ("North", "East", "South", "West")
HALVES = (PILES[:2], PILES[2:])
ROWS = tuple(seat * "".join(PILES).count(seat) for seat in "NESW")
PHOTOS = (*HALVES, PILES, PILES[:1], ("SNWESW", "WSSN"), ("NWE", "N"), ROWS, ROWS[:2], ROWS[2:], tuple("NESW"))
SIGHTS = ["arms", "own piles", "in place", "gathered", "one short", "glare", "two rows", "a wrong trace"]

players, plays = st.sampled_from(PLAYERS), st.sampled_from(sorted(OWNERS))


class Evening(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.book = Scorebook(self.folder / "data")
        self.book.adopt(with_decks(table_of(*PLAYERS, false_call_penalty=5, foul_penalty=1), self.folder), "Host")
        self.key = self.book.game.open_key
        self.history = []  # entries that can be undone in turn, each with the scores before it
        self.untrue = set()  # entries in which a person said something that isn't so
        self.photos = 0

    def teardown(self):
        self.book.close()
        shutil.rmtree(self.folder)

    @property
    def sheet(self):
        return self.book.sheet(self.key)

    @property
    def scores(self):
        return self.sheet.counts, self.sheet.scores, self.sheet.is_complete, self.book.game.totals

    def do(self, event, true=True):
        before = self.scores
        entry = self.book.record(self.key, event, "Host")
        self.history.append((entry, before))
        if not true:
            self.untrue.add(entry)

    def true_center(self):
        """Each scoring card goes to its deck's player, unless the host gave it away."""
        return Counter(play.player if play.given else OWNERS[play.id] for play in self.sheet.plays if play.counts)

    # The camera

    @initialize(sees=st.sampled_from(SIGHTS))
    def play_is_watched(self, sees):
        self.camera_reports(sees)
        self.book.record(self.key, events.CountsEntered(left=dict.fromkeys(PLAYERS, 2)), "Host")

    @precondition(lambda self: not self.sheet.over)
    @rule(sees=st.sampled_from(SIGHTS))
    def camera_reports(self, sees):
        report = {
            "arms": watched(*PILES, guessed=GUESSED),
            "own piles": clearly(watched(*PILES)),
            "in place": watched(*PILES, guessed=GUESSED, tally=in_place(*PILES)),
            "gathered": watched(*PILES, guessed=GUESSED, tally=tally_of(*map("".join, HALVES))),
            "one short": watched(*PILES, guessed=GUESSED, tally=tally_of("".join(PILES)[1:])),
            "glare": watched(*PILES, tally=tally_of(or_else(spread_of("N" + "".join(PILES)[1:]), "".join(PILES)))),
            "two rows": watched(*PILES, guessed=GUESSED, tally=tally_of(*ROWS[1:3])),
            "a wrong trace": clearly(watched("N" + PILES[0][1:], *PILES[1:], tally=tally_of(*ROWS))),
        }[sees]
        self.book.observe(self.key, report)
        self.history.clear()
        self.untrue |= {entry.id for entry in self.sheet.log.entries if entry.event.kind == "spread_corrected"}

    # People

    @rule(spreads=st.sampled_from(PHOTOS))
    def photo(self, spreads):
        self.photos += 1
        self.do(photo_of(f"{self.photos}.jpg", *spreads))

    @precondition(lambda self: self.sheet.outcome.spreads)
    @rule(data=st.data())
    def photo_in_place_of_a_spread(self, data):
        old = data.draw(st.sampled_from(self.sheet.outcome.spreads)).shown
        self.photos += 1
        self.do(photo_of(f"{self.photos}.jpg", replace(old.spread, id=1), replaces=(old.photo, old.spread.id)))

    @precondition(lambda self: self.sheet.outcome.spreads)
    @rule(data=st.data(), fix=st.sampled_from(["give", "add", "remove", "confirm", "discard"]), player=players)
    def correct(self, data, fix, player):
        counted = data.draw(st.sampled_from(self.sheet.outcome.spreads)).shown
        if counted.spread.cards:
            after = corrected(counted, fix, 0, player)
            spread = StoredSpread.of(after.spread)
            event = events.SpreadCorrected(photo=counted.photo, spread=spread, confirmed=after.confirmed)
            self.do(event, true=fix == "discard")

    @precondition(lambda self: self.sheet.outcome.spreads)
    @rule(event=st.sampled_from([events.EstimateChosen(), events.PhotosChosen()]))
    def set_aside(self, event):
        self.do(event)

    @rule(play=plays)
    def void(self, play):
        self.do(events.CardVoided(play=play))

    @rule(play=plays, player=players)
    def give(self, play, player):
        self.do(events.CardGiven(play=play, player=player), true=player == OWNERS[play])

    @rule(play=plays)
    def uphold_a_foul(self, play):
        self.do(events.FoulUpheld(play=play))

    @rule(player=players)
    def add_a_card(self, player):
        self.do(events.CardAdded(pile=4, card="2S", player=player, t=15.5), true=False)

    @rule(t=st.sampled_from([18.5, 19.5, 21.0]))
    def move_the_call(self, t):
        self.do(events.CallMoved(t=t))

    @rule(player=players, error=st.sampled_from([0, 0, 0, 1, -1]))
    def own_number(self, player, error):
        self.do(events.CountsEntered(center={player: max(0, self.true_center()[player] + error)}), true=not error)

    @rule(errors=st.sampled_from([(0, 0, 0, 0), (0, -1, 0, 1), (1, 0, 0, 0)]))
    def everyone_gives_a_number(self, errors):
        numbers = {name: max(0, self.true_center()[name] + error) for name, error in zip(PLAYERS, errors, strict=True)}
        self.do(events.CountsEntered(center=numbers), true=not any(errors))

    @precondition(lambda self: not self.sheet.accepted)
    @rule(player=players)
    def call(self, player):
        self.do(events.NertsCalled(player=player))

    @precondition(lambda self: self.sheet.phase == "counting" and not self.sheet.over)
    @rule(player=players, camera_follows=st.booleans())
    def resume(self, player, camera_follows):
        was_counting = self.sheet.log.report.phase == "counting"
        self.do(events.FalseCall(player=player))
        assert not self.sheet.outcome.spreads
        if camera_follows and was_counting:
            self.book.observe(self.key, replace(self.sheet.log.report, phase="playing", ended=None, tally=None))

    @precondition(lambda self: self.sheet.being_scored)
    @rule()
    def pass_decks(self):
        before = self.scores
        self.book.edit_table(decks_passed, "Host")
        assert self.scores == before
        self.history = [(self.book.game.record[-1].id, before)]

    @precondition(lambda self: not self.sheet.accepted)
    @rule(by_camera=st.booleans())
    def next_round(self, by_camera):
        if by_camera:
            self.book.next_round(self.key, "Camera")
        else:
            self.book.accept(self.key, "Host")
        self.history.clear()

    @precondition(lambda self: self.sheet.records_itself)
    @rule()
    def record_by_itself_and_undo(self):
        before = self.scores
        self.book.accept(self.key, "Camera")
        assert self.book.game.results[self.key].scores == before[1]
        self.book.undo(self.sheet.record[-1].id, "Host")
        assert (self.scores, self.book.game.open_key, self.sheet.records_itself) == (before, self.key, False)
        self.history.clear()

    @precondition(lambda self: any(asked.about == "center" for asked in self.sheet.questions))
    @rule()
    def answer_a_question(self):
        name = next(asked.player for asked in self.sheet.questions if asked.about == "center")
        self.do(events.CountsEntered(center={name: self.true_center()[name]}, confirmed=True))
        assert self.sheet.outcome.center[name].sure

    @rule()
    def restart(self):
        before = self.scores
        self.book.close()
        self.book = Scorebook(self.folder / "data")
        assert self.scores == before

    @precondition(lambda self: self.history)
    @rule()
    def undo_the_last(self):
        entry, before = self.history.pop()
        self.book.undo(entry, "Host")
        assert self.scores == before

    @precondition(lambda self: len(self.history) > 1)
    @rule(data=st.data())
    def undo_an_earlier_one(self, data):
        self.book.undo(data.draw(st.sampled_from(self.history[:-1]))[0], "Host")
        self.history.clear()

    # What always holds

    @invariant()
    def no_number_is_sure_and_wrong_unless_somebody_said_something_untrue(self):
        sheet, truth = self.sheet, self.true_center()
        typed_rightly = all(number == truth[name] for name, number in sheet.said.center.items())
        if typed_rightly and not self.untrue & {entry.id for entry in sheet.log.standing}:
            assert all(number.value == truth[name] for name, number in sheet.outcome.center.items() if number.sure)

    @invariant()
    def the_game_takes_no_unsure_score_for_a_sure_one(self):
        if result := self.sheet.result:
            assert set(result.unsure) == {name for name in PLAYERS if not self.sheet.is_sure(name)}
            assert result.accepted or all(result.scores[name] is None for name in result.unsure)

    @invariant()
    def the_game_has_the_rounds_latest_result(self):
        assert self.book.game.results.get(self.key) == self.sheet.result


TestEvening = pytest.mark.slow(Evening.TestCase)
TestEvening.settings = settings(
    max_examples=int(os.environ.get("EXAMPLES", 40)),
    stateful_step_count=25,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],  # shrinking takes minutes, and 25 steps can be read as they are
)
