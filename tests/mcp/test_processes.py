"""Real `hitherto mcp` processes: on stdio, in a Git project, and over HTTP with keys."""

import json
import subprocess
import sys

import httpx
import pytest
from click.testing import CliRunner

import hitherto
from hitherto.access import Keys
from hitherto.api.core import store_of
from hitherto.cli import group
from hitherto.mcp.tool import TOOLS
from tests.agent import http_process, on_stdio, over_http

NOISY = """
import logging, os, sys
import hitherto
from hitherto.mcp.place import place_in
from hitherto.mcp.serving import serve_stdio

def noisy(texts):
    print("embedding")
    os.write(1, b"from a library in C\\n")
    return [[1.0, float(len(text))] for text in texts]

logging.basicConfig(level=logging.DEBUG)
serve_stdio(place_in(hitherto.open(":memory:", embedder=noisy), None))
"""
CALLS = {
    "recall": {"query": "zorvane"},
    "ask": {"question": "What is the code of vault?"},
    "history": {"entity": "vault"},
    "remember": {"text": "I live in York."},
    "note": {"topic": "t", "text": "x"},
    "correct": {"action": "withdraw"},
    "forget": {"entity": "vault", "confirm": True},
}


def rpc(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def test_v1_stdout_carries_only_the_protocol_whatever_else_prints(tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    errors = tmp_path / "stderr"
    with errors.open("w") as stderr, subprocess.Popen(
        [sys.executable, "-c", NOISY], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, text=True
    ) as process:  # fmt: skip

        def send(message):
            print(json.dumps(message), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())["result"] if "id" in message else None

        assert send(rpc(1, "initialize", **hello))["serverInfo"]["name"] == "hitherto"
        assert "embedding" not in errors.read_text()
        send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        assert send(rpc(2, "tools/call", name="remember", arguments={"text": 5, "role": "x"}))["isError"]
        assert send(rpc(3, "tools/call", name="remember", arguments={"text": "Hi"}))["structuredContent"][
            "stored"
        ]
        process.stdin.close()
        assert process.stdout.read() == ""
    assert "embedding" in errors.read_text()
    assert "from a library in C" in errors.read_text()


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_keeps_a_projects_notes_in_its_git_root(tmp_path, monkeypatch, mode):
    store, one, namesake = str(tmp_path / "m.db"), tmp_path / "a" / "app", tmp_path / "b" / "app"
    for root in (one, namesake):
        (root / "src").mkdir(parents=True)
        git(root, "init")
    git(one, "commit", "--allow-empty", "-m", "Start")
    git(one, "worktree", "add", str(tmp_path / "branch"))
    with on_stdio("--db", store, "--scope", "auto", "--debug", cwd=one / "src", mode=mode) as agent:
        agent.call("note", topic="indent", text="Use spaces.")
        assert agent.texts("recall", query="indent") == ["project, indent: Use spaces."]

    def notes_in(folder):
        monkeypatch.chdir(folder)
        return json.loads(
            CliRunner().invoke(group, ["notes", "--db", store, "--scope", "auto", "--json"]).stdout
        )

    assert [len(notes_in(folder)["notes"]) for folder in (one, tmp_path / "branch", namesake)] == [1, 1, 0]
    assert notes_in(one)["notes"][0]["author"] == "mcp"
    assert notes_in(tmp_path)["error"]["code"] == "no_project"


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    store = tmp_path_factory.mktemp("door") / "m.db"
    with hitherto.open(store, embedder=False) as db, http_process("--db", str(store)) as url:
        row = {"entity": "vault", "relation": "code", "value": "zorvane"}
        [row_id] = db.add([row]).ids
        db.scope("u2").add([row])
        with over_http(url) as owner:
            assert owner.texts("history", entity="vault") == ["vault code: zorvane"]
        for header in ({"host": "elsewhere.example"}, {"origin": "https://elsewhere.example"}):
            assert post(url, "history", {}, **header).status_code == 403
        yield db, url, Keys(store_of(db)), CALLS | {"correct": CALLS["correct"] | {"id": row_id}}


def post(url, tool, arguments, key=None, **headers):
    headers |= {"accept": "application/json, text/event-stream"} | (
        {"authorization": f"Bearer {key}"} if key else {}
    )
    return httpx.post(
        url, json=rpc(1, "tools/call", name=tool, arguments=arguments), headers=headers, trust_env=False
    )


def test_every_tool_refuses_a_missing_or_revoked_key_and_another_tenant(door):
    _, url, keys, calls = door
    assert calls.keys() == TOOLS.keys()
    revoked, north = (keys.create("k", "admin", [tenant])[1] for tenant in ("default", "north"))
    pinned = keys.create("k", "write", ["default"], "u1")[1]
    keys.revoke(revoked)
    for tool, arguments in calls.items():
        assert [post(url, tool, arguments, key).status_code for key in (None, revoked)] == [401, 401]
        assert post(url, tool, arguments, north, **{"x-tenant": "default"}).status_code == 403
        assert post(url, tool, arguments, pinned, **{"x-scope": "u2"}).status_code == 403


@pytest.mark.parametrize(("role", "tenant", "scope"), [("admin", "north", None), ("write", "default", "u1")])
def test_another_tenants_or_scopes_key_sees_and_changes_nothing(door, role, tenant, scope):
    db, url, keys, calls = door
    before = list(db.log()), list(db.scope("u2").log())
    with over_http(url, keys.create("k", role, [tenant], scope)[1]) as agent:
        for tool, arguments in calls.items():
            assert "zorvane" not in agent.result(tool, **arguments).content[0].text
        assert "zorvane" not in agent.read("hitherto://profile")
        if scope:
            assert "pinned" in agent.error("remember", text="I live in Hull.", common=True)
    assert (list(db.log()), list(db.scope("u2").log())) == before


@pytest.mark.parametrize(
    ("role", "refused"), [("read", ["remember", "note", "correct", "forget"]), ("write", ["forget"])]
)
def test_too_low_a_role_is_refused(door, role, refused):
    db, url, keys, calls = door
    with over_http(url, keys.create("ida", role, ["default"])[1], x_scope="u3") as agent:
        assert agent.texts("history", entity="vault") == ["vault code: zorvane"]
        for tool in refused:
            assert "(forbidden)" in agent.error(tool, **calls[tool])
        if role == "write":
            agent.call("note", **calls["note"])
            assert [note.author for note in db.scope("u3").notes()] == ["ida"]
            agent.call("remember", text="I live in Hull.")
            assert {turn.by for turn in db.scope("u3").turns()} == {"ida"}
            assert [row.by for row in db.scope("u3").log("user")] == ["ida"]
