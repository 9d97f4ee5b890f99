"""Writes events to the log, one change at a time, and caches the games and rounds that are worked out from them."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from referee.game import events
from referee.game.checks import NotFound
from referee.game.events import Entry, Event
from referee.game.renames import with_current_names
from referee.game.round_log import RoundLog
from referee.game.sheet import Sheet
from referee.game.standings import Game
from referee.rules.table import Table
from referee.store.folder import DATABASE, DataFolder, FolderLock
from referee.store.log import EventLog

_SHEETS_KEPT = 24  # the open round and those that pages show; the rest stay on disk, so memory stays flat


class Ledger(ABC):
    """Gives any thread the games and rounds as they are on disk. What it returns is immutable."""

    def __init__(self, root: Path) -> None:
        self.folder = DataFolder(root.absolute())
        self.version = 0  # grows with every change
        self.camera_changes = 0  # how many of those only logged what the camera saw
        self._lock = threading.RLock()
        self._caller = threading.local()
        self._read_games: dict[str, tuple[int, Game]] = {}  # each with the newest entry that it holds
        self._writing = False
        self._game = Game("", 0.0)
        self._sheets: dict[str, Sheet] = {}
        self._renames: list[Entry] = []
        self._last_changes: dict[str, int] = {}
        with ExitStack() as opened:
            opened.callback(FolderLock(root).release)
            self._log = EventLog(root / DATABASE)
            opened.callback(self._log.close)
            self._load_latest()
            self._ensure_a_game()
            self.sheet()
            self._opened = opened.pop_all()

    @abstractmethod
    def _ensure_a_game(self) -> None:
        """Lets a subclass start a game, once the log is open."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the log, and frees the folder."""
        with self._lock:
            self._opened.close()

    @property
    def game(self) -> Game:
        """Returns the game that is open."""
        with self._lock:
            return self._game

    def sheet(self, number: int | str | None = None) -> Sheet:
        """Returns a round by its number or by its key, which never changes. With neither, it is the open one."""
        with self._lock:
            game = self._game
            if number in (None, game.open_number, game.open_key):
                return self.sheet_by_key(game.open_key)
            if isinstance(number, str) and number in game.results:
                return self.sheet_by_key(number)
            if not isinstance(number, int):
                raise NotFound("this game has no such round")
            if not 1 <= number < game.open_number:
                raise NotFound(f"there is no round {number}; this is round {game.open_number}")
            return self.sheet_by_key(game.rounds[number - 1].key)

    def sheet_by_key(self, key: str) -> Sheet:
        """Returns the round that has this key."""
        with self._lock:
            number = next((played.number for played in self._game.rounds if played.key == key), self._game.open_number)
            sheet = self._sheets.pop(key, None) or Sheet(
                RoundLog(key).extended(self._entries(self._game.id, key)), number
            )
            self._sheets[key] = sheet if sheet.number == number else Sheet(sheet.log, number)
            if len(self._sheets) > _SHEETS_KEPT:
                del self._sheets[next(iter(self._sheets))]
            return self._sheets[key]

    def games(self) -> list[Game]:
        """Returns every game in the folder, newest first. Only those that have changed are read again."""
        with self._lock:
            known, newest = self._read_games, self._log.newest_entries()
            self._read_games = {
                game: known[game]
                if game in known and known[game][0] == newest[game]
                else (newest[game], read_game(self._log, game, created))
                for game, created in self._log.games().items()
            }
            return sorted((game for _, game in self._read_games.values()), key=lambda game: -game.created)

    def game_by_id(self, game: str) -> Game:
        """Returns any game in the folder."""
        with self._lock:
            created = self._log.games().get(game)
            if created is None:
                raise NotFound("there is no such game")
            return read_game(self._log, game, created)

    def history(self, game: str, key: str | None = None) -> list[Entry]:
        """Returns any game's own entries, or those of one of its rounds, under today's names."""
        with self._lock:
            return with_current_names(self._log.entries(game, key), self._renames_in(game))

    def last_change(self, key: str) -> int:
        """Returns the id of the newest entry added to a round since the book was opened, or 0."""
        with self._lock:
            return self._last_changes.get(key, 0)

    def name_now(self, name: str) -> str:
        """Returns what somebody who had this name in tonight's game is called after its renames."""
        with self._lock:
            for entry in self._renames:
                if isinstance(entry.event, events.PlayerRenamed) and entry.event.old == name:
                    name = entry.event.new
            return name

    def first_name(self, name: str) -> str:
        """Returns the name under which this player came to tonight's game."""
        with self._lock:
            for entry in reversed(self._renames):
                if isinstance(entry.event, events.PlayerRenamed) and entry.event.new == name:
                    name = entry.event.old
            return name

    def last_played(self) -> dict[str, float]:
        """Returns when each game's latest round was first recorded, by its id."""
        with self._lock:
            return self._log.last_played()

    def copy_database(self, path: Path, settings: Collection[str]) -> None:
        """Writes a copy of every game, with only these settings."""
        with self._lock:
            self._log.copy_to(path, settings)

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """Keeps other threads' changes out, while this one reads and perhaps then changes something."""
        with self._lock:
            yield

    @contextmanager
    def changing_history(self) -> Iterator[EventLog]:
        """Makes one change that may touch any game, straight in the log. Tonight's game is read afresh after it."""
        with self.changing():
            yield self._log
            self._load_latest()

    def playable(self, table: Table) -> Table:
        """Returns the table as the camera needs it for the open round, with the Nerts piles that are dealt in it."""
        game = self.game
        return self.with_full_paths(game.as_dealt(game.open_number, table))

    def with_full_paths(self, table: Table) -> Table:
        """Returns the table with the full path to each of its backs."""
        players = [p.model_copy(update={"back": p.back and self.folder.root / p.back}) for p in table.players]
        return table.model_copy(update={"players": tuple(players)})

    def setting(self, key: str) -> Any:
        """Returns a setting's value, or None if it has none."""
        with self._lock:
            return self._log.setting(key)

    def set_setting(self, key: str, value: object) -> None:
        """Stores a setting, whose value is anything that JSON can hold."""
        with self.changing():
            self._log.set_setting(key, value)

    @contextmanager
    def provided(self, check: Callable[[], None]) -> Iterator[None]:
        """Has `check` called under the lock, before this thread's first change in the block. It refuses by raising."""
        self._caller.check = check
        try:
            yield
        finally:
            self._caller.check = None

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Makes everything inside one change: all of it is stored, or none. May be nested."""
        with self._lock:
            if self._writing:
                yield
                return
            if check := getattr(self._caller, "check", None):
                check()
            before = self._game, dict(self._sheets), self._renames
            self._writing = True
            try:
                with self._log.transaction():
                    yield
                self.version += 1
                self._caller.check = None
            except BaseException:
                self._game, self._sheets, self._renames = before
                self._read_games = {}
                raise
            finally:
                self._writing = False

    def _append(self, key: str | None, event: Event, author: str) -> Entry:
        sheet = self.sheet_by_key(key) if key else None
        entry = self._log.append(self._game.id, key, event, author)
        if sheet:
            self._last_changes[sheet.key] = entry.id
            self._sheets[sheet.key] = Sheet(sheet.log.extended([entry]), sheet.number)
        else:
            self._game = self._game.extended([entry])
        return entry

    def _load_latest(self) -> None:
        game, created = next(iter(self._log.games().items()), ("", 0.0))
        self._game, self._sheets, self._renames = read_game(self._log, game, created), {}, self._renames_in(game)

    def _renames_in(self, game: str) -> list[Entry]:
        return _renames_among(self._log.entries(game, None))

    def _entries(self, game: str, key: str) -> list[Entry]:
        return with_current_names(self._log.entries(game, key), self._renames)


def read_game(log: EventLog, game: str, created: float) -> Game:
    """Returns a game as its entries leave it, under today's names."""
    entries = log.entries(game, None)
    return Game(game, created).extended(with_current_names(entries, _renames_among(entries)))


def _renames_among(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if isinstance(entry.event, events.PlayerRenamed)]
