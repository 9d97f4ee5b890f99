"""Finds the cards that players lay face down at set-up, and checks that a picture can stand for one deck."""

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision import geometry
from referee.vision.backs.card_corners import PLAIN_BELIEF, card_shapes, redrawn
from referee.vision.backs.enrol import NoBack, find_back
from referee.vision.detections import CardReading, Detection
from referee.vision.faces.finder import FaceFinder

_SURELY_A_FACE = 0.95  # to the reader a back with words on it is a face, but here a person says that it is a back
_SAME_SIZE = 1.4  # two cards in one picture differ by less than this
_PATCH_WH = (10, 14)
_OTHER_DECK = 0.2  # see _difference
_WHOLE_PICTURE = 0.8
_SYMMETRIC = 0.9  # correlation with itself upside down, as most backs are printed
_CONTRAST = 0.45  # between the colours in and around a box: cards measure 0.8 or more, and pieces of cloth less
_CHANGE = 0.08  # of the brightness of the table there; a dark card changes a dark table by few levels


def new_backs(image: Image, before: Image, finder: FaceFinder) -> list[Detection]:
    """Returns the whole face-down cards that lie where the picture has changed.

    A dark or plain back is a coaster to the reader and may be nothing to the detector, so any change in the shape of
    a card is taken for one too.
    """
    changed, backs = changes(image, before), _face_down_cards(image, finder)
    shapes = [Detection(corners, "back", 1.0) for corners in card_shapes(changed)]
    shapes = [box for box in shapes if not any(_overlap(box, back) for back in backs)]
    backs += [box for box, seen in zip(shapes, finder.read(image, shapes), strict=True) if not _is_a_face(seen)]
    return [box for box in backs if has_changed(box, changed)]


def changes(image: Image, before: Image) -> Array:
    """Returns 255 at each pixel that differs between two pictures, once a change of exposure is allowed for."""
    now, then = (cv2.blur(one, (5, 5)).astype(np.float32) + 30 for one in (image, before))
    then *= np.median(now[::16, ::16] / then[::16, ::16], axis=(0, 1))
    return np.asarray((np.abs(now - then).max(2) > _CHANGE * then.mean(2)) * np.uint8(255))


def has_changed(card: Detection, changed: Array) -> bool:
    """Returns whether a third or more of a card's place is marked in a map of `changes`."""
    return bool(_patch(changed, card).mean() > 255 / 3)


def check_enrolment(image: Image, finder: FaceFinder) -> Detection:
    """Returns the picture's one back, or raises `NoBack` if it shows none or those of several decks."""
    found = find_back(image)
    card = Detection(found.corners, "back", found.belief)
    if not _is_a_card(image, card, finder):
        raise NoBack("no face-down card was found in the picture; show one whole card, on a table of another colour")
    for other in _face_down_cards(image, finder):
        same_size = 1 / _SAME_SIZE < card.width / other.width < _SAME_SIZE
        differs = _difference(_patch(image, card), _patch(image, other)) > _OTHER_DECK
        if same_size and differs and not _overlap(card, other) and _is_a_card(image, other, finder):
            raise NoBack("the picture shows the backs of several decks; show one card of this deck, by itself")
    return card


def _face_down_cards(image: Image, finder: FaceFinder) -> list[Detection]:
    """Returns the detector's boxes that are wholly in the picture, and in which the counter network sees one back."""
    size = image.shape[1::-1]
    boxes = [one.box for one in finder.possible_cards(image) if one.clear > 0.5 and not _is_a_face(one)]
    boxes = [box for box in boxes if ((box.corners >= 0) & (box.corners <= size)).all()]
    boxes = [Detection(box.corners, "back", redrawn(image, box.corners).belief) for box in boxes]
    return [box for box in boxes if box.score > PLAIN_BELIEF]


def _overlap(one: Detection, other: Detection) -> bool:
    smaller = min(geometry.area(one.corners), geometry.area(other.corners))
    return geometry.shared_area(one.corners, other.corners) > smaller / 2


def _is_a_face(reading: CardReading) -> bool:
    return bool(reading.face * reading.cards.max() > _SURELY_A_FACE)


def _is_a_card(image: Image, card: Detection, finder: FaceFinder) -> bool:
    """Returns whether a box holds a card. A piece of a cloth can look like a back, but has the colours around it."""
    margin, size = 15, (50, 70)
    cut = geometry.cut_upright(image, card.corners, (geometry.UNIT_SQUARE + 0.5) * size + margin, (80, 100))
    if geometry.area(card.corners) > _WHOLE_PICTURE * image.shape[0] * image.shape[1]:  # a scan has nothing around it
        print_ = cv2.GaussianBlur(cut[margin:-margin, margin:-margin], (0, 0), 1)
        symmetry = cv2.matchTemplate(print_, cv2.flip(print_, -1)[2:-2, 2:-2], cv2.TM_CCOEFF_NORMED).max()
        symmetric = print_.std((0, 1)).max() > 2 and symmetry > _SYMMETRIC
        return bool(card.score > PLAIN_BELIEF or symmetric or finder.read(image, [card])[0].back > 0.5)
    inside = np.pad(np.ones(size[::-1], np.uint8), margin)
    own, around = (cv2.calcHist([cut], [0, 1, 2], mask, [8] * 3, [0, 256] * 3) for mask in (inside, 1 - inside))
    return card.score > PLAIN_BELIEF and cv2.compareHist(own, around, cv2.HISTCMP_BHATTACHARYYA) > _CONTRAST


def _patch(image: Array, card: Detection) -> Array:
    """Returns a card's place in miniature, as floats."""
    large = _PATCH_WH[0] * 4, _PATCH_WH[1] * 4
    cut = geometry.cut_upright(image, card.corners, (geometry.UNIT_SQUARE + 0.5) * large, large)
    return cv2.resize(cut, _PATCH_WH, interpolation=cv2.INTER_AREA).astype(np.float32)


def _difference(one: Array, other: Array) -> float:
    """Returns how two miniatures differ, as a share of brightness, whichever way up and however brightly lit."""
    one, other = (each[1:-1, 1:-1] / max(each[1:-1, 1:-1].mean(), 1) for each in (one, other))
    return min(float(np.abs(one - turned).mean()) for turned in (other, other[::-1, ::-1]))
