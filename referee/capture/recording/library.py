"""Manages the video in a data folder. Each round's is kept under a key that the game chooses."""

import errno
import re
import shutil
import threading
from collections import deque
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from referee.capture.frames import Frame
from referee.capture.photos import decode_photo, encode_jpeg
from referee.capture.recording import budget
from referee.capture.recording.clips import Clip
from referee.capture.recording.recorder import Recorder
from referee.capture.recording.round_video import RoundVideo
from referee.capture.recording.settings import VideoSettings, load_settings, save_settings
from referee.capture.recording.stills import CLEARS_WITHIN_S, clearest_close_up, close_up
from referee.capture.sound import Sound
from referee.errors import RefereeError

DISK_FULL = "The disk is full, so no more video is kept. The game and its scores go on."

_REMEMBERED_PICTURES = 64


class VideoLibrary:
    """Records, finds and deletes the rounds' videos, from any thread. Times are seconds on the round's clock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._settings_file = folder / "settings.json"
        self.settings = load_settings(self._settings_file)
        self._disk_trouble: str | None = None
        self._lock = threading.Lock()
        self._used: int | None = None  # counted once, then kept up, so that a long game costs no more than a short one
        self._recorders: dict[str, Recorder] = {}
        self._remembered: deque[tuple[str, float, bytes]] = deque(maxlen=_REMEMBERED_PICTURES)
        self._recorded_thumbnail = lru_cache(_REMEMBERED_PICTURES)(self._cut_thumbnail)

    @property
    def trouble(self) -> str | None:
        """Returns why video that should be recorded is not, or None."""
        failures = [self._disk_trouble, *(recorder.failure for recorder in list(self._recorders.values()))]
        return next(filter(None, failures), None) if self.settings.record else None

    def configure(self, **changes: Any) -> None:
        """Changes fields of `VideoSettings`. A smaller budget takes effect at once."""
        with self._lock:
            try:
                settings = VideoSettings.model_validate(self.settings.model_dump() | changes)
            except ValidationError as error:
                first = error.errors()[0]
                raise RefereeError(f"{first['loc'][0]}: {first['msg'].lower()}") from None
            self.settings = settings
            self._used = budget.shrink_to(self.folder, settings.budget_bytes)
            try:
                save_settings(self._settings_file, settings)
            except OSError as error:
                raise RefereeError(f"The change holds for now, but can't be saved ({error.strerror}).") from None

    def used_bytes(self) -> int:
        """Returns how much of the disk the video takes."""
        with self._lock:
            return self._count_used()

    def has(self, key: str) -> bool:
        """Returns whether a round has video, or is being recorded."""
        return key in self._recorders or bool(self.video_of(key).segments())

    def video_of(self, key: str, until: float | None = None) -> RoundVideo:
        """Returns a round's video. Frames up to `until` that the recorder still holds are written out first."""
        if not re.fullmatch(r"[A-Za-z0-9_-]+", key):
            raise ValueError(f"{key!r} can't name a folder")
        round_video = RoundVideo(self.folder / key)
        recorder = self._recorders.get(key)
        if recorder and until is not None and not round_video.segments(start=until):
            recorder.flush()
        return round_video

    def start_recording(self, key: str, *, live: bool) -> Recorder:
        """Returns a new recorder for a round, having stopped any earlier one."""
        self.stop_recording(key)
        self.video_of(key)  # refuses a bad key here, and not on the recorder's thread
        self._recorders[key] = Recorder(partial(self.add_segment, key), live=live)
        return self._recorders[key]

    def stop_recording(self, key: str) -> None:
        """Writes out and stops a round's recorder, if it has one."""
        if recorder := self._recorders.get(key):
            recorder.close()
            self._recorders.pop(key, None)

    def remember(self, key: str, frame: Frame) -> None:
        """Holds a picture in memory only, so that a foul or a spread can be shown when nothing is recorded."""
        self._remembered.append((key, frame.t, encode_jpeg(frame.small(min(frame.size_wh[0], 1280)))))

    def call_sound(self, key: str) -> Sound | None:
        """Returns the few seconds of sound around a round's call, on the round's clock, if they were kept."""
        return self.video_of(key).sound()

    def keep_call_sound(self, key: str, sound: Sound | None) -> None:
        """Replaces or deletes the sound of a round's call. None is kept while recording is switched off."""
        with self._lock, suppress(OSError):  # a full disk already shows in `trouble`
            self.video_of(key).set_sound(sound if self.settings.record else None)
            self._used = None

    def protect(self, key: str, start: float, end: float) -> None:
        """Marks a stretch as disputed: it is the last video to go."""
        if self.has(key):
            with suppress(OSError):  # a full disk must not stop the ruling
                self.video_of(key).keep(start, end)

    def delete(self, key: str) -> None:
        """Deletes a round's video, its sound, and any of its pictures that are held in memory."""
        self.stop_recording(key)
        with self._lock:
            shutil.rmtree(self.video_of(key).folder, ignore_errors=True)
            self._used = None
        self._remembered = deque((each for each in list(self._remembered) if each[0] != key), _REMEMBERED_PICTURES)
        self._recorded_thumbnail.cache_clear()

    def clip(self, key: str, start: float, end: float, *, from_keyframe: bool = False) -> Clip:
        """Returns the stretch of a round's video between two times."""
        return Clip(self.video_of(key, until=end), start, end, from_keyframe=from_keyframe)

    def still(self, key: str, t: float, place: tuple[float, float] | None = None) -> bytes | None:
        """Returns the frame at `t` as JPEG: all of it, or a close-up of `place`."""
        frame = next(self.video_of(key, until=t).frames(t, t + 0.5), None) or self._recall(key, t)
        return encode_jpeg(close_up(frame, place) if place else frame.rgb()) if frame else None

    def thumbnail(self, key: str, t: float, place: tuple[float, float]) -> bytes | None:
        """Returns a close-up, as JPEG, of the card that landed at `t`, once the hand has left it."""
        end = t + CLEARS_WITHIN_S
        segments = self.video_of(key, until=end).segments(t, end)
        if segments:
            return self._recorded_thumbnail(key, t, min(end, segments[-1].end), place)
        return self.still(key, t, place)

    def _cut_thumbnail(self, key: str, start: float, end: float, place: tuple[float, float]) -> bytes | None:
        picture = clearest_close_up(islice(self.video_of(key).frames(start, end), 0, None, 3), place)
        return None if picture is None else encode_jpeg(picture)

    def _recall(self, key: str, t: float) -> Frame | None:
        """Returns the first picture remembered soon after `t`."""
        for its_key, its_t, jpeg in list(self._remembered):
            if its_key == key and t - 0.01 <= its_t <= t + 5:
                return Frame.from_rgb(decode_photo(jpeg, key), its_t)
        return None

    def add_segment(self, key: str, start: float, end: float, video: bytes) -> None:
        """Stores a segment within the disk budget. A failure shows in `trouble`, and is not raised."""
        round_video = self.video_of(key)
        with self._lock:
            if not self.settings.record:
                return
            try:
                if not self._settings_file.exists():
                    save_settings(self._settings_file, self.settings)
                used = self._count_used()
                if used + len(video) > self.settings.budget_bytes:
                    # A little more than is needed, so that the folder is not searched for every segment.
                    used = self._used = budget.shrink_to(
                        self.folder, int(self.settings.budget_bytes * 0.95) - len(video)
                    )
                if not budget.has_room(self.folder, len(video)):
                    raise OSError(errno.ENOSPC, "no room")
                round_video.add(start, end, video)
                self._used, self._disk_trouble = used + len(video), None
            except OSError as error:
                full = error.errno in (errno.ENOSPC, errno.EDQUOT)
                self._disk_trouble = (
                    DISK_FULL if full else f"Video can't be saved ({error.strerror}). The game goes on."
                )

    def _count_used(self) -> int:
        if self._used is None:
            self._used = budget.bytes_used(self.folder)
        return self._used
