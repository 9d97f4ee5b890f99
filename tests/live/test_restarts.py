"""A restart, a resumed round or an Undo loses nothing, because the round is made again from its log of sightings."""

import shutil

import pytest

from referee.capture.video import VideoFile
from referee.lab.simulator.cast import draw_cast
from referee.lab.simulator.filming.render import film
from referee.lab.simulator.folder import save_table, save_video
from referee.lab.simulator.play import write_script
from referee.lab.simulator.settings import CameraSettings, Mishaps, RoundSettings
from referee.pipeline import Pipeline
from referee.store.table_file import load_table
from tests.capture.waiting import wait_until
from tests.live.evenings import OPENING_S, between, refereed_at_leisure, was_watched_throughout


@pytest.fixture(scope="module")
def short_round(tmp_path_factory):
    """The folder of a few plays by two players, who then lay out their cards to be counted."""
    folder, camera = tmp_path_factory.mktemp("short"), CameraSettings(720, 15)
    calm = Mishaps(head=0, bump=0, lamp=0)
    settings = RoundSettings(13, 2, 8, card_width=80, mishaps=calm, ending="sorted", show_nerts_piles=True)
    script, cast = write_script(settings), draw_cast(13, 2)
    save_table(folder, settings, script, cast)
    save_video(folder / "round.mp4", film(script, cast, camera), camera, 20, "ultrafast")
    return folder


def seen(sheet):
    """What the camera says of a round, leaving out what may drift by a pixel."""
    report = sheet.log.report
    spreads = [spread.owners for spread in report.tally.spreads] if report.tally else []
    plays = [(play.id, play.card, play.player, play.verdict, play.late) for play in sheet.plays]
    return report.phase, plays, {name: left.count for name, left in report.left.items()}, spreads, report.blind


def test_the_count_and_the_cards_left_outlive_a_restart_and_every_undo(start_evening, short_round, book, monkeypatch):
    monkeypatch.setattr("referee.server.countdown.WAIT_S", 1e9)
    table = load_table(short_round / "table.toml")
    evening = start_evening(table)
    evening.show(VideoFile(short_round / "round.mp4"))
    evening.station._play.finish()
    counted = seen(evening.settled_sheet())
    assert counted[0] == "counting" and all(counted[1:4])

    evening.close()
    evening = start_evening(table)
    assert seen(evening.settled_sheet()) == counted

    typed = {"center": dict.fromkeys(table.names, 1), "callers": table.names[:1]}
    for path, body in (("/rounds/1/resume", None), ("/api/rounds", typed)):
        before = {line.id for line in book.sheet(1).record}
        assert evening.host.post(path, json=body).status_code < 400
        wait_until(lambda: evening.station.is_caught_up)
        for line in reversed([line for line in book.sheet(1).record if line.id not in before and line.undoable]):
            assert evening.host.post(f"/undo/{line.id}").status_code < 400
        evening.settled_sheet()
        assert seen(book.sheet(1)) == counted


def test_a_round_carries_on_after_a_restart_with_its_plays_and_their_ids(start_evening, opening_frames):
    evening = start_evening()
    evening.show(between(opening_frames, 0, 0.6 * OPENING_S))
    early = seen(evening.settled_sheet())
    evening.close()
    evening = start_evening()
    assert seen(evening.settled_sheet())[:3] == early[:3] and early[1]
    evening.show(between(opening_frames, 0.6 * OPENING_S, OPENING_S))
    sheet = evening.call()
    assert seen(sheet)[1][: len(early[1])] == early[1] and len(sheet.plays) > len(early[1])
    assert not was_watched_throughout(sheet)


def test_a_referee_that_was_behind_when_it_stopped_finishes_from_the_recording(
    start_evening, opening_frames, demo_table, monkeypatch
):
    monkeypatch.setattr("referee.capture.recording.recorder._BACKLOG_FRAMES", 0)  # no limit, for frames sent at once
    evening = start_evening(record=True)
    evening.show(opening_frames[:10])
    with monkeypatch.context() as stuck:
        stuck.setattr(Pipeline, "step", lambda *_: None)
        evening.show(opening_frames[10:])
        evening.close()
    assert not evening.book.sheet().plays
    sheet = start_evening(record=True).settled_sheet()
    at_leisure = refereed_at_leisure(demo_table, opening_frames)
    assert [play.card for play in sheet.plays] == [play.card for play in at_leisure.plays]


def test_a_round_with_no_log_keeps_its_plays_and_gives_way_to_the_next(start_evening, opening_frames, book):
    evening = start_evening()
    evening.show(opening_frames)
    stored = seen(evening.settled_sheet())
    evening.close()
    shutil.rmtree(book.folder.root / "rounds")  # as the first release left it, or a backup brings it back

    evening = start_evening()
    evening.show(opening_frames[:10])
    evening.night.sync()
    assert (book.game.open_number, seen(book.sheet())) == (1, stored)
    evening.show(opening_frames[10:])
    wait_until(lambda: book.game.open_number == 2)
    assert [play.card for play in evening.settled_sheet().plays] == [card for _, card, *_ in stored[1]]
    assert seen(book.sheet(1)) == stored


def test_a_log_is_kept_with_recording_off_and_goes_with_its_game(start_evening, opening_frames, book):
    evening = start_evening(record=False)
    evening.show(opening_frames)
    key = evening.settled_sheet().key
    assert evening.station.folders.has_log(key)
    evening.host.post(f"/games/{book.game.id}/delete")
    assert not (book.folder.root / "rounds" / key).exists()
