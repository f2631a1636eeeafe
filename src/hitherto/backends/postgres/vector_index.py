"""HNSW indexes through pgvector, for the scopes that are too large to search in each process's memory.

Each scope and model has a table of its own, so that no other tenant's vectors crowd a search or wait for a
build. It holds turn numbers and copies of the rows of `vector`, and is made again if it is dropped.
"""

import logging
import struct
from array import array
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from typing import Any

from psycopg import errors

from hitherto.backends.postgres.database import Database
from hitherto.backends.postgres.schema import digest
from hitherto.backends.postgres.session import array_of
from hitherto.backends.postgres.tenant import LockedScope, LockedTenant
from hitherto.errors import StoreError

_MOST_DIMENSIONS = 4000
_MOST_CANDIDATES = 1000
_BUILD_MEMORY = "256MB"
_BATCH_TURNS = 2000
# A scope is counted this many times on its way to the size that is indexed, not at each write.
_COUNTS = 50

# From 0.7, it has half-precision vectors.
_EXTENSION = """
    SELECT extnamespace::regnamespace::text FROM pg_extension
    WHERE extname = 'vector' AND extversion !~ '^0\\.[0-6]\\.'
    AND has_schema_privilege(extnamespace, 'USAGE')"""
_TABLES = """
    SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = $2 AND relname >= $3::name AND relname < ($3 || '~')::name AND relkind = 'r'"""
_VECTORS = "FROM @vector WHERE tenant = $1 AND scope = $2 AND embedder = $3"


def _prefix(*names: str) -> str:
    return "near_" + "".join(f"{digest(name)[:10].hex()}_" for name in names)


def _table(tenant: str, scope: str, model: int) -> str:
    return f"{_prefix(tenant, scope)}{model}"


class PostgresVectorIndex:
    def __init__(self, database: Database, tenant: str, scope: str, model: int, extension: str) -> None:
        self._database, self._key = database, (tenant, scope, model)
        self._distance = f"embedding OPERATOR({extension}.<#>) (SELECT $2::{extension}.halfvec)"

    def nearest(self, vector: Sequence[float], limit: int, among: Sequence[int] | None = None) -> list[int]:
        rows = f"SELECT turn FROM @{_table(*self._key)}"
        if among is None:
            # Set inside the statement, so that it needs no transaction and leaves nothing in the session.
            widened = "(SELECT set_config('hnsw.ef_search', $4, true)) IS NOT NULL"
            sql = f"{rows} WHERE {widened} ORDER BY {self._distance} LIMIT $3"
            last = str(min(limit, _MOST_CANDIDATES))
        else:
            sql = (
                f"{rows} WHERE turn = ANY($4::bigint[]) GROUP BY turn ORDER BY min({self._distance}) LIMIT $3"
            )
            last = array_of(among)
        try:
            found = self._database.read(sql, self._key[0], str(list(vector)), limit, last)
        except StoreError as error:
            # The scope was erased, or its model replaced, since the search began.
            if not isinstance(error.__cause__, errors.UndefinedTable):
                raise
            return []
        return list(dict.fromkeys(turn for (turn,) in found))

    def vectors(self, numbers: Sequence[int]) -> list[tuple[int, bytes]]:
        return self._database.read(
            f"SELECT turn, data {_VECTORS} AND turn = ANY($4)", *self._key, list(numbers)
        )


def find(database: Database, tenant: str, scope: str, model: int) -> PostgresVectorIndex | None:
    table = _table(tenant, scope, model)
    sql = f"{_EXTENSION} AND EXISTS ({_TABLES} AND relname = $3)"
    rows = database.read(sql, tenant, database.address.schema, table)
    return PostgresVectorIndex(database, tenant, scope, model, rows[0][0]) if rows else None


def add(scope: LockedScope, model: int, vectors: Sequence[tuple[int, bytes]], *, from_turns: int) -> None:
    """Call it with vectors that were just stored, in order. It builds the index when the scope has grown."""
    if not vectors:
        return
    step = max(1, from_turns // _COUNTS)
    if model in _models(scope):
        _fill(scope, model, vectors)
    elif (
        from_turns and vectors[-1][0] >= from_turns and (vectors[0][0] - 1) // step != vectors[-1][0] // step
    ):
        [(size,)] = scope.rows(f"SELECT count(*) {_VECTORS}", model)
        if size >= from_turns:
            _build(scope, model)


def refresh(scope: LockedScope, turns: Sequence[int]) -> None:
    """Call it when the vectors of these turns were changed or deleted."""
    for model in _models(scope):
        scope.run(f"DELETE FROM @{_table(*scope.key, model)} WHERE turn = ANY($3)", list(turns))
        _fill(
            scope, model, scope.rows(f"SELECT turn, data {_VECTORS} AND turn = ANY($4)", model, list(turns))
        )


def drop(tenant: LockedTenant, *, scope: str | None = None, model: int | None = None) -> None:
    for table in _tables(tenant, _prefix(tenant.name) if scope is None else _prefix(tenant.name, scope)):
        if model is None or table.endswith(f"_{model}"):
            tenant.session.script(f"DROP TABLE @{table}")


def _tables(tenant: LockedTenant, prefix: str) -> list[str]:
    return [name for (name,) in tenant.session.rows(_TABLES, tenant.name, tenant.session.schema, prefix)]


def _models(scope: LockedScope) -> list[int]:
    return [int(name.rpartition("_")[2]) for name in _tables(scope.tenant, _prefix(*scope.key))]


def _dimension(scope: LockedScope, model: int) -> int:
    [(size,)] = scope.rows("SELECT length(probe) / 4 FROM @embedder WHERE tenant = $1 AND id = $3", model)
    return int(size)


def _build(scope: LockedScope, model: int) -> None:
    session, table, dimension = scope.session, _table(*scope.key, model), _dimension(scope, model)
    if (extension := session.value(_EXTENSION)) is None:
        _warn_once(
            "the database lacks pgvector 0.7 or later. A superuser adds it with CREATE EXTENSION vector"
        )
    elif dimension > _MOST_DIMENSIONS:
        _warn_once(f"pgvector takes at most {_MOST_DIMENSIONS:,} dimensions")
    elif not session.value("SELECT has_schema_privilege($1, 'CREATE')", session.schema):
        _warn_once("the role may not create tables in the store's schema")
    else:
        session.script(
            f"CREATE TABLE @{table} (turn bigint NOT NULL, embedding {extension}.halfvec({dimension}));"
            f"ALTER TABLE @{table} ALTER embedding SET STATISTICS 0, ALTER embedding SET STORAGE MAIN"
        )
        _fill(scope, model, session.stream(f"SELECT turn, data {_VECTORS}", *scope.key, model))
        session.script(
            f"SET LOCAL maintenance_work_mem = '{_BUILD_MEMORY}'; CREATE INDEX ON @{table} (turn);"
            "SAVEPOINT unindexed"
        )
        build = f"CREATE INDEX ON @{table} USING hnsw (embedding {extension}.halfvec_ip_ops)"
        try:
            session.script(build)
        except errors.DiskFull:
            # A parallel build takes all of its memory from /dev/shm, of which a container has 64 MB.
            session.script(f"ROLLBACK TO unindexed; SET LOCAL max_parallel_maintenance_workers = 0; {build}")


def _fill(scope: LockedScope, model: int, vectors: Iterable[Any]) -> None:
    dimension, remaining = _dimension(scope, model), iter(vectors)
    head, size = struct.pack(">HH", dimension, 0), 2 * dimension
    while batch := list(islice(remaining, _BATCH_TURNS)):
        rows = []
        for turn, data in batch:
            halves = array("H", data)
            halves.byteswap()
            swapped = halves.tobytes()
            rows += [(turn, head + swapped[start : start + size]) for start in range(0, len(swapped), size)]
        # COPY takes the bytes for a halfvec's own, as an INSERT would not.
        scope.session.copy(_table(*scope.key, model), ("int8", "bytea"), rows)


@cache
def _warn_once(cause: str) -> None:
    logging.getLogger("hitherto").warning(
        "A large scope's vectors have no index, so each process loads them all at its first recall and "
        "scans them at every one. The cause: %s.",
        cause,
    )
