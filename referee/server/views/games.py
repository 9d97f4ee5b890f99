"""The score sheet, past games, statistics and exports."""

import json
import time

from flask import Blueprint, Response, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.game.statistics import careers
from referee.server.context import author, done, host_only, night
from referee.server.export import game_csv, game_json
from referee.server.templating import live

blueprint = Blueprint("games", __name__)

_LATEST_ROUNDS = 30  # a longer sheet is shown whole only when asked, so that a long game stays quick


@blueprint.get("/scores")
@live
def scores() -> ResponseReturnValue:
    book = night().book
    game = book.game
    struck = [book.sheet_by_key(key) for key in game.struck_keys[-3:]]
    shown = game.rounds if "all" in request.args else game.rounds[-_LATEST_ROUNDS:]
    return render_template("scores.html", game=game, rounds=shown, struck=struck, current=True)


@blueprint.get("/games")
def index() -> ResponseReturnValue:
    current = night().book.game
    games = [game for game in night().book.games() if game.begun]
    return render_template("games.html", game=current, games=games, careers=careers(games))


@blueprint.get("/games/<game_id>")
def past(game_id: str) -> ResponseReturnValue:
    g.game = night().book.game_by_id(game_id)
    return render_template("scores.html", game=g.game, rounds=g.game.rounds, struck=[], current=False)


@blueprint.get("/games/<game_id>/export.<any(csv, json):form>")
def export(game_id: str, form: str) -> ResponseReturnValue:
    game = night().book.game_by_id(game_id)
    name = time.strftime(f"nerts-%Y-%m-%d-%H%M.{form}", time.localtime(game.created))
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    if form == "csv":
        return Response(game_csv(game), mimetype="text/csv", headers=headers)
    return Response(json.dumps(game_json(game), indent=2), mimetype="application/json", headers=headers)


@blueprint.post("/games")
@host_only
def new() -> ResponseReturnValue:
    """Always starts from the last table. With `same`, set-up is skipped."""
    book = night().book
    with book.changing():
        discarded = book.new_game(book.game.table, author())
        if "same" in request.form and book.game.table.players:
            book.begin(author())
    _delete_video(discarded)
    return done(url_for("play.home"))


@blueprint.post("/games/<game_id>/reopen")
@host_only
def reopen(game_id: str) -> ResponseReturnValue:
    night().book.reopen(game_id)
    return done(url_for("games.scores"))


@blueprint.post("/games/<game_id>/delete")
@host_only
def delete(game_id: str) -> ResponseReturnValue:
    _delete_video(night().book.delete_game(game_id, author()))
    return done(url_for("games.index"))


def _delete_video(round_keys: list[str]) -> None:
    night().sync()  # first, so that nothing is still being recorded under these keys
    for key in round_keys:
        night().videos.delete(key)
