"""Rank: how well a fact answers one part of a query."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from hitherto.model.fact import Fact


class Candidate(NamedTuple):
    """A fact and its signals, each from 0 to 1."""

    fact: Fact
    # Its slot is asked for.
    slot: float
    # It is about the one whom the question is about.
    subject: float
    # The share of the question's words that it accounts for.
    coverage: float
    # It held at the time asked about. At 0 it did not.
    time: float
    # It is of the kind wanted: a name for "where", a denial for "not".
    kind: float
    # The turn that it came from matches the question.
    turn: float
    salience: float


Rank: TypeAlias = Callable[[Candidate], float]


def rank(candidate: Candidate) -> float:
    _, slot, subject, coverage, time, kind, turn, salience = candidate
    return 1.5 * time + 1.2 * coverage + subject + 0.8 * slot + 0.3 * kind + 0.3 * turn + 0.15 * salience
