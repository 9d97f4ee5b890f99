"""Holds the distribution over every player's cards in the center and cards left, and sums it exactly.

It is a mixture. In each component the players are independent, but for one factor on the sum of their cards in the
center, which is how the foundations' heights tie them together. Sums are taken modulo COUNTS, by Fourier transform.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from referee.arrays import Array

COUNTS = 64  # more than any deck holds
_NEGLIGIBLE = 1e-7
_TINY = 1e-300
_NOT_ONE_OUT = 0.015  # the share of rounds that end with no Nerts pile empty, or several


def sum_of(chances: Array) -> Array:
    """Returns the distribution of the sum of independent counts, (..., n, COUNTS), as (..., COUNTS)."""
    return np.asarray(np.fft.irfft(np.fft.rfft(chances).prod(-2)).clip(0))


def given_sum(chances: Array, factor: Array) -> Array:
    """Returns the weight of each value of each count, (..., n, COUNTS), when `factor` weighs the sum of all n."""
    spectra = np.fft.rfft(chances)
    ones = np.ones_like(spectra[..., :1, :])
    before = np.concatenate([ones, spectra[..., :-1, :]], -2).cumprod(-2)
    after = np.concatenate([ones, spectra[..., :0:-1, :]], -2).cumprod(-2)[..., ::-1, :]
    return np.asarray(chances * np.fft.irfft(np.fft.rfft(factor)[..., None, :] * (before * after).conj()).clip(0))


def normalised(weights: Array) -> Array:
    """Returns the weights scaled to sum to 1 along the last axis."""
    return np.asarray(weights / (weights.sum(-1, keepdims=True) + _TINY))


@dataclass(frozen=True, eq=False)
class Mixture:
    """Holds a weighted sum of components. They share their tables, since most differ in only a player or two."""

    tables: Array  # (tables, COUNTS, lefts): the weight of one player's two numbers
    chosen: Array  # (components, players): the table of each player
    sums: Array  # (components, COUNTS): the weight of each sum of cards in the center
    labels: Array  # (components,): numbers that mean something to whoever built it

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Returns the mixture of all the parts' components."""
        starts = np.cumsum([0, *(len(part.tables) for part in parts)])
        return cls(
            np.concatenate([part.tables for part in parts]),
            np.concatenate([part.chosen + start for part, start in zip(parts, starts, strict=False)]),
            np.concatenate([part.sums for part in parts]),
            np.concatenate([part.labels for part in parts]),
        )

    def told(self, player: int, about_center: bool, likelihood: Array) -> Self:
        """Returns the mixture after a further witness of one player's cards in the center, or else cards left."""
        tables = self.tables.copy()
        tables[np.unique(self.chosen[:, player])] *= likelihood[:, None] if about_center else likelihood
        return replace(self, tables=tables)

    def with_one_out(self) -> Self:
        """Returns the mixture given that a round nearly always ends with exactly one Nerts pile empty."""
        is_empty, players = np.arange(self.tables.shape[2]) == 0, self.chosen.shape[1]
        kinds = np.vstack([np.zeros(players, int), 1 + np.eye(players, dtype=int)])  # anyone's, then each caller's
        weights = np.array([_NOT_ONE_OUT, *[len(is_empty) / players] * players])  # the tables take 0 for any height
        return type(self)(
            np.concatenate([self.tables, self.tables * ~is_empty, self.tables * is_empty]),
            (self.chosen + len(self.tables) * kinds[:, None]).reshape(-1, players),
            (self.sums * weights[:, None, None]).reshape(-1, COUNTS),
            np.tile(self.labels, len(kinds)),
        )

    def pruned(self) -> Self:
        """Returns the mixture without the components that can't matter."""
        kept = self.chances >= _NEGLIGIBLE * self.chances.max()
        used, chosen = np.unique(self.chosen[kept], return_inverse=True)
        return type(self)(self.tables[used], chosen.reshape(kept.sum(), -1), self.sums[kept], self.labels[kept])

    @cached_property
    def chances(self) -> Array:
        """Returns the chance of each component."""
        centers = self.tables.sum(2)
        totals = np.fft.irfft(np.fft.rfft(normalised(centers))[self.chosen].prod(1)).clip(0)
        logs = np.log(centers.sum(1) + _TINY)[self.chosen].sum(1) + np.log((totals * self.sums).sum(1) + _TINY)
        return normalised(np.exp(logs - logs.max()))

    @cached_property
    def marginals(self) -> tuple[Array, Array]:
        """Returns the chances of each player's cards in the center, (players, COUNTS), and of their cards left."""
        centers = normalised(given_sum(normalised(self.tables.sum(2))[self.chosen], self.sums))
        centers *= self.chances[:, None, None]
        by_table, players = np.zeros(self.tables.shape[:2]), np.zeros(len(self.tables), int)
        np.add.at(by_table, self.chosen, centers)
        players[self.chosen] = np.arange(self.chosen.shape[1])
        lefts = np.zeros((self.chosen.shape[1], self.tables.shape[2]))
        np.add.at(lefts, players, np.einsum("tc,tcl->tl", by_table, normalised(self.tables)))
        return normalised(centers.sum(0)), normalised(lefts)
