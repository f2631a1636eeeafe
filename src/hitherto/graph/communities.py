"""Groups of entities with more edges among them than to the rest, by igraph's Louvain method."""

import random
import threading
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from hitherto.errors import InvalidInput, missing_extra
from hitherto.graph import whole
from hitherto.graph.results import Bounded, Record
from hitherto.graph.view import View
from hitherto.model.entry import ENTITY, FLAGS, NAMES, RELATION, VALUE

# igraph has one source of random numbers for the whole process.
_RANDOMNESS = threading.Lock()
_CENTRAL = 3


@dataclass(frozen=True, kw_only=True)
class Community(Record):
    """`central` are its best connected members. `members` are sorted, and fewer than `size` if cut."""

    id: int
    size: int
    central: list[str]
    members: list[str] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Communities(Bounded):
    """The largest first, with `bound` members in all. The counts are those of the whole graph."""

    communities: list[Community] = field(repr=False)
    count: int
    level: int
    levels: int
    modularity: float
    entities: int
    edges: int


def communities(view: View, relations: list[str], *, level: int, limit: int) -> Communities:
    with missing_extra("graph", "Finding communities"):
        import igraph
    weights = _weights(view, relations)
    names = sorted({name for ends in weights for name in ends})
    number = {name: place for place, name in enumerate(names)}
    graph = igraph.Graph(len(names), [(number[one], number[other]) for one, other in sorted(weights)])
    graph.es["weight"] = [weights[ends] for ends in sorted(weights)]
    levels = _louvain(igraph, graph)
    if level >= len(levels):
        raise InvalidInput(
            f"There is no level {level}. This graph has 0, the coarsest, to {len(levels) - 1}.", "bad_limit"
        )
    # Louvain can leave a community in pieces, and each piece counts as one.
    label = levels[level]
    inside = [edge for edge, (one, other) in enumerate(graph.get_edgelist()) if label[one] == label[other]]
    pieces = graph.subgraph_edges(inside, delete_vertices=False).connected_components()
    degree = graph.degree()
    listed, room = [], limit
    for place, members in enumerate(sorted(pieces, key=lambda members: (-len(members), members[0]))):
        if room <= 0:
            break
        central = sorted(members, key=lambda member: -degree[member])[:_CENTRAL]
        listed.append(
            Community(
                id=place,
                size=len(members),
                central=[names[member] for member in central],
                members=[names[member] for member in members[:room]],
            )
        )
        room -= len(members)
    return Communities(
        communities=listed,
        count=len(pieces),
        level=level,
        levels=len(levels),
        modularity=graph.modularity(pieces.membership, "weight") if weights else 0.0,
        entities=len(names),
        edges=len(weights),
        truncated=len(names) > limit,
        bound=limit,
        same=view.same(name for community in listed for name in community.members),
        as_of=view.as_of,
        as_known=view.as_known,
    )


def _weights(view: View, relations: list[str]) -> Counter[tuple[str, str]]:
    """For each two entities, the number of distinct relations and directions between them."""
    edges = {
        (view.names[entry[ENTITY]], view.names[entry[VALUE]], entry[RELATION])
        for entry in whole.facts(view, relations)
        if entry[FLAGS] & NAMES
    }
    return Counter((min(one, other), max(one, other)) for one, other, _ in edges if one != other)


def _louvain(igraph: Any, graph: Any) -> list[list[int]]:
    """Each entity's community at each level, the coarsest first. Sorted input and a seed fix it."""
    if not graph.ecount():
        return [[]]
    with _RANDOMNESS:
        igraph.set_random_number_generator(random.Random(0))
        try:
            levels = graph.community_multilevel("weight", return_levels=True)
        finally:
            igraph.set_random_number_generator(random)
    return [found.membership for found in reversed(levels)] or [list(range(graph.vcount()))]
