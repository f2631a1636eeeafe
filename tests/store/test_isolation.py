"""Tenants and scopes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import hitherto
from tests.rows import edge, prop


def everything(db):
    reads = [
        db.resolve("mira", "city").held,
        db.history("mira", "city"),
        db.touch("mira"),
        db.log(),
        db.search("mira"),
    ]
    return {row.value for read in reads for row in read}


def test_s4_tenants_that_write_the_same_names_read_only_their_own(lasting_url):
    def work(tenant):
        with hitherto.open(lasting_url, tenant=tenant) as db:
            assert db.add([prop("same", "row", "everywhere", 2000)]).recorded == 1
            for year in range(2000, 2010):
                db.add([prop("mira", "city", tenant, year)])
            return everything(db)

    tenants = ["north", "south", "North", "north "]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, tenants)) == [{tenant, "everywhere"} for tenant in tenants]


@pytest.mark.parametrize("target", [{"entity": "mira"}, {"session": "a"}, {"tenant": "north"}])
def test_s4_an_erasure_leaves_the_same_names_in_another_tenant(lasting_url, target):
    def found(db):
        return len(db.recall("Mira", role="user").hits), [turn.text for turn in db.turns("a")], everything(db)

    with (
        hitherto.open(lasting_url, "north", embedder=False) as north,
        hitherto.open(lasting_url, "North", embedder=False) as other,
    ):
        for db in north, other:
            db.add([prop("mira", "city", "Ghent", 2020)])
            db.remember("Is Mira in?", session="a", at="2024-01-01")
            assert found(db) == (1, ["Is Mira in?"], {"Ghent"})
        north.erase(**target)
        assert (found(north)[0], found(other)) == (0, (1, ["Is Mira in?"], {"Ghent"}))


def test_each_tenant_has_its_own_clock(lasting_url):
    with (
        hitherto.open(lasting_url, tenant="north") as north,
        hitherto.open(lasting_url, tenant="south") as south,
    ):
        north.add([prop("e", "r", "v", 2000)])
        assert south.add([prop("e", "r", "v", 2000)], known=2001).known.year == 2001


def test_a_scope_sees_neither_another_nor_the_common_one(db):
    views = {"common": db, "u1": db.scope("u1"), "U1": db.scope("U1")}
    for name, view in views.items():
        view.add([prop("mira", "city", name, 2000)])
    assert [everything(view) for view in views.values()] == [{name} for name in views]
    assert everything(db.scope("nobody")) == set()


def test_ids_and_declarations_stay_in_their_scope(db):
    [row_id, _] = db.scope("u1").add([edge("acme", "ceo", "ada", 2015), edge("acme", "ceo", "bo", 2018)]).ids
    db.declare("ceo", cardinality="one")
    with pytest.raises(hitherto.Error, match="no row with the id"):
        db.withdraw(row_id)
    assert db.scope("u1").resolve("acme", "ceo").values == ["bo", "ada"]


def test_closing_a_view_leaves_the_store_open(db):
    with db.scope("u1") as view:
        view.add([prop("e", "r", "v")])
    assert db.scope("u1").resolve("e", "r").values == ["v"]


@pytest.mark.parametrize("name", ["", " ", None, 42, "a\0b", "x" * 513])
def test_a_bad_name_never_falls_back_to_the_common_scope(db, name):
    with pytest.raises(hitherto.Error, match="scope's name"):
        db.scope(name)
