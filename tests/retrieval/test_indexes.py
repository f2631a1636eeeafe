import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import hitherto
from hitherto.api.core import store_of
from hitherto.retrieval import indexes
from tests.talk import Toy, texts, user

WORDS = ["tea", "dog", "beagle", "walk", "rain", "train", "soup", "cello", "red", "mill"]


def chatter(seed, calls):
    draw = random.Random(seed)
    for call in range(calls):
        said = [
            " ".join(draw.choices(WORDS, k=draw.choice([1, 3, 8, 400]))) for _ in range(draw.randint(1, 3))
        ]
        yield {"messages": user(*said, ""), "session": f"{seed}/{draw.randrange(4)}", "at": f"{1990 + call}"}


def ranking(found):
    return [(hit.text, hit.session, pytest.approx(hit.score, abs=1e-4)) for hit in found.hits]


def test_a_recall_as_known_then_is_the_recall_that_was_made_then(lasting_url):
    with hitherto.open(lasting_url, embedder=Toy()) as db:
        then = []
        for call in chatter(1, 25):
            db.remember(**call)
            then.append(db.recall("my dog in the rain", k=5))
    with hitherto.open(lasting_url, embedder=Toy()) as db:
        for found in then:
            again = db.recall("my dog in the rain", k=5, as_of=found.as_of, as_known=found.as_known)
            assert ranking(again) == ranking(found) and again.as_known == found.as_known
        assert db.recall("dog", as_known="2001").hits == []


def test_several_scopes_rank_as_if_they_were_one(url):
    with hitherto.open(url, embedder=Toy()) as db:
        for scope, seed in (("a", 2), ("b", 3)):
            for call in chatter(seed, 8):
                db.scope(scope).remember(**call)
                db.scope("both").remember(**call)
        for by in ("turn", "session"):
            found = db.recall("tea and a walk", k=30, by=by, scopes=["a", "b", "empty"])
            assert ranking(found) == ranking(db.scope("both").recall("tea and a walk", k=30, by=by))
            assert {hit.scope for hit in found.hits} == {"a", "b"}


def test_a_view_cannot_search_another_scope(db):
    db.scope("b").remember(user("tea"))
    assert db.recall("tea").hits == db.scope("a").recall("tea").hits == []
    with pytest.raises(hitherto.Error, match="only the scope"):
        db.scope("a").recall("tea", scopes=["a", "b"])


def test_s4_tenants_that_write_the_same_names_at_once_each_read_their_own(lasting_url):
    def work(tenant):
        with hitherto.open(lasting_url, tenant, embedder=Toy(tenant)) as db:
            for day in range(1, 10):
                db.remember(user("tea", f"tea for {tenant}"), session="s", at=f"2024-01-0{day}")
            return sorted(texts(db.recall("tea", k=100)))

    with ThreadPoolExecutor() as pool:
        for tenant, found in zip(("north", "south"), pool.map(work, ("north", "south")), strict=True):
            assert found == ["tea"] * 9 + [f"tea for {tenant}"] * 9


def test_another_scopes_turns_move_no_score(db):
    db.remember(user("tea and soup", "rain"))
    before = ranking(db.recall("tea rain"))
    db.scope("other").remember(user(*["tea"] * 50))
    assert ranking(db.recall("tea rain")) == before


def test_another_writers_turn_is_seen_and_only_it_is_loaded(lasting_url, monkeypatch):
    with hitherto.open(lasting_url) as db:
        reader = type(store_of(db).backend.turns("default", ""))
    loaded, index_rows = [], reader.index_rows

    def counting(*arguments):
        rows = index_rows(*arguments)
        loaded.extend(rows)
        return rows

    monkeypatch.setattr(reader, "index_rows", counting)
    with (
        hitherto.open(lasting_url, embedder=False) as one,
        hitherto.open(lasting_url, embedder=False) as other,
    ):
        one.remember(user("tea", "soup"))
        assert one.recall("cello").hits == []
        other.remember(user("cello"), session="other")
        assert texts(one.recall("cello")) == texts(one.recall("cello")) == ["cello"]
    assert len(loaded) == 3


def test_readers_beside_a_writer_see_exactly_what_their_stamp_covers(url):
    with hitherto.open(url, embedder=Toy()) as db, ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(db.remember, user(f"tea {n}"), session=n) for n in range(2)]
        reads = []
        for number in range(2, 40):
            writes.append(pool.submit(db.remember, user(f"tea {number}"), session=number))
            reads.append(pool.submit(db.recall, "tea", 100))
        stamps = [write.result().known for write in writes]
        for found in (read.result() for read in reads):
            assert len(found.hits) == sum(stamp <= found.as_known for stamp in stamps)


def test_a_scope_that_was_dropped_from_memory_is_loaded_again(db, monkeypatch):
    monkeypatch.setattr(indexes, "KEPT_BYTES", 1)
    for scope in "abab":
        db.scope(scope).remember(user(f"tea {scope}"))
        assert texts(db.scope(scope).recall("tea")) == [f"tea {scope}"]
