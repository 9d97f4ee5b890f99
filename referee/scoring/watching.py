"""Turns what watching saw into chances: of each card, of each player's cards in the center, and of their cards left."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from referee.arrays import Array
from referee.scoring.evidence import Evidence
from referee.scoring.mixture import COUNTS, given_sum, normalised, sum_of
from referee.scoring.trust import ROUNDS_TO_EARN, Accuracy, rounds_right

USUAL_CARDS = 15  # a player's cards in the center, in a round of which nothing is known
_STATED_RIGHT = 0.93  # the chance of a play's owner, or of a Nerts pile's height, that was reported without chances
_GIVEN_ODDS = 50  # that a card which a person gives to a player has that player's back
_TAKEN_OUT = 0.3  # the chance that a card which doesn't score is removed before the count
_PLAYS_A_SECOND, _LEAVE_A_SECOND = 0.3, 0.12  # for each player: cards to the center, and off the Nerts pile
_STILL_UNSEEN = 0.02  # the share of the cards laid in a blind interval that no later card reveals
_NOTHING_UNSEEN = 0.3
_LOST_IN_DOUBT, _MOST_LOST = 12.0, 0.7  # how the chance that a Nerts pile lost cards unseen grows with its doubt
_FURTHER_LOST = 1.6  # the mean of the cards that it then lost beyond the first
_FAR_OFF = 0.4  # the share of mistakes that are not near the truth
_FITTING_STEPS = 6
_FLOOR = 1e-9
_VALUES = np.arange(COUNTS)
_ONE_MORE = np.exp(-2j * np.pi * np.fft.rfftfreq(COUNTS))  # multiplying a spectrum by this adds one to its count


class Belief(NamedTuple):
    """Holds what watching says of one card."""

    present: float  # the chance that it is among the backs
    owners: tuple[float, ...]  # the chance that it has each player's back


def is_trusted(evidence: Evidence) -> bool:
    """Returns whether watching has earned the right to be sure alone, and saw all of this round."""
    return rounds_right(evidence.history) >= ROUNDS_TO_EARN and not evidence.report.blind


def beliefs(evidence: Evidence, accuracy: Accuracy) -> list[Belief]:
    """Returns what is believed of each card, if watching is this accurate."""
    names, found = evidence.table.names, []
    for card in evidence.cards:
        play = card.play
        stated = play.owners or {name: _stated(name == play.player, len(names)) for name in names}
        owners = normalised(np.array([stated.get(name, 0) + _FLOOR for name in names]) ** accuracy.power)
        guessed = 1 if any(start < play.t < end for start, end in evidence.report.blind) else accuracy.guessed
        owners = (1 - guessed) * owners + guessed / len(names)
        given = _FLOOR if card.won_race else _GIVEN_ODDS
        owners = normalised(owners * [given if name == card.given_to else 1 for name in names])
        present = (1 if card.given_to else max(play.chance, _FLOOR)) * (1 - accuracy.invented)
        present *= 0 if card.taken_out else 1 - _TAKEN_OUT * (1 - card.counts)
        found.append(Belief(present, tuple(owners.tolist())))
    return found


def _stated(is_named: bool, players: int) -> float:
    return _STATED_RIGHT if is_named else (1 - _STATED_RIGHT) / max(players - 1, 1)


def likeliest(evidence: Evidence) -> list[int]:
    """Returns each player's cards in the center, going by the plays and the rulings alone."""
    owners = [card.given_to or card.play.player for card in evidence.cards if card.counts * card.play.chance > 0.5]
    return [owners.count(name) for name in evidence.table.names]


def blind_cards(evidence: Evidence) -> float:
    """Returns how many cards each player may have laid unseen while the camera was blind."""
    last = max((card.play.t for card in evidence.cards if card.play.verdict != "unseen"), default=0)
    seconds = sum((end - start) * (1 if end >= last else _STILL_UNSEEN) for start, end in evidence.report.blind)
    return _PLAYS_A_SECOND * seconds


def geometric(mean: float) -> Array:
    """Returns the chances of 0, 1, 2... for a count of which only the mean is known."""
    return normalised((mean / (1 + mean)) ** _VALUES)


def _perhaps(mean: float) -> Array:
    """Returns the same for cards that nobody saw, of which there may well be none."""
    return np.asarray(
        _NOTHING_UNSEEN * (_VALUES == 0) + (1 - _NOTHING_UNSEEN) * geometric(mean / (1 - _NOTHING_UNSEEN))
    )


def counts(
    cards: Sequence[Belief], unseen: Sequence[Sequence[float]], further: float, players: int
) -> tuple[Array, Array]:
    """Returns a weight for each player's count of these cards, (players, COUNTS), and a factor on the counts' sum.

    `unseen` holds each pile's chances of further cards, and `further` is the mean of any others, for each player. A
    card that is not one player's is another's, so the weights are fitted until, with the factor, they give every
    player and the sum their exact chances.
    """
    shares = np.array([[card.present * share for share in (*card.owners, 1)] for card in cards])
    spectra = (1 + shares.reshape(-1, players + 1, 1) * (_ONE_MORE - 1)).prod(0)
    each_unseen = 1 + np.array([*[1 / players] * players, 1])[:, None] * (_ONE_MORE - 1)
    for chances in unseen:
        spectra *= np.polyval(np.array(chances[::-1]), each_unseen)
    spectra *= np.fft.rfft(_perhaps(further)) ** np.array([*[1] * players, players])[:, None]
    exact = np.fft.irfft(spectra).clip(0) + _FLOOR
    weights, total = exact[:-1], exact[-1]
    for _ in range(_FITTING_STEPS):
        fitted = given_sum(weights, total / (sum_of(weights) + _FLOOR**1.5))
        weights = normalised(weights * np.sqrt(exact[:-1] / (fitted + _FLOOR)))
    return weights, total / (sum_of(weights) + _FLOOR**1.5)


def unwatched_counts(players: int) -> tuple[Array, Array]:
    """Returns the same as `counts`, for a round in which no play was seen."""
    usual = normalised((_VALUES + 1) * geometric(USUAL_CARDS / 2))
    return np.tile(usual, (players, 1)), np.ones(COUNTS)


def about(value: int, size: int, wrong: float) -> Array:
    """Returns the chances of 0 to `size` - 1 for a number that is said to be `value`, and may be wrong."""
    gaps = np.abs(np.arange(size) - value)
    near = normalised(np.where(gaps > 0, 0.4**gaps, 0))
    return np.asarray((1 - wrong) * (gaps == 0) + wrong * ((1 - _FAR_OFF) * near + _FAR_OFF / size))


def late_cards_put_back(evidence: Evidence, heights: int) -> Array:
    """Returns the chances of (player, cards on their Nerts pile, cards left at the call).

    A late card that came off a Nerts pile and is still in the center had not been played, so it is one of those left.
    """
    names, same = evidence.table.names, np.eye(heights)
    found = np.tile(same, (len(names), 1, 1))
    for card in evidence.cards:
        play = card.play
        if play.from_nerts_pile and (play.late or play.late_chance) and play.player in names:
            chance = 0 if card.taken_out else (1 - card.counts) * (1 - _TAKEN_OUT)
            found[names.index(play.player)] @= (1 - chance) * same + chance * same[
                np.arange(1, heights + 1).clip(0, heights - 1)
            ]
    return found


def lefts(evidence: Evidence, accuracy: Accuracy) -> Array:
    """Returns the chances of each player's cards left, (players, the most that anyone can have + 1)."""
    table, blind_s = evidence.table, sum(end - start for start, end in evidence.report.blind)
    dealt = [player.nerts_pile or table.rules.nerts_pile for player in table.players]
    watched = [evidence.report.left.get(name) for name in table.names]
    size = 1 + max(*dealt, *(max(left.count, len(left.chances) - 1) for left in watched if left), 1)
    found = np.ones((len(dealt), size))
    for row, left, most in zip(found, watched, dealt, strict=True):
        if left is None:
            row[most + 1 :] = _FLOOR
            continue
        row[:] = about(left.count, size, 1 - _STATED_RIGHT)
        if left.chances:
            row[:] = np.pad(left.chances, (0, size - len(left.chances)))
        # A pile that was hard to follow has probably lost cards unseen. Hardly ever is one counted too low.
        lost = min(accuracy.left_lost * (1 + _LOST_IN_DOUBT * (1 - row.max())), _MOST_LOST)
        unseen = (1 - lost) * (_VALUES == 0) + lost * np.roll(geometric(_FURTHER_LOST), 1)
        row[:] = _lowered(_lowered(row, unseen), _perhaps(_LEAVE_A_SECOND * blind_s))
        row[:] = (1 - accuracy.left_wrong) * row + accuracy.left_wrong * about(left.count, size, 1)
    return normalised(found)


def _lowered(heights: Array, gone: Array) -> Array:
    """Returns the chances of a pile's heights after some cards have gone. It can't lose more than it has."""
    from_the_top = np.convolve(heights[::-1], gone)
    return np.append(from_the_top[len(heights) - 1 :].sum(), from_the_top[: len(heights) - 1][::-1])
