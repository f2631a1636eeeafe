"""Reads of one scope's committed entries. Each is one statement, unless it lists by words."""

from collections.abc import Sequence
from typing import Any, Protocol

from hitherto.backends.base import Direction, Found, Profile, Selection
from hitherto.backends.postgres import listing, queries
from hitherto.backends.postgres.queries import select
from hitherto.backends.postgres.schema import digest
from hitherto.backends.postgres.terms import having_words, term
from hitherto.model.entry import AT, ENTITY, NAMES, UNTIL, Entry, address
from hitherto.model.instant import BEFORE_ALL, END_OF_TIME
from hitherto.model.schema import subject_for

_RELATIONS = "SELECT name FROM @relation r WHERE tenant = $1 AND scope = $2"
_IS_EDGE = f"flags & {NAMES} != 0"


def _as_entity(term_id: str) -> str:
    """SQL for a term's text, if it is a subject or the target of an edge."""
    subject = select(f"entity_id = {term_id} ORDER BY relation_id LIMIT 1", "entity")
    target = select(f"value_id = {term_id} AND {_IS_EDGE} ORDER BY relation_id LIMIT 1", "value")
    return f"({subject}) UNION ALL ({target}) LIMIT 1"


class Source(Protocol):
    """The primary or a replica."""

    def read(self, sql: str, tenant: str, *parameters: object) -> list[Any]: ...


class PostgresLogReader:
    def __init__(self, database: Source, tenant: str, scope: str) -> None:
        self._database, self._tenant, self._scope = database, tenant, scope

    def latest_stamp(self) -> int:
        rows = self._database.read("SELECT stamp FROM @tenant WHERE tenant = $1", self._tenant)
        return int(rows[0][0]) if rows else BEFORE_ALL

    def profile(self, relation: str) -> Profile:
        _, revision, declarations = self.entries(subject_for(relation), "cardinality", "out", END_OF_TIME)
        # Read after the revision: if a write comes between, the profile is seen to be stale and read again.
        has_scalars = self._read(f"{_RELATIONS} AND name = $3 AND has_scalars", relation)
        return Profile(revision, bool(has_scalars), declarations)

    def entries(self, entity: str, relation: str, direction: Direction, as_known: int) -> Found:
        return self._found(queries.ENTRIES[direction], digest(entity), digest(relation), as_known)

    def covering(self, entity: str, relation: str, direction: Direction, as_of: int, as_known: int) -> Found:
        return self._found(queries.COVERING[direction], digest(entity), digest(relation), as_known, as_of)

    def newest(self, entity: str, relation: str, as_of: int, as_known: int, limit: int | None) -> Found:
        return self._found(queries.NEWEST, digest(entity), digest(relation), as_known, as_of, limit or None)

    def pairs_pointing_at(self, entity: str, relation: str, as_of: int | None, as_known: int) -> Found:
        pair = digest(entity), digest(relation)
        if as_of is None:
            return self._found(queries.PAIRS_EVER_POINTING, *pair, as_known)
        return self._found(queries.PAIRS_POINTING, *pair, as_known, as_of)

    def touching(self, entity: str, as_known: int) -> Found:
        return self._found(queries.TOUCHING, digest(entity), as_known)

    def page(self, selection: Selection, as_known: int, after: int, limit: int) -> list[tuple[int, Entry]]:
        return listing.page(self._read, selection, as_known, after, limit)

    def find(self, wanted: bytes, /) -> list[Entry]:
        short = queries.short_address(wanted, queries.scope_salt(self._scope))
        return [entry for entry in self._read(queries.BY_ADDRESS, short) if address(entry) == wanted]

    def of_value(self, entity: str, relation: str, value: str, as_known: int) -> list[Entry]:
        return self._read(queries.OF_VALUE, digest(value), digest(relation), digest(entity), as_known)

    def with_words(self, words: Sequence[str], as_known: int, limit: int) -> list[Entry]:
        if not words:
            return []
        parameters: list[object] = [as_known, limit]
        terms = f"{having_words(words, parameters)} ORDER BY term DESC LIMIT $4"
        entries = select("value_id = w.term AND known <= $3 ORDER BY relation_id, at, entity_id LIMIT $4")
        return self._read(f"SELECT e.* FROM ({terms}) w, LATERAL ({entries}) e LIMIT $4", *parameters)

    def entities_with(self, words: Sequence[str], limit: int) -> list[str]:
        return self._entities(words, limit, among=8 * limit)

    def has_entity(self, entity: str) -> bool:
        return bool(self._read(_as_entity(term("$3")), digest(entity)))

    def entities_like(self, prefixes: Sequence[str], limit: int) -> list[str]:
        return self._entities([f"{prefix}*" for prefix in prefixes], limit, among=None)

    def relations(self, entity: str | None = None) -> list[str]:
        if entity is None:
            return [name for (name,) in self._read(f"{_RELATIONS} ORDER BY name")]
        outward = select(f"entity_id = {term('$3')} AND relation_id = r.term", "1")
        inward = select(f"value_id = {term('$3')} AND relation_id = r.term AND {_IS_EDGE}", "1")
        sql = f"{_RELATIONS} AND (EXISTS ({outward} OFFSET 0) OR EXISTS ({inward} OFFSET 0)) ORDER BY name"
        return [name for (name,) in self._read(sql, digest(entity))]

    def _entities(self, words: Sequence[str], limit: int, *, among: int | None) -> list[str]:
        if not words:
            return []
        parameters: list[object] = [among, limit]
        terms = f"{having_words(words, parameters)} ORDER BY term LIMIT $3"
        sql = f"SELECT e.* FROM ({terms}) w, LATERAL ({_as_entity('w.term')}) e LIMIT $4"
        return [text for (text,) in self._read(sql, *parameters)]

    def _read(self, sql: str, *parameters: object) -> list[Any]:
        return self._database.read(sql, self._tenant, self._scope, *parameters)

    def _found(self, sql: str, *parameters: object) -> Found:
        rows = self._database.read(sql, self._tenant, self._scope, *parameters)
        for place, row in enumerate(rows):
            if row[ENTITY] is None:
                del rows[place]
                return row[AT], row[UNTIL] or 0, rows
        return BEFORE_ALL, 0, []
