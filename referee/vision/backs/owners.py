"""The back classifier: chooses among each strip's fits, by pattern and by the light that each would need."""

from dataclasses import dataclass
from math import hypot, inf, log

import numpy as np

from referee.arrays import Array
from referee.vision.backs.fitting import Fit

_NOISE = 0.02  # a misfit that even the right back leaves
_PATTERN_WEIGHT = 8.0
_ANY_LIGHT = (0.5, 0.2)  # how far brightness and tint may be from the light at enrolment
_THIS_LIGHT = (0.16, 0.06)  # and from the light on the other cards


@dataclass(frozen=True, eq=False)
class Choice:
    fit: Fit
    margin: float  # how much worse the next deck does
    odd_light: float  # how unlike the other cards' is the light that it needs


def choose(fits: list[list[Fit]]) -> list[Choice]:
    """First under any light; then under the light that the well-fitted cards nearby agree on."""
    choices = [_best(tried, np.zeros(3), _ANY_LIGHT) for tried in fits]
    witnesses = [choice.fit for choice in choices if choice.fit.misfit < 0.5 * choice.fit.contrast]
    if len(witnesses) < 4:
        return choices
    lights = np.array([fit.light for fit in witnesses])
    places, witnessed = (
        np.array([fit.corners.mean(0) for fit in some]) for some in ([one.fit for one in choices], witnesses)
    )
    nearest = np.argsort(np.linalg.norm(places[:, None] - witnessed, axis=2), axis=1)[:, :13]
    return [
        _best(tried, light, _THIS_LIGHT) for tried, light in zip(fits, np.median(lights[nearest], axis=1), strict=True)
    ]


def _best(fits: list[Fit], light: Array, leeway: tuple[float, float]) -> Choice:
    expected = light.tolist()
    oddness = [_oddness([a - b for a, b in zip(fit.light.tolist(), expected, strict=True)], leeway) for fit in fits]
    costs = [_PATTERN_WEIGHT * log(hypot(fit.misfit, _NOISE)) + odd for fit, odd in zip(fits, oddness, strict=True)]
    best = costs.index(min(costs))
    rivals = [cost for fit, cost in zip(fits, costs, strict=True) if fit.back != fits[best].back]
    return Choice(fits[best], min(rivals, default=inf) - costs[best], oddness[best])


def _oddness(change: list[float], leeway: tuple[float, float]) -> float:
    """It grows slowly, since one deck may have been enrolled under another lamp."""
    brightness = sum(change) / 3
    tint = sum((colour - brightness) ** 2 for colour in change)
    return 2.5 * log(1 + (brightness**2 / leeway[0] ** 2 + tint / leeway[1] ** 2) / 5)
