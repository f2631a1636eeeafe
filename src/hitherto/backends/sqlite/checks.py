"""Finds damage in a SQLite file, and makes its derived tables and indexes again.

No message quotes what is stored.
"""

import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import closing

import apsw

from hitherto.backends.sqlite import schema
from hitherto.backends.sqlite.terms import indexed_words
from hitherto.backends.upkeep import Damage
from hitherto.model.entry import NAMES, unpack_provenance

_OF_AN_INDEX = re.compile(r"(missing from|# of entries in|differs? from) index|fts5", re.IGNORECASE)

_HAS_TURN = "EXISTS (SELECT 1 FROM turn WHERE number = {0}.turn AND turn.scope = {0}.scope)"
_HAS_TERM = "EXISTS (SELECT 1 FROM term WHERE id = entry.{0} AND term.scope = entry.scope)"
_HAS_TERMS = " AND ".join(
    [*map(_HAS_TERM.format, ("entity", "relation", "value", "provenance")),
     f"(evidence IS NULL OR {_HAS_TERM.format('evidence')})"]
)  # fmt: skip
_HAS_SCOPE = "scope IN (SELECT id FROM scope)"
_HAS_TENANT = "tenant IN (SELECT id FROM tenant)"

# A table, what each of its rows must have, that in words, and whether a row without it is only litter.
_OWNERS = (
    ("scope", _HAS_TENANT, "tenant", False),
    ("embedder", _HAS_TENANT, "tenant", False),
    ("entry", _HAS_SCOPE, "scope", False),
    ("entry", _HAS_TERMS, "texts", False),
    ("turn", _HAS_SCOPE, "scope", False),
    ("decision", _HAS_TURN.format("decision"), "turn", False),
    ("job", _HAS_TURN.format("job"), "turn", True),
    ("vector", _HAS_TURN.format("vector"), "turn", True),
    ("vector", "embedder IN (SELECT id FROM embedder)", "embedder", True),
)

# What each summary of the log must hold. More does no harm, since it only slows a read.
_RELATIONS = f"SELECT scope, relation, max(flags & {NAMES} = 0) AS scalars FROM entry GROUP BY 1, 2"
_UNINDEXED = """
    SELECT relation FROM entry UNION SELECT provenance FROM entry
    UNION SELECT evidence FROM entry WHERE evidence IS NOT NULL"""
_GAPS = {
    "relation": f"""SELECT 1 FROM ({_RELATIONS}) used WHERE NOT EXISTS (SELECT 1 FROM relation
                    WHERE scope = used.scope AND term = used.relation AND has_scalars >= scalars)""",
    "unindexed_term": f"{_UNINDEXED} EXCEPT SELECT term FROM unindexed_term",
}


def check(connection: apsw.Connection) -> Iterator[Damage]:
    """Stops at damage to the file itself, since what is read from it then means nothing."""
    try:
        found = [*_check_pages(connection), *_check_schema(connection)]
        yield from found
        if all(damage.repairable for damage in found):
            yield from _check_owners(connection)
            yield from _check_derived(connection)
    except (apsw.CorruptError, apsw.SQLError, UnicodeDecodeError, TypeError, AttributeError) as error:
        yield Damage("damaged_file", f"Part of the file can't be read ({type(error).__name__}).")


def repair(connection: apsw.Connection) -> None:
    for kind, _, sql in _missing_objects(connection):
        if kind == "index":
            connection.execute(sql)
    connection.execute("REINDEX")
    for table, condition, _, is_litter in _OWNERS:
        if is_litter:
            connection.execute(f"DELETE FROM {table} WHERE NOT ({condition})")
    connection.execute(f"""
        DELETE FROM relation; INSERT INTO relation {_RELATIONS};
        DELETE FROM unindexed_term; INSERT INTO unindexed_term {_UNINDEXED};
        DELETE FROM decision_key;
        UPDATE scope SET revision = revision + 1""")
    index_words_again(connection)
    connection.executemany("INSERT INTO decision_key VALUES (?, ?, ?, ?, ?)", _decision_keys(connection))
    connection.executemany("UPDATE decision SET address = ? WHERE rowid = ?", _wrong_addresses(connection))


def index_words_again(connection: apsw.Connection) -> None:
    connection.execute("INSERT INTO term_words (term_words) VALUES ('delete-all')")
    connection.executemany("INSERT INTO term_words (rowid, words) VALUES (?, ?)", _words(connection))


def _check_pages(connection: apsw.Connection) -> Iterator[Damage]:
    for (text,) in connection.execute("PRAGMA integrity_check"):
        for line in text.splitlines():
            if _OF_AN_INDEX.search(line):
                yield Damage("stale_index", f"SQLite says: {line}.", repairable=True)
            elif line != "ok" and not line.startswith("***"):
                yield Damage("damaged_file", f"SQLite says: {line}.")


def _check_schema(connection: apsw.Connection) -> Iterator[Damage]:
    for kind, name, _ in _missing_objects(connection):
        yield Damage(
            f"missing_{kind}", f"The {kind} {name} is missing or altered.", repairable=kind == "index"
        )


def _missing_objects(connection: apsw.Connection) -> list[tuple[str, str, str]]:
    listing = """
        SELECT type, name, sql, (SELECT group_concat(name) FROM pragma_table_info(object.name))
        FROM sqlite_schema object WHERE sql IS NOT NULL AND sql NOT LIKE 'CREATE VIRTUAL%'"""
    present = {(name, columns) for _, name, _, columns in connection.execute(listing)}
    with closing(apsw.Connection(":memory:")) as fresh:
        schema.create(fresh)
        return [each[:3] for each in fresh.execute(listing) if (each[1], each[3]) not in present]


def _check_owners(connection: apsw.Connection) -> Iterator[Damage]:
    for table, condition, owner, is_litter in _OWNERS:
        sql = f"SELECT count(*), min(rowid) FROM {table} WHERE NOT ({condition})"
        count, first = connection.execute(sql).get
        if count:
            message = f"Rows of the table {table} have lost their {owner}: {count:,}, from row {first}."
            yield Damage("orphan", message, is_litter)


def _check_derived(connection: apsw.Connection) -> Iterator[Damage]:
    stale = [table for table, gaps in _GAPS.items() if connection.execute(f"SELECT EXISTS ({gaps})").get]
    keys = connection.execute("SELECT scope, key, said, turn, id FROM decision_key")
    if _digest(keys) != _digest(_decision_keys(connection)) or _wrong_addresses(connection):
        stale.append("decision_key")
    if not _has_all_words(connection):
        stale.append("term_words")
    for table in stale:
        yield Damage("stale_index", f"The index {table} does not match what it indexes.", repairable=True)


def _has_all_words(connection: apsw.Connection) -> bool:
    wanted = ((word, term) for term, words in _words(connection) for word in set(words.split()))
    connection.execute(
        "CREATE VIRTUAL TABLE IF NOT EXISTS temp.stored_words USING fts5vocab(main, term_words, instance)"
    )
    try:
        stored = _digest(connection.execute("SELECT term, doc FROM temp.stored_words"))
    except (apsw.CorruptError, UnicodeDecodeError):
        return False
    return stored == _digest(wanted)


def _digest(rows: Iterable[tuple[object, ...]]) -> int:
    """Equal for the same rows in any order, without holding them."""
    return sum(map(hash, map(repr, rows)))


def _words(connection: apsw.Connection) -> Iterator[tuple[int, str]]:
    terms = connection.execute("SELECT id, scope, text, id IN (SELECT provenance FROM entry) FROM term")
    for term, scope, text, is_provenance in terms:
        try:
            searched = unpack_provenance(text)[0] if is_provenance else text
        except ValueError:
            # The rows that use it are reported by their addresses.
            continue
        if words := indexed_words(scope, searched):
            yield term, words


def _decision_keys(connection: apsw.Connection) -> Iterator[tuple[int, int, int, int, str]]:
    for scope, keys, said, turn, id_ in connection.execute(
        "SELECT scope, keys, said, turn, id FROM decision"
    ):
        for key in struct.unpack_from(f"<{len(keys) // 8}q", keys):
            yield scope, key, said, turn, id_


def _wrong_addresses(connection: apsw.Connection) -> list[tuple[int | None, int]]:
    return [
        (right, rowid)
        for rowid, row, stored in connection.execute("SELECT rowid, row, address FROM decision")
        if (right := row and int.from_bytes(row[:8], signed=True)) != stored
    ]
