"""Lists the webcams that are plugged in, by name, since their numbers change whenever one is unplugged."""

import hashlib
import re
import sys
import time
from typing import Any

import cv2

from referee.capture.camera.source import CameraTrouble
from referee.capture.camera.webcam import BACK_ENDS, NOT_YET_ASKED, Webcam, av_foundation, mac_permission, open_capture

PREFIX = "webcam:"

_PERMISSION_WAIT_S = 60.0


def plugged_in() -> dict[str, int]:
    """Returns each webcam's number by its name. Two of one model are told apart by a tag for where they plug in."""
    cameras = _listed()
    names = [camera.name for camera in cameras]
    return {_tagged_name(each) if names.count(each.name) > 1 else each.name: each.index for each in cameras}


def is_webcam(spec: str) -> bool:
    """Returns whether a `--camera` value is a webcam's name or number."""
    return spec.startswith(PREFIX) or _number(spec) is not None


def by_name(spec: str) -> str:
    """Returns `webcam:NAME` for the number of a webcam that is plugged in, and any other value unchanged."""
    if (number := _number(spec)) is None:
        return spec
    return next((PREFIX + name for name, index in plugged_in().items() if index == number), spec)


def label_of(spec: str) -> str:
    """Returns a webcam's name as people are shown it."""
    return spec.removeprefix(PREFIX) if (number := _number(spec)) is None else f"Camera {number}"


class WebcamOpener:
    """Opens the chosen webcam when it is called, and never another that has taken its number."""

    def __init__(self, spec: str) -> None:
        self._spec = spec

    def __call__(self) -> Webcam:
        self._spec = by_name(self._spec)
        label = label_of(self._spec)
        index = _number(self._spec)
        if index is None:
            index = _index_of(label)
        if index is None:
            raise CameraTrouble(f"{label} is not plugged in: plug it in, or choose another in Settings, under Camera")
        return Webcam(index, label=label)


def notice_changes() -> None:
    """Lets macOS list cameras that were plugged in lately, by running its run loop.

    Call it often on the main thread.
    """
    if sys.platform == "darwin":
        system = av_foundation()
        system.NSRunLoop.mainRunLoop().runUntilDate_(system.NSDate.dateWithTimeIntervalSinceNow_(0.01))


def ask_permission(*, wait: bool = False) -> None:
    """Has macOS ask for the use of the camera. Call it on the main thread, the only one on which macOS asks."""
    if sys.platform == "darwin":
        if mac_permission() == NOT_YET_ASKED:
            open_capture(0, sys.platform).release()  # OpenCV asks, and gives up at once
        deadline = time.monotonic() + _PERMISSION_WAIT_S
        while wait and mac_permission() == NOT_YET_ASKED and time.monotonic() < deadline:
            notice_changes()
            time.sleep(0.1)


def _index_of(name: str) -> int | None:
    """Returns a webcam's number.

    A tagged name must match by its tag even if its twin is gone, which may face the room.
    """
    return next((camera.index for camera in _listed() if name in (camera.name, _tagged_name(camera))), None)


def _listed() -> list[Any]:
    try:
        from cv2_enumerate_cameras import enumerate_cameras
    except ModuleNotFoundError:
        return []  # its wheel for Windows on Arm lacks the native part; numbers and the browser still work
    return sorted(enumerate_cameras(BACK_ENDS.get(sys.platform, cv2.CAP_ANY)), key=lambda camera: camera.index)


def _number(spec: str) -> int | None:
    match = re.fullmatch(r"(?:/dev/video)?([0-9]{1,3})", spec)
    return int(match[1]) if match else None


def _tagged_name(camera: Any) -> str:
    return f"{camera.name} #{hashlib.sha256(str(camera.path or camera.index).encode()).hexdigest()[:4]}"
