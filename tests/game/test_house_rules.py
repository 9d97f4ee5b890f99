"""The rules for false starts, cards taken back and mixed ages."""

from dataclasses import replace

import pytest

from referee.game import events
from referee.rules.house import HouseRules
from referee.rules.presets import for_game, preset_of, presets
from referee.server.formats.export import game_csv
from referee.store.scorebook import Scorebook
from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.importing import import_file
from tests.game.builders import report_of, table_of

EARLY = report_of("AS:N 2S:S 3S:S")  # they land at 1, 2 and 3 s


def fouls_in(book, report, *given, **rules):
    book.adopt(table_of(**rules), "Host")
    book.observe(book.game.open_key, report)
    for event in given:
        book.record(1, event, "Host")
    return [play.card for play in book.sheet().plays if play.is_foul]


def play_rounds(book, *scores, **rules):
    book.adopt(table_of(**rules), "Host")
    for north, south in scores:
        book.accept(None, "Host", events.CountsEntered(net={"North": north, "South": south}))


def test_neither_is_a_foul_by_default(book):
    assert fouls_in(book, report_of("AS:N 2S:S-"), events.CountedIn(ready=0, go=1.5)) == []


@pytest.mark.parametrize(
    ("ready", "go", "fouls"), [(0, 0.9, []), (0, 1.5, ["AS"]), (0, 2.5, ["AS", "2S"]), (9, 12, [])]
)
def test_a_card_before_go_is_a_false_start_unless_the_round_began_without_it(book, ready, go, fouls):
    assert fouls_in(book, EARLY, events.CountedIn(ready=ready, go=go), false_start_is_foul=True) == fouls


def test_a_false_start_costs_the_penalty_and_leaves_its_pile_sound(book):
    rules = {"false_start_is_foul": True, "foul_penalty": 5, "buried_foul": "void_above"}
    assert fouls_in(book, EARLY, events.CountedIn(ready=0, go=1.5), **rules) == ["AS"]
    assert book.sheet().has_fouls_to_check
    for ruling, fouls in ((events.FoulUpheld, 1), (events.FoulDismissed, 0), (events.FoulUpheld, 1)):
        book.record(1, ruling(play=1), "Host")
        sheet = book.sheet()
        assert (sheet.counts["North"].fouls, sheet.has_fouls_to_check) == (fouls, False)
        assert sheet.estimate == {"North": 1, "South": 2}


@pytest.mark.parametrize(
    ("piles", "fouls"),
    [
        (["AS:N 2S:S-"], ["2S"]),
        (["AS:N 2S:S 2S:N-"], []),  # the loser of a race
        (["AS:N 2S:S- 2S:N"], []),  # the same, seen the other way round
        (["AS:N-", "AS:N"], []),  # moved to make room
        (["AS:N 7H:N- 2S:S-"], ["7H"]),  # lifted to get at a wrong card
    ],
)
def test_taking_a_card_back_is_a_foul_only_without_a_fair_reason(book, piles, fouls):
    assert fouls_in(book, report_of(*piles), taking_back_is_foul=True) == fouls


@pytest.mark.parametrize("detail", [{"chance": 0.7}, {"late": True}])
def test_a_card_that_was_late_or_may_only_have_hovered_can_be_taken_back(book, detail):
    report = report_of("AS:N 2S:S-")
    report = replace(report, plays=(report.plays[0], replace(report.plays[1], **detail)))
    assert fouls_in(book, report, taking_back_is_foul=True) == []


def test_a_total_stops_at_zero_and_climbs_from_there(book, tmp_path):
    play_rounds(book, (5, -8), (-9, 6), (3, -2), totals_stop_at_zero=True)
    assert [list(played.totals.values()) for played in book.game.rounds] == [[5, 0], [0, 6], [3, 4]]
    book.adjust("South", -10, "a bet", "Host")
    assert book.game.totals == {"North": 3, "South": 0}

    (exported := tmp_path / "game.csv").write_bytes(game_csv(book.game))
    with Scorebook(tmp_path / "other") as other:
        import_file(other, exported, ImportChoices({}), add=True, name="game.csv")
        assert [game.totals for game in other.games() if game.rounds] == [book.game.totals]


def test_a_pile_shrinks_after_each_negative_round_down_to_one_card(book):
    play_rounds(book, (2, -1), (0, -1), (-1, -1), negative_round_shrinks_pile=True, nerts_pile=3)
    game = book.game
    assert [list(game.pile_sizes(n, game.table).values()) for n in (1, 2, 3, 4)] == [[3, 3], [3, 2], [3, 1], [2, 1]]
    assert [player.nerts_pile for player in book.playable(game.table).players] == [2, 1]
    assert book.sheet().log.circumstances.dealt == {"North": 2, "South": 1}


def test_the_national_nertz_association_plays_to_150_with_10_for_calling():
    rules = presets("nerts")["National Nertz Association"]
    assert rules == HouseRules(target=150, caller_bonus=10)
    assert preset_of(boxed := for_game(rules, "ligretto")) is None
    assert (boxed.target, boxed.caller_bonus, boxed.nerts_pile) == (150, 10, 10)
