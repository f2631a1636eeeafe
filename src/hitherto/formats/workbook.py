"""XLSX workbooks as records: chooses the sheet, finds its header, and reads the rows under it."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from hitherto import limits
from hitherto.errors import Error, FileError, missing_extra, shown
from hitherto.formats.columns import ColumnFinder, key_of, listed
from hitherto.formats.grid import Unusable, record
from hitherto.formats.notes import NO_BREAK_SPACES, Notes
from hitherto.formats.records import Header, Record
from hitherto.formats.source import Packed
from hitherto.formats.unpacking import check_stated_size, check_zip
from hitherto.formats.workbook_cells import Cells, Sheet

# A parser's error is a SyntaxError. The others are what openpyxl raises on a part that it does not expect.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, ValueError, TypeError,
    RuntimeError,
)  # fmt: skip
_NOT_CALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')


class _Table(NamedTuple):
    """`names` is the header if one `is_found`, else the widest row."""

    names: list[str]
    is_found: bool
    titles: list[tuple[int, Cells]]
    body: Iterator[tuple[int, Cells]]


def read_workbook(
    file: Packed, finder: ColumnFinder, wanted: Sequence[str], notes: Notes
) -> Iterator[Record]:
    with missing_extra("xlsx", f"The workbook {file.name}"):
        import openpyxl
    with _reading(file.name):
        archive = zipfile.ZipFile(file.stream)
        _check(file.name, archive, file.stream.seek(0, io.SEEK_END))
        is_calculated = not _NOT_CALCULATED.search(archive.read("xl/workbook.xml"))
        book = openpyxl.load_workbook(file.stream, read_only=True, data_only=True, keep_links=False)
        titles = [sheet.title for sheet in book.worksheets]
        if not titles:
            raise ValueError("it has no sheet of cells, or is in the Strict format")
        visible = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        tables = {}
        for title in [_title(file.name, titles, name) for name in wanted] or visible or titles:
            with archive.open(book[title]._worksheet_path) as xml:
                tables[title] = _table(Sheet(book[title], xml, is_calculated=is_calculated), finder)
    chosen = _chosen(file.name, tables, finder, is_named=bool(wanted))
    for title in chosen:
        finder.check(file.name, finder.in_order or tables[title].names)
    if others := [title for title in titles if title not in chosen]:
        notes.say(f"Read from the sheet {listed(chosen)}. Sheets not used: {listed(others)}.")
    return chain.from_iterable(
        _records(file.name, tables[title], f"#{title}" * (len(titles) > 1), finder, notes) for title in chosen
    )


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # They are about styles and extensions, none of which is read.
            warnings.filterwarnings("ignore", module="openpyxl")
            yield
    except Error:
        raise
    except _DAMAGE as why:
        raise FileError(
            f"Can't read {name} as a workbook ({str(why)[:200]}). Save it again as .xlsx.", "bad_workbook"
        ) from None


def _check(name: str, archive: zipfile.ZipFile, packed: int) -> None:
    """The limits hold before anything is unpacked into memory."""
    if "xl/workbook.xml" not in archive.namelist():
        raise FileError(
            f"{name} is a zip archive but no XLSX workbook. Unpack it, or save it as .xlsx.", "not_text"
        )
    parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
    in_memory = [part for part in parts if not part.filename.startswith("xl/worksheets/")]
    for some, what, limit in (
        (parts, "", limits.WORKBOOK_BYTES),
        (in_memory, " of texts and styles", limits.WORKBOOK_TEXT_BYTES),
    ):
        if (size := sum(part.file_size for part in some)) > limit:
            raise FileError(
                f"{name} unpacks to {size:,} bytes{what}; the limit is {limit:,}. Save the sheet as CSV.",
                "workbook_too_large",
            )
    # Pictures count too, as the workbook may name any part as its styles.
    check_zip(name, packed, archive.infolist())
    for part in archive.infolist():
        check_stated_size(archive, part)


def _title(file: str, titles: list[str], name: str) -> str:
    by_name = (title for title in titles if title.strip().casefold() == name.strip().casefold())
    by_number = (title for number, title in enumerate(titles, 1) if str(number) == name)
    if (title := next(chain(by_name, by_number), None)) is None:
        raise FileError(f"{file} has no sheet {shown(name)}. It has: {listed(titles)}.", "no_such_sheet")
    return title


def _chosen(file: str, tables: dict[str, _Table], finder: ColumnFinder, *, is_named: bool) -> list[str]:
    fitting = [
        title for title, table in tables.items() if table.is_found or (finder.in_order and table.names)
    ]
    if not fitting or (is_named and len(fitting) < len(tables)):
        title = max((t for t in tables if t not in fitting), key=lambda title: len(tables[title].names))
        raise finder.not_found(f"The sheet {shown(title)} of {file}", tables[title].names)
    if len(fitting) > 1 and not is_named:
        raise FileError(
            f"In {file}, the sheets {listed(fitting)} each have the columns. "
            "Choose with --sheet NAME, which may be repeated.",
            "ambiguous_sheets",
        )
    return fitting


def _table(sheet: Sheet, finder: ColumnFinder) -> _Table:
    rows = sheet.rows()
    top = list(islice(rows, limits.TITLE_LINES))
    widest: list[str] = []
    for place, (number, cells) in enumerate(top):
        names = _names(cells)
        if any(merge.bottom > number for merge in sheet.merges.get(number, ())):
            continue  # The header goes on in the next row.
        groups = _groups(sheet, *top[place - 1]) if place else {}
        names = _qualified(names, groups, finder)
        if finder.is_header(names):
            return _Table(names, True, top[: place - bool(groups)], chain(top[place + 1 :], rows))
        widest = max(widest, names, key=lambda names: sum(map(bool, names)))
    return _Table([name for name in widest if name], False, [], chain(top, rows))


def _names(cells: Cells) -> list[str]:
    return [" ".join((cell.text if isinstance(cell, Unusable) else cell).split()) for cell in cells]


def _groups(sheet: Sheet, number: int, cells: Cells) -> dict[int, str]:
    """The heading over each column, if this row is the upper one of a header and not a title."""
    groups = {place: name for place, name in enumerate(_names(cells)) if name}
    if len(groups) < 2 or number not in sheet.merges:
        return {}
    for merge in sheet.merges[number]:
        groups |= dict.fromkeys(range(merge.left, merge.right + 1), groups.get(merge.left, ""))
    return groups


def _qualified(names: list[str], groups: dict[int, str], finder: ColumnFinder) -> list[str]:
    """Under the heading Officer, the column Name is "Officer Name" if it is asked for so, or is not alone."""
    names = names + [""] * (max(groups, default=0) + 1 - len(names))
    counts = Counter(map(key_of, names))
    for place, group in groups.items():
        name = names[place]
        whole = f"{group} {name}".strip()
        if name != group and (not name or counts[key_of(name)] > 1 or finder.asks_for(whole)):
            names[place] = whole
    return names


def _records(file: str, table: _Table, part: str, finder: ColumnFinder, notes: Notes) -> Iterator[Record]:
    for number, cells in table.titles:
        if title := " ".join(filter(None, _names(cells))):
            notes.skip(number, title)
    names = list(finder.in_order or table.names)
    while not names[-1]:
        names.pop()
    header = Header(tuple(name or f"column {n}" for n, name in enumerate(names, 1)), part=part)
    width = len(names)
    # A header that is repeated for each printed page.
    last = table.names[width - 1] if table.is_found and width <= len(table.names) else None
    for number, cells in _guarded(file, table.body):
        if any(cells[width:]):
            notes.say("Cells in the last columns, which have no name, were not used.")
        cells = cells[:width] + [""] * (width - len(cells))
        if any(cells) and not (cells[-1] == last and finder.is_header(_names(cells))):
            found = record(number, header, cells)
            if "\xa0" in "".join(found[2]):
                notes.say(NO_BREAK_SPACES)
            yield found


def _guarded(file: str, rows: Iterator[Any]) -> Iterator[Any]:
    """Only the reading is guarded, not what the caller does between rows."""
    while True:
        with _reading(file):
            batch = list(islice(rows, 1000))
        if not batch:
            return
        yield from batch
