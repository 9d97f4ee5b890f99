"""A second import neither loses a round nor doubles one, and the last can be taken back."""

import json

import pytest

from referee.game.events import CountsEntered, Struck
from referee.game.statistics import careers
from referee.server.formats.export import game_csv, game_json
from referee.store.people import rename_person
from referee.store.scorebook import Scorebook
from referee.store.spreadsheets.adding import take_back
from tests.game.builders import table_of
from tests.store.test_spreadsheets import RECORDS, SHEET, games, records


def play(book, **scores):
    book.accept(None, "Host", CountsEntered(net=scores))


def test_a_look_adds_nothing_and_an_import_leaves_tonight_alone(book, bring_in):
    tonight = book.game.id
    assert (bring_in(SHEET, add=False).new_rounds, records(book)) == (4, {})
    bring_in(SHEET)
    assert book.game.id == tonight
    assert [career.games for career in careers(book.games())] == [0, 0, 0]


def test_equal_rows_are_separate_rounds_and_a_sheet_that_has_grown_adds_only_the_rest(book, bring_in):
    row = "2024-03-02,10,5\n"
    assert [bring_in("Date,Ann,Bob\n" + row * rows).new_rounds for rows in (2, 2, 5, 3)] == [2, 0, 3, 0]
    assert (records(book), len(book.games())) == ({"Ann": (5, 50), "Bob": (5, 25)}, 2)


def test_a_sheet_is_known_again_after_a_rename_and_a_correction(book, bring_in):
    bring_in(SHEET)
    rename_person(book, "Ann", "Annie", "Host")
    assert bring_in(SHEET.replace("Ann", "Annie")).new_rounds == 0
    book.reopen(book.games()[1].id)
    book.record(1, CountsEntered(net={"Bob": 20}), "Host")
    assert bring_in(SHEET + "3/23/2024,1,2,,,\n").new_rounds == 1
    assert records(book) == {"Annie": (5, 64), "Bob": (5, 55), "Cat": (1, 14)}


def test_a_deleted_game_can_be_imported_again(book, bring_in):
    bring_in(SHEET)
    book.delete_game(book.games()[1].id, "Host")
    assert (bring_in(SHEET).new_rounds, records(book)) == (1, RECORDS)


@pytest.mark.parametrize("second", ["10,5\n7,7\n", "7,7\n10,5\n", "1,9\n3,4\n8,2\n", "3,4\n"])
def test_two_undated_nights_that_share_a_row_stay_apart(book, bring_in, second):
    bring_in("Ann,Bob\n10,5\n3,4\n20,-6\n")
    assert bring_in("Ann,Bob\n" + second).new_rounds == second.count("\n")
    assert len(games(book)) == 2


@pytest.mark.parametrize("row", range(3))
@pytest.mark.parametrize("day", ["", "2024-03-02"])
def test_a_corrected_row_corrects_its_round(book, bring_in, row, day):
    def sheet(rows):
        return "Date,Ann,Bob\n" + "".join(f"{day},{ann},{bob}\n" for ann, bob in rows)

    rows = [(10, 5), (3, 4), (20, -6)]
    bring_in(sheet(rows))
    rows[row] = (rows[row][0], 11)
    found = bring_in(sheet([*rows, (1, 1)]))
    assert (found.new_rounds, found.corrected, bring_in(sheet(rows)).corrected) == (1, 1, 0)
    (game,) = (game for game in book.games() if game.rounds)
    assert [tuple(played.result.scores.values()) for played in game.rounds] == [*rows, (1, 1)]


def test_a_corrected_final_score_changes_the_winner(book, bring_in):
    sheet = "Date,Ann,Bob\n2024-03-02,104,77\n2024-03-09,62,101\n"
    bring_in(sheet)
    bring_in(sheet.replace("77", "107"))
    assert [winners for _, winners in games(book)] == [["Bob"], ["Bob"]]
    assert all(game.totals_only for game in book.games() if game.rounds)


def test_a_corrected_game_without_a_date_is_asked_about(book, bring_in):
    bring_in("Ann,Bob\n104,77\n62,101\n")
    sheet = "Ann,Bob\n104,78\n62,101\n"
    bring_in(sheet, **{bring_in(sheet, asks=True).choices.question.key: "corrects"})
    assert [totals["Bob"] for totals, _ in games(book)] == [78, 101]


@pytest.mark.parametrize(("answer", "rounds"), [("corrects", [2]), ("adds", [3]), ("new", [2, 2])])
def test_a_row_that_is_wholly_changed_is_asked_about(book, bring_in, answer, rounds):
    bring_in("Date,Ann,Bob\n2024-03-02,10,5\n,3,4\n")
    sheet = "Date,Ann,Bob\n2024-03-02,10,5\n,4,3\n"
    bring_in(sheet, **{bring_in(sheet, asks=True).choices.question.key: answer})
    assert [len(game.rounds) for game in book.games() if game.rounds] == rounds


def test_a_night_is_known_after_sorting_and_after_its_date_was_changed_here_or_there(book, bring_in):
    sheet = "Date,Ann,Bob\n2024-03-02,10,5\n,3,4\n,20,-6\n"
    bring_in(sheet)
    assert bring_in("Date,Ann,Bob\n2024-03-02,20,-6\n,3,4\n,10,5\n").new_rounds == 0
    assert bring_in(sheet.replace("03-02", "03-03"), asks=True).new_rounds == 0
    book.set_date(book.games()[-1].id, 1.6e9, "Host")
    assert bring_in(sheet).new_rounds == 0


@pytest.mark.parametrize("export", [game_csv, lambda game: json.dumps(game_json(game))], ids=["csv", "json"])
def test_a_later_export_of_a_game_with_a_struck_round_comes_back_whole(book, bring_in, tmp_path, export):
    book.adopt(table_of("Ann", "Bob"), "Host")
    with Scorebook(tmp_path / "other") as other:
        for points in (1, 2, 3):
            play(book, Ann=points, Bob=10 * points)
        early = export(book.game)
        bring_in(early, into=other)
        other.reopen(book.game.id)
        for each in (book, other):
            each.record(2, Struck(), "Host")
        play(book, Ann=4, Bob=40)
        assert [bring_in(file, into=other).new_rounds for file in (export(book.game), early)] == [1, 0]
        assert other.game.totals == book.game.totals == {"Ann": 8, "Bob": 80}


@pytest.mark.parametrize("export", [game_csv, lambda game: json.dumps(game_json(game))], ids=["csv", "json"])
def test_a_game_of_final_scores_is_still_one_after_an_export(book, bring_in, tmp_path, export):
    bring_in("Ann,Bob\n104,77\n")
    with Scorebook(tmp_path / "other") as other:
        bring_in(export(book.games()[-1]), into=other)
        assert [(each.name, each.wins, each.rounds) for each in careers(other.games())] == [
            ("Ann", 1, 0),
            ("Bob", 0, 0),
        ]


def test_two_exported_games_with_the_same_scores_are_two_games(book, bring_in, tmp_path):
    with Scorebook(tmp_path / "other") as other:
        for _ in range(2):
            book.new_game(table_of("Ann", "Bob"), "Host")
            play(book, Ann=1, Bob=2)
            assert bring_in(game_csv(book.game), into=other).new_rounds == 1


def test_a_guess_in_an_export_stays_a_guess(book, bring_in):
    bring_in(json.dumps({"rounds": [{"scores": {"Ann": 1, "Bob": 2}, "unsure": ["Bob"]}]}))
    assert book.games()[-1].guessed == {"Bob"}


def test_taking_back_keeps_the_rounds_played_since(book, bring_in):
    bring_in(SHEET)
    book.reopen(book.games()[-1].id)
    play(book, Ann=7, Bob=8)
    take_back(book, "Host")
    assert records(book) == {"Ann": (1, 7), "Bob": (1, 8)}
    assert bring_in(SHEET).new_rounds == 4


def test_taking_back_undoes_what_was_added_to_and_corrected_in_earlier_games(book, bring_in):
    sheet = "Date,Ann,Bob\n2024-03-02,40,5\n,30,24\n"
    bring_in(sheet)
    before = game_json(book.games()[-1])
    bring_in(sheet.replace(",5", ",15") + ",35,3\n")
    assert games(book) == [({"Ann": 105, "Bob": 42}, ["Ann"])]
    take_back(book, "Host")
    assert game_json(book.games()[-1]) == before
    assert (bring_in(sheet).new_rounds, bring_in(sheet).corrected) == (0, 0)
