"""The operations on rules."""

from dataclasses import dataclass
from typing import Annotated, Any

from hitherto.api import Memory
from hitherto.graph.rules.derivation import USUAL_LIMIT, Derivation
from hitherto.model.row import Row
from hitherto.operations.table import AsKnown, Help, operation
from hitherto.store.receipt import Receipt

Limit = Annotated[int, Help("The most conclusions to draw.")]


@dataclass(frozen=True)
class RuleList:
    rules: list[Row]

    def to_json(self) -> dict[str, Any]:
        return {"rules": [row.to_json() for row in self.rules]}


@operation(writes=True, creates=True, admin=True)
def rule(
    db: Memory,
    name: Annotated[str, Help("A name of your choice. A later rule with it replaces this one.")],
    text: Annotated[str, Help('Such as "boss(X, Z) :- works_at(X, Y), ceo(Y, Z)". "" removes the rule.')],
) -> Receipt:
    """Keep a Datalog rule."""
    return db.rule(name, text)


@operation()
def rules(db: Memory, *, as_known: AsKnown = None) -> RuleList:
    """List the rules in force."""
    return RuleList(db.rules(as_known=as_known))


@operation()
def derive(
    db: Memory,
    predicates: Annotated[list[str] | None, Help("What to conclude. With none, all that rules do.")] = None,
    *,
    as_of: Annotated[str | None, Help("Reason from what was so then.")] = None,
    as_known: AsKnown = None,
    without: Annotated[list[str] | None, Help("A row's id: show what would change were it not so.")] = None,
    limit: Limit = USUAL_LIMIT,
) -> Derivation:
    """Show what follows from the rules, with proofs."""
    return db.derive(predicates, as_of=as_of, as_known=as_known, without=without or (), limit=limit)


@operation(writes=True, admin=True)
def conclude(
    db: Memory, predicates: Annotated[list[str], Help("What to file.")], *, limit: Limit = USUAL_LIMIT
) -> Receipt:
    """File what follows from the rules, so that every read finds it for as long as it follows."""
    return db.conclude(predicates, limit=limit)
