"""What only a SQLite file can get wrong."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest

import hitherto
from hitherto import limits
from hitherto.backends.sqlite import database, queries, schema, terms, writer
from hitherto.store import filing, writing
from tests.rows import counts, edge, prop


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


def code_of(act):
    with pytest.raises(hitherto.Error) as refusal:
        act()
    return refusal.value.code


def foreign_database(path):
    apsw.Connection(str(path)).execute("CREATE TABLE orders (id)").connection.close()


@pytest.mark.parametrize(
    "make",
    [foreign_database, lambda path: path.write_text("a,b,c\n" * 999), lambda path: path.write_text("\n")],
)
def test_e3_a_file_that_is_no_store_is_refused_and_left_unchanged(path, make):
    make(path)
    before = path.read_bytes()
    assert code_of(lambda: hitherto.open(path)) == "not_a_store"
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_a_file_of_a_newer_format_is_refused(path):
    hitherto.open(path).close()
    apsw.Connection(str(path)).pragma("user_version", schema.FORMAT_VERSION + 1)
    assert code_of(lambda: hitherto.open(path)) == "newer_format"


def test_a_file_that_was_cut_short_is_called_damaged(path):
    with hitherto.open(path) as db:
        db.add(prop(f"e{n}", "r", "v", 2000) for n in range(3000))
    path.write_bytes(path.read_bytes()[:150_000])
    with pytest.raises(hitherto.Error, match="is cut short") as caught:
        hitherto.open(path)
    assert caught.value.code == "damaged"


def test_what_cannot_be_opened_says_why(path):
    assert code_of(lambda: hitherto.open(path, create=False)) == "no_store"
    assert code_of(lambda: hitherto.open(path / "deeper.db")) == "cannot_open"
    assert code_of(lambda: hitherto.open(path.parent)) == "cannot_open"
    assert code_of(lambda: hitherto.open("mysql://host/db")) == "unsupported_backend"
    assert list(path.parent.iterdir()) == []


def test_a_closed_store_says_so_and_leaves_one_file(path):
    with hitherto.open(path) as db:
        db.add([prop("e", "r", "v")])
        db.resolve("e", "r")
    assert code_of(lambda: db.resolve("e", "r")) == code_of(lambda: db.add([prop("e", "r", "w")])) == "closed"
    assert list(path.parent.iterdir()) == [path]


def test_a_relative_path_survives_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with hitherto.open("store.db") as db:
        db.add([prop("e", "r", "v")])
        monkeypatch.chdir(tmp_path.parent)
        assert db.resolve("e", "r").values == ["v"]


def test_a_writer_that_waits_too_long_says_so(path, monkeypatch):
    monkeypatch.setattr(limits, "WRITE_WAIT_SECONDS", 0.02)
    with hitherto.open(path) as db:
        holder = apsw.Connection(str(path))
        holder.execute("BEGIN IMMEDIATE")
        assert code_of(lambda: db.add([prop("e", "r", "v")])) == "busy"


def test_a_thread_can_start_to_read_while_another_waits_to_write(path, monkeypatch):
    waiting = threading.Event()
    monkeypatch.setattr(database, "_keep_waiting", lambda _: waiting.set() or time.sleep(0.5) or True)
    with (
        hitherto.open(path) as db,
        ThreadPoolExecutor(1) as thread,
        closing(apsw.Connection(str(path))) as holder,
    ):
        holder.execute("BEGIN IMMEDIATE")
        thread.submit(db.add, [prop("e", "r", "v")])
        waiting.wait()
        assert db.resolve("e", "r").values == []


def test_a_write_inside_a_write_is_an_error_not_a_deadlock(path):
    with hitherto.open(path) as db:

        def rows():
            yield from [prop("e", "r", "v", 2000)] * writing.READ_AHEAD_ROWS
            yield db.add([prop("e", "r", "inner")])

        assert code_of(lambda: db.add(rows())) == "nested_write"


def test_rebuilt_indexes_and_an_emptied_term_cache_change_nothing(path, monkeypatch):
    rows = [edge(f"e{n % 41}", "in", f"club {n % 7}", 2000 + n % 2) for n in range(900)]
    rows += [prop(f"e{n}", "state", "on") for n in range(50)]

    def load(location):
        with hitherto.open(location, clock=lambda: hitherto.Instant.parse(2025).to_datetime()) as db:
            db.add([*rows[:5], *rows[-5:]])
            return counts(db.add(rows)), list(db.log()), list(db.search("e4"))

    plainly = load(":memory:")
    monkeypatch.setattr(filing, "BATCH_ROWS", 20)
    monkeypatch.setattr(writer, "REBUILD_FROM_ROWS", 20)
    monkeypatch.setattr(terms, "_CACHE_BYTES", 2000)
    assert load(path) == plainly
    assert plainly[0] == (614, 336, 0)
    connection = apsw.Connection(str(path))
    assert connection.pragma("integrity_check") == "ok"
    assert {row[1] for row in connection.execute("PRAGMA index_list(entry)")} == set(schema.ENTRY_INDEXES)


@pytest.mark.parametrize(
    "sql",
    [
        *queries.ENTRIES.values(),
        *queries.COVERING.values(),
        *(
            queries.NEWEST,
            queries.PAIRS_POINTING,
            queries.PAIRS_EVER_POINTING,
            queries.TOUCHING,
            queries.BY_ADDRESS,
        ),
    ],
    ids=range(9),
)
def test_no_read_of_a_pair_scans_the_log(path, sql):
    hitherto.open(path).close()
    parameters = [1] * max(n for n in range(1, 7) if f"?{n}" in sql)
    steps = [step for *_, step in apsw.Connection(str(path)).execute(f"EXPLAIN QUERY PLAN {sql}", parameters)]
    on_entries = [step for step in steps if step.split()[1:2] in (["e"], ["c"])]
    assert on_entries
    assert all(step.startswith("SEARCH") and "entry_scope" not in step for step in on_entries), steps


def test_the_word_index_keeps_nothing_of_names_that_are_erased_one_by_one(path):
    names = ["zorvanequillby", "marbletwick", "oxenthorpian"]
    with hitherto.open(path) as db:
        # With pages this small, FTS5's own merging keeps the record of a deletion.
        db._store.backend._database._writer.execute(
            "INSERT INTO term_words (term_words, rank) VALUES ('pgsz', 32)"
        )
        for name in names:
            db.add([edge(name, "-", name)])
        for name in names:
            db.erase(entity=name)
            assert name[-6:].encode() not in path.read_bytes()


def test_a_long_read_puts_off_the_rewrite_and_the_log_does_not_grow_meanwhile(path, monkeypatch):
    monkeypatch.setattr(database, "_READER_WAIT_SECONDS", 0.01)
    with hitherto.open(path, embedder=False) as db, closing(apsw.Connection(str(path))) as reader:
        db.add([prop("zorvane", "town", "Leeds")])
        reader.execute("BEGIN; SELECT count(*) FROM entry").fetchall()
        assert not db.erase(entity="zorvane").scrubbed
        size = (log := path.with_name("store.db-wal")).stat().st_size
        assert db.process().warnings
        assert log.stat().st_size == size
        reader.execute("COMMIT")
        assert db.process().warnings == []
        assert b"zorvane" not in path.read_bytes() + log.read_bytes()
