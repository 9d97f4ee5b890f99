import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from referee.capture import photos
from referee.capture.photos import decode_photo, load_photo
from referee.errors import BadFile
from tests.capture.media import RED, number_of, picture


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        ("JPEG", "RGB"),
        ("JPEG", "CMYK"),
        ("PNG", "RGBA"),
        ("PNG", "P"),
        ("WEBP", "RGB"),
        ("BMP", "RGB"),
        ("TIFF", "RGB"),
    ],
)
def test_every_kind_of_photo_gives_the_same_picture(tmp_path, kind, mode):
    path = tmp_path / "Zoë's photo.dat"
    path.write_bytes(saved(Image.fromarray(picture(37)).convert(mode, palette=Image.Palette.ADAPTIVE), kind))
    image = load_photo(path)
    assert number_of(image) == 37
    assert np.allclose(image[20, 20], RED, atol=6)


def test_heic():
    image = load_photo(Path(__file__).with_name("numbered.heic"))
    assert (image.shape, number_of(image)) == ((180, 320, 3), 37)
    assert np.allclose(image[20, 20], RED, atol=10)


def test_a_sideways_photo_comes_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    image = decode_photo(saved(Image.fromarray(np.rot90(picture(37))), "JPEG", exif=exif), "a.jpg")
    assert (image.shape, number_of(image)) == ((180, 320, 3), 37)


def test_sixteen_bit_gray_is_not_clipped_to_white():
    image = decode_photo(saved(Image.fromarray(np.full((8, 8), 0x8000, np.uint16)), "PNG"), "a.png")
    assert image[0, 0].tolist() == [128, 128, 128]


def test_a_huge_photo_is_shrunk():
    image = decode_photo(saved(Image.fromarray(picture(37)).resize((8064, 1000)), "JPEG"), "a.jpg")
    assert (image.shape, number_of(image)) == ((500, 4032, 3), 37)


def png_claiming(width, height):
    small = saved(Image.new("RGB", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"just some words", "not a picture"),
        (saved(Image.fromarray(picture(1)), "JPEG")[:1500], "cut off"),
        (saved(Image.fromarray(picture(1)), "PNG")[:300], "cut off"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "picture"),
        (png_claiming(12_000, 12_000), "megapixels"),
        (png_claiming(60_000, 60_000), "megapixels"),
    ],
    ids=["empty", "text", "cut JPEG", "cut PNG", "cut HEIC", "large", "enormous"],
)
def test_a_bad_photo_is_named_with_its_cause(data, cause):
    with pytest.raises(BadFile, match=f"^bad.jpg: .*{cause}"):
        decode_photo(data, "bad.jpg")


def test_too_many_bytes_are_refused_unread(monkeypatch):
    monkeypatch.setattr(photos, "MAX_PHOTO_BYTES", 10)
    with pytest.raises(BadFile, match="over the limit"):
        decode_photo(b"x" * 11, "big.jpg")


def test_a_huge_transparent_picture_is_never_copied_whole(tmp_path, monkeypatch):
    huge = Image.new("RGBA", (8200, 1000), (0, 0, 0, 0))
    huge.paste((*RED, 255), (0, 0, 8200, 500))
    huge.save(tmp_path / "huge.png", compress_level=1)
    made, make = [], Image.Image._new
    monkeypatch.setattr(Image.Image, "_new", lambda self, core: made.append(core.size) or make(self, core))
    photo = load_photo(tmp_path / "huge.png")
    assert (photo.shape, tuple(photo[10, 10]), tuple(photo[-10, -10])) == ((500, 4096, 3), RED, (128, 128, 128))
    assert max(width * height for width, height in made) <= 8200 * 1000 / 4


def test_a_name_with_a_null_character_is_no_file():
    with pytest.raises(BadFile, match="no such file"):
        load_photo(Path("back\0.jpg"))
