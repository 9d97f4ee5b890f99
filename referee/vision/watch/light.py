"""Follows the light. Miniatures are kept as logarithms, so that a change of light is something to add."""

from functools import cache

import cv2
import numpy as np

from referee.arrays import Array, Image

# One step is 1.25% of brightness. The offset keeps the noise in dark places from looking large.
_LOGARITHM = (80 * np.log1p(np.arange(256) / 16)).astype(np.float32)
# A channel that is nearly empty, like red on green felt, is all noise. Blending in the others steadies it.
_BLEND = np.eye(3) * 0.55 + 0.15
_STRIDE = 7
_EVEN_WITHIN = 4.0
_UNEVEN_SHARE = 0.25


def logarithm(picture: Image) -> Array:
    """(3, height, width): with a plane for each channel, they compare several times faster."""
    return cv2.LUT(np.stack(cv2.split(cv2.transform(picture, _BLEND))).reshape(3, -1), _LOGARITHM).reshape(
        3, *picture.shape[:2]
    )


def change_of_light(before: Array, after: Array) -> Array | None:
    """What to add to `before` to light it like `after`, ignoring arms. None when it is too little to matter."""
    samples = (after[:, ::_STRIDE, ::_STRIDE] - before[:, ::_STRIDE, ::_STRIDE]).reshape(3, -1).T
    even = np.sort(samples, axis=0)[len(samples) // 2]
    misfit = np.abs(samples - even).max(axis=1)
    if np.mean(misfit > _EVEN_WITHIN) > _UNEVEN_SHARE:
        uneven = _from_one_side(samples, misfit, before.shape[1:])
        if uneven is not None:
            return uneven
    if np.abs(even).max() < 0.5:
        return None
    return np.asarray(even[:, None, None])


def _from_one_side(samples: Array, misfit: Array, shape: tuple[int, ...]) -> Array | None:
    """A lamp lights one end of the table more than the other: fits a smooth surface, if one fits much better."""
    terms = _surface_terms(shape)
    sampled = terms[::_STRIDE, ::_STRIDE].reshape(len(samples), -1)
    well_lit = np.mean(misfit <= _EVEN_WITHIN)
    for tolerance in (12, 6, 3, 3):
        weights = 1 / (1 + (misfit[:, None] / tolerance) ** 2)
        surface = np.linalg.lstsq(sampled * weights, samples * weights, rcond=None)[0]
        misfit = np.abs(samples - sampled @ surface).max(axis=1)
    if np.mean(misfit <= _EVEN_WITHIN) < max(0.6, well_lit + 0.1):
        return None
    return np.asarray((terms @ surface.astype(np.float32)).transpose(2, 0, 1))


@cache
def _surface_terms(shape: tuple[int, ...]) -> Array:
    x, y = np.meshgrid(np.linspace(-1, 1, shape[1]), np.linspace(-1, 1, shape[0]))
    return np.dstack([x**i * y**j for i in range(4) for j in range(4 - i)]).astype(np.float32)
