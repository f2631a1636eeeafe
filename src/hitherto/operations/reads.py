"""The operations that read assertions."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.model.instant import Instant, Precision
from hitherto.operations.table import AsKnown, Entity, Help, Inbound, Merge, Relation, operation
from hitherto.store.answers import Answer, Timeline
from hitherto.store.handle import moment
from hitherto.store.hints import unknown_names
from hitherto.store.listing import Listing

Limit = Annotated[int, Help("The most rows in one reply.")]
Cursor = Annotated[str | None, Help("Go on where the last reply was cut.")]


@dataclass(frozen=True)
class Lookup:
    """What a read found and, if that is nothing, what may have been meant."""

    found: Answer | Timeline | Listing
    hints: list[str]
    # The year or month that `at` was asked about. An answer about an instant echoes its own.
    as_of: Instant | None = None

    def to_json(self) -> dict[str, Any]:
        period = {"as_of": str(self.as_of)} if self.as_of else {}
        return {**self.found.to_json(), **period, "hints": self.hints}


@operation()
def at(
    db: Memory,
    entity: Entity,
    relation: Relation,
    when: Annotated[str | None, Help("An instant, or a bare year or month. Now, if left out.")] = None,
    *,
    inbound: Inbound = False,
    as_known: AsKnown = None,
    merge: Merge = True,
) -> Lookup:
    """Show what held at an instant, or at any time in a year or month."""
    if when is not None and (period := moment(when, "WHEN")).precision >= Precision.MONTH:
        found = during(db, entity, relation, when, inbound=inbound, as_known=as_known, merge=merge)
        return replace(found, as_of=period)
    answer = db.resolve(
        entity, relation, as_of=when, as_known=as_known, direction=_direction(inbound), merge=merge
    )
    return _with_hints(db, answer, entity, relation, inbound=inbound)


@operation()
def during(
    db: Memory,
    entity: Entity,
    relation: Relation,
    start: Annotated[str, Help("The first year, month, day or instant of the period.")],
    through: Annotated[str | None, Help("The last one, included. START, if left out.")] = None,
    *,
    inbound: Inbound = False,
    as_known: AsKnown = None,
    merge: Merge = True,
) -> Lookup:
    """Show what held at any time in a period."""
    found = db.during(
        entity, relation, start, through, as_known=as_known, direction=_direction(inbound), merge=merge
    )
    return _with_hints(db, found, entity, relation, inbound=inbound)


@operation()
def history(
    db: Memory,
    entity: Entity,
    relation: Relation,
    *,
    inbound: Inbound = False,
    as_known: AsKnown = None,
    merge: Merge = True,
) -> Lookup:
    """Show every value of a relation on a timeline."""
    found = db.history(entity, relation, as_known=as_known, direction=_direction(inbound), merge=merge)
    return _with_hints(db, found, entity, relation, inbound=inbound)


@operation()
def touch(db: Memory, entity: Entity, *, as_known: AsKnown = None, merge: Merge = True) -> Lookup:
    """Show every fact into or out of an entity on a timeline."""
    found = db.touch(entity, as_known=as_known, merge=merge)
    return Lookup(found, [] if found else unknown_names(store_of(db), entity, None))


@operation()
def log(
    db: Memory,
    entity: Annotated[str | None, Help("Only the rows about this.")] = None,
    relation: Annotated[str | None, Help("Only the rows of this relation.")] = None,
    *,
    as_known: AsKnown = None,
    limit: Limit = 1000,
    cursor: Cursor = None,
) -> Lookup:
    """List the raw rows with their ids, in the order of writing."""
    page = db.log(entity, relation, as_known=as_known, limit=limit, cursor=cursor)
    return Lookup(page, [] if any(page) else unknown_names(store_of(db), entity, relation))


@operation()
def search(
    db: Memory,
    text: Annotated[str, Help("Words, or their first letters. A row must have them all.")],
    *,
    relation: Annotated[str | None, Help("Only the rows of this relation.")] = None,
    as_known: AsKnown = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Lookup:
    """Find raw rows by the words in their fields."""
    page = db.search(text, relation=relation, as_known=as_known, limit=limit, cursor=cursor)
    return Lookup(page, [] if any(page) else unknown_names(store_of(db), None, relation))


def _direction(inbound: bool) -> Literal["out", "in"]:
    return "in" if inbound else "out"


def _with_hints(db: Memory, found: Answer | Timeline, entity: str, relation: str, *, inbound: bool) -> Lookup:
    if found.values:
        return Lookup(found, [])
    hints = unknown_names(store_of(db), entity, relation)
    if not hints and not db.history(entity, relation, direction=_direction(inbound)):
        if db.history(entity, relation, direction=_direction(not inbound)):
            hints = [f"The relation runs the other way for this entity: {'drop' if inbound else 'add'} --in."]
        elif inbound and any(db.log(None, relation, entity, limit=1)):
            hints = ["This is stored as a plain value, not as an entity, so no edge leads to it. Try search."]
    return Lookup(found, hints)
