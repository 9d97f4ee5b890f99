"""Writes past games into the book, and takes the last import back."""

import secrets
from collections.abc import Iterable
from dataclasses import replace

from referee.game import events
from referee.game.round_log import RoundLog
from referee.game.sheet import Sheet
from referee.game.standings import Game
from referee.rules.house import MAX_PLAYERS, HouseRules
from referee.rules.scoring import score
from referee.rules.table import Player, Table
from referee.store.ledger import read_game
from referee.store.log import EventLog
from referee.store.regulars import Regulars
from referee.store.scorebook import Scorebook
from referee.store.spreadsheets.matching import FROM_A_SPREADSHEET, Addition
from referee.store.spreadsheets.past import IMPORTER, PastRound

# This setting holds the "games" that it began, the "people" that it brought, and each game's "first" entry from it.
_LAST_IMPORT = "last_import"
_DECIDING = events.TableSet | events.GameEnded  # once the host has said either, an import leaves the winner alone


def add(book: Scorebook, additions: list[Addition]) -> None:
    """Adds the new rounds and makes the corrections, as one change."""
    with book.changing():
        regulars, first = Regulars(book), dict[str, int]()
        regulars.meet([])  # stores those of an older folder first, so that they keep their colours
        with book.changing_history() as log:
            written = [_write(book, log, each, first) for each in additions if each.new or each.corrects]
        known = {regular.name for regular in regulars.all()}
        regulars.meet(written, names_only=True)
        if written:
            joined = {each.joins.id for each in additions if each.joins}
            games = [game for game in first if game not in joined]
            people = [regular.name for regular in regulars.all() if regular.name not in known]
            book.set_setting(_LAST_IMPORT, {"games": games, "people": people, "first": first})


def last_imported(book: Scorebook) -> dict[str, int]:
    """Returns the last import's first entry in each game that it changed and that is still here, by the game's id."""
    last, here = book.setting(_LAST_IMPORT) or {}, book.last_played()
    first = dict.fromkeys(last.get("games", ()), 0) | last.get("first", {})
    return {game: entry for game, entry in first.items() if game in here}


def take_back(book: Scorebook, author: str) -> list[str]:
    """Undoes the last import, and keeps whatever has been played since. Returns the keys of the rounds deleted."""
    with book.changing():
        last, deleted = book.setting(_LAST_IMPORT) or {}, []
        for game, first in last_imported(book).items():
            with book.changing_history() as log:
                played_since = _undo_since(book, log, game, first)
            if game in last["games"] and not played_since:
                deleted += book.delete_game(game, author)
        games = [game for game in book.games() if game.rounds or game.id == book.game.id]
        playing = {person.casefold() for game in games for name in game.totals for person in game.table.people(name)}
        for name in last.get("people", ()):
            if name.casefold() not in playing:
                Regulars(book).forget(name)
        book.set_setting(_LAST_IMPORT, None)
        return deleted


def _undo_since(book: Scorebook, log: EventLog, game: str, first: int) -> bool:
    """Undoes what was imported from that entry on. Returns whether the game holds play of its own."""

    def imported(entries: list[events.Entry]) -> list[events.Entry]:
        return [entry for entry in entries if entry.author == IMPORTER and entry.id >= first]

    own = [entry for entry in log.entries(game, None) if entry.author != IMPORTER]
    has_play = any(isinstance(entry.event, events.PointsAdjusted) for entry in own)
    for key in log.round_keys(game):
        entries = log.entries(game, key)
        if any(isinstance(entry.event, events.Accepted) for entry in imported(entries)):
            log.append(game, key, events.Struck(), IMPORTER)
            log.append(game, None, _scored(key, None), IMPORTER)
        elif any(isinstance(entry.event, events.CountsEntered) for entry in imported(entries)):
            _change_round(book, log, game, key, [events.Undone(entry=entry.id) for entry in imported(entries)])
        else:
            has_play |= not all(isinstance(entry.event, events.TableSet) for entry in entries)
    for entry in reversed(imported(log.entries(game, None))):
        is_change_of_rules = isinstance(entry.event, events.TableSet) and entry.id > first > 0
        if is_change_of_rules or isinstance(entry.event, events.GameEnded | events.PointsAdjusted):
            log.append(game, None, events.Undone(entry=entry.id), IMPORTER)
    return has_play


def _scored(key: str, result: events.Result | None) -> events.RoundScored:
    return events.RoundScored(key=key, result=result, version=events.SCORING_VERSION)


def _change_round(book: Scorebook, log: EventLog, game: str, key: str, said: Iterable[events.Event]) -> int:
    """Adds to a recorded round, and scores it again. Returns the id of the first entry."""
    first, *_ = [log.append(game, key, event, IMPORTER).id for event in said]
    result = Sheet(RoundLog(key).extended(book.history(game, key)), 0).result
    log.append(game, None, _scored(key, result), IMPORTER)
    return first


def _write(book: Scorebook, log: EventLog, addition: Addition, first: dict[str, int]) -> Game:
    """Writes one game, and notes the id of the first entry that this import made in it."""
    past, new_id = addition.game, f"{FROM_A_SPREADSHEET * (not addition.game.exported)}{secrets.token_hex(4)}"
    game = addition.joins.id if addition.joins else past.id or new_id

    def append(key: str | None, event: events.Event) -> events.Entry:
        entry = log.append(game, key, event, IMPORTER, past.at)
        first.setdefault(game, entry.id)
        return entry

    def table_of(names: Iterable[str], rules: HouseRules) -> events.TableSet:
        players = tuple(Player(name=name, partners=past.partners.get(name, ())) for name in names)
        return events.TableSet(table=Table(rules=rules, players=players))

    def adjust(after_round: int) -> None:
        for each in past.adjustments:
            if min(each.after_round, len(past.rounds)) == after_round:
                append(None, events.PointsAdjusted(player=each.player, points=each.points, label=each.label))

    table = table_of(past.names[-MAX_PLAYERS:], past.rules)
    if not addition.joins:
        log.add_past_game(game, past.at)
        open_key = f"{game}-{secrets.token_hex(4)}"
        for event in (table, events.PlayBegun(), events.RoundOpened(key=open_key)):
            append(None, event)
        append(open_key, table)
        adjust(0)
    for key, played in addition.corrects.items():
        holder, said = key.partition("-")[0], [table_of(played.names, past.rules), *_as_entered(played, past.rules)]
        first.setdefault(holder, _change_round(book, log, holder, key, said))
    for at in addition.new:
        key, played = f"{game}-{secrets.token_hex(6)}", past.rounds[at]
        rules = played.rules or past.rules
        said = [table_of(played.names, rules), *_as_entered(played, rules), events.Accepted()]
        sheet = Sheet(RoundLog(key).extended([append(key, event) for event in said]), at + 1)
        result = sheet.result and sheet.result.model_copy(update={"unsure": played.unsure})
        append(None, _scored(key, result))
        adjust(at + 1)
    written = read_game(log, game, past.at)
    by_host = [entry.event for entry in written.changes if entry.author != IMPORTER]
    if len(written.rounds) == len(past.rounds) and not any(isinstance(each, _DECIDING) for each in by_host):
        if written.table != table.table and written.id[0] == FROM_A_SPREADSHEET:
            written = written.extended([append(None, table)])
        is_won = set(written.winners) == set(past.winners) and (past.exported or written.won_in == len(past.rounds))
        if past.winners and set(past.winners) <= set(written.totals) and (past.totals_only or not is_won):
            append(
                None, events.GameEnded(winners=past.winners, by_lead=not past.exported, totals_only=past.totals_only)
            )
    return written


def _as_entered(played: PastRound, rules: HouseRules) -> list[events.Event]:
    """Returns the cards, where they give the score under these rules, and otherwise the score alone."""
    cards = {
        name: each
        for name, each in played.counts.items()
        if score(replace(each, work_fouls=0), rules) == played.scores[name]
    }
    counts = events.CountsEntered(
        center={name: each.center for name, each in cards.items()},
        left={name: each.left for name, each in cards.items() if not each.called},
        kings={name: each.kings for name, each in cards.items() if each.kings},
        fouls={name: each.fouls for name, each in cards.items() if each.fouls},
        called={name: name in played.callers for name in played.scores},
        out=dict.fromkeys(played.out, True),
        net={name: points for name, points in played.scores.items() if name not in cards},
    )
    false_calls = [events.FalseCallNoted(player=name) for name, each in cards.items() for _ in range(each.false_calls)]
    return [*false_calls, counts]
