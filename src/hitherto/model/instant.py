"""The one type for a point in time, and how callers may spell it.

Invariants: an instant is a count of microseconds since 1970 in UTC, and it is the first microsecond of
the period that its precision names. Precision is for showing; it takes no part in comparisons.
"""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta
from enum import IntEnum
from functools import lru_cache, total_ordering
from numbers import Integral
from typing import Final, TypeAlias

from hitherto.errors import InvalidInput, shown
from hitherto.model.calendar import DAY, SECOND, date_of, micros_of


class Precision(IntEnum):
    """How exactly an instant was stated. The numbers are stored."""

    EXACT = 0
    DAY = 1
    MONTH = 2
    YEAR = 3


FIRST: Final = micros_of(-9999)
# The end of 9999: an interval may stop here, but nothing starts here.
END_OF_TIME: Final = micros_of(10000)
# What an empty tenant echoes as `as_known`.
BEFORE_ALL: Final = FIRST - 1
# The start of what has held since before every instant.
UNKNOWN: Final = FIRST - 2

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_DATETIME_FIRST = micros_of(1)


@total_ordering
class Instant:
    """A point in time with its stated precision. It compares with instants and aware datetimes."""

    __slots__ = ("_micros", "_precision")

    def __init__(self, micros: int, precision: Precision = Precision.EXACT) -> None:
        self._micros = micros
        self._precision = precision

    @staticmethod
    def parse(when: When) -> Instant:
        """Read a string, `datetime`, `date` or whole year. With no offset, a time is UTC."""
        return parse_instant(when)

    @property
    def micros(self) -> int:
        """Microseconds since 1970-01-01T00:00:00Z."""
        return self._micros

    @property
    def precision(self) -> Precision:
        return self._precision

    @property
    def unknown(self) -> bool:
        """Whether this is the start of something that has held since before every instant."""
        return self._micros == UNKNOWN

    @property
    def year(self) -> int:
        """The year in UTC, numbered as in ISO 8601: 0 is 1 BCE."""
        if self.unknown:
            raise InvalidInput("An unknown start has no year. Check `.unknown` first.", "unknown_instant")
        return date_of(self._micros)[0]

    def to_datetime(self) -> datetime:
        """This instant as an aware `datetime` in UTC."""
        if not _DATETIME_FIRST <= self._micros < END_OF_TIME:
            raise InvalidInput(
                f"{self} has no datetime, which covers the years 1 to 9999. Use str() or `.micros`.",
                "outside_datetime",
            )
        return _EPOCH + timedelta(microseconds=self._micros)

    def __str__(self) -> str:
        return _spelled(self._micros, self._precision)

    def __repr__(self) -> str:
        return f"Instant({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        micros = _comparable(other)
        return NotImplemented if micros is None else self._micros == micros

    def __lt__(self, other: Instant | datetime) -> bool:
        micros = _comparable(other)
        return NotImplemented if micros is None else self._micros < micros

    def __hash__(self) -> int:
        # Equal objects must hash alike, and an instant equals its datetime.
        has_datetime = _DATETIME_FIRST <= self._micros < END_OF_TIME
        return hash(self.to_datetime() if has_datetime else self._micros)


When: TypeAlias = Instant | str | datetime | date | int


# The rows of a reply or an export share most of their instants.
@lru_cache(maxsize=4096)
def _spelled(micros: int, precision: Precision) -> str:
    if micros == UNKNOWN:
        return "unknown"
    year, month, day = date_of(micros)
    text = f"{year:04}" if 0 <= year <= 9999 else f"{year:+05}"
    if precision == Precision.YEAR:
        return text
    if precision == Precision.MONTH:
        return f"{text}-{month:02}"
    text = f"{text}-{month:02}-{day:02}"
    if precision == Precision.DAY:
        return text
    seconds, fraction = divmod(micros % DAY, SECOND)
    text = f"{text}T{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{text}.{fraction:06}Z" if fraction else f"{text}Z"


def _comparable(other: object) -> int | None:
    if isinstance(other, Instant):
        return other.micros
    if isinstance(other, datetime) and other.utcoffset() is not None:
        return micros_of_datetime(other)
    return None


def micros_of_datetime(moment: datetime) -> int:
    if moment.utcoffset() is None:
        moment = moment.replace(tzinfo=UTC)
    return (moment - _EPOCH) // _MICROSECOND


def period_end(instant: Instant) -> int:
    """The first microsecond after the year, month, day or exact instant that `instant` names."""
    if instant.precision == Precision.EXACT:
        return instant.micros + 1
    if instant.precision == Precision.DAY:
        return instant.micros + DAY
    year, month, _ = date_of(instant.micros)
    if instant.precision == Precision.YEAR or month == 12:
        return micros_of(year + 1)
    return micros_of(year, month + 1)


def period_around(micros: int, precision: Precision) -> Instant:
    """The year, month, day or exact instant in which `micros` lies."""
    if precision == Precision.EXACT:
        return Instant(micros)
    year, month, day = date_of(micros)
    start = micros_of(
        year, 1 if precision == Precision.YEAR else month, day if precision == Precision.DAY else 1
    )
    return Instant(start, precision)


def parse_instant(when: object, field: str = "the time") -> Instant:
    """Read an instant as a caller gives it. `field` is its name in a refusal."""
    return parse_with_offset(when, field)[0]


def parse_with_offset(when: object, field: str = "the time") -> tuple[Instant, int]:
    """Read an instant, and the UTC offset in seconds with which it was given."""
    try:
        if isinstance(when, str):
            # Checked first, so that the cache never keeps a long text alive.
            if len(when) > _LONGEST_SPELLING:
                raise ValueError(_SPELLINGS)
            return _from_text(when)
        if isinstance(when, Instant):
            return when, 0
        if isinstance(when, datetime):
            offset = when.utcoffset() or timedelta()
            return _in_range(micros_of_datetime(when), Precision.EXACT), int(offset.total_seconds())
        if isinstance(when, date):
            return Instant(micros_of(when.year, when.month, when.day), Precision.DAY), 0
        if isinstance(when, Integral) and not isinstance(when, bool):
            return _from_year(int(when))
        raise ValueError("Give a string, datetime, date or whole year.")
    except ValueError as why:
        raise InvalidInput(f"Can't read {field} ({shown(when)}). {why}", "bad_instant") from None


_LONGEST_SPELLING = 64
_SPELLINGS = "Write it as 1952, 1952-03, 1952-03-14 or 1952-03-14T09:30:00+01:00."
_ISO = re.compile(
    r"""(?P<year>[+-]?\d{1,5})
    (?:-(?P<month>\d\d?)
      (?:-(?P<day>\d\d?)
        (?:[T\ ](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?
          \ ?(?:Z|UTC|(?P<sign>[+-])(?P<zone_hour>\d\d)(?::?(?P<zone_minute>\d\d))?)?
        )?
      )?
    )?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_BEFORE_COMMON_ERA = re.compile(r"([1-9]\d{0,3}) ?BCE?", re.IGNORECASE | re.ASCII)


@lru_cache(maxsize=16_384)
def _from_year(year: int) -> tuple[Instant, int]:
    return _in_range(micros_of(year), Precision.YEAR), 0


@lru_cache(maxsize=65_536)
def _from_text(text: str) -> tuple[Instant, int]:
    text = text.strip()
    parts = _ISO.fullmatch(text)
    if parts is None:
        if text.lower() == "unknown":
            return Instant(UNKNOWN), 0
        if era := _BEFORE_COMMON_ERA.fullmatch(text):
            return _from_year(1 - int(era[1]))
        raise ValueError(_SPELLINGS)
    year, month, day = parts.group("year", "month", "day")
    if month and len(year) < 3:
        # 03-04-05 is a date in any of three orders.
        raise ValueError("Put the year first, with four digits.")
    try:
        micros = micros_of(int(year), int(month or 1), int(day or 1))
    except ValueError:
        raise ValueError("The calendar has no such date.") from None
    if parts["hour"] is None:
        return _in_range(micros, Precision.DAY if day else Precision.MONTH if month else Precision.YEAR), 0
    since_midnight, offset = _time_of_day(parts)
    return _in_range(micros + since_midnight - offset * SECOND, Precision.EXACT), offset


def _time_of_day(parts: re.Match[str]) -> tuple[int, int]:
    hour, minute, second, zone_hour, zone_minute = (
        int(part or 0) for part in parts.group("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    fraction = int((parts["fraction"] or "")[:6].ljust(6, "0"))
    micros = (hour * 3600 + minute * 60 + second) * SECOND + fraction
    # 24:00 and a leap second are both written in the wild; each is the next instant that we can hold.
    if minute > 59 or second > 60 or micros > DAY or zone_hour > 23 or zone_minute > 59:
        raise ValueError("The clock has no such time.")
    offset = zone_hour * 3600 + zone_minute * 60
    return micros, -offset if parts["sign"] == "-" else offset


def _in_range(micros: int, precision: Precision) -> Instant:
    if not BEFORE_ALL <= micros <= END_OF_TIME:
        raise ValueError("Years run from -9999 to 9999.")
    return Instant(micros, precision)
