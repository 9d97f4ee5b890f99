"""Combines the counts of one picture at two sizes, since the count seldom makes the same slip at both."""

from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial.distance import cdist

from referee.vision.backs.photo_scale import FEW_CARDS
from referee.vision.backs.seen import Reading, SeenSpread, averaged

Count = dict[SeenSpread, float]  # each spread, and how many of the picture's pixels its cards explain

_SAME_CARD = 0.3  # card widths between the middles of what shows
_PREFERENCE = 10  # a count that explains 7% more weighs twice as much
_CUT_OFF = 0.2  # the weight of a count that has not found both ends
_OWN_SLIPS = 0.5  # the share of a count's slips that the other size does not make too


def combined(first: Count, second: Count, card_width_px: float) -> list[SeenSpread]:
    """Returns each spread once. Where the two counts divide some cards into spreads differently, the better is kept."""
    middles = {spread: np.array([card.outline.mean(0) for card in spread.cards]) for spread in first | second}
    groups = DisjointSet(middles)
    for one in first:
        for other in second:
            if cdist(middles[one], middles[other]).min() < _SAME_CARD * card_width_px:
                groups.merge(one, other)
    spreads = []
    for group in groups.subsets():
        rivals = [{spread: count[spread] for spread in count if spread in group} for count in (first, second)]
        if all(len(rival) == 1 for rival in rivals):
            spreads.append(_both(rivals[0] | rivals[1]))
        elif all(rivals):
            spreads += max(rivals, key=lambda rival: (_weight(rival), len(rival)))
        else:  # A count can overlook a half-hidden card, but a long row with no ends is a floor or a cloth.
            spreads += [spread for spread in group if not spread.cut_off or len(spread.cards) <= FEW_CARDS]
    return spreads


def _weight(count: Count) -> float:
    return float(sum(count.values()) + 1) ** _PREFERENCE * (_CUT_OFF if any(one.cut_off for one in count) else 1)


def _both(counts: Count) -> SeenSpread:
    """Returns the count that agrees with the mean of their readings, with that mean. Agreement makes it surer."""
    weights = {spread: _weight({spread: area}) for spread, area in counts.items()}
    readings = averaged((spread.readings, weight) for spread, weight in weights.items())
    if all(spread.readings[0].numbers == readings[0].numbers for spread in weights):
        others = tuple(Reading(other.decks, (1 - _OWN_SLIPS) * other.chance) for other in readings[1:])
        readings = (Reading(readings[0].decks, 1 - sum(other.chance for other in others)), *others)
    shown = max(weights, key=lambda spread: (spread.readings[0].numbers == readings[0].numbers, weights[spread]))
    return replace(shown, readings=readings, stack=all(spread.stack for spread in weights))
