"""Puts every camera's frames on one clock. A round's clock, which its log and video share, is a stretch of it."""

import time

from referee.capture.recording.round_video import GAP_S, RoundVideo

_LONGEST_DOWNTIME_S = 30.0  # a night with the lid closed need not stretch the timeline


class FeedClock:
    """Reads 0 at the first frame, and carries on across a change of camera or a restart."""

    def __init__(self) -> None:
        self.resumed_from_s = 0.0  # where the round's video and log ended before a restart
        self.started = False
        self.attached_s = 0.0  # when the present camera's first frame came
        self._downtime_s = 0.0
        self._pauses = False
        self._offset_s: float | None = None
        self._last: tuple[float, float | None] = 0.0, None  # the last frame's time, and `time.monotonic` then

    def resume(self, round_video: RoundVideo, logged_until_s: float) -> None:
        """Carries on from where a round's video and log end. No frame may have been stamped yet."""
        last = round_video.segments()[-1:]
        self.resumed_from_s = max([logged_until_s, *(segment.end for segment in last)])
        down_s = time.time() - last[0].path.stat().st_mtime if last else _LONGEST_DOWNTIME_S
        self._downtime_s = min(max(down_s, 2 * GAP_S), _LONGEST_DOWNTIME_S) if self.resumed_from_s else 0.0

    def attach(self, *, pauses: bool) -> None:
        """Expects another camera's frames. A file `pauses` while the referee is down, and a table does not."""
        self._offset_s, self._pauses = None, pauses

    def stamp(self, camera_t: float) -> float:
        """Returns the feed's time for a frame that has just come with `camera_t` seconds on the camera's clock."""
        if self._offset_s is None:
            self.attached_s = self.now() + (0.01 if self.started else 0.0)
            self._offset_s = self.attached_s - camera_t
        self._last = max(camera_t + self._offset_s, self._last[0]), time.monotonic()
        self.started = True
        return self._last[0]

    def on_feed(self, camera_t: float) -> float | None:
        """Returns the feed's time for a time on the camera's clock, or None until the camera has sent a frame."""
        return None if self._offset_s is None else camera_t + self._offset_s

    def on_camera(self, t: float) -> float | None:
        """Returns the camera's time for a time on the feed's clock, or None until the camera has sent a frame."""
        return None if self._offset_s is None else t - self._offset_s

    def stop(self) -> None:
        """Stops the clock at the last frame's time."""
        self._last = self._last[0], None

    def now(self) -> float:
        """Returns the present time, in seconds on the feed's clock."""
        if not self.started:
            return self.resumed_from_s + (0.0 if self._pauses else self._downtime_s)
        t, taken = self._last
        return t if taken is None else t + time.monotonic() - taken
