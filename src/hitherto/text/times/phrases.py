"""What a search for time in words gives back."""

from dataclasses import dataclass

from hitherto.model.calendar import SECOND
from hitherto.model.instant import Instant, Precision, period_around
from hitherto.text.times.periods import UNITS, Length, Unit


@dataclass(frozen=True, slots=True)
class TimePhrase:
    """Words that name the interval from `start`, included, to `until`, excluded. None is an open side.

    At day, month and year precision the two are dates on the speaker's calendar, whatever the offset.
    At exact precision they are real instants. `utc_bounds` gives real instants for both.
    `unit` is what the speaker counted in: "week" for "four weeks ago".
    """

    text: str
    span: tuple[int, int]
    start: Instant | None
    until: Instant | None
    precision: Precision
    approximate: bool
    unit: Unit
    offset: int

    def utc_bounds(self, slack: float = 0) -> tuple[Instant | None, Instant | None]:
        """When the interval began and ended in UTC. If approximate, each side gains `slack` of its `unit`."""
        ahead = 0 if self.precision == Precision.EXACT else self.offset * SECOND
        margin = round(slack * UNITS[self.unit].mean_micros) if self.approximate else 0
        return (
            None if self.start is None else Instant(self.start.micros - ahead - margin),
            None if self.until is None else Instant(self.until.micros - ahead + margin),
        )


@dataclass(frozen=True, slots=True)
class DurationPhrase:
    """Words that name a length of time: `months` calendar months and `micros` microseconds more.

    `unit` is the smallest that the speaker counted in.
    """

    text: str
    span: tuple[int, int]
    months: int
    micros: int
    approximate: bool
    unit: Unit

    def before(self, instant: Instant) -> Instant:
        """The year, month, day or instant, as `unit` warrants, that lies this long before `instant`."""
        return self._moved(instant, -1)

    def after(self, instant: Instant) -> Instant:
        """The year, month, day or instant, as `unit` warrants, that lies this long after `instant`."""
        return self._moved(instant, 1)

    def _moved(self, instant: Instant, times: int) -> Instant:
        moved = Length(self.months, self.micros, self.unit).added_to(instant.micros, times)
        return period_around(moved, max(instant.precision, UNITS[self.unit].precision))
