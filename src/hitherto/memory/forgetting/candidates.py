"""The facts that a request to forget may mean, and whether it names just one kind of thing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hitherto.backends.turns import StoredTurn
from hitherto.memory.forgetting.requests import Request, all_records
from hitherto.memory.records import is_statement, statement_of
from hitherto.memory.stages.values import stems, within
from hitherto.memory.statement import Statement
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
_JUST_CHANGED = re.compile(r"\b(new|now|current|moved|changed)\b", re.IGNORECASE)
_SEVERAL = re.compile(
    r"^(what|where|who)\b|\b(all|both|children|family|\w+[^\Wsui]s)\b(?!['’])", re.IGNORECASE
)
# Each names one kind, though in the words of two.
_COMPOUND = re.compile(r"\b(?:(e-?mail) address|(?:home|house|postal|mailing) (address))", re.IGNORECASE)
_DAY = 86_400_000_000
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
        _COMPOUND.sub(r"\1\2", request.target),
        beliefs.lexicon,
        relation_cues(tuple(beliefs.store.log.relations()), beliefs.lexicon),
        Instant(request.said),
        0,
    )
    records = list(all_records(beliefs.store))
    stored = _stored(beliefs, [statement_of(record) for record in records if is_statement(record)])
    told = [fact for fact in stored if _was_told_before(fact, request, beliefs)]
    wanted = {term(word) for word in asked.words} - _FILLER
    if not wanted and asked.first_person and not _JUST_SAID.search(request.target):
        return Meant([fact for fact in told if fact.entity == request.speaker])
    if not wanted:
        return Meant([fact for fact in told if previous_turn and fact.evidence[-1].turn == previous_turn])
    subjects, wanted = _subjects(asked, request.speaker, told, beliefs, wanted)
    theirs = [fact for fact in told if fact.entity in subjects]
    meant = _named(request, asked, theirs, wanted, beliefs)
    erased = {slot for each in records if not is_statement(each) for slot in Request.of(each).erased_slots}
    doubt = any(
        _is_anothers(fact, request, beliefs) or _may_not_be_old(fact, request, erased, beliefs)
        for fact in meant.facts
    )
    return meant._replace(clear=meant.clear and not doubt)


def _stored(beliefs: Beliefs, statements: list[Statement]) -> list[Fact]:
    """All facts, with the values that were said but never held: another with the same start hides them."""
    facts = {fact.id: fact for fact in beliefs.every()}
    held = {(fact.entity, fact.slot, fact.value.casefold()) for fact in facts.values()}
    for each in statements:
        if (
            each.entity
            and each.value
            and not each.claim.steps
            and (each.entity, each.slot, each.value.casefold()) not in held
        ):
            text = beliefs.lexicon.sentence(
                each.entity, each.slot, each.value, negated=each.claim.negated, tense="past"
            )
            evidence = Evidence(
                each.id, each.speaker, each.said, turn=each.turn, span=each.claim.span, by=each.by
            )
            facts[each.id] = Fact(
                each.entity, each.relation, each.value, text, each.start, each.start, "superseded",
                (evidence,), each.claim.names, personal=beliefs.lexicon.slot(each.slot).personal,
            )  # fmt: skip
    return beliefs.quoted(list(facts.values()))


def _was_told_before(fact: Fact, request: Request, beliefs: Beliefs) -> bool:
    for each in fact.evidence:
        stored = beliefs.turns.get(each.turn or "")
        if (
            each.said.micros,
            stored.number if stored else 0,
            each.span[0] if each.span else 0,
        ) < request.place:
            return True
    return False


def _turns(fact: Fact, beliefs: Beliefs) -> list[StoredTurn]:
    return [beliefs.turns[each.turn] for each in fact.evidence if each.turn and each.turn in beliefs.turns]


def _is_anothers(fact: Fact, request: Request, beliefs: Beliefs) -> bool:
    """Whether it is about someone else, and another person told it or it was added as a row."""
    turns = [each.turn for each in _turns(fact, beliefs)]
    speakers = {turn.speaker or turn.role for turn in turns if turn.role == "user"}
    return fact.entity != request.speaker and (not turns or bool(speakers - {request.speaker}))


def _may_not_be_old(fact: Fact, request: Request, erased: set[str], beliefs: Beliefs) -> bool:
    """What still holds is not "the old one" if an older one was erased, or if it was just given as new."""
    if fact.superseded or request.erased_since is not None or not _OLD.search(request.target):
        return False
    return fact.slot in erased or any(
        turn.session == request.session
        and request.said - turn.at.micros < _DAY
        and _JUST_CHANGED.search(turn.text)
        for _, _, turn in _turns(fact, beliefs)
    )


def _named(request: Request, asked: Asked, facts: list[Fact], wanted: set[int], beliefs: Beliefs) -> Meant:
    """The facts that the words name by value, by kind of personal data, or by slot."""
    cues = {stem for terms in asked.slots.values() for stem in terms}
    if named := _with_value(facts, wanted - cues, beliefs):
        in_slot = [fact for fact in named if fact.slot in asked.slots] or named
        explained = wanted - cues <= {stem for fact in in_slot for stem in phrase(fact.text)}
        return Meant(in_slot, explained and _is_one_thing(request, in_slot, beliefs), by_value=True)
    if labelled := [fact for fact in facts if fact.personal and wanted == set(phrase(fact.personal))]:
        found = _of_the_time(request, labelled)
        one = not _OLD.search(request.target) or _is_one_thing(request, found, beliefs)
        return Meant(found, one and not asked.period)
    in_slots = [fact for fact in facts if fact.slot in asked.slots]
    in_slots = [fact for fact in in_slots if wanted.issuperset(phrase(fact.slot))] or in_slots
    # Each word must ask for the fact's own slot or have been said with it: a work address is not the home's.
    fitting = [
        fact
        for fact in in_slots
        if wanted <= asked.slots[fact.slot] | _words_of(fact)
        and all(_has_role(fact, role, beliefs) for role in asked.roles if fact.entity == request.speaker)
    ]
    found = _of_the_time(request, fitting or in_slots)
    return Meant(found, bool(fitting) and not asked.period and _is_one_thing(request, found, beliefs))


def _words_of(fact: Fact) -> set[int]:
    """Those of its value, and those that lead up to the value where it was said."""
    leads = ((each.quote or "").partition(fact.value)[0] for each in fact.evidence)
    return {stem for words in (fact.value, *leads) for stem in phrase(words)}


def _has_role(fact: Fact, role: str, beliefs: Beliefs) -> bool:
    """Roles may share a slot, as a cat and a dog do, or an aunt and an uncle."""
    lexicon = beliefs.lexicon
    if fact.slot != lexicon.role_slots[role] or fact.slot == role:
        return fact.slot == role
    said = set(phrase(fact.value)) if not fact.names else _words_of(fact)
    return any(said.issuperset(phrase(words)) for words, each in lexicon.role_words.items() if each == role)


def _subjects(
    asked: Asked, speaker: str, facts: Sequence[Fact], beliefs: Beliefs, wanted: set[int]
) -> tuple[set[str], set[int]]:
    """Whose facts are meant, and the words that are left to say which: "my sister's number", "Ada's"."""
    for role in asked.roles:
        slot = beliefs.lexicon.role_slots[role]
        if rest := wanted - asked.slots.get(slot, set()) - {term("name")}:
            named = {
                fact.value for fact in facts if fact.entity == speaker and _has_role(fact, role, beliefs)
            }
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


def _is_one_thing(request: Request, facts: list[Fact], beliefs: Beliefs) -> bool:
    """One value, as an allergy and the food that it rules out, or one slot: over time, or in the plural."""
    if len({fact.entity for fact in facts}) > 1:
        return False
    if len({fact.value.casefold() for fact in facts}) <= 1:
        return True
    if len({fact.slot for fact in facts}) > 1 or _is_loose(facts[0], beliefs):
        return False
    old = _OLD.search(request.target)
    rivals = [
        fact.value
        for fact in facts
        if not Filed.under(fact.relation).hearsay
        and (old or fact.status == "current" or not beliefs.is_single(fact))
    ]
    longest = max(rivals, key=len, default="")
    return bool(_SEVERAL.search(request.target)) or all(within(value, longest) for value in rivals)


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
