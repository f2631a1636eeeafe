"""Writers beside each other, lost connections, and a pooler."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest

import hitherto
from hitherto import limits
from hitherto.api.core import store_of
from hitherto.backends.postgres import pool
from hitherto.backends.postgres.address import parse
from hitherto.backends.postgres.pool import Pool
from hitherto.backends.postgres.session import Session
from hitherto.store.writing import READ_AHEAD_ROWS
from tests.postgres import DATABASE, ROLE, Unavailable, schema_of
from tests.rows import edge, prop
from tests.talk import Toy, texts


def code_of(act):
    with pytest.raises(hitherto.Error) as refusal:
        act()
    return refusal.value.code


def cut_connections(postgres):
    postgres.sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = %s", [ROLE])


@pytest.fixture
def url(postgres):
    return postgres.url()


@pytest.fixture(scope="module")
def pooler(postgres, missing):
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(postgres.pooler(size=5))
        except Unavailable as reason:
            missing(str(reason))
        yield folder


def test_a_write_holds_up_its_own_tenant_only(url, monkeypatch):
    monkeypatch.setattr(limits, "WRITE_WAIT_SECONDS", 0.2)
    with (
        hitherto.open(url, "north") as north,
        hitherto.open(url, "north") as twin,
        hitherto.open(url, "south") as south,
    ):
        north.add([prop("e", "r", "first")])
        with store_of(north).write():
            assert south.add([prop("e", "r", "v")]).recorded == 1
            assert twin.resolve("e", "r").values == ["first"]
            assert code_of(lambda: twin.add([prop("e", "r", "v")])) == "busy"
        assert twin.add([prop("e", "r", "v")]).recorded == 1


@pytest.mark.parametrize("pooled", [False, True], ids=["direct", "pooler"])
def test_among_writers_with_skewed_clocks_stamps_rise_and_each_read_can_be_repeated(
    postgres, pooled, request
):
    url = postgres.url(host=request.getfixturevalue("pooler")) if pooled else postgres.url()

    def write_and_read(host):
        with hitherto.open(url, clock=lambda: datetime.now(UTC) + timedelta(minutes=host - 2)) as db:
            return [
                (db.add([edge("club", "has", f"{host}.{n}", 2000)]), db.resolve("club", "has"))
                for n in range(12)
            ]

    with ThreadPoolExecutor(4) as threads:
        seen = [pair for pairs in threads.map(write_and_read, range(4)) for pair in pairs]
    with hitherto.open(url) as db:
        stamps = [row.known for row in db.log()]
        assert stamps == sorted({receipt.known for receipt, _ in seen}) and len(stamps) == 48
        for receipt, answer in seen:
            assert answer.as_known >= receipt.known
            assert db.resolve("club", "has", as_of=answer.as_of, as_known=answer.as_known) == answer


def test_every_kind_of_work_goes_through_a_pooler_and_leaves_nothing_in_its_sessions(postgres, pooler):
    with hitherto.open(postgres.url(host=pooler, index_from=2), embedder=Toy()) as db:
        assert db.add(prop(f"e{n}", "r", "v", 2000) for n in range(50)).recorded == 50
        db.remember(["I live in Leeds.", "My beagle snores."], session="s")
        assert texts(db.recall("dog", k=1)) == ["My beagle snores."]
        assert "Leeds" in [fact.value for fact in db.facts("user")]
        assert db.erase(session="s").scrubbed and db.verify().ok
    with Session.connect(host=str(pooler), user=ROLE, dbname=DATABASE, autocommit=True) as other:
        other.prepare_threshold = None
        left = """SELECT name FROM pg_settings WHERE source = 'session'
                  AND name NOT IN ('application_name', 'client_encoding')
                  UNION SELECT name FROM pg_prepared_statements"""
        assert [row for _ in range(10) for row in other.execute(left)] == []


def test_a_point_read_is_one_statement(db, monkeypatch):
    db.add([edge("acme", "ceo", "ada", 2015), prop("acme", "town", "York", 2015)])
    reads = [("acme", "ceo", "out"), ("ada", "ceo", "in"), ("acme", "town", "out")]
    answers = [db.resolve(entity, relation, direction=way) for entity, relation, way in reads]
    sent, rows = [], Session.rows
    monkeypatch.setattr(Session, "rows", lambda *arguments: sent.append(arguments) or rows(*arguments))
    assert [db.resolve(entity, relation, direction=way) for entity, relation, way in reads] == answers
    assert len(sent) == len(reads)


def test_a_connection_that_was_lost_while_idle_is_replaced_unseen(postgres, db):
    db.add([prop("e", "r", "1", 2001)])
    assert db.resolve("e", "r").values == ["1"]
    cut_connections(postgres)
    assert db.resolve("e", "r").values == ["1"]
    assert db.add([prop("e", "r", "2", 2002)]).recorded == 1


def connections_of(postgres, name):
    return len(postgres.sql("SELECT 1 FROM pg_stat_activity WHERE application_name = %s", [name]))


def test_lost_connections_are_replaced_one_for_one_and_in_silence(postgres, caplog):
    with hitherto.open(postgres.url(application_name="unlucky")) as db:
        for number in range(4):
            cut_connections(postgres)
            db.add([prop("e", "r", number, 2000 + number)])
            assert db.resolve("e", "r").values == [str(number)]
        assert (connections_of(postgres, "unlucky"), caplog.text) == (2, "")


def test_many_threads_share_few_connections_and_give_up_those_that_they_no_longer_use(postgres, monkeypatch):
    readers = Pool(parse(postgres.url(pool_size=2)))

    def use(_):
        session = readers.take(deadline=0)
        pid = session.value("SELECT pg_backend_pid() FROM pg_sleep(0.002)")
        readers.give_back(session)
        return pid

    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(use, range(100)))) == 2
    one, other = readers.take(0), readers.take(0)
    assert code_of(lambda: readers.take(0, patience=0.01)) == "busy"
    monkeypatch.setattr(pool, "_IDLE_SECONDS", 0)
    readers.give_back(one), readers.give_back(other)
    assert (one.closed, other.closed) == (True, False)
    readers.close()
    assert other.closed


def test_a_connection_that_is_lost_in_a_write_stores_nothing_and_says_so(postgres, db):
    def rows():
        yield from [prop("e", "r", "v", 2000)] * (READ_AHEAD_ROWS + 1)
        cut_connections(postgres)

    assert code_of(lambda: db.add(rows())) == "connection_lost"
    assert list(db.log()) == []
    assert db.add([prop("e", "r", "v", 2000)]).recorded == 1


def test_a_connection_that_is_lost_in_a_commit_says_that_the_outcome_is_unknown(postgres, db, monkeypatch):
    commit = Session.commit
    monkeypatch.setattr(Session, "commit", lambda session: (cut_connections(postgres), commit(session)))
    assert code_of(lambda: db.add([prop("e", "r", "v", 2000)])) == "commit_unknown"


def test_a_call_waits_for_a_server_that_is_away_and_then_names_the_cause(postgres, monkeypatch, caplog):
    postgres.sql(f"CREATE ROLE visitor LOGIN IN ROLE {ROLE}")
    with hitherto.open(postgres.url(user="visitor", password="hunter2")) as db:
        postgres.sql("ALTER ROLE visitor NOLOGIN")
        with monkeypatch.context() as patch, pytest.raises(hitherto.Error, match="not permitted to log in"):
            patch.setattr(limits, "RECONNECT_SECONDS", 0)
            db.resolve("e", "r")
        back = threading.Timer(0.3, postgres.sql, ["ALTER ROLE visitor LOGIN"])
        back.start()
        assert db.add([prop("e", "r", "v")]).recorded == 1
        back.join()
    assert "hunter2" not in caplog.text
    assert code_of(lambda: db.resolve("e", "r")) == "closed"


def test_a_tenant_that_is_erased_and_made_again_is_new_to_another_process(url):
    with (
        hitherto.open(url, embedder=Toy(), extractor=False) as db,
        hitherto.open(url, embedder=Toy()) as other,
    ):
        db.remember("My beagle snores.")
        assert texts(other.recall("dog")) == ["My beagle snores."]
        db.erase(tenant="default")
        db.remember("A puppy barks.")
        assert texts(other.recall("dog")) == ["A puppy barks."]


def test_each_index_of_a_tenants_table_starts_with_the_tenant(postgres, url, db):
    indexes = postgres.sql("SELECT indexdef FROM pg_indexes WHERE schemaname = %s", [schema_of(url)])
    assert indexes and all("btree (tenant" in definition for (definition,) in indexes)
