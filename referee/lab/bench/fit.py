"""Fits the decoder's parameters to simulated rounds, by replaying their logged sightings."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from referee.lab.bench.rounds import Truth, logged_sightings, marks, pair_piles
from referee.store.table_file import load_table
from referee.tracking.memo import Memo
from referee.tracking.parameters import NEVER, PARAMETERS, Parameters
from referee.tracking.record import Record
from referee.tracking.report import RoundReport
from referee.tracking.rounds import RoundDecoder

# These must suit real video too, where the cues are worth other amounts than on renders.
_SET_ON_REAL_CLIPS = ("tracks", "any_pile", "owners.hand", "owners.slow_hand", "owners.arm", "owners.path")
_STEP = 1.0
_WORTH_A_STEP = 0.75  # of loss; less is sooner the luck of these rounds
_LOSSES = {"invented": 1.0, "false_fouls": 4.0, "false_work_fouls": 1.0, "false_races": 0.5}
_GAINS = {"found": 1.0, "fouls_caught": 1.0, "buried_fouls_caught": 1.5, "work_fouls_caught": 0.5, "races_caught": 0.3}


def fitted_figures(folders: Sequence[Path], on_change: Callable[[str], None]) -> dict[str, str]:
    """Returns the parameters that would do better on these rounds. Each in turn is stepped for as long as it gains."""
    rounds = []
    for folder in folders:
        record = Record()
        for entry in logged_sightings(folder):
            record.add(entry)
        truth = json.loads((folder / "truth.json").read_text("utf-8"))
        rounds.append((record, load_table(folder / "table.toml"), truth, Memo()))

    def loss_with(parameters: Parameters) -> float:
        return sum(loss(RoundDecoder(r, table, parameters, kept).report(), truth) for r, table, truth, kept in rounds)

    best, figures = PARAMETERS, {}
    least = first = loss_with(best)
    for name, value in _numbers(PARAMETERS):
        for step in (_STEP, -_STEP):
            while (tried := loss_with(trial := _with(best, name, value + step))) < least - _WORTH_A_STEP:
                best, least, value = trial, tried, value + step
                figures[name] = f"{value:g}"
                on_change(f"{name} = {value:g} gives a loss of {least:.1f}")
            if name in figures:
                break
    return figures | {"Loss": f"{first:.1f} before, and {least:.1f} after"}


def loss(report: RoundReport, truth: Truth) -> float:
    """Returns a round's mistakes in one number, adding minus the logarithm of each true owner's and count's chance."""
    score, true_id = marks(report, truth), pair_piles(report, truth)
    owners = {(true_id.get(play.pile), play.card): play.owners for play in report.plays if not play.withdrawn}
    chances = [owners.get((play["pile"], play["card"]), {}).get(play["player"], 0.0) for play in truth["plays"]]
    left = [report.left[name].chances[count] if name in report.left else 0.0 for name, count in truth["left"].items()]
    surprise = -0.3 * sum(math.log(chance + 0.02) for chance in chances) - sum(math.log(p + 0.02) for p in left)
    return (
        surprise + sum(w * score[key] for key, w in _LOSSES.items()) - sum(w * score[key] for key, w in _GAINS.items())
    )


def _numbers(group: Any, prefix: str = "") -> Iterator[tuple[str, float]]:
    """Yields the dotted name and the value of each parameter that is fitted. A kind of pile's defaults are not."""
    for field in fields(group):
        name, value = prefix + field.name, getattr(group, field.name)
        if name in _SET_ON_REAL_CLIPS:
            continue
        if is_dataclass(value):
            yield from _numbers(value, f"{name}.")
        elif value != NEVER and (value != field.default or not prefix or prefix == "owners."):
            yield name, value


def _with(group: Any, name: str, value: float) -> Any:
    first, _, rest = name.partition(".")
    return replace(group, **{first: _with(getattr(group, first), rest, value) if rest else value})
