"""Decodes photos as people bring them: sideways, HEIC, 16-bit, transparent or huge."""

import io
import warnings
from contextlib import suppress
from pathlib import Path
from typing import IO

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, ImageOps, UnidentifiedImageError
from PIL import Image as Pillow

from referee.arrays import Image
from referee.errors import BadFile, require_file

MAX_PHOTO_BYTES = 100_000_000
MAX_PHOTO_PIXELS = 120_000_000
LONGEST_SIDE = 4096  # enough for any table; a 48-megapixel photo is shrunk to this as it is decoded

_BAND_PIXELS = 1_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "AVIF", "PPM", "HEIF")
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError)  # what Pillow's decoders raise
_PLAIN_INFO = {"APP0", "jfif", "jfif_version", "jfif_unit", "jfif_density", "dpi", "gamma", "srgb", "transparency"}

pillow_heif.register_heif_opener()


def load_photo(path: Path) -> Image:
    """Returns the upright picture in RGB, at most `LONGEST_SIDE` pixels long."""
    _check_bytes(require_file(path), path)
    with path.open("rb") as file:
        return _decode(file, path)


def decode_photo(data: bytes, name: str) -> Image:
    """Returns an uploaded photo as `load_photo` would. `name` is only for error messages."""
    if not data:
        raise BadFile(name, "the file is empty")
    _check_bytes(len(data), name)
    return _decode(io.BytesIO(data), name)


def without_metadata(data: bytes, name: Path | str) -> bytes:
    """Returns a photo that holds nothing but its picture. One with a camera's notes is encoded afresh, upright."""
    with suppress(*_DAMAGE, Pillow.DecompressionBombError):  # decoding it will say what is wrong
        photo = _open(io.BytesIO(data))
        if photo.format == "PNG":
            photo.load()  # its notes may follow its pixels
        segments = {marker for marker, _ in getattr(photo, "applist", ())}
        if photo.format in ("JPEG", "PNG") and photo.info.keys() | segments <= _PLAIN_INFO:
            return data
    return encode_jpeg(decode_photo(data, str(name)), 95)


def encode_jpeg(image: Image, quality: int = 85) -> bytes:
    """Returns an RGB image as the bytes of a JPEG file."""
    _, encoded = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, quality))
    return encoded.tobytes()


def _check_bytes(size: int, name: Path | str) -> None:
    if size > MAX_PHOTO_BYTES:
        raise BadFile(name, f"{size / 1e6:.0f} MB is over the limit of {MAX_PHOTO_BYTES / 1e6:.0f} MB for a photo")


def _decode(file: IO[bytes], name: Path | str) -> Image:
    too_large = BadFile(name, f"the picture is over the limit of {MAX_PHOTO_PIXELS // 1_000_000} megapixels")
    try:
        photo = _open(file)
        if photo.width * photo.height > MAX_PHOTO_PIXELS:
            raise too_large
        scale = min(1.0, LONGEST_SIDE / max(photo.size))
        # A JPEG decodes at half size in a quarter of the time and memory. Allow it to land a little under the limit.
        photo.draft(None, (int(photo.width * scale * 0.95) or 1, int(photo.height * scale * 0.95) or 1))
        photo.load()
        orientation = photo.getexif().get(ExifTags.Base.Orientation, 1)
        photo = _reduced_rgb(photo)
        photo.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        photo.getexif()[ExifTags.Base.Orientation] = orientation
        ImageOps.exif_transpose(photo, in_place=True)
        return np.array(photo)
    except UnidentifiedImageError:
        raise BadFile(name, "not a picture that can be read (JPEG, PNG, HEIC, WebP, AVIF, TIFF or BMP)") from None
    except Pillow.DecompressionBombError:
        raise too_large from None
    except _DAMAGE as error:
        raise BadFile(name, f"the picture is cut off or damaged ({error})") from None


def _open(file: IO[bytes]) -> Pillow.Image:
    with warnings.catch_warnings(action="ignore"):  # of odd EXIF, and of sizes under our own limit
        return Pillow.open(file, formats=_FORMATS)


def _reduced_rgb(photo: Pillow.Image) -> Pillow.Image:
    """Returns the photo reduced and in RGB. It works a band at a time, so a huge one is never in memory twice."""
    factor = max(1, max(photo.size) // LONGEST_SIDE)
    reduced = Pillow.new("RGB", (-(-photo.width // factor), -(-photo.height // factor)))
    rows = max(1, _BAND_PIXELS // (photo.width * factor)) * factor
    for top in range(0, photo.height, rows):
        band = photo.crop((0, top, photo.width, min(top + rows, photo.height)))
        reduced.paste(_plain_rgb(band).reduce(factor), (0, top // factor))
    photo.close()
    return reduced


def _plain_rgb(photo: Pillow.Image) -> Pillow.Image:
    if photo.mode.startswith("I"):  # 16-bit gray, which `convert` would clip to white
        photo = Pillow.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    if photo.has_transparency_data:
        # Mid-gray, so that a cut-out card keeps its edge whether it is white or dark.
        photo = Pillow.alpha_composite(Pillow.new("RGBA", photo.size, "gray"), photo.convert("RGBA"))
    return photo if photo.mode == "RGB" else photo.convert("RGB")
