"""Times that come round again ("March", "Tuesday", "the 5th"), and how one occurrence is chosen."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Literal, TypeAlias

from hitherto.model.calendar import DAY
from hitherto.text.times.periods import UNITS, Period, Unit, whole

Prefer: TypeAlias = Literal["past", "future"]

# 29 February can be eight years away.
_CYCLES_SEARCHED = 9


@dataclass(frozen=True, slots=True)
class Speaker:
    """When the words were said, in wall-clock time, and which way an unplaced "March" points."""

    now: int
    offset: int
    prefer: Prefer


@dataclass(frozen=True, slots=True)
class Cyclic:
    """`locate` takes the start of a week, month or year, and gives the occurrence in it, if any."""

    cycle: Unit
    locate: Callable[[int], Period | None]

    def before(self, moment: int) -> Iterator[Period]:
        """The occurrences that have begun by `moment`, latest first."""
        found = self._occurrences(moment, range(1, -_CYCLES_SEARCHED, -1))
        return (period for period in found if period.start <= moment)

    def after(self, moment: int) -> Iterator[Period]:
        """The occurrences that have not ended by `moment`, earliest first."""
        found = self._occurrences(moment, range(-1, _CYCLES_SEARCHED))
        return (period for period in found if period.until > moment)

    def in_cycle(self, moment: int, steps: int = 0) -> Period | None:
        """The occurrence in the cycle of `moment`, or in the one `steps` later."""
        return self.locate(whole(self.cycle, moment, steps).start)

    def _occurrences(self, moment: int, steps: range) -> Iterator[Period]:
        return filter(None, (self.in_cycle(moment, step) for step in steps))


Time: TypeAlias = Period | Cyclic


def settled(time: Time, moment: int, prefer: Prefer) -> Period | None:
    """The occurrence around `moment`, or else the nearest on the preferred side."""
    if isinstance(time, Period):
        return time
    return next(time.before(moment) if prefer == "past" else time.after(moment), None)


def meant(time: Time, now: int, prefer: Prefer) -> Period | None:
    """As `settled`, but on a Tuesday "on Tuesday" looks back a week, as the speaker did not say "today"."""
    if prefer == "past" and isinstance(time, Cyclic) and time.cycle == "week":
        today = whole("day", now)
        return next((period for period in time.before(now) if period != today), None)
    return settled(time, now, prefer)


def derived(time: Time, change: Callable[[Period], Period | None]) -> Time | None:
    """`change` applied to a period, or to whichever occurrence is chosen later."""
    if isinstance(time, Period):
        return change(time)

    def locate(cycle_start: int) -> Period | None:
        period = time.locate(cycle_start)
        return period and change(period)

    return Cyclic(time.cycle, locate)


def placed(inner: Cyclic, frame: Time) -> Time | None:
    """The occurrence that a frame picks out: "March" in "last year", "the 5th" in "June"."""

    def inside(period: Period) -> Period | None:
        if period.unit == inner.cycle:
            return inner.in_cycle(period.start)
        # Any other frame must hold just one: "last summer" has one July, but many Fridays.
        begun = list(islice(takewhile(lambda each: each.start < period.until, inner.after(period.start)), 2))
        fits = len(begun) == 1 and period.start <= begun[0].start and begun[0].until <= period.until
        return begun[0] if fits and not period.approximate and period.until - period.start > DAY else None

    if isinstance(frame, Cyclic) and UNITS[frame.cycle].mean_micros <= UNITS[inner.cycle].mean_micros:
        return None
    return derived(frame, inside)
