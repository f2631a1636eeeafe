"""A full disk, a read-only place and Ctrl-C. Each really happens, in a child process."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import hitherto
from hitherto.store import spool
from tests.rows import prop

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")

NOBODY = 65534
MANY = [prop(f"e{n}", "r", f"value {n} " * 40, 2000) for n in range(4000)]


@pytest.fixture
def path():
    # Not under tmp_path, which no other user may enter.
    folder = Path(tempfile.mkdtemp())
    with hitherto.open(folder / "store.db") as db:
        db.add([prop("ada", "town", "Leeds")])
        db.resolve("ada", "town")
    if os.geteuid() == 0:
        for each in folder, folder / "store.db":
            os.chown(each, NOBODY, NOBODY)
    yield folder / "store.db"
    folder.chmod(0o700)
    shutil.rmtree(folder)


def outcome(act):
    try:
        return act()
    except hitherto.Error as error:
        return error.code


def in_a_child(act, *, as_nobody=False):
    hear, tell = os.pipe()
    if not (child := os.fork()):
        try:
            # Permissions do not bind root.
            if as_nobody and os.geteuid() == 0:
                os.setuid(NOBODY)
            os.write(tell, pickle.dumps(outcome(act)))
        except BaseException as error:  # noqa: BLE001
            os.write(tell, pickle.dumps(repr(error)))
        finally:
            os._exit(0)
    os.close(tell)
    os.waitpid(child, 0)
    with os.fdopen(hear, "rb") as pipe:
        return pickle.load(pipe)


def limit_files_to(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))


def is_whole(path, rows=1):
    with hitherto.open(path) as db:
        return db.verify().ok and len(list(db.log())) == rows and db.add([prop("ada", "age", "36")]).recorded


def test_a_write_that_the_disk_refuses_is_undone_and_can_be_made_once_there_is_room(path):
    def act():
        with hitherto.open(path) as db:
            limit_files_to(500_000)
            refused = outcome(lambda: db.add(MANY)), len(list(db.log()))
            limit_files_to(2**40)
            return refused, db.add(MANY).recorded

    assert in_a_child(act) == (("disk_error", 1), len(MANY))
    assert is_whole(path, 1 + len(MANY))


def test_an_erasure_whose_file_cannot_be_written_anew_stands_and_says_that_bytes_remain(path):
    with hitherto.open(path) as db:
        db.add(MANY)

    def act():
        with hitherto.open(path) as db:
            limit_files_to(500_000)
            receipt = db.erase(entity="ada")
            limit_files_to(2**40)
            return receipt.rows, receipt.scrubbed, "disk_error" in receipt.notes[0], db.process().warnings

    assert in_a_child(act) == (1, False, True, [])
    assert b"leeds" not in path.read_bytes().lower()


def test_a_full_database_says_so(path):
    with hitherto.open(path) as db:
        db._store.backend._database._writer.pragma("max_page_count", 100)
        assert outcome(lambda: db.add(MANY)) == "disk_full"
    assert is_whole(path)


@pytest.mark.parametrize(
    "act", [lambda db, path: db.backup(f"{path}.copy"), lambda db, _: db.rekey("sesame")]
)
def test_a_copy_that_the_disk_refuses_leaves_nothing(path, act):
    def attempt():
        with hitherto.open(path) as db:
            limit_files_to(60_000)
            return outcome(lambda: act(db, path)), db.resolve("ada", "town").values

    assert in_a_child(attempt) == ("disk_error", ["Leeds"])
    assert list(path.parent.iterdir()) == [path]
    assert is_whole(path)


def test_a_full_temporary_folder_undoes_the_write(path, monkeypatch):
    monkeypatch.setattr(spool, "_ROWS_IN_MEMORY", 100)
    act = lambda: (limit_files_to(300_000), hitherto.open(path).add(MANY, replay=True))  # noqa: E731
    assert in_a_child(act) == "cannot_stage"
    assert is_whole(path)


def test_a_read_only_file_can_be_read_and_refuses_writes(path):
    path.chmod(0o400)

    def act():
        with hitherto.open(path) as db:
            return db.resolve("ada", "town").values, outcome(lambda: db.add(MANY[:1]))

    assert in_a_child(act, as_nobody=True) == (["Leeds"], "read_only")
    for file in path.parent.iterdir():
        file.chmod(0o600)
    assert is_whole(path)


def test_a_read_only_folder_is_a_clear_error_but_a_backup_in_it_can_be_read(path):
    copy = path.with_name("copy.db")
    with hitherto.open(path) as db:
        db.backup(copy)
        db.verify()
    copy.chmod(0o444)
    path.parent.chmod(0o500)

    def act():
        with hitherto.open(copy) as db:
            refused = [
                lambda: hitherto.open(path),
                lambda: hitherto.open(path.with_name("new.db")),
                lambda: db.add(MANY[:1]),
                lambda: db.backup(path.with_name("new.db")),
            ]
            return db.resolve("ada", "town").values, db.verify().ok, set(map(outcome, refused))

    assert in_a_child(act, as_nobody=True) == (["Leeds"], True, {"read_only"})
    path.parent.chmod(0o700)
    assert is_whole(path)


def test_an_interrupted_write_is_undone_and_the_store_goes_on(db):
    def rows():
        yield from (prop(f"e{n}", "r", "v", 2000) for n in range(12_000))
        signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        db.add(rows())
    signal.signal(signal.SIGINT, before)
    assert db.add(MANY[:1]).recorded == len(list(db.log())) == 1
    assert db.verify().ok


def test_ctrl_c_ends_an_import_with_a_sentence(path):
    command = [sys.executable, "-m", "hitherto", "import", "-", "--db", str(path)]
    heeding = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heeding) as run:
        # Far more than a pipe holds, so the import is under way when this returns.
        run.stdin.write(b"entity,relation,value,at\n")
        run.stdin.write(b"".join(b"e%d,r,%s,2000-01-01\n" % (n, b"v" * 99) for n in range(20_000)))
        run.send_signal(signal.SIGINT)
        said = run.communicate()[1].decode()
    assert (run.returncode, said) == (1, "Interrupted. Each write is stored whole or not at all.\n")
    assert is_whole(path)
