import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from hitherto.cli import group

EXAMPLE = Path(__file__).parents[2] / "examples" / "evaluation"
MINE = """
from dataclasses import replace
from hitherto.memory.extract import LocalExtractor
from hitherto.memory.vocabulary import load_vocabulary

local, seen = LocalExtractor(load_vocabulary()), []

def no_cars(turn):
    assert turn not in seen, "a turn was read twice"
    seen.append(turn)
    found = local(turn)
    return replace(found, claims=tuple(each for each in found.claims if each.slot != "vehicle"))

def broken(turn):
    raise OSError("out of credit")
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    Path("my_extractors.py").write_text(MINE)
    runner = CliRunner(env={"HITHERTO_EMBEDDER": "none"})
    return lambda *words, folder=EXAMPLE: runner.invoke(group, ["eval", "components", str(folder), *words])


def test_the_table_has_all_seven_stages_and_the_exam(run):
    done = run()
    rows = [line.split() for line in done.stdout.splitlines()]
    assert rows[0] == ["stage", "correct", "located", "entries", "rate"]
    assert rows[4] == ["anchor", "4", "4", "5", "1.000"]
    assert [(row[0], row[4]) for row in rows[5:8]] == [("dedupe", "--"), ("decay", "--"), ("rank", "--")]
    assert "exam: passed" in done.stdout
    assert (done.exit_code, list(Path().glob("*.db"))) == (0, [])


def test_json_lists_the_stages_wherever_the_flag_stands(run):
    printed = run("--json").stdout
    anchor = json.loads(printed)["stages"][3]
    assert [anchor[name] for name in ("stage", "correct", "located", "entries", "rate")] == [
        "anchor",
        4,
        4,
        5,
        1,
    ]
    first = CliRunner().invoke(group, ["--json", "eval", "components", str(EXAMPLE), "--embedder", "none"])
    assert first.stdout == printed


def test_show_gives_what_was_located_or_why_nothing_was(run):
    shown = run("--show").stdout
    assert 'user home Bergen (2024-05 to now) from "I moved to Bergen last month"' in shown
    assert re.search(r'unlocated +"yesterday", session 4: no record', shown)


def test_the_folded_rate_is_labelled_and_stands_beside_the_true_one(run):
    assert re.search(r"(?s)misleading.*anchor +4 +4 +5 +1.000 +0.800", run("--fold-unlocated").stdout)
    anchor = json.loads(run("--fold-unlocated", "--json").stdout)["stages"][3]
    assert (anchor["rate"], anchor["misleading_folded_rate"]) == (1, 0.8)


@pytest.mark.parametrize("spec", ["my_extractors.py:no_cars", "my_extractors:no_cars"])
def test_a_baseline_fails_an_extractor_that_keeps_its_rate_by_finding_less(run, spec):
    Path("baseline.json").write_text(run("--json").stdout, encoding="utf-16")
    assert run("--baseline", "baseline.json").exit_code == 0
    done = run("--baseline", "baseline.json", "--extractor", spec, "--json")
    assert done.exit_code == 1
    assert json.loads(done.stdout)["stages"][2]["rate"] == 1
    assert "arbitrate: located fell from 5 to 4" in done.stderr


def test_a_baseline_fails_a_lower_rate_and_a_failed_exam_but_not_a_better_run(run):
    Path("good.json").write_text(run("--json").stdout)
    worse = run("--baseline", "good.json", "--extractor", "none", "--json")
    assert {"extract: the rate fell from 1.000 to 0.000", "exam: it no longer passes"} <= set(
        json.loads(worse.stdout)["regressions"]
    )
    Path("bad.json").write_text(worse.stdout)
    assert (worse.exit_code, run("--baseline", "bad.json").exit_code) == (1, 0)


@pytest.mark.parametrize(
    "text", ["", "[]", '{"stages": []}', '{"stages": [{"stage": "extract"}]}', "stage rate"]
)
def test_a_baseline_that_could_guard_nothing_is_refused(run, text):
    Path("baseline.json").write_text(text)
    done = run("--baseline", "baseline.json")
    assert (done.exit_code, "is not a baseline" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("spec", "status", "message"),
    [
        ("my_extractors.py:broken", 1, "out of credit"),
        ("my_extractors.py:absent", 2, "has no function absent"),
        ("absent.py:extract", 1, "Loading the extractor absent.py:extract failed"),
    ],
)
def test_an_extractor_that_fails_gets_no_score(run, spec, status, message):
    done = run("--extractor", spec)
    assert (done.exit_code, done.stdout) == (status, "")
    assert message in done.stderr


def test_a_misspelled_section_is_named_and_the_keys_text_stays_text(run):
    key = Path(shutil.copytree(EXAMPLE, "copy"), "gold.yml")
    text = key.read_text(encoding="utf-8").replace("supersessions", "supercessions")
    key.write_text(text.replace("the brother", r'"\e[2J"'), encoding="utf-8")
    done = run("--show", folder="copy")
    assert "supercessions is unknown" in done.stderr
    assert r"\x1b[2J" in done.stdout


def test_a_missing_folder_is_named(run):
    done = run("--json", folder="absent")
    assert (done.exit_code, json.loads(done.stdout)["error"]["code"]) == (1, "no_folder")
