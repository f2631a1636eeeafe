"""Each kind of damage is planted behind the store's back, and must be named, and mended if it is derived."""

import shutil
import threading
from contextlib import closing

import apsw
import pytest

import hitherto
from benchmarks.crashes import embed
from hitherto import limits
from tests.rows import edge, prop

SAID = ["I live in Leeds.", "My sister Priya works at Larch.", "Is it raining?"]
TURN = "(SELECT min(number) FROM turn)"


def fill(db):
    db.add([edge("acme", "ceo", "ada", 2015, evidence="minutes 12"), prop("acme", "motto", "Ça tient", 2016)])
    db.withdraw(db.add([prop("acme", "size", "9", 2017)]).ids[0])
    db.scope("u1").remember(SAID, session="s", at="2025-01-05")
    db.scope("u1").remember(["I moved to York.", {"role": "user", "content": "Hello", "id": "m1"}])
    db.scope("u1").put_document("a.md", "# One\n\nOak.\n\n# Two\n\nAsh.", at="2024-01-01")
    db.scope("u1").put_document("a.md", "# One\n\nOak.\n\n# One\n\nOak.", at="2024-02-01")


def answers(db):
    hits = db.scope("u1").recall("Leeds", now="2025-06-01").hits
    return (
        [list(db.log()), list(db.search("tient")), list(db.search("minutes"))],
        [db.resolve("ada", "ceo", direction="in").values, db.resolve("acme", "motto").values],
        [(hit.text, hit.score) for hit in hits],
    )


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / "store.db"
    with hitherto.open(path, embedder=embed) as db:
        fill(db)
        return path, answers(db)


@pytest.fixture
def path(sound, tmp_path):
    return shutil.copy(sound[0], tmp_path / "store.db")


def plant(path, *scripts):
    for script in scripts:
        with closing(apsw.Connection(str(path))) as connection:
            connection.execute(script).fetchall()


def codes(damage):
    return {each.code for each in damage}


def test_a_store_in_ordinary_use_is_sound_and_all_of_it_is_checked(url):
    with hitherto.open(url, embedder=embed) as db:
        assert db.verify().ok
        fill(db)
        db.scope("u1").remember("Forget that I moved to York.")
        found = db.verify(repair=True)
        rows = len(list(db.log())) + len(list(db.scope("u1").log()))
    assert (found.damage, found.repaired, found.notes) == ([], [], [])
    assert found.checked["turns"] == 9
    # The store has rows of its own too.
    assert found.checked["rows"] >= rows


@pytest.mark.parametrize(
    "target", [{"entity": "ada"}, {"value": "Leeds"}, {"session": "s"}, {"document": "a.md"}]
)
def test_an_erasure_leaves_nothing_that_looks_like_damage(url, target):
    with hitherto.open(url, embedder=embed) as db:
        fill(db)
        for view in db, db.scope("u1"):
            view.erase(**target)
        assert db.verify().damage == []


def test_rows_that_came_by_csv_without_their_turns_are_not_damage(url, path, tmp_path):
    with hitherto.open(path) as db:
        db.scope("u1").export(tmp_path / "rows.csv")
    with hitherto.open(url) as db:
        db.import_file(tmp_path / "rows.csv")
        assert any(row.evidence and row.evidence.startswith("turn:") for row in db.log())
        assert db.verify().damage == []


def test_writes_beside_it_are_not_taken_for_damage(lasting_url):
    with hitherto.open(lasting_url, embedder=embed) as db:
        writer = threading.Thread(target=lambda: [db.remember(f"I live in Town{n}.") for n in range(10)])
        writer.start()
        found = db.verify().damage
        for _ in range(30):
            found += db.verify().damage if writer.is_alive() else []
        writer.join()
    assert found == []


def with_index_hidden(change):
    """Changes the table while SQLite believes that an index covers no rows."""
    edit = "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = {} WHERE name = 'entry_in'"
    return edit.format("sql || ' WHERE 0'"), change, edit.format("replace(sql, ' WHERE 0', '')")


DERIVED = {
    "a b-tree index": (
        "stale_index",
        "CREATE TABLE kept AS SELECT * FROM entry WHERE position = 1; DELETE FROM entry WHERE position = 1",
        *with_index_hidden("INSERT INTO entry SELECT * FROM kept; DROP TABLE kept"),
    ),
    "an index that is gone": ("missing_index", "DROP INDEX entry_in"),
    "words that are gone": ("stale_index", "INSERT INTO term_words (term_words) VALUES ('delete-all')"),
    "a stray word": ("stale_index", "INSERT INTO term_words (rowid, words) VALUES (999, '1xstray')"),
    "broken word pages": ("stale_index", "UPDATE term_words_data SET block = x'ffffffffff' WHERE id > 10"),
    "relations": ("stale_index", "UPDATE relation SET has_scalars = 0"),
    "unindexed terms": ("stale_index", "DELETE FROM unindexed_term"),
    "decision keys": ("stale_index", "DELETE FROM decision_key WHERE key > 0"),
    "decision addresses": ("stale_index", "UPDATE decision SET address = 7"),
    "a turn's terms": (
        "stale_index",
        f"UPDATE turn SET terms = zeroblob(length(terms)) WHERE number = {TURN}",
    ),
    "a missing vector": ("bad_vector", f"DELETE FROM vector WHERE turn = {TURN}"),
    "a short vector": ("bad_vector", "UPDATE vector SET data = x'00'"),
    "a vector of NaN": ("bad_vector", f"UPDATE vector SET data = x'{'ff' * 16}'"),
    "a job with no turn": ("orphan", "INSERT INTO job VALUES (999, 1, 0, 0, NULL, NULL)"),
    "a vector with no turn": ("orphan", "INSERT INTO vector VALUES (1, 2, 999, x'00')"),
}


@pytest.mark.parametrize("case", DERIVED)
def test_damage_to_what_is_derived_is_named_and_mended(path, sound, case):
    code, *scripts = DERIVED[case]
    plant(path, *scripts)
    with hitherto.open(path, embedder=embed) as db:
        found = db.verify()
        assert code in codes(found.damage)
        assert all(each.repairable for each in found.damage)
        assert db.verify().damage == found.damage
        mended = db.verify(repair=True)
        assert (mended.damage, mended.repaired) == ([], found.damage)
        assert answers(db) == sound[1]


LASTING = {
    "a value": ("wrong_address", "UPDATE term SET text = 'eve' WHERE text = 'ada'"),
    "a start": ("wrong_address", "UPDATE entry SET at = at + 1 WHERE position = 1"),
    "an address": ("wrong_address", "UPDATE entry SET address = 7 WHERE position = 1"),
    "a turn's text": ("wrong_address", "UPDATE turn SET text = replace(text, 'Leeds', 'Luton')"),
    "a message id": ("wrong_address", "UPDATE turn SET message_id = 'm2' WHERE message_id = 'm1'"),
    "a row's stamp": ("wrong_stamp", "UPDATE entry SET known = known * 2 WHERE position = 1"),
    "a tenant's stamp": ("wrong_stamp", "UPDATE tenant SET stamp = 0"),
    "a turn's stamp": ("wrong_stamp", "UPDATE turn SET known = 5 WHERE message_id = 'm1'"),
    "a cited turn": ("broken_evidence", f"DELETE FROM turn WHERE number = {TURN}"),
    "a cited span": ("broken_evidence", "UPDATE turn SET text = 'I' WHERE text LIKE '%York%'"),
    "a passage": ("broken_evidence", "DELETE FROM turn WHERE text LIKE '%Ash%'"),
    "a passage's text": ("wrong_address", "UPDATE turn SET text = replace(text, 'Ash', 'Elm')"),
    "a column": ("missing_table", "ALTER TABLE turn RENAME counts TO other"),
    "a filed row": ("missing_row", "DELETE FROM entry WHERE address IN (SELECT address FROM decision)"),
    "a term": ("orphan", "DELETE FROM term WHERE text = 'minutes 12'"),
    "a scope": ("orphan", "DELETE FROM scope WHERE name = 'u1'"),
    "a tenant": ("orphan", "DELETE FROM tenant"),
    "a decision": ("unreadable", "UPDATE decision SET body = substr(body, 1, 30)"),
    "metadata": ("unreadable", "UPDATE turn SET metadata = '{'"),
    "a text that is not UTF-8": (
        "damaged_file",
        "UPDATE term SET text = CAST(x'ff' AS TEXT) WHERE text = 'ada'",
    ),
    "a field of another type": ("unreadable", "UPDATE entry SET at = 'soon' WHERE position = 1"),
    "a table": ("missing_table", "DROP TABLE job"),
}


@pytest.mark.parametrize("case", LASTING)
def test_damage_to_the_record_is_named_and_never_papered_over(path, case):
    code, script = LASTING[case]
    plant(path, script)
    with hitherto.open(path, embedder=embed) as db:
        for found in db.verify(), db.verify(repair=True):
            assert code in codes(each for each in found.damage if not each.repairable)
            assert not any(word in str(found.to_json()) for word in ("Leeds", "York", "acme", "tient"))


@pytest.mark.parametrize("key", [None, "sesame"])
def test_a_page_that_was_written_over_is_found(path, key):
    with hitherto.open(path) as db:
        db.rekey(key)
    with closing(apsw.Connection(str(path))) as connection:
        connection.pragma("key", key or "")
        page = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'turn'").get
    with path.open("rb+") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xee" * 64)
    with hitherto.open(path, key=key) as db:
        assert "damaged_file" in codes(db.verify(repair=True).damage)


def test_vectors_are_left_alone_when_their_embedder_is_not_at_hand(path):
    plant(path, DERIVED["a missing vector"][1])
    with hitherto.open(path, embedder=False) as db:
        found = db.verify(repair=True)
    assert (codes(found.damage), found.repaired) == ({"bad_vector"}, [])
    assert "embedder" in found.notes[0]


def test_a_long_report_is_cut_and_counts_the_rest(path, monkeypatch):
    monkeypatch.setattr(limits, "DAMAGE_LISTED", 2)
    plant(path, "UPDATE entry SET address = 7 WHERE scope = 1")
    with hitherto.open(path, tenant="another") as db:
        found = db.verify()
    assert (len(found.damage), found.unlisted) == (2, {"wrong_address": 2})
    assert found.damage[0].message.startswith("Tenant 'default': the row at position 1")
