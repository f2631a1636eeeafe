"""One connection, as the rest of the back end uses it.

In SQL, `@name` is a table of the store's schema. Nothing rests on the search path or on other state of the
session, because a pooler may run each transaction on another one. While a session is in a tenant, `@name`
is that tenant's partition, so that its plans are those of a plain table and touch no other node.
"""

import re
import socket
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache
from itertools import count
from typing import Any

import psycopg
from psycopg.pq import ExecStatus, Format, TransactionStatus
from psycopg.types.numeric import Int8BinaryDumper
from psycopg.types.string import StrBinaryDumper, StrDumperUnknown

from hitherto.backends.postgres.address import Address
from hitherto.backends.postgres.layout import TENANT_SETTING, TENANT_TABLES

# Fewer rows than this are inserted quicker without COPY.
_COPY_FROM_ROWS = 4
_STREAMED_ROWS = 2000
_SEND_BYTES = 2**20
_cursor_numbers = count()
_TABLE = re.compile(r"@(?=[a-z])")
_TENANT_TABLE = re.compile(rf"@(?:{'|'.join(TENANT_TABLES)})\b")
_SET_TENANT = f"SELECT set_config('{TENANT_SETTING}', $1, true)"
# Every query has an index that was made for it. These spare the planner's time, and keep a plan that was
# made for a table of ten rows from being used on a million. Answers do not depend on them.
PLANNING = (
    "plan_cache_mode = force_generic_plan",
    "enable_seqscan = off",
    "enable_bitmapscan = off",
    "max_parallel_workers_per_gather = 0",
    "jit = off",
)
# So that the server frees a tenant's lock when the host that holds it vanishes.
_KEEPALIVES = ("tcp_keepalives_idle = 30", "tcp_keepalives_interval = 10", "tcp_keepalives_count = 3")


@lru_cache(maxsize=4096)
def _in_schema(sql: str, schema: str, partition: str) -> bytes:
    return _TABLE.sub(f'"{schema}".', _TENANT_TABLE.sub(rf"\g<0>{partition}", sql)).encode()


class Session(psycopg.Connection[tuple[Any, ...]]):
    """It raises the driver's errors. `Database`, which lends it, turns them into ours."""

    schema: str
    pooled: bool
    # What ends the names of the tenant's tables.
    partition = ""
    # Whether row-level security is on.
    walled = False
    _cursor: psycopg.RawCursor[tuple[Any, ...]]
    _open_copy: ExitStack | None = None

    def set_up(self, address: Address) -> None:
        self.schema = address.schema
        # One type for each Python type, so that a statement is prepared once whatever its values.
        self.adapters.register_dumper(int, Int8BinaryDumper)
        self.adapters.register_dumper(str, StrBinaryDumper)
        self.adapters.register_dumper(_Literal, StrDumperUnknown)
        self._cursor = psycopg.RawCursor(self)
        self._cursor.format = Format.BINARY
        self.prepare_threshold = None
        if self.info.host.startswith("/"):
            # Room for a batch of rows. A TCP socket makes that for itself.
            with suppress(OSError), socket.socket(fileno=socket.dup(self.fileno())) as local:
                local.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BYTES)
        # A pooler makes up the process id that it announces.
        self.pooled = self.value("SELECT pg_backend_pid()") != self.info.backend_pid
        if not self.pooled:
            self.script(";".join(f"SET {setting}" for setting in PLANNING + _KEEPALIVES))
        if not self.pooled if address.prepare is None else address.prepare:
            self.prepare_threshold, self.prepared_max = 0, 1024

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self._cursor.execute(self._next(sql), parameters).fetchall()

    def admit(self, tenant: str) -> None:
        """Let row-level security show this tenant's rows, until the transaction ends."""
        self.walled = True
        self.rows(_SET_TENANT, tenant)

    def rows_admitting(self, sql: str, tenant: str, *parameters: object) -> list[Any]:
        """`admit` and `rows`, as one transaction and one round trip."""
        with psycopg.RawCursor(self) as setting, self.pipeline():
            setting.execute(_SET_TENANT, (tenant,))
            self._cursor.execute(self._next(sql), (tenant, *parameters))
        return self._cursor.fetchall()

    def stream(self, sql: str, *parameters: object) -> Iterator[Any]:
        """Rows in bounded memory, inside a transaction. Other statements may run between them."""
        with psycopg.RawServerCursor(self, f"rows{next(_cursor_numbers)}") as cursor:
            cursor.execute(self._next(sql), parameters)
            while rows := cursor.fetchmany(_STREAMED_ROWS):
                yield from rows

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def run(self, sql: str, *parameters: object) -> int:
        """Count the rows that it changed."""
        return self._cursor.execute(self._next(sql), parameters).rowcount

    def run_each(self, sql: str, rows: Sequence[Sequence[object]]) -> int:
        if len(rows) < 2:
            return self.run(sql, *rows[0]) if rows else 0
        self._cursor.executemany(self._next(sql), rows)
        return self._cursor.rowcount

    def script(self, sql: str) -> None:
        """Statements with no parameters and no results, in one round trip."""
        self.execute(self._next(sql), prepare=False)

    def undo(self) -> bool:
        """End any transaction that is open, and say whether one was."""
        with suppress(psycopg.Error):
            self._end_copy()
        if self.pgconn.transaction_status not in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
            return False
        # Not `rollback`, after which the driver prepares every statement anew: a duplicate write ends so.
        if self.pgconn.exec_(b"ROLLBACK").status != ExecStatus.COMMAND_OK:
            self.close()
        return True

    def insert(
        self, table: str, types: Sequence[str], rows: Sequence[Sequence[object]], *, wait: bool = True
    ) -> None:
        """Add whole rows, whose columns have these types.

        Without `wait`, the server may index them while we make the next ones. The next statement waits for
        that and raises its errors, so one must follow before the commit.
        """
        # PostgreSQL refuses COPY under row-level security.
        if len(rows) < _COPY_FROM_ROWS or self.walled:
            places = ", ".join(f"${n}" for n in range(1, len(types) + 1))
            self.run_each(f"INSERT INTO @{table} VALUES ({places})", rows)
        else:
            self.copy(table, types, rows, wait=wait)

    def copy(
        self, table: str, types: Sequence[str], rows: Sequence[Sequence[object]], *, wait: bool = True
    ) -> None:
        sql = self._next(f"COPY @{table} FROM STDIN (FORMAT binary)")
        with ExitStack() as stack:
            copy = stack.enter_context(self.cursor().copy(sql))
            copy.set_types(types)
            for row in rows:
                copy.write_row(row)
            if not wait:
                self._open_copy = stack.pop_all()

    def _next(self, sql: str) -> bytes:
        if self._open_copy:
            self._end_copy()
        return _in_schema(sql, self.schema, self.partition)

    def _end_copy(self) -> None:
        copy, self._open_copy = self._open_copy, None
        if copy:
            copy.close()


class _Literal(str):
    """Text that the server reads as the type that its place calls for."""


def array_of(numbers: Iterable[int]) -> str:
    """A parameter for `$n::bigint[]`. The driver takes several times as long over a long list."""
    return _Literal(f"{{{','.join(map(str, numbers))}}}")
