"""Scopes whose vectors pgvector indexes."""

import logging
import random
from contextlib import ExitStack

import pytest

import hitherto
from hitherto.api.core import store_of
from hitherto.backends.postgres import vector_index
from hitherto.backends.postgres.session import Session
from hitherto.backends.postgres.turns import PostgresTurnReader
from tests.postgres import ROLE, schema_of, table_bytes
from tests.talk import Toy, texts, user

TURNS = 900


def chatter(count, *, also=""):
    rng = random.Random(count)
    return [f"{also} {' '.join(f'w{rng.randrange(300)}' for _ in range(6))}".strip() for _ in range(count)]


def indexes(postgres, url):
    sql = "SELECT count(*) FROM pg_indexes WHERE schemaname = %s AND indexdef LIKE '%%USING hnsw%%'"
    return postgres.sql(sql, [schema_of(url)])[0][0]


@pytest.fixture
def open_store():
    with ExitStack() as stack:
        yield lambda url: stack.enter_context(hitherto.open(url, embedder=Toy(), extractor=False))


@pytest.fixture
def url(postgres, missing):
    if not postgres.has_pgvector:
        missing("the server has no pgvector")
    return postgres.url(index_from=500)


def test_a_scope_gets_an_index_when_it_grows_and_recalls_what_an_exact_search_does(
    postgres, url, open_store, monkeypatch
):
    db, exact = open_store(url), open_store(":memory:")
    said = [*chatter(TURNS), "my beagle", "the skoda"]
    for store in (db, exact):
        store.scope("small").remember(user("a puppy"), at="2020")
        store.remember(user(*said[:400]), at="2020")
    assert db.recall("w1").hits and indexes(postgres, url) == 0
    for store in (db, exact):
        store.remember(user(*said[400:]), at="2020")
    assert indexes(postgres, url) == 1
    assert texts(db.scope("small").recall("dog")) == ["a puppy"]
    monkeypatch.delattr(PostgresTurnReader, "vectors")
    for query in ("dog", "car", *said[:TURNS:100]):
        assert texts(db.recall(query, k=1)) == texts(exact.recall(query, k=1))


def test_an_index_is_built_by_one_process_where_shared_memory_is_short(
    postgres, url, open_store, monkeypatch
):
    script = Session.script
    refusal = """DO 'BEGIN
        IF current_setting(''max_parallel_maintenance_workers'') <> ''0'' THEN RAISE disk_full; END IF;
        END'"""
    monkeypatch.setattr(
        Session, "script", lambda self, sql: script(self, f"{sql}; {refusal}" if "USING hnsw" in sql else sql)
    )
    assert open_store(url).remember(user(*chatter(500)), at="2020").unembedded == 0
    assert indexes(postgres, url) == 1


def test_a_filter_that_shuts_out_all_the_nearest_turns_still_gets_the_best_of_the_rest(url, open_store):
    db = open_store(url)
    db.remember(user(*(f"dog {n}" for n in range(500))), session="dogs")
    others = chatter(TURNS)
    others[333] = "beagle"
    before = db.remember(user(*others), session="others").known
    db.remember(user("puppy"), session="others")
    assert texts(db.recall("dog", k=1, session="others")) == ["puppy"]
    found = db.recall("dog", k=10, session="others", as_known=before)
    assert (texts(found)[0], len(found.hits)) == (others[333], 10)


def test_erasure_and_reembedding_reach_the_index(postgres, url, open_store):
    db, other = open_store(url).scope("large"), open_store(url).scope("large")
    db.remember(user(*chatter(600)), session="kept")
    db.remember(user("my beagle"), session="secret")
    assert texts(other.recall("dog", k=1)) == ["my beagle"]
    reader = store_of(db).backend.turns("default", "large")
    [(_, data)] = reader.vectors(reader.state().model, 600, 1)
    assert table_bytes(url).count(data) >= 2
    db.erase(session="secret")
    assert "my beagle" not in texts(other.recall("dog"))
    assert data not in table_bytes(url)
    db.remember(user("the skoda"))
    db.reembed(Toy("new", 64))
    assert (indexes(postgres, url), texts(db.recall("car", k=1))) == (1, ["the skoda"])
    open_store(url).erase(scope="large")
    assert indexes(postgres, url) == 0


def test_without_pgvector_a_large_scope_works_and_says_what_is_slower(postgres, open_store, caplog):
    postgres.sql(f"CREATE DATABASE plain OWNER {ROLE}")
    vector_index._warn_once.cache_clear()
    db = open_store(postgres.url(database="plain", index_from=20))
    with caplog.at_level(logging.WARNING, "hitherto"):
        db.remember(user(*chatter(30), "my beagle"))
        db.remember(user(*chatter(31)))
    [warning] = caplog.messages
    assert "loads them all" in warning and "CREATE EXTENSION vector" in warning
    assert texts(db.recall("dog", k=1)) == ["my beagle"]
