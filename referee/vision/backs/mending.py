"""Mends the network's division into strips with what the enrolled backs show: joins some, and divides others."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs import owners
from referee.vision.backs.fitting import Fit, Fitter
from referee.vision.backs.maps import CARD_WIDTH, STRIDE, BackMaps
from referee.vision.backs.peeling import peel
from referee.vision.backs.spreads import within
from referee.vision.backs.strips import Strip, find_strips, inner_points, strip_of

_LONGEST_RUN = 5
_MOST_RUNS = 12


@dataclass(frozen=True, eq=False)
class Fitted:
    strip: Strip
    fits: list[Fit]
    choice: owners.Choice

    @property
    def fit(self) -> Fit:
        return self.choice.fit

    @property
    def showing(self) -> float:
        """The share of the card."""
        return len(self.strip.cells) * STRIDE**2 / (self.strip.width**2 * geometry.ASPECT)

    @property
    def is_enrolled(self) -> bool:
        return self.fit.misfit < 0.07 + 0.75 * self.fit.contrast and self.choice.odd_light < 7


class Mender:
    def __init__(self, picture: Array, maps: BackMaps, fitter: Fitter) -> None:
        self._picture, self._maps, self._fitter = picture, maps, fitter

    def cards(self) -> list[Fitted]:
        cards = self._divided(self._joined(self._with([], find_strips(self._maps))))
        cards = [card for card in cards if not _is_scrap(card)]
        enrolled = [card for card in cards if card.is_enrolled]
        return [
            card
            for card in cards
            if _is_whole_card(card)
            or _lies_under_another(card, enrolled if not card.is_enrolled else cards)
            or (card.is_enrolled and card.strip.heat > 0.4)
        ]

    def _with(self, kept: list[Fitted], new: list[Strip]) -> list[Fitted]:
        strips = [one.strip for one in kept] + new
        fits = [one.fits for one in kept] + self._fitter.fit(self._picture, new)
        return [Fitted(*parts) for parts in zip(strips, fits, owners.choose(fits), strict=True)]

    def _joined(self, cards: list[Fitted]) -> list[Fitted]:
        parts = {card: [card] for card in cards}
        centers = np.array([card.fit.corners.mean(0) for card in cards])
        for card in sorted(cards, key=lambda card: card.strip.heat):
            gaps = np.hypot(*(centers - card.strip.points.mean(0)).T)
            near = [cards[number] for number in np.argsort(gaps) if gaps[number] < card.strip.width]
            if host := next(
                (one for one in near if one.strip.heat > card.strip.heat and self._is_part(card, one)), None
            ):
                parts[host] += parts.pop(card)
        wholes = [self._union(some) for some in parts.values() if len(some) > 1]
        return self._with([card for card, some in parts.items() if len(some) == 1], wholes) if wholes else cards

    def _is_part(self, part: Fitted, whole: Fitted) -> bool:
        if part.fit.back == whole.fit.back and np.hypot(*(part.fit.corners - whole.fit.corners).mean(0)) < 5:
            return True
        if within(part.strip.points, whole.fit.corners, 1.06).mean() < 0.75 or self._edge_between(part, whole) > 0.3:
            return False
        misfit = self._fitter.misfit_on(self._picture, whole.fit, inner_points(part.strip, 200))
        return part.strip.heat < 0.6 and misfit < 0.01 + 1.4 * max(part.fit.misfit, whole.fit.misfit)

    def _edge_between(self, one: Fitted, other: Fitted) -> float:
        """How plainly an edge is drawn where two strips meet; infinite if they don't."""
        first, second = np.nonzero(np.abs(one.strip.cells[:, None] - other.strip.cells).sum(2) == 1)
        if not len(first):
            return np.inf
        columns, rows = (one.strip.cells[first] + other.strip.cells[second]).T
        return float(np.mean([self._maps.edge[rows + down, columns + across] for down, across in np.ndindex(2, 2)]))

    def _divided(self, cards: list[Fitted]) -> list[Fitted]:
        """Peels each run whose pattern fits badly, and keeps the result if that explains clearly more."""
        kept, peeled = list(cards), []
        for run in self._suspect_runs(cards)[:_MOST_RUNS]:
            light = np.median([card.fit.light for card in run], axis=0)
            strips = peel(self._picture, self._maps, self._fitter, self._union(run), run[0].fit.back, light)
            tried = self._with([], strips)
            if tried and len(tried) != len(run) and _unexplained(tried) < 0.72 * _unexplained(run):
                kept = [card for card in kept if card not in run]
                peeled += tried
        return self._with(kept + peeled, []) if peeled else cards

    def _suspect_runs(self, cards: list[Fitted]) -> list[list[Fitted]]:
        """Each badly fitting strip, with its neighbours of the same deck that no clear edge parts from it."""
        runs: list[list[Fitted]] = []
        free = sorted(cards, key=lambda card: -len(card.strip.cells))
        for card in list(free):
            if card in free and _fits_badly(card):
                free.remove(card)
                run = [card]
                for member in run:
                    for other in [one for one in free if len(run) < _LONGEST_RUN and self._runs_on(member, one)]:
                        free.remove(other)
                        run.append(other)
                runs.append(run)
        return runs

    def _runs_on(self, one: Fitted, other: Fitted) -> bool:
        if one.fit.back != other.fit.back or abs(np.sin(one.strip.angle - other.strip.angle)) > 0.15:
            return False
        return (
            np.hypot(*(one.strip.center - other.strip.center)) < 2 * one.strip.width
            and self._edge_between(one, other) < 0.5
        )

    def _union(self, cards: list[Fitted]) -> Strip:
        return strip_of(np.vstack([card.strip.cells for card in cards]), self._maps)


def _is_scrap(card: Fitted) -> bool:
    """A corner that sticks out of a ribbon, or a fleck of the table."""
    if card.strip.peeled:
        return card.showing < 0.07
    return (
        card.showing < 0.07
        or card.showing * card.strip.heat < 0.045
        or (not card.is_enrolled and card.strip.heat < 0.4)
    )


def _is_whole_card(card: Fitted) -> bool:
    """Chips, coasters and phones have other shapes."""
    _, sides, _ = cv2.minAreaRect(card.strip.points.astype(np.float32))
    short, long = np.sort(sides) + STRIDE / 2
    fills = len(card.strip.cells) * STRIDE**2 / (short * long)
    return bool(fills > 0.86 and 1.2 < long / short < 1.75 and 0.8 < short / CARD_WIDTH < 1.3)


def _lies_under_another(card: Fitted, others: list[Fitted]) -> bool:
    near = (other for other in others if other is not card)
    return any(geometry.shared_area(card.fit.corners, other.fit.corners) > 0.15 * CARD_WIDTH**2 for other in near)


def _fits_badly(card: Fitted) -> bool:
    return card.fit.contrast > 0.04 and card.fit.misfit > 0.015 + 0.4 * card.fit.contrast


def _unexplained(cards: list[Fitted]) -> float:
    return float(np.average([card.fit.misfit for card in cards], weights=[len(card.strip.cells) for card in cards]))
