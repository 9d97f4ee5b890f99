"""Works out what a round's score rests on outside the round: the piles dealt, and how often watching was right."""

import zlib
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from referee.game.events import Circumstances
from referee.game.standings import Game
from referee.rules.table import Table

_NIGHT_ENDS = timedelta(hours=6)  # a game after midnight belongs to the evening before


def evening_of(at: float) -> date:
    """Returns the day of the evening that a time, in seconds since 1970, belongs to."""
    return (datetime.fromtimestamp(at) - _NIGHT_ENDS).date()


def set_up_mark(table: Table, camera: str) -> str:
    """Returns a hash of the camera, the center, the seats and the decks, or "" if there is no camera."""
    seats = sorted(seat for player in table.players for seat in player.seats)
    decks = sorted(str(player.back) for player in table.players)
    described = ascii((camera, table.rules.game, table.center, seats, decks))
    return f"{zlib.crc32(described.encode()):08x}" if camera else ""


def circumstances_of(game: Game, table: Table, set_up: str, games: Iterable[Game]) -> Circumstances:
    """Returns the circumstances of a game's next round. `games` go oldest first, and some may share its set-up."""
    results = [played.result for each in games for played in each.rounds if played.result.set_up == set_up]
    changing = table.rules.piles_change
    return Circumstances(
        set_up=set_up,
        history=tuple(result.watching_right for result in results if result.watching_right is not None),
        dealt=game.pile_sizes(game.open_number, table) if changing else {},
        deal_known=not (changing and game.unsettled),
    )
