"""What `ask` gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from hitherto.model.instant import Instant
from hitherto.model.row import Row, text_or_none
from hitherto.plans import Plan

Status = Literal["answered", "nothing_known", "ambiguous", "not_understood"]


@dataclass(frozen=True)
class Reading:
    """One thing that a question may mean. `words` is its plan, with labels in place of ids."""

    plan: Plan
    words: str
    values: list[str]

    def to_json(self) -> dict[str, Any]:
        return {"plan": self.words, "values": self.values}


@dataclass(frozen=True, kw_only=True)
class Asked:
    """The reply to a question in words. docs/ask.md describes each field."""

    question: str
    status: Status
    values: list[str] = field(default_factory=list)
    plan: Plan | None = None
    words: str | None = None
    evidence: Sequence[Row] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    readings: Sequence[Reading] = ()
    note: str | None = None
    warnings: Sequence[str] = ()
    contested: bool = False
    # Where a language model worded the answer: the words of the turns and facts that it cites.
    quotes: Sequence[str] = ()
    as_of: Instant | None = None
    as_known: Instant

    @property
    def understood(self) -> bool:
        """Whether the question had one reading. Nothing may be known of it all the same."""
        return self.status in ("answered", "nothing_known")

    def to_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "status": self.status,
            "understood": self.understood,
            "values": self.values,
            "plan": self.words,
            "evidence": [row.to_json() for row in self.evidence],
            "labels": dict(self.labels),
            "readings": [reading.to_json() for reading in self.readings],
            "note": self.note,
            "warnings": list(self.warnings),
            "contested": self.contested,
            "quotes": list(self.quotes),
            "as_of": text_or_none(self.as_of),
            "as_known": str(self.as_known),
        }
