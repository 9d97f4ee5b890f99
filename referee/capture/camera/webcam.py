"""Reads a webcam through OpenCV, allowing for the quirks of its back ends on Linux, Windows and macOS."""

import sys
import time
from typing import Any

import cv2

from referee.capture.camera.settings_lock import SettingsLock
from referee.capture.camera.source import CameraTrouble
from referee.capture.frames import Frame

WANTED_SIZE, WANTED_FPS = (1920, 1080), 30
# OpenCV gives up on a picture after a second on Windows and macOS, and many cameras take longer to wake.
FIRST_PICTURE_S, NEXT_PICTURE_S = 8.0, 1.5
NOT_YET_ASKED, _ALLOWED = 0, 3  # AVAuthorizationStatus

_RETRY_S = 0.02
# Windows' default, Media Foundation, can take seconds to open and seconds more for every setting.
BACK_ENDS = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION, "linux": cv2.CAP_V4L2}
_ADVICE = {
    "win32": "and that Settings > Privacy > Camera lets desktop apps use it",
    "darwin": "and that System Settings > Privacy & Security > Camera allows your terminal",
    "linux": "and that you are in the video group",
}


class Webcam:
    """Reads an open webcam, and can lock its focus and exposure."""

    can_freeze = True

    def __init__(self, index: int, platform: str = sys.platform, *, label: str | None = None) -> None:
        self._label = label or f"Camera {index}"
        self._patience_s = FIRST_PICTURE_S
        self._waits_in_retrieve = platform == "win32"  # DirectShow's `grab` only asks whether it is still plugged in
        if platform == "darwin" and mac_permission() != _ALLOWED:  # OpenCV would print a complaint at every try
            raise CameraTrouble(f"{self._label} is not allowed: check {_ADVICE[platform].removeprefix('and ')}")
        self._capture = open_capture(index, platform)
        if not self._capture.isOpened():
            advice = f"check that it is plugged in, that no other program is using it, {_ADVICE.get(platform, '')}"
            raise CameraTrouble(f"{self._label} won't open: {advice.rstrip(', ')}")
        for setting, value in _requests(platform):
            self._capture.set(setting, value)
        code = (int(self._capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
        self.format = code.decode().strip() if code.strip().isalnum() else ""
        self._lock = SettingsLock(self._capture, platform)

    def read(self) -> Frame:
        """Returns the next frame, or raises `CameraTrouble` if none comes in time."""
        deadline = time.monotonic() + self._patience_s
        while (frame := self._try_to_read()) is None:
            if time.monotonic() > deadline:
                raise CameraTrouble(f"{self._label} is unplugged, or has stopped")
            time.sleep(_RETRY_S)
        self._patience_s = NEXT_PICTURE_S
        self._lock.watch(frame)
        return frame

    def _try_to_read(self) -> Frame | None:
        try:
            arrived = self._capture.grab()
            t = time.monotonic()  # before the time that decoding takes
            decoded, picture = self._capture.retrieve() if arrived else (False, None)
        except cv2.error:
            return None
        if self._waits_in_retrieve:
            t = time.monotonic()
        if not decoded or picture is None or not picture.size:
            return None
        if picture.ndim == 2:
            return Frame.from_rgb(cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB), t)
        return Frame.from_rgb(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB, dst=picture), t)

    def hold_settings(self, hold: bool) -> None:
        """Locks or frees the focus and exposure."""
        self._lock.hold(hold)

    def close(self) -> None:
        """Frees the settings, and then the camera."""
        self._lock.hold(False)  # the camera would keep the settings for the next program
        self._capture.release()


def _requests(platform: str) -> list[tuple[int, float]]:
    """Returns the properties to set.

    They ask for MJPG, since raw 1080p fits through USB 2 at only 5 frames a second.
    """
    mjpg = cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")
    size = [(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE[0]), (cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE[1])]
    rate = cv2.CAP_PROP_FPS, WANTED_FPS
    # DirectShow forgets the format whenever the rate or size is set. Video4Linux offers sizes and rates by format.
    return [rate, *size, mjpg] if platform == "win32" else [mjpg, *size, rate]


def open_capture(index: int, platform: str) -> cv2.VideoCapture:
    """Returns the webcam of this number, opened with the OpenCV back end that suits the platform."""
    return cv2.VideoCapture(index, BACK_ENDS.get(platform, cv2.CAP_ANY))


def mac_permission() -> int:
    """Returns macOS's AVAuthorizationStatus for the camera."""
    system = av_foundation()
    return int(system.AVCaptureDevice.authorizationStatusForMediaType_(system.AVMediaTypeVideo))


def av_foundation() -> Any:
    """Returns macOS's framework, which other systems lack."""
    import AVFoundation

    return AVFoundation
