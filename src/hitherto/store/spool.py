"""Rows that must wait during a write, kept in an encrypted temporary file once there are many."""

import heapq
import marshal
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from hitherto.backends.scratch import Scratch, new_scratch

T = TypeVar("T", bound=tuple[Any, ...])

_ROWS_IN_MEMORY = 40_000
_ROWS_PER_BLOCK = 250


class Spool(Generic[T]):
    """Gives back tuples of plain values in sorted order, in bounded memory."""

    def __init__(self) -> None:
        self._rows: list[T] = []
        self._file: Scratch | None = None
        self._runs: list[range] = []

    def add(self, row: T) -> None:
        self._rows.append(row)
        if len(self._rows) >= _ROWS_IN_MEMORY:
            self._spill()

    def drain(self) -> Iterator[T]:
        rows, self._rows = sorted(self._rows), []
        runs, self._runs = self._runs, []
        return heapq.merge(*map(self._read, runs), rows)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _spill(self) -> None:
        self._file = self._file or new_scratch()
        self._rows.sort()
        start = self._file.blocks
        for first in range(0, len(self._rows), _ROWS_PER_BLOCK):
            self._file.append(marshal.dumps(self._rows[first : first + _ROWS_PER_BLOCK]))
        self._runs.append(range(start, self._file.blocks))
        self._rows = []

    def _read(self, run: range) -> Iterator[T]:
        assert self._file is not None
        for number in run:
            yield from marshal.loads(self._file.read(number))
