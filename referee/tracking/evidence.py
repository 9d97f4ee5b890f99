"""What bears on one spell of a pile besides its readings: the hands that came, and the spells before it."""

from dataclasses import dataclass

from referee.rules.cards import rank_of
from referee.tracking.spells import JOKER, Spell
from referee.tracking.visits import Visits

_FLURRY = 0.9  # seconds a card
_BEGUN_UNSEEN, _LOOK_DUE = 5.0, 0.5  # seconds


@dataclass(frozen=True)
class Evidence:
    spell: Spell
    hands: int  # how many came to the pile while it was hidden
    jokers: bool
    foreseen: bool = False  # this card was glimpsed lying just so, before another was seen on top
    most_hands: int = 0  # how many may have come since a card was last seen there
    players: frozenset[str | None] = frozenset()  # whose hands came
    in_turn: int = 0  # how many came one after another, as they must for one to lift a card and the next to lay one


def evidence_of(spells: list[Spell], index: int, visits: Visits, jokers: bool) -> Evidence:
    spell = spells[index]
    hands, in_turn = (visits.count(spell.pose.place, spell.hidden_since, spell.first, each) for each in (False, True))
    foreseen = _foreseen(spell, spells[max(0, index - 8) : index])
    most_hands = max(hands, _hands_since_seen(spells, index, visits))
    players = visits.players_near(spell.pose.place, spell.hidden_since, spell.first)
    return Evidence(spell, hands, jokers, foreseen, most_hands, players, in_turn)


def _hands_since_seen(spells: list[Spell], index: int, visits: Visits) -> int:
    """Between two covers the pile may have shown a card that no frame caught, and a quick hand is barely traced."""
    spell = spells[index]
    place, end = spell.pose.place, spell.first
    if before := next((one for one in reversed(spells[:index]) if one.plain_looks), None):
        uncaught = (
            visits.count(place, before.last, spell.hidden_since - _LOOK_DUE)
            if before.last < spell.hidden_since - _LOOK_DUE
            else 0
        )
        since = before.first if before.card == JOKER else before.last  # another joker on top would look the same
        return max(visits.count(place, since, end), len(visits.players_near(place, before.last, end))) + uncaught
    # One card may have lain here unnoticed for long, and two only if they came in a flurry.
    hands = min(visits.count(place, end - _BEGUN_UNSEEN, end), visits.count(place, spell.hidden_since, end) + 1)
    if spell.card[0] in "23":
        start = end - _FLURRY * rank_of(spell.card)
        return max(hands, len(visits.players_near(place, start, end)), visits.count(place, start, end))
    return hands


def _foreseen(spell: Spell, earlier: list[Spell]) -> bool:
    """A card beneath that shows again as it was is no cover: the glimpsed one really had gone."""
    covers = [
        index
        for index, other in enumerate(earlier)
        if other.plain_looks >= 2
        and other.card != spell.card
        and not any(old.card == other.card and other.pose.aligned_with(old.pose) for old in earlier[:index])
    ]
    return spell.plain_looks > 0 and any(
        glimpse.card == spell.card and glimpse.plain_looks < 2 and spell.pose.nudged_from(glimpse.pose, within=0.4)
        for glimpse in earlier[: max(covers, default=0)][-3:]
    )
