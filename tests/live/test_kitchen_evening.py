"""Three rendered rounds on one unbroken feed, through the real models, with nobody tapping anything."""

import json
from collections import Counter

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from referee.capture.recording.library import VideoLibrary
from referee.commands.main import app
from referee.server.running import claim_port, running
from referee.store.table_file import load_table
from tests.capture.waiting import wait_until

pytestmark = pytest.mark.slow

PATIENCE_S = 1800


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "kitchen" / "evening"


@pytest.fixture(scope="module")
def truth(folder):
    return json.loads((folder / "truth.json").read_text())["rounds"]


def assert_as_it_was(want, fouls, counted, sure):
    assert not Counter(fouls) - Counter(foul["card"] for foul in want["fouls"])
    assert (counted, sure) == (None, False) if want["ending"] == "swept" else counted == want["center"]


def test_a_recording_is_split_into_its_rounds(folder, truth):
    words = ["analyze", folder / "evening.mp4", "--table", folder / "table.toml", "--rounds", "--json"]
    rounds = json.loads(CliRunner().invoke(app, list(map(str, words))).stdout)["rounds"]
    assert [each["started"] for each in rounds] == pytest.approx([each["started"] for each in truth], abs=1)
    for want, got in zip(truth, rounds, strict=True):
        tally = got["tally"] or {"center": None, "sure": False}
        fouls = [play["card"] for play in got["plays"] if play["verdict"] == "illegal"]
        assert_as_it_was(want, fouls, tally["center"], tally["sure"])
        assert tally["sure"] == (want["ending"] != "swept")
        assert all(got["started"] <= play["t"] <= got["ended"] for play in got["plays"] if not play["late"])


def test_game_night_follows_them_in_a_browser(folder, truth, book, chromium):
    VideoLibrary(book.folder.video).configure(record=False)
    book.adopt(load_table(folder / "table.toml"), "Host")
    with chromium.new_context() as context, running(book, claim_port(0), camera=str(folder / "evening.mp4")) as server:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_S * 1000)
        for number, waiting in ((2, "Round 1"), (3, "1 more round")):
            wait_until(lambda number=number: book.game.open_number >= number, PATIENCE_S)
            page.goto(server.url)
            expect(page.get_by_role("heading", name=f"Round {number}")).to_be_visible()
            expect(page.get_by_role("link", name=waiting, exact=True)).to_be_visible()
            page.goto("about:blank")  # a live page would take the processor from the referee
        wait_until(lambda: server.night.station.status().state == "ended", PATIENCE_S)
    assert 2 in [played.number for played in book.game.unfinished]  # it was swept away uncounted
    for number, want in enumerate(truth, 1):
        sheet = book.sheet(number)
        fouls = [play.card for play in sheet.plays if play.is_foul]
        counted = {name: each.center for name, each in sheet.counts.items()} if sheet.outcome.backs else None
        assert_as_it_was(want, fouls, counted, sheet.outcome.center_sure)
