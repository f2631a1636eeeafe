"""The walk over every route, and the acts that need an admin whichever way they come."""

import io
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import pytest

import hitherto
from hitherto.access import Keys
from hitherto.access.keys import ROLES
from hitherto.access.offered import offered_operations, role_for
from hitherto.api.core import store_of
from hitherto.errors import Denied
from hitherto.operations import OPERATIONS
from hitherto.operations.table import Help, Operation
from hitherto.server.python_client import offered_methods
from tests.served import serving

SECRET = "Zanzibar"
CEO = {"entity": "acme", "relation": "ceo"}
DECLARATION = {"entity": "relation:ceo", "relation": "cardinality", "value": "one"}
RULE = {"entity": "rule:boss", "relation": "rule", "value": "boss(X, Y) :- ceo(Y, X)."}

# For each name of an argument, a value that finds the secret wherever it is in reach.
FINDS = {
    **dict.fromkeys(["entity", "start", "from", "subject", "q", "text", "fact", "query", "name"], "acme"),
    **dict.fromkeys(["relation", "topic"], "ceo"),
    "question": "Who is the ceo of acme?",
    "kind": "at",
    "key": "plan.md",
    "seeds": ["acme"],
    "predicates": ["boss"],
    "end": "ada",
    "to": "ada",
    "value": "x",
    "id": "0" * 32,
    "rows": [{**CEO, "value": "x"}],
    "messages": [{"content": "I live in Oslo."}],
    "at": "2020-01-01T00:00:00Z",
    "assertions": [{**CEO, "value": "x", "at": "2020-01-01T00:00:00Z", "source": "x"}],
    "turns": [{"speaker": "ida", "text": "I live in Oslo."}],
}
# For a route at which such a name means something else.
FINDS_AT = {
    "/v1/graph/graphql": {"query": "{ assertions { value } }"},
    "/v1/graph/ingest": {"text": "# acme\nceo:: x"},
    "/v1/graph/diff": {"from": "2000-01-01T00:00:00Z"},
}


def fill(db):
    db.add([{**CEO, "value": SECRET, "names": True, "at": "2015"}])
    db.remember(f"I live in {SECRET} and work at acme.")
    db.put_document("plan.md", f"acme moves to {SECRET}.")
    db.note("acme", "ceo", f"Hire {SECRET}.")


def every_request(app):
    """The method, path, role and content of a request to each route, and to each name behind a route."""
    by_name = {
        "methods": {name: target.role for name, target in offered_methods().items()},
        "operations": {each.name: role_for(each) for each in offered_operations()},
    }
    for route in app.routes:
        role = route.openapi_extra["x-role"]
        if kind := re.fullmatch(r"/v1/python/(\w+)/\{name\}", route.path):
            for name, needed in by_name[kind[1]].items():
                required = [
                    each.name for each in OPERATIONS.get(name, OPERATIONS["log"]).arguments if each.required
                ]
                content = {"arguments": {each: FINDS.get(each, "x") for each in required}}
                yield "POST", route.path.format(name=name), needed, {"json": content}
        elif role != "public":
            described = route.openapi_extra
            body = described.get("requestBody", {}).get("content", {}).get("application/json", {})
            fields = {name: FINDS.get(name, "x") for name in body.get("schema", {}).get("required", ())}
            fields |= FINDS_AT.get(route.path, {})
            query = {
                each["name"]: FINDS.get(each["name"], "x")
                for each in described["parameters"]
                if each.get("required")
            }
            for method in route.methods:
                yield (
                    method,
                    route.path,
                    role,
                    {"params": query} | ({"json": fields} if method == "POST" else {}),
                )


def walk(served, http):
    return [
        (path, role, http.request(method, path, **content))
        for method, path, role, content in every_request(served.app)
    ]


def contents(db):
    db.export(exported := io.StringIO())
    return exported.getvalue(), db.policy()


@pytest.fixture
def filled(served, monkeypatch):
    monkeypatch.setattr(served.app.state.gate._stranger_rate, "_per_second", 0)
    fill(served.db)
    fill(served.db.scope("theirs"))
    return served


def test_only_the_expected_routes_are_public_and_they_tell_nothing(filled):
    filled.key()
    public = [route.path for route in filled.app.routes if route.openapi_extra["x-role"] == "public"]
    assert not [path for path in public if path.startswith("/v1")]
    assert not [path for path in public if SECRET in filled.http().get(path).text]


def test_with_no_key_a_wrong_one_or_a_revoked_one_every_route_is_refused(filled):
    revoked, valid = filled.key(), filled.key()
    assert filled.http(revoked).get("/v1/whoami").status_code == 200
    filled.keys.revoke(revoked)
    before = contents(filled.db)
    for key in (None, revoked, valid[:-1] + "10"[valid[-1] == "1"]):
        replies = walk(filled, filled.http(key))
        assert len(replies) > 2 * len(offered_operations())
        assert [path for path, _, reply in replies if reply.status_code != 401] == []
        assert replies[0][2].headers["www-authenticate"].startswith("Bearer")
    assert contents(filled.db) == before


@pytest.mark.parametrize("role", ["read", "write"])
def test_a_route_is_refused_exactly_when_the_role_is_too_low(filled, role):
    before = contents(filled.db)
    replies = walk(filled, filled.http(filled.key(role)))
    refused = {path for path, _, reply in replies if reply.status_code == 403}
    assert refused == {path for path, needed, _ in replies if ROLES.index(needed) > ROLES.index(role)}
    assert [path for path, _, reply in replies if reply.status_code == 500] == []
    # This is what shows that the other walks would see the secret if it were in their reach.
    assert sum(SECRET in reply.text for _, _, reply in replies) > 20
    assert (contents(filled.db) == before) == (role == "read")


@pytest.mark.parametrize(
    ("limits", "header"),
    [
        ({"role": "admin", "tenants": ["other"]}, {"x_tenant": "default"}),
        ({"role": "write", "scope": "mine"}, {"x_scope": "theirs"}),
    ],
    ids=["tenant", "scope"],
)
def test_a_key_neither_reads_nor_changes_what_is_outside_its_place(filled, limits, header):
    def outside():
        lines, policy = contents(filled.db)
        return [line for line in lines.splitlines() if json.loads(line).get("scope") != "mine"], policy

    key, before = filled.key(**limits), outside()
    assert [path for path, _, reply in walk(filled, filled.http(key)) if SECRET in reply.text] == []
    assert {reply.status_code for _, _, reply in walk(filled, filled.http(key, **header))} == {403}
    assert outside() == before


def test_no_route_gives_what_it_had_loaded_once_another_process_has_erased_it(filled, lasting_url, clock):
    http = filled.http(filled.key("read"), x_scope="theirs")
    assert sum(SECRET in reply.text for _, _, reply in walk(filled, http)) > 20
    with hitherto.open(lasting_url, clock=clock, embedder=False) as other:
        other.erase(value=SECRET, all_scopes=True)
    assert [path for path, _, reply in walk(filled, http) if SECRET.lower() in reply.text.lower()] == []


@pytest.mark.parametrize("scopes", [["theirs"], ["mine", "theirs"], [""], "theirs"])
def test_a_pinned_key_cannot_recall_from_other_scopes(filled, scopes):
    db = filled.open(filled.key("read", scope="mine"))
    with pytest.raises(Denied):
        db.recall("where do I live?", scopes=scopes)


def test_a_key_with_several_tenants_chooses_one_by_a_header(served):
    key = served.key("write", tenants=["east", "wëst"])
    served.open(key, tenant="wëst").add([{**CEO, "value": "ada"}])
    assert served.open(key).resolve(**CEO).values == []
    assert served.http(key, x_org_id="w%C3%ABst").post("/v1/resolve", json=CEO).json()["values"] == ["ada"]


@pytest.mark.parametrize("header", ["x_tenant", "x_scope"])
def test_not_even_the_owner_can_name_the_place_of_the_keys(idle, header):
    assert idle.http(**{header: "hitherto:keys"}).post("/v1/log").json()["code"] == "bad_name"


def as_csv(row):
    return io.StringIO("entity,relation,value\n" + ",".join(f'"{cell}"' for cell in row.values()))


def an_export():
    with hitherto.open(":memory:") as other:
        other.add([{**CEO, "value": "forged", "at": "2015"}], known="2016")
        other.export(exported := io.StringIO())
    return io.StringIO(exported.getvalue())


ADMINS_ACTS = {
    "add a declaration": lambda db, ids: db.add([{**CEO, "value": "x"}, DECLARATION]),
    "add one under a key that is folded": lambda db, ids: db.add(
        [DECLARATION | {"entity": " \x01relation:ceo"}]
    ),
    "add one as the pipeline": lambda db, ids: db.add([DECLARATION | {"source": "pipeline", "by": ""}]),
    "add a rule": lambda db, ids: db.add([RULE]),
    "import one": lambda db, ids: db.import_file(as_csv(DECLARATION)),
    "withdraw one": lambda db, ids: db.withdraw(ids[0]),
    "correct one": lambda db, ids: db.correct(ids[0], value="many"),
    "correct a fact into one": lambda db, ids: db.correct(ids[1], **DECLARATION),
    "import an export": lambda db, ids: db.import_file(an_export()),
    "add as known before": lambda db, ids: db.add([{**CEO, "value": "x"}], known="2025-07-01"),
    "replay": lambda db, ids: db.add([{**CEO, "value": "x", "at": "2025-07-01"}], replay=True),
    "erase": lambda db, ids: db.erase(entity="acme"),
    "hold": lambda db, ids: db.hold("case 7"),
}


@pytest.mark.parametrize("act", ADMINS_ACTS.values(), ids=ADMINS_ACTS)
def test_an_admins_act_is_refused_whole_to_a_writer_and_audited_for_an_admin(served, clock, act):
    ids = served.db.declare("owner", cardinality="one").ids + served.db.add([{**CEO, "value": "ada"}]).ids
    clock.set("2025-08-01")
    writer, admin = served.key("write"), served.key("admin", name="root")
    before = contents(served.db)
    with pytest.raises(Denied):
        act(served.open(writer), ids)
    assert contents(served.db) == before
    assert served.http(admin).post("/v1/audit").json()["records"] == []
    act(served.open(admin), ids)
    assert contents(served.db) != before
    trail = served.http(admin).post("/v1/audit")
    assert {record["by"] for record in trail.json()["records"]} == {"root"}
    assert "acme" not in trail.text


@pytest.mark.parametrize(
    "act",
    [
        lambda db: db.sync([DECLARATION, RULE], source="register"),
        lambda db: db.put_document(
            "a.md", "# relation:ceo\ncardinality:: one\n# rule:a\nrule:: a(X) :- b(X)."
        ),
        lambda db: db.remember({"name": "relation:ceo", "content": "I live in Leeds."}),
    ],
    ids=["a snapshot", "a document", "a speaker's name"],
)
def test_a_writer_files_nothing_about_a_relation_or_a_rule_by_a_side_door(served, act):
    with suppress(Denied):
        act(served.open(served.key("write")))
    assert [row for row in served.db.log() if row.entity in ("relation:ceo", "rule:a", "rule:boss")] == []


def test_an_admins_call_that_cannot_be_audited_is_not_made(served, monkeypatch):
    def full(*_, **__):
        raise hitherto.errors.StoreError("The disk of /srv/private is full.", "disk_full")

    served.db.add([{**CEO, "value": "ada"}])
    monkeypatch.setattr(served.app.state.gate.audit._store, "write", full)
    reply = served.http(served.key()).post("/v1/erase", json={"entity": "acme"})
    assert (reply.status_code, reply.json()["code"]) == (503, "not_audited")
    assert served.db.resolve(**CEO).values == ["ada"]


def test_the_audit_outlives_its_tenant_and_is_closed_to_others(served):
    served.db.add([{**CEO, "value": "ada"}])
    admin, other = served.http(served.key()), served.http(served.key(tenants=["other"]))
    assert admin.post("/v1/erase", json={"whole_tenant": "default"}).json()["rows"] == 1
    assert [each["action"] for each in admin.post("/v1/audit").json()["records"]] == ["call erase", "erase"]
    assert other.post("/v1/audit").json()["records"] == []


def test_a_request_to_forget_waits_for_an_admin(served):
    writer, admin = served.open(served.key("write")), served.open(served.key("admin"))
    writer.remember("I live in Leeds.", at="2025-01-01")
    (request,) = writer.remember("Please forget that I live in Leeds.", at="2025-02-01").facts.forget
    admin.process()
    assert (request.status, [fact.value for fact in writer.facts()]) == ("pending", ["Leeds"])
    with pytest.raises(Denied):
        writer.confirm_forget(request)
    assert admin.confirm_forget(request).status == "done"
    assert list(writer.facts()) == []


def test_a_key_that_one_server_has_seen_is_dead_once_another_process_revokes_it(served, lasting_url):
    http = served.http(secret := served.key())
    assert http.get("/v1/whoami").status_code == 200
    with hitherto.open(lasting_url) as other:
        Keys(store_of(other)).revoke(secret)
    assert http.get("/v1/whoami").status_code == 401
    # It was the last key, and the store stays closed.
    assert served.http().get("/v1/whoami").status_code == 401


def test_a_secret_is_not_stored(tmp_path):
    with hitherto.open(tmp_path / "store.db") as db:
        key, secret = Keys(store_of(db)).create("ida", "read", ["default"])
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert key.id.encode() in stored and secret[-48:].encode() not in stored


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8765"}, 200),
        ({"host": "[::1]:8765"}, 200),
        ({"host": "localhost:8765", "origin": "http://localhost:8765"}, 200),
        ({"host": "pages.example"}, 403),
        ({"host": "localhost.pages.example"}, 403),
        ({"host": "127.0.0.1.pages.example"}, 403),
        ({"host": "localhost:8765", "origin": "http://localhost:3000"}, 403),
        ({"origin": "https://pages.example"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_with_no_keys_the_host_and_the_origin_must_be_this_machines(idle, headers, status):
    assert idle.http(**headers).post("/v1/log").status_code == status


def test_with_no_keys_what_a_proxy_passes_on_is_refused(idle):
    assert idle.http(x_forwarded_for="203.0.113.9").post("/v1/log").status_code == 403


def test_a_key_over_its_rate_is_refused_and_others_are_not():
    with hitherto.open(":memory:") as db, serving(db, rate=0.001) as served:
        hasty, other = served.http(served.key()), served.http(served.key())
        first, second = hasty.post("/v1/log"), hasty.post("/v1/log")
        assert (first.status_code, second.status_code, second.headers["retry-after"]) == (200, 429, "1")
        assert other.post("/v1/log").status_code == 200


def test_an_operation_that_takes_a_path_gets_no_route_and_an_optional_one_is_left_out(monkeypatch):
    def load(db, file: Annotated[str, Help("")]): ...
    def save(db, to: Annotated[Path, Help("")]): ...
    def count(db, *, embedder: Annotated[str | None, Help("")] = None): ...

    for run in (load, save, count):
        monkeypatch.setitem(OPERATIONS, run.__name__, Operation(run.__name__, run, False, False, False))
    with hitherto.open(":memory:") as db, serving(db) as served:
        http = served.http()
        assert [http.post(f"/v1/{name}").status_code for name in ("load", "save")] == [404, 404]
        assert http.post("/v1/count", json={"embedder": "x"}).json()["code"] == "bad_argument"
        for name, given in [("recall", {"query": "a", "reranker": "x"}), ("import_file", {"refused": "x"})]:
            reply = http.post(f"/v1/python/methods/{name}", json={"arguments": given})
            assert reply.json()["code"] == "local_only"
        assert http.post("/v1/python/methods/backup", json={"arguments": {"file": "x"}}).status_code == 404
