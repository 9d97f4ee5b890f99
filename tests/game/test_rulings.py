"""Rounds as the camera reports them, and what rulings and house rules make of them."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.game import events
from referee.game.observations import applied, difference
from referee.store.people import rename_at_the_table
from referee.tracking.report import RoundReport
from tests.game.builders import correction_to, left_of, photo_of, report_of, table_of, tally_of


@pytest.fixture
def watch(book):
    def watch(report, **rules):
        book.set_table(table_of(**rules), "Host")
        book.observe(book.game.open_key, report)

    return watch


def center(book):
    return tuple(each.center for each in book.sheet(1).counts.values())


def rule(book, event):
    return book.record(1, event, "Host")


@pytest.mark.parametrize(
    ("pile", "rules", "counts"),
    [
        ("AS:N 2S:S 2S:N-", {}, (1, 1)),
        ("AS:N 2S:S 2S:N", {}, (1, 1)),
        ("AS:N 2S:S 2S:N", {"race": "both_stay"}, (2, 1)),
        ("AS:N 5H:S 2S:N", {}, (2, 1)),
        ("AS:N 5H:S 2S:N", {"buried_foul": "void_card"}, (2, 0)),
        ("AS:N 5H:S 2S:N", {"buried_foul": "void_above"}, (1, 0)),
        ("AS:N 5H:S- 2S:N", {"buried_foul": "void_above"}, (2, 0)),
    ],
)
def test_which_cards_score(book, watch, pile, rules, counts):
    watch(report_of(pile), **rules)
    assert center(book) == counts
    assert set(book.sheet().sources.values()) == {"estimated"}


def test_a_foul_costs_its_penalty_until_it_is_dismissed(book, watch):
    watch(report_of("AS:N 5H:S-"), foul_penalty=5)
    book.accept(1, "Host", events.CountsEntered(left={"North": 0, "South": 0}))
    assert book.game.totals["South"] == -5
    ruling = rule(book, events.FoulDismissed(play=2, clip=(1, 3)))
    assert book.game.totals["South"] == 0
    book.undo(ruling, "Host")
    assert book.game.totals["South"] == -5
    dismissal, undoing = book.sheet(1).record[-2:]
    assert (dismissal.text, dismissal.clip, dismissal.undone) == ("decided that 5♥ was no foul", (1, 3), True)
    assert undoing.text == "undid “decided that 5♥ was no foul”"
    with pytest.raises(RefereeError, match="already has been"):
        book.undo(ruling, "Host")


def test_a_ruling_outranks_later_readings_even_one_that_drops_the_play(book, watch):
    watch(report_of("AS:N 2S:N"))
    rule(book, events.CardGiven(play=2, player="South"))
    watch(report_of("AS:N 2S:?"))
    assert center(book) == (1, 1)
    watch(report_of("AS:N"))
    assert center(book) == (1, 1)


def test_a_play_that_is_revised_away_is_gone(book, watch):
    watch(report_of("AS:N 2S:N"))
    watch(report_of("AS:N"))
    assert [play.card for play in book.sheet().plays] == ["AS"]


def test_correcting_a_card_clears_it_and_the_card_above(book, watch):
    watch(report_of("AS:N 2C:S 3S:N"))
    assert [play.verdict for play in book.sheet().plays] == ["legal", "illegal", "illegal"]
    rule(book, events.CardCorrected(play=2, card="2s"))
    assert [play.verdict for play in book.sheet().plays] == ["legal"] * 3
    assert book.sheet().piles[0].cards == ("AS", "2S", "3S")


def test_adding_the_missing_card_and_voiding_it_again(book, watch):
    watch(report_of("AS:N 3S:N"))
    added = rule(book, events.CardAdded(pile=1, card="2S", player="South", t=1.5))
    assert (book.sheet().piles[0].cards, center(book)) == (("AS", "2S", "3S"), (2, 1))
    assert not any(play.is_foul for play in book.sheet().plays)
    rule(book, events.CardVoided(play=-added))
    assert center(book) == (2, 0)


@pytest.mark.parametrize("verdict", ["unseen", "legal"])
@pytest.mark.parametrize("t", [1.5, 9])
def test_an_added_card_counts_once_when_the_camera_reports_it_too(book, watch, verdict, t):
    watch(report_of("AS:N"))
    added = rule(book, events.CardAdded(pile=1, card="2S", player="South", t=t))
    report = report_of("AS:N 2S:N 3S:N")
    watch(replace(report, plays=(report.plays[0], replace(report.plays[1], verdict=verdict), report.plays[2])))
    assert (book.sheet().piles[0].cards, center(book)) == (("AS", "2S", "3S"), (2, 1))
    book.undo(added, "Host")
    assert center(book) == (3, 0)


def test_a_card_that_was_ruled_on_counts_once_when_the_camera_renumbers_it(book, watch):
    watch(report := report_of("AS:N 2S:N"))
    rule(book, events.CardGiven(play=2, player="South"))
    watch(replace(report, plays=(report.plays[0], replace(report.plays[1], id=7))))
    assert center(book) == (1, 1)


def test_a_copy_added_beneath_a_seen_card_wins_the_race(book, watch):
    watch(report_of("AS:N 2S:N"))
    rule(book, events.CardAdded(pile=1, card="2S", player="South", t=1.5))
    assert ([play.verdict for play in book.sheet().plays], center(book)) == (["legal", "legal", "race"], (1, 1))


@pytest.mark.parametrize(("in_air", "counts"), [(False, (1, 1)), (True, (2, 1))])
def test_moving_the_call_makes_plays_late(book, watch, in_air, counts):
    watch(report_of("AS:N 2S:S 3S:N 4S:S", phase="counting", ended=5.0), card_in_air_counts=in_air)
    rule(book, events.CallMoved(t=2.8))
    assert [play.late for play in book.sheet().plays] == [False, False, True, True]
    assert (center(book), book.sheet().piles[0].cards) == (counts, ("AS", "2S"))


def test_a_false_call_resumes_the_same_round(book, watch):
    watch(report_of("AS:N"), false_call_penalty=10)
    rule(book, events.NertsCalled(player="North"))
    rule(book, events.CountsEntered(left={"South": 4}))
    assert book.sheet().phase == "counting"
    rule(book, events.FalseCall(player="North"))
    assert (book.sheet().phase, book.sheet().scores) == ("playing", {"North": None, "South": None})
    rule(book, events.CountsEntered(left={"North": 1}))
    assert book.sheet().scores["North"] == 1 - 2 - 10


def test_the_count_replaces_the_estimate_and_typing_replaces_both(book, watch):
    watch(report_of("AS:N 2S:N 3S:?", phase="counting", tally=tally_of("NSS")))
    assert (center(book), book.sheet().sources) == ((1, 2), {"North": "counted", "South": "counted"})
    rule(book, events.CountsEntered(center={"North": 7}))
    assert (center(book)[0], book.sheet().sources["North"]) == (7, "typed")
    rule(book, events.CountsEntered(center={"North": None}))
    assert center(book) == (1, 2)


def test_a_corrected_spread_survives_a_recount(book, watch):
    watch(report_of("AS:N 2S:N 3S:S", phase="counting", tally=tally_of("N?")))
    assert not book.sheet().outcome.center_sure
    rule(book, correction_to("NNS"))
    watch(report_of("AS:N 2S:N 3S:S", phase="counting", tally=tally_of("SS")))
    assert (center(book), book.sheet().outcome.center_sure) == ((2, 1), True)


@pytest.mark.parametrize("backs", ["NSN", "NN"])
def test_a_void_card_comes_off_the_count_once_whether_or_not_it_was_taken_out(book, watch, backs):
    watch(report_of("AS:N 5H:S 2S:N", phase="counting", tally=tally_of(backs)), buried_foul="void_card")
    assert center(book) == (2, 0)


def test_photos_are_added_up_and_each_counts_once(book, watch):
    watch(RoundReport())
    rule(book, photo_of("a.jpg", "NNS"))
    second = rule(book, photo_of("b.jpg", "SNS"))
    with pytest.raises(RefereeError, match="already in"):
        rule(book, photo_of("a.jpg", "NNS"))
    assert center(book) == (3, 3)
    book.undo(second, "Host")
    assert center(book) == (2, 1)


def test_the_king_bonus_goes_to_whoever_finished_the_pile(book, watch):
    ranks = "A 2 3 4 5 6 7 8 9 10 J Q"
    watch(
        report_of(" ".join(f"{rank}H:N" for rank in ranks.split()) + " KH:S", "AS:N KS:N-", phase="counting"),
        king_bonus=5,
    )
    rule(book, events.CountsEntered(center={"North": 13, "South": 1}, left={"North": 0, "South": 0}))
    assert book.sheet().scores == {"North": 13, "South": 6}


def test_with_photos_alone_the_king_is_the_bottom_card_of_thirteen(book, watch):
    watch(RoundReport(), king_bonus=5)
    rule(book, photo_of("a.jpg", "N" * 12 + "S", "NNN"))
    assert [each.kings for each in book.sheet().counts.values()] == [0, 1]


def test_the_camera_has_no_say_once_a_round_is_accepted(book, watch):
    key = book.game.open_key
    watch(report_of("AS:N"))
    book.accept(1, "Host")
    book.observe(key, report_of("AS:N 2S:N"))
    assert center(book) == (1, 0)


def test_a_camera_that_is_behind_finishes_a_round_that_play_has_moved_on_from(book, watch):
    key = book.game.open_key
    watch(report_of("AS:N"))
    book.next_round(key, "Host")
    book.observe(key, report_of("AS:N 2S:N"))
    assert (book.game.rounds[0].result.hands["North"].center, book.sheet().plays) == (2, ())


def test_a_hand_passing_over_a_pile_is_not_logged():
    report = report_of("AS:N")
    hidden = replace(report, piles=(replace(report.piles[0], state="hidden", x=0.101),), notices=("a head",))
    assert difference(report, hidden) is None


def with_chances(sure, **details):
    report = report_of(
        "AS:N", left={"North": replace(left_of(North=2)["North"], chances=(1e-9, 1 - sure, sure))}, **details
    )
    play = replace(report.plays[0], chance=sure, owners={"North": sure, "South": 1 - sure})
    return replace(report, plays=(play,), piles=(replace(report.piles[0], unseen=(sure, 1 - sure)),))


def test_chances_that_creep_are_logged_seldom_in_play_and_closely_at_the_end(book, watch):
    watch(with_chances(0.5))
    before = book.version
    for step in range(500):
        book.observe(book.game.open_key, with_chances(0.5 + step / 1001))
    assert book.version - before <= 5
    watch(with_chances(0.99912345, phase="counting"))
    rename_at_the_table(book, "North", "Nora", "Host")
    report = book.sheet().log.report
    assert (report.plays[0].chance, report.plays[0].owners) == (0.9991, {"Nora": 0.9991, "South": 0.0009})
    assert (report.piles[0].unseen, report.left["Nora"].chances) == ((0.9991, 0.0009), (0, 0.0009, 0.9991))


piles = st.lists(st.sampled_from(["AS:N", "2S:S", "2S:N-", "3S:?", "9D:S"]), min_size=1, max_size=4).map(" ".join)
tallies = st.none() | st.lists(st.text("NS?", min_size=1, max_size=3), max_size=2).map(lambda s: tally_of(*s))
reports = st.builds(lambda piles, tally: report_of(*piles, tally=tally), st.lists(piles, max_size=3), tallies)


@given(st.lists(reports, max_size=5))
def test_logged_differences_rebuild_any_run_of_reports(run):
    rebuilt = RoundReport()
    for report in run:
        if change := difference(rebuilt, report):
            rebuilt = applied(rebuilt, events.EVENTS.validate_json(change.model_dump_json()))
        assert rebuilt == report
