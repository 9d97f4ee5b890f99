"""`referee analyze`, with the real models, on the opening of a short round saved as people's devices save it."""

import json
import shutil
from io import BytesIO
from itertools import islice

import av
import cv2
import pytest
from typer.testing import CliRunner

from referee.capture.video import VideoFile
from referee.commands.main import app
from referee.server.running import claim_port, running
from referee.store.scorebook import Scorebook
from referee.vision.mirror import looks_mirrored
from tests.capture.media import write_video
from tests.short_round.folder import SHORT_ROUND

pytestmark = pytest.mark.slow

TABLE = SHORT_ROUND / "table.toml"
SECONDS = 5.5  # four plays


@pytest.fixture(scope="module")
def opening():
    """At 15 frames a second and 720p, to keep the encoding short."""
    frames = islice(VideoFile(SHORT_ROUND / "round.mp4"), 0, round(SECONDS * 30), 2)
    return [(frame.t, frame.small(1280)) for frame in frames]


@pytest.fixture(scope="module")
def plain(opening, tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("plain") / "plain.mp4", opening, muxer={"movflags": "faststart"})


@pytest.fixture(scope="module")
def expected(plain):
    plays = json.loads(analyze(plain, "--json").stdout)["plays"]
    assert len(plays) >= 2
    return plays


def analyze(video, *options):
    result = CliRunner().invoke(app, ["analyze", str(video), "--table", str(TABLE), *map(str, options)])
    assert result.exit_code == 0, result.exception
    return result


def assert_same_plays(plays, expected):
    # Two cards that land on different piles in the same moment may be listed either way round.
    plays, expected = (sorted(some, key=lambda play: (play["pile"], play["t"])) for some in (plays, expected))
    fields = ("card", "pile", "player", "verdict")
    assert [[play[name] for name in fields] for play in plays] == [[play[name] for name in fields] for play in expected]
    assert [play["t"] for play in plays] == pytest.approx([play["t"] for play in expected], abs=0.15)


def uneven(shots):
    return (shot for index, shot in enumerate(shots) if index < 20 or index % 4)


def in_4k(shots):
    return ((t, cv2.resize(image, (3840, 2160))) for t, image in shots)


@pytest.mark.parametrize(
    ("name", "reshoot", "kind"),
    [
        ("Soirée à Zoë.mov", iter, {"codec": "libx265", "pix_fmt": "yuv420p10le", "rotation": 90, "sound": True}),
        ("variable rate.webm", uneven, {"codec": "libvpx-vp9", "sound": True}),
        ("webcam.avi", iter, {"codec": "mjpeg", "pix_fmt": "yuvj422p"}),
        ("4k.mp4", in_4k, {}),
    ],
    ids=["sideways 10-bit HEVC", "variable-rate WebM", "MJPEG AVI", "4K"],
)
def test_every_kind_of_recording_gives_the_same_plays_at_the_same_times(
    tmp_path, opening, expected, name, reshoot, kind
):
    result = analyze(write_video(tmp_path / name, reshoot(opening), **kind), "--json")
    assert_same_plays(json.loads(result.stdout)["plays"], expected)
    assert result.stderr == ""


def test_a_cut_off_file_gives_the_plays_that_it_holds_with_a_warning(tmp_path, plain, expected):
    with av.open(plain) as container:
        cut_at = next(
            packet.pos for packet in container.demux() if packet.pts * packet.time_base >= expected[1]["t"] - 0.2
        )
    (tmp_path / "cut.mp4").write_bytes(plain.read_bytes()[: cut_at + 50])
    result = analyze(tmp_path / "cut.mp4", "--json")
    assert_same_plays(json.loads(result.stdout)["plays"], expected[:1])
    assert "cut.mp4: cut off at" in result.stderr


def test_a_mirrored_picture_is_told_from_its_cards(opening):
    image = opening[0][1]
    assert [looks_mirrored(each) for each in (image, cv2.flip(image, 1), image[250:450, 400:800])] == [
        False,
        True,
        None,
    ]


def test_a_mirrored_recording_is_pointed_out_and_can_be_put_right(tmp_path, opening, expected):
    selfie = write_video(tmp_path / "selfie.mp4", ((t, image[:, ::-1]) for t, image in opening))
    assert "try again with --mirrored" in analyze(selfie).stderr
    assert_same_plays(json.loads(analyze(selfie, "--mirrored", "--json").stdout)["plays"], expected)


def test_a_missing_back_is_named_before_any_work_is_done(tmp_path, plain):
    (tmp_path / "table.toml").write_text('[[players]]\nname = "North"\nback = "gone.jpg"\n')
    result = CliRunner().invoke(app, ["analyze", str(plain), "--table", str(tmp_path / "table.toml")])
    assert str(result.exception).endswith("gone.jpg: no such file")


def test_a_round_analyzed_into_a_data_folder_replays_with_the_original_gone(tmp_path, plain, expected):
    original = tmp_path / "original.mp4"
    shutil.copy(plain, original)
    assert expected[0]["card"] in analyze(original, "--data", tmp_path / "data").stdout
    original.unlink()
    with Scorebook(tmp_path / "data") as book, running(book, claim_port(0)) as server:
        client = server.app.test_client()
        assert_same_plays(client.get("/api/rounds/1/plays").json["plays"], expected)
        assert set(client.get("/api/game").json["rounds"][0]["scores"].values()) == {None}
        with av.open(BytesIO(client.get("/api/rounds/1/clip?start=1&end=3").data)) as clip:
            assert [frame.width for frame in clip.decode(video=0)] == [1280] * 30
