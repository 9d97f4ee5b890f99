"""The count over frames, with rows of red cards, a stand-in for the networks, and a hand that passes over."""

import threading
from itertools import cycle

import cv2
import numpy as np
import pytest

from referee.capture.frames import Frame
from referee.counting import live, patches
from referee.resources import bundled
from referee.store.table_file import load_table
from referee.tracking.report import RoundReport
from referee.vision.backs.seen import Reading, SeenCard, SeenSpread
from referee.vision.watch.background import ChangeMap

pytestmark = pytest.mark.slow

TABLE = load_table(bundled("demo") / "table.toml")
WIDTH, STEP, HEIGHT, FPS = 40, 16, 56, 10


def red_patches(image, card_width_px, negative=False):
    red = cv2.inRange(image, (180, 0, 0), (255, 60, 60))
    return [contour[:, 0] for contour in cv2.findContours(red, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]]


class RedCounter:
    """Tells a row's cards from its length, when it is let."""

    negative = False

    def __init__(self):
        self.let, self.pictures = threading.Event(), 0
        self.let.set()

    def count(self, image, card_width_px):
        assert self.let.wait(60)
        self.pictures += 1
        return [self.row(card_width_px, *cv2.boundingRect(outline)) for outline in red_patches(image, card_width_px)]

    def row(self, card, left, top, width, height):
        step = card * STEP / WIDTH
        strip = np.array([(0, 0), (step, 0), (step, height), (0, height)])
        outlines = [np.add(strip, (left + step * n, top)) for n in range(max(1, round((width - card) / step) + 1))]
        cards = tuple(SeenCard("North", outline, outline, 0.999) for outline in outlines)
        return SeenSpread(cards, (Reading(("North",) * len(cards), 1.0),))


@pytest.fixture(autouse=True)
def counter(monkeypatch):
    counter = RedCounter()
    monkeypatch.setattr(live, "enrolled_backs", lambda table: {})
    monkeypatch.setattr(live, "SpreadCounter", lambda backs: counter)
    monkeypatch.setattr(patches, "find_backs", red_patches)
    yield counter
    counter.let.set()


def film(*scenes, start=0.0, hand=False, size=1):
    """Yields frames. A scene is its seconds, and then each row's cards and left edge. The hand never leaves the row."""
    t = start
    for seconds, *rows in scenes:
        for _ in range(round(seconds * FPS)):
            image = np.full((270, 480, 3), 90, np.uint8)
            for cards, left in rows:
                image[100 : 100 + HEIGHT, left : left + WIDTH + STEP * (cards - 1)] = (220, 20, 20)
            if hand:
                x = 90 + round(abs(t * 90 % 400 - 200))
                image[80:, x : x + 30] = (200, 160, 130)
            yield Frame.from_rgb(cv2.resize(image, None, fx=size, fy=size), t)
            t += 1 / FPS


def shown(count, frames, width=WIDTH):
    changes = None
    for frame in frames:
        changes = changes or ChangeMap(frame)
        changes.update(frame, None)
        count.step(frame, changes, width)
    return lengths(count)


def lengths(count, report=RoundReport()):  # noqa: B008
    tally = count.counted(report).tally
    return [len(spread.cards) for spread in tally.spreads] if tally else []


def test_a_row_that_lies_still_is_counted_once(counter):
    assert shown(live.LiveCount(TABLE), film((1,), (6, (9, 100)), (2,))) == [9]
    assert counter.pictures == 1


def test_a_stock_that_fidgets_is_seldom_pictured_and_a_row_in_its_place_is_counted_at_once(counter):
    fidgeting = [(1, (1, 100 + 14 * (n % 2))) for n in range(20)]
    assert 9 in shown(live.LiveCount(TABLE), film((1,), *fidgeting, (1.5, (9, 100))))
    assert counter.pictures <= 8


@pytest.mark.parametrize(("light", "pictures"), [(0.75, 1), (0.4, 2)], ids=["in shadow", "another card"])
def test_a_card_is_pictured_again_if_it_is_much_darker(counter, monkeypatch, light, pictures):
    corners = np.array([(100, 100), (140, 100), (140, 156), (100, 156)])
    monkeypatch.setattr(patches.Patches, "_search", lambda self, small, _: (self._still.at_rest, [corners]))

    def frame(t):
        image = np.full((270, 480, 3), 90, np.uint8)
        image[100:156, 100:140] = 240 if t < 2 else 240 * light
        return Frame.from_rgb(image, t)

    shown(live.LiveCount(TABLE), map(frame, np.arange(0, 4, 1 / FPS)))
    assert counter.pictures == pictures


def test_a_cloth_that_passes_for_backs_now_and_then_is_pictured_once(counter, monkeypatch):
    searches, corners = cycle([True, False]), np.array([(150, 60), (260, 60), (260, 130), (150, 130)])

    def search(self, small, card_width_px):
        self._searched[:] = small
        return np.ones(small.shape[:2], bool), [corners] * next(searches)

    monkeypatch.setattr(patches.Patches, "_search", search)
    shown(live.LiveCount(TABLE), film((8,)))
    assert counter.pictures == 1


def test_a_row_is_counted_whole_although_a_hand_is_always_over_some_of_it():
    assert shown(live.LiveCount(TABLE), film((1,), (7, (13, 85)), hand=True)) == [13]


@pytest.mark.parametrize(
    ("scenes", "expected"),
    [
        ([(2, (5, 100)), (5, (12, 100))], [12]),
        ([(2, (12, 100)), (5, (4, 100)), (1,)], [12]),
        ([(2, (8, 100)), (5, (8, 120))], [8]),
        ([(2, (8, 100)), (4,), (2, (8, 100))], [8]),
        ([(2, (5, 100)), (1.5,), (2, (12, 100))], [5, 12]),
        ([(6, (6, 100)), (3, (7, 108))], [6, 7]),
        ([(2, (5, 20), (5, 300))], [5, 5]),
        ([(0.9, (6, 100)), (2,)], [6]),
    ],
    ids=["drawn out", "half swept", "nudged", "hidden", "in its place", "swapped unseen", "two alike", "swept at once"],
)
def test_each_card_is_counted_once(scenes, expected):
    assert shown(live.LiveCount(TABLE), film((1,), *scenes)) == expected


def test_a_row_in_the_place_of_another_is_new_although_their_neighbour_has_stayed():
    scenes = (1,), (1, (14, 60)), (1, (8, 60), (1, 252)), (2, (1, 252)), (2, (4, 60), (1, 252))
    assert sorted(shown(live.LiveCount(TABLE), film(*scenes)))[-2:] == [4, 14]


def test_backs_that_lay_there_from_the_first_are_not_counted_if_the_reader_names_them(monkeypatch):
    monkeypatch.setattr(live, "_is_face_up", lambda picture, faces: True)
    assert shown(live.LiveCount(TABLE), film((1, (5, 20)), (2, (5, 20), (9, 200)))) == [9]


def test_a_slow_count_loses_no_row_that_has_been_swept_away(counter):
    count = live.LiveCount(TABLE)
    count.waits = False
    counter.let.clear()
    assert shown(count, film((1,), (2, (5, 100)), (2,), (2, (12, 200)), (2,))) == []
    counter.let.set()
    assert lengths(count, RoundReport(followed=9.0)) == [5, 12]


def test_rows_that_still_wait_are_counted_when_the_frames_stop(counter):
    count = live.LiveCount(TABLE)
    count.waits = False
    counter.let.clear()
    assert shown(count, film((1,), (2, (5, 100)))) == []
    counter.let.set()
    assert count.finish()
    assert lengths(count) == [5]


def test_a_restart_loses_no_row_and_counts_none_twice(counter, tmp_path):
    count = live.LiveCount(TABLE, tmp_path)
    assert shown(count, film((1,), (2, (5, 20)))) == [5]
    count.waits = False
    counter.let.clear()
    assert shown(count, film((2, (5, 20), (9, 200)), (1, (5, 20)), start=3)) == [5]
    counter.let.set()
    (tmp_path / "spread-cut-short.npz").touch()
    restarted = live.LiveCount(TABLE, tmp_path)
    assert lengths(restarted) == [5]
    assert shown(restarted, film((5, (5, 20)), start=20, size=2), 2 * WIDTH) == [5, 9]
    restarted.reset()
    assert list(tmp_path.iterdir()) == []


def test_a_picture_that_a_false_call_overtakes_is_dropped(counter):
    count = live.LiveCount(TABLE)
    count.waits = False
    counter.let.clear()
    shown(count, film((1,), (2, (5, 100))))
    count.reset()
    counter.let.set()
    assert not count.finish()
    assert lengths(count) == []
