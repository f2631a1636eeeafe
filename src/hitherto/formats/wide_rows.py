"""Wide records as rows: each template makes a row, a refusal, or nothing if its value is blank."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Generator, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from hitherto.errors import FileError, InvalidInput, shown
from hitherto.formats.columns import key_of, listed
from hitherto.formats.dates import DATE_FIELDS, Undecided
from hitherto.formats.fields import CellReader, text_of
from hitherto.formats.notes import Notes
from hitherto.formats.options import ImportOptions
from hitherto.formats.records import Header, Record
from hitherto.formats.rows import REMARK, Fill, Row, RowReader
from hitherto.formats.templates import Slot, Template, TemplateFinder, Text
from hitherto.model.assertion import Unreadable

_LABELS_KEPT = 50_000
_RELATIONS_KEPT = 1000
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_ROUNDED_ID = re.compile(r"\d[.,]?\d*E\+\d\d")
# What programs write for an empty cell. As an id, it would make one entity of all who have none.
_NO_ID = frozenset({"NULL", "null", "\\N", "#N/A", "N/A", "n/a", "nan", "NaN", "<NA>", "-"})


class _Bound(NamedTuple):
    """A template under one header."""

    template: Template
    keys: tuple[Fill, Fill, Fill]
    extras: tuple[tuple[str, Fill, CellReader], ...]


class WideRowReader(RowReader):
    def __init__(self, file: str, options: ImportOptions, finder: TemplateFinder, notes: Notes) -> None:
        super().__init__(file, options, finder, notes)
        self._templates = finder
        self._bound = lru_cache(maxsize=1024)(self._bind)
        self._labelled: set[tuple[str, str]] = set()
        self._relations: dict[str, None] = {}
        self._blank: Counter[Text] = Counter()

    def rows(self, records: Iterator[Record]) -> Iterator[Row]:
        yield from super().rows(records)
        for value, count in self._blank.items():
            self._notes.say(f"Rows with a blank {_named(value)}, which gave no fact from it: {count:,}.")
        spellings: dict[str, list[str]] = {}
        for relation in self._relations:
            spellings.setdefault(key_of(relation), []).append(relation)
        for alike in spellings.values():
            if len(alike) > 1:
                self._notes.say(f"These look alike, but are different relations: {listed(alike)}.")

    def _rows_until_undecided(self, records: Iterator[Record]) -> Generator[Row, None, Record | None]:
        current = None
        for record in records:
            line, header, cells = self.record = record
            if header is not current:
                current, bound, file = header, self._bound(header), self._origin + header.part
            if header.fault:
                yield Unreadable(InvalidInput(header.fault[1], header.fault[0]), (file, line))
            elif header.typed or not self._is_remark(line, cells):
                try:
                    # All of a record's rows or none, since it is read again once its dates are decided.
                    rows = [self._row(each, cells, (file, line)) for each in bound]
                except Undecided:
                    return record
                except FileError as error:
                    raise self._at_line(line, error) from None
                for each, row in zip(bound, rows, strict=True):
                    if row is None:
                        self._blank[each.template.value] += 1
                    elif not (each.template.is_label and self._is_repeat(row)):
                        yield row
        return None

    def _row(self, bound: _Bound, cells: list[Any], origin: tuple[str, int]) -> Row | None:
        template, (fill_entity, fill_relation, fill_value), extras = bound
        try:
            entity, relation, value = fill_entity(cells), fill_relation(cells), fill_value(cells)
            if not value and (not relation or isinstance(template.relation[0], str)):
                return None
            if not (entity and relation and value):
                blank = template.value if not value else template.relation if entity else template.entity
                raise InvalidInput(f"{_named(blank)} is blank. Fill it in.", "blank_field")
            if len(self._relations) < _RELATIONS_KEPT:
                self._relations[relation] = None
            if not (ids := entity + value * template.names).isascii() and _FULL_WIDTH.search(ids):
                self._notes.say("Some ids have full-width letters or digits, which differ from plain ones.")
            row = {
                "entity": entity, "relation": relation, "value": value, "names": template.names,
                "origin": origin,
            }  # fmt: skip
            for field, fill, reader in extras:
                if (found := reader[fill(cells)]) is not None:
                    row[field] = found
        except InvalidInput as error:
            return Unreadable(error, origin, _readable(bound, cells))
        return row

    def _is_repeat(self, label: Row) -> bool:
        """A company's name stands in the row of each of its officers."""
        if isinstance(label, Unreadable):
            return False
        if (key := (label["entity"], label["value"])) in self._labelled:
            return True
        if len(self._labelled) >= _LABELS_KEPT:
            self._labelled.clear()
        self._labelled.add(key)
        return False

    def _is_remark(self, line: int, cells: list[str]) -> bool:
        """Whether a record is empty, or a remark or total with no other word beside it."""
        first = cells[0].strip() or next(filter(None, map(str.strip, cells)), "")
        if not first:
            return True
        if not REMARK.match(first):
            return False
        others = "".join(cells).strip().removeprefix(first)
        if others and (first[0] in "#*" or any(map(str.isalpha, others))):
            return False
        self._notes.skip(line, first)
        return True

    def _date_cells(self, record: Record) -> Iterator[tuple[Fill, CellReader]]:
        for bound in self._bound(record[1]):
            yield from ((fill, reader) for field, fill, reader in bound.extras if field in DATE_FIELDS)

    def _bind(self, header: Header) -> list[_Bound]:
        if header.fault:
            return []
        places = self._templates.places(header.names)
        self._notes.leave_unused(
            tuple(name for place, name in enumerate(header.names) if place not in places.values())
        )
        found = []
        for template in self._templates.templates:
            extras = []
            for field, text in template.extras.items():
                column = _named(text).strip("'")
                field = self._read_as(field, column)
                fill = _filler(text, header, places, is_date=field in DATE_FIELDS)
                extras.append((field, fill, self._reader(field, column, self._dates)))
            if "at" not in template.extras and not template.is_label:
                self._say_undated()
            keys = (
                _filler(template.entity, header, places, is_id=True),
                _filler(template.relation, header, places),
                _filler(template.value, header, places, is_id=template.names),
            )
            found.append(_Bound(template, keys, tuple(extras)))
        return found

    def _read_as(self, field: str, column: str) -> str:
        """The field that a column fills, where --ends has the last word on an end."""
        if field not in ("until", "through"):
            return field
        field = {"inclusive": "through", "exclusive": "until", None: field}[self._options.ends]
        self._say_end(field, column)
        return field


def _readable(bound: _Bound, cells: list[Any]) -> dict[str, str]:
    fields = {}
    for field, fill in zip(("entity", "relation", "value"), bound.keys, strict=True):
        try:
            fields[field] = fill(cells)
        except InvalidInput:
            continue  # Left out, it stands for any.
    return fields


def _named(text: Text) -> str:
    return " and ".join(
        shown(piece.column if isinstance(piece, Slot) else piece) for piece in _slots(text) or text
    )


def _slots(text: Text) -> list[Slot]:
    return [piece for piece in text if isinstance(piece, Slot)]


def _filler(
    text: Text, header: Header, places: dict[str, int], *, is_id: bool = False, is_date: bool = False
) -> Fill:
    if not _slots(text):
        constant = "".join(map(str, text))
        return lambda _: constant
    fills = {slot: _cell(slot, header, places, is_id, is_date) for slot in _slots(text)}
    if len(text) == 1:
        return fills[_slots(text)[0]]

    def joined(cells: list[Any]) -> str:
        filled = {slot: fill(cells) for slot, fill in fills.items()}
        # Half of an id is another thing's id, but a name may lack its middle part.
        if not any(filled.values()):
            return ""
        if is_id and (blank := [slot for slot in filled if not filled[slot]]):
            raise InvalidInput(f"{shown(blank[0].column)} is blank, and is part of an id.", "blank_field")
        whole = "".join(filled[piece] if isinstance(piece, Slot) else piece for piece in text)
        return whole if all(filled.values()) else " ".join(whole.split())

    return joined


def _cell(slot: Slot, header: Header, places: dict[str, int], is_id: bool, is_date: bool) -> Fill:
    column, width = slot
    if column not in places:
        # Each object of JSON brings its own keys, and may leave out those that are empty.
        return lambda _: ""
    place, typed = places[column], header.typed
    # A date's own reader refuses what it can't read, and takes #N/A for none.
    why = None if is_date else dict(header.unusable).get(place)

    def fill(cells: list[Any]) -> str:
        text: str = (text_of(column, cells[place]) if typed else cells[place]).strip()
        if why:
            raise InvalidInput(f"{shown(column)} {why}", "bad_cell")
        if '"' in text and (formula := _TEXT_FORMULA.fullmatch(text)):
            text = formula[1]
        if is_id and text in _NO_ID:
            return ""
        if is_id and "E+" in text and _ROUNDED_ID.fullmatch(text):
            raise InvalidInput(
                f"{shown(column)} is {text}, an id that a spreadsheet has rounded. Export it as text.",
                "rounded_id",
            )
        return text.zfill(width) if width and text.isdigit() else text

    return fill
