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
_FAN = np.exp(1j * np.radians(np.arange(-80, 81, 2)))
_BENDS = np.exp(1j * np.radians(np.arange(-30, 31, 2)))
_BEND_COST = 5.0
_SHOULDER = 1.6  # card widths beyond the edge
_COMMON_COLOUR = 0.04  # a share of an arm; all colours as common as this are equally its own
_WRIST = (np.linspace(-3.2, -1.4, 7)[:, None] + 1j * np.linspace(-0.6, 0.6, 5)).ravel()  # card widths from the tip
_COLOUR_BINS = 12**3
_BIN_OF = (np.sqrt(np.arange(256) / 256) * 12).astype(np.int32)


@dataclass(frozen=True)
class _Entry:
    player: str | None
    place: complex
    heading: complex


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
        self._sure_tips: dict[str | None, complex] = {}  # in the last frame

    def trace(self, scene: Scene, card_width: float) -> list[Hand]:
        """Places and `card_width` are in pixels of the miniature."""
        hands, sure_tips = [], {}
        rim_labels, rim_solid = scene.labels[self._rim_yx], scene.solid[self._rim_yx]
        for label in scene.arm_labels:
            patch = scene.labels == label
            if not (patch & scene.solid & scene.inner).any():  # the center has just moved with the camera
                continue
            # A player's own cards come near the edge and may be joined to it, but only an arm really crosses it.
            crossings = _middles((rim_labels == label) & rim_solid) or _middles(rim_labels == label)
            worth = patch * np.float32(2.1) + (patch & scene.inner) * np.float32(0.9) - np.float32(2)  # 1, 0.1 or -2
            entries = [entry for at in crossings for entry in self._entries(worth, at, card_width)]
            players = {entry.player for entry in entries}
            if len(players) == 1:
                tips = [(entries[0], self._farthest(scene, patch, entries[0]))]
            else:
                tips = self._untangle(scene, patch, entries, card_width) if entries else []
            for entry, tip in tips:
                held = None if len(players) == 1 else self._held_tip(scene, entry, card_width)
                if sure := len(players) == 1 or held is not None:
                    tip = sure_tips[entry.player] = held or tip
                reach = tip - entry.place
                if abs(reach) > card_width:
                    hands.append(Hand(entry.player, tip - reach / abs(reach) * _GRIP * card_width, not sure))
        self._sure_tips = sure_tips
        return hands

    def _entries(self, worth: Array, at: int, card_width: float) -> list[_Entry]:
        """The arm that comes in at this point of the rim, or the two that cross there.

        A slanting arm crosses the edge well to one side of its seat, so it is followed back to its shoulder.
        """
        place, inward = complex(self._rim[at]), complex(self._inward[at])
        lengths = _gathered(worth, place + inward * _FAN[:, None] * np.arange(0, 9 * card_width, 1.5)).max(axis=1)
        lengths = np.convolve(lengths, (0.1, 0.2, 0.4, 0.2, 0.1), "same")
        first = int(lengths.argmax())
        lengths[max(0, first - 16) : first + 17] = 0
        entries = []
        for ray in (first, int(lengths.argmax())) if lengths.max() > 2.5 * card_width else (first,):
            aside = min(_SHOULDER / _FAN[ray].real, 5) * card_width * _FAN[ray].imag * 1j * inward
            entries.append(_Entry(self._seated_at(place - aside), place, inward * _FAN[ray]))
        return entries

    def _seated_at(self, place: complex) -> str | None:
        distance, name = min(((abs(seat - place), name) for name, seat in self._seats), default=(np.inf, None))
        return name if distance < _SEAT_REACH * self._long_side else None

    def _farthest(self, scene: Scene, patch: Array, entry: _Entry) -> complex:
        """One player's arm may be bent any way: its hand is simply the part farthest from the edge."""
        y, x = np.divmod(np.flatnonzero(patch & scene.solid & scene.inner), patch.shape[1])
        seen = np.bincount(_colour_bins(scene.miniature[y, x]), minlength=_COLOUR_BINS)
        self._colours[entry.player] = 0.98 * self._colours.get(entry.player, 0.0) + seen
        places = x + 1j * y
        distances = np.abs(places - entry.place)
        return complex(places[distances > distances.max() - 3].mean())

    def _held_tip(self, scene: Scene, entry: _Entry, card_width: float) -> complex | None:
        """A hand is where it was before another arm came over it, for as long as its wrist keeps still."""
        tip = self._sure_tips.get(entry.player)
        if tip is None or tip == entry.place:
            return None
        wrist = tip + _WRIST * card_width * (tip - entry.place) / abs(tip - entry.place)
        height, width = scene.miniature.shape[:2]
        y, x = np.clip(wrist.imag.astype(int), 0, height - 1), np.clip(wrist.real.astype(int), 0, width - 1)
        return tip if scene.moving[y, x].mean() < 0.2 and scene.arms[y, x].mean() > 0.3 else None

    def _untangle(
        self, scene: Scene, patch: Array, entries: list[_Entry], card_width: float
    ) -> list[tuple[_Entry, complex]]:
        """Arms that touch are told apart by running on along their middles, in their own colours."""
        depth = cv2.distanceTransform(patch.view(np.uint8), cv2.DIST_L2, 3)
        inside = np.flatnonzero(patch)
        bins = _colour_bins(scene.miniature.reshape(-1, 3)[inside])
        places = inside % patch.shape[1] + 1j * (inside // patch.shape[1])
        shares = {
            entry.player: self._colour_shares(entry.player, bins[np.abs(places - entry.place) < 1.5 * card_width])[bins]
            for entry in reversed(entries)
        }
        weight = 0.4 + 0.6 * np.minimum(depth.ravel()[inside] / (0.45 * card_width), 1)
        weight *= np.where(scene.inner.ravel()[inside], 1, 0.2)
        best: dict[str | None, tuple[float, _Entry, complex]] = {}
        for entry in entries:
            rivals = np.max([share for player, share in shares.items() if player != entry.player], axis=0)
            own = np.clip(np.log(shares[entry.player] / rivals) / 2 + 0.6, -0.5, 1)
            worth = np.where(scene.inner, np.float32(-2.5), np.float32(-1))
            worth.ravel()[inside] = np.where(own > 0, own * weight, own)
            total, tip = self._best_path(worth, entry)
            if entry.player not in best or total > best[entry.player][0]:
                best[entry.player] = (total, entry, tip)
        return [(entry, tip) for _, entry, tip in best.values()]

    def _best_path(self, worth: Array, entry: _Entry) -> tuple[float, complex]:
        """The line from the entry, with at most one elbow, that gathers the most worth; and where it ends."""
        steps = np.arange(0, self._long_side, 1.5)
        rays = entry.place + entry.heading * _BENDS[:, None] * steps
        totals = _gathered(worth, rays)
        ray, end = divmod(int(totals.argmax()), len(steps))
        elbows = (end * np.array([0.45, 0.65, 0.85])).astype(int)
        forearms = (
            rays[ray, elbows, None, None] + entry.heading * _BENDS[ray] * _BENDS[:, None] * steps[: len(steps) // 2]
        )
        bent = _gathered(worth, forearms) + totals[ray, elbows, None, None] - _BEND_COST
        if bent.max() > totals[ray, end]:
            return float(bent.max()), complex(forearms.flat[bent.argmax()])
        return float(totals[ray, end]), complex(rays[ray, end])

    def _colour_shares(self, player: str | None, at_entry: Array) -> Array:
        sleeve = np.bincount(at_entry, minlength=_COLOUR_BINS) / max(1, len(at_entry))
        learned = self._colours.get(player)
        return np.minimum(0.3 * sleeve + (0.01 if learned is None else learned / learned.sum() + 0.001), _COMMON_COLOUR)


def _middles(on_rim: Array) -> list[int]:
    """The middle of each marked stretch of the picture's edge, the widest first. Small holes are ignored."""
    marked = np.flatnonzero(on_rim)
    stretches = np.split(marked, np.flatnonzero(np.diff(marked) > _MIN_WIDTH + 1) + 1)
    return [int(each[len(each) // 2]) for each in sorted(stretches, key=len, reverse=True) if len(each) >= _MIN_WIDTH]


def _gathered(worth: Array, lines: Array) -> Array:
    """The running sum of `worth` along each line of places."""
    points = lines.astype(np.complex64).view(np.float32).reshape(-1, lines.shape[-1], 2)
    along = cv2.remap(worth, points, None, cv2.INTER_NEAREST, borderValue=(-9.0,))
    return np.asarray(along.cumsum(axis=1).reshape(lines.shape))


def _colour_bins(pixels: Array) -> Array:
    return np.asarray(_BIN_OF[pixels] @ (144, 12, 1))
