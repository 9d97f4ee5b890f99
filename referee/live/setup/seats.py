"""Asks each player in turn to lay one card face down, and saves the seats, the backs and a center that they show."""

import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from referee.arrays import Image
from referee.capture.photos import encode_jpeg
from referee.errors import RefereeError
from referee.live.mirror import CAMERA_BACK_SUFFIX
from referee.live.photo_reader import PhotoReader
from referee.live.setup.guide import Ask, Guide
from referee.rules import seating
from referee.rules.table import Table
from referee.store.scorebook import HOST, Scorebook
from referee.vision.backs.enrol import NoBack, cut_at_corners
from referee.vision.detections import Detection
from referee.vision.setup.checks import WIDER_VIEW
from referee.vision.setup.enrolment import changes, has_changed
from referee.vision.setup.layout import ProposedLayout, propose_layout, sees_own_piles

_STILL_S = 0.5
_SAME_CARD = 0.8  # of its width; anything narrower is a part of its pattern
_CROP_WIDTHS = 1.3  # from the card's middle to each side of the picture that is kept

_SEVERAL = "More than one new card is face down. Leave only this player’s."
_NONE = "No new card is in view. If the camera doesn’t see that far, push it in until it shows whole in the picture."


class SeatSearch(Guide):
    """Guides each player to lay a card face down, and takes their seat and their back from it."""

    def __init__(self, book: Scorebook, reader: PhotoReader, newest: Callable[[], Image], start: Image) -> None:
        """Takes the table before any card is laid as `start`, so that nothing already there passes for one."""
        table = book.game.table
        where = "face down in front of you, where your own piles will be"
        asks = []
        for name in table.names:
            asks.append(Ask("back", name, f"Lay one card of your deck {where}, and take your hand away."))
            if table.rules.teams:
                asks.append(Ask("partner", name, f"Now your partner: lay one card {where}."))
        super().__init__(asks)
        self.cards: dict[int, Detection] = {}  # by step
        self.found_center = False
        self.tip: str | None = None
        self._book, self._reader, self._newest = book, reader, newest
        self._start = self._before_ask = start
        self._polled_step = 0
        self._size_wh = start.shape[1], start.shape[0]

    def _is_done(self, step: int) -> bool:
        began, image, table = time.monotonic(), self._newest(), self._book.game.table
        if image.shape != self._start.shape:
            raise RefereeError("the camera has changed; start again")
        if step > self._polled_step and step - 1 not in self.cards:  # a skipped player's card must not be taken
            self._start = self._before_ask = image
        self._polled_step = step
        new = [card for card in self._reader.new_backs(image, self._start, table) if not self._is_taken(card)]
        later = image
        if new:
            time.sleep(max(0.0, began + _STILL_S - time.monotonic()))
            later = self._newest()
            moved, since_asked = changes(image, later), changes(image, self._before_ask)
            new = [card for card in new if not has_changed(card, moved)]
            new = [card for card in new if has_changed(card, since_asked)] or new
        self.hint = _SEVERAL if len(new) > 1 else _NONE if self.is_overdue else None
        if len(new) != 1:
            return False
        photo = self._photo_of(new[0], later, table)
        if step == self.step:  # it was not skipped meanwhile
            self.cards[step], self._before_ask = new[0], later
            self._save(step, photo)
        return True

    def _photo_of(self, card: Detection, image: Image, table: Table) -> Image:
        """Returns the card with some table around it or, if the models can't find it there, cut out where it lies."""
        left, top = np.maximum(card.center - _CROP_WIDTHS * card.width, 0).astype(int)
        right, bottom = (card.center + _CROP_WIDTHS * card.width).astype(int)
        around = image[top:bottom, left:right]
        with suppress(NoBack):
            if self._reader.card_to_enrol(around, table).width > _SAME_CARD * card.width:
                return around
        return cut_at_corners(image, card.corners)

    def _is_taken(self, card: Detection) -> bool:
        return any(np.linalg.norm(card.center - taken.center) < card.width for taken in self.cards.values())

    def _save(self, step: int, photo: Image) -> None:
        ask = self.asks[step]
        keep = self._book.folder.keep_back
        back = {"back": keep(encode_jpeg(photo, 95), CAMERA_BACK_SUFFIX)} if ask.kind == "back" else {}
        self._book.edit_table(lambda table: self._seated(seating.with_player_changed(table, ask.player, **back)), HOST)

    def _seated(self, table: Table) -> Table:
        """Returns the table with every seat placed again, since each new card locates the middle better."""
        for step, seat in zip(self.cards, self._layout().seats, strict=True):
            ask = self.asks[step]
            table = seating.with_player_changed(
                table, ask.player, **{"seat" if ask.kind == "back" else "partner_seat": seat}
            )
        return table

    def _finish(self) -> None:
        """Saves the center, unless someone's card is missing: their own piles would then lie inside it."""
        if len(self.cards) == len(self.asks) and (layout := self._layout()).center:
            self._book.edit_table(lambda table: seating.edited(table, center=layout.center), HOST)
            self.found_center = True
            width = float(np.median([card.width for card in self.cards.values()]))
            self.tip = None if sees_own_piles(layout.center, layout.seats, width, self._size_wh) else WIDER_VIEW

    def _layout(self) -> ProposedLayout:
        return propose_layout(list(self.cards.values()), self._size_wh)
