"""Tenants, scopes and transactions on PostgreSQL."""

from contextlib import AbstractContextManager

from hitherto.backends.postgres import erasure, schema
from hitherto.backends.postgres.address import parse
from hitherto.backends.postgres.database import Database
from hitherto.backends.postgres.decisions import PostgresDecisionReader, PostgresDecisionWriter
from hitherto.backends.postgres.reader import PostgresLogReader
from hitherto.backends.postgres.tenant import LockedTenant
from hitherto.backends.postgres.turns import PostgresModelWriter, PostgresTurnReader, PostgresTurnWriter
from hitherto.backends.postgres.upkeep import PostgresUpkeep, cannot_encrypt
from hitherto.backends.postgres.writer import EntryTable, PostgresLogWriter


class PostgresTransaction:
    def __init__(self, database: Database, tenant: LockedTenant) -> None:
        self._database, self._tenant = database, tenant
        self._entries = EntryTable(tenant)
        self.latest_stamp = tenant.stamp

    def log(self, scope: str) -> PostgresLogWriter:
        return PostgresLogWriter(self._tenant.scope(scope), self._entries)

    def turns(self, scope: str) -> PostgresTurnWriter:
        return PostgresTurnWriter(self._tenant.scope(scope), self._database.address.index_from)

    def embedders(self) -> PostgresModelWriter:
        return PostgresModelWriter(self._tenant)

    def decisions(self, scope: str) -> PostgresDecisionWriter:
        return PostgresDecisionWriter(self._tenant.scope(scope))

    def eraser(self, scope: str) -> erasure.PostgresEraser:
        return erasure.PostgresEraser(self._tenant.scope(scope))

    def drop_tenant(self) -> None:
        erasure.drop_tenant(self._tenant)

    def count_added(self) -> int:
        return self._entries.added

    def commit(self, stamp: int) -> None:
        self._tenant.save(stamp)
        self._database.commit(self._tenant.session)


class PostgresBackend:
    isolates_reads = True
    reads_may_wait = True

    def __init__(self, url: str, *, create: bool, key: str | None = None) -> None:
        if key is not None:
            raise cannot_encrypt()
        self._database = Database(parse(url))
        try:
            with self._database.upkeep() as session:
                schema.prepare(session, self._database.address, create=create)
        except BaseException:
            self.close()
            raise

    def log(self, tenant: str, scope: str) -> PostgresLogReader:
        return PostgresLogReader(self._database, tenant, scope)

    def turns(self, tenant: str, scope: str) -> PostgresTurnReader:
        return PostgresTurnReader(self._database, tenant, scope)

    def decisions(self, tenant: str, scope: str) -> PostgresDecisionReader:
        return PostgresDecisionReader(self._database, tenant, scope)

    def scrub(self) -> bool:
        return erasure.scrub(self._database)

    def upkeep(self) -> PostgresUpkeep:
        return PostgresUpkeep(self._database)

    def tenants(self) -> list[str]:
        with self._database.upkeep() as session:
            return [name for (name,) in session.rows("SELECT tenant FROM @tenant ORDER BY tenant")]

    def scopes(self, tenant: str) -> list[str]:
        rows = self._database.read("SELECT scope FROM @scope WHERE tenant = $1 ORDER BY scope", tenant)
        return [name for (name,) in rows]

    def transaction(self, tenant: str) -> AbstractContextManager[PostgresTransaction]:
        database = self._database
        return database.write(
            tenant, lambda session: PostgresTransaction(database, LockedTenant(session, tenant))
        )

    def close(self) -> None:
        self._database.close()
