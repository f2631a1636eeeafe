"""The operations on the facts that conversations give."""

from dataclasses import dataclass
from typing import Annotated, Any

from hitherto.api import Memory
from hitherto.memory.explanation import Explanation
from hitherto.memory.outcomes import ForgetRequest, Processed
from hitherto.operations.table import AsKnown, Help, operation
from hitherto.retrieval.facts.beliefs import Believed
from hitherto.retrieval.facts.profile import Profile

AsOf = Annotated[str | None, Help("The moment to ask about. The default is now.")]


@dataclass(frozen=True)
class Requests:
    pending: list[ForgetRequest]

    def to_json(self) -> dict[str, Any]:
        return {"requests": [request.to_json() for request in self.pending]}


@operation()
def facts(
    db: Memory,
    entity: Annotated[str | None, Help("Only the facts about this one.")] = None,
    *,
    as_of: AsOf = None,
    as_known: AsKnown = None,
    all: Annotated[bool, Help("Also those that had ended or were planned, and hearsay.")] = False,
) -> Believed:
    """List the facts that are believed."""
    return db.facts(entity, as_of=as_of, as_known=as_known, all=all)


@operation()
def explain(
    db: Memory,
    fact: Annotated[str, Help("A fact's id, or words that find it.")],
    *,
    as_of: AsOf = None,
    as_known: AsKnown = None,
) -> Explanation:
    """Show the words that a fact came from, each stage's decision, and what it replaced."""
    return db.explain(fact, as_of=as_of, as_known=as_known)


@operation()
def profile(
    db: Memory,
    *,
    budget: Annotated[int, Help("The most tokens to use.")] = 300,
    entity: Annotated[str, Help("Whose profile it is.")] = "user",
    as_of: AsOf = None,
    as_known: AsKnown = None,
) -> Profile:
    """Give the pinned and most salient current facts, as text for a prompt."""
    return db.profile(budget, entity=entity, as_of=as_of, as_known=as_known)


@operation(writes=True)
def work(
    db: Memory,
    *,
    limit: Annotated[int | None, Help("The most turns to take. 0 only counts those that wait.")] = None,
    retry: Annotated[bool, Help("Also try the turns that have failed too often.")] = False,
) -> Processed:
    """Make the facts and vectors of the turns that wait. Several workers can share the queue."""
    return db.process(limit, retry=retry)


@operation(writes=True)
def reprocess(db: Memory, *, session: Annotated[str | None, Help("Only this session.")] = None) -> Processed:
    """Read stored turns again with the extractor in use. What was known before stays as it was."""
    return db.reprocess(session=session)


@operation()
def requests(db: Memory) -> Requests:
    """List the pending requests to forget, each with the facts that it may mean."""
    return Requests(db.forget_requests())


@operation(writes=True, admin=True)
def confirm(
    db: Memory,
    request: Annotated[str, Help("The id of a pending request to forget.")],
    *,
    facts: Annotated[
        list[str] | None, Help("Erase only this candidate. The default is all of them.", "--fact")
    ] = None,
    decline: Annotated[bool, Help("Erase nothing, and close the request.")] = False,
) -> ForgetRequest:
    """Carry out a pending request to forget. This can't be undone."""
    return db.confirm_forget(request, [] if decline else facts)
