"""Random graphs with links, withdrawals and one-valued relations, checked by brute force on both clocks."""

import random
from itertools import product

import pytest

from hitherto.model.pooling import holds
from tests import naive_graph as naive

NAMES = "abcdefg"
WAYS = ["out", "in", "both"]


@pytest.fixture(params=range(5))
def world(request, db):
    # The name has the back end in it too, so each gets other worlds.
    rng = random.Random(request.node.name)
    model, stamps = naive.play(rng, db, names=NAMES, rows=16)
    write = rng.choice([len(stamps), len(stamps), rng.randrange(1, len(stamps) + 1)])
    return rng, model, write, stamps


def arcs(facts, way, relations=None):
    edges = [fact for fact in facts if fact.names and (not relations or fact.relation in relations)]
    forwards = {(edge.entity, edge.value, edge.relation) for edge in edges}
    backwards = {(value, entity, relation) for entity, value, relation in forwards}
    return {"out": forwards, "in": backwards, "both": forwards | backwards}[way]


def distances(arcs, start):
    hops = {start: 0}
    for hop in range(len(NAMES)):
        hops = {to: hop + 1 for entity, to, _ in arcs if hops.get(entity) == hop} | hops
    return hops


def test_neighbors_and_paths_at_an_instant(db, world):
    rng, model, write, stamps = world
    for year, way, merge in product(rng.sample(range(2001, 2006), 2), WAYS, [True, False]):
        relations = rng.choice([None, None, ["r"]])
        point = {"as_of": year, "as_known": stamps[write - 1], "merge": merge}
        point |= {"direction": way, "relations": relations}
        facts, main = naive.facts(model, NAMES, year, write, merge=merge)
        graph, start = arcs(facts, way, relations), rng.choice(NAMES)
        hops = distances(graph, main[start])
        assert db.neighbors(start, depth=2, **point).hops == {name: n for name, n in hops.items() if n <= 2}
        for end in NAMES:
            path = db.path(start, end, **point)
            assert (path.found, path.hops, path.truncated) == (
                main[end] in hops,
                hops.get(main[end], 0),
                False,
            )
            assert path.entities[-1:] == [main[end]] * path.found
            for before, after, edge in zip(path.entities, path.entities[1:], path.edges, strict=False):
                ways_in = [(a, r) for a, b, r in graph if b == after and hops.get(a) == hops[after] - 1]
                assert (before, edge.relation) == min(ways_in)
                assert {main[edge.entity], main[edge.value]} == {before, after}


def test_time_respecting_paths(db, world):
    rng, model, write, stamps = world
    for way, merge in product(WAYS, [True, False]):
        years, start = range(rng.randrange(1999, 2003), rng.randrange(2003, 2008)), rng.choice(NAMES)
        fewest = {start: 0}
        for year in years:
            facts, main = naive.facts(model, NAMES, year, write, merge=merge)
            graph = arcs(facts, way)
            reached = [(distances(graph, main[name]), spent) for name, spent in fewest.items()]
            costs = {
                name: [hops[main[name]] + spent for hops, spent in reached if main[name] in hops]
                for name in NAMES
            }
            fewest = {name: min(ways) for name, ways in costs.items() if ways}
        for end in NAMES:
            path = db.path(
                start,
                end,
                since=years[0],
                as_of=years[-1],
                as_known=stamps[write - 1],
                direction=way,
                merge=merge,
            )
            assert (path.found, path.hops) == (end in fewest, fewest.get(end, 0))
            assert path.times == sorted(path.times)
            assert all(time.year in years for time in path.times)
            assert all(holds(edge, time.micros) for edge, time in zip(path.edges, path.times, strict=True))


def triples(rows, main):
    return {
        (main[row.entity], row.relation, main[row.value] if row.names else row.value)
        for row in rows
        if row.relation in naive.RELATIONS
    }


def test_snapshots_pages_and_diffs(db, world):
    rng, model, write, stamps = world
    for merge in (True, False):
        year, since, since_write = *rng.sample(naive.YEARS, 2), rng.randrange(1, write + 1)
        point = {"as_of": year, "as_known": stamps[write - 1], "merge": merge}
        facts, main = naive.facts(model, NAMES, year, write, merge=merge)
        now = triples(facts, main)
        assert triples(db.snapshot(**point).rows, main) == now
        for name in NAMES:
            page = db.entity(name, **point)
            own = {fact for fact in now if fact[0] == main[name]}
            assert triples(page.properties + page.outgoing, main) == own
            assert triples(page.incoming, main) == {fact for fact in now if fact[2] == main[name]} - own
        was = triples(db.snapshot(as_of=since, as_known=stamps[since_write - 1], merge=merge).rows, main)
        diff = db.diff(since=since, since_known=stamps[since_write - 1], relations=list("rs"), **point)
        assert triples(diff.asserted + [change.now for change in diff.superseded], main) == now - was
        assert triples([change.was for change in diff.superseded + diff.retracted], main) == was - now
