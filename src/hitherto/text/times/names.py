"""Rules for what the calendar has a name or a number for: months, weekdays, dates, seasons, decades."""

import re

from hitherto.model.calendar import DAY, date_of, micros_of
from hitherto.model.instant import Precision
from hitherto.text.times.cycles import Cyclic, Speaker, Time, derived
from hitherto.text.times.grammar import Rules
from hitherto.text.times.numbers import full_year
from hitherto.text.times.periods import WEEK, Period, calendar_day, days, joined, months, whole

rules = Rules()

# <cyclic> needs a frame or the speaker's preference to place it. <simple> may be either placed or cyclic.
rules.includes("cyclic", "<holiday>", "<monthday>")
rules.includes("simple", "<cyclic>")


@rules.reads("cyclic", "MONTH", "[the] month of MONTH")
def month_named(_: Speaker, month: int) -> Cyclic:
    return Cyclic("year", lambda year: months(year, month, 1, "month"))


@rules.reads("cyclic", "WEEKDAY")
def weekday_named(_: Speaker, weekday: int) -> Cyclic:
    return Cyclic("week", lambda week: whole("day", week, weekday))


@rules.reads("cyclic", "[the] weekend")
def weekend(_: Speaker) -> Cyclic:
    return Cyclic("week", lambda week: days(week + 5 * DAY, week + 6 * DAY))


@rules.reads("cyclic", "[the] SEASON")
def season_named(_: Speaker, season: int) -> Cyclic:
    return Cyclic("year", lambda year: months(year, season, 3, "quarter"))


@rules.reads("cyclic", "QUARTER", "[the] quarter:ORDINAL quarter")
def _quarter(_: Speaker, quarter: int) -> Cyclic | None:
    return (
        Cyclic("year", lambda year: months(year, 3 * quarter - 2, 3, "quarter")) if 0 < quarter < 5 else None
    )


@rules.reads("cyclic", "week NUMBER")
def _week_number(_: Speaker, number: int) -> Cyclic | None:
    # Week 1 is the one with 4 January in it.
    return Cyclic("year", lambda year: whole("week", year + 3 * DAY, number - 1)) if 0 < number < 54 else None


@rules.reads("cyclic", "the day:<ordinal>")
def day_of_month(_: Speaker, day: int) -> Cyclic | None:
    return Cyclic("month", lambda month: calendar_day(*date_of(month)[:2], day)) if 0 < day < 32 else None


@rules.reads(
    "monthday",
    "MONTH [the|-|/] day:<ordinal>",
    "MONTH [the|-|/] day:NUMBER",
    "[the] day:<ordinal> [day] [of] MONTH",
    "[the] day:NUMBER [of|-|/|.] MONTH",
)
def month_and_day(_: Speaker, month: int, day: int) -> Cyclic | None:
    if calendar_day(2000, month, day) is None:
        return None
    return Cyclic("year", lambda year: calendar_day(date_of(year)[0], month, day))


@rules.reads("monthday", "MONTH [the] day:<below100>")
def _month_and_spelled_day(speaker: Speaker, month: int, day: int) -> Cyclic | None:
    # A small number here more often starts something else: "in May two friends came".
    return month_and_day(speaker, month, day) if day > 10 else None


@rules.reads("monthday", "PAIR")
def _slashed(speaker: Speaker, pair: str) -> Cyclic | None:
    first, second = map(int, pair.split("/"))
    return month_and_day(speaker, first, second) or month_and_day(speaker, second, first)


@rules.reads("simple", "DATE")
def _numeric_date(speaker: Speaker, date: str) -> Period | None:
    first, second, third = parts = re.split(r"[-/.]", date)
    if len(first) == 4:
        return calendar_day(*map(int, parts))
    year = int(third) if len(third) == 4 else full_year(speaker, int(third))
    month, day = (int(second), int(first)) if "." in date else (int(first), int(second))
    return calendar_day(year, month, day) or calendar_day(year, day, month)


@rules.reads(
    "simple",
    "day:NUMBER -|/ MONTH -|/ year:NUMBER",
    "MONTH -|/ day:NUMBER -|/ year:YEAR",
    "year:YEAR -|/ MONTH -|/ day:NUMBER",
)
def _separated_date(speaker: Speaker, year: int, month: int, day: int) -> Period | None:
    return calendar_day(year if year > 99 else full_year(speaker, year), month, day)


@rules.reads("simple", "YEARMONTH")
def _year_and_month(_: Speaker, yearmonth: str) -> Period | None:
    month, year = sorted(map(int, re.split(r"[-/]", yearmonth)))
    return whole("month", micros_of(year, month)) if 1 <= month <= 12 else None


@rules.reads("simple", "<year>")
def _year(_: Speaker, year: int) -> Period:
    return whole("year", micros_of(year))


@rules.reads("phrase", "[from|between] YEARS")
def _years(speaker: Speaker, years: str) -> Period | None:
    first, last = years.split("-")
    # 2010-11 is a month.
    if int(last) <= 12:
        return None
    return joined(_year(speaker, int(first)), _year(speaker, int(first[: 4 - len(last)] + last)))


@rules.reads("simple", "[the] DECADE")
def _decade(_: Speaker, decade: int) -> Time:
    if decade < 100:
        return Cyclic("century", lambda century: whole("decade", century, decade // 10))
    # "The 1800s" is a century, but "the 2000s" a decade.
    return whole("century" if decade % 100 == 0 and decade < 2000 else "decade", micros_of(decade))


@rules.reads("simple", "[the] century:SMALL DECADE")
def _spoken_decade(_: Speaker, century: int, decade: int) -> Period | None:
    return whole("decade", micros_of(century * 100 + decade)) if century > 10 and decade < 100 else None


@rules.reads("simple", "[the] <ordinal> [-] century [era:bc|bce|ad|ce]")
def _century(_: Speaker, ordinal: int, era: str = "ce") -> Period:
    first = 1 - 100 * ordinal if era.startswith("b") else 100 * (ordinal - 1)
    return Period(micros_of(first), micros_of(first + 100), Precision.YEAR, "century")


def weekend_nearest(day: Period) -> Period:
    """With the days between, as a holiday makes a long weekend."""
    saturday = whole("week", day.start - 2 * DAY).start + WEEK - 2 * DAY
    return days(min(day.start, saturday), max(day.start, saturday + DAY))


@rules.reads("cyclic", "<holiday> weekend", "[the] weekend of holiday:<monthday>")
def _long_weekend(_: Speaker, holiday: Cyclic) -> Time | None:
    return derived(holiday, weekend_nearest)
