from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest

import hitherto
from hitherto.backends.sqlite import migrations, schema
from tests.rows import prop

NOW = schema.FORMAT_VERSION


@pytest.fixture
def path(tmp_path):
    with hitherto.open(tmp_path / "store.db") as db:
        db.add([prop("ada", "town", "Leeds")])
    return tmp_path / "store.db"


@pytest.fixture
def release(monkeypatch):
    """Stands for a later hitherto, which has these steps."""

    def with_steps(*scripts):
        monkeypatch.setattr(schema, "FORMAT_VERSION", NOW + len(scripts))
        steps = {NOW + n: lambda to, sql=sql: to.execute(sql) for n, sql in enumerate(scripts)}
        monkeypatch.setattr(migrations, "STEPS", steps)

    return with_steps


def read(path, sql):
    with closing(apsw.Connection(str(path))) as connection:
        return connection.execute(sql).get


def test_each_older_format_has_its_step():
    assert sorted(migrations.STEPS) == list(range(1, NOW))


def test_steps_run_in_order_and_once_however_many_open_the_file(path, release):
    release("CREATE TABLE later (n)", "INSERT INTO later VALUES (7)")
    with ThreadPoolExecutor(4) as threads:
        for db in threads.map(hitherto.open, [path] * 4):
            assert db.resolve("ada", "town").values == ["Leeds"]
            db.close()
    assert read(path, "SELECT n, user_version FROM later, pragma_user_version") == (7, NOW + 2)


def test_a_step_that_fails_is_undone_and_those_before_it_stand(path, release):
    release("CREATE TABLE later (n)", "DELETE FROM entry; INSERT INTO nowhere VALUES (1)")
    with pytest.raises(hitherto.Error):
        hitherto.open(path)
    assert read(path, "SELECT count(*), user_version FROM entry, pragma_user_version") == (1, NOW + 1)


def test_a_store_that_a_newer_hitherto_has_migrated_takes_no_more_writes_and_does_not_open(path):
    with hitherto.open(path) as db:
        read(path, f"PRAGMA user_version = {NOW + 1}")
        with pytest.raises(hitherto.Error, match="Upgrade hitherto"):
            db.add([prop("ada", "town", "York")])
    before = path.read_bytes()
    with pytest.raises(hitherto.Error, match=f"has format {NOW + 1}"):
        hitherto.open(path)
    assert path.read_bytes() == before
