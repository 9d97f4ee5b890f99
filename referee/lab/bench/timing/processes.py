"""Runs the product as a user does, in a process of its own, and measures it from outside."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from referee.errors import RefereeError

_METERED = "referee.lab.bench.timing.metered"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_START_TIMEOUT_S = 60.0
_THROTTLE_PERIOD_S = 0.04


@dataclass(frozen=True)
class Used:
    """Holds the time and the peak memory that a process used, as far as the system tells."""

    seconds: float
    cpu_seconds: float | None = None  # unknown for a process that had to be killed
    peak_mb: float | None = None  # unknown on Windows too


def megabytes(peak_mb: float | None) -> str:
    """Returns a peak of memory as text, or says that it was not measured."""
    return "not measured on this system" if peak_mb is None else f"{peak_mb:.0f} MB"


def run_module(module: str, *arguments: object) -> str:
    """Runs a module as a program, and returns what it printed."""
    done = subprocess.run(_command(module, *arguments), capture_output=True, text=True)
    if done.returncode:
        raise RefereeError(f"a measured command failed: {(done.stderr.splitlines() or ['no reason given'])[-1]}")
    return done.stdout


def run_referee(*arguments: object) -> Used:
    """Runs a `referee` command to its end, and returns what it used."""
    with tempfile.TemporaryDirectory() as folder:
        meter, began = Path(folder, "meter"), time.perf_counter()
        run_module(_METERED, meter, *arguments)
        return _used(meter, began)


class Server:
    """Makes requests of a `referee serve` that is running in another process."""

    def __init__(self, port: int) -> None:
        self.began = time.perf_counter()
        self.used = Used(0.0)  # known once it has stopped
        self._url = f"http://127.0.0.1:{port}"

    def get(self, path: str) -> bytes:
        with _DIRECT.open(self._url + path, timeout=30) as response:
            return bytes(response.read())

    def json(self, path: str) -> Any:
        return json.loads(self.get(path))

    def wait_for(self, path: str) -> None:
        """Waits until the server answers at this path with anything."""
        while (waited := time.perf_counter() - self.began) < _START_TIMEOUT_S:
            with suppress(OSError):
                if self.get(path):
                    return
            time.sleep(0.03)
        raise RefereeError(f"the server gave nothing at {path} in {waited:.0f} s")


@contextmanager
def serving(*options: object, core_share: float | None = None) -> Iterator[Server]:
    """Runs `referee serve` on loopback, held to `core_share` of one core if that is given."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        meter, server = Path(folder, "meter"), Server(port)
        command = _command(_METERED, meter, "serve", "--no-browser", "--port", port, *options)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                with _throttled(process, core_share) if core_share else nullcontext():
                    yield server
            finally:
                process.terminate()
        server.used = _used(meter, server.began)


@contextmanager
def _throttled(process: "subprocess.Popen[bytes]", core_share: float) -> Iterator[None]:
    """Pins a process that has just started to one core, and pauses it for part of every few hundredths of a second."""
    if sys.platform != "linux":
        raise RefereeError("holding a process to part of a core needs Linux")

    def throttle() -> None:
        while not over.wait(core_share * _THROTTLE_PERIOD_S):
            process.send_signal(signal.SIGSTOP)
            time.sleep((1 - core_share) * _THROTTLE_PERIOD_S)
            process.send_signal(signal.SIGCONT)

    os.sched_setaffinity(process.pid, [max(os.sched_getaffinity(0))])
    over, thread = threading.Event(), threading.Thread(target=throttle)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def _command(module: str, *arguments: object) -> list[str]:
    return [sys.executable, "-m", module, *map(str, arguments)]


def _used(meter: Path, began: float) -> Used:
    return Used(time.perf_counter() - began, **(json.loads(meter.read_text()) if meter.exists() else {}))
