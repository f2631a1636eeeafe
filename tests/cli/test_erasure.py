import json
import shlex

import pytest
from click.testing import CliRunner

from hitherto.cli import group
from tests.told import file_bytes


@pytest.fixture
def run(lasting_url):
    environment = {"HITHERTO_DB": lasting_url, "HITHERTO_EMBEDDER": "none"}
    return lambda words: CliRunner(env=environment).invoke(group, shlex.split(words))


def test_a_dry_run_shows_content_and_the_receipt_does_not(run, lasting_url, tmp_path):
    table = tmp_path / "zorvane.csv"
    table.write_text("entity,relation,value,at\nZorvane,age,36,2020\nacme,city,York,2020\n", encoding="utf-8")
    run(f"import {table}")
    assert "delete row: Zorvane age '36'" in run("erase --entity zorvane --dry-run").stdout
    receipt = run("erase --entity zorvane --json").stdout
    assert (json.loads(receipt)["rows"], json.loads(receipt)["rows_masked"]) == (1, 1)
    assert b"zorvane" not in receipt.lower().encode() + file_bytes(lasting_url)
    assert "York" in run("at acme city").stdout


def test_a_scope_or_tenant_that_is_only_chosen_is_not_erased(run):
    run("add ada age 36 --scope u")
    assert run("erase --scope u").exit_code == run("erase --tenant default").exit_code == 2
    assert run("retain").exit_code == 2
    assert "in the scope u: 30" in run("retain 30 --scope u").stdout
    assert "Rows: 1 deleted" in run("erase --whole-scope u").stdout
    assert json.loads(run("policy --json").stdout) == {"holds": [], "retention": {}}


def test_a_label_given_as_the_entity_is_refused_with_its_id_and_kept(run):
    run("add P1 label 'Ines Varga'")
    run("add acme director P1 --names")
    refused = run("erase --entity 'ines varga'")
    assert refused.exit_code == 1 and "the label of 'P1'" in refused.stderr
    assert "Ines Varga (P1)" in run("at acme director").stdout
    run("add bo age 3 --scope u")
    assert "left: 1 ('P1')" in run("erase --entity 'Ines Varga' --all-scopes --dry-run").stderr
    assert "Rows: 2 deleted" in run("erase --entity P1").stdout


def test_a_label_that_is_also_a_key_is_erased(run):
    run("add ada label Ada")
    assert "Rows: 1 deleted" in run("erase --entity Ada").stdout
