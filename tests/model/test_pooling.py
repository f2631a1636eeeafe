"""Pools of names with no store around them."""

import random

import pytest

from hitherto.model import pooling
from hitherto.model.calendar import micros_of
from hitherto.model.entry import ENTITY, RELATION, VALUE
from hitherto.model.pooling import Pools, Sought, holds
from hitherto.model.row import entry_of
from tests import naive_graph as naive
from tests.model.entries import admitted, claim_of, entries_of
from tests.naive import NaiveStore
from tests.rows import edge, prop, spans

NAMES = "abcd"


def pools_of(entries, declared=None):
    links = [entry for entry in entries if entry[RELATION] == "same"]
    return Pools(lambda name: [link for link in links if name in (link[ENTITY], link[VALUE])], declared)


def stated(claims):
    return {(claim.entity, claim.value, claim.names, claim.at, claim.confidence) for claim in claims}


@pytest.mark.parametrize("seed", range(24))
def test_pooled_rows_and_their_intervals_agree_with_the_naive_model(seed):
    rng, model = random.Random(seed), NaiveStore()
    model.declare("r", declared := rng.choice([None, "one"]))
    for link, count in [(False, 8), (True, 3), (False, 8)]:
        model.add(claims := [naive._claim(rng, NAMES, link, rng.random() < 0.2) for _ in range(count)])
        if rng.random() < 0.4:
            model.withdraw(claims[0])
    entries = entries_of(model)
    pools, rows = pools_of(entries), [entry for entry in entries if entry[RELATION] == "r"]
    name, way = rng.choice(NAMES), ["out", "in", "both"][seed % 3]
    intervals = pooling.intervals(rows, pools, declared, Sought(name, way))
    for year in naive.YEARS:
        facts, main = naive.facts(model, NAMES, year, model.writes)
        facts, instant = [fact for fact in facts if fact.relation == "r"], micros_of(year)
        naming = pools.at(instant)
        assert {each: naming[each] for each in NAMES} == main
        assert naming.members(name) == [each for each in NAMES if main[each] == main[name]]
        outward = [fact for fact in facts if fact.entity == main[name] and way != "in"]
        inward = [fact for fact in facts if fact.names and fact.value == main[name] and way != "out"]
        for sought, expected in [(None, facts), (Sought(name, way), outward + inward)]:
            held, _ = pooling.resolve(rows, naming, declared, sought, as_of=instant)
            assert stated(naive.renamed(claim_of(entry), main) for entry in held) == stated(expected)
        assert {entry_of(each) for each in intervals if holds(each, instant)} == set(held)


def test_conflicts_come_back_under_the_names_that_they_were_filed_with():
    rows = [admitted(edge(name, "r", value, 2000)) for name, value in ["ax", "by", "cx", "cz"]]
    pools = pools_of([admitted(edge("b", "same", "a"))])
    found = pooling.resolve(rows, pools.at(0), "one", None, as_of=micros_of(2001))
    assert found == (rows[::2], rows[1::2])
    [held] = pooling.intervals(rows, pools, "one", Sought("b", "out"))
    assert (held.entity, [row.entity for row in held.conflicts]) == ("a", ["b"])


def test_rows_that_a_link_makes_equal_count_once_under_the_first_name():
    rows = [admitted(edge(name, "r", "x", 2000)) for name in "ba"]
    naming = pools_of([admitted(edge("a", "same", "b"))]).at(0)
    assert pooling.resolve(rows, naming, None, None, as_of=micros_of(2001)) == ([rows[1]], [])


def test_where_same_holds_one_value_a_later_link_ends_the_earlier():
    links = [admitted(edge("a", "same", name, at)) for name, at in [("b", 2000), ("c", 2005)]]
    assert pools_of(links).at(micros_of(2006)).members("a") == ["a", "b", "c"]
    assert pools_of(links, "one").at(micros_of(2006)).members("a") == ["a", "c"]


def test_a_scalar_links_nothing_and_a_name_with_no_links_is_its_own_family():
    pools = pools_of([admitted(prop("a", "same", "b", 2000))])
    for name in "abz":
        family = pools.family(name)
        assert (family.names, family.links, family.pool(name, micros_of(2001))) == (
            {name},
            [],
            (name, [name]),
        )


def test_a_row_that_holds_across_the_start_of_a_link_has_one_interval():
    pools = pools_of([admitted(edge("b", "same", "a", 2005, until=2007))])
    found = pooling.intervals([admitted(prop("a", "r", "x", "unknown"))], pools, None, Sought("a", "out"))
    assert spans(found) == [("x", "unknown", None)]


def test_a_scalar_that_spells_a_linked_name_is_not_renamed():
    rows = [admitted(prop("z", "r", value, 2000)) for value in "ab"]
    naming = pools_of([admitted(edge("b", "same", "a"))]).at(0)
    assert pooling.resolve(rows, naming, None, None, as_of=micros_of(2001)) == (rows[:1], rows[1:])
    assert list(pooling.names_in(rows)) == ["z", "z"]
