"""Reads of one scope's committed entries."""

from collections.abc import Sequence
from typing import Any

from hitherto.backends.base import Direction, Found, Profile, Selection
from hitherto.backends.sqlite import listing, queries
from hitherto.backends.sqlite.database import Database
from hitherto.backends.sqlite.terms import words_matching, words_starting_with
from hitherto.model.entry import NAMES, Entry, address
from hitherto.model.instant import BEFORE_ALL, END_OF_TIME
from hitherto.model.schema import subject_for

_NO_SCOPE = 0
_IS_ENTITY = f"""(EXISTS (SELECT 1 FROM entry WHERE entity = term.id)
    OR EXISTS (SELECT 1 FROM entry WHERE value = term.id AND flags & {NAMES}))"""


class SqliteLogReader:
    def __init__(self, database: Database, tenant: str, scope: str) -> None:
        self._database = database
        self._read = database.read
        self._names = (tenant, scope)
        self._scope = _NO_SCOPE

    def latest_stamp(self) -> int:
        return self._look_up_scope()[0]

    def profile(self, relation: str) -> Profile:
        _, revision, declarations = self.entries(subject_for(relation), "cardinality", "out", END_OF_TIME)
        # Read after the revision: if a write comes between, the profile is seen to be stale and read again.
        has_scalars = self._read(
            f"SELECT 1 FROM relation WHERE scope = ?1 AND term = {queries.term('?2')} AND has_scalars",
            (self._scope, relation),
        )
        return Profile(revision, bool(has_scalars), declarations)

    def entries(self, entity: str, relation: str, direction: Direction, as_known: int) -> Found:
        return self._found(queries.ENTRIES[direction], entity, relation, as_known)

    def covering(self, entity: str, relation: str, direction: Direction, as_of: int, as_known: int) -> Found:
        return self._found(queries.COVERING[direction], entity, relation, as_known, as_of)

    def newest(self, entity: str, relation: str, as_of: int, as_known: int, limit: int | None) -> Found:
        return self._found(queries.NEWEST, entity, relation, as_known, as_of, limit or -1)

    def pairs_pointing_at(self, entity: str, relation: str, as_of: int | None, as_known: int) -> Found:
        if as_of is None:
            return self._found(queries.PAIRS_EVER_POINTING, entity, relation, as_known)
        return self._found(queries.PAIRS_POINTING, entity, relation, as_known, as_of)

    def touching(self, entity: str, as_known: int) -> Found:
        return self._found(queries.TOUCHING, entity, None, as_known)

    def page(self, selection: Selection, as_known: int, after: int, limit: int) -> list[tuple[int, Entry]]:
        return listing.page(self._database, self._look_up_scope()[1], selection, as_known, after, limit)

    def find(self, wanted: bytes, /) -> list[Entry]:
        candidates = self._in_scope(queries.BY_ADDRESS, int.from_bytes(wanted[:8], signed=True))
        return [entry for entry in candidates if address(entry) == wanted]

    def of_value(self, entity: str, relation: str, value: str, as_known: int) -> list[Entry]:
        return self._in_scope(queries.OF_VALUE, entity, relation, as_known, value)

    def with_words(self, words: Sequence[str], as_known: int, limit: int) -> list[Entry]:
        return self._in_scope(queries.WITH_WORDS, as_known, limit, words=words)

    def entities_with(self, words: Sequence[str], limit: int) -> list[str]:
        rows = self._in_scope(
            "SELECT text FROM (SELECT rowid FROM term_words(?1) LIMIT 8 * ?2) w"
            f" CROSS JOIN term ON id = w.rowid WHERE {_IS_ENTITY} LIMIT ?2",
            limit,
            words=words,
        )
        return [text for (text,) in rows]

    def has_entity(self, entity: str) -> bool:
        sql = f"SELECT 1 FROM term WHERE scope = ? AND text = ? AND {_IS_ENTITY}"
        return bool(self._read(sql, (self._look_up_scope()[1], entity)))

    def entities_like(self, prefixes: Sequence[str], limit: int) -> list[str]:
        rows = self._read(
            f"SELECT text FROM term_words(?) w CROSS JOIN term ON id = w.rowid WHERE {_IS_ENTITY} LIMIT ?",
            (words_starting_with(self._look_up_scope()[1], prefixes), limit),
        )
        return [text for (text,) in rows]

    def relations(self, entity: str | None = None) -> list[str]:
        entity_term = queries.term("?2")
        rows = self._read(
            f"""SELECT text FROM relation r CROSS JOIN term ON term.id = r.term
                WHERE r.scope = ?1 AND (?2 IS NULL
                    OR EXISTS (SELECT 1 FROM entry WHERE entity = {entity_term} AND relation = r.term)
                    OR EXISTS (SELECT 1 FROM entry
                               WHERE value = {entity_term} AND relation = r.term AND flags & {NAMES}))
                ORDER BY text""",
            (self._look_up_scope()[1], entity),
        )
        return [text for (text,) in rows]

    def _found(self, sql: str, *parameters: Any) -> Found:
        rows = self._read(sql, (self._scope, *parameters))
        if not rows:
            # No head row: the scope's id is not known yet, or the scope has never been written to.
            stamp, scope = self._look_up_scope()
            return (stamp, 0, []) if scope == _NO_SCOPE else self._found(sql, *parameters)
        head = rows.pop(0)
        return head[0], head[1], rows

    def _in_scope(self, sql: str, *parameters: Any, words: Sequence[str] | None = None) -> list[Any]:
        """The first parameter is the scope's id, or the query for `words` in it."""
        scope = self._scope
        rows = self._read(sql, (scope if words is None else words_matching(scope, words), *parameters))
        # The id may not be known yet, or be that of a scope which was dropped and made again.
        if rows or self._look_up_scope()[1] == scope:
            return rows
        return self._in_scope(sql, *parameters, words=words)

    def _look_up_scope(self) -> tuple[int, int]:
        """The tenant's latest stamp and the scope's id."""
        rows = self._read(
            f"""SELECT stamp, coalesce(scope.id, {_NO_SCOPE})
                FROM tenant LEFT JOIN scope ON scope.tenant = tenant.id AND scope.name = ?2
                WHERE tenant.name = ?1""",
            self._names,
        )
        stamp, scope = rows[0] if rows else (BEFORE_ALL, _NO_SCOPE)
        self._scope = scope
        return stamp, scope
