import subprocess
import sys
from functools import partial
from urllib.parse import urlsplit

import pytest

from referee.live.station import Station
from referee.server.running import claim_port, running
from tests.game.builders import table_of
from tests.guests import stranger_at
from tests.live.fakes import ObedientReferee
from tests.short_round.folder import SHORT_ROUND


@pytest.fixture
def told():
    return []


@pytest.fixture
def served(book, told):
    """A server with no players and no camera. Its "home network" is a second port on loopback."""
    station = partial(Station, make_referee=partial(ObedientReferee, told))
    with running(book, claim_port(0), address="127.0.0.1", make_station=station) as server:
        server.app.testing = True
        server.night.videos.configure(record=False)
        yield server


@pytest.fixture
def newcomer(served):
    return served.app.test_client()


@pytest.fixture
def host(served, book):
    book.adopt(table_of(), "Host")
    return served.app.test_client()


@pytest.fixture
def stranger(served, host):
    """On the home network, without the token."""
    return stranger_at(served)


@pytest.fixture
def guest(served, stranger):
    link = urlsplit(served.night.guest_port.link)
    stranger.get(f"{link.path}?{link.query}")
    stranger.post("/phone/player", data={"player": "South"})
    return stranger


@pytest.fixture(scope="session")
def demo_video():
    return str(SHORT_ROUND / "round.mp4")


@pytest.fixture
def command(tmp_path):
    """Starts `referee` with the given words on a data folder of the test's own; returns the process and its address."""
    started = []

    def start(*words, port=0):
        options = ["--data", tmp_path / "night", "--port", port, "--no-browser"]
        program = [sys.executable, "-c", "from referee.commands.main import main; main()"]
        process = subprocess.Popen([*program, *map(str, (*words, *options))], stdout=-1, stderr=-1, text=True)
        started.append(process)
        return process, next((word for word in process.stdout.readline().split() if "://" in word), None)

    yield start
    for process in started:
        process.kill()
        process.communicate()
