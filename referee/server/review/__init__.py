"""Replays and rulings, and the recordings that they are made from."""

from flask import Blueprint

from referee.server.review import recordings, replay, video

blueprint = Blueprint("review", __name__)
for part in (replay, video, recordings):
    blueprint.register_blueprint(part.blueprint)
