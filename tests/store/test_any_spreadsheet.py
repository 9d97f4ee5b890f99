"""Made-up evenings, written in every layout, are read rightly or asked about, and never misread in silence."""

from datetime import date, timedelta
from random import Random

import pytest

from referee.rules.games import GAMES
from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.importing import import_file
from referee.store.spreadsheets.past import totals_of
from tests.store.test_spreadsheets import workbook

NAMES = ("Ann", "Bob", "Mom", "Dad", "June", "Max", "Zoë", "Grandpa Joe", "Cat", "José")
SHEETS = 40  # of each layout
FEWEST_ROUNDS = 4  # in a game that was given up; the numbers of fewer can't always show whether they are totals


def one_game(rng, names, key, unfinished):
    """Returns the rounds of a game to its usual target, as a group of some skill plays it."""
    game, pace = GAMES[key], rng.uniform(0.35, 0.65)
    skills, bonus, rounds = {name: rng.gauss(0, 3) for name in names}, rng.choice((0, 0, 0, 10)), []
    while max((totals := totals_of(rounds)).values(), default=0) < game.target or _is_tied(totals):
        caller = max(names, key=lambda name: rng.gauss(skills[name], 5))
        rounds.append({})
        for name in names:
            left = 0 if name == caller else rng.randint(1, game.pile_size)
            center = round(rng.gauss(pace * len(game.deck.cards) + skills[name] - left, 5))
            rounds[-1][name] = min(max(center, 2), 40) - 2 * left + bonus * (name == caller)
    return rounds[: rng.randint(FEWEST_ROUNDS, len(rounds) - 1)] if unfinished and rounds[FEWEST_ROUNDS:] else rounds


def _is_tied(totals):
    return list(totals.values()).count(max(totals.values())) > 1


def running(rounds):
    return [totals_of(rounds[:count]) for count in range(1, len(rounds) + 1)]


def wide(names, games, rows=list, numbered=False, after=lambda rounds: []):
    lines = [["Date", *["Round"] * numbered, *names]]
    for day, rounds in games:
        for number, row in enumerate(rows(rounds), 1):
            lines.append([day if number == 1 else "", *[number] * numbered, *row.values()])
        lines += after(rounds)
    return lines


def long(names, games):
    rows = [
        [day, game, number, name, points]
        for game, (day, rounds) in enumerate(games, 1)
        for number, row in enumerate(rounds, 1)
        for name, points in row.items()
    ]
    return [["Date", "Game", "Round", "Player", "Score"], *rows]


def blocks(names, games, rows=list):
    each = ([[day], names, *(list(row.values()) for row in rows(rounds)), []] for day, rounds in games)
    return [line for block in each for line in block]


def across(names, games, rows=list):
    lines = []
    for day, rounds in games:
        lines += [[day], ["Player", *(f"Round {number + 1}" for number in range(len(rounds)))]]
        lines += [[name, *(row[name] for row in rows(rounds))] for name in names]
    return lines


def with_subtotals(rounds):
    return [row for at, pair in enumerate(zip(rounds, running(rounds), strict=True)) for row in pair[: 1 + (at > 0)]]


def score_and_total(names, games):
    lines = [["Date", *(f"{name}{part}" for name in names for part in ("", " total"))]]
    for day, rounds in games:
        pairs = zip(rounds, running(rounds), strict=True)
        lines += [[day, *(each[name] for name in names for each in pair)] for pair in pairs]
    return lines


def total_row(rounds):
    return [["Total", *totals_of(rounds).values()]]


# Each with how many games a night may have.
LAYOUTS = {
    "a row a round": (1, wide),
    "numbered rounds": (3, lambda *sheet: wide(*sheet, numbered=True)),
    "a row a score": (3, long),
    "a block a game": (3, blocks),
    "a row a player": (3, across),
    "a score and a total": (1, score_and_total),
    "totals under each game": (3, lambda *sheet: wide(*sheet, after=total_row)),
    "an empty row after each game": (3, lambda *sheet: wide(*sheet, after=lambda rounds: [[]])),
    "games one after another": (3, wide),
    "a subtotal under each round": (1, lambda *sheet: wide(*sheet, rows=with_subtotals)),
    "running totals": (3, lambda *sheet: wide(*sheet, rows=running)),
    "running totals in blocks": (3, lambda *sheet: blocks(*sheet, rows=running)),
    "running totals across": (3, lambda *sheet: across(*sheet, rows=running)),
    "a row a game": (3, lambda *sheet: wide(*sheet, rows=lambda rounds: [totals_of(rounds)])),
}
PLAIN = list(LAYOUTS)[:7]


def made_up(layout, seed):
    """Returns a file, and the date and rounds of each game in it."""
    rng, (most, write) = Random(f"{layout} {seed}"), LAYOUTS[layout]
    names, key, games = rng.sample(NAMES, rng.randint(2, 6)), rng.choice(list(GAMES)), []
    for night in range(rng.choice((1, 1, 2, 6))):
        day, count = date(2023, 1, 14) + timedelta(7 * night), rng.randint(1, most)
        may_stop = count == 1 and layout != "a row a game"
        games += [(day, one_game(rng, names, key, may_stop and rng.random() < 0.3)) for _ in range(count)]
    form = rng.choice(("%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%d %B %Y", "%b %d %Y"))
    lines = [[f"Family {GAMES[key].title}"], *write(names, [(day.strftime(form), rounds) for day, rounds in games])]
    text = "\n".join(map(rng.choice(",;\t").join, ([str(cell) for cell in line] for line in lines)))
    file = workbook(Scores=lines) if rng.random() < 0.1 else text.encode(rng.choice(("utf-8", "cp1252", "utf-16")))
    return file, [(day, [totals_of(rounds)] if layout == "a row a game" else rounds) for day, rounds in games]


def questions_on_the_way(book, path, truth, answers):
    """Returns the fewest questions whose answers lead to the truth, or None if no answers do."""
    found = import_file(book, path, choices := ImportChoices(answers), add=False)
    if not (question := choices.question):
        return 0 if [(e.game.day, [played.scores for played in e.game.rounds]) for e in found.games] == truth else None
    answered = (questions_on_the_way(book, path, truth, answers | {question.key: each}) for each in question.options)
    return next((1 + count for count in answered if count is not None), None)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_is_read_rightly_or_a_question_offers_the_right_reading(book, tmp_path, layout):
    asked = {}
    for seed in range(SHEETS):
        file, truth = made_up(layout, seed)
        (tmp_path / "sheet").write_bytes(file)
        asked[seed] = questions_on_the_way(book, tmp_path / "sheet", truth, {})
    assert [seed for seed, count in asked.items() if count is None] == []
    assert [seed for seed, count in asked.items() if count and layout in PLAIN] == []
