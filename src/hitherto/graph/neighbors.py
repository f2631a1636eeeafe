"""What lies within some hops of an entity."""

from dataclasses import dataclass, field

from hitherto import limits
from hitherto.graph.arguments import Way
from hitherto.graph.results import Bounded
from hitherto.graph.view import View
from hitherto.model.row import Interval


@dataclass(frozen=True, kw_only=True)
class Neighbors(Bounded):
    """`entities` are in order of hops and then of name, the seeds first. `depth` is the deepest reached."""

    entities: list[str]
    hops: dict[str, int] = field(repr=False)
    edges: list[Interval] = field(repr=False)
    depth: int
    # For each entity that was looked at, how many of its neighbours are not here.
    left_out: dict[str, int]


def neighbors(
    view: View, seeds: list[str], relations: list[str], way: Way, *, depth: int, limit: int, fan_out: int
) -> Neighbors:
    frontier = sorted({view.names[seed] for seed in seeds})
    hops = dict.fromkeys(frontier, 0)
    edges: dict[Interval, None] = {}
    unlisted: dict[str, set[str]] = {}
    full = False
    for hop in range(1, depth + 1):
        reached: list[str] = []
        for entity in frontier:
            steps = sorted(view.steps(entity, relations, way), key=lambda step: step.to)
            new = list(dict.fromkeys(step.to for step in steps if step.to not in hops))
            room = max(limit - len(hops), 0)
            taken = new[: min(room, fan_out)]
            hops |= dict.fromkeys(taken, hop)
            reached += taken
            unlisted[entity] = set(new[len(taken) :])
            edges |= {step.edge: None for step in steps if step.to in hops}
            if full := min(len(new), fan_out) > room or len(edges) > limits.GRAPH_ITEMS:
                break
        if full:
            break
        frontier = sorted(reached)
    left_out = {entity: count for entity, names in unlisted.items() if (count := len(names - hops.keys()))}
    entities = sorted(hops, key=lambda entity: (hops[entity], entity))
    return Neighbors(
        entities=entities,
        hops={entity: hops[entity] for entity in entities},
        edges=list(edges)[: limits.GRAPH_ITEMS],
        depth=max(hops.values(), default=0),
        left_out=left_out,
        truncated=full or bool(left_out),
        bound=limit,
        same=view.same(hops),
        as_of=view.as_of,
        as_known=view.as_known,
    )
