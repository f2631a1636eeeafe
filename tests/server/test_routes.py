import pytest

from hitherto import limits

CEO = {"entity": "acme", "relation": "ceo"}


def test_a_write_is_read_back_signed_by_its_key(served):
    http = served.http(served.key("write", name="payroll"))
    row = {**CEO, "value": "ada", "at": 2015, "by": "someone else"}
    assert http.post("/v1/add_rows", json={"rows": [row]}).json()["recorded"] == 1
    reply = http.post("/v1/at", json={**CEO, "when": "2016-07-01"}).json()
    assert (reply["values"], reply["held"][0]["by"]) == (["ada"], "payroll")


@pytest.mark.parametrize(
    ("path", "body", "items"),
    [
        ("/v1/history", {"entity": "hub", "relation": "has"}, "intervals"),
        ("/v1/touch", {"entity": "hub"}, "intervals"),
        ("/v1/at", {"entity": "hub", "relation": "has"}, "held"),
        ("/v1/facts", {}, "facts"),
        ("/v1/log", {}, "rows"),
    ],
)
def test_v2_a_long_listing_comes_in_pages_that_give_each_once_whatever_is_written_meanwhile(
    served, path, body, items
):
    def edges(values):
        return ({"entity": "hub", "relation": "has", "value": v, "names": True, "at": "2020"} for v in values)

    served.db.add(edges(f"n{number}" for number in range(2500)))
    http, cursor, values = served.http(), None, []
    for page in range(3):
        reply = http.post(path, json={**body, "cursor": cursor}).json()
        assert reply["truncated"] == (reply["cursor"] is not None) == (page < 2)
        values += [item["value"] for item in reply[items]]
        cursor = reply["cursor"]
        served.db.add(edges([f"a{page}"]))
    assert sorted(values) == sorted(f"n{number}" for number in range(2500))


@pytest.mark.parametrize(
    ("path", "content", "status", "code"),
    [
        ("/v1/at", b"{", 400, "bad_json"),
        ("/v1/at", b"[]", 400, "bad_json"),
        ("/v1/at", b'{"entity": "\xff"}', 400, "bad_json"),
        ("/v1/at", b'{"entity": "a"}', 400, "bad_argument"),
        ("/v1/at", b'{"entity": "a", "relation": "b", "tenant": "other"}', 400, "bad_argument"),
        ("/v1/at", b'{"entity": "a", "relation": "b", "when": "soon"}', 400, "bad_instant"),
        ("/v1/at", b'{"entity": "a", "relation": "b", "cursor": "x"}', 400, "bad_cursor"),
        ("/v1/log", b'{"limit": 10001}', 400, "bad_limit"),
        ("/v1/recall", b'{"query": "a", "k": 99999999999999999999999}', 400, "bad_json"),
        ("/v1/add_rows", b'{"rows": ' + b"[" * 65 + b"]" * 65 + b"}", 400, "too_deep"),
        ("/v1/add_rows", b"[" * 100_000, 400, "too_deep"),
        ("/v1/add_rows", b'{"rows": [' + b"0," * limits.BODY_ROWS + b"0]}", 400, "too_many_rows"),
        ("/v1/add_rows", b" " * (limits.BODY_BYTES + 1), 413, "too_large"),
        ("/v1/withdraw", b'{"id": "' + b"0" * 32 + b'"}', 404, "no_such_row"),
        ("/v1/nothing", b"{}", 404, "no_such_route"),
        ("/health", b"{}", 405, "no_such_route"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_is_a_problem_with_a_status_and_a_code(idle, path, content, status, code):
    reply = idle.http().post(path, content=content)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json")
    assert reply.json().items() >= {"type": "about:blank", "status": status, "code": code}.items()
    assert reply.json()["detail"] and reply.headers["x-request-id"]


def test_a_body_of_no_stated_length_is_cut_off_at_the_limit(idle):
    reply = idle.http().post("/v1/add_rows", content=iter([b" " * 2**20] * 17))
    assert reply.status_code == 413
