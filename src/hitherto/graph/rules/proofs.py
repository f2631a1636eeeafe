"""A step of a proof: a stated fact, or a conclusion with the steps that support it."""

from collections.abc import Iterator
from math import prod
from typing import Any

from hitherto.model.instant import Instant
from hitherto.model.row import Interval, Row, text_or_none
from hitherto.model.rules.joins import Pair
from hitherto.model.rules.syntax import written

# Decay needs the whole proof, which for each link of a long chain is as long as the chain.
_DECAY_STEPS = 1024

Absence = tuple[str, str, str]


class Step:
    """`at` and `until` bound the time in which all the facts under it hold together.

    `fact` is set if it was stated, and `rule` if it was concluded. `weakest` is the fact under it with the
    lowest confidence. `object` is "" for a predicate with one argument.
    """

    __slots__ = (
        "absent",
        "at",
        "fact",
        "object",
        "predicate",
        "rule",
        "subject",
        "supports",
        "until",
        "weakest",
    )

    predicate: str
    subject: str
    object: str
    fact: Interval | None
    rule: Row | None
    supports: tuple["Step", ...]
    # What the rule needed not to be so, as (predicate, subject, object), with "" for any.
    absent: tuple[Absence, ...]
    at: Instant
    until: Instant | None
    weakest: Interval

    @property
    def key(self) -> tuple[str, str, str]:
        return self.predicate, self.subject, self.object

    @property
    def facts(self) -> list[Interval]:
        """The stated facts that it rests on, each once."""
        return [step.fact for step in self.walk() if step.fact is not None]

    @property
    def decay(self) -> float | None:
        """The product of those facts' confidences. None if one states none, or the proof is very long."""
        if not self.weakest.confidence:
            return None
        steps = [step for _, step in zip(range(_DECAY_STEPS + 1), self.walk(), strict=False)]
        if len(steps) > _DECAY_STEPS:
            return None
        return prod(step.fact.confidence for step in steps if step.fact is not None)

    def walk(self, seen: "set[Step] | None" = None) -> Iterator["Step"]:
        """Itself and all steps under it that are not in `seen`, each once."""
        seen, waiting = set() if seen is None else seen, [self]
        while waiting:
            if (step := waiting.pop()) not in seen:
                seen.add(step)
                yield step
                waiting += reversed(step.supports)

    def atom_json(self) -> dict[str, Any]:
        return {"predicate": self.predicate, "subject": self.subject, "object": self.object or None}

    def to_json(self) -> dict[str, Any]:
        """One step deep. A support that was itself concluded has its own entry in the derivation."""
        return {
            **self.atom_json(),
            "rule": self.rule and self.rule.entity,
            "rule_id": self.rule and self.rule.id,
            "supports": [
                {**step.atom_json(), "fact": step.fact and step.fact.to_json()} for step in self.supports
            ],
            "absent": [written(*absence) for absence in self.absent],
            "at": str(self.at),
            "until": text_or_none(self.until),
            "decay": self.decay,
            "weakest": self.weakest.id,
        }

    def __str__(self) -> str:
        return written(*self.key) if self.object else written(self.predicate, self.subject)

    def __repr__(self) -> str:
        return f"Step({self}, at='{self.at}', until={text_or_none(self.until)!r})"


def stated(fact: Interval, pair: Pair) -> Step:
    step = Step()
    step.predicate, (step.subject, step.object) = fact.relation, pair
    step.fact, step.rule, step.supports, step.absent = fact, None, (), ()
    step.at, step.until, step.weakest = fact.at, fact.until, fact
    return step


def concluded(
    predicate: str, pair: Pair, rule: Row, supports: tuple[Step, ...], absent: tuple[Absence, ...]
) -> Step:
    step = Step()
    step.predicate, (step.subject, step.object) = predicate, pair
    step.fact, step.rule, step.supports, step.absent = None, rule, supports, absent
    first, *others = supports
    at, until, weakest = first.at, first.until, first.weakest
    for other in others:
        if other.at.micros > at.micros:
            at = other.at
        if other.until is not None and (until is None or other.until.micros < until.micros):
            until = other.until
        if other.weakest.confidence < weakest.confidence:
            weakest = other.weakest
    step.at, step.until, step.weakest = at, until, weakest
    return step
