"""Tells the table from what passes over it, in a miniature of each frame.

Whatever differs from the remembered table and reaches the edge of the picture is an arm, or a head. Whatever differs
and lies by itself is a change to the table, and is remembered once it stops moving.
"""

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision.watch import light, motion, skin
from referee.vision.watch.observations import Shift

# Differences, in the steps of light.logarithm.
_FAINT = 5.5  # enough to join a sleeve that is nearly the table's colour
_TINT, _BRIGHTER, _DARKER = 6.0, 10.0, 18.0  # a shadow is a little darker and has no tint

# Seconds of stillness after which something counts as part of the table.
_SETTLES = 0.03
_SETTLES_AT_EDGE = 0.25
_ARM_RESTS = 3.5
_HAND_RESTS_WITHIN = 1.5  # of its elbow

_STIR_ENDS = 0.25
_REST_FORGOTTEN = 30.0
_SQUARE, _WIDE_SQUARE = np.ones((3, 3), np.uint8), np.ones((7, 7), np.uint8)


class Scene:
    """Masks are boolean and times are seconds, each with the miniature's height and width."""

    def __init__(self, miniature: Image, t: float) -> None:
        shape = miniature.shape[:2]
        self.t = self.previous_t = t
        self.miniature = miniature
        self.inner = np.ones(shape, bool)  # where an arm must reach to be of interest
        self.labels: Array = np.zeros(shape, np.int32)  # patches that differ from the table
        self.arm_labels: list[int] = []
        self.solid = np.zeros(shape, bool)  # differs by more than a shadow would
        self.arms = np.zeros(shape, bool)
        self.moving = np.zeros(shape, bool)
        self.settled = np.zeros(shape, bool)  # became part of the table in this frame
        self.moved_at = np.full(shape, t, float)
        self.stirred_at = np.full(shape, -np.inf)
        self.stir_began = np.full(shape, -np.inf)
        self.rested_at = np.full(shape, -np.inf)  # when an arm or a head here was taken for table
        self._table = light.logarithm(miniature)
        self._previous = self._table.copy()
        self._beneath = self._table.copy()
        self._first = self._table.copy()
        self._landmarks = motion.Landmarks()
        self._skin = skin.SkinFinder()
        self._paper: Array | None = None

    @property
    def resting(self) -> Array:
        return self.rested_at > self.t - _REST_FORGOTTEN

    def paper(self) -> Array:
        """What is pale in every channel, for this light, as the face of a card is."""
        if self._paper is None:
            white = np.array([plane.max() for plane in cv2.split(self.miniature[::4, ::4])])
            self._paper = cv2.inRange(self.miniature, np.floor(0.58 * white) + 1, np.full(3, 255.0)) > 0
        return self._paper

    def paper_share(self, area: tuple[slice, slice]) -> float:
        pale = self.paper()[area]
        return np.count_nonzero(pale) / max(1, pale.size)

    def changed_share(self, area: tuple[slice, slice]) -> float:
        """How much of it looks otherwise than when watching began."""
        changed = _distance(self._previous[:, *area], self._first[:, *area]) > _BRIGHTER
        return np.count_nonzero(changed) / max(1, changed.size)

    def update(self, miniature: Image, t: float) -> Shift | None:
        """Returns the camera's movement, if any."""
        elapsed, self.previous_t, self.t, self.miniature = t - self.t, self.t, t, miniature
        self._paper = None
        now = light.logarithm(miniature)
        self._relight(now)
        faint, solid = _compare(now, self._table)
        shift = self._landmarks.shift(self._table, now, faint, t)
        if shift:
            self._follow(shift, now)
            faint, solid = _compare(now, self._table)
        self.moving = _distance(now, self._previous) > _TINT
        uncovered = self._uncover(now, solid)
        self.settled = uncovered & solid
        faint, solid = faint & ~uncovered, solid & ~uncovered
        if (hands := self._skin.find(now, self._table, t, bumped=shift is not None)) is not None:
            hands &= ~solid
            self.moving |= hands & ~self.solid  # only just come
            faint, solid = faint | hands, solid | hands
        self.moved_at[self.moving] = t
        self._previous, self.solid = now, solid
        self._sort_patches(now, faint)
        for mask, seconds in ((~faint, 0.4), (faint & ~solid, 2.5)):
            for plane, remembered in zip(now, self._table, strict=True):
                cv2.accumulateWeighted(plane, remembered, min(1.0, elapsed / seconds), mask.view(np.uint8))
        stirred = self.moving | self.solid
        self.stir_began[stirred & (self.stirred_at < t - max(_STIR_ENDS, 1.5 * elapsed))] = self.previous_t
        self.stirred_at[stirred] = t
        return shift

    @property
    def _remembered(self) -> tuple[Array, ...]:
        return self._table, self._previous, self._beneath, self._first

    def _follow(self, shift: Shift, now: Array) -> None:
        self._table, self._previous, self._beneath, self._first = (
            np.stack([motion.moved(plane, shift) for plane in picture]) for picture in self._remembered
        )
        # A fine pattern never lines up again to the pixel, and would pass for one great arm.
        broadly = np.stack([cv2.GaussianBlur(plane, (0, 0), 1.5) for plane in now - self._table])
        _copy(now, self._table, np.abs(broadly).max(axis=0) < _BRIGHTER)

    def _relight(self, now: Array) -> None:
        change = light.change_of_light(self._table, now)
        if change is not None:
            for picture in self._remembered:
                picture += change

    def _uncover(self, now: Array, differs: Array) -> Array:
        """When something that was taken for table leaves, what it hid comes back at once, leaving no ghost."""
        alike = _distance(now, self._beneath) < _FAINT
        back: Array = cv2.morphologyEx((differs & alike).view(np.uint8), cv2.MORPH_OPEN, _SQUARE)
        if not back.any():
            return back.view(bool)
        back = np.asarray(cv2.dilate(back, _WIDE_SQUARE), np.uint8) & alike
        _copy(now, self._table, back)
        self.rested_at[back.view(bool)] = -np.inf
        return back.view(bool)

    def _sort_patches(self, now: Array, differs: Array) -> None:
        inner = self.inner
        # Specks and hairlines would join cards to arms; a narrow gap would part a hand from its sleeve.
        body: Array = cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_OPEN, _SQUARE) | self.solid
        body = cv2.morphologyEx(body, cv2.MORPH_CLOSE, _SQUARE)
        # In miniature, skin can look just like the players' own cards, so wider gaps are bridged out there.
        bridged: Array = cv2.morphologyEx((differs & ~inner).view(np.uint8), cv2.MORPH_CLOSE, _WIDE_SQUARE)
        count, labels = cv2.connectedComponents(body | (bridged * ~inner))
        self.labels = np.asarray(labels, np.intp)
        at_edge, reaches_in = np.zeros((2, count), bool)
        at_edge[self.labels[[0, -1]]] = at_edge[self.labels[:, [0, -1]]] = True
        reaches_in[self.labels[inner & self.solid]] = True
        at_edge[self.labels[self._cut_off_from_arms()]] = True
        at_edge[0] = False
        is_arm = at_edge & reaches_in
        self.arm_labels = np.flatnonzero(is_arm).tolist()
        patience = np.where(is_arm, _ARM_RESTS, np.where(at_edge, _SETTLES_AT_EDGE, _SETTLES)).take(self.labels)
        in_arm = patience == _ARM_RESTS
        self.arms = self.solid & in_arm
        stillness = self.t - self.moved_at
        absorbed = self.solid & (stillness >= patience)
        # A plain sleeve sliding out along its own length looks still, all but the hand.
        leaving = np.zeros(count, bool)
        leaving[self.labels[self.solid & (stillness < _SETTLES_AT_EDGE / 2)]] = True
        absorbed &= ~(leaving & at_edge).take(self.labels) | (stillness >= _ARM_RESTS)
        self.settled |= absorbed & ~in_arm
        if absorbed.any():
            rests = absorbed & in_arm
            _copy(self._table, self._beneath, absorbed & ~(rests & self.resting))
            self.rested_at[rests] = self.t
            self.rested_at[self.settled] = -np.inf
            _copy(now, self._table, absorbed)

    def _cut_off_from_arms(self) -> Array:
        """An elbow comes to rest before its hand does, which then no longer reaches the edge."""
        just_rested: Array = (self.rested_at > self.t - _HAND_RESTS_WITHIN).view(np.uint8)
        broad = cv2.erode(just_rested, np.ones((5, 5), np.uint8))  # specks of noise come to rest too
        return self.arms & (cv2.dilate(broad, _WIDE_SQUARE, iterations=2) > 0)


def _compare(now: Array, table: Array) -> tuple[Array, Array]:
    """Where they differ at all, and where they differ by more than a shadow."""
    difference = now - table
    most, least = difference.max(axis=0), difference.min(axis=0)
    faint = (most > _FAINT) | (least < -_FAINT)
    return faint, faint & ((most - least > _TINT) | (most > _BRIGHTER) | (least < -_DARKER))


def _distance(first: Array, second: Array) -> Array:
    difference = first - second
    return np.asarray(np.abs(difference, out=difference).max(axis=0))


def _copy(source: Array, target: Array, where: Array) -> None:
    for plane, into in zip(source, target, strict=True):
        cv2.copyTo(plane, where.view(np.uint8), into)
