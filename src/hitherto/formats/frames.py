"""Parquet files, and pandas, Polars and Arrow tables, as records. A record's line is its row, from 1."""

from __future__ import annotations

import io
from collections.abc import Iterator
from datetime import datetime, time
from itertools import count, islice
from typing import Any, TypeAlias

from hitherto import limits
from hitherto.errors import FileError, missing_extra
from hitherto.formats.columns import ColumnFinder
from hitherto.formats.grid import Unusable, cell_text, record
from hitherto.formats.records import Header, Record
from hitherto.formats.source import Packed
from hitherto.formats.unpacking import check_unpacked

# Some rows of each column, with the name of the column's type.
_Batch: TypeAlias = list[tuple[list[Any], object]]

_BATCH_ROWS = 4096
_BATCH_BYTES = 2**26
# What a cell counts for, however little it holds.
_CELL_BYTES = 16
_SHORT_FLOATS = ("float32", "float")
_MIDNIGHT = time()


def library_of(frame: object) -> str | None:
    """Told by name, so that none of these libraries is imported unless its frame is given."""
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(frame).__mro__}
    known = {("pandas", "DataFrame"), ("polars", "DataFrame"), ("polars", "LazyFrame"), ("pyarrow", "Table")}
    return next((library for library, _ in kinds & known), None)


def read_frame(name: str, frame: Any, finder: ColumnFinder) -> Iterator[Record]:
    library = library_of(frame)
    if library == "pyarrow":
        return _records(name, frame.column_names, _of_arrow(frame.to_batches(_BATCH_ROWS)), finder)
    if library == "polars":
        frame = frame.lazy().collect()
        batches = ([(col.to_list(), col.dtype) for col in part] for part in frame.iter_slices(_BATCH_ROWS))
        return _records(name, frame.columns, batches, finder)
    if levels := [level for level in frame.index.names if level is not None and level not in frame.columns]:
        frame = frame.reset_index(levels)
    names = [
        " ".join(map(str, each)).strip() if isinstance(each, tuple) else str(each) for each in frame.columns
    ]
    return _records(name, names, _of_pandas(frame), finder)


def read_parquet(file: Packed, finder: ColumnFinder) -> Iterator[Record]:
    with missing_extra("parquet", f"The Parquet file {file.name}"):
        import pyarrow
        from pyarrow import parquet

    def damaged(why: Exception) -> FileError:
        return FileError(f"Can't read {file.name} as Parquet ({why}). Get it again.", "bad_parquet")

    def check(unpacked: int) -> None:
        check_unpacked(file.name, size, unpacked, free=limits.UNPACKED_PARQUET_BYTES)

    def batches() -> Iterator[_Batch]:
        try:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
            check(sum(max(each.total_uncompressed_size, each.num_values * _CELL_BYTES) for each in chunks))
            rows = _BATCH_BYTES // max(_widest_row(file, table), _BATCH_BYTES // _BATCH_ROWS)
            unpacked = 0
            for batch in table.iter_batches(max(rows, 1)):
                check(unpacked := unpacked + batch.nbytes)
                yield from _of_arrow([batch])
        except FileError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as why:
            raise damaged(why) from None

    try:
        size = file.stream.seek(0, io.SEEK_END)
        table = parquet.ParquetFile(file.stream)
        names = table.schema_arrow.names
    except (pyarrow.ArrowException, OSError, ValueError) as why:
        raise damaged(why) from None
    return _records(file.name, names, batches(), finder)


def _widest_row(file: Packed, table: Any) -> int:
    """The bytes that a row can take from the dictionaries. A file holds such a text once for all its rows."""
    from pyarrow import compute, parquet, types

    texts = [column.path for column in table.schema if column.physical_type == "BYTE_ARRAY"]
    coded = parquet.ParquetFile(file.stream, metadata=table.metadata, read_dictionary=texts)
    widest = 0
    for number in range(table.num_row_groups):
        group = table.metadata.row_group(number)
        chunks = map(group.column, range(group.num_columns))
        paths = [chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page]
        for first in islice(coded.iter_batches(1, [number], paths), 1):
            held = (column.dictionary for column in first.columns if types.is_dictionary(column.type))
            lengths = (compute.max(compute.binary_length(each)).as_py() or 0 for each in held)
            widest = max(widest, sum(lengths))
    return widest


def _of_arrow(batches: Any) -> Iterator[_Batch]:
    for batch in batches:
        yield [(_in_microseconds(column).to_pylist(), column.type) for column in batch.columns]


def _in_microseconds(column: Any) -> Any:
    """Python has no type for a nanosecond."""
    import pyarrow

    if pyarrow.types.is_timestamp(column.type) and column.type.unit == "ns":
        return column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    return column


def _of_pandas(frame: Any) -> Iterator[_Batch]:
    for first in range(0, len(frame), _BATCH_ROWS):
        yield [
            (
                [
                    None if absent else _plain(cell)
                    for cell, absent in zip(col.tolist(), col.isna(), strict=True)
                ],
                col.dtype,
            )
            for _, col in frame.iloc[first : first + _BATCH_ROWS].items()
        ]


def _plain(cell: Any) -> object:
    if type(cell).__name__ == "Period":
        return str(cell)
    return cell.item() if type(cell).__module__ == "numpy" and not cell.ndim else cell


def _records(
    name: str, names: list[str], batches: Iterator[_Batch], finder: ColumnFinder
) -> Iterator[Record]:
    if finder.in_order:
        rest = (f"column {place + 1}" for place in range(len(finder.in_order), len(names)))
        names = [*finder.in_order, *rest][: len(names)]
    if not finder.is_header(names):
        raise finder.not_found(name, names)
    finder.check(name, names)
    header = Header(tuple(names))
    rows = (row for batch in batches for row in zip(*(_texts(*column) for column in batch), strict=True))
    return (record(line, header, cells) for line, cells in zip(count(1), rows, strict=False))


def _texts(values: list[Any], kind: object) -> list[str | Unusable]:
    moments = [value for value in values if isinstance(value, datetime)]
    # Frames keep a date as its midnight.
    if moments and all(moment.tzinfo is None and moment.time() == _MIDNIGHT for moment in moments):
        values = [value.date() if isinstance(value, datetime) else value for value in values]
    digits = 7 if str(kind).lower() in _SHORT_FLOATS else 15
    return [value if type(value) is str else cell_text(value, digits) for value in values]
