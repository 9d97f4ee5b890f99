"""The replay page in a real browser."""

import base64
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from referee.capture.photos import decode_photo
from referee.game import events
from referee.rules.house import HouseRules
from referee.tracking.report import Play, RoundReport
from tests.accessibility import PHONE, assert_accessible
from tests.browsing import button, double_tap, pretend_camera, settle
from tests.capture.media import number_of, shots, write_video
from tests.capture.waiting import wait_until
from tests.live.fakes import FakeReferee
from tests.review.disputed import FOUL, LATE, LOSER, NORTH, REPORT, SOUTH, TABLE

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


def expect_outcome(page, text):
    expect(page.locator("#outcome").get_by_role("status")).to_have_text(text)


def test_a_foul_is_opened_from_the_feed_stepped_through_and_overturned(page, served):
    page.goto(served.url + "table")
    page.locator("a", has_text="wrong suit").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Was the 5♣ a foul?")
    expect_frame(page, 105)

    for key, number in (("ArrowRight", 106), ("ArrowRight", 107), ("Shift+ArrowLeft", 97)):
        page.keyboard.press(key)
        expect_frame(page, number)
    page.get_by_label("One frame back").click()
    expect_frame(page, 96)

    expect(page.locator(".halo:visible")).to_have_count(1)
    page.get_by_label("Show labels").check()
    expect(page.locator(".halo:visible")).to_have_count(2)

    page.get_by_role("button", name="No foul").click()
    expect_outcome(page, "North: −3 → 2")
    assert served.night.book.sheet(1).scores["North"] == 2
    button(page, "Undo").press("Enter")
    expect(page.locator("#answer")).to_contain_text("A foul by North")
    assert served.night.book.sheet(1).scores["North"] == -3


def test_a_race_shows_both_arrivals_and_can_be_given_to_the_other_player(page, served):
    page.goto(f"{served.url}rounds/1/review?play={LOSER}")
    expect(page.locator("#remark")).to_contain_text("9 frames")
    page.get_by_role("button", name="North 0:06").click()
    expect_frame(page, 180)
    page.get_by_role("button", name=f"{SOUTH} 0:06").click()
    expect_frame(page, 189)
    page.get_by_role("button", name=f"{SOUTH} was first").click()
    expect(page.locator("#answer")).to_contain_text(f"Decided: {SOUTH} was first")
    expect_outcome(page, f"North: −3 → −4, {SOUTH}: 0 → 1")
    expect(page.get_by_role("button", name="North was first")).to_be_visible()


def test_the_call_is_moved_to_the_frame_on_show_and_the_clip_downloaded(page, served):
    page.goto(f"{served.url}rounds/1/review?play={LATE}")
    expect(page.locator("#remark")).to_contain_text("1.00 seconds (30 frames) after the call")
    expect_frame(page, 330)
    page.keyboard.press("ArrowRight")
    page.get_by_text("Fix something else").press("Enter")
    page.get_by_role("button", name="Move the call here").click()
    expect_outcome(page, "North: −3 → −2")
    assert served.night.book.sheet(1).call_time == pytest.approx(331 / 30, abs=0.002)
    with page.expect_download() as download:
        page.get_by_text("Save this video").click()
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
    expect(page.locator(".halo:visible")).to_have_text(["5♣\ufe0e North", "A♠\ufe0e"])
    page.get_by_role("button", name="No foul").click()
    expect_outcome(page, "North: −3 → 2")


def test_a_recording_is_uploaded_and_reviewed(page, served, tmp_path):
    served.night.station.make_referee = FakeReferee
    page.goto(f"{served.url}recordings")
    page.get_by_label("Score a video").set_input_files(write_video(tmp_path / "Soirée 1.mov", shots(range(25))))
    page.get_by_role("link", name="Watch the replay").click()
    expect_frame(page, 20)


def rulings_in(sheet):
    return [line.text for line in sheet.record if line.is_ruling and not line.undone]


def test_the_arrow_keys_still_step_after_a_switch_is_clicked(page, served):
    page.goto(f"{served.url}rounds/1/review?play={FOUL}")
    expect_frame(page, 105)
    page.get_by_text("Slow").click()
    page.keyboard.press("ArrowLeft")
    expect_frame(page, 104)
    assert page.locator("video").evaluate("video => video.playbackRate") == 1


def test_a_double_tap_and_a_second_enter_are_one_ruling_each(page, served, book):
    page.goto(f"{served.url}rounds/1/review?play={LOSER}")
    changed = page.get_by_role("button", name="North was first")
    double_tap(page.get_by_role("button", name=f"{SOUTH} was first"), lambda _: changed.wait_for())
    page.get_by_text("Fix something else").press("Enter")
    button(page, "Don’t count it").focus()
    page.evaluate("for (const _ of [1, 2]) document.activeElement.click()")  # what Enter does, twice
    expect(page.locator("#changes li")).to_have_count(2)
    assert rulings_in(book.sheet()) == [
        f"decided that {SOUTH} won the race for 2♥",
        "decided not to count 2♥",
    ]


def test_back_returns_to_the_same_moment_and_repeats_no_ruling(page, served, book):
    page.goto(f"{served.url}rounds/1/review")
    page.get_by_role("button", name="No foul").press("Enter")
    expect_outcome(page, "North: −3 → 2")
    page.get_by_role("link", name="Scores").click()
    page.wait_for_url("**/scores")
    page.go_back()
    expect(page.locator("#answer")).to_contain_text("Decided: no foul")
    expect(page.get_by_role("button", name="No foul")).to_be_hidden()
    assert len(rulings_in(book.sheet())) == 1


def test_a_replay_left_open_rules_on_no_other_round_when_rounds_are_renumbered(page, served, book):
    book.accept(1, "Host")
    book.observe(book.game.open_key, book.sheet(1).log.report)
    book.accept(2, "Host")
    second = book.sheet(2).key
    page.goto(f"{served.url}rounds/1/review?play={FOUL}")
    expect(page.get_by_role("button", name="No foul")).to_be_visible()
    book.record(1, events.Struck(), "Host")
    with page.expect_response("**/rulings") as refusal:
        page.get_by_role("button", name="No foul").click()
    expect(page.get_by_text("has since been removed").first).to_be_visible()
    assert (refusal.value.status, rulings_in(book.sheet(second))) == (409, [])


def test_a_challenge_stays_in_hand_while_the_host_finds_the_play_that_it_meant(page, served, book):
    book.record(1, events.ChallengeRaised(t=7.0, player=NORTH, note="no foul"), "Host")
    page.goto(served.url)
    page.get_by_role("link", name="Watch the replay").click()
    expect(button(page, "Change player")).to_be_in_viewport()
    expect(button(page, "Leave it as it is")).to_be_in_viewport()
    page.locator("#challenge").get_by_role("button", name="5♣").click()
    page.get_by_role("button", name="No foul").click()
    page.get_by_role("button", name="Finish the challenge").press("Enter")
    expect(page.locator("#challenge")).to_contain_text("The host decided that 5♣ was no foul.")


def test_on_a_phone_a_double_tap_on_a_name_calls_nothing_and_one_on_challenge_raises_one(page, served, book):
    book.accept(1, "Host")
    pretend_camera(served)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(served.url + "phone")
    double_tap(button(page, "North"), settle)
    expect(page.get_by_role("button", name="Nerts!")).to_be_visible()
    page.get_by_text("Challenge round 1").click()
    double_tap(button(page, "Ask the host"), settle)
    expect(page.locator("#my-challenges li")).to_have_count(1)
    assert (book.sheet().said.stopped, len(book.sheet(1).challenges)) == (False, 1)


def test_a_browser_that_decodes_nothing_before_the_first_play_still_shows_the_frame(page, served):
    page.add_init_script('Object.defineProperty(HTMLMediaElement.prototype, "readyState", { get: () => 1 })')
    page.goto(f"{served.url}rounds/1/review?play={FOUL}")
    expect(page.locator(".still")).to_be_visible()
    page.keyboard.press("ArrowRight")
    still = page.request.get(served.url + page.locator(".still").get_attribute("src")[1:]).body()
    assert number_of(decode_photo(still, "still")) == 106


def test_the_replay_follows_a_game_of_numbered_cards(page, served, book):
    book.new_game(TABLE.model_copy(update={"rules": HouseRules(game="ligretto")}), "Host")
    book.observe(book.game.open_key, RoundReport("counting", 1, 2, plays=(Play(1, 1, 1, "1R", NORTH, "legal"),)))
    page.goto(f"{served.url}rounds/1/review?play=1")
    page.get_by_text("The whole round").click()
    expect(button(page, "Open the red 1 pile")).to_be_visible()
    expect(page.get_by_role("button", name="The call at")).to_have_text("Ligretto Stop!")
    page.get_by_text("Fix something else").press("Enter")
    button(page, "Change card").click()
    cards = page.get_by_role("dialog").get_by_role("combobox")
    expect(cards.locator("option")).to_have_count(40)
    cards.select_option(label="blue 1")
    button(page, "Change the card").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Whose blue 1 is it?")


def test_a_missed_card_is_offered_and_goes_under_the_card_that_seemed_to_skip_it(page, served, book):
    skips = Play(9, 9.0, 2, "4S", NORTH, "illegal", "this pile needs 3♠")
    book.observe(book.game.open_key, replace(REPORT, plays=(*REPORT.plays, skips)))
    page.set_viewport_size(PHONE)
    page.goto(f"{served.url}rounds/1/review?play=9")
    button(page, "Fix something else").click()
    button(page, "Add a card").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("option:checked")).to_have_text(["3♠", "the 4♠ pile"])
    assert_accessible(page)
    dialog.get_by_role("button", name=SOUTH).click()
    expect(page.locator("#answer")).to_have_text("North played it.")
    assert [(play.card, play.player) for play in book.sheet().plays if 8.5 < play.t < 9.5] == [
        ("3S", SOUTH),
        ("4S", NORTH),
    ]


def test_on_a_phone_a_challenge_has_its_rulings_in_view_and_a_tap_on_a_lane_opens_the_nearest_card(page, served, book):
    book.record(1, events.ChallengeRaised(t=7.0, player=NORTH, note="mine"), "Host")
    page.set_viewport_size(PHONE)
    page.goto(f"{served.url}rounds/1/review")
    for label in (f"No, {SOUTH} was first", "Change player", "Don’t count it", "Leave it as it is"):
        expect(button(page, label)).to_be_in_viewport(ratio=1)
    page.get_by_text("The whole round").click()
    assert_accessible(page)
    page.locator(".dot[title^='A♠']").click(position={"x": -8, "y": 5}, force=True)
    expect(page.get_by_role("heading", level=1)).to_have_text("Whose A♠ is it?")
