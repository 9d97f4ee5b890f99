"""Counts the backs that the camera sees after play. A spread's picture is kept until it is counted, however long."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from io import BytesIO
from itertools import count
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np
from pydantic import TypeAdapter

from referee.arrays import Array
from referee.capture.frames import Frame
from referee.counting.patches import Patches, PatchPicture
from referee.counting.photos import as_spread, enrolled_backs
from referee.counting.spreads import SpreadLedger
from referee.errors import RefereeError
from referee.rules.table import Table
from referee.tracking.counted import Spread, Tally
from referee.tracking.report import RoundReport
from referee.vision.backs.count import SpreadCounter
from referee.vision.backs.seen import SeenSpread
from referee.vision.faces.finder import FaceFinder
from referee.vision.geometry import is_inside
from referee.vision.watch.background import ChangeMap
from referee.vision.watch.regions import may_be_a_face

_PICTURES, _COUNTED = "spread-*.npz", "spreads.json"  # in the round's folder
_BESIDE = 0.3  # card widths; the middle of a card may lie so far outside its patch's ragged outline
_SPREADS = TypeAdapter(tuple[Spread, ...])


class LiveCount:
    """Counts the spreads that the camera sees after the call. Use it from one thread.

    `folder` is the round's own, and keeps its count and its pictures over a restart.
    """

    def __init__(self, table: Table, folder: Path | None = None) -> None:
        self.waits = True  # for each picture to be counted, which makes the count the same at any speed
        self._table, self._folder, self._trouble = table, folder, ""
        self._counting = ThreadPoolExecutor(1, "count")
        self._queue: deque[tuple[PatchPicture, Path | None, Future[list[Spread]]]] = deque()
        self._ledger, self._numbers = SpreadLedger(), count()
        self._patches: Patches | None = None
        self._last: tuple[Frame, ChangeMap, float, Array | None] | None = None
        if folder:
            self._carry_on(folder)

    def reset(self, folder: Path | None = None) -> None:
        """Forgets the count, because play has resumed or because the next round, whose `folder` this is, has begun."""
        while self._queue:
            self._queue.pop()[2].cancel()
        if self._folder and folder in (None, self._folder):
            for path in (*self._folder.glob(_PICTURES), self._folder / _COUNTED):
                path.unlink(missing_ok=True)
        self._folder, self._ledger, self._patches, self._last = folder or self._folder, SpreadLedger(), None, None

    def step(self, frame: Frame, changes: ChangeMap, card_width_px: float, plane: Array | None = None) -> bool:
        """Looks at a frame, and returns whether the count has changed. The arguments are those of `Patches.step`."""
        trouble = self._trouble
        if self._counter is None:
            return self._trouble != trouble
        is_another_camera = self._patches is not None and self._patches.size_wh != frame.size_wh
        has_changed = is_another_camera and self.finish()
        if is_another_camera or self._patches is None:
            self._patches = Patches(frame, self._counter.negative)
        self._last = frame, changes, card_width_px, plane
        return self._take(self._patches.step(*self._last), self.waits) or has_changed

    def finish(self) -> bool:
        """Counts every waiting picture, since the frames have stopped, and returns whether the count changed."""
        last, self._last = self._last, None
        return self._take(self._patches.step(*last, last=True) if self._patches and last else [], wait=True)

    def counted(self, report: RoundReport) -> RoundReport:
        """Returns the report with the spreads. It waits for all of them if the next round has begun."""
        if report.followed is not None:
            self.finish()
        spreads = tuple(each for each in self._ledger.spreads if report.followed is None or each.t < report.followed)
        return replace(report, tally=Tally(spreads, self._trouble or None) if spreads or self._trouble else None)

    @cached_property
    def _counter(self) -> SpreadCounter | None:
        if not self._table.players or not all(player.back for player in self._table.players):
            return None
        try:
            return SpreadCounter(enrolled_backs(self._table))
        except RefereeError as error:  # the round goes on, and is scored by hand
            self._trouble = f"The cards can't be counted: {error}"
            return None

    @cached_property
    def _faces(self) -> FaceFinder:
        return FaceFinder(cards=self._table.rules.card_game.deck.cards)

    def _carry_on(self, folder: Path) -> None:
        """Takes up a count that a restart interrupted. A file that a power cut damaged is passed over."""
        with suppress(OSError, ValueError):
            self._ledger = SpreadLedger(_SPREADS.validate_json((folder / _COUNTED).read_bytes()))
        for path in sorted(folder.glob(_PICTURES)):
            with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as saved:
                self._count(PatchPicture(**{name: saved[name][()] for name in saved}), path)

    def _take(self, pictures: list[PatchPicture], wait: bool) -> bool:
        """Queues new pictures, enters those that have been counted, and returns whether the count has changed."""
        before = self._ledger.spreads
        for picture in pictures:
            np.savez(saved := BytesIO(), **vars(picture))
            name = _PICTURES.replace("*", f"{picture.t:012.3f}-{next(self._numbers)}")
            self._count(picture, self._save(name, saved.getvalue()))
        while self._queue and (wait or self._queue[0][2].done()):
            picture, path, spreads = self._queue.popleft()
            self._ledger.enter(spreads.result(), picture)
            if path and self._save(_COUNTED, _SPREADS.dump_json(self._ledger.spreads)):
                path.unlink()
        return self._ledger.spreads != before

    def _count(self, picture: PatchPicture, path: Path | None) -> None:
        if self._counter:
            spreads = self._counting.submit(_spreads_in, picture, self._counter, self._faces)
            self._queue.append((picture, path, spreads))

    def _save(self, name: str, content: bytes) -> Path | None:
        """Returns a new file in the round's folder, or None if it can't be written. The count goes on either way."""
        if self._folder is None:
            return None
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            (unfinished := self._folder / "spread.part").write_bytes(content)
            return unfinished.replace(self._folder / name)
        except OSError:
            return None


def _spreads_in(picture: PatchPicture, counter: SpreadCounter, faces: FaceFinder) -> list[Spread]:
    """Returns the spreads of a picture's own patch. Pieces of its neighbours may show too."""
    if picture.was_lying and _is_face_up(picture, faces):
        return []
    outline, beside_px = picture.outline.astype(np.float32), _BESIDE * picture.card_width_px

    def is_own(seen: SeenSpread) -> bool:
        middles = (card.outline.mean(0).tolist() for card in seen.cards)
        return bool(np.mean([cv2.pointPolygonTest(outline, middle, True) > -beside_px for middle in middles]) >= 0.5)

    return [
        as_spread(seen, picture.to_picture, float(picture.t))
        for seen in counter.count(picture.image, float(picture.card_width_px))
        if is_own(seen)
    ]


def _is_face_up(picture: PatchPicture, faces: FaceFinder) -> bool:
    """Returns whether a patch is really of faces, since those of a numbered deck can be as colourful as backs."""
    boxes = faces.detect(picture.image, float(picture.card_width_px))
    on_it = [box for box in boxes if is_inside(tuple(box.center), picture.outline)]
    return any(one.card in one.names and may_be_a_face(one) for one in faces.read(picture.image, on_it))
