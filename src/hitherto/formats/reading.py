"""Tells a file's format, and reads it as rows for the store."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from hitherto.errors import FileError
from hitherto.formats import memory_graph
from hitherto.formats.columns import ColumnFinder
from hitherto.formats.frames import read_frame, read_parquet
from hitherto.formats.json_records import WRAPPERS, read_items
from hitherto.formats.json_stream import LINES_SUFFIXES, Malformed, is_json, read_json
from hitherto.formats.notes import NO_BREAK_SPACES, Notes
from hitherto.formats.options import ImportOptions
from hitherto.formats.records import REFUSAL, Header, Record
from hitherto.formats.rows import Row, RowReader
from hitherto.formats.source import Packed, Source
from hitherto.formats.table import read_table
from hitherto.formats.templates import TemplateFinder, templates_of
from hitherto.formats.wide_rows import WideRowReader
from hitherto.formats.workbook import read_workbook

_EXPORT_KEYS = {"kind", "id", "known"}


class Frame(NamedTuple):
    """A pandas, Polars or Arrow table."""

    table: object
    name: str = "frame"


class FileRows:
    """One file's `rows`, or its `dump` if it is an export. With no usable header, it fails at once."""

    def __init__(self, source: Source | Packed | Frame, options: ImportOptions) -> None:
        self._source = source
        self.name = source.name
        self._notes = Notes()
        self.say = self._notes.say
        self._dump_record: Record | None = None
        self.dump: Iterator[dict[str, Any]] | None = None
        finder: ColumnFinder
        if templates := templates_of(options):
            finder = TemplateFinder(options, templates)
            self._reader: RowReader = WideRowReader(source.name, options, finder, self._notes)
        else:
            finder = ColumnFinder(options)
            self._reader = RowReader(source.name, options, finder, self._notes)
        self.rows: Iterator[Row] = self._reader.rows(self._records(finder, options))

    @property
    def record(self) -> Record:
        """The file's own form of the row that was yielded last."""
        record = self._dump_record or self._reader.record
        assert record is not None
        return record

    def notes(self) -> list[str]:
        """What was chosen or passed over, once the rows are read."""
        if not isinstance(self._source, Source):
            return self._notes.sentences()
        if page := self._source.guessed_encoding:
            self.say(f"The file is not UTF-8, and was read as {page}; --encoding names another.")
        if self._source.has_no_break_space:
            self.say(NO_BREAK_SPACES)
        return self._notes.sentences()

    def _records(self, finder: ColumnFinder, options: ImportOptions) -> Iterator[Record]:
        source = self._source
        if isinstance(source, Frame):
            return read_frame(source.name, source.table, finder)
        if isinstance(source, Packed):
            if source.is_workbook:
                return read_workbook(source, finder, options.sheets, self._notes)
            return read_parquet(source, finder)
        # The export of an empty store is an empty file; an empty table is an export that failed.
        if not source.head.strip() and source.suffix not in LINES_SUFFIXES:
            raise FileError(f"{source.name} is empty. Check the program that wrote it.", "empty_file")
        if options.separator or not is_json(source):
            return read_table(source, finder, options.separator, self._notes)
        items = read_json(source, within=WRAPPERS)
        first = list(islice(items, 1))
        if first and isinstance(first[0][1], dict) and first[0][1].keys() >= _EXPORT_KEYS:
            self.dump = self._dumped(chain(first, items))
            return iter(())
        if first and memory_graph.is_memory_graph(first[0][1]):
            self.say(memory_graph.NOTE)
            return read_items(source.name, memory_graph.as_facts(chain(first, items)), finder)
        return read_items(source.name, chain(first, items), finder)

    def _dumped(self, items: Iterator[tuple[int, Any]]) -> Iterator[dict[str, Any]]:
        for line, item in items:
            if not (isinstance(item, dict) and item.keys() >= _EXPORT_KEYS):
                why = item.why if isinstance(item, Malformed) else "it lacks kind, id or known"
                raise FileError(
                    f"{self._source.name}, line {line}: the export is damaged ({why}). Export it again.",
                    "bad_export",
                )
            item.pop(REFUSAL, None)
            self._dump_record = line, Header(tuple(item), typed=True), list(item.values())
            yield item
