"""Pages of the log, whole or narrowed by keys and words."""

from typing import Any

from hitherto.backends.base import Selection
from hitherto.backends.sqlite import queries
from hitherto.backends.sqlite.database import Database
from hitherto.backends.sqlite.terms import words_starting_with
from hitherto.model.entry import Entry

_SEARCHED = ("entity", "relation", "value", "provenance", "evidence")
_HAS_KEY_WORD = "position IN (SELECT position FROM entry WHERE entity IN word{0} OR value IN word{0})"


def page(
    database: Database, scope: int, selection: Selection, as_known: int, after: int, limit: int
) -> list[tuple[int, Entry]]:
    word_queries = [words_starting_with(scope, [word]) for word in selection.words]
    parameters: list[Any] = [scope, as_known, after, limit, *word_queries]
    matches = [
        f"word{n} AS MATERIALIZED (SELECT rowid FROM term_words(?{n + 5}))" for n in range(len(word_queries))
    ]
    conditions = ["known <= ?2", "position > ?3"]
    conditions += (
        f"({' OR '.join(f'+{column} IN word{n}' for column in _SEARCHED)})" for n in range(len(matches))
    )
    for column, text in zip(("entity", "relation", "value"), selection, strict=False):
        if text is not None:
            parameters.append(text)
            conditions.append(f"{column} = {queries.term(f'?{len(parameters)}')}")
    # A term implies its scope, so the scope is walked only when no key or word leads to the entries.
    if selection.entity is None and selection.value is None:
        rarest = _rarest_key_word(database, word_queries)
        conditions.append("scope = ?1" if rarest is None else _HAS_KEY_WORD.format(rarest))
    # Positions are chosen first, so that texts are fetched for this page alone.
    chosen = f"SELECT position FROM entry WHERE {' AND '.join(conditions)} ORDER BY position LIMIT ?4"
    sql = queries.select("entry e", f"e.position IN ({chosen}) ORDER BY e.position", before="e.position,")
    if matches:
        sql = f"WITH {', '.join(matches)} {sql}"
    return [(row[0], row[1:]) for row in database.read(sql, parameters)]


def _rarest_key_word(database: Database, word_queries: list[str]) -> int | None:
    """Of the words that occur in entities and values alone, the one in the fewest terms."""
    counts = {}
    for n, query in enumerate(word_queries):
        [(terms, unindexed)] = database.read(
            "SELECT count(*), max(+rowid IN unindexed_term) FROM term_words(?)", (query,)
        )
        if not unindexed:
            counts[n] = terms
    return min(counts, key=counts.__getitem__, default=None)
