import os
import stat
import tempfile
from pathlib import Path

import apsw
import pytest

import hitherto
from hitherto.backends.scratch import new_scratch
from hitherto.store import spool
from tests.rows import prop

SECRET = "walnutsandwasps"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


def code_of(act):
    with pytest.raises(hitherto.Error) as refusal:
        act()
    assert "sesame" not in str(refusal.value)
    return refusal.value.code


def made(path, key):
    db = hitherto.open(path, key=key, embedder=False, extractor=False)
    db.add([prop("ada", "allergy", SECRET)])
    db.remember(f"Mind the {SECRET}.")
    return db


def telling(folder):
    return {file.name for file in folder.iterdir() if SECRET.encode() in file.read_bytes()}


@pytest.mark.parametrize(("key", "legible"), [("sesame", set()), (None, {"store.db-wal", "copy.db"})])
def test_a_key_keeps_plain_text_out_of_the_file_its_log_and_its_backups(path, key, legible):
    with made(path, key) as db:
        db.backup(path.with_name("copy.db"))
        assert telling(path.parent) == legible
    assert bool(telling(path.parent)) == bool(legible)
    for file in path, path.with_name("copy.db"):
        with hitherto.open(file, key=key) as db:
            assert db.resolve("ada", "allergy").values == [SECRET]
            assert db.verify().ok


@pytest.mark.parametrize(
    ("has", "given", "code"),
    [("sesame", "sesame!", "wrong_key"), ("sesame", None, "key_needed"), (None, "sesame", "not_encrypted")],
)
def test_a_key_that_does_not_fit_is_a_clear_error_and_harms_nothing(path, has, given, code):
    with made(path, has) as db:
        assert code_of(lambda: hitherto.open(path, key=given)) == code
        db.add([prop("ada", "town", "Leeds")])
    before = path.read_bytes()
    assert code_of(lambda: hitherto.open(path, key=given)) == code
    assert path.read_bytes() == before
    with hitherto.open(path, key=has) as db:
        assert len(list(db.log())) == 2


def test_the_environment_gives_the_key_unless_an_argument_does(path, monkeypatch):
    monkeypatch.setenv("HITHERTO_KEY", 'ses\'ame "é"')
    made(path, None).close()
    made(":memory:", None).close()
    assert telling(path.parent) == set()
    monkeypatch.setenv("HITHERTO_KEY", "")
    assert code_of(lambda: hitherto.open(path)) == "bad_key"
    hitherto.open(path, key='ses\'ame "é"').close()


@pytest.mark.parametrize("key", ["", " ", b"sesame", 7, "sesame\0", "\ud800"])
def test_a_key_that_is_not_text_is_refused(path, key):
    assert code_of(lambda: hitherto.open(path, key=key)) == "bad_key"
    assert not path.exists()


def test_a_build_that_would_ignore_the_key_is_refused(path, monkeypatch):
    monkeypatch.delattr(apsw, "mc_version")
    assert code_of(lambda: hitherto.open(path, key="sesame")) == "cannot_encrypt"
    assert not path.exists()
    with made(path, None) as db:
        assert code_of(lambda: db.rekey("sesame")) == "cannot_encrypt"


def test_a_store_is_encrypted_given_another_key_and_decrypted_and_stays_in_use(path):
    with made(path, None) as db:
        path.chmod(0o640)
        for old, new in (None, "sesame"), ("sesame", "barley"), ("barley", "barley"), ("barley", None):
            db.rekey(new)
            db.add([prop("ada", f"step {old} {new}", "done")])
            assert db.resolve("ada", "allergy").values == [SECRET]
            with hitherto.open(path, key=new) as other:
                assert other.verify().ok
                assert list(other.log()) == list(db.log())
            if old != new:
                assert code_of(lambda old=old: hitherto.open(path, key=old))
            assert bool(telling(path.parent)) == (new is None)
    assert (list(path.parent.iterdir()), stat.S_IMODE(path.stat().st_mode)) == ([path], 0o640)


def test_the_key_is_not_changed_under_another_user_of_the_store(path):
    with made(path, None) as db, hitherto.open(path) as other:
        assert code_of(lambda: db.rekey("sesame")) == "in_use"
        db.add([prop("ada", "town", "Leeds")])
        assert other.resolve("ada", "town").values == ["Leeds"]
    assert code_of(lambda: db.rekey("sesame")) == "closed"
    assert code_of(lambda: hitherto.open(":memory:").rekey("sesame")) == "unsupported_key"


def test_the_copy_that_a_crashed_change_of_key_left_is_removed(path):
    made(path, "sesame").close()
    Path(f"{path}-rekey").write_text(SECRET)
    hitherto.open(path, key="sesame").close()
    assert list(path.parent.iterdir()) == [path]


def test_an_export_does_not_replace_an_encrypted_store(path):
    made(path, "sesame").close()
    assert code_of(lambda: made(":memory:", None).export(path, format="jsonl")) == "unwritable_file"


def test_new_files_are_their_owners_alone(path):
    before = os.umask(0)
    try:
        with made(path, None) as db:
            db.backup(path.with_name("copy.db"))
            modes = [stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()]
    finally:
        os.umask(before)
    assert modes == [0o600] * 4


def unnamed_files():
    """The contents of this process's open files that have been deleted."""
    links = [link for link in Path("/proc/self/fd").iterdir() if link.is_file() and not link.stat().st_nlink]
    return [link.read_bytes() for link in links if link.stat().st_size > 100_000]


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="it reads open files through /proc")
@pytest.mark.parametrize("encrypting", [True, False])
def test_rows_that_a_write_sets_aside_are_not_legible_on_disk(path, monkeypatch, encrypting):
    monkeypatch.setattr(spool, "_ROWS_IN_MEMORY", 100)
    monkeypatch.setattr(hitherto.store.writing, "READ_AHEAD_ROWS", 1)
    if not encrypting:
        monkeypatch.delattr(apsw, "mc_version")
    seen = []

    def rows():
        yield from (prop(f"e{n}", "r", f"{SECRET} {n} " * 90, 2000) for n in range(1500))
        seen.extend(unnamed_files())

    with hitherto.open(path) as db:
        assert db.add(rows(), replay=True).recorded == 1500
    assert seen
    assert any(SECRET.encode() in content for content in seen) != encrypting


def test_an_encrypted_store_sorts_in_memory_and_a_plain_one_on_disk(tmp_path):
    for key, where in ("sesame", 2), (None, 1):
        with hitherto.open(tmp_path / f"{key}.db", key=key) as db:
            assert db._store.backend._database.read("PRAGMA temp_store") == [(where,)]


def test_a_missing_temporary_folder_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    assert code_of(new_scratch) == "cannot_stage"
