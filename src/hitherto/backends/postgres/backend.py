"""Tenants, scopes and transactions on PostgreSQL."""

import time
from contextlib import AbstractContextManager

from hitherto.backends.postgres import erasure, schema
from hitherto.backends.postgres.address import parse
from hitherto.backends.postgres.database import Database, see_every_tenant
from hitherto.backends.postgres.decisions import PostgresDecisionReader, PostgresDecisionWriter
from hitherto.backends.postgres.reader import PostgresLogReader
from hitherto.backends.postgres.replica_reader import ReplicaLogReader
from hitherto.backends.postgres.replicas import Replicas, announce_erasure
from hitherto.backends.postgres.tenant import LockedTenant
from hitherto.backends.postgres.turns import PostgresModelWriter, PostgresTurnReader, PostgresTurnWriter
from hitherto.backends.postgres.upkeep import PostgresUpkeep, cannot_encrypt
from hitherto.backends.postgres.writer import EntryTable, PostgresLogWriter


class PostgresTransaction:
    def __init__(self, database: Database, replicas: Replicas | None, tenant: LockedTenant) -> None:
        self._database, self._replicas, self._tenant = database, replicas, tenant
        # If it erases: when no replica is trusted any more with the tenant's reads.
        self._commit_from: float | None = None
        self._entries = EntryTable(tenant)
        self.latest_stamp = tenant.stamp

    def log(self, scope: str) -> PostgresLogWriter:
        return PostgresLogWriter(self._tenant.scope(scope), self._entries)

    def turns(self, scope: str) -> PostgresTurnWriter:
        # An index would lie on the first server, and could not commit together with a node's rows.
        index_from = 0 if self._database.layout.nodes else self._database.address.index_from
        return PostgresTurnWriter(self._tenant.scope(scope), index_from)

    def embedders(self) -> PostgresModelWriter:
        return PostgresModelWriter(self._tenant)

    def decisions(self, scope: str) -> PostgresDecisionWriter:
        return PostgresDecisionWriter(self._tenant.scope(scope))

    def eraser(self, scope: str) -> erasure.PostgresEraser:
        self._announce_erasure()
        return erasure.PostgresEraser(self._tenant.scope(scope))

    def drop_tenant(self) -> None:
        self._announce_erasure()
        erasure.drop_tenant(self._database, self._tenant)

    def count_added(self) -> int:
        return self._entries.added

    def commit(self, stamp: int) -> None:
        self._tenant.save(stamp)
        if self._commit_from is not None:
            time.sleep(max(0, self._commit_from - time.monotonic()))
        self._database.commit(self._tenant.session)
        if self._replicas:
            self._replicas.note_write(self._tenant.name)

    def _announce_erasure(self) -> None:
        if self._commit_from is None:
            self._commit_from = announce_erasure(self._tenant.session, self._tenant.name)


class PostgresBackend:
    isolates_reads = True
    reads_may_wait = True

    def __init__(self, url: str, *, create: bool, key: str | None = None) -> None:
        if key is not None:
            raise cannot_encrypt()
        database = self._database = Database(parse(url))
        self._replicas: Replicas | None = None
        try:
            with database.upkeep() as session:
                database.use(schema.prepare(session, database.address, database.upkeep, create=create))
            if database.address.replicas:
                self._replicas = Replicas(database)
        except BaseException:
            self.close()
            raise

    def log(self, tenant: str, scope: str) -> PostgresLogReader:
        if self._replicas:
            return ReplicaLogReader(self._database, self._replicas, tenant, scope)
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
            see_every_tenant(session)
            return [name for (name,) in session.rows("SELECT tenant FROM @tenant ORDER BY tenant")]

    def scopes(self, tenant: str) -> list[str]:
        rows = self._database.read("SELECT scope FROM @scope WHERE tenant = $1 ORDER BY scope", tenant)
        return [name for (name,) in rows]

    def transaction(self, tenant: str) -> AbstractContextManager[PostgresTransaction]:
        database = self._database
        return database.write(
            tenant,
            lambda session: PostgresTransaction(database, self._replicas, LockedTenant(session, tenant)),
        )

    def close(self) -> None:
        if self._replicas:
            self._replicas.close()
        self._database.close()
