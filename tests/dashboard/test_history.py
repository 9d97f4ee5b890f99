"""Regulars, standings, exports and backups, through the routes."""

import io
import json
import re
import shutil
import sqlite3
import zipfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from referee.capture.photos import encode_jpeg
from referee.game.events import CountsEntered
from referee.game.statistics import careers
from referee.rules import seating
from referee.server.formats.export import game_json
from referee.store.regulars import Regulars
from referee.store.scorebook import Scorebook
from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.importing import import_file
from tests.game.builders import table_of
from tests.store.test_spreadsheets import SHEET


def play(book, **scores):
    book.accept(None, "Host", CountsEntered(net=scores))


def new_game(client, book, *names, **rules):
    book.new_game(table_of(*names, **rules), "Host")
    client.post("/setup/begin")


def players(client):
    return {each["name"]: (each["rounds"], each["points"]) for each in client.get("/api/players").json["players"]}


def test_a_person_is_one_whatever_the_capitals_and_a_rename_follows_them(host, book):
    play(book, North=10, South=5)
    host.post("/setup/begin")
    new_game(host, book, "north", "East")
    play(book, north=7, East=1)
    assert players(host) == {"North": (2, 17), "South": (1, 5), "East": (1, 1)}
    host.post("/setup/players/change", data={"player": "north", "name": "Nora", "meant": "same"})
    assert players(host) == {"Nora": (2, 17), "South": (1, 5), "East": (1, 1)}
    assert [game.table.names[0] for game in book.games()] == ["Nora", "Nora"]


def test_a_rename_that_is_taken_back_leaves_the_name_free_for_somebody_else(host, book, tmp_path):
    play(book, North=10, South=5)
    new_game(host, book)
    host.post("/setup/players/change", data={"player": "South", "name": "Eve", "meant": "same"})
    host.post("/setup/players/change", data={"player": "Eve", "name": "South", "meant": "same"})
    (tmp_path / "old.csv").write_text("Eve,North\n1,2\n")
    import_file(book, tmp_path / "old.csv", ImportChoices(), add=True)
    assert players(host) == {"North": (2, 12), "South": (1, 5), "Eve": (1, 1)}
    assert "1970" not in host.get(f"/games/{book.games()[-1].id}").text


def test_the_tv_says_what_to_deal_when_it_is_a_tie_break_and_why_the_winner_won(host, book):
    assert "Deal 13 cards to your Nerts pile" in host.get("/tv").text
    play(book, North=100, South=100)
    assert "<h1>Tie-break" in host.get("/tv").text
    play(book, North=1, South=2)
    book.record(1, CountsEntered(net={"North": 101}), "Host")
    for page in ("/tv", "/"):
        assert "After a correction to round 1, North won in round 1" in host.get(page).text


def test_a_phone_stays_its_players_through_a_rename_and_into_the_next_game(host, guest, book):
    play(book, North=10, South=5)
    host.post("/setup/players/change", data={"player": "South", "name": "Sue"})
    assert "Who are you?" not in guest.get("/phone").text
    host.post("/games", data={"same": 1})
    assert "<title>Sue" in guest.get("/phone").text


@pytest.mark.parametrize(
    ("rounds_together", "totals"),
    [(0, {"North": 1, "South": 12}), (1, {"North": 2, "South": 10, "South (left)": 4})],
)
def test_a_player_can_take_the_name_of_somebody_who_has_left(host, book, rounds_together, totals):
    play(book, North=0, South=2)
    host.post("/setup/players", data={"name": "Sowth"})
    for _ in range(rounds_together):
        play(book, North=1, South=2, Sowth=0)
    host.post("/setup/players/remove", data={"player": "South"})
    play(book, North=1, Sowth=10)
    assert host.post("/setup/players/change", data={"player": "Sowth", "name": "south"}).status_code == 200
    assert book.game.totals == totals
    assert [host.get(f"/rounds/{played.number}").status_code for played in book.game.rounds][-1] == 200
    assert Regulars(book).find("Sowth") is None


def test_a_name_that_was_typed_and_removed_is_free_again(newcomer, book):
    newcomer.post("/setup/players", data={"name": "Ann, Bob, Cat"})
    newcomer.post("/setup/players/remove", data={"player": "Cat"})
    assert newcomer.post("/setup/players/change", data={"player": "Bob", "name": "Cat"}).status_code == 200
    assert book.game.table.names == ("Ann", "Cat")
    assert (
        "already named" in newcomer.post("/setup/players/change", data={"player": "Ann", "name": "cat"}).json["error"]
    )


def test_two_records_are_merged_unless_they_played_each_other(host, book):
    play(book, North=10, South=5)
    host.post("/setup/begin")
    new_game(host, book, "Nora", "South")
    play(book, Nora=7, South=1)
    refused = host.post("/games/players/merge", data={"player": "North", "into": "South"})
    assert "played in the same round" in refused.json["error"]
    host.post("/games/players/merge", data={"player": "North", "into": "Nora"})
    assert players(host) == {"Nora": (2, 17), "South": (2, 6)}
    assert [regular.name for regular in Regulars(book).all()] == ["South", "Nora"]


def test_a_regular_is_ticked_and_brings_their_own_deck_colour_and_handicap(host, book):
    def colour_of_south():
        return re.search(r'--player:(#\w+)" title="South"', host.get("/setup").text)[1]

    for name in book.game.table.names:
        book.edit_table(
            lambda table, n=name: seating.with_player_changed(table, n, back=Path(f"backs/{n}.jpg")), "Host"
        )
    host.post("/setup/players/change", data={"player": "South", "nerts_pile": 9})
    host.post("/setup/pass-decks")
    play(book, North=1, South=2)
    colour = colour_of_south()
    book.new_game(table_of("East"), "Host")
    for _ in range(2):
        host.post("/setup/players/tick", data={"player": "South", "playing": True})
    host.post("/setup/players/remove", data={"player": "East"})
    (south,) = book.game.table.players
    assert (south.back.name, south.nerts_pile, colour_of_south()) == ("South.jpg", 9, colour)


def test_partners_each_get_credit_for_their_teams_game(host, book):
    play(book, North=1, South=2)
    host.post("/setup/begin")
    book.new_game(table_of("The Aces", teams=True), "Host")
    host.post("/setup/players/change", data={"player": "The Aces", "partners": "Ann, Bob"})
    for name in ("North", "South"):
        host.post("/setup/players/tick", data={"player": name, "playing": True})
    play(book, **{"The Aces": 100, "North & South": 30})
    host.post("/setup/begin")
    host.post("/games/players/change", data={"player": "South", "name": "Sue"})
    host.post("/games/players/change", data={"player": "Ann", "name": "Annie"})
    found = {c.name: (c.wins, c.games, c.points) for c in careers(book.games())}
    assert found == {"Annie": (1, 1, 100), "Bob": (1, 1, 100), "North": (0, 1, 31), "Sue": (0, 1, 32)}
    assert book.game.table.names == ("The Aces", "North & Sue")


def test_an_unfinished_game_is_nobodys_loss_and_head_to_head_counts_both_ways(host, book):
    play(book, North=100, South=5)
    new_game(host, book)
    play(book, North=1, South=2)
    north, south = careers(book.games())
    assert [(each.wins, each.games) for each in (north, south)] == [(1, 1), (0, 1)]
    assert (north.games_ahead_of, north.rounds_ahead_of, south.rounds_ahead_of) == (
        {"South": 1},
        {"South": 1},
        {"North": 1},
    )


def test_a_sheet_is_looked_over_on_the_page_then_added_and_standings_follow_the_dates(host, book):
    def upload(text):
        return host.post("/import", data={"sheet": (io.BytesIO(text.encode()), "old.csv")}).json["go_to"]

    def standings(query):
        return re.findall(r'scope="row">.*?title="(\w+)"', host.get(f"/games?{query}").text.split("head-to-head")[0])

    assert "2 March 2024 (month first)" in host.get(upload("Date,Ann,Bob\n3/2/2024,1,2")).text
    assert "is not a score" in host.get(upload("Ann,Bob\n1,2\n1x2,3\n")).text
    url = upload(SHEET)
    assert "Add 4 rounds" in host.get(url).text
    assert "Ann" not in players(host)
    host.post(url)
    play(book, North=1, South=2)
    assert players(host) == {"North": (1, 1), "South": (1, 2), "Ann": (4, 63), "Bob": (4, 52), "Cat": (1, 14)}
    assert standings("tonight=1") == standings(f"since={date.today() - timedelta(1)}") == ["South", "North"]
    assert standings("since=2024-03-01&until=2024-03-09") == ["Bob", "Ann"]
    assert len(standings("")) == 5
    assert all(host.get(f"/games/{game.id}").status_code == 200 for game in book.games())


def test_the_last_import_can_be_taken_back_and_nothing_else_goes_with_it(host, book):
    play(book, North=1, South=2)
    for text in ("Date,Ann,Bob\n2023-01-01,1,2\n", SHEET):
        host.post(host.post("/import", data={"sheet": (io.BytesIO(text.encode()), "old.csv")}).json["go_to"])
    page = host.get("/import").text
    assert "Take back the last import (3 games)" in page
    first = re.search(r'name="first" value="(\w+)"', page)[1]
    assert [host.post("/import/take-back", data={"first": first}).status_code for _ in range(2)] == [200, 409]
    assert players(host) == {"North": (1, 1), "South": (1, 2), "Ann": (1, 1), "Bob": (1, 2)}
    assert Regulars(book).find("Cat") is None


@pytest.fixture
def full_game(host, book):
    book.new_game(table_of("=Zoë", "South", "West", caller_bonus=10, false_call_penalty=3, target=50), "Host")
    typed = {"center": {"=Zoë": 20, "South": 9, "West": 4}, "left": {"South": 2, "West": 7}, "callers": ["=Zoë"]}
    assert host.post("/api/rounds", json=typed).status_code == 201
    host.post("/setup/rules", data={"caller_bonus": 5, "left_penalty": 1})
    book.undo(book.adjust("West", 50, "a slip", "Host"), "Host")
    book.adjust("South", -4, "knocked the table", "Host")
    book.accept(None, "Host", CountsEntered(net={"=Zoë": 3, "South": 8}, out={"West": True}))
    book.end_game(["South"], "Host")
    return book.game


@pytest.mark.parametrize("form", ["csv", "json"])
def test_an_export_comes_back_whole_and_only_once(host, book, full_game, tmp_path, form):
    path = tmp_path / "renamed"
    path.write_bytes(host.get(f"/games/{full_game.id}/export.{form}").data)
    assert import_file(book, path, ImportChoices(), add=True).new_rounds == 0
    with Scorebook(tmp_path / "other") as other:
        assert [import_file(other, path, ImportChoices(), add=True).new_rounds for _ in range(2)] == [2, 0]
        assert game_json(other.game_by_id(full_game.id)) == game_json(full_game)


def test_the_first_releases_csv_comes_back_with_its_cards_and_its_winner(book, tmp_path):
    path = tmp_path / "nerts-2024-03-02-1930.csv"
    path.write_text(
        "round,player,center,left,called,kings,fouls,false_calls,score,total,source\n"
        "1,Ann,50,0,yes,0,0,0,60,60,typed\n1,Bob,2,3,no,0,0,0,-4,-4,typed\n"
        "2,Ann,40,0,yes,0,0,0,50,110,counted\n2,Bob,9,1,no,0,0,0,7,3,counted\n"
    )
    assert [import_file(book, path, ImportChoices(), add=True).new_rounds for _ in range(2)] == [2, 0]
    game = book.games()[-1]
    assert (game.totals, game.winners, game.table.rules.caller_bonus) == ({"Ann": 110, "Bob": 3}, ["Ann"], 10)
    assert (game.rounds[1].result.hands["Bob"].left, date.fromtimestamp(game.created)) == (1, date(2024, 3, 2))


def test_a_backup_holds_everything_but_secrets_and_joins_a_folder_that_is_in_use(
    host, guest, served, book, full_game, tmp_path
):
    back = book.folder.keep_back(picture := encode_jpeg(np.zeros((8, 8, 3), np.uint8)), ".jpg")
    book.set_setting("camera", "rtsp://me:hunter2@127.0.0.1/")
    path = tmp_path / "backup.zip"
    path.write_bytes(host.get("/games/backup.zip").data)
    stored = zipfile.ZipFile(path).read("games.sqlite")
    assert b"hunter2" not in stored and served.night.guest_port.token.encode() not in stored
    assert guest.get("/games/backup.zip").status_code == 403

    with Scorebook(tmp_path / "other") as other:
        other.adopt(table_of("Ann", "Bob"), "Host")
        play(other, Ann=1, Bob=2)
        assert [import_file(other, path, ImportChoices(), add=True).new_rounds for _ in range(2)] == [2, 0]
        assert (other.game.totals, (other.folder.root / back).read_bytes()) == ({"Ann": 1, "Bob": 2}, picture)
        other.reopen(full_game.id)
        assert other.game == full_game
        other.undo(other.record(2, CountsEntered(net={"South": 9}), "Host"), "Host")
        other.undo(full_game.adjustments[0].id, "Host")
        assert other.game.totals["South"] == full_game.totals["South"] + 4


def test_a_backup_cant_write_outside_its_folders(host, book, full_game, tmp_path):
    path = tmp_path / "backup.zip"
    path.write_bytes(host.get("/games/backup.zip").data)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("backs/../../escaped.jpg", b"x")
    with Scorebook(tmp_path / "other") as other:
        import_file(other, path, ImportChoices(), add=True)
        assert (other.game.id, list(tmp_path.rglob("escaped.jpg"))) == (full_game.id, [])


def test_the_players_of_a_stored_game_become_regulars(tmp_path):
    (tmp_path / "old").mkdir()
    database = sqlite3.connect(tmp_path / "old" / "games.sqlite")
    database.executescript((Path(__file__).parents[1] / "store" / "schema_1.sql").read_text())
    database.close()
    with Scorebook(tmp_path / "old") as old:
        assert {regular.name for regular in Regulars(old).all()} >= set(old.game.totals) >= {"Nord"}


def test_a_folder_from_the_first_release_has_regulars_and_knows_its_own_exports(tmp_path):
    release = Path(__file__).parents[1] / "release"
    answers = json.loads((release / "answers.json").read_text("utf-8"))
    exports = [answer for url, answer in answers.items() if url.endswith(("/game", "export.json"))]
    with Scorebook(shutil.copytree(release / "data", tmp_path / "old")) as old, Scorebook(tmp_path / "new") as new:
        decks = {regular.name: bool(regular.back) for regular in Regulars(old).all()}
        assert decks == {"Søren": False, "Zoë": False, "North": True, "East": True, "South": True, "West": True}
        for export in exports:
            (tmp_path / "game.json").write_text(json.dumps(export))
            added = [
                import_file(book, tmp_path / "game.json", ImportChoices(), add=True).new_rounds for book in (old, new)
            ]
            assert added == [0, len(export["rounds"])]
            back = game_json(new.game_by_id(export["id"]))
            assert [back[key] for key in ("players", "winner")] == [export[key] for key in ("players", "winner")]


def test_a_data_folder_that_vanishes_is_a_clear_error(host, book, tmp_path):
    book.folder.root.rename(tmp_path / "elsewhere")
    answer = host.post("/setup/players", data={"name": "East"})
    assert (answer.status_code, "the data folder has gone" in answer.json["error"]) == (507, True)
    assert host.get("/games/backup.zip").status_code == 507
