"""When a message was sent, as ISO text that keeps the offset with which it was written."""

import re
from decimal import Decimal
from typing import Any

from hitherto.errors import InvalidInput, shown
from hitherto.formats.date_spellings import Spellings, tidy
from hitherto.formats.dates import Dates
from hitherto.formats.options import DateOrder, ImportOptions
from hitherto.model.calendar import SECOND
from hitherto.model.instant import Instant, Precision, parse_instant, parse_with_offset

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
# Unix time in seconds, milliseconds, microseconds or nanoseconds: from 1973 on, the size tells which.
_UNIX_TIME = re.compile(r"([1-9]\d{8,18})(?:\.\d{1,20})?", re.ASCII)
_COMPACT_DATE = re.compile(r"(?:19|20)\d{6}(?:\d{6})?", re.ASCII)


class Stamps:
    """Reads the times of one file. `read` raises `Undecided` while a date could be in either order."""

    def __init__(self, date_order: DateOrder | None) -> None:
        options = ImportOptions(date_order=date_order)
        self.dates = Dates(options)
        self._spellings = Spellings(options.century_start, None, date_order)

    def read(self, given: Any) -> str | None:
        if type(given) not in (str, int, float):
            raise _unreadable(given)
        text = str(given).strip()
        if _ISO.fullmatch(text):
            parse_instant(text, "its time")
            return text
        if _NUMBER.fullmatch(text) and not _COMPACT_DATE.fullmatch(text):
            return _from_unix_time(text)
        instant = self.dates.read("seen", "its time", text)
        return None if instant is None else self._with_offset(instant, text)

    def _with_offset(self, instant: Instant, text: str) -> str:
        # Whichever way round the date is read, the offset is the same.
        zone = re.search(r"T.*([+-]\d\d:\d\d)$", next(iter(self._spellings.meanings(tidy(text)).values())))
        if zone is None or zone[1] == "+00:00":
            return str(instant)
        _, offset = parse_with_offset(f"2000-01-01T00:00{zone[1]}")
        return str(Instant(instant.micros + offset * SECOND, Precision.EXACT)).removesuffix("Z") + zone[1]


def _from_unix_time(text: str) -> str | None:
    if not text.strip("0."):
        # Programs write 0 for "none".
        return None
    digits = _UNIX_TIME.fullmatch(text)
    if digits is None:
        raise _unreadable(text)
    thousands = (len(digits[1]) - 9) // 3
    return str(Instant(round(Decimal(text) * SECOND / 1000**thousands)))


def _unreadable(given: Any) -> InvalidInput:
    return InvalidInput(
        f"Can't read its time ({shown(given)}). Write it as 2025-03-14T09:30:00+01:00 or as Unix time.",
        "bad_instant",
    )
