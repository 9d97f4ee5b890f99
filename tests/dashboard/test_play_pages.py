"""The pages of play say little, say it truly, and keep each thing where one looks for it."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from referee.game import events
from referee.server.colours import COLOUR_NAMES, with_deck_colours
from referee.server.remarks import remarks_on, still_needed
from tests.accessibility import PHONE, assert_accessible
from tests.browsing import all_sent, button, follow, pretend_camera, settle, type_into
from tests.game.builders import left_of, or_else, report_of, spread_of, table_of, tally_of, watched

ROUND = {"center": {"North": 3, "South": 1}, "left": {"South": 2}, "callers": ["North"]}
IN_DOUBT = watched(
    "NSNNSSNS",
    "SNNSNS",
    left=left_of(0.5, South=4) | left_of(North=0),
    tally=tally_of("N" * 7, "S" * 7, or_else(spread_of("S" * 4, 3), "S" * 5)),
)
# Each name is written across the page at least once, and wherever it shows, all of it does.
WHOLE_NAMES = """names => names.filter(name => {
    const shown = [...document.querySelectorAll("main :not(:has(*), .unseen)")]
        .filter(each => each.textContent === name && each.checkVisibility());
    return shown.length && shown.every(each => getComputedStyle(each).writingMode === "horizontal-tb"
        && each.scrollWidth <= each.clientWidth && each.scrollHeight <= each.clientHeight + 4);
})"""
INKS = {
    "red": (150, 20, 30),
    "blue": (20, 30, 110),
    "lime": (50, 130, 30),
    "violet": (90, 10, 130),
    "silver": (9, 9, 9),
}


def backs_of(inks, folder):
    """Draws backs with white borders and a white pattern, each in one ink."""
    for name, ink in inks.items():
        picture = np.full((140, 100, 3), 255, np.uint8)
        picture[10:-10:2, 10:-10] = ink
        Image.fromarray(picture).save(folder / f"{name}.png")
    return {name: folder / f"{name}.png" for name in inks}


def test_a_players_colour_is_their_decks(tmp_path):
    colours = with_deck_colours({name: index for index, name in enumerate(INKS)}, backs_of(INKS, tmp_path))
    assert [COLOUR_NAMES[colours[name]] for name in INKS] == list(INKS)


def test_no_two_players_share_a_colour_and_one_with_no_deck_keeps_theirs_if_it_is_free(tmp_path):
    backs = backs_of({"Ann": INKS["red"], "Bob": INKS["red"]}, tmp_path) | {"Eve": tmp_path / "lost.jpg"}
    colours = with_deck_colours({"Ann": 0, "Bob": 1, "Cy": COLOUR_NAMES.index("red"), "Di": 3, "Eve": 4}, backs)
    assert (len(set(colours.values())), colours["Di"], colours["Eve"]) == (5, 3, 4)
    assert COLOUR_NAMES.index("red") in (colours["Ann"], colours["Bob"])


@pytest.mark.parametrize(
    ("card", "phase", "penalty", "named", "loud"),
    [
        ("5H:S-", "playing", 0, None, False),
        ("5H:S-", "counting", 0, None, False),
        ("5H:S-", "playing", 1, "South", True),
        ("5H:S", "playing", 0, None, True),
        ("5H:S", "counting", 0, "South", True),
    ],
)
def test_a_foul_names_its_player_only_if_it_stays_or_costs_points(host, book, card, phase, penalty, named, loud):
    book.set_table(table_of(foul_penalty=penalty), "Host")
    book.observe(book.game.open_key, report_of(f"AS:N {card}", phase=phase))
    assert [(remark.player, remark.is_loud) for remark in remarks_on(book.sheet())] == [(named, loud)]
    assert ("· South ·" in host.get("/table").text) == bool(named)


def test_a_card_in_doubt_is_not_mentioned_until_play_has_ended(host, book):
    report = report_of("AS:N")
    for phase, titles in (("playing", []), ("counting", ["Not sure"])):
        book.observe(
            book.game.open_key, replace(report, phase=phase, plays=(replace(report.plays[0], verdict="unsure"),))
        )
        assert [remark.title for remark in remarks_on(book.sheet())] == titles


@pytest.mark.parametrize(("loser", "titles"), [("S", ["Race"]), ("N", [])])
def test_a_race_is_mentioned_only_between_two_players(host, book, loser, titles):
    book.observe(book.game.open_key, report_of(f"AS:S 2S:N 2S:{loser}-"))
    assert [remark.title for remark in remarks_on(book.sheet())] == titles


def test_scores_says_what_a_round_lacks_as_each_thing_arrives(host, book):
    book.observe(book.game.open_key, watched("NNS"))
    book.next_round(book.game.open_key, "Camera")
    for entered, lacking in (
        ({"left": {"North": 0}}, "cards left for South; a check of everyone’s count"),
        ({"center": {"North": 2, "South": 1}}, "cards left for South"),
    ):
        book.record(1, events.CountsEntered(**entered), "Host")
        assert f"still needs {lacking}." in host.get("/scores").text
    book.record(1, events.CountsEntered(left={"South": 2}), "Host")
    assert (still_needed(book.sheet(1)), 'id="unfinished"' in host.get("/scores").text) == ("", False)


def test_with_no_camera_no_page_of_play_mentions_one(host, guest):
    for _ in range(2):
        for client, page in ((host, "/"), (host, "/scores"), (host, "/rounds/1"), (guest, "/"), (guest, "/phone")):
            words = re.sub(r"<[^>]*>", " ", client.get(page).text)
            assert not re.findall(r"camera|video|replay|photo|deck|tally", words, re.IGNORECASE), page
        host.post("/api/rounds", json=ROUND)
    assert "Needs a camera" not in host.get("/setup/rules").text


def test_a_team_wins_in_the_plural(host, book):
    book.new_game(table_of("Ann & Bob", "Cy & Di", teams=True), "Host")
    book.begin("Host")
    book.accept(None, "Host", events.CountsEntered(net={"Ann & Bob": 100, "Cy & Di": 0}))
    assert all("Ann &amp; Bob win</h1>" in host.get(path).text for path in ("/", "/tv"))


def test_a_wrong_address_leads_back_to_the_game(host):
    page = host.get("/nowhere", headers={"Accept": "text/html"}).text
    assert "There is no such page." in page and "Back to the game" in page


def test_four_names_and_the_first_round_take_one_tap(served, book, open_page):
    page = open_page(served.url)
    type_into(page.get_by_label("Name", exact=True), "Ann, Bob, Cy, Di")
    follow(button(page, "Start the game"))
    type_into(page.get_by_label("Ann: in the center"), "15\n0\n12\n3\n9\n5\n20\n1\n")
    expect(page.get_by_role("heading", name="Round 2")).to_be_visible()
    assert book.game.totals == {"Ann": 15, "Bob": 6, "Cy": -1, "Di": 18}


def test_joining_sitting_out_and_ending_are_one_dialog_each_and_work_by_keyboard(served, host, book, open_page):
    host.post("/api/rounds", json=ROUND)
    page = open_page(served.url + "rounds/1", viewport=PHONE)
    follow(page.get_by_role("link", name="Done"))
    follow(page.get_by_role("link", name="Play"))
    button(page, "Add a player").press("Enter")
    assert_accessible(page)
    type_into(page.get_by_label("Name", exact=True), "West")
    page.keyboard.press("Tab")
    page.keyboard.type("7\n")
    expect(page.get_by_label("West: in the center")).to_be_visible()
    button(page, "Sit out").press("Enter")
    assert_accessible(page)
    page.get_by_role("switch", name="South").press("Enter")
    expect(button(page, "Deal in")).to_be_visible()
    button(page, "End the game").press("Enter")
    button(page, "Show the winner").press("Enter")
    expect(page.get_by_role("heading", name="West wins")).to_be_visible()


def test_eight_long_names_show_whole_on_a_phone(served, host, book, open_page):
    names = [f"Alexandria Montgomery-{last}" for last in ("Smith", "Jones", "Lee", "Fox", "Day", "Orr", "Kim", "Poe")]
    book.new_game(table_of(*names), "Host")
    book.begin("Host")
    page = open_page(served.url + "help", viewport=PHONE)
    for paths in (("", "scores"), ("", "games")):  # the second round wins the game
        book.accept(None, "Host", events.CountsEntered(net={name: 50 - 9 * place for place, name in enumerate(names)}))
        for path in paths:
            page.goto(served.url + path)
            assert page.evaluate(WHOLE_NAMES, names) == names, path
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path


def test_a_false_call_is_taken_back_with_its_undo_in_sight(served, host, book, open_page):
    pretend_camera(served)
    book.observe(book.game.open_key, IN_DOUBT)
    page = open_page(served.url, viewport=PHONE)
    page.get_by_text("Why isn’t it sure?").click()
    assert_accessible(page)
    button(page, "False call").click()
    button(page, "Keep playing").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    all_sent(page)  # the dialog closes first, and a camera resumes only once the referee has been told
    book.observe(book.game.open_key, replace(IN_DOUBT, phase="playing", ended=None, tally=None))
    settle(page)
    expect(button(page, "Undo")).to_be_in_viewport()
    assert_accessible(page)
    button(page, "Undo").press("Enter")
    expect(page.locator("#resumed")).to_have_count(0)
    assert not book.sheet().said.false_calls
