"""Finds damage in one tenant's rows, and makes its derived tables again. No message quotes what is stored."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from hitherto.backends.postgres import queries
from hitherto.backends.postgres.layout import SCOPE_TABLES
from hitherto.backends.postgres.schema import OF_TENANT, digest
from hitherto.backends.postgres.session import Session
from hitherto.backends.postgres.tenant import LockedTenant
from hitherto.backends.postgres.terms import TERM_TYPES, WORD_TYPES, word_rows
from hitherto.backends.rows import unpack_keys
from hitherto.backends.upkeep import Damage
from hitherto.model.entry import NAMES, unpack_provenance

_BATCH_ROWS = 5000

_HAS_TENANT = "EXISTS (SELECT 1 FROM @tenant WHERE tenant = $1)"
_HAS_SCOPE = "EXISTS (SELECT 1 FROM @scope WHERE tenant = $1 AND scope = own.scope)"
_HAS_TURN = "EXISTS (SELECT 1 FROM @turn WHERE tenant = $1 AND scope = own.scope AND number = own.turn)"
# A table, what each of its rows must have, that in words, and whether a row without it is only litter.
_OWNERS = (
    ("scope", _HAS_TENANT, "tenant", False),
    ("embedder", _HAS_TENANT, "tenant", False),
    ("entry", _HAS_SCOPE, "scope", False),
    ("turn", _HAS_SCOPE, "scope", False),
    ("decision", _HAS_TURN, "turn", False),
    ("job", _HAS_TURN, "turn", True),
    ("vector", _HAS_TURN, "turn", True),
    ("vector", "EXISTS (SELECT 1 FROM @embedder WHERE tenant = $1 AND id = own.embedder)", "embedder", True),
)

# What each summary of the log must hold. More does no harm, since it only slows a read.
_RELATIONS = f"""
    SELECT tenant, scope, relation, min(relation_id) AS term, bool_or(flags & {NAMES} = 0) AS scalars
    FROM @entry WHERE {OF_TENANT} GROUP BY 1, 2, 3"""
_UNINDEXED = f"""
    SELECT DISTINCT tenant, scope, term
    FROM @entry, unnest(ARRAY[relation_id, provenance_id, evidence_id]) term
    WHERE {OF_TENANT} AND term IS NOT NULL"""
_GAPS = {
    "relation": f"""SELECT 1 FROM ({_RELATIONS}) used WHERE NOT EXISTS (
        SELECT 1 FROM @relation WHERE tenant = $1 AND scope = used.scope AND name = used.relation
        AND term = used.term AND has_scalars >= scalars)""",
    "unindexed_term": f"{_UNINDEXED} EXCEPT SELECT * FROM @unindexed_term WHERE tenant = $1",
}
_USED_TERMS = f"""
    SELECT scope, id, text, bool_or(is_provenance) AS is_provenance FROM @entry, LATERAL (VALUES
        (entity_id, entity, false), (relation_id, relation, false), (value_id, value, false),
        (provenance_id, provenance, true), (evidence_id, evidence, false)) used(id, text, is_provenance)
    WHERE {OF_TENANT} AND id IS NOT NULL GROUP BY 1, 2, 3"""
_STORED_TERMS = f"""
    SELECT used.*, digest, words FROM ({_USED_TERMS}) used
    LEFT JOIN (SELECT scope, id, digest FROM @term WHERE tenant = $1) t USING (scope, id)
    LEFT JOIN (SELECT scope, term AS id, array_agg(word || rest) AS words FROM @word WHERE tenant = $1
               GROUP BY 1, 2) w USING (scope, id)"""
_DECISIONS = f"SELECT scope, keys, said, turn, id, filed, address FROM @decision WHERE {OF_TENANT}"
_KEY_TYPES = ("text", "text", "int8", "int8", "int8", "text")


def check(session: Session, tenant: str) -> Iterator[Damage]:
    for table, condition, owner, is_litter in _OWNERS:
        rows = OF_TENANT if table in SCOPE_TABLES else "tenant = $1"
        if count := session.value(
            f"SELECT count(*) FROM @{table} own WHERE {rows} AND NOT {condition}", tenant
        ):
            yield Damage(
                "orphan", f"Rows of the table {table} have lost their {owner}: {count:,}.", is_litter
            )
    stale = [table for table, gaps in _GAPS.items() if session.value(f"SELECT EXISTS ({gaps})", tenant)]
    keys = session.stream("SELECT * FROM @decision_key WHERE tenant = $1", tenant)
    if _sum(keys) != _sum(_decision_keys(session, tenant)) or _wrong_addresses(session, tenant):
        stale.append("decision_key")
    if sum(not _is_indexed(*row) for row in session.stream(_STORED_TERMS, tenant)):
        stale.append("word")
    for table in stale:
        yield Damage("stale_index", f"The index {table} does not match what it indexes.", repairable=True)


def repair(locked: LockedTenant) -> None:
    session, tenant = locked.session, locked.name
    for table, condition, _, is_litter in _OWNERS:
        if is_litter:
            session.run(f"DELETE FROM @{table} own WHERE tenant = $1 AND NOT {condition}", tenant)
    for table in ("relation", "unindexed_term", "term", "word", "decision_key"):
        session.run(f"DELETE FROM @{table} WHERE tenant = $1", tenant)
    session.run(f"INSERT INTO @relation {_RELATIONS}", tenant)
    session.run(f"INSERT INTO @unindexed_term {_UNINDEXED}", tenant)
    # A text that was changed in one row has a second id. That row is reported by its address.
    terms = session.stream(f"SELECT DISTINCT ON (scope, text) * FROM ({_USED_TERMS}) used", tenant)
    while batch := list(islice(terms, _BATCH_ROWS)):
        session.insert(
            "term", TERM_TYPES, [(tenant, scope, digest(text), id_) for scope, id_, text, _ in batch]
        )
        words = (word_rows((tenant, scope), id_, _searched(*rest)) for scope, id_, *rest in batch)
        session.insert("word", WORD_TYPES, [row for rows in words for row in rows])
    keys = _decision_keys(session, tenant)
    while batch := list(islice(keys, _BATCH_ROWS)):
        session.insert("decision_key", _KEY_TYPES, batch)
    session.run_each(
        "UPDATE @decision SET address = $4 WHERE (tenant, scope, id) = ($1, $2, $3)",
        _wrong_addresses(session, tenant),
    )
    session.run("UPDATE @scope SET revision = $2 WHERE tenant = $1", tenant, locked.take("revisions"))


def _searched(text: str, is_provenance: bool) -> str:
    with suppress(ValueError):
        return unpack_provenance(text)[0] if is_provenance else text
    return ""


def _is_indexed(
    scope: str, id_: int, text: str, is_provenance: bool, stored: bytes, words: list[str] | None
) -> bool:
    wanted = [f"{row[2]}{row[3]}" for row in word_rows(("", scope), id_, _searched(text, is_provenance))]
    return stored == digest(text) and sorted(words or ()) == sorted(wanted)


def _sum(rows: Iterable[tuple[Any, ...]]) -> int:
    """Equal for the same rows in any order, without holding them."""
    return sum(map(hash, map(repr, rows)))


def _decision_keys(session: Session, tenant: str) -> Iterator[tuple[Any, ...]]:
    for scope, keys, said, turn, id_, _, _ in session.stream(_DECISIONS, tenant):
        yield from ((tenant, scope, key, said, turn, id_) for key in unpack_keys(keys[: len(keys) // 8 * 8]))


def _wrong_addresses(session: Session, tenant: str) -> list[tuple[str, str, str, int | None]]:
    return [
        (tenant, scope, id_, right)
        for scope, _, _, _, id_, filed, stored in session.stream(_DECISIONS, tenant)
        if (right := queries.short_address(filed, queries.scope_salt(scope)) if filed else None) != stored
    ]
