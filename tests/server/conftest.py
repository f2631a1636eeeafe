import pytest

import hitherto
from tests.served import serving


@pytest.fixture
def served(lasting_url, clock):
    """A running server, on each back end. It has no keys, and recalls by keyword."""
    with hitherto.open(lasting_url, clock=clock, embedder=False) as db, serving(db) as running:
        yield running


@pytest.fixture(scope="session")
def idle():
    """One server for all the tests that write nothing."""
    with hitherto.open(":memory:", embedder=False) as db, serving(db) as running:
        yield running
