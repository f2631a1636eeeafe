"""Decay: how salient a fact still is. It changes no truth and removes nothing."""

from collections.abc import Callable
from typing import TypeAlias

from hitherto.model.calendar import DAY
from hitherto.model.fact import Fact
from hitherto.model.instant import Instant

# In days, by the slot's kind of decay. One rate for all would lose standing facts to last week's chatter.
HALF_LIVES = {"event": 180, "state": 720, "procedure": 1800}

Decay: TypeAlias = Callable[[Fact, str, Instant], float]


def decay(fact: Fact, kind: str, now: Instant) -> float:
    """From 1 down to 0. It halves each half-life since the fact was last said. Each repeat slows that."""
    if kind not in HALF_LIVES:
        return 1.0
    days = (now.micros - max(each.said.micros for each in fact.evidence)) / DAY
    return float(0.5 ** max(days / HALF_LIVES[kind] / len(fact.evidence), 0))
