"""Notices a live camera that repeats one picture. A working sensor's noise makes every picture differ."""

from referee.capture.camera.watchdog import SILENT_S, same_picture
from referee.capture.frames import Frame

_VIDEO_CODECS = ("H264", "HEVC", "MPEG4", "VP8", "VP9", "AV1")
_KEYFRAME_S = 5.0  # until its next keyframe, a video codec rightly repeats a table at which nothing moves


class FreezeWatch:
    """Compares each frame with the one before, to tell when the camera has frozen."""

    def __init__(self) -> None:
        self.frozen = False  # the camera has repeated its picture for so long that it counts as lost
        self._last_new: Frame | None = None

    def is_fresh(self, frame: Frame, camera_format: str) -> bool:
        """Returns whether this frame shows the table as it is now. One that does not is as good as no frame."""
        last = self._last_new
        if last is None or not same_picture(frame, last):
            self._last_new, self.frozen = frame, False
            return True
        stale_s = frame.t - last.t - (_KEYFRAME_S if camera_format in _VIDEO_CODECS else 0.0)
        self.frozen = stale_s > SILENT_S
        return stale_s < 0
