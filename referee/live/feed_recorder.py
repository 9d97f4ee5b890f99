"""Records an unbroken feed as one video for each round, moving frames from the feed's clock to the round's.

A round is noticed only after its first cards have landed, so its video begins with a copy of the last one's end.
Sound is only held in memory, and briefly. What is kept of it is the few seconds around each round's call.
"""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

from referee.capture.frames import Frame
from referee.capture.recording.library import VideoLibrary
from referee.capture.recording.recorder import Recorder
from referee.capture.sound import Sound, cut

LEAD_IN_S = 3.0  # of the table before a round's first card, for its replay
AROUND_THE_CALL_S = 3.0  # of sound, on each side

_SOUND_HELD_S = 60.0  # a call may be found only when the cards are swept up
_ROOM_TO_MOVE_S = 0.5  # a call that moves by less keeps its sound


class _Recording(NamedTuple):
    key: str
    origin_s: float
    recorder: Recorder


class FeedRecorder:
    """Records the present round. One thread may add frames while another turns to the next round."""

    def __init__(self, videos: VideoLibrary, key: str, *, live: bool) -> None:
        self._videos = videos
        self._live = live
        self._sounds: deque[Sound] = deque()
        kept = videos.video_of(key).sound_files()
        self._kept_span = (kept[0].start, kept[0].end) if kept else None  # of the call's sound, on the round's clock
        self._recording = _Recording(key, 0.0, videos.start_recording(key, live=live))

    @property
    def failure(self) -> str | None:
        """Returns why the present round's recording failed, or None."""
        return self._recording.recorder.failure

    def add(self, frame: Frame) -> None:
        """Records a frame whose time is on the feed's clock."""
        recording = self._recording  # once, since another thread may replace it
        recording.recorder.add(frame.at(frame.t - recording.origin_s))

    def hear(self, sound: Sound) -> None:
        """Holds the sound for a minute. Call this, `keep_call` and `next_round` from one thread."""
        self._sounds.append(sound)
        while self._sounds[0].end_s < sound.t - _SOUND_HELD_S:
            self._sounds.popleft()

    def keep_call(self, call_s: float | None) -> None:
        """Keeps the sound around the call, which is on the round's clock. With None, it deletes any that was kept."""
        recording = self._recording
        if call_s is None:
            if self._kept_span:
                self._videos.keep_call_sound(recording.key, None)
            self._kept_span = None
            return
        start_s, end_s = max(call_s - AROUND_THE_CALL_S, 0.0), call_s + AROUND_THE_CALL_S
        held_until_s = min(end_s, self._sounds[-1].end_s - recording.origin_s) if self._sounds else start_s
        kept = self._kept_span
        if kept and kept[0] < start_s + _ROOM_TO_MOVE_S and kept[1] > held_until_s - _ROOM_TO_MOVE_S:
            return
        if sound := cut(self._sounds, recording.origin_s + start_s, recording.origin_s + end_s):
            self._videos.keep_call_sound(recording.key, sound.at(sound.t - recording.origin_s))
            self._kept_span = start_s, held_until_s

    def next_round(self, key: str, first_card_s: float) -> float:
        """Records under `key` from now on. Returns the new clock's zero. Both times are on the last round's."""
        last = self._recording
        if not self._live:
            last.recorder.flush()
        round_video = self._videos.video_of(last.key)
        origin_s = origin_before(first_card_s)
        origin_s = min([origin_s, *(segment.start for segment in round_video.segments(origin_s, origin_s))])
        self._recording = _Recording(key, last.origin_s + origin_s, self._videos.start_recording(key, live=self._live))
        self._kept_span = None
        self._videos.stop_recording(last.key)
        for segment in round_video.segments(origin_s):
            if segment.start >= origin_s:
                with suppress(OSError):  # the budget has just taken it
                    video = segment.path.read_bytes()
                    self._videos.add_segment(key, segment.start - origin_s, segment.end - origin_s, video)
        return origin_s

    def close(self) -> None:
        self._videos.stop_recording(self._recording.key)


def origin_before(first_card_s: float) -> float:
    """Returns when a round's clock should start, given when its first card landed on the same clock."""
    return max(0.0, first_card_s - LEAD_IN_S)
