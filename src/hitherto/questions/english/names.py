"""The names and relations of one scope, kept in memory and brought up to date before each question.

Invariant: `refresh` sees every write and erasure, from any process, that was committed before it was called.
The index only proposes: each answer is read from the store.
"""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from hitherto.backends.base import Selection
from hitherto.model.document import is_bookkeeping
from hitherto.model.entry import ACT, AT, FLAGS, KNOWN, NAMES, Act, Entry
from hitherto.model.schema import TYPE, declared_relation, subject_for
from hitherto.questions.english.spellings import Spellings, keys_of, tally
from hitherto.questions.english.words import name_words, relation_words
from hitherto.questions.reads import Direction
from hitherto.store.handle import Store

_PAGE = 5000
_SAME = "same"
_LABELS, _ALIASES = {"label", "name"}, {"alias", "aliases", "aka", "nickname"}
# A longer plain value is a sentence, and nobody asks for it by name.
_VALUE_CHARACTERS = 80
_SAMPLE = 40
_DECLARATION = subject_for("")
_WITHDRAWN = int(Act.WITHDRAW)


class Side(NamedTuple):
    """A relation, as seen from one of its ends."""

    relation: str
    direction: Direction


class Names:
    def __init__(self) -> None:
        self._state: tuple[int, int] | None = None
        self._position = 0
        self.spellings = Spellings()
        # Each entity's sides are the bits of one number, since there may be millions of entities.
        self._bits: dict[str, int] = {}
        self._bit_of: dict[str, int] = {}
        self.relations: list[str] = []
        self.edges: set[str] = set()
        self.samples: dict[tuple[str, Direction], list[str]] = defaultdict(list)
        self.first_known: dict[str, int] = {}
        self._labels: dict[str, list[tuple[bool, int, str]]] = {}
        self._links: dict[str, list[str]] = {}
        self._naming: dict[str, str] = {}
        # The sides that nearly anything may have, which say nothing of its kind.
        self.naming_bits = 0
        # Moves whenever the relations or their labels do.
        self.version = 0

    def refresh(self, store: Store) -> "Names":
        """This index brought up to date or, after an erasure, a new one."""
        state = store.backend.turns(store.tenant, store.scope).state()
        if self._state == (state.stamp, state.erasures):
            return self
        if self._state and (self._state[1] != state.erasures or state.stamp < self._state[0]):
            return Names().refresh(store)
        with _no_collection():
            while page := store.log.page(Selection(), state.stamp, self._position, _PAGE):
                for self._position, entry in page:
                    self._take(entry)
        self._state = state.stamp, state.erasures
        return self

    def sides(self, entity: str) -> list[Side]:
        bits, sides = self.bits(entity), []
        while bits:
            place = (bits & -bits).bit_length() - 1
            sides.append(Side(self.relations[place // 2], "in" if place % 2 else "out"))
            bits &= bits - 1
        return sides

    def has(self, entity: str, relation: str, direction: Direction) -> bool:
        return bool(self.bits(entity) & self.bit(relation, direction))

    def has_facts(self, entity: str) -> bool:
        return bool(self.bits(entity) & ~self.naming_bits)

    def bit(self, relation: str, direction: Direction) -> int:
        return self._bit_of.get(relation, 0) << (direction == "in")

    def bits(self, entity: str) -> int:
        if entity not in self._links:
            return self._bits.get(entity, 0)
        bits = 0
        for each in self.group(entity):
            bits |= self._bits.get(each, 0)
        return bits

    def group(self, entity: str) -> list[str]:
        """The entity, and those that are said to be the same."""
        group, seen = [entity], {entity}
        for each in group:
            group += (new := sorted(set(self._links.get(each, ())) - seen))
            seen.update(new)
        return group

    def is_naming(self, relation: str) -> bool:
        return bool(self._naming.get(relation))

    def label(self, entity: str) -> str | None:
        labels = [label for label in self._labels.get(entity, ()) if label[0]]
        return max(reversed(labels), key=lambda label: label[1])[2] if labels else None

    def other_names(self, entity: str) -> list[str]:
        return [text for *_, text in self._labels.get(entity, ())]

    def keys_of(self, entity: str) -> list[str]:
        """The words of each of its names, with and without a qualifier."""
        return sorted(set().union(*map(keys_of, (entity, *self.other_names(entity)))))

    def relation_names(self, relation: str) -> list[str]:
        return [relation, *self.other_names(relation), *self.other_names(subject_for(relation))]

    def is_like(self, entity: str, side: Side) -> bool:
        """Whether it has much in common with those on that side, or too few facts to tell."""
        own = self.bits(entity) & ~self.naming_bits
        shared = ((self.bits(each) & own).bit_count() for each in self.samples[side])
        return 2 * max(shared, default=0) >= own.bit_count()

    def kind_words(self, side: Side) -> set[str]:
        """The words that many names on one side share, such as "university"."""
        sample = self.samples[side]
        counts = Counter(word for each in sample for word in set(name_words(self.label(each) or each)))
        return {word for word, count in counts.items() if count >= max(2, len(sample) / 8)}

    def _take(self, entry: Entry) -> None:
        entity, relation, value = entry[:3]
        if not value or is_bookkeeping(relation):
            return
        edge, undone = entry[FLAGS] & NAMES, entry[FLAGS] >> ACT == _WITHDRAWN
        if relation not in self._naming:
            self._naming[relation] = _naming(relation)
        naming = self._naming[relation]
        if naming:
            self._take_name(entry, naming == "label", undone)
        if entity.startswith(_DECLARATION) or (undone and relation != _SAME):
            return
        self._meet(entity, entry)
        if relation == _SAME:
            self._meet(value, entry)
            tally(self._links, entity, value, undone)
            tally(self._links, value, entity, undone)
            return
        self._note(entity, relation, "out")
        if edge:
            self.edges.add(relation)
        if edge or (not naming and len(value) <= _VALUE_CHARACTERS and any(map(str.isalpha, value))):
            self._meet(value, entry)
            self._note(value, relation, "in")

    def _take_name(self, entry: Entry, is_label: bool, undone: bool) -> None:
        entity, _, name = entry[:3]
        tally(self._labels, entity, (is_label, entry[AT], name), undone)
        self.version += declared_relation(entity) in self._bit_of
        if not entity.startswith(_DECLARATION):
            self.spellings.note(entity, name, undone=undone)

    def _meet(self, entity: str, entry: Entry) -> None:
        if entity not in self.first_known:
            self.first_known[entity] = entry[KNOWN]
            self.spellings.note(entity, entity)

    def _note(self, entity: str, relation: str, direction: Direction) -> None:
        if relation not in self._bit_of:
            self._bit_of[relation] = 1 << 2 * len(self.relations)
            self.naming_bits |= self._bit_of[relation] * bool(self._naming[relation] or relation == TYPE)
            self.relations.append(relation)
            self.version += 1
        bit, bits = self._bit_of[relation] << (direction == "in"), self._bits.get(entity, 0)
        if not bits & bit:
            self._bits[entity] = bits | bit
            if len(sample := self.samples[relation, direction]) < _SAMPLE:
                sample.append(entity)
                self.version += 1


@contextmanager
def _no_collection() -> Iterator[None]:
    """The index has no cycles, and the search for them would take a third of the time to build it."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _naming(relation: str) -> str:
    """ "label" if its values are what to call the entity, "alias" if they are other names for it."""
    words = relation_words(relation)
    if not words or words[-1] not in _LABELS | _ALIASES:
        return "alias" if words[-2:] == ["known", "as"] else ""
    plain = set(words[:-1]) <= {
        "rdfs",
        "skos",
        "schema",
        "foaf",
        "pref",
        "has",
        "display",
        "full",
        "legal",
        "company",
    }
    other = set(words[:-1]) <= {"skos", "alt", "alternate", "former", "previous", "trading", "short", "other"}
    return "label" if plain and words[-1] in _LABELS else "alias" if plain or other else ""
