"""Finds this machine's webcams, and measures what each really sends."""

import sys
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from referee.capture.camera.source import CameraTrouble, Source
from referee.capture.camera.webcam import Webcam
from referee.capture.frames import Frame, Size
from referee.capture.photos import encode_jpeg

_MOST_CAMERAS = 6
_WARM_UP_S, _MEASURE_S = 0.4, 0.8  # the first pictures are dark, and come in a burst


@dataclass(frozen=True)
class CameraInfo:
    spec: str  # what to give to --camera
    name: str
    size_wh: Size
    fps: float
    preview: bytes  # JPEG
    format: str = ""


def list_cameras(skip: Collection[int] = ()) -> list[CameraInfo]:
    """Opens each in turn, since two at once can be more than one USB bus carries."""
    found = []
    for index in _indices():
        if index not in skip:
            with suppress(CameraTrouble), closing(Webcam(index)) as camera:
                found.append(measure(camera, str(index), name_of(index)))
    return found


def measure(source: Source, spec: str, name: str) -> CameraInfo:
    began = source.read().t
    while (first := source.read()).t - began < _WARM_UP_S:
        pass
    count, last = 0, first
    while last.t - first.t < _MEASURE_S:
        count, last = count + 1, source.read()
    return CameraInfo(spec, name, last.size_wh, count / (last.t - first.t), preview_of(last), source.format)


def preview_of(frame: Frame) -> bytes:
    return encode_jpeg(frame.small(min(frame.size_wh[0], 480)))


def name_of(index: int) -> str:
    """OpenCV knows no names. Linux publishes them."""
    try:
        return Path(f"/sys/class/video4linux/video{index}/name").read_text(errors="replace").strip()
    except OSError:
        return f"Camera {index}"


def _indices() -> list[int]:
    if sys.platform == "linux":  # numbered with holes
        return sorted(int(path.name[5:]) for path in Path("/dev").glob("video*") if path.name[5:].isdigit())
    return list(range(_MOST_CAMERAS))
