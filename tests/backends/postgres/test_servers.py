"""Two `hitherto serve` processes on one database. Each reads before the other writes, to warm its caches."""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import hitherto
from hitherto.access import Keys
from hitherto.api.core import store_of
from tests.rows import edge
from tests.talk import texts


class Fleet:
    def __init__(self, db, addresses):
        self.keys, self._addresses = Keys(store_of(db)), addresses

    def clients(self, stack, tenant):
        self.key, secret = self.keys.create("ida", "admin", [tenant])
        return [stack.enter_context(hitherto.open(each, tenant, key=secret)) for each in self._addresses]


@pytest.fixture(scope="module")
def fleet(postgres):
    url = postgres.url()
    command = [
        sys.executable,
        "-m",
        "hitherto",
        "serve",
        "--db",
        url,
        "--port",
        "0",
        "--quiet",
        "--rate",
        "0",
    ]
    with ExitStack() as stack:
        servers = []
        for _ in range(2):
            server = subprocess.Popen([*command, "--embedder", "none"], stderr=subprocess.PIPE, text=True)
            servers.append(stack.enter_context(server))
            stack.callback(server.kill)
        addresses = [re.search(r"http://\S+", server.stderr.readline())[0] for server in servers]
        yield Fleet(stack.enter_context(hitherto.open(url)), addresses)


@pytest.fixture
def clients(fleet, request):
    """One for each server, in a tenant of this test's own."""
    with ExitStack() as stack:
        yield fleet.clients(stack, request.node.name)


def test_each_sees_the_others_rows_declarations_and_links_at_once(clients):
    one, other = clients
    one.add([edge("acme", "ceo", "ada", 2015)])
    assert other.resolve("acme", "ceo").values == ["ada"]
    one.add([edge("acme", "ceo", "bo", 2020)])
    assert sorted(other.resolve("acme", "ceo").values) == ["ada", "bo"]
    one.declare("ceo", cardinality="one")
    assert other.resolve("acme", "ceo").values == ["bo"]
    assert one.resolve("Acme Ltd", "ceo").values == []
    other.add([edge("Acme Ltd", "same", "acme", 2000)])
    assert one.resolve("Acme Ltd", "ceo").values == ["bo"]


def test_each_recalls_the_others_turns_until_they_are_erased(clients):
    one, other = clients
    one.remember("I live in Leeds.", session="a", at="2024-01-05")
    assert "I live in Leeds." in texts(other.recall("Leeds"))
    one.remember("I moved to Porto last month.", session="b", at="2024-09-05")
    assert [fact.value for fact in other.facts()] == ["Porto"]
    assert "I moved to Porto last month." in texts(other.recall("Porto"))
    one.erase(session="b")
    assert "Porto" not in str([other.recall("Porto").context(), *other.facts(), *other.log()])


def test_a_revoked_key_fails_at_its_next_request_to_each(fleet, clients):
    assert [each.resolve("e", "r").values for each in clients] == [[], []]
    fleet.keys.revoke(fleet.key.id)
    for each in clients:
        with pytest.raises(hitherto.Error, match="key"):
            each.resolve("e", "r")


def test_they_share_the_queue_and_take_each_turn_once(clients):
    liked = ["chess", "jazz", "rowing", "tennis", "opera", "hiking", "poetry", "sushi"]

    def tell(n):
        return clients[n % 2].remember(f"I like {liked[n]}.", session=f"s{n}", wait=False)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(tell, range(len(liked))))
    for _ in range(1200):
        if len(clients[0].facts()) >= len(liked):
            break
        time.sleep(0.05)
    for each in clients:
        assert each.process().processed == 0
        assert sorted(row.value for row in each.log("user")) == sorted(liked)
