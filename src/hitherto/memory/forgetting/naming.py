"""The names of an entity that is to be erased, told apart from those of other entities."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from hitherto.backends.base import Selection
from hitherto.memory.ledger import SOURCE
from hitherto.model.entry import (
    ENTITY,
    EVIDENCE,
    FLAGS,
    NAMES,
    PROVENANCE,
    UNTIL,
    VALUE,
    Entry,
    unpack_provenance,
)
from hitherto.model.fact import SAME, USER, cited
from hitherto.model.resolution import standing
from hitherto.store.erasure import all_entries
from hitherto.store.handle import Store
from hitherto.store.labels import LABELS_AND_ALIASES
from hitherto.text.mentions import IDENTIFYING_DIGITS, Mentions


class Naming(NamedTuple):
    """`keys` are in the plain form of `mentions`. `others` share a name, or have one within theirs.

    `labelled` are the entities that have the name as their label, if no entity has it as its key.
    """

    keys: frozenset[str] = frozenset()
    mentions: Mentions = Mentions(())
    names: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    labelled: tuple[str, ...] = ()

    def is_it(self, key: str) -> bool:
        return bool(self.keys) and self.mentions.plain(key) in self.keys

    def is_in_key(self, key: str) -> bool:
        """Whether it is the entity, or is named after it, as "Ada's sister" is."""
        if not self.keys:
            return False
        plain = self.mentions.plain(key)
        return plain in self.keys or plain.partition("'s ")[0] in self.keys or self.mentions.are_in(key)


def naming_of_value(value: str, *, match_case: bool) -> Naming:
    mentions = Mentions([value], match_case=match_case)
    return Naming(frozenset([mentions.plain(value)]), mentions, (value,))


def naming_of_entity(store: Store, entity: str, *, match_case: bool, merge: bool = True) -> Naming:
    plain = Mentions((), match_case=match_case).plain
    names = {plain(entity): entity}
    links = _links(store) if merge else ()
    waiting = [entity]
    neighbours = defaultdict(list)
    for one, other in links:
        neighbours[plain(one)].append(other)
        neighbours[plain(other)].append(one)
    while waiting:
        for alias in neighbours[plain(waiting.pop())]:
            if plain(alias) not in names:
                names[plain(alias)] = alias
                waiting.append(alias)
    keys = frozenset(names)
    labels = [
        entry for relation in LABELS_AND_ALIASES for entry in _standing(store, relation) if entry[VALUE]
    ]
    names |= {plain(entry[VALUE]): entry[VALUE] for entry in labels if plain(entry[ENTITY]) in keys}
    telling = list(filter(_tells_in_a_text, names.values()))
    anywhere, given = Mentions(telling, match_case=match_case), Mentions([entity], match_case=match_case)
    # Another entity is one that has rows of its own. Conversations make an entity of any longer spelling,
    # so one that only they gave is taken for a mention if it holds the very name that was asked for.
    added, told = (
        {entry[VALUE] for entry in labels if plain(entry[ENTITY]) not in keys and not cited(entry[EVIDENCE])},
        set[str](),
    )
    for _, entry in all_entries(store) if telling else ():
        found = told if _is_from_a_conversation(entry) else added
        found.add(entry[ENTITY])
        if entry[FLAGS] & NAMES:
            found.add(entry[VALUE])
    others = sorted(
        name
        for name in added | told
        if anywhere.are_in(name) and plain(name) not in keys and plain(name).partition("'s ")[0] not in keys
        if name in added or not (given.are_in(name) or plain(name) in names)
    )
    labelled = {e[ENTITY] for e in labels if plain(e[VALUE]) in keys and not _is_from_a_conversation(e)}
    if labelled and _is_a_key(store, keys, plain):
        labelled = set()
    mentions = Mentions(telling, others, match_case=match_case)
    return Naming(keys, mentions, tuple(names.values()), tuple(others), tuple(sorted(labelled)))


def _is_a_key(store: Store, keys: frozenset[str], plain: Callable[[str], str]) -> bool:
    return any(
        plain(entry[ENTITY]) in keys or (entry[FLAGS] & NAMES and plain(entry[VALUE]) in keys)
        for _, entry in all_entries(store)
    )


def _tells_in_a_text(name: str) -> bool:
    """The entity 7 is not what "7 apples" is about, nor the user what "the user guide" is."""
    if name.lower() == USER or (len(name) == 1 and name.isascii()):
        return False
    return any(map(str.isalpha, name)) or sum(map(str.isdigit, name)) >= IDENTIFYING_DIGITS


def _standing(store: Store, relation: str) -> list[Entry]:
    return standing([entry for _, entry in all_entries(store, Selection(relation=relation))])


def _is_from_a_conversation(entry: Entry) -> bool:
    return unpack_provenance(entry[PROVENANCE])[0] == SOURCE or cited(entry[EVIDENCE]) is not None


def _links(store: Store) -> Iterable[tuple[str, str]]:
    """Those that still hold. A short name that conversations have used for two people joins neither."""
    links = [entry for entry in _standing(store, SAME) if entry[FLAGS] & NAMES and entry[UNTIL] is None]
    meanings = defaultdict(set)
    for entry in links:
        meanings[entry[ENTITY]].add(entry[VALUE])
    return [
        (entry[ENTITY], entry[VALUE])
        for entry in links
        if len(meanings[entry[ENTITY]]) == 1 or not _is_from_a_conversation(entry)
    ]
