"""Paints tiles for the back counter, with the maps that it learns to draw (see vision/backs/maps.py)."""

import cv2
import numpy as np
from numpy.random import Generator

from referee.arrays import Array, Image
from referee.lab.training import camera, layouts, paint
from referee.lab.training.backs.hardships import camouflage, in_step, is_borderless, print_on_cloth
from referee.lab.training.scene import Scene
from referee.lab.training.stock import Stock, pick
from referee.vision import geometry
from referee.vision.backs.maps import CARD_WIDTH_PX, CELL_PX, OFFSET_UNIT_PX
from referee.vision.faces.labels import CARDS

SIZE = 144
_RENEWED_SHARE = 0.1
_COURTS = [card for card in CARDS if card[0] in "JQK"]  # the faces most like a back
_CELLS = SIZE // CELL_PX
_SLIVER = 0.1  # a card that shows less of itself than this is not asked for its pose
_GRID = np.stack(np.meshgrid(*[np.arange(_CELLS) * CELL_PX + CELL_PX / 2] * 2), -1).astype(np.float32)


def renewing_tile(stock: Stock, rng: Generator) -> dict[str, Array]:
    """Returns a tile, and now and then draws a new back into the stock first."""
    if rng.random() < _RENEWED_SHARE:
        stock.draw_back(rng)
    return counter_tile(stock, rng)


def counter_tile(stock: Stock, rng: Generator) -> dict[str, Array]:
    """Returns a painted scene of spreads, with the maps that the network should draw of it."""
    width = CARD_WIDTH_PX * float(np.exp(np.clip(rng.normal(0.02, 0.11), -0.3, 0.3)))
    scene = Scene(stock, rng, (SIZE, SIZE), width, tilt=rng.uniform(0, 0.6) if rng.random() < 0.25 else 0)
    decks = [_back(stock, rng) for _ in range(rng.choice([1, 2, 4], p=[0.4, 0.3, 0.3]))]
    if rng.random() < 0.4:  # the hard case: no border, and cards so flat that only a hairline parts them
        decks = [back if is_borderless(back) else _back(stock, rng) for back in decks]
        scene.shadow = paint.Shadow(rng.uniform(0.03, 0.3), rng.normal(0, 0.35), rng.normal(0, 0.35), 0.4)
    if rng.random() < 0.22:
        print_on_cloth(scene, rng)
    if rng.random() < 0.15:
        camouflage(scene, decks[0], rng.uniform(0.6, 1))
    if rng.random() < 0.3:
        scene.lay_clutter()
    if rng.random() < 0.12 and (places := in_step(decks[0], scene.aspect, rng)) is not None:
        lay_spread(scene, rng, decks[:1], places)
    elif rng.random() < 0.55:  # two long ribbons side by side fill the tile, which makes the most of it
        heading, gap = rng.uniform(0, 2 * np.pi), rng.uniform(0.62, 0.9)
        for side in (-gap, gap):
            step = rng.uniform(0.27, 0.58)
            places = layouts.ribbon(rng, round(rng.uniform(1.2, 3.2) / step), (step * 0.8, step * 1.25))
            lay_spread(scene, rng, decks, layouts.moved(places, heading, (rng.normal(0, 0.4), side)))
    else:
        for _ in range(rng.choice([0, 1, 2], p=[0.08, 0.42, 0.5])):
            lay_spread(scene, rng, decks, any_spread(scene, rng))
    if rng.random() < 0.12:
        scene.lay_hand(scene.anywhere(), rng.uniform(0, 7))
    if rng.random() < 0.2:
        camera.glare(scene.image, rng, rng.random(2) * SIZE, width * rng.uniform(0.3, 2), rng.uniform(0.1, 0.6))
    return {"image": camera.lens(camera.light(scene.image, rng, darkest=0.5), rng, 0.65, 0.9), **_targets(scene)}


def _back(stock: Stock, rng: Generator) -> Image:
    """Returns a back. Few backs are pale, and those are the most easily taken for faces; a negative makes more."""
    back = stock.back(rng)
    return 255 - back if rng.random() < 0.2 and is_borderless(back) else back


def any_spread(scene: Scene, rng: Generator, reach: float = 0.65) -> Array:
    """Returns the places of a random spread of cards."""
    kind, count = rng.random(), int(rng.integers(3, 10))
    if kind < 0.6:
        step = rng.uniform(0.2, 0.6)
        places = layouts.ribbon(rng, count, (step * rng.uniform(0.7, 1), step * rng.uniform(1, 1.4)))
    elif kind < 0.78:
        places = layouts.ribbon(rng, count, (0.02, rng.uniform(0.15, 0.5)))
    elif kind < 0.86:
        places = layouts.heap(rng, count // 2)
    elif kind < 0.98:
        places = layouts.loose(rng, count // 2)
    else:
        places = layouts.grid(rng, 2, 2)
    places[:, :2] += scene.anywhere() * reach
    return places


def lay_spread(scene: Scene, rng: Generator, decks: list[Array], places: Array) -> None:
    """Lays a spread of cards in the scene."""
    backs = rng.choice([len(places), 0, int(rng.integers(len(places)))], p=[0.78, 0.04, 0.18])
    for number, place in enumerate(places):
        art = (
            decks[rng.integers(len(decks))]
            if number < backs
            else scene.stock.face(rng, pick(rng, _COURTS) if rng.random() < 0.4 else None)
        )
        scene.lay_card(art, scene.place(*place), number < backs)


def _targets(scene: Scene) -> dict[str, Array]:
    count = len(scene.cards) + 1
    is_back = np.array([False, *(card.is_back for card in scene.cards)])
    owners = np.where(is_back[scene.owners], scene.owners, 0).astype(np.uint8)
    edges = cv2.morphologyEx(owners, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0

    poses, is_posed = np.zeros((count, 5), np.float32), is_back & (np.append(0, scene.showing()) >= _SLIVER)
    for label in np.flatnonzero(is_back):
        center, width, _, angle = geometry.pose(scene.cards[label - 1].corners)
        poses[label] = *center, np.cos(2 * angle), np.sin(2 * angle), 4 * np.log(width / CARD_WIDTH_PX)
    cells = owners[CELL_PX // 2 :: CELL_PX, CELL_PX // 2 :: CELL_PX]
    pose = poses[cells]
    pose[..., :2] = (pose[..., :2] - _GRID) / OFFSET_UNIT_PX
    return {
        "mask": _shrunk(owners > 0, CELL_PX),
        "edge": _shrunk(edges, CELL_PX // 2),
        "pose": pose.transpose(2, 0, 1),
        "posed": is_posed[cells].astype(np.float32),
    }


def _shrunk(mask: Array, factor: int) -> Array:
    return cv2.resize(mask.astype(np.float32), (SIZE // factor,) * 2, interpolation=cv2.INTER_AREA)
