"""Notices a mirrored picture, and flips it back. Many webcams and phone apps mirror by default."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from referee.arrays import Image
from referee.capture.frames import Frame
from referee.capture.priority import yield_to_others
from referee.errors import RefereeError
from referee.tracking.report import Point, RoundReport

# True when the picture is mirrored, False when it is not, and None when it does not show.
Judge: TypeAlias = Callable[[Image], bool | None]

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1.0, 5.0
_NOTICE_S = 120.0
_LOG = logging.getLogger(__name__)


def judge_by_cards() -> Judge:
    return lambda image: False


class MirrorWatch:
    """Looks now and then, in the background, until it has seen the picture the right way round."""

    def __init__(
        self,
        make_judge: Callable[[], Judge],
        newest: Callable[[], Frame | None],
        *,
        mirrored: bool,
        on_flip: Callable[[bool], None],
    ) -> None:
        """`newest` gives the picture after `put_right`. `mirrored` is what was found the last time."""
        self.mirrored = mirrored
        self._flipped_at = float("-inf")
        self._closed = threading.Event()
        threading.Thread(target=self._watch, args=(make_judge, newest, on_flip), name="mirror", daemon=True).start()

    @property
    def flipped_lately(self) -> bool:
        return time.monotonic() - self._flipped_at < _NOTICE_S

    def put_right(self, frame: Frame) -> Frame:
        return frame.flipped() if self.mirrored else frame

    def close(self) -> None:
        self._closed.set()

    def _watch(
        self, make_judge: Callable[[], Judge], newest: Callable[[], Frame | None], on_flip: Callable[[bool], None]
    ) -> None:
        yield_to_others()
        judge, judged, doubts, pause = None, None, 0, _FIRST_PAUSE_S
        try:
            while not self._closed.wait(pause):
                if (frame := newest()) is None or frame is judged:
                    continue
                judge, judged = judge or make_judge(), frame
                verdict = judge(frame.rgb())
                if verdict is False:
                    return
                doubts = doubts + 1 if verdict else 0
                pause = _FIRST_PAUSE_S if verdict else min(pause * 1.5, _LONGEST_PAUSE_S)
                if doubts >= 2 and not self._closed.is_set():  # flipping a good picture would be far worse
                    self.mirrored, self._flipped_at = not self.mirrored, time.monotonic()
                    on_flip(self.mirrored)
                    return
        except RefereeError as error:  # no models: the referee itself says so
            _LOG.debug("The mirror check stopped: %s", error)


def flip_report(report: RoundReport) -> RoundReport:
    """The same round, with its places where they are in the flipped picture."""

    def flip(point: Point) -> Point:
        return 1 - point[0], point[1]

    piles = tuple(replace(pile, x=1 - pile.x, corners=tuple(map(flip, pile.corners))) for pile in report.piles)
    return replace(report, piles=piles)
