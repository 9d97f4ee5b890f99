"""A card that may have landed after the call holds the round back, and one tap settles it."""

import re
from dataclasses import replace

import pytest

from tests.game.builders import clearly, left_of, tally_of, watched

PLAYED = clearly(watched("NSNNSSNS", "SNNSNS", "NNSS", left=left_of(North=0, South=4)))


def with_last_card(**details):
    """Returns a round whose backs are all counted, and whose last card is South's."""
    last = replace(PLAYED.plays[-1], **details)
    tally = tally_of("N" * 9, "S" * 9, "S" * 4)
    return replace(PLAYED, plays=(*PLAYED.plays[:-1], last), ended=last.t + 0.5, tally=tally)


@pytest.mark.parametrize(("answer", "center"), [(0, 8), (1, 9)])
def test_the_host_says_whether_a_close_card_was_late(host, book, answer, center):
    book.observe(book.game.open_key, with_last_card(late_chance=0.3))
    assert [(asked.player, asked.about, asked.options[:2]) for asked in book.sheet().questions] == [
        ("South", "center", (9, 8))
    ]
    page = host.get("/").text
    assert "its time is a guess" in page and not book.sheet().records_itself
    assert "land too late?" in page and "how many of your cards" not in page  # one question, the same as the TV's
    t = re.findall(r'value="call_moved"><input type="hidden" name="t" value="([\d.]+)"', page)[answer]
    assert host.post("/api/rounds/1/rulings", data={"kind": "call_moved", "t": t}).status_code == 201
    settled = book.sheet(1)
    assert settled.counts["South"].center == center and "land too late" not in host.get("/rounds/1").text
    assert settled.outcome.center["South"].chance > 0.95


def test_a_heard_call_with_no_close_card_asks_nothing(host, book):
    book.observe(book.game.open_key, replace(with_last_card(), heard=True))
    assert "The call was heard" in host.get("/rounds/1").text and book.sheet(1).is_complete


def test_a_late_card_from_the_nerts_pile_is_probably_one_of_the_cards_left(host, book):
    book.observe(book.game.open_key, replace(with_last_card(late=True, from_nerts_pile=True), heard=True))
    left = book.sheet().outcome.left["South"]
    assert left.options[:2] == (5, 4) and not left.sure
