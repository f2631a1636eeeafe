import asyncio
from typing import TypedDict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

import hitherto
from hitherto.integrations.langgraph import HithertoStore

labels = st.sampled_from(["a", "ab", "a/b", " é"])
namespaces = st.lists(labels, min_size=1, max_size=3).map(tuple)
texts = st.sampled_from(["", "# x\nowner:: [[Ada]]", "```", "a\r\nb\u2028c\x85", "nul\0", "long " * 900])
values = st.fixed_dictionaries({"n": st.integers(0, 3), "inner": st.fixed_dictionaries({"text": texts})})
writes = st.lists(st.tuples(namespaces, st.sampled_from(["k", "K", "k/"]), st.none() | values), max_size=8)


@pytest.fixture
def db(clock):
    with hitherto.open(":memory:", clock=clock, embedder=False) as opened:
        yield opened


@settings(max_examples=30)
@given(writes, labels)
def test_it_answers_as_langgraphs_own_store_does(writes, label):
    def contents(items):
        return {(item.namespace, item.key): item.value for item in items}

    with hitherto.open(":memory:", embedder=False) as db:
        ours, theirs = HithertoStore(db), InMemoryStore()
        for namespace, key, value in writes:
            for store in (ours, theirs):
                store.put(namespace, key, value) if value else store.delete(namespace, key)
            assert (item.value if (item := ours.get(namespace, key)) else None) == value
        for wanted in (None, {"n": {"$gte": 1, "$ne": 2}}, {"inner": {"text": ""}}):
            found = [contents(store.search((label,), filter=wanted)) for store in (ours, theirs)]
            assert found[0] == found[1]
        # Theirs goes on listing a namespace that it has emptied or looked in.
        refilled = InMemoryStore()
        for item in theirs.search((), limit=99):
            refilled.put(item.namespace, item.key, item.value)
        for options in ({}, {"prefix": (label,), "max_depth": 2}, {"suffix": ("*", label)}, {"offset": 1}):
            assert ours.list_namespaces(**options) == refilled.list_namespaces(**options)
        assert db.facts() == []


def test_a_graph_finds_by_meaning_in_its_own_namespace(default_embedder):
    class State(TypedDict):
        found: str

    async def look(state, *, store: BaseStore):
        [item] = await store.asearch(("memories", "u1"), query="what does she like to eat?", limit=1)
        return {"found": item.value["text"]}

    with hitherto.open(":memory:") as db:
        store = HithertoStore(db)
        store.put(("memories", "u1"), "1", {"text": "Loves pizza and pasta"})
        store.put(("memories", "u1"), "2", {"text": "Works as a plumber"})
        store.put(("memories", "u2"), "3", {"text": "She likes to eat soup"})
        graph = StateGraph(State).add_node(look).add_edge(START, "look").compile(store=store)
        assert asyncio.run(graph.ainvoke({"found": ""})) == {"found": "Loves pizza and pasta"}


def test_a_past_version_can_be_read_and_a_search_finds_only_the_current_one(db, clock):
    store = HithertoStore(db)
    store.put(("u",), "home", {"city": "Porto"})
    clock.set("2025-07-01")
    store.put(("u",), "home", {"city": "Ghent"})
    assert [item.value for item in store.search(("u",), query="Porto")] == [{"city": "Ghent"}]
    past = HithertoStore(db, as_of="2025-06-15")
    assert past.get(("u",), "home").value == {"city": "Porto"}
    with pytest.raises(hitherto.Error, match="only reads"):
        past.delete(("u",), "home")
