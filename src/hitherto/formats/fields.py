"""A cell's text as the value of one field. None means that the cell says nothing."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from functools import partial

from hitherto.errors import InvalidInput, shown
from hitherto.formats.date_spellings import tidy
from hitherto.formats.dates import DATE_FIELDS, NOT_STATED, Dates

_CACHED_CELLS = 2**16
_LONGEST_CACHED = 64
_TRUE = frozenset({"true", "t", "yes", "y", "1", "1.0", "x", "wahr", "vrai", "verdadero", "vero", "ja"})
_FALSE = frozenset({"false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso", "nein"})


class CellReader(dict[str, object]):
    """Maps a cell to its value. A dict, so that a cell seen before costs no call."""

    def __init__(self, field: str, column: str, dates: Dates) -> None:
        super().__init__()
        self._read: Callable[[str], object]
        if field in DATE_FIELDS:
            self._read = partial(_date, dates, field, column)
        elif field == "confidence":
            self._read = partial(_confidence, column)
        elif field in ("names", "planned", "retraction"):
            self._read = partial(_truth, column)
        else:
            self._read = lambda cell: cell.strip() or None

    def __missing__(self, cell: str) -> object:
        value = self._read(cell)
        if len(self) >= _CACHED_CELLS:
            self.clear()
        if len(cell) <= _LONGEST_CACHED:
            self[cell] = value
        return value


def text_of(column: str, value: object) -> str:
    """A JSON value as the text that a table would hold."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise InvalidInput(
            f"{shown(column)} holds a list or an object. Give each value a row.", "nested_value"
        )
    if value is None or value != value:  # NaN is how data frames write an empty cell.
        return ""
    return str(value).lower()


def _date(dates: Dates, field: str, column: str, cell: str) -> str | None:
    # As text, which the store can look up in its own cache.
    instant = dates.read(field, column, cell)
    return None if instant is None else str(instant)


def _truth(column: str, cell: str) -> bool | None:
    text = tidy(cell)
    if text in NOT_STATED:
        return None
    if text not in _TRUE and text not in _FALSE:
        raise InvalidInput(f"Can't read {column} ({shown(cell)}). Write true or false.", "bad_boolean")
    return text in _TRUE


def _confidence(column: str, cell: str) -> float | None:
    text = tidy(cell).replace(",", ".")
    if text in NOT_STATED:
        return None
    try:
        # Decimal, so that 57% is the very float that 0.57 is.
        number = Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 <= number <= 1:
            return float(number)
    except ArithmeticError:
        pass
    raise InvalidInput(
        f"Can't read {column} ({shown(cell)}). Write a number from 0 to 1, or a percentage such as 80%.",
        "bad_confidence",
    )
