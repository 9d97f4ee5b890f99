"""Reads a game that the referee exported, as JSON or CSV, in this version or an earlier one."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import combinations
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from referee.game.events import Points
from referee.rules.house import MAX_PLAYERS, HouseRules
from referee.rules.scoring import PlayerCounts, score
from referee.rules.table import MAX_PARTNERS, Name, partners_named
from referee.rules.validation import first_problem
from referee.store.spreadsheets.cells import number_in
from referee.store.spreadsheets.choices import ImportChoices, SpreadsheetError
from referee.store.spreadsheets.grid import Cell, Grid
from referee.store.spreadsheets.past import MAX_ROUNDS, UNDATED, PastAdjustment, PastGame, PastRound

_CSV_HEADINGS = {"round", "player", "center", "left", "called", "score", "source"}
_EXTRAS = ("kings", "fouls", "false_calls", "work_fouls")
_FILE_NAME_TIME = re.compile(r"nerts-(\d{4}-\d\d-\d\d-\d{4})")
_USUAL_TARGETS = (100, 200, 500)
_LAST_YEAR = 2200
_SCORING = ("caller_bonus", "left_penalty", "king_bonus", "foul_penalty", "false_call_penalty", "center_points")
_MAX_CHANGES_OF_RULES = 20  # in one game; rounds past these keep their scores, without their cards

Count = Annotated[int, Field(ge=0, le=100)]


class _ExportedRound(BaseModel):
    scores: Annotated[dict[Name, Points | None], Field(min_length=1, max_length=MAX_PLAYERS)]
    center: dict[Name, Count | None] = {}
    left: dict[Name, Count | None] = {}
    callers: list[Name] = []
    out: list[Name] = []
    unsure: list[Name] = []
    kings: dict[Name, Count] = {}
    fouls: dict[Name, Count] = {}
    false_calls: dict[Name, Count] = {}
    work_fouls: dict[Name, Count] = {}

    def as_past(self) -> PastRound:
        counts = {
            name: PlayerCounts(center, self.left.get(name), name in self.callers, **self._extras(name))
            for name, center in self.center.items()
            if center is not None and name in self.scores
        }
        taken = {name.casefold() for name in self.scores}
        if len(taken) < len(self.scores):
            raise SpreadsheetError(f"a round names one player twice: {', '.join(self.scores)}")
        out = tuple({name.casefold(): name for name in self.out if name.casefold() not in taken}.values())
        callers = tuple(name for name in self.callers if name in self.scores)
        unsure = tuple(name for name in self.unsure if name in self.scores)
        return PastRound({**self.scores}, callers, counts, out[: MAX_PLAYERS - len(self.scores)], unsure=unsure)

    def _extras(self, name: str) -> dict[str, int]:
        return {extra: getattr(self, extra).get(name, 0) for extra in _EXTRAS}


class _ExportedAdjustment(BaseModel):
    player: Name
    points: Points
    label: Annotated[str, Field(min_length=1, max_length=80)]
    after_round: Annotated[int, Field(ge=0)]


class _ExportedGame(BaseModel):
    rounds: Annotated[list[_ExportedRound], Field(max_length=MAX_ROUNDS)]
    winners: list[Name] = []
    id: Annotated[str, Field(pattern=r"^[0-9a-z]{1,32}$")] | None = None
    started: datetime | None = None
    rules: HouseRules | None = None
    adjustments: list[_ExportedAdjustment] = []
    partners: dict[Name, Annotated[tuple[Name, ...], Field(max_length=MAX_PARTNERS)]] = {}
    totals_only: bool = False


def read_json_export(text: str, file_name: str, choices: ImportChoices) -> PastGame | None:
    """Returns the game in an export's JSON, or None if the text is not JSON and the file's name doesn't say so."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        if file_name.lower().endswith(".json"):
            raise SpreadsheetError(f"not valid JSON ({str(error)[:80]})") from None
        return None
    return _game_of(fields, choices)


def is_csv_export(grid: Grid) -> bool:
    """Returns whether a grid has the headings of an export."""
    return any({cell.text.lower() for cell in row} >= _CSV_HEADINGS for row in grid.rows[:5])


def read_csv_export(grid: Grid, file_name: str, choices: ImportChoices) -> PastGame:
    """Returns the game in an export's CSV, which may have been through a spreadsheet since."""
    top = next(at for at, row in enumerate(grid.rows) if {cell.text.lower() for cell in row} >= _CSV_HEADINGS)
    headings = [cell.text.lower() for cell in grid.rows[top]]
    lines = [dict(zip(headings, row, strict=True)) for row in grid.rows[top + 1 :]]
    lines = [line for line in lines if line["player"].text and line["round"].text.lower() != "round"]

    def first(heading: str) -> str:
        return next((line[heading].text for line in lines if heading in line and line[heading].text), "")

    def is_yes(line: dict[str, Cell], heading: str) -> bool:
        return heading in line and line[heading].text.lower() in ("yes", "true", "1")

    rounds: dict[int | None, list[dict[str, Cell]]] = {}
    adjustments = []
    sitting_out: dict[int | None, list[str]] = {}
    for line in lines:
        name, number = line["player"].text, _whole(line["round"])
        if line["source"].text == "adjustment":
            label = line.get("note", Cell("")).text or "adjustment"
            adjustments.append({"player": name, "points": _whole(line["score"]), "label": label, "after_round": number})
        elif line["source"].text == "out":
            sitting_out.setdefault(number, []).append(name)
        elif name in (other["player"].text for other in rounds.setdefault(number, [])):
            raise SpreadsheetError(
                f"line {line['player'].row}: {name} is in round {number} twice; import one game a file"
            )
        else:
            rounds[number].append(line)
    exported_rounds = [
        {
            key: {each["player"].text: _whole(each[heading]) for each in players}
            for key, heading in (("scores", "score"), ("center", "center"), ("left", "left"))
        }
        | {key: {each["player"].text: _whole(each.get(key, Cell(""))) or 0 for each in players} for key in _EXTRAS}
        | {"callers": [each["player"].text for each in players if is_yes(each, "called")]}
        | {"unsure": [each["player"].text for each in players if each["source"].text == "estimated"]}
        | {"out": sitting_out.get(number, [])}
        for number, players in sorted(rounds.items(), key=lambda item: item[0] or 0)
    ]
    named = _FILE_NAME_TIME.search(file_name)
    try:
        started = first("started") or (named and datetime.strptime(named[1], "%Y-%m-%d-%H%M"))
        rules = json.loads(first("rules") or "null")
    except (ValueError, RecursionError) as error:
        raise SpreadsheetError(f"its date or its rules can't be read ({str(error)[:80]})") from None
    teams = [line for line in lines if line.get("partners", Cell("")).text]
    return _game_of(
        {"rounds": exported_rounds, "adjustments": adjustments, "started": started, "rules": rules}
        | {"id": first("game").removeprefix("game-") or None, "totals_only": first("note") == "totals only"}
        | {"winners": list(dict.fromkeys(line["player"].text for line in lines if is_yes(line, "won")))}
        | {"partners": {line["player"].text: partners_named(line["partners"].text) for line in teams}},
        choices,
    )


def _whole(cell: Cell) -> int | None:
    number = number_in(cell.text)
    if cell.text and (number is None or number % 1):
        raise SpreadsheetError(f"{cell.address}: “{cell.text[:40]}” is not a whole number")
    return None if number is None else int(number)


def _game_of(fields: object, choices: ImportChoices) -> PastGame:
    try:
        export = _ExportedGame.model_validate(fields)
    except ValidationError as error:
        raise SpreadsheetError(f"not a game as the referee exports it: {first_problem(error)}") from None
    rounds = [played.as_past() for played in export.rounds]
    if not rounds:
        raise SpreadsheetError("this game has no rounds")
    if export.rules is None:
        choices.notes.append("This export does not give its rules, so they were worked out from its scores.")
    rules = export.rules or HouseRules.model_validate(_ending_that_fits(rounds))
    rules = export.rules or _scoring_that_fits(rounds, rules) or rules
    return PastGame(
        export.started.timestamp() if export.started and 1970 < export.started.year < _LAST_YEAR else UNDATED,
        _with_their_own_rules(rounds, rules),
        rules,
        tuple(export.winners),
        [PastAdjustment(**each.model_dump()) for each in export.adjustments],
        export.partners,
        exported=True,
        id=export.id,
        totals_only=export.totals_only,
    )


def _with_their_own_rules(rounds: list[PastRound], rules: HouseRules) -> list[PastRound]:
    """Returns the rounds, each with rules that fit it. An export gives only those that the game ended under."""
    scored, then, changes = [], rules, 0
    for played in rounds:
        if not _fits([played], then) and (changes := changes + 1) <= _MAX_CHANGES_OF_RULES:
            then = _scoring_that_fits([played], rules) or rules
        scored.append(played if _fits([played], rules) else replace(played, rules=then))
    return scored


def _known(rounds: list[PastRound]) -> list[tuple[PlayerCounts, int]]:
    """Returns the counts and the score of every player in these rounds for whom both are given."""
    return [
        (each, points)
        for played in rounds
        for name, each in played.counts.items()
        if (points := played.scores[name]) is not None and each.cards_left is not None
    ]


def _fits(rounds: list[PastRound], rules: HouseRules) -> bool:
    return all(score(each, rules) == points for each, points in _known(rounds))


def _scoring_that_fits(rounds: list[PastRound], rules: HouseRules) -> HouseRules | None:
    """Returns these rules, with as few of their points changed as makes the cards give the scores."""
    if _fits(rounds, rules):
        return rules
    known = _known(rounds)
    terms = np.array([(h.called, -(h.cards_left or 0), h.kings, -h.fouls, -h.false_calls, h.center) for h, _ in known])
    misses = np.array([points - (score(each, rules) or 0) for each, points in known])
    for chosen in (each for size in range(len(_SCORING)) for each in combinations(range(len(_SCORING)), size + 1)):
        changes = zip(chosen, np.linalg.lstsq(terms[:, chosen], misses, rcond=None)[0], strict=True)
        fitted = {_SCORING[at]: getattr(rules, _SCORING[at]) + round(float(change)) for at, change in changes}
        with suppress(ValidationError):
            if _fits(rounds, candidate := HouseRules.model_validate(dict(rules) | fitted)):
                return candidate
    return None


def _ending_that_fits(rounds: list[PastRound]) -> dict[str, object]:
    """Returns the settings for a usual target that nobody reached before the last round, if there is one."""
    totals: Counter[str] = Counter()
    best_before_last = 0
    for played in rounds:
        best_before_last = max([best_before_last, *totals.values()])
        totals.update({name: points or 0 for name, points in played.scores.items()})
    target = next((target for target in _USUAL_TARGETS if best_before_last < target), None)
    return {"target": target} if target else {"ends": "each_round"}
