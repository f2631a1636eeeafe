"""Threads that share a `db`, and processes that share a store."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import hitherto
from tests.rows import edge, prop

# More than a write takes in before it locks, and than it needs to rebuild the indexes.
SEVERAL_BATCHES = 25_000


def python(code, *arguments):
    command = [sys.executable, "-c", f"import sys, hitherto\n{code}", *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_s5_eight_threads_that_send_the_same_rows_store_one_copy(db):
    rows = [edge("acme", "ceo", "ada", 2015), prop("acme", "city", "Leeds")]
    with ThreadPoolExecutor(8) as threads:
        receipts = list(threads.map(db.add, [rows] * 8))
    assert sum(receipt.recorded for receipt in receipts) == len(list(db.log())) == 2
    assert db.add([*rows, prop("acme", "size", "9")]).recorded == 1


def test_a_read_among_writers_can_be_repeated_with_its_echo(db):
    def write_and_read(n):
        db.add([edge("club", "has", f"member {n}")])
        return db.resolve("club", "has")

    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(write_and_read, range(60)))
    for n, answer in enumerate(answers):
        assert f"member {n}" in answer.values
        assert db.resolve("club", "has", as_of=answer.as_of, as_known=answer.as_known) == answer


def test_a_read_in_progress_blocks_no_write_and_sees_none(db):
    db.add(prop("e", "r", str(n), 2000) for n in range(2500))
    rows = iter(db.log())
    next(rows)
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(db.add, [prop("e", "r", "late", 2000)]).result(timeout=60).recorded == 1
    assert len(list(rows)) == 2499


def test_a_large_write_blocks_no_read_and_is_seen_only_whole(lasting_url):
    with hitherto.open(lasting_url) as db, hitherto.open(lasting_url) as other:
        db.add([edge("first", "in", "club", 2000)])

        def rows():
            yield from (edge(f"member {n}", "in", "club", 2000) for n in range(SEVERAL_BATCHES))
            for reader in (db, other):
                assert reader.resolve("club", "in", direction="in").values == ["first"]

        db.add(rows())
        assert len(other.resolve("club", "in", direction="in").values) == SEVERAL_BATCHES + 1


def test_a_slow_source_of_a_few_rows_keeps_no_writer_waiting(db):
    def slow_rows():
        yield prop("e", "r", "slow")
        writer = threading.Thread(target=db.add, args=([prop("e", "r", "quick")],))
        writer.start()
        writer.join(60)

    db.add(slow_rows())
    assert [row.value for row in db.log()] == ["quick", "slow"]


@pytest.mark.parametrize("interruption", [RuntimeError, KeyboardInterrupt])
def test_an_interrupted_write_leaves_nothing(db, interruption):
    def rows():
        yield from (prop(f"e{n}", "r", "v", 2000) for n in range(SEVERAL_BATCHES))
        raise interruption

    with pytest.raises(interruption):
        db.add(rows())
    assert list(db.log()) == []
    assert db.add([prop("e1", "r", "v", 2000)]).recorded == len(list(db.search("e1"))) == 1


def test_another_connections_declaration_and_retraction_are_seen_at_once(lasting_url):
    with hitherto.open(lasting_url) as db, hitherto.open(lasting_url) as other:
        assert db.resolve("acme", "ceo").values == []
        other.add(
            [
                edge("acme", relation, value, at)
                for relation in ("ceo", "in")
                for value, at in [("a", 1), ("b", 2)]
            ]
        )
        assert db.resolve("acme", "ceo").values == db.resolve("acme", "in").values == ["b", "a"]
        other.declare("ceo", cardinality="one")
        assert db.resolve("acme", "ceo").values == ["b"]
        other.add([prop("acme", "in", "", 3)])
        assert db.resolve("a", "in", direction="in").values == []


def test_e2_six_processes_that_open_a_new_store_beside_a_slow_model_lose_nothing(lasting_url):
    code = """
print(flush=True); input()
with hitherto.open(sys.argv[1]) as db:
    for first in range(0, 200, 5):
        db.add(hitherto.Assertion(sys.argv[2], "r", n, names=True) for n in range(first, first + 5))
"""
    writers = [python(code, lasting_url, n) for n in range(6)]
    for writer in writers:
        writer.stdout.readline()
    with ThreadPoolExecutor(6) as threads:
        done = threads.map(lambda writer: writer.communicate("go\n", timeout=120), writers)

        def slow_model(turn):
            list(done)
            return []

        with hitherto.open(lasting_url, embedder=False, extractor=slow_model) as waiting:
            assert waiting.remember("Hello").facts.processed == 1
    assert [writer.returncode for writer in writers] == [0] * 6
    with hitherto.open(lasting_url) as db:
        stamps = [row.known for row in db.log()]
    assert (len(stamps), len(set(stamps)), stamps) == (1200, 240, sorted(stamps))


def test_e2_no_lock_is_held_while_a_model_reads_a_turn(lasting_url):
    def model(turn):
        with python(
            "hitherto.open(sys.argv[1]).add([hitherto.Assertion('e', 'r', 'v')])", lasting_url
        ) as writer:
            writer.communicate(timeout=120)
        return []

    with hitherto.open(lasting_url, embedder=False, extractor=model) as db:
        assert db.remember("Hello").facts.processed == 1
        assert db.resolve("e", "r").values == ["v"]


def test_e3_a_writer_killed_mid_batch_loses_no_acknowledged_write_and_leaves_no_half(lasting_url):
    code = """
def rows():
    yield from (hitherto.Assertion(n, "r", "x" * 1500 + str(n), at=2000) for n in range(int(sys.argv[2])))
    print(flush=True); input()
db = hitherto.open(sys.argv[1])
db.add([{"entity": "kept", "relation": "r", "value": "v"}])
db.add(rows())
"""
    with python(code, lasting_url, SEVERAL_BATCHES) as writer:
        assert writer.stdout.readline() == "\n"
        writer.kill()
    with hitherto.open(lasting_url) as db:
        assert [row.entity for row in db.log()] == ["kept"]
        assert db.add([prop("next", "r", "v")]).recorded == 1


def test_a_source_that_reads_the_store_sees_nothing_of_its_own_write(db):
    alice = db.scope("alice")

    def rows():
        yield from (prop(f"e{n}", "r", "v", 2000) for n in range(SEVERAL_BATCHES))
        raise LookupError(alice.resolve("e1", "r").values)

    with pytest.raises(LookupError, match=r"\[\]"):
        alice.add(rows())
    db.scope("bob").add([prop("user", "secret", "bob's", 2000)])
    assert alice.resolve("user", "secret").values == []
