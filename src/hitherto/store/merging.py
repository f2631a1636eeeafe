"""The reads of `reading` for when a `same` link touches what was found."""

from collections.abc import Callable, Iterable

from hitherto.backends.base import Direction
from hitherto.model import pooling, timeline
from hitherto.model.entry import ENTITY, RELATION, Entry
from hitherto.model.fact import SAME
from hitherto.model.instant import Instant
from hitherto.model.pooling import Pools, Sought
from hitherto.model.resolution import Cardinality
from hitherto.model.row import Interval
from hitherto.store.answers import Answer, Timeline
from hitherto.store.conclusions import still_held, still_lasting
from hitherto.store.handle import Store


class _MergedAnswer(Answer):
    ends: list[str]

    @property
    def values(self) -> list[str]:
        return list(self.ends)


class _MergedTimeline(Timeline):
    # Worked out when asked for, since `during` narrows a timeline in place.
    ends_of: Callable[[Timeline], list[str]]

    @property
    def values(self) -> list[str]:
        return self.ends_of(self)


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
        ends = ((_far_end(row, direction), as_of.micros) for row in map(Interval, held))
        answer.ends = self._distinct(ends)
        return answer

    def history(self, entity: str, relation: str, direction: Direction) -> Timeline:
        entries = self._entries(entity, relation, direction)
        found = pooling.intervals(entries, self.pools, self._declared(relation), Sought(entity, direction))
        return self._timeline(entity, found, lambda _: direction)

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
            found += pooling.intervals(
                list(entries), self.pools, self._declared(relation), Sought(entity, "both")
            )

        def side(held: Interval) -> Direction:
            if held.relation == SAME:
                return "in" if held.names and held.value == entity else "out"
            return "out" if held.entity in self.pools.at(held.at.micros).members(entity) else "in"

        return self._timeline(entity, timeline.in_order(found), side)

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
        merged.ends_of = lambda rows: self._distinct(
            (_far_end(row, side(row)), row.at.micros) for row in rows
        )
        return merged

    def _distinct(self, ends: Iterable[tuple[tuple[str, bool], int]]) -> list[str]:
        """The far ends in order, leaving out one that is then the same as an earlier one."""
        kept: dict[str, None] = {}
        for (text, is_name), as_of in ends:
            if not is_name or kept.keys().isdisjoint(self.pools.at(as_of).members(text)):
                kept[text] = None
        return list(kept)


NO_LINKS = Pools(lambda _: [])


def _far_end(held: Interval, direction: Direction) -> tuple[str, bool]:
    """The text at the other end, and whether it names an entity."""
    return (held.value, held.names) if direction == "out" else (held.entity, True)
