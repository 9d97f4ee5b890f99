"""The video page: how much is kept, the switch to record nothing, and recordings brought by upload."""

import threading
from dataclasses import asdict
from typing import Any

from flask import Blueprint, current_app, render_template, request
from pydantic import BaseModel, ConfigDict
from werkzeug import Response

from referee.errors import BadFile
from referee.server.context import author, done, host_only, night, parse_body
from referee.server.review.intake import MAX_UPLOAD_BYTES, Intake

blueprint = Blueprint("recordings", __name__)

_MAKING_INTAKE = threading.Lock()


class VideoChoice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    record: bool | None = None
    budget_gb: float | None = None


@blueprint.get("/recordings")
def page() -> str:
    videos = night().videos
    game = night().book.game
    keys = [*(played.key for played in game.rounds), game.open_key]
    recorded = [(number, videos.reel(key).spans()) for number, key in enumerate(keys, 1)]
    return render_template(
        "recordings.html",
        settings=videos.settings,
        used_gb=videos.used_bytes() / 1e9,
        trouble=videos.trouble,
        rounds=[(number, sum(end - start for start, end in spans)) for number, spans in recorded if spans],
        limit=MAX_UPLOAD_BYTES,
    )


@blueprint.post("/recordings/settings")
@host_only
def configure() -> Response:
    night().videos.configure(**parse_body(VideoChoice).model_dump(exclude_none=True))
    return done()


@blueprint.get("/api/camera")
def camera() -> dict[str, Any]:
    station = night().station
    return asdict(station.status()) | {"clock": station.now(), "phase": night().book.sheet().phase}


@blueprint.get("/api/recordings")
def progress() -> dict[str, Any]:
    return asdict(_intake().progress)


@blueprint.post("/api/recordings")
@host_only
def upload() -> tuple[dict[str, Any], int]:
    """The body is the file itself. ?name= is what to call it in messages."""
    name = request.args.get("name", "")[:120] or "the recording"
    size = request.content_length or 0
    if size > MAX_UPLOAD_BYTES:
        raise BadFile(name, f"{size / 1e9:.1f} GB is over the limit of {MAX_UPLOAD_BYTES / 1e9:.0f} GB for an upload")
    request.max_content_length = MAX_UPLOAD_BYTES
    _intake().take(request.stream, size, name, author())
    return progress(), 202


def _intake() -> Intake:
    with _MAKING_INTAKE:
        if "intake" not in current_app.extensions:
            current_app.extensions["intake"] = Intake(night().book, night().videos, night().station.make_referee)
        intake: Intake = current_app.extensions["intake"]
        return intake
