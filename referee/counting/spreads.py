"""Keeps each spread once, although it may be pictured half laid, whole, nudged, and half swept away."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from referee.arrays import Array
from referee.counting.patches import PatchPicture
from referee.tracking.counted import Spread
from referee.vision.backs.seen import averaged

# Distances are in card widths, between the middles of what shows of two cards.
_UNMOVED, _NUDGED, _TOUCHING = 0.15, 0.6, 1.0
_LONGER = 0.2  # a spread that has grown by this much shows more
_MUDDLED = 0.2  # a count with so much more doubt than another has something lying on it
_A_HAND = 4.0  # which may make it seem this much longer, for each unit of that further doubt
_DISTURBED = 0.4  # the further doubt of a count in which something was moving
_PLAIN = 0.98  # the chance of a reading in which no hand is taken for a card
_MOST = 0.7  # of a spread's cards
_LAYING_S = 4.0  # for which a spread may still be drawn out or straightened
_UNDER_A_HAND_S = 6.0  # within this time, a muddled count is of whatever lies clear in its place
_FEWEST_IN_PART = 3  # cards; fewer may lie just where others did by chance
_LEAST_DOUBT = 0.02


class SpreadLedger:
    """Holds the spreads of one round. `earlier` are those from before a restart."""

    def __init__(self, earlier: Iterable[Spread] = ()) -> None:
        self._spreads = {spread.id: spread for spread in earlier}
        self._patches: dict[int, int] = {}  # of each spread
        self._looks: Counter[int] = Counter()
        self._disturbed: set[Spread] = set()
        self._scale = np.ones(2)

    @property
    def spreads(self) -> tuple[Spread, ...]:
        """Returns every spread so far, whether or not it has been swept away."""
        return tuple(self._spreads[number] for number in sorted(self._spreads))

    def enter(self, seen: Sequence[Spread], picture: PatchPicture) -> None:
        """Takes the spreads that were counted in a picture."""
        self._scale, patches = picture.frame_wh / picture.card_width_px, picture.patches.tolist()
        self._disturbed.update(() if picture.is_clear else seen)
        groups: list[tuple[set[int], list[Spread]]] = []  # under a hand one spread is seen as two, and two may join
        for new in seen:
            olds = {n for n, old in self._spreads.items() if self._is_same(old, new, self._patches.get(n) in patches)}
            joined = [group for group in groups if group[0] & olds]
            groups = [group for group in groups if group not in joined]
            groups.append((olds.union(*(ids for ids, _ in joined)), [*(s for _, some in joined for s in some), new]))
        for olds, news in groups:
            next_id = max(self._spreads, default=0) + 1
            best = self._best([self._spreads.pop(number) for number in sorted(olds)], news)
            for number, spread in zip([*sorted(olds), *range(next_id, next_id + len(best))], best, strict=False):
                self._spreads[number], self._patches[number] = replace(spread, id=number), patches[0]
                self._disturbed.update([self._spreads[number]] if spread in self._disturbed else ())

    def _places(self, spread: Spread) -> Array:
        outlines = [np.array(card.outline) for card in spread.cards]
        return np.array([self._scale * (outline.min(0) + outline.max(0)) / 2 for outline in outlines])

    def _is_same(self, old: Spread, new: Spread, never_left: bool) -> bool:
        """Returns whether two spreads share cards. One that had gone from sight must be back just where it was."""
        gaps = np.linalg.norm(self._places(old)[:, None] - self._places(new), axis=2)
        alike = np.array([[a == b or None in (a, b) for b in new.owners] for a in old.owners])
        if gaps.size == 1:
            return bool(alike.all() and gaps.min() < _NUDGED)
        shorter = int(len(old.cards) < len(new.cards))
        # A row that comes later and is of another length may be laid over the very place of one that has gone.
        apart_s, is_muddled = abs(new.t - old.t), max(self._doubt([old]), self._doubt([new])) > _MUDDLED
        is_the_one = never_left and (apart_s < _LAYING_S or len(old.cards) == len(new.cards))
        if is_the_one or (is_muddled and apart_s < _UNDER_A_HAND_S):
            spread_anew = SequenceMatcher(None, old.owners, new.owners, autojunk=False).ratio() >= _MOST
            nudged = ((gaps < _NUDGED) & alike).any(shorter).mean() >= _MOST
            return bool(nudged or (spread_anew and gaps.min() < _TOUCHING))
        may_be_part = old.cut_off or new.cut_off or (never_left and min(gaps.shape) >= _FEWEST_IN_PART)
        return bool(((gaps < _UNMOVED) & alike).any(shorter).sum() >= _MOST * (min if may_be_part else max)(gaps.shape))

    def _best(self, olds: list[Spread], news: list[Spread]) -> list[Spread]:
        """Returns whichever shows more. Two counts of the same cards are averaged, since their errors go together."""
        if not olds:
            return news
        was, now = (sum(map(self._length, some)) for some in (olds, news))
        clearer, muddier = sorted((olds, news), key=self._doubt)
        further_doubt = self._doubt(muddier) - self._doubt(clearer)
        has_grown = now > was + _LONGER and self._is_being_laid(olds[0], news[0])
        if further_doubt > _MUDDLED and abs(now - was) < _A_HAND * min(further_doubt, 1) and not has_grown:
            return clearer
        if abs(now - was) > _LONGER:
            return news if now > was else olds
        if len(olds) > 1 or len(news) > 1:
            return clearer
        self._looks[olds[0].id] += 1
        return [_averaged({olds[0]: self._looks[olds[0].id] / self._doubt(olds), news[0]: 1 / self._doubt(news)})]

    def _is_being_laid(self, old: Spread, new: Spread) -> bool:
        """Returns whether `new` is a confident count, made soon after the only earlier count of that spread."""
        is_plain = bool(new.readings) and new.readings[0].chance > _PLAIN and not new.cut_off
        return is_plain and 0 < new.t - old.t < _LAYING_S and not self._looks[old.id]

    def _doubt(self, spreads: list[Spread]) -> float:
        """Returns the spreads' mean doubt, weighted by their cards, so that one stray card adds little."""
        chances = np.array([spread.readings[0].chance if spread.readings else 0 for spread in spreads])
        flaws = np.array([spread.cut_off + _DISTURBED * (spread in self._disturbed) for spread in spreads])
        return float(np.average(_LEAST_DOUBT + 1 - chances + flaws, weights=[len(spread.cards) for spread in spreads]))

    def _length(self, spread: Spread) -> float:
        """Returns about how far a spread's cards have been drawn out. A back that is nobody's may be a hand."""
        cards = [card for card in spread.cards if card.player] or spread.cards
        points = self._scale * np.array([point for card in cards for point in card.outline])
        return float(np.linalg.norm(points[:, None] - points, axis=2).max()) - _TOUCHING


def _averaged(weights: dict[Spread, float]) -> Spread:
    """Returns the spread with the weighted mean of its counts' readings."""
    readings = averaged((spread.readings, weight) for spread, weight in weights.items())
    shown = max(weights, key=lambda spread: (spread.owners == readings[0].decks, weights[spread]))
    return replace(shown, readings=readings)
