"""The graph at one point of both clocks, read one entity at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hitherto.backends.base import Direction, Selection
from hitherto.graph.arguments import Way
from hitherto.model.entry import RELATION
from hitherto.model.fact import SAME
from hitherto.model.instant import Instant
from hitherto.model.pooling import holds
from hitherto.model.row import Interval
from hitherto.store import reading
from hitherto.store.handle import LATEST, Store, known_bound, moment
from hitherto.store.merging import NO_LINKS, Merged


class Step(NamedTuple):
    """An edge, and the entity at its other end."""

    to: str
    edge: Interval


class View:
    """Both instants are pinned when it is made, so a write during a walk can't show."""

    def __init__(self, store: Store, as_of: object, as_known: object, merge: bool = True) -> None:
        self.store, self.merge = store, merge
        stamp = store.log.latest_stamp()
        self.as_known = Instant(min(known_bound(as_known), stamp))
        self.as_of = Instant(max(store.clock(), stamp)) if as_of is None else moment(as_of, "as_of")
        self.revision = store.log.profile(SAME).revision
        self.pools = Merged(store, self.revision, self.as_known.micros).pools if merge else NO_LINKS
        self.names = self.pools.at(self.as_of.micros)

    def intervals(self, entity: str, relations: Sequence[str], way: Way) -> Sequence[Interval]:
        """An entity's rows at all times. With "in" and no relations, those out of it come too."""
        if not relations and way != "out":
            return reading.touch(self.store, entity, self.as_known, self.merge)
        directions: list[Direction] = ["out", "in"] if way == "both" else [way]
        return [
            held
            for relation in relations or self._own_relations(entity)
            for direction in directions
            for held in reading.history(self.store, entity, relation, direction, self.as_known, self.merge)
        ]

    def edges(self, entity: str, relations: Sequence[str], way: Way) -> Iterator[Interval]:
        """Of those, the edges. While merging, a link is none: its ends are one entity."""
        for held in self.intervals(entity, relations, way):
            if held.names and not (self.merge and held.relation == SAME):
                yield held

    def steps(self, main: str, relations: Sequence[str], way: Way) -> Iterator[Step]:
        """The edges that hold, and the main names that they lead to."""
        names, as_of = self.names, self.as_of.micros
        for edge in self.edges(main, relations, way):
            if holds(edge, as_of):
                subject, value = names[edge.entity], names[edge.value]
                if subject == main and way != "in":
                    yield Step(value, edge)
                elif value == main and way != "out":
                    yield Step(subject, edge)

    def same(self, entities: Iterable[str]) -> dict[str, list[str]]:
        """The other names of those that have any."""
        return {
            main: [name for name in members if name != main]
            for main in sorted(set(map(self.names.__getitem__, entities)))
            if len(members := self.names.members(main)) > 1
        }

    def _own_relations(self, entity: str) -> list[str]:
        # From the subject's side alone, so that a walk outwards never reads what points at a hub.
        return sorted(
            {
                entry[RELATION]
                for name in self.pools.family(entity).names
                for _, entry in self.store.log.page(Selection(name), self.as_known.micros, 0, LATEST)
            }
        )
