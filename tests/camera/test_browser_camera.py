"""What becomes of a browser's pictures, on a clock that the test turns."""

from fractions import Fraction
from itertools import accumulate

import av
import cv2
import numpy as np
import pytest

from referee.capture.camera.browser import Batch, BrokenStream, BrowserCamera, OtherSender, TooFast
from referee.capture.camera.turning import TurnWatch
from referee.capture.frames import Frame
from referee.capture.photos import encode_jpeg
from referee.capture.video import VideoFile
from referee.errors import RefereeError
from tests.capture.media import number_of, picture

VIEW = cv2.resize(np.random.default_rng(0).integers(0, 256, (9, 16, 3), np.uint8), (320, 180))
JPEG = encode_jpeg(VIEW)


class Phone:
    def __init__(self):
        self.frames, self.now = [], 0.0
        self.camera = BrowserCamera(self.frames.append, lambda: self.now)

    def send(self, taken, arrives, jpeg=JPEG, sender="a", **more):
        self.now = arrives
        self.camera.receive(jpeg, Batch(sender=sender, t=[taken], width=320, height=180, **more))

    def send_video(self, pictures, first, count, arrives, codec="h264"):
        self.now, sent = arrives, pictures[first : first + count]
        said = {"t": [500 + number / 30 for number in range(first, first + count)], "first": first, "codec": codec}
        cut = list(accumulate(map(len, sent[:-1])))
        self.camera.receive(b"".join(sent), Batch(sender="a", cut=cut, width=320, height=180, **said))

    @property
    def times(self):
        return [round(frame.t, 3) for frame in self.frames]


@pytest.fixture
def phone():
    return Phone()


def test_frames_keep_the_phones_own_intervals_and_an_overtaken_one_is_dropped(phone):
    for taken, arrives in [(500.0, 10.0), (500.1, 10.4), (500.3, 10.41), (500.2, 10.42), (500.4, 10.45)]:
        phone.send(taken, arrives)
    assert phone.times == [10.0, 10.1, 10.3, 10.4]


def test_a_silence_is_a_gap_and_the_camera_comes_back(phone):
    assert phone.camera.state == "opening"
    phone.send(500, 10)
    phone.now = 15
    assert phone.camera.state == "lost" and "stopped sending" in phone.camera.trouble
    phone.send(510, 20)
    assert (phone.camera.state, phone.camera.trouble, phone.times) == ("live", None, [10, 20])


@pytest.mark.parametrize("jump_s", [-3600, 3600])
def test_time_runs_on_when_the_phones_clock_is_set(phone, jump_s):
    phone.send(5000, 10)
    for tenth in range(1, 50):
        phone.send(5000 + jump_s + tenth / 10, 10 + tenth / 10)
    assert phone.times == sorted(set(phone.times)) and phone.times[-1] == 14.9


def test_a_shrunk_picture_comes_out_at_the_full_size(phone):
    phone.send(0, 0, encode_jpeg(cv2.resize(VIEW, (214, 120))))
    assert np.abs(phone.frames[0].rgb().astype(int) - VIEW).mean() < 6


def test_one_browser_at_a_time(phone):
    phone.send(0, 0)
    with pytest.raises(OtherSender):
        phone.send(900, 0.1, sender="b")
    phone.send(900, 0.2, sender="b", take_over=True)
    with pytest.raises(OtherSender):
        phone.send(0.3, 0.3)
    assert phone.times == [0, 0.2]


def test_a_page_that_was_displaced_never_takes_over_from_a_phone_that_stalls(phone):
    phone.send(0, 0, sender="laptop")
    phone.send(900, 1, sender="phone", take_over=True)
    with pytest.raises(OtherSender):
        phone.send(6, 6, sender="laptop")
    phone.send(906, 7, sender="phone")
    assert (phone.times, phone.camera.state) == ([0, 1, 7], "live")


@pytest.mark.parametrize(("bottleneck", "remedy"), [("none", "Add light"), ("link", "Wi-Fi"), ("device", "cool")])
def test_few_pictures_are_blamed_on_their_cause(phone, bottleneck, remedy):
    for second in range(5):
        phone.send(second, second, bottleneck=bottleneck)
    assert remedy in phone.camera.trouble and ("Wi-Fi" in phone.camera.trouble) == (bottleneck == "link")


def video(codec, count):
    name, options = {"h264": ("libx264", {"tune": "zerolatency"}), "vp8": ("libvpx", {"lag-in-frames": "0"})}[codec]
    encoder = av.CodecContext.create(name, "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 320, 180, "yuv420p", Fraction(1, 30)
    encoder.options, encoder.thread_count = options, 1
    frames = (av.VideoFrame.from_ndarray(picture(number), "rgb24") for number in range(count))
    return [bytes(packet) for frame in frames for packet in encoder.encode(frame)]


@pytest.mark.parametrize("codec", ["h264", "vp8"])
def test_video_that_a_stall_held_up_arrives_whole_and_on_time(phone, codec):
    pictures = video(codec, 30)
    phone.send_video(pictures, 0, 4, 10.1, codec)
    phone.send_video(pictures, 4, 26, 11.5, codec)
    assert [number_of(frame.rgb()) for frame in phone.frames] == list(range(30))
    assert phone.times == [round(10 + number / 30, 3) for number in range(30)]
    assert phone.camera.format == codec.upper()


def test_shrunk_video_keeps_its_colours(phone):
    for width, height in ((320, 180), (640, 360)):
        phone.now += 1
        batch = Batch(sender="a", t=[phone.now], codec="vp8", bt709=True, full_range=True, width=width, height=height)
        phone.camera.receive(video("vp8", 1)[0], batch)
    whole, shrunk = (frame.rgb()[9, 9].tolist() for frame in phone.frames)
    assert shrunk == pytest.approx(whole, abs=2)


def test_video_with_a_piece_missing_is_never_decoded_into_a_smear(phone):
    pictures = video("h264", 12)
    with pytest.raises(BrokenStream):
        phone.send_video(pictures, 3, 3, 10)
    phone.send_video(pictures, 0, 3, 10)
    with pytest.raises(BrokenStream):
        phone.send_video(pictures, 6, 3, 10.2)
    with pytest.raises(RefereeError, match="not a whole H264 picture"):
        phone.send_video([JPEG], 0, 1, 10.3)
    assert len(phone.frames) == 3


def test_the_rate_is_limited(phone):
    for number in range(120):
        phone.send(number / 25, number / 25)
    with pytest.raises(TooFast):
        for number in range(200):
            phone.send(5 + number / 100, 5 + number / 100)


@pytest.mark.parametrize(
    ("jpeg", "why"),
    [
        (b"", "not a whole JPEG"),
        (JPEG[:200], "not a whole JPEG"),
        (cv2.imencode(".png", VIEW)[1].tobytes(), "not a whole JPEG"),
        (encode_jpeg(np.zeros((16, 4000, 3), np.uint8)), "at most 1920"),
    ],
    ids=["empty", "cut off", "PNG", "too long"],
)
def test_what_is_not_a_picture_is_refused(phone, jpeg, why):
    with pytest.raises(RefereeError, match=why):
        phone.send(0, 0, jpeg)
    assert phone.camera.state == "opening"


TABLE = cv2.resize(np.random.default_rng(1).integers(0, 256, (36, 64, 3), np.uint8), (640, 360), None, 0, 0, 0)


def turned(image, degrees):
    height, width = image.shape[:2]
    return cv2.warpAffine(image, cv2.getRotationMatrix2D((0.52 * width, 0.48 * height), degrees, 1), (width, height))


class Turned:
    def __init__(self, upside_down=False):
        self.flips, self.t = [], 0.0
        self.watch = TurnWatch(upside_down, self.flips.append)
        self.watch.anchor()

    def show(self, *images):
        for image in images:
            self.t += 1
            out = self.watch.corrected(Frame.from_rgb(image, self.t)).rgb()
        return out


def test_a_phone_put_back_end_for_end_is_turned_round():
    phone, other_way = Turned(), turned(TABLE, 174)
    assert np.array_equal(phone.show(TABLE, np.zeros_like(TABLE), other_way), cv2.flip(other_way, -1))
    assert np.array_equal(phone.show(TABLE), TABLE)
    assert phone.flips == [True, False] and not phone.watch.askew


def test_a_half_turn_made_slowly_or_before_a_restart_is_undone_too():
    phone = Turned()
    phone.show(*(turned(TABLE, degrees) for degrees in range(0, 181, 10)))
    assert phone.flips == [True]
    assert np.array_equal(Turned(upside_down=True).show(TABLE, TABLE), cv2.flip(TABLE, -1))


def test_a_quarter_turn_is_reported_until_it_is_undone_or_the_seats_are_placed_again():
    phone = Turned()
    for image, askew in [
        (TABLE, False),
        (turned(TABLE, 90), True),
        (turned(TABLE, 8), False),
        (turned(TABLE, -60), True),
    ]:
        assert np.array_equal(phone.show(image), image) and phone.watch.askew == askew
    phone.watch.anchor()
    phone.show(image, image)
    assert not phone.watch.askew


@pytest.mark.parametrize("name", ["kitchen", "whole-table"])
def test_people_at_play_never_pass_for_a_turn_or_hide_one(shared, name):
    phone, video = Turned(), VideoFile(shared / "kitchen" / name / "round.mp4")
    views = [frame.small(480) for number, frame in zip(range(450), video, strict=False) if number % 15 == 0]
    for view in views[:20]:
        phone.show(view)
        assert not phone.flips and not phone.watch.askew
    phone.show(*(turned(view, 185) for view in views[26:]))
    assert phone.flips == [True]
