"""Checks the likeliest cards of a spread against the picture: how well each fits, and whether they are cards at all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.arrays import Array
from referee.vision.backs.adaptation import residuals
from referee.vision.backs.maps import CARD_WIDTH_PX
from referee.vision.backs.scene import Scene
from referee.vision.backs.sequences import Sequences
from referee.vision.backs.templates import ways_on

GOOD_FIT, POOR_FIT = 0.3, 0.45  # misfits
_FAINT_EDGES = 0.36  # as the network sees them, on average; a spread's are about 0.6
_NO_EDGES, _FLAT = 0.22, 0.045  # a real borderless spread can have fainter edges than this, but twice the contrast
_PLAIN, _FEW_COLOURS = 0.06, 1000  # are added to a card's pattern, so that a plain or thin card is no misfit


@dataclass(frozen=True, eq=False)
class Checked:
    """Holds a spread's likeliest path, with what the picture says against each of its cards."""

    scene: Scene
    ways: list[Sequences]  # best first

    @cached_property
    def misfits(self) -> Array:
        """Returns each card's errors as a share of its errors and its pattern together: 0.5 if they are unrelated."""
        way, cards = self.ways[0], self.ways[0].likeliest
        errors = residuals(self.scene, cards, ways_on(way.ribbon, cards))
        shows = np.isfinite(errors)
        colours = self.scene.templates.tiles[cards.decks].reshape(len(cards), -1, 3).transpose(0, 2, 1) * shows
        patterns = ((colours**2).sum(2) - colours.sum(2) ** 2 / shows.sum(2).clip(1)).sum(1)
        squares = np.nansum(errors**2, (1, 2))
        return np.asarray(squares / (squares + patterns + _PLAIN**2 * (shows.sum((1, 2)) + _FEW_COLOURS)))

    @property
    def misfit(self) -> float:
        """Returns the mean of the misfits, by area."""
        return float(np.average(self.misfits, weights=self.ways[0].showing_px.clip(1)))

    @property
    def explained_px(self) -> float:
        """Returns the area of the cards, each weighed by how well it fits."""
        return float(self.ways[0].showing_px @ (1 - self.misfits) ** 4)

    @property
    def is_spread(self) -> bool:
        """Says whether this is a spread of backs at all, and not a phone, a floor or a heap of dark faces."""
        way, path, share = self.ways[0], self.ways[0].best[0], self.scene.patch.share
        misfit, surprise = self.misfit, way.surprises[path].mean()
        edges, as_backs = way.edges[path].mean(), share[share > 0.5].mean()
        if edges < _NO_EDGES and self.scene.contrast < _FLAT:  # a bare floor can pass for a blurred back
            return False
        if misfit < GOOD_FIT / (1 + surprise / 2):
            return True
        # To lose a spread is worse than to doubt one, so the network's word is taken for all but a small misfit heap.
        is_plainly_backs = edges > _FAINT_EDGES or (as_backs > 0.9 and surprise < 1)
        is_long = np.ptp(way.starts_px[path]) > CARD_WIDTH_PX
        return bool(is_plainly_backs and (is_long or misfit < POOR_FIT / (1 + surprise / 10)))

    @property
    def begins_on_cloth(self) -> bool:
        """Says whether the bottom card has no edge and fits badly, as does a piece of a bold cloth beside a spread."""
        path = self.ways[0].best[0]
        return bool(len(path) > 1 and self.ways[0].edges[path[0]] < _FAINT_EDGES and self.misfits[0] > POOR_FIT)
