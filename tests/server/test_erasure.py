import time

import pytest

from tests.served import serving


def test_only_an_admin_erases_or_holds_and_a_hold_binds_them_too(served):
    served.db.scope("u").remember("I work at Zorvane.", at="2024-01-01")
    writer = served.http(served.key("write", name="w", scope="u"))
    admin = served.http(served.key("admin", name="a"), x_scope="u")
    for name, body in (("erase", {"value": "zorvane"}), ("hold", {"name": "x"}), ("retain", {"days": 1})):
        assert writer.post(f"/v1/{name}", json=body).status_code == 403
    assert writer.post("/v1/work", json={}).status_code == 200
    assert admin.post("/v1/hold", json={"name": "case 17"}).json()["holds"][0]["scope"] == "u"
    assert admin.post("/v1/erase", json={"value": "zorvane"}).status_code == 409
    assert admin.post("/v1/lift", json={"name": "case 17"}).json()["holds"] == []
    assert admin.post("/v1/erase", json={"whole_tenant": "default"}).status_code == 400
    assert admin.post("/v1/erase", json={"value": "zorvane"}).json()["turns_masked"] == 1
    assert admin.post("/v1/erase", json={"whole_scope": "u"}).json()["turns"] == 1


def test_a_key_that_may_not_erase_leaves_expiry_to_one_that_may(served):
    served.db.remember("Hello.", at="2020-01-01")
    served.db.retain(30)
    writer, admin = (served.http(served.key(role, name=role)) for role in ("write", "admin"))
    assert writer.post("/v1/work", json={}).json()["expired"] == 0
    assert admin.post("/v1/work", json={}).status_code == 200
    assert list(served.db.turns()) == []


def test_a_server_expires_turns_that_no_one_asks_about(db):
    db.scope("u").remember("Hello.", at="2020-01-01")
    db.retain(30)
    with serving(db):
        for _ in range(3000):
            if not list(db.scope("u").turns()):
                return
            time.sleep(0.01)
    pytest.fail("The turn is still there.")
