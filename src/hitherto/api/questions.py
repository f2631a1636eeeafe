"""Answering typed plans."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hitherto.api.core import Core
from hitherto.model.instant import Instant, When
from hitherto.model.row import Interval, Row, text_or_none
from hitherto.plans import Plan
from hitherto.questions.answering import Finding, answer
from hitherto.questions.reads import Direction
from hitherto.store import reading
from hitherto.store.answers import Timeline
from hitherto.store.handle import Store


@dataclass(frozen=True, kw_only=True)
class PlanAnswer(Finding[Row]):
    """A plan's values with their intervals. `as_of` is None unless the plan asked about one instant."""

    plan: Plan
    contested: bool
    as_of: Instant | None
    as_known: Instant

    def to_json(self) -> dict[str, Any]:
        return {
            "values": self.values,
            "plan": str(self.plan),
            "intervals": [row.to_json() for row in self.intervals],
            "anchors": [row.to_json() for row in self.anchors],
            "note": self.note,
            "contested": self.contested,
            "as_of": text_or_none(self.as_of),
            "as_known": str(self.as_known),
        }


class Questions(Core):
    def answer(self, plan: Plan, *, as_known: When | None = None) -> PlanAnswer:
        """Answer a plan from `hitherto.plans`, as the store knew things at `as_known`."""
        reads = _PinnedReads(self._store, as_known)
        found: Finding[Row] = answer(plan, reads)
        assert isinstance(reads.as_known, Instant)
        rows = (*found.intervals, *found.anchors)
        contested = reads.contested or any(isinstance(row, Interval) and row.contested for row in rows)
        return PlanAnswer(
            **vars(found), plan=plan, contested=contested, as_of=reads.as_of, as_known=reads.as_known
        )


class _PinnedReads:
    """Each read repeats the `as_known` that the one before it echoed, so a write between them can't show."""

    def __init__(self, store: Store, as_known: When | None) -> None:
        self._store = store
        self.as_known = as_known
        self.as_of: Instant | None = None
        self.contested = False

    def at(self, entity: str, relation: str, direction: Direction, as_of: Instant | None) -> Sequence[Row]:
        found = reading.resolve(self._store, entity, relation, direction, as_of, self.as_known)
        self.as_of, self.as_known, self.contested = found.as_of, found.as_known, found.contested
        return found.held

    def history(self, entity: str, relation: str, direction: Direction) -> Sequence[Row]:
        return self._pin(reading.history(self._store, entity, relation, direction, self.as_known))

    def touch(self, entity: str) -> Sequence[Row]:
        return self._pin(reading.touch(self._store, entity, self.as_known))

    def _pin(self, timeline: Timeline) -> Timeline:
        self.as_known = timeline.as_known
        return timeline
