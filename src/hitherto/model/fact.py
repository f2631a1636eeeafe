"""A fact as people read it: one value over one stretch of time, with all that speaks for it.

A fact from a conversation is an ordinary assertion. Its evidence names a span of a turn, and a prefix on
its relation files what must not compete with the slot itself: a denial, an undated plan, or hearsay.
"""

import re
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from hitherto.model.instant import Instant
from hitherto.model.row import text_or_none
from hitherto.model.turn import Turn

USER = "user"
# The relation from another name to the entity that it means.
SAME = "same"
# Below this authority, what a turn says is hearsay.
FIRST_PARTY = 0.5
_UNVOUCHED = 0.3

Status: TypeAlias = Literal["current", "superseded", "ended", "planned", "hearsay"]

_CITATION = re.compile(r"turn:([0-9a-f]{32})@(\d{1,9})-(\d{1,9})")
_RELATION = re.compile(r"(hearsay:)?(plan:)?(not:)?(.+)", re.DOTALL)


class Filed(NamedTuple):
    """What a relation's name says."""

    slot: str
    negated: bool = False
    plan: bool = False
    hearsay: bool = False

    @staticmethod
    @lru_cache(maxsize=1024)
    def under(relation: str) -> "Filed":
        parts = _RELATION.fullmatch(relation)
        assert parts is not None
        return Filed(parts[4], bool(parts[3]), bool(parts[2]), bool(parts[1]))

    @property
    def relation(self) -> str:
        return "hearsay:" * self.hearsay + "plan:" * self.plan + "not:" * self.negated + self.slot


def authority_of(turn: Turn) -> float:
    """An agent that states no authority is not taken at its word."""
    unstated = _UNVOUCHED if turn.role == "agent" else 1.0
    return unstated if turn.authority is None else turn.authority


def cite(turn: str, span: tuple[int, int]) -> str:
    return f"turn:{turn}@{span[0]}-{span[1]}"


def cited(evidence: str | None) -> tuple[str, tuple[int, int]] | None:
    """The turn and span that a row's evidence names, if it names one."""
    parts = _CITATION.fullmatch(evidence or "")
    return (parts[1], (int(parts[2]), int(parts[3]))) if parts else None


@dataclass(frozen=True, slots=True)
class Evidence:
    """One row behind a fact. If it came from a turn, `quote` is that turn's text at `span`."""

    row: str
    source: str
    said: Instant
    reference: str | None = None
    turn: str | None = None
    span: tuple[int, int] | None = None
    session: str | None = None
    quote: str | None = None
    by: str = ""

    def to_json(self) -> dict[str, Any]:
        return _plain(self) | {"said": str(self.said), "span": self.span and list(self.span)}


@dataclass(frozen=True, slots=True)
class Fact:
    """`status` is as of the time asked about. `evidence` has each time it was said, the earliest first."""

    entity: str
    relation: str
    value: str
    text: str = field(repr=False)
    at: Instant
    until: Instant | None
    status: Status
    evidence: tuple[Evidence, ...] = field(repr=False)
    names: bool = field(default=False, repr=False)
    confidence: float = field(default=0.0, repr=False)
    contested: bool = field(default=False, repr=False)
    # The kind of personal data, or "".
    personal: str = field(default="", repr=False)

    @property
    def id(self) -> str:
        """The id of its first row."""
        return self.evidence[0].row

    @property
    def slot(self) -> str:
        return Filed.under(self.relation).slot

    @property
    def negated(self) -> bool:
        return Filed.under(self.relation).negated

    @property
    def superseded(self) -> bool:
        """Whether it has stopped being so, with or without a successor."""
        return self.status in ("superseded", "ended")

    @property
    def session(self) -> str | None:
        """The session in which it was first said."""
        return self.evidence[0].session

    def __hash__(self) -> int:
        return hash((self.entity, self.relation, self.value, self.at.micros))

    def to_json(self) -> dict[str, Any]:
        derived = {"id": self.id, "slot": self.slot, "negated": self.negated, "session": self.session}
        bounds = {"at": str(self.at), "until": text_or_none(self.until)}
        return _plain(self) | derived | bounds | {"evidence": [each.to_json() for each in self.evidence]}


def _plain(value: Evidence | Fact) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in fields(value)}
