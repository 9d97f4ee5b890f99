"""Writes everything but the video as one zip file, and restores such a file into a data folder."""

import io
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from referee.capture.photos import without_metadata
from referee.errors import BadFile
from referee.store.folder import DATABASE, SCRATCH_SUFFIX, write_whole
from referee.store.ledger import read_game
from referee.store.log import EventLog, WriteFailed
from referee.store.regulars import REGULARS, REGULARS_SETTING, Regulars
from referee.store.scorebook import Scorebook

MAX_BACKUP_BYTES = 4_000_000_000  # unpacked
_MAX_PICTURE_BYTES = 200_000_000
_FOLDERS = ("backs", "taught", "photos")
_PLAIN_NAME = r"\w[\w.-]{0,100}"
_KEPT_FILE = re.compile(rf"({'|'.join(_FOLDERS)})(/{_PLAIN_NAME}){{1,3}}", re.ASCII)
_SQLITE = b"SQLite format 3\0"


class _Part(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]


def write_backup(book: Scorebook, file: IO[bytes]) -> None:
    """Writes the games, the regulars and the pictures, without any password or any photo's position."""
    root = book.folder.root
    try:
        with tempfile.TemporaryDirectory(SCRATCH_SUFFIX, dir=root) as scratch, zipfile.ZipFile(file, "w") as backup:
            book.copy_database(Path(scratch, DATABASE), [REGULARS_SETTING])
            backup.write(Path(scratch, DATABASE), DATABASE, zipfile.ZIP_DEFLATED)
            for path in _pictures_in(root):
                pack_picture(backup, path, path.relative_to(root).as_posix())
    except sqlite3.Error as error:
        raise WriteFailed(root, f"the backup can't be made ({error}); make room on its disk") from None


def pack_picture(archive: zipfile.ZipFile, path: Path, name: str) -> None:
    """Adds a picture without what its camera noted, such as where it was taken. A damaged one is left out."""
    with suppress(FileNotFoundError, BadFile):
        archive.writestr(name, without_metadata(path.read_bytes(), path))


def is_backup(path: Path) -> bool:
    """Returns whether this is a backup: as it was saved, unpacked, zipped again, or its database alone."""
    if path.is_dir():
        return (path / DATABASE).is_file()
    with suppress(OSError), path.open("rb") as file:
        if file.read(len(_SQLITE)) == _SQLITE:
            return True
        if zipfile.is_zipfile(file):
            return any(PurePosixPath(name).name == DATABASE for name in zipfile.ZipFile(file).namelist())
    return False


class Backup:
    """Reads an open backup, all of whose games have been checked for damage."""

    def __init__(self, parts: dict[str, _Part], log: EventLog) -> None:
        self._parts, self._log = parts, log
        for game in log.games():
            keys = log.round_keys(game)
            if not all(re.fullmatch(_PLAIN_NAME, name, re.ASCII) for name in (game, *keys)):  # they name folders
                raise BadFile(log.path, "it holds a game that no referee wrote")
            for key in keys:
                log.entries(game, key)
        self.games = [game for game in (read_game(log, *each) for each in log.games().items()) if game.table.players]
        self.lacks_pictures = len(parts) == 1 and any(each.back for game in self.games for each in game.table.players)

    def restore(self, book: Scorebook) -> None:
        """Adds the games and files that the folder lacks, and updates the games that have not gone on here."""
        for name, part in self._parts.items():
            path = book.folder.root / name
            if _KEPT_FILE.fullmatch(name) and part.size <= _MAX_PICTURE_BYTES and not path.exists():
                with part.open() as file:
                    write_whole(path, file.read())
        with book.changing():
            Regulars(book).add(REGULARS.validate_python(self._log.setting(REGULARS_SETTING) or []))
            tonight = book.game
            with book.changing_history() as log:
                here = log.games()
                newer = [game for game in self.games if game.id not in here or self._is_ahead_of(log, game.id)]
                for game in newer:
                    log.delete_game(game.id)
                    log.copy_game(self._log, game.id)
                log.open_game(tonight.id if tonight.table.players or not newer else newer[0].id)
            Regulars(book).meet(newer, names_only=True)

    def _is_ahead_of(self, log: EventLog, game: str) -> bool:
        """Returns whether the backup holds every entry that this log has of the game, and more."""
        ours, theirs = (
            {key: each.entries(game, key) for key in (None, *each.round_keys(game))} for each in (log, self._log)
        )
        return ours != theirs and all(theirs.get(key, [])[: len(entries)] == entries for key, entries in ours.items())


@contextmanager
def open_backup(path: Path, name: str, scratch_in: Path) -> Iterator[Backup]:
    """Opens a backup in any of its forms. `name` is what its owner calls it."""
    try:
        with ExitStack() as opened:
            parts = _parts_of(path, opened)
            if sum(part.size for part in parts.values()) > MAX_BACKUP_BYTES:
                raise BadFile(name, f"too large for a backup (the limit is {MAX_BACKUP_BYTES // 10**9} GB)")
            database = Path(opened.enter_context(tempfile.TemporaryDirectory(SCRATCH_SUFFIX, dir=scratch_in)), DATABASE)
            with parts[DATABASE].open() as packed, database.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            try:
                yield Backup(parts, opened.enter_context(closing(EventLog(database))))
            except BadFile as error:
                raise BadFile(name, error.cause) if str(database) in str(error) else error from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError) as error:
        raise BadFile(name, f"this backup can't be unpacked ({error})") from None


def _parts_of(path: Path, opened: ExitStack) -> dict[str, _Part]:
    """Returns the database and the files beside it, by their paths within a data folder."""
    if path.is_file() and zipfile.is_zipfile(path):
        archive = opened.enter_context(zipfile.ZipFile(path))
        top = min((name for name in archive.namelist() if PurePosixPath(name).name == DATABASE), key=len)
        top = top.removesuffix(DATABASE)
        inside = (part for part in archive.infolist() if part.filename.startswith(top) and not part.is_dir())
        return {part.filename.removeprefix(top): _Part(part.file_size, partial(archive.open, part)) for part in inside}
    database = path / DATABASE if path.is_dir() else path
    files = {file.relative_to(database.parent).as_posix(): file for file in _pictures_in(database.parent)}
    return {
        name: _Part(file.stat().st_size, partial(io.FileIO, file))
        for name, file in {**files, DATABASE: database}.items()
    }


def _pictures_in(root: Path) -> list[Path]:
    return [path for folder in _FOLDERS for path in sorted((root / folder).rglob("*")) if path.is_file()]
