"""Game night on one unbroken feed, with a stand-in for the pipeline."""

from contextlib import contextmanager
from functools import partial

import pytest
from playwright.sync_api import expect

from referee.capture.photos import decode_photo
from referee.game import events
from referee.live.station import Station
from referee.rules.table import Player, Table
from referee.server.running import claim_port, running
from tests.capture.media import number_of, shots, write_video
from tests.capture.waiting import wait_until
from tests.live.fakes import EveningReferee, FakeReferee

TABLE = Table(players=(Player(name="North"), Player(name="South")))


class OneAce(EveningReferee):
    FIRST_CARDS = (15,)


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    return str(write_video(tmp_path_factory.mktemp("evening") / "evening.mp4", shots(range(240))))


@contextmanager
def game_night(book, film, kind):
    """Yields the server, and the referees that it has made."""
    made = []

    def make(table, opening):
        made.append(kind(table, opening))
        return made[-1]

    book.adopt(TABLE, "Host")
    station = partial(Station, make_referee=make, judge_mirror=lambda image: False)
    with running(book, claim_port(0), camera=film, make_station=station) as server:
        yield server, made


def test_a_new_round_begins_with_no_tap_and_the_last_one_waits(book, film):
    with game_night(book, film, EveningReferee) as (server, made):
        wait_until(lambda: server.night.station.status().state == "ended" and book.game.rounds and book.sheet().plays)
        client = server.app.test_client()
        assert client.get("/api/game").json["rounds"][0]["scores"] == {"North": None, "South": None}
        for number, card, frame in ((1, "AH", 15), (2, "AS", 165)):
            (play,) = client.get(f"/api/rounds/{number}/plays").json["plays"]
            still = client.get(f"/api/rounds/{number}/still?t={play['t']}").data
            assert play["card"] == card
            assert frame <= number_of(decode_photo(still, "still")) <= frame + 15  # a busy recorder drops frames
    assert len(made) == 1


def test_accepting_keeps_the_referee_that_knows_the_old_piles(book, film):
    with game_night(book, film, EveningReferee) as (server, made):
        wait_until(lambda: book.sheet().plays)
        server.app.test_client().post("/api/rounds", json={"center": {"North": 1}, "number": 1})
        wait_until(lambda: book.game.rounds and book.sheet().plays)
    assert (len(made), len(book.game.rounds), book.sheet().plays[0].card) == (1, 1, "AS")


def test_a_change_that_the_referee_can_take_keeps_it_and_all_that_it_has_seen(book, film):
    with game_night(book, film, OneAce) as (server, made):
        wait_until(lambda: book.sheet().plays)
        server.app.test_client().post("/table/nerts-pile", data={"player": "North", "x": 0.4, "y": 0.1})
        assert [each.table.players[0].nerts_pile_at for each in made] == [(0.4, 0.1)]


@pytest.mark.parametrize("rounds", [0, 1])
def test_the_real_referee_knows_the_taught_decks_and_whether_a_round_went_before(book, film, monkeypatch, rounds):
    made = []

    def make(table, folder, taught, after_round):
        made.append((taught, after_round))
        return FakeReferee(table, None)

    monkeypatch.setattr("referee.pipeline.Pipeline", make)
    book.adopt(TABLE, "Host")
    if rounds:
        book.accept(1, "Host", events.CountsEntered(center={"North": 1, "South": 1}))
    with running(book, claim_port(0), camera=film, make_station=partial(Station, judge_mirror=lambda image: False)):
        assert wait_until(lambda: made) == [(book.folder.taught, bool(rounds))]


def test_a_restart_in_a_later_round_carries_a_file_on_from_where_it_was(book, tmp_path):
    film = str(write_video(tmp_path / "long.mp4", shots(range(900))))
    with game_night(book, film, EveningReferee):
        (ace,) = wait_until(lambda: book.game.rounds and book.sheet().plays)
    with game_night(book, film, FakeReferee) as (_, made):
        t, number = wait_until(lambda: made and made[0].seen)[0]
    assert number >= 165
    assert t - ace.t == pytest.approx((number - 165) / 30, abs=0.05)


def test_a_call_that_the_referee_never_heard_is_put_at_the_tap_after_a_restart(book, film):
    with game_night(book, film, FakeReferee):
        wait_until(lambda: book.sheet().plays)
    book.record(1, events.NertsCalled(player="North", t=4.0), "Host")
    with game_night(book, film, FakeReferee):
        assert wait_until(lambda: book.sheet().log.report.ended) == 4.0


def test_two_rounds_in_a_browser_and_the_first_is_finished_from_a_phone(book, film, chromium):
    with chromium.new_context() as context, game_night(book, film, EveningReferee) as (server, _):
        table, phone = context.new_page(), context.new_page()
        table.goto(server.url)
        phone.goto(server.url + "phone")
        phone.get_by_role("button", name="North").click()
        expect(table.get_by_role("heading", name="Round 2")).to_be_visible()
        expect(table.locator(".running b").first).to_have_text("1")
        expect(phone.get_by_text("Your total")).to_be_visible()
        phone.get_by_text("I called").click()
        wait_until(lambda: book.sheet(1).counts["North"].called)
        assert not book.sheet(2).said.callers
