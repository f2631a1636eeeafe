"""Our values as the API spells them."""

from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias

from hitherto.model.instant import END_OF_TIME, FIRST, Instant
from hitherto.model.row import Row, entry_of
from hitherto.store.receipt import Reason

Reply: TypeAlias = dict[str, Any]

# An unknown start, and the `as_known` of an empty tenant, have no year of their own.
_BEFORE_ALL = "0001-01-01T00:00:00Z"


class _AtAPoint(Protocol):
    @property
    def as_of(self) -> Instant: ...

    @property
    def as_known(self) -> Instant: ...


def time(instant: Instant) -> str:
    """In full, whatever the precision with which it was stated."""
    return _BEFORE_ALL if instant.micros < FIRST else str(Instant(min(instant.micros, END_OF_TIME - 1)))


def point(result: _AtAPoint) -> Reply:
    return {"as_of": time(result.as_of), "as_known": time(result.as_known)}


def unless_empty(**fields: object) -> Reply:
    return {name: value for name, value in fields.items() if value}


def fact(row: Row) -> Reply:
    """The row as it was stated, even if it is given as an effective interval."""
    row = Row(entry_of(row))
    until = row.until
    return {
        "id": row.id,
        "entity": row.entity,
        "relation": row.relation,
        "value": row.value,
        **unless_empty(names=row.names),
        "at": time(row.at),
        **unless_empty(until=until and time(until)),
        "seen": time(row.seen or row.known),
        "knowable": time(row.known),
        "source": row.source,
        **unless_empty(evidence=row.evidence),
        "by": row.by,
        **unless_empty(confidence=row.confidence),
    }


def facts(rows: Iterable[Row]) -> list[Reply]:
    return list(map(fact, rows))


def tally(recorded: int, duplicate: int, reasons: list[Reason], ids: list[str | None]) -> Reply:
    refusals = [{"index": each.index, "code": each.code, "message": each.message} for each in reasons]
    return {
        "recorded": recorded,
        "duplicate": duplicate,
        "refused": len(reasons),
        **unless_empty(reasons=[each.message for each in reasons], refusals=refusals, ids=ids),
    }
