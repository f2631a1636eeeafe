"""Operations that only a program needs, and that therefore have a route but no command."""

from typing import Annotated, Any, Literal

from hitherto.api import Memory
from hitherto.operations.table import AsKnown, Entity, Help, Operation, Relation
from hitherto.store.answers import Answer
from hitherto.store.receipt import Receipt


def resolve(
    db: Memory,
    entity: Entity,
    relation: Relation,
    *,
    as_of: Annotated[str | None, Help("The instant to ask about. The default is now.")] = None,
    as_known: AsKnown = None,
    direction: Annotated[Literal["out", "in"], Help("With in: who has the entity as their value?")] = "out",
) -> Answer:
    """Give what held at an instant. Unlike `at`, it reads a bare year as its start, and gives no hints."""
    return db.resolve(entity, relation, as_of=as_of, as_known=as_known, direction=direction)


def add_rows(
    db: Memory,
    rows: Annotated[list[Any], Help("Assertions, each with its entity, relation, value and other fields.")],
    *,
    known: Annotated[str | None, Help("The date on which they were received. For admins.")] = None,
    replay: Annotated[bool, Help("Learn each at its own known, else at its start. For admins.")] = False,
) -> Receipt:
    """File many rows as one write. A bad row is refused with a reason, and the rest are written."""
    return db.add(rows, known=known, replay=replay)


RESOLVE = Operation("resolve", resolve, writes=False, creates=False, admin=False)
FOR_PROGRAMS = [RESOLVE, Operation("add_rows", add_rows, writes=True, creates=True, admin=False)]
