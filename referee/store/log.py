"""The event log and the settings, in SQLite. Not thread-safe: the scorebook holds the lock."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from referee.errors import BadFile
from referee.game.events import EVENTS, Entry, Event
from referee.store.schema import damaged, open_database

RESERVE_BYTES = 2_000_000


class WriteFailed(BadFile):
    """Nothing of the change was stored."""


class EventLog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._db = open_database(path)
        # Room for an evening's scores, given up when something else fills the disk.
        self._reserve = path.with_name("reserve")
        with suppress(OSError):
            if not self._reserve.exists():
                self._reserve.write_bytes(bytes(RESERVE_BYTES))

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything written inside is on disk when the block ends, or none of it is."""
        try:
            self._db.execute("BEGIN IMMEDIATE")
            yield
            self._db.execute("COMMIT")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL and self._reserve.exists():
                self._reserve.unlink()
                raise WriteFailed(self.path, "the disk is full; some room has been made, so try again") from None
            raise WriteFailed(self.path, f"nothing was saved ({error})") from None
        finally:
            if self._db.in_transaction:
                self._db.execute("ROLLBACK")

    def games(self) -> dict[str, float]:
        """When each game was created, by id, the one opened last first."""
        return dict(self._read("SELECT id, created FROM games ORDER BY opened DESC"))

    def open_game(self, game: str) -> None:
        """Makes this the latest game, creating it if it is new."""
        self._db.execute(
            "INSERT INTO games VALUES (?, ?, (SELECT coalesce(max(opened), 0) + 1 FROM games))"
            " ON CONFLICT (id) DO UPDATE SET opened = excluded.opened",
            (game, time.time()),
        )

    def delete_game(self, game: str) -> None:
        self._db.execute("DELETE FROM games WHERE id = ?", (game,))

    def append(self, game: str, round_key: str | None, event: Event, author: str) -> Entry:
        at = time.time()
        body = json.dumps({"kind": event.kind, **event.model_dump(mode="json")}, separators=(",", ":"))
        row = (game, round_key, at, author, body)
        cursor = self._db.execute("INSERT INTO events (game, round, at, author, body) VALUES (?, ?, ?, ?, ?)", row)
        assert cursor.lastrowid is not None
        return Entry(cursor.lastrowid, at, author, event)

    def entries(self, game: str, round_key: str | None) -> list[Entry]:
        """A round's entries or, with no key, the game's own."""
        query = "SELECT id, at, author, body FROM events WHERE game = ? AND round IS ? ORDER BY id"
        try:
            rows = self._read(query, game, round_key)
            return [Entry(number, at, author, EVENTS.validate_json(body)) for number, at, author, body in rows]
        except ValidationError:
            raise damaged(self.path, "an event can't be read") from None

    def round_keys(self, game: str) -> list[str]:
        return [key for (key,) in self._read("SELECT DISTINCT round FROM events WHERE game = ?", game) if key]

    def round_of(self, game: str, entry: int) -> str | None:
        rows = (
            self._read("SELECT round FROM events WHERE game = ? AND id = ?", game, entry) if 0 < entry < 2**63 else []
        )
        return rows[0][0] if rows else None

    def setting(self, key: str) -> Any:
        rows = self._read("SELECT value FROM settings WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else None

    def set_setting(self, key: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))

    def _read(self, query: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise damaged(self.path, error) from None
