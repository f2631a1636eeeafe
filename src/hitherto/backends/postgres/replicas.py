"""Which streaming replicas may serve a read just now.

A watcher notes where the primary's log ends. A replica that has replayed up to a note holds all that was
committed before it, and is trusted until the note is `replica_lag` old.

Invariant: no read that starts after an erasure's commit goes to a replica that lacks it. The erasure takes a
lock that notes list, and waits out the older notes before it commits. Only spans of time are compared, so
hosts' clocks may differ.
"""

import logging
import random
import threading
import time
import weakref
import zlib
from collections import deque
from typing import Any, NamedTuple

import psycopg

from hitherto.backends.postgres.address import Address
from hitherto.backends.postgres.database import Database
from hitherto.backends.postgres.pool import Pool
from hitherto.backends.postgres.session import Session
from hitherto.errors import StoreError

_LOOKS_PER_LAG = 5
_LONGEST_PAUSE_SECONDS = 15
_REPLAYED = "SELECT (pg_last_wal_replay_lsn() - '0/0')::bigint WHERE pg_is_in_recovery()"
# The locks are read before the position, so an erasure is listed or lies before that.
_NOTE = """
    SELECT replica_lag, erasing, (pg_current_wal_flush_lsn() - '0/0')::bigint FROM (
        SELECT replica_lag, ARRAY(
            SELECT objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2
            AND classid::bigint = $2) AS erasing
        FROM @store OFFSET 0) s"""
_MAKE_ERASURES_WAIT = "UPDATE @store SET replica_lag = greatest(replica_lag, $2) RETURNING 1"


def _key(name: str) -> int:
    return zlib.crc32(name.encode()) >> 1


def announce_erasure(session: Session, tenant: str) -> float:
    """Keep the tenant's reads off the replicas. Gives the `time.monotonic` from which it may be committed."""
    session.run("SELECT pg_advisory_xact_lock_shared($1::int, $2::int)", _key(session.schema), _key(tenant))
    lag: float = session.value("SELECT replica_lag FROM @store")
    return time.monotonic() + lag


class _Note(NamedTuple):
    taken: float
    position: int
    erasing: frozenset[int]


class Unavailable(Exception):
    """The replica gave no answer. The primary will."""


class Replica:
    def __init__(self, primary: Database, address: Address) -> None:
        self._primary, self._address, self._pool = primary, address, Pool(address)
        self._ahead: deque[_Note] = deque(maxlen=_LOOKS_PER_LAG + 1)
        self._complaint: str | None = None
        # The newest note that it has replayed.
        self.reached: _Note | None = None

    def read(self, sql: str, tenant: str, *parameters: object) -> list[Any]:
        try:
            with self._pool.lend_at_once() as session:
                return self._primary.rows_of_tenant(session, sql, tenant, *parameters)
        except (psycopg.Error, StoreError) as error:
            self.reached = None
            raise Unavailable from error

    def look(self) -> bool:
        """Whether it answered."""
        try:
            self._look()
            complaint = None
        except (psycopg.Error, StoreError) as error:
            self.reached = None
            complaint = str(error if isinstance(error, StoreError) else self._primary.fault(error))
        if complaint and not self._complaint and not self._pool.closed:
            logging.getLogger("hitherto").warning(
                "The replica %s serves no reads. %s", self._address, complaint
            )
        self._complaint = complaint
        return complaint is None

    def close(self) -> None:
        self._pool.close()

    def _look(self) -> None:
        with self._pool.lend_at_once() as session:
            replayed = session.value(_REPLAYED)
        taken, lag = time.monotonic(), self._address.replica_lag
        [(waited, erasing, position)] = self._primary.read(_NOTE, "", _key(self._address.schema))
        if replayed is None or replayed > position:
            raise StoreError("It does not follow the primary.", "not_a_replica")
        if waited < lag:
            self._primary.read(_MAKE_ERASURES_WAIT, "", lag)
            return
        self._ahead.append(_Note(taken, position, frozenset(erasing)))
        while self._ahead and self._ahead[0].position <= replayed:
            self.reached = self._ahead.popleft()


class Replicas:
    def __init__(self, primary: Database) -> None:
        self._primary, self._lag = primary, primary.address.replica_lag
        self._all = [Replica(primary, address) for address in primary.address.of_replicas()]
        # When this process last wrote to each tenant. Old times are dropped now and then.
        self._written: dict[str, float] = {}
        self._written_lock = threading.Lock()
        stop = threading.Event()
        self.close = weakref.finalize(self, _close, stop, self._all)
        for replica in self._all:
            arguments = (replica, stop, self._lag / _LOOKS_PER_LAG)
            threading.Thread(target=_watch, args=arguments, name="hitherto-replica", daemon=True).start()

    def choose(self, tenant: str, *, with_own_writes: bool) -> Replica | None:
        # What a write decides must rest on all that is committed.
        if self._primary.is_writing():
            return None
        oldest = time.monotonic() - self._lag
        if with_own_writes:
            oldest = max(oldest, self._written.get(tenant, oldest))
        fit = [
            replica
            for replica in self._all
            if (note := replica.reached) and note.taken > oldest and _key(tenant) not in note.erasing
        ]
        return random.choice(fit) if fit else None

    def note_write(self, tenant: str) -> None:
        with self._written_lock:
            written, now = self._written, time.monotonic()
            written[tenant] = now
            if len(written) > 4096:
                self._written = {name: when for name, when in written.items() if when > now - self._lag}


def _watch(replica: Replica, stop: threading.Event, pause: float) -> None:
    wait = pause
    while not stop.is_set():
        wait = pause if replica.look() else min(2 * wait, _LONGEST_PAUSE_SECONDS)
        stop.wait(wait)


def _close(stop: threading.Event, replicas: list[Replica]) -> None:
    stop.set()
    for replica in replicas:
        replica.close()
