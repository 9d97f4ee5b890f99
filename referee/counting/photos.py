"""Finds the spreads in photos, and counts a round that nobody watched from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from referee.arrays import Array, Image
from referee.capture.photos import load_photo
from referee.errors import BadFile, RefereeError
from referee.rules.table import Table
from referee.scoring.evidence import Evidence, Shown
from referee.scoring.outcome import Outcome, outcome_of
from referee.tracking.counted import CountedCard, Spread
from referee.vision.backs.count import SpreadCounter
from referee.vision.backs.enrol import Back, NoBack, enrol
from referee.vision.backs.seen import PhotoFlaw, SeenSpread
from referee.vision.geometry import project

_CLEAR_CARD = 0.9


def enrolled_backs(table: Table) -> dict[str, Back]:
    """Returns each player's back, read from its picture."""
    backs = {}
    for player in table.players:
        if player.back is None:
            raise RefereeError(f"{player.name}’s deck has not been shown yet, so their cards can't be counted")
        try:
            backs[player.name] = enrol(load_photo(player.back))
        except (NoBack, BadFile) as error:
            cause = error.cause if isinstance(error, BadFile) else error
            raise BadFile(player.back, f"{cause} (this is {player.name}'s back)") from None
    return backs


def as_spread(seen: SeenSpread, to_picture: Array, t: float = 0, id: int = 0) -> Spread:
    """Returns a spread in fractions of the whole picture, to which the homography takes its pixels."""
    outlines = [project(card.outline, to_picture).astype(float).clip(0, 1).round(4) for card in seen.cards]
    cards = tuple(
        CountedCard(card.deck, tuple(map(tuple, outline.tolist())), bool(card.chance >= _CLEAR_CARD))
        for card, outline in zip(seen.cards, outlines, strict=True)
    )
    x, y = np.mean([outline.mean(0) for outline in outlines], axis=0).round(4).tolist()
    return Spread(id, t, cards, x, y, seen.readings, bool(seen.cut_off), bool(seen.stack))


@dataclass(frozen=True)
class SeenPhoto:
    """Holds the spreads of one photo, or why it has none."""

    spreads: tuple[Spread, ...]
    flaw: PhotoFlaw | None = None

    def complaint(self, name: str) -> str | None:
        """Returns why the photo of this name can't be counted, if it can't."""
        if self.flaw == PhotoFlaw.TOO_SMALL:
            return f"The cards in {name} are too small to count. Take it from closer."
        return f"No face-down cards were found in {name}." if self.flaw else None


class SpreadFinder:
    """Reads photos for one table's decks."""

    def __init__(self, table: Table, backs: dict[str, Back] | None = None) -> None:
        self._counter = SpreadCounter(backs or enrolled_backs(table))

    def read(self, image: Image) -> SeenPhoto:
        """Returns a photo's spreads, numbered from 1."""
        shrink, seen = np.diag([1 / image.shape[1], 1 / image.shape[0], 1]), self._counter.count_photo(image)
        return SeenPhoto(tuple(as_spread(one, shrink, id=n) for n, one in enumerate(seen.spreads, 1)), seen.flaw)


def outcome_of_photos(table: Table, photos: Sequence[tuple[str, SeenPhoto]]) -> Outcome:
    """Returns the count of named photos that are meant to show each of the center's cards once, and no other."""
    spreads = [Shown(spread, str(number)) for number, (_, photo) in enumerate(photos) for spread in photo.spreads]
    unread = [complaint for name, photo in photos if (complaint := photo.complaint(name))]
    return outcome_of(Evidence(table, spreads=spreads, center_only=True, unread=unread))


def count_photos(table: Table, images: Iterable[Image], backs: dict[str, Back] | None = None) -> Outcome:
    """Returns the count of such photos, from their pixels."""
    finder = SpreadFinder(table, backs)
    return outcome_of_photos(table, [(f"photo {n}", finder.read(image)) for n, image in enumerate(images, 1)])
