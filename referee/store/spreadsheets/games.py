"""Turns a spreadsheet's lines into games, by choosing the card game, what a row is, and where games begin."""

import re
from collections import Counter
from datetime import date, datetime, time
from itertools import groupby, pairwise

from referee.rules.games import GAMES
from referee.rules.house import HouseRules
from referee.rules.scoring import leaders
from referee.rules.table import partners_named
from referee.store.spreadsheets.choices import ImportChoices, SpreadsheetError
from referee.store.spreadsheets.columns import RUNNING_TOTAL, game_named_in
from referee.store.spreadsheets.lines import Line
from referee.store.spreadsheets.odds import LOWEST_TARGET, likeliest, parts_of, restarts_in, steps_of
from referee.store.spreadsheets.past import UNDATED, PastGame, PastRound, totals_of
from referee.store.spreadsheets.totals import LINE_OPTIONS, without_totals

_ROWS = {"rounds": "One round’s scores", "running": "Totals so far", "games": "A whole game’s final scores"}
_BEGINS = {
    "nights": "Each night, and where marked",
    "target": "Once the target is reached, and each night",
    "gaps": "After an empty row, and each night",
    "marks": "Only where marked: one may last several nights",
}
_EVENING = time(19)
_TOO_FEW_TO_TELL = 3  # rows


def games_of(lines: list[Line], choices: ImportChoices, file_name: str, usual: HouseRules) -> list[PastGame]:
    """Returns the games in the order played. `usual` are the group's rules, for a spreadsheet that names no game."""
    rules = _rules(" ".join((lines[0].title, file_name)), choices, usual)
    several = len({game_named_in(line.title) for line in lines} - {None}) > 1
    # Running totals may open with a row of zeros, and they are not kept beside other running totals.
    hint = (not any(lines[0].scores.values())) - (RUNNING_TOTAL in choices.ignored.values())
    if not (lines := without_totals(lines, choices)):
        raise SpreadsheetError("every line has been left out")
    worksheets = {name: list(own) for name, own in groupby(lines, lambda line: line.worksheet)}
    verdicts = {name: likeliest(own, rules, hint)[0] for name, own in worksheets.items()}
    if len(set(verdicts.values())) == 1 or "scores" in choices.answers:
        worksheets = {"": lines}
    games: list[PastGame] = []
    earlier: Counter[date | None] = Counter()  # the games of one night keep their order, a minute apart
    for name, own in worksheets.items():
        rows, begins, ask = likeliest(own, rules, hint)
        if name:
            if rows != "rounds" or len(own) <= _TOO_FEW_TO_TELL:
                ask = f"the worksheets differ. What is a row of “{name}”?"
            rows = choices.choose(f"scores:{name}", f"A row of “{name}” is", _ROWS | {"skip": "Nothing"}, rows, ask)
        else:
            rows = choices.choose("scores", "A row is", _ROWS, rows, ask)
        for game in _split(own, rows, begins, rules, choices) if rows != "skip" else ():
            night, named = game[0].night, game_named_in(game[0].title)
            at = datetime.combine(night, _EVENING).timestamp() + 60 * min(earlier[night], 299) if night else UNDATED
            earlier[night] += 1
            own_rules = HouseRules(game=named) if several and named not in (None, rules.game) else rules
            games.append(_game(game, rows, at, own_rules))
    return sorted(games, key=lambda game: game.at)


def _rules(titles: str, choices: ImportChoices, usual: HouseRules) -> HouseRules:
    names = {key: game.title for key, game in GAMES.items()}
    game = choices.choose("game", "The game is", names, game_named_in(titles) or usual.game)
    stated = re.search(r"\b(?:to|bis|target:?) ([1-9]\d?[059]|[1-9]000)\b(?![-/.]\d)", titles, re.I)
    target = stated[1] if stated else str(usual.target if game == usual.game else GAMES[game].target)
    return HouseRules(game=game, target=int(choices.choose("target", "It is played to", range(1, 100_001), target)))


def _game(lines: list[Line], rows: str, at: float, rules: HouseRules) -> PastGame:
    """Returns one game, from lines that `rows` says are rounds, running totals or final scores."""
    scores = steps_of(lines) if rows == "running" else [line.scores for line in lines]
    # A template gives 0 to whoever is away, and repeats the last totals in its unused rows.
    absent = {name for name in scores[0] if scores[2:] and all(each.get(name) == 0 for each in scores)}
    scores = [{name: points for name, points in each.items() if name not in absent} for each in scores]
    totals = totals_of(scores)
    rounds = [PastRound({**each}, line.callers, place=line.place) for line, each in zip(lines, scores, strict=True)]
    rounds = [played for played in rounds if rows != "running" or any(played.scores.values())] or rounds
    is_over = rows == "games" or lines[0].marked or max(totals.values()) >= rules.target
    in_pairs = all(len(partners_named(name)) > 1 for name in totals)
    rules = rules.model_copy(update={"teams": in_pairs, "ends": "target" if is_over else "each_round"})
    return PastGame(at, rounds, rules, tuple(leaders(totals)) if is_over else (), totals_only=rows == "games")


def _split(lines: list[Line], rows: str, begins: str, rules: HouseRules, choices: ImportChoices) -> list[list[Line]]:
    """Returns the lines of each game, and asks where the games begin if that is unclear."""
    if rows == "games":
        return [[line] for line in sorted(lines, key=lambda line: line.order)]
    proposal, ask = begins or "nights", "do the totals carry on from one night to the next?" * (not begins)
    if rows == "rounds":
        proposal, ask = _where_games_begin(lines, rules)
    begins = choices.choose("games", "A game begins", _BEGINS, proposal, ask)
    parts = [game for part in parts_of(lines, begins) for game in _cut(part, begins, rules, running=rows == "running")]
    games: list[list[Line]] = []
    for part in parts:
        for line in part:
            if line.may_begin:
                ask = f"do the totals start again at line {line.place}?"
                choices.choose(f"line:{line.place}", f"Line {line.place}", LINE_OPTIONS, "continues", ask)
            if not games or line.said == "begins" or (line is part[0] and line.said != "continues"):
                games.append([])
            games[-1].append(line)
    return games


def _cut(lines: list[Line], begins: str, rules: HouseRules, *, running: bool = False) -> list[list[Line]]:
    """Returns one night's lines cut into games, at a target that is reached, an empty row or totals that restart."""
    games: list[list[Line]] = [[]]
    totals: dict[str, int] = {}
    for line in lines:
        is_won = not running and max(totals.values(), default=0) >= rules.target and len(leaders(totals)) == 1
        if games[-1] and {"target": is_won, "gaps": line.after_gap}.get(begins):
            games, totals = [*games, []], {}
        games[-1].append(line)
        totals = totals_of([totals, line.scores])
    return [each for game in games for each in restarts_in(game, rules)[0]] if running else games


def _where_games_begin(lines: list[Line], rules: HouseRules) -> tuple[str, str]:
    """Returns a proposal for a spreadsheet of rounds, and a question if another way fits the target as well."""

    def lead(game: list[Line]) -> int:
        return max(totals_of(line.scores for line in game).values())

    nights, has_marks = parts_of(lines, "nights"), len(parts_of(lines, "marks")) > 1
    for (*_, before), (line, *_) in pairwise(nights):
        numbered_on = before.round and line.round == before.round + 1
        if numbered_on and before.label == line.label and before.night != line.night and has_marks:
            return "marks", f"does the game go on at line {line.place}, on another night?"
    nights = [night for night in nights if not night[0].marked]
    runs = [cut for night in nights if len(cut := _cut(night, "gaps", rules)) > 1 and min(map(len, cut[:-1])) > 1]
    if runs and (least := min(lead(run) for cut in runs for run in cut[:-1])) >= LOWEST_TARGET * bool(lines[0].night):
        ask = f"does a new game begin after the empty row above line {runs[0][1][0].place}?"
        return "gaps", ask if least < rules.target else ""
    longer = [cut for night in nights if len(cut := _cut(night, "target", rules)) > 1]
    exact = [cut for cut in longer if lead(cut[-1]) >= rules.target]
    if exact and 3 * len(exact) >= 2 * len(longer):
        place = exact[0][1][0].place
        return "target", f"somebody has reached {rules.target} by line {place}. Does a new game begin there?"
    return "nights", ""
