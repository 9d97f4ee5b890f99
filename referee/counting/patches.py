"""Follows the patches of face-down cards on the table, and takes a picture of each once it has stopped growing."""

from collections import Counter
from dataclasses import dataclass, replace

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.capture.frames import Frame
from referee.counting.still import SMALL_WIDTH, StillPicture, differs, square
from referee.vision.backs.count import find_backs
from referee.vision.geometry import project
from referee.vision.watch.background import ChangeMap

_LOOK_EVERY_S = 0.25
_CHANGED = 22  # levels of any one colour
_OTHER_COLOUR = 0.12  # of any one colour's share of the brightness, which a shadow leaves as it is
_DEEPEST_SHADOW = 1.6  # a shadow divides the brightness by no more than this
_SMALLEST_CHANGE, _MOST_SEARCHED = 0.15, 130  # square card widths
_NEAR, _MARGIN = 0.3, 0.7  # card widths around a patch: where nothing should be moving, and in its picture
_FADE = 0.5  # card widths over which the table fades into the paint around a patch
_OWN_RIM_PX = 5  # a card may reach so far beyond its patch's outline
_MOSTLY = 0.6
_RECALLED = 0.8  # what a cell that is recalled from under a hand is worth, against one that shows
_SAME_PATCH = 0.8  # the share of a patch's cells that another picture must hold, to stand for it
_WAIT_S = 1.5  # for a better picture, for each one that the patch has had
_HELD_AREA, _HELD_PICTURES = 2.5, 2  # a patch of fewer square card widths that is pictured so often is in a hand
_HELD_SEARCHED_EVERY_S = 1.0


@dataclass(frozen=True, eq=False)
class PatchPicture:
    """Holds a patch of backs, cut from the still picture."""

    t: float
    image: Image
    outline: Array  # (n, 2), in pixels of `image`
    to_picture: Array  # (3, 3), from pixels of `image` to fractions of the frame
    frame_wh: Array
    card_width_px: float
    patches: Array  # the numbers of the patches that have grown into this one, its own first
    is_clear: bool = True  # nothing was moving over it or beside it
    was_lying: bool = False  # it looked the same when the count began


@dataclass(frozen=True, eq=False)
class _Waiting:
    picture: PatchPicture
    cells: Array
    clear: float  # how many cells of the patch, and beside it, are at rest in the picture
    until: float  # when to stop waiting for a better one
    is_in_passing: bool  # it is not clear, or is as small as a stock


class Patches:
    """Tracks the patches of backs through every frame after play. Each keeps its number while any of it shows."""

    def __init__(self, frame: Frame, negative: bool = False) -> None:
        """Starts from the first frame. `negative` is as `find_backs` takes it."""
        self.size_wh, self._negative, self._first = frame.size_wh, negative, frame.small(SMALL_WIDTH)
        self._still = StillPicture(frame)
        cells = self._still.at_rest.shape
        self._searched = np.zeros((*cells, 3), np.uint8)  # each cell as it was when backs were last looked for there
        self._unsearched = np.ones(cells, bool)
        self._ignored_until = np.zeros(cells)  # changes in a stock that is held
        self._patch = np.zeros(cells, int)  # the number of the patch at each cell, or 0
        self._colour = np.ones((*cells, 3), np.float32)  # of each patch's cells, when they were new
        self._unpictured = np.zeros(cells, bool)  # the patches' cells that no clear picture shows
        # Cells that look as they did in a clear picture. A bold cloth passes for backs in one search and not the next.
        self._as_pictured = np.zeros(cells, bool)
        self._waiting: list[_Waiting] = []
        self._pictured: Counter[int] = Counter()
        self._last_number, self._plane = 0, np.eye(3)

    def step(
        self, frame: Frame, changes: ChangeMap, card_width_px: float, plane: Array | None, last: bool = False
    ) -> list[PatchPicture]:
        """Returns the pictures that are ready to count; if this is the `last` frame, all that there are.

        `changes` has been brought up to this frame. `plane` takes card widths on the table to fractions of the frame;
        without one, the camera looks straight down.
        """
        # The looks keep to fixed times, so that live play and a recording take the same pictures, whenever each began.
        if frame.t // _LOOK_EVERY_S == self._still.t // _LOOK_EVERY_S and not last:
            return []
        self._plane = np.diag([*card_width_px / np.array(frame.size_wh), 1]) if plane is None else plane
        self._still.refresh(frame, changes, card_width_px * SMALL_WIDTH / frame.size_wh[0])
        self._look(frame, card_width_px)
        due = [each for each in self._waiting if last or each.until <= frame.t or not self._patch[each.cells].any()]
        self._waiting = [each for each in self._waiting if each not in due]
        self._pictured.update(each.picture.patches[0] for each in due if each.is_in_passing)
        return [each.picture for each in due]

    def _look(self, frame: Frame, card_width_px: float) -> None:
        still, scale = self._still, SMALL_WIDTH / frame.size_wh[0]
        card_cells = card_width_px * scale
        small = cv2.resize(still.image, still.at_rest.shape[::-1])
        colour = cv2.blur(small, (3, 3)).astype(np.float32) + 20
        is_new = (_is_another_print(colour, self._colour) | (self._patch == 0)) & still.at_rest
        self._as_pictured &= (differs(small, self._searched, _CHANGED) == 0) | ~still.at_rest
        searched, outlines = self._search(small, card_width_px)
        is_bare = searched & still.at_rest
        for outline in outlines:
            cells = _filled(outline * scale, is_new.shape) > 0
            is_bare &= ~cells
            if still.at_rest[cells].mean() < _MOSTLY:
                continue
            self._last_number = max(self._last_number + 1, round(100 * frame.t))  # unlike any before a restart
            numbers = [int(number) for number in np.unique(self._patch[cells]) if number] or [self._last_number]
            new = cells & is_new
            self._patch[cells & still.at_rest] = numbers[0]
            self._colour[new], self._unpictured[new] = colour[new], ~self._as_pictured[new]
            unpictured = cv2.morphologyEx((cells & self._unpictured).view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2)))
            if unpictured.sum() >= _SMALLEST_CHANGE * card_cells**2:
                self._take(outline, cells, numbers, card_width_px)
        self._patch[is_bare] = 0
        still.keep(cv2.dilate((self._patch > 0).view(np.uint8), square(2 * _NEAR * card_cells)) > 0)

    def _search(self, small: Image, card_width_px: float) -> tuple[Array, list[Array]]:
        """Returns the cells that have changed or await a clear picture, and the outlines of the backs there."""
        still, scale = self._still, SMALL_WIDTH / self.size_wh[0]
        card_cells = card_width_px * scale
        is_due = still.at_rest & (self._ignored_until <= still.t)
        differing = ((differs(small, self._searched, _CHANGED) | self._unsearched) & is_due).astype(np.uint8)
        changed: Array = cv2.morphologyEx(differing, cv2.MORPH_OPEN, square(_NEAR * card_cells))
        touched = np.isin(self._patch, self._patch[cv2.dilate(changed, square(card_cells)) > 0]) & (self._patch > 0)
        wanted: Array = cv2.dilate(np.maximum(changed, touched), square(2 * card_cells))
        backs, to_search, outlines = np.zeros(still.image.shape[:2], np.uint8), wanted.copy(), list[Array]()
        while to_search.any():
            self._mark_backs(backs, to_search, card_width_px)
            outlines = [each for each in _outlines(backs) if (wanted & _filled(each * scale, wanted.shape)).any()]
            to_search[:] = 0
            for filled in (_filled(each * scale, wanted.shape) for each in outlines):
                if not wanted[cv2.dilate(filled, square(2 * _NEAR * card_cells)) > 0].all():  # it may go on beyond
                    to_search |= cv2.dilate(filled, square(3 * card_cells))
            wanted |= to_search
        done = (wanted > 0) & still.at_rest
        self._searched[done], self._unsearched[done] = small[done], False
        return wanted > 0, outlines

    def _mark_backs(self, backs: Array, cells: Array, card_width_px: float) -> None:
        """Sets `backs` to 1 at each pixel of a back, in the windows around these cells."""
        windows = cv2.connectedComponentsWithStats(cells)[2][1:, :4] * self.size_wh[0] / SMALL_WIDTH
        for left, top, width, height in windows.round().astype(int):
            # A large window is searched in overlapping bands, since the network's memory grows with the picture.
            band, overlap = round(_MOST_SEARCHED * card_width_px**2 / width), round(card_width_px)
            for first in range(top, max(top + height - overlap, top + 1), max(band - overlap, overlap)):
                window = np.s_[first : min(first + max(band, 2 * overlap), top + height), left : left + width]
                for outline in find_backs(self._still.image[window], card_width_px, self._negative):
                    backs[window] |= _filled(outline, backs[window].shape)

    def _take(self, outline: Array, cells: Array, numbers: list[int], card_width_px: float) -> None:
        """Takes a picture of a patch. If anything moves over it or beside it, the picture waits for a clearer one."""
        still, card_cells = self._still, card_width_px * SMALL_WIDTH / self.size_wh[0]
        around = cv2.dilate(cells.view(np.uint8), square(2 * _NEAR * card_cells)) > 0
        is_clear = bool(still.shows[around].all())
        clear = float(np.where(still.shows[around], 1, _RECALLED * still.at_rest[around]).sum())
        self._unpictured[cells] &= not is_clear
        self._as_pictured[cells] |= is_clear
        self._unsearched[cells] = not is_clear
        is_small, pictured = bool(cells.sum() < _HELD_AREA * card_cells**2), self._pictured[numbers[0]]
        if is_held := is_small and pictured >= _HELD_PICTURES:
            self._ignored_until[around] = still.t + _HELD_SEARCHED_EVERY_S
        is_outdone = any(each.clear > clear and each.cells[cells].mean() >= _SAME_PATCH for each in self._waiting)
        inset = round(card_cells)
        is_a_person = cells[inset:-inset, inset:-inset].sum() < cells.sum() / 2  # who sits at the edge, and fidgets
        if not is_clear and (is_outdone or is_a_person or still.has_lain[cells].mean() < _MOSTLY):
            return
        worse = [each for each in self._waiting if cells[each.cells].mean() >= _SAME_PATCH]
        # A patch that never settles, such as a stock in a hand or a row beneath one, is pictured less and less often.
        wait_s = _WAIT_S * (1 + pictured) if is_held or not is_clear else 0
        until = min([still.t + wait_s, *(each.until for each in worse)])
        was_lying = bool(differs(self._searched, self._first, _CHANGED)[cells].mean() < 1 - _MOSTLY)
        others = cv2.dilate(((self._patch > 0) & (self._patch != numbers[0])).view(np.uint8), square(3))
        picture = replace(self._cut(outline, others, card_width_px, numbers), is_clear=is_clear, was_lying=was_lying)
        self._waiting = [each for each in self._waiting if each not in worse]
        self._waiting.append(_Waiting(picture, cells, clear, until, is_small or not is_clear))

    def _cut(self, outline: Array, others: Array, card_width_px: float, numbers: list[int]) -> PatchPicture:
        """Returns a patch as if from overhead. The cells of `others`, and all that lies far off, are painted out."""
        margin, size = _MARGIN * card_width_px, np.array(self.size_wh)
        to_frame = np.diag([*size, 1]) @ self._plane @ np.diag([1, 1, card_width_px])
        flat = project(outline, np.linalg.inv(to_frame))
        (left, top), (right, bottom) = np.clip([outline.min(0) - margin, outline.max(0) + margin], 0, size)
        box = project(np.array([(left, top), (right, top), (right, bottom), (left, bottom)]), np.linalg.inv(to_frame))
        corner, far = box.min(0), box.max(0)
        to_frame = to_frame @ np.array([(1, 0, corner[0]), (0, 1, corner[1]), (0, 0, 1)])
        flags, wh = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, np.ceil(far - corner).clip(1, 2 * size).astype(int).tolist()
        image = cv2.warpPerspective(self._still.image, to_frame, wh, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        around = cv2.distanceTransform(1 - _filled(flat - corner, image.shape[:2]), cv2.DIST_L2, 3)
        to_cells = np.diag([SMALL_WIDTH, SMALL_WIDTH, size[0]]) @ to_frame
        is_other = (cv2.warpPerspective(others, to_cells, wh, flags=cv2.WARP_INVERSE_MAP) > 0) & (around > _OWN_RIM_PX)
        if (table := image[(around > margin / 2) & (around <= margin) & ~is_other]).size:
            # The paint fades in, since the network takes whatever a sharp line encloses for a back.
            inside = cv2.distanceTransform(((around <= margin) & ~is_other).view(np.uint8), cv2.DIST_L2, 3)
            kept = np.where(around > _OWN_RIM_PX, np.minimum(inside / (_FADE * card_width_px), 1), 1).astype(np.float32)
            image = cv2.blendLinear(image, np.full_like(image, np.median(table[::7], axis=0)), kept, 1 - kept)
        to_picture = np.diag([*1 / size, 1]) @ to_frame
        return PatchPicture(self._still.t, image, flat - corner, to_picture, size, card_width_px, np.array(numbers))


def _is_another_print(colour: Array, earlier: Array) -> Array:
    """Returns the cells whose colours differ by more than a shadow explains."""
    now, then = (cv2.transform(each, np.ones((3, 3))) for each in (colour, earlier))
    is_other_shade = np.abs(np.log(now[..., 0] / then[..., 0])) > np.log(_DEEPEST_SHADOW)
    return np.asarray((differs(colour / now, earlier / then, _OTHER_COLOUR) > 0) | is_other_shade)


def _outlines(pixels: Array) -> list[Array]:
    return [each[:, 0] for each in cv2.findContours(pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]]


def _filled(outline: Array, shape: tuple[int, ...]) -> Array:
    return np.asarray(cv2.fillPoly(np.zeros(shape, np.uint8), [outline.round().astype(np.int32)], 1))
