"""Builds the one distribution over a round's numbers from watching and the backs.

A foundation that was matched to its spread is accounted for card by card, and so is a card that was ruled on. All other
cards are only counted, player by player. Each way that the former may have gone is one component of the mixture, for
each accuracy of watching and each way of laying the cards out.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import comb
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from referee.arrays import Array
from referee.scoring import rows, trust, watching
from referee.scoring.evidence import CenterCard, Evidence
from referee.scoring.layout import Layout, cards_by_pile, stacks
from referee.scoring.mixture import COUNTS, Mixture
from referee.scoring.piles import ABSENT, alignments
from referee.scoring.readings import MISREAD, UNKNOWN, Read
from referee.scoring.trust import Accuracy

# The chances of some sums of cards. A key packs three numbers for each player, and then a bit for each spread that is
# left out, into one integer, so that adding keys adds them all.
Sums: TypeAlias = Mapping[int, float]
# Spreads of one deck are foundations like the others, or sorted: all the cards, or those that no other spread shows.
RowsAre: TypeAlias = Literal["piles", "all", "rest"]
_BACKS, _POINTS, _MIXED = range(3)  # accounted for card by card; the same as they score; in mixed spreads beyond those
_BITS, _ZERO = 16, 1000  # a number is stored plus _ZERO, since it may be negative
_BEAM, _NEGLIGIBLE = 150, 1e-7

_SWIPING = (0.003, 0.98)  # the share of Nerts piles that are swiped out, at a table that doesn't and at one that does
_IN_PART = 0.02  # the weight of spreads that show only some of the cards
_ALL_MATCHED_IN_PART, _PHOTOS_IN_PART, _UNWATCHED_IN_PART = 0.005, 0.002, 0.5
_FOREIGN = 0.3  # the chance that a back which matches no deck really is nobody's
_VALUES = np.arange(COUNTS)
_CHOOSE = np.array([[comb(cards, shown) for shown in range(COUNTS)] for cards in range(COUNTS)], float)


class Case(NamedTuple):
    """Says what one component of the mixture supposes."""

    accuracy: Accuracy
    rows_are: RowsAre
    left_out: int  # a bit for each mixed spread that is not counted


@dataclass(frozen=True)
class Model:
    """Holds the distribution, and the case that each of its labels stands for."""

    mixture: Mixture
    cases: list[Case]


def model_of(evidence: Evidence, layout: Layout) -> Model:
    """Returns the distribution before any number is typed."""
    players = len(evidence.table.names)
    zero = sum(_ZERO << (_BITS * field) for field in range(3 * players))
    mixed = _added({zero: 1.0}, (_mixed(layout.read[n], odds, n, players) for n, odds in layout.mixed.items()))
    weights = trust.weights(evidence.history, watching.is_trusted(evidence)) if evidence.cards else {trust.POOR: 1.0}
    parts, cases = [], list[Case]()
    for accuracy, weight in weights.items():
        sums = _added(mixed, _card_by_card(evidence, layout, accuracy))
        for rows_are, part in _components(evidence, layout, accuracy, sums):
            parts.append(Mixture(part.tables, part.chosen, weight * part.sums, part.labels + len(cases)))
            cases += [Case(accuracy, rows_are, key >> (_BITS * 3 * players)) for key in sums]
    return Model(Mixture.joined(parts), cases)


def _shown_in_rows(evidence: Evidence, layout: Layout, accuracy: Accuracy) -> Iterator[tuple[bool, Array]]:
    """Yields whether the center was sorted, and the weights of (player, center cards in their rows, cards left)."""
    lefts = watching.lefts(evidence, accuracy)
    players, heights = lefts.shape
    put_back = watching.late_cards_put_back(evidence, heights)
    of_player = [tuple(row for row in layout.rows.values() if row.deck == deck) for deck in range(players)]
    for is_sorted in (False, True):
        tables = [rows.as_table(rows.splits(some, is_sorted, heights - 1, players), heights) for some in of_player]
        for habit in _SWIPING:
            yield is_sorted, np.array(tables) @ np.array([rows.swiped(habit, left) for left in lefts]) @ put_back


def _one(kind: int, deck: int) -> int:
    return 1 << (_BITS * (3 * deck + kind))


def _added(sums: Sums, others: Iterable[Sums]) -> Sums:
    """Returns the likeliest sums of one key from each."""
    for other in others:
        least = _NEGLIGIBLE * max(sums.values()) * max(other.values())
        added: dict[int, float] = defaultdict(float)
        for (key, chance), (other_key, other_chance) in product(sums.items(), other.items()):
            if (both := chance * other_chance) >= least:
                added[key + other_key] += both
        sums = {key: added[key] for key in heapq.nlargest(_BEAM, added, key=added.__getitem__)}
    return sums


def _mixed(spread: Read, left_out_odds: float, number: int, players: int) -> Sums:
    """Returns what a mixed spread adds to the backs that show."""
    unknown = {0: _FOREIGN} | {_one(_MIXED, deck): (1 - _FOREIGN) / players for deck in range(players)}
    found: dict[int, float] = defaultdict(float, {_one(_BACKS, players) << number: left_out_odds})
    for decks, chance in spread.readings:
        known = sum(_one(_MIXED, deck) for deck in decks if deck != UNKNOWN)
        for key, share in _added({known: chance}, [unknown] * decks.count(UNKNOWN)).items():
            found[key] += share
    return found


def _scored(card: CenterCard, deck: int, names: tuple[str, ...]) -> Sums:
    """Returns the point that a card with this back earns, if it does."""
    player = names.index(card.given_to) if card.given_to in names else deck
    return {key: chance for key, chance in ((_one(_POINTS, player), card.counts), (0, 1 - card.counts)) if chance}


def _card_by_card(evidence: Evidence, layout: Layout, accuracy: Accuracy) -> Iterator[Sums]:
    """Yields what each matched foundation adds, and then each other card that was ruled on."""
    names, by_pile, believed = evidence.table.names, cards_by_pile(evidence), stacks(evidence, accuracy)
    for number, pile in layout.piles.items():
        found: dict[int, float] = defaultdict(float)
        for (owners, unwatched), chance in alignments(believed[pile], layout.read[number]).items():
            key, ruled = sum(_one(_BACKS, deck) + _one(_POINTS, deck) for deck in unwatched), []
            for card, deck in zip((evidence.cards[n] for n in by_pile[pile]), owners, strict=True):
                if deck != ABSENT:
                    key += _one(_BACKS, deck) + (0 if card.is_ruled else _one(_POINTS, deck))
                    ruled += [_scored(card, deck, names)] if card.is_ruled else []
            for each, share in _added({key: chance}, ruled).items():
                found[each] += share
        yield found
    for pile in by_pile.keys() - layout.piles.values():
        for card, belief in zip((evidence.cards[n] for n in by_pile[pile]), believed[pile].cards, strict=True):
            if card.is_ruled:
                yield {0: 1 - belief.present} | {
                    _one(_BACKS, deck) - _one(_MIXED, deck) + point: belief.present * share * chance
                    for deck, share in enumerate(belief.owners)
                    for point, chance in _scored(card, deck, names).items()
                }


def _watched_counts(evidence: Evidence, layout: Layout, accuracy: Accuracy) -> tuple[Array, Array, float]:
    """Returns watching's weights for the cards that are only counted, the factor on their sum, and about that sum."""
    players, matched = len(evidence.table.names), set(layout.piles.values())
    if not evidence.cards:
        return *watching.unwatched_counts(players), watching.USUAL_CARDS * players
    beliefs = zip(evidence.cards, watching.beliefs(evidence, accuracy), strict=True)
    cards = [belief for card, belief in beliefs if not (card.is_ruled or card.play.pile in matched)]
    unseen = [pile.unseen for pile in evidence.report.piles if pile.id not in matched]
    further = accuracy.overlooked + accuracy.missed * len(cards) / players + watching.blind_cards(evidence)
    return *watching.counts(cards, unseen, further, players), len(cards)


def _components(
    evidence: Evidence, layout: Layout, accuracy: Accuracy, sums: Sums
) -> Iterator[tuple[RowsAre, Mixture]]:
    """Yields, for each way that the cards may be laid out, what the rows then are, and one component for each sum."""
    players = len(evidence.table.names)
    mask = (1 << _BITS * 3 * players) - 1
    packed = b"".join((key & mask).to_bytes(3 * players * _BITS // 8, "little") for key in sums)
    numbers = np.frombuffer(packed, "<u2").reshape(len(sums), players, 3).astype(int) - _ZERO
    decks = np.broadcast_to(np.arange(players)[:, None], (len(sums), players, 1))
    kinds, chosen = np.unique(np.concatenate([decks, numbers], 2).reshape(-1, 4), axis=0, return_inverse=True)
    deck, backs, points, mixed = kinds.T[:, :, None]

    weights, on_sum, expected = _watched_counts(evidence, layout, accuracy)
    counted = (_VALUES - points).clip(0)  # for each table and each number that the player may score
    possible = np.where(points <= _VALUES, np.where(counted + backs <= evidence.table.rules.deck_size, 1, MISREAD), 0)
    watched = weights[deck, counted] * possible
    on_sums = on_sum[(_VALUES - numbers[:, :, _POINTS].sum(1, keepdims=True)) % COUNTS]
    on_sums *= np.array(list(sums.values()))[:, None]

    in_part = _in_part(evidence, expected)
    to_sort: dict[RowsAre, Array | None] = {"all": counted + backs}
    if layout.piles or layout.mixed:
        to_sort["rest"] = counted - mixed
    as_piles: dict[RowsAre, Array | None] = {"piles": None}
    for is_sorted, of_rows in _shown_in_rows(evidence, layout, accuracy):
        in_rows = np.flatnonzero(of_rows.any((0, 2)))  # the numbers of center cards that someone's rows may show
        for share, weight in zip(_shares_shown(layout, expected, is_sorted), (1, in_part), strict=True):
            beyond = mixed + (0 if is_sorted else in_rows)
            chance = _showing(share)[counted[:, :, None], beyond.clip(0, COUNTS - 1)[:, None, :]]
            chance *= np.where(beyond < 0, 1 - share, 1)[:, None, :]
            for rows_are, cards in (to_sort if is_sorted else as_piles).items():
                laid_out = (
                    1 if cards is None else rows.laid_out(in_part)[cards.clip(0, COUNTS - 1)[:, :, None], in_rows]
                )
                tables = (watched[:, :, None] * chance * laid_out) @ of_rows[:, in_rows][deck[:, 0]]
                yield rows_are, Mixture(tables, chosen.reshape(-1, players), weight * on_sums, np.arange(len(sums)))


def _in_part(evidence: Evidence, expected: float) -> float:
    """Returns the weight of a count that lacks some of the cards, against one that has them all."""
    if evidence.cards:
        return _IN_PART if expected else _ALL_MATCHED_IN_PART
    by_photo = any(shown.photo is not None for shown in evidence.spreads)
    return _PHOTOS_IN_PART if by_photo and not evidence.unread else _UNWATCHED_IN_PART


def _shares_shown(layout: Layout, expected: float, is_sorted: bool) -> tuple[float, float]:
    """Returns the share of the counted cards that the mixed spreads show, if they are all of them and if not."""
    used = [(layout.read[number], 1 / (1 + odds)) for number, odds in layout.mixed.items()]
    shown = sum(len(spread.decks) * chance for spread, chance in used)
    hidden = sum(spread.hidden * chance for spread, chance in used)
    as_piles = [row for row in layout.rows.values() if row.in_center is not False and not is_sorted]
    in_all = shown + sum(len(row.spread.decks) for row in as_piles)
    return min(1 - hidden / (shown + hidden + 1), 1 - MISREAD), min(in_all, expected) / (expected + 1)


def _showing(share: float) -> Array:
    """Returns the chances of (cards, how many of them show), if each shows with this chance. A back may be imagined."""
    cards, shown = np.indices((COUNTS, COUNTS))
    imagined = MISREAD * cards * (shown == cards + 1) + MISREAD**3
    return np.asarray(_CHOOSE * share**shown * (1 - share) ** (cards - shown).clip(0) + imagined)
