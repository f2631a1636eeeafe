"""The control: dictionaries over the fact file. Its score is the ceiling of the plan."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.data import Fact, read_facts
from benchmarks.cronquestions.driving import Row, rows_of


class Control:
    def __init__(self, facts: Path) -> None:
        self._facts: dict[tuple, list[Fact]] = defaultdict(list)
        for fact in dict.fromkeys(read_facts(facts)):
            if not fact.inverted:
                self._facts[fact.entity, fact.relation, "out"].append(fact)
                self._facts[fact.value, fact.relation, "in"].append(fact)
                for name in {fact.entity, fact.value}:
                    self._facts[name, None, None].append(fact)

    def largest_pair(self) -> Call:
        return Call(
            "history", *max((key for key in self._facts if key[1]), key=lambda key: len(self._facts[key]))
        )

    def prepare(self, call: Call) -> Callable[[], list[Fact]]:
        return partial(self._read, call)

    def rows(self, _: Call, returned: list[Fact]) -> list[Row]:
        return rows_of(returned)

    def _read(self, call: Call) -> list[Fact]:
        facts = self._facts.get((call.entity, call.relation, call.direction), [])
        if call.year is None:
            return facts
        return [
            fact
            for fact in facts
            if (fact.start is None or fact.start <= call.year) and (fact.end is None or call.year <= fact.end)
        ]
