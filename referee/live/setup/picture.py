"""Checks the camera's newest picture, on request in set-up and now and then during play."""

import time
from collections import deque

from referee.live.memory import whole_picture
from referee.live.photo_reader import PhotoReader
from referee.live.station import Station
from referee.rules.table import Table
from referee.vision.geometry import likely_card_widths_px
from referee.vision.setup.checks import Advice, PictureCheck
from referee.vision.setup.flicker import MINIATURE_PX, flicker_share

_FLICKER_FRAMES, _FLICKER_PAUSE_S = 16, 0.04
_OUT_OF_DATE_S = 2.0  # a referee that is further behind can't say whether play still goes on
_FAULTS_IN_A_ROW = 3  # an arm or a head can spoil one or two


def check_camera(station: Station, reader: PhotoReader, table: Table) -> PictureCheck | None:
    """Returns the check of the picture, which takes a second or two, or None when there is no picture."""
    miniatures, last = [], None
    for _ in range(_FLICKER_FRAMES):
        if (frame := station.frame()) is None:
            return None
        if frame is not last:
            miniatures.append(frame.gray(MINIATURE_PX))
        last = frame
        time.sleep(_FLICKER_PAUSE_S)
    assert last is not None
    return reader.check(last.rgb(), table, fps=station.status().fps or None, flicker=flicker_share(miniatures))


class PictureWatch:
    """Tells the host and the referee when the picture has been too poor to trust for several checks in a row."""

    def __init__(self, station: Station, reader: PhotoReader) -> None:
        self._station, self._reader = station, reader
        self._card_width_px: float | None = None
        self._faults: deque[Advice | None] = deque([None], maxlen=_FAULTS_IN_A_ROW)
        self._trusted_at = time.monotonic()

    @property
    def notice(self) -> str | None:
        """Returns a warning once several checks in a row have failed, or None."""
        faults = self._faults.copy()
        return f"The picture is too poor to trust. {last.text}" if all(faults) and (last := faults[-1]) else None

    def poll(self, table: Table) -> None:
        """Checks the newest picture, and tells the station if the time since the last good one can't be trusted."""
        self._faults.append(self._fault(table))
        if self._faults[-1] is None:
            self._trusted_at = time.monotonic()
        elif self.notice:
            self._station.distrust(time.monotonic() - self._trusted_at)

    def _fault(self, table: Table) -> Advice | None:
        frame, report, status = self._station.frame(), self._station.report(), self._station.status()
        if frame is None or report is None or report.phase == "counting" or status.state != "live":
            return None
        with whole_picture(frame) as image:
            for width in filter(None, (self._card_width_px, *likely_card_widths_px(image))):
                if (checked := self._reader.check(image, table, card_width_px=width)).cards:
                    self._card_width_px = checked.card_width_px
                    break
        # Between rounds the table is rightly bare, and a narrow view is no reason for distrust.
        is_in_play = report.phase == "playing" and status.behind_s < _OUT_OF_DATE_S
        harmless = ("view",) if checked.cards or is_in_play else ("view", "cards")
        return next((one for one in checked.advice if one.serious and one.topic not in harmless), None)
