"""Combines the counts of one picture at two sizes, since the count seldom makes the same slip at both."""

from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial.distance import cdist

from referee.vision.backs.seen import SeenSpread, averaged

Count = dict[SeenSpread, float]  # each spread, and how many of the picture's pixels its cards explain

_SAME_CARD = 0.3  # card widths between the middles of what shows
_PREFERENCE = 10  # a count that explains 7% more weighs twice as much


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
        else:
            spreads += max(rivals, key=lambda rival: (sum(rival.values()), len(rival)))
    return spreads


def _both(counts: Count) -> SeenSpread:
    """Returns the count that agrees with the mean of their readings, with that mean as its own."""
    weights = {one: float(explained + 1) ** _PREFERENCE * one.readings[0].chance for one, explained in counts.items()}
    readings = averaged((spread.readings, weight) for spread, weight in weights.items())
    shown = max(weights, key=lambda spread: (spread.readings[0].numbers == readings[0].numbers, weights[spread]))
    return replace(shown, readings=readings)
