"""Periods and lengths on the speaker's calendar.

Invariant: every count of microseconds here is wall-clock time, so a day always starts at a multiple of DAY.
Weeks start on Monday.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from hitherto.model.calendar import DAY, SECOND, date_of, micros_of
from hitherto.model.instant import Precision

Unit: TypeAlias = Literal[
    "second", "minute", "hour", "day", "week", "month", "quarter", "year", "decade", "century"
]

MINUTE: Final = 60 * SECOND
HOUR: Final = 60 * MINUTE
WEEK: Final = 7 * DAY
SATURDAY: Final = 5
_MEAN_MONTH = 2_629_746 * SECOND


@dataclass(frozen=True, slots=True)
class Length:
    """Calendar months and microseconds, with the smallest unit in which they were stated."""

    months: int
    micros: int
    unit: Unit
    vague: bool = False

    @property
    def mean_micros(self) -> int:
        return self.months * _MEAN_MONTH + self.micros

    @property
    def precision(self) -> Precision:
        """How exactly a step of this length can place something."""
        if self.micros:
            return Precision.EXACT if self.micros % DAY else Precision.DAY
        return Precision.MONTH if self.months % 12 else Precision.YEAR

    def added_to(self, moment: int, times: int = 1) -> int:
        """A month before 31 March is the last day of February."""
        if self.months:
            year, month, day = date_of(moment)
            index = year * 12 + month - 1 + self.months * times
            moment = min(_month_start(index) + (day - 1) * DAY, _month_start(index + 1) - DAY) + moment % DAY
        return moment + self.micros * times


UNITS: Final[dict[Unit, Length]] = {
    length.unit: length
    for length in (
        Length(0, SECOND, "second"),
        Length(0, MINUTE, "minute"),
        Length(0, HOUR, "hour"),
        Length(0, DAY, "day"),
        Length(0, WEEK, "week"),
        Length(1, 0, "month"),
        Length(3, 0, "quarter"),
        Length(12, 0, "year"),
        Length(120, 0, "decade"),
        Length(1200, 0, "century"),
    )
}


@dataclass(frozen=True, slots=True)
class Period:
    """From `start` to just before `until`, or without bound on the side that is `open`."""

    start: int
    until: int
    precision: Precision
    unit: Unit
    approximate: bool = False
    open: Literal["start", "until"] | None = None


def _month_start(index: int) -> int:
    return micros_of(index // 12, index % 12 + 1)


def weekday_of(moment: int) -> int:
    """Monday is 0."""
    return (moment // DAY + 3) % 7


def whole(unit: Unit, moment: int, steps: int = 0) -> Period:
    """The day, week, month or other unit in which `moment` lies, or the one `steps` later."""
    length = UNITS[unit]
    if length.months:
        year, month, _ = date_of(moment)
        first = _month_start((year * 12 + month - 1) // length.months * length.months)
    elif unit == "week":
        first = moment - moment % DAY - weekday_of(moment) * DAY
    else:
        first = moment - moment % length.micros
    return Period(length.added_to(first, steps), length.added_to(first, steps + 1), length.precision, unit)


def days(first: int, last: int, unit: Unit = "day") -> Period:
    """The whole days from the one in which `first` lies through the one in which `last` lies."""
    return Period(first - first % DAY, last - last % DAY + DAY, Precision.DAY, unit)


def calendar_day(year: int, month: int, day: int) -> Period | None:
    """None if the calendar has no such day."""
    try:
        return whole("day", micros_of(year, month, day))
    except ValueError:
        return None


def months(year_start: int, first: int, count: int, unit: Unit) -> Period:
    """`count` months from the year's month number `first`."""
    step = UNITS["month"]
    start = step.added_to(year_start, first - 1)
    return Period(start, step.added_to(start, count), Precision.MONTH, unit)


def nth_weekday(period: Period, weekday: int, nth: int) -> Period | None:
    """The period's first, second or later such weekday. -1 is the last."""
    first = period.start + (weekday - weekday_of(period.start)) % 7 * DAY
    all_of_them = range(first, period.until, WEEK)
    if not 0 < abs(nth) <= len(all_of_them):
        return None
    return whole("day", all_of_them[nth - 1 if nth > 0 else nth])


def end_of(last: Period) -> int:
    """Where an interval stops that runs until `last`: after a day or a month, but at a time of day."""
    return last.start if last.precision == Precision.EXACT else last.until


def joined(first: Period, last: Period) -> Period | None:
    """From the start of one period through the end of another. None if they are out of order."""
    until = end_of(last)
    if until <= first.start:
        return None
    finer = min(first, last, key=lambda period: period.precision)
    return Period(first.start, until, finer.precision, finer.unit, first.approximate or last.approximate)
