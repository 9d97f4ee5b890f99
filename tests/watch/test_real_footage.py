"""Checks tracking on real hands laying real cards: from the logged sightings, and from the video if it is fetched."""

import json
import math
from functools import cache

import cv2
import numpy as np
import pytest

from referee.capture.frames import Frame
from referee.capture.photos import load_photo
from referee.pipeline import watch_table
from referee.rules.cards import FRENCH
from referee.rules.table import Table
from referee.tracking.log import from_lines
from referee.tracking.moves import list_moves
from referee.tracking.record import Record
from referee.tracking.rounds import RoundDecoder
from tests.watch.clips import CLIPS, clone_of, logged

watched = cache(lambda name: CLIPS[name].watch())


@pytest.fixture(params=[logged, pytest.param(watched, marks=pytest.mark.slow)], ids=["logged", "video"])
def seen(request):
    """Returns a function that gives a clip's record and its table."""

    def record_and_table(name):
        if request.param is watched and not clone_of(CLIPS[name].repo):
            pytest.skip(f"needs a clone of {CLIPS[name].repo} under MIRRORS")
        record = Record()
        for entry in from_lines(request.param(name).splitlines()):
            record.add(entry)
        return record, CLIPS[name].table

    return record_and_table


@pytest.fixture
def truth(shared):
    return {clip["name"]: clip for clip in map(json.loads, (shared / "real/clips.jsonl").read_text().splitlines())}


def missed_and_invented(moves, clip):
    laid = [move for move in moves if move.kind == "laid" and move.t < clip.get("until", math.inf)]
    pairs = [
        (move, lay)
        for move in laid
        for lay in clip["lays"]
        if move.card == lay["card"] and abs(move.t - lay["t"]) <= 1.5
    ]
    missed = [lay["card"] for lay in clip["lays"] if all(lay is not other for _, other in pairs)]
    return missed, [
        move.card for move in laid if all(move is not other for other, _ in pairs) and move.card not in clip["also"]
    ]


@pytest.mark.parametrize("name", ["pile-deal", "sueca-trick", "baccarat-1"])
def test_the_cards_are_seen_to_be_laid(seen, truth, name):
    missed, invented = missed_and_invented(list_moves(*seen(name)), truth[name])
    assert (len(missed) <= len(truth[name]["lays"]) // 20, invented) == (True, []), missed


def test_two_people_racing_are_followed(seen, truth):
    missed, invented = missed_and_invented(list_moves(*seen("speed")), truth["speed"])
    assert (missed, invented) == ([], [])


def test_a_swaying_camera_and_cards_40_px_wide_lose_no_lay(seen, truth):
    assert missed_and_invented(list_moves(*seen("sueca-hand-held")), truth["sueca-trick"]) == ([], [])


def test_cards_laid_beside_an_ace_are_fouls(seen):
    verdicts = [(play.card, play.verdict) for play in RoundDecoder(*seen("sueca-center")).report().plays]
    assert verdicts == [("AS", "legal"), ("3C", "illegal"), ("9S", "illegal"), ("6D", "illegal")]


def test_no_card_of_a_dealt_pile_is_invented(seen, truth):
    clip, plays = truth["pile-deal"], RoundDecoder(*seen("pile-deal")).report().plays
    assert {play.card for play in plays if play.t < clip["until"]} <= {lay["card"] for lay in clip["lays"]}


def test_two_aces_laid_on_a_third_are_fouls(seen):
    verdicts = [(play.card, play.verdict) for play in RoundDecoder(*seen("three-aces")).report().plays]
    assert verdicts == [("AD", "legal"), ("AS", "illegal"), ("AH", "illegal")]


def test_a_queen_is_lifted_and_a_five_laid(seen):
    moves = list_moves(*seen("queen-then-five"))
    assert [(move.card, move.kind) for move in moves] == [("QD", "lying"), ("QD", "lifted"), ("5H", "laid")]


@pytest.mark.parametrize("photo", ["aoc-blackjack/IMG_2544.jpg", "edje-tf/IMG_2564.jpg"])
def test_cards_that_a_roving_camera_comes_upon_are_lying_and_not_laid(shared, photo):
    image = load_photo(shared / "real/eval" / photo)
    size, corners = np.array(image.shape[1::-1]), np.array([(0, 0), (1, 0), (1, 1), (0, 1)])

    def roving(t):
        middle, tilt = 0.5 + 0.12 * np.sin(np.array([0.9, 1.3]) * t), 0.025 * np.sin(np.arange(8).reshape(4, 2) + t)
        shown = (middle + 0.72 * (corners - 0.5) + tilt) * size
        warp = cv2.getPerspectiveTransform(np.float32(shown), np.float32(corners * (size // 2)))
        return Frame.from_rgb(
            cv2.warpPerspective(image, warp, (size // 2).tolist(), borderMode=cv2.BORDER_REPLICATE), t
        )

    moves = list_moves(watch_table((roving(frame / 15) for frame in range(75)), Table(), FRENCH.cards), Table())
    assert len(moves) >= 3
    assert {move.kind for move in moves} == {"lying"}
