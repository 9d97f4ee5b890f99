"""Referees an uploaded recording in the background, and adds it to the game as a round."""

import logging
import shutil
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Literal

from referee.capture.priority import yield_to_others
from referee.capture.recording.budget import has_room
from referee.capture.recording.library import VideoLibrary
from referee.capture.video import VideoFile
from referee.errors import BadFile, RefereeError
from referee.game.checks import Conflict
from referee.live.memory import release_memory
from referee.live.mirror import judge_by_cards
from referee.live.recorded import referee_and_keep
from referee.live.worker import MakeReferee
from referee.store.scorebook import Scorebook

MAX_UPLOAD_BYTES = 4_000_000_000

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Progress:
    state: Literal["idle", "working", "done", "failed"] = "idle"
    name: str = ""
    fraction: float = 0.0
    round: int | None = None
    message: str = ""  # a warning when done, the cause when failed


class Intake:
    """Takes one recording at a time: a second would only slow the first, and the round in progress."""

    def __init__(self, book: Scorebook, videos: VideoLibrary, make_referee: MakeReferee) -> None:
        self.progress = Progress()
        self._book = book
        self._videos = videos
        self._make_referee = make_referee
        self._busy = threading.Lock()
        self._file = book.folder.root / "upload.part"
        self._file.unlink(missing_ok=True)  # left by a crash

    def take(self, upload: IO[bytes], size: int, name: str, author: str) -> None:
        """Returns once the file is known to be a video."""
        if not self._book.game.table.players:
            raise RefereeError("there are no players yet; set up the game first")
        if not self._busy.acquire(blocking=False):
            raise Conflict("another recording is being refereed; wait for it to finish")
        try:
            video = VideoFile(self._save(upload, size, name), name)
        except BaseException:
            self._tidy()
            raise
        self.progress = Progress("working", name)
        threading.Thread(target=self._run, args=(video, author), name="upload", daemon=True).start()

    def _save(self, upload: IO[bytes], size: int, name: str) -> Path:
        if not has_room(self._file.parent, size):
            raise BadFile(name, "there is no room for it on this computer's disk")
        try:
            with self._file.open("wb") as file:
                shutil.copyfileobj(upload, file)
        except OSError as error:
            raise BadFile(name, f"can't be saved ({error.strerror})") from None
        return self._file

    def _run(self, video: VideoFile, author: str) -> None:
        yield_to_others()
        key = self._book.new_round_key()
        try:
            outcome = self._add_round(video, key, author)
        except Exception as error:
            if not isinstance(error, RefereeError):
                _LOG.exception("A recording could not be refereed")
            self._videos.delete(key)
            outcome = Progress("failed", video.name, message=str(error))
        self._tidy(outcome)
        release_memory()

    def _add_round(self, video: VideoFile, key: str, author: str) -> Progress:
        def advance(t: float) -> None:
            self.progress = replace(self.progress, fraction=min(t / video.duration, 1.0) if video.duration else 0.0)

        if judge_by_cards(video.first.rgb()):
            video = VideoFile(video.path, video.name, mirrored=True)
        game = self._book.game
        referee = self._make_referee(self._book.playable(game.table), None)
        report, trouble = referee_and_keep(video, referee, advance, self._videos, key)
        if not report.plays and not (report.tally and report.tally.spreads):
            raise BadFile(video.name, "no plays were found in it, so no round was added")
        with self._book.changing():
            if self._book.game.id != game.id:
                raise BadFile(video.name, "another game was opened meanwhile, so no round was added")
            number = self._book.add_round(key, game.table, report, author)
        return Progress("done", video.name, 1.0, number, " ".join(filter(None, (video.warning, trouble))))

    def _tidy(self, outcome: Progress | None = None) -> None:
        try:
            self._file.unlink(missing_ok=True)
        finally:
            self.progress = outcome or self.progress
            self._busy.release()
