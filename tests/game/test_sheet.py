"""What a round's numbers are, and whether they are sure, however people mix the ways of counting.

Piles and spreads are written as owners' initials from the top card down.
"""

from dataclasses import replace

import pytest

from referee.game import events
from referee.game.stored import StoredSpread
from referee.rules.seating import decks_passed, with_player_changed
from referee.scoring.corrections import corrected
from referee.store import scorebook
from referee.tracking.report import RoundReport, WorkFoul
from tests.game.builders import (
    clearly,
    in_place,
    left_of,
    photo_of,
    report_of,
    table_of,
    tally_of,
    watched,
    with_decks,
)

FIRST = ("SNWESWENWSS", "SEEWWSN", "WSSN", "WWSENNEEN", "WEWS", "ESENN", "WEN", "EWNNSNESW")
SECOND = ("NWEN",)
PILES = (*FIRST, *SECOND)
NAMES = ("North", "East", "South", "West")
TRUTH = (15, 14, 13, 14)
LEFT = {"North": 0, "East": 7, "South": 4, "West": 2}
GUESSED = ("SNWESW?NWSS", "SEEWWNN", "WSEE", *PILES[3:])  # one owner unseen, and three wrong


class Round:
    """The first round of a game, with the host's taps as methods."""

    def __init__(self, book):
        self.book = book

    def see(self, report):
        self.book.observe(self.book.game.open_key, report)

    def do(self, event):
        return self.book.record(1, event, "Host")

    def undo(self, entry):
        self.book.undo(entry, "Host")

    def enter(self, **center):
        return self.do(events.CountsEntered(center=center))

    def fix(self, photo, number, *how):
        counted = next(one for one in self.spreads if (one.photo, one.spread.id) == (photo, number))
        after = corrected(counted, *how)
        spread = StoredSpread.of(after.spread)
        return self.do(events.SpreadCorrected(photo=photo, spread=spread, confirmed=after.confirmed))

    @property
    def sheet(self):
        return self.book.sheet(1)

    @property
    def tally(self):
        return tuple(each.center for each in self.sheet.counts.values()), self.sheet.outcome.center_sure

    @property
    def spreads(self):
        return [used.shown for used in self.sheet.outcome.spreads]


@pytest.fixture
def played(book, tmp_path):
    book.adopt(with_decks(table_of(*NAMES), tmp_path), "Host")
    return Round(book)


def counted_in_place():
    return watched(*PILES, guessed=GUESSED, tally=in_place(*PILES))


def counted_gathered():
    return watched(*PILES, guessed=GUESSED, tally=tally_of("".join(FIRST), "".join(SECOND)))


# Photos


def test_two_photos_add_up(played):
    played.do(photo_of("1", *FIRST))
    played.do(photo_of("2", *SECOND))
    assert played.tally == (TRUTH, True)


def test_four_stacks_are_not_sure_until_each_has_its_number(played):
    played.do(photo_of("1", *"NESW"))
    for number, height in enumerate(TRUTH, start=1):
        assert not played.tally[1]
        played.fix("1", number, "stack", height)
    assert played.tally[0] == TRUTH


def test_undoing_the_original_of_a_retaken_photo_makes_the_count_sure(played):
    played.do(photo_of("1", *FIRST))
    original = played.do(photo_of("2", *SECOND))
    played.do(photo_of("3", *SECOND))
    assert not played.tally[1]
    played.undo(original)
    assert played.tally == (TRUTH, True)


def test_the_host_can_say_that_two_like_photos_differ(played):
    played.do(photo_of("1", "NWESNW"))
    played.do(photo_of("2", "NWESNW"))
    played.do(events.PhotosDiffer(photo="2", from_all=True))
    assert played.tally[0] == (4, 2, 2, 4)


@pytest.mark.parametrize("first", [None, "1"], ids=["the camera's", "a photo's"])
def test_a_new_photo_of_a_spread_replaces_the_old_until_it_is_undone(played, first):
    misread = (PILES[0][:6], *PILES[1:])
    played.see(watched(*PILES, guessed=GUESSED, tally=None if first else tally_of(*misread)))
    if first:
        played.do(photo_of(first, *misread))
    before, spreads = played.tally, played.spreads
    again = played.do(photo_of("2", PILES[0], replaces=(first, 1)))
    assert (before[1], played.tally, len(played.spreads)) == (False, (TRUTH, True), len(PILES))
    played.undo(again)
    assert (played.tally, played.spreads) == (before, spreads)


def test_decks_passed_between_two_photos_change_hands_with_the_next_round(played, book):
    decks = book.game.table
    played.do(photo_of("1", *FIRST))
    book.edit_table(decks_passed, "Host")
    assert played.sheet.table == decks
    played.do(photo_of("2", *SECOND))
    assert played.tally == (TRUTH, True)
    book.accept(1, "Host")
    assert book.sheet().table == decks_passed(decks)
    played.undo(book.game.record[-1].id)
    assert book.sheet().table == book.game.table == decks


def test_undoing_a_pass_gives_cards_already_counted_back_to_their_players(played, book):
    book.edit_table(decks_passed, "Host")
    played.do(photo_of("1", "EESWN"))
    played.undo(book.game.record[-1].id)
    assert played.tally[0] == (2, 1, 1, 1)


def test_a_pass_that_came_before_the_round_after_all_is_applied_and_can_be_undone(played, book):
    played.do(photo_of("1", "NNESW"))
    book.edit_table(decks_passed, "Host")
    book.apply_table_now(played.sheet.key, "Host")
    assert played.tally[0] == (1, 2, 1, 1)
    played.undo(book.game.record[-1].id)
    assert played.tally[0] == (2, 1, 1, 1)


def test_undoing_the_pass_that_brought_the_decks_right_round_changes_no_score(played, book):
    played.do(photo_of("1", "NNESW"))
    for _ in NAMES:
        book.edit_table(decks_passed, "Host")
    played.undo(book.game.record[-1].id)
    assert played.tally[0] == (2, 1, 1, 1)


def test_someone_who_leaves_during_the_count_keeps_that_round(played, book):
    played.do(photo_of("1", *PILES))
    book.edit_table(lambda table: table.model_copy(update={"players": table.players[:3]}), "Host")
    book.accept(1, "Host", events.CountsEntered(left=dict.fromkeys(NAMES, 0)))
    assert (tuple(book.game.totals.values()), book.sheet().table.names) == (TRUTH, NAMES[:3])


@pytest.fixture
def king_bonus(played, book):
    book.edit_table(lambda table: table.model_copy(update={"rules": table_of(king_bonus=5).rules}), "Host")


def test_a_bonus_that_hangs_on_an_arm_is_asked_about(played, king_bonus):
    played.see(watched("NESWNESWNESWS", guessed=["NESWNESWNESWN"]))
    played.do(events.CountsEntered(center={"North": 3, "East": 3, "South": 4, "West": 3}, left=LEFT, confirmed=True))
    assert {asked.about for asked in played.sheet.questions} == {"kings"}
    played.do(events.CountsEntered(kings={"North": 0, "East": 0, "South": 1, "West": 0}))
    assert (played.sheet.is_complete, played.sheet.scores["South"]) == (True, 4 - 8 + 5)


def test_a_count_that_an_earlier_release_set_aside_stays_aside(played):
    played.see(watched(*PILES, guessed=GUESSED, tally=tally_of("NNE")))
    played.do(photo_of("1", *SECOND))
    played.do(events.PhotosChosen())
    assert {each.photo for each in played.spreads} == {"1"}
    played.do(events.EstimateChosen())
    assert (played.spreads, played.sheet.photos) == ([], {})


# People's own numbers


def test_a_number_against_the_backs_stands_but_is_asked_about_once(played):
    played.see(counted_in_place())
    played.enter(North=25)
    assert (played.tally, played.sheet.outcome.center["North"].options[0]) == (((25, 14, 13, 14), False), 15)
    played.do(events.CountsEntered(center={"North": 25}, confirmed=True))
    assert played.tally == ((25, 14, 13, 14), True)
    played.enter(North=26)
    assert not played.tally[1]


def test_a_correction_to_a_recorded_round_is_not_asked_about(played, book):
    played.see(counted_in_place())
    book.accept(1, "Host", events.CountsEntered(left=LEFT))
    played.enter(North=25)
    assert (book.game.totals["North"], book.game.unsettled) == (25, [])


# Rulings


@pytest.mark.parametrize("lose", [events.CardVoided(play=56), events.CallMoved(t=55.5)], ids=["void", "late"])
def test_a_lost_card_stays_lost_when_a_missed_one_is_added(played, lose):
    played.see(counted_in_place())
    played.do(lose)
    assert played.tally == ((14, 14, 13, 14), True)
    played.do(events.CardAdded(pile=7, card="4H", player="West", t=43.5))
    played.fix(None, 7, "add", 0, "West")
    assert played.tally == ((14, 14, 13, 15), True)


def test_a_photo_of_each_pile_says_whose_each_card_was(played):
    played.see(watched(*PILES, guessed=GUESSED))
    played.do(photo_of("1", *PILES))
    assert [play.player[0] for play in played.sheet.plays[:18]] == list(PILES[0] + PILES[1])
    played.do(events.CardVoided(play=17))
    assert played.tally[0] == (15, 14, 12, 14)


def test_giving_a_card_moves_its_point_or_says_why_it_may_not(played):
    played.see(counted_gathered())
    played.do(events.CardGiven(play=1, player="West"))
    assert "cards were counted" in played.sheet.record[-1].note
    played.see(counted_in_place())
    assert (played.tally, played.sheet.record[-1].note) == (((15, 14, 12, 15), True), "")


@pytest.mark.parametrize(("rule", "center"), [("count_all", (14, 14, 13, 14)), ("void_card", (14, 14, 13, 13))])
def test_backs_that_are_one_short_prove_a_skipped_rank(played, book, rule, center):
    book.edit_table(lambda table: table.model_copy(update={"rules": table_of(buried_foul=rule).rules}), "Host")
    report = watched(*PILES, tally=in_place(PILES[0].replace("N", "", 1), *PILES[1:]))
    inferred = replace(report.plays[1], verdict="unseen", player=None, chance=0.6)
    played.see(replace(report, plays=(report.plays[0], inferred, *report.plays[2:])))
    assert [(play.card, play.verdict) for play in played.sheet.plays[:3]] == [
        ("AC", "legal"),
        ("3C", "illegal"),
        ("4C", "legal"),
    ]
    assert played.tally == (center, True)


@pytest.mark.parametrize("backs", [in_place(*PILES), tally_of(*("N" * 15, "E" * 14, "S" * 13, "W" * 14))])
def test_overturning_a_race_moves_a_point_though_the_lower_cards_player_was_not_seen(played, backs):
    report = clearly(watched(*PILES, guessed=("SN?ESWENWSS", *PILES[1:]), tally=backs))
    loser = replace(report.plays[2], id=99, t=3.1, player="South", verdict="race", withdrawn=True)
    played.see(replace(report, plays=(*report.plays, loser)))
    played.do(events.CardGiven(play=3, player="South"))
    assert played.tally[0] == (15, 14, 14, 13)


@pytest.mark.parametrize("copy", [2, 3], ids=["the lower card", "the losing card"])
@pytest.mark.parametrize("backs", [None, "WN"], ids=["estimated", "counted"])
def test_giving_a_raced_card_to_the_loser_overturns_the_race(played, copy, backs):
    played.see(report_of("AS:W 2S:N 2S:S-", tally=backs and tally_of(backs)))
    played.do(events.CardGiven(play=copy, player="South"))
    assert played.tally[0] == (0, 0, 1, 1)
    assert [play.player for play in played.sheet.plays if play.verdict == "race"] == ["North"]
    assert played.sheet.record[-1].text == "decided that South won the race for 2♠"


# False calls


def test_undoing_resume_brings_the_count_back_though_the_camera_has_dropped_it(played):
    played.see(counted_in_place())
    resumed = played.do(events.FalseCall())
    assert (played.sheet.phase, played.spreads) == ("playing", [])
    played.see(watched(*PILES, guessed=GUESSED, phase="playing", ended=None))
    played.undo(resumed)
    assert (played.sheet.phase, played.tally) == ("counting", (TRUTH, True))
    played.see(watched(*PILES, guessed=GUESSED))
    assert played.tally == (TRUTH, True)


def test_photos_from_before_a_false_call_are_not_in_the_next_count(played):
    played.see(RoundReport())
    played.do(events.NertsCalled())
    played.do(photo_of("1", *SECOND))
    played.do(events.FalseCall())
    played.do(events.NertsCalled())
    played.do(photo_of("2", *PILES))
    assert played.tally == (TRUTH, True)


# Watching earns its trust


def play_a_round(book, seen=PILES, typed=TRUTH):
    book.observe(book.game.open_key, clearly(watched(*seen, left=left_of(**LEFT))))
    needed_no_count = book.sheet().is_complete
    book.accept(None, "Host", events.CountsEntered(center=dict(zip(NAMES, typed, strict=True)), left=LEFT))
    return needed_no_count


def test_watching_is_sure_alone_after_two_right_rounds_and_until_it_is_wrong(played, book):
    book.note_camera("a webcam")
    assert [play_a_round(book) for _ in range(3)] == [False, False, True]
    book.new_game(book.game.table, "Host")
    assert play_a_round(book, typed=(14, 15, 13, 14))
    assert (play_a_round(book), book.sheet().log.circumstances.history) == (False, (True, True, True, False, True))


def test_trust_is_not_carried_over_to_another_evening(played, book, monkeypatch):
    book.note_camera("a webcam")
    play_a_round(book), play_a_round(book)
    monkeypatch.setattr(scorebook, "evening_of", lambda at: "a week later")
    book.note_camera("a webcam")
    assert not play_a_round(book)


def test_a_round_that_nothing_checked_earns_no_trust(played, book):
    book.note_camera("a webcam")
    for _ in range(2):
        book.observe(book.game.open_key, clearly(watched(*PILES)))
        book.accept(None, "Host", events.CountsEntered(left=LEFT))
    assert book.sheet().log.circumstances.history == ()


def test_a_correction_of_an_earlier_round_takes_the_trust_back(played, book):
    book.note_camera("a webcam")
    play_a_round(book), play_a_round(book)
    book.record(2, events.CountsEntered(center={"North": 16}), "Host")
    assert not play_a_round(book)


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        (lambda book: book.edit_table(decks_passed, "Host"), True),
        (lambda book: book.note_camera("a phone"), False),
        (lambda book: book.edit_table(lambda t: with_player_changed(t, "East", seat=(0.9, 0.9)), "Host"), False),
    ],
    ids=["decks passed", "another camera", "another seat"],
)
def test_trust_belongs_to_a_set_up(played, book, change, kept):
    book.note_camera("a webcam")
    play_a_round(book), play_a_round(book)
    change(book)
    assert play_a_round(book) == kept


@pytest.mark.parametrize("state", [{"phase": "playing", "ended": None}, {"blind": ((58.0, 70.0),)}])
def test_trusted_watching_is_not_sure_of_a_round_that_it_did_not_see_to_the_end(played, book, state):
    book.note_camera("a webcam")
    play_a_round(book), play_a_round(book)
    book.observe(book.game.open_key, clearly(watched(*PILES, left=left_of(**LEFT), **state)))
    book.record(3, events.NertsCalled(), "Host")
    assert not any(map(book.sheet().is_sure, NAMES))


def test_cards_left_are_not_watched_while_it_is_unknown_who_deals_more(played, book):
    rules = table_of(winner_pile_grows=True).rules
    book.edit_table(lambda table: table.model_copy(update={"rules": rules}), "Host")
    book.observe(book.next_round(book.game.open_key, "Camera"), watched(*PILES, left=left_of(**LEFT)))
    assert book.sheet().outcome.left["East"].value is None
    book.accept(1, "Host", events.CountsEntered(net=dict.fromkeys(NAMES, 0) | {"West": 1}))
    assert (book.sheet().outcome.left["East"].value, book.sheet().log.circumstances.dealt["West"]) == (7, 14)


def test_an_empty_pile_never_ends_the_round(played):
    played.see(watched("NS", phase="playing", ended=None, left=left_of(North=0)))
    assert (played.sheet.phase, played.sheet.likely_caller) == ("playing", None)


@pytest.mark.parametrize(("rule", "points"), [("off", 1), ("shown", 1), ("penalised", -2)])
def test_a_work_foul_costs_points_only_under_the_house_rule_and_until_dismissed(book, rule, points):
    book.adopt(table_of(work_fouls=rule, work_foul_penalty=3), "Host")
    book.observe(book.game.open_key, watched("NS", work_fouls=(WorkFoul(1, 2.0, "North", "9H", "10D", "one colour"),)))
    book.accept(1, "Host", events.CountsEntered(left={"North": 0, "South": 0}))
    assert book.game.totals["North"] == points
    book.record(1, events.WorkFoulDismissed(foul=1), "Host")
    assert book.game.totals["North"] == 1
