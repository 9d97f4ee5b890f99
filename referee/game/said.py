"""Folds a round's events into what people have said about it. The latest word stands."""

from collections import Counter
from dataclasses import dataclass, field
from typing import get_args

from referee.game import events
from referee.rules.scoring import PlayerCounts
from referee.scoring.evidence import About


@dataclass
class Said:
    """Accumulates what people have tapped and typed about one round."""

    stopped: bool = False
    called_at: float | None = None  # when the first tap came
    callers: list[str] = field(default_factory=list)
    not_callers: set[str] = field(default_factory=set)  # never suggested again
    moved_call: float | None = None
    false_calls: Counter[str | None] = field(default_factory=Counter)  # each one resumed play
    noted_false_calls: Counter[str] = field(default_factory=Counter)
    center: dict[str, int] = field(default_factory=dict)
    left: dict[str, int] = field(default_factory=dict)
    kings: dict[str, int] = field(default_factory=dict)
    fouls: dict[str, int] = field(default_factory=dict)
    net: dict[str, int] = field(default_factory=dict)
    out: set[str] = field(default_factory=set)
    confirmed: set[tuple[str, About]] = field(default_factory=set)  # typed numbers that are not to be asked about
    vouched: dict[str, events.Source] = field(default_factory=dict)  # the scores that an earlier release recorded
    accepted: bool = False
    held: bool = False

    @property
    def numbers(self) -> dict[tuple[str, About], int]:
        """Returns every typed number of cards, by its player and what it is about."""
        return _by_subject(self)

    def counts_of(self, name: str) -> PlayerCounts:
        """Returns a player's counts, with only what was typed in them."""
        center, kings, fouls = (numbers.get(name, 0) for numbers in (self.center, self.kings, self.fouls))
        return PlayerCounts(center, self.left.get(name), name in self.callers, kings, fouls)

    def apply(self, event: events.Event) -> None:
        """Updates what has been said with the next event."""
        match event:
            case events.NertsCalled(player=player, t=t):
                self.stopped, self.called_at = True, self.called_at if self.stopped else t
                if player:
                    self._set_caller(player, True)
            case events.CallMoved(t=t):
                self.stopped, self.moved_call = True, t
            case events.FalseCall(player=player):
                self.false_calls[player] += 1
                self.confirmed, self.held = set(), False
                self.stopped, self.called_at, self.moved_call = False, None, None
                self.callers, self.not_callers, self.center, self.left, self.kings, self.net = [], set(), {}, {}, {}, {}
            case events.FalseCallNoted(player=player):
                self.noted_false_calls[player] += 1
            case events.NumbersKept():
                self.center, self.kings = self.center | event.center, self.kings | event.kings
                self.vouched, self.confirmed = event.sources, self.confirmed | self.numbers.keys()
            case events.Held():
                self.held = True
            case events.Accepted(callers=callers):
                self.accepted, self.confirmed = True, set(self.numbers)
                for player in callers:
                    self._set_caller(player, True)
            case events.CountsEntered():
                self._apply_counts(event)

    def _apply_counts(self, entered: events.CountsEntered) -> None:
        for player, called in entered.called.items():
            self._set_caller(player, called)
        # Whichever way a score was entered last is the one that counts.
        by_cards = {name for name, cards in (*entered.center.items(), *entered.left.items()) if cards is not None}
        self.net = _updated({name: points for name, points in self.net.items() if name not in by_cards}, entered.net)
        self.center, self.left = _updated(self.center, entered.center), _updated(self.left, entered.left)
        self.kings, self.fouls = _updated(self.kings, entered.kings), _updated(self.fouls, entered.fouls)
        self.out = {name for name in (*self.out, *entered.out) if entered.out.get(name, True)}
        typed = _by_subject(entered).keys()
        self.confirmed = self.confirmed | typed if entered.confirmed or self.accepted else self.confirmed - typed
        # Whoever turns out to have cards left was not the caller after all.
        self.callers = [name for name in self.callers if entered.called.get(name) or not entered.left.get(name)]

    def _set_caller(self, player: str, called: bool) -> None:
        self.callers = [name for name in self.callers if name != player]
        if called:
            self.callers.append(player)
            self.not_callers.discard(player)
            if self.left.get(player):
                del self.left[player]
        else:
            self.not_callers.add(player)


def _by_subject(numbers: Said | events.CountsEntered) -> dict[tuple[str, About], int]:
    return {(name, about): value for about in get_args(About) for name, value in getattr(numbers, about).items()}


def _updated(numbers: dict[str, int], entered: dict[str, int | None]) -> dict[str, int]:
    return {name: number for name, number in (numbers | entered).items() if number is not None}
