"""One scope of one tenant, with its clock. Everything else in this package acts through it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from datetime import datetime
from typing import NamedTuple, Protocol, runtime_checkable

from hitherto import limits
from hitherto.backends.base import RESERVED as RESERVED
from hitherto.backends.base import Backend, Transaction
from hitherto.errors import InvalidInput, shown
from hitherto.model.entry import Entry
from hitherto.model.instant import UNKNOWN, Instant, micros_of_datetime, parse_instant, period_end
from hitherto.model.keys import within
from hitherto.store.shapes import Shapes

COMMON_SCOPE = ""
# As a bound on `known`: all that is committed.
LATEST = 2**62


class Write(NamedTuple):
    """A transaction with its stamp. The stamp is taken under the lock, so stamps follow commit order."""

    transaction: Transaction
    stamp: int


@runtime_checkable
class Guarded(Protocol):
    """A back end as one of a server's callers may use it."""

    def needs_admin(self, action: str) -> None: ...


class Store:
    # Who the rows and turns written through this handle are by.
    by = ""

    def __init__(
        self,
        backend: Backend,
        tenant: str,
        scope: str = COMMON_SCOPE,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        self.backend = backend
        self.tenant = tenant
        self.scope = scope
        self.log = backend.log(tenant, scope)
        self.shapes = Shapes(self.log)
        # The entries of the scope's rules, under the revision at which they were read.
        self.rule_entries: dict[int, list[Entry]] = {}
        self._clock = clock

    def in_scope(self, scope: str) -> "Store":
        return Store(self.backend, self.tenant, scope, self._clock)

    def written_by(self, by: str) -> "Store":
        view = copy(self)
        view.by = by
        return view

    def through(self, backend: Backend, tenant: str) -> "Store":
        """The common scope of a tenant, on the same clock."""
        return Store(backend, tenant, COMMON_SCOPE, self._clock)

    def needs_admin(self, action: str) -> None:
        """Announce an act that a server keeps for admins, where the rows that it writes would not show it."""
        if isinstance(self.backend, Guarded):
            self.backend.needs_admin(action)

    def clock(self) -> int:
        if self._clock is None:
            return time.time_ns() // 1000
        moment = self._clock()
        if not isinstance(moment, datetime) or moment.utcoffset() is None:
            raise InvalidInput(
                f"The clock gave {shown(moment)}. It must give an aware datetime, as datetime.now(UTC) does.",
                "bad_clock",
            )
        return micros_of_datetime(moment)

    def pin(self, as_known: object) -> Instant:
        """The `as_known` to echo, for a read that takes more than one look at the log."""
        return Instant(min(known_bound(as_known), self.log.latest_stamp()))

    @contextmanager
    def write(self) -> Iterator[Write]:
        with self.backend.transaction(self.tenant) as transaction:
            yield Write(transaction, max(self.clock(), transaction.latest_stamp + 1))


def known_bound(as_known: object) -> int:
    """The last microsecond that `as_known` includes: a bare date means the end of that day."""
    return LATEST if as_known is None else period_end(moment(as_known, "as_known")) - 1


def moment(when: object, field: str) -> Instant:
    """An instant that can be asked about."""
    instant = parse_instant(when, field)
    if instant.micros == UNKNOWN:
        raise InvalidInput(f'{field} can\'t be "unknown". Give a date, or leave it out.', "bad_instant")
    return instant


def exact_name(name: object, kind: str) -> str:
    """The name of a tenant, scope or session. It is never folded."""
    if not isinstance(name, str) or not name.strip():
        raise InvalidInput(f"A {kind}'s name must be text that is not blank, not {shown(name)}.", "bad_name")
    if kind != "session" and name.startswith(RESERVED):
        raise InvalidInput(f"A {kind}'s name can't start with {RESERVED!r}, which is reserved.", "bad_name")
    return within(name, limits.NAME_BYTES, f"The {kind}'s name")
