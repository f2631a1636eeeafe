"""An export: the whole log as JSON Lines, or the rows that stand as CSV for a spreadsheet."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import Literal, TypeAlias, get_args

from hitherto.backends.base import Selection
from hitherto.errors import InvalidInput
from hitherto.formats.options import check_choice
from hitherto.formats.records import OWN_PREFIX
from hitherto.formats.source import File, suffix_of
from hitherto.formats.target import csv_writer, json_line, open_target
from hitherto.model.document import is_bookkeeping
from hitherto.model.entry import AT, ENTITY, KNOWN, RELATION, SEEN, Entry, is_retraction
from hitherto.model.instant import Instant, When
from hitherto.model.resolution import (
    Cardinality,
    cardinality_of,
    standing,
    strength,
    strongest_first,
    unended,
)
from hitherto.model.row import Row, start_of
from hitherto.model.schema import is_declaration
from hitherto.store.dump import dump
from hitherto.store.handle import Store
from hitherto.store.spool import Spool

Format: TypeAlias = Literal["jsonl", "csv"]
# A row, and an earlier end to give it.
_TableRow: TypeAlias = tuple[Entry, Instant | None]

_CSV_FIELDS = (
    "id", "entity", "relation", "value", "names", "at", "until", "through",
    "source", "evidence", "confidence", "seen", "planned", "retraction", "known", "by",
)  # fmt: skip
_PAGE_ROWS = 2000


def format_for(file: File, named: Format | None) -> Format:
    check_choice("format", named, get_args(Format))
    suffix = suffix_of(os.fspath(file)) if isinstance(file, str | os.PathLike) else ""
    if named is None and suffix in (".tsv", ".xlsx", ".xls", ".parquet"):
        raise InvalidInput(
            f"An export can't be a {suffix} file. End its name in .csv or .jsonl.", "bad_option"
        )
    return named or ("csv" if suffix == ".csv" else "jsonl")


def export(store: Store, file: File, form: Format, as_known: When | None) -> int:
    pinned = store.pin(as_known)
    count = 0
    with open_target(file) as write:
        if form == "jsonl":
            for row in dump(store, pinned):
                write(json_line(row))
                count += 1
        else:
            write_row = csv_writer(file, write)
            write_row([OWN_PREFIX + _CSV_FIELDS[0], *_CSV_FIELDS[1:]])
            for entry, cut in _rows_that_stand(store, pinned.micros):
                write_row(_cells(entry, cut))
                count += 1
    return count


def _rows_that_stand(store: Store, as_known: int) -> Iterator[_TableRow]:
    """A table is imported as one write, so a row that lost only by being learned earlier must stay out."""
    # Dropped, so that each is read again at or after `as_known`.
    store.shapes.clear()
    for (entity, relation), entries in _pairs(store, as_known):
        rows = strongest_first(standing(entries))
        if is_declaration(entity, relation):
            yield from ((row, None) for row in rows[:1])
            continue
        yield from reversed(list(_as_one_write(rows, store.shapes[relation].cardinality(as_known))))


def _as_one_write(rows: list[Entry], declared: Cardinality | None) -> Iterator[_TableRow]:
    """A retraction that a later write overruled would tie with it, so it becomes an end of what it ended."""
    cut: Instant | None = None
    for _, group in groupby(rows, key=itemgetter(AT)):
        same_start = list(group)
        retraction = next(filter(is_retraction, same_start), None)
        is_overruled = retraction is not None and retraction[KNOWN] < same_start[0][KNOWN]
        for row in _not_overruled(same_start, declared):
            if not (is_overruled and is_retraction(row)):
                is_cut = cut is not None and unended([row], as_of=cut.micros)
                yield row, cut if is_cut else None
        if retraction:
            cut = start_of(retraction) if is_overruled else None


def _not_overruled(same_start: list[Entry], declared: Cardinality | None) -> list[Entry]:
    if cardinality_of(same_start[0], declared) == "one":
        return [row for row in same_start if row[KNOWN] == same_start[0][KNOWN]]
    retraction = next(filter(is_retraction, same_start), same_start[-1])
    return [row for row in same_start if strength(row) >= strength(retraction)]


def _pairs(store: Store, as_known: int) -> Iterator[tuple[tuple[str, str], list[Entry]]]:
    with closing(Spool[tuple[str, str, int, Entry]]()) as spool:
        after = 0
        while page := store.log.page(Selection(), as_known, after, _PAGE_ROWS):
            for after, entry in page:
                if not is_bookkeeping(entry[RELATION]):
                    spool.add((entry[ENTITY], entry[RELATION], after, entry))
        for pair, rows in groupby(spool.drain(), key=itemgetter(0, 1)):
            yield pair, [row[-1] for row in rows]


def _cells(entry: Entry, cut: Instant | None) -> list[str]:
    row = Row(entry).to_json()
    # Each is said once, so that an edit in a spreadsheet can't leave two cells at odds.
    row["until"] = None if row["through"] else row["until"]
    if cut is not None:
        row["until"], row["through"] = str(cut), None
    row["seen"] = None if entry[SEEN] is None else row["seen"]
    row["confidence"] = row["confidence"] or None
    row["retraction"] = is_retraction(entry)
    cells = map(row.get, _CSV_FIELDS)
    return ["" if cell is None else cell if isinstance(cell, str) else str(cell).lower() for cell in cells]
