"""A data folder and a backup as the release cc9eb5d wrote them open whole. `answers.json` is what it said of them."""

import json
import re
import shutil
from io import BytesIO
from pathlib import Path

import av
import pytest

from referee.server.formats.export import game_json
from referee.store.regulars import Regulars
from referee.store.scorebook import Scorebook
from referee.store.spreadsheets.adding import take_back
from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.importing import import_file
from referee.store.spreadsheets.past import day_of
from tests.release.test_release import as_much_as, opened

HERE = Path(__file__).parent / "cc9eb5d"
ANSWERS = json.loads((HERE / "answers.json").read_text("utf-8"))


@pytest.fixture(params=["data", "backup.zip"])
def folder(request, tmp_path):
    if request.param == "data":
        return shutil.copytree(HERE / "data", tmp_path / "data")
    with Scorebook(tmp_path / "restored") as book:
        import_file(book, HERE / "backup.zip", ImportChoices(), add=True)
    return tmp_path / "restored"


def test_it_answers_as_the_release_did_and_again_after_a_restart(folder):
    for _ in range(2):
        with opened(folder) as host:
            assert {url: as_much_as(old, host.get(url).json) for url, old in ANSWERS.items()} == ANSWERS


def test_every_page_opens_and_each_deck_has_its_picture(folder):
    pages = ["/", "/tv", "/games", "/games/players", "/import", "/scores", "/rounds/1", "/rounds/1/review"]
    pages += [url.removesuffix("/export.json") for url in ANSWERS if url.startswith("/games/")]
    with opened(folder) as host:
        assert {page for page in pages if host.get(page, follow_redirects=True).status_code != 200} == set()
        backs = set(re.findall(r'src="(/backs/[^"]*)"', host.get("/setup/decks").text))
        assert [host.get(back).mimetype for back in backs] == ["image/jpeg"] * 4


def test_its_regulars_and_rulings_are_there(folder):
    with Scorebook(folder) as book:
        annie, jose, north = map(Regulars(book).require, ("Annie", "José", "North"))
        assert (annie.former_names, jose.colour, jose.retired, bool(north.back)) == (("Ann",), 7, True, True)
        sheet = book.sheet(1)
        assert (sheet.plays[0].voided, sheet.challenges[0].settled, len(book.game.struck_keys)) == (True, True, 1)


def test_it_knows_its_own_sheet_export_and_backup_again(folder, tmp_path):
    with Scorebook(folder) as book:
        first, second = (day_of(game.created) for game in book.games()[:-3:-1])  # as this time zone has them
        (tmp_path / "old.csv").write_text(f"Date,Ann,José\n{first},12,-6\n,21,30\n{second},5,9\n", "utf-8")
        for path in (tmp_path / "old.csv", HERE / "export.csv", HERE / "backup.zip"):
            found = import_file(book, path, choices := ImportChoices(), add=True)
            assert (found.rounds > 0, found.new_rounds, found.corrected, choices.question) == (True, 0, 0, None)


def test_its_export_comes_into_another_folder(book):
    import_file(book, HERE / "export.csv", ImportChoices(), add=True)
    old = ANSWERS["/api/game"]
    new = game_json(book.game_by_id(old["id"]))
    assert [new[key] for key in ("players", "adjustments")] == [old[key] for key in ("players", "adjustments")]


def test_its_video_plays_and_its_last_import_can_be_taken_back(tmp_path):
    folder = shutil.copytree(HERE / "data", tmp_path / "data")
    with opened(folder) as host, av.open(BytesIO(host.get("/api/rounds/1/clip?start=12&end=14").data)) as clip:
        assert sum(1 for _ in clip.decode(video=0)) >= 25
    with Scorebook(folder) as book:
        take_back(book, "Host")
        assert (len(book.games()), Regulars(book).find("Cat")) == (3, None)
