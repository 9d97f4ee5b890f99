import re

import pytest

from referee.game import events
from referee.rules.house import HouseRules
from referee.rules.presets import presets
from referee.server.drawing import distinct_initials
from referee.store.people import rename_at_the_table
from tests.capture.waiting import wait_until
from tests.game.builders import report_of, table_of, tally_of, watched

PAGES = ["/", "/table", "/tally", "/tv", "/phone", "/scores", "/games", "/help", "/join"]
PAGES += ["/setup", "/setup/camera", "/setup/decks", "/setup/rules"]


def enter(client, player, of, value, number=1):
    return client.post(f"/rounds/{number}/counts", data={"player": player, "of": of, "value": value})


def test_every_page_opens_before_there_are_players(newcomer):
    assert newcomer.get("/").location == "/setup"
    assert {page: newcomer.get(page).status_code for page in PAGES[1:]} == dict.fromkeys(PAGES[1:], 200)


def test_names_and_notes_stay_text_on_every_page(host, book):
    name = '<i x="">&'
    book.observe(book.game.open_key, report_of("AS:N 5H:N", tally=tally_of("NS")))
    rename_at_the_table(book, "North", name, "Host")
    book.record(1, events.ChallengeRaised(t=1, player=name, note=name), "Host")
    host.post("/phone/player", data={"player": name})
    for _ in range(3):
        for page in [*PAGES, "/rounds/1"]:
            answer = host.get(page)
            assert (answer.status_code, '<i x="">' in answer.text) == (200, False), page
        host.post("/api/rounds", json={"center": {name: 52}, "left": {"South": 1}, "callers": [name]})
    assert "&lt;i x=&#34;&#34;&gt;&amp; wins" in host.get("/").text


def test_a_page_is_sent_again_only_when_something_changed(host):
    stamp = {"X-Stamp": re.search('data-stamp="(.+?)"', host.get("/tv").text)[1]}
    assert host.get("/tv", headers=stamp).status_code == 204
    enter(host, "North", "left", 2)
    assert host.get("/tv", headers=stamp).status_code == 200


def test_keeping_score_by_hand(host, book):
    assert "cards in the center for everyone" in host.post("/rounds/1/accept").json["error"]
    enter(host, "North", "center", 17)
    enter(host, "North", "left", "called")
    enter(host, "North", "left", 4)
    enter(host, "South", "center", 0)
    assert host.post("/rounds/1/accept").json["error"] == "still needed: cards left for South"
    enter(host, "South", "left", "called")
    assert 'aria-label="North: score">9<' in host.get("/").text
    assert [host.post("/rounds/1/accept").status_code for _ in range(2)] == [200, 409]
    assert book.game.totals == {"North": 9, "South": 0}


def test_the_tally_says_what_is_missing_and_each_card_can_be_corrected(host, book):
    book.observe(book.game.open_key, watched("NSNS", tally=tally_of("N?N")))
    page = host.get("/tally").text
    assert all(words in page for words in ("Why isn’t it sure?", "Card 2: unknown", book.sheet().outcome.notes[0]))

    def correct(**fields):
        return host.post("/rounds/1/spreads/1", data={"cards": 3, "player": "South", **fields}).status_code

    assert [correct(action="give", card=9), correct(action="give", card=1), correct(action="add")] == [400, 200, 200]
    assert correct(action="remove", card=0) == 409
    assert (book.sheet().outcome.backs, book.sheet().outcome.center_sure) == ({"North": 2, "South": 2}, True)
    assert host.get("/rounds/1/spreads/1.jpg").status_code == 200


def test_players_are_seated_round_the_table_and_keep_their_seats_once_play_begins(newcomer, book):
    newcomer.post("/setup/players", data={"name": "North"})
    assert newcomer.post("/setup/begin").status_code == 400
    newcomer.post("/setup/players", data={"name": "East, South,West"})
    seats = [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)]
    assert [player.seat for player in book.game.table.players] == seats
    newcomer.post("/setup/begin")
    newcomer.post("/setup/players/remove", data={"player": "East"})
    newcomer.post("/setup/players", data={"name": "Latecomer"})
    assert {p.name: p.seat for p in book.game.table.players} == dict(
        zip(("North", "Latecomer", "South", "West"), seats, strict=True)
    )


@pytest.mark.parametrize(
    ("names", "why"),
    [
        ("north", "two players are named"),
        ("x" * 41, "at most 40"),
        (" , ", "type a name"),
        (",".join("ABCDEFGHIJK"), "at most 12"),
    ],
)
def test_names_that_cannot_be_added(host, names, why):
    assert why in host.post("/setup/players", data={"name": names}).json["error"]


def test_every_rule_is_on_the_form_and_the_help_follows_it(host, book):
    form = host.get("/setup/rules").text
    host.post("/setup/rules", data={"ends": "rounds", "work_fouls": "penalised"})
    form += host.get("/setup/rules").text
    host.post("/setup/rules", data={"ends": "target", "work_fouls": "off"})
    assert all(f'name="{key}"' in form for key in HouseRules.model_fields)
    host.post("/setup/rules", data={"target": "50", "stock_turn": "hand", "jokers": "on", "teams": "on"})
    assert book.game.table.rules == HouseRules(target=50, stock_turn="hand", jokers=True, teams=True)
    assert all(len(player.seats) == 2 for player in book.game.table.players)
    assert all(text in host.get("/help").text for text in ("reach <b>50</b>", "as a hand", "A joker", "The other 37"))
    assert "target should be" in host.post("/setup/rules", data={"target": "lots"}).json["error"]


@pytest.mark.parametrize("preset", presets("nerts"))
def test_presets(host, book, preset):
    host.post("/setup/rules", data={"preset": preset})
    assert (book.game.table.rules, host.get("/help").status_code) == (presets("nerts")[preset], 200)


def test_the_camera_follows_the_round(host, book, told, demo_video):
    host.post("/setup/camera", data={"camera": demo_video})
    host.post("/rounds/1/call")
    host.post("/rounds/1/resume", data={"player": "North"})
    host.post("/rounds/1/call")
    host.post("/api/rounds/1/rulings", json={"kind": "call_moved", "t": 2.5})
    host.post(f"/undo/{book.sheet().record[-1].id}")
    assert told[1:] == [("call", None), ("resume",), ("call", None), ("call", 2.5), ("call", None)]
    assert host.get("/picture.jpg").mimetype == "image/jpeg"
    host.post("/api/rounds", json={"center": {}})
    wait_until(lambda: told[6:] == [("next round",)])


def test_same_as_last_time_then_deleting_the_old_game_with_its_video(host, book):
    book.set_table(table_of(target=5), "Host")
    old, video = book.game.id, book.folder.video / book.game.open_key
    video.mkdir()
    host.post("/api/rounds", json={"center": {"North": 9}, "callers": ["North", "South"]})
    host.post("/games", data={"same": 1})
    assert (book.game.table, book.game.begun, book.game.rounds) == (table_of(target=5), True, ())
    assert "North won" in host.get(f"/games/{old}").text
    host.post(f"/games/{old}/delete")
    assert (host.get(f"/games/{old}").status_code, video.exists()) == (404, False)


def test_a_past_game_can_be_reopened_and_corrected(host, book):
    old = book.game.id
    host.post("/api/rounds", json={"center": {"North": 9}, "callers": ["North", "South"]})
    host.post("/games", data={"same": 1})
    host.post(f"/games/{old}/reopen")
    enter(host, "North", "center", 8)
    assert book.game_by_id(old).totals["North"] == 8


def test_every_player_has_a_mark_of_their_own():
    marks = distinct_initials(["NorthWest", "NorthEast", "East", "S", "Sa", "sa "])
    assert [marks[name] for name in ("NorthWest", "NorthEast", "East")] == ["NW", "NE", "E"]
    assert len(set(marks.values())) == 6


def test_a_mark_shows_where_names_differ_in_whatever_order_they_come():
    marks = {"Ann Lee-Smith": "AS", "Ann Lee-Jones": "AJ", "Grandma Jo": "Gm", "Grandpa Jo": "Gp"}
    assert distinct_initials(list(marks)) == distinct_initials(list(reversed(marks))) == marks
