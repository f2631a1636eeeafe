"""The path of fewest hops between two entities, among edges that hold together or that follow in time."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from hitherto.graph.arguments import Way
from hitherto.graph.results import Bounded
from hitherto.graph.view import Step, View
from hitherto.model.instant import Instant
from hitherto.model.row import Interval

_BACKWARDS: dict[Way, Way] = {"out": "in", "in": "out", "both": "both"}


@dataclass(frozen=True, kw_only=True)
class Path(Bounded):
    """If `truncated`, none was found but one may exist: `cut` names the bound that ended the search."""

    found: bool
    hops: int
    # In the order of travel. Each edge is crossed at the instant beside it in `times`.
    entities: list[str]
    edges: list[Interval]
    times: list[Instant]
    # The product of the edges' confidences, and the first edge of the least. None if one is not stated.
    decay: float | None
    weakest: Interval | None
    cut: str | None
    visited_edges: int


class _Hop(NamedTuple):
    to: str
    edge: Interval
    when: Instant


class _Ways(NamedTuple):
    edges: list[Step]
    links: list[Step]


class Search:
    """One search. `limit` bounds the entities that it reaches."""

    def __init__(self, view: View, relations: list[str], way: Way, *, max_hops: int, limit: int) -> None:
        self._view, self._relations, self._way = view, relations, way
        self._max_hops, self._limit = max_hops, limit
        self._visited = 0
        self._ways: dict[str, _Ways] = {}
        self._cut: str | None = None

    def at_an_instant(self, start: str, end: str) -> Path:
        """Searches from both ends, always widening the smaller side."""
        start, end = self._view.names[start], self._view.names[end]
        ahead, behind = _Side(start, self._way), _Side(end, _BACKWARDS[self._way])
        hops = 0
        while not (meeting := ahead.frontier & behind.frontier):
            if not (ahead.frontier and behind.frontier):
                return self._path(start, None)
            near, far = sorted((ahead, behind), key=lambda side: len(side.frontier))
            if hops == self._max_hops:
                self._cut = "max_hops"
            else:
                self._widen(near, room=self._limit - len(far.came_from))
            if self._cut:
                return self._path(start, None)
            hops += 1
        return self._path(start, self._through(meeting, ahead, behind, end))

    def _widen(self, side: "_Side", room: int) -> None:
        level: dict[str, list[Step]] = {}
        for entity in sorted(side.frontier):
            for to, edge in self._view.steps(entity, self._relations, side.way):
                self._visited += 1
                if to not in side.came_from:
                    level.setdefault(to, []).append(Step(entity, edge))
            if len(side.came_from) + len(level) > room:
                self._cut = "limit"
                return
        side.came_from |= level
        side.frontier = set(level)

    def _through(self, meeting: set[str], ahead: "_Side", behind: "_Side", end: str) -> list[_Hop]:
        """The shortest path that reaches each entity from the first name, by the first relation."""
        before = ahead.came_from
        while meeting:
            onward: dict[str, list[Step]] = {}
            for entity in meeting:
                for to, edge in behind.came_from[entity]:
                    onward.setdefault(to, []).append(Step(entity, edge))
            before |= onward
            meeting = set(onward)
        hops = []
        while before[end]:
            previous, edge = min(before[end], key=_preference)
            hops.append(_Hop(end, edge, self._view.as_of))
            end = previous
        return hops[::-1]

    def through_time(self, start: str, end: str, since: Instant) -> Path:
        """Each edge is crossed while it holds, no earlier than the one before, from `since` to `as_of`.

        Every round adds one hop, and goes on only from names that it reached earlier in time than any round
        before it.
        """
        earliest: dict[str, Instant] = {}
        routes = self._with_other_names({start: _Route(since, None, None)}, earliest)
        for hop in range(self._max_hops + 1):
            if end in routes or not routes:
                return self._path(start, routes[end].hops() if routes else None)
            if hop == self._max_hops:
                break
            arrivals: dict[str, _Route] = {}
            for name in sorted(routes):
                for crossing in self._crossings(name, routes[name].when):
                    best = (
                        arrivals[crossing.to].when if crossing.to in arrivals else earliest.get(crossing.to)
                    )
                    if best is None or crossing.when < best:
                        arrivals[crossing.to] = _Route(crossing.when, crossing, routes[name])
                        earliest[crossing.to] = crossing.when
                if len(earliest) > self._limit:
                    self._cut = "limit"
                    return self._path(start, None)
            routes = self._with_other_names(arrivals, earliest)
        self._cut = "max_hops"
        return self._path(start, None)

    def _crossings(self, name: str, arrived: Instant) -> Iterator[_Hop]:
        for to, edge in self._ways_from(name).edges:
            self._visited += 1
            if when := self._first_chance(edge, arrived):
                yield _Hop(to, edge, when)

    def _ways_from(self, name: str) -> _Ways:
        """What was filed under this very name. One read serves a whole family that never parts."""
        if name not in self._ways:
            family = self._view.pools.family(name)
            ways = {member: _Ways([], []) for member in family.names}
            for edge in dict.fromkeys(self._view.edges(name, self._relations, self._way)):
                if edge.entity in ways and self._way != "in":
                    ways[edge.entity].edges.append(Step(edge.value, edge))
                if edge.value in ways and self._way != "out":
                    ways[edge.value].edges.append(Step(edge.entity, edge))
            for link in family.links:
                ways[link.entity].links.append(Step(link.value, link))
                ways[link.value].links.append(Step(link.entity, link))
            never_parts = all(cut.unknown for cut in family.cuts)
            self._ways |= ways if never_parts else {name: ways[name]}
        return self._ways[name]

    def _with_other_names(
        self, routes: dict[str, "_Route"], earliest: dict[str, Instant]
    ) -> dict[str, "_Route"]:
        """A link is crossed like an edge, while it holds, but is no hop."""
        earliest |= {name: route.when for name, route in routes.items()}
        waiting = sorted(filter(self._view.pools.is_linked, routes))
        for name in waiting:
            for other, link in self._ways_from(name).links:
                when = self._first_chance(link, routes[name].when)
                if when and (other not in earliest or when < earliest[other]):
                    routes[other], earliest[other] = routes[name]._replace(when=when), when
                    waiting.append(other)
        return routes

    def _first_chance(self, edge: Interval, arrived: Instant) -> Instant | None:
        when, until = max(arrived, edge.at), edge.until
        return when if when <= self._view.as_of and (until is None or when < until) else None

    def _path(self, start: str, hops: list[_Hop] | None) -> Path:
        edges = [hop.edge for hop in hops or ()]
        entities = [] if hops is None else [start, *(hop.to for hop in hops)]
        rated = bool(edges) and all(edge.confidence for edge in edges)
        return Path(
            found=hops is not None,
            hops=len(edges),
            entities=entities,
            edges=edges,
            times=[hop.when for hop in hops or ()],
            decay=prod(edge.confidence for edge in edges) if rated else None,
            weakest=min(edges, key=lambda edge: edge.confidence) if rated else None,
            cut=self._cut,
            visited_edges=self._visited,
            truncated=self._cut is not None,
            bound=self._max_hops if self._cut == "max_hops" else self._limit,
            same=self._view.same(entities),
            as_of=self._view.as_of,
            as_known=self._view.as_known,
        )


class _Side:
    """What one end has reached, each with every step that leads one hop back towards that end."""

    def __init__(self, end: str, way: Way) -> None:
        self.way = way
        self.came_from: dict[str, list[Step]] = {end: []}
        self.frontier = {end}


class _Route(NamedTuple):
    when: Instant
    last: _Hop | None
    before: "_Route | None"

    def hops(self) -> list[_Hop]:
        return [*self.before.hops(), self.last] if self.before and self.last else []


def _preference(step: Step) -> tuple[object, ...]:
    edge = step.edge
    return step.to, edge.relation, -edge.at.micros, -edge.confidence, edge.entity, edge.value, edge.id
