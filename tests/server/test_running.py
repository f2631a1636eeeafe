"""A server as its operator meets it: starting, streaming, working, being watched, and stopping."""

import gzip
import json
import logging
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from click.testing import CliRunner

import hitherto
from hitherto import limits
from hitherto.api.core import store_of
from hitherto.cli import group
from hitherto.errors import StoreError
from tests.served import serving


def eventually(holds):
    for _ in range(6000):
        if found := holds():
            return found
        time.sleep(0.01)
    pytest.fail("It never happened.")


def many(count):
    return ({"entity": f"e{n}", "relation": "r", "value": "v" * 2000} for n in range(count))


def test_a_zipped_file_is_imported_and_comes_back_as_an_export(served):
    table = "name;is;what\n" + "".join(f"e{n};r;v{n}\n" for n in range(20_000))
    options = {"name": "big.csv.gz", "columns": "entity=name,relation=is,value=what"}
    receipt = served.http().post("/v1/import", params=options, content=gzip.compress(table.encode(), 0))
    assert receipt.json()["recorded"] == 20_000
    rows = list(map(json.loads, served.http().get("/v1/export").text.splitlines()))
    assert (len(rows), rows[-1]["origin"]) == (20_000, {"file": "big.csv.gz", "line": 20_001})


def test_an_upload_over_the_limit_writes_nothing(served, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)
    reply = served.http().post("/v1/import", content=iter([b"entity,relation,value\n", b"a,b,c\n" * 20]))
    assert (reply.status_code, list(served.db.log())) == (413, [])


def test_an_export_that_is_not_read_holds_up_no_write_and_frees_its_place_when_dropped(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "STREAMS", 1)
    with hitherto.open(tmp_path / "store.db") as db, serving(db) as served:
        db.add(many(10_000))
        http = served.http()
        with served.http().stream("GET", "/v1/export") as waiting:
            assert (waiting.status_code, http.get("/v1/export").status_code) == (200, 429)
            assert served.open().add([{"entity": "a", "relation": "b", "value": "c"}]).recorded == 1
        eventually(lambda: http.get("/v1/export", params={"as_known": "2000"}).status_code == 200)


def test_an_export_that_fails_midway_is_an_error_and_leaves_no_file(served, monkeypatch, tmp_path):
    def breaking(*_):
        yield from many(200)
        raise StoreError("The disk is gone.", "damaged")

    monkeypatch.setattr("hitherto.formats.exporting.dump", breaking)
    with pytest.raises(StoreError, match="broke"):
        served.open().export(tmp_path / "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()


def test_reads_go_on_while_more_writers_wait_than_there_are_threads(served):
    db = served.open()
    with ThreadPoolExecutor(24) as writers:
        with store_of(served.db).write():
            waiting = [writers.submit(db.add, [row]) for row in many(24)]
            eventually(lambda: "hitherto_requests_running 25.0" in served.http().get("/metrics").text)
            assert db.resolve("e1", "r").values == []
        assert sum(each.result().recorded for each in waiting) == 24


def test_the_server_makes_the_facts_of_turns_that_were_not_waited_for(served):
    db = served.open(served.key("write", tenants=["shop"], scope="u1"))
    assert db.remember("I live in Leeds.", wait=False).facts.pending == 1
    assert [fact.value for fact in eventually(db.facts)] == ["Leeds"]


def test_the_worker_is_not_woken_for_turns_that_their_caller_waits_for(served):
    db, woken = served.open(served.key("write")), []
    served.app.state.gate.on_turns = lambda tenant, scope: woken.append(scope)
    db.scope("waited").remember(["I live in Leeds.", "Please forget where I live."])
    db.scope("left").remember("I live in Leeds.", wait=False)
    assert woken == ["left"]


def test_a_server_that_starts_takes_up_the_queue_and_expires_old_turns(lasting_url, clock):
    with hitherto.open(lasting_url, clock=clock, embedder=False) as db:
        db.scope("new").remember("I live in Leeds.", wait=False)
        db.scope("old").remember("Good morning.", at="2020-01-01")
        db.retain(30)
        with serving(db):
            eventually(lambda: db.scope("new").facts() and not list(db.scope("old").turns()))


def test_logs_and_metrics_hold_no_words_of_a_user_and_no_key(served, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "hitherto.server")
    secret = served.key(name="Zanzibar", tenants=["Zanzibar"])
    http = served.http(secret, x_scope="Zanzibar", x_request_id="Zanzibar")
    monkeypatch.setattr(hitherto.Memory, "touch", lambda _, entity, **__: int(entity))
    replies = [
        http.post("/v1/at", json={"entity": "Zanzibar", "relation": "r"}),
        http.get("/v1/export?as_known=Zanzibar"),
        http.get("/Zanzibar"),
        http.post("/v1/touch", json={"entity": "Zanzibar"}),
    ]
    assert [reply.status_code for reply in replies] == [200, 400, 404, 500]
    figures = http.get("/metrics").text
    assert 'hitherto_requests_total{method="POST",route="/v1/at",status="200"} 1.0' in figures
    assert all(reply.headers["x-request-id"] in caplog.text for reply in replies)
    assert "ValueError" in caplog.text and secret[3:15] in caplog.text
    assert not re.search(f"Zanzibar|{secret[-48:]}", caplog.text + figures + replies[-1].text)


def test_a_server_whose_store_is_gone_is_alive_but_not_ready(tmp_path):
    with hitherto.open(tmp_path / "store.db") as db, serving(db, worker=False) as served:
        http = served.http()
        assert http.get("/ready").status_code == 200
        db.close()
        assert (http.get("/health").status_code, http.get("/ready").status_code) == (200, 503)
        assert str(tmp_path) not in http.get("/ready").text


def test_with_no_keys_it_will_not_listen_beyond_loopback(tmp_path):
    done = CliRunner().invoke(group, ["serve", "--host", "0.0.0.0", "--db", str(tmp_path / "store.db")])
    assert (done.exit_code, "hitherto key create" in done.output) == (1, True)


def test_keys_are_made_listed_and_revoked_from_the_command_line(served, lasting_url):
    def run(*words):
        return CliRunner().invoke(group, ["key", *words, "--db", lasting_url])

    secret = run("create", "bot", "--tenant", "shop", "--scope", "u1").stdout.strip()
    me = served.http(secret).get("/v1/whoami").json()
    assert [me[name] for name in ("by", "role", "tenant", "scope")] == ["bot", "write", "shop", "u1"]
    assert me["key"]["id"] in run("list").output and secret not in run("list", "--json").output
    assert run("revoke", me["key"]["id"]).exit_code == 0
    assert served.http(secret).get("/v1/whoami").status_code == 401
    assert run("create", "root", "--role", "admin", "--scope", "u1").exit_code == 2


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_server_that_is_stopped_under_load_keeps_every_write_that_it_acknowledged(lasting_url, stop):
    command = [sys.executable, "-m", "hitherto", "serve", "--db", lasting_url, "--port", "0", "--quiet"]
    acknowledged = []

    def write(db, writer):
        with suppress(StoreError):
            for number in range(10**6):
                acknowledged.extend(db.add([{"entity": f"{writer}", "relation": "n", "value": number}]).ids)

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            with hitherto.open(re.search(r"http://\S+", server.stderr.readline())[0]) as db:
                writers = [threading.Thread(target=write, args=(db, writer)) for writer in range(8)]
                list(map(threading.Thread.start, writers))
                eventually(lambda: len(acknowledged) > 50)
                server.send_signal(stop)
                list(map(threading.Thread.join, writers))
            assert (server.wait(120), server.stderr.read()) == (0, "")
        finally:
            server.kill()
    with hitherto.open(lasting_url) as db:
        assert {row.id for row in db.log()} == set(acknowledged)
