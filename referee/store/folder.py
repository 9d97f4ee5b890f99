"""Says what is kept where in the data folder, and holds the lock that keeps a second referee out."""

import errno
import hashlib
import os
import shutil
import sqlite3
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from referee.errors import BadFile

DATABASE = "games.sqlite"
SCRATCH_SUFFIX = ".partial"  # of every file and folder that is of no use once its process has ended


class FolderInUse(BadFile):
    """Reports that another referee holds the data folder's lock."""


def default_folder() -> Path:
    """Returns the data folder that is used when none is named."""
    return platformdirs.user_data_path("nerts-referee", appauthor=False)


@dataclass(frozen=True)
class DataFolder:
    """Gives the path of each thing that is kept in the data folder."""

    root: Path

    @property
    def database(self) -> Path:
        """Returns the path of the games' database."""
        return self.root / DATABASE

    @property
    def table_file(self) -> Path:
        """Returns the path of a table file that describes the open game."""
        return self.root / "last-table.toml"

    @property
    def video(self) -> Path:
        """Returns the folder of the rounds' video."""
        return self.root / "video"

    @property
    def backs(self) -> Path:
        """Returns the folder of the pictures of the decks' backs."""
        return self.root / "backs"

    @property
    def importing(self) -> Path:
        """Returns the folder in which uploads wait to be imported."""
        return self.root / "importing"

    @property
    def taught(self) -> Path:
        """Returns the folder of the faces that were taught to the reader."""
        return self.root / "taught"

    def photos(self, round_key: str) -> Path:
        """Returns the folder of a round's photos."""
        return self.root / "photos" / round_key

    def keep_back(self, picture: bytes, suffix: str) -> Path:
        """Stores a picture of a deck's back, and returns its path relative to the folder, which may be moved."""
        return keep(self.backs, picture, suffix).relative_to(self.root)


def keep(folder: Path, data: bytes, suffix: str) -> Path:
    """Stores bytes in a file that is named for their hash, and returns its path."""
    path = folder / (hashlib.sha256(data).hexdigest()[:16] + suffix)
    with suppress(OSError):
        if path.read_bytes() == data:  # else it is missing or damaged, and giving it again mends it
            return path
    write_whole(path, data)
    return path


def write_whole(path: Path, data: bytes) -> None:
    """Writes a file so that after a crash it is either as it was, or complete."""
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}{SCRATCH_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise BadFile(path, f"can't be written ({error.strerror})") from None


class FolderLock:
    """Locks the data folder through SQLite, whose lock works on every system and dies with its process."""

    def __init__(self, root: Path) -> None:
        try:
            root.mkdir(parents=True, exist_ok=True)
        except FileExistsError:
            raise BadFile(root, "this is a file, not a folder") from None
        except OSError as error:
            raise BadFile(root, f"the folder can't be made ({error.strerror})") from None
        try:
            tempfile.TemporaryFile(dir=root).close()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):  # on a full disk, the scores still have their reserve
                why = f"the folder can't be written to ({error.strerror}); unlock it, or choose another with --data"
                raise BadFile(root, why) from None
        try:
            self._held = sqlite3.connect(root / "lock", timeout=0.5, isolation_level=None, check_same_thread=False)
            self._held.execute("PRAGMA journal_mode = OFF")
            self._held.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                why = "another referee is using this folder; stop it, or choose another with --data"
                raise FolderInUse(root, why) from None
            raise BadFile(root / "lock", f"can't be locked ({error})") from None
        _clear_scratch(DataFolder(root))

    def release(self) -> None:
        """Lets another referee use the folder."""
        self._held.close()


def _clear_scratch(folder: DataFolder) -> None:
    """Removes what a referee that was killed left half done, such as its copy of a backup."""
    for scratch in folder.root.glob(f"tmp*{SCRATCH_SUFFIX}"):
        shutil.rmtree(scratch, ignore_errors=True)
    halves = (f"{within}*.????????{SCRATCH_SUFFIX}" for within in ("", "backs/", "taught/**/", "photos/*/"))
    for pattern in (*halves, f"{folder.importing.name}/{'[0-9a-f]' * 16}"):
        for path in folder.root.glob(pattern):
            with suppress(OSError):
                path.unlink()
