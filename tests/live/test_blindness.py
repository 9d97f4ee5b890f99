"""No time that the camera missed counts as watched."""

from functools import partial

import cv2
import pytest

from referee.capture.camera import browser
from referee.capture.frames import Frame
from referee.capture.photos import encode_jpeg
from referee.live.freeze import FreezeWatch
from referee.live.notices import FROZEN
from tests.capture.media import picture, write_video
from tests.capture.waiting import wait_until
from tests.live.evenings import OPENING_S, assert_not_watched, between, was_watched_throughout


def test_a_round_with_no_break_counts_as_watched(start_evening, opening_frames):
    evening = start_evening()
    evening.show(opening_frames)
    sheet = evening.call()
    assert sheet.plays and was_watched_throughout(sheet)


def test_a_camera_that_stays_dead_leaves_the_round_unwatched(start_evening, opening_frames):
    evening = start_evening()
    evening.show(opening_frames)
    evening.camera.state = "lost"
    ((start_s, _),) = wait_until(lambda: evening.book.sheet().log.report.blind)
    assert start_s == pytest.approx(opening_frames[-1].t)
    assert_not_watched(evening.call())


@pytest.mark.parametrize("blackout_s", [0.7, 20.0])
def test_a_blackout_leaves_the_round_unwatched(start_evening, opening_frames, blackout_s):
    evening = start_evening()
    evening.show(between(opening_frames, 0, 5))
    evening.show(frame.at(frame.t + blackout_s) for frame in between(opening_frames, 5, OPENING_S))
    sheet = evening.call()
    assert_not_watched(sheet)
    assert sheet.log.report.blind == (pytest.approx((5, 5 + blackout_s), abs=0.1),)


def test_a_file_that_ends_in_mid_round_leaves_it_unwatched(start_evening, opening_frames, tmp_path):
    film = write_video(tmp_path / "cut.mp4", ((frame.t, frame.small(1280)) for frame in opening_frames))
    evening = start_evening()
    evening.station.use_camera(str(film))
    wait_until(lambda: evening.station.status().state == "ended")
    sheet = evening.call()
    assert_not_watched(sheet)
    assert sheet.log.report.blind[-1][1] > opening_frames[-1].t


def test_a_picture_too_poor_to_trust_leaves_the_round_unwatched(start_evening, opening_frames, monkeypatch):
    monkeypatch.setattr("referee.server.camera.setup._WATCH_EVERY_S", 0.0)
    evening = start_evening()
    evening.show(opening_frames)
    last = opening_frames[-1]
    evening.show([Frame.from_rgb(cv2.blur(last.rgb(), (15, 15)), last.t + 0.1)])
    wait_until(lambda: any("too poor to trust" in notice for notice in evening.night.notices))
    wait_until(lambda: evening.book.sheet().log.report.blind)
    assert_not_watched(evening.call())


def test_a_browser_that_repeats_one_picture_is_lost_until_it_changes(start_evening, opening_frames, monkeypatch):
    now_s = 0.0
    monkeypatch.setattr("referee.server.camera.setup.BrowserCamera", partial(browser.BrowserCamera, now=lambda: now_s))
    evening = start_evening()
    evening.station.use_camera("browser")

    def send(jpegs):
        nonlocal now_s
        for jpeg in jpegs:
            now_s += 1 / 15
            shot = {"sender": "test", "t": now_s, "width": 1280, "height": 720}
            assert evening.host.post("/camera/frames", query_string=shot, data=jpeg).status_code == 200
        return evening.host.get("/api/camera").json

    *jpegs, last = (encode_jpeg(frame.small(1280)) for frame in opening_frames)
    assert send(jpegs)["state"] == "live"
    frozen = send([jpegs[-1]] * 45)
    assert frozen["state"] == "lost" and FROZEN in frozen["notices"]
    wait_until(lambda: evening.book.sheet().log.report.blind)
    assert send([last])["state"] == "live"
    assert_not_watched(evening.call())


@pytest.mark.parametrize(("camera_format", "fresh_frames"), [("JPEG", 1), ("H264", 5)])
def test_only_a_video_codec_may_repeat_a_still_table(camera_format, fresh_frames):
    watch = FreezeWatch()
    assert sum(watch.is_fresh(Frame.from_rgb(picture(0), t), camera_format) for t in range(9)) == fresh_frames
    assert watch.frozen


def test_a_camera_that_is_found_dead_only_after_the_call_leaves_the_round_unwatched(start_evening, opening_frames):
    evening = start_evening()
    evening.show(opening_frames)
    evening.call()
    evening.camera.state = "lost"
    wait_until(lambda: evening.book.sheet().log.report.blind)
    assert_not_watched(evening.settled_sheet())
