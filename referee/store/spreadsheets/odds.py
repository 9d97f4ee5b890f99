"""Weighs the ways to read a spreadsheet's rows: as rounds, as running totals or as whole games.

Each way gives other scores. The one whose scores are likeliest in play is proposed, and one that gives a score which
the game can't give never is. Where two come close, the person is asked.
"""

import math
from dataclasses import replace
from itertools import groupby, pairwise, product

from referee.rules.house import HouseRules
from referee.rules.scoring import possible_scores
from referee.store.spreadsheets.lines import Line
from referee.store.spreadsheets.past import totals_of

LOWEST_TARGET = 50
_LARGEST_BONUS = 40  # that groups give for the call; a spreadsheet doesn't say which they did
_MEANS, _SPREADS = range(0, 35, 5), (6, 9, 13, 18, 25)  # of one group's scores in a round
_USUAL_MEAN, _USUAL_SPREAD = 12, 12  # over all groups
_GROUPS_DIFFER, _PLAYERS_DIFFER = 8, 5  # the standard deviations of their means
# The rest are logarithms of odds.
_RARE = 3.0  # against a round in which nobody gains, or in which a score needs a penalty to be so low
_NOT_ROUNDS = 4.0  # against any other reading, before the numbers are looked at
_CLOSE = 2.0  # two readings that are nearer than this are asked about

Rows = list[dict[str, int]]


def likeliest(lines: list[Line], rules: HouseRules, hint: int) -> tuple[str, str, str]:
    """Returns what a row most likely is, where games begin if it is a running total, and any question about the row.

    Where games begin is empty if that is unclear. `hint` is 1 if something else speaks for running totals, and -1 if
    it speaks against them.
    """
    rows = [next(same) for _, same in groupby(lines, lambda line: line.scores)]  # a repeated row shows nothing
    odds = {("rounds", "nights"): _as_rounds([line.scores for line in rows], rules)}
    odds["games", "nights"] = _as_games([line.scores for line in rows], rules) - _NOT_ROUNDS
    tried = [[line.scores for line in rows]]
    for begins in ("nights", "marks"):
        games = [restarts_in(part, rules) for part in parts_of(rows, begins)]
        steps = [step for own, _ in games for game in own for step in steps_of(game)]
        if steps not in tried and any(len(game) > 1 for own, _ in games for game in own):
            tried.append(steps)
            against = sum(cost for _, cost in games) + _NOT_ROUNDS * (1 - hint) + _CLOSE * (begins == "marks")
            odds["running", begins] = _as_rounds(steps, rules) - against
    best, *others = sorted(odds, key=lambda each: -odds[each])
    rival = next(other for other in others if other[0] != best[0])
    margin = _CLOSE if best[0] == "rounds" else 3 * _CLOSE
    carried = odds.get(("running", "marks"), -math.inf) - odds.get(("running", "nights"), -math.inf)
    begins = "marks" if carried > 3 * _CLOSE else "" if carried > -_CLOSE else "nights"
    points, place = max((max(line.scores.values()), line.place) for line in lines)
    if odds[best] > odds[rival] + margin and (best[0] == "rounds" or points >= LOWEST_TARGET):
        return best[0], begins, ""
    return best[0], begins, f"is {points} (line {place}) one round’s score, a total so far, or a whole game’s score?"


def _as_rounds(rows: Rows, rules: HouseRules) -> float:
    """Returns the log-likelihood of these rounds. Scores are normal about each player's mean, and those about one."""
    generous = rules.model_copy(update={"caller_bonus": _LARGEST_BONUS, "foul_penalty": 1})
    possible = possible_scores(generous, rules.nerts_pile)
    like_games = sum(max(row.values()) > LOWEST_TARGET for row in rows)
    if 2 * like_games > len(rows) or any(points not in possible for row in rows for points in row.values()):
        return -math.inf
    players = [[row[name] for row in rows if name in row] for name in totals_of(rows)]
    means = [(len(scores), sum(scores) / len(scores)) for scores in players]
    squares = sum(points**2 for scores in players for points in scores) - sum(n * own**2 for n, own in means)
    fits = []
    for mean, spread in product(_MEANS, _SPREADS):
        misfit = squares / spread**2 + ((mean - _USUAL_MEAN) / _GROUPS_DIFFER) ** 2
        for n, own in means:
            variance = spread**2 + n * _PLAYERS_DIFFER**2
            misfit += n * (own - mean) ** 2 / variance + math.log(variance) + (n - 1) * math.log(spread**2)
        fits.append(-misfit / 2)
    lowest = possible_scores(rules, rules.nerts_pile)[0]
    return max(fits) - _RARE * sum(max(row.values()) <= 0 or min(row.values()) < lowest for row in rows)


def _as_games(rows: Rows, rules: HouseRules) -> float:
    """Returns the log-likelihood of these final scores, on the same scale. The others trail a winner widely."""
    fit = 0.0
    for *others, best in (sorted(row.values()) for row in rows):
        if not min(LOWEST_TARGET, rules.target) <= best < rules.target + rules.deck_size + _LARGEST_BONUS:
            return -math.inf
        fit -= math.log(best / 3) + sum((each / best - 0.6) ** 2 / 0.25 + math.log(0.35 * best) for each in others)
    return fit


def steps_of(lines: list[Line]) -> Rows:
    """Returns the rounds behind running totals."""
    so_far: dict[str, int] = {}
    steps = []
    for line in lines:
        steps.append({name: total - so_far.get(name, 0) for name, total in line.scores.items()})
        so_far |= line.scores
    return steps


def restarts_in(lines: list[Line], rules: HouseRules) -> tuple[list[list[Line]], float]:
    """Returns running totals cut where they start again from nothing, and the odds against their doing so there."""

    def surprise(row: dict[str, int]) -> float:
        misses = sum(((points - _USUAL_MEAN) / _USUAL_SPREAD) ** 2 / 2 for points in row.values())
        return misses + _RARE * (max(row.values()) <= 0)

    games, against = [lines[:1]], 0.0
    for before, line in pairwise(lines):
        lead = max(before.scores.values())
        cost = 0 if lead >= rules.target else 2 * _CLOSE if lead >= LOWEST_TARGET or line.after_gap else 5 * _CLOSE
        odds = surprise(steps_of([before, line])[1]) - surprise(line.scores) - cost
        if line.scores == before.scores:
            odds = -math.inf
        if odds > 0:
            games, against = [*games, []], against + cost
        games[-1].append(replace(line, may_begin=True) if cost and -_CLOSE < odds < _CLOSE else line)
    return games, against


def parts_of(lines: list[Line], begins: str) -> list[list[Line]]:
    """Returns the lines of each night or marked game, in the order played. Round numbers that start again mark one."""
    parts: dict[object, list[list[Line]]] = {}
    seen: dict[object, set[int | None]] = {}
    for line in lines:
        key = (None if begins == "marks" else line.night, line.section, line.label)
        games, last = parts.setdefault(key, [[]]), parts[key][-1][-1].round if parts[key][-1] else None
        if line.round in seen.setdefault(key, set()) and line.round != last and 1 in (line.round, last) and last:
            games.append([])
            seen[key] = set()
        games[-1].append(line)
        seen[key] |= {line.round} - {None}
    cut = [[replace(line, marked=True) for line in game] if own[1:] else game for own in parts.values() for game in own]
    return [game[::-1] if game[1:] and all(a.order > b.order for a, b in pairwise(game)) else game for game in cut]
