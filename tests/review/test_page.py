"""The review page in a real browser."""

import base64

import pytest
from playwright.sync_api import expect

from referee.capture.photos import decode_photo
from tests.capture.media import number_of, shots, write_video
from tests.capture.waiting import wait_until
from tests.live.fakes import FakeReferee
from tests.review.disputed import LATE, LOSER, SOUTH

PICTURE_ON_SHOW = """video => {
  if (video.seeking || video.readyState < 2) return null;
  const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 180 });
  canvas.getContext("2d").drawImage(video, 0, 0, 320, 180);
  return canvas.toDataURL().split(",")[1];
}"""


def frame_on_show(page):
    """Read from the video's own pixels, not from what the page says."""
    picture = page.locator("video").evaluate(PICTURE_ON_SHOW)
    return picture and number_of(decode_photo(base64.b64decode(picture), "video"))


def expect_frame(page, number):
    wait_until(lambda: frame_on_show(page) == number)
    expect(page.locator("#time")).to_contain_text(f"0:{number // 30:02d}.")


def score(page, name):
    return page.locator("#scores tr", has_text=name).locator(".score")


def test_a_foul_is_opened_from_the_feed_stepped_through_and_overturned(page, served):
    page.goto(served.url + "table")
    page.locator("a", has_text="wrong suit").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("5♣ by North")
    expect_frame(page, 105)

    for key, number in (("ArrowRight", 106), ("ArrowRight", 107), ("Shift+ArrowLeft", 97)):
        page.keyboard.press(key)
        expect_frame(page, number)
    page.get_by_label("One frame back").click()
    expect_frame(page, 96)

    expect(page.locator(".halo.chosen")).to_be_visible()
    page.get_by_label("Overlay").uncheck()
    expect(page.locator(".halo.chosen")).to_be_hidden()

    expect(score(page, "North")).to_have_text("−3")
    page.get_by_role("button", name="Dismiss the foul").click()
    expect(score(page, "North")).to_have_text("2")
    assert served.night.book.sheet(1).scores["North"] == 2
    page.get_by_role("button", name="Undo").click()
    expect(score(page, "North")).to_have_text("−3")


def test_a_race_shows_both_arrivals_and_can_be_given_to_the_other_player(page, served):
    page.goto(f"{served.url}rounds/1/review?play={LOSER}")
    expect(page.locator("#comparison")).to_contain_text("9 frames")
    page.get_by_role("button", name="North arrives").click()
    expect_frame(page, 180)
    page.get_by_role("button", name=f"{SOUTH} arrives").click()
    expect_frame(page, 189)
    page.get_by_role("button", name=f"Overturn: {SOUTH} was first").click()
    expect(score(page, SOUTH)).to_have_text("1")


def test_the_call_is_moved_to_the_frame_on_show_and_the_clip_downloaded(page, served):
    page.goto(f"{served.url}rounds/1/review?play={LATE}")
    expect(page.locator("#comparison")).to_contain_text("30 frames (1.00 s) after the call")
    page.keyboard.press("ArrowRight")
    page.get_by_text("Other rulings").click()
    page.get_by_role("button", name="Move the call here").click()
    expect(score(page, "North")).to_have_text("−2")
    assert served.night.book.sheet(1).call_time == pytest.approx(331 / 30, abs=0.002)
    with page.expect_download() as download:
        page.get_by_label("Download this clip").click()
    assert download.value.path().read_bytes()[4:8] == b"ftyp"


def test_it_plays_to_the_end_of_a_clip_and_steps_on_into_the_next(page, served):
    page.goto(f"{served.url}rounds/1/review?pile=2")
    expect_frame(page, 242)
    last = page.locator("#scrub").get_attribute("max")
    page.locator("#scrub").fill(str(int(last) - 6))
    page.get_by_role("button", name="Play", exact=True).click()
    expect_frame(page, 180 + int(last))
    page.get_by_label("One frame on").click()
    expect_frame(page, 181 + int(last))
    page.locator("#scrub").fill("0")
    expect_frame(page, 270)
    page.get_by_label("One frame back").click()
    expect_frame(page, 269)


def test_with_no_video_rulings_can_still_be_made(page, served):
    served.night.videos.delete(served.night.book.sheet().key)
    page.goto(f"{served.url}rounds/1/review")
    expect(page.get_by_text("There is no video of this moment")).to_be_visible()
    page.get_by_role("button", name="Dismiss the foul").click()
    expect(score(page, "North")).to_have_text("2")


def test_a_recording_is_uploaded_and_reviewed(page, served, tmp_path):
    served.night.station.make_referee = FakeReferee
    page.goto(f"{served.url}recordings")
    page.get_by_label("Choose a recording").set_input_files(write_video(tmp_path / "Soirée 1.mov", shots(range(25))))
    page.get_by_role("link", name="Review it").click()
    expect_frame(page, 20)
