"""Tells cards from the other things that the network may mark: chips, phones, coasters, the table's pattern."""

import cv2
import numpy as np

from referee.vision.backs.fitted import Fitted
from referee.vision.backs.fitting import Fitter
from referee.vision.backs.maps import CARD_WIDTH, STRIDE, BackMaps


def cards_only(strips: list[Fitted], maps: BackMaps, fitter: Fitter) -> list[Fitted]:
    """Those that are plainly cards, and those that lie in a spread with one."""
    cards = [one for one in strips if _is_plainly_a_card(one, maps)]
    rest = [one for one in strips if one not in cards]
    for card in cards:
        near = [one for one in rest if np.hypot(*(one.strip.center - card.strip.center)) < 1.5 * CARD_WIDTH]
        touching = [one for one in near if card.intrusion(one) + one.intrusion(card) > 15]
        rest = [one for one in rest if one not in touching]
        cards += touching
    # What has a borderless deck's very colour may be its cards after all, so a person should look.
    maybe = [one for one in rest if one.is_enrolled and one.strip.heat > 0.5 and one.choice.odd_light < 1.5]
    return cards + [one.contested() for one in maybe if not (_is_round(one) or fitter.has_border(one.fit.back))]


def _is_plainly_a_card(card: Fitted, maps: BackMaps) -> bool:
    faint = card.showing < 0.5 and card.strip.heat < 0.55  # any light edge beside a dark patch fits a border roughly
    if card.is_enrolled and card.fit.misfit < 0.01 + (0.4 if faint else 0.7) * card.fit.contrast:
        return card.strip.heat > 0.3 or card.showing > 0.8
    detected = maps.whole[card.strip.cells[:, 1], card.strip.cells[:, 0]].mean() > 0.7
    return card.strip.heat > 0.4 and _is_card_shaped(card) and bool(card.is_enrolled or detected)


def is_scrap(card: Fitted) -> bool:
    """A corner that sticks out of a ribbon, or a fleck of the table."""
    if card.strip.by_pattern:
        return card.showing < 0.07
    return (
        card.showing < 0.07
        or card.showing * card.strip.heat < 0.045
        or (not card.is_enrolled and card.strip.heat < 0.4)
    )


def _is_card_shaped(card: Fitted) -> bool:
    short, long, fills = _shape(card)
    return fills > 0.86 and 1.2 < long / short < 1.7 and 0.85 < short / CARD_WIDTH < 1.16


def _is_round(card: Fitted) -> bool:
    short, long, fills = _shape(card)
    return long / short < 1.15 and fills < 0.86


def _shape(card: Fitted) -> tuple[float, float, float]:
    """The sides of the smallest rectangle around the strip, and how much of it the strip fills."""
    short, long = sorted(side + STRIDE / 2 for side in cv2.minAreaRect(card.strip.points.astype(np.float32))[1])
    return short, long, len(card.strip.cells) * STRIDE**2 / (short * long)
