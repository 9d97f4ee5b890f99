"""Decides which places are worth reading in this frame. Places and widths are in pixels of the miniature."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.watch.observations import Hand, Spot
from referee.vision.watch.scene import Scene

_MAX_LOOKS = 6  # in one frame, so that a lamp or a bump doesn't stall the picture
_OPEN = 0.04  # the share of a place that an arm may cover while it still counts as in plain view
_AGAIN = 0.09  # seconds between looks at one place
_AGAIN_UNDER_ARM = 0.19
_ROUTINE = 10.0
_REACH = 1.4  # card widths from a hand to the middle of any card that it could be holding
_HIDDEN_AFTER = 3.0


@dataclass
class _Watched:
    looked: float = -np.inf
    in_view: float = -np.inf  # when it was last looked at with nothing in the way
    uncovered: float = np.inf  # and when that spell of plain view began
    covered: float = np.inf  # when an arm first came over it after that
    new: bool = True  # never looked at


def window(place: complex, radius: float) -> tuple[slice, slice]:
    x, y = place.real, place.imag
    return np.s_[
        max(0, round(y - radius)) : max(1, round(y + radius)), max(0, round(x - radius)) : max(1, round(x + radius))
    ]


def share(mask: Array) -> float:
    return int(np.count_nonzero(mask)) / max(1, mask.size)


def out_of_reach(place: complex, hands: Iterable[Hand], card_width: float) -> bool:
    return all(abs(hand.place - place) > _REACH * card_width for hand in hands)


class Gate:
    def __init__(self) -> None:
        self.hidden: frozenset[int] = frozenset()
        self._watched: dict[int, _Watched] = {}
        self._covered_since: dict[int, float] = {}

    def due(
        self, scene: Scene, spots: Iterable[Spot], card_width: float, hands: Sequence[Hand] = ()
    ) -> dict[int, float]:
        """The ids of the spots that have been stirred and can be seen again, with when each was covered."""
        wanted: list[tuple[float, Spot, bool]] = []
        watched, covered_since = {}, {}
        resting = scene.resting
        for spot in spots:
            state = watched[spot.id] = self._watched.get(spot.id) or _Watched(looked=scene.t - _AGAIN / 2)
            area = window(spot.place, 0.55 * card_width)
            in_view = share(scene.arms[area]) < _OPEN
            if not in_view:
                state.covered = min(state.covered, scene.previous_t)
            if not in_view or share(resting[area]) > 0.6:
                covered_since[spot.id] = self._covered_since.get(spot.id, scene.t)
            if self._is_due(scene, area, state, spot, in_view, out_of_reach(spot.place, hands, card_width)):
                wanted.append((state.in_view if in_view else np.inf, spot, in_view))
        self._watched, self._covered_since = watched, covered_since
        self.hidden = frozenset(key for key, since in covered_since.items() if scene.t - since > _HIDDEN_AFTER)
        chosen = sorted(wanted, key=lambda each: each[0])[:_MAX_LOOKS]
        due = {}
        for _, spot, in_view in chosen:
            state = watched[spot.id]
            due[spot.id], state.looked, state.new = state.covered, scene.t, False
            if in_view:
                state.uncovered = scene.t if state.covered < np.inf else min(state.uncovered, scene.t)
                state.in_view, state.covered = scene.t, np.inf
        return due

    @staticmethod
    def _is_due(
        scene: Scene, area: tuple[slice, slice], state: _Watched, spot: Spot, in_view: bool, no_hand: bool
    ) -> bool:
        waited = scene.t - state.looked
        if not in_view:  # a glimpse between fingers may be all that a card gets before the next one lands
            return (
                (no_hand or waited >= _AGAIN_UNDER_ARM)
                and share(scene.moving[area]) < 0.15
                and (
                    state.new or share(scene.moved_at[area] > state.looked) > 0.15 or (spot.unsettled and waited > 0.3)
                )
                and scene.paper_share(area) > (0.35 if no_hand else 0.55)
            )
        if state.in_view < state.looked or state.covered < np.inf:
            return True
        # A card that can't be made out is tried less and less often.
        if spot.unsettled and waited > 0.3 * (state.looked - state.uncovered):
            return True
        return waited > _ROUTINE or (waited >= _AGAIN and share(scene.stirred_at[area] > state.looked) > _OPEN)


def changed_places(scene: Scene, center: Array, card_width: float) -> list[complex]:
    """The middles of the patches that have just become part of the table, largest first."""
    settled = (scene.settled & center).view(np.uint8)
    least = 0.05 * card_width**2  # a white card on a white table shows little but its pips
    if np.count_nonzero(settled) < least:
        return []
    size = max(3, round(card_width / 2))
    _, _, stats, middles = cv2.connectedComponentsWithStats(cv2.dilate(settled, np.ones((size, size), np.uint8)))
    areas = stats[1:, cv2.CC_STAT_AREA]
    largest = [index for index in np.argsort(-areas)[:_MAX_LOOKS] if areas[index] > size**2 + 5 * least]
    return [complex(*(middles[index + 1] + 0.5)) for index in largest]


def brushed_places(scene: Scene, center: Array, card_width: float, hands: Sequence[Hand]) -> list[complex]:
    """New cards that have just come to rest against a passing arm, which the scene takes them to be part of."""
    still = scene.arms & center & ~scene.moving
    if np.count_nonzero(still) < 0.7 * card_width**2:
        return []
    pale = cv2.morphologyEx((still & scene.paper()).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    _, _, stats, middles = cv2.connectedComponentsWithStats(pale)
    areas, sides = stats[:, cv2.CC_STAT_AREA] / card_width**2, stats[:, 2:4].max(axis=1) / card_width
    places = (complex(*(middle + 0.5)) for middle in middles[(areas > 0.7) & (areas < 1.8) & (sides < 2)])
    return [
        place
        for place in places
        if out_of_reach(place, hands, card_width)
        and share(scene.moved_at[window(place, 0.55 * card_width)] >= scene.previous_t) > 0.08
    ]
