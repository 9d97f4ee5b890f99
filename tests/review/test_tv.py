"""Replays on the TV, which has only a guest's pass."""

import io
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from referee.server.review import tv
from tests.accessibility import assert_accessible
from tests.browsing import button
from tests.capture.media import played
from tests.capture.waiting import wait_until
from tests.review.disputed import LATE, LOSER, NEAR_LOSER, REPORT, SOUTH

ROUND = "/api/rounds/1"


def on_the_tv(guest):
    return guest.get(guest.get("/api/tv/replay").json["address"]).json


def seconds_of(guest, shown):
    numbers = [number for _, number in played(io.BytesIO(guest.get(shown["clip"]).data))]
    return numbers[0] / 30, numbers[-1] / 30


def test_a_race_is_shown_close_up_at_full_speed_and_then_slowly(client, guest):
    assert guest.get("/api/tv/replay").json == {}
    client.post(f"{ROUND}/tv?play={LOSER}")
    shown = on_the_tv(guest)
    assert (shown["title"], shown["place"], shown["speeds"]) == ("Who was first with the 2♥?", [0.3, 0.5], [1, 0.25])
    start_s, end_s = seconds_of(guest, shown)
    assert [start_s + mark["t"] for mark in shown["marks"]] == pytest.approx([6.0, 6.3], abs=0.01)
    assert 4.5 < start_s < end_s < 7.5


@pytest.mark.parametrize("path", [f"{ROUND}/tv?play=1", "/replay/last-ten"])
def test_a_guest_cannot_take_over_the_tv(guest, path):
    guest.get("/api/tv/replay")
    assert (guest.post(path).status_code, guest.get("/api/tv/replay").json) == (403, {})


def test_the_host_is_told_when_there_is_no_tv_or_no_video(client, guest):
    assert "no TV is showing" in client.post(f"{ROUND}/tv?play=1").json["error"]
    guest.get("/api/tv/replay")
    assert "no video" in client.post(f"{ROUND}/tv?t=50").json["error"]


def test_the_last_ten_seconds_go_to_the_tv_or_else_to_the_screen_that_asked(client, guest, served, book, monkeypatch):
    book.observe(book.game.open_key, replace(REPORT, phase="playing", ended=None))
    monkeypatch.setattr(served.night.station, "now", lambda: 11.5)
    assert client.post("/replay/last-ten").json["go_to"] == "/rounds/1/review?until=11.50"
    guest.get("/api/tv/replay")
    assert client.post("/replay/last-ten").json["go_to"] is None
    assert seconds_of(guest, on_the_tv(guest)) == pytest.approx((1.5, 12.4), abs=0.1)


@pytest.mark.parametrize("saved", [False, True])
def test_once_play_has_ended_they_are_the_last_ten_seconds_of_play(client, served, book, monkeypatch, saved):
    monkeypatch.setattr(served.night.station, "now", lambda: 1.0 if saved else 60.0)
    if saved:
        book.accept(1, "Host")
    assert client.post("/replay/last-ten").json["go_to"] == "/rounds/1/review?until=13.00"


def test_the_closest_race_and_the_late_card_are_offered_only_with_video(served, book):
    with served.app.app_context():
        assert (f"play={NEAR_LOSER}&" in tv.closest_race(1), f"play={LATE}&" in tv.late_card(1)) == (True, True)
        served.night.videos.delete(book.sheet().key)
        assert (tv.closest_race(1), tv.late_card(1)) == (None, None)


def test_one_tap_on_a_replay_fills_the_tv_which_then_goes_back_by_itself(page, open_page, served, client, book):
    book.observe(book.game.open_key, replace(REPORT, phase="playing", ended=None, plays=REPORT.plays[:-1]))
    client.post("/join/open")
    screen = open_page(served.night.guest_port.link)
    with screen.expect_response("**/api/tv/replay"):
        screen.goto(served.night.guest_port.link.split("?")[0].rsplit("/", 1)[0] + "/tv")
    page.goto(f"{served.url}rounds/1/review?play={LOSER}")
    expect(button(page, f"No, {SOUTH} was first")).to_be_visible()
    button(page, "Show on the TV").click()

    replay = screen.get_by_role("region", name="Replay")
    expect(replay.get_by_role("listitem")).to_have_text(["North", SOUTH])
    assert replay.bounding_box()["width"] == screen.viewport_size["width"]
    video = replay.locator("video")
    wait_until(lambda: video.evaluate("video => video.playbackRate < 1 && video.currentTime > 0"))
    assert_accessible(screen)
    video.evaluate("video => { video.currentTime = video.duration; }")
    expect(replay).to_be_hidden()
