"""Each way of ending a round, as owners' initials, through the one distribution."""

from dataclasses import replace

import pytest

from referee.scoring.corrections import corrected
from referee.scoring.evidence import Evidence
from referee.scoring.outcome import Question, outcome_of
from referee.tracking.report import OwnPile
from tests.scoring.rounds import AT_SEAT, LEFT, PILES, TRUTH, rows, showing, spread, table_of, watched, with_play

FANS = rows(LEFT, t=90.0)
MISTAKEN = ("NNWESWENNSWEN", "WSSNEENW", "NWESSEWNNE", *PILES[3:])  # two owners are wrong
TURNED = [spread(pile) for pile in PILES]


def values(numbers):
    return {name: each.value for name, each in numbers.items()}


def unsure(numbers):
    return {name for name, each in numbers.items() if not each.sure}


def settles(evidence, center=TRUTH, left=LEFT):
    outcome = outcome_of(evidence)
    assert (values(outcome.center), values(outcome.left)) == (center, left)
    assert (outcome.questions, outcome.sure) == ((), True)
    return outcome


def photos(*pictures, **rules):
    spreads = [spread(owners, photo=str(number)) for number, picture in enumerate(pictures) for owners in picture]
    return Evidence(table_of(**rules), spreads=spreads, center_only=True)


# The ways to finish


@pytest.mark.parametrize(
    "spreads",
    [
        rows(TRUTH),
        [*rows({name: count - 7 for name, count in TRUTH.items()}), *rows(dict.fromkeys(TRUTH, 7), t=111.0)],
        TURNED,
        [spread(pile[::-1]) for pile in PILES],
        [spread("".join(PILES[:3])), spread("".join(PILES[3:]))],
        [*TURNED[:3], spread("".join(PILES[3:]))],
        [*TURNED, *rows(TRUTH)],
        [*TURNED[:2], *rows(TRUTH)],
        [*TURNED[:2], *rows({name: "".join(PILES[2:]).count(name[0]) for name in TRUTH})],
        [*TURNED[:3], *(spread(pile, photo="1") for pile in PILES[3:])],
        [*TURNED, *(spread(pile, photo="1") for pile in PILES)],
    ],
    ids=[
        "rows",
        "two rows each",
        "piles",
        "dealt out",
        "gathered",
        "some gathered",
        "then sorted",
        "half way",
        "the rest sorted",
        "photo",
        "twice",
    ],
)
def test_the_backs_put_watching_right_however_they_are_laid_out(spreads):
    stocks = rows(dict.fromkeys(TRUTH, 1), t=85.0)
    outcome = settles(showing(watched(*MISTAKEN), *stocks, *FANS, *spreads))
    assert (outcome.caller, outcome.watching_right) == ("North", False)
    assert [each.role for each in outcome.spreads[:7]] == ["other"] * 4 + ["left"] * 3


def test_a_short_row_of_center_cards_is_told_from_the_nerts_pile_beside_it():
    piles, left = ("NSNSNSNSE", "SNSNSNEWW", "NSNSNSEWE"), {"North": 0, "East": 7, "South": 2, "West": 9}
    center = {"North": 10, "East": 4, "South": 10, "West": 3}
    settles(showing(watched(*piles, left=left), *rows(left, t=90.0), *rows(center)), center, left)


def test_a_count_that_is_under_way_leaves_the_others_unsure():
    outcome = outcome_of(showing(watched(*PILES), *FANS, *rows(TRUTH | {"East": 7, "West": 0})))
    assert unsure(outcome.center) == {"East", "West"}
    assert abs(outcome.center["East"].value - TRUTH["East"]) <= 1
    assert not outcome_of(showing(watched(*MISTAKEN), *FANS, *TURNED[:4])).sure


def test_lone_aces_are_counted_where_they_lie():
    piles = (*PILES[:3], "W", "E", "N", "N")
    turned = [spread(pile, at=(0.32 + 0.05 * number, 0.35)) for number, pile in enumerate(piles)]
    center = {name: "".join(piles).count(name[0]) for name in TRUTH}
    assert [each.pile for each in settles(showing(watched(*piles), *turned, *FANS), center).spreads[:7]] == [*range(7)]


def test_a_back_under_a_card_that_seemed_to_skip_a_rank_is_the_card_between():
    evidence = watched("SNWSWENNSWEN", *PILES[1:])
    piles = (replace(evidence.report.piles[0], unseen=(0.7, 0.3)), *evidence.report.piles[1:])
    assert outcome_of(showing(evidence, *TURNED, *FANS)).center["East"].chance < 0.99
    settles(showing(evidence, *TURNED, *FANS, report=replace(evidence.report, piles=piles)))


def test_a_lone_back_beside_its_player_is_sooner_their_stock_than_their_nerts_pile():
    evidence = watched(*PILES, left=LEFT | {"South": 2})
    players = tuple(player.model_copy(update={"seat": (0.5, 1.0)}) for player in evidence.table.players)
    report = replace(evidence.report, own_piles=(OwnPile("South", "nerts", 0.5, 0.75, None),))
    evidence = replace(evidence, table=evidence.table.model_copy(update={"players": players}), report=report)
    on_the_table, in_the_hand = (
        outcome_of(showing(evidence, spread("S", (0.5, y)))).left["South"] for y in (0.8, 0.97)
    )
    assert in_the_hand.value == 2 and in_the_hand.chance > on_the_table.chance


def test_piles_that_were_gathered_are_not_counted_again_from_a_photo():
    piles = ("SNWESWE", "WSSN", "NWE", "N", "EESN", "W")
    outcome = outcome_of(
        showing(watched(*piles), spread("".join(piles[:2])), *(spread(p, photo="1") for p in piles[:2]))
    )
    assert (set(values(outcome.center).values()), outcome.center_sure) == ({5}, False)


def test_a_finished_pile_that_lies_face_down_is_not_a_card():
    assert settles(showing(watched(*PILES), spread("S", at=(0.32, 0.35)), *FANS, *TURNED)).backs == TRUTH


# Witnesses together


def test_witnesses_that_agree_are_sure_although_neither_is_alone():
    doubtful = [spread("E" * 5, AT_SEAT, or_else={"E" * 6: 0.02, "E" * 4: 0.02}), *FANS[1:]]
    assert "East" in unsure(outcome_of(Evidence(table_of(), spreads=doubtful)).left)
    assert "East" in unsure(outcome_of(watched(*PILES)).left)
    settles(showing(watched(*PILES), *doubtful, *rows(TRUTH)))


def test_the_plays_say_whose_a_hidden_back_is():
    short = spread("WSNEENW", or_else={"WSNEEENW": 0.1, "WSSNEENW": 0.05, "WSNNEENW": 0.1})
    settles(showing(watched(*PILES, right=0.999), *FANS, TURNED[0], short, *TURNED[2:], history=[True]))


@pytest.mark.parametrize("spreads", [TURNED, rows(TRUTH)], ids=["piles", "rows"])
def test_backs_that_are_one_short_prove_a_skipped_rank(spreads):
    imagined = watched(PILES[0], "WSSENEENW", *PILES[2:])
    imagined = with_play(imagined, 16, {"verdict": "unseen", "chance": 0.6, "player": None, "owners": {}})
    assert settles(showing(imagined, *FANS, *spreads)).skipped == (16,)


def test_the_backs_name_each_play():
    outcome = outcome_of(showing(watched(*MISTAKEN), *TURNED))
    assert (outcome.owners[0], outcome.spreads[2].pile) == ("South", 2)


@pytest.mark.parametrize("taken_out", [False, True])
def test_a_late_card_scores_nothing_whether_or_not_it_is_among_the_backs(taken_out):
    late = with_play(watched(*PILES), 20, counts=0)
    turned = [TURNED[0], spread(PILES[1][:-1]) if taken_out else TURNED[1], *TURNED[2:]]
    settles(showing(late, *FANS, *turned), TRUTH | {"West": TRUTH["West"] - 1})


def test_a_card_that_is_given_scores_against_its_back():
    moved = TRUTH | {"South": TRUTH["South"] - 1, "East": TRUTH["East"] + 1}
    settles(showing(with_play(watched(*PILES), 0, given_to="East"), *FANS, *TURNED), moved)


# Questions


def test_one_question_settles_two_players_who_share_a_doubtful_card():
    either = {"owners": {"South": 0.55, "East": 0.45}}
    evidence = replace(with_play(watched(*PILES, right=0.9999), 0, either), history=[True] * 4)
    outcome = outcome_of(evidence)
    (question,) = outcome.questions
    assert unsure(outcome.center) == {"South", "East"}
    assert (question.about, question.options[0]) == ("center", TRUTH[question.player])
    settles(replace(evidence, typed={(question.player, "center"): TRUTH[question.player]}))


def test_a_doubtful_nerts_pile_is_asked_about_with_its_likely_answers():
    doubtful = spread("E" * 6, AT_SEAT, or_else={"E" * 5: 0.02})
    outcome = outcome_of(showing(watched(*PILES), doubtful, *FANS[1:], *rows(TRUTH)))
    assert outcome.questions == (Question("East", "left", (6, 5)),)


def test_a_slip_is_asked_about_once():
    typed = showing(watched(*PILES), *FANS, *rows(TRUTH), typed={("West", "center"): 5})
    outcome = outcome_of(typed)
    assert (outcome.center["West"].value, outcome.questions) == (5, (Question("West", "center", (TRUTH["West"], 5)),))
    settles(replace(typed, confirmed={("West", "center")}), TRUTH | {"West": 5})


def test_with_no_evidence_every_number_must_be_typed():
    outcome = outcome_of(Evidence(table_of()))
    assert {*values(outcome.center).values(), *values(outcome.left).values(), outcome.caller} == {None}
    assert [question.options for question in outcome.questions] == [()] * 8
    typed = {(name, about): each[name] for about, each in (("center", TRUTH), ("left", LEFT)) for name in TRUTH}
    assert settles(Evidence(table_of(), typed=typed)).caller == "North"


# Trust


@pytest.mark.parametrize("piles", [PILES, ("N",)], ids=["whole", "one card"])
@pytest.mark.parametrize(
    ("history", "sure"),
    [((), False), ((True,), False), ((True, True), True), ((True, True, False), False), ((False, True, True), True)],
)
def test_watching_alone_is_sure_only_after_two_right_rounds_running(piles, history, sure):
    outcome = outcome_of(replace(watched(*piles, right=0.9999), history=history))
    assert (outcome.needs_no_count, len(unsure(outcome.center))) == (sure, 0 if sure else 4)


def test_a_pile_that_was_seen_to_empty_has_none_left_when_the_others_are_swiped():
    assert settles(showing(watched(*PILES), *FANS, *rows(TRUTH))).watching_right


def test_no_blind_time_counts_as_watched():
    evidence = replace(watched(*PILES, right=0.9999), history=[True] * 4)
    for blind in ((20.2, 20.8), (59.5, 90.0)):
        outcome = outcome_of(replace(evidence, report=replace(evidence.report, blind=(blind,))))
        assert unsure(outcome.center) == set(TRUTH) <= unsure(outcome.left) | {"North"}
    died = replace(watched(PILES[1]), report=replace(evidence.report, blind=((9.0, 80.0),)))
    assert values(outcome_of(showing(died, *rows(TRUTH))).center) == TRUTH
    assert outcome_of(replace(died, typed={("West", "center"): 20})).center["West"].sure


def test_nothing_is_sure_while_play_goes_on():
    outcome = outcome_of(replace(watched(*PILES, right=0.9999), history=[True] * 4, over=False))
    assert (values(outcome.center), unsure(outcome.center), outcome.questions) == (TRUTH, set(TRUTH), ())


# Photos alone


@pytest.mark.parametrize("pictures", [(PILES[:3], PILES[3:]), ([name[0] * count for name, count in TRUTH.items()],)])
def test_clear_photos_of_a_whole_round_are_sure(pictures):
    outcome = outcome_of(photos(*pictures))
    assert (values(outcome.center), outcome.center_sure, outcome.notes) == (TRUTH, True, ())


@pytest.mark.parametrize(
    "pictures",
    [(["NE"],), (list("NESW"),), (["N" * 20, "E" * 18, "S" * 22],), (PILES, PILES[:2]), (["NWE", "SN"],) * 2],
    ids=["two backs", "stacks", "a row missing", "retaken", "short ones retaken"],
)
def test_photos_that_may_not_show_each_card_once_are_unsure_and_say_why(pictures):
    outcome = outcome_of(photos(*pictures))
    assert (outcome.center_sure, bool(outcome.notes)) == (False, True)


def test_a_retaken_photo_is_not_counted_twice_unless_a_person_says_that_it_differs():
    assert values(outcome_of(photos(PILES, PILES[:2])).center) == TRUTH
    assert outcome_of(replace(photos(PILES, PILES[:2]), different={("1", "0")})).backs.total() == 59 + 21


def test_a_clear_photo_settles_a_row_that_the_camera_could_not():
    west = "W" * TRUTH["West"]
    others = rows({name: count for name, count in TRUTH.items() if name != "West"})
    seen = showing(watched(*PILES), *FANS, *others, spread(west[1:], AT_SEAT, or_else={west: 0.05}))
    assert unsure(outcome_of(seen).center) == {"West"}
    settles(showing(seen, spread(west, photo="1")))


def test_a_confirmed_correction_settles_a_stack():
    stack = spread("W", photo="0", stack=True)
    others = photos([name[0] * count for name, count in TRUTH.items() if name != "West"])
    assert "stack" in outcome_of(showing(others, stack)).spreads[-1].doubt
    outcome = outcome_of(showing(others, corrected(stack, "stack", TRUTH["West"])))
    assert (values(outcome.center), outcome.center_sure) == (TRUTH, True)


def test_the_bonus_for_a_king_is_sure_only_when_its_back_is_read():
    assert values(outcome_of(photos(PILES, king_bonus=5)).kings) == {"North": 1, "East": 0, "South": 0, "West": 0}
    assert outcome_of(showing(watched(*PILES, king_bonus=5), *FANS, *TURNED)).sure
    sorted_out = outcome_of(showing(watched(*PILES, right=0.8, king_bonus=5), *FANS, *rows(TRUTH)))
    assert Question("North", "kings", (1, 0)) in sorted_out.questions
