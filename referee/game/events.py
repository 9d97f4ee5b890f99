"""Defines all that can happen in a game. It is the stored format: add kinds and optional fields, but change none.

The log is only appended to. The camera's later report replaces its earlier one, a person's ruling outranks both, and an
undo is one more event.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator, Field, TypeAdapter

from referee.game import stored
from referee.game.stored import Stored
from referee.rules.cards import parse_card
from referee.rules.games import GAMES
from referee.rules.scoring import PlayerCounts
from referee.rules.table import Name, Table

MAX_POINTS = 100_000
SCORING_VERSION = 3  # of the way that cards are counted; see older_rounds.py


def _card_of_any_game(text: str) -> str:
    """Returns a card's name if any game has it. Whether this game does is checked when it is recorded."""
    for game in GAMES.values():
        with suppress(ValueError):
            return parse_card(text, game.deck)
    return parse_card(text)


Card = Annotated[str, Field(max_length=10), AfterValidator(_card_of_any_game)]
Points = Annotated[int, Field(ge=-MAX_POINTS, le=MAX_POINTS)]
Seconds = Annotated[float, Field(ge=0, le=1e6)]
Source: TypeAlias = Literal["counted", "watched", "estimated", "typed", "net"]


# About the game as a whole


class TableSet(Stored):
    """Sets the players, seats and rules. In a round's own log, they are what that round is scored by."""

    kind: Literal["table_set"] = "table_set"
    table: Table


class PlayBegun(Stored):
    """Records that set-up is over, and the game has begun."""

    kind: Literal["play_begun"] = "play_begun"


class PlayerRenamed(Stored):
    """Gives a player a new name, in the earlier rounds too."""

    kind: Literal["player_renamed"] = "player_renamed"
    old: str
    new: Name


class RoundOpened(Stored):
    """Begins a round, whose own events are kept under `key`."""

    kind: Literal["round_opened"] = "round_opened"
    key: str


class Result(Stored):
    """Holds a recorded round's counts and scores, and where each came from."""

    hands: dict[str, PlayerCounts]  # each player's counts, under the name that is stored
    scores: dict[str, int | None]
    sources: dict[str, Source]  # with "net", the counts mean nothing
    out: tuple[str, ...] = ()  # at the table but sitting out, and so in none of the above
    accepted: bool = True  # False: play moved on before anyone accepted it
    unsure: tuple[str, ...] = ()  # whose score is a guess or, if it is None, waits for an answer
    by_itself: bool = False  # it was sure, and the referee recorded it
    set_up: str = ""  # see Circumstances
    watching_right: bool | None = None  # None: nothing checked it


class RoundScored(Stored):
    """Records a round's result whenever it changes, so that standings never need the round's own events."""

    kind: Literal["round_scored"] = "round_scored"
    key: str
    result: Result | None  # None: struck out
    version: int = 1


class PointsAdjusted(Stored):
    """Changes a total, and no round's score."""

    kind: Literal["points_adjusted"] = "points_adjusted"
    player: Name
    points: Points
    label: Annotated[str, Field(min_length=1, max_length=80)]


class GameEnded(Stored):
    """Ends the game, and names its winners."""

    kind: Literal["game_ended"] = "game_ended"
    winners: Annotated[tuple[Name, ...], Field(min_length=1)]
    by_lead: bool = False  # nobody was named: these led at the time, and a later correction can change who did
    totals_only: bool = False  # imported from its final scores, which its one round holds


class GameDated(Stored):
    """Says when the game was played, in seconds since 1970."""

    kind: Literal["game_dated"] = "game_dated"
    at: float


class Rescored(Stored):
    """Records that past rounds were given today's rules, by these entries in their own logs."""

    kind: Literal["rescored"] = "rescored"
    entries: tuple[int, ...]


# What the camera saw


class Observed(Stored):
    """Holds what changed in the camera's report."""

    kind: Literal["observed"] = "observed"
    phase: Literal["waiting", "playing", "counting"]
    started: float | None = None
    ended: float | None = None
    plays: tuple[stored.StoredPlay, ...] = ()
    piles: tuple[stored.StoredPile, ...] = ()
    spreads: tuple[stored.StoredSpread, ...] = ()
    dropped_plays: tuple[int, ...] = ()
    dropped_piles: tuple[int, ...] = ()
    dropped_spreads: tuple[int, ...] = ()
    tally: stored.StoredTally | None = None  # without its spreads
    own_piles: tuple[stored.StoredOwnPile, ...] | None = None  # None: as before
    left: dict[str, stored.StoredCardsLeft] | None = None  # None: as before
    work_fouls: tuple[stored.StoredWorkFoul, ...] | None = None  # None: as before
    blind: tuple[tuple[float, float], ...] = ()
    heard: bool = False


class PhotoCounted(Stored):
    """Adds the spreads that were counted in a photo, perhaps in place of an earlier spread."""

    kind: Literal["photo_counted"] = "photo_counted"
    photo: str
    tally: stored.StoredTally
    replaces: tuple[str | None, int] | None = None  # an earlier spread, by its photo (None: the camera's) and its id


class Circumstances(Stored):
    """Holds what a round's score rests on outside the round. The latest stands."""

    kind: Literal["circumstances"] = "circumstances"
    set_up: str = ""  # the same for rounds that the camera saw in the same way
    history: tuple[bool, ...] = ()  # whether watching was right in each of those that checked it, oldest first
    dealt: dict[str, int] = Field(default_factory=dict)  # the Nerts piles, if earlier rounds change them
    deal_known: bool = True  # False: an earlier round that could change them is still open


# What people did


class CountedIn(Stored):
    """Records that somebody began the round with "Ready, go". The latest stands."""

    kind: Literal["counted_in"] = "counted_in"
    ready: Seconds  # on the round's clock, as is `go`
    go: Seconds


class NertsCalled(Stored):
    """Records that somebody stopped play, and perhaps who called and when."""

    kind: Literal["nerts_called"] = "nerts_called"
    player: Name | None = None  # None: everyone is stuck, or nobody has said who called
    t: Seconds | None = None  # of the tap, which comes some time after the call


class FalseCall(Stored):
    """Resumes play after a false call. Whatever was counted or typed at the call no longer holds."""

    kind: Literal["false_call"] = "false_call"
    player: Name | None = None


class FalseCallNoted(Stored):
    """Adds the penalty for a false call that the players had already dealt with."""

    kind: Literal["false_call_noted"] = "false_call_noted"
    player: Name


class CountsEntered(Stored):
    """Holds numbers that somebody typed. None takes one back, so that the camera's number shows again."""

    kind: Literal["counts_entered"] = "counts_entered"
    center: dict[str, int | None] = Field(default_factory=dict)
    left: dict[str, int | None] = Field(default_factory=dict)
    kings: dict[str, int | None] = Field(default_factory=dict)
    fouls: dict[str, int | None] = Field(default_factory=dict)
    called: dict[str, bool] = Field(default_factory=dict)
    net: dict[str, Points | None] = Field(default_factory=dict)  # the score itself, in place of the above
    out: dict[str, bool] = Field(default_factory=dict)  # sitting this round out
    confirmed: bool = False  # these answer a question, so they are not asked about again


class NumbersKept(Stored):
    """Keeps the numbers that an earlier release recorded. It is never stored: older_rounds.py adds it on reading."""

    kind: Literal["numbers_kept"] = "numbers_kept"
    sources: dict[str, Source]  # of the players whose scores stand as they were recorded
    center: dict[str, int] = Field(default_factory=dict)
    kings: dict[str, int] = Field(default_factory=dict)


class SpreadCorrected(Stored):
    """Holds the whole spread as the person left it, so that later readings can't disturb the correction."""

    kind: Literal["spread_corrected"] = "spread_corrected"
    photo: str | None = None  # None: seen by the camera
    spread: stored.StoredSpread
    confirmed: bool = True  # False: they put one card right, and said nothing of the rest


class PhotosDiffer(Stored):
    """Records that two photos which look alike show different cards."""

    kind: Literal["photos_differ"] = "photos_differ"
    photo: str
    earlier: str | None = None  # None: the camera's count
    from_all: bool = False  # from every other picture, and not only that one


class CardsTakenOut(Stored):
    """Records that these cards, which don't score, are not among the backs that were counted."""

    kind: Literal["cards_taken_out"] = "cards_taken_out"
    plays: tuple[int, ...]


class EstimateChosen(Stored):
    """Sets the camera's count and the photos so far aside, and scores from the plays."""

    kind: Literal["estimate_chosen"] = "estimate_chosen"


class PhotosChosen(Stored):
    """Sets the camera's count aside, and keeps the photos."""

    kind: Literal["photos_chosen"] = "photos_chosen"


class ChallengeRaised(Stored):
    """Asks for a moment of the round to be reviewed."""

    kind: Literal["challenge_raised"] = "challenge_raised"
    t: Seconds
    player: Name | None = None
    pile: int | None = None
    note: Annotated[str, Field(max_length=200)] = ""


class Accepted(Stored):
    """Records the round, either because somebody accepted it or `by_itself`."""

    kind: Literal["accepted"] = "accepted"
    callers: tuple[str, ...] = ()  # whom the page showed as having called, though nobody had said so
    by_itself: bool = False  # the referee recorded it, which can be undone


class Held(Stored):
    """Makes the round wait to be accepted even if it is sure, because somebody wants to check it."""

    kind: Literal["held"] = "held"


class Closed(Stored):
    """Records that the next round began while this one still waits to be accepted."""

    kind: Literal["closed"] = "closed"


class Struck(Stored):
    """Takes the round out of the game's totals."""

    kind: Literal["struck"] = "struck"
    number: int | None = None  # that the round had until then


class Undone(Stored):
    """Cancels an earlier entry."""

    kind: Literal["undone"] = "undone"
    entry: int


# Rulings


class Ruling(Stored):
    """Records a person's decision, with the clip that they watched and the challenge that it answers, if any."""

    clip: tuple[Seconds, Seconds] | None = None  # the stretch of video that it was made from
    answers: int | None = None  # the challenge that was on screen


class PlayRuling(Ruling):
    """Records a person's decision about one play."""

    play: int


class FoulRuling(PlayRuling):
    """Says whether a play was a foul."""


class FoulUpheld(FoulRuling):
    """Rules that a play was a foul."""

    kind: Literal["foul_upheld"] = "foul_upheld"


class FoulDismissed(FoulRuling):
    """Rules that a play was no foul."""

    kind: Literal["foul_dismissed"] = "foul_dismissed"


class CardGiven(PlayRuling):
    """Rules that a card was laid by this player."""

    kind: Literal["card_given"] = "card_given"
    player: Name


class CardCorrected(PlayRuling):
    """Rules that a play was another card than the camera read."""

    kind: Literal["card_corrected"] = "card_corrected"
    card: Card


class CardVoided(PlayRuling):
    """Rules that a play does not count."""

    kind: Literal["card_voided"] = "card_voided"


class CardAdded(Ruling):
    """Adds a play that the camera missed. Its id is minus this entry's, so it never clashes with the camera's."""

    kind: Literal["card_added"] = "card_added"
    pile: int
    card: Card
    player: Name | None = None
    t: Seconds


class CallMoved(Ruling):
    """Rules that the call came at `t` seconds on the round's clock."""

    kind: Literal["call_moved"] = "call_moved"
    t: Seconds


class WorkFoulDismissed(Ruling):
    """Rules that a build on a player's own piles was no foul."""

    kind: Literal["work_foul_dismissed"] = "work_foul_dismissed"
    foul: int


class ChallengeSettled(Ruling):
    """Closes a challenge."""

    kind: Literal["challenge_settled"] = "challenge_settled"
    challenge: int


AnyRuling: TypeAlias = (
    FoulUpheld
    | FoulDismissed
    | CardGiven
    | CardCorrected
    | CardVoided
    | CardAdded
    | CallMoved
    | WorkFoulDismissed
    | ChallengeSettled
)
Undoable: TypeAlias = (
    AnyRuling
    | PhotoCounted
    | NertsCalled
    | FalseCall
    | FalseCallNoted
    | CountsEntered
    | SpreadCorrected
    | PhotosDiffer
    | CardsTakenOut
    | EstimateChosen
    | PhotosChosen
    | Struck
)
Event: TypeAlias = (
    Undoable
    | TableSet
    | PlayBegun
    | PlayerRenamed
    | RoundOpened
    | RoundScored
    | PointsAdjusted
    | GameEnded
    | GameDated
    | Rescored
    | Observed
    | CountedIn
    | ChallengeRaised
    | Accepted
    | Held
    | Circumstances
    | Closed
    | NumbersKept
    | Undone
)

RULINGS: TypeAdapter[AnyRuling] = TypeAdapter(Annotated[AnyRuling, Field(discriminator="kind")])
EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])


@dataclass(frozen=True)
class Entry:
    """Holds an event as it is logged, with its id, its time and its author."""

    id: int
    at: float  # seconds since 1970
    author: str
    event: Event
