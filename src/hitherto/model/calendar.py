"""The proleptic Gregorian calendar on microseconds since 1970, for years that `datetime` can't hold.

Years are numbered as in ISO 8601: year 0 is 1 BCE.
"""

from datetime import date

SECOND = 1_000_000
DAY = 86_400 * SECOND

_EPOCH_ORDINAL = date(1970, 1, 1).toordinal()
# The calendar repeats every 400 years, so any year maps to one that `date` can hold.
_CYCLE_YEARS = 400
_CYCLE_DAYS = 146_097


def micros_of(year: int, month: int = 1, day: int = 1) -> int:
    """The start of a day. Raises ValueError if the calendar has no such day."""
    cycles, year_in_cycle = divmod(year - 1, _CYCLE_YEARS)
    ordinal = date(year_in_cycle + 1, month, day).toordinal() + cycles * _CYCLE_DAYS
    return (ordinal - _EPOCH_ORDINAL) * DAY


def date_of(micros: int) -> tuple[int, int, int]:
    """The year, month and day in which an instant lies."""
    cycles, day_in_cycle = divmod(micros // DAY + _EPOCH_ORDINAL - 1, _CYCLE_DAYS)
    day = date.fromordinal(day_in_cycle + 1)
    return day.year + cycles * _CYCLE_YEARS, day.month, day.day
