"""The keys under which statements find each other, so that a write reads few of them in a store of any size.

Stored records hold these keys: a change here needs a migration that rebuilds them.
"""

import hashlib
from functools import lru_cache

from hitherto.memory.claims import Kind, Mention
from hitherto.memory.stages.anchor import landmark
from hitherto.memory.stages.closing import is_habit
from hitherto.memory.stages.names import roots
from hitherto.memory.stages.people import Named, names_in, person_slots, speaker_of
from hitherto.memory.stages.values import stems
from hitherto.memory.statement import Statement
from hitherto.memory.vocabulary import Vocabulary

# The first words of a value, by which it is found.
KEY_WORDS = 6

_STANCES = ("holds", "ends")


@lru_cache(maxsize=16_384)
def key(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest(), signed=True)


def link_key(link: tuple[str, str]) -> int:
    return key("link", *link)


class Topics:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._person_slots = person_slots(vocabulary)

    def offered(self, statement: Statement) -> frozenset[int]:
        """The keys under which a statement is stored."""
        keys = {*self._awaited(statement), *map(link_key, statement.resolved.links)}
        for named in self.names(statement):
            keys |= {
                key("spelled", *named),
                *(key("named", bool(named.slot), root) for root in roots(named.name)),
            }
        if self._mentions_someone(statement):
            keys.add(key("people", statement.session))
        entity, claim = statement.entity, statement.claim
        if not entity or statement.hearsay:
            return frozenset(keys)
        closes = self._vocabulary.slot(claim.slot).closes
        keys |= self._closing(statement, "closes" if closes else "closable")
        if closes or claim.kind == Kind.NOTE:
            return frozenset(keys)
        stance = "told" if statement.is_told else "ends" if statement.is_end or claim.negated else "holds"
        keys |= {key("word", entity, stance, stem) for stem in stems(statement.resolved.value)[:KEY_WORDS]}
        return frozenset([*keys, key("slot", entity, stance, claim.slot)])

    def names(self, statement: Statement) -> list[Named]:
        return [*names_in(statement, self._vocabulary), *filter(None, [speaker_of(statement)])]

    def for_names(self, statement: Statement) -> set[int]:
        found = {root for named in names_in(statement, self._vocabulary) for root in roots(named.name)}
        keys = {key("named", introduced, root) for root in found for introduced in (True, False)}
        if any(mention.form == "pronoun" for mention in _mentions(statement)):
            keys.add(key("people", statement.session))
        return keys

    def roles(self, statement: Statement) -> list[str]:
        """The slots of the roles by which it refers to someone whom it does not name."""
        unnamed = (each.role for each in _mentions(statement) if each.form == "role" and not each.name)
        return [self._vocabulary.roles[role].slot for role in unnamed if role in self._vocabulary.roles]

    def for_role(self, owner: str, slot: str) -> set[int]:
        return {key("slot", owner, stance, slot) for stance in _STANCES}

    def for_anchor(self, statement: Statement) -> set[int]:
        wanted = {stem for when in statement.claim.when for stem in stems(landmark(when))[:KEY_WORDS]}
        if not wanted:
            return set()
        slots = self._vocabulary.slots.values()
        cued = [slot.name for slot in slots if any(wanted.intersection(stems(cue)) for cue in slot.asked)]
        return {
            each
            for entity in (statement.entity, statement.speaker)
            for each in (
                *(key("word", entity, stance, stem) for stem in wanted for stance in (*_STANCES, "told")),
                *(key("slot", entity, "holds", slot) for slot in cued),
            )
        }

    def for_dispute(self, statement: Statement) -> set[int]:
        """Where the statements are that it may repeat, end or be ended by."""
        entity, value = statement.entity, statement.resolved.value
        if not entity or statement.hearsay:
            return set()
        slot = self._vocabulary.slot(statement.slot)
        keys = self._closing(statement, "closable" if slot.closes else "closes")
        if slot.closes or statement.is_told:
            return keys
        keys.add(key("slot", entity, "ends", slot.name))
        hanging = filter(None, [slot.hangs_on, *self._vocabulary.dependants(slot.name)])
        keys |= {key("slot", entity, "holds", name) for name in hanging}
        if slot.cardinality == "one" or slot.values or not value:
            keys.add(key("slot", entity, "holds", slot.name))
        if slot.cardinality == "many" or statement.is_end or statement.claim.negated:
            keys |= {
                key("word", entity, stance, stem) for stem in stems(value)[:KEY_WORDS] for stance in _STANCES
            }
        return keys

    def _closing(self, statement: Statement, side: str) -> set[int]:
        """Where an end that shows no slot, and a value that it may name, find each other."""
        vocabulary, value = self._vocabulary, statement.resolved.value
        slot = vocabulary.slot(statement.slot)
        holds = is_habit(statement) or not (statement.is_told or statement.is_end or statement.claim.negated)
        ways = [slot] if slot.closes else vocabulary.closers(slot.name) if holds else []
        marks: set[object] = {family for way in ways for family in vocabulary.families(way, value)}
        if any(not way.families for way in ways):
            marks.update(stems(value)[:KEY_WORDS])
        return {key(side, statement.entity, mark) for mark in marks}

    def waiting_for(self, statement: Statement) -> set[int]:
        """Where the statements are whose pronoun, role or date this one may settle."""
        keys = set()
        if self._mentions_someone(statement):
            keys.add(key("awaits person", statement.session))
        if statement.slot in self._person_slots:
            keys.add(key("awaits role", statement.slot))
        if statement.claim.kind in (Kind.EVENT, Kind.BEGAN, Kind.PLAN, Kind.ENDED):
            cues = self._vocabulary.slot(statement.slot).asked if not statement.is_told else ()
            words = {
                *stems(statement.resolved.value)[:KEY_WORDS],
                *(stem for cue in cues for stem in stems(cue)),
            }
            keys |= {key("awaits date", stem) for stem in words}
        return keys

    def _awaited(self, statement: Statement) -> set[int]:
        keys = {key("awaits role", slot) for slot in self.roles(statement)}
        if any(mention.form == "pronoun" for mention in _mentions(statement)):
            keys.add(key("awaits person", statement.session))
        marks = (landmark(when) for when in statement.claim.when)
        return keys | {key("awaits date", stem) for mark in marks for stem in stems(mark)[:KEY_WORDS]}

    def alike_in_waiting(self, statement: Statement) -> set[int]:
        """Where the statements are that wait for what this one does."""
        return self._awaited(statement) | self.for_names(statement)

    def _mentions_someone(self, statement: Statement) -> bool:
        return statement.claim.subject.form != "speaker" or statement.slot in self._person_slots


def _mentions(statement: Statement) -> list[Mention]:
    chain = [statement.claim.subject]
    while chain[-1].owner:
        chain.append(chain[-1].owner)
    return chain
