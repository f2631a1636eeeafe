"""Erasure on SQLite: first the rows, then the bytes that deleted rows leave in the file and its log."""

import json
from collections.abc import Sequence

import apsw

from hitherto.backends.sqlite.database import Database
from hitherto.backends.sqlite.terms import indexed_words
from hitherto.backends.turns import StoredTurn
from hitherto.model.entry import unpack_provenance
from hitherto.model.turn import Turn
from hitherto.text.packing import PASSAGE, Packed

_LISTED = "IN (SELECT value FROM json_each(?1))"
_UNUSED_TERMS = f"""
    SELECT id, text FROM term WHERE id {_LISTED}
    AND NOT EXISTS (SELECT 1 FROM entry WHERE entity = term.id)
    AND NOT EXISTS (SELECT 1 FROM entry WHERE value = term.id)
    AND id NOT IN (
        SELECT relation FROM entry WHERE scope = ?2 UNION SELECT provenance FROM entry WHERE scope = ?2
        UNION SELECT evidence FROM entry WHERE scope = ?2 AND evidence IS NOT NULL)"""


class SqliteEraser:
    def __init__(self, connection: apsw.Connection, scope: int) -> None:
        self._connection, self._scope = connection, scope
        connection.execute(
            "UPDATE scope SET erasures = erasures + 1, revision = revision + 1 WHERE id = ?", (scope,)
        )

    def delete_entries(self, positions: Sequence[int]) -> None:
        execute = self._connection.execute
        deleted = execute(
            f"DELETE FROM entry WHERE position {_LISTED} AND +scope = ?2"
            " RETURNING entity, relation, value, provenance, evidence",
            (json.dumps(positions), self._scope),
        ).fetchall()
        provenances = {row[3] for row in deleted}
        terms = {term for row in deleted for term in row if term is not None}
        for term, text in execute(_UNUSED_TERMS, (json.dumps(list(terms)), self._scope)).fetchall():
            searched = unpack_provenance(text)[0] if term in provenances else str(text)
            if words := indexed_words(self._scope, searched):
                execute(
                    "INSERT INTO term_words (term_words, rowid, words) VALUES ('delete', ?, ?)", (term, words)
                )
            execute("DELETE FROM term WHERE id = ?", (term,))
            execute("DELETE FROM unindexed_term WHERE term = ?", (term,))
            execute("DELETE FROM relation WHERE scope = ? AND term = ?", (self._scope, term))

    def rewrite_turn(self, stored: StoredTurn, turn: Turn, packed: Packed) -> None:
        self._connection.execute(
            "UPDATE turn SET text = ?, metadata = ?, passages = ?, terms = ?, counts = ? WHERE number = ?",
            (turn.text, json.dumps(turn.metadata, ensure_ascii=False), *packed, stored.number),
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


def scrub(database: Database) -> bool:
    due = database.read("SELECT id, erasures FROM scope WHERE erasures > scrubbed")
    if not due:
        return True
    with database.write() as connection:
        # Until its segments are merged, the full-text index keeps a deleted word twice over.
        connection.execute("INSERT INTO term_words (term_words) VALUES ('optimize'); COMMIT")
    if not database.rebuild():
        return False
    with database.write() as connection:
        connection.executemany("UPDATE scope SET scrubbed = ?2 WHERE id = ?1", due)
        connection.execute("COMMIT")
    return True
