"""One picture's counts at two sizes, made up by hand."""

import numpy as np
import pytest

from referee.vision.backs.combining import combined
from referee.vision.backs.seen import Reading, SeenCard, SeenSpread

WIDTH, STRIP = 50, np.array([(0, 0), (20, 0), (20, 70), (0, 70)])


def row(chances, left=0, cut_off=False):
    """A row of one deck, with the chance of each length. The first is drawn."""
    strips = [np.add(STRIP, (left + 20 * n, 0)) for n in range(next(iter(chances)))]
    readings = tuple(Reading(("A",) * length, chance) for length, chance in chances.items())
    return SeenSpread(tuple(SeenCard("A", strip, strip, 1) for strip in strips), readings, cut_off)


def lengths(spread):
    return {len(reading.decks): reading.chance for reading in spread.readings}


def test_two_counts_that_agree_halve_their_doubt():
    [spread] = combined({row({5: 0.9, 6: 0.1}): 100}, {row({5: 0.9, 4: 0.1}): 100}, WIDTH)
    assert lengths(spread) == pytest.approx({5: 0.95, 6: 0.025, 4: 0.025})


def test_two_counts_that_disagree_are_averaged():
    [spread] = combined({row({5: 0.8, 6: 0.2}): 100}, {row({6: 1.0}): 100}, WIDTH)
    assert len(spread.cards) == 6 and lengths(spread) == pytest.approx({6: 0.6, 5: 0.4})


def test_the_count_that_found_both_ends_is_preferred():
    [spread] = combined({row({6: 1.0}, cut_off=True): 102}, {row({5: 1.0}): 100}, WIDTH)
    assert (len(spread.cards), spread.cut_off) == (5, False)


def test_what_only_one_size_finds_is_kept_unless_it_is_a_row_with_no_ends():
    whole, half_hidden, floor = row({3: 1.0}), row({1: 1.0}, 300, cut_off=True), row({4: 1.0}, 600, cut_off=True)
    assert combined({whole: 100, half_hidden: 20, floor: 100}, {}, WIDTH) == [whole, half_hidden]


def test_a_whole_row_is_preferred_to_the_same_cards_in_two_pieces():
    whole, pieces = row({5: 1.0}), {row({4: 1.0}, cut_off=True): 70, row({1: 1.0}, 80): 32}
    assert combined(pieces, {whole: 100}, WIDTH) == [whole]
