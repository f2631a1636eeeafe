"""Connections to one server, each opened by the caller that needs it.

The driver's own pool connects in the background. There it hides why a connection was refused, and it grows
with each one that is lost, so that a few restarts of the server use up all its slots.
"""

import os
import random
import threading
import time
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from hitherto import limits
from hitherto.backends.postgres.address import Address
from hitherto.backends.postgres.session import Session
from hitherto.errors import StoreError

_CONNECT_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 0.5
_IDLE_SECONDS = 600


def connect(address: Address) -> Session:
    timeout = os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS)
    arguments: dict[str, Any] = {"connect_timeout": timeout, **address.parameters}
    session = None
    try:
        session = Session.connect(**arguments, autocommit=True)
        session.set_up(address)
    except psycopg.Error as error:
        if session is not None:
            session.close()
        raise unreachable(address, error) from None
    return session


def said(error: psycopg.Error, address: Address) -> str:
    # Not the server's detail, which quotes rows.
    first_line = (error.diag.message_primary or str(error)).strip().partition("\n")[0]
    return address.without_secrets(" ".join(first_line.split()))


def unreachable(address: Address, error: psycopg.Error) -> StoreError:
    return StoreError(
        f"Can't connect to {address} ({said(error, address)}). "
        "Check the address, the password, and that the server runs.",
        "cannot_connect",
    )


class Pool:
    """Callers that have to wait are served in turn. While none does, no lock is taken."""

    def __init__(self, address: Address) -> None:
        self._address = address
        # Each with the time of its last use, the latest last.
        self._idle: deque[tuple[Session, float]] = deque()
        self._unopened = address.pool_size
        self._waiting: deque[object] = deque()
        self._changed = threading.Condition()
        self.closed = False
        weakref.finalize(self, _close_all, self._idle)

    def take(self, deadline: float, patience: float | None = None) -> Session:
        """Waits for a server that is away until `deadline`, and for busy connections `patience` seconds."""
        if not self._waiting:
            try:
                return self._idle.pop()[0]
            except IndexError:
                pass
        pause = 0.02
        while (session := self._in_turn(limits.WRITE_WAIT_SECONDS if patience is None else patience)) is None:
            try:
                return connect(self._address)
            except BaseException as error:
                self._free(1)
                if not isinstance(error, StoreError) or time.monotonic() >= deadline:
                    raise
            time.sleep(random.uniform(0, pause := min(2 * pause, _LONGEST_PAUSE_SECONDS)))
        return session

    @contextmanager
    def lend_at_once(self) -> Iterator[Session]:
        """For a server that is not worth waiting for."""
        session = self.take(deadline=0, patience=1)
        try:
            yield session
        finally:
            self.give_back(session)

    def give_back(self, session: Session) -> None:
        idle, now = self._idle, time.monotonic()
        if session.pgconn.transaction_status != TransactionStatus.IDLE:
            session.close()
            # What has ended one connection has most likely ended the others.
            self._free(1 + _close_all(idle))
            return
        idle.append((session, now))
        if self.closed:
            self.close()
        elif self._waiting:
            self._free(0)
        elif len(idle) > 1:
            self._close_if_unused(now - _IDLE_SECONDS)

    def close(self) -> None:
        self.closed = True
        self._free(_close_all(self._idle))

    def _in_turn(self, patience: float) -> Session | None:
        """An idle connection, or None for the right to open one."""
        ticket, deadline = object(), time.monotonic() + patience
        with self._changed:
            self._waiting.append(ticket)
            try:
                while not self.closed:
                    if self._waiting[0] is ticket:
                        with suppress(IndexError):
                            return self._idle.pop()[0]
                        if self._unopened:
                            self._unopened -= 1
                            return None
                    if not self._changed.wait(deadline - time.monotonic()):
                        raise StoreError(
                            f"All {self._address.pool_size} connections to {self._address} stayed busy. "
                            "Raise pool_size in the address.",
                            "busy",
                        )
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()
        raise StoreError(f"The store {self._address} was closed. Open it again.", "closed")

    def _close_if_unused(self, since: float) -> None:
        with suppress(IndexError):
            if self._idle[0][1] < since:
                self._idle.popleft()[0].close()
                self._free(1)

    def _free(self, places: int) -> None:
        with self._changed:
            self._unopened += places
            self._changed.notify_all()


def _close_all(idle: deque[tuple[Session, float]]) -> int:
    closed = 0
    with suppress(IndexError):
        while True:
            idle.pop()[0].close()
            closed += 1
    return closed
