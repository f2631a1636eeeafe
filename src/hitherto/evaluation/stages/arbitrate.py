"""Arbitrate: whether the old value is closed, the new one holds, and what is compatible with it stays."""

from collections.abc import Iterator

from hitherto.evaluation.key import Change, Value
from hitherto.evaluation.metric import Finding, judged, unlocated
from hitherto.evaluation.records import Record
from hitherto.evaluation.subjects import Subjects, Topic
from hitherto.evaluation.trial import Trial
from hitherto.evaluation.wording import words
from hitherto.memory.claims import Kind
from hitherto.model.instant import Instant

Sides = tuple[list[Record], list[Record]]


def score(trial: Trial) -> list[Finding]:
    subjects = Subjects(trial)
    return [_change(trial, subjects, change) for change in trial.key.changes]


def score_additions(trial: Trial) -> list[Finding]:
    subjects = Subjects(trial)
    return [_addition(trial, subjects, addition) for addition in trial.key.additions]


def locate(subjects: Subjects, change: Change) -> dict[Topic, Sides]:
    """The old and the new records of each slot that the change may be about, closed or not."""
    first, second = change.original.session, change.replacement.session
    earlier, later = subjects.in_session(first), subjects.in_session(second)
    sides = {
        topic: _in_one_session(records) if first == second else (_states(records) or records, later[topic])
        for topic, records in earlier.items()
        if topic in later
    }
    changed = [topic for topic, (old, new) in sides.items() if not all(_is_restated(o, new) for o in old)]
    meant = subjects.meant(change.original.subject, changed) or subjects.meant(change.original.subject, sides)
    return {topic: sides[topic] for topic in meant if all(sides[topic])}


def _states(records: list[Record]) -> list[Record]:
    return [record for record in records if not record.statement.is_end]


def _in_one_session(records: list[Record]) -> Sides:
    if ended := [record for record in records if record.statement.is_end]:
        return ended, _states(records)
    return records[:-1], records[-1:]


def _change(trial: Trial, subjects: Subjects, change: Change) -> Finding:
    subject, first, second = change.original.subject, change.original.session, change.replacement.session
    name = f"{subject}, session {first} to {second}"
    if why := trial.lacks(first, second):
        return unlocated(name, why)
    located = locate(subjects, change)
    if not located:
        return unlocated(name, _why_unlocated(subjects, subject, first, second))
    faults: list[str] = []
    closed, shown = False, []
    for topic, (old, new) in located.items():
        history = subjects.topics[topic]
        new = _with_confirmation(new, history)
        moment = _in_force(new)
        faults += _faults(trial, old, new, history, moment)
        closed |= any(record.is_closed_by(moment) for record in old)
        shown += old + new
    if not closed and not faults:
        faults.append(f"nothing from session {first} is closed")
    guessed = "" if subjects.is_known(subject) else " (the subject names no slot, so the sessions chose it)"
    return judged(name, faults, f"the old value is closed and the new one holds{guessed}", shown)


def _why_unlocated(subjects: Subjects, subject: str, *sessions: str) -> str:
    slots = {session: sorted({topic.slot for topic in subjects.in_session(session)}) for session in sessions}
    filled = (f"session {session} fills {', '.join(names) or 'none'}" for session, names in slots.items())
    return f'no slot that "{subject}" may mean has a record for each value: {"; ".join(filled)}'


def _with_confirmation(new: list[Record], history: list[Record]) -> list[Record]:
    """A plan or a notice with no date changes nothing until a later session says that it has happened."""
    if not all(map(_is_undated_intent, new)):
        return new
    later = history[history.index(new[-1]) + 1 :]
    return new + [record for record in later if record.turn.session == later[0].turn.session]


def _is_undated_intent(record: Record) -> bool:
    own = record.statement
    return own.is_undated_plan or (own.claim.kind == Kind.ENDING and own.anchored.until is None)


def _in_force(records: list[Record]) -> Instant:
    """When all that the records say has been said, and has taken effect."""
    own = [record.statement for record in records]
    return max(each for s in own for each in (s.said, (s.anchored.until if s.is_end else None) or s.start))


def _faults(
    trial: Trial, old: list[Record], new: list[Record], history: list[Record], moment: Instant
) -> Iterator[str]:
    rivals = [record for record in old if _is_rival(trial, record, new)]
    for record in rivals:
        if not record.is_closed_by(moment):
            yield f"{record.name} {'still holds' if record.holds(moment) else 'is not kept as a past fact'}"
    # With no rival to tell which should go, any of the old records may be the one.
    for record in _states(old) if rivals else ():
        if record not in rivals and not record.holds(moment) and not _is_spoken_of_again(record, history):
            yield f"{record.name} is closed, though nothing contradicts it"
    for record in _states(new):
        if _is_undated_intent(record) or any(
            _is_rival(trial, record, [n]) for n in new[new.index(record) + 1 :]
        ):
            continue
        lasts = not record.statement.anchored.until and history[-1].turn.session == record.turn.session
        if not record.holds(moment) or (lasts and not record.holds(max(moment, trial.end))):
            yield f"{record.name} does not hold"


def _is_restated(record: Record, new: list[Record]) -> bool:
    own = record.statement
    return any(
        (other.statement.relation, words(other.statement.value)) == (own.relation, words(own.value))
        for other in _states(new)
    )


def _is_rival(trial: Trial, record: Record, new: list[Record]) -> bool:
    """Whether the new records leave no room for it, by what they say and not by what was decided."""
    own = record.statement
    if _is_restated(record, new):
        return False
    single = trial.vocabulary.slot(own.slot).cardinality == "one" and not own.claim.negated
    return any(
        (single and other.relation == own.relation and not other.is_end)
        or (words(own.value) & words(other.value) and (other.is_end or other.relation != own.relation))
        for other in (each.statement for each in new)
    )


def _is_spoken_of_again(record: Record, history: list[Record]) -> bool:
    """Whether something else than the change may have closed it."""
    own = record.statement
    later = (each.statement for each in history[history.index(record) + 1 :])
    ends_itself = bool(own.implied_by or own.anchored.until)
    return ends_itself or any(not other.value or words(other.value) & words(own.value) for other in later)


def _addition(trial: Trial, subjects: Subjects, addition: Value) -> Finding:
    name = f"{addition.subject}, session {addition.session}"
    if why := trial.lacks(addition.session):
        return unlocated(name, why)
    filled = subjects.in_session(addition.session)
    topics = subjects.meant(addition.subject, filled)
    added = [record for topic in topics for record in _states(filled[topic])]
    if not added:
        return unlocated(name, _why_unlocated(subjects, addition.subject, addition.session))
    moment = _in_force(added)
    before = Instant(min(min(each.statement.start, each.statement.said) for each in added).micros - 1)
    held = [
        (record, subjects.topics[topic])
        for topic in dict.fromkeys([*topics, *subjects.named(addition.subject, subjects.topics)])
        for record in subjects.topics[topic]
        if topic.entity == topics[0].entity
        and record.turn.session != addition.session
        and record.holds(before)
    ]
    faults = [f"{record.name} does not hold" for record in added if not record.holds(moment)]
    faults += (
        f"it closed {record.name}"
        for record, history in held
        if not record.holds(moment) and not _is_spoken_of_again(record, history)
    )
    return judged(name, faults, "it holds beside what held before", [*(record for record, _ in held), *added])
