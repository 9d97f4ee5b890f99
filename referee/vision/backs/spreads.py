"""Gathers counted cards into spreads, top card first."""

from dataclasses import dataclass, replace

import numpy as np

from referee.arrays import Array
from referee.vision import geometry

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
    spreads = []
    for label in dict.fromkeys(group):
        order = _top_first([number for number in range(count) if group[number] == label], above)
        spreads.append(SeenSpread(tuple(cards[number] for number in order)))
    return sorted(spreads, key=lambda spread: tuple(spread.cards[0].corners.mean(0)[::-1]))


def within(points: Array, corners: Array, share: float = 1.0) -> Array:
    places = geometry.project(points, geometry.warp_between(corners, geometry.UNIT_SQUARE))
    return np.asarray(np.abs(places).max(1) < share / 2)


def _top_first(members: list[int], above: Array) -> list[int]:
    order: list[int] = []
    while members:
        covered = np.maximum(above - above.T, 0)[np.ix_(members, members)].sum(0)
        order.append(members.pop(int(covered.argmin())))
    return order
