"""Remembers where cards were last seen, to choose where to scan and to detect occlusion and bare places."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from referee.arrays import Array
from referee.vision.sightings import FrameTime, Pose, Sighting, TablePlace, warp_point
from referee.vision.watch.background import CELL_PX, ChangeMap, window
from referee.vision.watch.camera_model import CameraModel

TRIES = 2  # scans of a place that no longer changes, while its card is not read well
READ_WITHIN = 0.9  # card widths from a spot, within which its scan finds any card
# The shares of a card's pixels that differ when it is as it was, has changed, is barely touched, and is occluded.
_AS_IT_WAS, _CHANGED, _BRUSHED, _COVERED = 0.015, 0.03, 0.05, 0.2
_NEARLY_STILL, _STILL = 0.4, 0.2  # the most that may move for a scan in the center, and elsewhere
_QUIET, _QUIET_FOR_S = 0.08, 0.1  # a place is quiet if a smaller share has moved in so long
_ONE_PILE = 0.3  # the overlap from which two cards are in one pile

_SCAN_COVERS = 0.65  # card widths
_BARE_AFTER_S, _FORGOTTEN_AFTER_S = 0.3, 8.0
_LIKE_A_CARD = 0.2  # the least of `new_card_scores` that is worth a scan


@dataclass(eq=False)
class Spot:
    """Holds the last sighting of a pile's top card."""

    last: Sighting
    seen_at: FrameTime
    is_central: bool
    tries: int  # the scans that it is still owed
    occluded_at: FrameTime | None = None  # since when something has occluded it
    covered: float = 0.0  # the share of it that differs from when it was read
    empty_at: FrameTime | None = None  # when a scan last found no card, if none has been found since


@dataclass
class Spots:
    """Watches every spot for change. It is valid until the plane or the change map is replaced."""

    camera: CameraModel
    changes: ChangeMap
    card_px: float  # a card's width in the change map
    center: Array  # marks the cells of the change map that are in the center
    known: list[Spot] = field(default_factory=list)

    def check(self) -> tuple[list[Sighting], list[Spot]]:
        """Returns the sightings that need no scan, and the spots that are due one, the most pressing first."""
        changes, sightings, due = self.changes, [], []
        pixels = np.array([self.camera.in_map(spot.last.pose.place) for spot in self.known], complex)
        shares = np.array(changes.shares(pixels, 0.45 * self.card_px)).T.tolist()
        for spot, (moving, unread, covered) in zip(list(self.known), shares, strict=True):
            spot.covered = covered
            sightings += self.mark_occluded(spot) if covered > _COVERED else []
            was_in_view = spot.occluded_at is None and spot.last.clear > 0.9
            is_worth_a_scan = unread > _CHANGED or (spot.tries and self.is_quiet(spot.last.pose.place))
            if covered < (_BRUSHED if was_in_view else _AS_IT_WAS) and not spot.tries:
                if spot.occluded_at is not None:  # it looks just as it did, so its last reading is repeated
                    self.mark_scanned(spot.last.pose.place)
                    spot.occluded_at, spot.empty_at, spot.seen_at = None, None, changes.t
                    sightings.append(spot.last)
            elif is_worth_a_scan and moving < (_NEARLY_STILL if spot.is_central else _STILL):
                spot.tries = TRIES if unread > _CHANGED and spot.is_central else spot.tries
                due.append((moving + (not spot.is_central) + (unread <= _CHANGED), spot))
            elif spot.empty_at is not None:
                sightings += self._emptied(spot)
        return sightings, [spot for _, spot in sorted(due, key=lambda pair: pair[0])]

    def mark_occluded(self, spot: Spot) -> list[Sighting]:
        """Returns the sighting that says that a spot's card has gone out of view, unless that is known."""
        if spot.occluded_at is not None:
            return []
        spot.occluded_at = self.changes.t
        return [Sighting("hidden", spot.last.pose)]

    def new_place(self) -> TablePlace | None:
        """Returns the place, away from the known cards, that looks most like a card that has just been laid."""
        likeness = self.changes.new_card_scores(self.card_px, self.center) * (1 + 2 * self.center)
        for spot in self.known:
            likeness[self._cells_about(spot.last.pose.place, READ_WITHIN * self.card_px)] = 0
        _, most, _, (x, y) = cv2.minMaxLoc(likeness)
        return (
            warp_point(self.camera.map_to_table, complex(x + 0.5, y + 0.5) * CELL_PX) if most >= _LIKE_A_CARD else None
        )

    def mark_scanned(self, place: TablePlace, reach: float = _SCAN_COVERS) -> None:
        """Notes that the square within `reach` card widths of a place has been scanned."""
        self.changes.mark_scanned(self.camera.in_map(place), reach * self.card_px)

    def is_central(self, place: TablePlace) -> bool:
        """Returns whether a card at this place would touch the center."""
        return bool(self.center[self._cells_about(place, CELL_PX + self.card_px)].any())

    def is_quiet(self, place: TablePlace) -> bool:
        """Returns whether next to nothing has just moved at or around this place."""
        return self.changes.moved_share(self.camera.in_map(place), self.card_px, _QUIET_FOR_S) < _QUIET

    def under(self, pose: Pose) -> list[Spot]:
        """Returns the spots that a card in this pose lies on."""
        return [spot for spot in self.known if spot.last.pose.overlap(pose) > _ONE_PILE]

    def is_beneath_another(self, sighting: Sighting, tops: Sequence[Sighting]) -> bool:
        """Returns whether a card only sticks out from under one of `tops`, or under one that lies as it did."""
        unchanged = (spot.last for spot in self.known if spot.covered < _BRUSHED and not spot.tries)
        tops = [*tops, *(top for top in unchanged if top.clear > 0.5 and top.name != sighting.name)]
        return any(top.pose.overlap(sighting.pose) > (_ONE_PILE if sighting.clear > 0.5 else 0.1) for top in tops)

    def move_to(self, sighting: Sighting, tries: int) -> None:
        """Puts a spot on a card that has just been read, in place of those beneath it."""
        place, under = sighting.pose.place, self.under(sighting.pose)
        self.known = [spot for spot in self.known if spot not in under]
        self.known.append(Spot(sighting, self.changes.t, self.is_central(place), tries))
        self.changes.mark_read(self.camera.in_map(place), self.card_px, self.is_quiet(place) and sighting.clear > 0.9)

    def _emptied(self, spot: Spot) -> list[Sighting]:
        """Gives up a place where no card was found, once it has stayed still and looks like the table."""
        changes, pixel = self.changes, self.camera.in_map(spot.last.pose.place)
        since = changes.still_since(pixel, self.card_px) or spot.seen_at
        is_bare = changes.t - since > _BARE_AFTER_S and changes.is_like_the_table(pixel, self.card_px)
        if is_bare or changes.t - (spot.occluded_at or spot.seen_at) > _FORGOTTEN_AFTER_S:
            self.known.remove(spot)
        return [Sighting("bare", spot.last.pose, still_since=round(since, 3))] if is_bare else []

    def _cells_about(self, place: TablePlace, radius_px: float) -> tuple[slice, slice]:
        return window(self.camera.in_map(place) / CELL_PX, radius_px / CELL_PX)
