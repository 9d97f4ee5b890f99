import pytest

from referee.capture.recording.library import VideoLibrary
from referee.server.running import claim_port, running
from tests.capture.media import numbered_frames, record
from tests.guests import stranger_at
from tests.review.disputed import play_the_round


@pytest.fixture(scope="session")
def round_video(tmp_path_factory):
    videos = VideoLibrary(tmp_path_factory.mktemp("video"))
    record(videos, "r", numbered_frames(390))
    return videos.video_of("r").folder


@pytest.fixture
def served(book, round_video):
    """A real server with the disputed round in progress."""
    with running(book, claim_port(0), address="127.0.0.1") as server:
        play_the_round(book, round_video)
        yield server


@pytest.fixture
def client(served):
    return served.app.test_client()


@pytest.fixture
def guest(served):
    """A phone or a TV that has come in by the guests' code."""
    guest = stranger_at(served)
    guest.get(f"/?token={served.night.guest_port.token}")
    return guest


@pytest.fixture
def page(browser):
    """Fails the test if the page's script does."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    opened, errors = context.new_page(), []
    opened.on("pageerror", lambda error: errors.append(error))
    opened.set_default_timeout(60_000)
    yield opened
    context.close()
    assert not errors
