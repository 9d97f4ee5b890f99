"""Leaves out the lines of a spreadsheet that are no rounds: totals, averages and a template's rows of zeros."""

from dataclasses import replace
from itertools import groupby, pairwise

from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.lines import Line
from referee.store.spreadsheets.odds import LOWEST_TARGET
from referee.store.spreadsheets.past import totals_of

LINE_OPTIONS = {"begins": "A game begins here", "continues": "It is the next round", "skip": "It is left out"}


def without_totals(lines: list[Line], choices: ImportChoices) -> list[Line]:
    """Returns the other lines. A total ends a game, unless the next total carries on from it."""
    zeros = {line.place: None for line in lines if not any(line.scores.values())}
    for before, line, after in zip(lines, lines[1:], lines[2:], strict=False):
        if before.night == after.night and all(any(e.scores.values()) and not e.summary for e in (before, after)):
            zeros.pop(line.place, None)  # alone among a night's rounds, it was played
    choices.note_each("Rows of zeros were passed over", [f"line {place}" for place in zeros])
    lines = [line for line in lines if line.place not in zeros]
    sums, ended = _unlabelled_sums(lines), 0
    totals = [at for at, line in enumerate(lines) if line.is_total or at in sums]
    following, kept, left_out = dict(pairwise(totals)), [], []
    for at, line in enumerate(lines):
        key, said = f"line:{line.place}".casefold(), ""
        if line.summary or at in sums or key in choices.answers:
            said = choices.choose(key, f"Line {line.place}", LINE_OPTIONS, "skip")
        if said != "skip":
            kept.append(replace(line, section=line.section + ended, said=said))
            continue
        left_out.append(f"line {line.place}")
        if at in following:
            since = totals_of(each.scores for each in lines[at + 1 : following[at]] if not each.summary)
            carried, then = totals_of([line.scores, since]), lines[following[at]].scores
            ended += _distance(then, since) < _distance(then, carried)
        elif at in totals[-1:]:
            ended += max(line.scores.values()) >= LOWEST_TARGET
    choices.note_each("Passed over, as totals are", left_out)
    return kept


def _unlabelled_sums(lines: list[Line]) -> set[int]:
    """Returns the lines that add up those above them, if that is the spreadsheet's habit. One may do so by chance."""
    sums, parts = set(), 0
    everything: dict[str, int] = {}
    for _, part in groupby(enumerate(lines), lambda each: (each[1].night, each[1].section, each[1].label)):
        before, since, count, longest = dict[str, int](), dict[str, int](), 0, 0
        for at, line in part:
            added_up = [since] * (count > 1) + [totals_of([before, since])] * bool(before and count)
            if line.bare and not line.summary and line.scores in (*added_up, *[everything] * (at > 2)):
                sums.add(at)
            if line.is_total or at in sums:
                before, since, count = line.scores, {}, 0
            elif not line.summary:
                since, everything = totals_of([since, line.scores]), totals_of([everything, line.scores])
                count, longest = count + 1, longest + 1
        parts += longest > 2
    return sums if len(sums) > 1 and 2 * len(sums) >= parts else sums & {len(lines) - 1}


def _distance(one: dict[str, int], other: dict[str, int]) -> int:
    return sum(abs(points - other.get(name, 0)) for name, points in one.items())
