"""What workbooks, Parquet files and data frames share: cells that have a type, as the text of a record."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, time
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

from hitherto.formats.records import Header, Record

# From here on, a float no longer has every whole number.
_EXACT_FLOATS = 2**53


class Unusable(NamedTuple):
    """A cell that refuses its row if its column is used. `why` goes on from the column's name."""

    text: str
    why: str


def cell_text(value: object, digits: int = 15) -> str | Unusable:
    """A float is given to `digits` significant digits, as a spreadsheet shows it."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return _float_text(value, digits)
        case int() | UUID():
            return str(value)
        case Decimal():
            return "" if value.is_nan() else format(value, "f")
        case date() | time():
            return value.isoformat()
        case bytes():
            try:
                return value.decode()
            except UnicodeError:
                return Unusable(value.hex(), "holds bytes that are not text.")
    return Unusable(str(value), f"holds a {type(value).__name__}. Give each value a row, as text.")


def _float_text(number: float, digits: int) -> str | Unusable:
    if number != number:  # NaN is how data frames write an empty cell.
        return ""
    if not number.is_integer():
        return f"{number:.{digits}g}"
    if abs(number) < _EXACT_FLOATS:
        return str(int(number))
    return Unusable(repr(number), "is a number so long that its last digits are lost. Keep it as text.")


def record(line: int, header: Header, cells: Sequence[str | Unusable]) -> Record:
    if Unusable not in map(type, cells):
        return line, header, list(cells)
    unusable = tuple((place, cell.why) for place, cell in enumerate(cells) if isinstance(cell, Unusable))
    texts = [cell.text if isinstance(cell, Unusable) else cell for cell in cells]
    return line, header._replace(unusable=unusable), texts
