"""Rules for holidays whose dates follow a fixed rule. Where countries differ, the date is the US one."""

from collections.abc import Callable
from functools import partial
from typing import Final

from hitherto.model.calendar import DAY, date_of, micros_of
from hitherto.text.times.cycles import Cyclic, Speaker
from hitherto.text.times.grammar import Rules
from hitherto.text.times.periods import Period, calendar_day, nth_weekday, whole
from hitherto.text.times.words import listed

rules = Rules()

_MONDAY, _THURSDAY, _SUNDAY = 0, 3, 6


def _fixed(month: int, day: int, year: int) -> Period | None:
    return calendar_day(year, month, day)


def _floating(nth: int, weekday: int, month: int, year: int, days_later: int = 0) -> Period | None:
    day = nth_weekday(whole("month", micros_of(year, month)), weekday, nth)
    return day and whole("day", day.start, days_later)


def _from_easter(days_later: int, year: int) -> Period:
    """Western Easter, by the Gregorian computus."""
    golden, century = year % 19, year // 100
    epact = (century - century // 4 - (8 * century + 13) // 25 + 19 * golden + 15) % 30
    full_moon = epact - (epact == 29 or (epact == 28 and golden > 10))
    weekday = (year + year // 4 + full_moon + 2 - century + century // 4) % 7
    return whole("day", micros_of(year, 3, 28) + (full_moon - weekday + days_later) * DAY)


_HOLIDAYS: dict[str, Callable[[int], Period | None]] = {
    "new year 's [day]": partial(_fixed, 1, 1),
    "new years [day]": partial(_fixed, 1, 1),
    "mlk day": partial(_floating, 3, _MONDAY, 1),
    "martin luther king [jr] [.] day": partial(_floating, 3, _MONDAY, 1),
    "valentine 's [day]": partial(_fixed, 2, 14),
    "valentines [day]": partial(_fixed, 2, 14),
    "president|presidents ['|'s] day": partial(_floating, 3, _MONDAY, 2),
    "st|saint [.] patrick|patricks ['s] day": partial(_fixed, 3, 17),
    "ash wednesday": partial(_from_easter, -46),
    "palm sunday": partial(_from_easter, -7),
    "good friday": partial(_from_easter, -2),
    "easter [sunday|day]": partial(_from_easter, 0),
    "easter monday": partial(_from_easter, 1),
    "april fool|fools ['|'s] [day]": partial(_fixed, 4, 1),
    "earth day": partial(_fixed, 4, 22),
    "may day": partial(_fixed, 5, 1),
    "mother|mothers ['|'s] day": partial(_floating, 2, _SUNDAY, 5),
    "memorial day": partial(_floating, -1, _MONDAY, 5),
    "father|fathers ['|'s] day": partial(_floating, 3, _SUNDAY, 6),
    "juneteenth": partial(_fixed, 6, 19),
    "canada day": partial(_fixed, 7, 1),
    "independence day": partial(_fixed, 7, 4),
    "bastille day": partial(_fixed, 7, 14),
    "labor|labour day": partial(_floating, 1, _MONDAY, 9),
    "halloween": partial(_fixed, 10, 31),
    "veteran|veterans|remembrance ['|'s] day": partial(_fixed, 11, 11),
    "thanksgiving [day]": partial(_floating, 4, _THURSDAY, 11),
    "black friday": partial(_floating, 4, _THURSDAY, 11, days_later=1),
    "cyber monday": partial(_floating, 4, _THURSDAY, 11, days_later=4),
    "christmas|xmas eve": partial(_fixed, 12, 24),
    "christmas|xmas [day]": partial(_fixed, 12, 25),
    "boxing day": partial(_fixed, 12, 26),
    "new year|years ['s] eve": partial(_fixed, 12, 31),
    "nye": partial(_fixed, 12, 31),
}
# The holidays whose names hold no other word of time.
HOLIDAY_WORDS: Final = listed(
    "valentine valentines easter juneteenth halloween thanksgiving christmas xmas nye"
)


def _yearly(in_year: Callable[[int], Period | None], _: Speaker) -> Cyclic:
    return Cyclic("year", lambda start: in_year(date_of(start)[0]))


for _pattern, _in_year in _HOLIDAYS.items():
    rules.reads("holiday", _pattern)(partial(_yearly, _in_year))
