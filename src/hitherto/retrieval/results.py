"""What a recall returns. It echoes the instants under which it sees the same turns again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import Instant
from hitherto.model.turn import Turn
from hitherto.retrieval.context import Excerpt, context, estimate_tokens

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
        return {"kind": self.kind, "scope": self.scope, **self.turn.to_json(), **own}


@dataclass(frozen=True, slots=True)
class Recall:
    """Hits, the best first. `notes` says, for a person, whatever kept the search from being complete."""

    hits: list[Hit]
    mode: Mode
    # More turns matched than `k` allowed.
    truncated: bool
    notes: tuple[str, ...]
    as_of: Instant
    as_known: Instant

    def context(self, budget: int = 800, *, count: Callable[[str], int] = estimate_tokens) -> str:
        """The hits as text for a prompt, in at most `budget` tokens as `count` counts them. "" if none."""
        if isinstance(budget, bool) or not isinstance(budget, int) or budget < 0:
            raise InvalidInput(f"budget must be a whole number of tokens, not {shown(budget)}.", "bad_budget")
        return context([Excerpt(hit.turn, hit.text, hit._number) for hit in self.hits], budget, count)

    def to_json(self) -> dict[str, Any]:
        return {
            "hits": [hit.to_json() for hit in self.hits],
            "mode": self.mode,
            "truncated": self.truncated,
            "notes": list(self.notes),
            "as_of": str(self.as_of),
            "as_known": str(self.as_known),
        }


def keyword_note(cause: str) -> str:
    return f"Recall is by keyword only. {cause}"


def unembedded_note(turns: int) -> str:
    return (
        f"Turns with no vector yet, which only keywords can find: {turns:,}. "
        "Later calls embed some each; db.reembed() or `hitherto reembed` does all."
    )
