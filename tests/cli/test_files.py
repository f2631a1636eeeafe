import gzip
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from hitherto.cli import group

TERMS = "subject,relation,object,start,end\nacme,ceo,ada,1960,1969\nacme,ceo,bo,1970,\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HITHERTO_DB", raising=False)
    Path("terms.csv").write_text(TERMS)


def run(*args, stdin=None):
    return CliRunner().invoke(group, args, input=stdin, catch_exceptions=False)


def on_a_terminal(*args):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", "from hitherto.cli import main; main()", *args]
    shown = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError):  # The end of a terminal's output.
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    return shown.decode()


def test_the_summary_has_the_counts_and_the_reading_of_the_end():
    result = run("import", "terms.csv")
    assert result.exit_code == 0
    assert result.stdout.startswith("2 recorded, 0 duplicate, 0 refused.\nThe end column 'end' is inclusive")
    assert "is exclusive" in run("import", "terms.csv", "--ends", "exclusive", "--dry-run").stdout


def test_refusals_are_counted_by_reason_with_their_lines_and_end_in_status_3():
    result = run("import", "-", stdin=TERMS + "a,r,,2001,\n" * 5 + "a,r,b,2002,2001\n")
    assert result.exit_code == 3
    for said in ("5 refused as blank_value:", "  line 4: ", "and 2 more", "  line 9: ", "--refused FILE"):
        assert said in result.stdout


def test_json_prints_the_receipt():
    result = run("import", "-", "--json", stdin=gzip.compress((TERMS + "a,r,b,soon,\n").encode()))
    receipt = json.loads(result.stdout)
    assert (result.exit_code, receipt["recorded"], receipt["duplicate"], receipt["refused"]) == (3, 2, 0, 1)
    assert receipt["reasons"][0]["origin"] == {"file": "stdin", "line": 4}


@pytest.mark.parametrize(
    ("args", "stdin", "status", "said"),
    [
        (["import", "absent.csv"], None, 1, "no file absent.csv"),
        (["import", "."], None, 1, "Can't read"),
        (["import", "-"], "", 1, "empty"),
        (["import", "-"], "a,b,c\n1,2,3\n", 1, "--columns"),
        (["import", "-"], bytes(range(256)), 1, "Error"),
        (["import", "-"], "entity,relation,value,at\na,r,v,01/02/2020\n", 1, "--date-order dmy"),
        (["import", "terms.csv", "--known", "soon"], None, 2, "known"),
        (["import", "terms.csv", "--refused", "absent/out.csv"], None, 1, "Can't write"),
        (["import", "terms.csv", "--dry-run"], None, 0, "nothing was written: 2 recorded"),
        (["export", "out.jsonl"], None, 1, "no store"),
    ],
)
def test_a_failure_or_a_dry_run_leaves_no_file_behind(args, stdin, status, said):
    result = run(*args, stdin=stdin)
    assert (result.exit_code, said in result.output) == (status, True)
    assert [path.name for path in Path().iterdir()] == ["terms.csv"]


def test_a_dry_run_sees_what_the_store_has():
    run("import", "terms.csv")
    assert "0 recorded, 2 duplicate" in run("import", "terms.csv", "--dry-run").stdout


def test_an_export_pipes_into_an_import():
    run("import", "terms.csv", "--scope", "u1")
    log = run("export").stdout
    assert run("import", "-", "--db", "copy.db", stdin=log).stdout.startswith("2 recorded")
    assert run("export", "--db", "copy.db").stdout == log


def test_a_csv_export_says_that_it_leaves_other_scopes_out():
    run("import", "terms.csv", "--scope", "u1")
    assert "--scope" in run("export", "all.csv").stderr
    assert json.loads(run("export", "u1.csv", "--scope", "u1", "--json").output) == {"rows": 2}


def test_a_terminal_gets_a_progress_bar_and_no_control_sequence_from_a_file():
    title = "\x1b]0;title\x07"
    Path("odd.csv").write_text(
        f"{title}\nentity,relation,value,at,{title}\na,r,{title},2001,\nb,r,v,{title},\n"
    )
    imported, as_csv = on_a_terminal("import", "odd.csv"), on_a_terminal("export", "--format", "csv")
    assert "Importing" in imported
    for shown in (imported, as_csv):
        assert "1b]0;title" in shown
        assert "\x1b]" not in shown
