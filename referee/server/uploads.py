"""Photos sent from a browser."""

from collections.abc import Iterator

from flask import request

from referee.arrays import Image
from referee.capture.photos import MAX_PHOTO_BYTES, decode_photo
from referee.errors import RefereeError

MAX_PHOTOS_AT_ONCE = 12
MAX_UPLOAD_BYTES = 2 * MAX_PHOTO_BYTES


def uploaded_photos() -> Iterator[tuple[str, Image]]:
    """Each with its file's name. They are decoded one at a time, as they are asked for, since each can be huge."""
    request.max_content_length = MAX_UPLOAD_BYTES
    files = [file for file in request.files.getlist("photo") if file.filename]
    if not 1 <= len(files) <= MAX_PHOTOS_AT_ONCE:
        raise RefereeError(f"choose between 1 and {MAX_PHOTOS_AT_ONCE} photos")
    for file in files:
        name = str(file.filename)[-80:]
        yield name, decode_photo(file.read(), name)
