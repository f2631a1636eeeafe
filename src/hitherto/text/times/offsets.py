"""Rules that count from another time: "two days before Christmas", "within a week of 3 May"."""

from dataclasses import replace

from hitherto.model.calendar import DAY
from hitherto.model.instant import Precision
from hitherto.text.times.cycles import Speaker, Time, derived, meant
from hitherto.text.times.grammar import Rules
from hitherto.text.times.names import weekday_named
from hitherto.text.times.periods import SATURDAY, UNITS, Length, Period, days, joined
from hitherto.text.times.relative import moved

rules = Rules()

rules.reads("way", "before", "prior to", "ahead of", "earlier than")(lambda _: "before")
rules.reads("way", "after", "later than")(lambda _: "after")


@rules.reads("point", "<length> <way> <dated>")
def _offset(_: Speaker, length: Length, way: str, dated: Time) -> Time | None:
    direction = -1 if way == "before" else 1

    def shifted(period: Period) -> Period | None:
        if period.until - period.start == DAY:
            return moved(period.start, length, direction)
        if length.precision >= period.precision:
            start, until = (length.added_to(side, direction) for side in (period.start, period.until))
            return replace(period, start=start, until=until)
        edge = period.start if way == "before" else period.until - DAY
        return replace(moved(edge, length, direction), approximate=True)

    return None if UNITS[length.unit].precision == Precision.EXACT else derived(dated, shifted)


@rules.reads("point", "[in] <length> from <dated>")
def _from_the_coming(speaker: Speaker, length: Length, dated: Time) -> Time | None:
    coming = meant(dated, speaker.now, "future")
    return _offset(speaker, length, "after", coming) if coming else None


@rules.reads("point", "the length:UNIT <way> <dated>", "the <length> <way> <dated>")
def _stretch_beside(_: Speaker, length: Length, way: str, dated: Time) -> Time | None:
    def beside(period: Period) -> Period:
        precision = min(period.precision, length.precision)
        if way == "before":
            return Period(length.added_to(period.start, -1), period.start, precision, length.unit)
        return Period(period.until, length.added_to(period.until), precision, length.unit)

    return None if length.precision == Precision.EXACT else derived(dated, beside)


@rules.reads("point", "[the] WEEKDAY <way> <dated>")
def _weekday_beside(speaker: Speaker, weekday: int, way: str, dated: Time) -> Time | None:
    each = weekday_named(speaker, weekday)
    if way == "before":
        return derived(dated, lambda period: next(each.before(period.start - 1)))
    return derived(dated, lambda period: next(each.after(period.until)))


@rules.reads("point", "the weekend <way> <dated>")
def _weekend_beside(speaker: Speaker, way: str, dated: Time) -> Time | None:
    day = _weekday_beside(speaker, SATURDAY + (way == "before"), way, dated)
    back = DAY if way == "before" else 0
    return day and derived(day, lambda found: days(found.start - back, found.until - back))


@rules.reads("point", "the eve of <dated>", "the night before <dated>")
def _eve(speaker: Speaker, dated: Time) -> Time | None:
    return _stretch_beside(speaker, Length(0, DAY, "day"), "before", dated)


@rules.reads("phrase", "more than length:<sum> <way> <dated>", "at least length:<sum> <way> <dated>")
def _further_than(speaker: Speaker, length: Length, way: str, dated: Time) -> Period | None:
    time = _offset(speaker, length, way, dated)
    edge = meant(time, speaker.now, speaker.prefer) if time else None
    return edge and replace(edge, approximate=False, open="start" if way == "before" else "until")


@rules.reads("phrase", "less|fewer than length:<sum> <way> <dated>", "within <length> <way> <dated>")
@rules.reads("phrase", "within <length> of <dated>")
def _nearer_than(speaker: Speaker, length: Length, dated: Time, way: str = "either") -> Period | None:
    day = meant(dated, speaker.now, speaker.prefer)
    if day is None or day.until - day.start != DAY or length.precision == Precision.EXACT:
        return None
    first = day if way == "after" else moved(day.start, length, -1)
    last = day if way == "before" else moved(day.start, length, 1)
    period = joined(first, last)
    return period and replace(period, approximate=length.vague)
