"""The dates in a question, on both clocks."""

import re
from dataclasses import dataclass
from typing import Literal

from hitherto.errors import InvalidInput
from hitherto.model.instant import Instant, Precision, parse_instant, period_around, period_end
from hitherto.plans import Period
from hitherto.text.times import TimePhrase, find_times

Placing = Literal["during", "before", "after", "since", "until"]


@dataclass(frozen=True, slots=True)
class Moment:
    start: int
    end: int
    period: Period
    placing: Placing = "during"
    approximate: bool = False
    # The unknown name that it was taken from, such as "Expo 2010".
    name: str = ""


_YEAR = re.compile(r"(?<![\w-])(?:\d{4}-\d\d(?:-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?)?|\d{3,4})(?![\w-])")
_SEASON = re.compile(r"(?<![\w/-])(\d{4})/(\d\d|\d{4})(?![\w/-])")
_EDGE = re.compile(r"^(?:at )?(?:the )?(?:end|(start|beginning)) of\b", re.IGNORECASE)
_PLACING: dict[str, Placing] = {
    "before": "before", "prior": "before", "after": "after", "since": "since", "from": "since",
    "until": "until", "till": "until", "by": "until", "through": "until", "up": "until",
}  # fmt: skip
# "The last year that she was mayor" is no date, but "in the last year" is.
_ORDINAL = re.compile(
    r"(?<!\bin )(?<!\bduring )(?<!\bover )(?<!\bwithin )"
    r"\b(?:the|his|her|their|my|'s) (?:last|past) (?:year|month|day)\b",
    re.I,
)
_KNOWING = re.compile(
    r"\b(?:(?:according to |based on |from |given |going by )?what (?:did |had )?(?:we|you|i|the \w+) "
    r"(?:know|knew|known|think|thought|believed?|say|said|show|showed)|what was known"
    r"|(?:as far as |as )(?:we|you|i) knew(?: it)?|as (?:it was )?(?:known|recorded)"
    r"|(?:did|do) (?:we|you|i) (?:think|believe|know)|according to (?:our|the|my) records)\b",
    re.IGNORECASE,
)
_LEAD = re.compile(r"[\s,]*(?:back )?(?:on|in|at|by|as of|as at)?\s*(?:the (?:end of )?)?", re.IGNORECASE)


def moments_of(question: str, now: Instant) -> list[Moment]:
    """Every stretch that may be a date. They may overlap, and one may turn out to be part of a name."""
    text = _ORDINAL.sub(lambda found: "_" * len(found[0]), question)
    phrases = find_times(text, now=now, prefer="future" if re.search(r"\bwill\b", text, re.I) else "past")
    moments = [moment for phrase in phrases if (moment := _moment(phrase))]
    for found in _SEASON.finditer(text):
        if (year := int(found[1])) in range(1, 9999) and str(year + 1).endswith(found[2]):
            moments.append(Moment(*found.span(), Period(year, year + 1), approximate=True))
    for found in _YEAR.finditer(text):
        if not any(each.start <= found.start() < each.end for each in moments):
            try:
                moments.append(
                    Moment(*found.span(), Period(int(found[0]) if found[0].isdigit() else found[0]))
                )
            except InvalidInput:
                continue
    return moments


def _moment(phrase: TimePhrase) -> Moment | None:
    start, until, precision = phrase.start, phrase.until, phrase.precision
    last = None if until is None else period_around(until.micros - 1, precision)
    if start is not None and last is not None:
        if edge := _EDGE.search(phrase.text):
            day = period_end(last) - 1 if edge[1] is None else start.micros
            return Moment(*phrase.span, Period(period_around(day, Precision.DAY)))
        instant = precision == Precision.EXACT and last.micros - start.micros < 60_000_000
        # "The 1900s" may be a decade or a century.
        rough = phrase.approximate or "00s" in phrase.text
        return Moment(*phrase.span, Period(start, start if instant else last), approximate=rough)
    placing = _PLACING.get(phrase.text.split()[0].lower(), "since" if until is None else "until")
    # An open side is given by its bound, and "before 1990" and "after 1990" both want 1990 itself.
    if placing == "before" and until is not None:
        named = period_around(until.micros, precision)
    elif placing == "after" and start is not None:
        named = period_around(start.micros - 1, precision)
    elif (named := start or last) is None:  # type: ignore[assignment]
        return None
    return Moment(*phrase.span, Period(named), placing, phrase.approximate)


def knowledge_time(question: str, now: Instant) -> tuple[str, Instant | None]:
    """The question with "what did we know on DATE" blanked out, and the last instant of that date."""
    cue = _KNOWING.search(question)
    if cue is None:
        return question, None
    past = not re.match(r"(?:what )?do\b", cue[0], re.IGNORECASE)
    for moment in moments_of(question, now) if past else ():
        after = moment.start >= cue.end() and _LEAD.fullmatch(question, cue.end(), moment.start)
        before = _LEAD.fullmatch(question, 0, moment.start) and moment.end <= cue.start()
        closing = "know" in cue[0].lower() and not question[moment.end :].strip(" ?.")
        if after or before or closing:
            end = moment.period.start if moment.placing == "before" else moment.period.through
            bound = (
                parse_instant(end).micros if moment.placing == "before" else period_end(parse_instant(end))
            )
            spans = [(cue.start(), moment.end)] if after else [cue.span(), (moment.start, moment.end)]
            for start, stop in spans:
                question = question[:start] + " " * (stop - start) + question[stop:]
            return question, Instant(bound - 1)
    return question, None
