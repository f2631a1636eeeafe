"""Each example of the API's description, with the whole of its reply."""

from hashlib import sha256
from unittest.mock import ANY

import pytest

from tests.server.wire.client import BERTH, NOW, row

POINT = {"as_of": NOW, "as_known": NOW}


@pytest.fixture
def berth(api):
    """The example's row, as a read gives it."""
    tally = api.file(BERTH)
    assert tally == {"recorded": 1, "duplicate": 0, "refused": 0, "ids": [next(iter(api.db.log())).id]}
    return BERTH | {"id": tally["ids"][0], "seen": BERTH["at"], "knowable": NOW, "by": "port/ida"}


def test_the_raw_read_and_the_search(api, berth):
    assert api.get(entity="petrel") == {"assertions": [berth], "truncated": False}
    assert api.http.get("/v1/graph/search?q=petr+pier").json() == {"assertions": [berth], "truncated": False}


def test_resolve(api, berth):
    pair = {"entity": "petrel", "relation": "berth"}
    held = {"known": True, "winner": berth, "held": [berth], "contested": False}
    assert api.post("/resolve", **pair) == pair | POINT | held


def test_neighbors_and_path(api, berth):
    whole = {"truncated": False, "bound": 10000}
    assert api.post("/neighbors", seeds=["petrel"]) == {"entities": ["petrel", "pier4"], "depth": 1} | whole
    found = {"found": True, "hops": 1, "edges": [berth], "decay": 0.8, "weakest": berth}
    assert api.post("/path", from_="petrel", to="pier4") == found | POINT | whole


def test_diff(api, berth):
    assert api.post("/diff", from_="2024-01-01T00:00:00Z") == {
        "from": "2024-01-01T00:00:00Z", "from_known": NOW, "to": NOW, "to_known": NOW,
        "asserted": [berth], "superseded": [], "retracted": [], "truncated": False, "bound": 10000,
    }  # fmt: skip


def test_vocabulary(api, berth):
    strength = ["at", "knowable", "confidence", "digest"]
    assert api.get("/vocabulary") == {"relations": ["berth"], "schema": [], "rule": strength, "bound": 10000}


def test_derive(api, berth):
    [rule] = api.file(row("rule:h", "rule", "hosts(P, X) :- berth(X, P)"))["ids"]
    support = {"predicate": "berth", "subject": "petrel", "object": "pier4", "assertion": berth["id"]}
    derived = {
        "predicate": "hosts", "subject": "pier4", "object": "petrel", "rule": "rule:h", "rule_id": rule,
        "supports": [support], "from": berth["at"], "decay": 0.8, "weakest": berth["id"],
    }  # fmt: skip
    assert api.post("/derive", predicates=["hosts"]) == {
        "as_of": ANY, "as_known": ANY, "derived": [derived], "lemmas": [], "lost": [], "gained": [],
        "truncated": False, "bound": 10000, "steps": 10000000,
    }  # fmt: skip


def test_communities(api, berth):
    assert api.post("/communities") == POINT | {
        "level": 0, "levels": 1, "modularity": 0, "entities": 2, "edges": 1, "ceiling": 100000,
        "communities": [{"id": 0, "size": 2, "members": ["petrel", "pier4"]}],
        "truncated": False, "bound": 10000,
    }  # fmt: skip


def test_erase(api, berth):
    others = [
        {"store": name, "status": "unsupported", "removed": 0, "detail": ANY}
        for name in ("knowledge", "ai.memory")
    ]
    assert api.post("/erase", entity="petrel", reason="case 7") == {
        "entity": "petrel", "ids": [berth["id"]], "digest": sha256(f"32:{berth['id']}".encode()).hexdigest(),
        "stores": [{"store": "graph", "status": "erased", "removed": 1}, *others],
        "complete": False, "remaining": 0, "sources": ["log"], "at": NOW, "by": "port/ida", "receipt": ANY,
    }  # fmt: skip
    assert api.get()["assertions"] == []


def test_extract(api):
    triple = {"subject": "petrel", "predicate": "flag", "object": "blue", "section": 0}
    assert api.post("/extract", source="log", text="# petrel\nflag:: blue") == {"triples": [triple]}
    assert api.get()["assertions"] == []
