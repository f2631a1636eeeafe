"""The one place that hands out connections: for a tenant's reads, for its writes, and for upkeep.

Invariants: a read is one statement, and so one snapshot. Reads and writes have a pool each, since a writer
reads too, and must not wait for a connection behind the writers that wait for it. No driver error gets out.
"""

import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

import psycopg
from psycopg import errors

from hitherto import limits
from hitherto.backends.postgres.address import Address
from hitherto.backends.postgres.layout import EVERY_TENANT_SETTING, PLAIN, Layout, suffix
from hitherto.backends.postgres.pool import Pool, connect, said, unreachable
from hitherto.backends.postgres.session import PLANNING, Session
from hitherto.errors import StoreError

_Begun = TypeVar("_Begun")

_PAUSE_SECONDS = 0.02
_TENANTS_KEPT = 65_536
_PARTITION = """
    SELECT n FROM generate_series(0, $3::int - 1) n
    WHERE satisfies_hash_partition(to_regclass($2), $3::int, n, $1)"""
_NODE = """
    SELECT option_name, option_value FROM pg_foreign_server, pg_options_to_table(srvoptions)
    WHERE srvname = $2 AND option_name IN ('host', 'hostaddr', 'port', 'dbname', 'target_session_attrs')"""
# A node's transactions are at REPEATABLE READ, and fail if they have waited for a row. So writers wait here.
_QUEUE_FOR_NODE = "SELECT pg_advisory_xact_lock(hashtextextended($1, hashtext($2)))"
# A write that found only duplicates vouches for rows whose own commit may have been cut off before a
# synchronous replica had them. Locking a row logs something, so this commit waits for all before it.
_AWAIT_REPLICAS = (
    "SELECT 1 FROM @store WHERE current_setting('synchronous_standby_names') != '' FOR KEY SHARE"
)
_FAULTS: tuple[tuple[Any, str, str], ...] = (
    (
        errors.LockNotAvailable,
        "busy",
        "Another writer held it for too long. Try again when that one has finished.",
    ),
    (errors.DiskFull, "disk_full", "The server's disk is full. Free some space; the write was undone."),
    (errors.ReadOnlySqlTransaction, "read_only", "The server takes no writes. Connect to the primary."),
    (errors.InsufficientPrivilege, "no_privilege", "Grant the role that right; docs/postgres.md says how."),
    ((errors.DataCorrupted, errors.IndexCorrupted), "damaged", "It is damaged. Restore it from a backup."),
    (
        (errors.DuplicatePreparedStatement, errors.InvalidSqlStatementName),
        "database_error",
        "A pooler may have lost a prepared statement. Add prepare=off to the address.",
    ),
    (
        errors.SqlclientUnableToEstablishSqlconnection,
        "cannot_connect",
        "Check that the node runs, and its foreign server and user mapping.",
    ),
    (psycopg.Error, "database_error", "The operation was undone."),
)


class Database:
    def __init__(self, address: Address) -> None:
        self.address = address
        self.layout, self._plain = PLAIN, True
        self._partitions: dict[str, str] = {}
        self._readers, self._writers = Pool(address), Pool(address)
        self._thread = threading.local()
        # A tenant's writers queue here, so that they can't take all the connections from other tenants.
        self._queues: weakref.WeakValueDictionary[str, threading.Semaphore] = weakref.WeakValueDictionary()
        self._queues_lock = threading.Lock()

    def use(self, layout: Layout) -> None:
        self.layout, self._plain = layout, layout == PLAIN

    def read(self, sql: str, tenant: str, *parameters: object) -> list[Any]:
        """Committed rows of one tenant, which is $1. If the connection is lost, it reads again."""
        deadline = time.monotonic() + limits.RECONNECT_SECONDS
        while True:
            session = None
            try:
                session = self._readers.take(deadline)
                if self._plain:
                    return session.rows(sql, tenant, *parameters)
                return self.rows_of_tenant(session, sql, tenant, *parameters)
            except psycopg.Error as error:
                self._pause_or_raise(error, session, deadline)
            finally:
                if session is not None:
                    self._readers.give_back(session)

    def rows_of_tenant(self, session: Session, sql: str, tenant: str, *parameters: object) -> list[Any]:
        """As `read`, once, on a session that is in no transaction."""
        session.partition = self._partition(session, tenant)
        rows = session.rows_admitting if self.layout.row_security else session.rows
        return rows(sql, tenant, *parameters)

    def enter(self, session: Session, tenant: str) -> None:
        """Give a transaction to one tenant."""
        session.partition = self._partition(session, tenant)
        if self.layout.row_security:
            session.admit(tenant)

    def is_writing(self) -> bool:
        """Whether this thread is."""
        return getattr(self._thread, "writes", False)

    @contextmanager
    def write(self, tenant: str, begin: Callable[[Session], _Begun]) -> Iterator[_Begun]:
        """An open transaction, which is undone unless it is given to `commit`.

        `begin` does its first work, and is tried again if the connection is lost. What follows can't be.
        """
        if self.is_writing():
            raise StoreError(
                "A write can't start inside another. Put the rows in a list before you add them.",
                "nested_write",
            )
        with self._queues_lock:
            queue = self._queues.setdefault(tenant, threading.Semaphore())
        if not queue.acquire(timeout=limits.WRITE_WAIT_SECONDS):
            raise self.fault(errors.LockNotAvailable("the tenant is locked"))
        with ExitStack() as stack:
            stack.callback(queue.release)
            stack.callback(setattr, self._thread, "writes", False)
            self._thread.writes = True
            session, begun = self._begin(tenant, begin)
            stack.callback(self._end, session)
            try:
                yield begun
                if session.undo():
                    session.rows(_AWAIT_REPLICAS)
            except psycopg.Error as error:
                if not _lost(error, session):
                    raise self.fault(error) from error
                raise StoreError(
                    f"The connection to {self.address} was lost during a write "
                    f"({said(error, self.address)}). Nothing of it was stored. Send it again.",
                    "connection_lost",
                ) from None

    def commit(self, session: Session) -> None:
        try:
            session.commit()
        except psycopg.Error as error:
            # A node commits before the first server does, whatever then goes wrong there.
            if not (session.closed or self.layout.nodes):
                raise
            raise StoreError(
                f"The connection to {self.address} was lost during a commit ({said(error, self.address)}). "
                "The write is stored whole or not at all. Send it again: what is stored counts as duplicate.",
                "commit_unknown",
            ) from None

    @contextmanager
    def upkeep(self, node: str | None = None) -> Iterator[Session]:
        """Its own connection to the primary or a node, for work that spans tenants or is no transaction."""
        address = self.address if node is None else self.address.elsewhere(dict(self.read(_NODE, "", node)))
        session = connect(address)
        try:
            yield session
        except psycopg.Error as error:
            raise self.fault(error) from error
        finally:
            session.close()

    def close(self) -> None:
        self._readers.close()
        self._writers.close()

    def fault(self, error: psycopg.Error) -> StoreError:
        code, advice = next((code, advice) for kind, code, advice in _FAULTS if isinstance(error, kind))
        return StoreError(f"Can't use the store {self.address} ({said(error, self.address)}). {advice}", code)

    def _partition(self, session: Session, tenant: str) -> str:
        if not (count := self.layout.partitions):
            return ""
        if (found := self._partitions.get(tenant)) is None:
            if len(self._partitions) >= _TENANTS_KEPT:
                self._partitions.clear()
            number = session.value(_PARTITION, tenant, f'"{session.schema}".tenant', count)
            found = self._partitions[tenant] = suffix(number)
        return found

    def _begin(self, tenant: str, begin: Callable[[Session], _Begun]) -> tuple[Session, _Begun]:
        deadline = time.monotonic() + limits.RECONNECT_SECONDS
        while True:
            session = None
            try:
                with ExitStack() as unless_begun:
                    session = self._writers.take(deadline)
                    unless_begun.callback(self._end, session)
                    wait = f"lock_timeout = {max(1, round(limits.WRITE_WAIT_SECONDS * 1000))}"
                    settings = (wait, *PLANNING) if session.pooled else (wait,)
                    # At a stricter level, a writer that has waited would not see the one before it.
                    session.script("; SET LOCAL ".join(["BEGIN ISOLATION LEVEL READ COMMITTED", *settings]))
                    self.enter(session, tenant)
                    if self.layout.nodes:
                        session.run(_QUEUE_FOR_NODE, tenant, session.schema)
                    begun = begin(session)
                    unless_begun.pop_all()
                    return session, begun
            except psycopg.Error as error:
                self._pause_or_raise(error, session, deadline)

    def _end(self, session: Session) -> None:
        try:
            # If this fails the connection is gone, and the server has undone the transaction itself.
            with suppress(psycopg.Error):
                session.undo()
        finally:
            self._writers.give_back(session)

    def _pause_or_raise(self, error: psycopg.Error, session: Session | None, deadline: float) -> None:
        """After a step that changed nothing."""
        lost = session is not None and _lost(error, session)
        if not (lost or isinstance(error, errors.SerializationFailure | errors.DeadlockDetected)):
            raise self.fault(error) from error
        if time.monotonic() > deadline:
            raise unreachable(self.address, error) if lost else self.fault(error)
        time.sleep(_PAUSE_SECONDS)


def see_every_tenant(session: Session) -> None:
    """Begin a transaction that row-level security hides nothing from."""
    session.script(f"BEGIN; SET LOCAL {EVERY_TENANT_SETTING} = on")


def _lost(error: psycopg.Error, session: Session) -> bool:
    """Our connection, or the server's own to a node."""
    return session.closed or (error.sqlstate or "").startswith(("08", "57P"))
