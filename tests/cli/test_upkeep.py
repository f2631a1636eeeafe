import json

import apsw
import pytest
from click.testing import CliRunner

from hitherto.cli import group


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, **variables):
        return CliRunner().invoke(group, arguments, env={"HITHERTO_DB": "a.db", **variables})

    invoke("add", "ada", "town", "Leeds")
    return invoke


def test_verify_fails_until_the_damage_is_mended(run):
    apsw.Connection("a.db").execute("DELETE FROM relation").connection.close()
    found = run("verify")
    assert found.exit_code == 1
    assert "stale_index" in found.output
    assert "--repair" in found.output
    assert json.loads(run("verify", "--json").stdout)["ok"] is False
    assert "Repaired" in run("verify", "--repair").output
    assert run("verify").exit_code == 0


def test_a_backup_is_of_the_whole_store_and_replaces_a_file_only_when_told(run):
    assert run("backup", "b.db", "--scope", "u1").exit_code == 2
    assert [run("backup", "b.db", *flag).exit_code for flag in ([], [], ["--overwrite"])] == [0, 1, 0]
    assert "Leeds" in run("at", "ada", "town", "--db", "b.db").output


def test_keys_come_from_the_environment(run):
    assert run("rekey").exit_code == 2
    assert run("rekey", HITHERTO_NEW_KEY="sesame").exit_code == 0
    assert "is encrypted" in run("at", "ada", "town").output
    assert "Leeds" in run("at", "ada", "town", HITHERTO_KEY="sesame").output
    assert json.loads(run("rekey", "--decrypt", "--json", HITHERTO_KEY="sesame").stdout) == {
        "encrypted": False
    }
    assert "Leeds" in run("at", "ada", "town").output
