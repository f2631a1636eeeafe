"""How long terms lasted, in words that are no more exact than their dates."""

from collections.abc import Sequence
from math import inf

from hitherto.model.calendar import SECOND, date_of
from hitherto.model.instant import Instant, Precision
from hitherto.questions.reads import Dated
from hitherto.questions.spans import Span

_DAY = 86_400 * SECOND
_MONTH_DAYS = 30.436875


def total(terms: Sequence[Span[Dated]], now: Instant | None) -> tuple[str | None, str | None]:
    """The length of the terms, which are in order of start, and a note on what it rests on."""
    present = inf if now is None else now.micros
    if terms[0].start == -inf or (now is None and any(term.end == inf for term in terms)):
        return None, "A term lacks a start or an end, so its length is not known."
    if not (terms := [term for term in terms if term.start <= present]):
        return None, "It has not begun."
    bounds = [bound for term in terms for bound in (term.row.at, term.row.through) if bound is not None]
    precisions = {bound.precision for bound in bounds}
    stretches: list[list[int]] = []
    for term in terms:
        # From 1990 through 1995 is five years, give or take one: the bounds lie somewhere in their years.
        last = term.row.through
        rough = last is not None and last.precision in (Precision.YEAR, Precision.MONTH)
        end = int(min(max(last.micros, term.start) if last and rough else term.end, present))
        if stretches and term.start <= stretches[-1][1]:
            stretches[-1][1] = max(stretches[-1][1], end)
        else:
            stretches.append([int(term.start), end])
    notes = ["It has no end yet, so this is the time up to now."] * any(t.end > present for t in terms)
    if len(stretches) > 1:
        notes.append(f"This is the sum of {len(stretches)} terms.")
    if Precision.YEAR in precisions:
        years = sum(date_of(end)[0] - date_of(start)[0] for start, end in stretches)
        notes.append("A date is known only to the year.")
        return _counted(years, "year") or "less than a year", " ".join(notes)
    return _in_words(stretches, by_month=Precision.MONTH in precisions), " ".join(notes) or None


def _in_words(stretches: list[list[int]], *, by_month: bool) -> str:
    days = sum(end - start for start, end in stretches) // _DAY
    if days < 60 and not by_month:
        return _counted(days, "day") or "less than a day"
    years, months = divmod(round(days / _MONTH_DAYS), 12)
    return " ".join(filter(None, [_counted(years, "year"), _counted(months, "month")])) or "less than a month"


def _counted(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'s' * (number != 1)}" if number else ""
