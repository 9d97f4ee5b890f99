"""Keeps one round's video as a folder of short MP4 segments, each named for its span on the round's clock.

The names are the whole index, so there is nothing else for a crash to leave half written. The segments are silent. The
sound of the call, if there is any, is one WAV file beside them.
"""

import re
import wave
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import av

from referee.capture.decode import to_frame
from referee.capture.frames import Frame
from referee.capture.sound import Sound

Span: TypeAlias = tuple[float, float]

SLACK_S = 0.002  # names are in whole milliseconds, so a frame's time can be off by half of one
GAP_S = 1.0  # a pause this long between frames is a gap: whole plays fit in it

_SEGMENT_NAME = re.compile(r"(\d{9,})-(\d{9,})\.mp4")
_SOUND_NAME = re.compile(r"(\d{9,})-(\d{9,})\.wav")
_KEPT_NAME = re.compile(r"(\d{9,})-(\d{9,})\.keep")


@dataclass(frozen=True)
class Segment:
    """Locates one file, and gives the span that it covers in seconds on the round's clock."""

    path: Path
    start: float
    end: float

    def overlaps(self, start: float, end: float) -> bool:
        """Returns whether the segment covers any of a span."""
        return self.start <= end and self.end > start


class RoundVideo:
    """Reads and writes one round's folder of video. Times are seconds on the round's clock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def segments(self, start: float = 0.0, end: float = float("inf")) -> list[Segment]:
        """Returns the playable segments that overlap a span. A power cut or an interrupted copy leaves broken ones."""
        return [segment for segment in self.files() if segment.overlaps(start, end) and _is_whole(segment.path)]

    def files(self) -> list[Segment]:
        """Returns every segment in order, whether or not it can be played."""
        return [Segment(path, *span) for path, span in self._listed(_SEGMENT_NAME)]

    def spans(self) -> list[Span]:
        """Returns the spans for which there is video."""
        spans: list[Span] = []
        for segment in self.segments():
            if spans and segment.start - spans[-1][1] < GAP_S / 2:
                spans[-1] = spans[-1][0], segment.end
            else:
                spans.append((segment.start, segment.end))
        return spans

    def frames(self, start: float, end: float) -> Iterator[Frame]:
        """Yields the frames in a span, passing over any segment that is damaged or has just been deleted."""
        for segment in self.segments(start, end):
            with suppress(av.FFmpegError), av.open(f"file:{segment.path}", format="mp4") as container:
                container.seek(round(max(0.0, start - segment.start) * av.time_base))
                for decoded in container.decode(video=0):
                    t = segment.start + (decoded.time or 0)
                    if t > end + SLACK_S:
                        return
                    if t >= start - SLACK_S:
                        yield to_frame(decoded, t)

    def add(self, start: float, end: float, video: bytes) -> None:
        """Writes a segment, which appears whole or not at all."""
        self._write(f"{_name(start, end)}.mp4", video)

    def sound_files(self) -> list[Segment]:
        """Returns the files of the call's sound, of which there is at most one."""
        return [Segment(path, *span) for path, span in self._listed(_SOUND_NAME)]

    def sound(self) -> Sound | None:
        """Returns the sound of the call, if it was kept and can be read."""
        for file in self.sound_files():
            with suppress(OSError, EOFError, ValueError, wave.Error):
                return Sound.from_wav(file.start, file.path.read_bytes())
        return None

    def set_sound(self, sound: Sound | None) -> None:
        """Keeps this sound in place of any other."""
        for file in self.sound_files():
            file.path.unlink(missing_ok=True)
        if sound:
            self._write(f"{_name(sound.t, sound.end_s)}.wav", sound.wav())

    def keep(self, start: float, end: float) -> None:
        """Marks a stretch as disputed, to be deleted last. It may lie ahead of what has been recorded."""
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{_name(max(start, 0.0), max(end, 0.0))}.keep").touch()

    def kept(self) -> list[Span]:
        """Returns the spans that were marked as disputed."""
        return [span for _, span in self._listed(_KEPT_NAME)]

    def _write(self, name: str, content: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        part = self.folder / "segment.part"
        try:
            part.write_bytes(content)
            part.replace(self.folder / name)
        finally:
            part.unlink(missing_ok=True)

    def _listed(self, pattern: re.Pattern[str]) -> list[tuple[Path, Span]]:
        try:
            matches = [(path, pattern.fullmatch(path.name)) for path in sorted(self.folder.iterdir())]
        except (FileNotFoundError, NotADirectoryError):
            return []
        return [(path, (int(match[1]) / 1000, int(match[2]) / 1000)) for path, match in matches if match]


def _is_whole(path: Path) -> bool:
    try:
        stat = path.stat()
        return _ends_with_its_index(path, stat.st_size, stat.st_mtime_ns)
    except OSError:
        return False


@lru_cache(4096)
def _ends_with_its_index(path: Path, size: int, _changed_ns: int) -> bool:
    """Returns whether an MP4 is complete: a row of boxes, of which the index is written last."""
    at, kind = 0, b""
    with path.open("rb") as file:
        while len(header := file.read(8)) == 8 and (length := int.from_bytes(header[:4])) >= 8:
            at, kind = file.seek(at + length), header[4:]
    return (at, kind) == (size, b"moov")


def _name(start: float, end: float) -> str:
    return f"{round(start * 1000):09d}-{round(end * 1000):09d}"
