"""Writes refused rows as the file had them, each with its reason, so that they can be fixed and imported."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeVar

from hitherto.formats.reading import FileRows
from hitherto.formats.records import REFUSAL, Header, Record, RecordSpool
from hitherto.formats.source import File
from hitherto.formats.target import Write, csv_writer, json_line
from hitherto.store.receipt import Reason
from hitherto.store.spool import Spool

T = TypeVar("T")


class RefusedRows:
    """The store may refuse a row long after it was read, so every record waits until the write is over."""

    def __init__(self, file: File, write: Write) -> None:
        self._write = write
        self._write_row = csv_writer(file, write)
        self._names: tuple[str, ...] | None = None
        self._records = RecordSpool()
        self._reasons: Spool[tuple[int, str]] = Spool()

    def watch(self, rows: Iterable[T], read_from: FileRows) -> Iterator[T]:
        for row in rows:
            self._records.add(read_from.record)
            yield row

    def refuse(self, reason: Reason, _: object) -> None:
        self._reasons.add((reason.index, reason.message))

    def write_all(self) -> None:
        records = enumerate(self._records.drain())
        last = None
        for index, message in self._reasons.drain():
            record = next(record for place, record in records if place == index)
            # A wide record makes several rows, and is written once.
            if record != last:
                self._write_one(last := record, message)

    def close(self) -> None:
        self._records.close()
        self._reasons.close()

    def _write_one(self, record: Record, message: str) -> None:
        line, header, cells = record
        why = f"line {line}: {message}"
        if header.typed:
            self._write(_as_json(header, cells, why))
            return
        if header.names != self._names:
            self._names = header.names
            self._write_row([REFUSAL, *header.names])
        self._write_row([why, *(cells if header.verbatim else map(str.strip, cells))])


def _as_json(header: Header, cells: list[object], why: str) -> str:
    if header.fault:
        return f"// {why}\n" + (f"{cells[0]}\n" if header.fault[0] == "bad_json" else json_line(cells[0]))
    return json_line({**dict(zip(header.names, cells, strict=True)), REFUSAL: why})
