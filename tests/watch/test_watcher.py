"""What the watcher makes of the demo's first seconds, which are rendered."""

from dataclasses import replace
from itertools import takewhile

from referee.capture.video import VideoFile
from referee.pipeline import watch_table
from referee.resources import bundled
from referee.store.table_file import load_table
from referee.tracking.rounds import RoundDecoder
from referee.vision.watch.regions import Region


def test_faces_that_the_detector_takes_for_backs_are_still_followed_in_the_center(monkeypatch):
    table, detect = load_table(bundled("demo") / "table.toml"), Region.detect

    def piles():
        frames = takewhile(lambda frame: frame.t < 6, VideoFile(bundled("demo") / "round.mp4"))
        record = watch_table(frames, table, table.rules.card_game.deck.cards)
        return [pile.cards for pile in RoundDecoder(record, table).report().piles]

    expected = piles()
    monkeypatch.setattr(Region, "detect", lambda region: [replace(box, kind="back") for box in detect(region)])
    assert expected and piles() == expected
