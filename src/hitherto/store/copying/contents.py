"""What a scope holds, in a form that is equal in any store: a turn goes by its id, not by its number."""

from collections.abc import Iterable, Iterator, Sequence

from hitherto.backends.base import Backend, Selection
from hitherto.backends.decisions import Job, Record
from hitherto.model.entry import Entry
from hitherto.model.turn import Turn
from hitherto.text.packing import Packed

_ROWS, _TURNS = 10_000, 500


class Contents:
    """As known at one stamp. Rows, turns and vectors come in the order of writing, and only ever grow."""

    def __init__(self, backend: Backend, tenant: str, scope: str, known: int) -> None:
        self._log, self._known = backend.log(tenant, scope), known
        self._turns, self._decisions = backend.turns(tenant, scope), backend.decisions(tenant, scope)

    def rows(self) -> Iterator[Entry]:
        after = 0
        while page := self._log.page(Selection(), self._known, after, _ROWS):
            yield from (entry for _, entry in page)
            after = page[-1][0]

    def turns(self) -> Iterator[tuple[Turn, Packed]]:
        """With the passages as they were cut, which their vectors follow."""
        after = 0
        while page := self._turns.page(after, _TURNS):
            packed = {row.number: Packed(*row[-3:]) for row in self._turns.index_rows(after, _TURNS)}
            for stored in page:
                if stored.turn.known.micros <= self._known and stored.number in packed:
                    yield stored.turn, packed[stored.number]
            after = page[-1].number

    def vectors(self, model: int) -> Iterator[tuple[str, bytes]]:
        after = 0
        while page := self._turns.vectors(model, after, _TURNS):
            ids = self._ids([number for number, _ in page])
            yield from ((ids[number], data) for number, data in page if number in ids)
            after = page[-1][0]

    def records(self) -> Iterator[list[tuple[str, Record]]]:
        after = ""
        while page := self._decisions.page(after, _TURNS):
            yield self._by_turn_id(page)
            after = page[-1].id

    def records_like(self, others: Iterable[tuple[str, Record]]) -> set[tuple[str, Record]]:
        """Those that have the same ids."""
        return set(self._by_turn_id(self._decisions.get([record.id for _, record in others])))

    def jobs(self) -> dict[str, Job]:
        after, jobs = 0, dict[str, Job]()
        while page := self._decisions.jobs(after, _TURNS):
            ids = self._ids([job.turn for job in page])
            jobs |= {ids[job.turn]: job._replace(turn=0) for job in page if job.turn in ids}
            after = page[-1].turn
        return jobs

    def _by_turn_id(self, records: Sequence[Record]) -> list[tuple[str, Record]]:
        ids = self._ids([record.turn for record in records])
        return [(ids[record.turn], record._replace(turn=0)) for record in records if record.turn in ids]

    def _ids(self, numbers: Sequence[int]) -> dict[int, str]:
        turns = self._turns.numbered(sorted(set(numbers))) if numbers else []
        return {each.number: each.turn.id for each in turns if each.turn.known.micros <= self._known}
