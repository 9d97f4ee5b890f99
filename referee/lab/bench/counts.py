"""Measures how exactly backs are counted in rendered photos, on patterns and tables that were never trained on."""

import json
import time
import timeit
import tracemalloc
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

from referee.arrays import Image
from referee.capture.photos import load_photo
from referee.counting.photos import count_photos
from referee.errors import require_file
from referee.lab.training.art.backs import draw_back
from referee.lab.training.art.folder import Artwork
from referee.lab.training.art.tables import draw_table
from referee.lab.training.spread_photos import EVEN, HURRIED, ROWS, Manner, SpreadRound, spread_round
from referee.lab.training.stock import UNSEEN_SEEDS, pick
from referee.rules.table import Player, Table
from referee.scoring.outcome import Outcome
from referee.vision.backs.count import SpreadCounter
from referee.vision.backs.enrol import Back, NoBack, enrol, too_alike
from referee.vision.backs.seen import SeenSpread
from referee.vision.geometry import ASPECT

FIRST_SEED = 9400  # nothing was fitted on the rounds from here up
MANNERS = {"even spreads": EVEN, "hurried spreads": HURRIED, "sorted rows": ROWS}
_AT_THE_SEATS = Manner((0.25, 0.45), 0.7, (60, 70), by_back=True)
_NEAR_COLOURS = (((190, 25, 35), (120, 20, 40)), ((25, 45, 120), (35, 85, 180)))


class UnseenArt:
    """Supplies drawn artwork of unseen seeds, and whatever of an artwork folder its recipe kept out of training."""

    def __init__(self, artwork: Artwork | None = None, left_out: tuple[str, ...] = ()) -> None:
        backs, tables = (artwork.backs(), artwork.tables()) if artwork else ({}, {})
        self._backs = [back for name, back in backs.items() if name.startswith(left_out)]
        self._tables = [table for name, table in tables.items() if name.startswith(left_out)]

    def round(self, seed: int, manner: Manner = EVEN, cards: int | None = None) -> SpreadRound:
        """Returns a round of four to six decks. In every third, two decks are one pattern in near colours.

        A deck that set-up would call too like another is swapped, as people would swap it.
        """
        rng = np.random.default_rng([7, seed])
        seeds = iter(rng.integers(UNSEEN_SEEDS, 2 * UNSEEN_SEEDS, 100).tolist())
        backs: list[Image] = []
        decks = rng.integers(4, 7)
        while len(backs) < decks:
            if not backs and seed % 3 == 0:
                pattern = next(seeds)
                more = [draw_back(pattern, ink) for ink in _NEAR_COLOURS[seed % 2]]
            else:
                more = [pick(rng, self._backs) if self._backs and rng.random() < 0.5 else draw_back(next(seeds))]
            if not too_alike({str(n): Back(back, ASPECT) for n, back in enumerate(backs + more)}):
                backs += more
        table = pick(rng, self._tables) if self._tables and rng.random() < 0.5 else draw_table(next(seeds), (960, 540))
        return spread_round(rng, {f"Deck {n}": back for n, back in enumerate(backs, 1)}, table, manner, cards)


def count_round(rendered: SpreadRound) -> Outcome:
    """Returns the outcome of a rendered round, from its photos alone."""
    return _outcome_of({name: enrol(picture) for name, picture in rendered.enrolment.items()}, rendered.photos)


def count_figures(art: UnseenArt, seeds: range, manner: Manner = EVEN) -> dict[str, str]:
    """Returns how many rounds are exact and sure. One whose backs can't be enrolled is neither."""
    total: Counter[str] = Counter()
    for seed in seeds:
        rendered = art.round(seed, manner)
        try:
            total.update(_marks(count_round(rendered), rendered.center))
        except NoBack:
            total["refused at enrolment"] += 1
    return _shares(total, f"{len(seeds)} rounds")


def count_speed() -> dict[str, str]:
    """Returns the processor time and the memory that one picture of 120 backs takes."""
    rounds = (UnseenArt().round(seed, _AT_THE_SEATS, cards=120) for seed in range(100))
    rendered = next(one for one in rounds if len(one.photos) == 1)
    counter = SpreadCounter({name: enrol(picture) for name, picture in rendered.enrolment.items()})
    photo, figures = rendered.photos[0], {}
    ways: dict[str, Callable[[], list[SeenSpread]]] = {
        "a 1080p frame of 120 backs": lambda: counter.count(photo, rendered.card_width),
        "the same as a photo, of unknown scale": lambda: counter.count_photo(photo).spreads,
    }
    for name, count in ways.items():
        tracemalloc.start()
        found = sum(len(spread.cards) for spread in count())
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        seconds = median(timeit.repeat(count, timer=time.process_time, repeat=5, number=1))
        figures[name] = f"{seconds:.2f} CPU-seconds (median of five), {peak_mb:.0f} MB of arrays; {found} found"
    return figures


def cascade_figures(folder: Path) -> dict[str, str]:
    """Measures on real photos, listed in the folder's cascades.jsonl as {"image": …, "sample": …, "backs": count}."""
    require_file(folder / "cascades.jsonl")
    rows = [json.loads(line) for line in (folder / "cascades.jsonl").read_text(encoding="utf-8").splitlines()]
    total: Counter[str] = Counter()
    for row in rows:
        outcome = _outcome_of({"Deck": enrol(load_photo(folder / row["sample"]))}, [load_photo(folder / row["image"])])
        total.update(_marks(outcome, {"Deck": row["backs"]}))
    return _shares(total, f"{len(rows)} photos")


def _outcome_of(backs: dict[str, Back], photos: list[Image]) -> Outcome:
    return count_photos(Table(players=tuple(Player(name=name) for name in backs)), photos, backs)


def _marks(outcome: Outcome, truth: dict[str, int]) -> dict[str, int]:
    """Marks the backs of every spread as they were read, before anything else is weighed with them."""
    seen = Counter(owner for used in outcome.spreads for owner in used.shown.spread.owners)
    true = Counter[str | None](truth)
    off, sure = max((seen - true).total(), (true - seen).total()), outcome.center_sure
    wrong = {name: estimate.value for name, estimate in outcome.center.items()} != truth
    return {
        "exact": int(not off),
        "sure": int(sure),
        "sure and wrong": int(sure and wrong),
        "off": off,
        "cards": true.total(),
    }


def _shares(total: Counter[str], whole: str) -> dict[str, str]:
    off = f"{total.pop('off', 0)} of {total.pop('cards', 0)}"
    return {name: f"{count} of {whole}" for name, count in total.items()} | {"cards off": off}
