"""Changes who sits where at the table, and with which deck."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from referee.rules.table import NewCenter, Player, Table


class _Redrawn(BaseModel):
    center: NewCenter


def edited(table: Table, **changes: Any) -> Table:
    """Returns the table with these changes. Unlike model_copy, it checks the result."""
    if "center" in changes and changes["center"] != table.center:
        _Redrawn(center=changes["center"])
    return Table.model_validate({**dict(table), **changes})


def with_player_changed(table: Table, name: str, /, **changes: Any) -> Table:
    """Returns the table with these changes to one player."""
    if "seat" in changes and changes["seat"] not in (p.seat for p in table.players if p.name == name):
        changes = {"nerts_pile_at": None, **changes}  # their cards go with them
    players = [Player.model_validate({**dict(p), **changes}) if p.name == name else p for p in table.players]
    return edited(table, players=players)


def evenly_seated(table: Table) -> Table:
    """Returns the table seated clockwise from the top of the picture, in its order. Partners sit side by side."""
    each = 2 if table.rules.teams else 1
    seats = [_on_the_edge(index / (each * len(table.players))) for index in range(each * len(table.players))]
    for index, player in enumerate(table.players):
        partner = seats[index * each + 1] if table.rules.teams else None
        table = with_player_changed(table, player.name, seat=seats[index * each], partner_seat=partner)
    return table


def with_players(table: Table, players: Iterable[Player], *, keep_seats: bool) -> Table:
    """Returns the table with these players. If seats were placed by hand, newcomers take the widest gap."""
    untouched = table == evenly_seated(table) and not keep_seats
    table = edited(table, players=list(players))
    return evenly_seated(table) if untouched else with_missing_seats(table)


def with_missing_seats(table: Table) -> Table:
    """Returns the table with a seat for everyone, and one for each partner exactly when teams are played."""
    for player in table.players:
        if player.seat is None:
            table = with_player_changed(table, player.name, seat=_widest_gap(table))
        if table.rules.teams != (player.partner_seat is not None):
            table = with_player_changed(
                table, player.name, partner_seat=_widest_gap(table) if table.rules.teams else None
            )
    return table


def decks_passed(table: Table) -> Table:
    """Returns the table with each deck passed to the next player clockwise."""
    order = _clockwise(table)
    return _handed_on(table, order, [*order[1:], *order[:1]], ["back"])


def seats_moved(table: Table) -> Table:
    """Returns the table with everyone one seat further clockwise, still with their own deck."""
    order = _clockwise(table)
    return _handed_on(table, [*order[1:], *order[:1]], order, ["seat", "partner_seat"])


def swapped(table: Table, first: str, second: str, fields: Sequence[str]) -> Table:
    """Returns the table with these fields exchanged between two players."""
    pair = [player for player in table.players if player.name in (first, second)]
    return _handed_on(table, pair, pair[::-1], fields)


def _handed_on(table: Table, givers: Sequence[Player], takers: Sequence[Player], fields: Sequence[str]) -> Table:
    for giver, taker in zip(givers, takers, strict=True):
        table = with_player_changed(table, taker.name, **{field: getattr(giver, field) for field in fields})
    return table


def _clockwise(table: Table) -> list[Player]:
    return sorted(table.players, key=lambda player: _turn_of(player.seat) if player.seat else 1.0)


def _turn_of(seat: tuple[float, float]) -> float:
    """Returns how far round the table a seat is: 0 at the top, a quarter at the right."""
    return math.atan2(seat[0] - 0.5, 0.5 - seat[1]) / math.tau % 1


def _on_the_edge(turn: float) -> tuple[float, float]:
    across, down = math.sin(turn * math.tau), -math.cos(turn * math.tau)
    reach = 2 * max(abs(across), abs(down))
    return abs(round(0.5 + across / reach, 3)), abs(round(0.5 + down / reach, 3))


def _widest_gap(table: Table) -> tuple[float, float]:
    turns = sorted(_turn_of(seat) for player in table.players for seat in player.seats)
    if not turns:
        return _on_the_edge(0)
    start, end = max(zip(turns, [*turns[1:], turns[0] + 1], strict=True), key=lambda gap: gap[1] - gap[0])
    return _on_the_edge((start + end) / 2)


def with_pile_sizes(table: Table, sizes: Mapping[str, int]) -> Table:
    """Returns the table with these players' Nerts piles at these sizes."""
    players = (p.model_copy(update={"nerts_pile": sizes.get(p.name, p.nerts_pile)}) for p in table.players)
    return table.model_copy(update={"players": tuple(players)})
