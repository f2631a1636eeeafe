"""CSV, TSV and their kin as records: finds the separator and the header, then reads the rows under it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from hitherto import limits
from hitherto.errors import FileError
from hitherto.formats.cells import Line, Splitter
from hitherto.formats.columns import ColumnFinder, key_of
from hitherto.formats.formula_guard import unguard
from hitherto.formats.notes import Notes
from hitherto.formats.records import OWN_PREFIX, Header, Record
from hitherto.formats.source import Source

_SEPARATORS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_RULE = re.compile(r"[-=:+|,;\s]*")
_BAD_QUOTES = (
    "bad_quotes",
    'A quote opens a cell and does not close it. Quote the whole cell, and write a quote inside it as "".',
)


def read_table(source: Source, finder: ColumnFinder, separator: str | None, notes: Notes) -> Iterator[Record]:
    lines: Iterator[Line] = enumerate(source.lines(), 1)
    top = list(islice(lines, limits.TITLE_LINES))
    if top and (declared := _SEPARATOR_LINE.fullmatch(top[0][1])):
        separator, top = separator or declared[1], top[1:]
    separators = separator or _SEPARATORS
    found = _find_header(top, separators, finder)
    if found is None:
        separator, cells = _widest(top, separators, len(finder.in_order))
        if not finder.in_order:
            raise finder.not_found(source.name, cells)
        return _records(chain(top, lines), separator, list(finder.in_order), notes)
    separator, start, names = found
    finder.check(source.name, finder.in_order or names)
    for number, line in top[:start]:
        if not _RULE.fullmatch(line):
            notes.skip(number, line)
    body = top[start + 1 :]
    if body and "--" in body[0][1] and _RULE.fullmatch(body[0][1]):
        del body[0]
    own = [place for place, name in enumerate(names) if name.lower().startswith(OWN_PREFIX)]
    records = _records(chain(body, lines), separator, names, notes)
    if own:
        records = _without_own_columns(records, own)
    return _renamed(records, finder.in_order) if finder.in_order else records


def _cells_of(line: str, separator: str) -> list[str]:
    if line.count(separator) >= limits.COLUMNS:
        raise FileError(
            f"The table has more than {limits.COLUMNS:,} columns. Put each row on a line.", "too_wide"
        )
    return Splitter(separator, iter(()), 0).split(line) or []


def _find_header(top: list[Line], separators: str, finder: ColumnFinder) -> tuple[str, int, list[str]] | None:
    for place, (_, line) in enumerate(top):
        for separator in separators:
            if finder.is_header(cells := _cells_of(line, separator)):
                return separator, place, cells
    return None


def _widest(top: list[Line], separators: str, width: int) -> tuple[str, list[str]]:
    """The separator that best splits a table with no known header, and the first of its widest rows."""
    splits = {mark: [_cells_of(line, mark) for _, line in top] for mark in separators}

    def fit(mark: str) -> tuple[int, int]:
        widths = [len(cells) for cells in splits[mark]]
        return widths.count(width) if width else 0, sum(found > 2 for found in widths)

    separator = max(separators, key=fit)
    return separator, max(splits[separator], key=len, default=[])


def _header_of(cells: list[str]) -> Header:
    names = [cell.strip("\ufeff").strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return Header(tuple(name or f"column {number}" for number, name in enumerate(names, 1)))


def _records(lines: Iterator[Line], separator: str, names: list[str], notes: Notes) -> Iterator[Record]:
    header = _header_of(names)
    width = len(header.names)
    keys = sorted(map(key_of, header.names))
    spellings = {
        spell(name) for name in (*names, *header.names) if name for spell in (str, str.lower, str.title)
    }
    second = min(width - 1, 1)
    splitter = Splitter(separator, lines, len(names))
    ahead = splitter.ahead
    for number, line in lines:
        while True:
            cells = splitter.split(line) if '"' in line else line.rstrip("\r\n").split(separator)
            if cells is None:
                yield number, header._replace(fault=_BAD_QUOTES), [line.rstrip("\r\n")]
            elif len(cells) != width and (fault := _fit(cells, width, len(names), number, notes)):
                yield number, header._replace(fault=fault), cells
            elif not cells:
                pass
            elif cells[second] in spellings and sorted(map(key_of, _header_of(cells).names)) == keys:
                # Files that were joined repeat their header, and may order it differently.
                header = _header_of(cells)
            else:
                yield number, header, cells
            if not ahead:
                break
            number, line = ahead.popleft()


def _fit(
    cells: list[str], width: int, with_unnamed: int, number: int, notes: Notes
) -> tuple[str, str] | None:
    """Bring a row to the header's width, or empty it if it is a remark. Returns why that can't be done."""
    if cells[0].startswith("# "):
        notes.skip(number, " ".join(cells))
        cells.clear()
    elif len(cells) < width:
        if len(cells) > 2 and any(cells):
            notes.short_rows += 1
        cells.extend([""] * (width - len(cells)))
    else:
        if "".join(cells[width:]).strip():
            # A leading space is the mark of a cell that was split, as in `Larch, Inc.`
            if len(cells) != with_unnamed or cells[width].startswith(" "):
                why = f"The row has {len(cells)} cells for {width} named columns."
                return "extra_cells", f"{why} Quote a cell that holds the separator."
            notes.say("Cells in the last columns, which have no name, were not used.")
        del cells[width:]
    return None


def _without_own_columns(records: Iterator[Record], own: list[int]) -> Iterator[Record]:
    """The rows of a file that hitherto wrote, as they were before it guarded them."""
    last = plain = None
    for number, header, cells in records:
        if plain is None or header is not last:
            names = tuple(name for name in header.names if not name.lower().startswith(OWN_PREFIX))
            last, plain = header, header._replace(names=names, verbatim=True)
        yield number, plain, [unguard(cell) for place, cell in enumerate(cells) if place not in own]


def _renamed(records: Iterator[Record], in_order: tuple[str, ...]) -> Iterator[Record]:
    """The caller's names rule over the header's."""
    last = renamed = None
    for number, header, cells in records:
        if renamed is None or header is not last:
            rest = (f"column {place + 1}" for place in range(len(in_order), len(header.names)))
            last, renamed = header, header._replace(names=(*in_order, *rest))
        yield number, renamed, cells + [""] * (len(in_order) - len(cells))
