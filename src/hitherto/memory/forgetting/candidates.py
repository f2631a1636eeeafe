"""The facts that a request to forget may mean, and whether it names just one kind of thing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hitherto.memory.forgetting.requests import Place, Request
from hitherto.memory.stages.values import stems
from hitherto.model.fact import Evidence, Fact, Filed
from hitherto.model.instant import Instant
from hitherto.retrieval.facts.asking import Asked, read_part
from hitherto.retrieval.facts.beliefs import Beliefs
from hitherto.retrieval.facts.generators import relation_cues
from hitherto.retrieval.facts.lexicon import phrase
from hitherto.text.terms import term

_OLD = re.compile(r"\b(old|older|previous|former|last|ex|used to)\b", re.IGNORECASE)
_NEW = re.compile(r"\b(new|current|latest)\b", re.IGNORECASE)
_JUST_SAID = re.compile(r"\b(just|said|that)\b", re.IGNORECASE)
_FILLER = frozenset(
    phrase("said told mentioned gave thing stuff info information detail data fact everything")
)
_FILLER |= frozenset(phrase("old new last latest"))


class Meant(NamedTuple):
    facts: list[Fact]
    # It names one kind of stored thing, so it can be carried out without asking.
    clear: bool = False
    # It quotes the value, so it has nothing more to say once that is gone.
    by_value: bool = False


def meant_by(request: Request, beliefs: Beliefs, previous_turn: str | None) -> Meant:
    """`beliefs` are as of the request. `previous_turn` is what "forget that" points at."""
    asked = read_part(
        request.target,
        beliefs.lexicon,
        relation_cues(tuple(beliefs.store.log.relations()), beliefs.lexicon),
        Instant(request.said),
        0,
    )
    told = beliefs.quoted(list(beliefs.every()))
    told = [fact for fact in told if any(_place(each, beliefs) <= request.place for each in fact.evidence)]
    wanted = {term(word) for word in asked.words} - _FILLER
    if not wanted and asked.first_person and not _JUST_SAID.search(request.target):
        return Meant([fact for fact in told if fact.entity == request.speaker])
    if not wanted:
        return Meant([fact for fact in told if previous_turn and fact.evidence[-1].turn == previous_turn])
    subjects, wanted = _subjects(asked, request.speaker, told, beliefs, wanted)
    theirs = [fact for fact in told if fact.entity in subjects]
    cues = {stem for terms in asked.slots.values() for stem in terms}
    if named := _with_value(theirs, wanted - cues, beliefs):
        in_slot = [fact for fact in named if fact.slot in asked.slots] or named
        explained = wanted - cues <= {stem for fact in in_slot for stem in phrase(fact.text)}
        return Meant(in_slot, explained and _is_one_kind(in_slot, beliefs), by_value=True)
    labelled = [fact for fact in theirs if fact.personal and wanted <= set(phrase(fact.personal))]
    in_slots = [fact for fact in theirs if fact.slot in asked.slots]
    exact = [fact for fact in in_slots if wanted.issuperset(phrase(fact.slot))]
    if not asked.lists and (kinds := [fact.slot for fact in exact if fact.personal]):
        # "My email address" and "my home address" each name one kind, though in the words of two.
        first = min(kinds, key=list(asked.slots).index)
        exact = [fact for fact in exact if fact.slot == first]
    facts = _of_the_time(request, labelled or exact or in_slots)
    return Meant(facts, bool(labelled) or (wanted <= cues and _is_one_kind(facts, beliefs)))


def _place(evidence: Evidence, beliefs: Beliefs) -> Place:
    stored = beliefs.turns.get(evidence.turn or "")
    return evidence.said.micros, stored.number if stored else 0, evidence.span[0] if evidence.span else 0


def _subjects(
    asked: Asked, speaker: str, facts: Sequence[Fact], beliefs: Beliefs, wanted: set[int]
) -> tuple[set[str], set[int]]:
    """Whose facts are meant, and the words that are left to say which: "my sister's number", "Ada's"."""
    for role in asked.roles:
        slot = beliefs.lexicon.role_slots[role]
        if rest := wanted - asked.slots.get(slot, set()) - {term("name")}:
            named = {fact.value for fact in facts if (fact.entity, fact.slot) == (speaker, slot)}
            if not any(rest.issubset(stems(name)) for name in named):
                return {f"{speaker}'s {role}", *named}, rest
    for entity in {fact.entity for fact in facts} - {speaker}:
        if re.search(rf"\b{re.escape(entity)}['’]s\b", asked.text, re.IGNORECASE):
            return {entity}, wanted - set(stems(entity))
    return {speaker}, wanted


def _with_value(facts: list[Fact], words: set[int], beliefs: Beliefs) -> list[Fact]:
    """The facts whose value has the most of these words. A fact in a slot comes before a note."""

    def fit(fact: Fact) -> tuple[int, bool]:
        return len(words.intersection(stems(fact.value))), not _is_loose(fact, beliefs)

    best = max(map(fit, facts), default=(0, False))
    return [fact for fact in facts if fit(fact) == best] if best[0] else []


def _is_loose(fact: Fact, beliefs: Beliefs) -> bool:
    return beliefs.lexicon.slot(fact.slot).decay == "event"


def _is_one_kind(facts: list[Fact], beliefs: Beliefs) -> bool:
    """Facts of one value, such as an allergy and the food that it rules out, are one thing."""
    values = {fact.value.casefold() for fact in facts}
    return len(values) == 1 or (len({fact.slot for fact in facts}) == 1 and not _is_loose(facts[0], beliefs))


def _of_the_time(request: Request, facts: list[Fact]) -> list[Fact]:
    first_hand = [fact for fact in facts if not Filed.under(fact.relation).hearsay]
    if _OLD.search(request.target):
        over = [fact for fact in first_hand if fact.superseded]
        if request.erased_since is not None:
            return over + [
                fact for fact in first_hand if fact not in over and fact.at.micros < request.erased_since
            ]
        # With nothing older stored, the one that is stored has become the old one.
        return over or first_hand
    return [fact for fact in first_hand if not fact.superseded] if _NEW.search(request.target) else facts
