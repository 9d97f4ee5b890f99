"""What was played on the foundations, told as sightings."""

import pytest

from referee.vision.sightings import Pose, Sighting
from tests.tracking.story import Story, table_of


def test_a_legal_pile_is_followed_with_its_owners_and_times(story):
    times = []
    for card, player in (("AS", "North"), ("2S", "West"), ("3S", "East")):
        story.lay(card, 0, player)
        times.append(story.t - 0.6)
    report = story.report()
    assert [(play.card, play.player, play.verdict) for play in report.plays] == [
        ("AS", "North", "legal"),
        ("2S", "West", "legal"),
        ("3S", "East", "legal"),
    ]
    assert [play.t for play in report.plays] == pytest.approx(times)
    assert min(play.chance for play in report.plays) > 0.99
    assert (report.phase, report.piles[0].x, report.piles[0].y) == ("playing", *[pytest.approx(0.5, abs=0.01)] * 2)


@pytest.mark.parametrize(
    ("card", "reason"), [("3H", "wrong suit"), ("7S", "wrong rank"), ("AS", "wrong rank"), ("AH", "wrong suit")]
)
def test_a_foul_is_flagged_at_once_and_stays_one_when_it_is_taken_back(story, card, reason):
    story.build("AS 2S", 0)
    story.lay(card, 0, "East")
    foul = story.report().plays[-1]
    assert (foul.verdict, foul.player, foul.withdrawn, reason in foul.reason) == ("illegal", "East", False, True)
    story.lift(0)
    story.lay("3S", 0)
    assert story.plays() == ["AS legal", "2S legal", f"{card} illegal withdrawn", "3S legal"]
    assert story.report().plays[2].id == foul.id


def test_a_pile_must_begin_with_an_ace(story):
    story.build("AS 2S", 0)
    story.lay("9D", 3)
    story.lift(3)
    assert story.plays()[2:] == ["9D illegal withdrawn"]


def test_a_lone_ace_that_is_taken_back_is_no_foundation(story):
    story.lay("AH", 3)
    story.lift(3)
    assert story.report().phase == "waiting"
    story.build("AS 2S", 0)
    story.lay("AD", 3)
    story.lift(3)
    story.lay("3S", 0)
    assert story.plays() == ["AS legal", "2S legal", "AD legal withdrawn", "3S legal"]


def test_a_foul_that_is_covered_at_once_stays_buried(story):
    story.build("AS 2S", 0)
    story.lay("KH", 0)
    story.lay("3S", 0, hidden_s=0.1)
    story.lay("4S", 0)
    assert story.cards() == ["AS 2S KH 3S 4S"]
    assert story.plays()[2] == "KH illegal"


def test_a_skipped_rank_with_no_time_for_the_card_between_is_a_foul(story):
    story.build("AS 2S", 0)
    story.lay("4S", 0, hidden_s=0.1)
    story.lay("5S", 0)
    assert story.plays() == ["AS legal", "2S legal", "4S illegal", "5S legal"]


def test_a_card_that_had_time_to_go_down_unseen_is_no_foul(story):
    story.build("AS 2S", 0)
    story.lay_unseen("3S", 0)
    story.lay("4S", 0, hidden_s=1.0)
    assert story.plays() == ["AS legal", "2S legal", "3S unseen", "4S legal"]
    assert 0.5 < story.report().plays[2].chance < 1


def test_an_unseen_card_is_revised_away_when_the_old_top_shows_again(story):
    story.build("AS 2S", 0)
    story.lay("4S", 0, hidden_s=2.0)
    story.lift(0)
    assert story.plays() == ["AS legal", "2S legal", "4S illegal withdrawn"]


def test_a_pile_whose_ace_was_never_seen_is_a_foundation(story):
    story.build("AH 2H", 3)
    story.lay_unseen("AS", 0)
    story.lay("2S", 0, hidden_s=1.0)
    story.lay("3S", 0)
    assert story.plays()[2:] == ["AS unseen", "2S legal", "3S legal"]


@pytest.mark.parametrize("card", ["3S", "9H"])
def test_a_card_that_is_only_held_over_a_pile_is_no_play(story, card):
    story.build("AS 2S", 0)
    story.hold(card, 0, "East")
    story.wait(3)
    story.lay("3S", 0, "West")
    assert story.plays() == ["AS legal", "2S legal", "3S legal"]
    assert story.report().plays[-1].player == "West"


def test_a_legal_card_that_is_taken_back_is_withdrawn(story):
    story.build("AS 2S 3S", 0)
    story.lift(0)
    assert (story.plays()[-1], story.cards()) == ("3S legal withdrawn", ["AS 2S"])


@pytest.mark.parametrize("dragged", [0.0, 0.12])
def test_a_card_is_seen_to_be_taken_back_from_one_that_had_been_nudged(story, dragged):
    story.build("AS 2S", 0)
    story.slide(0, 0.3)
    story.lay("3S", 0.3)
    _, pose = story.piles[0.3][-2]
    story.piles[0.3][-2] = "2S", Pose(pose.place + dragged, pose.angle)
    story.lift(0.3)
    assert (story.plays()[-1], story.cards()) == ("3S legal withdrawn", ["AS 2S"])


def test_the_rule_settles_a_doubtful_reading(story):
    story.build("AS 2S", 0)
    story.lay("3S", 0, read={"3C": 0.6, "3S": 0.4})
    assert story.cards() == ["AS 2S 3S"]
    assert "illegal" not in {play.verdict for play in story.report().plays}


def test_an_ornate_ace_of_clubs_is_known_by_what_is_built_on_it(story):
    story.lay("AC", 0, read={"AS": 1.0})
    story.build("2C 3C", 0)
    assert story.plays() == ["AC legal", "2C legal", "3C legal"]


def test_a_joker_stands_for_the_next_card_where_the_house_plays_them():
    for jokers, verdict in ((True, "legal"), (False, "unsure")):
        story = Story(table_of(jokers=jokers))
        story.build("AS 2S joker 4S", 0)
        joker = story.report().plays[2]
        assert (story.cards(), joker.joker, joker.verdict) == (["AS 2S 3S 4S"], True, verdict)


def test_touching_piles_are_kept_apart(story):
    for rank in "A234":
        story.lay(f"{rank}S", 0)
        story.lay(f"{rank}H", 1.4)
    assert story.cards() == ["AS 2S 3S 4S", "AH 2H 3H 4H"]


def test_a_slid_pile_is_the_same_pile_even_beside_one_with_the_same_top(story):
    story.build("AS 2S", 0)
    story.build("AS 2S", -2)
    story.slide(0, 1.8j)
    story.lay("3S", 1.8j)
    story.lay("AH", 0)
    assert story.cards() == ["AS 2S 3S", "AS 2S", "AH"]
    assert story.report().phase == "playing"


def test_a_pile_that_is_pushed_along_in_plain_view_is_not_counted_twice(story):
    story.build("AS 2S", 0)
    story.push(0, 1.9)
    story.lay("3S", 1.9)
    assert story.cards() == ["AS 2S 3S"]


def test_a_pile_that_is_pushed_by_the_hand_that_lays_a_card_is_not_counted_twice(story):
    story.build("AS 2S 3S", 0)
    story.hide(0)
    story.see(Sighting("face", Pose(0j, 0.0), {"4S": 1.0}, 0.1))
    story.see(Sighting("hidden", Pose(0j, 0.0)))
    story.see(Sighting("face", Pose(1.2 + 0j, 0.0), {"4S": 1.0}, 1.0))
    story.see(Sighting("bare", Pose(0j, 0.0), still_since=story.t))
    story.wait(0.6)
    story.lay("5S", 0, pose=Pose(1.2 + 0j, 0.0))
    assert story.cards() == ["AS 2S 3S 4S 5S"]


def test_glimpses_under_fingers_do_not_outvote_a_clear_reading(story):
    story.build("AD 2D", 0)
    story.hide(0)
    for chances, clear in [({"3C": 0.55, "3D": 0.45}, 0.01)] * 4 + [({"3C": 1.0}, 1.0)]:
        story.see(Sighting("face", Pose(0.3 + 0j, 0.0), chances, clear))
    story.wait(0.6)
    assert story.record().tracker.piles[0].tracks[-1].chances["3C"] > 0.95


def test_a_card_that_lands_beside_its_pile_and_is_put_straight_begins_no_pile(story):
    story.lay("AS", 0, pose=Pose(0j, 0.0))
    story.lay("2S", 0, pose=Pose(0.8 + 0j, 0.0))
    story.see(Sighting("face", Pose(0.2 + 0j, 0.0), {"2S": 1.0}, 1.0))
    story.wait(0.6)
    story.lay("3S", 0, pose=Pose(0.5 + 0j, 0.0))
    assert story.cards() == ["AS 2S 3S"]


def test_a_top_card_that_is_pushed_almost_off_its_pile_begins_no_pile(story):
    story.lay("AS", 0, pose=Pose(0j, 0.0))
    story.lay("2S", 0, pose=Pose(0j, 0.0))
    story.see(Sighting("face", Pose(0.85 + 0j, 0.0), {"2S": 1.0}, 1.0))
    story.wait(0.6)
    story.lay("3S", 0, pose=Pose(0.85 + 0j, 0.0))
    story.see(Sighting("face", Pose(0.1 + 0j, 0.0), {"3S": 1.0}, 1.0))
    story.wait(0.6)
    story.lay("4S", 0, pose=Pose(0j, 0.0))
    assert story.cards() == ["AS 2S 3S 4S"]


def test_a_doubtful_skip_leaves_a_chance_that_the_card_beneath_was_laid_unseen(story):
    story.build("AS 2S", 0)
    story.lay("4S", 0, hidden_s=0.5)
    [pile], skip = story.report().piles, story.report().plays[-1]
    assert skip.verdict == "unsure" and pile.unseen[1] == pytest.approx(1 - skip.chance, abs=0.01)


@pytest.mark.parametrize("is_seen_to_go", [True, False])
def test_a_pile_that_is_finished_unseen_still_counts_and_frees_its_place(is_seen_to_go):
    story = Story(table_of(game="ligretto"))
    story.build("1G 2G", 3)
    story.build(" ".join(f"{rank}R" for rank in range(1, 10)), 0)
    story.lay_unseen("10R", 0)
    if is_seen_to_go:
        story.remove(0)
    story.lay("1B", 0, hidden_s=2.0)
    story.build("2B 3B", 0)
    assert [len(cards.split()) for cards in story.cards()] == [2, 10, 3]
    assert story.plays()[11] == "10R unseen"


def test_the_second_of_two_copies_loses_the_race(story):
    story.lay("AS", 0)
    story.lay("2S", 0, "North", rest_s=0.2)
    story.hold("2S", 0, "South", seconds=0.3)
    won, lost = story.report().plays[1:]
    assert (won.player, won.verdict, won.withdrawn) == ("North", "legal", False)
    assert (lost.player, lost.verdict, lost.withdrawn) == ("South", "race", True)
    assert lost.t - won.t == pytest.approx(0.5, abs=0.01)


def test_a_deck_holds_each_card_once(story):
    for at, player in ((0, "North"), (2, "East"), (4, "South"), (-2, None)):
        story.lay("AS", at, player)
    assert [play.player for play in story.report().plays] == ["North", "East", "South", "West"]


def test_an_owner_that_nobody_saw_is_not_guessed(story):
    story.lay("AS", 0)
    [play] = story.report().plays
    assert (play.player, play.owners) == (None, dict.fromkeys(story.table.names, 0.25))


def test_cards_outside_the_center_are_no_plays(story):
    story.build("AS 2S", 0)
    story.build("AH 9D", 10j)
    assert story.cards() == ["AS 2S"]
