"""What the pipeline made of a conversation, as plain values for the scorers."""

from collections import defaultdict
from dataclasses import dataclass

from hitherto.api import Memory
from hitherto.memory.statement import Statement
from hitherto.model.fact import Fact
from hitherto.model.instant import Instant
from hitherto.model.turn import Turn


@dataclass(frozen=True, eq=False)
class Record:
    """A claim's decision record, with its turn and the facts that the store holds on its evidence."""

    statement: Statement
    turn: Turn
    facts: tuple[Fact, ...]

    @property
    def quote(self) -> str:
        return self.turn.text[slice(*self.statement.claim.span)]

    def holds(self, moment: Instant) -> bool:
        return any(fact.at <= moment and (fact.until is None or moment < fact.until) for fact in self.facts)

    def is_closed_by(self, moment: Instant) -> bool:
        """Closed is not lost: the store must still know that it once held."""
        return not self.holds(moment) and any(fact.until and fact.until <= moment for fact in self.facts)

    @property
    def name(self) -> str:
        own = self.statement
        return f"{own.entity or 'no one'} {own.relation} {own.value or own.claim.value}".strip()

    def __str__(self) -> str:
        spells = [f"{str(fact.at)[:10]} to {str(fact.until or 'now')[:10]}" for fact in self.facts]
        return (
            f'session {self.turn.session}: {self.name} ({", ".join(spells) or "no fact"}) from "{self.quote}"'
        )


def records_of(db: Memory) -> list[Record]:
    """In the order in which they were said."""
    turns = {turn.id: turn for turn in db.turns()}
    facts: defaultdict[object, list[Fact]] = defaultdict(list)
    for fact in db.facts(all=True):
        for evidence in fact.evidence:
            facts[evidence.turn, evidence.span, fact.entity, fact.relation].append(fact)

    def filed(statement: Statement) -> tuple[Fact, ...]:
        cited = facts[statement.turn, statement.claim.span, statement.entity, statement.relation]
        # The value of a procedure's fact goes on with its steps.
        value = statement.value.casefold()
        same = [fact for fact in cited if fact.value.casefold() == value]
        return tuple(same or (fact for fact in cited if fact.value.casefold().startswith(value[:100])))

    statements = sorted(db.decisions(), key=lambda statement: statement.order)
    return [Record(statement, turns[statement.turn], filed(statement)) for statement in statements]
