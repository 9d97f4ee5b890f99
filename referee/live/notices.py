"""Puts the state of live play into words for the host."""

from collections.abc import Iterable

from referee.capture.camera.browser import BrowserCamera
from referee.capture.camera.playback import Playback
from referee.live.cameras import Camera
from referee.live.mirror import MirrorWatch
from referee.live.status import CameraStatus
from referee.live.viewfinder import Viewfinder
from referee.live.worker import Worker

_BEHIND_STEP_S = 5  # every change of a notice redraws every page, on a machine that is already too busy
_FEW_FPS = 12

MIRRORED = "The camera's picture was mirrored, and has been put right. Check the seats in Settings, under Camera."
BEHIND = "The referee is about {} seconds behind the table. Play on: it misses nothing, and will catch up."
SHEDDING = "This computer can't keep up, and has no room on its disk for the pictures that wait. Plays may be missed."
FROZEN = "The camera repeats one picture, so play is not being watched. Uncover it, or wake it and reload its page."
SLOW_CAMERA = "The camera sends few pictures a second. More light, or a USB port of its own, usually helps."


def describe(
    camera: Camera | None,
    viewfinder: Viewfinder,
    mirror: MirrorWatch | None,
    worker: Worker | None,
    troubles: Iterable[str | None],
    *,
    recording: bool,
) -> CameraStatus:
    """Returns the camera's status. A frozen camera counts as lost, and a file as live until all of it is refereed."""
    if camera is None or mirror is None:
        return CameraStatus()
    frozen = camera.state == "live" and viewfinder.freeze.frozen
    unfinished = camera.state == "ended" and worker is not None and not worker.is_caught_up
    state = "lost" if frozen else "live" if unfinished else camera.state
    live = state == "live"
    shedding = worker is not None and worker.dropped.per_second > 0
    behind_s = worker.behind_s if worker else 0.0
    roughly_behind_s = _BEHIND_STEP_S * round(behind_s / _BEHIND_STEP_S)
    is_wired = not isinstance(camera, Playback | BrowserCamera)  # a browser's has its own advice
    slow = is_wired and viewfinder.rate.is_known and viewfinder.rate.per_second < _FEW_FPS
    notices = [
        f"{str(camera.trouble).rstrip('.')}. Trying again." if camera.state == "lost" else camera.trouble,
        FROZEN if frozen else None,
        worker and worker.trouble,
        SHEDDING if shedding else BEHIND.format(roughly_behind_s) if roughly_behind_s else None,
        SLOW_CAMERA if live and slow else None,
        MIRRORED if mirror.flipped_lately else None,
        *troubles,
    ]
    return CameraStatus(
        state=state,
        label=camera.label,
        size_wh=viewfinder.frame.size_wh if viewfinder.frame else None,
        fps=viewfinder.rate.per_second,
        format=camera.format,
        refereed_fps=worker.refereed.per_second if worker else 0.0,
        behind_s=behind_s,
        shedding=shedding,
        recording=live and recording,
        mirrored=mirror.mirrored,
        notices=tuple(notice for notice in notices if notice),
    )
