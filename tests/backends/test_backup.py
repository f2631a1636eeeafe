import os
import threading
from collections import Counter

import pytest

import hitherto
from benchmarks.crashes import embed
from tests.rows import prop


def code_of(act):
    with pytest.raises(hitherto.Error) as refusal:
        act()
    return refusal.value.code


def contents(db):
    hits = db.scope("u1").recall("home town", now="2025-06-01").hits
    return list(db.log()), list(db.scope("u1").facts()), [(hit.text, hit.score) for hit in hits], db.policy()


@pytest.fixture
def restored(request, monkeypatch):
    """Gives the store in a backup of `url`. That of a file is one already."""
    if "postgres" not in request.node.callspec.params.values():
        return lambda url, file: file
    server = request.getfixturevalue("postgres")
    monkeypatch.setenv("PATH", str(server.programs), prepend=os.pathsep)
    return server.restore


def test_a_backup_answers_as_its_store_did_and_can_be_written_to(url, tmp_path, restored):
    with hitherto.open(url, embedder=embed) as db:
        db.withdraw(db.add([prop("ada", "town", "York", 2001), prop("ada", "town", "Hull", 2002)]).ids[1])
        db.scope("u1").remember("I live in Leeds.", at="2025-01-05")
        db.scope("u1").hold("case 7")
        db.retain(36_500)
        written, then = db.scope("u2").backup(tmp_path / "copy.db"), contents(db)
        db.add([prop("ada", "town", "Bath")])
    assert written.bytes == (tmp_path / "copy.db").stat().st_size
    with hitherto.open(restored(url, written.file), embedder=embed) as db:
        assert contents(db) == then
        assert db.add([prop("ada", "town", "Bath")]).recorded == 1
        assert db.verify().ok


def test_a_backup_beside_a_writer_holds_whole_writes_and_all_that_were_done(lasting_url, tmp_path, restored):
    done = []
    with hitherto.open(lasting_url) as db:
        batches = ([prop(f"e{n}", f"r{m}", "v", 2000) for m in range(50)] for n in range(40))
        writer = threading.Thread(target=lambda: [done.append(db.add(batch)) for batch in batches])
        writer.start()
        while writer.is_alive():
            before = len(done)
            written = db.backup(tmp_path / "copy.db", overwrite=True)
            with hitherto.open(restored(lasting_url, written.file)) as copy:
                sizes = Counter(row.entity for row in copy.log())
                assert set(sizes.values()) <= {50}
                assert len(sizes) >= before
                assert copy.verify().ok


def test_a_lost_store_is_restored_with_all_its_tenants(tmp_path):
    path = tmp_path / "store.db"
    for tenant in "ab":
        with hitherto.open(path, tenant, key="sesame") as db:
            db.add([prop("tenant", "is", tenant)])
            db.backup(tmp_path / "copy.db", overwrite=True)
    path.write_bytes(b"ruined")
    with hitherto.open(tmp_path / "copy.db", key="sesame") as db:
        db.backup(path, overwrite=True)
    for tenant in "ab":
        with hitherto.open(path, tenant, key="sesame") as db:
            assert db.resolve("tenant", "is").values == [tenant]


def test_a_backup_replaces_nothing_by_surprise(tmp_path):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "link").symlink_to(tmp_path / "store.db")
    with hitherto.open(tmp_path / "store.db") as db, hitherto.open(tmp_path / "other.db"):
        assert code_of(lambda: db.backup(tmp_path / "notes")) == "file_exists"
        for name, code in {
            **dict.fromkeys(["store.db", "store.db-wal", "link", "other.db"], "in_use"),
            ".": "unwritable_file",
            "gone/copy.db": "cannot_open",
        }.items():
            assert code_of(lambda name=name: db.backup(tmp_path / name, overwrite=True)) == code
        assert code_of(lambda: db.backup(None)) == code_of(lambda: db.backup("-")) == "bad_location"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["link", "notes", "other.db", "store.db"]
