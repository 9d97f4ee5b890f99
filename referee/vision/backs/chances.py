"""Turns the scored paths of a spread into the chances of each number of cards of each deck."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from referee.arrays import Array
from referee.vision.backs.appearance import unlike_enrolled
from referee.vision.backs.checks import POOR_FIT, Checked

Decks = tuple[int, ...]  # top card first
STRANGE = -1  # the deck of a back that nobody enrolled

_DRAWS = 2000
_MOST_READINGS = 32
# The log-odds of a slip at one card that the scores know nothing of, and what adds to them; see docs/backs.md.
_SLIP = -9.8
_SLIP_WEIGHTS = np.array([1.5, 10.7, 5.5])  # for its thinness, its misfit and its spread's unevenness
_USUAL_UNEVENNESS = 0.3
_THIN_PX = 8.0
_MISTAKEN = 0.3  # the share of slips in which a card is taken for another deck's
_STRANGE_ODDS = 13.0  # against a card's colours, at which it is as likely as not to be of no enrolled deck


@dataclass(frozen=True, eq=False)
class Weighed:
    """Holds a spread's readings, and what each card of its likeliest path is taken for, bottom first."""

    readings: list[tuple[Decks, float]]  # that path's first, and then the others, likeliest first
    decks: Array
    chances: Array


def weighed(checked: Checked, leftover: float) -> Weighed:
    """Returns a spread's chances. `leftover` is the chance that the backs which no card explains hold one more."""
    scene, ways, misfits = checked.scene, checked.ways, checked.misfits
    way, path, cards = ways[0], ways[0].best[0], ways[0].likeliest
    slips = _slips(cards.depths_px, misfits)
    oddness = np.maximum(way.surprises[path], unlike_enrolled(cards.appearances))
    # A fine print that is placed a little wrongly fits badly too, but it is not of a surprising colour.
    misfit_odds = np.minimum(30 * (misfits - misfits.min() - POOR_FIT), 4 * (way.surprises[path] - 2.5))
    strange = expit(np.maximum(oddness - _STRANGE_ODDS, misfit_odds))
    names = np.where(strange > 0.5, STRANGE, cards.decks)

    chances: dict[Decks, float] = defaultdict(float)
    orders: dict[Decks, Decks] = {}

    def add(bottom_first: Array, chance: float) -> None:
        decks = tuple(bottom_first[::-1].tolist())
        chances[orders.setdefault(tuple(sorted(decks)), decks)] += chance

    others = _slipped(
        names, cards.decks, np.append(slips, leftover), np.minimum(strange, 1 - strange), scene.templates.count
    )
    slipped = -np.expm1(-sum(chance for _, chance in others))
    add(names, 0)
    for decks, chance in others:
        add(decks, slipped * chance / sum(chance for _, chance in others))
    weights = softmax([one.best[1] for one in ways])
    drawn = [one.paths.drawn(_DRAWS, np.random.default_rng(0)) for one in ways]
    for one, visits, weight in zip(ways, drawn, weights, strict=True):
        nearest = np.abs(one.cards.centers[:, None] - cards.centers).argmin(1)
        decks = np.where(names[nearest] == STRANGE, STRANGE, one.cards.decks)
        # A random weight for each deck gives one number that tells different counts apart.
        holdings = visits @ np.random.default_rng(0).integers(1 << 40, size=scene.templates.count + 1)[decks]
        _, draws, counts = np.unique(holdings, return_index=True, return_counts=True)
        for draw, count in zip(draws, counts, strict=True):
            add(decks[visits[draw]], (1 - slipped) * weight * count / _DRAWS)
    first = next(iter(chances))
    kept = {first: chances[first]} | dict(sorted(chances.items(), key=lambda pair: -pair[1])[:_MOST_READINGS])
    alike = (way.cards.decks[:, None] == cards.decks) & (np.abs(way.starts_px[:, None] - way.starts_px[path]) < 3)
    certainty = (drawn[0].mean(0) @ alike).clip(0, 1) * (1 - slips) * np.maximum(strange, 1 - strange)
    return Weighed([(decks, float(chance / sum(kept.values()))) for decks, chance in kept.items()], names, certainty)


def _slips(depths_px: Array, misfits: Array) -> Array:
    """Returns the chance of a slip at each card. A hand that swipes unevenly also leaves cards that hardly show."""
    steps_px = depths_px[:-1]
    unevenness = steps_px.std() / steps_px.mean() if len(steps_px) > 1 else _USUAL_UNEVENNESS
    signs = np.exp(-((depths_px / _THIN_PX) ** 2)), misfits, np.full(len(misfits), unevenness)
    return np.asarray(expit(_SLIP + _SLIP_WEIGHTS @ signs))


def _slipped(names: Array, decks: Array, slips: Array, misnamed: Array, deck_count: int) -> list[tuple[Array, float]]:
    """Returns the readings that are one slip from the likeliest, with their odds. `slips` ends with one for the top."""
    readings = []
    missed = Counter(names.tolist())  # a card that was missed is of any deck, in proportion to those in the spread
    for place, slip in enumerate(slips):
        readings += [(np.insert(names, place, deck), slip * count / len(names) / 2) for deck, count in missed.items()]
    for place, (slip, chance) in enumerate(zip(slips, misnamed, strict=False)):
        renamed = {deck: _MISTAKEN * slip / deck_count for deck in range(deck_count) if deck != names[place]}
        renamed[decks[place] if names[place] == STRANGE else STRANGE] = chance
        readings.append((np.delete(names, place), (1 - _MISTAKEN) * slip / 2))
        readings += [(np.where(np.arange(len(names)) == place, deck, names), odds) for deck, odds in renamed.items()]
    return readings
