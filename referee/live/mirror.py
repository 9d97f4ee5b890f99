"""Notices a mirrored picture, and flips it back. Many webcams and phone apps mirror by default."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TypeAlias

import cv2

from referee.arrays import Array, Image
from referee.capture.frames import Frame
from referee.capture.priority import yield_to_others
from referee.errors import RefereeError
from referee.live.memory import whole_picture
from referee.rules.table import Table

# True when the picture is mirrored, False when it is not, and None when it does not show.
Judge: TypeAlias = Callable[[Image], bool | None]

CAMERA_BACK_SUFFIX = ".camera.jpg"  # marks a back that was enrolled from the camera's picture, and not from a photo

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1.0, 8.0
_MINIATURE_PX = 120
_NOTICE_S, _LONGEST_CHECK_S = 120.0, 10.0
_LOG = logging.getLogger(__name__)


def judge_by_cards(image: Image, table: Table) -> bool | None:
    """Returns whether the face-up cards in a picture are mirrored, or None if too few show."""
    from referee.vision.mirror import looks_mirrored  # here, so that the first picture does not wait for the models

    return looks_mirrored(image, cards=table.rules.card_game.deck.cards)


class MirrorWatch:
    """Checks now and then, on another thread, until two checks in a row agree."""

    def __init__(
        self,
        judge: Judge,
        newest: Callable[[], Frame | None],
        *,
        mirrored: bool,
        on_verdict: Callable[[bool], None],
    ) -> None:
        """Starts from `mirrored`, which was found last time. `newest` gives the picture after `corrected`.

        `on_verdict` is called once, with whether the picture has just been flipped.
        """
        self.mirrored = mirrored
        self.is_decided = False  # the picture is known to come out the right way round, and `on_verdict` has returned
        self._flipped_at = float("-inf")
        self._closed = threading.Event()
        self._thread = threading.Thread(
            target=self._watch, args=(judge, newest, on_verdict), name="mirror", daemon=True
        )
        self._thread.start()

    @property
    def flipped_lately(self) -> bool:
        """Returns whether the picture was flipped so recently that the host should still be told."""
        return time.monotonic() - self._flipped_at < _NOTICE_S

    def corrected(self, frame: Frame) -> Frame:
        """Returns the frame, flipped back if the camera mirrors."""
        return frame.flipped() if self.mirrored else frame

    def close(self) -> None:
        """Waits for a check in progress: a thread that is inside a model when Python exits aborts the process."""
        self._closed.set()
        self._thread.join(_LONGEST_CHECK_S)

    def _watch(self, judge: Judge, newest: Callable[[], Frame | None], on_verdict: Callable[[bool], None]) -> None:
        yield_to_others()
        judged, last, pause = None, None, _FIRST_PAUSE_S
        try:
            while not self._closed.wait(pause):
                if (frame := newest()) is None:
                    continue
                if judged is not None and last is None and not _differ(frame.gray(_MINIATURE_PX), judged):
                    continue
                with whole_picture(frame) as image:
                    judged, verdict = frame.gray(_MINIATURE_PX), judge(image)
                del frame, image
                if verdict is not None and verdict == last and not self._closed.is_set():  # one picture can mislead
                    if verdict:
                        self.mirrored, self._flipped_at = not self.mirrored, time.monotonic()
                    on_verdict(verdict)
                    self.is_decided = True
                    return
                last, pause = verdict, _FIRST_PAUSE_S if verdict else min(pause * 2, _LONGEST_PAUSE_S)
        except RefereeError as error:  # no models: the referee itself says so
            _LOG.debug("The mirror check stopped: %s", error)


def _differ(one: Array, other: Array) -> bool:
    """Returns whether about a card's worth has changed. A check is costly, and a table can stay empty for an hour."""
    return one.shape != other.shape or bool((cv2.absdiff(one, other) > 25).mean() > 0.005)
