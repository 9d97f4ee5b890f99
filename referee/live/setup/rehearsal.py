"""Asks the players for a few cards, and judges how well a separate referee follows them. Nothing is kept."""

from collections import Counter, deque

from referee.live.photo_reader import PhotoReader
from referee.live.setup.guide import Ask, Guide
from referee.live.setup.picture import check_camera
from referee.live.setup.verdicts import WRONG_RANK, RehearsalResult, SpreadTrial, judge_rehearsal
from referee.live.station import Station
from referee.rules.table import Table
from referee.tracking.report import Play
from referee.vision.setup.checks import PictureCheck

SPREAD_CARDS = 10

_AGREEING_COUNTS = 2
_MOST_CHECKS = 3  # of the picture, since an arm or a head can spoil one or two


class Rehearsal(Guide):
    """Guides the players through a few plays and a spread, and reports which of the referee's jobs work."""

    def __init__(self, station: Station, reader: PhotoReader, table: Table) -> None:
        """Takes a station that is already rehearsing at this table."""
        deck, names = table.rules.card_game.deck, table.names
        first, wrong = (deck.rank_name(rank) for rank in (deck.ranks[0], deck.ranks[WRONG_RANK - 1]))
        self._shares = Counter(names[number % len(names)] for number in range(SPREAD_CARDS))
        mix = ", ".join(f"{count} of {name}’s" for name, count in self._shares.items())
        super().__init__(
            [
                *(Ask("first card", name, f"Lay any {first} face up in the center, by itself.") for name in names),
                Ask("wrong card", names[0], f"Now a wrong card: lay any {wrong} on your {first}, and leave it."),
                Ask("spread", names[-1], f"Spread ten cards face down in a row, half of each showing: {mix}."),
            ]
        )
        self.outcome: RehearsalResult | None = None
        self.checked: PictureCheck | None = None
        self._station, self._reader, self._table = station, reader, table
        self._checks = 0
        self._laid_after_s: dict[int, float] = {}  # by step
        self._play_ids: dict[int, int] = {}  # by step
        self._counts: deque[Counter[str | None]] = deque(maxlen=_AGREEING_COUNTS)

    def _is_done(self, step: int) -> bool:
        if self.asks[step].kind == "spread":
            return self._is_spread()
        if step not in self._laid_after_s:
            if (now := self._station.rehearsal_now()) is None:
                return False
            # A card that lay there at the start, or that shows only after its step was skipped, is not this step's.
            self._laid_after_s[step] = self._laid_after_s[step - 1] if step - 1 in self._play_ids else now
        plays = sorted(self._seen_plays().values(), key=lambda play: play.t)
        new = [one.id for one in plays if one.t > self._laid_after_s[step] and one.id not in self._play_ids.values()]
        if new:
            self._play_ids[step] = new[0]
        elif self.is_overdue and not self.hint:
            checked = check_camera(self._station, self._reader, self._table)
            faults = [one.text for one in checked.advice if one.serious and one.topic != "cards"] if checked else []
            self.hint = faults[0] if faults else "Nothing yet. Lay it again inside the outline, and let go."
        return bool(new)

    def _check_picture(self) -> None:
        """Keeps the best of a few checks."""
        while self._checks < _MOST_CHECKS and not (self.checked and self.checked.ok):
            self._checks += 1
            checks = filter(None, (self.checked, check_camera(self._station, self._reader, self._table)))
            self.checked = max(checks, key=lambda check: (check.ok, check.cards), default=None)

    def _seen_plays(self) -> dict[int, Play]:
        report = self._station.rehearsal()
        return {play.id: play for play in (report.plays if report else ()) if play.verdict != "unseen"}

    def _is_spread(self) -> bool:
        """Returns whether the spread that was asked for is in view, and has been counted the same twice."""
        self._check_picture()
        if (image := self._station.image()) is None:
            return False
        # Players hold the rest of their decks face down too, so only the longest spread counts.
        spreads = self._reader.count(self._table, image).spreads
        counted = Counter(card.player for card in max((spread.cards for spread in spreads), key=len, default=()))
        self._counts.append(counted)
        self.hint = f"{counted.total()} counted so far." if counted else None
        return counted.total() == SPREAD_CARDS and list(self._counts) == [counted] * _AGREEING_COUNTS

    def _finish(self) -> None:
        self._check_picture()
        plays = self._seen_plays()
        laid = [(ask, plays.get(self._play_ids.get(step, -1))) for step, ask in enumerate(self.asks[:-1])]
        spread = SpreadTrial(self._shares, self._counts[-1] if self._counts else Counter(), self._obstacle())
        self.outcome = judge_rehearsal(laid, spread, self.checked.advice if self.checked else ())

    def _obstacle(self) -> str | None:
        """Returns what to change if some deck's backs can't be counted at all, or None."""
        unknown = [player.name for player in self._table.players if not player.back]
        for name in (*unknown, *self._reader.damaged(self._table)):
            return f"Show the back of {name}’s deck, in the Decks step."
        for one, other in self._reader.too_alike(self._table):
            return f"{one}’s and {other}’s decks look alike. Swap one for another deck."
        return None
