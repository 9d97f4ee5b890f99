"""Describes in plain words each change that people made to a round or to the table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from referee.game import events
from referee.game.plays import RuledPlay
from referee.game.round_log import RoundLog
from referee.rules.cards import pretty
from referee.rules.house import HouseRules
from referee.rules.presets import changes_between
from referee.rules.table import Table


@dataclass(frozen=True)
class Line:
    """Describes one change in words, with who made it and when."""

    id: int
    at: float
    author: str
    text: str
    clip: tuple[float, float] | None = None
    undone: bool = False
    undoable: bool = False
    is_ruling: bool = False
    is_recording: bool = False  # the referee recorded the round by itself
    note: str = ""  # why it moves no point, if it seems that it should


def clock(seconds: float) -> str:
    """Returns a time as minutes and seconds, such as "1:07"."""
    return f"{int(seconds // 60)}:{int(seconds % 60):02d}"


def round_record(
    log: RoundLog, plays: Iterable[RuledPlay], why_no_point: Callable[[RuledPlay], str]
) -> tuple[Line, ...]:
    """Returns a line for each thing that a person did to a round, oldest first."""
    by_id = {play.id: play for play in plays}
    standing = {entry.id for entry in log.standing}
    lines: dict[int, Line] = {}
    table = None
    for entry in log.entries:
        event = entry.event
        if isinstance(event, events.TableSet):
            # Changes made before anything else happened are the game's news, not this round's.
            text = table_changes(table, event.table) if table and lines else ""
            table = event.table
        elif isinstance(event, events.Undone):
            text = f"undid “{lines[event.entry].text}”" if event.entry in lines else ""
        else:
            text = _describe(event, by_id, log.table.rules)
        if text:
            undone = entry.id not in standing
            by_itself = isinstance(event, events.Accepted) and event.by_itself
            undoable = (isinstance(event, events.Undoable) or by_itself) and not undone
            ruling = event if isinstance(event, events.Ruling) else None
            moved = None if undone else _card_moved(entry, by_id)
            clip, note = ruling.clip if ruling else None, why_no_point(moved) if moved else ""
            line = Line(entry.id, entry.at, entry.author, text, clip, undone, undoable)
            lines[entry.id] = replace(line, is_ruling=bool(ruling), is_recording=by_itself, note=note)
    return tuple(lines.values())


def _card_moved(entry: events.Entry, plays: Mapping[int, RuledPlay]) -> RuledPlay | None:
    """Returns the play that a ruling is about, if people would expect the ruling to change a score."""
    if isinstance(entry.event, events.CardGiven | events.CardVoided):
        return plays.get(entry.event.play)
    return plays.get(-entry.id)


def table_changes(old: Table, new: Table) -> str:
    """Returns what differs between two tables, in words, or "" if nothing does."""
    changes = [f"added {name}" for name in new.names if name not in old.names]
    changes += [f"took out {name}" for name in old.names if name not in new.names]
    pairs = [(before, after) for before in old.players for after in new.players if before.name == after.name]
    if any(before.seats != after.seats for before, after in pairs):
        changes.append("changed seats")
    if any(before.back != after.back for before, after in pairs):
        changes.append("changed decks")
    pile = new.rules.card_game.pile_name
    changes += [
        f"said where {after.name}’s {pile} lies"
        for before, after in pairs
        if before.nerts_pile_at != after.nerts_pile_at and before.seats == after.seats
    ]
    changes += [
        f"set {after.name}’s {pile} to {after.nerts_pile or 'the usual'}"
        for before, after in pairs
        if before.nerts_pile != after.nerts_pile
    ]
    changes += changes_between(old.rules, new.rules)
    return "; ".join([*changes, *(["redrew the center"] if old.center != new.center else [])])


def _describe(event: events.Event, plays: Mapping[int, RuledPlay], rules: HouseRules) -> str:
    play = plays.get(event.play) if isinstance(event, events.PlayRuling) else None
    card = pretty((play.seen or play).card) if play else "a card"
    match event:
        case events.NertsCalled(player=player):
            return f"called {rules.card_game.call} for {player}" if player else "stopped play"
        case events.FalseCall(player=player):
            return "said to keep playing" + f" after a false call by {player}" * bool(player)
        case events.FalseCallNoted(player=player):
            return f"noted a false call by {player}"
        case events.CountsEntered():
            return _describe_counts(event)
        case events.PhotoCounted(tally=tally, replaces=replaces):
            backs = sum(len(spread.cards) for spread in tally.spreads)
            return f"added a photo of {backs} cards" + " in place of a spread" * bool(replaces)
        case events.SpreadCorrected(spread=spread) if not spread.cards:
            return "left a spread out"
        case events.SpreadCorrected(spread=spread):
            return f"{'checked' if event.confirmed else 'corrected'} a spread: {len(spread.cards)} cards"
        case events.PhotosDiffer():
            return "said that a photo shows other cards"
        case events.CardsTakenOut():
            return "said that the cards which don’t score were taken out"
        case events.WorkFoulDismissed():
            return f"decided there was no foul on a {rules.card_game.work_pile_name}"
        case events.EstimateChosen():
            return "chose to score from the cards that the camera saw played"
        case events.PhotosChosen():
            return "chose to score from the photos"
        case events.ChallengeRaised(t=t, note=note):
            return f"challenged at {clock(t)}" + (f": {note}" if note else "")
        case events.ChallengeSettled():
            return "decided a challenge"
        case events.Accepted():
            return "saved the round"
        case events.Held():
            return "asked the referee to wait"
        case events.Struck():
            return "removed the round"
        case events.FoulUpheld():
            return f"decided that {card} was a foul"
        case events.FoulDismissed():
            return f"decided that {card} was no foul"
        case events.CardGiven(player=player) if play and play.overturned:
            return f"decided that {player} won the race for {card}"
        case events.CardGiven(player=player):
            return f"gave {card} to {player}"
        case events.CardCorrected():
            return f"corrected {card} to {pretty(event.card)}"
        case events.CardVoided():
            return f"decided not to count {card}"
        case events.CardAdded(player=player):
            return f"added {pretty(event.card)} at {clock(event.t)}" + (f" for {player}" if player else "")
        case events.CallMoved(t=t):
            return f"moved the call to {clock(t)}.{int(t * 10) % 10}"
        case _:
            return ""


def _describe_counts(entered: events.CountsEntered) -> str:
    said: dict[str, list[str]] = {}
    for noun, numbers in (
        ("in the center", entered.center),
        ("left", entered.left),
        ("piles finished", entered.kings),
        ("fouls", entered.fouls),
        ("points", entered.net),
    ):
        for player, number in numbers.items():
            said.setdefault(player, []).append(f"“{noun}” cleared" if number is None else f"{number} {noun}")
    for player, called in entered.called.items():
        said.setdefault(player, []).append("called" if called else "did not call")
    for player, out in entered.out.items():
        said.setdefault(player, []).append("sits out" if out else "plays")
    return "entered " + ("; ".join(f"{player}: {', '.join(parts)}" for player, parts in said.items()) or "nothing")
