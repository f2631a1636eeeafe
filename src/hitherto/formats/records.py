"""What every reader of a table yields, whatever the format: a line, the names of its cells, and the cells."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from hitherto.store.spool import Spool

# Columns that hitherto adds to the files it writes. They are no part of a fact.
OWN_PREFIX = "hitherto_"
REFUSAL = f"{OWN_PREFIX}refusal"


class Header(NamedTuple):
    """What is known of a record besides its cells. Records that follow each other share one."""

    names: tuple[str, ...]
    # Cells are JSON values, not text.
    typed: bool = False
    # Space around a cell's text is part of it.
    verbatim: bool = False
    # The code and message of a refusal, for a record that could not be split into its cells.
    fault: tuple[str, str] | None = None
    # The places of cells that refuse the record if they are used, each with the reason.
    unusable: tuple[tuple[int, str], ...] = ()
    # What follows the file's name in an origin, such as the sheet.
    part: str = ""


Record: TypeAlias = tuple[int, Header, list[Any]]


class RecordSpool:
    """Records that must wait, in bounded memory. They come back once, in the order in which they came."""

    def __init__(self) -> None:
        self._spool: Spool[tuple[int, int, tuple[Any, ...], list[Any]]] = Spool()
        self._count = 0

    def add(self, record: Record) -> None:
        line, header, cells = record
        self._spool.add((self._count, line, tuple(header), cells))
        self._count += 1

    def drain(self) -> Iterator[Record]:
        header = Header(())
        for _, line, fields, cells in self._spool.drain():
            header = header if fields == header else Header(*fields)
            yield line, header, cells

    def close(self) -> None:
        self._spool.close()
