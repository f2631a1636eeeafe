"""Facts, turns and notes in the one short form that tools give."""

from collections.abc import Mapping

from hitherto.mcp.pages import Item
from hitherto.memory.documents.notes import Note
from hitherto.model.document import NOTE
from hitherto.model.fact import Fact, cited
from hitherto.model.instant import Instant
from hitherto.model.row import Interval, Row
from hitherto.retrieval.context import local_day, voice
from hitherto.retrieval.results import Hit


def of_fact(fact: Fact, *, common: bool = False) -> Item:
    last = fact.evidence[-1]
    status = "contested" if fact.contested else None if fact.status == "current" else fact.status
    return Item(
        kind="fact", text=fact.text, id=fact.id, at=_short(fact.at), until=_short(fact.until),
        source=None if last.turn else last.reference or last.source, session=last.session,
        status=status, common=common,
    )  # fmt: skip


def of_row(row: Row, labels: Mapping[str, str], *, common: bool = False) -> Item:
    entity, relation, value = (labels.get(name, name) for name in (row.entity, row.relation, row.value))
    origin = row.origin and f"{row.origin.file}:{row.origin.line}"
    return Item(
        kind="fact", text=f"{entity} {relation}: {value}", id=row.id,
        at=_short(row.at), until=_short(row.until),
        source="a conversation" if cited(row.evidence) else row.evidence or origin or row.source,
        status="contested" if isinstance(row, Interval) and row.contested else None, common=common,
    )  # fmt: skip


def of_hit(hit: Hit, *, common: bool = False) -> Item:
    is_note = hit.role == NOTE
    return Item(
        kind="note" if is_note else "passage" if hit.path else "turn", text=hit.text, at=local_day(hit.turn),
        source=hit.citation or voice(hit.turn), session=None if hit.path else hit.session,
        status="superseded" if hit.superseded else None, common=common,
    )  # fmt: skip


def of_note(note: Note, *, common: bool = False) -> Item:
    reason = f" (Reason: {note.reason})" if note.reason else ""
    return Item(
        kind="note", text=f"{note.topic}: {note.text}{reason}", at=_short(note.at), until=_short(note.until),
        source=note.author, session=note.key, status="superseded" if note.until else None, common=common,
    )  # fmt: skip


def _short(instant: Instant | None) -> str | None:
    """To the second. Microseconds cost tokens and tell a reader nothing."""
    if instant is None or instant.unknown:
        return None
    whole, dot, _ = str(instant).partition(".")
    return whole + "Z" * len(dot)
