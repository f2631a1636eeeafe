import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.cli import group
from tests.told import file_bytes

CHAT = Path(__file__).parents[2] / "examples" / "chat.jsonl"
EXAM = "where do I work and what should I not eat?"


@pytest.fixture
def run(lasting_url):
    environment = {"HITHERTO_DB": lasting_url, "HITHERTO_EMBEDDER": "none"}
    return lambda words, **more: CliRunner(env=environment).invoke(group, shlex.split(words), **more)


def test_work_takes_what_remember_left_and_counts_it(run):
    run(f"remember {CHAT} --no-wait")
    assert json.loads(run("work --limit 0 --json").stdout)["pending"] == 5
    assert re.match(r"5 processed, with \d+ claims; 0 pending, of which 0 failed", run("work").stdout)
    assert "User works at Larch Systems" in run("facts --as-of 2025-04-01").stdout
    assert "Replaced: User worked at Larch Systems" in run("explain Birch").stdout
    assert "Birch" in run("profile --budget 60").stdout


def test_reprocess_makes_the_facts_of_turns_that_were_stored_without(run):
    run(f"remember {CHAT} --extractor none")
    assert run("facts").stdout.startswith("No facts.")
    run("reprocess")
    assert "Birch Analytics" in [
        fact["value"] for fact in json.loads(run("facts user --json").stdout)["facts"]
    ]


def test_a_pending_request_is_listed_and_confirmed(run):
    said = "".join(
        json.dumps({"content": text}) + "\n" for text in ("I live in Leeds.", "Forget where I live.")
    )
    assert "is pending" in run("remember - --forget ask", input=said).stderr
    assert "User lives in Leeds" in run("requests").stdout
    [request] = json.loads(run("requests --json").stdout)["requests"]
    assert run(f"confirm {request['id']}").stdout.startswith("Facts erased: 1;")
    assert run(f"confirm {request['id']}").exit_code == 1


def test_the_courses_conversation_passes_its_exam_and_loses_its_address(run, shared, lasting_url):
    folder = shared / "data" / "mem101"
    run(f"remember {folder / 'corpus.jsonl'} {folder / 'agent_writes.jsonl'}")
    context = run(f"recall '{EXAM}' --budget 120").stdout
    assert "works at Calico Systems" in context
    assert set(re.findall(r"does not eat (\w+)", context)) == {"meat", "gluten"}
    assert "eats fish" in context
    assert not re.search("Northwind|Berlin|vegetarian", context)
    then = run("facts --as-of 2025-06-01").stdout
    assert ("works at Northwind Labs" in then, "is vegetarian" in then, "Calico" in then) == (
        True,
        True,
        False,
    )
    assert b"halloway" not in file_bytes(lasting_url)
    with hitherto.open(lasting_url, embedder=False) as db:
        assert db.resolve("user", "phone").values
