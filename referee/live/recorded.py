"""Referees a recording, as fast as the machine allows and without skipping a frame."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from referee.capture.recording.library import VideoLibrary
from referee.capture.sound import Sound
from referee.capture.video import VideoFile
from referee.live.feed_recorder import FeedRecorder, origin_before
from referee.live.folders import RoundFolders
from referee.live.referees import Referee
from referee.tracking.report import RoundReport

OnProgress = Callable[[float], object]  # gets the seconds done


@dataclass(frozen=True)
class RecordedRound:
    """Holds one round's report, and where in the recording the round began."""

    report: RoundReport
    origin_s: float  # the time in the video at which the round's clock is 0

    @property
    def happened(self) -> bool:
        """Returns whether any card was played. Sorting and dealing alone are no round."""
        return bool(self.report.plays)


def referee_recording(video: VideoFile, referee: Referee, on_progress: OnProgress = lambda s: None) -> RoundReport:
    """Returns the report of the whole video, taken as one round."""
    return referee_rounds(video, referee, on_progress, split=False)[0].report


def referee_rounds(
    video: VideoFile, referee: Referee, on_progress: OnProgress, *, split: bool, keeper: "Keeper | None" = None
) -> list[RecordedRound]:
    """Returns the video's rounds, the last even if it is empty. With `split`, cards on a cleared table begin one."""
    rounds, origin_s = [], 0.0
    recorder = keeper.recorder if keeper else None
    with closing(video.with_sound()) as feed:
        for frame in feed:
            if isinstance(frame, Sound):
                referee.hear(frame.at(frame.t - origin_s))
                if recorder:
                    recorder.hear(frame)
                continue
            referee.step(frame.at(frame.t - origin_s) if origin_s else frame)
            if recorder:
                recorder.add(frame)
                recorder.keep_call(referee.report().ended)
            if split and (followed := referee.report().followed) is not None:
                rounds.append(RecordedRound(referee.report(), origin_s))
                later_s = keeper.next_round(followed) if keeper else origin_before(followed)
                referee.next_round(later_s, keeper.folder if keeper else None)
                origin_s += later_s
            on_progress(frame.t)
    referee.finish()
    if recorder:
        recorder.keep_call(referee.report().ended)
    return [*rounds, RecordedRound(referee.report(), origin_s)]


class Keeper:
    """Keeps each round's video and log under a key of its own, so that it replays with the original gone."""

    def __init__(self, videos: VideoLibrary, folders: RoundFolders, new_key: Callable[[], str]) -> None:
        self.keys = [new_key()]
        self.folder = folders.open(self.keys[0])  # of the round in hand
        self.recorder = FeedRecorder(videos, self.keys[0], live=False) if videos.settings.record else None
        self._videos, self._folders = videos, folders
        self._new_key = new_key

    def next_round(self, first_card_s: float) -> float:
        """Keeps the next round from now on, and returns when its clock reads 0 on the last one's."""
        self.keys.append(self._new_key())
        self.folder = self._folders.open(self.keys[-1])
        return self.recorder.next_round(self.keys[-1], first_card_s) if self.recorder else origin_before(first_card_s)

    def close(self) -> str | None:
        """Returns why the rounds won't replay in full, if they won't."""
        if self.recorder is None:
            return "“Keep video for replays” is off, so the video was not kept."
        self.recorder.close()
        spans = self._videos.video_of(self.keys[0]).spans()
        whole = spans and spans[0][0] == 0
        over_budget = None if whole else "The video is larger than the room allowed, so its start was not kept."
        return self.recorder.failure or self._videos.trouble or over_budget
