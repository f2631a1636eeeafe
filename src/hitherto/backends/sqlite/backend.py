"""Tenants, scopes and transactions on SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager

import apsw

from hitherto.backends.sqlite.database import Database, MemoryDatabase
from hitherto.backends.sqlite.decisions import SqliteDecisionReader, SqliteDecisionWriter
from hitherto.backends.sqlite.erasure import SqliteEraser, mark_for_scrubbing, scrub
from hitherto.backends.sqlite.reader import SqliteLogReader
from hitherto.backends.sqlite.turns import SqliteModelWriter, SqliteTurnReader, SqliteTurnWriter
from hitherto.backends.sqlite.upkeep import SqliteUpkeep
from hitherto.backends.sqlite.writer import EntryTable, SqliteLogWriter
from hitherto.model.instant import BEFORE_ALL


class SqliteTransaction:
    def __init__(self, connection: apsw.Connection, tenant: str, *, private: bool) -> None:
        self._connection = connection
        self._entries = EntryTable(connection, may_drop_indexes=private)
        connection.execute("INSERT OR IGNORE INTO tenant (name, stamp) VALUES (?, ?)", (tenant, BEFORE_ALL))
        self._tenant, self.latest_stamp = connection.execute(
            "SELECT id, stamp FROM tenant WHERE name = ?", (tenant,)
        ).get

    def log(self, scope: str) -> SqliteLogWriter:
        return SqliteLogWriter(self._connection, self._entries, self._scope_id(scope))

    def turns(self, scope: str) -> SqliteTurnWriter:
        return SqliteTurnWriter(self._connection, self._scope_id(scope))

    def embedders(self) -> SqliteModelWriter:
        return SqliteModelWriter(self._connection, self._tenant)

    def decisions(self, scope: str) -> SqliteDecisionWriter:
        return SqliteDecisionWriter(self._connection, self._scope_id(scope))

    def eraser(self, scope: str) -> SqliteEraser:
        return SqliteEraser(self._connection, self._scope_id(scope))

    def drop_tenant(self) -> None:
        execute = self._connection.execute
        for (scope,) in list(execute("SELECT id FROM scope WHERE tenant = ?", (self._tenant,))):
            SqliteEraser(self._connection, scope).drop_scope()
        execute("DELETE FROM embedder WHERE tenant = ?", (self._tenant,))
        execute("DELETE FROM tenant WHERE id = ?", (self._tenant,))
        mark_for_scrubbing(self._connection)

    def count_added(self) -> int:
        return self._entries.count_added()

    def commit(self, stamp: int) -> None:
        self._entries.make_readable()
        self._connection.execute("UPDATE tenant SET stamp = ? WHERE id = ?; COMMIT", (stamp, self._tenant))

    def _scope_id(self, scope: str) -> int:
        key = (self._tenant, scope)
        found: int | None = self._connection.execute(
            "SELECT id FROM scope WHERE tenant = ? AND name = ?", key
        ).get
        if found is None:
            self._connection.execute("INSERT INTO scope (tenant, name) VALUES (?, ?)", key)
            found = self._connection.last_insert_rowid()
            # Above those of any scope of this name that was dropped, which other processes may remember.
            self._connection.execute(
                "UPDATE scope SET revision = id << 32, erasures = id << 32 WHERE id = ?", (found,)
            )
        return found


class SqliteBackend:
    def __init__(self, path: str, *, create: bool, key: str | None = None) -> None:
        self.isolates_reads = path != ":memory:"
        self.reads_may_wait = not self.isolates_reads
        self._database = (
            Database(path, create=create, key=key)
            if self.isolates_reads
            else MemoryDatabase(path, create=True)
        )

    def log(self, tenant: str, scope: str) -> SqliteLogReader:
        return SqliteLogReader(self._database, tenant, scope)

    def turns(self, tenant: str, scope: str) -> SqliteTurnReader:
        return SqliteTurnReader(self._database, tenant, scope)

    def decisions(self, tenant: str, scope: str) -> SqliteDecisionReader:
        return SqliteDecisionReader(self._database, tenant, scope)

    def scrub(self) -> bool:
        return scrub(self._database)

    def upkeep(self) -> SqliteUpkeep:
        return SqliteUpkeep(self._database)

    def tenants(self) -> list[str]:
        return [name for (name,) in self._database.read("SELECT name FROM tenant ORDER BY name")]

    def scopes(self, tenant: str) -> list[str]:
        rows = self._database.read(
            "SELECT name FROM scope WHERE tenant = (SELECT id FROM tenant WHERE name = ?) ORDER BY name",
            (tenant,),
        )
        return [name for (name,) in rows]

    @contextmanager
    def transaction(self, tenant: str) -> Iterator[SqliteTransaction]:
        with self._database.write() as connection:
            yield SqliteTransaction(connection, tenant, private=self.isolates_reads)

    def close(self) -> None:
        self._database.close()
