"""Containers that only grow, so that a reader's view stays valid while a writer appends."""

from collections.abc import Hashable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
K = TypeVar("K", bound=Hashable)


class Column:
    """An array with amortised appends. What `values` gave before is never written to again."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._buffer: NDArray[Any] = np.empty(0, dtype)
        self.values = self._buffer

    def __len__(self) -> int:
        return len(self.values)

    def reserve(self, rows: int, row_shape: tuple[int, ...] = ()) -> None:
        """Make room for `rows` in all. Untouched room costs no memory."""
        if rows > len(self._buffer):
            self._buffer = np.empty((rows + rows // 2, *row_shape), self._buffer.dtype)
            if len(self.values):
                self._buffer[: len(self.values)] = self.values

    def extend(self, rows: NDArray[Any]) -> None:
        size = len(self.values) + len(rows)
        if len(rows):
            self.reserve(size, rows.shape[1:])
            self._buffer[len(self.values) : size] = rows
            self.values = self._buffer[:size]


class Codes(Generic[K]):
    """Numbers for distinct values, in order of first appearance."""

    def __init__(self) -> None:
        self.values: list[K] = []
        self.of: dict[K, int] = {}

    def encode(self, values: Iterable[K]) -> Ints:
        codes = []
        for value in values:
            code = self.of.get(value)
            if code is None:
                self.values.append(value)
                code = self.of[value] = len(self.of)
            codes.append(code)
        return np.array(codes, np.intp)
