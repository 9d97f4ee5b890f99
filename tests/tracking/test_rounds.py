"""When a round begins and ends, what the camera missed, and the log that all of it is decoded from."""

import random

import pytest

from referee.rules.cards import FRENCH
from referee.rules.table import EVERYWHERE
from referee.tracking.journal import Journal
from referee.tracking.log import FILE_NAME, Began
from referee.tracking.record import Record
from referee.tracking.rounds import RoundDecoder
from referee.vision.sightings import Pose, Sighting
from tests.tracking.story import Story, table_of

PLACES = (0, 2, -2)


@pytest.fixture
def played(story):
    for at, suit in zip(PLACES, "SHD", strict=True):
        story.build(f"A{suit} 2{suit} 3{suit}", at, "North")
    return story


def test_the_end_is_found_by_looking_back_and_gathering_is_no_foul(played):
    last_play = played.report().plays[-1].t
    played.wait(3)
    played.remove(0)
    played.lay("3S", 2)
    played.sweep(2, -2)
    report = played.report()
    assert (report.phase, report.ended) == ("counting", pytest.approx(last_play + 0.5))
    assert played.cards() == ["AS 2S 3S", "AH 2H 3H", "AD 2D 3D"]
    assert "illegal" not in {play.verdict for play in report.plays}


def test_piles_that_come_back_into_view_were_not_swept(played):
    for at in PLACES:
        played.hide(at)
    played.wait(9)
    assert played.report().phase == "counting"
    for at, suit in zip(PLACES, "SHD", strict=True):
        played.lay(f"4{suit}", at)
    assert played.report().phase == "playing"


@pytest.mark.parametrize(("hidden_s", "phase"), [(1.5, "playing"), (4, "counting")])
def test_a_recording_that_stops_soon_after_the_piles_are_turned_over_has_ended(played, hidden_s, phase):
    for at in PLACES:
        played.hide(at)
    played.wait(hidden_s)
    assert played.report().phase == "playing"
    assert RoundDecoder(played.record(), played.table).report(is_last=True).phase == phase


def test_plays_after_the_call_are_late_until_it_is_moved_or_false(played):
    played.call()
    played.lay("4S", 0)
    assert [play.card for play in played.report().plays if play.late] == ["4S"]
    played.call(played.t)
    assert (played.report().phase, played.cards()[0]) == ("counting", "AS 2S 3S 4S")
    played.resume()
    assert played.report().phase == "playing"


def test_building_on_the_cleared_table_begins_the_next_round_with_all_its_plays(played, tmp_path):
    played.sweep(*PLACES)
    played.lay("9C", 1)
    played.lift(1)
    began = played.t
    played.build("AC 2C", 0)
    journal = Journal(None, Began(0.0))
    for entry in played.entries:
        journal.add(entry)
    decoder = RoundDecoder(journal.record, played.table)
    report = decoder.report()
    assert (len(report.plays), report.followed) == (9, pytest.approx(began + 0.3))
    journal.successor(tmp_path, began, decoder.swept_s + 1)
    following = RoundDecoder(Journal(tmp_path, Began(0.0)).record, played.table).report()
    assert [(play.card, round(play.t, 1)) for play in following.plays] == [("AC", 0.3), ("2C", 1.2)]


def test_a_pile_that_nobody_cleared_is_not_in_the_next_round(played):
    after_s = played.t
    played.hold("9C", 0)
    played.build("AC 2C", 2j)
    assert [pile.cards for pile in played.report(after_s).piles] == [("AC", "2C")]


def test_with_no_center_drawn_a_dealt_row_is_no_foundation():
    story = Story(table_of(center=EVERYWHERE))
    for number, card in enumerate(["9D", "AH", "5C", "KS"]):
        story.lay(card, 8j + 1.2 * number, pose=Pose(8j + 1.2 * number, 0))
    assert story.report().phase == "waiting"
    story.build("AS 2S", 0)
    story.lay("7H", 8j + 6, pose=Pose(8j + 6, 0))
    assert story.plays() == ["AS legal", "2S legal"]


def test_cards_played_while_the_camera_was_blind_are_unseen_and_the_time_is_reported(played):
    start = played.t
    played.go_blind(10)
    played.lay("6S", 0)
    assert played.plays()[-3:] == ["4S unseen", "5S unseen", "6S legal"]
    report = played.report()
    assert report.blind == ((start, pytest.approx(start + 10, abs=0.2)),)
    assert report.piles[1].unseen[0] < 0.9


def test_a_round_that_is_joined_late_is_picked_up_but_not_as_watched(story):
    story.lying("4S", 0)
    story.wait(1)
    story.lay("5S", 0)
    assert story.cards() == ["AS 2S 3S 4S 5S"]
    assert story.report().blind


def test_a_log_that_was_cut_short_is_read_as_far_as_it_goes_and_carried_on(played, tmp_path):
    journal = Journal(tmp_path, Began(0.0))
    for entry in played.entries:
        journal.add(entry)
    with (tmp_path / FILE_NAME).open("ab") as file:
        file.write(b'{"t": 99, "sigh')
    before, told = RoundDecoder(journal.record, played.table).report(), len(played.entries)
    journal = Journal(tmp_path, Began(0.0))
    assert RoundDecoder(journal.record, played.table).report() == before
    played.lay("4S", 0)
    for entry in played.entries[told:]:
        journal.add(entry)
    plays = RoundDecoder(Journal(tmp_path, Began(0.0)).record, played.table).report().plays
    assert (plays[:-1], plays[-1].card) == (before.plays, "4S")


@pytest.mark.parametrize("seed", range(8))
def test_a_legal_round_never_shows_a_foul_and_decodes_the_same_in_steps_as_at_once(story, seed):
    rng, heights = random.Random(seed), dict.fromkeys((-3, -1, 1, 3), 0)
    for _ in range(30):
        at, suit = rng.choice(list(zip(heights, "CDHS", strict=True)))
        card, luck = FRENCH.ranks[heights[at] % 13] + suit, rng.random()
        if luck < 0.2 and heights[at]:
            story.hold(rng.choice(FRENCH.cards), at)
        elif heights[at] < 13:
            read = {rng.choice(FRENCH.cards): 0.5, card: 0.4} if luck < 0.4 else None
            story.lay(card, at, rng.choice(story.table.names), read=read, rest_s=rng.choice([0.2, 0.6]))
            heights[at] += 1
    record = Record()
    decoder = RoundDecoder(record, story.table)
    for number, entry in enumerate(story.entries):
        record.add(entry)
        if number % 4 == 0:
            assert "illegal" not in {play.verdict for play in decoder.report().plays}
    assert decoder.report() == story.report()
    assert sorted(len(pile.cards) for pile in story.report().piles) == sorted(filter(None, heights.values()))


@pytest.mark.parametrize("seed", range(8))
def test_nonsense_gives_a_report_whose_plays_have_ids_of_their_own(seed):
    rng = random.Random(seed)
    story = Story(table_of(center=EVERYWHERE, jokers=bool(seed % 2)))
    for _ in range(150):
        kind = rng.choice(["face"] * 6 + ["back", "hidden", "bare"])
        name = rng.choice(["AS", "2S", "3S", "KS", "AH", "2H", "joker"])
        pose = Pose(complex(rng.randrange(4), 9 * rng.randrange(2)), rng.choice([0, 0.4]))
        story.see(
            Sighting(
                kind, pose, {name: rng.choice([0.5, 1.0])} if kind == "face" else {}, rng.random() ** 0.1, 1, story.t
            )
        )
        story.wait(rng.choice([0, 0.5]))
    ids = [play.id for play in story.report().plays]
    assert len(ids) == len(set(ids))
    assert {card for card, _ in story.moves()} <= {"AS", "2S", "3S", "KS", "AH", "2H", "joker"}
