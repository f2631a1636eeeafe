"""Puts admitted entries into the log, after the checks that need other rows.

Rows that must be judged against the rest of their write wait until that rest is in, so neither the order
of the rows nor the size of a batch decides anything.
"""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from hitherto.backends.base import LogWriter
from hitherto.errors import InvalidInput
from hitherto.model.entry import RELATION, Entry, address
from hitherto.model.row import Row
from hitherto.model.schema import DECLARABLE
from hitherto.store.constraints import Constraints
from hitherto.store.receipt import Tally
from hitherto.store.spool import Spool
from hitherto.store.undated import Repeats

BATCH_ROWS = 2000

# A row's index in the input, its entry, and whether it is undated.
Admitted: TypeAlias = tuple[int, Entry, bool]
# Its turn (types go first), its place in the log, and the row.
_Waiting: TypeAlias = tuple[bool, int, int, Entry, bool]


class Filing:
    def __init__(self, log: LogWriter, tally: Tally) -> None:
        self._log = log
        self._tally = tally
        self._constraints = Constraints(log)
        self._batch: list[tuple[int, bytes, Entry]] = []
        self._waiting: Spool[_Waiting] = Spool()
        self._next_place = 0
        self._nothing_to_repeat = log.was_empty

    def file(self, rows: Iterable[Admitted], stamp: int) -> None:
        """File all the rows of one stamp."""
        may_bind, waits, declares = self._constraints.may_bind, False, False
        place = self._next_place - 1
        for place, (index, entry, undated) in enumerate(rows, self._next_place):
            relation = entry[RELATION]
            if relation in DECLARABLE:
                declares = True
            bound = may_bind(relation)
            if bound or (undated and not self._nothing_to_repeat):
                self._waiting.add((bound, place, index, entry, undated))
                waits = True
            else:
                self._append(place, index, entry)
        self._next_place = place + 1
        self._nothing_to_repeat = False
        if waits:
            self._file_waiting(stamp)
        if declares:
            self.flush()
            self._constraints.forget()

    def flush(self) -> None:
        self._log.append(self._batch)
        self._batch = []

    def close(self) -> None:
        self._waiting.close()

    def _file_waiting(self, stamp: int) -> None:
        self.flush()
        repeats = Repeats(self._log, self._constraints, stamp)
        ties: list[tuple[int, int, Entry, Entry]] = []
        for place, index, entry, undated in self._within_bounds(self._waiting.drain()):
            holding, tied = repeats.stored_twins(entry) if undated else (None, None)
            if holding:
                self._tally.identify(index, address(holding))
            elif tied:
                ties.append((place, index, entry, tied))
            else:
                self._append(place, index, entry)
        for place, index, entry, stored in ties:
            if repeats.came_with_its_winner(entry):
                self._tally.identify(index, address(stored))
            else:
                self._append(place, index, entry)

    def _within_bounds(self, waiting: Iterator[_Waiting]) -> Iterator[tuple[int, int, Entry, bool]]:
        types_are_in = False
        for bound, place, index, entry, undated in waiting:
            if bound and not types_are_in:
                self.flush()
                types_are_in = True
            try:
                self._constraints.check(entry)
            except InvalidInput as error:
                stored = address(entry)
                # A row from before the declaration is still a duplicate when it is sent again.
                if self._log.find(stored):
                    self._tally.identify(index, stored)
                else:
                    self._tally.refuse(index, error, Row(entry).to_json())
            else:
                yield place, index, entry, undated

    def _append(self, place: int, index: int, entry: Entry) -> None:
        content = address(entry)
        self._tally.identify(index, content)
        self._batch.append((place, content, entry))
        if len(self._batch) >= BATCH_ROWS:
            self.flush()
