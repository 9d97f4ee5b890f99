"""Rendered video through the real pipeline, as far as the score sheet."""

import json
from collections import Counter
from itertools import takewhile

from referee.capture.video import VideoFile
from referee.game import events
from referee.pipeline import Pipeline
from referee.rules.house import HouseRules
from referee.rules.seating import edited, with_player_changed
from referee.store.table_file import load_table


def without_backs(table):
    return table.model_copy(update={"players": tuple(p.model_copy(update={"back": None}) for p in table.players)})


def test_a_card_that_the_host_adds_counts_once_when_the_camera_infers_it(shared, book):
    folder = shared / "rounds" / "four-players"
    plays = json.loads((folder / "truth.json").read_text())["plays"]
    hidden, above = [play for play in plays if play["pile"] == 1][1:3]
    book.adopt(without_backs(load_table(folder / "table.toml")), "Host")
    pipeline, dark = Pipeline(book.playable(book.game.table)), (hidden["t"] - 0.6, above["t"] + 0.1)
    frames = takewhile(lambda frame: frame.t < above["t"] + 4, VideoFile(folder / "round.mp4"))
    for frame in takewhile(lambda frame: frame.t < dark[0], frames):
        pipeline.step(frame)
    book.observe(book.game.open_key, pipeline.report())
    pile = next(pile for pile in book.sheet().piles if pile.cards == ("A" + hidden["card"][1],))
    book.record(1, events.CardAdded(pile=pile.id, card=hidden["card"], player=hidden["player"], t=dark[0]), "Host")

    pipeline.gap(*dark)
    for frame in (frame for frame in frames if frame.t > dark[1]):
        pipeline.step(frame)
    book.observe(book.game.open_key, report := pipeline.finish())

    assert (pile.id, hidden["card"]) in [(play.pile, play.card) for play in report.plays]
    on_the_pile = [play for play in book.sheet().plays if play.pile == pile.id and play.counts]
    assert [play.card for play in on_the_pile[:3]] == [pile.cards[0], hidden["card"], above["card"]]
    assert max(Counter(play.card for play in on_the_pile).values()) == 1
    assert on_the_pile[1].player == hidden["player"]


def test_the_camera_counts_down_from_a_pile_that_a_win_has_grown(shared, book):
    """The video deals 13 to everyone, which is what South must deal after winning a round with 12."""
    folder = shared / "kitchen" / "whole-table"
    table = without_backs(load_table(folder / "table.toml"))
    table = edited(table, rules=HouseRules(winner_pile_grows=True))
    book.adopt(with_player_changed(table, "South", nerts_pile=12), "Host")
    book.accept(1, "Host", events.CountsEntered(net=dict.fromkeys(table.names, 0) | {"South": 9}))

    pipeline = Pipeline(book.playable(book.sheet().table))
    for frame in VideoFile(folder / "round.mp4"):
        pipeline.step(frame)
    book.observe(book.game.open_key, pipeline.finish())

    def souths_cards_left(dealt):
        pipeline.adopt(with_player_changed(table, "South", nerts_pile=dealt))
        return pipeline.report().left["South"].count

    assert book.sheet().log.report.left["South"].count == souths_cards_left(13) == souths_cards_left(12) + 1
