"""One sheet of an XLSX workbook as rows of text, each cell as a person sees it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache
from typing import IO, Any, NamedTuple, TypeAlias

from hitherto import limits
from hitherto.formats.grid import Unusable, cell_text

Cells: TypeAlias = list[str | Unusable]

_BLOCK_BYTES = 2**20
_OVERLAP_BYTES = 2**14
# A spreadsheet keeps 15 digits of a number.
_LOSES_DIGITS = 10**15
_MIDNIGHT = time()
_MERGE = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})["']""")
_FORMULA = re.compile(
    rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"([^<>]*)><(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</(?:\w+:)?f>)'
    rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v>(0?)</(?:\w+:)?v>)?</"
)
_LITERAL = r'"[^"]*"|\\.'
_NO_DATE_CODE = re.compile(rf"{_LITERAL}|\[[^\[\]]*\]")
_DIGIT_MASK = re.compile(rf"(?:0|{_LITERAL}|[-/() ])+")
_NOT_CALCULATED = Unusable(
    "=(formula)", "is a formula that was never calculated. Open the workbook in a spreadsheet, and save it."
)


class Merge(NamedTuple):
    """Rows are counted from 1, as a sheet shows them, and columns from 0."""

    top: int
    bottom: int
    left: int
    right: int


class Sheet:
    """`xml` is searched for merges and uncalculated formulas, which openpyxl does not stream."""

    def __init__(self, sheet: Any, xml: IO[bytes], *, is_calculated: bool) -> None:
        self._sheet = sheet
        self.merges: dict[int, set[Merge]] = {}
        self._not_calculated: dict[int, set[int]] = {}
        tail = b""
        while block := xml.read(_BLOCK_BYTES):
            text = tail + block
            tail = text[-_OVERLAP_BYTES:]
            for left, top, right, bottom in _MERGE.findall(text):
                merge = Merge(int(top), int(bottom), _place(left), _place(right))
                self.merges.setdefault(merge.top, set()).add(merge)
            for cell in _FORMULA.finditer(text) if b"f>" in text else ():
                # Programs that do not calculate leave a formula's value out, or write 0.
                if not is_calculated if cell[4] else b't="str"' not in cell[3]:
                    self._not_calculated.setdefault(int(cell[2]), set()).add(_place(cell[1]))

    def rows(self) -> Iterator[tuple[int, Cells]]:
        """Each row with its number. A cell that is merged downwards stands in each of its rows."""
        # Many programs write a wrong size, which would cut the sheet short.
        self._sheet.reset_dimensions()
        spanning: list[tuple[Merge, str | Unusable]] = []
        for number, row in enumerate(self._sheet.iter_rows(), 1):
            if number > limits.SHEET_ROWS:
                raise ValueError(f"a sheet has more than {limits.SHEET_ROWS:,} rows")
            cells = [
                value if type(value := cell.value) is str and cell.data_type != "e" else _text(cell)
                for cell in row
            ]
            for place in self._not_calculated.get(number, ()):
                _put(cells, place, _NOT_CALCULATED)
            spanning = [(merge, cell) for merge, cell in spanning if merge.bottom >= number]
            for merge, cell in spanning:
                _put(cells, merge.left, cell)
            spanning += ((m, cells[m.left]) for m in self.merges.get(number, ()) if m.left < len(cells))
            yield number, cells


def _put(cells: Cells, place: int, cell: str | Unusable) -> None:
    cells += [""] * (place + 1 - len(cells))
    cells[place] = cell


def _place(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1


def _text(cell: Any) -> str | Unusable:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return Unusable(value, f"holds the error {value}. Fix the cell.")
    if isinstance(value, datetime):
        return _date_text(value, cell.number_format)
    if type(value) in (int, float) and value % 1 == 0:
        if abs(value) >= _LOSES_DIGITS:
            return Unusable(
                f"{value:.0f}", "is a number so long that its last digits are lost. Keep it as text."
            )
        if value >= 0 and (mask := _digit_mask(cell.number_format)):
            return _masked(str(int(value)), mask)
    return cell_text(value)


def _date_text(moment: datetime, form: str) -> str:
    codes = _date_codes(form)
    if moment.time() != _MIDNIGHT:
        # A time of day that is not shown is no part of what the sheet says.
        return moment.isoformat() if "h" in codes or "s" in codes else moment.date().isoformat()
    day = moment.date().isoformat()
    # Typed as "March 2015", a month is kept as its first day.
    if moment.day > 1 or "d" in codes or "y" not in codes:
        return day
    return day[:7] if "m" in codes else day[:4] if moment.month == 1 else day


@lru_cache(maxsize=256)
def _date_codes(form: str) -> str:
    return _NO_DATE_CODE.sub("", form).lower()


@lru_cache(maxsize=256)
def _digit_mask(form: str) -> list[str] | None:
    """The pieces of a format such as 00000000 or "SC"000000, which is how an id keeps its leading zeros."""
    form = form.partition(";")[0]
    pieces = re.findall(rf"{_LITERAL}|.", form)
    return pieces if _DIGIT_MASK.fullmatch(form) and pieces.count("0") > 1 else None


def _masked(digits: str, mask: list[str]) -> str:
    digits = digits.zfill(mask.count("0"))
    extra = len(digits) - mask.count("0") + 1
    fill = iter([digits[:extra], *digits[extra:]])
    return "".join(
        next(fill) if piece == "0" else piece[1:] if piece[0] == "\\" else piece.strip('"') for piece in mask
    )
