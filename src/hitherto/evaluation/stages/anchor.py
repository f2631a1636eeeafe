"""Anchor: whether the records of a phrase's clause have the right date at the right end."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from hitherto.evaluation.key import Phrase, Value
from hitherto.evaluation.metric import Finding, judged, unlocated
from hitherto.evaluation.records import Record
from hitherto.evaluation.stages.arbitrate import locate
from hitherto.evaluation.subjects import Subjects
from hitherto.evaluation.trial import Trial
from hitherto.evaluation.wording import place_of
from hitherto.memory.claims import Kind, Span
from hitherto.model.calendar import SECOND
from hitherto.model.instant import Instant, Precision, period_end

_ENDS = re.compile(r"(?:up )?(?:before|until|till|prior to)\b", re.IGNORECASE)
_SENTENCE = re.compile(r".+?(?:[.!?]+(?=\s|$)|\n|$)", re.DOTALL)


class _Located(NamedTuple):
    """`cite` is true if the records give the phrase as their time, and false if they only lie beside it."""

    records: list[Record]
    cite: bool = False
    why_none: str = ""


def score(trial: Trial) -> list[Finding]:
    return [_dated(trial, phrase, phrase.date) for phrase in trial.key.phrases if phrase.date]


def score_undated(trial: Trial) -> list[Finding]:
    return [_undated(trial, phrase) for phrase in trial.key.phrases if phrase.date is None]


def score_validity(trial: Trial) -> list[Finding]:
    """The key's `valid_from` and `implied_valid_until`, against the facts as they are stored."""
    subjects = Subjects(trial)
    findings: list[Finding] = []
    for change in trial.key.changes:
        sides = locate(subjects, change).values()
        findings += _validity(change.original, [record for old, _ in sides for record in old])
        findings += _validity(change.replacement, [record for _, new in sides for record in new])
    for addition in trial.key.additions:
        filled = subjects.in_session(addition.session)
        topics = subjects.meant(addition.subject, filled)
        findings += _validity(addition, [record for topic in topics for record in filled[topic]])
    return findings


def _name(phrase: Phrase) -> str:
    return f'"{phrase.words}", session {phrase.session}'


def _dated(trial: Trial, phrase: Phrase, date: Instant) -> Finding:
    records, cite, why_none = _locate(trial, phrase)
    if not records:
        return unlocated(_name(phrase), why_none)
    faults = []
    for record in records:
        own, bound = record.statement, _bound(phrase, record)
        found = own.anchored.until if bound == "end" else own.start
        if not _agrees(found, date, own.offset):
            faults.append(f"the {bound} of {record.name} is {found or 'open'}, not {date}")
    is_wrong = faults if cite else len(faults) == len(records)
    return judged(_name(phrase), faults if is_wrong else [], f"it is dated {date}", records)


def _undated(trial: Trial, phrase: Phrase) -> Finding:
    records, _, why_none = _locate(trial, phrase)
    if not records:
        return unlocated(_name(phrase), why_none)
    dates = ((record, record.statement.anchored.at or record.statement.anchored.until) for record in records)
    faults = [f"{record.name} is dated {date}" for record, date in dates if date]
    return judged(_name(phrase), faults, "it stays undated", records)


def _validity(value: Value, records: list[Record]) -> Iterator[Finding]:
    for word, date in (("from", value.valid_from), ("until", value.valid_until)):
        if date is None:
            continue
        name = f"{value.subject}, session {value.session}, {word} {date}"
        if not records:
            yield unlocated(name, "the change that it belongs to located nothing")
            continue
        agree = any(
            _agrees(fact.at if word == "from" else fact.until, date, record.turn.offset)
            for record in records
            for fact in record.facts
        )
        yield judged(name, [] if agree else [f"no fact holds {word} then"], f"it holds {word} then", records)


def _locate(trial: Trial, phrase: Phrase) -> _Located:
    """The session comes first, since the same words are said in many."""
    turns = trial.turns_in(phrase.session, phrase.written_by)
    places = {turn.id: place for turn in turns if (place := place_of(phrase.words, turn.text))}
    if not places:
        by = f" by {phrase.written_by}" * bool(phrase.written_by)
        return _Located(
            [], why_none=trial.lacks(phrase.session) or f"no turn of the session{by} has these words"
        )
    stated = [each for each in trial.records_in(phrase.session) if not each.statement.implied_by]
    near = [(each, places[each.turn.id]) for each in stated if each.turn.id in places]
    citing = [each for each, place in near if any(_meet(w.span, place) for w in each.statement.claim.when)]
    around = [each for each, place in near if _meet(each.statement.claim.span, place)]
    beside = [each for each, place in near if _meet(each.statement.claim.span, _sentence(each, place))]
    return _Located(citing or around or beside, bool(citing), "no record was drawn from its sentence")


def _meet(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end


def _sentence(record: Record, place: Span) -> Span:
    sentences = (Span(*found.span()) for found in _SENTENCE.finditer(record.turn.text))
    return next(sentence for sentence in sentences if _meet(sentence, place))


def _bound(phrase: Phrase, record: Record) -> Literal["start", "end"]:
    """Which end the words date. An event has only a start."""
    claim, place = record.statement.claim, place_of(phrase.words, record.turn.text)
    if claim.kind == Kind.EVENT:
        return "start"
    stated = next((when.bound for when in claim.when if place and _meet(when.span, place)), "during")
    if _ENDS.match(phrase.words) or (stated == "during" and claim.kind in (Kind.ENDED, Kind.ENDING)):
        return "end"
    return "end" if stated == "end" else "start"


def _agrees(found: Instant | None, date: Instant, offset: int) -> bool:
    """At the key's precision, and on the speaker's calendar."""
    if found is None or found.unknown:
        return False
    is_local = found.precision == Precision.EXACT and date.precision != Precision.EXACT
    micros = found.micros + offset * SECOND * is_local
    return date.micros <= micros < period_end(date)
