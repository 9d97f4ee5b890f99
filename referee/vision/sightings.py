"""What the face models report. Corners are pixels of the picture that they were given."""

from dataclasses import dataclass

from referee.arrays import Array
from referee.vision import geometry


@dataclass(frozen=True, eq=False)
class Box:
    corners: Array  # (4, 2), clockwise, a short side first
    kind: str  # "face" or "back"
    score: float

    @property
    def center(self) -> Array:
        return geometry.pose(self.corners)[0]

    @property
    def width(self) -> float:
        return geometry.pose(self.corners)[1]


@dataclass(frozen=True, eq=False)
class CardSighting:
    box: Box
    card: str | None  # a card, "back" or "joker"; None when it would rather not say
    confidence: float
    probabilities: Array  # (52,), in the order of labels.CARDS, given that it is an ordinary face
    clear: float  # the belief that no card, finger or glare covers it
    joker: float = 0.0
    back: float = 0.0
    nothing: float = 0.0  # the belief that the box doesn't hold a card at all
