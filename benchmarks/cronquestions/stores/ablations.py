"""Two wrong ways to drive hitherto, from the first run in Hanzo's paper. They show that the lane can fail."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import hitherto
from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.data import OCCURRENCE, read_facts
from benchmarks.cronquestions.driving import Row
from benchmarks.cronquestions.stores.product import Hitherto, counts

_INVERSE = "~"


class OneClock(Hitherto):
    """Asks what was known in a year when the question is what was so in it."""

    def _held(self, entity: str, relation: str, direction: str, as_of: hitherto.Instant) -> list[Any]:
        return self._db.resolve(entity, relation, as_of=as_of, as_known=as_of, direction=direction).held


def load_with_retractions(facts: Path, database: Path) -> dict[str, Any]:
    with hitherto.open(database) as db:
        return counts(db.add(_four_rows_a_fact(facts)))


def _four_rows_a_fact(facts: Path) -> Iterator[dict[str, Any]]:
    """The edge and its inverse at the start, and a retraction of each pair at the end."""
    this_year = datetime.now(UTC).year
    for fact in read_facts(facts):
        if fact.inverted:
            continue
        edges = [fact[:3]]
        # No question reads this inverse, and every `touch` of an event would have to resolve all of it.
        if fact.value != OCCURRENCE:
            edges.append((fact.value, _INVERSE + fact.relation, fact.entity))
        for entity, relation, value in edges:
            pair = {"entity": entity, "relation": relation}
            start = "unknown" if fact.start is None else fact.start
            yield pair | {
                "value": value,
                "names": True,
                "at": start,
                "planned": (fact.start or 0) > this_year,
            }
            if fact.end is not None:
                yield pair | {"value": "", "at": fact.end + 1, "planned": fact.end >= this_year}


class EndsAsRetractions(Hitherto):
    """Reads that filing. The end of one term is the end of all that its pair then holds."""

    def prepare(self, call: Call) -> Callable[[], Any]:
        if call.direction == "in":
            call = call._replace(relation=_INVERSE + call.relation, direction="out")
        return super().prepare(call)

    def rows(self, call: Call, returned: Any) -> list[Any]:
        return [
            Row(row.value, row.relation.removeprefix(_INVERSE), row.entity, row.at, row.until, row.through)
            if row.relation.startswith(_INVERSE)
            else row
            for row in super().rows(call, returned)
        ]
