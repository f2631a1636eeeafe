"""Semantica, driven as Hanzo's paper drives it.

Its queries take no entity, so all calls about one year share one `query_at_time`, and every `history` and
`touch` shares one `query_time_range`. The driver picks a call's rows out afterwards, outside the timing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from semantica.kg import GraphBuilder, TemporalBound, TemporalGraphQuery

from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.cost import measured
from benchmarks.cronquestions.data import Fact, read_facts
from benchmarks.cronquestions.peers.worker import serve


class Semantica:
    def __init__(self, facts: Path, _: Path) -> None:
        with measured() as self.load:
            self._graph = _build(facts)
        self.load["rows"] = len(self._graph["relationships"])
        self._query = TemporalGraphQuery()

    def prepare(self, call: Call) -> Callable[[], Any]:
        if call.kind == "at":
            return partial(self._query.query_at_time, self._graph, "", f"{call.year:04}-07-01T00:00:00Z")
        return partial(self._query.query_time_range, self._graph, "", "0001-01-01", TemporalBound.OPEN)

    def facts(self, call: Call, returned: Any) -> list[Fact]:
        return _by_target(returned)[call.entity, call.relation, call.direction]

    def answer(self, calls: list[Call]) -> Iterator[tuple[Call, list[Fact]]]:
        by_year = defaultdict(list)
        for call in calls:
            by_year[call.year].append(call)
        for sharing in by_year.values():
            found = _by_target(self.prepare(sharing[0])())
            yield from ((call, found[call.entity, call.relation, call.direction]) for call in sharing)


def _build(facts: Path) -> dict[str, Any]:
    # One inverted interval would make every point query raise.
    kept = [fact for fact in read_facts(facts) if not fact.inverted]
    names = dict.fromkeys(name for fact in kept for name in (fact.entity, fact.value))
    entities = [{"id": name, "name": name, "type": "Entity"} for name in names]
    builder = GraphBuilder(enable_temporal=True, resolve_conflicts=False)
    return builder.build({"entities": entities, "relationships": [_relationship(fact) for fact in kept]})


def _relationship(fact: Fact) -> dict[str, Any]:
    return {
        "source": fact.entity,
        "type": fact.relation,
        "target": fact.value,
        "valid_from": None if fact.start is None else f"{fact.start:04}-01-01",
        "valid_until": TemporalBound.OPEN if fact.end is None else f"{fact.end + 1:04}-01-01",
    }


def _by_target(returned: Any) -> dict[tuple, list[Fact]]:
    found = defaultdict(list)
    for row in returned["relationships"]:
        start, until = row["valid_from"], row["valid_until"]
        end = None if until is TemporalBound.OPEN else int(until[:4]) - 1
        fact = Fact(row["source"], row["type"], row["target"], start and int(start[:4]), end)
        found[fact.entity, fact.relation, "out"].append(fact)
        found[fact.value, fact.relation, "in"].append(fact)
        for name in {fact.entity, fact.value}:
            found[name, None, None].append(fact)
    return found


if __name__ == "__main__":
    serve("semantica", Semantica)
