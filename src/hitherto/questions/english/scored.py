"""A plan with its score and its doubts."""

from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest

from hitherto.plans import (
    Plan,
)
from hitherto.questions.english.candidates import CANDIDATES
from hitherto.questions.english.clauses import Fact
from hitherto.questions.english.frames import Frame
from hitherto.questions.english.words import Word


@dataclass(frozen=True)
class Draft:
    plan: Plan
    score: float
    warnings: tuple[str, ...] = ()
    unread: tuple[Word, ...] = ()
    shaky: bool = False
    in_years: bool = False
    # Whether the plan finds that the opposite was said, so that the answer is no.
    denial: bool = False
    # Whether the store has each fact that it speaks of.
    stored: bool = True


def likeliest(facts: Iterable[Fact]) -> list[Fact]:
    ranked = nlargest(CANDIDATES, facts, key=lambda fact: fact.score)
    return [fact for fact in ranked if fact.score >= ranked[0].score - 0.6]


def draft_of(plan: Plan, frame: Frame, *facts: Fact) -> Draft:
    return Draft(
        plan,
        sum(fact.score for fact in facts),
        tuple(warning for fact in facts for warning in fact.warnings),
        tuple(word for fact in facts for word in fact.unread),
        any(fact.shaky for fact in facts),
        frame.in_years,
        stored=all(fact.stored for fact in facts),
    )
