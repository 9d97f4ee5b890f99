"""No physical webcam is involved: these check what is asked of OpenCV, and what is done about its answers."""

import sys
import threading
import time
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from referee.capture.camera import devices, watchdog, webcam
from referee.capture.camera.settings_lock import SettingsLock
from referee.capture.camera.source import CameraTrouble
from referee.capture.camera.watchdog import WatchedCamera
from referee.capture.camera.webcam import Webcam
from referee.capture.frames import Frame
from referee.commands.main import app
from tests.capture.media import RED, picture
from tests.capture.waiting import wait_until

MJPG, WIDTH, HEIGHT, FPS = cv2.CAP_PROP_FOURCC, cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS
FOCUS, EXPOSURE = cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_AUTO_EXPOSURE


@pytest.fixture
def device(monkeypatch):
    """Camera 1, which ignores requests and sends 320×180 YUYV. Its mode is "send", "freeze", "hang" or "unplugged"."""
    device = SimpleNamespace(mode="send", number=0, back_ends=[], asked=[], freed=threading.Event())
    device.settings = {FOCUS: 1, EXPOSURE: 3}
    device.listed, device.opened, device.failures, device.opens = [("FaceTime", "a"), ("C920", "b")], [], 0, {1}

    def listed(back_end):
        return [SimpleNamespace(index=index, name=name, path=path) for index, (name, path) in enumerate(device.listed)]

    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", listed)

    class Capture:
        def __init__(self, index, back_end):
            self.isOpened = lambda: index in device.opens and device.mode != "unplugged"
            device.back_ends.append(back_end)
            device.opened.append(index)

        def set(self, setting, value):
            device.asked.append(setting)
            device.settings[setting] = value
            return True

        def get(self, setting):
            return cv2.VideoWriter.fourcc(*"YUYV") if setting == MJPG else device.settings.get(setting, -1)

        def grab(self):
            time.sleep(0.02)
            if device.mode == "hang":
                device.freed.wait()
            if device.failures:
                device.failures -= 1
                return False
            device.number += device.mode == "send"
            return device.mode != "unplugged"

        def retrieve(self):
            return True, picture(device.number % 1024)[..., ::-1].copy()

        def release(self):
            pass

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    device.permission = 3
    permissions = SimpleNamespace(authorizationStatusForMediaType_=lambda kind: device.permission)
    monkeypatch.setitem(
        sys.modules, "AVFoundation", SimpleNamespace(AVMediaTypeVideo="vide", AVCaptureDevice=permissions)
    )
    yield device
    device.freed.set()


@pytest.mark.parametrize(
    ("platform", "back_end", "order"),
    [
        ("linux", cv2.CAP_V4L2, [MJPG, WIDTH, HEIGHT, FPS]),
        ("darwin", cv2.CAP_AVFOUNDATION, [MJPG, WIDTH, HEIGHT, FPS]),
        ("win32", cv2.CAP_DSHOW, [FPS, WIDTH, HEIGHT, MJPG]),
    ],
)
def test_it_asks_for_mjpg_at_1080p30_and_reports_what_arrives(device, platform, back_end, order):
    camera = Webcam(1, platform)
    assert (device.back_ends, device.asked) == ([back_end], order)
    assert [device.settings[each] for each in (MJPG, WIDTH, HEIGHT, FPS)] == [
        cv2.VideoWriter.fourcc(*"MJPG"),
        1920,
        1080,
        30,
    ]
    frame = camera.read()
    assert (camera.format, frame.size_wh, tuple(frame.rgb()[0, 0])) == ("YUYV", (320, 180), RED)


def test_a_missing_camera_gets_advice_for_this_system(device):
    with pytest.raises(CameraTrouble, match=r"Camera 0 won't open.*Privacy & Security"):
        Webcam(0, "darwin")


@pytest.mark.parametrize("permission", [0, 1, 2], ids=["unanswered", "restricted", "denied"])
def test_a_mac_that_denies_the_camera_is_not_asked_through_opencv_which_would_print(device, permission):
    device.permission = permission
    with pytest.raises(CameraTrouble, match=r"is not allowed: check that System Settings"):
        Webcam(1, "darwin")
    assert device.opened == []


@pytest.mark.parametrize(("platform", "waits_in"), [("win32", "retrieve"), ("linux", "grab"), ("darwin", "grab")])
def test_a_frame_is_timed_when_it_arrives_whichever_call_waits_for_it(device, monkeypatch, platform, waits_in):
    now = [0.0]

    def taking(seconds, answer):
        return lambda _: now.append(now[-1] + seconds) or answer

    monkeypatch.setattr(webcam, "time", SimpleNamespace(monotonic=lambda: now[-1]))
    monkeypatch.setattr(cv2.VideoCapture, "grab", taking(1 if waits_in == "grab" else 0, True))
    monkeypatch.setattr(cv2.VideoCapture, "retrieve", taking(1 if waits_in == "retrieve" else 0.25, (True, picture(1))))
    assert Webcam(1, platform).read().t == 1


def test_focus_and_exposure_are_locked_for_play_and_given_back(device):
    camera = Webcam(1, "linux")
    camera.read()
    camera.hold_settings(True)
    assert (device.settings[FOCUS], device.settings[EXPOSURE]) == (0, 1)
    camera.close()
    assert (device.settings[FOCUS], device.settings[EXPOSURE]) == (1, 3)


@pytest.mark.parametrize(
    ("spoil", "seconds", "focus", "exposure"),
    [
        (lambda image: image // 3, 3, 0, 3),
        (lambda image: cv2.GaussianBlur(image, (0, 0), 3), 3, 1, 1),
        (np.zeros_like, 1, 0, 1),
    ],
    ids=["dark", "blurred", "a passing head"],
)
def test_a_lock_that_spoils_the_picture_is_undone(device, spoil, seconds, focus, exposure):
    lock = SettingsLock(cv2.VideoCapture(1, 0), "linux")
    lock.watch(Frame.from_rgb(picture(5), 0))
    lock.hold(True)
    for number in range(1, seconds * 30):
        lock.watch(Frame.from_rgb(spoil(picture(5)), number / 30))
    assert (device.settings[FOCUS], device.settings[EXPOSURE]) == (focus, exposure)


@pytest.mark.parametrize(
    ("mode", "words"), [("unplugged", "plugged"), ("freeze", "frozen"), ("hang", "stopped sending")]
)
def test_a_camera_that_fails_is_noticed_and_reopened(device, monkeypatch, mode, words):
    monkeypatch.setattr(watchdog, "SILENT_S", 0.7)
    monkeypatch.setattr(webcam, "NEXT_PICTURE_S", 0.1)
    frames = []
    with closing(WatchedCamera("Camera 1", partial(Webcam, 1), frames.append)) as camera:
        wait_until(lambda: frames)
        device.mode = mode
        wait_until(lambda: camera.state == "lost" and words in (camera.trouble or ""))
        before, device.mode = len(frames), "send"
        wait_until(lambda: len(frames) > before and camera.state == "live")
    assert len(device.back_ends) > 1


def test_the_cameras_command_lists_what_each_sends(device):
    listed = CliRunner().invoke(app, ["cameras"]).stdout
    assert "320×180" in listed
    assert ["1", "C920"] in [line.split()[:2] for line in listed.splitlines()]
    assert "YUYV" in listed
    device.mode = "unplugged"
    assert CliRunner().invoke(app, ["cameras", "--json"]).stdout.strip() == "[]"


def test_on_windows_on_arm_where_webcams_cannot_be_listed_one_still_opens_by_number(device, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2_enumerate_cameras", None)
    assert devices.plugged_in() == {}
    assert devices.WebcamOpener("1")().read().size_wh == (320, 180)


def test_a_slow_start_or_a_failed_read_is_not_an_unplugged_camera(device):
    camera = Webcam(1)
    device.failures = 30  # 1.2 s
    camera.read()
    device.failures = 1
    assert camera.read().size_wh == (320, 180)


@pytest.mark.parametrize(
    ("platform", "own", "in_play"),
    [
        ("win32", {FOCUS: 2, EXPOSURE: -1}, {FOCUS: 2, EXPOSURE: -1}),
        ("win32", {FOCUS: 1, EXPOSURE: -1}, {FOCUS: 0, EXPOSURE: -1}),
        ("darwin", {FOCUS: 0, EXPOSURE: 0}, {FOCUS: 0, EXPOSURE: 0}),
        ("linux", {FOCUS: 0, EXPOSURE: 1}, {FOCUS: 0, EXPOSURE: 1}),
        ("linux", {FOCUS: 1, EXPOSURE: 0}, {FOCUS: 0, EXPOSURE: 1}),
    ],
)
def test_the_owners_settings_are_never_erased(device, platform, own, in_play):
    device.settings = dict(own)
    lock = SettingsLock(cv2.VideoCapture(1, 0), platform)
    lock.watch(Frame.from_rgb(picture(5), 0))
    lock.hold(True)
    assert device.settings == in_play
    lock.hold(False)
    assert device.settings == own


@pytest.mark.parametrize("other", ["FaceTime", "C920"], ids=["the laptop's own", "its twin"])
@pytest.mark.parametrize("spec", [lambda: "0", lambda: devices.by_name("0")], ids=["number", "name"])
def test_no_other_camera_takes_over_from_an_unplugged_one(device, other, spec):
    device.listed, device.opens = [("C920", "b"), (other, "a")], {0, 1}
    opener = devices.WebcamOpener(spec())
    opener().close()
    device.listed = [(other, "a")]
    with pytest.raises(CameraTrouble, match=r"C920.* is not plugged in"):
        opener()
    device.listed = [(other, "a"), ("C920", "b")]
    opener().close()
    assert device.opened == [0, 1]


def test_a_camera_is_still_found_when_its_twin_comes_or_goes(device):
    alone = devices.by_name("1")
    device.listed = [("FaceTime", "a"), ("C920", "b"), ("C920", "c")]
    one_of_two = devices.by_name("1")
    devices.WebcamOpener(alone)().close()
    device.listed = device.listed[:2]
    devices.WebcamOpener(one_of_two)().close()
    assert (alone, device.opened) == ("webcam:C920", [1, 1])


def test_on_a_mac_the_list_waits_for_permission(device, monkeypatch):
    turns = []
    loop = SimpleNamespace(runUntilDate_=turns.append)
    system = SimpleNamespace(
        AVMediaTypeVideo="vide",
        AVCaptureDevice=SimpleNamespace(authorizationStatusForMediaType_=lambda kind: 0 if len(turns) < 3 else 3),
        NSRunLoop=SimpleNamespace(mainRunLoop=lambda: loop),
        NSDate=SimpleNamespace(dateWithTimeIntervalSinceNow_=float),
    )
    monkeypatch.setitem(sys.modules, "AVFoundation", system)
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform="darwin"))
    assert "C920" in CliRunner().invoke(app, ["cameras"]).stdout
    assert len(turns) == 3
    device.opened.clear()
    devices.ask_permission()
    assert device.opened == []  # once it is answered, the laptop's own camera stays off
