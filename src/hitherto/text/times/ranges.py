"""Rules for a whole phrase: one time, an open interval ("since 2021") or a range ("from May to July").

A range includes the last period that it names.
"""

import math
from dataclasses import replace

from hitherto.model.calendar import DAY, micros_of
from hitherto.text.times.cycles import Cyclic, Speaker, Time, derived, meant, placed, settled
from hitherto.text.times.grammar import Rules
from hitherto.text.times.names import day_of_month, month_named
from hitherto.text.times.periods import UNITS, Length, Period, end_of, joined, whole

rules = Rules()

_TO = "[up|through|-] to|until|till|til|through|thru|-|~"

rules.includes("end", "<point>")


@rules.reads("end", "now", "[the] present")
def _today(speaker: Speaker) -> Period:
    return whole("day", speaker.now)


@rules.reads("phrase", "time:<point>", "time:<range>")
@rules.reads("meant", "time:<point>")
def _meant(speaker: Speaker, time: Time) -> Period | None:
    return meant(time, speaker.now, speaker.prefer)


@rules.reads("meant", "around|circa|roughly <point>")
@rules.reads("phrase", "around|circa|roughly <point>", "around|circa|roughly point:<range>")
def _around(speaker: Speaker, point: Time) -> Period | None:
    period = _meant(speaker, point)
    return period and replace(period, approximate=True)


@rules.reads("phrase", "[ever] since [about|around] <point>")
def _since(speaker: Speaker, point: Time) -> Period | None:
    period = meant(point, speaker.now, "past")
    return period and replace(period, open="until")


@rules.reads("phrase", "from <meant> onward|onwards", "<meant> onward|onwards", "<meant> or|and later|after")
@rules.reads("phrase", "on|in or after <meant>", "no|not earlier than <meant>", "not before <meant>")
@rules.reads("phrase", "after or on|in <meant>", "<meant> and beyond")
def _onwards(_: Speaker, meant: Period) -> Period:
    return replace(meant, open="until")


@rules.reads("phrase", "after [the] start|beginning of <frame>")
def _after_the_start(speaker: Speaker, frame: Time) -> Period | None:
    period = _meant(speaker, frame)
    return period and replace(period, open="until")


@rules.reads("phrase", "after <meant>", "post [-] <meant>", "later than <meant>")
def _after(_: Speaker, meant: Period) -> Period:
    return replace(meant, start=meant.until, open="until")


@rules.reads("phrase", "before [the] end of <frame>")
def _before_the_end(speaker: Speaker, frame: Time) -> Period | None:
    period = _meant(speaker, frame)
    return period and replace(period, open="start")


@rules.reads("phrase", "before <meant>", "prior to <meant>", "pre [-] <meant>", "earlier|sooner than <meant>")
def _before(_: Speaker, meant: Period) -> Period:
    return replace(meant, until=meant.start, open="start")


@rules.reads("phrase", "[up] until|till|til|through|thru|by <meant>", "up to <meant>")
@rules.reads(
    "phrase", "<meant> or|and earlier|before", "on|in or before <meant>", "no|not later than <meant>"
)
@rules.reads("phrase", "before or on|in <meant>", "not after <meant>")
def _through(_: Speaker, meant: Period) -> Period:
    return replace(meant, until=end_of(meant), open="start")


@rules.reads(
    "range", f"[from|between] first:<point> {_TO} last:<end>", "between first:<end> and|&|- last:<end>"
)
@rules.reads("range", "since first:<point> until|till|til|through last:<end>")
@rules.reads("range", "starting|beginning [on|in|from] first:<point> [,] [and] ending [on|in] last:<point>")
@rules.reads("range", f"from first:<end> {_TO} last:<point>")
def _range(speaker: Speaker, first: Time, last: Time) -> Period | None:
    """The end that says more is settled first, and the other is its nearest occurrence that fits."""
    if (_reach(last), speaker.prefer == "future") > (_reach(first), False):
        end = settled(last, speaker.now, speaker.prefer)
        start = end and settled(first, end.until - 1, "past")
    else:
        start = settled(first, speaker.now, speaker.prefer)
        end = start and settled(last, start.start, "future")
    if start is None or end is None:
        return None
    # In "the first to the third week of May", "the first" is no day.
    bare_day = isinstance(first, Cyclic) and first.cycle == "month"
    return None if bare_day and end.until - end.start > DAY else joined(start, end)


@rules.reads("phrase", "after first:<meant> [,] and|but before last:<meant>")
def _strictly_between(_: Speaker, first: Period, last: Period) -> Period | None:
    finer = min(first, last, key=lambda period: period.precision)
    return replace(finer, start=first.until, until=last.start) if first.until < last.start else None


def _reach(time: Time) -> float:
    return UNITS[time.cycle].mean_micros if isinstance(time, Cyclic) else math.inf


@rules.reads(
    "range", "[from] first:NUMBER to|- last:NUMBER bc|bce", "between first:NUMBER and last:NUMBER bc|bce"
)
def _years_before_common_era(_: Speaker, first: int, last: int) -> Period | None:
    return joined(whole("year", micros_of(1 - first)), whole("year", micros_of(1 - last)))


@rules.reads("range", f"frame:<framed> [,] from first:<cyclic> {_TO} last:<cyclic>")
@rules.reads("range", "frame:<framed> [,] between first:<cyclic> and|to last:<cyclic>")
@rules.reads("range", f"frame:<framed> [,] from first:<date> {_TO} last:<date>")
def _range_in(speaker: Speaker, frame: Time, first: Cyclic, last: Cyclic) -> Period | None:
    start = placed(first, frame)
    return _range(speaker, start, last) if start else None


rules.reads("days", f"[from] [the] first:<day> {_TO} [the] last:<day>")(lambda _, first, last: (first, last))
rules.reads("days", "between [the] first:<day> and [the] last:<day>")(lambda _, first, last: (first, last))


@rules.reads("days", "[the] first:<day> and|& [the] last:<day>")
def _two_days_running(_: Speaker, first: int, last: int) -> tuple[int, int] | None:
    return (first, last) if last == first + 1 else None


@rules.reads("days", "[from|between] DASHED")
def _dashed_days(_: Speaker, dashed: str) -> tuple[int, ...]:
    return tuple(map(int, dashed.split("-")))


@rules.reads("range", "<days> [of|in] frame:<framed>")
def _days_in(speaker: Speaker, days: tuple[int, int], frame: Time) -> Time | None:
    first, last = (day_of_month(speaker, day) for day in days)
    month = meant(frame, speaker.now, speaker.prefer)
    if first is None or last is None or days[0] >= days[1] or month is None or month.unit != "month":
        return None

    def within(month: Period) -> Period | None:
        start, end = first.in_cycle(month.start), last.in_cycle(month.start)
        return joined(start, end) if start and end else None

    return derived(frame, within)


@rules.reads("range", "between MONTH first:<day> and [the] last:<day>")
@rules.reads("range", "between MONTH first:<day> and [the] last:<day> [,] year:<simple>")
def _between_days(
    speaker: Speaker, month: int, first: int, last: int, year: Time | None = None
) -> Time | None:
    return _month_and_days(speaker, month, (first, last), year)


@rules.reads("range", "[from] MONTH <days>", "[from] MONTH <days> [,|of|in] year:<simple>")
def _month_and_days(
    speaker: Speaker, month: int, days: tuple[int, int], year: Time | None = None
) -> Time | None:
    named = month_named(speaker, month)
    frame = placed(named, year) if year else named
    return frame and _days_in(speaker, days, frame)


@rules.reads("range", "[the] rest|remainder of <frame>")
def _rest_of(speaker: Speaker, frame: Time) -> Period | None:
    period = settled(frame, speaker.now, "future")
    begun = period and period.start <= speaker.now < period.until
    return joined(_today(speaker), period) if period and begun else None


@rules.reads("range", "<length> [,] starting|beginning|commencing [on|from|in] <point>")
@rules.reads(
    "range", "for <length> [,] from <point>", "the length:UNIT starting|beginning|commencing [on] <point>"
)
@rules.reads("range", "from|starting <point> [,] for <length>", "length:UNIT commencing [on] <point>")
def _lasting(_: Speaker, length: Length, point: Time) -> Time | None:
    def stretched(period: Period) -> Period:
        precision = min(period.precision, length.precision)
        return Period(period.start, length.added_to(period.start), precision, length.unit, length.vague)

    return derived(point, stretched) if length.mean_micros >= DAY else None


@rules.reads("range", "the <length> ending [on|in] <point>", "the length:UNIT ending [on|in] <point>")
def _ending(_: Speaker, length: Length, point: Time) -> Time | None:
    def stretched(period: Period) -> Period:
        precision = min(period.precision, length.precision)
        return Period(length.added_to(period.until, -1), period.until, precision, length.unit, length.vague)

    return derived(point, stretched) if length.mean_micros >= DAY else None
