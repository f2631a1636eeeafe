"""The operations on conversations."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from hitherto.api import Memory
from hitherto.api.conversations import Reembedded
from hitherto.memory.remember import Remembered
from hitherto.operations.table import AsKnown, Help, operation
from hitherto.retrieval.results import Recall


@dataclass(frozen=True)
class Recalled:
    """A recall, and its text for a prompt if that was asked for."""

    found: Recall
    context: str | None

    def to_json(self) -> dict[str, Any]:
        return {**self.found.to_json(), "context": self.context}


@operation(writes=True, creates=True)
def remember(
    db: Memory,
    messages: Annotated[list[dict[str, Any]], Help("Chat messages, each with its role and content.")],
    *,
    session: Annotated[str, Help("The conversation that they belong to.")] = "default",
    at: Annotated[str | None, Help("When they were said, with the speaker's UTC offset.")] = None,
    metadata: Annotated[dict[str, Any] | None, Help("Labels to keep with each, and to filter by.")] = None,
    wait: Annotated[bool, Help("Make their facts and vectors now, and not in `work`.")] = True,
) -> Remembered:
    """Store chat messages. Sending them again adds only what is new."""
    return db.remember(messages, session=session, at=at, metadata=metadata, wait=wait)


@operation()
def recall(
    db: Memory,
    query: Annotated[str, Help("A question or some words. It may name a time, such as last Tuesday.")],
    *,
    k: Annotated[int, Help("The most hits to return.")] = 10,
    by: Annotated[Literal["turn", "session"], Help("Rank turns, or sessions by their best turn.")] = "turn",
    budget: Annotated[int | None, Help("Give text for a prompt, in at most this many tokens.")] = None,
    now: Annotated[str | None, Help("The moment against which the query's time words are read.")] = None,
    as_of: Annotated[str | None, Help("Only what had been said by then.")] = None,
    as_known: AsKnown = None,
    session: Annotated[list[str] | None, Help("Only these sessions.")] = None,
    speaker: Annotated[list[str] | None, Help("Only these speakers.")] = None,
    role: Annotated[list[str] | None, Help("Only these roles.")] = None,
    metadata: Annotated[
        dict[str, Any] | None, Help("Only turns with these values in their metadata.")
    ] = None,
    since: Annotated[str | None, Help("Only turns said then or later.")] = None,
    until: Annotated[str | None, Help("Only turns said before then.")] = None,
    scopes: Annotated[list[str] | None, Help("Search these scopes under one ranking.")] = None,
) -> Recalled:
    """Find the facts and turns that bear on a query."""
    found = db.recall(
        query, k, by=by, now=now, as_of=as_of, as_known=as_known, session=session, speaker=speaker, role=role,
        metadata=metadata, since=since, until=until, scopes=scopes,
    )  # fmt: skip
    return Recalled(found, None if budget is None else found.context(budget))


@operation(writes=True, admin=True)
def reembed(db: Memory) -> Reembedded:
    """Give every turn of the tenant vectors from the embedder in use, and drop those of any other."""
    return db.reembed()
