"""The pages that stay open during play: the table, the tally, the TV and the help."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from referee.game.sheet import Sheet
from referee.server.context import is_host, night
from referee.server.templating import live

blueprint = Blueprint("play", __name__)


def sheet_page(template: str, sheet: Sheet) -> str:
    game = night().book.game
    dealt, camera = game.pile_sizes(sheet.number, sheet.table), night().station.status()
    return render_template(template, game=game, sheet=sheet, dealt=dealt, camera=camera)


@blueprint.get("/")
@live
def home() -> ResponseReturnValue:
    """Whichever view the moment calls for, so that the host never has to navigate."""
    book, camera = night().book, night().station.status().state
    game, sheet = book.game, book.sheet()
    if not game.begun:
        return redirect(url_for("setup.players" if is_host() else "phones.phone"))
    if game.winners:
        return render_template("won.html", game=game)
    if camera == "ended" and game.rounds and not sheet.plays and not sheet.record and night().demo:
        return sheet_page("tally.html", book.sheet(len(game.rounds)))
    watching = camera != "none" and sheet.phase != "counting"
    return sheet_page("table.html" if watching else "tally.html", sheet)


@blueprint.get("/table")
@live
def table() -> ResponseReturnValue:
    return sheet_page("table.html", night().book.sheet())


@blueprint.get("/tally")
@live
def tally() -> ResponseReturnValue:
    return sheet_page("tally.html", night().book.sheet())


@blueprint.get("/rounds/<int:number>")
@live
def round_page(number: int) -> ResponseReturnValue:
    return sheet_page("tally.html", night().book.sheet(number))


@blueprint.get("/tv")
@live
def tv() -> ResponseReturnValue:
    return sheet_page("tv.html", night().book.sheet())


@blueprint.get("/help")
def how_to_play() -> ResponseReturnValue:
    return sheet_page("help.html", night().book.sheet())
