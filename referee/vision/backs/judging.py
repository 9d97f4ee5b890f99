"""Decides which strips are cards, whose they are, and whether there is any reason to doubt it."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.backs.fitted import Fitted
from referee.vision.backs.fitting import Fit, Fitter
from referee.vision.backs.maps import STRIDE, BackMaps
from referee.vision.backs.spreads import SeenCard

TOO_TIGHT = "Spread this one a little more."
UNCLEAR = "The cards can't be told apart here. Spread this one a little more, away from glare."
WHOSE = "It isn't clear whose one of these backs is. Check the outlines."
UNKNOWN = "One of these backs belongs to no enrolled deck."
CUT_OFF = "This spread runs out of the picture. Move it in."
_SPOTS = np.mgrid[-0.4:0.4:7j, -0.42:0.42:9j].reshape(2, -1).T


@dataclass(frozen=True, eq=False)
class Evidence:
    card: Fitted
    usual_misfit: float  # of the other cards of its deck, for their contrast
    inner_edge: float  # pixels of edge that the network drew inside the strip
    slivers: float  # cells beside it that the network took for a card too hidden to count
    hidden: float  # the share of the card that something other than a counted card hides
    strays: float  # cells of back beside it that lie outside every counted card


def judge(cards: list[Fitted], maps: BackMaps, fitter: Fitter, names: list[str]) -> list[SeenCard]:
    seen = []
    for evidence in weigh(cards, maps):
        card = evidence.card
        owner, doubt = (names[card.fit.back], _doubt(evidence, fitter)) if card.is_enrolled else (None, UNKNOWN)
        seen.append(
            SeenCard(
                owner,
                card.fit.corners,
                card.strip.points,
                doubt,
                card.fit.corners,
                card.strip.by_pattern or card.strip.contested,
            )
        )
    return seen


def weigh(cards: list[Fitted], maps: BackMaps) -> list[Evidence]:
    labels, covered = np.zeros(maps.back.shape, np.uint16), np.zeros(maps.back.shape, np.uint8)
    for number, card in enumerate(cards, 1):
        labels[card.strip.cells[:, 1], card.strip.cells[:, 0]] = number
        cv2.fillConvexPoly(covered, np.round(card.fit.corners / STRIDE - 0.5).astype(np.int32), 1)
    beside = np.where(labels > 0, labels, cv2.dilate(labels, np.ones((13, 13), np.uint8)))

    def each(values: Array) -> list[float]:
        return [float(total) for total in np.bincount(beside.ravel(), values.ravel(), len(cards) + 1)[1:]]

    square = np.ones((3, 3), np.uint8)
    inside = (cv2.erode(labels, square) == cv2.dilate(labels, square)) & (labels > 0)
    edge = cv2.resize(np.where(maps.edge > 0.25, maps.edge, 0), labels.shape[::-1], interpolation=cv2.INTER_AREA)
    inner_edges = each(edge * inside * STRIDE * 2)
    slivers = each(np.where(maps.sliver > 0.3, maps.sliver, 0))
    strays = each((maps.back > 0.5) & (cv2.dilate(covered, square) == 0))
    hidden = [_hidden(card, (labels > 0) | maps.face) for card in cards]
    ratios = np.array([card.fit.misfit / _misfit_scale(card.fit) for card in cards])
    decks = np.array([card.fit.back for card in cards])
    usual = []
    for card in cards:
        peers = ratios[decks == card.fit.back]
        usual.append(float(np.median(peers if len(peers) >= 4 else ratios)) * _misfit_scale(card.fit))
    return [Evidence(*parts) for parts in zip(cards, usual, inner_edges, slivers, hidden, strays, strict=True)]


def _hidden(card: Fitted, accounted: Array) -> float:
    inside = geometry.project(_SPOTS, geometry.warp_between(geometry.UNIT_SQUARE, card.fit.corners))
    columns, rows = np.clip(inside / STRIDE, 0, np.array(accounted.shape[::-1]) - 1).astype(int).T
    return float(1 - accounted[rows, columns].mean())


def _misfit_scale(fit: Fit) -> float:
    return 0.1 + fit.contrast


def _doubt(evidence: Evidence, fitter: Fitter) -> str | None:
    card, fit = evidence.card, evidence.card.fit
    if card.showing < 0.16 or evidence.slivers > 4:
        return TOO_TIGHT
    if any(_signs_of_a_miscount(evidence, fitter)):
        return UNCLEAR
    # With no pattern to go by, only its colour says that a thing is this deck's, or a card at all.
    odd_colour = fit.contrast < 0.06 and card.choice.odd_light > 1.5
    return WHOSE if card.choice.margin < 2 or odd_colour else None


def _signs_of_a_miscount(evidence: Evidence, fitter: Fitter) -> list[bool]:
    card, fit = evidence.card, evidence.card.fit
    return [
        card.strip.contested,
        card.strip.heat < 0.3 and not card.strip.by_pattern,
        evidence.inner_edge > 15,
        evidence.strays > 12,
        evidence.hidden > 0.3,
        card.showing > 1.22,
        fit.misfit > 0.025 + 2.4 * evidence.usual_misfit,
        fitter.is_all_over(fit.back) and 0.66 < card.showing < 0.9,
        not fitter.has_border(fit.back) and card.showing > 0.55 and fit.misfit > 0.025 + 0.35 * fit.contrast,
    ]
