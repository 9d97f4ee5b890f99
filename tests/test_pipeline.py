"""Rendered rounds go through the real models, from frames to the report."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from referee.capture.frames import Frame
from referee.capture.video import VideoFile
from referee.game.sheet import Sheet
from referee.lab.bench.rounds import follow, marks
from referee.lab.simulator.cast import draw_cast
from referee.lab.simulator.filming.render import film
from referee.lab.simulator.folder import save_table
from referee.lab.simulator.play import write_script
from referee.lab.simulator.settings import CameraSettings, Mishaps, RoundSettings
from referee.pipeline import Pipeline
from referee.resources import bundled
from referee.store.table_file import load_table

DEMO = bundled("demo")


def test_the_demo_is_refereed_and_counted():
    table = load_table(DEMO / "table.toml")
    pipeline, early = Pipeline(table), None
    for frame in VideoFile(DEMO / "round.mp4"):
        pipeline.step(frame)
        early = pipeline.report() if frame.t < 10 else early
    report = pipeline.finish()
    truth = json.loads((Path(__file__).parent / "simulator/demo_truth.json").read_text())
    score = marks(report, truth)
    assert (early.phase, report.phase) == ("playing", "counting")
    assert len(early.plays) >= 5
    assert score["piles_exact"] == score["piles"]
    assert score["fouls_caught"] == score["fouls"] > 0
    assert score["false_fouls"] == score["ghost_piles"] == 0
    sheet = Sheet.of_report(table, report)
    assert sheet.scores == {name: cards - 2 * truth["left"][name] for name, cards in truth["center"].items()}
    assert sheet.records_itself


@cache
def marks_without_backs(folder):
    return marks(follow(folder), json.loads((folder / "truth.json").read_text()))


ARMS = "rounds/four-players", "rounds/six-players"
PEOPLE = "kitchen/kitchen", "kitchen/tripod", "kitchen/whole-table"
FOUR, SIX = ARMS[:1], ARMS[1:]


def short(*case, by):
    """A standard that is not met today. The test fails once it is, so that the mark is taken off."""
    return pytest.param(*case, marks=pytest.mark.xfail(reason=by, strict=True))


def pooled(shared, rounds):
    return sum((marks_without_backs(shared / name) for name in rounds), Counter())


@pytest.mark.parametrize(
    ("rounds", "part", "whole", "share"),
    [
        (ARMS, "piles_exact", "piles", 1),
        (ARMS, "found", "plays", 1),
        (ARMS, "on_time", "plays", 0.95),
        (SIX, "owner_right", "plays", 0.95),
        (SIX, "fouls_caught", "fouls", 1),
        (PEOPLE, "found", "plays", 0.99),
        (PEOPLE, "on_time", "plays", 0.95),
        (PEOPLE, "owner_right", "plays", 0.95),
        (PEOPLE, "fouls_caught", "fouls", 0.9),
        short(FOUR, "owner_right", "plays", 0.95, by="cards that land under two players' hands go to the wrong one"),
        short(FOUR, "fouls_caught", "fouls", 1, by="two wrong cards pass for fitting ones"),
        short(ARMS, "races_caught", "races", 1, by="a second copy is seldom told from the first"),
        short(PEOPLE, "piles_exact", "piles", 0.97, by="two fouls that were taken back are taken to be buried"),
    ],
)
def test_the_example_rounds_are_followed(shared, rounds, part, whole, share):
    score = pooled(shared, rounds)
    assert score[part] >= share * score[whole] > 0


def test_the_example_rounds_have_no_false_call(shared):
    score = pooled(shared, ARMS + PEOPLE)
    assert score["false_fouls"] == score["ghost_piles"] == pooled(shared, ARMS)["false_races"] == 0


def test_the_example_rounds_at_real_pace_are_followed_down_to_the_nerts_piles(shared):
    score = pooled(shared, ["whole/four"])
    assert score["found"] >= 0.99 * score["plays"] > 0
    assert score["owner_right"] >= 0.97 * score["plays"]
    assert score["fouls_caught"] >= 0.9 * score["fouls"]
    assert score["left_exact"] == 4


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    settings = RoundSettings(3, 3, 16, card_width=100, mishaps=Mishaps(foul=0.2, head=1, bump=1, lamp=1))
    script, cast = write_script(settings), draw_cast(417, 3)
    table = save_table(tmp_path_factory.mktemp("round"), settings, script, cast)
    return table, script.truth, lambda: film(script, cast, CameraSettings(720, 15))


def test_a_bump_a_lamp_a_head_and_a_blackout_lose_no_pile(troubled):
    table, truth, frames = troubled
    pipeline, notices = Pipeline(table), set()
    for frame in frames():
        dark = truth["duration"] - 1.2 < frame.t < truth["duration"] - 0.5
        pipeline.step(Frame.from_rgb(np.zeros_like(frame.rgb()), frame.t) if dark else frame)
        notices.update(pipeline.report().notices)
    report = pipeline.finish()
    score = marks(report, truth)
    assert score["piles_exact"] == score["piles"] > 2
    assert (score["false_fouls"], score["ghost_piles"], report.phase) == (0, 0, "playing")
    assert all(any(words in notice for notice in notices) for words in ("too dark", "camera moved"))
    assert pipeline.card_width_px == pytest.approx(100 * 720 / 1080, rel=0.05)


def test_a_restart_in_mid_round_keeps_every_play(troubled, tmp_path):
    table, truth, frames = troubled
    pipeline, saved = Pipeline(table, tmp_path), None
    for frame in frames():
        if saved is None and frame.t > 9:
            saved = pipeline.report()
            pipeline = Pipeline(table, tmp_path)
        pipeline.step(frame)
    report = pipeline.finish()
    assert {(play.id, play.card) for play in report.plays} > {(play.id, play.card) for play in saved.plays} != set()
    assert marks(report, truth)["piles_exact"] == len(truth["piles"])


@pytest.mark.parametrize("size", [(1, 1), (16, 9), (3, 500)])
def test_a_picture_too_small_for_cards_gives_an_empty_report(size):
    pipeline, rng = Pipeline(load_table(DEMO / "table.toml")), np.random.default_rng(0)
    for t in range(4):
        pipeline.step(Frame.from_rgb(rng.integers(0, 255, (*size, 3), np.uint8), t / 10))
    assert (pipeline.finish().phase, pipeline.report().plays) == ("waiting", ())


def test_time_with_no_picture_is_reported_as_blind():
    pipeline = Pipeline(load_table(DEMO / "table.toml"))
    for frame in VideoFile(DEMO / "round.mp4"):
        if frame.t > 6:
            break
        pipeline.step(frame)
    assert pipeline.report().plays and not pipeline.report().blind
    pipeline.gap(6, 30)
    assert pipeline.report().blind == ((6, 30),)
