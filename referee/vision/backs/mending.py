"""Mends the network's division into strips with what the enrolled backs show: joins some, and divides others."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from referee.arrays import Image
from referee.vision import geometry
from referee.vision.backs import owners
from referee.vision.backs.fitted import Fitted
from referee.vision.backs.fitting import Fitter
from referee.vision.backs.maps import CARD_WIDTH, BackMaps
from referee.vision.backs.peeling import peel
from referee.vision.backs.sifting import cards_only, is_scrap
from referee.vision.backs.spreads import within
from referee.vision.backs.strips import Strip, edge_between, find_strips, inner_points, strip_of

_LONGEST_RUN = 7
_MOST_RUNS = 12
_BATCH = 26

Mapper = Callable[..., Iterable[Any]]


class Mender:
    def __init__(self, doubled: Image, maps: BackMaps, fitter: Fitter, each: Mapper = map) -> None:
        """`doubled` is the picture that the maps were drawn from, at twice the size. `each` may be a pool's map."""
        self._each = each
        self._picture, self._maps, self._fitter = Fitter.prepared(geometry.rescale(doubled, 0.5)), maps, fitter
        self._detail = cv2.GaussianBlur(cv2.cvtColor(doubled, cv2.COLOR_RGB2GRAY).astype(np.float32), (3, 3), 0.6)

    def cards(self) -> list[Fitted]:
        cards = self._joined(self._with([], find_strips(self._maps), self._each))
        cards = self._trimmed(self._divided(self._trimmed([card for card in cards if not is_scrap(card)])))
        return cards_only(cards, self._maps, self._fitter)

    def _with(self, kept: list[Fitted], new: list[Strip], each: Mapper = map) -> list[Fitted]:
        strips = [one.strip for one in kept] + new
        batches = [new[start : start + _BATCH] for start in range(0, len(new), _BATCH)]
        fitted = each(lambda batch: self._fitter.fit(self._picture, batch), batches)
        fits = [one.fits for one in kept] + [tried for batch in fitted for tried in batch]
        return [Fitted(*parts) for parts in zip(strips, fits, owners.choose(fits), strict=True)]

    def _joined(self, cards: list[Fitted]) -> list[Fitted]:
        parts = {card: [card] for card in cards}
        centers = np.array([card.fit.corners.mean(0) for card in cards])
        for card in sorted(cards, key=lambda card: card.strip.heat):
            gaps = np.hypot(*(centers - card.strip.points.mean(0)).T)
            near = [cards[number] for number in np.argsort(gaps) if gaps[number] < 0.9 * card.strip.width]
            if host := next(
                (one for one in near if one.strip.heat > card.strip.heat and self._is_part(card, one)), None
            ):
                parts[host] += parts.pop(card)
        wholes = [self._union(some) for some in parts.values() if len(some) > 1]
        return self._with([card for card, some in parts.items() if len(some) == 1], wholes) if wholes else cards

    def _is_part(self, part: Fitted, whole: Fitted) -> bool:
        if part.fit.back == whole.fit.back and np.hypot(*(part.fit.corners - whole.fit.corners).mean(0)) < 5:
            return True
        edge = self._edge_between(part, whole)
        for small, large in ((part, whole), (whole, part)) if edge < 0.6 else ():
            if small.strip.by_pattern or within(small.strip.points, large.fit.corners, 1.06).mean() < 0.75:
                continue
            misfit = self._fitter.misfit_on(self._picture, large.fit, inner_points(small.strip, 200))
            if misfit < 0.01 + 1.4 * max(min(small.fit.misfit, 0.1), large.fit.misfit):
                pattern_goes_on = small.fit.contrast > 0.08 and misfit < 0.4 * small.fit.contrast
                if pattern_goes_on or (edge < 0.3 and small.strip.heat < 0.6):
                    return True
        return False

    def _edge_between(self, one: Fitted, other: Fitted) -> float:
        return edge_between(self._maps, one.strip.cells, other.strip.cells)

    def _trimmed(self, cards: list[Fitted]) -> list[Fitted]:
        """Fits the poor ones again without what belongs to their neighbours, whose edges are now known closely."""
        poor = [card for card in cards if card.strip.inner is None and (_fits_badly(card) or card.choice.margin < 4)]
        strips = []
        for card in poor:
            points = inner_points(card.strip, 600)
            own = within(points, card.fit.corners, 0.98)
            for other in cards:
                if np.hypot(*(other.strip.center - card.strip.center)) < 1.6 * CARD_WIDTH and other.covers(card):
                    own &= ~within(points, other.fit.corners, 1.06)
            strips.append(replace(card.strip, inner=points[own] if own.mean() > 0.55 else points))
        return self._with([card for card in cards if card not in poor], strips) if poor else cards

    def _divided(self, cards: list[Fitted]) -> list[Fitted]:
        runs = self._suspect_runs(cards)[:_MOST_RUNS]
        others = [card for card in cards if not any(card in run for run in runs)]
        return (
            self._with(others + [card for run in self._each(self._peeled, runs) for card in run], []) if runs else cards
        )

    def _peeled(self, run: list[Fitted]) -> list[Fitted]:
        """The run as its pattern divides it, if that is sound; and marked as contested unless the matter is plain."""
        back = run[0].fit.back
        peeling = peel(self._picture, self._detail, self._maps, self._fitter, self._union(run), back)
        tried = self._trimmed(self._joined(self._with([], peeling.strips))) if len(peeling.strips) > len(run) else []
        if len(tried) <= len(run):
            return run
        left = _unexplained(tried) / _unexplained(run)
        if left > self._most_left(back, peeling.hairlines):
            return run
        showing, contrast = [card.showing for card in tried], np.mean([card.fit.contrast for card in tried])
        if _unexplained(tried) > 0.025 + 0.5 * contrast or min(showing) < 0.08 or np.mean(showing) < 0.2:
            tried = run
        elif (
            left < 0.55 and peeling.hairlines > 0.5 and all(card.fit.misfit < 0.01 + 0.27 * contrast for card in tried)
        ):
            return tried
        return [card.contested() for card in tried]

    def _most_left(self, back: int, hairlines: float) -> float:
        """How much of the misfit a new division may leave, and still be considered."""
        if hairlines < 0.35:
            return 0.55  # small pieces of a repeating pattern fit anywhere
        if self._fitter.has_border(back):
            return 0.75  # the network seldom misses a white border
        return 2.0 if self._fitter.is_plain(back) and hairlines > 0.7 else 1.1

    def _suspect_runs(self, cards: list[Fitted]) -> list[list[Fitted]]:
        """Each badly fitting strip, with its neighbours of the same deck that no clear edge parts from it."""
        runs: list[list[Fitted]] = []
        free = sorted(cards, key=lambda card: -len(card.strip.cells))
        for card in list(free):
            if card in free and abs(card.fit.light.mean()) < 1.5 and self._may_be_two(card):
                free.remove(card)
                run = [card]
                for member in run:
                    for other in [one for one in free if len(run) < _LONGEST_RUN and self._runs_on(member, one)]:
                        free.remove(other)
                        run.append(other)
                runs.append(run)
        return runs

    def _may_be_two(self, card: Fitted) -> bool:
        if self._fitter.has_border(card.fit.back) or card.showing < 0.5:
            return card.showing > 0.35 and _fits_badly(card)
        return self._fitter.is_plain(card.fit.back) or card.fit.misfit > 0.01 + 0.3 * card.fit.contrast

    def _runs_on(self, one: Fitted, other: Fitted) -> bool:
        if one.fit.back != other.fit.back or abs(np.sin(2 * (one.strip.angle - other.strip.angle))) > 0.4:
            return False
        return (
            np.hypot(*(one.strip.center - other.strip.center)) < 2 * one.strip.width
            and self._edge_between(one, other) < 0.5
        )

    def _union(self, cards: list[Fitted]) -> Strip:
        return strip_of(np.vstack([card.strip.cells for card in cards]), self._maps)


def _fits_badly(card: Fitted) -> bool:
    return card.fit.contrast > 0.04 and card.fit.misfit > 0.015 + 0.4 * card.fit.contrast


def _unexplained(cards: list[Fitted]) -> float:
    return float(np.average([card.fit.misfit for card in cards], weights=[len(card.strip.cells) for card in cards]))
