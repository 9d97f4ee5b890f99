"""Does everything that can be done to a game. Each change is checked, and is on disk before its call returns."""

import secrets
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from referee.errors import BadFile, RefereeError, require_file
from referee.game import events
from referee.game.checks import Conflict, NotFound, check_event, check_players
from referee.game.circumstances import circumstances_of, evening_of, set_up_mark
from referee.game.decks import table_until_next_round
from referee.game.events import Entry, Event
from referee.game.observations import difference
from referee.game.older_rounds import with_recorded_numbers
from referee.game.renames import with_current_names
from referee.game.sheet import Sheet
from referee.rules.table import Table
from referee.store.folder import write_whole
from referee.store.ledger import Ledger
from referee.store.table_file import fingerprint, format_table
from referee.tracking.report import RoundReport

CAMERA, HOST = "Camera", "Host"

_CAMERA_IN_USE = "camera_in_use"  # a setting
_SET_ASIDE = "set_aside"  # a setting: by the id of an old game that is open, the game whose place it took


class Scorebook(Ledger):
    """Offers every change to a game, and keeps the rounds' results up to date with their events."""

    def _ensure_a_game(self) -> None:
        if not self._game.open_key:
            self.new_game(Table(), HOST)

    # Rounds

    def unfinished(self) -> list[Sheet]:
        """Returns the rounds that play has moved on from, and that still wait for somebody, earliest first."""
        with self._lock:
            return [self.sheet_by_key(played.key) for played in self._game.unfinished]

    def record(self, number: int | str, event: Event, author: str) -> int:
        """Adds what a person did to a round, and rescores the game. Returns the entry's id."""
        with self.changing():
            return self._record(self.sheet(number).key, event, author).id

    def undo(self, entry: int, author: str) -> None:
        """Undoes an entry of a round or of the game."""
        with self.changing():
            if key := self._log.round_of(self._game.id, entry):
                was_accepted = self.sheet_by_key(key).accepted
                self._record(key, events.Undone(entry=entry), author)
                if was_accepted and not self.sheet_by_key(key).accepted:
                    self._hold_again(key, entry, author)
            else:
                self._undo_in_game(entry, author)

    def _hold_again(self, key: str, recorded_in: int, author: str) -> None:
        """Opens a round again whose recording was undone or, if the game has gone on, leaves it unfinished."""
        game, following = self._game, self.sheet()
        gone_on = following.plays or following.record or any(each.id > recorded_in for each in game.changes)
        self._append(key, events.Held(), author)
        if gone_on or key != list(game.results)[-1]:
            self._score(key, events.Closed(), author)
        else:
            self._append(None, events.RoundOpened(key=key), author)

    def to_accept(self, number: int | str | None) -> Sheet:
        """Returns the round that is named, or else the earliest that is unfinished, which may be the open one."""
        with self._lock:
            game = self._game
            if isinstance(number, int) and not 1 <= number <= game.open_number:
                raise RefereeError(f"round {number} can't be saved: the next is round {game.open_number}")
            sheet = self.sheet(game.unfinished[0].key if number is None and game.unfinished else number)
            if sheet.accepted or sheet.struck:
                raise Conflict(f"round {sheet.number} is already saved")
            return sheet

    def accept(self, number: int | str | None, author: str, typed: events.CountsEntered | None = None) -> int:
        """Records a round, opens the next if need be, and returns its number. A second attempt is refused."""
        with self.changing():
            sheet = self.to_accept(number)
            if not sheet.table.players:
                raise RefereeError("there are no players yet; set up the game first")
            self.begin(author)
            if typed:
                self._record(sheet.key, typed, author)
            callers = (sheet.likely_caller,) if sheet.likely_caller and not typed else ()
            self._record(sheet.key, events.Accepted(callers=callers, by_itself=author == CAMERA), author)
            if sheet.key == self._game.open_key:
                self._open_round(author)
            return sheet.number

    def next_round(self, key: str, author: str, next_key: str | None = None) -> str:
        """Leaves this round unfinished, if it is still the open one, and opens the next. Returns the open key."""
        with self.changing():
            if key == self._game.open_key:
                self._record(key, events.Closed(), author)
                self._open_round(author, next_key)
            return self._game.open_key

    def observe(self, key: str, report: RoundReport) -> None:
        """Logs what is new in the camera's report of a round, unless that round has been accepted."""
        with self._lock:
            game, result = self._game, self._game.results.get(key)
            if key != game.open_key and (result is None or result.accepted):
                return
            if change := difference(self.sheet_by_key(key).log.camera, report):
                with self.changing():
                    self._score(key, change, CAMERA)
                self.camera_changes += self._game is game

    def note_camera(self, camera: str) -> None:
        """Notes which camera is in use. Trust in watching starts afresh with each camera, and each evening."""
        camera = f"{evening_of(time.time())} {camera}"
        with self._lock:
            if camera != self._log.setting(_CAMERA_IN_USE):
                with self.changing():
                    self._log.set_setting(_CAMERA_IN_USE, camera)
                    self._note_circumstances()

    def new_round_key(self) -> str:
        """Returns a key that no round has yet."""
        return f"{self.game.id}-{secrets.token_hex(4)}"

    def add_round(self, key: str, table: Table, report: RoundReport, author: str, at: float | None = None) -> int:
        """Adds a round that was refereed from a recording, and returns its number. Only what is sure scores at once.

        `at` is when it was recorded, in seconds since 1970. A game that begins with this round takes that date.
        """
        with self.changing():
            table = self.with_backs_kept(table)
            if not self._game.table.players:
                self.set_table(table, author)
            if self._game.table.players:
                self.begin(author)
            if at and not (self._game.results or self._game.dated):
                self._append(None, events.GameDated(at=at), author)
            self._append(key, events.TableSet(table=table), author)
            self._append(key, circumstances_of(self._game, table, "", ()), CAMERA)
            if change := difference(RoundReport(), report):
                self._append(key, change, CAMERA)
            self._record(key, events.Closed(), author)
            return len(self._game.rounds)

    # The table

    def set_table(self, table: Table, author: str, *, rescore_past: bool = False) -> None:
        """Changes the players, seats or rules from the open round on, and with `rescore_past` in recorded rounds too.

        Choosing another card game after a win begins a new game, so that the win stands.
        """
        with self.changing():
            if self._game.winners and table.rules.game != self._game.table.rules.game:
                self.new_game(table, author)
            if table != self._game.table:
                self._append(None, events.TableSet(table=table), author)
                self._set_open_table(table, author)
                self._note_circumstances()
            if rescore_past:
                self._rescore(author)
            self._save_table_file()

    def edit_table(self, edit: Callable[[Table], Table], author: str, *, rescore_past: bool = False) -> None:
        """Sets the table to what `edit` makes of the present one."""
        with self.changing():
            self.set_table(edit(self._game.table), author, rescore_past=rescore_past)

    def apply_table_now(self, key: str, author: str) -> None:
        """Applies to the open round a change of decks or players that was waiting for the next."""
        with self.changing():
            if key != self._game.open_key:
                raise Conflict("that round is over")
            if self.sheet().table != self._game.table:
                self._append(key, events.TableSet(table=self._game.table), author)

    def adopt(self, table: Table, author: str) -> None:
        """Takes up a table file. If it is the same as last time, changes made since in the browser stand."""
        table = self.with_backs_kept(table)
        with self.changing():
            if fingerprint(table) == self._log.setting("table_file") and self._game.table.players:
                return
            if self._game.rounds and table.players and not set(table.names) & set(self._game.totals):
                self.new_game(table, author)
            self.set_table(table, author)
            if table.players:
                self.begin(author)
            self._log.set_setting("table_file", fingerprint(table))

    # Games

    def begin(self, author: str) -> None:
        """Ends set-up, if it has not ended."""
        with self.changing():
            if not self._game.begun:
                self._append(None, events.PlayBegun(), author)

    def adjust(self, player: str, points: int, label: str, author: str) -> int:
        """Adds points to a total, outside any round. Returns the entry's id."""
        with self.changing():
            event = events.PointsAdjusted(player=player, points=points, label=" ".join(label.split()))
            check_players([event.player], self._game.totals)
            self.begin(author)
            return self._append(None, event, author).id

    def end_game(self, winners: Sequence[str], author: str) -> int:
        """Ends the game, and returns the entry's id. With nobody named, whoever leads wins.

        The open round is recorded first, if it is complete.
        """
        with self.changing():
            check_players(winners, self._game.totals)
            if self._game.ended:
                raise Conflict("the game has already been ended")
            if not self._game.table.players:
                raise RefereeError("there are no players yet; set up the game first")
            self.begin(author)
            if (sheet := self.sheet()).being_scored and sheet.is_complete:
                self.accept(sheet.key, author)
            waiting = [played.number for played in self._game.rounds if played.pending]
            waiting += [sheet.number] if self.sheet().being_scored else []
            if waiting and not winners:
                raise RefereeError(f"round {waiting[0]} is not finished, so finish it or name the winner")
            won = tuple(dict.fromkeys(winners or self._game.leaders))
            return self._append(None, events.GameEnded(winners=won, by_lead=not winners), author).id

    def new_game(self, table: Table, author: str) -> list[str]:
        """Starts a game. If nothing happened in the last it is deleted, and the keys of its rounds are returned."""
        with self.changing():
            discarded = []
            if self._game.open_key and not self._has_history():
                discarded = self._log.round_keys(self._game.id)
                self._log.delete_game(self._game.id)
            self._log.open_game(secrets.token_hex(4))
            self._load_latest()
            self._append(None, events.TableSet(table=table), author)
            self._open_round(author)
            return discarded

    def reopen(self, game: str) -> None:
        """Opens an old game, and remembers tonight's as `set_aside` until that is opened again or another begins."""
        with self.changing():
            tonight = self.set_aside or self._game.id
            self._log.open_game(self.game_by_id(game).id)
            self._log.set_setting(_SET_ASIDE, {} if game == tonight else {game: tonight})
            self._load_latest()

    @property
    def set_aside(self) -> str | None:
        """Returns the id of tonight's game, while an old one is open in its place."""
        with self._lock:
            tonight = (self._log.setting(_SET_ASIDE) or {}).get(self._game.id)
            return str(tonight) if tonight and tonight in self._log.games() else None

    def set_date(self, game: str, at: float, author: str) -> None:
        """Says when a game was played, in seconds since 1970."""
        with self.changing_history() as log:
            log.append(self.game_by_id(game).id, None, events.GameDated(at=at), author)

    def delete_game(self, game: str, author: str) -> list[str]:
        """Deletes a game, and returns its rounds' keys, whose video the caller deletes. The players stay seated."""
        with self.changing():
            keys = self._log.round_keys(self.game_by_id(game).id)
            if game == self._game.id and (tonight := self.set_aside):
                self.reopen(tonight)
            elif game == self._game.id:
                self.new_game(self._game.table, author)
            self._log.delete_game(game)
        for key in keys:
            shutil.rmtree(self.folder.photos(key), ignore_errors=True)
        return keys

    def _entries(self, game: str, key: str) -> list[Entry]:
        entries = super()._entries(game, key)
        if not any(isinstance(entry.event, events.Observed | events.PhotoCounted) for entry in entries):
            return entries
        return with_recorded_numbers(key, entries, with_current_names(self._log.entries(game, None), self._renames))

    def _has_history(self) -> bool:
        return bool(self._game.results or self._game.adjustments or self.sheet().plays or self.sheet().record)

    def _record(self, key: str, event: Event, author: str) -> Entry:
        before = self.sheet_by_key(key)
        trial = Sheet(before.log.extended([Entry(2**62, time.time(), author, event)]), before.number)
        check_event(event, before, trial, self._game.pile_sizes(before.number, before.table))
        return self._score(key, event, author)

    def _score(self, key: str, event: Event, author: str) -> Entry:
        """Appends an event, and the round's result if the event changes it. Newer code alone never changes one."""
        before = self.sheet_by_key(key).result
        entry = self._append(key, event, author)
        if (result := self.sheet_by_key(key).result) != before:
            self._append(None, events.RoundScored(key=key, result=result, version=events.SCORING_VERSION), author)
            self._note_circumstances()
        return entry

    def _set_open_table(self, table: Table, author: str) -> None:
        sheet = self.sheet()
        table = table_until_next_round(sheet.table, table, sheet.involved) if sheet.being_scored else table
        if table != sheet.table:
            self._append(sheet.key, events.TableSet(table=table), author)

    def _rescore(self, author: str) -> None:
        """Scores the past rounds again, the struck ones too, since they can be brought back."""
        rules, entries = self._game.table.rules, []
        for key in list(self._game.results):
            then = self.sheet_by_key(key).table
            if then.rules.game == rules.game and then.rules != rules:
                now = events.TableSet(table=then.model_copy(update={"rules": rules}))
                entries.append(self._score(key, now, author).id)
        if entries:
            self._append(None, events.Rescored(entries=tuple(entries)), author)

    def _undo_in_game(self, entry: int, author: str) -> None:
        before = self._game
        event = next((change.event for change in before.changes if change.id == entry), None)
        if event is None:
            raise NotFound("this game has no such change")
        if not any(line.id == entry and line.undoable for line in before.record):
            raise Conflict("that can't be undone, or already has been")
        self._append(None, events.Undone(entry=entry), author)
        if isinstance(event, events.Rescored):
            for rescoring in event.entries:
                if key := self._log.round_of(before.id, rescoring):
                    self._score(key, events.Undone(entry=rescoring), author)
        elif isinstance(event, events.TableSet):
            sheet = self.sheet()
            taken_up = sheet.table == before.table and sheet.log.table_entry > entry
            if taken_up:  # so the open round lets go of it at once
                self._append(before.open_key, events.TableSet(table=self._game.table), author)
            else:
                self._set_open_table(self._game.table, author)
            self._note_circumstances()
            self._save_table_file()

    def _open_round(self, author: str, key: str | None = None) -> None:
        key = key or self.new_round_key()
        self._append(None, events.RoundOpened(key=key), author)
        self._append(key, events.TableSet(table=self._game.table), author)
        self._note_circumstances()

    def _note_circumstances(self) -> None:
        """Writes into the open round whatever has changed outside it that bears on its score."""
        sheet = self.sheet()
        set_up = set_up_mark(sheet.table, self._log.setting(_CAMERA_IN_USE) or "")
        now = circumstances_of(self._game, sheet.table, set_up, reversed(self.games()) if set_up else ())
        if now != sheet.log.circumstances and not (sheet.over or sheet.key in self._game.results):
            self._append(sheet.key, now, CAMERA)

    def with_backs_kept(self, table: Table) -> Table:
        """Returns the table with its backs copied into the data folder, so that the originals may go."""
        players = []
        for player in table.players:
            if player.back:
                source = self.folder.root / player.back
                require_file(source)
                player = player.model_copy(
                    update={"back": self.folder.keep_back(source.read_bytes(), source.suffix.lower())}
                )
            players.append(player)
        return table.model_copy(update={"players": tuple(players)})

    def _save_table_file(self) -> None:
        with suppress(BadFile):  # a convenience for the command line; the log is the record
            write_whole(self.folder.table_file, format_table(self._game.table).encode())
