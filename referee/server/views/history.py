"""Serves the group's history: its regulars, the import of old score sheets, and the backup."""

import secrets
import shutil
import tempfile
import time
from pathlib import Path
from typing import Annotated

from flask import Blueprint, g, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field

from referee.errors import BadFile, RefereeError
from referee.game.checks import NotFound
from referee.game.statistics import careers
from referee.rules.scoring import plural
from referee.rules.table import Name
from referee.server.actions import Stale
from referee.server.context import author, done, host_only, laptop_only, night, parse_body
from referee.server.templating import live_between_plays
from referee.server.uploads import accepts
from referee.server.views import settings
from referee.store.backup import MAX_BACKUP_BYTES, write_backup
from referee.store.people import rename_person
from referee.store.regulars import COLOUR_COUNT, Regulars
from referee.store.spreadsheets.adding import last_imported, take_back
from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.importing import import_file

blueprint = Blueprint("history", __name__)
blueprint.register_blueprint(settings.blueprint)


class RegularChange(BaseModel):
    """Holds the changes that were asked for to one regular."""

    player: str
    name: Name | None = None
    colour: Annotated[int, Field(ge=0, lt=COLOUR_COUNT)] | None = None
    retired: bool | None = None


class Merge(BaseModel):
    """Names two regulars who are one person."""

    player: str
    into: str


@blueprint.get("/games/players")
@host_only
@live_between_plays
def regulars() -> ResponseReturnValue:
    """Lists the regulars, with how many rounds each has played."""
    book = night().book
    everyone = sorted(Regulars(book).all(), key=lambda regular: regular.name.casefold())
    g.colours = {regular.name: regular.colour for regular in everyone}
    rounds = {career.name: career.rounds for career in careers(book.games(), g.colours)}
    return render_template("regulars.html", regulars=everyone, rounds=rounds)


@blueprint.post("/games/players/change")
@host_only
def change_regular() -> ResponseReturnValue:
    """Renames a regular, changes their colour, or hides them."""
    change, book = parse_body(RegularChange), night().book
    known = Regulars(book)
    regular = known.require(change.player)
    if change.name and change.name != regular.name:
        if (other := known.find(change.name)) and other != regular:
            raise RefereeError(
                f"there is already a {other.name}; if they are one person, use “One person under two names?” below"
            )
        night().look_away()  # the camera's own report holds the old name
        rename_person(book, regular.name, change.name, author())
        return done(message=f"{regular.name} is now {change.name}, in every game.")
    with book.changing():
        known.change(regular.name, **change.model_dump(include={"colour", "retired"}, exclude_none=True))
    return done()


@blueprint.post("/games/players/merge")
@host_only
def merge() -> ResponseReturnValue:
    """Gives all of one regular's games to another."""
    asked, book = parse_body(Merge), night().book
    old, new = (Regulars(book).require(name).name for name in (asked.player, asked.into))
    if old == new:
        raise RefereeError("choose two different names")
    night().look_away()
    rename_person(book, old, new, author())
    return done(message=f"{old}’s games are now {new}’s.")


@blueprint.get("/games/backup.zip")
@host_only
def backup() -> ResponseReturnValue:
    """Returns a backup of everything but the video, as a download."""
    book = night().book
    file = tempfile.TemporaryFile(dir=book.folder.root)  # noqa: SIM115 - the response closes it
    write_backup(book, file)
    file.seek(0)
    return send_file(file, "application/zip", True, time.strftime("nerts-backup-%Y-%m-%d.zip"))


@blueprint.get("/import")
@laptop_only
def choose_sheet() -> ResponseReturnValue:
    """Shows the page on which a file of old scores is chosen."""
    return render_template("import.html", name=None, imported=last_imported(night().book), first=_last_import())


@blueprint.post("/import")
@accepts(MAX_BACKUP_BYTES, guests=False)
@laptop_only
def upload_sheet() -> ResponseReturnValue:
    """Keeps the file, in place of the last, until it has been looked over."""
    file = request.files.get("sheet")
    if not (file and file.filename):
        raise RefereeError("choose a file first")
    path = night().book.folder.importing / secrets.token_hex(8)
    shutil.rmtree(path.parent, ignore_errors=True)
    path.parent.mkdir()
    file.save(path)
    return done(url_for(".preview", upload=path.name, name=file.filename[-100:]))


@blueprint.post("/import/take-back")
@laptop_only
def take_import_back() -> ResponseReturnValue:
    """Removes what the last import added."""
    book = night().book
    with book.changing():
        if _last_import() != request.form.get("first"):
            raise Stale("that import has been taken back already, or another has been made since", "/import")
        keys = take_back(book, author())
    night().delete_rounds(keys)
    return done(url_for("games.index"), message="Took back the last import.")


@blueprint.get("/import/<upload>")
@laptop_only
def preview(upload: str) -> ResponseReturnValue:
    """Shows how the file is read. The address holds what has been changed, so Back takes a change back."""
    reading, found, problem = _reading(), None, None
    try:
        found = import_file(night().book, _uploaded(upload), reading, add=False, name=_name())
    except BadFile as error:
        problem = error.cause
    return render_template("import.html", name=_name(), reading=reading, found=found, problem=problem)


@blueprint.post("/import/<upload>")
@laptop_only
def add_sheet(upload: str) -> ResponseReturnValue:
    """Adds the games in an uploaded file, read with the choices that the page sent."""
    book, reading = night().book, _reading()
    with book.unchanging():  # so that of two taps, the second finds the file gone
        found = import_file(book, _uploaded(upload), reading, add=True, name=_name())
        if reading.question:
            raise Stale(f"there is a question first: {reading.question.question}", request.full_path)
        shutil.rmtree(book.folder.importing, ignore_errors=True)
    corrected = f", and corrected {found.corrected}" * bool(found.corrected)
    return done(url_for("games.index"), message=f"Added {plural(found.new_rounds, found.unit)}{corrected}.")


def _uploaded(upload: str) -> Path:
    path = night().book.folder.importing / upload
    if not (upload.isalnum() and upload.isascii() and len(upload) < 40 and path.is_file()):
        raise NotFound("that file has been added already, or another has been chosen since")
    return path


def _last_import() -> str:
    """Returns a word that differs from one import to the next."""
    return next((f"{game}_{entry}" for game, entry in last_imported(night().book).items()), "none")


def _name() -> str:
    return request.args.get("name") or "the sheet"


def _reading() -> ImportChoices:
    return ImportChoices({key.casefold(): value for key, value in request.args.items()})
