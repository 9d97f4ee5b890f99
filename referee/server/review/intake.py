"""Referees an uploaded recording in the background, and adds its rounds to the game."""

import logging
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Literal

from werkzeug.exceptions import ClientDisconnected

from referee.capture.priority import yield_to_others
from referee.capture.recording.budget import has_room
from referee.capture.recording.library import VideoLibrary
from referee.capture.video import VideoFile
from referee.errors import BadFile, RefereeError
from referee.game.checks import Conflict
from referee.live.memory import release_memory
from referee.live.mirror import judge_by_cards
from referee.live.station import Station
from referee.server.review.adding import Adder
from referee.store.scorebook import Scorebook

MAX_UPLOAD_BYTES = 4_000_000_000

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Progress:
    """Says how far the refereeing of an uploaded recording has got."""

    state: Literal["idle", "working", "done", "failed"] = "idle"
    name: str = ""
    fraction: float = 0.0
    round: int | None = None  # the first of `rounds`
    rounds: tuple[int, ...] = ()
    message: str = ""  # a warning when done, the cause when failed


class _Stopped(Exception):
    """Interrupts the refereeing of a recording, because game night was stopped."""


class Intake:
    """Takes one recording at a time: a second would only slow the first, and the round in progress."""

    def __init__(self, book: Scorebook, videos: VideoLibrary, station: Station) -> None:
        self.progress = Progress()
        self._book = book
        self._adder = Adder(book, videos)
        self._station = station
        self._busy = threading.Lock()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._file = book.folder.root / "upload.part"
        self._file.unlink(missing_ok=True)  # left by a crash
        if name := self._adder.tidy():
            message = f"{name}: the referee stopped before it was finished, so no round was added. Choose it again."
            self.progress = Progress("failed", name, message=message)

    def take(self, upload: IO[bytes], size: int, name: str, author: str) -> None:
        """Returns once the file is known to be a video."""
        if not self._book.game.table.players:
            raise RefereeError("there are no players yet; set up the game first")
        if not self._busy.acquire(blocking=False):
            raise Conflict("another video is being scored; wait for it to finish")
        try:
            video = VideoFile(self._save(upload, size, name), name)
        except BaseException:
            self._tidy()
            raise
        self.progress = Progress("working", name)
        self._thread = threading.Thread(target=self._run, args=(video, author), name="upload", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Gives up the recording in hand, before the scorebook closes under it. The next start says so."""
        self._stopping.set()
        if self._thread:
            self._thread.join()
        if self.progress.state == "working":
            self._adder.expect(self.progress.name)

    def _save(self, upload: IO[bytes], size: int, name: str) -> Path:
        if not has_room(self._file.parent, size):
            raise BadFile(name, "there is no room for it on this computer's disk")
        self._adder.expect(name)
        try:
            with self._file.open("wb") as file, suppress(ClientDisconnected):
                shutil.copyfileobj(upload, file)
        except OSError as error:
            raise BadFile(name, f"can't be saved ({error.strerror})") from None
        if self._file.stat().st_size < size:
            cut_off = BadFile(name, "the upload was interrupted, so no round was added. Choose it again.")
            self.progress = Progress("failed", name, message=str(cut_off))  # whoever sent it is no longer listening
            raise cut_off
        return self._file

    def _run(self, video: VideoFile, author: str) -> None:
        yield_to_others()
        try:
            outcome = self._add_rounds(video, author)
        except _Stopped:
            outcome = self.progress
        except Exception as error:
            if not isinstance(error, RefereeError):
                _LOG.exception("A recording could not be refereed")
            outcome = Progress("failed", video.name, message=str(error))
        self._tidy(outcome)
        release_memory()

    def _add_rounds(self, video: VideoFile, author: str) -> Progress:
        def advance(t: float) -> None:
            if self._stopping.is_set():
                raise _Stopped
            self.progress = replace(self.progress, fraction=min(t / video.duration, 1.0) if video.duration else 0.0)

        table = self._book.game.table
        if judge_by_cards(video.first.rgb(), table):
            video = VideoFile(video.path, video.name, mirrored=True)
        make_referee = partial(self._station.make_referee, self._book.playable(table))
        added = self._adder.add(video, make_referee, table, author, advance, split=True)
        if not added.numbers:
            raise BadFile(video.name, "no plays were found in it, so no round was added")
        warnings = " ".join(filter(None, (video.warning, added.trouble)))
        return Progress("done", video.name, 1.0, added.numbers[0], tuple(added.numbers), warnings)

    def _tidy(self, outcome: Progress | None = None) -> None:
        try:
            self._file.unlink(missing_ok=True)
            self._adder.tidy()
        finally:
            self.progress = outcome or self.progress
            self._busy.release()
