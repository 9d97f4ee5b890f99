"""Turns the pictures that a browser sends, as video or as JPEGs, into frames timed by `time.monotonic`."""

import threading
import time
from collections import deque
from collections.abc import Callable
from itertools import pairwise
from typing import Annotated, Literal, TypeAlias

import av
from av.video.reformatter import ColorRange
from pydantic import BaseModel, Field

from referee.capture.camera.turning import TurnWatch
from referee.capture.camera.watchdog import SILENT_S, FeedState
from referee.capture.decode import to_frame
from referee.capture.frames import Frame
from referee.errors import RefereeError

BROWSER = "browser"  # what `--camera` calls it
MAX_BATCH_BYTES = 2_000_000
MAX_SIDE_PX = 1920
MAX_PICTURES_A_SECOND = 60  # twice a camera's rate, so that a backlog can catch up

Codec: TypeAlias = Literal["h264", "vp8", "jpeg"]
Bottleneck: TypeAlias = Literal["none", "link", "device"]

_WINDOW_S = 3.0  # over which the rate and the delay are taken
_MOST_DRIFT_S = 1.0  # when no picture of a whole window is fresher than this, the sender's clock has slipped
_SLOW_FPS = 12
_BT709, _UNSPECIFIED = 1, 2  # FFmpeg's AVColorSpace
_REMEDIES: dict[Bottleneck, str] = {
    "none": "Add light.",
    "link": "Move the phone or the laptop nearer to the Wi-Fi.",
    "device": "The device that films can't keep up: darken its screen, close its other apps, and let it cool.",
}


class TooFast(RefereeError):
    """Reports that more pictures a second are sent than the limit allows."""


class OtherSender(RefereeError):
    """Reports that another browser is the camera."""


class BrokenStream(RefereeError):
    """Reports that the video can't be followed from here, so that the sender starts it again."""


class Batch(BaseModel):
    """Describes the pictures in one request, which lie end to end in its body."""

    sender: Annotated[str, Field(min_length=1, max_length=40)]  # new at each load of the page
    t: Annotated[  # when each was taken, in seconds on the sender's clock
        list[Annotated[float, Field(ge=0, lt=1e11)]], Field(min_length=1, max_length=MAX_PICTURES_A_SECOND)
    ]
    cut: list[Annotated[int, Field(ge=0)]] = []  # the byte at which each picture after the first begins
    codec: Codec = "jpeg"
    bt709: bool = False  # this and `full_range` describe the colours of video that does not do so itself
    full_range: bool = False
    first: int = 0  # how many pictures of this stream came before
    width: Annotated[int, Field(ge=64, le=MAX_SIDE_PX)]  # in full: on weak Wi-Fi the pictures themselves are smaller
    height: Annotated[int, Field(ge=64, le=MAX_SIDE_PX)]
    bottleneck: Bottleneck = "none"
    take_over: bool = False  # the page is newly opened, or someone tapped its button


class SenderClock:
    """Finds the offset from a sender's clock to this machine's.

    It goes by the picture that arrived quickest, so that Wi-Fi's delays never move a play.
    """

    def __init__(self) -> None:
        self.offset_s = float("inf")  # to add to the sender's times
        self._late_since: float | None = None

    def note(self, taken: float, arrived: float) -> None:
        """Refines the offset from one picture: `taken` is on the sender's clock, and `arrived` on this machine's."""
        self.offset_s = min(self.offset_s, arrived - taken)
        if arrived - taken - self.offset_s < _MOST_DRIFT_S:
            self._late_since = None
        elif self._late_since is None:
            self._late_since = arrived
        elif arrived - self._late_since > _WINDOW_S:
            self.offset_s, self._late_since = arrived - taken, None


class BrowserCamera:
    """Decodes the pictures that a browser posts, on the server's threads, and delivers them as frames."""

    label = "A phone or browser"

    def __init__(
        self,
        deliver: Callable[[Frame], None],
        now: Callable[[], float] = time.monotonic,
        turning: TurnWatch | None = None,
    ) -> None:
        self.format = ""
        self.closed = False
        self._deliver, self._now = deliver, now
        self._lock = threading.Lock()
        self._sender: str | None = None
        self._clock = SenderClock()
        self._turning = turning or TurnWatch()
        self._arrivals: deque[float] = deque(maxlen=int(MAX_PICTURES_A_SECOND * _WINDOW_S))  # when each picture came
        self._live_since = self._heard_at = self._last_t = float("-inf")
        self._bottleneck: Bottleneck = "none"
        self._decoder: _Decoder | None = None

    @property
    def state(self) -> FeedState:
        """Returns whether a browser has yet to send, is sending, or has stopped."""
        if self._sender is None:
            return "opening"
        return "live" if self._now() - self._heard_at < SILENT_S else "lost"

    @property
    def trouble(self) -> str | None:
        """Returns what is wrong with the feed and how to mend it, or None."""
        if self.state == "opening":
            return "No phone or browser is sending pictures yet. Its code is in Settings, under Camera."
        if self.state == "lost":
            return "The camera's phone or browser has stopped sending. Wake it, and keep its page in front"
        if self._turning.askew:
            return "The camera has been turned, so the seats are wrong. Turn it back, or find the seats again."
        if self._now() - self._live_since > _WINDOW_S and self._recent(self._now()) < _SLOW_FPS * _WINDOW_S:
            return f"Few pictures are arriving, so quick plays may be missed. {_REMEDIES[self._bottleneck]}"
        return None

    def receive(self, body: bytes, batch: Batch) -> None:
        """Delivers the batch's pictures, less any that a later one has overtaken."""
        arrived = self._now()
        if len(batch.cut) != len(batch.t) - 1:
            raise RefereeError("each picture needs one time")
        pictures = [body[start:end] for start, end in pairwise([0, *batch.cut, len(body)])]
        with self._lock:
            self._admit(batch, arrived)
            decoder = self._decoder_for(batch)
            clock = self._clock if batch.sender == self._sender else SenderClock()
            clock.note(batch.t[-1], arrived)
            for taken, picture in zip(batch.t, pictures, strict=True):
                frames = decoder.decode(picture, taken + clock.offset_s)
                self._sender, self._clock, self._decoder = batch.sender, clock, decoder
                for decoded, t in frames:
                    self._pass_on(decoded, t, batch, arrived)

    def clock_of(self, sender: str) -> SenderClock | None:
        """Returns the clock that times this sender's pictures, if it is the camera."""
        return self._clock if sender == self._sender else None

    def anchor(self, again: bool = True) -> None:
        """Notes that the seats fit the present picture, so that any later turn is undone or reported."""
        with self._lock:
            if again or not self._turning.anchored:
                self._turning.anchor()

    def close(self) -> None:
        self.closed = True

    def _admit(self, batch: Batch, arrived: float) -> None:
        """Refuses a batch from a second browser, or one that comes too fast."""
        # Even when the camera is silent: the page that it displaced may be looking at the room.
        if self._sender not in (None, batch.sender) and not batch.take_over:
            raise OtherSender("another phone or browser is the camera")
        if self._recent(arrived) + len(batch.t) > MAX_PICTURES_A_SECOND * _WINDOW_S:
            raise TooFast(f"at most {MAX_PICTURES_A_SECOND} pictures a second are taken")
        self._arrivals.extend([arrived] * len(batch.t))

    def _recent(self, now: float) -> int:
        """Returns how many pictures have arrived in the last few seconds."""
        return sum(arrived > now - _WINDOW_S for arrived in self._arrivals.copy())

    def _decoder_for(self, batch: Batch) -> "_Decoder":
        """Returns the decoder that has followed this stream, or a new one if the batch begins a stream."""
        if batch.first == 0 or batch.codec == "jpeg":
            return _Decoder(batch.codec)
        decoder = self._decoder
        if decoder is None or (self._sender, decoder.codec, decoder.count) != (batch.sender, batch.codec, batch.first):
            raise BrokenStream("some of the video is missing")
        return decoder

    def _pass_on(self, decoded: av.VideoFrame, t: float, batch: Batch, arrived: float) -> None:
        """Delivers one picture at full size and in its true colours. Both times are on this machine's clock."""
        if arrived - self._heard_at >= SILENT_S:
            self._live_since = arrived
        self._heard_at = max(arrived, self._heard_at)
        self.format, self._bottleneck = batch.codec.upper(), batch.bottleneck
        if t > self._last_t:
            self._last_t = t
            if batch.codec == "vp8" or decoded.colorspace == _UNSPECIFIED:
                decoded.colorspace = _BT709 if batch.bt709 else _UNSPECIFIED
                decoded.color_range = ColorRange.JPEG if batch.full_range else ColorRange.MPEG
            if (decoded.width, decoded.height) != (batch.width, batch.height):
                decoded = decoded.reformat(batch.width, batch.height)  # a new size would restart the watcher
            self._deliver(self._turning.corrected(to_frame(decoded, t)))


class _Decoder:
    """Decodes one stream of pictures, in order."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec
        self.count = 0
        self._context = av.CodecContext.create("mjpeg" if codec == "jpeg" else codec, "r")
        self._context.options, self._context.thread_count = {"max_pixels": str(MAX_SIDE_PX**2)}, 1

    def decode(self, picture: bytes, t: float) -> list[tuple[av.VideoFrame, float]]:
        """Returns the frames that are now ready, each with its own time."""
        packet = av.Packet(picture)
        packet.pts = round(t * 1e6)
        try:
            if not picture:  # to FFmpeg, that would be the end of the stream
                raise ValueError
            frames = [frame for frame in self._context.decode(packet) if isinstance(frame, av.VideoFrame)]
        except (ValueError, av.FFmpegError):
            raise RefereeError(f"that is not a whole {self.codec.upper()} picture") from None
        if any(max(frame.width, frame.height) > MAX_SIDE_PX for frame in frames):
            raise RefereeError(f"a picture may be at most {MAX_SIDE_PX} pixels long")
        self.count += 1
        return [(frame, (frame.pts or 0) / 1e6) for frame in frames]
