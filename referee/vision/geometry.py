"""Measures and cuts out cards, given as four corners, clockwise, with a short side first. A pixel's center is +0.5."""

import cmath
from collections.abc import Sequence

import cv2
import numpy as np

from referee.arrays import Array, Image

ASPECT = 1.4  # a poker card's height over its width; bridge cards are 1.56
UNIT_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def card_corners(center: Array | tuple[float, float], width: float, angle: float, aspect: float = ASPECT) -> Array:
    """Returns a card's corners. `angle` is in radians, clockwise on the picture; 0 is upright."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray((UNIT_SQUARE * (width, width * aspect)) @ np.array([(cos, sin), (-sin, cos)]) + center)


def pose(corners: Array) -> tuple[Array, float, float, float]:
    """Returns the center, width, height and angle of the rectangle nearest to four corners."""
    first, second, third, fourth = (complex(x, y) for x, y in corners.tolist())
    across, down = (second - first + third - fourth) / 2, (fourth - first + third - second) / 2
    center = (first + second + third + fourth) / 4
    return np.array((center.real, center.imag)), abs(across), abs(down), cmath.phase(across - 1j * down)


def area(corners: Array) -> float:
    """Returns the area within the corners."""
    return float(cv2.contourArea(corners.astype(np.float32)))


def shared_area(first: Array, second: Array) -> float:
    """Returns the area in which two convex outlines overlap."""
    return max(0.0, float(cv2.intersectConvexConvex(first.astype(np.float32), second.astype(np.float32))[0]))


def is_inside(point: tuple[float, float], outline: Array | Sequence[tuple[float, float]]) -> bool:
    """Returns whether a point is inside a polygon, or on its edge."""
    return depth_inside(point, outline) >= 0


def depth_inside(point: Array | Sequence[float], outline: Array | Sequence[tuple[float, float]]) -> float:
    """Returns the distance to the polygon's edge, negative outside it."""
    return cv2.pointPolygonTest(np.asarray(outline, np.float32), (float(point[0]), float(point[1])), True)


def project(points: Array, warp: Array) -> Array:
    """Returns the points moved by a homography."""
    return np.asarray(cv2.perspectiveTransform(points.reshape(-1, 1, 2).astype(np.float64), warp)).reshape(points.shape)


def warp_between(source: Array, target: Array) -> Array:
    """Returns the homography that takes four corners to four others."""
    return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))


def cut_upright(image: Image, corners: Array, target: Array, size_wh: tuple[int, int]) -> Image:
    """Returns a picture of `size_wh` in which `corners` land on `target`. Large cards are averaged down."""
    shrink = int(min(6, max(1, pose(corners)[1] / pose(target)[1] + 0.6)))
    warp = warp_between(target * shrink - 0.5, corners - 0.5)
    size = (size_wh[0] * shrink, size_wh[1] * shrink)
    cut = cv2.warpPerspective(
        image, warp, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )
    return cut if shrink == 1 else cv2.resize(cut, size_wh, interpolation=cv2.INTER_AREA)


def likely_card_widths_px(image: Image) -> list[float]:
    """Returns the widths to try for a card in a picture of a table, with that of the usual mounting first."""
    return [max(image.shape) / cards_across for cards_across in (18, 9, 30)]


def rescale(image: Image, scale: float) -> Image:
    """Returns the image resized by a factor."""
    size = (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    while image.shape[1] > 4 * size[0] and image.shape[0] > 4 * size[1]:  # halving is much the quickest way down
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
