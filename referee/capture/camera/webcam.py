"""A webcam, through OpenCV. The quirks handled here are those of its cap_v4l, cap_dshow and cap_avfoundation_mac."""

import sys
import time

import cv2

from referee.capture.camera.settings_lock import SettingsLock
from referee.capture.camera.source import CameraTrouble
from referee.capture.frames import Frame

WANTED_SIZE, WANTED_FPS = (1920, 1080), 30

# Windows' default, Media Foundation, can take seconds to open and seconds more for every setting.
_BACK_ENDS = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION, "linux": cv2.CAP_V4L2}
_ADVICE = {
    "win32": "and that Settings > Privacy > Camera lets desktop apps use it",
    "darwin": "and that System Settings > Privacy & Security > Camera allows your terminal",
    "linux": "and that you are in the video group",
}


def ask_permission() -> None:
    """Call on the main thread: macOS shows its question only there, and only once."""
    if sys.platform == "darwin":
        _open_quietly(0, sys.platform).release()


class Webcam:
    can_freeze = True

    def __init__(self, index: int, platform: str = sys.platform) -> None:
        self._label = f"Camera {index}"
        self._capture = _open_quietly(index, platform)
        if not self._capture.isOpened():
            advice = f"check that it is plugged in, that no other program is using it, {_ADVICE.get(platform, '')}"
            raise CameraTrouble(f"{self._label} won't open: {advice.rstrip(', ')}")
        for setting, value in _requests(platform):
            self._capture.set(setting, value)
        code = (int(self._capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
        self.format = code.decode().strip() if code.strip().isalnum() else ""
        self._lock = SettingsLock(self._capture, platform)

    def read(self) -> Frame:
        try:
            arrived = self._capture.grab()
            t = time.monotonic()  # before the time that decoding takes
            decoded, picture = self._capture.retrieve() if arrived else (False, None)
        except cv2.error:
            decoded, picture = False, None
        if not decoded or picture is None or not picture.size:
            raise CameraTrouble(f"{self._label} is unplugged, or has stopped")
        if picture.ndim == 2:
            frame = Frame.from_rgb(cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB), t)
        else:
            frame = Frame.from_rgb(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB, dst=picture), t)
        self._lock.watch(frame)
        return frame

    def hold_settings(self, hold: bool) -> None:
        self._lock.hold(hold)

    def close(self) -> None:
        self._lock.hold(False)  # the camera would keep the settings for the next program
        self._capture.release()


def _requests(platform: str) -> list[tuple[int, float]]:
    """Uncompressed 1080p fits through USB 2 at only five frames a second, so MJPG is asked for."""
    mjpg = cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")
    size = [(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE[0]), (cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE[1])]
    rate = cv2.CAP_PROP_FPS, WANTED_FPS
    # DirectShow forgets the format whenever the rate or size is set. Video4Linux offers sizes and rates by format.
    return [rate, *size, mjpg] if platform == "win32" else [mjpg, *size, rate]


def _open_quietly(index: int, platform: str) -> cv2.VideoCapture:
    """A missing camera is retried every second, and OpenCV would warn on the terminal each time."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    return cv2.VideoCapture(index, _BACK_ENDS.get(platform, cv2.CAP_ANY))
