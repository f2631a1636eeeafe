import json

import pytest

import hitherto
from hitherto.plans import At
from tests.memory.extract.conftest import server  # noqa: F401

ODD = "Under whose stewardship did Acme flourish back in 2016?"
PLAN = {"kind": "at", "entity": "Acme", "relation": "ceo", "direction": "out", "date": "2016"}
NO_ANSWER = {"answer": None, "citations": []}
SAID = "The boiler broke because the valve at Acme froze."


@pytest.fixture
def asking(server, tmp_path):  # noqa: F811
    with hitherto.open(tmp_path / "store.db", embedder=False, extractor=False) as db:
        db.add([{"entity": "Acme", "relation": "ceo", "value": "Ada", "names": True, "at": "2015"}])
        db.remember(SAID, session="s1", at="2024-01-05")
    with hitherto.open(tmp_path / "store.db", embedder=False, extractor=server.spec) as db:

        def ask(question, *script, **options):
            server.script += (json.dumps(each) if isinstance(each, dict) else each for each in script)
            return db.ask(question, **options), server.requests

        yield ask


def test_the_model_is_not_called_for_a_question_that_is_understood_or_when_told_not_to(asking):
    assert asking("Who is CEO of Acme?")[0].values == ["Ada"]
    reply, requests = asking(ODD, consult=False)
    assert (reply.understood, requests) == (False, [])


def test_a_proposed_plan_is_answered_by_the_store_with_a_warning(asking):
    reply, _ = asking(ODD, PLAN)
    assert (reply.plan, reply.values, reply.evidence[0].value) == (At("Acme", "ceo", "2016"), ["Ada"], "Ada")
    assert "language model" in reply.warnings[0]


@pytest.mark.parametrize(
    "change",
    [{"entity": "Globex"}, {"relation": "cfo"}, {"direction": "in"}, {"date": "spring"}, {"kind": "drop"},
     {"kind": "first"}, {"entity": ["Acme"]}, {"kind": "before", "date": None}],
)  # fmt: skip
def test_a_plan_that_is_not_valid_is_refused(asking, change):
    reply, _ = asking(ODD, PLAN | change, NO_ANSWER)
    assert (reply.status, reply.values) == ("not_understood", [])
    assert "plan was refused" in reply.note


def cited(passage, quote):
    return {"answer": "A valve froze.", "citations": [{"passage": passage, "quote": quote}]}


def test_a_worded_answer_comes_with_its_checked_quotation(asking):
    reply, _ = asking("Why did the boiler break?", cited(1, "the valve at Acme froze"))
    assert (reply.values, reply.quotes) == (
        ["A valve froze."],
        ["“the valve at Acme froze” (s1, 2024-01-05)"],
    )
    assert "language model" in reply.warnings[0]


@pytest.mark.parametrize(
    "answer",
    [
        cited(1, "the pump failed"),
        cited(9, "the valve at Acme"),
        cited(1, "e"),
        {"answer": "Frost."},
        "Frost.",
    ],
)
def test_an_answer_whose_citation_fails_is_refused(asking, answer):
    reply, _ = asking("Why did the boiler break?", answer)
    assert (reply.status, reply.values) == ("not_understood", [])
    assert "language model" in reply.note


def test_an_endpoint_that_fails_leaves_the_question_not_understood(asking):
    reply, _ = asking(ODD, (401, "no such key"))
    assert not reply.understood
    assert "401" in reply.note
