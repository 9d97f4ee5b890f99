"""Measures how quick the pages stay, and the referee's frame rate, with twelve phones and a TV on a live game.

The visitors are threads that ask what the pages' script asks, as often, through the guests' port on loopback.
"""

import html
import re
import statistics
import tempfile
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

import numpy as np

from referee.errors import RefereeError
from referee.lab.bench.timing.processes import Server, serving
from referee.server.context import PLAYER_COOKIE
from referee.server.guard import TOKEN_COOKIE

PHONES = 12
_TAP_EVERY_POLLS = 15  # each phone enters its cards left about every ten seconds, far more often than people do
_WARM_UP_S = 4.0


def phone_figures(video: Path, table: Path) -> dict[str, str]:
    """Returns the figures of a live game on this video, which is played once alone and once with the visitors."""
    options = ("--camera", video, "--table", table, "--phones", "--address", "127.0.0.1")
    with tempfile.TemporaryDirectory() as data, serving(*options, "--data", data) as server:
        alone = _refereed_fps(server)
    with tempfile.TemporaryDirectory() as data, serving(*options, "--data", data) as server:
        link = _join_link(server)
        names = [player["name"] for player in server.json("/api/game")["players"]]
        over = threading.Event()
        visitors = [_Visitor(link, "/phone", names[number % len(names)], over) for number in range(PHONES)]
        visitors.append(_Visitor(link, "/tv", None, over))
        try:
            for visitor in visitors:
                visitor.start()
                time.sleep(0.05)
            crowded = _refereed_fps(server)
        finally:
            over.set()
        for visitor in visitors:
            visitor.join()
    waits = 1000 * np.concatenate([visitor.waits for visitor in visitors])
    median, p95, slowest = np.percentile(waits, (50, 95, 100)).tolist()
    return {
        "Frames refereed a second, no page open": f"{alone:.1f}",
        f"The same with {PHONES} phones and a TV": f"{crowded:.1f}",
        "Their requests: median, 95th percentile, slowest": f"{median:.0f}, {p95:.0f}, {slowest:.0f} ms",
        "Requests that failed": f"{sum(visitor.failures for visitor in visitors)} of {len(waits)}",
    }


class _Visitor(threading.Thread):
    def __init__(self, link: str, page: str, player: str | None, over: threading.Event) -> None:
        super().__init__(daemon=True)
        self.waits: list[float] = []
        self.failures = 0
        self._page, self._player, self._over = page, player, over
        self._connection = HTTPConnection(urlsplit(link).netloc, timeout=30)
        self._headers = {
            "Cookie": f"{TOKEN_COOKIE}={link.partition('token=')[2]}; {PLAYER_COOKIE}={quote(player or '')}",
            "Content-Type": "application/x-www-form-urlencoded",
        }

    def run(self) -> None:
        pause = 1.0
        with closing(self._connection):
            for poll in count(1):
                if shown := re.search(r'data-stamp="(.+?)" data-every="(\d+)"', self._ask("GET", self._page)):
                    self._headers["X-Stamp"], pause = shown[1], int(shown[2]) / 1000
                if self._player and poll % _TAP_EVERY_POLLS == 0:
                    self._ask("POST", "/rounds/1/counts", urlencode({"player": self._player, "of": "left", "value": 1}))
                if self._over.wait(pause):
                    return

    def _ask(self, method: str, path: str, body: str | None = None) -> str:
        began, text = time.perf_counter(), ""
        try:
            self._connection.request(method, path, body, self._headers)
            answer = self._connection.getresponse()
            text = answer.read().decode()
            self.failures += answer.status not in (200, 204)
        except OSError:
            self.failures += 1
            self._connection.close()
        self.waits.append(time.perf_counter() - began)
        return text


def _join_link(server: Server) -> str:
    server.wait_for("/picture.jpg")
    for _ in range(100):
        if link := re.search(r'id="link">(.+?)<', server.get("/join").decode()):
            return html.unescape(link[1])
        time.sleep(0.1)
    raise RefereeError("the server never let phones join")


def _refereed_fps(server: Server) -> float:
    server.wait_for("/picture.jpg")
    rates = []
    while (camera := server.json("/api/camera"))["state"] != "ended" and camera["phase"] != "counting":
        if camera["clock"] > _WARM_UP_S:
            rates.append(camera["refereed_fps"])
        elif time.perf_counter() - server.began > 60:
            break
        time.sleep(0.5)
    if not rates:
        raise RefereeError(f"the video must hold more than {_WARM_UP_S:.0f} s of play")
    return float(statistics.mean(rates))
