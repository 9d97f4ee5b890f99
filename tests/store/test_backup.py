"""A backup restores in any form, gives nothing private away, and leaves nothing behind when it fails."""

import errno
import io
import shutil
import sqlite3
import subprocess
import sys
import zipfile

import pytest
from PIL import ExifTags, Image

from referee.capture.photos import decode_photo
from referee.errors import BadFile
from referee.game.events import CountsEntered, Struck
from referee.rules.seating import with_player_changed
from referee.store import folder
from referee.store.backup import write_backup
from referee.store.log import WriteFailed
from referee.store.scorebook import Scorebook
from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.importing import import_file
from tests.game.builders import table_of
from tests.store.test_importing_again import play

STREET = "Mulberry Street"


def located_photo(form="JPEG"):
    """Returns a phone's photo, which lies on its side and says where it was taken."""
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSAreaInformation: STREET.encode()}
    Image.new("RGB", (60, 40), "red").save(file, form, exif=exif)
    assert STREET.encode() in file.getvalue()
    return file.getvalue()


def backup_of(book):
    write_backup(book, file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def played(book):
    book.adopt(table_of("Ann", "Bob"), "Host")
    back = book.folder.keep_back(located_photo(), ".jpg")
    book.edit_table(lambda table: with_player_changed(table, "Ann", back=back), "Host")
    play(book, Ann=1, Bob=10)
    return book


@pytest.fixture
def other(tmp_path):
    with Scorebook(tmp_path / "other") as opened:
        yield opened


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_a_photo_leaves_upright_and_without_its_position(book, form):
    back = book.folder.keep_back(located_photo(form), f".{form.lower()}")
    packed = zipfile.ZipFile(io.BytesIO(backup_of(book))).read(back.as_posix())
    assert (STREET.encode() in packed, decode_photo(packed, "back").shape) == (False, (60, 40, 3))


def test_a_damaged_picture_is_left_out_of_a_backup(played):
    damaged = located_photo("AVIF").replace(b"av01", b"xxxx")
    back = played.folder.keep_back(damaged, ".avif")
    names = zipfile.ZipFile(io.BytesIO(backup_of(played))).namelist()
    assert "games.sqlite" in names and back.as_posix() not in names


@pytest.mark.parametrize("form", ["zipped again", "folder", "database", "database alone"])
def test_a_backup_that_was_unpacked_restores(played, other, tmp_path, form):
    unpacked = tmp_path / "Downloads" / "nerts-backup"
    zipfile.ZipFile(io.BytesIO(backup_of(played))).extractall(unpacked)
    again = tmp_path / "again.zip"
    shutil.make_archive(str(again.with_suffix("")), "zip", unpacked.parent)
    with zipfile.ZipFile(again, "a") as archive:
        archive.writestr("__MACOSX/nerts-backup/._games.sqlite", b"Finder's notes")
    paths = {"zipped again": again, "folder": unpacked, "database": unpacked / "games.sqlite"}
    path = paths.get(form) or shutil.copy(unpacked / "games.sqlite", tmp_path / "upload")
    assert import_file(other, path, choices := ImportChoices(), add=True).new_rounds == 1
    assert other.game == played.game
    assert len(list(other.folder.backs.glob("*"))) == (form in paths) == (not choices.notes)


def test_a_newer_backup_brings_a_game_up_to_date_and_an_older_one_changes_nothing(played, other, bring_in):
    bring_in(older := backup_of(played), into=other)
    play(played, Ann=2, Bob=20)
    played.record(1, CountsEntered(net={"Ann": 5}), "Host")
    assert [bring_in(file, into=other).new_rounds for file in (backup_of(played), older)] == [1, 0]
    assert (other.game, other.sheet(1).record) == (played.game, played.sheet(1).record)


def test_a_game_that_went_on_in_both_places_keeps_the_rounds_of_both(played, other, bring_in):
    bring_in(backup_of(played), into=other)
    play(played, Ann=2, Bob=20)
    play(other, Ann=3, Bob=30)
    other.record(1, Struck(), "Host")
    assert [bring_in(backup_of(played), into=other).new_rounds for _ in range(2)] == [1, 0]
    assert other.game.totals == {"Ann": 5, "Bob": 50}


@pytest.mark.parametrize("by", ["this release", "an earlier one"])
def test_a_deleted_game_leaves_no_trace_in_the_database(tmp_path, monkeypatch, by):
    def as_most_builds_do(*args, connect=sqlite3.connect, **options):
        connection = connect(*args, **options)
        connection.execute("PRAGMA secure_delete = OFF")
        return connection

    monkeypatch.setattr(sqlite3, "connect", as_most_builds_do)
    with Scorebook(tmp_path) as book:
        book.adopt(table_of("Ann", "Bob"), "Host")
        for _ in range(30):
            book.adjust("Ann", 1, "cheated again", "Host")
        game = book.game.id
        book.new_game(book.game.table, "Host")
        if by == "this release":
            book.delete_game(game, "Host")
    if by == "an earlier one":
        database = sqlite3.connect(tmp_path / "games.sqlite")
        database.executescript(f"PRAGMA foreign_keys = ON; DELETE FROM games WHERE id = '{game}'")
        database.close()
        assert b"cheated" in (tmp_path / "games.sqlite").read_bytes()
        Scorebook(tmp_path).close()
    assert b"cheated" not in (tmp_path / "games.sqlite").read_bytes()


def test_a_read_only_folder_is_refused_by_name(tmp_path, monkeypatch):
    def refuse(**_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(folder.tempfile, "TemporaryFile", refuse)  # permissions don't stop root, nor Windows
    with pytest.raises(BadFile, match=r"can't be written to \(Read-only file system"):
        Scorebook(tmp_path)


def test_a_backup_on_a_full_disk_says_so_and_leaves_nothing(played, monkeypatch):
    def on_a_full_disk(*args, connect=sqlite3.connect, **options):
        connection = connect(*args, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    before = set(played.folder.root.iterdir())
    monkeypatch.setattr(sqlite3, "connect", on_a_full_disk)
    with pytest.raises(WriteFailed, match="disk is full"):
        backup_of(played)
    assert set(played.folder.root.iterdir()) == before


def test_what_a_killed_restore_leaves_is_cleared_at_the_next_start(played, tmp_path):
    upload = tmp_path / "new" / "importing" / "0123456789abcdef"
    upload.parent.mkdir(parents=True)
    upload.write_bytes(backup_of(played))
    script = (
        "import os, pathlib, sys; from referee.store import backup, scorebook\n"
        "os.fsync = lambda _: os._exit(9)\n"
        "upload = pathlib.Path(sys.argv[1]); book = scorebook.Scorebook(upload.parents[2] / 'new')\n"
        "upload.write_bytes(sys.stdin.buffer.read())\n"
        "with backup.open_backup(upload, 'it', book.folder.root) as opened: opened.restore(book)"
    )
    assert subprocess.run([sys.executable, "-c", script, upload], input=upload.read_bytes()).returncode == 9

    def files():
        return sorted(path.name for path in (tmp_path / "new").rglob("*") if path.is_file())

    assert files().count("games.sqlite") == 2
    Scorebook(tmp_path / "new").close()
    assert files() == ["games.sqlite", "lock", "reserve"]
