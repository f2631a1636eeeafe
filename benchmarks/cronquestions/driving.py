"""Runs a plan over any store, and keeps the calls that it made."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.data import Fact
from hitherto import Instant
from hitherto.questions.reads import Dated


class Store(Protocol):
    def prepare(self, call: Call) -> Callable[[], Any]:
        """The read that is timed: from the names in the call to the returned rows."""

    def rows(self, call: Call, returned: Any) -> Sequence[Dated]:
        """Those rows, as the plan reads them."""


class Row(NamedTuple):
    entity: str
    relation: str
    value: str
    at: Instant
    until: Instant | None
    through: Instant | None


@cache
def _bounds(start: int | None, end: int | None) -> tuple[Instant, Instant | None, Instant | None]:
    at = Instant.parse("unknown" if start is None else start)
    return (at, None, None) if end is None else (at, Instant.parse(end + 1), Instant.parse(end))


def rows_of(facts: Iterable[Fact]) -> list[Row]:
    return [
        Row(entity, relation, value, *_bounds(start, end)) for entity, relation, value, start, end in facts
    ]


@cache
def midyear(year: int) -> Instant:
    return Instant.parse(f"{year:+05}-07-01")


class Driven:
    """A store behind the plan's `Reads`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.made: list[tuple[Call, Sequence[Dated]]] = []

    def at(self, entity: str, relation: str, direction: str, as_of: Instant) -> Sequence[Dated]:
        return self._make(Call("at", entity, relation, direction, as_of.year))

    def history(self, entity: str, relation: str, direction: str) -> Sequence[Dated]:
        return self._make(Call("history", entity, relation, direction))

    def touch(self, entity: str) -> Sequence[Dated]:
        return self._make(Call("touch", entity))

    def _make(self, call: Call) -> Sequence[Dated]:
        rows = self._store.rows(call, self._store.prepare(call)())
        self.made.append((call, rows))
        return rows
