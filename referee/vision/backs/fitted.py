"""A strip with the enrolled backs fitted to it."""

from dataclasses import dataclass, replace

from referee.vision import geometry
from referee.vision.backs import owners
from referee.vision.backs.fitting import Fit
from referee.vision.backs.maps import STRIDE
from referee.vision.backs.spreads import within
from referee.vision.backs.strips import Strip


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
        """Its pattern fits, or else nothing speaks against it; and it needs no outlandish light."""
        fit = self.fit
        oddest = 7 if fit.misfit < 0.5 * fit.contrast else 4.5
        return (
            fit.misfit < 0.07 + 0.75 * fit.contrast and self.choice.odd_light < oddest and abs(fit.light.mean()) < 1.5
        )

    def contested(self) -> "Fitted":
        return replace(self, strip=replace(self.strip, contested=True))

    def intrusion(self, other: "Fitted") -> int:
        """How many of its cells show within the other card's bounds."""
        return int(within(self.strip.points, other.fit.corners, 0.9).sum())

    def covers(self, other: "Fitted") -> bool:
        return self.intrusion(other) > other.intrusion(self)
