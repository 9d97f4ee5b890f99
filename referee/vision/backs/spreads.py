"""Gathers counted cards into spreads, top card first."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs.maps import STRIDE
from referee.vision.backs.strips import keys_around, keys_of

_SIDE = 14  # cells, two deep
_OVERLAP = 0.18  # of a card; spreads that only touch share less


@dataclass(frozen=True, eq=False)
class SeenCard:
    owner: str | None
    corners: Array
    shows: Array  # points on the part that shows
    doubt: str | None
    outline: Array  # of the part that shows


@dataclass(frozen=True, eq=False)
class SeenSpread:
    cards: tuple[SeenCard, ...]
    trouble: str | None = None  # a doubt about the whole, not about one card

    @property
    def doubt(self) -> str | None:
        return next((card.doubt for card in self.cards if card.doubt), self.trouble)

    def mapped(self, warp: Array) -> "SeenSpread":
        """The same spread in another picture."""
        cards = []
        for card in self.cards:
            corners, shows, outline = (
                geometry.project(points, warp) for points in (card.corners, card.shows, card.outline)
            )
            cards.append(replace(card, corners=corners, shows=shows, outline=outline))
        return SeenSpread(tuple(cards), self.trouble)


def gather(cards: list[SeenCard]) -> list[SeenSpread]:
    """The cards are placed in the picture that the maps were drawn from."""
    count = len(cards)
    above = np.zeros((count, count))  # how much of the row's card shows inside the column's card
    group = list(range(count))
    centers = np.array([card.corners.mean(0) for card in cards]).reshape(-1, 2)
    sizes = np.array([geometry.area(card.corners) for card in cards])
    near = ((centers[:, None] - centers) ** 2).sum(2) < 2 * sizes
    for one, other in zip(*np.nonzero(np.triu(near, 1)), strict=True):
        if geometry.shared_area(cards[one].corners, cards[other].corners) > _OVERLAP * sizes[one]:
            above[one, other] = within(cards[one].shows, cards[other].corners, 0.9).sum()
            above[other, one] = within(cards[other].shows, cards[one].corners, 0.9).sum()
            joined, kept = group[other], group[one]
            group = [kept if label == joined else label for label in group]
    # A card of even pattern may be fitted pointing the wrong way, which would part its ribbon there.
    beside, tops = (
        _side_by_side(cards, near),
        {n for n in range(count) if len(cards[n].shows) * STRIDE**2 > 0.8 * sizes[n]},
    )
    for one, other in zip(*np.nonzero(beside), strict=True):
        if not any(group[top] == group[one] for top in tops):
            joined, kept = group[one], group[other]
            group = [kept if label == joined else label for label in group]
    spreads = []
    for label in dict.fromkeys(group):
        order = _top_first([number for number in range(count) if group[number] == label], above)
        if not all(beside[pair] for pair in pairwise(order)) and len(top := tops & set(order)) == 1:
            order = _along_the_ribbon(top.pop(), order, beside) or order
        spreads.append(SeenSpread(tuple(cards[number] for number in order)))
    return sorted(spreads, key=lambda spread: tuple(spread.cards[0].corners.mean(0)[::-1]))


def within(points: Array, corners: Array, share: float = 1.0) -> Array:
    places = geometry.project(points, geometry.warp_between(corners, geometry.UNIT_SQUARE))
    return np.asarray(np.abs(places).max(1) < share / 2)


def _side_by_side(cards: list[SeenCard], near: Array) -> Array:
    """For each pair, the number of cells along which they meet, if that is most of a card's side; else 0."""
    cells = [(card.shows // STRIDE).astype(int) for card in cards]
    own, around = [set(keys_of(some)) for some in cells], [keys_around(some) for some in cells]
    meeting = np.zeros(near.shape, int)
    for one, other in zip(*np.nonzero(np.triu(near, 1)), strict=True):
        meeting[one, other] = meeting[other, one] = len(around[one] & own[other])
    return np.where(meeting >= _SIDE, meeting, 0)


def _along_the_ribbon(top: int, members: list[int], beside: Array) -> list[int] | None:
    order, rest = [top], [one for one in members if one != top]
    while rest:
        order.append(rest.pop(int(beside[order[-1], rest].argmax())))
    return order if all(beside[pair] for pair in pairwise(order)) else None


def _top_first(members: list[int], above: Array) -> list[int]:
    order: list[int] = []
    while members:
        covered = np.maximum(above - above.T, 0)[np.ix_(members, members)].sum(0)
        order.append(members.pop(int(covered.argmin())))
    return order
