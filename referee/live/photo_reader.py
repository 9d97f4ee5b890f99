"""Runs the models for the dashboard outside live play: at set-up, and to count from photos.

Imports wait until they are needed, so that keeping score never loads a model.
"""

import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from referee.arrays import Image
from referee.capture.photos import load_photo
from referee.errors import RefereeError
from referee.rules.house import MAX_PLAYERS
from referee.rules.table import EVERYWHERE, Table
from referee.vision.geometry import rescale

if TYPE_CHECKING:
    from referee.counting.photos import SeenPhoto
    from referee.vision.backs.enrol import Back
    from referee.vision.detections import Detection
    from referee.vision.faces.finder import FaceFinder
    from referee.vision.setup.checks import Conditions, PictureCheck

_THUMBNAIL_SIDE = 240


@dataclass(frozen=True, eq=False)
class ShownDeck:
    """Holds a picture that was given for a deck, while it waits for a person to mark the card's corners."""

    image: Image
    from_camera: bool
    trouble: str | None = None  # why the card was not found in it


class PhotoReader:
    """Checks pictures, enrols backs, counts photos and teaches faces. It does one at a time, to leave a core free."""

    def __init__(self, taught: Path) -> None:
        self.to_mark: dict[str, ShownDeck] = {}  # by player
        self._taught = taught
        self._busy = threading.Lock()

    @property
    def has_been_taught(self) -> bool:
        """Returns whether the reader has been taught any deck's faces."""
        return any(self._taught.glob("*"))

    def check(
        self,
        image: Image,
        table: Table,
        *,
        fps: float | None = None,
        flicker: float | None = None,
        card_width_px: float | None = None,
    ) -> "PictureCheck":
        """Returns the advice on a picture of this table."""
        from referee.vision.setup.checks import check_picture

        with self._busy:
            return check_picture(image, self._finder(table), conditions_at(table, fps, flicker), card_width_px)

    def new_backs(self, image: Image, before: Image, table: Table) -> list["Detection"]:
        """Returns the face-down cards that have been laid since `before`."""
        from referee.vision.setup.enrolment import new_backs

        with self._busy:
            return new_backs(image, before, self._finder(table))

    def card_to_enrol(self, image: Image, table: Table) -> "Detection":
        """Returns the one back in a picture. Raises `NoBack` if it shows no card, or the backs of several decks."""
        from referee.vision.setup.enrolment import check_enrolment

        with self._busy:
            return check_enrolment(image, self._finder(table))

    def back_picture(self, path: Path) -> Image:
        """Returns a thumbnail of an enrolled back, or of the whole photo if no back is found in it."""
        with self._busy:
            back = _enrolled(path)
        return at_most(load_photo(path) if back is None else back.picture, _THUMBNAIL_SIDE)

    def damaged(self, table: Table) -> list[str]:
        """Returns the players whose back's picture is gone, or can no longer be used."""
        with self._busy:
            return [player.name for player in table.players if player.back and _enrolled(player.back) is None]

    def too_alike(self, table: Table) -> list[tuple[str, str]]:
        """Returns the pairs of players whose backs can't be told apart."""
        from referee.vision.backs.enrol import too_alike

        with self._busy:
            return list(too_alike(_backs_at(table)))

    def count(self, table: Table, image: Image) -> "SeenPhoto":
        """Returns the spreads of backs in one photo."""
        from referee.counting.photos import SpreadFinder

        if names := self.damaged(table):
            raise RefereeError(f"the picture of {names[0]}’s deck is damaged; show it again in Settings, under Camera")
        with self._busy:
            backs = _backs_at(table)
            # With any back missing, the count enrols them itself, and says what is wrong.
            return SpreadFinder(table, backs if len(backs) == len(table.players) else None).read(image)

    def teach(self, image: Image, table: Table) -> str:
        """Teaches the reader the faces in a photo of a deck, and returns what was learned, in words."""
        from referee.vision.faces.teach import teach

        with self._busy:
            lesson = teach(image, self._taught, table.rules.card_game.deck.cards)
        return f"Learned {len(lesson.taught)} cards. {lesson.advice or ''}".strip()

    def forget(self) -> None:
        """Deletes everything that was taught about a deck's faces."""
        from referee.vision.faces.teach import forget

        with self._busy:
            forget(self._taught)

    def _finder(self, table: Table) -> "FaceFinder":
        from referee.vision.faces.finder import FaceFinder

        return FaceFinder(cards=table.rules.card_game.deck.cards, taught=self._taught)


def conditions_at(table: Table, fps: float | None, flicker: float | None) -> "Conditions":
    """Returns what the picture check should know about a table and its camera."""
    from referee.vision.setup.checks import Conditions

    center = None if table.center == EVERYWHERE else table.center
    return Conditions(center, {player.name: player.seat for player in table.players}, fps, flicker)


def _backs_at(table: Table) -> dict[str, "Back"]:
    return {player.name: back for player in table.players if player.back and (back := _enrolled(player.back))}


def _enrolled(path: Path) -> "Back | None":
    try:
        status = path.stat()
    except OSError:
        return None
    return _enrolled_as_of(path, status.st_mtime_ns, status.st_size)


@lru_cache(2 * MAX_PLAYERS)
def _enrolled_as_of(path: Path, _changed_ns: int, _size: int) -> "Back | None":
    """Returns a photo's back, cached by the file's time and size so that a changed file is read again."""
    from referee.vision.backs.enrol import enrol

    try:
        return enrol(load_photo(path))
    except RefereeError:
        return None


def at_most(image: Image, side: int) -> Image:
    """Returns a picture shrunk, if need be, so that neither side is longer than `side` pixels."""
    return rescale(image, side / max(image.shape[:2])) if max(image.shape[:2]) > side else image
