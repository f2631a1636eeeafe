import json
from unittest.mock import ANY

import pytest

import hitherto
from tests.memory.extract.conftest import server  # noqa: F401
from tests.served import serving
from tests.server.wire.client import BERTH, Client, edge, row

QUESTION = {"question": "Where is petrel?"}
NOTHING = json.dumps({"findings": []})


def found(*facts):
    return json.dumps({"findings": [{"text": "It lies at pier4.", "score": 900, "facts": facts}]})


def concluded(*findings):
    return json.dumps({"answer": "At pier4.", "findings": findings})


@pytest.fixture
def model(request):
    return request.getfixturevalue("server")


@pytest.fixture
def api(model):
    with hitherto.open(":memory:", embedder=False, extractor=model.spec) as db, serving(db) as served:
        yield Client(served)


def test_an_answer_cites_rows_of_the_best_matched_community(api, model):
    ids = api.file(BERTH, edge("auk", "tows", "barge"), edge("auk", "tows", "dredger"))["ids"]
    model.script += [found(1, 99), concluded(1)]
    cited = {"communities": [1], "assertions": ids[:1]}
    assert api.post("/answer", **QUESTION) == cited | {
        "as_of": ANY, "as_known": ANY, "grounded": True, "answer": "At pier4.",
        "findings": [{"text": "It lies at pier4.", "score": 100} | cited],
        "asked": 2, "skipped": 0, "calls": 2, "clipped": False,
    }  # fmt: skip
    assert {request["max_tokens"] for request in model.requests} == {1024}


def test_with_no_finding_that_cites_a_fact_there_is_no_answer(api, model):
    assert api.post("/answer", **QUESTION)["calls"] == 0
    api.file(BERTH)
    model.script += [found(99)]
    reply = api.post("/answer", **QUESTION)
    assert (reply["grounded"], reply["calls"], "answer" in reply) == (False, 1, False)


def test_a_failed_call_or_an_answer_that_cites_nothing_is_a_bad_gateway(api, model):
    api.file(BERTH)
    for script in ([(401, "No.")], ["Not JSON."], [found(1), concluded()], [found(1), concluded(2)]):
        model.script += script
        api.post("/answer", 502, **QUESTION)


def test_a_model_reads_at_most_eight_briefs_of_12_kib(api, model):
    api.file(*(edge(f"s{n}", "berth", f"p{n}") for n in range(30)))
    api.file(*(row(f"s{n}", kind, "x" * 2000) for n in range(30) for kind in "abcd"))
    model.script += [NOTHING] * 8
    reply = api.post("/answer", **QUESTION)
    assert (reply["calls"], reply["asked"], reply["skipped"]) == (8, 12, 18)
    assert max(len(each["messages"][1]["content"]) for each in model.requests) < 12 * 1024 + 20
