"""Finding the seats, the rehearsal's verdicts, and the watch on the picture."""

from collections import Counter
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from referee.capture.frames import Frame
from referee.live.photo_reader import PhotoReader
from referee.live.setup.guide import Ask
from referee.live.setup.picture import PictureWatch
from referee.live.setup.rehearsal import Rehearsal
from referee.live.setup.seats import SeatSearch
from referee.live.setup.verdicts import SpreadTrial, judge_rehearsal
from referee.rules.table import Player, Table
from referee.server.camera.setup import NOT_WATCHING
from referee.tracking.report import Play, RoundReport
from referee.vision import geometry
from referee.vision.detections import Detection
from referee.vision.setup.checks import Advice
from referee.vision.setup.layout import propose_layout
from tests.camera.test_check import hand
from tests.camera.test_port import FRAMES, JPEG
from tests.vision.pictures import BLUE, GREEN, RED, back, picture

TABLE = Table(players=(Player(name="Ann"), Player(name="Bob")))


@pytest.fixture
def reader(tmp_path):
    return PhotoReader(tmp_path)


@pytest.mark.parametrize("players", range(2, 13))
def test_the_center_lies_between_the_cards_and_each_seat_beyond_its_own(players):
    turns = np.arange(players) * 2 * np.pi / players
    outward = np.stack([np.sin(turns), -np.cos(turns)], 1)
    places = (960, 540) + outward * (500, 380)
    layout = propose_layout([Detection(geometry.card_corners(at, 66, 0), "back", 1) for at in places], (1920, 1080))
    center = np.float32(Table(center=layout.center).center) * np.float32((1920, 1080))
    assert cv2.pointPolygonTest(center, (960, 540), True) > 250
    for place, seat, way in zip(places, layout.seats, outward, strict=True):
        assert cv2.pointPolygonTest(center, place.tolist(), True) < -33
        assert (np.multiply(seat, (1920, 1080)) - place) @ way > 100


def test_cards_laid_in_the_middle_leave_no_center():
    places = [(900, 540), (960, 470), (1020, 540), (960, 610)]
    cards = [Detection(geometry.card_corners(at, 66, 0), "back", 1) for at in places]
    assert propose_layout(cards, (1920, 1080)).center is None


@pytest.mark.slow
def test_only_one_new_card_is_taken_for_a_player(book, reader):
    book.set_table(TABLE, "Host")
    box, ann, bob = (back(GREEN), 480, 80, 0), (back(RED), 120, 270, 1.5), (back(BLUE), 840, 270, 1.6)
    lying = [box]
    search = SeatSearch(book, reader, lambda: picture(lying, (960, 540), 70), picture(lying, (960, 540), 70))
    for cards, step in [([box], 0), ([box, ann, bob], 0), ([box, ann], 1), ([box, ann], 1), ([box, ann, bob], 2)]:
        lying[:] = cards
        search.poll()
        assert search.step == step
    search.poll()
    assert search.finished and search.found_center
    assert [(round(player.seat[0]), bool(player.back)) for player in book.game.table.players] == [(0, True), (1, True)]


def test_a_skipped_players_card_is_not_taken_for_the_next(book, reader):
    book.set_table(TABLE, "Host")
    lying = [(back(RED), 120, 270, 1.5)]
    search = SeatSearch(book, reader, lambda: picture(lying, (960, 540), 70), picture([], (960, 540), 70))
    search.move_on(0)
    search.poll()
    assert search.step == 1
    lying.append((back(BLUE), 840, 270, 1.6))
    search.poll()
    assert [bool(player.back) for player in book.game.table.players] == [False, True]
    assert book.game.table.players[1].seat[0] > 0.9


def test_a_rehearsal_takes_the_camera_from_the_game_and_says_so(served, book):
    host, night = served.app.test_client(), served.night
    assert "add the players" in host.post("/setup/rehearsal").json["error"]
    book.adopt(TABLE, "Host")
    host.post("/setup/camera", data={"camera": "browser"})
    assert "no picture" in host.post("/setup/rehearsal").json["error"]
    host.post(FRAMES, data=JPEG)
    host.post("/setup/rehearsal")
    assert NOT_WATCHING in night.notices and night.station.rehearsal() is not None
    assert NOT_WATCHING in host.get("/table").text and NOT_WATCHING not in host.get("/setup/rehearsal").text
    for _ in range(2):
        host.post("/setup/guide/skip", data={"step": 0})
    assert night.camera_setup.guide.step == 1
    host.post("/setup/begin")
    assert NOT_WATCHING not in night.notices and night.station.rehearsal() is None


def test_cards_that_lay_there_or_show_after_a_skip_answer_no_other_step(reader):
    plays, clock = [Play(0, 0.0, 0, "AS", None, "legal")], [1.0]
    station = SimpleNamespace(rehearsal=lambda: RoundReport(plays=tuple(plays)), rehearsal_now=lambda: clock[0])
    rehearsal = Rehearsal(station, reader, TABLE)
    rehearsal.poll()
    assert rehearsal.step == 0
    rehearsal.move_on(0)
    clock[0] = 20.0
    for play, step in [(Play(1, 5.0, 1, "AD", "Ann", "legal"), 1), (Play(2, 24.0, 2, "AH", "Bob", "legal"), 2)]:
        plays.append(play)
        rehearsal.poll()
        assert rehearsal.step == step


def judged(first=("AS", "Ann", "legal"), wrong=("7H", "Bob", "illegal"), counted="AAAAABBBBB", advice=()):
    laid = [
        (Ask(kind, name, ""), seen and Play(0, 0.0, 1, *seen))
        for kind, name, seen in (("first card", "Ann", first), ("wrong card", "Bob", wrong))
    ]
    return judge_rehearsal(laid, SpreadTrial({"A": 5, "B": 5}, Counter(counted)), advice)


@pytest.mark.parametrize(
    ("what", "works"),
    [
        ({}, "++++"),
        ({"first": ("4S", "Ann", "legal")}, "-+++"),
        ({"first": ("AS", "Bob", "legal")}, "+-++"),
        ({"first": ("AS", "Ann", "illegal")}, "++-+"),
        ({"wrong": ("7H", "Bob", "unsure")}, "++-+"),
        ({"wrong": None}, "---+"),
        ({"counted": "AAAAAABBBB"}, "+++-"),
        ({"counted": "AAAAABBBBBB"}, "+++-"),
    ],
)
def test_each_job_gets_its_own_verdict(what, works):
    outcome = judged(**what)
    assert "".join("+" if finding.works else "-" for finding in outcome.findings) == works
    assert (outcome.best_change is None) == outcome.ready


def test_the_change_that_is_named_bears_on_what_failed():
    advice = [Advice("size", "Closer.", False), Advice("seats", "Sit apart.", False)]
    assert judged(first=("AS", "Bob", "legal"), advice=advice).best_change == "Sit apart."


def test_a_foul_that_is_only_suspected_asks_for_that_deck_to_be_taught():
    assert judged(wrong=("7H", "Bob", "unsure")).best_change.startswith("Teach Bob’s deck")


def test_a_picture_too_poor_for_a_round_fails_a_rehearsal_that_went_well():
    slanted = judged(advice=[Advice("angle", "Raise it.")])
    assert (slanted.ready, slanted.best_change) == (False, "Raise it.")
    assert judged(advice=[Advice("cards", "No cards can be read.")]).ready


def test_a_picture_that_stays_poor_is_announced_until_it_mends(reader):
    now = {"image": hand(60), "phase": "playing"}
    station = SimpleNamespace(
        frame=lambda: Frame.from_rgb(now["image"]),
        report=lambda: RoundReport(now["phase"]),
        status=lambda: SimpleNamespace(state="live", behind_s=0.0),
        distrust=lambda seconds: None,
    )
    watch = PictureWatch(station, reader)

    def notice_after(looks, **changes):
        now.update(changes)
        for _ in range(looks):
            watch.poll(TABLE)
        return watch.notice

    assert notice_after(3) is None
    assert notice_after(2, image=hand(60) // 6) is None
    assert "too poor to trust. The cards are too dark" in notice_after(1)
    assert notice_after(1, image=hand(60)) is None
    assert notice_after(3, image=picture([]), phase="waiting") is None
    assert "No cards can be read" in notice_after(3, phase="playing")
