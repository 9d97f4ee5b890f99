"""Reads a recording as timed, upright frames and as sound on the same clock, whatever made it."""

import heapq
import queue
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from operator import attrgetter
from pathlib import Path

import av
from av.container import InputContainer

from referee.capture.decode import open_input, to_frame
from referee.capture.frames import Frame, Size
from referee.capture.sound import Sound
from referee.capture.soundtrack import read_soundtrack
from referee.errors import BadFile, require_file

MAX_VIDEO_PIXELS = 8192 * 4352
_FRAMES_AHEAD = 4
_WIDEST_PIXEL = 4  # times its height, or the other way round; a header that states more is damaged
_FASTEST_FPS, _THINNED_FPS = 65, 30  # slow motion holds far more frames than hands need
_SHORTFALL_S = 0.5  # a file that ends this much before its header says is cut off
# Containers that hold their own pictures. Playlists (HLS, concat) name other files and addresses, so they are left out.
_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,h264,hevc,mjpeg,m4v,mxf,dv,yuv4mpegpipe",
    "protocol_whitelist": "file",
}


class VideoFile:
    """Yields a recording's frames, timed from the first. They are decoded a little ahead, on other threads."""

    def __init__(self, path: Path, name: str | None = None, *, mirrored: bool = False) -> None:
        """Opens the file, which messages call `name` if it is given. A `mirrored` recording is flipped back."""
        self.path = path
        self._mirrored = mirrored
        self.name = name or str(path)
        self.warning: str | None = None  # set by the end of iteration, when the file is cut off, damaged or slowed
        self._first_picture_s = 0.0  # on the file's own clock, which its sound shares
        self.played_s = 0.0  # set by the end of iteration: how long the pictures lasted
        try:
            require_file(path)
        except BadFile as error:
            raise BadFile(self.name, error.cause) from None
        with self._open() as container:
            stream = _picture_stream(container)
            width, height = stream.codec_context.width, stream.codec_context.height
            if width * height > MAX_VIDEO_PIXELS:
                raise BadFile(self.name, f"{width}×{height} is over the limit of 8K for a video")
            self._stored_fps = float(stream.average_rate or stream.guessed_rate or 30)
            self._slowed = _times_slowed(container, self._stored_fps)
            self._thinned = self._stored_fps * self._slowed > _FASTEST_FPS
            self.fps = _THINNED_FPS if self._thinned else self._stored_fps * self._slowed
            self.recorded_at = _recorded_at(container)
            stated = _stated_duration(container, stream)
            self.duration = stated and stated / self._slowed
        with closing(self._frames()) as frames:
            first = next(frames, None)
        if first is None:
            raise BadFile(self.name, "the video is cut off or damaged before its first picture")
        self.first = first
        self.size_wh: Size = first.size_wh

    def __iter__(self) -> Generator[Frame, None, None]:
        return _read_ahead(self._frames())

    def with_sound(self) -> Generator[Frame | Sound, None, None]:
        """Yields the frames and any sound, in order of time. Slow motion is taken to be silent."""
        for start_s, part in self.parts():
            with part._open() as container, closing(iter(part)) as frames:
                sounds = read_soundtrack(container, part._first_picture_s) if part._slowed == 1 else ()
                feed: Iterable[Frame | Sound] = heapq.merge(sounds, frames, key=attrgetter("t"))
                for each in feed:
                    yield each.at(start_s + each.t) if start_s else each
        self.warning = "; ".join(part.warning for _, part in self.parts() if part.warning) or None

    def parts(self) -> Generator[tuple[float, "VideoFile"], None, None]:
        """Yields each file of the recording, with the time in seconds at which it starts."""
        yield 0.0, self

    def _frames(self) -> Generator[Frame, None, None]:
        with self._open() as container:
            stream = _picture_stream(container)
            stream.codec_context.thread_type = "AUTO"
            stated = float(stream.sample_aspect_ratio or 1)
            aspect = stated if 1 / _WIDEST_PIXEL <= stated <= _WIDEST_PIXEL else 1.0
            clock = _Clock(1 / self._stored_fps)
            damaged: list[av.FFmpegError] = []
            last_tick = -1
            for decoded in _decode(container, stream, damaged):
                t = clock.time_of(decoded) / self._slowed
                if last_tick < 0:
                    self._first_picture_s = decoded.time or 0.0
                tick = int(t * _THINNED_FPS + 0.05)  # a little early, since a file's times are rounded
                if self._thinned and tick == last_tick:
                    continue
                last_tick = tick
                frame = to_frame(decoded, t, aspect)
                yield frame.flipped() if self._mirrored else frame
        end = self.played_s = clock.end / self._slowed
        if self.duration and end < self.duration - _SHORTFALL_S:
            self.warning = f"{self.name}: cut off at {end:.1f} s of {self.duration:.1f} s; using what it holds"
        elif damaged:
            self.warning = f"{self.name}: cut off or damaged in places; using the {end:.1f} s that it holds"
        elif self._slowed > 1:
            self.warning = f"{self.name}: stored in slow motion; times are those at the table, not in the file"

    def _open(self) -> InputContainer:
        try:
            # The prefix keeps a name with a colon in it from being taken for a protocol.
            container = open_input(f"file:{self.path}", _OPTIONS)
        except av.FFmpegError:
            raise BadFile(self.name, _why_unreadable(self.path)) from None
        if not container.streams.video or _picture_stream(container).codec_context is None:
            cause = "its kind of video can't be decoded" if container.streams.video else "it holds no video"
            container.close()
            raise BadFile(self.name, cause)
        return container


class _Clock:
    """Counts presentation times from the first frame, never going back. A frame without one follows the last."""

    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._origin: float | None = None
        self._last = -interval
        self.end = 0.0

    def time_of(self, decoded: av.VideoFrame) -> float:
        """Returns the next frame's time in seconds."""
        t = self._last + self._interval
        if decoded.time is not None:
            if self._origin is None or decoded.time - self._origin < self._last - 1:  # two recordings joined
                self._origin = decoded.time - t
            t = max(decoded.time - self._origin, self._last + 0.001)
        shown_for = float(decoded.duration * decoded.time_base) if decoded.duration and decoded.time_base else 0.0
        self._last, self.end = t, t + max(shown_for, self._interval)
        return t


def _picture_stream(container: InputContainer) -> av.VideoStream:
    """Returns the stream that holds the video. The first may be only a cover picture."""
    best = container.streams.best("video")
    return best if isinstance(best, av.VideoStream) else container.streams.video[0]


def _times_slowed(container: InputContainer, stored_fps: float) -> float:
    """Returns the factor by which Android stretched slow motion. An iPhone's original keeps real time."""
    with suppress(ValueError):
        ratio = float(container.metadata.get("com.android.capture.fps", 0)) / stored_fps
        if 3 < ratio < 65:  # from 120 frames a second; dim light alone can halve an ordinary video's rate
            return ratio
    return 1.0


def _recorded_at(container: InputContainer) -> float | None:
    """Returns when filming began, in seconds since 1970, or None if the camera's clock was not set."""
    with suppress(ValueError, OverflowError, OSError):
        at = datetime.fromisoformat(container.metadata.get("creation_time", "")).timestamp()
        if datetime(2000, 1, 2).timestamp() < at < time.time() + 24 * 3600:  # some cameras write local time as UTC
            return min(at, time.time())
    return None


def _stated_duration(container: InputContainer, stream: av.VideoStream) -> float | None:
    """Returns the pictures' length in seconds as the file's header gives it, or None."""
    if container.format.name == "avi" and stream.frames and stream.time_base:  # its duration is cut to fit the file
        return float(stream.frames * stream.time_base)
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if tagged := stream.metadata.get("DURATION"):  # Matroska; the container's own figure includes the sound
        with suppress(ValueError):
            hours, minutes, seconds = map(float, tagged.split(":"))
            return hours * 3600 + minutes * 60 + seconds - (container.start_time or 0) / av.time_base
    return container.duration / av.time_base if container.duration else None


def _decode(
    container: InputContainer, stream: av.VideoStream, damaged: list[av.FFmpegError]
) -> Iterator[av.VideoFrame]:
    """Yields the stream's pictures, passing over any damage and noting it in `damaged`."""
    try:
        for packet in container.demux(stream):
            try:
                if packet.is_corrupt:
                    raise av.InvalidDataError(0, "incomplete packet")
                if packet.size:
                    yield from stream.decode(packet)
            except av.FFmpegError as error:
                damaged[:] = [error]
    except av.FFmpegError as error:
        damaged[:] = [error]
    with suppress(av.FFmpegError):
        for decoded in stream.decode(None):
            decoded.time_base = stream.time_base or decoded.time_base
            yield decoded


def _why_unreadable(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(12)
    if head[4:8] == b"ftyp" and head[8:12] not in (b"heic", b"heix", b"mif1", b"avif"):
        return "the video is cut off before its index, so nothing in it can be played; copy it again"
    return "not a video that can be read (MP4, MOV, WebM, MKV, AVI and the like)"


def _read_ahead(frames: Generator[Frame, None, None]) -> Generator[Frame, None, None]:
    """Yields the frames, which another thread decodes a few in advance."""
    ahead: queue.Queue[Frame | BaseException | None] = queue.Queue(_FRAMES_AHEAD)
    unwanted = threading.Event()

    def read() -> None:
        try:
            with closing(frames):
                for frame in frames:
                    if unwanted.is_set():
                        break
                    ahead.put(frame)
            ahead.put(None)
        except BaseException as error:
            ahead.put(error)

    reader = threading.Thread(target=read, name="decode", daemon=True)
    reader.start()
    try:
        while isinstance(item := ahead.get(), Frame):
            yield item
        if item is not None:
            raise item
    finally:
        unwanted.set()
        with suppress(queue.Empty):  # make room for the reader's last two items
            while True:
                ahead.get_nowait()
        reader.join(5)
