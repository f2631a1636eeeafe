import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.cli import group
from hitherto.operations import OPERATIONS
from tests.rows import edge, prop


@pytest.fixture
def store(tmp_path):
    with hitherto.open(path := tmp_path / "store.db") as db:
        db.add(
            [
                edge(
                    "Ines Varga", "keeps", "Skerry Light", 1931, through=1947, origin=("logs/ledger.csv", 7)
                ),
                edge("Ines Varga", "keeps", "Tern Rock", "1948-06"),
                edge("Sostratus", "keeps", "Pharos", "unknown", through=-250),
                prop("Pharos", "colour", "white", -280),
                prop("Pharos", "colour", "grey", -280),
            ]
        )
    return path


@pytest.fixture
def run(store):
    return lambda *words: CliRunner().invoke(
        group, words, env={"HITHERTO_DB": str(store)}, catch_exceptions=False
    )


def test_at_shows_the_term_and_the_file_line(run):
    [_, row, _] = run("at", "Ines Varga", "keeps", "1940").stdout.splitlines()
    assert row.endswith("Skerry Light  1931 to 1947  api, ledger.csv:7")


@pytest.mark.parametrize(
    ("words", "values"),
    [
        (["at", "Ines Varga", "keeps"], ["Tern Rock"]),
        (["at", "Ines Varga", "keeps", "1948"], ["Tern Rock"]),
        (["at", "Ines Varga", "keeps", "1948-01-01"], []),
        (["at", "Skerry Light", "keeps", "1940", "--in"], ["Ines Varga"]),
        (["at", "Sostratus", "keeps", "-0270"], ["Pharos"]),
        (["at", "Ines Varga", "keeps", "--as-known", "2001"], []),
        (["at", "Ines Varga", "keeps", "--scope", "other"], []),
        (["--tenant", "other", "at", "Ines Varga", "keeps"], []),
        (["during", "Ines Varga", "keeps", "1947", "1948"], ["Skerry Light", "Tern Rock"]),
        (["touch", "Pharos"], ["Sostratus", "grey"]),
    ],
)
def test_json_has_the_values(run, words, values):
    result = run(*words, "--json")
    assert (result.exit_code, json.loads(result.stdout)["values"]) == (0, values)


def test_history_draws_each_term_on_one_axis(run):
    _, axis, first, second, _ = run("history", "Ines Varga", "keeps").stdout.splitlines()
    assert axis.index("1931") == first.index("█")
    assert first.rindex("█") <= second.index("█") < second.index("▶")


def test_a_tie_is_shown_as_contested(run):
    assert "Contested" in run("at", "Pharos", "colour").stdout


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["at", "Ines Vraga", "keeps"], "Did you mean 'Ines Varga'?"),
        (["touch", "varga"], "Did you mean 'Ines Varga'?"),
        (["history", "Ines Varga", "Keep"], "Did you mean 'keeps'?"),
        (["at", "Pharos", "height"], "'Pharos' has 'colour', 'keeps'."),
        (["at", "Skerry Light", "keeps", "1940"], "add --in"),
        (["at", "white", "colour", "--in"], "no entity 'white'"),
    ],
)
def test_an_empty_answer_says_what_may_have_been_meant(run, words, hint):
    assert hint in run(*words).stdout


def test_a_cut_listing_says_how_to_go_on(run):
    cursor = run("log", "--limit", "3").stdout.split("--cursor ")[1].split(",")[0]
    assert [row["value"] for row in json.loads(run("log", "--cursor", cursor, "--json").stdout)["rows"]] == [
        "white",
        "grey",
    ]


def test_a_fact_is_added_corrected_ended_withdrawn_and_restored(run):
    def row_id(*words):
        return json.loads(run(*words, "--json").stdout)["ids"][0]

    def terms():
        return run("history", "tank", "level").stdout

    first = row_id("add", "tank", "level", "-5", "--at", "-44")
    second = row_id("correct", first, "--value", "-6")
    ending = row_id("end", "tank", "level", "-6", "--through", "2021")
    assert "-6     -0044 to 2021" in terms()
    run("withdraw", ending)
    assert "from -0044" in terms()
    run("withdraw", second)
    assert "Nothing holds" in terms()
    run("restore", first)
    assert "-5" in terms()


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["withdraw", "0" * 32], 1, "no row with the id"),
        (["at", "Pharos"], 2, "Missing argument"),
        (["at", "Pharos", "colour", "teatime"], 2, "Write it as 1952"),
        (["add", "a", "b", "--nmes"], 2, "No such option"),
        (["add", "a", "b", "c", "--at", "2020", "--until", "2010"], 3, "not after the start"),
    ],
)
def test_a_mistake_gets_a_message_and_its_status(run, words, status, message):
    result = run(*words)
    assert (result.exit_code, message in result.stderr) == (status, True)


def test_a_read_never_creates_a_store(run, tmp_path):
    result = run("at", "a", "b", "--db", str(tmp_path / "typo.db"), "--json")
    assert (result.exit_code, json.loads(result.stdout)["error"]["code"]) == (1, "no_store")
    assert not (tmp_path / "typo.db").exists()


def test_stored_text_cannot_steer_the_terminal(run):
    run("add", "e", "r", "\x1b[2J\nforged\u202e", "--source", "\x9b31m")
    for words in (["at", "e", "r"], ["touch", "e"], ["search", "forged"]):
        assert r"\x1b[2J\nforged\u202e" in (shown := run(*words).stdout)
        assert r"\x9b31m" in shown


@pytest.mark.parametrize("name", sorted(OPERATIONS.keys() - {"sync"}))
def test_each_operation_is_a_command_with_the_shared_options(run, name):
    assert all(flag in run(name, "--help").stdout for flag in ("--db", "--tenant", "--scope", "--json"))


def test_at_loads_no_model_or_server_library(store):
    command = [sys.executable, "-X", "importtime", "-m", "hitherto", "at", "Pharos", "colour", "--db", store]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}
    assert "apsw" in loaded
    assert not loaded & {
        "numpy",
        "onnxruntime",
        "tokenizers",
        "huggingface_hub",
        "httpx",
        "pydantic",
        "fastapi",
    }


def test_a_bare_year_shows_rivals_and_is_echoed(run):
    assert "contested by white" in run("at", "Pharos", "colour", "1200").stdout
    reply = json.loads(run("at", "Pharos", "colour", "1200", "--json").stdout)
    assert (reply["as_of"], reply["contested"], reply["conflicts"][0]["value"]) == ("1200", True, "white")


@pytest.mark.parametrize("words", ["log > /dev/full", "export >&-", "import - <&-"])
def test_a_stream_that_cannot_be_used_gets_no_traceback(store, words, missing):
    if not Path("/dev/full").exists():
        missing("there is no /dev/full")
    command = f"'{sys.executable}' -m hitherto --db '{store}' {words}"
    result = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert (result.returncode > 0, result.stderr[:6], "Traceback" in result.stderr) == (True, "Error:", False)


def test_a_terminal_without_block_characters_still_gets_bars(store):
    command = [sys.executable, "-m", "hitherto", "history", "Ines Varga", "keeps", "--db", store]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (b"#>" in printed, b"?" in printed) == (True, False)
