"""Appends to one scope inside a transaction."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from hitherto.backends.postgres import queries
from hitherto.backends.postgres.schema import digest
from hitherto.backends.postgres.session import array_of
from hitherto.backends.postgres.tenant import LockedScope, LockedTenant
from hitherto.backends.postgres.terms import Terms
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

_entry_of = itemgetter(2)
_entity, _relation, _value, _provenance, _evidence = map(
    itemgetter, (ENTITY, RELATION, VALUE, PROVENANCE, EVIDENCE)
)
_TYPES = (*["int8"] * 7, *["text"] * 5, *["int8"] * 3, "float8", "int8", "int8", "text", "text", "int8")
_POSITION_COLUMN, _ADDRESS_COLUMN, _FLAGS_COLUMN = 0, 1, 16
# Eight bytes of the address tell rows apart only together with the statement.
_identity = itemgetter(1, 2, 3, 4, 12)
_FILED = queries.select(
    f"address = ANY($2::bigint[]) AND flags < {FIRST_ACT_FLAG}",
    "address, entity_id, relation_id, value_id, at",
)


class EntryTable:
    """The tenant's entries during one transaction, which all the scopes that it writes to share."""

    def __init__(self, tenant: LockedTenant) -> None:
        self._tenant = tenant
        self.first_position = tenant.last["positions"] + 1
        self.added = 0

    def insert(self, rows: list[tuple[Any, ...]]) -> None:
        if rows := list(self._without_repeats(rows)):
            self._tenant.session.insert("entry", _TYPES, rows, wait=False)
            self.added += len(rows)
            last = self._tenant.last
            last["positions"] = max(last["positions"], max(map(itemgetter(_POSITION_COLUMN), rows)))

    def _without_repeats(self, rows: list[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        addresses = array_of(row[_ADDRESS_COLUMN] for row in rows)
        filed = set(self._tenant.session.rows(_FILED, self._tenant.name, addresses))
        for identity, row in zip(map(_identity, rows), rows, strict=True):
            if row[_FLAGS_COLUMN] >= FIRST_ACT_FLAG:
                yield row
            elif identity not in filed:
                filed.add(identity)
                yield row


class PostgresLogWriter:
    def __init__(self, scope: LockedScope, table: EntryTable) -> None:
        self._scope, self._table = scope, table
        self._salt = queries.scope_salt(scope.name)
        self.was_empty = not scope.rows("SELECT 1 FROM @term WHERE tenant = $1 AND scope = $2 LIMIT 1")
        self._terms = Terms(scope, none_stored=self.was_empty)

    def append(self, batch: Sequence[tuple[int, bytes, Entry]]) -> None:
        if not batch:
            return
        entries = list(map(_entry_of, batch))
        relations = set(map(_relation, entries))
        # Of a provenance, only the source is searched: a file's folders would match every row of it.
        sources = {packed: unpack_provenance(packed)[0] for packed in set(map(_provenance, entries))}
        unindexed = {*relations, *sources, *filter(None, map(_evidence, entries))}
        ids = self._terms.intern({*unindexed, *map(_entity, entries), *map(_value, entries)}, sources)
        self._scope.run(
            "INSERT INTO @unindexed_term SELECT $1, $2, unnest($3::bigint[]) ON CONFLICT DO NOTHING",
            [ids[text] for text in unindexed],
        )
        self._note_relations(
            ids, relations, {entry[RELATION] for entry in entries if not entry[FLAGS] & NAMES}
        )
        first, key = self._table.first_position, self._scope.key
        short, salt = queries.short_address, self._salt
        self._table.insert([
            (
                first + place, short(content, salt), ids[entry[ENTITY]], ids[entry[RELATION]],
                ids[entry[VALUE]], ids[entry[PROVENANCE]],
                ids[evidence] if (evidence := entry[EVIDENCE]) else None, *key, *entry,
            )
            for place, content, entry in batch
        ])  # fmt: skip

    def pair(self, entity: str, relation: str) -> list[Entry]:
        if self._terms.surely_lacks(entity):
            return []
        return self._scope.rows(queries.PAIR, digest(entity), digest(relation))

    def newest(self, entity: str, relation: str, as_of: int, as_known: int, limit: int) -> list[Entry]:
        if self._terms.surely_lacks(entity):
            return []
        return self._scope.rows(queries.NEWEST_ROWS, digest(entity), digest(relation), as_known, as_of, limit)

    def of_relation(self, relation: str) -> list[Entry]:
        if not self._scope.rows(
            "SELECT 1 FROM @relation WHERE tenant = $1 AND scope = $2 AND name = $3", relation
        ):
            return []
        return self._scope.rows(queries.OF_RELATION, digest(relation))

    def ever_had(self, entity: str, relation: str, value: str) -> bool:
        return bool(self._scope.rows(queries.EVER_HAD, digest(value), digest(relation), digest(entity)))

    def find(self, wanted: bytes, /) -> list[Entry]:
        candidates = self._scope.rows(queries.BY_ADDRESS, queries.short_address(wanted, self._salt))
        return [entry for entry in candidates if address(entry) == wanted]

    def _note_relations(self, ids: dict[str, int], relations: set[str], with_scalars: set[str]) -> None:
        listed = "tenant = $1 AND scope = $2 AND name = ANY($3)"
        stored = dict(
            self._scope.rows(f"SELECT name, has_scalars FROM @relation WHERE {listed}", list(relations))
        )
        new = [(name, ids[name], name in with_scalars) for name in relations if name not in stored]
        self._scope.run_each("INSERT INTO @relation VALUES ($1, $2, $3, $4, $5)", new)
        if changed := [name for name in with_scalars if stored.get(name) is False]:
            self._scope.run(f"UPDATE @relation SET has_scalars = true WHERE {listed}", changed)
        if new or changed or with_scalars & DECLARABLE or SAME in relations:
            self._scope.revise()
