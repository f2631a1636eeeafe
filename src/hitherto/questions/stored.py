"""Plans answered from a store."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hitherto.model import timeline
from hitherto.model.instant import Instant, When
from hitherto.model.resolution import by_pair
from hitherto.model.row import Interval, Row, text_or_none
from hitherto.plans import Ever, HowLong, Plan
from hitherto.questions.answering import Finding, answer
from hitherto.questions.reads import Direction
from hitherto.store import reading
from hitherto.store.conclusions import still_lasting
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


class StoredReads:
    """All its reads see the same writes, and take the same instant for now."""

    def __init__(self, store: Store, as_known: When | None, now: Instant | None = None) -> None:
        self._store = store
        self.as_known = store.pin(as_known)
        self.now = now or Instant(max(store.clock(), store.log.latest_stamp()))
        self._histories: dict[tuple[str, str, Direction], Sequence[Row]] = {}
        self._as_of: Instant | None = None
        self._contested = False

    def answer(self, plan: Plan) -> PlanAnswer:
        self._contested = False
        self._as_of = (
            self.now if isinstance(plan, HowLong) or (isinstance(plan, Ever) and plan.ended) else None
        )
        found: Finding[Row] = answer(plan, self, self.now)
        rows = (*found.intervals, *found.anchors)
        contested = self._contested or any(isinstance(row, Interval) and row.contested for row in rows)
        return PlanAnswer(
            **vars(found), plan=plan, contested=contested, as_of=self._as_of, as_known=self.as_known
        )

    def at(self, entity: str, relation: str, direction: Direction, as_of: Instant | None) -> Sequence[Row]:
        found = reading.resolve(self._store, entity, relation, direction, as_of or self.now, self.as_known)
        self._as_of, self._contested = found.as_of, self._contested or found.contested
        if direction == "out":
            return found.held
        plain = [
            row
            for row in self._with_plain_value(entity, relation)
            if row.at <= found.as_of and (row.until is None or found.as_of < row.until)
        ]
        return [*found.held, *plain]

    def history(self, entity: str, relation: str, direction: Direction) -> Sequence[Row]:
        key = entity, relation, direction
        if key not in self._histories:
            rows = reading.history(self._store, entity, relation, direction, self.as_known)
            plain = self._with_plain_value(entity, relation) if direction == "in" else []
            self._histories[key] = [*rows, *plain]
        return self._histories[key]

    def touch(self, entity: str) -> Sequence[Row]:
        return reading.touch(self._store, entity, self.as_known)

    def _with_plain_value(self, value: str, relation: str) -> list[Interval]:
        """The store reads only edges backwards, but "who is a nurse?" is as good a question."""
        shape, known = self._store.shapes[relation], self.as_known.micros
        if shape.independent_edges:
            return []
        entries = self._store.log.pairs_pointing_at(value, relation, None, known)[2]
        plain = [
            held
            for pair in by_pair(entries)
            for held in timeline.of_pair(pair, shape.cardinality(known))
            if held.value == value and not held.names
        ]
        return still_lasting(self._store, plain, known)
