"""Damage that is planted behind the store's back, and bytes that erasure leaves."""

import pytest

import hitherto
from hitherto.backends.postgres import erasure
from tests.postgres import schema_of, table_bytes
from tests.rows import edge, prop
from tests.talk import Toy


def answers(db):
    return (
        list(db.search("tient")),
        db.resolve("acme", "motto").values,
        db.scope("u1").recall("Leeds").hits[0].text,
    )


@pytest.mark.parametrize(
    ("script", "code", "repairable"),
    [
        ("DELETE FROM word WHERE word = 'tient'", "stale_index", True),
        ("DELETE FROM term", "stale_index", True),
        ("UPDATE relation SET has_scalars = false", "stale_index", True),
        ("DELETE FROM unindexed_term", "stale_index", True),
        ("DELETE FROM decision_key", "stale_index", True),
        ("DROP INDEX entry_in", "missing_index", True),
        ("INSERT INTO job VALUES ('default', 'u1', 0, 99, NULL, 0, NULL)", "orphan", True),
        ("DELETE FROM scope WHERE scope = 'u1'", "orphan", False),
        ("UPDATE entry SET at = at + 1 WHERE relation = 'ceo'", "wrong_address", False),
    ],
)
def test_damage_is_named_and_mended_if_it_is_derived(postgres, script, code, repairable):
    with hitherto.open(url := postgres.url(), embedder=Toy()) as db:
        db.add(
            [edge("acme", "ceo", "ada", 2015, evidence="minutes"), prop("acme", "motto", "Ça tient", 2016)]
        )
        db.scope("u1").remember("I live in Leeds.")
        before = answers(db)
        postgres.sql(f"SET search_path = {schema_of(url)}; {script}")
        assert code in {damage.code for damage in db.verify().damage}
        db.verify(repair=True)
        assert db.verify().ok == repairable
        assert not repairable or answers(db) == before


def test_erased_bytes_stay_while_an_old_snapshot_lives_and_never_reach_the_statistics(postgres, monkeypatch):
    monkeypatch.setattr(erasure, "_WAIT_SECONDS", 0.2)
    with hitherto.open(url := postgres.url(), embedder=False) as db, postgres.connect() as reader:
        db.add([prop("zorvane", "r", n, 2000) for n in range(3)])
        reader.execute(f"ANALYZE {schema_of(url)}.entry, {schema_of(url)}.word")
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        assert not db.erase(entity="zorvane").scrubbed and b"zorvane" in table_bytes(url)
        reader.execute("COMMIT")
        assert db.process().warnings == [] and b"zorvane" not in table_bytes(url)
    assert postgres.sql("SELECT attname FROM pg_stats s WHERE s::text LIKE '%zorvane%'") == []


def test_a_large_store_is_written_anew_only_when_its_address_allows_it(postgres):
    with hitherto.open(url := postgres.url(rewrite_mb=0), embedder=False) as db:
        db.add([prop("zorvane", "r", "v")])
        assert not db.erase(entity="zorvane").scrubbed and list(db.log()) == []
    with hitherto.open(postgres.url(schema_of(url)), embedder=False) as db:
        assert db.process().warnings == [] and b"zorvane" not in table_bytes(url)
