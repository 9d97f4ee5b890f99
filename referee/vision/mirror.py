"""Detects a mirrored picture. The reader never trained on mirrored cards, so it is surer once they are flipped back."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2

from referee.arrays import Image
from referee.vision.detections import Detection
from referee.vision.faces.finder import FaceFinder
from referee.vision.faces.labels import CARDS
from referee.vision.geometry import likely_card_widths_px

_VOTE_MARGIN = 1.0  # a card votes for the way round that leaves the reader e times less doubt
_FEWEST_VOTES = 4
_MAJORITY = 4  # to one


def looks_mirrored(image: Image, card_width_px: float | None = None, cards: Sequence[str] = CARDS) -> bool | None:
    """Returns whether the picture is mirrored, or None if too few face-up cards are in view to tell.

    Without `card_width_px`, several likely widths are tried.
    """
    widths = [card_width_px] if card_width_px else likely_card_widths_px(image)
    finder = FaceFinder(cards=cards)
    return next((verdict for width in widths if (verdict := _vote(finder, image, width)) is not None), None)


def _vote(finder: FaceFinder, image: Image, card_width_px: float) -> bool | None:
    found = finder.read(image, finder.detect(image, card_width_px))
    boxes = [one.box for one in found if one.box.score > 0.5 and one.clear > 0.5 and one.back + one.nothing < 0.5]
    as_it_is = _sureness(finder, image, boxes)
    flipped = _sureness(finder, cv2.flip(image, 1), [_flip(box, image.shape[1]) for box in boxes])
    gains = [after - before for before, after in zip(as_it_is, flipped, strict=True)]
    for_flipping, against = sum(gain > _VOTE_MARGIN for gain in gains), sum(gain < -_VOTE_MARGIN for gain in gains)
    if max(for_flipping, against) < max(_FEWEST_VOTES, _MAJORITY * min(for_flipping, against)):
        return None
    return for_flipping > against


def _sureness(finder: FaceFinder, image: Image, boxes: list[Detection]) -> list[float]:
    return [-math.log(1 - min(one.confidence, 0.9999)) for one in finder.read(image, boxes)]


def _flip(box: Detection, width: int) -> Detection:
    return replace(box, corners=(box.corners * (-1, 1) + (width - 1, 0))[[1, 0, 3, 2]])  # still clockwise
