"""The whole lane on a small seeded graph. Answers are checked, and times are not."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks.cronquestions.__main__ import main
from benchmarks.cronquestions.data import TYPES, Dataset, read_facts
from benchmarks.cronquestions.targets import targets

CHECKOUT = Path(__file__).parents[3]


def lane(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lane")
    lane("seeded", folder, "--scale", 0.02)
    lane("run", folder, "--out", folder, "--cache", folder, "--tenfold")
    return folder


@pytest.fixture
def report(out):
    return json.loads((out / "report.json").read_text())


def predictions(out, store):
    records = map(json.loads, (out / "predictions" / f"{store}.jsonl").read_text().splitlines())
    return zip(Dataset.find(out).questions(), records, strict=True)


def percents(report, store):
    return {kind: report["stores"][store]["hits_at_1"][kind]["percent"] for kind in TYPES}


@pytest.mark.parametrize("store", ["control", "floor", "wire", "replay"])
def test_every_question_gets_a_gold_answer_and_the_controls_values(report, store):
    assert percents(report, store) == dict.fromkeys(TYPES, 100)
    assert report["stores"][store]["differ"] == 0


def test_no_value_is_outside_the_gold_and_reads_and_joins_find_all_of_it(out):
    for question, record in predictions(out, "wire"):
        assert set(record["prediction"]) <= question["answers"]
        if question["type"] in ("simple_entity", "time_join"):
            assert set(record["prediction"]) == question["answers"]


@pytest.mark.parametrize("clock", ["wire", "replay"])
def test_only_inverted_intervals_are_refused_and_only_repeats_are_duplicates(out, report, clock):
    facts, load = list(read_facts(Dataset.find(out).facts)), report["stores"][clock]["load"]
    assert list(load["refused"].values()) == [sum(fact.inverted for fact in facts)]
    assert load["duplicate"] == len(facts) - len(set(facts))
    assert load["rows"] == len({fact for fact in facts if not fact.inverted})


def test_one_clock_misses_every_question_about_a_past_instant_and_no_other(out):
    for question, record in predictions(out, "one-clock"):
        past = any(datetime(year, 7, 1, tzinfo=UTC) < datetime.now(UTC) for year in question["times"])
        assert record["hit"] != past


def test_ends_filed_as_retractions_lose_successive_holders(report):
    assert 0 < percents(report, "retractions")["simple_entity"] < 100
    assert ["P39", "in"] in [miss[:2] for miss in report["stores"]["retractions"]["misses"]]


def test_a_miss_is_printed_with_its_calls_and_intervals(out):
    printed = lane("misses", out, "retractions")
    assert all(
        part in printed for part in ("plan: ", "gold: ", "control: ", "  at(Q", "  history(Q", " through ")
    )
    assert lane("misses", out, "wire") == ""
    assert "no predictions of 'memvara'" in lane("misses", out, "memvara", status=1)


def test_ten_times_the_facts_are_all_loaded(report):
    assert report["tenfold"]["wire"]["load"]["rows"] == 10 * report["stores"]["wire"]["load"]["rows"]


def test_a_target_can_hold_fail_or_be_unmeasured(report):
    report["stores"]["replay"]["differ"] = 1
    holds = {target["figure"]: target["holds"] for target in targets(report)}
    assert holds["Hits@1 on time joins"] is True
    assert holds["predictions that differ from the control, both clocks"] is False
    assert holds["median `at`, fastest peer / hitherto"] is None


def test_the_report_names_its_data(out):
    assert "seeded graph, seed 7" in (out / "report.md").read_text()
    assert "not CronQuestions scores" in (out / "report.md").read_text()


def test_publishing_replaces_only_the_marked_part_of_the_page(out, tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Above\n<!-- report: the seeded graph -->\nstale\n<!-- end -->\nBelow\n")
    lane("publish", out, "--page", page)
    text = page.read_text()
    assert text.startswith("Above\n") and text.endswith("<!-- end -->\nBelow\n")
    assert "### Targets" in text and "stale" not in text
    assert (tmp_path / "store-benchmarks.png").read_bytes().startswith(b"\x89PNG")


def test_a_folder_with_no_graph_is_refused(tmp_path):
    assert "full.txt" in lane("run", tmp_path, "--out", tmp_path, status=1)


@pytest.mark.parametrize("module", ["seeded_questions", "peers.worker"])
def test_the_gold_and_the_peers_share_no_code_with_hitherto(module):
    code = f"import sys, benchmarks.cronquestions.{module}; sys.exit('hitherto' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=CHECKOUT, check=True)
