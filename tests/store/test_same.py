"""Names that `same` links are read as one entity."""

import random
from itertools import product

import pytest

import hitherto
from hitherto.client.results import decode, encode
from hitherto.model.pooling import holds
from hitherto.store import links
from tests import naive_graph as naive
from tests.rows import edge, prop, spans


@pytest.fixture
def moved(db):
    db.add([prop("ada", "city", "Leeds", 2010), prop("A. King", "city", "York", 2015)])
    return db


def test_a_link_pools_both_names_for_all_world_time_from_when_it_is_known(moved):
    before = moved.resolve("ada", "city")
    moved.add([edge("A. King", "same", "ada")])
    for name in ("ada", "A. King"):
        assert moved.resolve(name, "city", as_of=2012).values == ["Leeds"]
        assert spans(moved.history(name, "city")) == [("Leeds", "2010", "2015"), ("York", "2015", None)]
        assert moved.during(name, "city", 2016).values == ["York"]
    assert moved.resolve("ada", "city").held[0].entity == "A. King"
    assert moved.resolve("ada", "city", as_known=before.as_known).values == ["Leeds"]
    assert moved.resolve("ada", "city", merge=False).values == ["Leeds"]


def test_a_withdrawal_separates_and_leaves_the_past_as_it_was(moved):
    link = moved.add([edge("A. King", "same", "ada")])
    assert moved.resolve("ada", "city").values == ["York"]
    moved.withdraw(link.ids[0])
    assert moved.resolve("ada", "city").values == ["Leeds"]
    assert moved.resolve("ada", "city", as_known=link.known).values == ["York"]


def test_a_dated_link_pools_only_while_it_holds(moved):
    moved.add([edge("A. King", "same", "ada", 2018, until=2020)])
    assert spans(moved.history("ada", "city")) == [
        ("Leeds", "2010", "2018"),
        ("York", "2018", "2020"),
        ("Leeds", "2020", None),
    ]


def test_two_names_of_one_value_neither_conflict_nor_count_twice(db):
    db.declare("ceo", cardinality="one")
    db.add([edge("acme", "ceo", name, 2015, source=name) for name in ("ada", "A. King")])
    db.add([edge(name, "won", "medal", year) for name, year in (("ada", 2001), ("A. King", 2002))])
    assert db.resolve("acme", "ceo").contested
    db.add([edge("A. King", "same", "ada")])
    assert not db.resolve("acme", "ceo").contested
    winners = db.resolve("medal", "won", direction="in")
    assert (winners.values, len(winners.held)) == (["A. King"], 2)


def test_a_link_from_another_connection_is_seen_at_once(lasting_url):
    with hitherto.open(lasting_url) as reader, hitherto.open(lasting_url) as writer:
        writer.add([prop("c", "colour", "red", 2000), edge("a", "same", "b")])
        assert reader.resolve("a", "colour").values == []
        writer.add([edge("c", "same", "b")])
        assert reader.resolve("a", "colour").values == ["red"]


def test_a_hub_is_read_alike_once_all_links_are_loaded(db, monkeypatch):
    monkeypatch.setattr(links, "_LOOK_UPS_BEFORE_LOADING", 4)
    db.add(edge(f"m{n}", "in", "club", 2000 + n) for n in range(10))
    db.add([edge("m0", "same", "m1"), edge("the club", "same", "club")])
    assert db.resolve("the club", "in", direction="in").values == [f"m{n}" for n in range(9, 0, -1)]


def statements(rows, main):
    return {
        (main[row.entity], row.relation, main[row.value] if row.names else row.value, row.confidence)
        for row in rows
        if row.relation != "same"
    }


@pytest.mark.parametrize("seed", range(4))
def test_every_read_agrees_with_the_naive_model_on_both_clocks(db, seed, request):
    model, stamps = naive.play(random.Random(request.node.name), db, names="abcd")
    for write, known in list(enumerate(stamps, 1))[-3:]:
        moments = {year: naive.facts(model, "abcd", year, write) for year in naive.YEARS}
        for name in "abcd":
            touching = db.touch(name, as_known=known)
            sides = list(product(naive.RELATIONS, ("out", "in")))
            histories = [db.history(name, r, as_known=known, direction=way) for r, way in sides]
            for year, (facts, main) in moments.items():
                instant, everything = hitherto.Instant.parse(year).micros, set()
                for (relation, way), history in zip(sides, histories, strict=True):
                    expected = statements(
                        (
                            fact
                            for fact in facts
                            if fact.relation == relation
                            and (fact.entity if way == "out" else fact.names and fact.value) == main[name]
                        ),
                        main,
                    )
                    answer = db.resolve(name, relation, as_of=year, as_known=known, direction=way)
                    assert statements(answer.held, main) == expected
                    assert {row.id for row in history if holds(row, instant)} == {
                        row.id for row in answer.held
                    }
                    everything |= expected
                assert statements((row for row in touching if holds(row, instant)), main) == everything


def test_merged_results_can_be_sent_to_a_client(moved):
    moved.add([edge("A. King", "same", "ada")])
    for found in (moved.resolve("ada", "city"), moved.during("ada", "city", 2012), moved.touch("ada")):
        assert decode(encode(found)).to_json() == found.to_json()
