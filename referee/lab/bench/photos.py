"""Measures how well faces are read in labelled real photos."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from referee.arrays import Image
from referee.capture.photos import load_photo
from referee.lab.training.photo_sets import labelled_photos
from referee.vision.detections import CardReading
from referee.vision.faces.finder import FaceFinder
from referee.vision.faces.labels import face_set_of
from referee.vision.geometry import rescale

WIDTHS_PX = (30, 40, 50, 60, 80, 100, 150)
_BANDS = (0.6, 0.9, 0.99, 1.01)


def labelled(folder: Path) -> Iterator[tuple[Image, dict[str, Any]]]:
    """Yields each photo with its `top` and `partial` cards, from labels.jsonl or else from YOLO's labels."""
    if (folder / "labels.jsonl").exists():
        for label in map(json.loads, (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()):
            yield load_photo(folder / label["image"]), label
        return
    for photo in labelled_photos(folder):
        image, labels = photo.load()
        yield image, {"top": [one.name for one in labels if one.name in photo.faces.cards], "partial": []}


def marks(readings: list[CardReading], label: dict[str, Any]) -> Counter[str]:
    """Returns counts of the top cards, those named, all names and the wrong ones.

    A name is wrong when no such card shows in the photo, even in part.
    """
    named = Counter(one.card for one in readings if one.card in one.names)
    top, partial = Counter(label["top"]), Counter(label["partial"])
    wrong = max(0, (named - top - partial).total() - partial["??"])
    return Counter(top=top.total(), right=(top & named).total(), named=named.total(), wrong=wrong)


def face_figures(folder: Path) -> dict[str, str]:
    """Returns how well the photos are read as they are, and when scaled to each card width like a webcam's."""
    totals: dict[str, Counter[str]] = {name: Counter() for name in ("as photographed", *(f"{w} px" for w in WIDTHS_PX))}
    claims: list[tuple[float, bool]] = []
    for image, label in labelled(folder):
        finder = FaceFinder(2, face_set_of([card for card in label["top"] + label["partial"] if card != "??"]).cards)
        readings = finder.read_photo(image)
        totals["as photographed"].update(marks(readings, label))
        actual = float(np.median([one.box.width for one in readings])) if readings else 100.0
        for width in WIDTHS_PX:
            scaled = rescale(image, width / actual)
            seen = finder.read(scaled, finder.detect(scaled, width))
            totals[f"{width} px"].update(marks(seen, label))
            if "??" not in label["partial"]:
                claims += [
                    (one.confidence, one.card in label["top"] + label["partial"])
                    for one in seen
                    if one.card in one.names
                ]
    figures = {
        name: f"{total['right']} of {total['top']} top cards named, {total['wrong']} of {total['named']} names wrong"
        for name, total in totals.items()
    }
    for low, high in pairwise(_BANDS):
        if band := [claim for claim in claims if low <= claim[0] < high]:
            said, right = np.mean(band, axis=0)
            figures[f"confidence {low} to {min(high, 1)}"] = f"{len(band)} names, {said:.1%} claimed, {right:.1%} right"
    return figures
