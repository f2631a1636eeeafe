"""Records as the rows that the store takes. Each becomes a row, a refusal, or a note that it is no row."""

from __future__ import annotations

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from hitherto.errors import FileError, InvalidInput, shown
from hitherto.formats.columns import REQUIRED, ColumnFinder
from hitherto.formats.dates import DATE_FIELDS, Dates, Undecided
from hitherto.formats.fields import CellReader, text_of
from hitherto.formats.notes import Notes
from hitherto.formats.options import ImportOptions
from hitherto.formats.records import Header, Record, RecordSpool
from hitherto.formats.source import without_own_folders
from hitherto.model.assertion import Unreadable

Row: TypeAlias = dict[str, Any] | Unreadable
# Gives one field's text from a record's cells.
Fill: TypeAlias = Callable[[list[Any]], str]

REMARK = re.compile(
    r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|count|average|end of \w+)\W*\d*$"
    r"|(?:sources?|notes?|totals?(?: \w+)?) ?:|(?:generated|exported|printed|downloaded|last updated)\b"
    r"|page \d|\(?[\d,]+ (?:rows?|records?)\b|[#©*]|```|copyright\b|\x1a$|-{3}",
    re.IGNORECASE,
)
_ENDS = {
    "through": "is inclusive: an end of 1969 holds through 1969. --ends exclusive reads it the other way.",
    "until": "is exclusive: an end of 1969 stops as 1969 begins. --ends inclusive reads it the other way.",
}


class _Plan(NamedTuple):
    """How to read the records under one header."""

    required: tuple[int, ...]
    edges: bool
    optional: tuple[tuple[str, int, CellReader], ...]
    used: frozenset[int]
    fault: tuple[str, str] | None


class RowReader:
    def __init__(self, file: str, options: ImportOptions, finder: ColumnFinder, notes: Notes) -> None:
        self._file = file
        self._origin = without_own_folders(file)
        self._options = options
        self._finder = finder
        self._notes = notes
        self._dates = Dates(options)
        self._plan = lru_cache(maxsize=1024)(self._make_plan)
        self._reader = lru_cache(maxsize=32)(CellReader)
        # The record of the row that was yielded last.
        self.record: Record | None = None

    def rows(self, records: Iterator[Record]) -> Iterator[Row]:
        with ExitStack() as spools:
            while undecided := (yield from self._rows_until_undecided(records)):
                waiting = spools.enter_context(closing(RecordSpool()))
                for record in self._ahead(undecided, records):
                    waiting.add(record)
                records = chain(waiting.drain(), records)
        try:
            self._dates.finish()
        except FileError as error:
            raise FileError(f"{self._file}: {error}", error.code) from None
        for sentence in self._dates.notes():
            self._notes.say(sentence)

    def _rows_until_undecided(self, records: Iterator[Record]) -> Generator[Row, None, Record | None]:
        """Every row passes through this loop, so it keeps to local names and avoids calls."""
        current = None
        for record in records:
            line, header, cells = self.record = record
            if header is not current:
                current, plan, file = header, self._plan(header), self._origin + header.part
                (entity, relation, value), edges, optional, _, fault = plan
                is_plain, verbatim = not (fault or header.typed), header.verbatim
            try:
                if not is_plain:
                    cells = _texts(plan, header, cells)
                row = {
                    "entity": cells[entity],
                    "relation": cells[relation],
                    "value": cells[value] if verbatim else cells[value].strip(),
                    "names": edges,
                    "origin": (file, line),
                }
                is_whole = row["value"] and row["relation"]
                if not is_whole and self._is_no_row(line, header, cells, row):
                    continue
                for field, place, reader in optional:
                    if (found := reader[cells[place]]) is not None:
                        row[field] = found
                if not is_whole or "retraction" in row:
                    self._check_retraction(row)
            except InvalidInput as error:
                yield Unreadable(error, (file, line), _readable(plan, header, cells))
            except Undecided:
                return record
            except FileError as error:
                raise self._at_line(line, error) from None
            else:
                yield row
        return None

    def _ahead(self, undecided: Record, records: Iterator[Record]) -> Iterator[Record]:
        """The undecided record and those after it, as far as the one whose dates settle it."""
        yield undecided
        learned = self._dates.learned
        for record in records:
            yield record
            self._try_dates(record)
            if learned != self._dates.learned:
                learned = self._dates.learned
                if self._try_dates(undecided):
                    return
        self._dates.all_seen = True

    def _try_dates(self, record: Record) -> bool:
        """Learn from a record's dates, and say whether all of them are decided."""
        decided = True
        for text, reader in self._date_cells(record):
            try:
                reader[text(record[2])]
            except InvalidInput:
                continue  # The row is refused when its turn comes.
            except Undecided:
                decided = False
            except FileError as error:
                raise self._at_line(record[0], error) from None
        return decided

    def _date_cells(self, record: Record) -> Iterator[tuple[Fill, CellReader]]:
        _, header, cells = record
        plan = self._plan(header)
        if not plan.fault and cells[plan.required[1]]:
            for field, place, reader in plan.optional:
                if field in DATE_FIELDS:
                    yield partial(_text_at, field, place), reader

    def _say_undated(self) -> None:
        if self._options.snapshot is None:
            self._notes.say("Rows with no start column start at this import; --at NAME names one.")

    def _say_end(self, field: str, column: str) -> None:
        self._notes.say(f"The end column {shown(column)} {_ENDS[field]}")

    def _make_plan(self, header: Header) -> _Plan:
        layout = self._finder.layout(header.names)
        fault = header.fault
        if layout.missing and not fault:
            fault = "missing_field", f"The row has no {' or '.join(layout.missing)}."
        if fault:
            return _Plan((0, 0, 0), False, (), frozenset(), fault)
        self._notes.leave_unused(layout.unused)
        if "at" not in layout.places:
            self._say_undated()
        for field in sorted(_ENDS.keys() & layout.places.keys()):
            self._say_end(field, header.names[layout.places[field]])
        optional = tuple(
            (field, place, self._reader(field, shown(header.names[place]).strip("'"), self._dates))
            for field, place in layout.places.items()
            if field not in REQUIRED
        )
        required = tuple(layout.places[field] for field in REQUIRED)
        # A date's own reader refuses what it can't read, and takes #N/A for none.
        texts = {place for field, place in layout.places.items() if field not in DATE_FIELDS}
        faults = (f"{shown(header.names[place])} {why}" for place, why in header.unusable if place in texts)
        fault = next((("bad_cell", message) for message in faults), None)
        return _Plan(required, layout.edges, optional, frozenset(layout.places.values()), fault)

    def _is_no_row(self, line: int, header: Header, cells: list[str], row: dict[str, Any]) -> bool:
        """Whether a row with a gap is an empty row, or a total or remark under the table."""
        if header.typed:
            return False
        first = next((cell.strip() for cell in cells if cell.strip()), None)
        if first is None:
            return True
        if row["relation"].strip() not in ("", first) and not row["relation"].strip().isdigit():
            return False
        if is_remark := bool(REMARK.match(first)):
            self._notes.skip(line, first)
        return is_remark

    def _check_retraction(self, row: dict[str, Any]) -> None:
        is_marked = row.pop("retraction", False)
        if row["value"] and is_marked:
            raise InvalidInput(
                "The row is marked as a retraction but has a value. Clear one.", "bad_retraction"
            )
        if row["value"] or not (row["entity"].strip() and row["relation"].strip()):
            return  # The store names a blank entity or relation.
        if not (is_marked or self._options.blank_retracts):
            raise InvalidInput(
                "The value is blank. Fill it in, or pass --blank-retracts if it means that nothing holds.",
                "blank_value",
            )
        row["names"] = False

    def _at_line(self, line: int, error: FileError) -> FileError:
        return FileError(f"{self._file}, line {line}: {error}", error.code)


def _text_at(field: str, place: int, cells: list[Any]) -> str:
    return text_of(field, cells[place])


def _readable(plan: _Plan, header: Header, cells: list[Any]) -> dict[str, str]:
    """What a refused record says of its entity, relation and value."""
    unusable = dict(header.unusable)
    return {
        field: _text_at(field, place, cells)
        for field, place in zip(REQUIRED, plan.required, strict=True)
        if place in plan.used and place not in unusable and not isinstance(cells[place], list | dict)
    }


def _texts(plan: _Plan, header: Header, cells: list[Any]) -> list[str]:
    if plan.fault:
        code, message = plan.fault
        raise InvalidInput(message, code)
    return [
        text_of(header.names[place], cell) if place in plan.used and type(cell) is not str else cell
        for place, cell in enumerate(cells)
    ]
