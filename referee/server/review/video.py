"""Serves a round's clips, stills, thumbnails and problem report."""

import hashlib
import time

from flask import Blueprint, Response, request, send_file

from referee.capture.recording.clips import MAX_CLIP_S
from referee.errors import RefereeError
from referee.game.checks import NotFound
from referee.server.actions import shown_sheet
from referee.server.context import host_only, night, require_host
from referee.server.review import call, problem, query, tv

blueprint = Blueprint("video", __name__, url_prefix="/api/rounds/<int:number>")

_MAX_NOTE_LENGTH = 2000


@blueprint.get("/clip")
def clip(number: int) -> Response:
    """Returns a stretch of video. It is cut for every request, which is quick and leaves no copy to delete."""
    key = shown_sheet(number).key
    if "sound" in request.args and not tv.is_playing_sound(key):
        require_host("hear the call")
    sound = night().videos.call_sound(key) if "sound" in request.args else None
    start, end = query.seconds("start"), query.seconds("end")
    if end <= start:
        raise RefereeError("end must be after start")
    # "From here to the end" is a fair thing to ask for.
    end = min(end, max((span[1] for span in night().videos.video_of(key, until=end).spans()), default=start))
    if end - start > MAX_CLIP_S:
        raise RefereeError(f"a replay can be at most {MAX_CLIP_S:.0f} s long")
    cut = night().videos.clip(key, start, end)
    if not cut:
        raise NotFound(f"round {number} has no video at {start:g} s")
    file = problem.spool()  # the response closes it
    try:
        if sound:
            with problem.spool() as silent:
                cut.write(silent)
                call.write_with_sound(file, silent, sound, cut.times[0], cut.times[-1])
        else:
            cut.write(file)
    except OSError:
        file.close()
        raise RefereeError("there is no room on the disk for so long a replay; ask for a shorter one") from None
    size = file.seek(0, 2)
    file.seek(0)
    name = f"nerts-round-{number}-at-{start:.0f}s.mp4"
    response = send_file(file, "video/mp4", "download" in request.args, name, conditional=False)
    response.content_length = size
    response.set_etag(hashlib.sha256(f"{key} {cut.times[0]} {cut.times[-1]} {size}".encode()).hexdigest())
    response.accept_ranges = "bytes"
    response.make_conditional(request, accept_ranges=True, complete_length=size)
    return response


@blueprint.get("/still")
def still(number: int) -> Response:
    """Returns one frame, or a close-up of a place in it."""
    return _picture(night().videos.still(shown_sheet(number).key, query.seconds("t"), query.place()))


@blueprint.get("/thumbnail")
def thumbnail(number: int) -> Response:
    """Returns a close-up of a card, once the hand has left it."""
    place = query.place() or (0.5, 0.5)
    return _picture(night().videos.thumbnail(shown_sheet(number).key, query.seconds("t"), place))


@blueprint.get("/problem-report")
@host_only
def problem_report(number: int) -> Response:
    """Returns the zip that shows what the referee made of a round."""
    book, note = night().book, request.args.get("note", "")[:_MAX_NOTE_LENGTH]
    sheet, file = shown_sheet(number), problem.spool()
    try:
        problem.write_report(
            file, sheet, night().videos, book.folder, note, with_sound=request.args.get("sound") == "on"
        )
    except OSError as error:
        file.close()
        raise RefereeError(f"the problem report can't be written ({error.strerror})") from None
    file.seek(0)
    name = f"nerts-problem-{time.strftime('%Y-%m-%d-%H%M%S')}-round-{sheet.number}.zip"
    return send_file(file, "application/zip", as_attachment=True, download_name=name)


def _picture(jpeg: bytes | None) -> Response:
    if jpeg is None:
        raise NotFound("there is no picture of that moment")
    response = Response(jpeg, mimetype="image/jpeg")
    response.add_etag()
    response.make_conditional(request)
    return response
