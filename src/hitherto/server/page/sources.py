"""From a row back to where it came from."""

from pathlib import PurePosixPath
from typing import Annotated, Any

from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.errors import NotFound
from hitherto.model.document import SOURCE_PREFIX
from hitherto.model.fact import cited
from hitherto.model.resolution import is_withdrawn
from hitherto.model.row import Row
from hitherto.operations.table import Help
from hitherto.server.page.naming import labels
from hitherto.store.labels import keys_of
from hitherto.store.mistakes import entries_of
from hitherto.text.outline import outline
from hitherto.text.tokenizer import tokens
from hitherto.text.triples import triples_in

_AROUND = 400


def source(db: Memory, id: Annotated[str, Help("The row's id.")]) -> dict[str, Any]:
    """A row as it was stated, what was done to it since, and the words that it cites."""
    entries = entries_of(store_of(db).log, id)
    acts = sorted(map(Row, entries), key=lambda act: act.known)
    row = acts[0]
    return {
        "row": row.to_json(),
        "acts": [{"kind": act.kind, "known": str(act.known)} for act in acts],
        "withdrawn": is_withdrawn(entries),
        "words": _in_turn(db, row) or _in_document(db, row),
        "labels": labels(db, keys_of([row])),
    }


def _in_turn(db: Memory, row: Row) -> dict[str, Any] | None:
    store, citation = store_of(db), cited(row.evidence)
    if citation is None:
        return None
    for stored in store.backend.turns(store.tenant, store.scope).with_ids([citation[0]]):
        turn = stored.turn
        said = {"turn": turn.id, "speaker": turn.speaker or turn.role, "session": turn.session}
        return said | {"at": str(turn.at)} | _quoted(turn.text, *citation[1])
    return None


def _in_document(db: Memory, row: Row) -> dict[str, Any] | None:
    """A fact outlives the moves of its line, so the line is not stored but found again."""
    if not row.source.startswith(SOURCE_PREFIX) or row.at.unknown:
        return None
    key = row.source.removeprefix(SOURCE_PREFIX)
    try:
        document = db.document(key, as_of=row.at, as_known=row.known)
    except NotFound:
        return None
    found = outline(document.text)
    for triple in triples_in(found, PurePosixPath(key).stem or key, prose_links=True):
        stated = triple.subject, triple.predicate, triple.object
        if list(map(tokens, stated)) == list(map(tokens, (row.entity, row.relation, row.value))):
            lines = found.lines
            start = sum(len(line) + 1 for line in lines[: triple.line - 1])
            quoted = _quoted("\n".join(lines), start, start + len(lines[triple.line - 1]))
            return {"file": key, "line": triple.line, "at": str(document.at)} | quoted
    return None


def _quoted(text: str, start: int, end: int) -> dict[str, str]:
    """Cut here, since a browser counts characters in another way."""
    return {
        "before": "…" * (start > _AROUND) + text[max(0, start - _AROUND) : start],
        "quote": text[start:end],
        "after": text[end : end + _AROUND] + "…" * (len(text) > end + _AROUND),
    }
