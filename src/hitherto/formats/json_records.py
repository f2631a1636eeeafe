"""JSON items as records. Each object brings its own keys, so each has its own header."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from hitherto.errors import FileError
from hitherto.formats.columns import ColumnFinder
from hitherto.formats.json_stream import Malformed
from hitherto.formats.records import Header, Record

# Keys under which one object may hold the rows.
WRAPPERS = frozenset(
    {"facts", "assertions", "rows", "records", "data", "items", "results", "triples", "edges"}
)

# If none of this many rows has the columns, the file needs a mapping.
_ROWS_TRIED = 1000


def read_items(file: str, items: Iterator[tuple[int, Any]], finder: ColumnFinder) -> Iterator[Record]:
    records = _records(items, finder)
    first = list(islice(records, _ROWS_TRIED))
    names = list(dict.fromkeys(name for _, header, _ in first for name in header.names))
    if first and not names:
        line, header, _ = first[0]
        why = header.fault[1] if header.fault else "The row is empty."
        raise FileError(f"{file} holds no rows. Line {line}: {why}", "no_columns")
    if first and not finder.is_header(names):
        raise finder.not_found(file, names)
    if 0 < len(first) < _ROWS_TRIED:
        # In a longer file, a key may first occur further down.
        finder.check_mapped(file, names)
    return chain(first, records)


def _records(items: Iterator[tuple[int, Any]], finder: ColumnFinder) -> Iterator[Record]:
    header = Header((), typed=True, verbatim=True)
    in_order = header._replace(names=finder.in_order)
    for line, item in items:
        if isinstance(item, dict):
            if (names := tuple(item)) != header.names:
                header = header._replace(names=names)
            yield line, header, list(item.values())
        elif isinstance(item, list) and len(item) == len(finder.in_order) > 0:
            yield line, in_order, item
        elif isinstance(item, Malformed):
            yield line, _faulty("bad_json", f"The line is not JSON ({item.why})."), [item.text]
        else:
            why = "A row is an object, or a list with one element for each name in --columns."
            yield line, _faulty("not_a_row", why), [item]


def _faulty(code: str, message: str) -> Header:
    return Header((), typed=True, fault=(code, message))
