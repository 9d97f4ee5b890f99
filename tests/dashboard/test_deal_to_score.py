"""Whole rendered rounds in a browser, through the real models, from the deal to the recorded score."""

import json
from collections import deque
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import pytest
from playwright.sync_api import expect

from referee.capture.frames import Frame
from referee.capture.video import VideoFile
from referee.live.station import Station
from referee.resources import bundled
from referee.store.table_file import load_table
from tests.browsing import button
from tests.live.evenings import Evening

FRAMES_AT_ONCE = 10
ENDING_FRAMES, ENDING_S = 15, 1.0  # shown again after Undo, so that the camera has something to report


@pytest.fixture
def folder(request, shared):
    return bundled("demo") if request.param == "demo" else shared / request.param


@pytest.fixture
def truth(folder):
    demos = Path(__file__).parents[1] / "simulator/demo_truth.json"
    return json.loads((demos if folder == bundled("demo") else folder / "truth.json").read_text())


@pytest.fixture
def evening(book, folder):
    book.adopt(load_table(folder / "table.toml"), "Host")
    with closing(Evening(book, partial(Station, judge_mirror=lambda image: False), record=False)) as started:
        yield started


@pytest.fixture
def page(evening, open_page):
    """The laptop's. The live picture would only take the processor from the referee."""
    opened = open_page(evening.url)
    opened.route("**/picture.jpg*", lambda route: None)
    return opened


def play(evening, frames):
    """The camera waits for the referee, so that this is no test of speed."""
    frames, evening.camera.state = iter(frames), "live"
    while some := list(islice(frames, FRAMES_AT_ONCE)):
        evening.show(some)
    evening.camera.state = "lost"


def with_easts_nerts_pile_painted_out(frames):
    for frame in frames:
        if frame.t > 37:
            image, (width, height) = frame.rgb().copy(), frame.size_wh
            place = image[int(0.39 * height) : int(0.67 * height), int(0.804 * width) : int(0.87 * width)]
            place[:] = place[0, 0]
            frame = Frame.from_rgb(image, frame.t)
        yield frame


def assert_recorded(page, book, truth):
    scores = {name: cards - 2 * truth["left"][name] for name, cards in truth["center"].items()}
    expect(page.get_by_role("heading", name="Round 1 is saved")).to_be_visible()
    expect(page.locator(".recorded b")).to_have_text([str(points).replace("-", "−") for points in scores.values()])
    assert (book.game.totals, book.game.unsettled) == (scores, [])
    assert book.game.rounds[0].result.hands[truth["caller"]].called


@pytest.mark.parametrize("folder", ["whole/four"], indirect=True)
def test_a_round_scores_itself_with_no_tap_and_undo_opens_it_again(evening, book, folder, truth, page):
    expect(page.get_by_text("Deal 13 cards")).to_be_visible()
    ending = deque(maxlen=ENDING_FRAMES)
    play(evening, (ending.append(frame) or frame for frame in VideoFile(folder / "round.mp4")))
    assert_recorded(page, book, truth)

    button(page, "Undo").click()
    expect(button(page, "Save round")).to_be_visible()
    play(evening, (frame.at(frame.t + ENDING_S) for frame in ending))
    button(page, "Save round").click()
    expect(page.get_by_role("heading", name="Round 2")).to_be_visible()
    assert {name: each.center for name, each in book.sheet(1).counts.items()} == truth["center"]


@pytest.mark.parametrize("folder", ["demo"], indirect=True)
def test_a_nerts_pile_that_was_never_shown_is_one_question(evening, book, folder, truth, page):
    play(evening, with_easts_nerts_pile_painted_out(VideoFile(folder / "round.mp4")))
    expect(asked := page.locator(".question")).to_contain_text("East, how many cards are left")
    assert len(book.sheet(1).questions) == 1
    button(asked, str(truth["left"]["East"])).click()
    assert_recorded(page, book, truth)
