"""Runs the camera's part of set-up: the browser camera and its port, the guides, and the checks of the picture.

The guides and the watch are imported when first used, so that keeping score never loads a model.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from referee.arrays import Image
from referee.capture.camera.browser import BROWSER, BrowserCamera
from referee.capture.camera.certificates import KnownCertificates
from referee.capture.camera.turning import TurnWatch
from referee.capture.frames import Frame
from referee.errors import RefereeError
from referee.live.photo_reader import PhotoReader
from referee.live.setup.guide import Guide
from referee.live.station import Station
from referee.server.camera.microphone import Microphone
from referee.server.camera.port import CameraPort
from referee.server.network_port import GuestPort
from referee.store.scorebook import Scorebook

if TYPE_CHECKING:
    from referee.live.setup.picture import PictureWatch

NOT_WATCHING = "The camera is busy with set-up. To play, open Settings, then Camera, and tap “Back to the game”."

_GUIDE_PAUSE_S = 0.3
_WATCH_EVERY_S = 6.0
_FORGOTTEN_AFTER_S = 900.0  # a guide that nobody ended gives the camera back
_UPSIDE_DOWN = "camera_upside_down"  # a setting, so that a restart keeps the seats where they were
_LOG = logging.getLogger(__name__)


class CameraSetup:
    """Owns the browser camera's port, and the thread that runs the present guide or checks the picture."""

    def __init__(self, book: Scorebook, station: Station, reader: PhotoReader, guest_port: GuestPort) -> None:
        self.guide: Guide | None = None
        self.has_guided = False  # so cards that lie on the table when the game starts were not played in it
        self._book, self._station, self._reader = book, station, reader
        self._browser: BrowserCamera | None = None
        self._watch: PictureWatch | None = None
        self._began = 0.0
        self._lock = threading.RLock()
        self._closed = threading.Event()
        station.sources[BROWSER] = self._open_browser
        self.certificates = station.certificates = KnownCertificates(book.folder.root)
        self.microphone = Microphone(book, station, lambda: self.browser)
        self.camera_port = CameraPort(book, guest_port.only_address, lambda: self.browser, self.microphone)
        self.camera_port.resume()
        self._thread = threading.Thread(target=self._run, name="camera-setup", daemon=True)
        self._thread.start()

    @property
    def browser(self) -> BrowserCamera | None:
        """Returns the browser camera, or None while the camera is of another kind."""
        return self._browser if self._browser and not self._browser.closed else None

    @property
    def notices(self) -> list[str]:
        if self.guide:
            return [NOT_WATCHING] if self._book.game.begun else []
        return [notice] if self._watch and (notice := self._watch.notice) else []

    def image(self) -> Image:
        """Returns the newest picture, or raises `RefereeError` if there is none."""
        if (image := self._station.image()) is None:
            raise RefereeError("there is no picture from a camera; check it in Settings, under Camera")
        return image

    def find_seats(self) -> None:
        """Starts the guide that asks each player for a card, to find the seats."""
        from referee.live.setup.seats import SeatSearch

        self._start(lambda: SeatSearch(self._book, self._reader, self.image, self.image()))
        self.seats_placed()

    def seats_placed(self) -> None:
        """Notes that the seats fit the present picture."""
        if browser := self.browser:
            browser.anchor()

    def rehearse(self) -> None:
        """Starts the rehearsal."""
        from referee.live.setup.rehearsal import Rehearsal

        self._start(lambda: Rehearsal(self._station, self._reader, self._book.playable(self._book.game.table)))

    def stop(self) -> None:
        """Gives the camera back to the game."""
        with self._lock:
            self.guide = None
            self._station.end_rehearsal()

    def close(self) -> None:
        self._closed.set()
        self.camera_port.close()
        self._thread.join(10)

    def _start(self, make: Callable[[], Guide]) -> None:
        table, report = self._book.game.table, self._station.report()
        if not table.players:
            raise RefereeError("add the players first")
        if report and report.phase != "waiting":
            raise RefereeError("a round is under way; do this between rounds")
        self.image()
        with self._lock:
            guide = make()
            self._station.rehearse(self._book.playable(table))  # the game sees nothing meanwhile
            self.guide, self._began, self.has_guided = guide, time.monotonic(), True

    def _open_browser(self, deliver: Callable[[Frame], None]) -> BrowserCamera:
        turning = TurnWatch(bool(self._book.setting(_UPSIDE_DOWN)), self._on_half_turn)
        self._browser = BrowserCamera(deliver, turning=turning)
        return self._browser

    def _on_half_turn(self, upside_down: bool) -> None:
        with suppress(RefereeError):  # a full disk is no reason to drop the picture
            self._book.set_setting(_UPSIDE_DOWN, upside_down)

    def _run(self) -> None:
        watched_at = time.monotonic()
        while not self._closed.wait(_GUIDE_PAUSE_S):
            guide, now = self.guide, time.monotonic()
            try:
                if guide and now - self._began > _FORGOTTEN_AFTER_S:
                    self.stop()
                elif guide:
                    guide.poll()
                elif now - watched_at > _WATCH_EVERY_S and (self._watch or self._station.report()):
                    watched_at = now
                    self._watch_picture()
            except RefereeError as error:  # in play, the referee itself says so
                if guide:
                    guide.hint = str(error)
            except Exception:
                _LOG.exception("Set-up failed to look at the picture")
                self._closed.wait(_WATCH_EVERY_S)

    def _watch_picture(self) -> None:
        from referee.live.setup.picture import PictureWatch

        if (browser := self.browser) and self._station.report():
            browser.anchor(again=False)  # the seats came from a table file, or from another evening
        self._watch = self._watch or PictureWatch(self._station, self._reader)
        self._watch.poll(self._book.game.table)
