"""A question in words, to its answer: read it, run its readings, and say how sure the result is."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from hitherto import limits, plans
from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import Instant, When
from hitherto.model.row import Row
from hitherto.plans import About, Period, Plan
from hitherto.providers.models import Embedder
from hitherto.questions.asked import Asked, Reading
from hitherto.questions.english.moments import knowledge_time
from hitherto.questions.english.names import Names
from hitherto.questions.english.reading import UNKNOWN, Parse, parses_of
from hitherto.questions.english.relations import Relations
from hitherto.questions.english.words import plainly
from hitherto.questions.stored import PlanAnswer, StoredReads
from hitherto.store.handle import Store, known_bound, moment

_READINGS_SHOWN = 10
_Part = TypeVar("_Part")


class Asker:
    """Answers the questions of one scope. Threads may share it, and take turns."""

    def __init__(self, asked: Callable[[str], Iterable[str]], embedder: Embedder | None) -> None:
        self._asked, self._embedder = asked, embedder
        self._names = Names()
        self._relations: Relations | None = None
        self._lock = threading.Lock()

    @contextmanager
    def current(self, store: Store) -> Iterator[Relations]:
        with self._lock:
            names = self._names = self._names.refresh(store)
            known = self._relations
            if known is None or known.names is not names or known.version != names.version:
                known = self._relations = Relations(names, self._asked, self._embedder)
            yield known

    def ask(
        self, store: Store, question: str, now: When | None, as_known: When | None
    ) -> tuple[Asked, StoredReads]:
        """The reply, and the reads that are pinned to its two instants."""
        check_question(question)
        present = None if now is None else moment(now, "now")
        reads = StoredReads(store, as_known, present)
        text, known_by = knowledge_time(plainly(question), reads.now)
        if known_by is not None:
            # What we thought "is" so on a day is what we thought was so on that day.
            then = Instant(min(known_by.micros, reads.now.micros))
            reads = StoredReads(store, Instant(min(known_by.micros, known_bound(as_known))), then)
        with self.current(store) as relations:
            parses, reason = parses_of(text, relations, reads)
            return _reply(question, parses, reason, reads, relations.names), reads


def check_question(question: object) -> None:
    if not isinstance(question, str) or not question.strip():
        raise InvalidInput(
            f"A question must be text that is not blank, not {shown(question)}.", "bad_question"
        )
    if len(question) > limits.QUESTION_CHARACTERS:
        raise InvalidInput(
            f"The question has {len(question):,} characters; the limit is {limits.QUESTION_CHARACTERS:,}. "
            "Ask one thing at a time, or use recall for a long text.",
            "question_too_long",
        )
    if re.search("[\0\ud800-\udfff]", question):
        raise InvalidInput("The question has a NUL or half a character in it. Remove it.", "bad_question")


def _reply(question: str, parses: list[Parse], reason: str, reads: StoredReads, names: Names) -> Asked:
    sound = [parse for parse in parses if not parse.draft.shaky]
    distinct = {(parse.draft.plan, parse.steps): parse for parse in reversed(sound or parses)}
    tried = [(parse, reads.answer(parse.draft.plan)) for parse in reversed(distinct.values())]
    tried.sort(key=lambda each: -round(each[0].draft.score, 6))
    if not sound:
        if parses and parses[0].draft.unread and not reason.startswith(UNKNOWN):
            unread = ", ".join(repr(word.text) for word in parses[0].draft.unread)
            reason = f"No plan fits all its words. The nearest leaves out {unread}."
        near = [] if reason.startswith(UNKNOWN) else [each for each in tried if each[1].values]
        return _unsure(question, "not_understood", reason, near, reads, names)
    # Of rivals, one that has something to say is likelier meant than one that has not.
    telling = [each for each in tried if each[1].values and each[1].values not in (["no"], ["0"])]
    telling = telling or [each for each in tried if each[1].values] or tried[:1]
    if len({frozenset(found.values) for _, found in telling}) > 1:
        note = f"It can be read in {len(telling)} ways. Use a fuller name, or the relation's own words."
        return _unsure(question, "ambiguous", note, telling, reads, names)
    parse, found = telling[0]
    warnings = list(parse.draft.warnings)
    if parse.draft.unread:
        warnings.append(f"Not read: {', '.join(repr(word.text) for word in parse.draft.unread)}.")
    subjects = {each for found_by in telling for each in names.group(_entity(found_by[1].plan))}
    others = [each for each in tried if _entity(each[1].plan) not in subjects]
    if others:
        warnings.append(f"It may also be about {', '.join(_subjects(others, names))}, which gives no answer.")
    reply = answered(question, found, names, warnings, parse.steps, parse.rows)
    values = _years(reply.values) if parse.draft.in_years else reply.values
    if isinstance(plan := found.plan, plans.When) and values:
        whole = (plan.pick, plan.edge) == ("each", None) and len(found.intervals) == 1
        # A birth has no end that is worth a note.
        lasting = whole and (end := found.intervals[0].through) and str(end) != found.values[0]
        if lasting or (plan.pick, plan.edge) == ("last", "start"):
            reply = replace(reply, note=reply.note or _end_of_term(found.intervals))
    if parse.draft.denial:
        values, reply = ["no"], replace(reply, note="It was denied.")
    return replace(reply, values=values, readings=_readings([telling[0], *others], names) if others else [])


def _end_of_term(rows: Sequence[Row]) -> str:
    """Who asks when a term began may be after the whole of it."""
    ends = [row.through for row in rows if row.through is not None]
    return f"That term ran through {max(ends)}." if len(ends) == len(rows) else "That term has no known end."


def answered(
    question: str,
    found: PlanAnswer,
    names: Names,
    warnings: Sequence[str],
    steps: Sequence[Plan] = (),
    rows: Sequence[Row] = (),
) -> Asked:
    evidence = [*found.intervals, *found.anchors, *rows]
    keys = (key for row in evidence for key in (row.entity, row.relation, row.value))
    labels = _labels(keys, names)
    values = found.values
    if isinstance(found.plan, About):
        facts = (
            " ".join(labels.get(k, k) for k in (row.entity, row.relation, row.value)) for row in evidence
        )
        values = list(dict.fromkeys(facts))
    doubts = ["Another value claims the same start."] * found.contested
    return Asked(
        question=question,
        status="answered" if values else "nothing_known",
        values=values,
        plan=found.plan,
        words=_in_words([*steps, found.plan], names),
        evidence=evidence,
        labels=labels,
        note=found.note,
        warnings=list(dict.fromkeys([*warnings, *doubts])),
        contested=found.contested,
        as_of=found.as_of,
        as_known=found.as_known,
    )


def _unsure(
    question: str,
    status: Any,
    note: str,
    tried: list[tuple[Parse, PlanAnswer]],
    reads: StoredReads,
    names: Names,
) -> Asked:
    readings = _readings(tried, names)
    if len(tried) > len(readings):
        note += f" The first {len(readings)} readings are listed."
    labels = _labels((value for reading in readings for value in reading.values), names)
    return Asked(
        question=question, status=status, note=note, readings=readings, labels=labels, as_known=reads.as_known
    )


def _readings(tried: list[tuple[Parse, PlanAnswer]], names: Names) -> list[Reading]:
    words = [_in_words([*parse.steps, found.plan], names) for parse, found in tried[:_READINGS_SHOWN]]
    return [
        # Namesakes can be told apart only by their ids.
        Reading(found.plan, f"{text} ({found.plan})" if words.count(text) > 1 else text, found.values)
        for text, (_, found) in zip(words, tried, strict=False)
    ]


def _entity(plan: Plan) -> str:
    entity: str = getattr(plan, "of", plan).entity  # type: ignore[union-attr]
    return entity


def _subjects(tried: list[tuple[Parse, PlanAnswer]], names: Names) -> list[str]:
    entities = list(dict.fromkeys(_entity(found.plan) for _, found in tried))
    listed = [repr(names.label(entity) or entity) for entity in entities[:3]]
    return [*listed, f"{len(entities) - 3} more"] if entities[3:] else listed


def _labels(keys: Iterable[str], names: Names) -> dict[str, str]:
    return {key: label for key in set(keys) if (label := names.label(key)) and label != key}


def _in_words(steps: Sequence[Plan], names: Names) -> str:
    return "; then ".join(str(_labelled(plan, names)) for plan in steps)


def _labelled(part: _Part, names: Names) -> _Part:
    if not is_dataclass(part) or isinstance(part, type | Period):
        return part
    changes = {}
    for field in fields(part):
        given = getattr(part, field.name)
        if field.name in ("entity", "relation", "value", "other") and given:
            changes[field.name] = (names.label(given) or "").strip() or given
        elif field.name in ("anchor", "of"):
            changes[field.name] = _labelled(given, names)
    return replace(part, **changes)


def _years(dates: list[str]) -> list[str]:
    return list(dict.fromkeys(year[0] if (year := re.match(r"-?\d+", date)) else date for date in dates))
