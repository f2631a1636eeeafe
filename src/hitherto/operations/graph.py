"""The operations that read the store as a graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from hitherto import limits
from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.graph.results import Bounded
from hitherto.operations.table import AsKnown, Entity, Help, Merge, operation
from hitherto.store.hints import unknown_names

AsOf = Annotated[
    str | None, Help("The instant in the world. A bare year or month means its start. Now, if left out.")
]
Relations = Annotated[list[str] | None, Help("Keep to these relations.", flag="--relation")]
Way = Annotated[Literal["both", "out", "in"], Help("Follow edges forwards, backwards, or both ways.")]
Offset = Annotated[int, Help("Go on where the last reply was cut.")]

# A hint costs a search by words, and a few are enough to show what is wrong.
_MOST_HINTED = 5


@dataclass(frozen=True)
class Explored:
    """What a graph read found, and what may have been meant by names that the store does not have."""

    found: Bounded
    hints: list[str]

    def to_json(self) -> dict[str, Any]:
        return {**self.found.to_json(), "hints": self.hints}


@operation()
def entity(
    db: Memory,
    entity: Entity,
    *,
    as_of: AsOf = None,
    as_known: AsKnown = None,
    relations: Relations = None,
    limit: Annotated[int, Help("The most rows in each list.")] = 50,
    offset: Offset = 0,
    merge: Merge = True,
) -> Explored:
    """Show an entity's page: its properties, its edges each way, and what has ended."""
    found = db.entity(
        entity, as_of=as_of, as_known=as_known, relations=relations, limit=limit, offset=offset, merge=merge
    )
    return _hinted(db, found, [entity], relations)


@operation()
def neighbors(
    db: Memory,
    seeds: Annotated[list[str], Help("The entities to start from.")],
    *,
    depth: Annotated[int, Help("The most hops.")] = 1,
    as_of: AsOf = None,
    as_known: AsKnown = None,
    relations: Relations = None,
    direction: Way = "both",
    limit: Annotated[int, Help("The most entities.")] = 200,
    fan_out: Annotated[
        int | None, Help("The most new entities from any one, so that a hub can't fill the reply.")
    ] = None,
    merge: Merge = True,
) -> Explored:
    """Show the entities within some hops, and the edges that lead to them."""
    found = db.neighbors(
        seeds, depth=depth, as_of=as_of, as_known=as_known, relations=relations, direction=direction,
        limit=limit, fan_out=fan_out, merge=merge,
    )  # fmt: skip
    return _hinted(db, found, seeds, relations)


@operation()
def path(
    db: Memory,
    start: Annotated[str, Help("The entity to start from.")],
    end: Annotated[str, Help("The entity to reach.")],
    *,
    as_of: AsOf = None,
    as_known: AsKnown = None,
    relations: Relations = None,
    direction: Way = "both",
    time_respecting: Annotated[
        bool, Help("The edges need not hold together, only one after another.")
    ] = False,
    since: Annotated[str | None, Help("A time-respecting path that sets out no earlier than this.")] = None,
    max_hops: Annotated[int, Help("The longest path to look for.")] = limits.GRAPH_HOPS,
    limit: Annotated[int, Help("The most entities that the search may reach.")] = limits.GRAPH_ITEMS,
    merge: Merge = True,
) -> Explored:
    """Show how two entities are connected, in the fewest hops."""
    found = db.path(
        start, end, as_of=as_of, as_known=as_known, relations=relations, direction=direction,
        time_respecting=time_respecting, since=since, max_hops=max_hops, limit=limit, merge=merge,
    )  # fmt: skip
    return _hinted(db, found, [start, end], relations)


@operation()
def diff(
    db: Memory,
    entity: Annotated[str | None, Help("Only what is said of this.")] = None,
    *,
    since: Annotated[str | None, Help("What changed in the world since this instant?")] = None,
    since_known: Annotated[str | None, Help("What changed in the record since then?")] = None,
    as_of: AsOf = None,
    as_known: AsKnown = None,
    relations: Relations = None,
    limit: Annotated[int, Help("The most pairs of entity and relation.")] = 200,
    offset: Offset = 0,
    merge: Merge = True,
) -> Explored:
    """Show what changed between two points, in the world or in the record."""
    found = db.diff(
        entity, since=since, since_known=since_known, as_of=as_of, as_known=as_known, relations=relations,
        limit=limit, offset=offset, merge=merge,
    )  # fmt: skip
    return _hinted(db, found, [] if entity is None else [entity], relations)


@operation()
def vocabulary(
    db: Memory,
    *,
    counts: Annotated[
        bool, Help("Count each relation's facts that hold. This reads the whole scope.")
    ] = False,
    as_of: AsOf = None,
    as_known: AsKnown = None,
    limit: Annotated[int, Help("The most relations.")] = 1000,
    merge: Merge = True,
) -> Explored:
    """List the relations, and what is declared about them."""
    return Explored(
        db.vocabulary(as_of=as_of, as_known=as_known, counts=counts, limit=limit, merge=merge), []
    )


@operation()
def communities(
    db: Memory,
    *,
    as_of: AsOf = None,
    as_known: AsKnown = None,
    relations: Relations = None,
    level: Annotated[int, Help("0 is the coarsest, and higher levels have smaller groups.")] = 0,
    limit: Annotated[int, Help("The most members, of all groups together.")] = 10_000,
    merge: Merge = True,
) -> Explored:
    """Show the groups of closely linked entities, the largest first."""
    found = db.communities(
        as_of=as_of, as_known=as_known, relations=relations, level=level, limit=limit, merge=merge
    )
    return _hinted(db, found, [], relations)


def _hinted(db: Memory, found: Bounded, entities: Iterable[str], relations: list[str] | None) -> Explored:
    store = store_of(db)
    asked = [*((name, None) for name in entities), *((None, name) for name in relations or ())]
    hints: list[str] = []
    for names in dict.fromkeys(asked):
        if len(hints) < _MOST_HINTED:
            hints += unknown_names(store, *names)
    return Explored(found, hints)
