import pytest

from tests.postgres import Server


@pytest.fixture(scope="session")
def nodes(postgres):
    """Two more servers, by the names that they have as foreign servers of the first."""
    with Server() as east, Server() as west:
        postgres.add_node("east", east)
        postgres.add_node("west", west)
        yield {"east": east, "west": west}
