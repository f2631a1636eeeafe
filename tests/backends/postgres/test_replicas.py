"""Reads from a streaming replica, which may be behind or gone."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import hitherto
from hitherto.access import Keys
from hitherto.api.core import store_of
from hitherto.backends.postgres.address import parse
from hitherto.backends.postgres.session import Session
from tests.postgres import FOR_TESTS, Server, schema_of
from tests.rows import prop


def eventually(holds):
    for _ in range(3000):
        if holds():
            return
        time.sleep(0.02)
    pytest.fail("It never happened.")


@pytest.fixture(scope="module")
def servers(postgres):
    # Not the suite's server, whose many stores would take long to copy.
    settings = FOR_TESTS | {"wal_retrieve_retry_interval": "50ms"}
    with Server(settings) as primary, Server(settings, standby_of=primary) as replica:
        yield primary, replica


class Pair:
    def __init__(self, primary, replica):
        self.primary, self.replica = primary, replica
        self.url = primary.url()
        self.hosts = []

    def open(self, **options):
        options = {"replicas": self.replica.folder} | options
        return hitherto.open(self.primary.url(schema_of(self.url), **options), embedder=False)

    def is_from_replica(self, read):
        self.hosts.clear()
        read()
        return set(self.hosts) == {str(self.replica.folder)}

    @contextmanager
    def paused(self):
        self.replica.sql("SELECT pg_wal_replay_pause()")
        eventually(lambda: self.replica.sql("SELECT pg_get_wal_replay_pause_state()") == [("paused",)])
        try:
            yield
        finally:
            self.replica.sql("SELECT pg_wal_replay_resume()")


@pytest.fixture
def pair(servers, monkeypatch):
    """Its `hosts` are those that were asked for entries."""
    pair, prepare = Pair(*servers), Session._next

    def noting(session, sql):
        if "FROM @entry" in sql:
            pair.hosts.append(session.info.host)
        return prepare(session, sql)

    monkeypatch.setattr(Session, "_next", noting)
    return pair


def test_a_replica_serves_only_the_reads_that_name_an_as_known_which_it_has_reached(pair):
    with pair.open(replica_lag=10) as db:
        first = db.add([prop("e", "r", "old", 2000)]).known
        answer = db.resolve("e", "r")
        eventually(lambda: pair.is_from_replica(lambda: db.resolve("e", "r", as_known=first)))
        assert pair.is_from_replica(lambda: list(db.log(as_known=first)))
        assert not pair.is_from_replica(lambda: db.resolve("e", "r"))
        with pair.paused():
            second = db.add([prop("e", "r", "new", 2001)]).known
            assert db.resolve("e", "r").values == db.resolve("e", "r", as_known=second).values == ["new"]
            assert [row.value for row in db.log(as_known=second)] == ["old", "new"]
            assert pair.is_from_replica(lambda: db.resolve("e", "r", as_known=first))
            assert db.resolve("e", "r", as_of=answer.as_of, as_known=first) == answer
            db.declare("r", cardinality="many")
            assert db.resolve("e", "r").values == ["new", "old"]
            assert db.resolve("e", "r", as_of=answer.as_of, as_known=first) == answer


def test_stale_reads_may_miss_anothers_write_but_not_ones_own_nor_a_revoked_key(pair):
    with pair.open(replica_lag=10, stale="on") as db, hitherto.open(pair.url) as other:
        keys = Keys(store_of(db))
        key, secret = Keys(store_of(other)).create("ida", "read", ["default"])
        other.add([prop("e", "r", "1", 2001)])
        eventually(lambda: pair.is_from_replica(lambda: db.resolve("e", "r")) and keys.check(secret)[1])
        with pair.paused():
            other.add([prop("e", "r", "2", 2002)])
            assert db.resolve("e", "r").values == ["1"]
            Keys(store_of(other)).revoke(key.id)
            assert keys.check(secret) == (True, None)
            db.add([prop("e", "r", "3", 2003)])
            assert db.resolve("e", "r").values == ["3"]


def test_what_any_process_has_erased_is_not_read_from_a_replica_that_still_has_it(pair):
    with pair.open() as db, hitherto.open(pair.url + "&rewrite_mb=0", embedder=False) as other:
        known = db.add([prop("zorvane", "r", "v", 2000)]).known
        eventually(lambda: pair.is_from_replica(lambda: db.resolve("zorvane", "r", as_known=known)))
        with pair.paused():
            other.erase(entity="zorvane")
            assert db.resolve("zorvane", "r", as_known=known).values == list(db.log(as_known=known)) == []
            assert pair.replica.sql(f"SELECT entity FROM {schema_of(pair.url)}.entry") == [("zorvane",)]
        eventually(lambda: pair.is_from_replica(lambda: db.resolve("zorvane", "r", as_known=known)))


def test_an_erasure_that_is_under_way_keeps_only_its_own_tenant_off_the_replicas(pair):
    with pair.open(replica_lag=0.5) as db, hitherto.open(pair.url, embedder=False) as other:
        south = hitherto.api.core.for_tenant(db, "south")
        here, there = (each.add([prop("e", "r", "v", 2000)]).known for each in (db, south))
        eventually(lambda: pair.is_from_replica(lambda: db.resolve("e", "r", as_known=here)))
        with store_of(other).write() as current:
            current.transaction.eraser("")
            time.sleep(0.5)
            eventually(lambda: pair.is_from_replica(lambda: south.resolve("e", "r", as_known=there)))
            assert not pair.is_from_replica(lambda: db.resolve("e", "r", as_known=here))


def test_a_replica_that_lags_or_dies_is_left_out_until_it_is_back(pair, caplog):
    with pair.open(replica_lag=0.5, stale="on") as db, hitherto.open(pair.url) as other:
        other.add([prop("e", "r", "1", 2001)])
        eventually(lambda: pair.is_from_replica(lambda: db.resolve("e", "r")))
        with pair.paused():
            other.add([prop("e", "r", "2", 2002)])
            time.sleep(0.5)
            assert db.resolve("e", "r").values == ["2"]
        eventually(lambda: pair.is_from_replica(lambda: db.resolve("e", "r")))
        pair.replica.kill()
        try:
            assert db.resolve("e", "r").values == ["2"]
            eventually(lambda: "serves no reads" in caplog.text)
        finally:
            pair.replica.start()
        eventually(lambda: pair.is_from_replica(lambda: db.resolve("e", "r")))


def test_a_write_that_is_sent_again_is_not_acknowledged_before_the_synchronous_replica_has_it(pair):
    def set_replicas(names):
        pair.primary.sql(f"ALTER SYSTEM SET synchronous_standby_names = '{names}'")
        pair.primary.sql("SELECT pg_reload_conf()")

    waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    with hitherto.open(pair.url) as db, ThreadPoolExecutor(1) as thread:
        # A replica that has not come.
        set_replicas("absent")
        try:
            pair.primary.stop()
            pair.primary.start()
            first = thread.submit(db.add, [prop("e", "r", "v", 2000)])
            eventually(lambda: pair.primary.sql(f"SELECT pg_terminate_backend(pid) {waiting}"))
            assert first.exception().code == "commit_unknown"
            second = thread.submit(db.add, [prop("e", "r", "v", 2000)])
            eventually(lambda: second.done() or pair.primary.sql(f"SELECT 1 {waiting}"))
            assert not second.done()
        finally:
            set_replicas("")
        assert second.result().duplicate == 1


def test_a_server_that_is_no_replica_is_never_read(pair, postgres, caplog):
    with pair.open(replicas=postgres.folder, stale="on") as db:
        db.add([prop("e", "r", "v")])
        eventually(lambda: "does not follow the primary" in caplog.text)
        assert db.resolve("e", "r").values == ["v"] and str(postgres.folder) not in pair.hosts


def test_a_replica_gets_the_primarys_role_and_port_unless_it_names_a_port():
    address = parse("postgresql://me@one:6000,two:6000/app?replicas=three,four:7000,[::1]")
    shared = {"user": "me", "dbname": "app"}.items()
    assert address.parameters["target_session_attrs"] == "read-write"
    assert all(shared < each.parameters.items() for each in address.of_replicas())
    assert [(each.parameters["host"], each.parameters["port"]) for each in address.of_replicas()] == [
        ("three", "6000"),
        ("four", "7000"),
        ("::1", "6000"),
    ]
    for lag in ("0", "0.0", "0.05", "61", "soon"):
        with pytest.raises(hitherto.Error, match="replica_lag"):
            parse(f"postgresql://one/app?replica_lag={lag}")
