"""Rules for times counted from the moment of speaking: "yesterday", "last March", "four weeks ago"."""

from dataclasses import replace
from itertools import islice

from hitherto.model.calendar import DAY
from hitherto.model.instant import Precision
from hitherto.text.times.cycles import Cyclic, Speaker
from hitherto.text.times.grammar import Rules
from hitherto.text.times.names import season_named, weekday_named, weekend
from hitherto.text.times.periods import MINUTE, UNITS, Length, Period, Unit, days, joined, weekday_of, whole

rules = Rules()


@rules.reads("simple", "AWAY", "this morning|afternoon|evening", "earlier|later today|tonight")
def _days_away(speaker: Speaker, away: int = 0) -> Period:
    return whole("day", speaker.now, away)


@rules.reads("simple", "last night|nite|evening")
def _last_night(speaker: Speaker) -> Period:
    return whole("day", speaker.now, -1)


@rules.reads("simple", "[the] day|night before yesterday|last")
def _two_days_back(speaker: Speaker) -> Period:
    return whole("day", speaker.now, -2)


@rules.reads("simple", "[the] day after tomorrow")
def _two_days_on(speaker: Speaker) -> Period:
    return whole("day", speaker.now, 2)


@rules.reads("simple", "the other day|night")
def _the_other_day(speaker: Speaker) -> Period:
    return replace(days(speaker.now - 7 * DAY, speaker.now - 2 * DAY), approximate=True)


@rules.reads("simple", "STEP [calendar] CALENDAR", "the current CALENDAR")
def _calendar_unit(speaker: Speaker, calendar: Unit, step: int = 0) -> Period:
    return whole(calendar, speaker.now, step)


@rules.reads("simple", "[the] CALENDAR before [the] last", "[the] CALENDAR after [the] way:next")
def _unit_but_one(speaker: Speaker, calendar: Unit, way: str = "last") -> Period:
    return whole(calendar, speaker.now, 2 if way == "next" else -2)


def _counted_back(speaker: Speaker, cyclic: Cyclic, count: int) -> Period | None:
    """Of the occurrences that have ended, the latest is 1."""
    # Start near the one wanted, as a search covers only a few cycles.
    moment = UNITS[cyclic.cycle].added_to(speaker.now, 1 - count)
    return next((period for period in cyclic.before(moment) if period.until <= moment), None)


def _counted_on(speaker: Speaker, cyclic: Cyclic, count: int) -> Period | None:
    """Of the occurrences that have not begun, the earliest is 1."""
    moment = UNITS[cyclic.cycle].added_to(speaker.now, count - 1)
    return next((period for period in cyclic.after(moment) if period.start > moment), None)


@rules.reads("simple", "last|previous <cyclic>", "this|the past <cyclic>")
def _last(speaker: Speaker, cyclic: Cyclic) -> Period | None:
    return None if cyclic.cycle == "month" else _counted_back(speaker, cyclic, 1)


@rules.reads("simple", "[this|the] coming|upcoming <cyclic>")
def _coming(speaker: Speaker, cyclic: Cyclic) -> Period | None:
    return _counted_on(speaker, cyclic, 1)


@rules.reads("simple", "next <cyclic>")
def _next(speaker: Speaker, cyclic: Cyclic) -> Period | None:
    if cyclic.cycle == "week":
        return cyclic.in_cycle(speaker.now, 1)
    return None if cyclic.cycle == "month" else _counted_on(speaker, cyclic, 1)


@rules.reads("simple", "this <cyclic>")
def _this(speaker: Speaker, cyclic: Cyclic) -> Period | None:
    if speaker.prefer == "future":
        return next(cyclic.after(speaker.now), None)
    # Looking back on a Monday, "this weekend" is the one just gone, though a new week has begun.
    just_gone = speaker.now - UNITS[cyclic.cycle].mean_micros // 6
    recent = [period for period in islice(cyclic.before(speaker.now), 1) if period.until > just_gone]
    return recent[0] if recent else cyclic.in_cycle(speaker.now)


@rules.reads("simple", "[the] <cyclic> before [the] last")
def _before_last(speaker: Speaker, cyclic: Cyclic) -> Period | None:
    return _counted_back(speaker, cyclic, 2)


@rules.reads("simple", "[the] <cyclic> after [the] next")
def _after_next(speaker: Speaker, cyclic: Cyclic) -> Period | None:
    following = _next(speaker, cyclic)
    return following and cyclic.in_cycle(following.start, 1)


rules.reads("cyclics", "weekday:WEEKDAYS")(weekday_named)
rules.reads("cyclics", "season:SEASONS")(season_named)
rules.reads("cyclics", "weekends")(weekend)
rules.reads("cyclics", "nights")(lambda _: Cyclic("day", lambda day: whole("day", day)))
rules.includes("times", "<number>", "[a] FEW [of]")
rules.reads("simple", "count:<times> cyclic:<cyclics> ago|back")(_counted_back)
rules.reads("simple", "count:<times> cyclic:<cyclics> from now|today")(_counted_on)


def moved(moment: int, length: Length, direction: int) -> Period:
    """The day, or for a length in hours or less the minute, that lies `length` from `moment`."""
    there = length.added_to(moment, direction)
    if UNITS[length.unit].precision == Precision.EXACT:
        return Period(
            there, there + min(MINUTE, UNITS[length.unit].micros), Precision.EXACT, length.unit, True
        )
    return replace(days(there, there, length.unit), approximate=length.vague or length.unit != "day")


@rules.reads("simple", "<length> ago|back")
def _ago(speaker: Speaker, length: Length) -> Period:
    return moved(speaker.now, length, -1)


@rules.reads("simple", "<length> ago AWAY")
def _ago_to_the_day(speaker: Speaker, length: Length, away: int) -> Period:
    return whole("day", length.added_to(speaker.now, -1), away)


@rules.reads("simple", "<length> ago this CALENDAR")
def _ago_in_this(speaker: Speaker, length: Length, calendar: Unit) -> Period:
    return whole(calendar, length.added_to(speaker.now, -1))


@rules.reads("simple", "<length> from now", "in <length> ['|'s] time", "in <length>", "<length> hence")
def _from_now(speaker: Speaker, length: Length) -> Period:
    return moved(speaker.now, length, 1)


@rules.reads("simple", "in <number> business|working day|days", "<number> business|working day|days from now")
def _working_days_on(speaker: Speaker, number: int) -> Period:
    weekday = weekday_of(speaker.now)
    weeks, day = divmod(min(weekday, 4) + number, 5)
    return whole("day", speaker.now, 7 * weeks + day - weekday)


@rules.reads("simple", "this day|time STEP CALENDAR")
def _this_time(speaker: Speaker, calendar: Unit, step: int) -> Period:
    there = UNITS[calendar].added_to(speaker.now, step)
    return replace(days(there, there, "week" if UNITS[calendar].months else "day"), approximate=True)


@rules.reads(
    "simple", "this unit:week|month|quarter STEP year", "[the] same unit:day|week|month|quarter STEP year"
)
def _in_another_year(speaker: Speaker, unit: Unit, step: int) -> Period:
    return whole(unit, UNITS["year"].added_to(speaker.now, step))


def _stretch(first: int, last: int, length: Length) -> Period:
    if UNITS[length.unit].precision == Precision.EXACT:
        return Period(first, last + 1, Precision.EXACT, length.unit, length.vague)
    return replace(days(first, last, length.unit), approximate=length.vague)


@rules.reads("phrase", "[the|this|these] past|last|previous <length>", "[the|this] past length:UNIT")
@rules.reads("phrase", "the last length:UNIT", "less|fewer than length:<sum> ago")
@rules.reads("phrase", "no|not more than length:<sum> ago", "at most length:<sum> ago")
def _trailing(speaker: Speaker, length: Length) -> Period:
    return _stretch(length.added_to(speaker.now, -1), speaker.now, length)


@rules.reads("phrase", "[the] past|last count:<times> cyclic:<cyclics>")
def _last_few(speaker: Speaker, count: int, cyclic: Cyclic) -> Period | None:
    first, last = _counted_back(speaker, cyclic, count), _counted_back(speaker, cyclic, 1)
    return joined(first, last) if first and last else None


@rules.reads("phrase", "more than length:<sum> ago", "at least length:<sum> ago")
def _longer_ago(speaker: Speaker, length: Length) -> Period:
    return replace(_ago(speaker, length), approximate=False, open="start")


@rules.reads("phrase", "more than length:<sum> from now|today", "at least length:<sum> from now|today")
@rules.reads("phrase", "in more than length:<sum>")
def _further_ahead(speaker: Speaker, length: Length) -> Period:
    return replace(_from_now(speaker, length), approximate=False, open="until")


@rules.reads("phrase", "[the] next|coming|upcoming <length>", "the next length:UNIT")
def _leading(speaker: Speaker, length: Length) -> Period:
    first = speaker.now if UNITS[length.unit].precision == Precision.EXACT else speaker.now + DAY
    return _stretch(first, length.added_to(speaker.now), length)


@rules.reads("phrase", "within <length>", "within [the] next|coming|upcoming <length>")
@rules.reads("phrase", "less than length:<sum> from now|today", "within <length> from|of now|today")
@rules.reads("phrase", "in less than length:<sum>")
def _within(speaker: Speaker, length: Length) -> Period:
    return _stretch(speaker.now, length.added_to(speaker.now), length)


@rules.reads("phrase", "earlier this CALENDAR", "earlier in the|this CALENDAR", "so far this CALENDAR")
@rules.reads("phrase", "this CALENDAR so far", "[this] CALENDAR [-] to [-] date", "ytd")
def _so_far(speaker: Speaker, calendar: Unit = "year") -> Period:
    return days(whole(calendar, speaker.now).start, speaker.now)


@rules.reads("phrase", "later this CALENDAR", "later in the|this CALENDAR")
@rules.reads("phrase", "[the] rest|remainder [of] [the|this|my|our] [current] CALENDAR")
def _the_rest(speaker: Speaker, calendar: Unit) -> Period:
    return days(speaker.now, whole(calendar, speaker.now).until - 1)
