"""The two walls between tenants: each statement names its tenant, and PostgreSQL holds it to that."""

import os
import re

import pytest

import hitherto
from hitherto.api.core import for_tenant, store_of
from hitherto.backends.postgres import queries
from hitherto.backends.postgres.layout import TENANT_TABLES
from hitherto.backends.postgres.session import Session
from tests.backends.postgres.test_connections import pooler  # noqa: F401
from tests.postgres import DATABASE, ROLE, schema_of
from tests.rows import prop
from tests.talk import Toy, texts


def two_tenants(db):
    tenants = for_tenant(db, "north"), for_tenant(db, "south")
    for tenant, owner in zip(tenants, ("ada", "bo"), strict=True):
        tenant.add([prop("shop", "owner", owner, 2000), *(prop(f"e{n}", "r", n, 2000) for n in range(9))])
    return tenants


@pytest.mark.parametrize(
    ("options", "leaks"),
    [({}, True), ({"row_security": "on"}, False), ({"row_security": "on", "partitions": 1}, False)],
    ids=["no wall", "wall", "wall and partitions"],
)
def test_a_query_that_forgets_its_tenant_gets_nothing_of_another(postgres, monkeypatch, options, leaks):
    with hitherto.open(postgres.url(**options), embedder=False) as db:
        north, _ = two_tenants(db)
        monkeypatch.setattr(
            queries, "TOUCHING", queries.TOUCHING.replace("@entry WHERE tenant = $1", "@entry WHERE true")
        )
        assert [held.value for held in north.touch("shop")] == (["bo"] if leaks else ["ada"])


def test_a_write_that_forgets_its_tenant_changes_nothing_of_another(postgres):
    with hitherto.open(postgres.url(row_security="on"), embedder=False) as db:
        _, south = two_tenants(db)
        database = store_of(db).backend._database
        with database.write("north", lambda session: session) as session:
            assert session.run("DELETE FROM @entry") == 10
            database.commit(session)
        with (
            pytest.raises(hitherto.Error, match="row-level security"),
            database.write("north", lambda session: session) as session,
        ):
            session.run("INSERT INTO @scope VALUES ('south', 'u1', 0, 0)")
        assert len(list(south.log())) == 10


def test_behind_a_pooler_no_tenant_is_left_in_a_session(postgres, pooler):  # noqa: F811
    url = postgres.url(host=pooler, row_security="on", index_from=2)
    with hitherto.open(url, embedder=Toy()) as db:
        north, south = two_tenants(db)
        north.remember(["I live in Leeds.", "My beagle snores."])
        assert texts(north.recall("dog", k=1)) == ["My beagle snores."]
        assert south.resolve("shop", "owner").values == ["bo"]
        assert store_of(db).backend.tenants() == ["north", "south"]
    everything = " UNION ".join(f"SELECT tenant FROM {schema_of(url)}.{table}" for table in TENANT_TABLES)
    with Session.connect(host=str(pooler), user=ROLE, dbname=DATABASE, autocommit=True) as other:
        other.prepare_threshold = None
        assert [row for _ in range(10) for row in other.execute(everything)] == []


def test_verify_and_backup_see_every_tenant(postgres, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{postgres.programs}{os.pathsep}{os.environ['PATH']}")
    with hitherto.open(url := postgres.url(row_security="on", partitions=2), embedder=False) as db:
        two_tenants(db)
        db.backup(tmp_path / "archive")
        postgres.sql(f"DELETE FROM {schema_of(url)}.word WHERE tenant = 'south'")
        assert [damage.code for damage in db.verify().damage] == ["stale_index"]
        db.verify(repair=True)
        assert db.verify().ok
    with hitherto.open(postgres.restore(url, tmp_path / "archive"), "south") as db:
        assert db.resolve("shop", "owner").values == ["bo"] and db.verify().ok


def test_a_role_that_the_wall_would_not_bind_is_refused(postgres):
    with pytest.raises(hitherto.Error, match="BYPASSRLS"):
        hitherto.open(postgres.url(user="postgres", row_security="on"))


def test_each_use_of_a_tenants_table_starts_with_the_tenant(postgres, monkeypatch):
    sent, prepare = set(), Session._next
    with hitherto.open(postgres.url(), embedder=Toy()) as db:
        monkeypatch.setattr(Session, "_next", lambda session, sql: sent.add(sql) or prepare(session, sql))
        db.add([prop("Ada Lind", "town", "York", 2000)])
        db.remember(["I live in Leeds.", "I moved to Porto last month."], session="s")
        db.recall("Where does Ada Lind live?"), db.touch("Ada Lind"), list(db.search("yor"))
        db.history("York", "town", direction="in"), db.ask("What is the town of Ada Lind?"), db.facts()
        db.erase(value="Leeds"), db.erase(session="s"), db.erase(tenant="default")
    table = rf"(?:FROM|JOIN|UPDATE|,) @(?:{'|'.join(TENANT_TABLES)})\b"
    # What follows the table's name, up to the next table or the first condition.
    conditions = [
        found for sql in sent for found in re.findall(rf"(?s){table}[^@]*?(WHERE .{{11}}|(?=@)|$)", sql)
    ]
    assert len(conditions) > 100 and set(conditions) == {"WHERE tenant = $1"}
