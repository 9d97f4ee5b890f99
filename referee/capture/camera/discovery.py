"""Finds this machine's webcams, and measures what each really sends."""

from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass

from referee.capture.camera import devices
from referee.capture.camera.source import CameraTrouble, Source
from referee.capture.camera.webcam import Webcam
from referee.capture.frames import Frame, Size
from referee.capture.photos import encode_jpeg

_WARM_UP_S, _MEASURE_S = 0.4, 0.8  # the first pictures are dark, and come in a burst


@dataclass(frozen=True)
class CameraInfo:
    """Describes what a camera was measured to send, with a JPEG preview."""

    spec: str  # what to give to --camera
    name: str
    size_wh: Size
    fps: float
    preview: bytes  # JPEG
    format: str = ""


def list_cameras(skip: Collection[str | int | None] = ()) -> list[CameraInfo]:
    """Returns each webcam whose spec or number is not in `skip`. They are opened in turn, to spare the USB bus."""
    found = []
    for name, index in devices.plugged_in().items():
        spec = devices.PREFIX + name
        if not {spec, index, str(index)} & set(skip):
            with suppress(CameraTrouble), closing(Webcam(index, label=name)) as camera:
                found.append(measure(camera, spec, name))
    return found


def measure(source: Source, spec: str, name: str) -> CameraInfo:
    """Reads a camera for a moment after it has warmed up, and returns its real size and rate."""
    began = source.read().t
    while (first := source.read()).t - began < _WARM_UP_S:
        pass
    count, last = 0, first
    while last.t - first.t < _MEASURE_S:
        count, last = count + 1, source.read()
    return CameraInfo(spec, name, last.size_wh, count / (last.t - first.t), preview_of(last), source.format)


def preview_of(frame: Frame) -> bytes:
    """Returns a small JPEG of a frame."""
    return encode_jpeg(frame.small(min(frame.size_wh[0], 480)))
