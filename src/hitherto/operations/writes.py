"""The operations that write assertions."""

from typing import Annotated, Literal

from hitherto.api import Memory
from hitherto.model.assertion import Assertion
from hitherto.model.fact import SAME
from hitherto.operations.table import Entity, Help, Relation, operation
from hitherto.store.mistakes import Amended
from hitherto.store.receipt import Receipt

Id = Annotated[str, Help("The row's id, as the log shows it.")]
At = Annotated[str | None, Help('When it became so, or "unknown".')]
Until = Annotated[str | None, Help("When it stopped, excluded.")]
Through = Annotated[str | None, Help("The last year, month or day on which it was so, included.")]
Source = Annotated[str | None, Help("Who says so.")]
Evidence = Annotated[str | None, Help("Where to check it.")]


@operation(writes=True, creates=True)
def add(
    db: Memory,
    entity: Entity,
    relation: Relation,
    value: Annotated[str, Help('A plain value, or another entity. "" retracts all earlier values.')],
    *,
    names: Annotated[bool, Help("VALUE names an entity, so the fact is an edge.")] = False,
    at: At = None,
    until: Until = None,
    through: Through = None,
    source: Source = None,
    evidence: Evidence = None,
    confidence: Annotated[float, Help("From 0 to 1.")] = 0.0,
    seen: Annotated[str | None, Help("When the source saw it.")] = None,
    planned: Annotated[bool, Help("Allow a start in the future.")] = False,
) -> Receipt:
    """File one fact. With no start, it is so from now."""
    row = Assertion(
        entity, relation, value, names=names, at=at, until=until, through=through,
        source=source, evidence=evidence, confidence=confidence, seen=seen, planned=planned,
    )  # fmt: skip
    receipt = db.add([row])
    if relation.strip() != SAME or names or not value or receipt.refused:
        return receipt
    note = "As a plain value this links nothing. To make the two one entity, add it with names (--names)."
    return Amended(**vars(receipt), notes=[note])


@operation(writes=True, creates=True, admin=True)
def declare(
    db: Memory,
    relation: Annotated[str, Help("The relation to describe.")],
    *,
    cardinality: Annotated[
        Literal["one", "many", ""] | None, Help("How many values it holds at a time.")
    ] = None,
    domain: Annotated[str | None, Help("The type that its subjects must have.")] = None,
    range: Annotated[str | None, Help("The type that its values must have.")] = None,
) -> Receipt:
    """Declare a relation's cardinality, domain or range."""
    return db.declare(relation, cardinality=cardinality, domain=domain, range=range)


@operation(writes=True)
def end(
    db: Memory,
    entity: Entity,
    relation: Relation,
    value: Annotated[str, Help("The value that stopped being so.")],
    *,
    until: Until = None,
    through: Through = None,
    source: Source = None,
    evidence: Evidence = None,
) -> Receipt:
    """Close a value's term. With no end given, it ends now."""
    return db.end(entity, relation, value, until=until, through=through, source=source, evidence=evidence)


@operation(writes=True)
def correct(
    db: Memory,
    id: Id,
    *,
    entity: Annotated[str | None, Help("The right entity.")] = None,
    relation: Annotated[str | None, Help("The right relation.")] = None,
    value: Annotated[str | None, Help("The right value.")] = None,
    at: At = None,
    until: Annotated[str | None, Help('When it stopped, excluded, or "open".')] = None,
    through: Through = None,
    source: Source = None,
    evidence: Evidence = None,
    confidence: Annotated[float | None, Help("From 0 to 1.")] = None,
) -> Receipt:
    """Replace a mistaken row with a changed copy."""
    given = {
        "entity": entity, "relation": relation, "value": value, "at": at, "until": until, "through": through,
        "source": source, "evidence": evidence, "confidence": confidence,
    }  # fmt: skip
    changes: dict[str, object] = {field: new for field, new in given.items() if new is not None}
    if until == "open":
        changes["until"] = None
    return db.correct(id, **changes)


@operation(writes=True)
def withdraw(db: Memory, id: Id) -> Receipt:
    """Note that a row was never true."""
    return db.withdraw(id)


@operation(writes=True)
def restore(db: Memory, id: Id) -> Receipt:
    """Undo a withdrawal. To restore a backup, see `backup`."""
    return db.restore(id)
