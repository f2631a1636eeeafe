import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.cli import group
from tests.talk import Toy

CHAT = Path(__file__).parents[2] / "examples" / "chat.jsonl"


@pytest.fixture
def run(lasting_url):
    environment = {"HITHERTO_DB": lasting_url, "HITHERTO_EMBEDDER": "none"}
    return lambda words, **more: CliRunner(env=environment).invoke(group, shlex.split(words), **more)


def lines(*messages):
    return "".join(json.dumps(message) + "\n" for message in messages)


def test_a_file_is_remembered_under_its_own_dates_and_only_once(run):
    assert run(f"remember {CHAT}").stdout == "9 recorded, 0 duplicate, 0 refused, in 3 sessions.\n"
    assert json.loads(run(f"remember {CHAT} --json").stdout)["duplicate"] == 9
    found = run("recall ticket QX-4471 -k 1")
    assert found.stdout.splitlines()[1] == "   2025-04-15 Tue, session april, found by lexical"
    assert "keyword only" in found.stderr


def test_the_course_conversation_loads_with_its_agents(run, shared):
    files = " ".join(
        str(shared / "data" / "mem101" / name) for name in ("corpus.jsonl", "agent_writes.jsonl")
    )
    assert run(f"remember {files}").exit_code == 0
    [hit] = json.loads(run("recall Berlin --role agent -k 1 --json").stdout)["hits"]
    assert (hit["speaker"], hit["authority"], hit["at"]) == ("travel-agent", 0.3, "2026-05-16T06:00:00Z")


def test_undated_sessions_that_are_interleaved_load_only_once(run):
    log = lines(*({"session": n % 2, "role": "user", "content": f"line {n}"} for n in range(6)))
    assert run("remember -", input=log).stdout.startswith("6 recorded")
    assert run("remember -", input=log).stdout.startswith("0 recorded, 6 duplicate")


def test_bad_lines_are_named_and_the_rest_are_stored(run):
    good = {"role": "user", "content": "tea"}
    result = run("remember -", input=lines(good) + "{oops\n" + lines({**good, "content": "soup"}))
    assert (result.exit_code, result.stdout[:33]) == (3, "2 recorded, 0 duplicate, 1 refuse")
    assert result.stderr.count("line 2") == 1


def test_a_file_that_cannot_be_read_makes_no_store(run, lasting_url):
    assert run(f"remember {CHAT} absent.jsonl").exit_code == 1
    assert run("recall tea").exit_code == 1
    assert not Path(lasting_url).exists()


def test_filters_and_a_budget_are_flags(run):
    said = ({"role": "user", "content": f"tea {n}", "metadata": {"n": n}} for n in (1, 2, 3))
    run("remember - --at 2024-01-01", input=lines(*said))
    assert run("recall tea --metadata n=1 --metadata n=3 --budget 100").stdout.splitlines()[1:-1] == [
        "[2024-01-01 Mon] user: tea 1",
        "[2024-01-01 Mon] user: tea 3",
    ]
    assert run("recall tea --metadata n").exit_code == 2


def test_stored_text_sends_nothing_to_the_terminal(run):
    run("remember -", input=lines({"role": "user", "content": "tea \x1b[2J\u202e"}))
    for flags in ("", "--budget 99"):
        assert not {"\x1b", "\u202e"} & set(run(f"recall tea {flags}", color=False).stdout)


def test_reembed_moves_a_store_to_the_default_model(run, lasting_url, missing):
    with hitherto.open(lasting_url, embedder=Toy()) as db:
        db.remember(["Our beagle snores", "Rent went up"])
    assert "hitherto reembed" in run("recall dog --embedder default").stderr
    done = run("reembed --embedder default")
    if "Can't get" in done.stderr or "Hugging Face hub failed" in done.stderr:
        missing("the default embedder can't be downloaded")
    assert done.stdout.startswith("Turns embedded: 2.")
    assert "1. user: Our beagle snores" in run("recall dog --embedder default").stdout


def test_an_export_is_sent_to_import_and_not_merged_into_one_scope(run):
    run(f"remember {CHAT} --scope u42")
    done = run("remember -", input=run("export").stdout)
    assert (done.exit_code, "hitherto import" in done.stderr) == (1, True)


def test_an_undated_message_takes_its_sessions_time_though_another_session_lies_between(run, lasting_url):
    said = [{"session": "a", "ts": "2020-01-01T09:00Z", "text": "1"}, {"session": "b", "text": "2"}]
    run("remember -", input=lines(*said, {"session": "a", "text": "3"}))
    with hitherto.open(lasting_url) as db:
        assert [turn.at.year for turn in db.turns("a")] == [2020, 2020]
