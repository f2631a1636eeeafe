"""From a row back to where it came from."""

from typing import Annotated, Any

from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.errors import NotFound
from hitherto.model.document import SOURCE_PREFIX
from hitherto.model.fact import cited
from hitherto.model.resolution import is_withdrawn
from hitherto.model.row import Row
from hitherto.operations.table import Help
from hitherto.server.page.naming import keys_of, labels
from hitherto.store.mistakes import entries_of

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
    if not (row.source.startswith(SOURCE_PREFIX) and row.origin) or row.at.unknown:
        return None
    key, place = row.source.removeprefix(SOURCE_PREFIX), row.origin.line - 1
    try:
        document = db.document(key, as_of=row.at, as_known=row.known)
    except NotFound:
        return None
    lines = document.text.split("\n")
    if not 0 <= place < len(lines):
        return None
    start = sum(len(line) + 1 for line in lines[:place])
    return {"document": key, "at": str(document.at)} | _quoted(
        document.text, start, start + len(lines[place])
    )


def _quoted(text: str, start: int, end: int) -> dict[str, str]:
    """Cut here, since a browser counts characters in another way."""
    return {
        "before": "…" * (start > _AROUND) + text[max(0, start - _AROUND) : start],
        "quote": text[start:end],
        "after": text[end : end + _AROUND] + "…" * (len(text) > end + _AROUND),
    }
