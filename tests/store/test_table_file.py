import codecs
import hashlib
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import BadFile
from referee.rules.games import GAMES
from referee.rules.presets import presets
from referee.rules.table import Player, Table
from referee.store.scorebook import Scorebook
from referee.store.table_file import decode_text, format_table, load_table

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")
PLAIN = '[rules]\ncaller_bonus = 10\n\n[[players]]\nname = "Zoë"\nseat = [0.5, 0]\nback = "backs/noël.jpg"\n'


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "table.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_table(path)

    (tmp_path / "backs").mkdir()
    (tmp_path / "backs" / "noël.jpg").touch()
    return load


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("/", "\\"),
        PLAIN.replace("/", "\\\\"),
        PLAIN.replace('"backs/noël.jpg"', "'.\\backs\\noël.jpg'"),
        PLAIN.replace("backs/", "C:\\Users\\host\\nerts\\backs\\"),
        PLAIN.replace("backs/noël.jpg", "Backs/Noël.JPG"),
        PLAIN.replace("noël", "no\\u00ebl"),
        PLAIN.replace('"Zoë"', "“Zoë”"),
        PLAIN.replace(" = ", "\N{NO-BREAK SPACE}= "),
        unicodedata.normalize("NFD", PLAIN),
    ],
    ids=lambda _: "",
)
def test_files_as_people_save_them(load, tmp_path, content):
    table = load(content)
    (player,) = table.players
    assert (table.rules.caller_bonus, player.name, player.seat) == (10, "Zoë", (0.5, 0.0))
    assert player.back.samefile(tmp_path / "backs" / "noël.jpg")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[rules]\ncaller_bonsu = 10", "unknown key `caller_bonsu` under [rules]; did you mean `caller_bonus`?"),
        ('[[player]]\nname = "A"', "unknown key `player` at the top; did you mean `players`?"),
        ('[[players]]\nname = "A"\ntarget = 50', "unknown key `target` under [[players]]; it belongs under [rules]"),
        ('[players]\nname = "A"', "write [[players]], with two brackets"),
        ("[[players]]\nseat = [0, 0]", "players #1 name is missing"),
        ('[[players]]\nname = "A"\nseat = [640, 0]', "players #1 seat #1 should be less than or equal to 1, not 640"),
        ('[[players]]\nname = "A"\n[[players]]\nname = "a"', "two players are named A"),
        ("[rules]\nleft_penalty = -2", "rules left_penalty should be greater than or equal to 0, not -2"),
        ("center = [[0, 0], [1, 1], [0.5, 0.5]]", "enclose nothing"),
        ("center = [[nan, 0], [1, 1], [1, 0]]", "center #1 #1 should be"),
        ("name = ", "not valid TOML"),
        ("", "the file is empty"),
        (b"\xff\xd8\xff\xe0\x00\x10JFIF", "not a text file"),
    ],
)
def test_mistakes_get_one_line(load, content, cause):
    with pytest.raises(BadFile) as refused:
        load(content)
    assert "table.toml: " in str(refused.value)
    assert cause in str(refused.value)


def test_a_number_of_rounds_alone_means_a_game_of_that_length(load):
    assert load("[rules]\nrounds = 5").rules.ends == "rounds"


@pytest.mark.parametrize("preset", [preset for game in GAMES for preset in presets(game).values()])
def test_what_is_written_reads_back(load, tmp_path, preset):
    players = [Player(name='A "\\ 🂡', seat=(0, 0.5), partner_seat=(1, 0.5), nerts_pile=11, back=tmp_path / "b.jpg")]
    rules = preset.model_copy(update={"rounds": 3})
    table = Table(center=((0, 0), (1, 0), (0.5, 1)), rules=rules, players=players)
    assert load(format_table(table)) == table


def test_a_table_file_that_the_first_release_took_up_is_known_again(tmp_path):
    """Or `serve --table` would undo whatever had been changed in the browser since."""
    text = "center = [[0.0, 0.0], [1.0, 0.0], [0.5, 1.0]]\n\n[rules]\ntarget = 50\n\n"
    text += '[[players]]\nname = "Zoë"\nseat = [0.5, 0.0]\n'
    (tmp_path / "table.toml").write_text(text, "utf-8")
    with Scorebook(tmp_path / "data") as book:
        book.set_table(Table(players=[Player(name="Ann")]), "Host")
        book.set_setting("table_file", hashlib.sha256(text.encode()).hexdigest())
        book.adopt(load_table(tmp_path / "table.toml"), "Host")
        assert book.game.table.names == ("Ann",)


@given(st.lists(st.text("abzøëñ€ŁД李🂡", min_size=1, max_size=6), min_size=1, max_size=3), st.sampled_from(ENCODINGS))
def test_short_names_are_never_garbled(names, encoding):
    text = "".join(f'[[players]]\nname = "{name} {number}"\n' for number, name in enumerate(names))
    if encoding == "cp1252":
        text = text.encode(encoding, "replace").decode(encoding)
    data = codecs.BOM_UTF16_BE * (encoding == "utf-16-be") + text.encode(encoding)
    assert decode_text(data, "table.toml") == text
