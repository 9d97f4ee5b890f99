"""Records frames on a thread of its own, so that nobody waits for the encoder or the disk."""

import io
import logging
import queue
import threading
from collections.abc import Callable

from referee.capture.encode import VideoWriter
from referee.capture.frames import Frame, Size, fit
from referee.capture.priority import yield_to_others
from referee.capture.recording.round_video import GAP_S

SEGMENT_S = 2.0  # the most that a crash loses

_LONGEST_SIDES = (1920, 1280, 960)  # a machine that can't keep up steps down
_BACKLOG_FRAMES = 5
_IDLE_S = 1.0
_LOG = logging.getLogger(__name__)


class Recorder:
    """Encodes one round's frames into short segments."""

    def __init__(self, store: Callable[[float, float, bytes], None], *, live: bool) -> None:
        """Passes each segment's start, end and MP4 to `store`. If `live`, it drops frames rather than wait."""
        self.failure: str | None = None
        self._store = store
        self._live = live
        self._inbox: queue.Queue[Frame | threading.Event | None] = queue.Queue(_BACKLOG_FRAMES)
        self._segment: _Segment | None = None
        self._dropped = 0
        self._struggles = 0
        self._step_down = 0
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def add(self, frame: Frame) -> None:
        """Queues a frame, whose time is on the round's clock."""
        try:
            self._inbox.put(frame, block=not self._live)
        except queue.Full:
            self._dropped += 1

    def flush(self, timeout: float = 10.0) -> None:
        """Returns when every frame added so far is on disk."""
        if self._thread.is_alive():
            done = threading.Event()
            self._inbox.put(done)
            done.wait(timeout)

    def close(self) -> None:
        """Writes out the frames that wait, and stops."""
        if self._thread.is_alive():
            self._inbox.put(None)
            self._thread.join()

    def _run(self) -> None:
        if self._live:
            yield_to_others()
        while True:
            try:
                item = self._inbox.get(timeout=_IDLE_S if self._live and self._segment else None)
            except queue.Empty:  # the camera went quiet
                item = threading.Event()
            try:
                if isinstance(item, Frame):
                    self._write(item)
                else:
                    self._finish_segment()
            except Exception as error:  # the game goes on without its video
                if self.failure is None:
                    _LOG.exception("Recording failed")
                self._segment, self.failure = None, f"No video is being kept ({error}). The game goes on."
            if item is None:
                return
            if isinstance(item, threading.Event):
                item.set()

    def _write(self, frame: Frame) -> None:
        if self._segment and frame.t < self._segment.last + 0.002:  # too close to have a time of its own in a clip
            return
        if self._segment and not self._segment.takes(frame):
            self._finish_segment()
        if self._segment is None:
            size_wh = fit(frame.size_wh, _LONGEST_SIDES[self._step_down])
            self._segment = _Segment(frame, size_wh, threads=1 if self._live else 0)
        self._segment.write(frame)

    def _finish_segment(self) -> None:
        segment, self._segment = self._segment, None
        if segment is None:
            return
        self._store(segment.start, segment.end, segment.finish())
        self.failure = None
        self._struggles = self._struggles + 1 if self._dropped > segment.count / 5 else 0
        self._dropped = 0
        if self._struggles >= 3:
            self._struggles, self._step_down = 0, min(self._step_down + 1, len(_LONGEST_SIDES) - 1)


class _Segment:
    """Encodes one segment in memory, so that a full disk fails one write and never the encoder."""

    def __init__(self, first: Frame, size_wh: Size, threads: int) -> None:
        self.start = self.last = first.t
        self.count = 0
        self._source_size = first.size_wh
        self._file = io.BytesIO()
        self._writer = VideoWriter(
            self._file, size_wh, crf=24, preset="ultrafast", keyframe_every=30, threads=threads, live=True
        )

    @property
    def end(self) -> float:
        return self.last + ((self.last - self.start) / (self.count - 1) if self.count > 1 else 1 / 30)

    def takes(self, frame: Frame) -> bool:
        """Returns whether a frame can go in this segment, and need not begin another."""
        in_time = frame.t - self.start < SEGMENT_S - 0.001 and frame.t - self.last < GAP_S
        return in_time and frame.size_wh == self._source_size

    def write(self, frame: Frame) -> None:
        self._writer.write(frame, frame.t - self.start)
        self.last, self.count = frame.t, self.count + 1

    def finish(self) -> bytes:
        self._writer.close()
        return self._file.getvalue()
