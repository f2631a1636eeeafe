"""Requests that schemathesis makes from the OpenAPI document, valid and not, get no server error."""

import os
import warnings

import schemathesis
from hypothesis import Phase, given, settings
from schemathesis import GenerationMode

import hitherto
from tests.served import serving

EXAMPLES = int(os.environ.get("HITHERTO_TEST_EXAMPLES", "4"))


def test_no_generated_request_fails_the_server():
    def try_out(operation, mode):
        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode))
        def run(case):
            reply = case.call(base_url=served.url, timeout=300)
            if reply.status_code >= 500 and reply.json()["code"] != "no_model":
                failures[operation.label] = case.query, case.body
            statuses.add(reply.status_code)

        run()

    failures, statuses = {}, set()
    with hitherto.open(":memory:", embedder=False) as db, serving(db) as served, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        db.add([{"entity": "0", "relation": "0", "value": "1", "names": True, "at": "2020"}])
        db.remember("I live in Leeds.")
        document = served.http().get("/openapi.json").json()
        # With a tenant or a scope of its own, a request would meet no data.
        for route in (route for path in document["paths"].values() for route in path.values()):
            route["parameters"] = [each for each in route["parameters"] if each["in"] != "header"]
            route.pop("security", None)
        schema = schemathesis.openapi.from_dict(document)
        schema.validate()
        for operation in (each.ok() for each in schema.get_all_operations()):
            try_out(operation, GenerationMode.POSITIVE)
            if operation.label != "POST /v1/import" and (len(operation.body) or len(operation.query)):
                try_out(operation, GenerationMode.NEGATIVE)
    assert failures == {}
    assert {200, 400} <= statuses
