"""Traces each arm from where it enters the picture, which gives its seat, to its hand."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.watch.observations import Hand
from referee.vision.watch.scene import Scene

_MIN_WIDTH = 3  # pixels of the miniature, along the edge
_SEAT_REACH = 0.3  # how far from a seat its arm may enter, as a share of the picture's long side
_GRIP = 0.45  # card widths from the tip of the arm, or of the card that it holds, to that card's middle
_FAN = np.exp(1j * np.radians(np.arange(-84, 85, 1.5)))
_COLOUR_BINS = 12**3
_BIN_OF = (np.sqrt(np.arange(256) / 256) * 12).astype(np.int32)


@dataclass(frozen=True)
class _Entry:
    player: str | None
    place: complex
    inward: complex


class ArmTracer:
    def __init__(self, seats: Sequence[tuple[str, tuple[float, float]]], shape: tuple[int, ...]) -> None:
        """`seats` are fractions of the picture; `shape` is the miniature's."""
        height, width = shape[:2]
        self._seats = [(name, complex(x * width, y * height)) for name, (x, y) in seats]
        self._long_side = max(width, height)
        across, down = np.arange(width - 1), np.arange(height - 1)
        sides = [across + 0j, width - 1 + down * 1j, width - 1 - across + (height - 1) * 1j, (height - 1 - down) * 1j]
        self._rim = np.concatenate(sides)
        self._rim_yx = self._rim.imag.astype(int), self._rim.real.astype(int)
        self._inward = np.repeat([1j, -1, -1j, 1], [len(side) for side in sides])
        self._colours: dict[str | None, Array] = {}  # of each player's sleeve and skin, learned while it is alone

    def trace(self, scene: Scene, card_width: float) -> list[Hand]:
        """Places and `card_width` are in pixels of the miniature."""
        hands = []
        rim_labels = scene.labels[self._rim_yx]
        for label in scene.arm_labels:
            entries = self._entries(rim_labels == label)
            patch = scene.labels == label
            if len({entry.player for entry in entries}) == 1:
                tips = [(entries[0], self._farthest(scene, patch, entries[0]))]
            else:
                tips = self._untangle(scene, patch, entries, card_width)
            for entry, tip in tips:
                reach = tip - entry.place
                if abs(reach) > card_width:
                    hands.append(Hand(entry.player, tip - reach / abs(reach) * _GRIP * card_width, len(tips) > 1))
        return hands

    def _entries(self, on_rim: Array) -> list[_Entry]:
        """Each stretch of the picture's edge that the patch covers, widest first."""
        start = int(np.argmin(on_rim))  # a stretch may run past the corner where the rim begins
        steps = np.flatnonzero(np.diff(np.roll(on_rim, -start), prepend=False, append=False))
        entries = []
        for first, end in sorted(steps.reshape(-1, 2).tolist(), key=lambda ends: ends[0] - ends[1]):
            if end - first >= _MIN_WIDTH:
                middle = (start + (first + end) // 2) % len(on_rim)
                place = complex(self._rim[middle])
                entries.append(_Entry(self._seated_at(place), place, complex(self._inward[middle])))
        return entries

    def _seated_at(self, place: complex) -> str | None:
        distance, name = min(((abs(seat - place), name) for name, seat in self._seats), default=(np.inf, None))
        return name if distance < _SEAT_REACH * self._long_side else None

    def _farthest(self, scene: Scene, patch: Array, entry: _Entry) -> complex:
        """One player's arm may be bent any way: its hand is simply the part farthest from the edge."""
        y, x = np.divmod(np.flatnonzero(patch & scene.solid), patch.shape[1])
        seen = np.bincount(_colour_bins(scene.miniature[y, x]), minlength=_COLOUR_BINS)
        self._colours[entry.player] = 0.98 * self._colours.get(entry.player, 0.0) + seen
        places = x + 1j * y
        distances = np.abs(places - entry.place)
        return complex(places[distances > distances.max() - 3].mean())

    def _untangle(
        self, scene: Scene, patch: Array, entries: list[_Entry], card_width: float
    ) -> list[tuple[_Entry, complex]]:
        """Arms that touch are told apart by running straight on, along their middles and in their own colours."""
        depth = cv2.distanceTransform(patch.view(np.uint8), cv2.DIST_L2, 3)
        inside = np.flatnonzero(patch)
        bins = _colour_bins(scene.miniature.reshape(-1, 3)[inside])
        shares = {entry.player: self._colour_shares(entry.player)[bins] for entry in entries}
        along_middle = 0.4 + 0.6 * np.minimum(depth.ravel()[inside] / (0.45 * card_width), 1)
        steps = np.arange(0, self._long_side, 1.5)
        best: dict[str | None, tuple[float, _Entry, complex]] = {}
        for entry in entries:
            rivals = np.max([share for player, share in shares.items() if player != entry.player], axis=0)
            own = np.clip(np.log(shares[entry.player] / rivals) / 2 + 0.6, -0.6, 1)
            worth = np.full(patch.shape, -2.5, np.float32)
            worth.ravel()[inside] = np.where(own > 0, own * along_middle, own)
            rays = (entry.place + entry.inward * _FAN[:, None] * steps).astype(np.complex64)
            points = rays.view(np.float32).reshape(*rays.shape, 2)
            totals = cv2.remap(worth, points, None, cv2.INTER_NEAREST, borderValue=(-9.0,)).cumsum(axis=1)
            end = int(totals.argmax())
            if entry.player not in best or totals.flat[end] > best[entry.player][0]:
                best[entry.player] = (float(totals.flat[end]), entry, complex(rays.flat[end]))
        return [(entry, tip) for _, entry, tip in best.values()]

    def _colour_shares(self, player: str | None) -> Array:
        counts = self._colours.get(player)
        if counts is None:
            return np.full(_COLOUR_BINS, 0.01)
        return np.asarray(counts / counts.sum() + 0.002)


def _colour_bins(pixels: Array) -> Array:
    return np.asarray(_BIN_OF[pixels] @ (144, 12, 1))
