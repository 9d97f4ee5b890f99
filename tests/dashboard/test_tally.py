"""The routes behind the tally, the table and the scores."""

import io
from dataclasses import replace

import pytest

from referee.store.table_file import load_table
from referee.tracking.report import OwnPile, WorkFoul
from tests.game.builders import in_place, left_of, photo_of, table_of, watched, with_decks

ROUND = {"center": {"North": 3, "South": 1}, "left": {"South": 2}, "callers": ["North"]}


def enter(client, player, of, value, number=1):
    return client.post(f"/rounds/{number}/counts", data={"player": player, "of": of, "value": value})


def test_a_posted_round_is_the_one_named_or_else_the_earliest_unfinished(host, book):
    for _ in range(3):
        book.observe(book.game.open_key, watched("NNNS"))
        book.next_round(book.game.open_key, "Camera")
    assert "Finish round 3" in host.get("/scores").text
    answers = [host.post("/api/rounds", json=ROUND | named) for named in ({"number": 2}, {}, {"number": 2}, {}, {})]
    assert [answer.json.get("number", answer.status_code) for answer in answers] == [2, 1, 409, 3, 4]


def test_a_guest_finishes_a_waiting_round_with_their_own_number(host, guest, book):
    book.observe(book.game.open_key, watched("NNNS"))
    book.next_round(book.game.open_key, "Camera")
    assert [enter(guest, name, "center", 1).status_code for name in ("North", "South")] == [403, 200]
    enter(guest, "North", "left", 0)
    enter(guest, "South", "left", 2)
    assert (book.game.totals["South"], guest.post("/rounds/1/accept", data={"guesses": 1}).status_code) == (-3, 403)
    enter(host, "North", "center", 3)
    assert (book.game.totals, book.game.open_number) == ({"North": 3, "South": -3}, 2)


def test_a_guest_cannot_type_over_a_sure_count(guest, book):
    book.observe(book.game.open_key, watched("NSNSNN", tally=in_place("NSNSNN")))
    assert enter(guest, "South", "center", 9).status_code == 403


@pytest.mark.parametrize(("typed", "points"), [("−4", -4), (" - 4", -4), ("+12", 12), ("\uff11\uff12", 12), ("", None)])
def test_numbers_are_read_as_people_type_them(host, book, typed, points):
    assert enter(host, "North", "net", typed).status_code == 200
    assert book.sheet().scores["North"] == points


@pytest.mark.parametrize("typed", ["1.5", "12a", "-", "9" * 30])
def test_what_is_no_whole_number_is_refused(host, typed):
    assert "is not a whole number" in enter(host, "North", "center", typed).json["error"]


def test_the_same_thing_said_again_is_stored_once(host, book):
    for _ in range(2):
        host.post("/rounds/1/call", data={"player": "North"})
        enter(host, "South", "center", 7)
        host.post("/rounds/1/caller", data={"player": "North", "on": 1})
    assert len(book.sheet().record) == 2


def test_a_guess_at_the_cards_left_never_scores(host, book):
    book.observe(book.game.open_key, watched("NNS", left=left_of(0.7, North=0, South=3)))
    assert "cards left for" in host.post("/rounds/1/accept", data={"guesses": 1}).json["error"]
    assert "The cards left are right" not in host.get("/").text


def test_a_suggested_caller_can_be_turned_down(host, book):
    enter(host, "North", "left", 0)
    assert book.sheet().counts["North"].called
    host.post("/rounds/1/caller", data={"player": "North", "on": 0})
    assert (book.sheet().counts["North"].called, book.sheet().counts["North"].left) == (False, 0)


def test_a_card_that_may_be_late_is_asked_about(host, book):
    report = watched("NSNSNNS", ended=6.5, tally=in_place("NSNSNNS"))
    plays = (*report.plays[:6], replace(report.plays[6], late=True, verdict="unsure"))
    book.observe(book.game.open_key, replace(report, plays=plays))
    asked = [each for each in host.get("/api/rounds/1/result").json["questions"] if each["about"] == "center"]
    assert [(each["player"], sorted(each["options"])) for each in asked] == [("South", [2, 3])]
    host.post("/api/rounds/1/rulings", json={"kind": "call_moved", "t": 7.01})
    assert (book.sheet().counts["South"].center, book.sheet().outcome.center_sure) == (3, True)


def test_a_false_call_with_no_camera_costs_its_penalty_and_keeps_what_was_typed(host, book):
    book.set_table(table_of(false_call_penalty=10), "Host")
    enter(host, "North", "center", 7)
    enter(host, "North", "left", 1)
    host.post("/rounds/1/false-call", data={"player": "North"})
    assert book.sheet().scores["North"] == -5


def test_a_false_call_comes_off_a_net_score_too(host, book):
    book.set_table(table_of(false_call_penalty=10), "Host")
    host.post("/net-scores", data={"on": 1})
    enter(host, "North", "net", 24)
    host.post("/rounds/1/false-call", data={"player": "North"})
    page = host.get("/").text
    assert (book.sheet().scores["North"], 'value="24"' in page, "false call −10" in page) == (14, True, True)


def test_decks_passed_during_the_count_say_when_they_count(host, book, tmp_path):
    book.adopt(with_decks(table_of(), tmp_path), "Host")
    book.record(1, photo_of("a.jpg", "NNS"), "Host")
    host.post("/setup/pass-decks")
    assert "counts from the next round" in host.get("/").text
    host.post("/rounds/1/table")
    assert (book.sheet().outcome.backs, "table-waits" in host.get("/").text) == ({"North": 1, "South": 2}, False)


def test_the_record_says_why_a_given_card_moved_no_point(host, book):
    book.observe(book.game.open_key, watched("NN", "S"))
    enter(host, "South", "center", 1)
    host.post("/api/rounds/1/rulings", json={"kind": "card_given", "play": 1, "player": "South"})
    assert "The number typed for South stands" in host.get("/").text


def test_a_latecomer_joins_on_a_score_and_someone_who_comes_back_keeps_their_total(host, book):
    host.post("/api/rounds", json=ROUND)
    for points in (30, 40):
        host.post("/latecomer", data={"name": "West", "points": points})
    host.post("/setup/players/remove", data={"player": "North"})
    assert "comes back with 3" in host.post("/latecomer", data={"name": "north", "points": 5}).json["error"]
    assert book.game.table.names == ("South", "West")
    host.post("/latecomer", data={"name": "north", "points": ""})
    assert book.game.totals == {"South": -3, "West": 30, "North": 3}


@pytest.mark.parametrize(
    ("rounds", "winner", "won"), [(1, "", ["North"]), (1, "South", ["South"]), (0, "", ["North", "South"])]
)
def test_ending_the_game_now(host, book, rounds, winner, won):
    for _ in range(rounds):
        host.post("/api/rounds", json=ROUND)
    host.post("/end-game", data={"winner": winner})
    assert book.game.winners == won
    assert {host.get(page).status_code for page in ("/", "/scores", "/tv", "/games", "/phone")} == {200}


def test_struck_rounds_can_be_told_apart(host, book):
    for cards in (11, 12):
        host.post("/api/rounds", json={"center": {"North": cards}, "callers": ["North", "South"]})
    for number in (2, 1):
        host.post(f"/rounds/{number}/strike")
    page = host.get("/scores").text
    assert "<b>Round 1</b>: North 11" in page and "<b>Round 2</b>: North 12" in page


@pytest.mark.parametrize(("rule", "shown"), [("off", False), ("shown", True)])
def test_work_fouls_are_in_the_feed_only_under_the_house_rule(host, book, rule, shown):
    book.set_table(table_of(work_fouls=rule), "Host")
    book.observe(book.game.open_key, watched("NS", work_fouls=(WorkFoul(1, 2.0, "North", "9H", "10D", "one colour"),)))
    assert ("review?work_foul=1" in host.get("/table").text) == shown


def test_a_nerts_pile_is_pointed_out_and_found_again(host, book):
    book.observe(book.game.open_key, watched("NS", own_piles=(OwnPile("North", "nerts", 0.2, 0.1),)))
    for place, kept in (({"x": 0.7, "y": 0.1}, (0.7, 0.1)), ({}, None)):
        host.post("/table/nerts-pile", data={"player": "North", **place})
        assert book.sheet().table.players[0].nerts_pile_at == kept
    assert host.post("/table/nerts-pile", data={"player": "North", "x": 7, "y": 0}).status_code == 400


def test_a_stack_is_given_its_number_on_the_page(host, book):
    book.record(1, photo_of("a.jpg", "N", "S"), "Host")
    assert "Cards in this stack" in host.get("/").text
    for spread, action, value in ((1, "stack", 24), (2, "confirm", "")):
        host.post(f"/rounds/1/spreads/{spread}", data={"photo": "a.jpg", "cards": 1, "action": action, "value": value})
    assert book.sheet().outcome.center["North"].value == 24


def test_a_bad_photo_leaves_the_rest_of_its_batch_and_a_retake_is_noticed(host, book, shared):
    folder = shared / "rounds" / "four-players"
    book.adopt(load_table(folder / "table.toml"), "Host")
    page = host.get("/").text
    assert 'capture="environment"' in page and "multiple" in page

    def send(*files):
        photos = [(io.BytesIO(file.read_bytes()), file.name) for file in files]
        return host.post("/rounds/1/photos", data={"photo": photos}).json

    answer = send(folder / "table.toml", folder / "spread-2.jpg")
    assert answer["message"].startswith("5 cards found. Left out: table.toml")
    assert "already in this round" in send(folder / "spread-2.jpg")["error"]
    send(shared / "cases" / "retake-2.jpg")
    assert not book.sheet().outcome.center_sure
    host.post(f"/undo/{next(iter(book.sheet().photos.values()))}")
    assert book.sheet().outcome.backs.total() == 5


@pytest.mark.parametrize("trouble", [{"blind": ((2.0, 30.0),)}, {"phase": "playing", "ended": None}])
def test_what_the_camera_did_not_see_is_not_sure_and_a_guest_may_give_their_number(book, host, guest, trouble):
    book.observe(book.game.open_key, watched("NSN", left=left_of(North=0, South=12), **trouble))
    host.post("/rounds/1/call")
    assert not any(each["sure"] for each in host.get("/api/rounds/1/result").json["result"].values())
    assert "The camera missed some of the play" in host.get("/tally").text
    assert enter(guest, "South", "center", 13).status_code == 200
    assert book.sheet().counts["South"].center == 13
