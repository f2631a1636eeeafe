from itertools import count

import pytest

import hitherto
from tests.conftest import Clock
from tests.served import serving
from tests.server.wire.client import Client

_tenants = map("tenant{}".format, count())


@pytest.fixture(scope="module", params=["memory", "postgres"])
def running(request):
    """One server for a module. Its clock stands still, so stamps are a microsecond apart."""
    url = ":memory:" if request.param == "memory" else request.getfixturevalue("postgres").url()
    clock = Clock()
    clock.set("2025-01-10T08:00:00Z")
    with hitherto.open(url, clock=clock, embedder=False) as db, serving(db, worker=False) as served:
        yield served


@pytest.fixture
def api(running):
    """An admin's client, in a tenant that no other test has."""
    return Client(running, next(_tenants))
