import pytest

import hitherto


@pytest.fixture
def db(url, clock):
    """A store with no embedder."""
    with hitherto.open(url, clock=clock, embedder=False) as opened:
        yield opened
