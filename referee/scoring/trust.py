"""Says how far watching is to be believed at this table, from how often it has been right there."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

ROUNDS_TO_EARN = 2
_REMEMBERED_ROUNDS = 4
_POOR_UNTIL_EARNED = 0.1


@dataclass(frozen=True)
class Accuracy:
    """Describes one way that watching may be doing: how its own chances are to be sharpened or blurred."""

    prior: float
    all_right: float  # the chance that it gets every number of a round
    power: float  # that its chances are raised to
    guessed: float  # the share of owners that are no better than a guess
    invented: float  # the share of its cards that are not there
    missed: float  # cards that it lacks, for each that it has
    overlooked: float  # further cards that it lacks, for each player
    left_lost: float  # the share of the Nerts piles that seemed certain, and have lost cards unseen
    left_wrong: float  # the share of Nerts piles that are wrong in any other way


SHARP = Accuracy(0.05, 0.95, 2.0, 1e-4, 1e-5, 1e-5, 1e-4, 0.002, 0.001)
FAIR = Accuracy(0.6, 0.015, 1.0, 0.035, 0.003, 0.004, 0.01, 0.14, 0.005)
POOR = Accuracy(0.35, 0.002, 1.0, 0.3, 0.02, 0.03, 0.3, 0.1, 0.1)


def rounds_right(history: Sequence[bool]) -> int:
    """Returns for how many rounds running watching has matched the backs or the typed numbers."""
    return len(list(takewhile(bool, reversed(history))))


def weights(history: Sequence[bool], trusted: bool) -> dict[Accuracy, float]:
    """Returns the chance of each accuracy. Unless watching is `trusted`, it may always be poor, and so is not sure."""
    odds = {accuracy: accuracy.prior for accuracy in (SHARP, FAIR, POOR)}
    earned = rounds_right(history)
    for right in history[-(earned if earned >= ROUNDS_TO_EARN else _REMEMBERED_ROUNDS) :][-_REMEMBERED_ROUNDS:]:
        odds = {each: odd * (each.all_right if right else 1 - each.all_right) for each, odd in odds.items()}
    doubt = 0 if trusted else _POOR_UNTIL_EARNED
    return {each: (1 - doubt) * odd / sum(odds.values()) + doubt * (each is POOR) for each, odd in odds.items()}
