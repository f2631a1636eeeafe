"""The mistakes that newcomers make, and what the command line then says."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.cli import group, usage
from tests.rows import edge, prop

STAFF = "id,name,boss,joined\n7,Zoë Müller,9,2019\n9,Li Wei,,2015\n8,Ana Ruiz,9,soon\n"
TEMPLATE = "--fact '{id} manager @{boss}' --at joined"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HITHERTO_DB", "store.db")
    monkeypatch.setenv("HITHERTO_EMBEDDER", "none")
    Path("staff.csv").write_text(STAFF, encoding="utf-8")
    with hitherto.open("store.db") as db:
        names = [prop("E1", "label", "Ines Varga", 1990), prop("E2", "name", "Skerry Light", 1990)]
        db.add([edge("E1", "keeps", "E2", 2000), prop("E1", "badge", "E2", 2000), *names], known="2020-01-01")
        db.add([prop("E1", "label", "Ines Roe", 2010), prop("E1", "city", "Porto", 2000)])
    return lambda line: CliRunner().invoke(group, shlex.split(line), catch_exceptions=False)


def test_help_lists_each_command_once_under_a_subject_and_cuts_no_line(run):
    assert sorted(" ".join(usage.SUBJECTS.values()).split()) == sorted(group.commands)
    shown = run("--help").stdout
    assert shown.index("Read facts:") < shown.index("  ask ") < shown.index("The graph:")
    assert "..." not in shown.partition("\n")[2]


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("resolve E1 keeps", 2, "`hitherto at`"),
        ("sync staff.csv", 2, "--snapshot SOURCE"),
        ("put-document a.md text", 0, "a.md"),
        ("at E1 keeps --as-of 2020", 2, "after RELATION"),
        ("history E1", 2, "hitherto touch"),
        ("ask Who keeps it", 2, "in quotes"),
        ("import staff.csv staff.csv", 2, "one FILE at a time"),
        ("verify store.db", 2, "after --db"),
        ("erase E1", 2, "--entity"),
        ("diff", 2, "--since-known"),
        ("add E1 city Ghent --at 9000", 3, "--planned"),
        ("add E1 same E3", 0, "links nothing"),
        ("backup staff.csv", 1, "--overwrite"),
        ("at 'ines roe' keeps", 0, "Did you mean 'E1' ('Ines Roe')?"),
        ("path Skerry E1", 0, "Did you mean 'E2' ('Skerry Light')?"),
        ("neighbors Porto", 0, "plain value of 'city'"),
        ("at E1 keeps --scope u42", 0, "Try no --scope."),
        ("recall light --tenant acme", 0, "Try --tenant 'default'."),
        ("key create app --db typo.db", 0, "holds nothing else"),
        ("import staff.csv --fact 'id manager boss' --at joined", 2, "names no column"),
    ],
)
def test_a_mistake_gets_its_remedy(run, line, status, said):
    result = run(line)
    assert result.exit_code == status and said in result.output


@pytest.mark.parametrize("line", ["at E1 keeps", "add E1 same E3 --names", "key create app", "facts"])
def test_what_is_right_gets_no_advice(run, line):
    assert not any(word in run(line).output for word in ("Try", "links nothing", "nothing else"))


def test_a_forgotten_scope_is_pointed_out(run):
    run("add a b c --scope u42 --db users.db")
    assert "Try --scope 'u42'." in run("facts --db users.db").stderr


@pytest.mark.parametrize(
    "line",
    [
        "at E1 keeps", "at E2 keeps 2005 --in", "history E1 keeps", "during E1 keeps 2001 2002", "touch E1",
        "entity E1", "neighbors E1", "path E1 E2", "diff --since 1995", "answer at E1 keeps",
    ],
)  # fmt: skip
def test_an_id_is_shown_with_its_label(run, line):
    shown = run(line).stdout
    assert "Ines Roe (E1)" in shown and "Skerry Light (E2)" in shown


def test_a_past_read_shows_the_label_that_was_known_then(run):
    assert "Ines Varga (E1)" in run("at E1 keeps --as-known 2021").stdout


def test_plain_values_the_log_and_json_stay_as_stored(run):
    assert "(E2)" not in run("at E1 badge").stdout + run("log").stdout
    assert json.loads(run("at E1 keeps --json").stdout)["values"] == ["E2"]


@pytest.mark.parametrize("flag", ["--label", "--labels"])
@pytest.mark.parametrize("given", ["id=name", "names.tsv", "year=2024.tsv"])
def test_labels_come_from_columns_or_a_file_under_either_spelling(run, flag, given):
    for name in ("names.tsv", "year=2024.tsv"):
        Path(name).write_text("9\tLi Wei\n")
    run(f"import staff.csv {TEMPLATE} {flag} {given}")
    assert "Li Wei (9)" in run("at 7 manager").stdout


def test_a_line_that_refuses_several_facts_for_one_cause_is_shown_once(run):
    shown = run(f"import staff.csv {TEMPLATE} --fact '{{id}} called {{name}}'").stdout
    assert "2 refused" in shown and shown.count("line 4") == 1 and " more" not in shown


@pytest.mark.parametrize(
    ("given", "kept"),
    [("{here}/in/a.csv", "a.csv"), ("in/../in/a.csv", "a.csv"), ("in/a.csv", "in/a.csv")],
)
@pytest.mark.parametrize("options", ["", "--fact '{entity} is {value}'"])
def test_an_origin_shows_no_folder_above_the_current_one(run, given, kept, options):
    Path("in").mkdir()
    Path("in/a.csv").write_text("entity,relation,value\nx,is,y\n")
    run(f"import {given.format(here=Path.cwd())} {options}")
    assert json.loads(run("at x is --json").stdout)["held"][0]["origin"]["file"] == kept


@pytest.mark.parametrize("address", ["localhost:8765", "me:secret@db.example:5432/app", "host=db dbname=app"])
def test_an_address_with_no_scheme_makes_no_file(run, address):
    result = run(f"add a b c --db '{address}'")
    assert "looks like an address" in result.stderr and "secret" not in result.output
    assert not Path(address).exists()


def test_verify_counts_what_was_stored_and_not_its_own_keys(run):
    before = run("verify").stdout
    run("key create app")
    assert run("verify").stdout == before


WITHOUT_EXTRAS = """
import io, sys
from importlib import import_module
libraries = "agents fastapi httpx igraph langgraph mcp openpyxl pandas polars psycopg pyarrow uvicorn"
sys.modules.update(dict.fromkeys(libraries.split()))
import hitherto
from hitherto.cli import group
db = hitherto.open(":memory:")
for call in [
    lambda: db.import_file(io.BytesIO(b"PK\\x03\\x04")), lambda: db.import_file(io.BytesIO(b"PAR1\\x15")),
    db.communities, db.snapshot().to_pandas, db.snapshot().to_polars,
    lambda: import_module("hitherto.client.connection"),
    lambda: hitherto.open("postgresql:///none?host=" + sys.argv[1]),
    lambda: import_module("hitherto.integrations.langgraph"),
    lambda: import_module("hitherto.integrations.openai_agents"),
    lambda: group(["serve"], standalone_mode=False), lambda: group(["mcp"], standalone_mode=False),
]:
    try:
        call()
    except hitherto.Error as error:
        assert error.code == "missing_extra"
        print(error, file=sys.stderr)
"""


def test_each_missing_library_names_its_extra(tmp_path):
    command = [sys.executable, "-c", WITHOUT_EXTRAS, tmp_path]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    extras = "xlsx parquet graph pandas polars client postgres langgraph openai-agents server mcp"
    assert [line.partition("Run: ")[2] for line in said.splitlines()] == [
        f"pip install 'hitherto[{extra}]'" for extra in extras.split()
    ]
