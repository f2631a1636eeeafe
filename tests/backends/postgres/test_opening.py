"""Addresses, secrets, and the making and migrating of a schema."""

import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.backends.postgres import schema
from hitherto.cli import group
from tests.postgres import ROLE, schema_of
from tests.rows import prop


def refusal(url, **options):
    with pytest.raises(hitherto.Error) as raised:
        hitherto.open(url, **options)
    return raised.value


def test_a_role_with_only_a_schema_of_its_own_can_keep_a_store_there_and_touches_no_other(postgres):
    postgres.sql("CREATE ROLE modest LOGIN; CREATE SCHEMA granted AUTHORIZATION modest")
    assert refusal(postgres.url(user="modest")).code == "no_privilege"
    with hitherto.open(postgres.url("granted", user="modest")) as db:
        assert db.add([prop("e", "r", "v")]).recorded == 1
    owned = (
        "SELECT DISTINCT relnamespace::regnamespace::text FROM pg_class WHERE relowner = 'modest'::regrole"
    )
    assert set(postgres.sql(owned)) == {("granted",), ("pg_toast",)}


def test_a_schema_that_holds_something_else_or_a_newer_format_is_left_as_it_is(postgres):
    postgres.sql(f"CREATE SCHEMA shop AUTHORIZATION {ROLE} CREATE TABLE store (name text)")
    assert refusal(postgres.url("shop")).code == "not_a_store"
    assert postgres.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'shop'") == [("store",)]
    hitherto.open(url := postgres.url()).close()
    postgres.sql(f"UPDATE {schema_of(url)}.store SET format = format + 1")
    assert refusal(url).code == "newer_format"


def test_a_store_is_made_only_if_that_is_asked_for_and_takes_no_key(postgres):
    url = postgres.url()
    assert (refusal(url, create=False).code, refusal(url, key="sesame").code) == (
        "no_store",
        "unsupported_key",
    )
    assert postgres.sql("SELECT to_regnamespace(%s)", [schema_of(url)]) == [(None,)]


def test_of_many_servers_that_start_at_once_one_migrates_and_a_failed_step_changes_nothing(
    postgres, monkeypatch
):
    with hitherto.open(url := postgres.url()) as db:
        db.add([prop("e", "r", "v")])
    steps = [*schema.MIGRATIONS, "CREATE TABLE @later AS SELECT pg_sleep(0.2) IS NULL AS slept"]
    monkeypatch.setattr(schema, "MIGRATIONS", [*steps, "SELECT 1 / 0"])
    assert refusal(url).code == "database_error"
    monkeypatch.setattr(schema, "MIGRATIONS", steps)

    def start(_):
        with hitherto.open(url) as db:
            return db.resolve("e", "r").values

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(start, range(6))) == [["v"]] * 6
    assert postgres.sql(f"SELECT format FROM {schema_of(url)}.store") == [(len(steps),)]


def test_a_database_that_cannot_hold_all_text_is_refused(postgres):
    postgres.sql("CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'")
    assert refusal(postgres.url(database="latin")).code == "unsupported_server"


@pytest.mark.parametrize(
    ("address", "code"),
    [
        ("nobody:hunter2@/hitherto?host={here}", "cannot_connect"),
        ("hitherto:hunter2@/hitherto?host={here}/absent", "cannot_connect"),
        ("/absent?host={here}&user=hitherto&password=hunter2", "cannot_connect"),
        ("hitherto:hunter2@/hitherto?host={here}&schema=absent", "no_store"),
        ("hitherto:a@hunter2@/hitherto?host={here}", "bad_location"),
        ("hitherto:hunter2/a@/hitherto?host={here}", "bad_location"),
        ("hitherto:hunter2%zz@/hitherto?host={here}", "bad_location"),
        ("/hitherto?host={here}&password=a&hunter2", "bad_location"),
        ("hitherto:hunter2@/hitherto?host={here}&schema=a;b", "bad_location"),
        ("hitherto:hunter2@/hitherto?host={here}&pool_size=0", "bad_location"),
    ],
)
def test_no_error_shows_a_password(postgres, address, code, caplog):
    url = "postgresql://" + address.format(here=postgres.folder)
    caplog.set_level("DEBUG")
    error = refusal(url, create=False)
    printed = CliRunner().invoke(group, ["log", "--db", url])
    assert (error.code, printed.exit_code != 0) == (code, True)
    assert "hunter2" not in "".join([*traceback.format_exception(error), caplog.text, printed.output])
