"""Score sheets as families keep them."""

import io
import json
import re
from datetime import date, datetime, timedelta
from random import Random

import openpyxl
import pytest
from typer.testing import CliRunner

from referee.commands.main import app
from referee.errors import BadFile
from referee.game.statistics import careers
from referee.store.scorebook import Scorebook
from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.importing import import_file

SHEET = """Date,Ann,Bob,Caller,Late night,Cat
3/2/2024,12,-6,Ann,FALSE,
3/2/2024,21,30,Bob,FALSE,
3/9/2024,5,9,Draw,TRUE,
3/16/2024,25,19,Ann,,14
"""
RECORDS = {"Ann": (4, 63), "Bob": (4, 52), "Cat": (1, 14)}
NIGHTS = [date(2024, 3, 2), date(2024, 3, 9), date(2024, 3, 16)]


def records(book):
    return {career.name: (career.rounds, career.points) for career in careers(book.games())}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def with_dates(*dates):
    text = SHEET
    for old, new in zip(("3/2/2024", "3/9/2024", "3/16/2024"), dates, strict=True):
        text = text.replace(old, new)
    return text


def with_column(heading, *cells):
    return "\n".join(f"{line},{cell}" for line, cell in zip(SHEET.splitlines(), (heading, *cells), strict=True))


ALIKE = {
    "as it is": SHEET,
    "from Excel": SHEET.replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode text": SHEET.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": "sep=;\n" + SHEET.replace(",", ";").replace(";12;", ";12,0;"),
    "a title in braces": "{Family Nerts}\n" + SHEET,
    "titles and empty rows": "Family Nerts,,\nKept by,Gran\n\n" + SHEET.replace("\n", "\n,,,,,\n"),
    "an empty first column": "".join(f",{line}\n" for line in SHEET.splitlines()),
    "day first": with_dates("02.03.24", "09.03.24", "16.03.24"),
    "ISO with times": with_dates("2024-03-02 19:05:00", "2024-03-09T20:00:00Z", "2024/3/16"),
    "months in words": with_dates("2-Mar-24", '"Saturday, March 9th, 2024"', "16 March 2024"),
    "serial dates": with_dates("45353", "45360", "45367.8"),
    "a date only when it changes": SHEET.replace("3/2/2024,21", ",21"),
    "brackets and stars": SHEET.replace("-6", "(6)").replace(",30,", ",30*,").replace(",25,", ", +25 ,"),
    "a real minus, and marks for the absent": SHEET.replace("-6", "−6")
    .replace("FALSE,", "FALSE,–")
    .replace("E,\n", "E,NA\n"),
    "totals": SHEET + "Total,63,52,,,14\nAverage,15.75,13,,,14\nWins,1,2,,,0\n",
    "totals with no label": SHEET.replace("3/9/2024", ",33,24,,,\n3/9/2024") + ",63,52,,,14\n",
    "headings repeated": SHEET.replace("3/9/2024", SHEET.splitlines()[0] + "\n3/9/2024"),
    "flags as numbers": SHEET.replace("FALSE", "0").replace("TRUE", "1"),
    "round numbers": with_column("Round #", 1, 2, 1, 1),
    "each row called a game": with_column("Game", 1, 2, 3, 4),
    "a sum of the row": with_column("Everyone", 6, 51, 14, 58),
    "a running total": with_column("Ann so far", 12, 33, 38, 63),
    "a difference": with_column("A-B", 18, -9, -4, 6),
    "headings run together": with_column("AnnTotal", 12, 33, 5, 25),
    "scientific notation": SHEET.replace(",12,", ",1.20E+01,").replace(",21,", ",2.1e1,"),
    "totals off to the side": with_column(",,", ",Total,115", ",Average,14.4", ",Best,30", ",,"),
    "notes before the scores": "Date,Notes,Ann,Bob,Cat\n3/2/2024,best night ever,12,-6\n3/2/2024,Mark 2 came,21,30\n"
    "3/9/2024,low scores,5,9\n3/16/2024,,25,19,14\n3/16/2024,Total,63,52,14",
    "empty check boxes to the end": SHEET + ",,,,FALSE,\n" * 20,
    "notes": with_column("Notes", "total blowout", "", 100, '"two\nlines"'),
    "a block a night": "2 March 2024\nAnn,Bob\n12,-6\n21,30\n\n9 March 2024\nBob,ann\n9,5\n"
    "\n16 March 2024\nAnn,Bob,Cat\n25,19,14\n",
    "dates between the rounds": "Round,Ann,Bob,Cat\n3/2/2024\n1,12,-6\n2,21,30\n3/9/2024\n1,5,9\n3/16/2024\n1,25,19,14",
    "two rows of headings": ",Ann,,Bob,,Cat,\nDate,Score,Total,Score,Total,Score,Total\n3/2/2024,12,12,-6,-6\n"
    ",21,33,30,24\n3/9/2024,5,38,9,33\n3/16/2024,25,63,19,52,14,14",
    "a row a player": "Player,3/2/2024,3/2/2024,3/9/2024,3/16/2024\nAnn,12,21,5,25\nBob,-6,30,9,19\nCat,,,,14",
    "a name beside each score": "Date,Player 1,Score 1,Player 2,Score 2,Player 3,Score 3\n3/2/2024,Ann,12,Bob,-6\n"
    "3/2/2024,Bob,30,Ann,21\n3/9/2024,Bob,9,Ann,5\n3/16/2024,Ann,25,Bob,19,Cat,14",
    "a row a player a night": "Date,Player,R1,R2,Total\n3/2/2024,Ann,12,21,33\n,Bob,-6,30,24\n3/9/2024,Ann,5,,5\n"
    "3/9/2024,Bob,9,,9\n3/16/2024,Ann,25,,25\n,Bob,19,,19\n,Cat,14,,14",
    "scores sorted by player": "Fecha,Jugador,Puntos\n2 de marzo de 2024,Ann,12\n2 de marzo de 2024,Ann,21\n"
    "9 de marzo de 2024,Ann,5\n16/3/2024,Ann,25\n2/3/2024,Bob,-6\n2/3/2024,Bob,30\n9/3/2024,Bob,9\n"
    "16/3/2024,Bob,19\n16/3/2024,Cat,14",
    "months in French and Dutch": with_dates("sam. 2 mars 2024", "9 mrt. 2024", "zaterdag 16 maart 2024"),
    "a year, a month and a day": "Year,Month,Day,Ann,Bob,Cat\n2024,3,2,12,-6\n2024,March,2,21,30\n2024,3,9,5,9\n"
    "2024,3,16,25,19,14",
    "newest first, past midnight": "Date,Time,Ann,Bob,Cat\n3/16/2024,8:00 PM,25,19,14\n3/9/2024,9:00 PM,5,9\n"
    "3/3/2024,12:10 AM,21,30\n3/2/2024,11:50 PM,12,-6",
    "a template's rows of zeros": SHEET + ",0,0,,,0\n" * 9,
    "a row a score": "Date,Player,Score\n3/2/2024,Ann,12\n3/2/2024,Bob,-6\n3/2/2024,Ann,21\n3/2/2024,Bob,30\n"
    "3/9/2024,Ann,5\n3/9/2024,Bob,9\n3/16/2024,Ann,25\n3/16/2024,bob,19\n3/16/2024,Cat,14",
    "a workbook": workbook(
        Cover=[["This document was exported"]],
        Early=[["Table 1"], ["Date", "Ann", "Bob"], [datetime(2024, 3, 2), 12.0, -6], [date(2024, 3, 2), "21", 30]],
        Late=[["Date", "Cat", "Ann", "Bob", "Late"], ["3/9/2024", None, 5, 9, True], ["3/16/2024", 14, 25, 19, False]],
        Stats=[["", "Ann", "Bob"], ["2024", 63, 52]],
    ),
}


@pytest.mark.parametrize("form", ALIKE)
def test_a_sheet_imports_alike_however_it_is_kept(book, bring_in, form):
    found = bring_in(ALIKE[form])
    assert (records(book), [each.game.day for each in found.games]) == (RECORDS, NIGHTS)
    assert bring_in(SHEET).new_rounds == 0


def test_the_shared_sheet(book, shared, bring_in):
    found = bring_in((shared / "cases" / "old-scores.csv").read_bytes())
    assert (records(book), len(found.games), list(found.choices.ignored)) == (RECORDS, 3, ["Late night"])


def years_of_nights():
    """400 rounds by two regulars and a rare guest, with the date on each night's first row alone."""
    rng, rows = Random(1), []
    for night in range(100):
        day = date(2021, 1, 2) + timedelta(7 * night)
        for number in range(4):
            scores = [rng.randint(-20, 40), rng.randint(-20, 40), rng.randint(-20, 40) if night % 25 == 3 else ""]
            rows.append([f"{day.month}/{day.day}/{day.year}" * (number == 0), *scores, "FALSE"])
    rows[3][1:3] = (sum(row[at] for row in rows[:3]) for at in (1, 2))  # by chance, and no total
    rows[40][0], rows[80][0] = "3/13/20021", "5/32/2021"
    return rows


@pytest.mark.slow
def test_a_long_sheet_loses_no_round_to_a_slip_or_a_coincidence(book, bring_in):
    rows = years_of_nights()
    sheet = "Date,Ann,Max,Cat,Late\n" + "\n".join(",".join(map(str, row)) for row in rows)
    found = bring_in(sheet)
    columns = {name: [row[at] for row in rows if row[at] != ""] for at, name in enumerate(("Ann", "Max", "Cat"), 1)}
    assert records(book) == {name: (len(scores), sum(scores)) for name, scores in columns.items()}
    assert re.findall("“(.*?)”", *found.choices.notes) == ["3/13/20021", "5/32/2021"]
    assert (len(found.games), bring_in(sheet).new_rounds) == (98, 0)


def test_a_sum_in_the_first_column_is_no_player(book, bring_in):
    bring_in("Both,Ann,Bob\n3,1,2\n14,9,5\n7,11,-4\n")
    assert records(book) == {"Ann": (3, 21), "Bob": (3, 3)}


def test_a_caller_named_max_is_no_maximum(book, bring_in):
    bring_in("Caller,Ann,Max\nMax,1,20\nAnn,9,2\nMin,1,2\n")
    assert records(book) == {"Ann": (2, 10), "Max": (2, 22)}


def test_a_lone_row_of_zeros_among_a_nights_rounds_was_played(book, bring_in):
    bring_in("Ann,Bob\n9,2\n0,0\n1,7\n0,0\n")
    assert records(book) == {"Ann": (3, 10), "Bob": (3, 9)}


def test_a_templates_zeros_for_a_whole_night_mean_that_the_player_was_away(book, bring_in):
    bring_in("Date,Ann,Bob,Cat\n2024-03-02,9,2,0\n,1,7,0\n,20,5,0\n2024-03-09,3,14,0\n,8,1,12\n")
    assert records(book)["Cat"] == (2, 12)


def test_a_player_named_max_keeps_his_rows(book, bring_in):
    bring_in("Date,Player,Score\n2024-03-02,Ann,1\n,Max,20\n,Ann,9\n,Max,2\n,Total,32\n")
    assert records(book) == {"Ann": (2, 10), "Max": (2, 22)}


ROW_A_PLAYER = "Player,Round 1,Round 2\nAnn,16,8\nBob,4,14\nCat,1,2\nDan,3,5\n"


@pytest.mark.parametrize("below", ["Kept by Gran\n", "Player,Round 1,Round 2\nBob,7,9\n"])
def test_a_narrower_row_under_a_row_for_each_player_changes_no_score(book, bring_in, below):
    bring_in(ROW_A_PLAYER + below)
    assert records(book) == {"Ann": (2, 24), "Bob": (2, 18), "Cat": (2, 3), "Dan": (2, 8)}


def test_a_night_whose_first_round_has_one_score_keeps_its_own_players(book, bring_in):
    bring_in(ROW_A_PLAYER + "Player,Round 1,Round 2\nEve,7,9\nFay,,6\nGus,,11\nHal,,2\n")
    assert (records(book)["Ann"], records(book)["Eve"], records(book)["Hal"]) == ((2, 24), (2, 16), (1, 2))


def test_an_export_that_spells_a_name_in_two_ways_has_one_such_player(book, bring_in):
    bring_in(json.dumps({"rounds": [{"scores": {"Ann": 1, "Bob": 2}}, {"scores": {"ann": 3, "Bob": 4}}]}))
    assert records(book) == {"Ann": (2, 4), "Bob": (2, 6)}


def test_an_export_that_was_cut_short_says_so(book, tmp_path):
    (tmp_path / "game.JSON").write_text('{"rounds": [{"scores": {"Ann": 1,')
    with pytest.raises(BadFile, match="not valid JSON"):
        import_file(book, tmp_path / "game.JSON", ImportChoices(), add=True)


def test_the_command_shows_what_it_understood_and_says_how_to_answer_a_question(tmp_path):
    def run(text, *options):
        (tmp_path / "old.csv").write_text(text)
        return CliRunner().invoke(app, ["import", str(tmp_path / "old.csv"), "--data", str(tmp_path / "d"), *options])

    assert "Rounds to add: 4" in run(SHEET, "--dry-run").stdout
    assert [json.loads(run(SHEET, "--json").stdout)["added"] for _ in range(2)] == [4, 0]
    assert "--dates dmy for 3 February 2024" in str(run("Date,Ann,Bob\n3/2/2024,1,2\n").exception)
    assert "03 February 2024" in run("Date,Ann,Bob\n3/2/2024,1,2\n", "--dates", "dmy").stdout
    assert "--set 'column:big night=player'" in str(run("Ann,Big night\n1,2\n").exception)
    assert "Big night" in run("Ann,Big night\n1,2\n", "--set", "column:big night=player", "--dry-run").stdout
    changed = run("Ann,Lead,Wine\n1,2,3\n", "--player", "Lead", "--skip", "wine", "--game", "ligretto", "--json")
    assert [(each["game"], each["totals"]) for each in json.loads(changed.stdout)["games"]] == [
        ("ligretto", {"Ann": 1, "Lead": 2})
    ]
    with Scorebook(tmp_path / "d"):
        assert "Import old scores" in str(run(SHEET).exception)


def test_marked_games_have_winners(book, bring_in):
    bring_in("Game,Round,Max,May\n1,1,20,3\n,2,1,4\n2,1,0,9\n,2,2,2\n")
    assert sorted(game.winners for game in book.games() if game.rounds) == [["Max"], ["May"]]


def games(book):
    return [(game.totals, game.winners) for game in sorted(book.games(), key=lambda game: game.created) if game.rounds]


def test_a_night_that_reaches_the_target_goes_to_its_highest_total_and_follows_a_correction(book, bring_in):
    sheet = "Date,Ann,Bob\n2024-03-02,45,30\n,30,28\n,31,20\n,-9,33\n2024-03-09,20,3\n"
    bring_in(sheet)
    assert games(book) == [({"Ann": 97, "Bob": 111}, ["Bob"]), ({"Ann": 20, "Bob": 3}, [])]
    bring_in(sheet.replace("-9,", "9,") + ",40,5\n,12,30\n,33,1\n")
    assert games(book) == [({"Ann": 115, "Bob": 111}, ["Ann"]), ({"Ann": 105, "Bob": 39}, ["Ann"])]


def test_a_row_for_each_game_counts_for_wins_and_points_but_is_no_round(book, bring_in):
    bring_in("Game,Ann,Bob\nNerts,104,77\nScrabble,288,351\nDutch Blitz,40,79\nNertz,62,101\n")
    found = {career.name: (career.wins, career.games, career.points, career.best) for career in careers(book.games())}
    assert found == {"Ann": (1, 3, 206, None), "Bob": (2, 3, 257, None)}
    assert sorted(game.table.rules.game for game in book.games() if game.rounds) == ["dutch_blitz", "nerts", "nerts"]


TWO_GAMES = "Ann,Bob\n40,10\n35,20\n30,5\n5,45\n10,30\n2,33\n"
BOTH_WON = [({"Ann": 105, "Bob": 35}, ["Ann"]), ({"Ann": 17, "Bob": 108}, ["Bob"])]
QUESTIONS = {
    "two games or one": (TWO_GAMES, "games", "target", BOTH_WON),
    "one game or two": (TWO_GAMES, "games", "nights", [({"Ann": 122, "Bob": 143}, ["Bob"])]),
    "rising rounds": ("Ann,Bob\n15,10\n31,18\n44,33\n", "scores", "rounds", [({"Ann": 90, "Bob": 61}, [])]),
    "low totals": ("Ann,Bob\n15,10\n31,18\n44,33\n", "scores", "running", [({"Ann": 44, "Bob": 33}, [])]),
    "a slip of the pen": ("Ann,Bob\n9,8\n210,3\n4,5\n", "scores", "rounds", [({"Ann": 223, "Bob": 16}, ["Ann"])]),
    "a team": ("Ann,High Rollers\n9,8\n", "column:high rollers", "player", [({"Ann": 9, "High Rollers": 8}, [])]),
    "no player": (
        "Ann,Bob,Wine\n30,-4,2\n1,20,3\n9,9,2\n0,7,4\n",
        "column:wine",
        "skip",
        [({"Ann": 40, "Bob": 32}, [])],
    ),
    "a restart": (
        "Ann,Bob\n20,10\n41,14\n55,20\n36,14\n61,30\n85,41\n104,50\n",
        "line:5",
        "begins",
        [({"Ann": 55, "Bob": 20}, []), ({"Ann": 104, "Bob": 50}, ["Ann"])],
    ),
    "side by side": ("Ann,Bob,,Ann,Bob\n40,10,,5,45\n35,20,,10,30\n30,5,,2,33\n", "beside", "games", BOTH_WON),
    "worksheets": (
        workbook(Old=[["Ann", "Bob"], [105, 35], [17, 108]], Tonight=[["Ann", "Bob"], *[[9, -2], [-4, 7]] * 2]),
        "scores:old",
        "games",
        [*BOTH_WON, ({"Ann": 10, "Bob": 10}, [])],
    ),
}


@pytest.mark.parametrize("case", QUESTIONS)
def test_what_can_be_read_in_two_ways_is_asked_and_nothing_is_added_until_it_is_answered(book, bring_in, case):
    sheet, key, answer, right = QUESTIONS[case]
    question = bring_in(sheet, asks=True).choices.question
    assert (question.key, answer in question.options, records(book)) == (key, True, {})
    bring_in(sheet, **{key: answer})
    assert games(book) == right


@pytest.mark.parametrize(
    ("dates", "key", "answer", "nights"),
    [
        (["3/2/2024"], "dates", "dmy", [date(2024, 2, 3)]),
        (["3/2/2024"], "dates", "mdy", [date(2024, 3, 2)]),
        (["24-03-02"], "dates", "ymd", [date(2024, 3, 2)]),
        (["30-Dec", "6-Jan"], "year", "2023", [date(2023, 12, 30), date(2024, 1, 6)]),
    ],
)
def test_unclear_dates_are_read_as_they_are_answered(bring_in, dates, key, answer, nights):
    sheet = "Date,Ann,Bob\n" + "".join(f"{day},1,2\n" for day in dates)
    assert answer == "ymd" or bring_in(sheet, asks=True).choices.question.key == key
    assert [each.game.day for each in bring_in(sheet, **{key: answer}).games] == nights


def test_any_column_and_any_line_can_be_changed(book, bring_in):
    sheet = "Ann,Lead,Wine\n1,2,3\n9,9,9\n4,5,6\n7,8,2\n"
    bring_in(sheet, **{"column:lead": "player", "column:wine": "skip", "line:3": "skip", "line:5": "begins"})
    assert [totals for totals, _ in games(book)] == [{"Ann": 5, "Lead": 7}, {"Ann": 7, "Lead": 8}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman"])
@pytest.mark.parametrize("name", ["José", "Zoë", "Søren", "Jürgen", "François", "Åsa"])
def test_a_name_keeps_its_accents(book, bring_in, name, encoding):
    bring_in(SHEET.replace("Ann", name).replace("\n", "\r").encode(encoding))
    assert records(book)[name] == RECORDS["Ann"]


def test_a_name_that_comes_out_as_no_word_is_asked_about(bring_in):
    question = bring_in(SHEET.replace("Ann", "Begoña").encode("mac-roman"), asks=True).choices.question
    assert question.options["mac-roman"].startswith("Begoña")


def test_the_encoding_can_be_changed(book, bring_in):
    bring_in("Łukasz,Michał\n1,2\n".encode("cp1250"), encoding="cp1250")
    assert set(records(book)) == {"Łukasz", "Michał"}


SHARED_SHEETS = {
    "running-totals-nerts.csv": [(None, [108, -20, 50, -19], "Ann")],
    "running-totals-blitz.csv": [(None, [59, 37, -13, 78], "Dan")],
    "running50.xlsx": [("2024-07-05", [78, 50, 44], "Mom")],
    "german-running.csv": [(None, [-8, 14, 12, -18], "")],
    "row-per-game.csv": [
        ("2024-03-02", [108, 90], "Ann"),
        ("2024-03-16", [62, 101], "Bob"),
        ("2024-03-16", [104, 77, 31], "Ann"),
    ],
    "pergame.xlsx": [
        ("2023-01-07", [104, 66, 71], "Mom"),
        ("2023-01-14", [80, 101, 45], "Dad"),
        ("2023-01-14", [55, 90, 110], "June"),
        ("2023-02-04", [102, 77, 93], "Mom"),
    ],
    "several-games.csv": [
        ("2024-03-02", [104, 77], "Ann"),
        ("2024-03-09", [62, 101], "Bob"),
        ("2024-03-09", [108, 90], "Ann"),
    ],
    "twogames.xlsx": [("2021-05-01", [105, 35], "Mom"), ("2021-05-01", [17, 108], "Dad")],
    "long-with-ids.csv": [(None, [18, 28], "Bob"), (None, [12, 7], "Ann")],
    "german-months.csv": [
        ("2024-03-02", [33, 24, 4], "Anna"),
        ("2024-03-02", [5, 9, 17], "Clara"),
        ("2024-05-16", [23, 26, 36], "Clara"),
    ],
    "german-long.csv": [("2024-03-16", [38, 33], "")],
    "after-midnight.csv": [("2024-03-16", [49, 41], "")],
    "gap.xlsx": [("2024-03-02", [12, 7], ""), ("2025-03-02", [12, 14], "")],
}


@pytest.mark.parametrize("name", SHARED_SHEETS)
def test_the_command_reads_the_shared_sheets(shared, tmp_path, name):
    command = ["import", str(shared / "cases/sheets" / name), "--data", str(tmp_path), "--json"]
    ran = CliRunner().invoke(app, command)
    if name == "german-running.csv":  # its numbers are too small to tell
        assert "--scores running for Totals so far" in str(ran.exception)
        ran = CliRunner().invoke(app, [*command, "--scores", "running"])
    found = [(g["date"], list(g["totals"].values()), "".join(g["winners"])) for g in json.loads(ran.stdout)["games"]]
    assert found == SHARED_SHEETS[name]


def test_a_workbook_that_is_nearly_all_styles_is_refused_unread(shared, bring_in):
    with pytest.raises(BadFile, match="styles unpack to over 10 MB"):
        bring_in((shared / "cases/sheets/many-styles.xlsx").read_bytes())


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (SHEET.replace(",21,", ",2l,"), "line 3, column B: Ann’s “2l” is not a score"),
        (SHEET.replace(",21,", ",21.5,"), "“21.5” is not a score"),
        (SHEET.replace("3/9/2024", "13/13/2024"), "line 4, column A: “13/13/2024” is not a date"),
        (SHEET.replace("Cat", "ann"), "two columns are headed ann"),
        (SHEET.replace("Bob,FALSE", '"Bob,FALSE'), "line 3 opens a quotation mark"),
        (SHEET.partition("\n")[2], "no rounds were found"),
        ("Ann in,Ann left,Bob in,Bob left\n12,3,4,5\n", "it counts cards, not points"),
        (",".join("ABCDEFGHIJKLM") + "\n" + "1," * 13, "at most 12"),
        ("Ann,Bob\n" + "1,2\n" * 50_001, "too large"),
        (b"\xd0\xcf\x11\xe0 old", "old .xls workbook"),
        (workbook(A=[[1]])[:300], "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        ('{"rounds": [{"scores": 3}]}', "not a game as the referee exports it"),
        ('{"rounds": [{"scores": {"Ann": 1, "ann": 2}}]}', "names one player twice: Ann, ann"),
        (json.dumps({"partners": {"A": list("BCDEF")}, "rounds": [{"scores": {"A": 1}}]}), "at most 4"),
        (f"Ann,{'9' * 5000}\n", "no rounds were found"),
    ],
    ids=lambda value: ascii(value[:20]) if isinstance(value, str) else "bytes",  # a workbook holds the time it was made
)
def test_a_sheet_that_cant_be_read_says_why_and_adds_nothing(book, bring_in, content, why):
    with pytest.raises(BadFile) as refused:
        bring_in(content)
    assert (why in str(refused.value), records(book)) == (True, {}), refused.value
