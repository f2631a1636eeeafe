import os
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import hitherto
from tests.postgres import Server, Unavailable

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def _missing(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def missing():
    """Call it with the reason when a test lacks a part: it skips, or fails in CI."""
    return _missing


@pytest.fixture(scope="session")
def shared():
    """The folder of data sets beside the checkout."""
    if not SHARED.is_dir():
        _missing("there is no ../shared folder with the data sets")
    return SHARED


@pytest.fixture(scope="session")
def default_embedder():
    """For tests that need the real model, which is downloaded once."""
    with hitherto.open(":memory:", embedder="default") as db:
        if notes := db.remember("Is the model here?").notes:
            _missing(notes[0])


class Clock:
    """A clock that moves only when a test moves it."""

    def __init__(self):
        self.now = datetime(2025, 6, 1, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def set(self, when):
        self.now = hitherto.Instant.parse(when).to_datetime()

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def postgres():
    """This process's PostgreSQL server."""
    with ExitStack() as stack:
        try:
            server = stack.enter_context(Server())
        except Unavailable as reason:
            _missing(str(reason))
        yield server


def _empty_store(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").url()
    return ":memory:" if request.param == "memory" else str(tmp_path / "store.db")


@pytest.fixture(params=["sqlite", "memory", "postgres"])
def url(request, tmp_path):
    """An empty store on each back end. Every test that takes `url` or `db` is part of the contract suite."""
    return _empty_store(request, tmp_path)


@pytest.fixture(params=["sqlite", "postgres"])
def lasting_url(request, tmp_path):
    """An empty store on each back end that can be opened more than once."""
    return _empty_store(request, tmp_path)


@pytest.fixture
def db(url, clock):
    with hitherto.open(url, clock=clock) as opened:
        yield opened
