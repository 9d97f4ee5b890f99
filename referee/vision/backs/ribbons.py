"""What must hold of a spread as a whole: its steps are much alike, and it has one card on top, at one end."""

from itertools import combinations
from statistics import median

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.backs.claims import Claim, with_cells_of
from referee.vision.backs.strips import keys_around, keys_of

_THUMB = 0.45  # in card widths
_SIDE = 18  # cells, two deep


def usual_step(claims: list[Claim]) -> float:
    steps = [one.step for one in claims if not one.is_whole]
    return median(steps) if len(steps) > 3 else _THUMB


def topless(claims: list[Claim], faces: Array) -> list[list[Claim]]:
    """Groups of touching claims with no whole card on top, face up or down."""
    labels = cv2.connectedComponents(cv2.dilate(with_cells_of(claims, faces), np.ones((3, 3), np.uint8)))[1]
    groups: dict[int, list[Claim]] = {}
    for claim in claims:
        groups.setdefault(int(labels[claim.cells[0, 1], claim.cells[0, 0]]), []).append(claim)
    faced = set(labels[faces].tolist())
    return [some for label, some in groups.items() if label not in faced and not any(one.is_whole for one in some)]


def runs_through(claim: Claim, claims: list[Claim]) -> Array | None:
    """The way that a ribbon runs, if it carries on from both sides of this claim, which is then no top card."""
    around, middle, ways = keys_around(claim.cells), claim.points.mean(0), []
    for other in claims:
        if other is not claim and len(around & other.keys) >= _SIDE:
            way = other.points[[key in around for key in keys_of(other.cells)]].mean(0) - middle
            ways.append(way / (np.hypot(*way) + 1e-6))
    return next((one - other for one, other in combinations(ways, 2) if one @ other < -0.8), None)
