"""How fast the referee is, and what it does when that is not fast enough."""

import threading

import numpy as np
import pytest

from referee.live import backlog, disk_buffer, notices
from referee.live.disk_buffer import DiskBuffer
from referee.live.status import Rate
from referee.pipeline import Pipeline
from tests.capture.media import nearly_full, number_of, numbered_frames
from tests.live.evenings import assert_not_watched, between, refereed_at_leisure, was_watched_throughout


def test_the_refereed_rate_counts_only_the_frames_that_are_looked_at(start_evening, opening_frames, monkeypatch):
    monkeypatch.setattr(Rate, "per_second", property(lambda rate: rate.total))
    monkeypatch.setattr(Pipeline, "wants", lambda _, t: t in [frame.t for frame in opening_frames[::2]])
    evening = start_evening()
    evening.show(opening_frames[:20])
    camera = evening.host.get("/api/camera").json
    assert (camera["fps"], camera["refereed_fps"]) == (20, 10)


@pytest.fixture
def processor(monkeypatch):
    """The pipeline takes no frame until this is set."""
    free, step = threading.Event(), Pipeline.step
    monkeypatch.setattr(Pipeline, "step", lambda *given: free.wait(60) and step(*given))
    yield free
    free.set()


def plays_of(plays):
    return sorted((play.card, play.player, play.verdict) for play in plays)


@pytest.mark.parametrize(("record", "exact_bytes"), [(True, 10**9), (False, 10**9), (False, 0)])
def test_a_busy_computer_reaches_the_same_plays_later(
    start_evening, opening_frames, demo_table, processor, monkeypatch, record, exact_bytes
):
    monkeypatch.setattr(disk_buffer, "EXACT_BYTES", exact_bytes)
    evening = start_evening(record=record)
    evening.send(opening_frames)
    camera = evening.host.get("/api/camera").json
    assert camera["behind_s"] == pytest.approx(opening_frames[-1].t, abs=0.1) and not camera["shedding"]
    assert notices.BEHIND.format(5) in evening.host.get("/").text
    processor.set()
    sheet = evening.call()
    assert was_watched_throughout(sheet)
    assert plays_of(sheet.plays) == plays_of(refereed_at_leisure(demo_table, opening_frames).plays)
    assert evening.station.status().behind_s == 0 and "behind the table" not in evening.host.get("/").text


def test_a_call_and_the_next_round_wait_their_turn_but_the_pages_do_not(start_evening, opening_frames, processor):
    evening = start_evening()
    book, heard = evening.book, []
    evening.send(between(opening_frames, 0, 5))
    evening.host.post("/rounds/1/call")
    evening.send(between(opening_frames, 5, 5.5))
    assert book.sheet().phase == "counting" and not was_watched_throughout(book.sheet())
    assert evening.host.post("/api/rounds", json={"center": {"North": 1}}).status_code == 201
    evening.send(between(opening_frames, 5.5, 6))
    with pytest.MonkeyPatch.context() as patch:
        for name in ("step", "call", "next_round"):
            method = getattr(Pipeline, name)
            patch.setattr(Pipeline, name, lambda *a, name=name, method=method: heard.append(name) or method(*a))
        processor.set()
        evening.show([])
    assert heard.index("next_round") - heard.index("call") - 1 == len(between(opening_frames, 5, 5.5))
    assert len(heard) - heard.index("next_round") - 1 == len(between(opening_frames, 5.5, 6))


def test_frames_for_which_there_is_no_room_are_not_watched(start_evening, opening_frames, processor, monkeypatch):
    evening = start_evening()
    evening.send(between(opening_frames, 0, 5))
    with monkeypatch.context() as disk:
        nearly_full(disk)
        evening.send(between(opening_frames, 5, 5.2))
    assert notices.SHEDDING in evening.night.notices and evening.station.status().shedding
    evening.send(between(opening_frames, 5.2, 6))
    processor.set()
    assert_not_watched(evening.call())


def test_a_backlog_keeps_its_order_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(backlog, "_MOST_PIXELS_IN_MEMORY", 100_000)
    monkeypatch.setattr(disk_buffer, "_FILE_BYTES", 400_000)
    monkeypatch.setattr(disk_buffer, "EXACT_BYTES", 1_000_000)
    waiting, taken = backlog.Backlog(tmp_path), []
    for number, frame in enumerate(numbered_frames(60)):
        assert waiting.add_frame(frame)
        if number % 3 == 0:
            taken.append(waiting.take(0))
    taken += iter(lambda: waiting.take(0), None)
    assert [(number_of(frame.rgb()), frame.t) for frame in taken] == [(number, number / 30) for number in range(60)]
    assert waiting.is_done and not list(tmp_path.iterdir())


def test_a_spill_is_exact_and_bounded_and_gives_its_room_back(tmp_path, opening_frames, monkeypatch):
    monkeypatch.setattr(disk_buffer, "MOST_BYTES", 1)
    kept, frame = DiskBuffer(tmp_path), opening_frames[0]
    buffered = kept.write(frame)
    assert kept.write(frame) is None
    assert np.array_equal(kept.take(buffered).rgb(), frame.at(0).rgb()) and buffered.file.closed
    kept.forget(kept.write(frame))
