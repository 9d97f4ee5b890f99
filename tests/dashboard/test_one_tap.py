"""A round in a browser from "Ready, go" to the spoken scores, with one tap.

The stand-ins are the camera, the microphone's hardware, the speech engine, and the two parts that read cards from
pixels: the watcher and the count of backs. The sound's way from the laptop's page, the finding of the call, the video,
the decoder, the scoring and the pages are real, and watching starts with a good record at this table.

The camera's frames wait until the shout is in, as when the referee is
behind, so that the last two cards land round it however late a busy browser makes it.
"""

import time
from collections import deque
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice

import pytest
from playwright.sync_api import expect

from referee.capture.frames import Frame
from referee.game.events import Circumstances
from referee.hearing.listener import Listener
from referee.hearing.shouts import Shout
from referee.live.station import Station
from referee.rules.house import HouseRules
from referee.rules.table import Player, Table
from referee.server import countdown
from referee.vision.sightings import Observation
from tests.browsing import button
from tests.capture.media import picture
from tests.capture.waiting import wait_until
from tests.game.builders import tally_of, with_decks
from tests.hearing.sounds import shout
from tests.live.evenings import Evening
from tests.speaking import give_a_voice, wait_to_hear
from tests.tracking.story import CENTER, FRAME_S, VIEW, Story
from tests.tracking.test_own_piles import turn_up

NERTS, WASTE = {"North": -10j - 2.4, "South": 10j - 2.4}, {"North": -12j, "South": 12j}
SOUTH_CALLS_S = 12.2
A_QUIET_ROOM = """
const room = new AudioContext(), microphone = room.createMediaStreamDestination();
window.sound = (samples, loop = false) => {
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: 16000 });
  buffer.copyToChannel(Float32Array.from(samples), 0);
  const source = new AudioBufferSourceNode(room, { buffer, loop });
  source.connect(microphone);
  source.start();
};
sound(Array.from({ length: 16000 }, () => (Math.random() - 0.5) / 200), true);
navigator.mediaDevices.getUserMedia = async () => (await room.resume(), microphone.stream);
"""


class Eyes:
    """Stands in for the watcher and the count. It sees each sighting of `ahead` at its time, and counts `tally`."""

    card_width_px, changes, tally = 10.0, True, None

    def __init__(self):
        self.ahead = deque([Observation(0.0, view=VIEW)])

    def observe(self, frame):
        return self.ahead.popleft() if self.ahead and self.ahead[0].t <= frame.t else Observation(frame.t)

    def counted(self, report):
        return replace(report, tally=self.tally)

    def wants(self, t):
        return True

    def step(self, *picture): ...
    def reset(self, folder=None): ...
    def move_seats(self, center, seats): ...


@pytest.fixture
def eyes(monkeypatch):
    eyes = Eyes()
    for part in ("Watcher", "LiveCount", "FaceFinder"):
        monkeypatch.setattr(f"referee.pipeline.{part}", lambda *given, **named: eyes)
    return eyes


@pytest.fixture
def shouts(monkeypatch):
    """All that the referee's listener reports."""
    shouts, hear = [], Listener.hear

    def noted(listener, sound):
        heard = hear(listener, sound)
        shouts.extend(each for each in heard if isinstance(each, Shout))
        return heard

    monkeypatch.setattr(Listener, "hear", noted)
    return shouts


@pytest.fixture
def evening(book, eyes, tmp_path, monkeypatch):
    monkeypatch.setattr("referee.pipeline.Pipeline.gap", lambda *times: None)  # the frames are late, but none is lost
    trusted = Circumstances(history=(True, True))  # without that, a late card leaves its player a question
    monkeypatch.setattr("referee.store.scorebook.circumstances_of", lambda *given: trusted)
    for wait in ("SORTING_S", "WAIT_S"):  # however long the test takes to look
        monkeypatch.setattr(countdown, wait, 1e9)
    players = Player(name="North", nerts_pile=5), Player(name="South", nerts_pile=2)
    table = Table(center=CENTER, rules=HouseRules(false_start_is_foul=True), players=players)
    book.adopt(with_decks(table, tmp_path), "Host")
    with closing(Evening(book, partial(Station, judge_mirror=lambda image: False), record=True)) as started:
        yield started


def film(evening, zero_s, start_s, end_s):
    """Shows the referee the frames between two times on the round's clock, which read 0 at `zero_s`."""
    numbers = iter(range(round(start_s / FRAME_S), round(end_s / FRAME_S)))
    while some := list(islice(numbers, 10)):
        evening.show([Frame.from_rgb(picture(number), zero_s + number * FRAME_S) for number in some])


def play(story, player, piles, to, then):
    """Plays the top card of one of a player's piles to the center, and turns up the next."""
    card = story.piles[piles[player]][-1][0]
    story.remove(piles[player], "back" if then and piles is NERTS else "bare")
    story.lay(card, to, player, rest_s=0.3)
    if then:
        turn_up(story, then, piles[player])


def a_short_round(from_s):
    """Returns its sightings. South goes out `SOUTH_CALLS_S` after it begins, and North's 3♥ lands a second later."""
    story = Story()
    story.t = from_s
    for player, cards in (("North", "9D JC 8H 6D"), ("South", "AS QD 9C KH")):
        for number, card in enumerate(cards.split()):
            story.lying(card, NERTS[player] + 1.2 * number)
    for card in ("7C", "10D", "AH"):
        turn_up(story, card, WASTE["North"])
    play(story, "South", NERTS, 0, "2S")
    play(story, "North", WASTE, 3, "2H")
    play(story, "North", WASTE, 3, "3H")
    play(story, "South", NERTS, 0, None)
    play(story, "North", WASTE, 3, "QC")
    return story.entries[1:]


def shout_until_heard(laptop, evening, shouts):
    """Returns when the last shout began, on the round's clock. A busy machine drops pieces of sound."""
    asked_s = evening.station.now()
    wait_until(
        lambda: (
            laptop.evaluate("(samples) => sound(samples)", shout().tolist()) or laptop.wait_for_timeout(3000) or shouts
        ),
        300,
    )
    laptop.close()
    wait_until(lambda: evening.station.is_caught_up)
    assert asked_s - 1 < shouts[-1].began_s < evening.station.now()
    return shouts[-1].began_s


def test_one_tap_leads_to_the_spoken_scores_with_a_late_card_on_the_tv(
    evening, eyes, shouts, book, open_page, monkeypatch
):
    book.set_setting("voice", True)
    laptop, tv = (open_page(evening.url + "static/icon.svg") for _ in range(2))
    laptop.add_init_script(A_QUIET_ROOM)
    laptop.goto(evening.url + "scores")
    give_a_voice(tv)
    tv.goto(evening.url + "tv")
    film(evening, zero_s := time.monotonic(), 0, FRAME_S)

    laptop.get_by_role("heading", level=1).click()  # at set-up, the host turns the microphone on with a click
    evening.host.post("/microphone", data={"on": 1})
    button(tv, "Ready, go").click()
    wait_to_hear(tv, "Go!")
    laptop.wait_for_timeout(1000 * SOUTH_CALLS_S)
    called_s = shout_until_heard(laptop, evening, shouts)
    eyes.ahead += a_short_round(called_s - SOUTH_CALLS_S)
    film(evening, zero_s, called_s - SOUTH_CALLS_S - 1, called_s + 6)

    wait_to_hear(tv, "Show your cards")
    sheet = book.sheet()
    assert (sheet.log.report.heard, sheet.call_time) == (True, pytest.approx(called_s))
    assert [play.card for play in sheet.plays if play.late or play.is_foul] == ["3H"]
    expect(tv.locator("#late").get_by_role("img", name="3 of hearts")).to_be_visible()
    expect(tv.locator("#tv-replay")).to_contain_text("North’s card was too late")
    wait_until(lambda: tv.wait_for_timeout(200) or tv.locator("#tv-replay video").evaluate("(it) => it.currentTime"))

    eyes.tally = tally_of("NNN", "SS", "NNNNN")
    film(evening, zero_s, called_s + 6, called_s + 7)
    expect(tv.locator(".counted .total")).to_have_text(["−8", "2"])
    monkeypatch.setattr(countdown, "WAIT_S", 0.5)
    assert wait_to_hear(tv, "leads") == [
        *("Ready…", "Go!", "The 3 of hearts came too late.", "Show your cards to the camera."),
        *("Round 1. South, 2. North, minus 8.", "South leads with 2."),
    ]
    assert book.game.rounds[0].result.by_itself
