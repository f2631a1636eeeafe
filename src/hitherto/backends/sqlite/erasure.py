"""Erasure on SQLite: first the rows, then the bytes that deleted rows leave in the file and its log."""

import json
from collections.abc import Sequence
from itertools import islice

import apsw

from hitherto.backends.sqlite.checks import index_words_again
from hitherto.backends.sqlite.database import Database
from hitherto.backends.sqlite.terms import indexed_words
from hitherto.backends.sqlite.writer import EntryTable, SqliteLogWriter
from hitherto.backends.turns import StoredTurn
from hitherto.model.entry import Entry, address, is_provenance, unpack_provenance
from hitherto.model.turn import Turn
from hitherto.text.packing import PASSAGE, Packed

_LISTED = "IN (SELECT value FROM json_each(?2))"
_UNUSED_TERMS = """
    SELECT id, text, id IN unindexed_term FROM term WHERE scope = ?1
    AND NOT EXISTS (SELECT 1 FROM entry WHERE entity = term.id)
    AND NOT EXISTS (SELECT 1 FROM entry WHERE value = term.id)
    AND id NOT IN (
        SELECT relation FROM entry WHERE scope = ?1 UNION SELECT provenance FROM entry WHERE scope = ?1
        UNION SELECT evidence FROM entry WHERE scope = ?1 AND evidence IS NOT NULL)"""
_VECTORS = "vector WHERE embedder IN (SELECT id FROM embedder) AND scope = ?1"
_BATCH_ROWS = 2000


class SqliteEraser:
    def __init__(self, connection: apsw.Connection, scope: int) -> None:
        self._connection, self._scope = connection, scope
        connection.execute(
            "UPDATE scope SET erasures = erasures + 1, revision = revision + 1 WHERE id = ?", (scope,)
        )
        mark_for_scrubbing(connection)

    def change_entries(self, changes: Sequence[tuple[int, Entry | None]]) -> None:
        self._connection.executemany(
            "DELETE FROM entry WHERE position = ? AND scope = ?",
            ((position, self._scope) for position, _ in changes),
        )
        table = EntryTable(self._connection, may_drop_indexes=False)
        writer, first = SqliteLogWriter(self._connection, table, self._scope), table.last_position + 1
        placed = ((position - first, address(entry), entry) for position, entry in changes if entry)
        while batch := list(islice(placed, _BATCH_ROWS)):
            writer.append(batch)
        self._delete_unused_terms()

    def _delete_unused_terms(self) -> None:
        execute = self._connection.execute
        # In order of id, or the full-text index writes a segment for each.
        for term, text, unindexed in sorted(execute(_UNUSED_TERMS, (self._scope,))):
            searched = unpack_provenance(text)[0] if unindexed and is_provenance(text) else text
            if words := indexed_words(self._scope, searched):
                execute(
                    "INSERT INTO term_words (term_words, rowid, words) VALUES ('delete', ?, ?)", (term, words)
                )
            execute("DELETE FROM term WHERE id = ?", (term,))
            if unindexed:
                execute("DELETE FROM unindexed_term WHERE term = ?", (term,))
        execute(
            "DELETE FROM relation WHERE scope = ?1"
            " AND term NOT IN (SELECT relation FROM entry WHERE scope = ?1)",
            (self._scope,),
        )

    def delete_turns(self, numbers: Sequence[int]) -> None:
        for rows in (
            f"{_VECTORS} AND turn",
            "job WHERE +scope = ?1 AND turn",
            "decision WHERE +scope = ?1 AND turn",
            "decision_key WHERE scope = ?1 AND +turn",
            "turn WHERE +scope = ?1 AND number",
        ):
            self._connection.execute(f"DELETE FROM {rows} {_LISTED}", (self._scope, json.dumps(numbers)))

    def drop_scope(self) -> None:
        execute = self._connection.execute
        execute(f"DELETE FROM {_VECTORS}", (self._scope,))
        for table in ("entry", "job", "decision", "decision_key", "turn"):
            execute(f"DELETE FROM {table} WHERE scope = ?", (self._scope,))
        self._delete_unused_terms()
        execute("DELETE FROM scope WHERE id = ?", (self._scope,))

    def rewrite_turn(self, stored: StoredTurn, turn: Turn, packed: Packed) -> None:
        labels = bytes.fromhex(turn.id), turn.session, turn.role, turn.speaker, turn.by, turn.message_id
        self._connection.execute(
            "UPDATE turn SET (id, session, role, speaker, written_by, message_id, text, metadata, passages,"
            " terms, counts) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE number = ?",
            (*labels, turn.text, json.dumps(turn.metadata, ensure_ascii=False), *packed, stored.number),
        )
        # A probe has four bytes for each dimension, and a passage's vector two.
        self._connection.execute(
            "UPDATE vector SET data = "
            "zeroblob(?3 * (SELECT length(probe) / 2 FROM embedder WHERE id = embedder))"
            " WHERE embedder IN (SELECT id FROM embedder) AND scope = ?1 AND turn = ?2",
            (self._scope, stored.number, len(packed.passages) // PASSAGE.size),
        )

    def replace_vectors(self, model: int, vectors: Sequence[tuple[int, bytes]]) -> None:
        self._connection.executemany(
            "UPDATE vector SET data = ?4 WHERE (embedder, scope, turn) = (?1, ?2, ?3)"
            " AND length(data) = length(?4)",
            [(model, self._scope, number, data) for number, data in vectors],
        )


def mark_for_scrubbing(connection: apsw.Connection) -> None:
    connection.execute("INSERT INTO unscrubbed DEFAULT VALUES")


def scrub(database: Database) -> bool:
    [(due,)] = database.read("SELECT max(erasure) FROM unscrubbed")
    if due is None:
        return True
    # While a read holds the log, each try would add a copy of the whole file to it.
    if not database.empty_log():
        return False
    with database.write() as connection:
        # Made anew, since merging the full-text index does not always drop its records of deleted words.
        index_words_again(connection)
        connection.execute("COMMIT")
    if not database.rebuild():
        return False
    with database.write() as connection:
        connection.execute("DELETE FROM unscrubbed WHERE erasure <= ?; COMMIT", (due,))
    return True
