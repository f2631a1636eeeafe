"""Ends that the grammar shows though no pattern does: "I no longer keep bees", "tea instead of coffee"."""

from collections.abc import Iterator
from dataclasses import replace

from hitherto.memory.claims import SPEAKER, Claim, Kind
from hitherto.memory.extract.local.kinds import kind_of
from hitherto.memory.extract.local.statements import Statement
from hitherto.memory.extract.local.times import dating
from hitherto.memory.extract.local.tokens import span_of
from hitherto.memory.vocabulary import Vocabulary

_GIVEN_UP, _PARTED_WITH = "end_of_habit", "end_of_owning"
_OWNING = frozenset({"have", "own"})
# Verbs that say nothing of their object: who stopped taking Keppra has given up Keppra.
_EMPTY_VERBS = frozenset({"take", "use", "do", "go", "be", "need"}) | _OWNING


def stopped(statement: Statement, text: str) -> Iterator[Claim]:
    """What the speaker no longer does, in the words from the verb to the end of its object."""
    frame, verb, stance = statement.frame, statement.clause.verb, statement.stance
    if stance.subject.person is not SPEAKER or not frame.phrases or not frame.phrases[0].tokens:
        return
    if kind_of(verb, "", frame.said, verb.negated) != (Kind.ENDED, False):
        return
    # To stop taking something at night, or with food, is not to stop taking it.
    if frame.phrases[0].lead == "@" or any(each.lead not in ("@", "aside", "") for each in frame.phrases[1:]):
        return
    start, end = span_of(frame.phrases[0].tokens)
    if verb.lemma not in _EMPTY_VERBS:
        start = statement.sentence[verb.end - 1].start
    when = tuple(dating(statement.tokens, Kind.ENDED, text))
    yield Claim(
        SPEAKER,
        _PARTED_WITH if verb.lemma in _OWNING else _GIVEN_UP,
        text[start:end],
        statement.span,
        Kind.ENDED,
        hearsay=stance.hearsay,
        when=when,
    )


def displaced(statement: Statement, stated: list[Claim], text: str) -> Iterator[Claim]:
    """What a new habit is said to stand instead of."""
    held = [claim for claim in stated if claim.kind in (Kind.STATE, Kind.BEGAN) and not claim.negated]
    if not held or not statement.frame.said.isdisjoint({"sometimes", "occasionally", "often"}):
        return
    # "In salads" or "after lunch" leaves the old habit its other occasions.
    if any(each.lead not in ("", "aside", "instead", "to", "on") for each in statement.frame.phrases):
        return
    for phrase in statement.frame.phrases:
        if phrase.lead == "instead" and phrase.tokens:
            value = text[slice(*span_of(phrase.tokens))]
            yield replace(
                held[0], slot=_GIVEN_UP, value=value, kind=Kind.ENDED, names=False, when=(), detail=""
            )


def as_events(stated: list[Claim], ends: list[Claim], vocabulary: Vocabulary) -> list[Claim]:
    """An end with no slot is something that happened, and so is the note that tells of it."""
    events = [
        replace(end, kind=Kind.EVENT, when=tuple(replace(each, bound="start") for each in end.when))
        for end in ends
        if end.kind is Kind.ENDED
        and (not (way := vocabulary.slot(end.slot)).families or vocabulary.families(way, end.value))
    ]
    told = (
        replace(each, slot="event", kind=Kind.EVENT) if events and each.kind is Kind.NOTE else each
        for each in stated
    )
    return [*told, *events]
