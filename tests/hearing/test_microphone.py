"""The microphone's switch, what is kept of its sound, and the claps that time it."""

import io
import time
import zipfile
from shutil import which

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from referee.capture.frames import Frame
from referee.capture.photos import encode_jpeg
from referee.capture.recording.library import VideoLibrary
from referee.capture.sound import Sound
from referee.capture.video import VideoFile
from referee.live.feed_recorder import FeedRecorder
from referee.live.folders import RoundFolders
from referee.live.recorded import Keeper, referee_rounds
from referee.live.setup.clap import ClapCheck
from referee.server.review.problem import write_report
from referee.server.running import claim_port, running
from referee.tracking.report import Play, RoundReport
from tests.capture.waiting import wait_until
from tests.game.builders import table_of
from tests.hearing.sounds import add_soundtrack, room, silent_video


class Hearer:
    """Stands in for the pipeline. It notes the sound that it is given, and reports a call once it is told of one."""

    seen_until_s = None

    def __init__(self, ended=None):
        self.sounds, self.ended, self.t = [], ended, 0.0

    def __getattr__(self, name):
        return lambda *given: None

    def hear(self, sound):
        self.sounds.append(sound)

    def step(self, frame):
        self.t = frame.t

    def report(self):
        ended = self.ended if self.ended is not None and self.t > self.ended else None
        return RoundReport(
            "counting" if ended else "playing", ended=ended, plays=(Play(1, 0.5, 1, "AH", None, "legal"),)
        )


def sounds_in(folder):
    """Returns the name of every file that has sound in it."""

    def has_sound(path):
        try:
            with av.open(path) as container:
                return bool(container.streams.audio)
        except av.FFmpegError:
            return False

    return [path.name for path in folder.rglob("*") if path.suffix not in (".sqlite", "") and has_sound(path)]


@pytest.fixture
def hearer():
    return Hearer(ended=0.2)


@pytest.fixture
def served(book, hearer):
    """A game under way, with a browser as its camera."""
    with running(book, claim_port(0), address="127.0.0.1") as server:
        server.night.station.make_referee = lambda table, opening: hearer
        server.night.station._judge_mirror = lambda image: None
        book.adopt(table_of("Ann", "Bob"), "Host")
        server.night.station.use_camera("browser")
        server.night.sync()
        yield server


def send(served, seconds=0.6, sender="phone"):
    """Sends pictures and sound as the camera's page does. Returns the last answers about the microphone."""
    client = served.app.test_client()
    for _ in range(round(seconds / 0.1)):
        time.sleep(0.1)
        now = time.time()
        jpeg = encode_jpeg(np.full((72, 128, 3), 50 * now % 250, np.uint8))  # or the camera would seem frozen
        picture = {"sender": "phone", "t": now, "width": 128, "height": 72}
        piece = {"sender": sender, "t": now - 0.1, "sent": now, "rate": 14_700}
        answers = [
            client.post("/camera/frames", query_string=picture, data=jpeg),
            client.post("/camera/sound", query_string=piece, data=np.full(1470, 3000, "<i2").tobytes()),
        ]
    wait_until(lambda: served.night.station.is_caught_up)
    return [answer.json["microphone"] for answer in answers]


def test_only_the_seconds_around_the_call_are_kept_of_a_recording(tmp_path):
    video, data = tmp_path / "round.mp4", tmp_path / "data"
    add_soundtrack(silent_video(tmp_path / "silent.mp4", 20), video, room(20, shouts_s=[3, 12, 17]))
    videos = VideoLibrary(data / "video")
    keeper = Keeper(videos, RoundFolders(data), lambda: "round")
    referee_rounds(VideoFile(video), Hearer(ended=12.0), lambda t: None, split=False, keeper=keeper)
    keeper.close()
    kept = videos.call_sound("round")
    assert len(sounds_in(data)) == 1 and videos.video_of("round").segments()
    assert kept.t == 9 and 14.4 < kept.end_s <= 15
    assert 9 + np.flatnonzero(np.array(kept.waveform(10)) > 0.3)[[0, -1]] / 10 == pytest.approx([12, 12.3], abs=0.11)
    videos.delete("round")
    assert sounds_in(data) == []


def test_a_moved_call_replaces_the_sound_and_a_false_one_deletes_it(tmp_path):
    videos = VideoLibrary(tmp_path)
    recorder = FeedRecorder(videos, "round", live=False)
    for t in range(100):
        recorder.hear(Sound(t, room(1)))
    for call_s, kept in [(None, []), (10, []), (80, [77]), (80.2, [77]), (90, [87]), (None, [])]:
        recorder.keep_call(call_s)
        assert [file.start for file in videos.video_of("round").sound_files()] == kept
    videos.configure(record=False)
    recorder.keep_call(90)
    recorder.close()
    assert sounds_in(tmp_path) == []


def test_nothing_is_heard_or_kept_until_the_host_turns_the_microphone_on(served, book, hearer):
    client = served.app.test_client()
    assert send(served) == [False, False] and client.get("/microphone").json["on"] is False
    assert hearer.sounds == [] and sounds_in(book.folder.root) == []

    client.post("/microphone", data={"on": 1})
    assert send(served, 0.2, sender="another page") == [True, False] and hearer.sounds == []
    assert send(served) == [True, True] and client.get("/microphone").json["hearing"]
    assert hearer.sounds[-1].end_s == pytest.approx(hearer.t, abs=0.03)
    assert len(sounds_in(book.folder.root)) == 1

    client.post("/microphone", data={"on": 0})
    heard = len(hearer.sounds)
    assert send(served, 0.2) == [False, False] and len(hearer.sounds) == heard


def test_a_problem_report_has_the_sound_only_if_the_host_says_so(served, book):
    night, sheet = served.night, book.sheet()
    night.videos.keep_call_sound(sheet.key, Sound(1.0, room(1)))
    for options in ({}, {"with_sound": True}):
        write_report(report := io.BytesIO(), sheet, night.videos, book.folder, "", **options)
        assert ("call.wav" in zipfile.ZipFile(report).namelist()) == bool(options)


def test_sound_is_marked_while_the_referee_speaks(served, hearer):
    client = served.app.test_client()
    client.post("/microphone", data={"on": 1})
    client.post("/microphone/speaking", json={"speaking": True})
    send(served, 0.2)
    client.post("/microphone/speaking", json={"speaking": False})
    send(served, 0.8)
    assert hearer.sounds[0].has_own_voice and not hearer.sounds[-1].has_own_voice


def test_sound_that_makes_no_sense_is_refused_with_a_reason(served):
    client, piece = served.app.test_client(), {"sender": "phone", "t": 1, "sent": 1, "rate": 16_000}
    client.post("/microphone", data={"on": 1})
    send(served, 0.1)
    assert "16-bit" in client.post("/camera/sound", query_string=piece, data=b"odd").json["error"]
    assert "rate" in client.post("/camera/sound", query_string=piece | {"rate": 1}, data=b"even").json["error"]


@pytest.mark.parametrize(("lag_s", "is_seen"), [(0.0, True), (0.13, True), (1.4, True), (0.1, False)])
def test_claps_measure_how_far_the_picture_lags(lag_s, is_seen):
    claps_s, check = np.array([1.0, 2.0, 3.0]), ClapCheck()
    check.hear(Sound(0, room(6, slaps_s=claps_s, talk=True)))
    for t in np.arange(0, 6, 1 / 30):  # the hands close in a fifth of a second, wait, and part slowly
        times_s = (claps_s[:, None] + (-0.2, 0, 0.3, 0.79)).ravel()
        apart = round(np.interp(t - lag_s, times_s, (50, 0, 0, 50) * 3)) if is_seen else 50
        picture = np.full((180, 320, 3), 60, np.uint8)
        picture[60:120, 120 - apart : 160 - apart] = picture[60:120, 160 + apart : 200 + apart] = 200
        check.see(Frame.from_rgb(picture, t))
    assert check.lag_s() == (pytest.approx(lag_s, abs=0.04) if is_seen else None)


@pytest.mark.browser
@pytest.mark.parametrize("sender", ["the camera's page", "the laptop's page"])
def test_a_browser_opens_its_microphone_only_while_the_switch_is_on(served, hearer, chromium, tmp_path, sender):
    if sender == "the laptop's page":
        served.night.station.use_camera(str(silent_video(tmp_path / "camera.mp4", 120)))
    program = which("chromium") or which("chromium-browser") or which("google-chrome")
    flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    with chromium.browser_type.launch(executable_path=program, args=flags) as browser:
        page, microphone = browser.new_page(), served.night.camera_setup.microphone
        page.add_init_script(_NOTE_MICROPHONES)
        page.goto(served.url + ("camera/send" if sender == "the camera's page" else "scores"))
        wait_until(lambda: hearer.t > 0.5)
        assert page.evaluate("microphones") == []
        microphone.switch(True)
        expect(page.get_by_text("Microphone on", exact=True)).to_be_visible(timeout=120_000)
        wait_until(lambda: any(sound.samples.std() > 0.01 for sound in hearer.sounds))  # the fake microphone beeps
        microphone.switch(False) if page.url.endswith("send") else page.get_by_text("Turn off").click()
        expect(page.get_by_text("Microphone on", exact=True)).to_be_hidden(timeout=120_000)
        wait_until(lambda: page.evaluate("microphones.every((track) => track.readyState === 'ended')"))


_NOTE_MICROPHONES = """
window.microphones = [];
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
  const stream = await open(wanted.video ? { video: { width: 320, height: 180 } } : wanted);
  microphones.push(...stream.getAudioTracks());
  return stream;
};
"""
