"""Memvara, with no embeddings and no language model, loaded in one batch.

Its `history` reads one (subject, predicate) slot, so each fact is filed twice, as in Hanzo's paper: as an
edge, and as its inverse. It has no call for every interval of an entity, so `touch` reads each slot in turn.
"""

import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from memvara import Memvara, NullLLM

from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.cost import file_mb, measured
from benchmarks.cronquestions.data import Fact, read_facts
from benchmarks.cronquestions.peers.worker import serve

# Memvara has no unknown start. No dated fact starts on this day.
_UNKNOWN = datetime(1, 1, 2, tzinfo=UTC)


class MemvaraDriver:
    def __init__(self, facts: Path, folder: Path) -> None:
        # The load takes minutes, so a finished one is kept, with its figures.
        finished = folder / "load.json"
        if not finished.exists():
            finished.write_text(json.dumps(_load(facts, folder)), encoding="utf-8")
        self.load = json.loads(finished.read_text(encoding="utf-8"))
        self._memory = _open(folder)
        relations = {fact.relation for fact in read_facts(facts)}
        self._slots = {_predicate(name, way): (name, way) for name in relations for way in ("out", "in")}

    def prepare(self, call: Call) -> Callable[[], Any]:
        history = self._memory.history
        if call.kind == "touch":
            return lambda: [claim for slot in self._slots for claim in history(call.entity, slot)]
        when = None if call.year is None else datetime(call.year, 7, 1, tzinfo=UTC)
        return partial(history, call.entity, _predicate(call.relation, call.direction), valid_at=when)

    def facts(self, _: Call, returned: Any) -> Iterator[Fact]:
        for claim in returned:
            relation, direction = self._slots[claim.predicate]
            entity, value = (claim.subject, claim.object)[:: 1 if direction == "out" else -1]
            start = None if claim.valid_from == _UNKNOWN else claim.valid_from.year
            yield Fact(entity, relation, value, start, claim.valid_to and claim.valid_to.year - 1)

    def answer(self, calls: list[Call]) -> Iterator[tuple[Call, Iterator[Fact]]]:
        return ((call, self.facts(call, self.prepare(call)())) for call in calls)


def _open(folder: Path) -> Memvara:
    return Memvara(str(folder / "store.db"), user="lane", llm=NullLLM(), embeddings=False)


def _predicate(relation: str, direction: str) -> str:
    return f"{direction}_{relation.lower()}"


def _load(facts: Path, folder: Path) -> dict[str, Any]:
    for unfinished in folder.glob("store.db*"):
        unfinished.unlink()
    memory = _open(folder)
    with measured() as cost, memory.store.batch():
        for fact in read_facts(facts):
            if not fact.inverted:
                start = _UNKNOWN if fact.start is None else datetime(fact.start, 1, 1, tzinfo=UTC)
                until = None if fact.end is None else datetime(fact.end + 1, 1, 1, tzinfo=UTC)
                remember = partial(memory.remember, valid_from=start, valid_to=until)
                remember(fact.entity, _predicate(fact.relation, "out"), fact.value)
                remember(fact.value, _predicate(fact.relation, "in"), fact.entity)
    rows = memory.stats()["claims"]
    memory.close()
    return cost | {"rows": rows, "file_mb": file_mb(folder / "store.db")}


if __name__ == "__main__":
    serve("memvara", MemvaraDriver)
