"""Holds a picture as the count compares it with the enrolled backs, and scores how well a pixel is explained."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision.backs.appearance import Appearances
from referee.vision.backs.maps import CELL_PX, BackMaps
from referee.vision.backs.ribbons import Patch, sample
from referee.vision.backs.templates import Templates, softened

# Differences in colour, as shares of white: between two pictures of one back, and between unrelated ones.
NOISE, UNRELATED = 0.035, 0.3
PIXEL_WEIGHT = 0.025  # neighbouring pixels err together, so forty of them count as one witness
BREADTH = 0.86  # the share of a ribbon's breadth that is compared; enrolled pictures are least exact at their sides
_ASTRAY_PX = 0.7  # how far from its true place a fitted card usually lies
_SEAM_OFFSETS_PX, _SEAM_SLANTS_PX = np.arange(-13, 13.1, 0.5), np.arange(-2, 2.1, 0.8)
_SEAM_ASTRAY_PX = 2.5  # a line that lies further from a card's edge is part of a print
_BY_CHANCE, _PLAINLY_MORE = 0.45, 0.25  # shares of a line that agree in sign
_SEAM_CONTRAST = (0.2, 0.3)  # as a share of white; a bolder line is printed
_DARK = 0.2  # is added before taking logs, so that noise in the shadows counts for little
_SHARES = (0.3, 0.85)  # the network's chances at which a pixel begins to count, and counts in full
_DIMMEST_WHITE = 0.35  # the brightest of the backs stands for white, unless they are all dark


class Picture:
    """Holds a picture at the size for counting, in the forms that the count reads."""

    def __init__(self, image: Image, doubled: Image, maps: BackMaps, patches: list[Patch]) -> None:
        """Takes the same picture at twice the size as `doubled`."""
        self._doubled = doubled
        colours = softened(image)
        self.logs, self.edges = logs_of(colours), maps.edge
        backs = np.any([patch.share > 0.5 for patch in patches], axis=0)
        in_cells = cv2.resize(colours, backs.shape[::-1], interpolation=cv2.INTER_NEAREST)
        self.white = max(_DIMMEST_WHITE, float(np.percentile(in_cells[backs].max(1), 95)))
        # A card that is placed a little wrongly errs most where the picture changes fastest.
        across, down = (cv2.Sobel(colours, -1, *axis, ksize=1, scale=_ASTRAY_PX / 2) for axis in ((1, 0), (0, 1)))
        noise = cv2.transform(across**2 + down**2, np.full((1, 3), 1 / 3)) + np.float32((NOISE * self.white) ** 2)
        self.pixels = cv2.merge([colours, noise])  # red, green, blue, and the squared error that is only noise

    @cached_property
    def _gray(self) -> Array:
        return cv2.GaussianBlur(cv2.cvtColor(self._doubled, cv2.COLOR_RGB2GRAY).astype(np.float32), (3, 3), 0.6)

    def pixel_odds(self, squares: Array, noise: Array) -> Array:
        """Returns the log-odds of pixels with these mean squared errors, beside those of an unrelated back."""
        return np.asarray(np.log(np.float32((UNRELATED * self.white) ** 2) / (squares + noise)))

    def seams_along(self, points: Array, ways: Array) -> Array:
        """Returns how plainly a hairline runs along each line of points, from 0 to 1. `ways` lead across the lines.

        The network misses the seam between two real borderless cards. It is faint, but has one sign all the way along.
        """
        slants = _SEAM_SLANTS_PX[:, None] * np.linspace(-1, 1, points.shape[1])
        offsets = (_SEAM_OFFSETS_PX[:, None, None] + slants).astype(np.float32)
        points, ways = (2 * values.astype(np.complex64)[:, None, None] for values in (points, ways[:, None]))
        gray = sample(self._gray, points + ways * offsets)
        agreements = np.abs((gray[:, :-4] + gray[:, 4:] - 2 * gray[:, 2:-2]).clip(-1, 1).mean(3)).max(2)
        near = np.abs(_SEAM_OFFSETS_PX[2:-2]) <= _SEAM_ASTRAY_PX
        # A fine print has such lines all over it, so a seam must stand out from the lines beside it.
        chance = np.maximum(_BY_CHANCE, np.percentile(agreements[:, ~near], 90, axis=1))
        plain = ((agreements[:, near].max(1) - chance) / _PLAINLY_MORE).clip(0, 1)
        contrast = np.ptp(gray[:, 2:-2][:, near].mean(3), axis=1).max(1) / (255 * self.white)
        return np.asarray(plain * np.interp(contrast, _SEAM_CONTRAST, (1, 0)))

    def edges_along(self, points: Array) -> Array:
        """Returns how plainly the network sees a card's edge along each line of complex points, from 0 to 1."""
        return np.asarray(sample(self.edges, points / 2).mean(-1))


@dataclass(frozen=True, eq=False)
class Scene:
    """Holds one patch of a picture, with what its cards are expected to look like."""

    picture: Picture
    patch: Patch
    templates: Templates
    appearances: Appearances

    def share_at(self, points: Array) -> Array:
        """Returns how far each complex point belongs to this patch, from 0 to 1."""
        shares = sample(self.patch.share, points / CELL_PX)
        return ((shares - _SHARES[0]) / np.float32(_SHARES[1] - _SHARES[0])).clip(0, 1)

    @cached_property
    def table(self) -> Array:
        """Returns the usual colour just outside the patch."""
        own = (self.patch.share > 0.5).astype(np.uint8)
        near, nearer = (cv2.dilate(own, np.ones((size, size), np.uint8)) for size in (9, 3))
        rows, columns = np.nonzero(near > nearer)
        around = sample(self.picture.pixels, np.append(columns + 0.5 + 1j * (rows + 0.5), -1)[:, None] * CELL_PX)[:, 0]
        return np.asarray(np.median(around[around[:, 3] > 0, :3], axis=0) if around.any() else np.zeros(3, np.float32))

    @property
    def contrast(self) -> float:
        """Returns the standard deviation of the patch's colours, as a share of white."""
        rows, columns = np.nonzero(self.patch.share > 0.5)
        colours = sample(self.picture.pixels, (columns + 0.5 + 1j * (rows + 0.5))[:, None] * CELL_PX)[:, 0, :3]
        return float(colours.std(0).mean() / self.picture.white)

    def expected(self, decks: Array, centers: Array) -> Array:
        """Returns the likeliest appearance of a card of each deck at each place."""
        return self.appearances.expected(decks, centers, self.patch.width_px)


def logs_of(colours: Array) -> Array:
    """Returns colours on a scale where a change of light only adds a constant."""
    return np.log(np.maximum(colours, 0) + np.float32(_DARK))
