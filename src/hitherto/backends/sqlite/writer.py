"""Appends to one scope inside a transaction.

A write that doubles the table drops the indexes and builds them again by sorting, which keeps its cost
in proportion to its size. That happens inside the transaction, so readers never see it.
"""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from struct import Struct
from typing import Any

import apsw

from hitherto.backends.sqlite import queries, schema
from hitherto.backends.sqlite.terms import Terms
from hitherto.model.entry import (
    ENTITY,
    EVIDENCE,
    FIRST_ACT_FLAG,
    FLAGS,
    NAMES,
    PROVENANCE,
    RELATION,
    VALUE,
    Entry,
    address,
    unpack_provenance,
)
from hitherto.model.fact import SAME
from hitherto.model.schema import DECLARABLE

# Smaller writes gain nothing from rebuilding the indexes.
REBUILD_FROM_ROWS = 10_000
_SORT_RUN_KIB = 4096

_entry_of = itemgetter(2)
_entity, _relation, _value, _provenance, _evidence = map(
    itemgetter, (ENTITY, RELATION, VALUE, PROVENANCE, EVIDENCE)
)
_short_address = Struct(">q").unpack_from
_INSERT = f"INSERT INTO entry VALUES ({', '.join('?' * 15)})"
_FIRST_FILING = f"flags < {FIRST_ACT_FLAG}"
# Eight bytes of the address tell rows apart only together with the statement.
_IDENTITY = "scope, address, entity, relation, value, at"
_IDENTITY_COLUMNS = slice(1, 7)
_FLAGS_COLUMN = 10
_STORED = f"""
    SELECT {_IDENTITY} FROM entry INDEXED BY entry_address
    WHERE ({_IDENTITY}) = (?, ?, ?, ?, ?, ?) AND {_FIRST_FILING}"""
_DELETE_REPEATS = f"""
    DELETE FROM entry WHERE position IN (
        SELECT position FROM (
            SELECT position, row_number() OVER (PARTITION BY {_IDENTITY} ORDER BY position) AS nth
            FROM (SELECT address, scope FROM entry INDEXED BY entry_address
                  GROUP BY address, scope HAVING count(*) > 1)
            CROSS JOIN entry INDEXED BY entry_address USING (address, scope)
            WHERE {_FIRST_FILING})
        WHERE nth > 1)"""


class EntryTable:
    """The entry table during one transaction, which all the scopes that it writes to share."""

    def __init__(self, connection: apsw.Connection, *, may_drop_indexes: bool) -> None:
        self._connection = connection
        self._may_drop_indexes = may_drop_indexes
        self._indexed = True
        self.last_position: int = connection.execute("SELECT coalesce(max(position), 0) FROM entry").get
        self._rows_at_last_build: int = self.last_position
        self._rows_since = 0

    def insert(self, rows: list[tuple[Any, ...]]) -> None:
        if self._indexed:
            rows = list(self._without_repeats(rows))
        self._connection.executemany(_INSERT, rows)
        self._rows_since += len(rows)
        doubled = self._rows_since >= max(self._rows_at_last_build, REBUILD_FROM_ROWS)
        if doubled and self._indexed and self._may_drop_indexes:
            for name in schema.ENTRY_INDEXES:
                self._connection.execute(f"DROP INDEX {name}")
            self._indexed = False

    def make_readable(self) -> None:
        if not self._indexed:
            # SQLite sorts in runs of the cache's size. Short runs bound the memory and share out the work.
            cache = self._connection.pragma("cache_size")
            self._connection.pragma("cache_size", -_SORT_RUN_KIB)
            try:
                schema.create_entry_indexes(self._connection)
            finally:
                self._connection.pragma("cache_size", cache)
            self._connection.execute(_DELETE_REPEATS)
            self._rows_since -= self._connection.changes()
            self._indexed = True
            self._rows_at_last_build += self._rows_since
            self._rows_since = 0

    def count_added(self) -> int:
        self.make_readable()
        return self._rows_at_last_build + self._rows_since - self.last_position

    def _without_repeats(self, rows: list[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        identities = [row[_IDENTITY_COLUMNS] for row in rows]
        filed = set(self._connection.executemany(_STORED, identities))
        for identity, row in zip(identities, rows, strict=True):
            if row[_FLAGS_COLUMN] >= FIRST_ACT_FLAG:
                yield row
            elif identity not in filed:
                filed.add(identity)
                yield row


class SqliteLogWriter:
    def __init__(self, connection: apsw.Connection, table: EntryTable, scope: int) -> None:
        self._connection = connection
        self._table = table
        self._scope = scope
        self.was_empty = not connection.execute("SELECT 1 FROM term WHERE scope = ? LIMIT 1", (scope,)).get
        self._terms = Terms(connection, scope, none_stored=self.was_empty)

    def append(self, batch: Sequence[tuple[int, bytes, Entry]]) -> None:
        if not batch:
            return
        entries = list(map(_entry_of, batch))
        relations = set(map(_relation, entries))
        # Of a provenance, only the source is searched: a file's folders would match every row of it.
        sources = {packed: unpack_provenance(packed)[0] for packed in set(map(_provenance, entries))}
        unindexed = {*relations, *sources, *filter(None, map(_evidence, entries))}
        ids = self._terms.intern({*unindexed, *map(_entity, entries), *map(_value, entries)}, sources)
        first, scope = self._table.last_position + 1, self._scope
        self._table.insert([
            (
                first + place, scope, _short_address(content)[0], ids[entity], ids[relation], ids[value],
                at, until, known, confidence, flags, seen, ids[provenance], evidence and ids[evidence], line,
            )
            for place, content, (
                entity, relation, value, at, until, known, confidence, flags, seen, provenance, evidence, line
            ) in batch
        ])  # fmt: skip
        self._note_uses(
            ids, unindexed, relations, {entry[RELATION] for entry in entries if not entry[FLAGS] & NAMES}
        )

    def pair(self, entity: str, relation: str) -> list[Entry]:
        if self._terms.find(entity) is None:
            return []
        self._table.make_readable()
        return list(self._connection.execute(queries.PAIR, (self._scope, entity, relation)))

    def newest(self, entity: str, relation: str, as_of: int, as_known: int, limit: int) -> list[Entry]:
        if self._terms.find(entity) is None:
            return []
        self._table.make_readable()
        parameters = (self._scope, entity, relation, as_known, as_of, limit)
        return list(self._connection.execute(queries.NEWEST, parameters))[1:]

    def of_relation(self, relation: str) -> list[Entry]:
        if self._terms.find(relation) is None:
            return []
        self._table.make_readable()
        return list(self._connection.execute(queries.OF_RELATION, (self._scope, relation)))

    def ever_had(self, entity: str, relation: str, value: str) -> bool:
        self._table.make_readable()
        return bool(self._connection.execute(queries.EVER_HAD, (self._scope, entity, relation, value)).get)

    def find(self, wanted: bytes, /) -> list[Entry]:
        self._table.make_readable()
        candidates = self._connection.execute(queries.BY_ADDRESS, (self._scope, *_short_address(wanted)))
        return [entry for entry in candidates if address(entry) == wanted]

    def _note_uses(
        self, ids: dict[str, int], unindexed: set[str], relations: set[str], with_scalars: set[str]
    ) -> None:
        self._connection.executemany(
            "INSERT OR IGNORE INTO unindexed_term VALUES (?)", [(ids[text],) for text in unindexed]
        )
        before = self._connection.total_changes()
        self._connection.executemany(
            "INSERT INTO relation VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET has_scalars = 1 WHERE excluded.has_scalars > has_scalars",
            [(self._scope, ids[name], name in with_scalars) for name in relations],
        )
        if self._connection.total_changes() > before or with_scalars & DECLARABLE or SAME in relations:
            self._connection.execute("UPDATE scope SET revision = revision + 1 WHERE id = ?", (self._scope,))
