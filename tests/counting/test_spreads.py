"""Which of several counts of the same cards is kept."""

import numpy as np
import pytest

from referee.counting.patches import PatchPicture
from referee.counting.photos import as_spread
from referee.counting.spreads import SpreadLedger
from referee.vision.backs.seen import Reading, SeenCard, SeenSpread

SIDE = 20  # of the picture, in card widths
STEP = 0.4


def row(cards, left=5.0, chance=0.999, cut_off=False):
    strips = [(left + STEP * n, 1 if n == cards - 1 else STEP) for n in range(cards)]
    outlines = [np.array([(x, 5), (x + width, 5), (x + width, 6.4), (x, 6.4)]) for x, width in strips]
    seen = tuple(SeenCard("North", outline, outline, chance) for outline in outlines)
    return SeenSpread(seen, (Reading(("North",) * cards, chance),), cut_off)


def longest_after(*pictures):
    """Each picture is its time, whether nothing moved in it, and its rows."""
    ledger, to_picture = SpreadLedger(), np.diag([1 / SIDE, 1 / SIDE, 1])
    for t, is_clear, *rows in pictures:
        picture = PatchPicture(t, None, None, to_picture, np.array([SIDE, SIDE]), 1.0, np.array([1]), is_clear)
        ledger.enter([as_spread(each, to_picture, t) for each in rows], picture)
    return max(len(spread.cards) for spread in ledger.spreads)


@pytest.mark.parametrize(("chance", "cards"), [(0.999, 2), (0.7, 1)])
def test_a_card_that_is_drawn_out_beside_a_moving_hand_counts_if_it_is_plain(chance, cards):
    assert longest_after((0, True, row(1)), (2, False, row(2, chance=chance))) == cards


def test_a_stock_that_is_held_over_a_row_which_has_settled_adds_no_card():
    assert longest_after((0, True, row(4)), (3, True, row(4)), (3.5, False, row(5))) == 4


def test_a_scrap_beside_a_clear_row_does_not_let_a_muddled_count_replace_it():
    scrap, muddled = row(1, left=7.5, chance=0.9, cut_off=True), row(7, chance=0.8, cut_off=True)
    assert longest_after((0, True, row(4)), (1, False, scrap), (2, False, muddled)) == 4
