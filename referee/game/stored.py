"""Defines the camera's findings as the log holds them, and converts them to and from the types that the code uses.

These shapes are the stored format: add optional fields, and give no old name a new meaning. The camera's own types
may then change freely, since only the conversions here need follow.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict

from referee.tracking.counted import CountedCard, Spread, Tally
from referee.tracking.report import CardsLeft, OwnPile, Pile, Play, WorkFoul
from referee.vision.backs.seen import Reading

Place = tuple[float, float]

CHANCE_DIGITS = 4


def _without_the_unlikely(chances: Any) -> dict[Any, float]:
    pairs = chances.items() if isinstance(chances, dict) else enumerate(chances)
    return {key: rounded for key, chance in pairs if (rounded := round(chance, CHANCE_DIGITS))}


def _for_each_count(chances: dict[int, float]) -> tuple[float, ...]:
    return tuple(chances.get(count, 0.0) for count in range(max(chances, default=-1) + 1))


Chance = Annotated[float, BeforeValidator(lambda chance: round(chance, CHANCE_DIGITS))]
CountChances = Annotated[dict[int, float], BeforeValidator(_without_the_unlikely)]
PlayerChances = Annotated[dict[str, float], BeforeValidator(_without_the_unlikely)]

# Earlier releases kept what was unclear about a spread as a word, and before that as a sentence.
_CUT_OFF, _STACK = ("cut_off", "This spread runs out"), "stack"


class Stored(BaseModel):
    """Makes its subclasses frozen, and refuses numbers that are not finite."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, revalidate_instances="always")


class StoredFinding(Stored):
    """Stores one of the camera's findings whose fields have the same names as in the report."""

    @classmethod
    def of(cls, finding: object) -> Self:
        """Returns the stored form of a finding. It fails if the camera's type has lost a field that is stored."""
        return cls.model_validate({name: getattr(finding, name) for name in cls.model_fields})


class StoredPlay(StoredFinding):
    """Stores a `Play`."""

    id: int
    t: float
    pile: int
    card: str
    player: str | None
    verdict: Literal["legal", "illegal", "race", "unseen", "unsure"]
    reason: str | None = None
    withdrawn: bool = False
    joker: bool = False
    late: bool = False
    place: Place = (0.5, 0.5)
    chance: Chance = 1.0
    owners: PlayerChances = {}
    late_chance: float | None = None
    from_nerts_pile: bool = False

    def read(self) -> Play:
        """Returns the finding that this was stored from."""
        return Play(**dict(self))


class StoredPile(StoredFinding):
    """Stores a foundation's `Pile`."""

    id: int
    x: float
    y: float
    cards: tuple[str, ...]
    corners: tuple[Place, ...] = ()
    state: Literal["open", "hidden", "finished", "gone"] = "open"
    unseen: CountChances = {0: 1.0}

    def read(self) -> Pile:
        """Returns the finding that this was stored from."""
        return Pile(self.id, self.x, self.y, self.cards, self.corners, self.state, _for_each_count(self.unseen))


class StoredOwnPile(StoredFinding):
    """Stores an `OwnPile`."""

    player: str
    kind: Literal["nerts", "work", "waste"]
    x: float
    y: float
    top: str | None = None

    def read(self) -> OwnPile:
        """Returns the finding that this was stored from."""
        return OwnPile(**dict(self))


class StoredCardsLeft(StoredFinding):
    """Stores the `CardsLeft` in a Nerts pile."""

    count: int
    chances: CountChances = {}

    def read(self) -> CardsLeft:
        """Returns the finding that this was stored from."""
        return CardsLeft(count=self.count, sure=False, chances=_for_each_count(self.chances))


class StoredWorkFoul(StoredFinding):
    """Stores a `WorkFoul`."""

    id: int
    t: float
    player: str
    card: str
    on: str
    reason: str
    place: Place = (0.5, 0.5)

    def read(self) -> WorkFoul:
        """Returns the finding that this was stored from."""
        return WorkFoul(**dict(self))


class StoredBack(StoredFinding):
    """Stores one `CountedCard` of a spread."""

    player: str | None
    outline: tuple[Place, ...]
    sure: bool = True


class StoredReading(StoredFinding):
    """Stores one possible order of the decks in a spread, with its chance."""

    decks: tuple[str | None, ...]
    chance: Chance


class StoredSpread(Stored):
    """Stores a `Spread`, and still reads the fields of earlier releases."""

    id: int
    t: float
    cards: tuple[StoredBack, ...]
    x: float
    y: float
    readings: tuple[StoredReading, ...] = ()
    cut_off: bool = False
    stack: bool = False
    doubt: str | None = None  # only from earlier releases

    @classmethod
    def of(cls, spread: Spread) -> Self:
        """Returns the stored form of a finding."""
        readings = (each for each in map(StoredReading.of, spread.readings) if each.chance)
        parts = {"cards": tuple(map(StoredBack.of, spread.cards)), "readings": tuple(readings), "doubt": None}
        return cls.model_validate({name: getattr(spread, name) for name in cls.model_fields.keys() - parts} | parts)

    def read(self) -> Spread:
        """Returns the finding that this was stored from."""
        cut_off, stack = (self.doubt or "").startswith(_CUT_OFF), self.doubt == _STACK
        clear = self.doubt is None or cut_off or stack
        return Spread(
            self.id,
            self.t,
            tuple(CountedCard(card.player, card.outline, card.sure and clear) for card in self.cards),
            self.x,
            self.y,
            readings=tuple(Reading(each.decks, each.chance) for each in self.readings),
            cut_off=self.cut_off or cut_off,
            stack=self.stack or stack,
        )


class StoredTally(Stored):
    """Stores a `Tally` of spreads."""

    spreads: tuple[StoredSpread, ...] = ()
    trouble: str | None = None

    @classmethod
    def of(cls, tally: Tally) -> Self:
        """Returns the stored form of a finding."""
        return cls(spreads=tuple(map(StoredSpread.of, tally.spreads)), trouble=tally.trouble)

    def read(self) -> Tally:
        """Returns the finding that this was stored from."""
        return Tally(spreads=tuple(spread.read() for spread in self.spreads), trouble=self.trouble)
