import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def unavailable():
    """Skips a test whose needs this machine lacks. CI has them all, so there it fails."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def shared(unavailable):
    if not (SHARED / "rounds").is_dir():
        unavailable("needs the photos and rounds in ../shared")
    return SHARED


@pytest.fixture
def book(tmp_path):
    """An empty scorebook."""
    from referee.store.scorebook import Scorebook

    with Scorebook(tmp_path / "data") as opened:
        yield opened
