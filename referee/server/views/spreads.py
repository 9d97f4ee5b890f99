"""Handles the count of backs: photos of spreads, their pictures, and corrections card by card."""

from functools import lru_cache

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from referee.arrays import Image
from referee.capture.photos import decode_photo, encode_jpeg, load_photo
from referee.errors import RefereeError
from referee.game import events
from referee.game.checks import Conflict, NotFound
from referee.game.sheet import Sheet
from referee.game.stored import StoredSpread, StoredTally
from referee.scoring.corrections import Fix, corrected
from referee.scoring.evidence import Shown
from referee.server import drawing
from referee.server.context import author, done, host_only, night, parse_body
from referee.server.uploads import MAX_PHOTOS_AT_ONCE, accepts
from referee.server.views.rounds import editable_sheet, whole_number
from referee.store.folder import keep

blueprint = Blueprint("spreads", __name__, url_prefix="/rounds/<int:number>")

_CROP_WIDTH = 1200
_load_photo = lru_cache(1)(load_photo)  # a page asks for all of one photo's spreads together


class SpreadFix(BaseModel):
    """Describes one correction to a spread. `cards` is how many the page showed in it."""

    photo: str | None = None
    cards: int  # how many the person saw, to notice a recount under their finger
    action: Fix
    card: int = 0
    player: str | None = None
    value: str | None = None  # how many cards a stack holds


@blueprint.post("/photos")
@accepts()
def count_photos(number: int) -> ResponseReturnValue:
    """Counts each uploaded photo by itself. With `spread` and `of_photo`, they take that spread's place."""
    sheet = editable_sheet(number)
    if lacking := [player.name for player in sheet.table.players if player.back is None]:
        raise RefereeError(f"show the referee every deck first, under Settings: {', '.join(lacking)} has none")
    files = [file for file in request.files.getlist("photo") if file.filename]
    if not 1 <= len(files) <= MAX_PHOTOS_AT_ONCE:
        raise RefereeError(f"choose between 1 and {MAX_PHOTOS_AT_ONCE} photos")
    found, refusals, replaces = 0, [], None
    if (spread_id := request.form.get("spread", type=int)) is not None:
        replaces = _find(sheet, request.form.get("of_photo") or None, spread_id).photo, spread_id
    for file in files:
        name = str(file.filename)[-80:]
        try:
            found += _add_photo(sheet, name, decode_photo(file.read(), name), replaces)
        except RefereeError as error:
            refusals.append(str(error).removesuffix(".") if name in str(error) else f"{name}: {error}")
    if not found:
        raise RefereeError("; ".join(refusals))
    return done(message=" ".join([f"{found} cards found.", *(f"Left out: {why}." for why in refusals)]))


def _add_photo(sheet: Sheet, name: str, image: Image, replaces: tuple[str | None, int] | None) -> int:
    """Returns how many backs it shows."""
    book = night().book
    seen = night().photo_reader.count(book.playable(sheet.table), image)
    if seen.flaw or not seen.spreads:
        raise RefereeError(seen.complaint(name) or f"no face-down cards were found in {name}")
    tally = StoredTally(spreads=tuple(map(StoredSpread.of, seen.spreads)))
    photo = keep(book.folder.photos(sheet.key), encode_jpeg(image, 90), ".jpg")
    with book.changing():
        # Counting takes seconds, in which the round may have been accepted or the decks handed on.
        now = editable_sheet(book.sheet(sheet.key).number)
        if now.key != sheet.key or now.table.players != sheet.table.players:
            raise Conflict("the round changed while it was being counted; send it again")
        book.record(sheet.key, events.PhotoCounted(photo=photo.name, tally=tally, replaces=replaces), author())
    return sum(len(spread.cards) for spread in seen.spreads)


@blueprint.post("/photos/differ")
@host_only
def photos_differ(number: int) -> ResponseReturnValue:
    """Records that two photos which look alike show different cards."""
    night().book.record(number, parse_body(events.PhotosDiffer), author())
    return done()


@blueprint.post("/spreads/<int:spread_id>")
@host_only
def correct(number: int, spread_id: int) -> ResponseReturnValue:
    """Applies one correction to a spread, unless the spread has changed since the page showed it."""
    fix, book = parse_body(SpreadFix), night().book
    with book.changing():
        counted = _find(book.sheet(number), fix.photo, spread_id)
        if fix.cards != len(counted.spread.cards):
            raise Conflict("that spread has just been counted again; have another look")
        place_or_height = (whole_number(fix.value) or 0) if fix.action == "stack" else fix.card
        after = corrected(counted, fix.action, place_or_height, fix.player)
        event = events.SpreadCorrected(photo=fix.photo, spread=StoredSpread.of(after.spread), confirmed=after.confirmed)
        book.record(number, event, author())
    return done()


@blueprint.get("/spreads/<int:spread_id>.jpg")
def picture(number: int, spread_id: int) -> ResponseReturnValue:
    """Returns the crop that a spread's outlines are drawn on, or plain felt if the video is gone."""
    sheet = night().book.sheet(number)
    counted = _find(sheet, request.args.get("photo") or None, spread_id)
    left, top, width, height = drawing.around(counted.spread)
    image = _whole_picture(sheet, counted)
    if image is None:
        blank = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * 1920:.0f}" height="{height * 1080:.0f}"/>'
        return Response(blank, mimetype="image/svg+xml")
    rows, columns = image.shape[:2]
    y0, x0 = int(top * rows), int(left * columns)
    crop = image[y0 : y0 + max(1, round(height * rows)), x0 : x0 + max(1, round(width * columns))]
    step = max(1, max(crop.shape) // _CROP_WIDTH)
    return Response(
        encode_jpeg(crop[::step, ::step]), mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"}
    )


def _find(sheet: Sheet, photo: str | None, spread_id: int) -> Shown:
    for counted in (used.shown for used in sheet.outcome.spreads):
        if (counted.photo, counted.spread.id) == (photo, spread_id):
            return counted
    raise NotFound(f"round {sheet.number} has no such spread")


def _whole_picture(sheet: Sheet, counted: Shown) -> Image | None:
    if counted.photo:
        path = night().book.folder.photos(sheet.key) / counted.photo
        return _load_photo(path) if path.exists() else None
    still = night().videos.still(sheet.key, counted.spread.t)
    return decode_photo(still, "the video") if still else None
