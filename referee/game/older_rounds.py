"""Keeps a round that an earlier release scored at the numbers that it was recorded with.

That release weighed the same evidence differently. Where today's scoring comes to other numbers, the recorded ones are
taken as if they had been typed, and nobody is asked about them again. So the round opens as it was left, and can still
be corrected.
"""

from collections.abc import Sequence

from referee.game.events import SCORING_VERSION, Entry, NumbersKept, RoundScored
from referee.game.round_log import RoundLog
from referee.game.sheet import Sheet


def with_recorded_numbers(key: str, entries: Sequence[Entry], of_game: Sequence[Entry]) -> list[Entry]:
    """Returns a round's own `entries`, with its recorded numbers among them. `of_game` are those of its game."""
    older = [
        (entry, event.result)
        for entry in of_game
        if isinstance(event := entry.event, RoundScored)
        and (event.key == key and event.version < SCORING_VERSION and event.result)
    ]
    if not older:
        return list(entries)
    scored, result = older[-1]
    until_then = [entry for entry in entries if entry.id < scored.id]
    counts = {name: each for name, each in result.hands.items() if result.accepted or result.scores[name] is not None}
    kept = NumbersKept(sources={name: result.sources[name] for name in counts})
    while True:  # keeping one player's number can move another's
        earlier = [*until_then, Entry(scored.id, scored.at, scored.author, kept)]
        today = Sheet(RoundLog(key).extended(earlier), 0).counts
        center = {name: each.center for name, each in counts.items() if each.center != today.get(name, each).center}
        kings = {name: each.kings for name, each in counts.items() if each.kings != today.get(name, each).kings}
        if center.keys() <= kept.center.keys() and kings.keys() <= kept.kings.keys():
            return [*earlier, *entries[len(until_then) :]]
        kept = NumbersKept(sources=kept.sources, center=kept.center | center, kings=kept.kings | kings)
