"""Decides which strips are cards, whose they are, and whether there is any reason to doubt it."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs import owners
from referee.vision.backs.fitting import Fit, Fitter
from referee.vision.backs.maps import STRIDE, BackMaps
from referee.vision.backs.mending import Mender
from referee.vision.backs.spreads import SeenCard
from referee.vision.backs.strips import Strip

TOO_TIGHT = "Spread this one a little more."
UNCLEAR = "The cards can't be told apart here. Spread this one a little more, away from glare."
WHOSE = "It isn't clear whose one of these backs is. Check the outlines."
UNKNOWN = "One of these backs belongs to no enrolled deck."
CUT_OFF = "This spread runs out of the picture. Move it in."


@dataclass(frozen=True, eq=False)
class Evidence:
    strip: Strip
    choice: owners.Choice
    usual_misfit: float  # of the other cards of its deck, for their contrast
    showing: float  # the share of the card
    inner_edge: float  # pixels of edge drawn inside the strip
    slivers: float  # cells of uncounted card beside it
    cut_off: bool


def judge(picture: Array, maps: BackMaps, fitter: Fitter, names: list[str]) -> list[SeenCard]:
    cards = []
    for evidence in weigh(picture, maps, fitter):
        fit, known = evidence.choice.fit, _is_enrolled(evidence)
        if known or _is_card_anyway(evidence):
            doubt = _doubt(evidence) if known else UNKNOWN
            cards.append(
                SeenCard(names[fit.back] if known else None, fit.corners, evidence.strip.points, doubt, fit.corners)
            )
    return cards


def weigh(picture: Array, maps: BackMaps, fitter: Fitter) -> list[Evidence]:
    cards = Mender(picture, maps, fitter).cards()
    strips, choices = [card.strip for card in cards], [card.choice for card in cards]
    labels = _labels(strips, maps)
    inside = cv2.erode(labels, np.ones((3, 3), np.uint8)) == cv2.dilate(labels, np.ones((3, 3), np.uint8))
    edge = cv2.resize(np.where(maps.edge > 0.25, maps.edge, 0), labels.shape[::-1], interpolation=cv2.INTER_AREA)
    inner_edges = np.bincount(labels[inside], edge[inside], len(strips) + 1)[1:] * STRIDE * 2
    uncounted = np.maximum(np.where(maps.sliver > 0.3, maps.sliver, 0), (maps.back > 0.6) & (labels == 0))
    beside = np.where(labels > 0, labels, cv2.dilate(labels, np.ones((7, 7), np.uint8)))
    slivers = np.bincount(beside.ravel(), uncounted.ravel(), len(strips) + 1)[1:]
    ratios = np.array([choice.fit.misfit / _misfit_scale(choice.fit) for choice in choices])
    decks = np.array([choice.fit.back for choice in choices])
    evidence = []
    for strip, choice, inner_edge, sliver in zip(strips, choices, inner_edges, slivers, strict=True):
        fit = choice.fit
        peers = ratios[decks == fit.back]
        usual = float(np.median(peers if len(peers) >= 4 else ratios)) * _misfit_scale(fit)
        showing = len(strip.cells) * STRIDE**2 / geometry.area(fit.corners)
        cut_off = strip.points.min() < STRIDE or (strip.points.max(0) > np.array(picture.shape[1::-1]) - STRIDE).any()
        evidence.append(Evidence(strip, choice, usual, showing, float(inner_edge), float(sliver), bool(cut_off)))
    return evidence


def _misfit_scale(fit: Fit) -> float:
    return 0.1 + fit.contrast


def _is_enrolled(evidence: Evidence) -> bool:
    fit = evidence.choice.fit
    return fit.misfit < 0.07 + 0.75 * fit.contrast and evidence.choice.odd_light < 7


def _is_card_anyway(evidence: Evidence) -> bool:
    return evidence.strip.heat > 0.4


def _doubt(evidence: Evidence) -> str | None:
    fit = evidence.choice.fit
    if evidence.cut_off:
        return CUT_OFF
    if evidence.showing < 0.16 or evidence.slivers > 4:
        return TOO_TIGHT
    if (
        evidence.strip.peeled
        or evidence.strip.heat < 0.35
        or evidence.inner_edge > 12
        or fit.misfit > 0.02 + 2 * evidence.usual_misfit
    ):
        return UNCLEAR
    return WHOSE if evidence.choice.margin < 2 else None


def _labels(strips: list[Strip], maps: BackMaps) -> Array:
    labels = np.zeros(maps.back.shape, np.uint16)
    for number, strip in enumerate(strips, 1):
        labels[strip.cells[:, 1], strip.cells[:, 0]] = number
    return labels
