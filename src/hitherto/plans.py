"""Typed questions about time, for `db.answer`. docs/plans.md has the rules.

A plan reads one pair: the values of `entity` and `relation`, or with `direction="in"` the entities
that have `entity` as their value, or with "both" the two together. It is checked, and its times are
parsed, when it is made.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, TypeAlias

from hitherto.errors import InvalidInput, shown
from hitherto.model import instant
from hitherto.model.instant import parse_instant, period_end

__all__ = [
    "About", "After", "At", "Before", "During", "Event", "Ever", "First", "Held", "HowLong", "HowMany",
    "Last", "Period", "Plan", "When", "Whether",
]  # fmt: skip

Edge: TypeAlias = Literal["start", "end"]
_EDGE_WORDS = {None: "", "start": "began ", "end": "ended "}


@dataclass(frozen=True)
class Held:
    """An anchor: the times in which one fact held."""

    entity: str
    relation: str
    value: str

    def __post_init__(self) -> None:
        _check_text(entity=self.entity, relation=self.relation, value=self.value)

    def __str__(self) -> str:
        return f"{self.entity} {self.relation} {self.value}"


@dataclass(frozen=True)
class Event:
    """An anchor: the time that an entity's facts span. `relation` and `value` say which of them date it."""

    entity: str
    relation: str | None = None
    value: str | None = None

    def __post_init__(self) -> None:
        _check_text(entity=self.entity)
        _check_optional_text(relation=self.relation, value=self.value)

    def __str__(self) -> str:
        return self.entity


@dataclass(frozen=True)
class Period:
    """An anchor: from `start` to the end of `through`. Alone, `start` is its own year, month or day."""

    start: instant.When
    through: instant.When | None = None
    # Instants compare without their precision, but 2016 and 2016-01 are different periods.
    _end: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        start = parse_instant(self.start, "start")
        through = start if self.through is None else parse_instant(self.through, "through")
        if through.unknown:
            raise InvalidInput("A period can't end at an unknown time. Give `through` a date.", "bad_plan")
        if period_end(through) <= start.micros:
            raise InvalidInput(f"through ({through}) is before start ({start}). Swap them.", "bad_plan")
        object.__setattr__(self, "start", start)
        object.__setattr__(self, "through", through)
        object.__setattr__(self, "_end", period_end(through))

    def __str__(self) -> str:
        start, through = str(self.start), str(self.through)
        if start == "unknown":
            return f"the time through {through}"
        return start if start == through else f"{start} through {through}"


Anchor: TypeAlias = Held | Event | Period


@dataclass(frozen=True)
class _Pair:
    entity: str
    relation: str
    _: KW_ONLY
    direction: Literal["out", "in", "both"] = "out"

    def __post_init__(self) -> None:
        _check_text(entity=self.entity, relation=self.relation)
        _check_choice("direction", self.direction, ("out", "in", "both"))

    def _words(self, value: str | None = None) -> str:
        subject, object_ = (self.entity, value) if self.direction != "in" else (value, self.entity)
        return f"{subject or '?'} {self.relation} {object_ or '?'}"


@dataclass(frozen=True)
class At(_Pair):
    """What held at an instant, or at any time in a year or month. The default is now."""

    as_of: instant.When | None = None
    # Instants compare without their precision, but 2016 and 2016-01-01 are different questions.
    _end: int | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.as_of is not None:
            as_of = parse_instant(self.as_of, "as_of")
            object.__setattr__(self, "as_of", as_of)
            object.__setattr__(self, "_end", period_end(as_of))

    def __str__(self) -> str:
        return f"{self._words()}, " + ("now" if self.as_of is None else f"as of {self.as_of}")


@dataclass(frozen=True)
class When(_Pair):
    """When a value, or any value, held: the start of each term, the first start or the last end."""

    value: str | None = None
    _: KW_ONLY
    pick: Literal["each", "first", "last"] = "each"
    # Which bound to give, where it is not the usual one.
    edge: Edge | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_optional_text(value=self.value)
        _check_choice("pick", self.pick, ("each", "first", "last"))
        _check_edge(self.edge)
        if self.edge == ("end" if self.pick == "last" else "start"):
            object.__setattr__(self, "edge", None)

    def __str__(self) -> str:
        pick = "" if self.pick == "each" else self.pick
        return f"{self._words(self.value)}, when {_EDGE_WORDS[self.edge]}{pick}".rstrip()


@dataclass(frozen=True)
class Ever(_Pair):
    """All that held at any time or, with `ended`, all that no longer does."""

    _: KW_ONLY
    ended: bool = False

    def __str__(self) -> str:
        return f"{self._words()}, {'formerly' if self.ended else 'at any time'}"


@dataclass(frozen=True)
class HowLong(_Pair):
    """For how long a value, or any value, has held. Terms are added up, and overlaps count once."""

    value: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_optional_text(value=self.value)

    def __str__(self) -> str:
        return f"{self._words(self.value)}, how long"


@dataclass(frozen=True)
class First(_Pair):
    """What began to hold first or, with `nth=2`, second."""

    _: KW_ONLY
    nth: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.nth, int) or self.nth < 1:
            raise InvalidInput(f"nth must be a whole number from 1, not {shown(self.nth)}.", "bad_plan")

    def __str__(self) -> str:
        return f"{self._words()}, " + ("first" if self.nth == 1 else f"number {self.nth} in order")


@dataclass(frozen=True)
class Last(_Pair):
    """What held last."""

    def __str__(self) -> str:
        return f"{self._words()}, last"


@dataclass(frozen=True)
class _Anchored(_Pair):
    # A string is short for the fact that the plan's own pair held that value.
    anchor: Anchor | str
    _: KW_ONLY
    # Place each term by its start or its end alone: what was won in a year, not what was held in it.
    edge: Edge | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_edge(self.edge)
        if not isinstance(self.anchor, Anchor | str):
            raise InvalidInput(
                f"{shown(self.anchor)} is no anchor. Give a value, Held or Event or, for a date, a Period.",
                "bad_plan",
            )
        object.__setattr__(self, "anchor", self._full_anchor())

    def _full_anchor(self) -> Anchor:
        if not isinstance(self.anchor, str):
            return self.anchor
        if self.direction != "in":
            return Held(self.entity, self.relation, self.anchor)
        return Held(self.anchor, self.relation, self.entity)

    def _placed(self, word: str, every: bool = False) -> str:
        return f"{self._words()}, {'all ' * every}{_EDGE_WORDS[self.edge]}{word} {self.anchor}"


@dataclass(frozen=True)
class Before(_Anchored):
    """What held just before the anchor began or, if nothing did, last before that."""

    _: KW_ONLY
    # All that began before it, and not only the nearest.
    every: bool = False

    def __str__(self) -> str:
        return self._placed("before", self.every)


@dataclass(frozen=True)
class After(_Anchored):
    """What held just after the anchor ended or, if nothing did, first after that."""

    _: KW_ONLY
    every: bool = False

    def __str__(self) -> str:
        return self._placed("after", self.every)


@dataclass(frozen=True)
class During(_Anchored):
    """What held at any time that the anchor did. With a `Held` anchor this is the overlap join."""

    def __str__(self) -> str:
        return self._placed("while" if isinstance(self.anchor, Held) else "during")


# The plans whose values are the pair's own.
Choice: TypeAlias = At | Ever | First | Last | Before | After | During


@dataclass(frozen=True)
class HowMany:
    """The number of another plan's values or, with `terms`, of their terms. `value` counts one alone."""

    of: Choice
    value: str | None = None
    _: KW_ONLY
    terms: bool = False

    def __post_init__(self) -> None:
        _check_inner(self.of)
        _check_optional_text(value=self.value)

    def __str__(self) -> str:
        return f"{self.of}, how many{' times' * self.terms}" + (f" {self.value}" if self.value else "")


@dataclass(frozen=True)
class Whether:
    """Whether a value, or any value, is among another plan's."""

    of: Choice
    value: str | None = None

    def __post_init__(self) -> None:
        _check_inner(self.of)
        _check_optional_text(value=self.value)

    def __str__(self) -> str:
        return f"{self.of}, whether {self.value or 'anything'}"


@dataclass(frozen=True)
class About:
    """Every fact that touches an entity, or those that held in a period, or that join it to an `other`."""

    entity: str
    period: Period | None = None
    _: KW_ONLY
    other: str | None = None

    def __post_init__(self) -> None:
        _check_text(entity=self.entity)
        _check_optional_text(other=self.other)
        if not isinstance(self.period, Period | None):
            raise InvalidInput(f"period must be a Period, not {shown(self.period)}.", "bad_plan")

    def __str__(self) -> str:
        whom = f"between {self.entity} and {self.other}" if self.other else f"about {self.entity}"
        return f"all {whom}" + (f", during {self.period}" if self.period else "")


PairPlan: TypeAlias = Choice | When | HowLong
Plan: TypeAlias = PairPlan | HowMany | Whether | About


def _check_inner(plan: object) -> None:
    if not isinstance(plan, Choice):
        raise InvalidInput(f"Give a plan that chooses values, such as At, not {shown(plan)}.", "bad_plan")


def _check_edge(edge: object) -> None:
    if edge is not None:
        _check_choice("edge", edge, ("start", "end"))


def _check_text(**fields: object) -> None:
    for name, text in fields.items():
        if not isinstance(text, str) or not text.strip():
            raise InvalidInput(
                f"A plan's {name} must be text that is not blank, not {shown(text)}.", "bad_plan"
            )


def _check_optional_text(**fields: object) -> None:
    _check_text(**{name: text for name, text in fields.items() if text is not None})


def _check_choice(name: str, given: object, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise InvalidInput(f"{name} is one of {', '.join(choices)}, not {shown(given)}.", "bad_plan")
