"""What a recall returns. It echoes the instants under which it sees the same turns again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from hitherto.model.document import DOCUMENT, citation
from hitherto.model.fact import Fact
from hitherto.model.instant import Instant
from hitherto.model.turn import Turn
from hitherto.retrieval.context import Briefing, Excerpt, context, estimate_tokens

Mode: TypeAlias = Literal["hybrid", "keyword"]


@dataclass(frozen=True, slots=True)
class Hit:
    """A turn's best passage: `text` is `turn.text` at `span`. `why` names the generators that found it."""

    kind: Literal["turn"]
    text: str
    session: str
    score: float
    why: tuple[str, ...]
    scope: str = field(repr=False)
    span: tuple[int, int] = field(repr=False)
    turn: Turn = field(repr=False)
    _number: int = field(repr=False, compare=False)
    # Something that it says has stopped being so.
    superseded: bool = field(default=False, repr=False)
    # Of a document's passage: the headings above it.
    heading: str = field(default="", repr=False)

    @property
    def path(self) -> str | None:
        """The key of the document that it is a passage of."""
        return self.session if self.turn.role == DOCUMENT else None

    @property
    def citation(self) -> str | None:
        return citation(self.session, self.heading) if self.path else None

    @property
    def role(self) -> str:
        return self.turn.role

    @property
    def speaker(self) -> str | None:
        return self.turn.speaker

    @property
    def at(self) -> Instant:
        return self.turn.at

    @property
    def metadata(self) -> Mapping[str, Any]:
        return self.turn.metadata

    def to_json(self) -> dict[str, Any]:
        own = {"text": self.text, "span": list(self.span), "score": self.score, "why": list(self.why)}
        return {
            "kind": self.kind,
            "scope": self.scope,
            **self.turn.to_json(),
            **own,
            "superseded": self.superseded,
            **({"path": self.path, "heading": self.heading} if self.path else {}),
        }


@dataclass(frozen=True, slots=True)
class FactHit:
    """A fact, with the turn that last stated it. One that was added or imported has no turn or session."""

    kind: Literal["fact"]
    text: str
    session: str | None
    score: float
    why: tuple[str, ...]
    scope: str = field(repr=False)
    fact: Fact = field(repr=False)
    turn: Turn | None = field(repr=False)

    @property
    def superseded(self) -> bool:
        return self.fact.superseded

    @property
    def role(self) -> str | None:
        return self.turn.role if self.turn else None

    @property
    def speaker(self) -> str | None:
        return self.turn.speaker if self.turn else None

    @property
    def at(self) -> Instant:
        return self.turn.at if self.turn else self.fact.at

    @property
    def metadata(self) -> Mapping[str, Any]:
        return self.turn.metadata if self.turn else {}

    def to_json(self) -> dict[str, Any]:
        own = {"text": self.text, "session": self.session, "score": self.score, "why": list(self.why)}
        return {
            "kind": self.kind,
            "scope": self.scope,
            **own,
            "superseded": self.superseded,
            "fact": self.fact.to_json(),
        }


@dataclass(frozen=True, slots=True)
class Recall:
    """Hits, the best first. `notes` says, for a person, whatever kept the search from being complete."""

    hits: list[Hit | FactHit]
    mode: Mode
    # More turns matched than `k` allowed.
    truncated: bool
    notes: tuple[str, ...]
    as_of: Instant
    as_known: Instant
    # The facts that held at the time asked about, with each part of the query taking its turn.
    facts: list[Fact] = field(default_factory=list)
    _briefing: Briefing = field(default=Briefing(), repr=False)
    _query: str = field(default="", repr=False)

    def context(self, budget: int = 800, *, count: Callable[[str], int] = estimate_tokens) -> str:
        """Facts and turns as text for a prompt, in at most `budget` tokens by `count`. "" if none."""
        several = len({hit.scope for hit in self.hits}) > 1
        turns = [
            Excerpt(
                hit.turn, hit.text, hit._number, hit.superseded, hit.scope if several else "", hit.citation
            )
            for hit in self.hits
            if hit.kind == "turn"
        ]
        return context(self._briefing, turns, budget, count, self._query)

    def to_json(self) -> dict[str, Any]:
        return {
            "hits": [hit.to_json() for hit in self.hits],
            "facts": [fact.to_json() for fact in self.facts],
            "mode": self.mode,
            "truncated": self.truncated,
            "notes": list(self.notes),
            "as_of": str(self.as_of),
            "as_known": str(self.as_known),
        }


def answering_facts(found: Recall) -> Sequence[Fact]:
    """Of the facts, those that answer the query itself."""
    return found._briefing.answers


def keyword_note(cause: str) -> str:
    return f"Recall is by keyword only. {cause}"


def unembedded_note(turns: int) -> str:
    return (
        f"Turns with no vector yet, which only keywords can find: {turns:,}. "
        "Later calls embed some each; db.reembed() or `hitherto reembed` does all."
    )
