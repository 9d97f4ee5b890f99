"""Works out how the camera sees the table: the table's plane, from the cards read so far, and how the camera has moved.

There are three pictures besides the frame: its miniature, the change map, and the first frame, in whose pixels the
plane is kept.
"""

from dataclasses import replace

import numpy as np

from referee.arrays import Array
from referee.capture.frames import Frame
from referee.vision import geometry
from referee.vision.faces.detector import BEST_WIDTH
from referee.vision.faces.finder import FaceFinder
from referee.vision.plane import Plane
from referee.vision.sightings import FrameTime, TablePlace, View, homography_of, matrix_of, warp_point
from referee.vision.watch.background import MapPixel, grey_width
from referee.vision.watch.camera_motion import MotionEstimator
from referee.vision.watch.regions import is_sure_face

_NARROWEST_PX, _MOST_CARDS_ACROSS = 40, 34
_SIZE_STEP = 1.7  # the detector tolerates cards 1.5 times larger or smaller than expected
_SEARCH_PX_PER_S = 1.2e6  # what the detector may be shown while no card is known: about a tenth of a core
_SEARCH_EVERY_S = 0.25
_ENOUGH, _MOST_SAMPLES = 3, 48  # cards: to end a search, and to fit the plane to
_MOST_DRIFT = 0.08  # of the picture's width: a camera that has moved farther needs a new change map
_ROUTINE_REACH, _ROUTINE_EVERY_S = 2.94, 0.4  # the whole table is scanned a square at a time, for missed cards
_HORIZON = 20  # card widths; a tilted camera may see much farther


class CameraModel:
    """Maps places on the table to pixels of the frame, of its miniature and of the change map."""

    def __init__(self, finder: FaceFinder, size_wh: tuple[int, int], view: View | None) -> None:
        self.size_wh, self._finder = size_wh, finder
        self._miniature_px = max(1, grey_width(size_wh) // 2)
        self._to_size = np.diag([*size_wh, 1.0])
        self._to_map, self._to_miniature = (
            np.diag([width / size_wh[0], width / size_wh[0], 1]) for width in (grey_width(size_wh), self._miniature_px)
        )
        self._motion = MotionEstimator()
        self._plane: Plane | None = None
        self._start_to_first = np.eye(3)  # from the pixels of the frame that the motion estimator began with
        if view:
            self._plane = Plane(matrix_of(view.first_to_table) @ np.linalg.inv(self._to_size), size_wh)
            self._start_to_first = self._plane.unwarp @ np.linalg.inv(self._to_size @ matrix_of(view.table_to_now))
        self._now_to_first = self._anchor_to_first = self._start_to_first
        self.now_to_map: Array | None = None  # None while the camera is where the change map began
        self.has_drifted = False
        self._view: View | None = None
        self._samples: list[Array] = []
        self._fitted_on = _MOST_SAMPLES if view else 0
        self._search_at = self._routine_scan_at = -np.inf
        self._squares: list[TablePlace] = []

    @property
    def is_measured(self) -> bool:
        """Returns whether any card has been found to fit the table's plane to."""
        return self._plane is not None or bool(self._samples)

    @property
    def is_well_measured(self) -> bool:
        """Returns whether the plane rests on so many cards that they must lie on the table."""
        return self._fitted_on >= _MOST_SAMPLES / 4

    def miniature(self, frame: Frame) -> Array:
        """Returns the small grey picture in which motion is measured."""
        return frame.gray(self._miniature_px)

    def follow(self, frame: Frame) -> None:
        """Finds where the camera points in this frame."""
        stood = self._motion.to_first
        self._motion.follow(self.miniature(frame), frame.t)
        if stood is not self._motion.to_first:
            moved = np.linalg.solve(self._to_miniature, self._motion.to_first @ self._to_miniature)
            self._now_to_first, self._view = self._start_to_first @ moved, None
            to_anchor = np.linalg.solve(self._anchor_to_first, self._now_to_first)
            self.now_to_map = self._to_map @ to_anchor @ np.linalg.inv(self._to_map)
            corners = (geometry.UNIT_SQUARE + 0.5) * self.size_wh
            self.has_drifted = (
                np.abs(geometry.project(corners, to_anchor) - corners).max() > _MOST_DRIFT * self.size_wh[0]
            )

    def anchor(self) -> None:
        """Notes that a new change map begins with the present frame."""
        self._anchor_to_first, self.now_to_map, self.has_drifted, self._view = self._now_to_first, None, False, None

    def search(self, frame: Frame) -> bool:
        """Searches for faces of every size, if it is time to. Returns whether it found any to fit the plane to."""
        if frame.t < self._search_at:
            return False
        card_px, shown_px = min(frame.size_wh) * 0.5, 0.0
        narrowest = max(_NARROWEST_PX, max(frame.size_wh) / _MOST_CARDS_ACROSS) / _SIZE_STEP**0.5
        best: list[Array] = []
        while card_px > narrowest and len(best) < _ENOUGH:
            shown_px += frame.size_wh[0] * frame.size_wh[1] * (BEST_WIDTH / card_px) ** 2
            best = max(best, self._faces(frame, card_px), key=len)
            card_px /= _SIZE_STEP
        self._search_at = frame.t + max(_SEARCH_EVERY_S, shown_px / _SEARCH_PX_PER_S)
        if best:
            self._samples, self._fitted_on = [geometry.project(corners, self._now_to_first) for corners in best], 0
        return bool(best)

    def measure(self, corners: Array) -> None:
        """Takes the corners, on the table, of a card that lies flat there, to refine the plane."""
        if self._plane and self._fitted_on < _MOST_SAMPLES:
            pixels = self._plane.to_picture(corners)
            if np.hypot(*(np.array(self._samples).mean(1) - pixels.mean(0)).T).min() > 0.1 * geometry.pose(pixels)[1]:
                self._samples.append(pixels)

    def refitted_view(self) -> View:
        """Returns the present view. The plane is fitted again each time that the measured cards grow by half."""
        if self._plane is None or len(self._samples) > 1.5 * self._fitted_on:
            self._plane, self._fitted_on = Plane.fit(self._samples, self.size_wh), len(self._samples)
            self._view, self._squares = None, []
        if self._view is None:
            self.table_to_pixels = np.linalg.solve(self._now_to_first, self._plane.unwarp)
            to_map = self._to_map @ np.linalg.solve(self._anchor_to_first, self._plane.unwarp)
            to_miniature = self._to_miniature @ self.table_to_pixels
            self._table_to_map, self.map_to_table = homography_of(to_map), homography_of(np.linalg.inv(to_map))
            self.table_to_miniature = homography_of(to_miniature)
            self.miniature_to_table = homography_of(np.linalg.inv(to_miniature))
            to_now = np.linalg.solve(self._to_size, self.table_to_pixels)
            self._view = View(homography_of(self._plane.warp @ self._to_size), homography_of(to_now))
        return self._view

    def in_map(self, place: TablePlace) -> MapPixel:
        """Returns the pixel of the change map that shows a place on the table."""
        return warp_point(self._table_to_map, place)

    def card_px_in_map(self, place: TablePlace) -> float:
        """Returns the width, in pixels of the change map, of a card at this place on the table."""
        square = geometry.project(np.add(geometry.UNIT_SQUARE, (place.real, place.imag)), matrix_of(self._table_to_map))
        return float(np.sqrt(geometry.area(square)))

    def regions_due(self, t: FrameTime, everywhere: bool) -> list[tuple[TablePlace, float]]:
        """Returns the middle and the half-width, in card widths, of each region that is due a routine scan."""
        if not everywhere and t - self._routine_scan_at < _ROUTINE_EVERY_S:
            return []
        if everywhere or not self._squares:
            grid = np.stack(np.meshgrid(*(np.linspace(0, side, 32) for side in self.size_wh)), -1).reshape(-1, 2)
            places, step = geometry.project(grid, np.linalg.inv(self.table_to_pixels)), 2 * (_ROUTINE_REACH - 0.8)
            near = places[np.hypot(*places.T) < _HORIZON]
            self._squares = (np.unique(np.round(near / step), axis=0) * step @ (1, 1j)).tolist() or [0j]
        self._routine_scan_at = t
        return [(self._squares.pop(), _ROUTINE_REACH) for _ in range(len(self._squares) if everywhere else 1)]

    def _faces(self, frame: Frame, card_px: float) -> list[Array]:
        """Returns the corners, in the frame's pixels, of the sure faces that are about `card_px` wide."""
        shrink = 2 ** max(0, int(np.log2(card_px / (2 * BEST_WIDTH))))
        image = frame.small(frame.size_wh[0] // shrink)
        boxes = [box for box in self._finder.detect(image, card_px / shrink) if box.kind == "face"][: 4 * _ENOUGH]
        # Seen at a slant, a card's short side can look the longer.
        square = [box for box in boxes if geometry.pose(box.corners)[2] < 1.3 * box.width]
        boxes += [replace(box, corners=np.roll(box.corners, 1, axis=0)) for box in square]
        found = self._finder.read_squarely(image, boxes, card_px / shrink, in_the_open=False)
        return [one.box.corners * shrink for one in found if is_sure_face(one)]
