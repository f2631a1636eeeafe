"""Ends that reach across slots: by a name alone ("Rufus died"), or by a change in what a fact hangs on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hitherto.memory.claims import Kind
from hitherto.memory.stages.values import alike, stems, within
from hitherto.memory.statement import Anchored, Statement
from hitherto.memory.vocabulary import Vocabulary
from hitherto.model.calendar import DAY
from hitherto.model.instant import Instant

# A longer note says more than that something is done or had, so no end is known to cover it.
HABIT_WORDS = 4
# What is said this soon before a move may be about the new place already.
_LOOKING_AHEAD = 60 * DAY

_AFFIRMED = re.compile(r"(?:I|we) (?!.*(?:n['’]t|\b(?:not|no|never|dont|used|miss)\b))", re.I | re.S)


def is_habit(note: Statement) -> bool:
    """Whether it is a note that can be retired: a short one of what the speaker does, as "I keep bees"."""
    words = note.claim.value
    return note.claim.kind == Kind.NOTE and bool(_AFFIRMED.match(words)) and len(stems(words)) <= HABIT_WORDS


def as_end(statement: Statement, vocabulary: Vocabulary) -> Statement:
    """An event that closes values is an end at the time when it happened."""
    if statement.claim.kind != Kind.EVENT or statement.slot not in vocabulary.ways:
        return statement
    until = min(statement.start, statement.said) if statement.anchored.at else None
    return replace(statement, claim=replace(statement.claim, kind=Kind.ENDED), anchored=Anchored(until=until))


def closes(end: Statement, state: Statement, vocabulary: Vocabulary) -> bool:
    """Whether an end that shows no slot names this value. It must say no word that the value lacks."""
    way, named, held = vocabulary.slot(end.slot), end.resolved.value, state.resolved.value
    if state.slot not in way.closes or state.claim.negated or not named:
        return False
    if way.families:
        akin = vocabulary.families(way, named) & vocabulary.families(way, held)
        return bool(akin) and not (within(named, held) or within(held, named))
    if not within(named, held):
        return False
    if state.claim.names:
        return alike(named, held)
    # A bike is no bike rack, but the Lund is the Lund fishing boat.
    return not named.islower() or stems(named)[-1] == stems(held)[-1] or len(stems(named)) > 1


def outlived(
    state: Statement, others: Sequence[Statement], vocabulary: Vocabulary
) -> Iterator[tuple[Instant, str]]:
    """Each start of another home or job than the one that was known when the state was said, with its id."""
    host = vocabulary.slot(state.slot).hangs_on
    if not host:
        return
    hosts = [each for each in others if each.relation == host and not each.is_end]
    known = [each for each in hosts if each.start <= state.said or each.turn == state.turn]
    if not known or state.claim.negated:
        return
    then = max(known, key=lambda each: (each.start, each.order))
    attested = max(state.start, state.said, then.start)
    for each in hosts:
        later = each.claim.kind == Kind.BEGAN and each.start.micros - attested.micros > _LOOKING_AHEAD
        if later and not alike(each.resolved.value, then.resolved.value):
            yield each.start, each.id
