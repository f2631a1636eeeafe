"""Tables that are partitioned by tenant, on one server and on two nodes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import hitherto
from hitherto import limits
from hitherto.api.core import for_tenant
from hitherto.backends.postgres.layout import TENANT_TABLES
from tests.postgres import schema_of, table_bytes
from tests.rows import edge, prop
from tests.talk import Toy, texts

TENANTS = [f"shop {n}" for n in range(6)]


def code_of(act):
    with pytest.raises(hitherto.Error) as refusal:
        act()
    return refusal.value.code


def fill(db):
    shops = {name: for_tenant(db, name) for name in TENANTS}
    for name, shop in shops.items():
        shop.add([prop("shop", "name", name, 2000), *(prop("shop", f"r{n}", n, 2000) for n in range(5))])
    return shops


def tenants_in(server, url, table):
    return {name for (name,) in server.sql(f"SELECT tenant FROM {schema_of(url)}.{table}")}


def test_a_tenants_rows_lie_in_the_partition_that_postgresql_looks_in(postgres):
    with hitherto.open(url := postgres.url(partitions=3), embedder=False) as db:
        fill(db)
    assert sum(bool(tenants_in(postgres, url, f"entry_p{n}")) for n in range(3)) > 1
    for name in TENANTS:
        assert postgres.sql(f"SELECT count(*) FROM {schema_of(url)}.entry WHERE tenant = %s", [name]) == [
            (6,)
        ]
    with hitherto.open(postgres.url(schema_of(url)), "shop 4") as db:
        assert db.resolve("shop", "name").values == ["shop 4"]
    assert code_of(lambda: hitherto.open(postgres.url(schema_of(url), partitions=4))) == "other_layout"


def test_each_tenant_lies_whole_on_one_of_two_nodes_with_its_clock(postgres, nodes):
    with hitherto.open(url := postgres.url(nodes="east,west"), embedder=Toy()) as db:
        for name, shop in fill(db).items():
            shop.remember("I live in Leeds. My beagle snores.")
            assert shop.resolve("shop", "name").values == [name]
            assert "beagle" in texts(shop.recall("dog", k=1))[0]
        assert db.verify().ok
    east, west = (tenants_in(node, url, f"tenant_p{n}") for n, node in enumerate(nodes.values()))
    assert east and west and sorted([*east, *west]) == TENANTS
    for table in set(TENANT_TABLES) - {"job"}:
        assert tenants_in(nodes["east"], url, f"{table}_p0") == east
        assert tenants_in(nodes["west"], url, f"{table}_p1") == west
    assert b"shop" not in table_bytes(url)


def test_stamps_follow_commit_order_among_writers_to_a_node(postgres, nodes, monkeypatch):
    url = postgres.url(nodes="east")
    # No time to try again: a writer that has waited must not fail for it.
    monkeypatch.setattr(limits, "RECONNECT_SECONDS", 0)

    def write(writer):
        with hitherto.open(url) as db:
            return [db.add([edge("club", "has", f"{writer}.{n}", 2000)]).known for n in range(6)]

    with ThreadPoolExecutor(4) as threads:
        stamps = {stamp for each in threads.map(write, range(4)) for stamp in each}
    with hitherto.open(url) as db:
        assert [row.known for row in db.log()] == sorted(stamps) and len(stamps) == 24


def test_a_node_that_is_down_stops_its_own_tenants_only(postgres, nodes, monkeypatch):
    with hitherto.open(url := postgres.url(nodes="east,west"), embedder=False) as db:
        shops = fill(db)
        up, down = (shops[min(tenants_in(nodes[name], url, f"tenant_p{n}"))] for n, name in enumerate(nodes))
        nodes["west"].stop()
        try:
            with monkeypatch.context() as patch:
                patch.setattr(limits, "RECONNECT_SECONDS", 0)
                assert code_of(lambda: down.resolve("shop", "r1")) == "cannot_connect"
                assert code_of(lambda: down.add([prop("e", "r", "v")])) == "cannot_connect"
            assert up.add([prop("e", "r", "v")]).recorded == 1 and up.resolve("e", "r").values == ["v"]
        finally:
            nodes["west"].start()
        assert down.add([prop("e", "r", "v")]).recorded == 1


def test_upkeep_reaches_the_nodes(postgres, nodes, tmp_path):
    with hitherto.open(url := postgres.url(nodes="east"), embedder=False) as db:
        there = nodes["east"].url(schema_of(url))
        db.add([prop("zorvane", "r", "v"), prop("e", "r", "v")])
        assert b"zorvane" in table_bytes(there)
        assert db.erase(entity="zorvane").scrubbed and b"zorvane" not in table_bytes(there)
        nodes["east"].sql(f"DROP INDEX {schema_of(url)}.entry_in_p0; DELETE FROM {schema_of(url)}.word_p0")
        assert {damage.code for damage in db.verify().damage} == {"missing_index", "stale_index"}
        db.verify(repair=True)
        assert db.verify().ok
        assert code_of(lambda: db.backup(tmp_path / "half")) == "backup_failed"
        assert db.erase(tenant="default").scrubbed and b"default" not in table_bytes(there)
    assert code_of(lambda: hitherto.open(there)) == "not_a_store"


def test_a_store_that_cannot_be_made_on_one_node_is_made_nowhere(postgres, nodes):
    nodes["west"].sql("CREATE SCHEMA taken CREATE TABLE orders (id int)")
    assert code_of(lambda: hitherto.open(postgres.url("taken", nodes="east,west"))) == "not_a_store"
    with pytest.raises(hitherto.Error, match='server "north" does not exist'):
        hitherto.open(postgres.url("taken", nodes="east,north"))
    for server in (postgres, nodes["east"]):
        assert server.sql("SELECT to_regnamespace('taken')") == [(None,)]


@pytest.mark.parametrize(
    "options",
    [
        {"partitions": 65},
        {"nodes": "east,east"},
        {"nodes": "east,west", "partitions": 1},
        {"nodes": "east", "row_security": "on"},
        {"nodes": 'ea"st'},
    ],
    ids=str,
)
def test_a_layout_that_cannot_be_is_refused(postgres, options):
    assert code_of(lambda: hitherto.open(postgres.url(**options))) == "bad_location"
