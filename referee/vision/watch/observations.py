"""What the watcher tells tracking. A place is a complex number, x + yj, in pixels of the frame."""

from dataclasses import dataclass

from referee.arrays import Array


@dataclass(frozen=True)
class Shift:
    """A movement of the whole picture: a turn and zoom about the origin, then a slide."""

    turn: complex = 1
    slide: complex = 0

    def __call__(self, place: complex) -> complex:
        return self.turn * place + self.slide

    def then(self, later: "Shift") -> "Shift":
        return Shift(later.turn * self.turn, later(self.slide))

    def undone(self) -> "Shift":
        return Shift(1 / self.turn, -self.slide / self.turn)


@dataclass(frozen=True, eq=False)
class Seen:
    """One reading of one card."""

    place: complex
    angle: float  # radians; a half turn looks the same
    probabilities: Array  # (53,): the deck in order, then a joker
    clear: float = 1.0  # the belief that it is a whole, uncovered card
    face_down: bool = False
    touched: bool = False  # an arm overlaps it, so it may be held, not laid
    brushed: bool = False  # an arm runs along it, but covers none of it and has its hand elsewhere


@dataclass(frozen=True)
class Look:
    """The cards found around one place."""

    place: complex
    cards: tuple[Seen, ...]
    disturbed: float  # when the latest stir at this place began
    stirred: float  # and when it was last felt
    open_view: bool = True  # nothing is in the way, so finding no card means that there is none
    unread: bool = False  # something like a card lies here, and the models made nothing of it


@dataclass(frozen=True)
class Hand:
    """The far end of an arm."""

    player: str | None
    place: complex
    tangled: bool = False  # it crosses or touches another arm, so the place is less certain


@dataclass(frozen=True)
class Observation:
    """Everything learned from one frame."""

    t: float
    size_wh: tuple[int, int]
    card_width: float | None = None
    looks: tuple[Look, ...] = ()
    hands: tuple[Hand, ...] = ()
    shift: Shift | None = None  # the camera moved; every place here is as it is after the move
    hidden: frozenset[int] = frozenset()  # the spots that have been out of sight for seconds
    trouble: str | None = None  # why the camera can't see, in plain words


@dataclass(frozen=True)
class Spot:
    """A place that tracking wants watched. This is all that travels back."""

    id: int
    place: complex
    unsettled: bool = False  # look again even though nothing stirs
    angle: float | None = None  # of the card last seen there
