"""Reads a file's date columns as a whole: what one cell leaves open, the other cells settle.

Invariants: evidence only narrows what a spelling can mean, so an instant that was given out stays right.
While a cell has several meanings, `read` raises `Undecided`, and the caller shows it the later cells first.
"""

from __future__ import annotations

import re
from functools import lru_cache

from hitherto.errors import FileError, InvalidInput, shown
from hitherto.formats.date_spellings import PLAIN, Spellings, tidy
from hitherto.formats.options import ImportOptions
from hitherto.model.instant import UNKNOWN, Instant, Precision, parse_instant, period_around

NOT_STATED = frozenset(
    {"", "-", "--", "?", "n/a", "na", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "(null)", "none", "nil"}
    | {"\\n", "unknown"}
)
_NO_DATE = re.compile(r"(?:####-##-##|xxxx-xx-xx|\?{4}(?:-\?\?-\?\?)?|0000-00-00(?: 00:00:00)?|\.\.\.?)")
_STILL_OPEN = frozenset({"present", "current", "ongoing", "now", "open", "to date", "incumbent", "infinity"})
_BARE_MIDNIGHT = re.compile(r"T00:00(?::00(?:[.,]0+)?)?(?:Z|[+-]00:?(?:00)?)?$")
_END_AT_MIDNIGHT = "The file has times of day, so an inclusive end at 00:00 does not include its day."
_LONGEST_DATE = 100
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_NUMBERS = {"excel": "spreadsheet serial numbers", "unix": "Unix time"}
_SPAN_FIELDS = ("at", "until", "through")
DATE_FIELDS = (*_SPAN_FIELDS, "seen", "known")


class Undecided(Exception):
    """What a date means depends on cells that have not been read yet."""


class Dates:
    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        self._spellings = Spellings(options.century_start, options.date_numbers, options.date_order)
        self._meanings = lru_cache(maxsize=16_384)(self._valid_meanings)
        self._orders: set[str] = {options.date_order} if options.date_order else set(_ORDERS)
        self._order_witness = ""
        self._has_times = False
        self._years: set[int] = set()
        self._doubted_serials: set[int] = set()
        self._notes: dict[str, None] = {}
        # Grows whenever something is learned that may settle an undecided date.
        self.learned = 0
        self.all_seen = False

    def read(self, field: str, column: str, cell: str) -> Instant | None:
        """The instant in a cell, or None. InvalidInput refuses the row, and FileError stops the import."""
        text = tidy(cell) if len(cell) <= _LONGEST_DATE else "too long"
        if text in NOT_STATED or _NO_DATE.fullmatch(text) or (field, text) == ("at", "-infinity"):
            return Instant(UNKNOWN) if field == "at" else None
        if field in ("until", "through") and text in _STILL_OPEN:
            return None
        try:
            meanings, is_bare_midnight = self._meanings(text)
            instant = self._choose(meanings, cell.strip())
        except (ValueError, OverflowError) as why:
            raise InvalidInput(f"Can't read {column} ({shown(cell)}). {why}", "bad_instant") from None
        if field in _SPAN_FIELDS and instant.precision == Precision.EXACT:
            return self._day_or_moment(field, instant, is_bare_midnight)
        return instant

    def finish(self) -> None:
        if len(self._doubted_serials) > len(self._years):
            raise FileError(
                f"most numbers in the date columns look like spreadsheet serial numbers, but "
                f"{min(self._years)} looks like a year. Pass --date-numbers excel or --date-numbers years.",
                "ambiguous_dates",
            )

    def notes(self) -> list[str]:
        """Each choice that was made in reading the dates."""
        notes = list(self._notes)
        if self._order_witness and len(self._orders) == 1:
            notes.append(f"Dates were read {_ORDERS[min(self._orders)]}, as {self._order_witness} shows.")
        if self._spellings.saw_two_digit_year:
            first = self._options.century_start
            notes.append(f"Two-digit years were read as {first} to {first + 99}; --century-start moves that.")
        return notes

    def _valid_meanings(self, text: str) -> tuple[dict[str, Instant], bool]:
        why = "Write it as 1952, 1952-03, 1952-03-14 or 1952-03-14T09:30:00+01:00."
        valid, is_bare_midnight = {}, False
        for key, iso in self._spellings.meanings(text).items():
            try:
                valid[key] = parse_instant(iso)
            except InvalidInput as error:
                why = error.message.partition("). ")[2]
            is_bare_midnight = bool(_BARE_MIDNIGHT.search(iso))
        if not valid:
            raise ValueError(why)
        return valid, is_bare_midnight

    def _choose(self, meanings: dict[str, Instant], cell: str) -> Instant:
        kind, instant = next(iter(meanings.items()))
        if kind in _ORDERS:
            return self._by_order(meanings, cell)
        if kind == "years":
            self.learned += not self._years
            self._years.add(instant.year)
        elif kind != PLAIN:
            if kind == "excel" and not self._options.date_numbers:
                self._check_serial(instant)
            self._notes[f"Numbers in date columns were read as {_NUMBERS[kind]}."] = None
        return instant

    def _check_serial(self, instant: Instant) -> None:
        """Among years, five digits are a slip of the hand; among serials, four digits are no year."""
        if self._years:
            self._doubted_serials.add(period_around(instant.micros, Precision.DAY).micros)
            raise ValueError("Other dates here are years. For serial numbers, pass --date-numbers excel.")
        if not self.all_seen:
            raise Undecided

    def _by_order(self, meanings: dict[str, Instant], cell: str) -> Instant:
        orders = self._orders & meanings.keys()
        if not orders and self._options.date_order:
            raise ValueError(f"It is no date when read {_ORDERS[self._options.date_order]}.")
        if not orders:
            raise FileError(
                f"{shown(cell)} and the earlier {self._order_witness} put day and month in different orders. "
                f"Fix one, or pass {_flags(self._orders | meanings.keys())} to refuse the rows that differ.",
                "ambiguous_dates",
            )
        if orders != self._orders:
            self._orders, self._order_witness = orders, shown(cell)
            self.learned += 1
        if len({meanings[order].micros for order in orders}) == 1:
            return meanings[min(orders)]
        if not self.all_seen:
            raise Undecided
        raise FileError(
            f"{shown(cell)} could be {' or '.join(str(meanings[order]) for order in sorted(orders))}, "
            f"and no other date in the file tells which. Pass {_flags(orders)}.",
            "ambiguous_dates",
        )

    def _day_or_moment(self, field: str, instant: Instant, is_bare_midnight: bool) -> Instant:
        """Programs write a date as its midnight. Read as a moment, an inclusive end would lose its day."""
        if not is_bare_midnight:
            self.learned += not self._has_times
            self._has_times = True
        if self._has_times:
            if field == "through" and is_bare_midnight:
                self._notes[_END_AT_MIDNIGHT] = None
            return instant
        if not self.all_seen:
            raise Undecided
        self._notes["Every time of day is 00:00, so the dates were read as whole days."] = None
        return Instant(instant.micros, Precision.DAY)


def _flags(orders: set[str]) -> str:
    return " or ".join(f"--date-order {order}" for order in sorted(orders))
