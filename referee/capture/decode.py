"""Turns whatever a decoder gives into upright frames."""

import struct
from typing import Any, cast

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.plane import VideoPlane

from referee.arrays import Array
from referee.capture.frames import Colours, Frame, Standard, YuvFrame
from referee.capture.hdr import HdrFrame, Transfer

_STANDARDS: dict[int, Standard] = {1: "bt709", 9: "bt2020", 10: "bt2020"}  # FFmpeg's AVColorSpace; the rest are 601
_HDR: dict[int, Transfer] = {16: "pq", 18: "hlg"}  # FFmpeg's AVColorTransferCharacteristic
_FULL_RANGE = 2  # FFmpeg's AVCOL_RANGE_JPEG
# PyAV 18 refuses a title that isn't UTF-8 unless told otherwise. PyAV 19 accepts it, and has dropped the argument.
_ANY_TITLE: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}


def open_input(address: str, options: dict[str, str], timeout_s: tuple[float, float] | None = None) -> InputContainer:
    """Returns a file or a stream, opened with PyAV. `timeout_s` applies to opening it, and then to each read."""
    container: InputContainer = av.open(address, "r", container_options=options, timeout=timeout_s, **_ANY_TITLE)
    return container


def to_frame(decoded: av.VideoFrame, t: float, pixel_aspect: float = 1.0) -> Frame:
    """Returns a decoded picture as an upright frame. Eight-bit 4:2:0 with square pixels is wrapped without a copy."""
    matrix = _display_matrix(decoded)
    width, height = round(decoded.width * pixel_aspect) // 2 * 2, decoded.height // 2 * 2
    full_range = decoded.format.name.startswith("yuvj") or decoded.color_range == _FULL_RANGE
    colours = Colours(_STANDARDS.get(decoded.colorspace, "bt601"), full_range)
    transfer = _HDR.get(decoded.color_trc)
    if decoded.format.is_rgb or decoded.format.has_palette or decoded.format.name.startswith("gray"):
        return Frame.from_rgb(_upright(decoded.to_ndarray(width=width, height=height, format="rgb24"), matrix), t)
    if decoded.format.name not in ("yuv420p", "yuvj420p") or (width, height) != (decoded.width, decoded.height):
        decoded = decoded.reformat(width, height, "yuvj420p" if full_range else "yuv420p")
    y, u, v = (_upright(plane_array(plane), matrix) for plane in decoded.planes)
    return HdrFrame(y, u, v, colours, t, transfer) if transfer else YuvFrame(y, u, v, colours, t)


def plane_array(plane: VideoPlane) -> Array:
    """Returns a view of the plane's memory, without the padding at the end of each row."""
    memory = np.frombuffer(cast(memoryview, plane), np.uint8)
    return memory.reshape(-1, plane.line_size)[: plane.height, : plane.width]


def _display_matrix(decoded: av.VideoFrame) -> tuple[int, int, int, int]:
    """Returns (a, b, c, d), by which the pixel (x, y) is shown at (ax + cy, bx + dy), as in a phone's video."""
    data = decoded.side_data.get("DISPLAYMATRIX")
    if data is None:
        return 1, 0, 0, 1
    a, b, _, c, d, *_ = struct.unpack("9i", bytes(data))
    return a, b, c, d


def _upright(picture: Array, matrix: tuple[int, int, int, int]) -> Array:
    a, b, c, d = matrix
    if abs(b) > abs(a):
        picture, a, d = cv2.transpose(picture), c, b
    if a < 0 or d < 0:
        picture = cv2.flip(picture, -1 if a < 0 and d < 0 else int(a < 0))
    return picture
