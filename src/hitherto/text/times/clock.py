"""Rules for a time of day on a named day. A time of day alone names no date, and is not read."""

from dataclasses import replace
from typing import NamedTuple

from hitherto.errors import InvalidInput
from hitherto.model.calendar import DAY, SECOND, micros_of
from hitherto.model.instant import Precision, parse_with_offset
from hitherto.text.times.cycles import Cyclic, Speaker, Time, derived, meant
from hitherto.text.times.grammar import Rules
from hitherto.text.times.periods import HOUR, MINUTE, Period, whole
from hitherto.text.times.words import DAY_PARTS

rules = Rules()

# The middle of the working day.
_WORKING_HOUR = 13


class _Clock(NamedTuple):
    since_midnight: int
    # False for "7" and "7:30", which may be morning or evening.
    certain: bool


@rules.reads("clock", "CLOCK [MERIDIEM]", "clock:DECIMAL MERIDIEM")
def _written(_: Speaker, clock: str, meridiem: int | None = None) -> _Clock | None:
    hour, minute, second = map(int, [*clock.replace(".", ":").split(":"), "0"][:3])
    if hour > 23 or minute > 59:
        return None
    if meridiem is not None and hour <= 12:
        hour = hour % 12 + meridiem
    certain = meridiem is not None or hour > 12 or clock.startswith("0") or clock.count(":") == 2
    return _Clock(hour * HOUR + minute * MINUTE + second * SECOND, certain)


@rules.reads("clock", "<number> MERIDIEM", "<number> o ' clock [MERIDIEM]")
@rules.reads("hour", "<number>")
def _on_the_hour(speaker: Speaker, number: int, meridiem: int | None = None) -> _Clock | None:
    return _written(speaker, f"{number}:00", meridiem) if 1 <= number <= 12 else None


@rules.reads("clock", "hour:SMALL minute:<below100> MERIDIEM")
def _spelled(speaker: Speaker, hour: int, minute: int, meridiem: int) -> _Clock | None:
    return _written(speaker, f"{hour}:{minute}", meridiem) if hour <= 12 and minute >= 10 else None


@rules.reads("clock", "noon|midday")
def _noon(_: Speaker) -> _Clock:
    return _Clock(12 * HOUR, True)


@rules.reads("clock", "[a] share:quarter|half way:past|to <hour>")
def _spoken(_: Speaker, share: str, way: str, hour: _Clock) -> _Clock:
    minutes = (30 if share == "half" else 15) * (1 if way == "past" else -1)
    return _Clock(hour.since_midnight + minutes * MINUTE, False)


def _in_part_of_day(clock: _Clock, daypart: int) -> _Clock:
    if clock.certain:
        return clock
    morning = clock.since_midnight % (12 * HOUR)
    readings = (morning, morning + 12 * HOUR, morning + DAY)
    return _Clock(min(readings, key=lambda reading: abs(reading - daypart * HOUR)), True)


@rules.reads("daytime", "<dated> [in] [the] DAYPART", "the DAYPART of <dated>", "this DAYPART")
def _part_of_day(speaker: Speaker, daypart: int, dated: Time | None = None) -> tuple[Time, int] | None:
    day = dated or whole("day", speaker.now)
    return (day, daypart) if _is_one_day(speaker, day) else None


@rules.reads("daytime", "tonight", "when:last night")
def _night(speaker: Speaker, when: str = "") -> tuple[Time, int]:
    return whole("day", speaker.now, -1 if when else 0), DAY_PARTS["night"]


@rules.reads("point", "<daytime>")
def _the_day_itself(_: Speaker, daytime: tuple[Time, int]) -> Time:
    return daytime[0]


@rules.reads("point", "<daytime> [,] [at|around] <clock>", "<daytime> at|around clock:<hour>")
@rules.reads("point", "<clock> [,|on] <daytime>")
def _at_in_part_of_day(speaker: Speaker, daytime: tuple[Time, int], clock: _Clock) -> Time | None:
    return _at(speaker, daytime[0], _in_part_of_day(clock, daytime[1]))


@rules.reads("point", "<dated> [,] [at|around|@] <clock>", "<clock> [,|on] <dated>")
@rules.reads("point", "<clock> in the DAYPART [,|on|of] <dated>", "<dated> [,] at <clock> in the DAYPART")
def _at(speaker: Speaker, dated: Time, clock: _Clock, daypart: int = _WORKING_HOUR) -> Time | None:
    """With nothing to say which half of the day it is, "3:00" is the one nearer to the working day."""
    since_midnight = _in_part_of_day(clock, daypart).since_midnight

    def on(day: Period) -> Period:
        start = day.start + since_midnight
        return replace(day, start=start, until=start + MINUTE, precision=Precision.EXACT, unit="minute")

    return derived(dated, on) if _is_one_day(speaker, dated) else None


@rules.reads("point", "<dated> [,] [at|around|@] <clock> ZONE", "<clock> ZONE [,|on] <dated>")
def _in_zone(speaker: Speaker, dated: Time, clock: _Clock, zone: int) -> Time | None:
    there = _in_part_of_day(clock, _WORKING_HOUR).since_midnight
    return _at(speaker, dated, _Clock(there - zone * HOUR + speaker.offset * SECOND, True))


@rules.reads("hours", "[from|between] <clock> to|until|till|and|- <clock>", "[from|between] DASHED MERIDIEM")
@rules.reads("hours", "[from|between] <hour> to|until|till|and|- <clock>")
def _hours(_: Speaker, **_ends: object) -> bool:
    return True


@rules.reads("point", "<hours> [,|on] <dated>", "<dated> [,] <hours>")
def _day_of_the_hours(speaker: Speaker, dated: Time, **_: bool) -> Time | None:
    """A span of hours stands for its day, as a part of the day does."""
    return dated if _is_one_day(speaker, dated) else None


@rules.reads("point", "[WEEKDAY] <monthday> <clock> YEAR")
def _logged(speaker: Speaker, monthday: Cyclic, clock: _Clock, year: int, **_: int) -> Time | None:
    day = monthday.in_cycle(micros_of(year))
    return _at(speaker, day, clock) if day else None


def _is_one_day(speaker: Speaker, time: Time) -> bool:
    day = meant(time, speaker.now, speaker.prefer)
    return day is not None and day.until - day.start == DAY and not day.approximate


@rules.reads("point", "STAMP")
def _timestamp(speaker: Speaker, stamp: str) -> Period | None:
    try:
        instant, _ = parse_with_offset(stamp)
    except InvalidInput:
        return None
    zoned = not stamp[len("2000-01-01T") :].replace(":", "").replace(".", "").isdigit()
    start = instant.micros + (speaker.offset * SECOND if zoned else 0)
    return Period(start, start + SECOND, Precision.EXACT, "second")
