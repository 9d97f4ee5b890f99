"""Set-up: players, seats and house rules. Every step is saved as it is taken."""

import re
from typing import Literal

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from referee.errors import RefereeError
from referee.game.checks import NotFound, check_players
from referee.rules import seating
from referee.rules.house import PRESETS
from referee.rules.table import Name, Player, Table
from referee.server.context import author, done, host_only, night, parse_body
from referee.server.rules_form import rules_from_form, settings_by_group
from referee.server.templating import live
from referee.store.table_file import format_table

blueprint = Blueprint("setup", __name__, url_prefix="/setup")

MIN_PLAYERS = 2
USUAL_CENTER = ((0.17, 0.17), (0.83, 0.17), (0.83, 0.83), (0.17, 0.83))


class PlayerChange(BaseModel):
    player: str
    name: Name | None = None
    nerts_pile: int | None = None


class Swap(BaseModel):
    first: str
    second: str
    what: Literal["seats", "decks"]


@blueprint.get("")
@host_only
@live
def players() -> ResponseReturnValue:
    return render_template("setup/players.html", game=night().book.game)


@blueprint.post("/players")
@host_only
def add_players() -> ResponseReturnValue:
    """Takes one name, or several with commas between."""
    names = [name for name in re.split(r"[,;\n]", request.form.get("name", "")) if name.strip()]
    if not names:
        raise RefereeError("type a name first")
    book = night().book

    def joined(table: Table) -> Table:
        # Someone who comes back gets their total back, however they spell themselves.
        known = {name.casefold(): name for name in book.game.totals}
        newcomers = [Player(name=known.get(Player(name=name).name.casefold(), name)) for name in names]
        if not table.players and not book.game.begun:
            table = seating.edited(table, center=USUAL_CENTER)
        return seating.with_players(table, [*table.players, *newcomers], keep_seats=book.game.begun)

    book.edit_table(joined, author())
    return done()


@blueprint.post("/players/change")
@host_only
def change_player() -> ResponseReturnValue:
    change, book = parse_body(PlayerChange), night().book
    renamed = change.name not in (None, change.player)
    if renamed:
        night().look_away()  # the camera's own report holds the old name
    with book.changing():
        check_players([change.player], book.game.table.names)
        book.set_table(
            seating.with_player_changed(book.game.table, change.player, nerts_pile=change.nerts_pile), author()
        )
        if renamed and change.name:
            book.rename(change.player, change.name, author())
    return done()


@blueprint.post("/players/remove")
@host_only
def remove_player() -> ResponseReturnValue:
    name, book = parse_body(PlayerChange).player, night().book

    def left(table: Table) -> Table:
        check_players([name], table.names)
        if book.game.begun and len(table.players) <= MIN_PLAYERS:
            raise RefereeError(f"a game needs {MIN_PLAYERS} players; add the newcomer first")
        return seating.with_players(table, (p for p in table.players if p.name != name), keep_seats=book.game.begun)

    book.edit_table(left, author())
    return done()


@blueprint.post("/pass-decks")
@host_only
def pass_decks() -> ResponseReturnValue:
    night().book.edit_table(seating.decks_passed, author())
    return done(message="Each deck went one seat clockwise.")


@blueprint.post("/move-seats")
@host_only
def move_seats() -> ResponseReturnValue:
    night().book.edit_table(seating.seats_moved, author())
    return done(message="Everyone moved one seat clockwise.")


@blueprint.post("/swap")
@host_only
def swap() -> ResponseReturnValue:
    asked = parse_body(Swap)
    check_players([asked.first, asked.second], night().book.game.table.names)
    fields = ["back"] if asked.what == "decks" else ["seat", "partner_seat"]
    night().book.edit_table(lambda table: seating.swapped(table, asked.first, asked.second, fields), author())
    return done(message=f"{asked.first} and {asked.second} swapped {asked.what}.")


@blueprint.get("/rules")
@host_only
@live
def rules() -> ResponseReturnValue:
    game = night().book.game
    return render_template("setup/rules.html", game=game, presets=PRESETS, groups=settings_by_group(game.table.rules))


@blueprint.post("/rules")
@host_only
def set_rules() -> ResponseReturnValue:
    preset, book = request.form.get("preset"), night().book
    if preset is not None and preset not in PRESETS:
        raise NotFound("there is no such preset")

    def ruled(table: Table) -> Table:
        if preset:
            return seating.edited(table, rules=PRESETS[preset].model_copy(update={"teams": table.rules.teams}))
        changed = seating.edited(table, rules=rules_from_form(request.form, table.rules))
        if changed.rules.teams == table.rules.teams:
            return changed
        return seating.with_missing_seats(changed) if book.game.begun else seating.evenly_seated(changed)

    book.edit_table(ruled, author())
    return done()


@blueprint.post("/rules/rescore")
@host_only
def rescore() -> ResponseReturnValue:
    night().book.edit_table(lambda table: table, author(), rescore_past=True)
    return done(message="Every round is now scored under these rules.")


@blueprint.post("/begin")
@host_only
def begin() -> ResponseReturnValue:
    if len(night().book.game.table.players) < MIN_PLAYERS:
        raise RefereeError(f"add at least {MIN_PLAYERS} players first")
    night().book.begin(author())
    return done(url_for("play.home"))


@blueprint.get("/table.toml")
@host_only
def table_file() -> ResponseReturnValue:
    book = night().book
    headers = {"Content-Type": "application/toml", "Content-Disposition": "attachment; filename=table.toml"}
    return format_table(book.playable(book.game.table)), headers
