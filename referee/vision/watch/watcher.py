"""Reads the cards wherever the picture changes, and reports each frame's sightings."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from referee.capture.frames import Frame
from referee.vision import geometry
from referee.vision.detections import CardReading, Detection
from referee.vision.faces.finder import FaceFinder
from referee.vision.people.paths import PathTracer
from referee.vision.sightings import JOKER, FrameTime, Observation, Point, Sighting, TablePlace, View, pose_of
from referee.vision.watch.arrivals import ArrivalFinder
from referee.vision.watch.background import CELL_PX, ChangeMap
from referee.vision.watch.camera_model import CameraModel
from referee.vision.watch.regions import Region, is_sure_face, may_be_a_face
from referee.vision.watch.spots import READ_WITHIN, TRIES, Spot, Spots

_STEP_S = 0.039  # at least 15 frames a second are read, and every frame while a card lands
_MOST_SCANS = 8  # of known cards in one frame, so that a sweep doesn't stall the picture
_TOO_DARK = 28
_BLOCKED = 0.7  # of the center, taken up by something that is not the table
_LOST_AFTER_S = 3.0  # with no card found for so long, their size is in doubt
_LOST_AFTER_COUNT_S = 30.0  # the same once the plane is well measured, since no face shows during the count
_REACH, _NEW_REACH = 1.26, 1.47  # half a region's side, in card widths: at a known card, and at a likely new one
_SAME_POSE = 0.12  # card widths
_UNCOVERED = 0.9  # an ace that is less clear is scanned again, since only lying uncovered shows that it was played
_SAME_CARD = 0.6  # an overlap
_SURE, _CERTAIN = 0.6, 0.95  # the confidences from which a reading is worth following, and needs no second scan
_LEAST_CHANCE = 0.002  # of a name that is worth logging
_IS_DARK = "The picture is too dark to read: turn on a light, or uncover the camera."
_IS_BLOCKED = "Something is blocking the camera's view of the center."


class Watcher:
    """Turns each frame into an observation, running the detector and the reader only where they are needed."""

    def __init__(
        self, finder: FaceFinder, center: Sequence[Point], seats: Sequence[Point], view: View | None = None
    ) -> None:
        """Starts afresh or, given `view`, carries on from an earlier watcher whose camera has not moved."""
        self.card_width_px: float | None = None  # in the frames, in the middle of the center
        self.changes: ChangeMap | None = None  # None while the picture is too dark
        self._finder, self._center, self._seats, self._view = finder, center, seats, view
        self._camera, self._paths = CameraModel(finder, (1, 1), None), PathTracer()
        self._spots: Spots | None = None
        self._read_at = self._lost_at = -np.inf
        self._is_landing = self._is_laid_out = False

    def wants(self, t: FrameTime) -> bool:
        """Returns whether a frame at `t`, in seconds on the frames' clock, would be read for cards."""
        return t - self._read_at >= _STEP_S or self._is_landing

    def move_seats(self, center: Sequence[Point], seats: Sequence[Point]) -> None:
        """Uses a new center and new seats from the next frame on."""
        self._center, self._seats, self._is_laid_out = center, seats, False

    def observe(self, frame: Frame) -> Observation | None:
        """Returns what the frame shows, or None for one that is not read."""
        if frame.size_wh != self._camera.size_wh:  # the first frame, or another camera in the same place
            self._camera = CameraModel(self._finder, frame.size_wh, self._view)
            self._paths, self.changes = PathTracer(), None
        self._paths.keep(frame.t, grey := self._camera.miniature(frame))
        if not self.wants(frame.t):
            return None
        self._read_at, self._is_landing = frame.t, False
        if grey[::2, ::2].max() < _TOO_DARK or min(grey.shape) < 8:
            self.changes = None
            return Observation(frame.t, trouble=_IS_DARK)
        earlier, earlier_view = self.changes, self._view
        changes = self.changes = self._followed(frame)
        if changes is not earlier:  # the camera may have been put somewhere else
            self._lost_at = min(self._lost_at, frame.t + _LOST_AFTER_S)
        is_lost = not (self._spots and self._spots.known) and frame.t > self._lost_at
        is_new = (is_lost and self._camera.search(frame)) or changes is not earlier
        if not self._camera.is_measured:
            return Observation(frame.t)
        spots = self._spots = self._laid_out(changes)
        sightings = self._scan(frame, spots, everywhere=is_new)
        if spots.known:
            self._lost_at = frame.t + (_LOST_AFTER_COUNT_S if self._camera.is_well_measured else _LOST_AFTER_S)
        is_blocked = not sightings and changes.foreground()[spots.center].mean() > _BLOCKED
        moved = None if self._view == earlier_view else self._view
        return Observation(frame.t, tuple(sightings), moved, _IS_BLOCKED if is_blocked else None)

    def _followed(self, frame: Frame) -> ChangeMap:
        """Returns the change map, brought up to this frame, or a new one if the light or the view has changed much."""
        self._camera.follow(frame)
        if earlier := self.changes:
            earlier.update(frame, self._camera.now_to_map)
            if not (earlier.is_relit or self._camera.has_drifted):
                return earlier
        changes = ChangeMap(frame)
        if earlier and not earlier.is_relit:
            changes.inherit(earlier, self._camera.now_to_map)
        self._camera.anchor()
        return changes

    def _laid_out(self, changes: ChangeMap) -> Spots:
        """Returns the spots, with the center and the seats placed again if the plane or the change map is new."""
        camera, earlier, spots = self._camera, self._view, self._spots
        view = self._view = camera.refitted_view()
        is_refitted = earlier is not None and earlier.first_to_table != view.first_to_table
        if spots and spots.changes is changes and self._is_laid_out and not is_refitted:
            return spots
        if spots and earlier and is_refitted:
            for spot in spots.known:
                spot.last = spot.last.warped(view.warp_from(earlier))
        corners = np.array([camera.in_map(view.place_of(corner)) for corner in self._center]) / CELL_PX
        outline = np.column_stack([corners.real, corners.imag]).round().astype(np.int32)
        center = cv2.fillPoly(np.zeros(changes.cells_wh[::-1], np.uint8), [outline], 1).view(bool)
        card_px = camera.card_px_in_map(view.place_of(tuple(np.mean(self._center, axis=0))))
        self.card_width_px, self._is_laid_out = card_px * camera.size_wh[0] / changes.size_wh[0], True
        self._arrivals = ArrivalFinder(self._seats, camera, view, changes, card_px)
        return Spots(camera, changes, card_px, center, spots.known if spots else [])

    def _scan(self, frame: Frame, spots: Spots, *, everywhere: bool) -> list[Sighting]:
        """Returns a frame's sightings: of known cards that changed, the likeliest new one, and a routine region."""
        for spot in spots.known if everywhere else ():
            spot.tries = TRIES
        unread, due = spots.check()
        found: list[Sighting] = []
        for spot in (spot for spot in due[:_MOST_SCANS] if spot in spots.known):
            self._add_sightings(spots, self._read_spot(frame, spots, spot), found)
            unread += spots.mark_occluded(spot) if spot in spots.known else []  # it changed, and no card was read
        if (place := spots.new_place()) is not None:
            spots.mark_scanned(place, 1.0)
            self._add_sightings(spots, self._read_new(frame, spots, place, _NEW_REACH), found)
        for middle, reach in self._camera.regions_due(frame.t, everywhere):
            self._add_sightings(spots, self._read_new(frame, spots, middle, reach), found)
        return unread + found

    def _read_spot(self, frame: Frame, spots: Spots, spot: Spot) -> list[CardReading]:
        """Returns the cards that are now at a known spot, and counts the try."""
        pose, is_last_try = spot.last.pose, spot.tries == 1
        spots.mark_scanned(pose.place)
        # The region shifts a little, so that a second scan of a still card does not repeat the same guess.
        region = Region(self._finder, frame, self._camera.table_to_pixels, pose.place + 0.05 * 1j**spot.tries, _REACH)
        is_quiet = spots.is_quiet(pose.place)
        boxes = [box for box in region.detect() if abs(complex(*box.center) - pose.place) < READ_WITHIN]
        found = region.read(boxes, in_the_open=is_quiet and is_last_try)
        # On an untidy pile the detector may box several cards as one, or none.
        if is_quiet and not any(one.confidence > _CERTAIN for one in found):
            found += [
                one for one in region.read([Detection(pose.corners, "face", 0.0)], is_last_try) if one.clear > 0.5
            ]
        spot.tries, spot.empty_at = max(0, spot.tries - is_quiet), None if found else frame.t
        return found

    def _read_new(self, frame: Frame, spots: Spots, place: TablePlace, reach: float) -> list[CardReading]:
        """Returns the faces within `reach` card widths of a place that are at no known spot.

        The detector takes some colourful faces for backs, so in the center the reader is asked about those too.
        """
        region = Region(self._finder, frame, self._camera.table_to_pixels, place, reach)
        known = [spot.last.pose.place for spot in spots.known if spot.empty_at is None]
        boxes = [(box, complex(*box.center)) for box in region.detect()]
        faces = [(box, at) for box, at in boxes if box.kind == "face" or spots.is_central(at)]
        fresh = [box for box, at in faces if region.holds(at) and all(abs(at - other) > 0.5 for other in known)]
        return list(filter(may_be_a_face, region.read(fresh, in_the_open=False)))

    def _add_sightings(self, spots: Spots, readings: list[CardReading], found: list[Sighting]) -> None:
        """Adds the readings to this frame's sightings, less those beneath another, and moves the spots to them."""
        for reading in sorted(readings, key=lambda one: one.clear * one.confidence, reverse=True):
            sighting = _sighting_of(reading, spots)
            pose, is_face, is_sure = sighting.pose, sighting.kind == "face", reading.confidence > _SURE
            tops = [one for one in found if one.confidence > _SURE or one.pose.overlap(pose) > _SAME_CARD]
            if spots.is_beneath_another(sighting, tops):
                continue
            under = spots.under(pose)
            same = [
                one for one in under if one.last.name == sighting.name and one.last.pose.distance(pose) < _SAME_POSE
            ]
            if is_sure and is_face and not same and (under or sighting.still_since) and spots.is_central(pose.place):
                landed, self._is_landing = sighting.still_since or spots.changes.t, True
                occluded_at = min((one.occluded_at or landed for one in under), default=None)
                arrival = self._arrivals.arrival_at(pose.place, landed, occluded_at, self._paths)
                found.append(replace(sighting, arrival=arrival))
            else:
                found.append(sighting)
            if is_sure and (is_face or under):  # people hold face-down cards, which are no pile
                may_be_held = sighting.clear < _UNCOVERED and spots.is_central(pose.place) and _is_lowest(reading)
                is_certain = (reading.confidence > _CERTAIN and not may_be_held) or not is_face
                spots.move_to(sighting, 0 if is_certain else same[0].tries if same else TRIES)
                if is_sure_face(reading) and spots.is_quiet(pose.place):
                    self._camera.measure(reading.box.corners)


def _is_lowest(reading: CardReading) -> bool:
    """Returns whether a card is of its deck's first rank, as an ace is."""
    return reading.names[reading.cards.argmax()][:-1] == reading.names[0][:-1]


def _sighting_of(reading: CardReading, spots: Spots) -> Sighting:
    pose, names = pose_of(reading.box.corners), (*reading.names, JOKER)
    chances = np.array([*(reading.cards * reading.face), reading.joker], float)
    likeliest = [index for index in np.argsort(-chances)[:4].tolist() if chances[index] > _LEAST_CHANCE]
    is_back = reading.back > 0.5 or not likeliest
    since = spots.changes.still_since(spots.camera.in_map(pose.place), spots.card_px)
    return Sighting(
        "back" if is_back else "face",
        pose,
        {} if is_back else {names[index]: round(float(chances[index]), 3) for index in likeliest},
        round(reading.clear, 2),
        round(float(np.sqrt(geometry.area(reading.box.corners) / geometry.ASPECT)), 2),
        since and round(since, 3),
    )
