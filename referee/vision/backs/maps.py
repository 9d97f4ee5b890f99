"""Runs the counter network, which maps the backs in a picture whose cards are about CARD_WIDTH_PX wide."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.arrays import Array, Image
from referee.vision.geometry import ASPECT
from referee.vision.models import load_model, padded, sigmoid

CARD_WIDTH_PX = 52.0
CELL_PX = 4  # pixels to a cell
OFFSET_UNIT_PX = 16.0
_A_BACK = 0.98  # the network gives most rows of backs over 0.99

View = tuple[bool, bool]  # turned half round; mirrored in the diagonal
VIEWS: tuple[View, ...] = ((False, False), (True, True))


@dataclass(frozen=True, eq=False)
class BackMaps:
    """Holds the network's maps. Each has one value a cell, but `edge` has one for every two pixels.

    Places are pixels.
    """

    back: Array  # a face-down card shows here
    edge: Array  # a face-down card begins or ends here
    center: Array  # (…, 2) the center of the whole card
    turn: Array  # (…, 2) the cosine and sine of twice its angle
    width: Array


def cell_centers(shape: tuple[int, ...]) -> Array:
    """Returns the x and y of each cell's center."""
    return (np.stack(np.meshgrid(np.arange(shape[1]), np.arange(shape[0])), -1).astype(np.float32) + 0.5) * CELL_PX


def draw_maps(picture: Image, views: tuple[View, ...], negative: bool = False) -> BackMaps:
    """Returns the maps averaged over the views, since the network's slips seldom repeat when the picture is turned.

    With `negative`, the picture's negative is mapped too, and each cell comes from the one that shows a back better.
    """
    back, edge, pose = _averaged(padded(picture), views)
    if negative:
        other_back, other_edge, other_pose = _averaged(255 - padded(picture), views)
        pose = np.where(other_back > back + 0.1, other_pose, pose)
        back, edge = np.maximum(back, other_back), np.maximum(edge, other_edge)
    offset, turn = (np.moveaxis(pose[start : start + 2], 0, -1) for start in (0, 2))
    center, width = cell_centers(back.shape[1:]) + offset * OFFSET_UNIT_PX, CARD_WIDTH_PX * np.exp(pose[4] / 4)
    return BackMaps(back[0], np.ascontiguousarray(edge[0]), center, turn, width)


def passes_for_a_face(back: Image) -> bool:
    """Says whether the network doubts that a row of this back shows backs, as it does of pips or a print on white."""
    card = cv2.resize(back, (round(CARD_WIDTH_PX), round(ASPECT * CARD_WIDTH_PX)), interpolation=cv2.INTER_AREA)
    row, colour, margins = np.hstack([*[card[:, :20]] * 3, card]), np.median(card, axis=(0, 1)), (4 * CELL_PX,) * 4
    laid = (cv2.copyMakeBorder(row, *margins, cv2.BORDER_CONSTANT, value=(colour * dim).tolist()) for dim in (0.5, 0.9))
    return any(draw_maps(picture, VIEWS).back[5:-7, 5:-5].mean() < _A_BACK for picture in laid)


def _averaged(picture: Image, views: tuple[View, ...]) -> list[Array]:
    return [np.mean(maps, axis=0) for maps in zip(*(_look(picture, view) for view in views), strict=True)]


def _look(picture: Image, view: View) -> tuple[Array, Array, Array]:
    turned, mirrored = view
    picture = picture[::-1, ::-1] if turned else picture
    picture = picture.transpose(1, 0, 2) if mirrored else picture
    back, edge, pose = (maps[0] for maps in load_model("counter")(picture[None]))
    if mirrored:
        back, edge, pose = (maps.transpose(0, 2, 1) for maps in (back, edge, pose[[1, 0, 2, 3, 4]]))
        pose[2] *= -1
    if turned:
        back, edge, pose = (maps[:, ::-1, ::-1] for maps in (back, edge, pose))
        pose[:2] *= -1
    return sigmoid(back), sigmoid(edge), pose
