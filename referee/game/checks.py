"""Refuses what can't have happened, and says why."""

from collections.abc import Collection, Iterable, Mapping

from referee.errors import RefereeError
from referee.game import events
from referee.game.sheet import Sheet
from referee.rules.cards import parse_card
from referee.rules.house import HouseRules
from referee.rules.scoring import PlayerCounts, possible_scores, signed
from referee.rules.table import Table
from referee.rules.validation import nearest

MAX_FOULS = 100
MAX_CHALLENGES = 100


class NotFound(RefereeError):
    """Reports that there is no such game, round or entry."""


class Conflict(RefereeError):
    """Reports that somebody else's change got there first."""


def check_players(names: Iterable[str | None], known: Collection[str]) -> None:
    """Refuses a name that is not known, and suggests the nearest that is."""
    for name in names:
        if name is not None and name not in known:
            hint = f"did you mean {nearest(name[:60], known)}?" if known else "nobody has been set up yet"
            raise RefereeError(f"no player is named {name[:60]!r}; {hint}")


def check_counts(counts: Mapping[str, PlayerCounts], table: Table, pile_sizes: Mapping[str, int] | None = None) -> None:
    """Refuses numbers that no player can end a round with."""
    check_players(counts, table.names)
    sizes = pile_sizes or table.pile_sizes
    deck, game = table.rules.deck_size, table.rules.card_game
    for name, each in counts.items():
        left = each.left or 0
        problems = [
            (each.center < 0, f"can't have a negative number of cards in the center ({each.center})"),
            (left < 0, f"can't have a negative number of cards left ({left})"),
            (each.center > deck, f"can't have {each.center} cards in the center: a deck holds {deck}"),
            (left > sizes[name], f"can't have {left} cards left: their {game.pile_name} holds {sizes[name]}"),
            (each.called and left > 0, f"called {game.call}, so can't have {left} left"),
            (each.center + left > deck, f"can't have {each.center} in the center and {left} left: a deck holds {deck}"),
            (not 0 <= each.kings <= table.rules.most_kings, f"can't have finished {each.kings} piles"),
            (not 0 <= each.fouls <= MAX_FOULS, f"can't have made {each.fouls} fouls"),
        ]
        for found, problem in problems:
            if found:
                raise RefereeError(f"{name} {problem}")


def check_score(name: str, points: int, rules: HouseRules, pile_size: int) -> None:
    """Refuses a typed score that no round can give, since a slip such as 125 would end the game."""
    possible = possible_scores(rules, pile_size)
    if points not in possible:
        limits = f"{signed(possible[0])} to {signed(possible[-1])}"
        raise RefereeError(f"{name} can't score {signed(points)}: under these rules a round gives {limits}")


def check_event(event: events.Event, before: Sheet, after: Sheet, pile_sizes: Mapping[str, int]) -> None:
    """Refuses an event that can't happen in this round. `after` is the sheet as it would be with the event."""
    check_players([getattr(event, "player", None)], before.table.names)
    match event:
        case events.CountsEntered():
            named = [*event.center, *event.left, *event.kings, *event.fouls, *event.called]
            check_players([*named, *event.net, *event.out], before.table.names)
            if not after.players:
                raise RefereeError("somebody has to play the round")
            check_counts({name: after.said.counts_of(name) for name in named}, after.table, pile_sizes)
        case events.SpreadCorrected(spread=spread):
            check_players((card.player for card in spread.cards), before.table.names)
        case events.PhotoCounted(photo=photo) if photo in before.photos:
            raise RefereeError("that photo is already in this round's count")
        case events.PhotosDiffer(photo=photo) if photo not in before.photos:
            raise Conflict("that photo is no longer in this round's count")
        case events.WorkFoulDismissed(foul=foul) if foul not in {each.id for each in before.log.report.work_fouls}:
            raise NotFound(f"round {before.number} has no such foul")
        case events.PlayRuling(play=play) if play not in {play.id for play in before.plays}:
            raise NotFound(f"round {before.number} has no play {play}")
        case events.CardAdded(pile=pile) if not 0 <= pile < 10_000:
            raise RefereeError(f"there is no pile {pile}")
        case events.ChallengeSettled(challenge=number) if number not in {c.id for c in before.challenges}:
            raise NotFound(f"round {before.number} has no challenge {number}")
        case events.ChallengeRaised() if len(before.challenges) >= MAX_CHALLENGES:
            raise RefereeError(f"a round can hold {MAX_CHALLENGES} challenges")
        case events.NertsCalled() | events.FalseCall() | events.Accepted() | events.Held() if before.accepted:
            raise Conflict(f"round {before.number} is already saved")
        case events.FalseCall() if before.closed:
            raise Conflict(f"round {before.number} can't go on: the next has begun")
        case events.FalseCall() if before.phase != "counting":
            raise Conflict("play is already going on")
        case events.Struck() if before.struck:
            raise Conflict("that round is already removed")
        case events.Struck() if not before.over:
            raise RefereeError(f"round {before.number} is not saved yet, so it can't be removed")
        case events.Undone(entry=entry) if entry not in {line.id for line in before.record if line.undoable}:
            raise Conflict("that can't be undone, or already has been")
        case events.CardAdded(card=card) | events.CardCorrected(card=card):
            try:
                parse_card(card, before.table.rules.card_game.deck)
            except ValueError as error:
                raise RefereeError(str(error)) from None
