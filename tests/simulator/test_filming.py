import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from referee.capture.frames import Frame
from referee.capture.hdr import HdrFrame
from referee.capture.video import VideoFile
from referee.commands.main import app
from referee.errors import BadFile
from referee.lab.simulator import whole_rounds
from referee.lab.simulator.cast import draw_cast
from referee.lab.simulator.filming.phone_video import save_phone_video
from referee.lab.simulator.filming.render import Renderer
from referee.lab.simulator.play import write_script
from referee.lab.simulator.settings import CameraSettings, Mount, RoundSettings
from referee.store.table_file import load_table, require_backs

pytestmark = pytest.mark.slow

SMALL = CameraSettings(height=360)


@pytest.mark.parametrize("mount", [Mount(), Mount(45, 30), Mount(20, 200, drift=0.6)])
def test_the_truth_places_piles_where_the_picture_shows_them(mount):
    script = write_script(RoundSettings(5, 4, 15, mount=mount))
    script.seats.clear()
    picture = Renderer(script, draw_cast(5, 4, black_table=True), SMALL).picture(script.duration)
    assert np.median(picture[150:210, 200:440]) < 30
    assert script.truth["piles"]
    for pile in script.truth["piles"]:
        x, y = round(pile["x"] * 640), round(pile["y"] * 360)
        assert picture[y - 5 : y + 5, x - 5 : x + 5].mean() > 50


def test_the_picture_fades_in_under_bands_that_roll():
    script, cast = write_script(RoundSettings(1, 2, 3)), draw_cast(1, 2)
    plain, poor = Renderer(script, cast, SMALL), Renderer(script, cast, replace(SMALL, bands=0.3, fade_s=1))
    assert not poor.picture(0).any()
    first, second = (poor.picture(t).mean((1, 2)) / plain.picture(t).mean((1, 2)) for t in (1, 1.7))
    assert (first.min(), first.max()) == pytest.approx((0.7, 1), abs=0.02)
    assert np.abs(first - second).max() > 0.2


@pytest.mark.parametrize(("hdr", "slow_motion"), [(True, False), (False, True)])
def test_a_phones_file_reads_back_in_real_time_and_true_colours(tmp_path, hdr, slow_motion):
    camera = CameraSettings(height=64, fps=120 if slow_motion else 30)
    picture = np.full((64, camera.size_wh[0], 3), (150, 40, 50), np.uint8)
    frames = [Frame.from_rgb(picture, index / camera.fps) for index in range(round(camera.fps))]
    save_phone_video(tmp_path / "round.mp4", frames, camera, 18, hdr=hdr, slow_motion=slow_motion)
    video = VideoFile(tmp_path / "round.mp4")
    assert len(list(video)) == 30
    assert isinstance(video.first, HdrFrame) == hdr
    assert ("slow motion" in (video.warning or "")) == slow_motion
    assert video.duration == pytest.approx(1, abs=0.05)
    assert np.allclose(video.first.rgb()[32, 32], picture[0, 0], atol=10)


SHORT = ["--players", "2", "--seconds", "3", "--ending", "none", "--height", "360", "--fps", "10"]


def test_the_command_writes_a_round_that_loads(tmp_path):
    assert CliRunner().invoke(app, ["simulate", str(tmp_path), *SHORT, "--teams", "--people"]).exit_code == 0
    table = load_table(tmp_path / "table.toml")
    assert list(require_backs(tmp_path, table)) == ["North", "South"]
    assert table.rules.teams and all(len(player.seats) == 2 for player in table.players)
    frames = list(VideoFile(tmp_path / "round.mp4"))
    assert frames[0].size_wh == (640, 360)
    assert len(frames) == round(10 * json.loads((tmp_path / "truth.json").read_text())["duration"])


def test_the_command_names_a_folder_that_it_cannot_write(tmp_path):
    (tmp_path / "taken").write_text("a file")
    error = CliRunner().invoke(app, ["simulate", str(tmp_path / "taken"), *SHORT]).exception
    assert isinstance(error, BadFile)
    assert "taken: can't write there" in str(error)


def test_glare_whitens_what_lies_under_it():
    scripts = [write_script(RoundSettings(1, 2, 1, glare=glare)) for glare in (0, 0.6)]
    plain, glaring = (Renderer(script, draw_cast(1, 2, black_table=True), SMALL).picture(0) for script in scripts)
    x, y = scripts[1].fraction(scripts[1].glare[0])
    assert plain[round(y * 360), round(x * 640)].max() < 60 < 110 < glaring[round(y * 360), round(x * 640)].min()


def test_a_whole_round_is_rendered_once_and_again_if_it_was_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(whole_rounds, "whole_round", lambda seed: (RoundSettings(seed, 2, 1), replace(SMALL, fps=5)))
    video = whole_rounds.rendered_round(7, tmp_path) / "round.mp4"
    video.write_bytes(b"kept")
    assert whole_rounds.rendered_round(7, tmp_path) == tmp_path / "7" and video.read_bytes() == b"kept"
    (tmp_path / "7/truth.json").unlink()
    whole_rounds.rendered_round(7, tmp_path)
    assert VideoFile(video).first.size_wh == (640, 360)
