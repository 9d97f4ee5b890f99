"""From an empty data folder to the first deal, on the simulator's video, with no dragging."""

import itertools
import json
import math
import threading
from functools import partial

import cv2
import numpy as np
from playwright.sync_api import expect

from referee.capture.camera.browser import BrowserCamera
from referee.capture.photos import encode_jpeg
from referee.capture.video import VideoFile
from referee.pipeline import Pipeline
from referee.server.camera import setup
from referee.store.table_file import load_table
from referee.vision.setup import checks
from tests.camera.rehearsal import save_rehearsal
from tests.capture.waiting import wait_until


class Players:
    """Posts the video as a camera's page would. Like people, it waits after each scene to be asked for the next.

    The camera's clock is the video's, and each frame waits for the referee, so a busy machine only takes longer.
    """

    def __init__(self, served, folder, monkeypatch):
        self._client, self.now = served.app.test_client(), 0.0
        self._frames = [  # two of each, for a sensor's noise
            (frame.t, [encode_jpeg(frame.rgb(), quality) for quality in (85, 86)])
            for frame in VideoFile(folder / "round.mp4")
        ]
        scenes = json.loads((folder / "truth.json").read_text())["scenes"]
        self._ends = {scene["name"]: scene["end"] for scene in scenes}
        self._shown, self._until = 0, 0.0
        self._closed, self._refereed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._send, daemon=True)
        step = Pipeline.step
        monkeypatch.setattr(Pipeline, "step", lambda *given: (step(*given), self._refereed.set()))
        monkeypatch.setattr(setup, "BrowserCamera", partial(BrowserCamera, now=lambda: self.now))
        monkeypatch.setattr(checks, "FEWEST_FPS", 0)  # that rate is by the machine's clock

    def __enter__(self):
        self._thread.start()

    def __exit__(self, *_):
        self._closed.set()
        self._thread.join()

    def act(self, scene):
        self._until = self._ends[scene] - 0.05
        wait_until(lambda: not self._has_more(), timeout=120)

    def sit_still(self, seconds):
        self._refereed.clear()
        assert self._refereed.wait(120)
        until = self.now + seconds
        wait_until(lambda: self.now > until, timeout=120)

    def _has_more(self):
        return self._shown + 1 < len(self._frames) and self._frames[self._shown + 1][0] < self._until

    def _send(self):
        for sent in itertools.takewhile(lambda _: not self._closed.is_set(), itertools.count()):
            moving = self._has_more()
            self._shown += moving
            self.now += self._frames[1][0]
            self._refereed.clear()
            shot = {"sender": "test", "t": self.now, "width": 1280, "height": 720}
            self._client.post("/camera/frames", query_string=shot, data=self._frames[self._shown][1][sent % 2])
            (self._refereed if moving else self._closed).wait(30 if moving else 0.2)


def bearing(seat):
    return math.degrees(math.atan2((seat[1] - 0.5) * 9, (seat[0] - 0.5) * 16))


def test_set_up_and_the_rehearsal_need_no_dragging(served, book, chromium, tmp_path, monkeypatch):
    save_rehearsal(tmp_path, seed=2, players=4)
    truth, players = load_table(tmp_path / "table.toml"), Players(served, tmp_path, monkeypatch)
    with chromium.new_page(viewport={"width": 1366, "height": 768}) as page:
        page.set_default_timeout(120_000)
        page.route("**/static/picture.js", lambda route: route.fulfill(content_type="text/javascript"))  # costly

        def tap(name, role="button"):
            page.wait_for_timeout(600)  # any sooner would be taken for a double tap
            page.get_by_role(role, name=name).click()

        def asked(step, player):
            expect(page.locator(f"#ask[data-step='{step}']")).to_contain_text(player)

        page.goto(served.url + "setup")
        page.locator("form[action='/setup/players'] input[name=name]").fill(", ".join(truth.names))
        page.keyboard.press("Enter")
        wait_until(lambda: book.game.table.names == truth.names)
        tap("Let the referee watch", "link")
        tap("Use a phone")
        expect(page.get_by_text("It will warn that the connection is not private")).to_be_visible()
        wait_until(lambda: page.get_by_alt_text("QR code").evaluate("code => code.naturalWidth > 0"), timeout=60)
        with players:
            tap("Find the seats")
            for step, name in enumerate(truth.names):
                asked(step, name)
                players.act(f"back {name}")
            expect(page.get_by_text("Every seat and deck is known, and the center is marked")).to_be_visible()
            players.act("cleared")

            tap("Rehearsal", "link")
            tap("Start the rehearsal")
            asked(0, "")
            players.sit_still(1)
            for step, name in enumerate(truth.names):
                asked(step, name)
                players.act(f"ace {name}")
            for step, scene in enumerate(("wrong", "spread"), len(truth.names)):
                asked(step, "")
                players.act(scene)
            expect(page.locator(".findings li")).to_contain_text(["✓ Works"] * 4)
            expect(page.locator("#verdict")).to_contain_text("This table will work")

            assert not book.game.begun and not served.night.videos.video_of(book.sheet().key).segments()
            tap("Start the game")
            page.wait_for_url(served.url)
            assert book.game.begun and served.night.camera_setup.guide is None
            players.sit_still(3)  # the rehearsal's cards still lie there
            assert served.night.station.report().phase == "waiting" and not book.sheet().plays

    table = book.game.table
    for found, true in zip(table.players, truth.players, strict=True):
        assert found.back and abs((bearing(found.seat) - bearing(true.seat) + 180) % 360 - 180) < 20
    assert cv2.pointPolygonTest(np.float32(table.center), np.mean(truth.center, axis=0).tolist(), False) > 0
