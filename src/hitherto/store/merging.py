"""The reads of `reading` for when a `same` link touches what was found."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from hitherto.backends.base import Direction
from hitherto.model import pooling, timeline
from hitherto.model.entry import ENTITY, RELATION, VALUE, Entry
from hitherto.model.fact import SAME
from hitherto.model.instant import Instant
from hitherto.model.pooling import Pools, Sought
from hitherto.model.resolution import Cardinality
from hitherto.model.row import Interval, Row
from hitherto.store.answers import Answer, Timeline
from hitherto.store.conclusions import still_held, still_lasting
from hitherto.store.handle import Store


class _End(NamedTuple):
    """What stands at the far end of a row, and all the names that it then goes by."""

    text: str
    names: list[str]


def _distinct(ends: Iterable[_End]) -> list[str]:
    kept: dict[str, None] = {}
    for text, names in ends:
        if kept.keys().isdisjoint(names):
            kept[text] = None
    return list(kept)


class _MergedAnswer(Answer):
    _ends: list[_End]

    @property
    def values(self) -> list[str]:
        return _distinct(self._ends)


class _MergedTimeline(Timeline):
    # By row, since `during` narrows a timeline in place.
    _ends: dict[Interval, _End]

    @property
    def values(self) -> list[str]:
        return _distinct(map(self._ends.__getitem__, self))


class Merged:
    """Reads at one `as_known`, which is no later than the stamp that came with `revision`."""

    def __init__(self, store: Store, revision: int, as_known: int) -> None:
        self._store, self._log, self._shapes = store, store.log, store.shapes
        self._revision, self._known = revision, as_known
        shape = store.shapes.since(revision, SAME)
        self.pools = shape.links.pools(as_known, shape.cardinality(as_known)) if shape.links else NO_LINKS

    def resolve(self, entity: str, relation: str, direction: Direction, as_of: Instant) -> Answer:
        naming, sought = self.pools.at(as_of.micros), Sought(entity, direction)
        entries, declared = self._entries(entity, relation, direction), self._declared(relation)
        held, conflicts = pooling.resolve(entries, naming, declared, sought, as_of=as_of.micros)
        held = still_held(self._store, held, as_of.micros, self._known)
        answer = _MergedAnswer(held, conflicts, direction, as_of, self._known)
        answer._ends = [self._far_end(row, direction, as_of) for row in answer.held]
        return answer

    def history(self, entity: str, relation: str, direction: Direction) -> Timeline:
        entries = self._entries(entity, relation, direction)
        found = self._intervals(entries, relation, Sought(entity, direction))
        return self._timeline(entity, timeline.in_order(found), lambda _: direction)

    def touch(self, entity: str) -> Timeline:
        family = self.pools.family(entity)
        by_relation: dict[str, set[Entry]] = {}
        for name in family.names:
            for entry in self._log.touching(name, self._known)[2]:
                by_relation.setdefault(entry[RELATION], set()).add(entry)
        own = [entry for entry in by_relation.pop(SAME, ()) if entry[ENTITY] == entity]
        found = family.links + [
            held for held in timeline.of_pair(own, self._declared(SAME)) if not held.names
        ]
        for relation, entries in by_relation.items():
            inbound = any(entry[ENTITY] not in family.names for entry in entries)
            if inbound and not self._shapes.since(self._revision, relation).independent_edges:
                entries.update(self._entries(entity, relation, "in"))
            found += self._intervals(list(entries), relation, Sought(entity, "both"))

        def side(held: Interval) -> Direction:
            if held.relation == SAME:
                return "in" if held.names and held.value == entity else "out"
            naming = self.pools.at(held.at.micros)
            return "out" if naming[held.entity] == naming[entity] else "in"

        return self._timeline(entity, timeline.in_order(found), side)

    def _intervals(self, entries: list[Entry], relation: str, sought: Sought) -> list[Interval]:
        """On a hub, most edges have no link at either end, and take the quick way."""
        plain: list[Entry] = []
        linked: list[Entry] = []
        independent = self._shapes.since(self._revision, relation).independent_edges
        for entry in entries:
            untouched = independent and not any(map(self.pools.is_linked, (entry[ENTITY], entry[VALUE])))
            (plain if untouched else linked).append(entry)
        found = pooling.intervals(linked, self.pools, self._declared(relation), sought)
        return found + timeline.of_independent_edges(plain, [VALUE, ENTITY])

    def _declared(self, relation: str) -> Cardinality | None:
        return self._shapes.since(self._revision, relation).cardinality(self._known)

    def _entries(self, entity: str, relation: str, direction: Direction) -> list[Entry]:
        """All that can bear on what the entity's family has, or on what points at it."""
        log, known, names = self._log, self._known, self.pools.family(entity).names
        if direction == "out" or self._shapes.since(self._revision, relation).independent_edges:
            return [entry for name in names for entry in log.entries(name, relation, direction, known)[2]]
        pairs = {entry for name in names for entry in log.pairs_pointing_at(name, relation, None, known)[2]}
        subjects = {entry[ENTITY] for entry in pairs}
        for kin in {kin for name in subjects for kin in self.pools.family(name).names} - subjects:
            pairs.update(log.entries(kin, relation, "out", known)[2])
        return list(pairs)

    def _timeline(
        self, entity: str, found: list[Interval], side: Callable[[Interval], Direction]
    ) -> Timeline:
        merged = _MergedTimeline(still_lasting(self._store, found, self._known), entity, Instant(self._known))
        merged._ends = {row: self._far_end(row, side(row), row.at) for row in merged}
        return merged

    def _far_end(self, row: Row, direction: Direction, as_of: Instant) -> _End:
        if direction == "out" and not row.names:
            return _End(row.value, [])
        name = row.value if direction == "out" else row.entity
        return _End(name, self.pools.at(as_of.micros).members(name))


NO_LINKS = Pools(lambda _: [])
