"""The generators that propose facts: by slot and by words, by named entity, and along typed edges."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple, TypeVar

from hitherto.model.entry import Entry
from hitherto.model.fact import SAME, USER, Fact, Filed
from hitherto.model.instant import END_OF_TIME
from hitherto.retrieval.facts.asking import Asked, Cues
from hitherto.retrieval.facts.beliefs import Beliefs, spaced
from hitherto.retrieval.facts.lexicon import Lexicon, by_first_word
from hitherto.text.terms import STOP_WORDS, term
from hitherto.text.tokenizer import tokens

# For each part of a query: the words that are looked up, the rows that each may lead to, the entities that
# are followed, and the relations that are read of one when none is asked for.
MOST_WORDS, ROWS_FOR_A_WORD, MOST_ENTITIES, MOST_RELATIONS = 8, 12, 6, 40
# Longer words are sought by their start, which finds their other forms.
_WHOLE_WORD, _LONGEST_ENDING = 4, 3
_LONE_NAME = re.compile(r"\b[A-Z]\w+\b(?! [A-Z]\w)")

_Found = TypeVar("_Found")


class Proposals(NamedTuple):
    """Facts with the generators that found each, whom the part is about, and the words that name them."""

    found: dict[Fact, list[str]]
    subjects: list[str]
    naming: set[int]


@lru_cache(maxsize=64)
def relation_cues(relations: tuple[str, ...], lexicon: Lexicon) -> Cues:
    """A relation that the vocabulary does not list is asked for by any telling word of its name."""
    slots = {Filed.under(relation).slot for relation in relations} - lexicon.slots.keys()
    names = [(" ".join(lexicon.slot(slot).asked) or spaced(slot), slot) for slot in sorted(slots)]
    return by_first_word(
        (word, slot) for name, slot in names for word in tokens(name) if word not in STOP_WORDS
    )


class Generators:
    def __init__(self, beliefs: Beliefs, relations: Iterable[str]) -> None:
        self._beliefs, self._log = beliefs, beliefs.store.log
        self._known = beliefs.as_known.micros
        self._relations = set(relations)

    def propose(self, asked: Asked, inherited: list[str]) -> Proposals:
        named, naming = self._entities(asked)
        subjects = [*named, *[USER] * asked.first_person] or inherited or [USER]
        found: dict[Fact, list[str]] = {}

        def add(generator: str, facts: Iterable[Fact]) -> None:
            for fact in facts:
                found.setdefault(fact, []).append(generator)

        add("fact", (fact for subject in subjects for fact in self._in_slots(subject, asked)))
        add("entity", (fact for entity in named for fact in self._pointing_at(entity, asked)))
        reached = self._reached(asked, subjects, found)
        beyond = [fact for entity in reached for fact in self._in_slots(entity, asked)]
        add("typed_graph", beyond)
        if asked.roles and self._asks_more_than_who(asked):
            subjects = reached
            naming |= {
                stem for role in asked.roles for stem in asked.slots[self._beliefs.lexicon.role_slots[role]]
            }
        elif beyond:
            subjects = subjects + reached
        rest = [word for word in asked.words if term(word) not in naming][:MOST_WORDS]
        if not rest or (asked.roles and subjects != reached):
            # It only names someone, so all about them bears on it.
            add(
                "entity",
                (fact for entity in (reached if asked.roles else named) for fact in self._about(entity)),
            )
        add("fact", self.of_rows(self._by_words(rest)))
        return Proposals(found, subjects, naming)

    def of_rows(self, entries: Iterable[Entry]) -> Iterator[Fact]:
        return chain.from_iterable(map(self._beliefs.with_value_of, entries))

    def _asks_more_than_who(self, asked: Asked) -> bool:
        """Whether "my sister" is only the way to the subject, as in "where does my sister work?"."""
        role_slots = self._beliefs.lexicon.role_slots
        of_roles = {stem for role in asked.roles for stem in asked.slots[role_slots[role]]}
        possessed = not {"my", "our", "s"}.isdisjoint(tokens(asked.text))
        return possessed and any(term(word) not in of_roles for word in asked.words)

    def _entities(self, asked: Asked) -> tuple[list[str], set[int]]:
        """The entities that a part names, in full or by their first word, and the terms that do it."""
        words, present = asked.words[:MOST_WORDS], {*tokens(asked.text), *asked.words}
        # A first name alone may stand for a whole one, but not beside another surname.
        capitalised = {word for name in _LONE_NAME.findall(asked.text) for word in tokens(name)}
        matches: dict[str, set[str]] = {}
        for wanted, entities in _look_up(words, self._log.entities_with, MOST_RELATIONS):
            for entity in entities:
                own = tokens(entity)
                if present.issuperset(own) or (own[0] == wanted[0] and own[0] in capitalised):
                    matches[entity] = present.intersection(own)
        whole = {entity for entity in matches if present.issuperset(tokens(entity))}
        best = [
            entity
            for entity, own in matches.items()
            if not any(
                own < other or (own == other and name in whole and entity not in whole)
                for name, other in matches.items()
            )
        ][:MOST_ENTITIES]
        named = list(dict.fromkeys(map(self._meant_by, best)))
        return named, {term(word) for entity in best for word in matches[entity]}

    def _meant_by(self, name: str) -> str:
        return self._beliefs.meant_by(name) if SAME in self._relations else name

    def _filed_under(self, slot: str) -> list[str]:
        ways = (Filed(slot), Filed(slot, negated=True), Filed(slot, plan=True))
        return [way.relation for way in ways if way.relation in self._relations]

    def _in_slots(self, entity: str, asked: Asked) -> Iterator[Fact]:
        for slot in asked.slots:
            for relation in self._filed_under(slot):
                facts = self._beliefs.recent(entity, relation)
                yield from facts
                if asked.period and facts and facts[0].at.micros > asked.period[0]:
                    # In a long history, the time asked about may lie before the newest rows.
                    older = self._beliefs.recent(entity, relation, min(asked.period[1], END_OF_TIME))
                    yield from (fact for fact in older if fact.at < facts[0].at and fact.until is not None)

    def _about(self, entity: str) -> Iterator[Fact]:
        for relation in self._log.relations(entity)[:MOST_RELATIONS]:
            yield from self._beliefs.recent(entity, relation)[-ROWS_FOR_A_WORD:]
        yield from self.of_rows(self._log.with_words(tokens(entity), self._known, ROWS_FOR_A_WORD))

    def _pointing_at(self, entity: str, asked: Asked) -> Iterator[Fact]:
        for relation in (relation for slot in asked.slots for relation in self._filed_under(slot)):
            yield from self.of_rows(
                self._log.entries(entity, relation, "in", self._known)[2][-MOST_RELATIONS:]
            )

    def _reached(self, asked: Asked, subjects: list[str], found: Iterable[Fact]) -> list[str]:
        """The entities that the edges asked for lead to: those of the roles in turn, or else any one."""
        if not asked.roles:
            edges = [fact for fact in found if fact.names and self._leads_on(fact, asked)]
            ends = (end for fact in edges for end in (fact.value, fact.entity) if end not in subjects)
            return list(dict.fromkeys(ends))[:MOST_ENTITIES] if len(asked.slots) > 1 else []
        for role in asked.roles:
            slot = self._beliefs.lexicon.role_slots[role]
            edges = [fact for subject in subjects for fact in self._beliefs.recent(subject, slot)]
            unnamed = [f"{subject}'s {role}" for subject in subjects]
            subjects = [*(_bearer(fact) for fact in edges if self._leads_on(fact, asked)), *unnamed][
                :MOST_ENTITIES
            ]
        return subjects

    @staticmethod
    def _leads_on(edge: Fact, asked: Asked) -> bool:
        return edge.status == "current" or asked.tense != "present"

    def _by_words(self, words: list[str]) -> Iterator[Entry]:
        starts = [
            word[: max(_WHOLE_WORD, len(word) - _LONGEST_ENDING)] + "*"
            if word.isalpha() and len(word) >= _WHOLE_WORD
            else word
            for word in words
        ]
        found = _look_up(
            starts, lambda words, most: self._log.with_words(words, self._known, most), ROWS_FOR_A_WORD
        )
        return chain.from_iterable(rows for _, rows in found)


def _look_up(
    words: Sequence[str], find: Callable[[Sequence[str], int], list[_Found]], most: int
) -> list[tuple[Sequence[str], list[_Found]]]:
    """What pairs of neighbouring words find, then each word."""
    alone = {word: find([word], most) for word in words}
    # A pair is worth a look only if both of its words find something, or one finds more than is given.
    pairs = [
        (a, b)
        for a, b in pairwise(words)
        if (alone[a] and alone[b]) or most in (len(alone[a]), len(alone[b]))
    ]
    return [
        *((pair, find(pair, most)) for pair in pairs),
        *(([word], found) for word, found in alone.items()),
    ]


def _bearer(role: Fact) -> str:
    """A pet is filed as "dog named Rex", and facts about it under Rex."""
    return role.value if role.names else role.value.rpartition(" named ")[2]
