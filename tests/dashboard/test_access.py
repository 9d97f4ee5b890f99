import time
from types import SimpleNamespace
from urllib.error import URLError
from urllib.request import urlopen

import pytest

from referee.server import doorway
from tests.game.builders import report_of

OPEN_TO_GUESTS = {
    "api.record_round",
    "phones.choose_player",
    "rounds.accept",
    "rounds.call",
    "rounds.challenge",
    "rounds.confirm_left",
    "rounds.enter_count",
    "spreads.count_photos",
}


def every_route(app, method):
    urls = app.url_map.bind("127.0.0.1")
    for rule in app.url_map.iter_rules():
        if method in rule.methods:
            values = {name: "csv" if name == "form" else 1 for name in rule.arguments}
            yield rule.endpoint, urls.build(rule.endpoint, values, method=method)


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_without_the_token_every_route_is_refused(served, stranger, method):
    statuses = {
        stranger.open(f"{url}?token=wrong", method=method).status_code for _, url in every_route(served.app, method)
    }
    assert statuses == {403}


def test_guests_can_change_only_what_a_player_needs(served, guest):
    allowed = {endpoint for endpoint, url in every_route(served.app, "POST") if guest.post(url).status_code != 403}
    assert allowed == OPEN_TO_GUESTS
    assert [guest.get(url).status_code for url in ("/phone", "/tv", "/setup", "/join")] == [200, 200, 403, 403]


def test_a_guest_enters_cards_left_but_cannot_overrule_the_camera_or_touch_the_past(guest, book):
    def enter(of, value):
        return guest.post("/rounds/1/counts", data={"player": "South", "of": of, "value": value}).status_code

    assert enter("center", 5) == 200
    book.observe(book.game.open_key, report_of("AS:N"))
    assert (enter("left", 3), enter("center", 30)) == (200, 403)
    assert guest.post("/api/rounds", json={"center": {"South": 30}}).status_code == 403
    assert (book.sheet().record[-1].author, book.sheet().record[-1].text) == ("South’s phone", "entered South: 3 left")
    book.accept(1, "Host")
    assert enter("left", 0) == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Host": "other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_cannot_drive_or_read_it(host, book, headers):
    assert host.post("/api/rounds", json={"center": {}}, headers=headers).status_code == 403
    assert host.get("/picture.jpg", headers=headers).status_code == 403
    assert book.game.rounds == ()


def test_the_door_is_shut_until_opened_and_an_old_code_never_works_again(served, host):
    door = served.night.doorway
    assert door.link is None
    host.post("/join/open")
    api, first = door.link.replace("/phone", "/api/game"), door.token
    with urlopen(api) as answer:
        assert b"North" in answer.read()
    with pytest.raises(URLError, match="403"):
        urlopen(api.split("?")[0])
    host.post("/join/shut")
    host.post("/join/open")
    assert door.token not in (None, first)


@pytest.mark.parametrize(("hours_later", "open_again"), [(1, True), (24, False)])
def test_a_restart_keeps_phones_joined_only_for_tonight(served, host, monkeypatch, hours_later, open_again):
    door = served.night.doorway
    host.post("/join/open")
    link = door.link
    door.close()
    monkeypatch.setattr(doorway, "time", SimpleNamespace(time=lambda: time.time() + hours_later * 3600))
    door.resume(served.app)
    assert door.link == (link if open_again else None)


def test_the_home_network_is_preferred_to_virtual_ones(monkeypatch):
    adapters = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "10.0.0.7", "wlan0": "192.168.1.5"}
    listed = [SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip)]) for name, ip in adapters.items()]
    monkeypatch.setattr(doorway.ifaddr, "get_adapters", lambda: listed)
    assert doorway.home_addresses() == ["192.168.1.5", "10.0.0.7", "172.17.0.1"]
