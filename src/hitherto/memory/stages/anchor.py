"""Anchor: when a statement held, counted from the time of its turn and on the speaker's calendar."""

import re
from collections.abc import Sequence

from hitherto.memory.claims import Kind, When
from hitherto.memory.stages.values import stems
from hitherto.memory.statement import Anchored, Statement
from hitherto.memory.vocabulary import Vocabulary
from hitherto.model.calendar import DAY, SECOND
from hitherto.model.instant import Instant, Precision, period_around
from hitherto.text.times import TimePhrase, find_durations, find_times

Bounds = tuple[Instant | None, Instant | None]

_LANDMARK = re.compile(
    r"\s*(?:ever |right |just )?(before|until|till|since|after|when|while)\s+(.+)", re.I | re.S
)
_AHEAD = (Kind.PLAN, Kind.ENDING)
_MARKS_A_DATE = (Kind.EVENT, Kind.BEGAN, Kind.PLAN, Kind.ENDED)
_WEEK = 7 * DAY


def anchor(statement: Statement, others: Sequence[Statement], vocabulary: Vocabulary) -> Anchored:
    if statement.claim.kind == Kind.PROCEDURE:
        return Anchored(why="time words in a procedure stay words")
    at = until = None
    whys = []
    for when in statement.claim.when:
        bounds, why = _by_calendar(statement, when), "counted from the time of the turn"
        if bounds is None:
            bounds, why = _by_landmark(statement, when, others, vocabulary), "dated by another fact"
        if bounds is not None:
            at, until = at or bounds[0], until or bounds[1]
            whys.append(why)
    if not whys:
        unread = "its time words give no date" if statement.claim.when else "it has no time words"
        return Anchored(why=f"{unread}, so the time of the turn stands")
    return Anchored(*_possible(statement, at, until), why="; ".join(dict.fromkeys(whys)))


def landmark(when: When) -> str:
    """The words that name another fact, as "the move" does in "before the move"."""
    found = _LANDMARK.match(when.words)
    return found[2] if found else ""


def _possible(statement: Statement, at: Instant | None, until: Instant | None) -> Bounds:
    """What has begun or ended did so by the time of the turn, though "today" in UTC may lie ahead."""
    said, kind = statement.said, statement.claim.kind
    if kind == Kind.EVENT:
        return at, None
    if at and kind not in _AHEAD and said < at and at.micros - said.micros < DAY:
        at = said
    if until and kind in (Kind.ENDED, Kind.PAST):
        until = min(until, said)
    if until and at and until <= at:
        return (None, until) if statement.is_end else (at, None)
    if until and not at and not statement.is_end and until <= said:
        return None, None
    return at, until


def _by_calendar(statement: Statement, when: When) -> Bounds | None:
    kind = statement.claim.kind
    ahead = kind in _AHEAD or (when.bound == "end" and not statement.is_end)
    phrases = find_times(
        when.words, now=statement.said, offset=statement.offset, prefer="future" if ahead else "past"
    )
    if phrases:
        return _bounds_of(phrases[0], statement, when)
    lengths = find_durations(when.words)
    if not lengths:
        return None
    # "For three years" dates a start only if it runs up to now.
    if kind in (Kind.STATE, Kind.BEGAN) and when.bound != "end":
        return lengths[0].before(_today(statement)), None
    return (
        (None, lengths[0].before(_today(statement))) if kind == Kind.ENDED and when.bound == "end" else None
    )


def _today(statement: Statement) -> Instant:
    said = statement.said
    return (
        period_around(said.micros + statement.offset * SECOND, Precision.DAY)
        if said.precision == Precision.EXACT
        else said
    )


def _bounds_of(phrase: TimePhrase, statement: Statement, when: When) -> Bounds:
    start, until, kind = phrase.start, phrase.until, statement.claim.kind
    if start is None:
        # A change "by March" has no known start.
        return (None, until) if when.bound != "start" else (None, None)
    point = start
    if until and until.micros - start.micros == _WEEK and phrase.unit == "week":
        # "Last week" is a week ago: the same weekday is the best guess within it.
        point = Instant(start.micros + (_today(statement).micros - start.micros) % _WEEK, Precision.DAY)
    if when.bound == "end" or (when.bound == "during" and kind in (Kind.ENDED, Kind.ENDING)):
        return None, point
    if when.bound == "during" and kind == Kind.PAST:
        return start, until
    lasts = when.bound == "during" and kind == Kind.STATE and until and start <= statement.said < until
    return (start, until) if lasts and phrase.unit in ("day", "week") else (point, None)


def _by_landmark(
    statement: Statement, when: When, others: Sequence[Statement], vocabulary: Vocabulary
) -> Bounds | None:
    wanted = set(stems(landmark(when)))

    def shared(other: Statement) -> int:
        cues = vocabulary.slot(other.slot).asked if other.claim.kind in (Kind.BEGAN, Kind.PLAN) else ()
        return len(wanted & {stem for words in (other.resolved.value, *cues) for stem in stems(words)})

    dated = [
        other
        for other in others
        if other.claim.kind in _MARKS_A_DATE
        and other.claim.span != statement.claim.span
        and not other.hearsay
        and not any(map(landmark, other.claim.when) if other.anchored.why.startswith("dated by") else ())
        and (statement.claim.kind in _AHEAD or _date_of(other) <= statement.said)
        and shared(other)
    ]
    if not dated:
        return None
    date = _date_of(max(dated, key=lambda other: (shared(other), _date_of(other), other.order)))
    return (None, date) if when.bound == "end" else (date, None)


def _date_of(other: Statement) -> Instant:
    stated = other.anchored.until if other.is_end else other.anchored.at
    return stated or _today(other)
