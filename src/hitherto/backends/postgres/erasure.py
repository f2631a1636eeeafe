"""Erasure on PostgreSQL: first the rows, then the bytes that dead rows leave in the tables' files."""

import json
import time
from collections.abc import Sequence
from itertools import islice

from hitherto.backends.postgres import vector_index
from hitherto.backends.postgres.database import Database
from hitherto.backends.postgres.decisions import PostgresDecisionWriter
from hitherto.backends.postgres.layout import SCOPE_TABLES, TENANT_TABLES
from hitherto.backends.postgres.schema import OF_TENANT
from hitherto.backends.postgres.session import Session
from hitherto.backends.postgres.tenant import LockedScope, LockedTenant
from hitherto.backends.postgres.turns import key_in
from hitherto.backends.postgres.writer import EntryTable, PostgresLogWriter
from hitherto.backends.turns import StoredTurn
from hitherto.model.entry import Entry, address
from hitherto.model.turn import Turn
from hitherto.text.packing import PASSAGE, Packed

_OURS = "tenant = $1 AND scope = $2"
_EVERY_MODEL = "embedder = ANY(ARRAY(SELECT id FROM @embedder WHERE tenant = $1))"
_UNUSED_TERMS = f"""
    SELECT id FROM @term WHERE {_OURS} EXCEPT
    SELECT unnest(ARRAY[entity_id, relation_id, value_id, provenance_id, evidence_id])
    FROM @entry WHERE {_OURS}"""
_BATCH_ROWS = 2000

_WAIT_SECONDS = 5
_PAUSE_SECONDS = 0.05
# A rewrite keeps each dead row that a snapshot, here or on a replica, may still see.
_SEEN_BY_OTHERS = """
    SELECT 1 FROM (
        SELECT backend_xmin FROM pg_stat_activity
        WHERE datname = current_database() OR datname IS NULL
        UNION ALL SELECT xmin FROM pg_replication_slots) held(oldest)
    WHERE age(oldest) >= age(($1 % 4294967296)::text::xid)"""
_FILES = """
    SELECT c.oid::regclass::text, pg_relation_filenode(c.oid), pg_total_relation_size(c.oid)
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = $1 AND relkind = 'r' AND relname NOT IN ('store', 'scrub_due')"""


class PostgresEraser:
    def __init__(self, scope: LockedScope) -> None:
        self._scope = scope
        scope.run(
            f"UPDATE @scope SET revision = $3, erasures = $3 WHERE {_OURS}", scope.tenant.take("revisions")
        )
        _mark_for_scrubbing(scope.session)

    def change_entries(self, changes: Sequence[tuple[int, Entry | None]]) -> None:
        scope = self._scope
        scope.run(f"DELETE FROM @entry WHERE {_OURS} AND position = ANY($3)", [at for at, _ in changes])
        table = EntryTable(scope.tenant)
        writer = PostgresLogWriter(scope, table)
        placed = ((at - table.first_position, address(entry), entry) for at, entry in changes if entry)
        while batch := list(islice(placed, _BATCH_ROWS)):
            writer.append(batch)
        if unused := [term for (term,) in scope.rows(_UNUSED_TERMS)]:
            for name, column in (("term", "id"), ("word", "term"), ("unindexed_term", "term")):
                # Tested as a truth value, the list is hashed once and not searched for each row.
                listed = f"({column} IN (SELECT unnest($3::bigint[]))) IS TRUE"
                scope.run(f"DELETE FROM @{name} WHERE {_OURS} AND {listed}", unused)
        used = f"SELECT DISTINCT relation_id FROM @entry WHERE {_OURS}"
        scope.run(f"DELETE FROM @relation WHERE {_OURS} AND term NOT IN ({used})")

    def delete_turns(self, numbers: Sequence[int]) -> None:
        scope, listed = self._scope, list(numbers)
        records = PostgresDecisionWriter(scope)
        for record in records.of_turns(listed):
            records.remove(record.id)
        scope.run(f"DELETE FROM @vector WHERE {_OURS} AND {_EVERY_MODEL} AND turn = ANY($3)", listed)
        scope.run(f"DELETE FROM @job WHERE {_OURS} AND turn = ANY($3)", listed)
        scope.run(f"DELETE FROM @turn WHERE {_OURS} AND number = ANY($3)", listed)
        vector_index.refresh(scope, listed)

    def rewrite_turn(self, stored: StoredTurn, turn: Turn, packed: Packed) -> None:
        scope = self._scope
        scope.run(
            f"""UPDATE @turn SET (id, id_key, session, session_key, speaker, message_id, text, metadata,
                    passages, terms, counts, role, written_by)
                = ($4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
                WHERE {_OURS} AND number = $3""",
            stored.number,
            *(
                bytes.fromhex(turn.id),
                key_in(scope.name, turn.id),
                turn.session,
                key_in(scope.name, turn.session),
            ),
            *(
                turn.speaker,
                turn.message_id,
                turn.text,
                json.dumps(turn.metadata, ensure_ascii=False),
                *packed,
            ),
            turn.role,
            turn.by,
        )
        passages = len(packed.passages) // PASSAGE.size
        models = scope.session.rows(
            "SELECT id, length(probe) FROM @embedder WHERE tenant = $1", scope.tenant.name
        )
        # A probe has four bytes for each dimension, and a passage's vector two.
        scope.run_each(
            f"UPDATE @vector SET data = $5 WHERE {_OURS} AND embedder = $3 AND turn = $4",
            [(model, stored.number, bytes(passages * size // 2)) for model, size in models],
        )
        vector_index.refresh(scope, [stored.number])

    def replace_vectors(self, model: int, vectors: Sequence[tuple[int, bytes]]) -> None:
        self._scope.run_each(
            f"UPDATE @vector SET data = $5 WHERE {_OURS} AND embedder = $3 AND turn = $4"
            " AND length(data) = length($5)",
            [(model, number, data) for number, data in vectors],
        )
        vector_index.refresh(self._scope, [number for number, _ in vectors])

    def drop_scope(self) -> None:
        vector_index.drop(self._scope.tenant, scope=self._scope.name)
        for table in SCOPE_TABLES:
            self._scope.run(
                f"DELETE FROM @{table} WHERE {_OURS}" + f" AND {_EVERY_MODEL}" * (table == "vector")
            )
        self._scope.tenant.forget_scope(self._scope.name)


def drop_tenant(database: Database, tenant: LockedTenant) -> None:
    raise_floor = "UPDATE @store SET floor = greatest(floor, $2) RETURNING 1", "", max(tenant.last.values())
    if database.layout.nodes:
        # In a commit of its own, since the node's may succeed where this server's fails.
        database.read(*raise_floor)
    vector_index.drop(tenant)
    for table in TENANT_TABLES:
        rows = OF_TENANT if table in SCOPE_TABLES else "tenant = $1"
        tenant.session.run(f"DELETE FROM @{table} WHERE {rows}", tenant.name)
    tenant.session.run(*raise_floor)
    _mark_for_scrubbing(tenant.session)


def _mark_for_scrubbing(session: Session) -> None:
    session.run("INSERT INTO @scrub_due VALUES (pg_current_xact_id()::text::bigint)")


def scrub(database: Database) -> bool:
    """Write the tables anew. That stops all tenants meanwhile, so it is done only to a small store."""
    # Workers ask often, and there is seldom anything to do.
    if not database.read("SELECT 1 FROM @scrub_due LIMIT 1", ""):
        return True
    with database.upkeep() as session:
        due = [erasure for (erasure,) in session.rows("SELECT erasure FROM @scrub_due")]
        if not due:
            return True
        if not _rewrite(session, max(due), database.address.rewrite_bytes):
            return False
        for node in database.layout.nodes:
            with database.upkeep(node) as there:
                # The erasures' numbers on the node are not known, but they are below a new one.
                now = there.value("SELECT pg_current_xact_id()::text::bigint")
                if not _rewrite(there, now, database.address.rewrite_bytes):
                    return False
        session.run("DELETE FROM @scrub_due WHERE erasure = ANY($1)", due)
        return True


def _rewrite(session: Session, last_erasure: int, most_bytes: int) -> bool:
    if sum(size for _, _, size in session.rows(_FILES, session.schema)) > most_bytes:
        return False
    deadline = time.monotonic() + _WAIT_SECONDS
    while session.rows(_SEEN_BY_OTHERS, last_erasure):
        if not _pause(deadline):
            return False
    left = {(table, file) for table, file, _ in session.rows(_FILES, session.schema)}
    deadline = time.monotonic() + _WAIT_SECONDS
    while left:
        # To queue for a table's lock would hold up its readers behind a long write.
        session.script(f"VACUUM (FULL, SKIP_LOCKED) {', '.join(table for table, _ in left)}")
        left &= {(table, file) for table, file, _ in session.rows(_FILES, session.schema)}
        if left and not _pause(deadline):
            return False
    return True


def _pause(deadline: float) -> bool:
    time.sleep(_PAUSE_SECONDS)
    return time.monotonic() < deadline
