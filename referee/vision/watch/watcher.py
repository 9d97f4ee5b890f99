"""Turns each frame into an Observation."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from referee.arrays import Array
from referee.capture.frames import Frame
from referee.stopwatch import Stopwatch
from referee.vision.watch import gate
from referee.vision.watch.arms import ArmTracer
from referee.vision.watch.observations import Hand, Observation, Shift, Spot
from referee.vision.watch.reading import CardReader
from referee.vision.watch.scene import Scene

Fractions = tuple[float, float]

_MINIATURE = 240  # pixels on the long side
_MARGIN = 0.06  # of the long side: what stays this near the edge is a player's own business
_USUAL_CARD_WIDTH = 11.0  # in the miniature, until a card has been measured
_SURVEY_EVERY = 5.0
_SHORT_SLIDE = 1.5  # card widths
_MEASURE_EVERY, _MEASURE_ANYWAY = 0.5, 5.0
_REMEASURE_AFTER = 6  # changes to the table in which no card was found
_TOO_DARK = 28
_BLOCKED = 0.6


class Watcher:
    def __init__(
        self,
        first: Frame,
        center: Sequence[Fractions],
        seats: Sequence[tuple[str, Fractions]],
        stopwatch: Stopwatch,
    ) -> None:
        self.size_wh = first.size_wh
        self._small_width = max(1, min(first.size_wh[0], round(_MINIATURE * first.size_wh[0] / max(first.size_wh))))
        self._scale = self._small_width / first.size_wh[0]
        self.scene = Scene(first.small(self._small_width), first.t)
        self._reader = CardReader()
        self._arms = ArmTracer(seats, self.scene.arms.shape)
        self._gate = gate.Gate()
        self._stopwatch = stopwatch
        self._place_center(np.array(center) * first.size_wh @ (1, 1j))
        self._surveyed = self._measured = -np.inf
        self._fruitless = 0
        self._vacated: list[complex] = []  # piles that the last look didn't find
        self._changed = True  # since the scale was last measured

    @property
    def card_width(self) -> float | None:
        return self._reader.card_width

    def observe(self, frame: Frame, spots: Sequence[Spot]) -> Observation:
        """`spots` are the piles already known."""
        with self._stopwatch("watch"):
            shift = self.scene.update(frame.small(self._small_width), frame.t)
            if shift:
                shift = Shift(shift.turn, shift.slide / self._scale)
                self._place_center(shift.turn * self.center + shift.slide)
                spots = [replace(spot, place=shift(spot.place)) for spot in spots]
            trouble = self._trouble()
        if trouble:
            return Observation(frame.t, frame.size_wh, self.card_width, shift=shift, trouble=trouble)
        with self._stopwatch("measure"):
            self._measure(frame)
        width = self.card_width
        with self._stopwatch("watch"):
            small_width = width * self._scale if width else _USUAL_CARD_WIDTH
            traced = self._arms.trace(self.scene, small_width)
            hands = tuple(Hand(hand.player, hand.place / self._scale, hand.tangled) for hand in traced)
            small_spots = [Spot(spot.id, spot.place * self._scale, spot.unsettled) for spot in spots]
            due = self._gate.due(self.scene, small_spots, small_width, traced)
        if width is None:
            return Observation(frame.t, frame.size_wh, hands=hands, shift=shift)
        with self._stopwatch("read"):
            news = self._new_places(frame, spots, width, traced)
            wanted = [(spot, due[spot.id]) for spot in spots if spot.id in due] + [
                (Spot(0, new), np.inf) for new in news
            ]
            looks = [self._reader.look(frame, self.scene, spot, width, since, hands) for spot, since in wanted]
            self._vacated = [
                look.place
                for look, (spot, _) in zip(looks, wanted, strict=True)
                if spot.id and (look.open_view or look.unread) and not look.cards
            ]
            if any(look.cards for look in looks):
                self._fruitless = 0
            else:
                self._fruitless += bool(news)
        return Observation(frame.t, frame.size_wh, width, tuple(looks), hands, shift, self._gate.hidden)

    def _place_center(self, corners: Array) -> None:
        self.center = corners
        mask = np.zeros(self.scene.arms.shape, np.uint8)
        cv2.fillPoly(mask, [np.round(np.column_stack([corners.real, corners.imag]) * self._scale).astype(np.int32)], 1)
        self._center_mask = mask.view(bool)
        margin = max(1, round(_MARGIN * max(mask.shape)))
        within = np.s_[margin:-margin, margin:-margin]
        self.scene.inner = np.zeros(mask.shape, bool)
        self.scene.inner[within] = cv2.dilate(mask, np.ones((9, 9), np.uint8))[within]  # a card may overhang the center

    def _trouble(self) -> str | None:
        if self.scene.miniature[::3, ::3].max() < _TOO_DARK:
            return "The picture is too dark to read: turn on a light, or uncover the camera."
        if gate.share(self.scene.arms[self._center_mask]) > _BLOCKED:
            return "Something is blocking the camera's view of the center."
        return None

    def _measure(self, frame: Frame) -> None:
        """Finds the scale when it is unknown, and again when things keep landing that can't be found at it."""
        if self.card_width is not None and self._fruitless < _REMEASURE_AFTER:
            return
        self._changed |= bool(np.count_nonzero(self.scene.settled & self._center_mask) > 8)
        waited = frame.t - self._measured
        if waited >= (_MEASURE_EVERY if self._changed else _MEASURE_ANYWAY):
            self._measured, self._changed, self._fruitless = frame.t, False, 0
            if self._reader.measure(frame):
                self._surveyed = -np.inf

    def _new_places(self, frame: Frame, spots: Sequence[Spot], width: float, traced: Sequence[Hand]) -> list[complex]:
        small_width = width * self._scale
        changed = gate.changed_places(self.scene, self._center_mask, small_width)
        brushed = gate.brushed_places(self.scene, self._center_mask, small_width, traced)
        found = [place / self._scale for place in changed + brushed]
        if frame.t - self._surveyed >= _SURVEY_EVERY:
            self._surveyed = frame.t
            xs, ys = self.center.real, self.center.imag
            found += self._reader.survey(frame, (xs.min(), ys.min(), xs.max(), ys.max()), width)
        # A pile that slid only a little changes one patch, whose middle is too near its old place to be looked at.
        for place in self._vacated[:1]:
            x, y, reach = place.real, place.imag, _SHORT_SLIDE * width
            found += self._reader.survey(frame, (x - reach, y - reach, x + reach, y + reach), width)
        places: list[complex] = []
        for place in found:
            taken = any(abs(place - other) < 0.6 * width for other in (*places, *(spot.place for spot in spots)))
            if not taken and self._center_mask[gate.window(place * self._scale, 1)].any():
                places.append(place)
        return places
