"""Cuts a stretch of a round's video into one MP4.

The recorded packets are copied, not encoded again, so a clip takes milliseconds and nothing from a round in progress.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import av

from referee.capture.encode import TIME_BASE, VideoWriter
from referee.capture.frames import Size
from referee.capture.recording.round_video import SLACK_S, RoundVideo, Segment

MAX_CLIP_S = 600.0


@dataclass(frozen=True)
class _Entry:
    """Describes one recorded frame."""

    t: float
    segment: Segment
    is_key: bool
    size_wh: Size
    headers: bytes  # frames can share a file only if these are equal


class Clip:
    """Selects the frames from `start` up to `end`, in seconds on the round's clock. It is false if there are none."""

    def __init__(self, round_video: RoundVideo, start: float, end: float, *, from_keyframe: bool = False) -> None:
        """Finds the frames. `from_keyframe` begins up to a second early, so that a player needs no edit list."""
        self._round_video = round_video
        entries = [entry for segment in round_video.segments(start, end) for entry in _entries_of(segment)]
        shown = [index for index, entry in enumerate(entries) if start - SLACK_S <= entry.t < end - SLACK_S]
        self._entries: list[_Entry] = []  # with the frames before `start` that the first shown one depends on
        self.times: list[float] = []  # on the round's clock; the clip's own clock starts at the first
        if shown:
            key = max((index for index in range(shown[0] + 1) if entries[index].is_key), default=shown[0])
            self._entries = entries[key : shown[-1] + 1]
            self.times = [entry.t for entry in entries[key if from_keyframe else shown[0] : shown[-1] + 1]]

    def __bool__(self) -> bool:
        return bool(self.times)

    @property
    def size_wh(self) -> Size:
        """Returns the size of the clip's pictures."""
        return self._entries[0].size_wh

    def write(self, target: IO[bytes]) -> None:
        """Writes the MP4, encoding it again only if its segments were encoded differently."""
        if len({entry.headers for entry in self._entries}) == 1:
            self._copy(target)
        else:  # the camera or its size changed on the way
            self._encode(target)

    def _copy(self, target: IO[bytes]) -> None:
        first, last = self._entries[0].t, self._entries[-1].t
        with av.open(target, "w", "mp4") as output:
            stream = None
            for segment in dict.fromkeys(entry.segment for entry in self._entries):
                for t, packet in _packets(segment):
                    if first <= t <= last:
                        stream = stream or output.add_stream_from_template(_stream_of(packet))
                        # Frames at negative times become an edit list: decoded, but not shown.
                        packet.pts = packet.dts = round((t - self.times[0]) / TIME_BASE)
                        packet.stream = stream
                        output.mux(packet)

    def _encode(self, target: IO[bytes]) -> None:
        with VideoWriter(target, self.size_wh, preset="ultrafast", keyframe_every=30, live=True) as writer:
            for frame in self._round_video.frames(self.times[0], self.times[-1]):
                writer.write(frame, frame.t - self.times[0])


def _entries_of(segment: Segment) -> list[_Entry]:
    entries = []
    for t, packet in _packets(segment):
        codec = _stream_of(packet).codec_context
        entries.append(_Entry(t, segment, packet.is_keyframe, (codec.width, codec.height), codec.extradata or b""))
    return entries


def _stream_of(packet: "av.Packet[av.VideoStream]") -> av.VideoStream:
    assert isinstance(packet.stream, av.VideoStream)  # only a packet that was not demuxed has none
    return packet.stream


def _packets(segment: Segment) -> Iterator[tuple[float, "av.Packet[av.VideoStream]"]]:
    # Without the limit, FFmpeg decodes a few frames of each segment to learn what its header already says.
    quick = {"probesize": "32", "analyzeduration": "0"}
    with suppress(av.FFmpegError), av.open(f"file:{segment.path}", format="mp4", options=quick) as container:
        for packet in container.demux(container.streams.video[:1]):
            if packet.size and packet.pts is not None:
                yield segment.start + float(packet.pts * TIME_BASE), packet
