"""Opens the database: checks it, and brings an older one up to date."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from referee.errors import BadFile, require_file

APPLICATION_ID = 0x4E525453  # "NRTS"

# Migration N takes a database from version N - 1 to version N. Append only: released steps never change.
MIGRATIONS = (
    """
    CREATE TABLE games (id TEXT PRIMARY KEY, created REAL NOT NULL, opened INTEGER NOT NULL);
    CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        game TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
        round TEXT,
        at REAL NOT NULL,
        author TEXT NOT NULL,
        body TEXT NOT NULL
    );
    CREATE INDEX events_by_round ON events (game, round);
    CREATE TRIGGER events_are_final BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
)


def damaged(path: Path, cause: object) -> BadFile:
    """Returns the error for a database that can't be read."""
    return BadFile(path, f"the database is damaged ({cause}); it was left as it is. Restore a copy, or move it away")


def open_database(path: Path, migrations: Sequence[str] = MIGRATIONS) -> sqlite3.Connection:
    """Returns the database, created or migrated if need be. One that is damaged, foreign or newer is left unchanged."""
    try:
        if not path.exists():
            _create(path, migrations)
    except (sqlite3.Error, OSError) as error:
        raise BadFile(path, f"can't be created ({error})") from None
    require_file(path)
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    try:
        version = _checked_version(path, connection, len(migrations))
        if version < len(migrations):
            shutil.copyfile(path, path.with_name(f"{path.name}.v{version}.backup"))
            _migrate(connection, migrations, version)
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
        _wipe_what_is_deleted(connection)
    except (sqlite3.Error, OSError) as error:
        connection.close()
        raise BadFile(path, f"can't be brought up to date ({error}); it was left as it is") from None
    except BadFile:
        connection.close()
        raise
    return connection


def _wipe_what_is_deleted(connection: sqlite3.Connection) -> None:
    """Makes SQLite erase deleted rows, which most builds leave in the file, and erases any that are left there."""
    connection.execute("PRAGMA secure_delete = ON")
    if connection.execute("PRAGMA freelist_count").fetchone()[0]:
        with suppress(sqlite3.OperationalError):  # a full disk must not keep the scores shut
            connection.execute("VACUUM")


def _create(path: Path, migrations: Sequence[str]) -> None:
    """Creates the database under another name first, so that a crash can't leave half of one."""
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    with closing(sqlite3.connect(partial, isolation_level=None)) as connection:
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        _migrate(connection, migrations, 0)
    partial.replace(path)


def _checked_version(path: Path, connection: sqlite3.Connection, latest: int) -> int:
    try:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID or version < 1:
            raise BadFile(path, "this is not a Nerts referee's database; it was left as it is")
        if version > latest:
            raise BadFile(
                path, f"written by a newer referee (schema {version}; this one knows {latest}). Upgrade to open it"
            )
        verdict = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise damaged(path, error) from None
    if verdict != "ok":
        raise damaged(path, verdict)
    return version


def _migrate(connection: sqlite3.Connection, migrations: Sequence[str], version: int) -> None:
    steps = ";".join(migrations[version:])
    connection.executescript(f"BEGIN; {steps}; PRAGMA user_version = {len(migrations)}; COMMIT")
