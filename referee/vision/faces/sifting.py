"""Chooses the readings of one photo that are worth reporting. A photo, unlike video, gets no second look.

The limits were chosen on the real photos that docs/figures.md measures on.
"""

from dataclasses import replace

from referee.arrays import Array
from referee.vision import geometry
from referee.vision.detections import CardReading
from referee.vision.faces.labels import CROP_KINDS

_LIKELY = 0.5  # of any of the reader's beliefs
_FAINT_SCORE, _FIRM_SCORE = 0.4, 0.55  # of a box; the detector gives a whole card about 0.85
_PLAIN_QUALITY = 1.2  # a whole, sure face has about 1.7
_PLAIN_BACK = 0.8
_NARROWEST_BACK_PX = 24  # any smaller rectangle shows too little pattern to be told from a tile or a book
_SAME_CARD_SHARE = 0.6  # of the smaller box
_HIDDEN_SHARE = 0.15  # of a card, beneath better boxes or outside the photo
_WHOLLY_CLEAR, _HARDLY_CLEAR = 0.9, 0.15
_SAFE, _SURE, _CERTAIN = 0.7, 0.95, 0.995


def believed(readings: list[CardReading], size_wh: tuple[int, int]) -> list[CardReading]:
    """Returns the cards to report. Doubtful ones count only beside a sure one.

    A card that lies partly under another, or partly outside the photo, is kept but not named.
    """
    cards = distinct([one for one in readings if _is_card(one)])
    if not any(map(_is_beyond_doubt, cards)):
        return []
    frame = (geometry.UNIT_SQUARE + 0.5) * size_wh
    return [replace(one, withheld=one.card != "back" and _is_unsafe(one, cards, frame)) for one in cards]


def distinct(readings: list[CardReading]) -> list[CardReading]:
    """Returns the best of each group of readings that show one card, or a part of it."""
    kept: list[CardReading] = []
    for reading in sorted(readings, key=_quality, reverse=True):
        if not any(_overlap(reading, other) >= _SAME_CARD_SHARE * min(_area(reading), _area(other)) for other in kept):
            kept.append(reading)
    return kept


def is_plain_face(reading: CardReading) -> bool:
    """Returns whether this is a whole face, surely named."""
    return _quality(reading) > _PLAIN_QUALITY


def is_surely_named(reading: CardReading) -> bool:
    """Returns whether the reader alone is sure of an uncovered face, however faint its box."""
    return bool(reading.face * reading.cards.max() > _SURE and reading.clear > _LIKELY)


def is_plain_card(reading: CardReading) -> bool:
    """Returns whether this is surely a whole face or a whole back."""
    is_back = reading.box.kind == "back" and reading.box.score > _FIRM_SCORE and reading.back > _PLAIN_BACK
    return is_plain_face(reading) or (is_back and reading.clear > _LIKELY)


def _is_card(reading: CardReading) -> bool:
    """Returns whether this is a card. Both models must agree on a back or a joker, as any rectangle could be one."""
    box, likeliest = reading.box, int(reading.kinds.argmax())
    if CROP_KINDS[likeliest] == "back":
        return box.kind == "back" and box.score > _FAINT_SCORE and reading.back > _PLAIN_BACK
    return reading.nothing < _LIKELY and (box.kind == "face" or reading.confidence > _SURE)


def _is_beyond_doubt(reading: CardReading) -> bool:
    if reading.card in ("back", "joker"):
        is_firm = reading.box.score > _FIRM_SCORE and reading.box.width > _NARROWEST_BACK_PX
        return is_firm and reading.confidence > _SURE and reading.clear > _LIKELY
    return reading.box.score > _FAINT_SCORE and reading.face > _SURE and reading.cards.max() > _LIKELY


def _is_unsafe(reading: CardReading, others: list[CardReading], frame: Array) -> bool:
    clear, score, confidence = reading.clear, reading.box.score, reading.confidence
    hidden = sum(_overlap(reading, other) for other in others if other.clear * other.box.score > clear * score)
    hidden += _area(reading) - geometry.shared_area(reading.box.corners, frame)
    covered = hidden > _HIDDEN_SHARE * _area(reading) and (clear < _WHOLLY_CLEAR or score < _LIKELY)
    faint = score < _FAINT_SCORE and (clear < _LIKELY or confidence < _SURE)
    return covered or faint or confidence < _SAFE or (clear < _HARDLY_CLEAR and confidence < _CERTAIN)


def _quality(reading: CardReading) -> float:
    """Ranks a reading. A name counts for more than a back or a joker, and no faint box or cover rules one out."""
    named = reading.face * reading.cards.max() + 0.5 * (reading.back + reading.joker)
    return float((0.3 + reading.box.score) * (0.5 + reading.clear) * named)


def _area(reading: CardReading) -> float:
    return geometry.area(reading.box.corners)


def _overlap(one: CardReading, other: CardReading) -> float:
    return geometry.shared_area(one.box.corners, other.box.corners)
