"""Rows that must wait during a write, kept in a private temporary file once there are many."""

import heapq
import marshal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Generic, TypeVar

from hitherto.errors import StoreError

T = TypeVar("T", bound=tuple[Any, ...])

_ROWS_IN_MEMORY = 40_000
_ROWS_PER_BLOCK = 250


@contextmanager
def staging() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Can't stage the write in a temporary file ({error}). Free some space, or set TMPDIR. "
            "The write was undone.",
            "cannot_stage",
        ) from error


class Spool(Generic[T]):
    """Gives back tuples of plain values in sorted order, in bounded memory."""

    def __init__(self) -> None:
        self._rows: list[T] = []
        self._file: IO[bytes] | None = None
        self._runs: list[list[tuple[int, int]]] = []

    def add(self, row: T) -> None:
        self._rows.append(row)
        if len(self._rows) >= _ROWS_IN_MEMORY:
            with staging():
                self._spill()

    def drain(self) -> Iterator[T]:
        rows, self._rows = sorted(self._rows), []
        runs, self._runs = self._runs, []
        return heapq.merge(*map(self._read, runs), rows)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _spill(self) -> None:
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        self._rows.sort()
        run = []
        for first in range(0, len(self._rows), _ROWS_PER_BLOCK):
            start = self._file.seek(0, 2)
            run.append((start, self._file.write(marshal.dumps(self._rows[first : first + _ROWS_PER_BLOCK]))))
        self._file.flush()
        self._runs.append(run)
        self._rows = []

    def _read(self, run: list[tuple[int, int]]) -> Iterator[T]:
        assert self._file is not None
        for start, length in run:
            self._file.seek(start)
            yield from marshal.loads(self._file.read(length))
