from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

import hitherto
from hitherto.memory.identity import overlap
from tests.talk import Toy, counts, stored, user

T = "2024-05-01T10:00Z"


def test_s5_eight_threads_that_send_one_call_store_one_copy(url):
    with hitherto.open(url, embedder=Toy()) as db, ThreadPoolExecutor(8) as pool:
        receipts = list(pool.map(lambda _: db.remember(user("one", "two"), session="a", at=T), range(8)))
        assert sorted(map(counts, receipts)) == [(0, 2, 0)] * 7 + [(2, 0, 0)]
        assert [receipt.unembedded for receipt in receipts] == [0] * 8
        assert counts(db.remember(user("one", "two", "three"), session="a", at=T)) == (1, 2, 0)
        assert stored(db) == ["one", "two", "three"]


def test_s5_the_same_words_at_another_time_or_place_or_by_another_are_new(db):
    db.remember(user("hello"), session="a", at=T)
    assert db.remember(user("hello"), session="a", at="2024-05-01T19:00+09:00").recorded == 0
    assert db.remember(user("hello"), session="a", at="2024-05-02").recorded == 1
    assert db.remember(user("hello"), session="b", at=T).recorded == 1
    assert db.remember(user("hello", name="Ines"), session="a", at=T).recorded == 1
    assert db.scope("u").remember(user("hello"), session="a", at=T).recorded == 1


def test_equal_turns_of_one_call_are_all_kept(db):
    assert counts(db.remember(user("yes", "no", "yes"), at=T)) == (3, 0, 0)
    assert counts(db.remember(user("yes", "no", "yes", "yes"), at=T)) == (1, 3, 0)


def test_undated_turns_are_duplicates_only_where_the_call_repeats_the_sessions_end(db):
    for city in ("Paris", "Rome", "Paris", "Paris"):
        db.remember(user(city))
    assert stored(db) == ["Paris", "Rome", "Paris"]
    assert counts(db.remember(user("Paris", "Rome", "Paris", "Oslo"))) == (1, 3, 0)
    assert counts(db.remember(user("Paris", "Oslo", "Rome"))) == (1, 2, 0)
    assert stored(db) == ["Paris", "Rome", "Paris", "Oslo", "Rome"]


def test_a_message_id_is_the_identity_within_its_session(db):
    db.remember(user("hello", id="1"), session="a", at=T)
    assert counts(db.remember(user("hello", "hello", id="1"), session="a")) == (0, 2, 0)
    assert counts(db.remember(user("other", id="1"), session="b")) == (1, 0, 0)


def test_other_words_under_a_stored_id_are_refused_not_lost(db):
    receipt = db.remember(user("hello", "edited", id="1"))
    assert [(reason.index, reason.code) for reason in receipt.reasons] == [(1, "id_taken")]
    assert db.remember(user("edited", id="1")).refused == 1
    assert stored(db) == ["hello"]


def test_a_redelivery_takes_no_stamp_and_gives_the_same_ids(db, clock):
    first = db.remember(user("one", "two"))
    clock.advance(days=1)
    again = db.remember(user("one", "two"))
    assert (again.known, again.ids) == (first.known, first.ids)


def test_turns_and_facts_share_one_write_clock(db):
    fact = db.add([{"entity": "a", "relation": "b", "value": "c"}])
    assert db.remember(user("x")).known.micros == fact.known.micros + 1


@given(st.text("ab", max_size=9), st.text("ab", max_size=9))
def test_overlap_is_the_longest_end_that_is_also_a_start(old, new):
    assert overlap(old, new) == max(n for n in range(len(new) + 1) if old.endswith(new[:n]))
