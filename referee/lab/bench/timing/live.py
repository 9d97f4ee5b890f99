"""Measures game night from outside: `referee serve` plays a file in real time, and records it."""

import json
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from referee.errors import RefereeError
from referee.lab.bench.timing.processes import Server, megabytes, run_module, serving

_POLL_S = 0.04  # half of it, on average, is counted as delay
_SLOW_POLL_S = 0.5
_COUNT_POLL_S = 0.25  # after play there is no card's delay to time, and asking takes from the count
_PICTURES_A_SECOND, _PAGES_A_SECOND = 10, 4
_WARM_UP_S = 4.0  # until then, the rates are over too few frames
_AFTER_THE_END_S = 1.0  # the last report is on its way to the scorebook
_START_TIMEOUT_S = 120.0


@dataclass
class _Served:
    """Holds what the server said of the first round, and when. Times are on the video's clock, run on past its end."""

    cameras: list[dict[str, Any]] = field(default_factory=list)  # each answer of /api/camera while frames came
    plays: list[dict[str, Any]] = field(default_factory=list)
    first_shown_s: dict[tuple[int, str], float] = field(default_factory=dict)  # by a play's id and card
    result: Any = None
    result_since_s: float = 0.0
    wall_s: float = 0.0  # from the first frame until the last had been refereed


def live_figures(video: Path, table: Path, swiped_s: float | None = None) -> dict[str, str]:
    """Returns the figures of a round with a page open. `swiped_s` is when the video's last spread is laid out."""
    with _serving(video, table) as server, _page_open(server):
        served = _watch(server, _POLL_S)
    playing = [each for each in served.cameras if each["phase"] == "playing" and each["clock"] > _WARM_UP_S]
    seen = [play for play in served.plays if play["verdict"] != "unseen"]
    if not playing or not seen:
        raise RefereeError(f"the video must hold more than {_WARM_UP_S:.0f} s of play")
    median, slow = 1000 * np.percentile([served.first_shown_s[p["id"], p["card"]] - p["t"] for p in seen], (50, 95))
    refereed, arriving = (statistics.mean(each[rate] for each in playing) for rate in ("refereed_fps", "fps"))
    after_swipe = "" if swiped_s is None else f", {served.result_since_s - swiped_s:.1f} s after the last swipe"
    return {
        "frames a second": f"{refereed:.1f} refereed of {arriving:.1f} that arrive",
        "from a card landing to its play being served": (
            f"{median:.0f} ms median, {slow:.0f} ms at the 95th percentile, over {len(seen)} plays"
        ),
        "the result is final": f"at {served.result_since_s:.1f} s{after_swipe}",
        **_against_analyze(served, video, table),
        **_costs(server, served),
    }


def half_core_figures(video: Path, table: Path) -> dict[str, str]:
    """Returns what the round comes to when the whole server is held to half of one core."""
    with _serving(video, table, core_share=0.5) as server:
        served = _watch(server, _SLOW_POLL_S)
    return {
        "finished": f"after {served.wall_s:.0f} s, for {served.cameras[-1]['clock']:.0f} s of video",
        **_against_analyze(served, video, table),
        **_costs(server, served),
    }


def _against_analyze(served: _Served, video: Path, table: Path) -> dict[str, str]:
    analyzed = json.loads(run_module("referee", "analyze", video, "--table", table, "--json"))
    live, at_leisure = (
        Counter((play["card"], play["player"], play["verdict"], play["withdrawn"]) for play in plays)
        for plays in (served.plays, analyzed["plays"])
    )
    result, expected = served.result or {}, analyzed["result"]
    return {
        "plays the same as analyze's": (
            f"{(live & at_leisure).total()} of {at_leisure.total()}, and {(live - at_leisure).total()} others"
        ),
        "results the same as analyze's": f"{sum(result.get(n) == expected[n] for n in expected)} of {len(expected)}",
    }


def _costs(server: Server, served: _Served) -> dict[str, str]:
    used, lost = server.used, any(each["shedding"] for each in served.cameras)
    return {
        "furthest behind": f"{max(each['behind_s'] for each in served.cameras):.1f} s{', losing frames' * lost}",
        "processor": f"{used.cpu_seconds / used.seconds:.2f} cores" if used.cpu_seconds else "not measured",
        "peak memory": megabytes(used.peak_mb),
    }


@contextmanager
def _serving(video: Path, table: Path, core_share: float | None = None) -> Iterator[Server]:
    with (
        tempfile.TemporaryDirectory() as data,
        serving("--camera", video, "--table", table, "--data", data, core_share=core_share) as server,
    ):
        server.wait_for("/picture.jpg")
        yield server


@contextmanager
def _page_open(server: Server) -> Iterator[None]:
    """Asks for what the table view does. The browser's own work is not part of this."""

    def ask() -> None:
        pictures = 0
        while not closed.wait(1 / _PICTURES_A_SECOND):
            with suppress(OSError):
                server.get("/picture.jpg")
                if (pictures := pictures + 1) % round(_PICTURES_A_SECOND / _PAGES_A_SECOND) == 0:
                    server.get("/")

    closed, page = threading.Event(), threading.Thread(target=ask)
    page.start()
    try:
        yield
    finally:
        closed.set()
        page.join()


def _watch(server: Server, poll_s: float) -> _Served:
    served, clock_s = _Served(), 0.0
    began = moved = live = time.perf_counter()  # when the video started, last moved on, and was last being refereed
    while time.perf_counter() - live < _AFTER_THE_END_S:
        time.sleep(max(poll_s, _COUNT_POLL_S) if served.result else poll_s)
        served.plays = server.json("/api/rounds/1/plays")["plays"]
        camera, now = server.json("/api/camera"), time.perf_counter()
        if camera["clock"] == 0 and now - server.began > _START_TIMEOUT_S:
            raise RefereeError(f"the round never started: {' '.join(camera['notices'])}")
        if camera["clock"] > clock_s:
            began = began if served.cameras else now - camera["clock"]
            clock_s, moved = camera["clock"], now
            served.cameras.append(camera)
        live = now if camera["state"] == "live" else live
        for play in served.plays:
            served.first_shown_s.setdefault((play["id"], play["card"]), clock_s + now - moved)
        is_over = camera["phase"] != "playing" or camera["state"] != "live"
        if is_over and (result := server.json("/api/rounds/1/result")["result"]) != served.result:
            served.result, served.result_since_s = result, clock_s + now - moved
    served.wall_s = live - began
    return served
