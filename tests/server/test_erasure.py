import time

import pytest

import hitherto
from hitherto.memory.forgetting.eraser import Eraser
from hitherto.server import worker
from tests.served import serving
from tests.told import file_bytes


def wait_until(holds):
    for _ in range(3000):
        if holds():
            return
        time.sleep(0.01)
    pytest.fail("The server did not get to it.")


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
        wait_until(lambda: not list(db.scope("u").turns()))


def test_a_server_tries_an_expiry_again_that_failed(monkeypatch):
    def fail_once(*_):
        monkeypatch.setattr(Eraser, "expire", expire)
        raise hitherto.errors.StoreError("Another writer held it.", "busy")

    expire = Eraser.expire
    monkeypatch.setattr(Eraser, "expire", fail_once)
    monkeypatch.setattr(worker, "SWEEP_SECONDS", 0.01)
    with hitherto.open(":memory:", embedder=False) as db:
        db.remember("Hello.", at="2020-01-01")
        db.retain(30)
        with serving(db):
            wait_until(lambda: not list(db.turns()))


def test_an_idle_server_removes_the_bytes_that_an_erasure_left(tmp_path, monkeypatch):
    with hitherto.open(path := tmp_path / "store.db", embedder=False) as db:
        db.remember("I work at Zorvane.")
        with monkeypatch.context() as patch:
            patch.setattr(Eraser, "scrub", lambda *_: None)
            db.erase(value="Zorvane")
        assert b"zorvane" in file_bytes(str(path))
        with serving(db):
            wait_until(lambda: b"zorvane" not in file_bytes(str(path)))
