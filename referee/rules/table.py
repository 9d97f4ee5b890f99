"""Defines who plays, where they sit, and under which rules."""

import re
import unicodedata
from itertools import combinations
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from referee.rules.house import MAX_NERTS_PILE, MAX_PLAYERS, HouseRules

MAX_NAME_LENGTH = 40
MAX_CORNERS = 64
MAX_PARTNERS = 4
EVERYWHERE = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))


def clean_name(name: str) -> str:
    """Returns one spelling for a name, however its accents and spaces were typed."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name:
        raise ValueError("a name can't be empty")
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"a name may have at most {MAX_NAME_LENGTH} characters")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ValueError("a name can't hold control characters")
    return name


def partners_named(team: str) -> tuple[str, ...]:
    """Returns the people in a team's name, such as Ann and Bob in "Ann & Bob". Any other name is one person's."""
    return tuple(filter(None, (name.strip() for name in re.split(r"[&+/]|\s(?i:and)\s", team)))) or (team,)


def _encloses_something(corners: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    if not 3 <= len(corners) <= MAX_CORNERS:
        raise ValueError(f"needs 3 to {MAX_CORNERS} corners, not {len(corners)}")
    edges = zip(corners, (*corners[1:], corners[0]), strict=True)
    if abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in edges)) / 2 < 1e-3:
        raise ValueError("these corners enclose nothing; list them in order around the edge")
    return corners


def _edges_do_not_cross(corners: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    """Refuses a newly drawn center whose edges cross. One that was stored so must still open."""

    def turn(a: tuple[float, float], b: tuple[float, float], c: tuple[float, float]) -> float:
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    edges = zip(corners, (*corners[1:], *corners[:1]), strict=True)
    for (a, b), (c, d) in combinations(edges, 2):
        if turn(a, b, c) * turn(a, b, d) < 0 and turn(c, d, a) * turn(c, d, b) < 0:
            raise ValueError("its edges cross; keep the corners in order around the edge")
    return corners


Fraction = Annotated[float, Field(ge=0, le=1, strict=True)]
Place = tuple[Fraction, Fraction]
Name = Annotated[str, AfterValidator(clean_name)]
Center = Annotated[tuple[Place, ...], AfterValidator(_encloses_something)]
NewCenter = Annotated[Center, AfterValidator(_edges_do_not_cross)]


class Player(BaseModel):
    """Describes a player, or a team that shares one deck and one score."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Name
    seat: Place | None = None
    partner_seat: Place | None = None
    back: Path | None = None
    nerts_pile: int | None = Field(default=None, ge=1, le=MAX_NERTS_PILE, strict=True)  # a handicap
    nerts_pile_at: Place | None = None  # where it lies, if somebody has corrected the camera
    partners: tuple[Name, ...] = Field(default=(), max_length=MAX_PARTNERS)  # who is in a team, if its name doesn't say

    @property
    def seats(self) -> tuple[tuple[float, float], ...]:
        """Returns everywhere that this player's arms enter the picture."""
        return tuple(seat for seat in (self.seat, self.partner_seat) if seat is not None)


class Table(BaseModel):
    """Describes a game's set-up, as a table file does: the players and their seats, the center, and the house rules."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    center: Center = EVERYWHERE
    rules: HouseRules = HouseRules()
    players: tuple[Player, ...] = ()

    @model_validator(mode="after")
    def _players_are_few_and_distinct(self) -> Self:
        if len(self.players) > MAX_PLAYERS:
            raise ValueError(f"at most {MAX_PLAYERS} players or teams can play, not {len(self.players)}")
        folded = [name.casefold() for name in self.names]
        for name in self.names:
            if folded.count(name.casefold()) > 1:
                raise ValueError(f"two players are named {name}")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        """Returns the players' names, in their order."""
        return tuple(player.name for player in self.players)

    @property
    def pile_sizes(self) -> dict[str, int]:
        """Returns how many cards each player deals into their Nerts pile, before any round's score changes that."""
        return {player.name: player.nerts_pile or self.rules.nerts_pile for player in self.players}

    def people(self, name: str) -> tuple[str, ...]:
        """Returns who plays under this name: the one player, or a team's partners."""
        if not self.rules.teams:
            return (name,)
        return next((p.partners for p in self.players if p.name == name and p.partners), partners_named(name))
