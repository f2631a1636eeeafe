"""Pages of the log, whole or narrowed by keys and words."""

from hitherto.backends.base import Selection
from hitherto.backends.postgres.queries import ENTRY, select
from hitherto.backends.postgres.schema import digest
from hitherto.backends.postgres.tenant import Read
from hitherto.backends.postgres.terms import having_word, term
from hitherto.model.entry import Entry

_SEARCHED = ("entity_id", "relation_id", "value_id", "provenance_id", "evidence_id")
_UNINDEXED = "SELECT 1 FROM @unindexed_term u WHERE tenant = $1 AND scope = $2 AND u.term = w.term OFFSET 0"


def page(read: Read, selection: Selection, as_known: int, after: int, limit: int) -> list[tuple[int, Entry]]:
    parameters: list[object] = [as_known, after, limit]
    matches = [
        f"word{n} AS MATERIALIZED ({having_word(f'{word}*', parameters)})"
        for n, word in enumerate(selection.words)
    ]
    conditions = ["known <= $3", "position > $4"]
    conditions += (
        f"({' OR '.join(f'{column} IN (TABLE word{n})' for column in _SEARCHED)})"
        for n in range(len(matches))
    )
    keys = []
    for column, text in zip(("entity_id", "relation_id", "value_id"), selection[:3], strict=True):
        if text is not None:
            parameters.append(digest(text))
            keys.append(f"{column} = {term(f'${len(parameters) + 2}')}")
    # A term implies its scope, so the scope is walked only when no key or word leads to the entries.
    if selection.entity is not None or selection.value is not None:
        found = select(" AND ".join(keys), "*") + " OFFSET 0"
    else:
        conditions += (key.replace("=", "IS NOT DISTINCT FROM", 1) for key in keys)
        found = _led_to_by(_rarest_key_word(read, selection))
    where = " AND ".join(conditions)
    sql = f"SELECT position, {ENTRY} FROM ({found}) e WHERE {where} ORDER BY position LIMIT $5"
    if matches:
        sql = f"WITH {', '.join(matches)} {sql}"
    return [(row[0], row[1:]) for row in read(sql, *parameters)]


def _led_to_by(word: int | None) -> str:
    if word is None:
        return select("scope = $2", "*")
    as_entity = select("entity_id = w.term", "*")
    as_value = select(f"value_id = w.term AND entity_id NOT IN (TABLE word{word})", "*")
    terms = f"SELECT DISTINCT term FROM word{word}"
    return f"SELECT e.* FROM ({terms}) w, LATERAL ({as_entity} UNION ALL {as_value} OFFSET 0) e OFFSET 0"


def _rarest_key_word(read: Read, selection: Selection) -> int | None:
    """Of the words that occur in entities and values alone, the one in the fewest terms."""
    counts = {}
    for n, word in enumerate(selection.words):
        parameters: list[object] = []
        terms = having_word(f"{word}*", parameters)
        [(count, unindexed)] = read(
            f"SELECT count(*), bool_or(EXISTS ({_UNINDEXED})) FROM ({terms}) w", *parameters
        )
        if not unindexed:
            counts[n] = count
    return min(counts, key=counts.__getitem__, default=None)
