"""Rules that narrow one time by another: "March 2019", "late last week", "the first Friday of July"."""

from hitherto.model.calendar import DAY
from hitherto.text.times.cycles import Cyclic, Speaker, Time, derived, meant, placed
from hitherto.text.times.grammar import Rules
from hitherto.text.times.names import day_of_month, weekday_named, weekend_nearest
from hitherto.text.times.periods import (
    SATURDAY,
    UNITS,
    WEEK,
    Length,
    Period,
    Unit,
    days,
    joined,
    nth_weekday,
    weekday_of,
    whole,
)

rules = Rules()

_THURSDAY = 3
# The first day and the day after the last of "early", "mid" and "late". They overlap, as speakers' uses do.
_PARTS_IN_DAYS = {"week": ((0, 3), (1, 5), (3, 7)), "month": ((0, 15), (9, 20), (15, 31))}

rules.includes("framed", "<simple>")
rules.includes("dated", "<framed>")
rules.includes("point", "<dated>", "<week>")
rules.includes("frame", "<framed>")
rules.includes("date", "<monthday>")
rules.reads("date", "[the] day:<ordinal>")(day_of_month)


@rules.reads("framed", "<cyclic> [,|of|in|-] frame:<simple>", "frame:<simple> [,|on|in|-|'s] <cyclic>")
@rules.reads("framed", "<cyclic> [,] [back] in frame:<simple>", "frame:<simple> , in <cyclic>")
def _placed(speaker: Speaker, cyclic: Cyclic, frame: Time) -> Time | None:
    time = placed(cyclic, frame)
    # A cyclic frame is tried only later, so see now that it can hold anything: a month has no Tuesday.
    return None if isinstance(time, Cyclic) and not next(time.before(speaker.now), None) else time


@rules.reads("framed", "<ordinal> [of] frame:<simple>")
def _day_in(speaker: Speaker, ordinal: int, frame: Time) -> Time | None:
    day = day_of_month(speaker, ordinal)
    return day and _placed(speaker, day, frame)


@rules.reads("dated", "WEEKDAY [,] date:<framed>", "date:<framed> ( WEEKDAY )", "date:<monthday> [,] WEEKDAY")
def _with_weekday(speaker: Speaker, weekday: int, date: Time) -> Time | None:
    if isinstance(date, Period):
        return date if date.until - date.start == DAY and not date.approximate else None
    near = [day for step in (0, -1, 1) if (day := date.in_cycle(speaker.now, step))]
    if date.cycle == "week" or any(day.until - day.start != DAY for day in near):
        return None
    # The weekday tells which year or month is meant.
    fitting = derived(date, lambda day: day if weekday_of(day.start) == weekday else None)
    further = fitting if date.cycle == "month" else date
    return next((day for day in near if weekday_of(day.start) == weekday), further)


@rules.reads("dated", "AWAY [,] <date>", "AWAY ( <date> )")
def _day_restated(speaker: Speaker, away: int, date: Cyclic) -> Period | None:
    day = whole("day", speaker.now, away)
    return day if date.in_cycle(day.start) == day else None


@rules.reads("dated", "STEP WEEKDAY [,] <date>", "STEP WEEKDAY ( <date> )")
def _weekday_restated(speaker: Speaker, step: int, weekday: int, date: Cyclic) -> Period | None:
    """In "next Friday, May 19" the date says which Friday, and the rest says which year."""
    expected = speaker.now + step * WEEK
    day = next(date.after(expected - 2 * WEEK), None)
    return day if day and weekday_of(day.start) == weekday and day.start < expected + 2 * WEEK else None


@rules.reads("point", "WEEKDAY [of|in] frame:<week>", "WEEKDAY of|in frame:<dated>")
def _weekday_in(speaker: Speaker, weekday: int, frame: Time) -> Time | None:
    return _placed(speaker, weekday_named(speaker, weekday), frame)


@rules.reads("dated", "WEEKDAY [,] <ordinal>")
def _weekday_and_day(speaker: Speaker, weekday: int, ordinal: int) -> Time | None:
    day = day_of_month(speaker, ordinal)
    return _with_weekday(speaker, weekday, day) if day and ordinal > 2 else None


@rules.reads("frame", "the CALENDAR")
def _current(speaker: Speaker, calendar: Unit) -> Period:
    return whole(calendar, speaker.now)


def _slice(period: Period, first: int, last: int, of: int) -> Period | None:
    """The period from share `first` to share `last` out of `of`, in whole years, months or days."""
    if period.approximate or period.until - period.start <= 2 * DAY:
        return None
    length = period.until - period.start
    step = next(UNITS[unit] for unit in ("year", "month", "day") if length > 2.5 * UNITS[unit].mean_micros)
    count = round(length / step.mean_micros)
    start, until = (step.added_to(period.start, round(count * share / of)) for share in (first, last))
    return Period(start, until, step.precision, step.unit)


@rules.reads("dated", "[the] [very] PART [-|of|in] <frame>", "[the] PART part of <frame>")
@rules.reads("dated", "halfway|midway through <frame>")
def _part(_: Speaker, frame: Time, part: int = 1) -> Time | None:
    return derived(frame, lambda period: _narrowed(period, part))


def _narrowed(period: Period, part: int) -> Period | None:
    if period.unit not in _PARTS_IN_DAYS or period.approximate:
        return _slice(period, part, part + 1, 3)
    first, after = _PARTS_IN_DAYS[period.unit][part]
    return days(period.start + first * DAY, min(period.start + after * DAY, period.until) - 1)


@rules.reads("dated", "way:earlier|later [in] frame:<framed>")
def _earlier_or_later(speaker: Speaker, way: str, frame: Time) -> Time | None:
    """Of the period in which the speaker is, these words mean "so far" and "from now on"."""
    period = meant(frame, speaker.now, speaker.prefer)
    if period and period.start <= speaker.now < period.until and not period.approximate:
        return days(period.start, speaker.now) if way == "earlier" else days(speaker.now, period.until - 1)
    return _part(speaker, frame, 0 if way == "earlier" else 2)


@rules.reads("dated", "first:PART [-] to|or [-] last:PART [-] <frame>")
def _two_parts(_: Speaker, first: int, last: int, frame: Time) -> Time | None:
    def spanned(period: Period) -> Period | None:
        start, end = _narrowed(period, first), _narrowed(period, last)
        return joined(start, end) if start and end else None

    return derived(frame, spanned)


@rules.reads("dated", "HALF [of] <frame>", "frame:<simple> [-] HALF")
def _numbered_half(speaker: Speaker, half: int, frame: Time) -> Time | None:
    return _half(speaker, frame, half) if isinstance(frame, Period) and frame.unit == "year" else None


@rules.reads("dated", "[the] <nth> half [of] <frame>", "[the] latter half of <frame>")
def _half(_: Speaker, frame: Time, nth: int = 2) -> Time | None:
    first = 0 if nth == 1 else 1
    return derived(frame, lambda period: _slice(period, first, first + 1, 2)) if nth <= 2 else None


@rules.reads("dated", "[the] <nth> WEEKDAY of|in <frame>", "[the] nth:<ordinal> WEEKDAY frame:<simple>")
def _nth_weekday(_: Speaker, nth: int, weekday: int, frame: Time) -> Time | None:
    return derived(frame, lambda period: nth_weekday(period, weekday, nth))


@rules.reads("dated", "[the] <nth> weekend of|in <frame>")
def _nth_weekend(_: Speaker, nth: int, frame: Time) -> Time | None:
    def weekend(period: Period) -> Period | None:
        saturday = nth_weekday(period, SATURDAY, nth)
        return saturday and days(saturday.start, saturday.until)

    return derived(frame, weekend)


@rules.reads("dated", "[the] <nth> unit:day|week|month|quarter|year|decade of|in <frame>")
@rules.reads("dated", "the nth:<ordinal> unit:day|week|month|quarter <frame>")
def _nth_unit(_: Speaker, nth: int, unit: Unit, frame: Time) -> Time | None:
    def counted(period: Period) -> Period | None:
        if unit == "week":
            # As in ISO 8601, a week belongs where its Thursday lies.
            thursday = nth_weekday(period, _THURSDAY, nth)
            return thursday and whole("week", thursday.start)
        found = whole(unit, period.start, nth - 1) if nth > 0 else whole(unit, period.until - 1)
        return found if period.start <= found.start and found.until <= period.until else None

    return derived(frame, counted)


@rules.reads("dated", "[the] end:first|last|final <length> of|in <frame>")
def _first_or_last_stretch(_: Speaker, end: str, length: Length, frame: Time) -> Time | None:
    def stretch(period: Period) -> Period | None:
        if period.approximate or length.mean_micros >= period.until - period.start:
            return None
        precision = min(period.precision, length.precision)
        if end == "first":
            return Period(period.start, length.added_to(period.start), precision, length.unit)
        return Period(length.added_to(period.until, -1), period.until, precision, length.unit)

    return derived(frame, stretch)


@rules.reads("point", "[the] weekend of <dated>", "dated:<monthday> weekend")
def _weekend_of(_: Speaker, dated: Time) -> Time | None:
    return derived(dated, lambda day: weekend_nearest(day) if day.unit == "day" else None)


@rules.reads("week", "[the] week of <dated>")
def _week_of(_: Speaker, dated: Time) -> Time | None:
    return derived(dated, lambda day: whole("week", day.start) if day.unit == "day" else None)
