"""The work that every peer's process shares, with the control standing in for a peer."""

import json
import sys
from pathlib import Path

import pytest

from benchmarks.cronquestions.calls import Call, spread
from benchmarks.cronquestions.data import Fact, write_facts
from benchmarks.cronquestions.peers.worker import read_saved, serve
from benchmarks.cronquestions.stores.control import Control

FACTS = [Fact("Q1", "P39", "Q9", None, 1969), Fact("Q2", "P39", "Q9", 1970, None)]
CALLS = [Call("at", "Q9", "P39", "in", 1969), Call("touch", "Q2")]


class Driver(Control):
    def __init__(self, facts, _):
        super().__init__(facts)
        self.load = {}

    def facts(self, _, returned):
        return returned

    def answer(self, calls):
        return ((call, self.prepare(call)()) for call in calls)


@pytest.fixture
def work(tmp_path, monkeypatch):
    def work(facts):
        write_facts(tmp_path / "full.txt", facts)
        job = {"facts": str(tmp_path / "full.txt"), "calls": CALLS, "timed": CALLS}
        (tmp_path / "job.json").write_text(json.dumps(job))
        monkeypatch.setattr(sys, "argv", ["driver", str(tmp_path / "job.json")])
        serve("hitherto", Driver)
        return json.loads((tmp_path / "result.json").read_text())

    return work


def test_an_interrupted_peer_goes_on_from_its_last_whole_answer(work):
    answers = Path(work(FACTS)["answers"])
    answers.write_text(answers.read_text()[:-10])
    assert work(FACTS)["calls_reused"] == 1
    assert read_saved(answers) == {CALLS[0]: FACTS[:1], CALLS[1]: FACTS[1:]}


def test_each_timed_call_is_checked_against_the_saved_rows(work):
    assert work(FACTS)["timed_calls_that_differ"] == 0
    assert work(FACTS[:1])["timed_calls_that_differ"] == 1


def test_a_sample_is_spread_over_the_calls_of_its_kind():
    calls = [Call(kind, str(number)) for number in range(10) for kind in ("at", "touch")]
    assert spread(calls, "touch", 2) == [Call("touch", "0"), Call("touch", "5")]
    assert spread(calls, "history", 2) == []
