"""Defines the settings that groups agree on before they start.

The set-up form and the table file's keys come from these fields. A rule's effect is wherever its field is read.
"""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from referee.rules.games import GAMES, CardGame, GameKey

MAX_PLAYERS = 12
MAX_NERTS_PILE = 26
_JOKERS_A_DECK = 2


def _setting(default: Any, title: str, group: str, *, choices: dict[str, str] | None = None, **details: Any) -> Any:
    return Field(default, title=title, json_schema_extra={"group": group, "choices": dict(choices or {})}, **details)


class HouseRules(BaseModel):
    """Holds one group's rules. A setting that is left out has the usual value for the game."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    game: GameKey = _setting("nerts", "The game", "Game", choices={key: game.title for key, game in GAMES.items()})

    ends: Literal["target", "rounds", "each_round"] = _setting(
        "target",
        "The game ends",
        "Winning",
        choices={
            "target": "at a target score",
            "rounds": "after a set number of rounds",
            "each_round": "never: each round stands alone",
        },
    )
    target: int = _setting(GAMES["nerts"].target, "Target score", "Winning", ge=1, le=100_000)
    rounds: int = _setting(10, "Number of rounds", "Winning", ge=1, le=1000)
    tie: Literal["another_round", "shared"] = _setting(
        "another_round",
        "An exact tie for the win",
        "Winning",
        choices={"another_round": "play another round", "shared": "the win is shared"},
    )

    center_points: int = _setting(1, "Points for each card in the center", "Scoring", ge=0, le=100)
    left_penalty: int = _setting(2, "Points off for each card left", "Scoring", ge=0, le=100)
    caller_bonus: int = _setting(0, "Bonus for calling {game.call}", "Scoring", ge=0, le=1000)
    king_bonus: int = _setting(0, "Bonus for finishing a center pile", "Scoring", ge=0, le=1000)

    nerts_pile: int = _setting(
        GAMES["nerts"].pile_size,
        "Cards in the {game.pile_name}",
        "Dealing",
        ge=1,
        le=MAX_NERTS_PILE,
        description="A player may have their own.",
    )
    stock_turn: Literal[3, 1, "hand"] = _setting(
        3, "The stock is", "Dealing", choices={"3": "turned in threes", "1": "turned singly", "hand": "held as a hand"}
    )
    jokers: bool = _setting(False, "Two wild jokers in each deck", "Dealing")
    teams: bool = _setting(False, "Teams: partners share a deck, a layout and a score", "Dealing")

    totals_stop_at_zero: bool = _setting(False, "Nobody’s total goes below 0", "Mixed ages")
    negative_round_shrinks_pile: bool = _setting(
        False, "Whoever scores below 0 deals one card fewer from then on", "Mixed ages"
    )
    winner_pile_grows: bool = _setting(False, "A round’s winner deals one more card from then on", "Mixed ages")

    race: Literal["lower_stays", "both_stay"] = _setting(
        "lower_stays",
        "A race that is too close to call",
        "Close calls",
        choices={"lower_stays": "the lower card stays", "both_stay": "both stay and both score"},
    )
    card_in_air_counts: bool = _setting(False, "A card in the air at the call counts", "Close calls")
    false_call_penalty: int = _setting(
        0, "Points off for a false call", "Close calls", ge=0, le=1000, description="Then you keep playing."
    )

    foul_penalty: int = _setting(
        0, "Points off for a foul", "Fouls", ge=0, le=1000, description="A wrong card is usually just taken back."
    )
    false_start_is_foul: bool = _setting(
        False, "A card laid before “Go” is a foul", "Fouls", description="In a round that you start with “Ready, go”."
    )
    taking_back_is_foul: bool = _setting(False, "Taking back a card that fits is a foul", "Fouls")
    buried_foul: Literal["count_all", "void_card", "void_above"] = _setting(
        "count_all",
        "A wrong card found under others",
        "Fouls",
        choices={
            "count_all": "count every card",
            "void_card": "don’t count it",
            "void_above": "don’t count it, or those on top",
        },
    )
    work_fouls: Literal["off", "shown", "penalised"] = _setting(
        "off",
        "A wrong card on a player’s own piles",
        "Fouls",
        choices={"off": "is left to the players", "shown": "is shown, with a replay", "penalised": "costs points"},
        description="Needs a camera that sees the whole table.",
    )
    work_foul_penalty: int = _setting(1, "Points off for such a card", "Fouls", ge=1, le=1000)

    @model_validator(mode="before")
    @classmethod
    def _defaults_follow_the_game(cls, given: Any) -> Any:
        game = GAMES.get(given["game"]) if isinstance(given, dict) and isinstance(given.get("game"), str) else None
        return {"target": game.target, "nerts_pile": game.pile_size, **given} if game else given

    @model_validator(mode="after")
    def _jokers_are_in_the_box(self) -> Self:
        if self.jokers and not self.card_game.has_jokers:
            raise ValueError(f"{self.card_game.title} has no jokers")
        return self

    def title_of(self, key: str) -> str:
        """Returns a setting's name, in the words of this game."""
        return (type(self).model_fields[key].title or key).format(game=self.card_game)

    def value_of(self, key: str) -> str:
        """Returns a setting's value, as the form shows it."""
        value = getattr(self, key)
        return ("yes" if value else "no") if isinstance(value, bool) else choices_of(key).get(str(value), str(value))

    def applies(self, key: str) -> bool:
        """Returns False for a setting that the others leave without effect."""
        return {
            "target": self.ends == "target",
            "rounds": self.ends == "rounds",
            "tie": self.ends != "each_round",
            "jokers": self.card_game.has_jokers,
            "work_foul_penalty": self.work_fouls == "penalised",
        }.get(key, True)

    @property
    def judges_work_piles(self) -> bool:
        """Returns whether the dashboard shows fouls on the players' own piles."""
        return self.work_fouls != "off"

    @property
    def piles_change(self) -> bool:
        """Returns whether a round's scores can change how many cards a player deals afterwards."""
        return self.winner_pile_grows or self.negative_round_shrinks_pile

    @property
    def points_off_for_work_foul(self) -> int:
        """Returns what a wrong card on a player's own piles costs, which is 0 unless it is penalised."""
        return self.work_foul_penalty if self.work_fouls == "penalised" else 0

    @property
    def card_game(self) -> CardGame:
        """Returns the game that is played."""
        return GAMES[self.game]

    @property
    def deck_size(self) -> int:
        """Returns how many cards each player has, jokers included."""
        return len(self.card_game.deck.cards) + _JOKERS_A_DECK * self.jokers

    @property
    def most_kings(self) -> int:
        """Returns how many foundations one deck can finish."""
        return len(self.card_game.deck.suits) + _JOKERS_A_DECK * self.jokers


def choices_of(key: str) -> dict[str, str]:
    """Returns the words for each value of a setting, in the form's order. A number or a switch has none."""
    extra: Any = HouseRules.model_fields[key].json_schema_extra
    return dict(extra["choices"])
