"""A claim in its turn, with what each stage decided about it. This is the decision record.

A `why` names no value, so that erasing one statement leaves no trace of it in another.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from hitherto.memory.claims import Claim, Kind
from hitherto.model.fact import FIRST_PARTY, Filed
from hitherto.model.instant import Instant
from hitherto.model.resolution import Cardinality

Action: TypeAlias = Literal["add", "repeat", "supersede", "refine", "contest", "end", "hearsay", "none"]

_ENDS = (Kind.ENDED, Kind.PAST, Kind.ENDING)
_TOLD = (Kind.EVENT, Kind.NOTE)


class Resolved(NamedTuple):
    """Who is meant. With no `entity`, nothing is filed. Each link is another name and the entity it means.

    `second_hand` is true where one speaker tells of another, who speaks for themselves.
    """

    entity: str
    value: str
    why: str = ""
    links: tuple[tuple[str, str], ...] = ()
    second_hand: bool = False


class Anchored(NamedTuple):
    """The bounds that the words give. A start that is None is the time of the turn, or unknown for an end."""

    at: Instant | None = None
    until: Instant | None = None
    why: str = ""


class Deduped(NamedTuple):
    """The spelling to file, and the id of the statement that this one repeats."""

    value: str
    repeats: str = ""
    why: str = ""


class Term(NamedTuple):
    at: Instant
    until: Instant | None = None


class Ruling(NamedTuple):
    """A row is filed for each of `terms`. With the cardinality one, the store lets the latest start win.

    `replaces` and `ended_by` are ids of statements. `ends` is when it stops holding, for whatever reason.
    """

    action: Action
    terms: tuple[Term, ...] = ()
    cardinality: Cardinality = "many"
    why: str = ""
    replaces: tuple[str, ...] = ()
    ends: Instant | None = None
    ended_by: str = ""


_UNRESOLVED, _UNANCHORED, _UNDEDUPED, _UNRULED = Resolved("", ""), Anchored(), Deduped(""), Ruling("none")


@dataclass(frozen=True)
class Statement:
    id: str
    claim: Claim
    turn: str
    # The turn's place in the store, which orders turns that were said at one time.
    number: int
    session: str
    said: Instant
    offset: int
    speaker: str
    role: str
    authority: float
    # Whether the turn's sender supplied the claim, and the id of the statement that implies it, if one does.
    supplied: bool = False
    implied_by: str = ""
    resolved: Resolved = _UNRESOLVED
    anchored: Anchored = _UNANCHORED
    deduped: Deduped = _UNDEDUPED
    ruling: Ruling = _UNRULED
    # An end that no neighbour shows: that of the statement which implies it, or of one that was erased.
    ends_by: Instant | None = None
    # The ids of the rows that it filed.
    rows: tuple[str, ...] = ()
    # The id of a statement of the same clause that it can't outlast, as a post can't its employer.
    tied_to: str = ""
    # Whether a user withdrew its rows, or those of the statement that implies it.
    withdrawn: bool = False
    # Its turn's writer. Its rows' ids hold this, so they are the same whoever causes them to be filed.
    by: str = ""

    @property
    def entity(self) -> str:
        return self.resolved.entity

    @property
    def slot(self) -> str:
        return self.claim.slot

    @property
    def value(self) -> str:
        return self.deduped.value or self.resolved.value

    @property
    def start(self) -> Instant:
        return self.anchored.at or self.said

    @cached_property
    def order(self) -> tuple[int, int, int, str]:
        """Sorts statements as they were said."""
        return self.said.micros, self.number, self.claim.span.start, self.id

    @property
    def hearsay(self) -> bool:
        return self.is_passed_on or self.resolved.second_hand

    @property
    def is_passed_on(self) -> bool:
        """Whether it is hearsay whoever it is about."""
        return self.claim.hearsay or self.authority < FIRST_PARTY

    @property
    def is_end(self) -> bool:
        """Whether it says that something is over, or will be."""
        return self.claim.kind in _ENDS

    @property
    def is_told(self) -> bool:
        """Whether it is an event or a note, and so fills no slot."""
        return self.claim.kind in _TOLD

    @property
    def is_undated_plan(self) -> bool:
        return self.claim.kind == Kind.PLAN and self.anchored.at is None

    @cached_property
    def relation(self) -> str:
        return Filed(self.slot, self.claim.negated, self.is_undated_plan, self.hearsay).relation
