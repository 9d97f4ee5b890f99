import pytest

from referee.rules.house import HouseRules
from referee.rules.scoring import PlayerCounts, arithmetic, score, winners


@pytest.mark.parametrize(("center", "left", "points"), [(15, 10, -5), (23, 7, 9)])
def test_center_less_twice_the_cards_left(center, left, points):
    assert score(PlayerCounts(center, left), HouseRules()) == points


@pytest.mark.parametrize(("bonus", "points"), [(0, 12), (10, 22), (25, 37)])
def test_the_caller_need_not_win_the_round(bonus, points):
    rules = HouseRules(caller_bonus=bonus)
    assert (score(PlayerCounts(12, called=True), rules), score(PlayerCounts(20, 1), rules)) == (points, 18)


def test_unknown_cards_left_are_not_zero():
    assert score(PlayerCounts(12), HouseRules()) is None
    assert arithmetic(PlayerCounts(12), HouseRules()) == "12 in the center, ? left = ?"


def test_the_arithmetic_names_every_term():
    assert arithmetic(PlayerCounts(17, 4), HouseRules()) == "17 in the center, 4 left = 9"
    rules = HouseRules(center_points=2, left_penalty=1, king_bonus=3, foul_penalty=5, false_call_penalty=20)
    each = PlayerCounts(10, 4, kings=2, fouls=1, false_calls=1)
    assert arithmetic(each, rules) == "10 in the center, 4 left, 2 finished piles +6, foul −5, false call −20 = −3"


@pytest.mark.parametrize(
    ("totals", "rules", "won"),
    [
        ((101, 121), {}, ["South"]),
        ((100, 99), {}, ["North"]),
        ((99, 99), {}, []),
        ((105, 105), {}, []),
        ((105, 105), {"tie": "shared"}, ["North", "South"]),
        ((60, 10), {"target": 50}, ["North"]),
        ((-4, -9), {"ends": "rounds", "rounds": 3}, ["North"]),
        ((150, 0), {"ends": "rounds", "rounds": 4}, []),
        ((150, 0), {"ends": "each_round"}, []),
    ],
)
def test_who_has_won_after_three_rounds(totals, rules, won):
    assert winners(dict(zip(("North", "South"), totals, strict=True)), 3, HouseRules(**rules)) == won
