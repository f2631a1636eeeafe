import json
from unicodedata import normalize

import pytest

from tests.server.wire.client import BERTH, NOW, edge, row, values, year

BAD = [
    *({name: None} for name in ("entity", "relation", "at", "source", "value")),
    {"source": " "},
    {"entity": "e" * 513},
    {"relation": "r" * 129},
    {"value": "v" * 513},
    {"value": "v" * 2049, "names": False},
    {"value": "a\0b", "names": False},
    *({name: "a\0b"} for name in ("entity", "relation", "value", "source", "evidence")),
    {"relation": " hitherto:passage"},
    {"evidence": "e" * 513},
    {"at": "2024-03-01"},
    {"at": "2024-02-30T00:00:00Z"},
    {"at": "2025-01-10T08:05:01Z"},
    {"until": BERTH["at"]},
    {"seen": year(2024)},
    {"seen": "2025-01-10T08:05:01Z"},
    {"confidence": 1.01},
]


def test_members_are_judged_singly_and_reasons_keep_their_order(api):
    longest = {"entity": "e" * 512, "relation": "r" * 128, "at": "2025-01-10T08:05:00Z", "until": year(2090)}
    tally = api.file(BERTH, *(BERTH | change for change in BAD), BERTH, BERTH | longest)
    assert (tally["recorded"], tally["duplicate"], tally["refused"]) == (2, 1, len(BAD))
    assert [each["index"] for each in tally["refusals"]] == list(range(1, len(BAD) + 1))
    assert tally["reasons"] == [each["message"] for each in tally["refusals"]]
    assert [bool(id_) for id_ in tally["ids"]] == [True, *[False] * len(BAD), True, True]


def test_if_all_are_refused_the_problem_joins_the_reasons(api):
    problem = api.file(BERTH | {"entity": ""}, BERTH | {"source": ""}, status=400)
    assert problem["detail"] == "entity is required.; source is required."
    assert (problem["type"], problem["title"], problem["status"]) == ("about:blank", "Bad Request", 400)
    assert problem["fingerprint"]


def test_a_body_of_the_wrong_shape_is_refused_whole(api):
    wrong = [{"names": "true"}, {"value": 7}, {"confidence": "1"}, {"confidence": True}, {"at": 2024}]
    for assertions in (None, [], "x", [BERTH, 7], *([BERTH, BERTH | change] for change in wrong)):
        api.post("", 400, assertions=assertions)
    for body in (b"{", b"[]", b'{"assertions": "\xff"}'):
        assert api.http.post("/v1/graph", content=body).status_code == 400
    lone = json.dumps({"assertions": [BERTH | {"value": "\ud800"}]})
    assert api.http.post("/v1/graph", content=lone).status_code == 400
    assert api.get()["assertions"] == []


def test_keys_are_folded_times_come_back_in_utc_and_the_key_signs(api):
    sent = row(" cafe\u0301\t", "sign", " Open ", evidence=" p2 ", by="other", colour="red", until="")
    api.file(sent | {"at": "2024-03-01T02:00:00+02:00", "confidence": None})
    [fact] = api.get(entity="café")["assertions"]
    assert fact == {
        "id": fact["id"], "entity": "café", "relation": "sign", "value": " Open ", "at": BERTH["at"],
        "seen": BERTH["at"], "knowable": NOW, "source": "log", "evidence": "p2", "by": "port/ida",
    }  # fmt: skip


def test_only_an_admin_writes_about_a_relation_or_a_rule_and_it_is_audited(api):
    writer, declaration = api.with_role("write"), row(" relation:berth", "cardinality", "one")
    assert writer.file(declaration, BERTH | {"at": ""}, status=403)["code"] == "forbidden"
    tally = writer.file(row("rule:a", "note", "x"), BERTH, row("petrel", "type", "ship"))
    assert (tally["recorded"], tally["refusals"][0]["code"], api.audited()) == (2, "forbidden", [])
    api.file(declaration)
    assert api.audited()
    assert api.get("/vocabulary")["schema"] == [{"relation": "berth", "cardinality": "one"}]
    api.with_role("read").file(BERTH, status=403)


def test_an_admins_write_that_cannot_be_audited_is_not_made(api, running, monkeypatch):
    api.file(BERTH, row("rule:h", "rule", "hosts(P, X) :- berth(X, P)"))
    before = api.get()
    monkeypatch.setattr(running.app.state.gate.audit._store, "write", lambda: api.db.scope(""))
    api.file(row("petrel", "flag", "red"), row("relation:flag", "cardinality", "many"), status=503)
    api.post("/derive", 503, predicates=["hosts"], file=True)
    api.post("/erase", 503, entity="petrel", reason="case 7")
    assert api.get() == before


def test_a_declaration_binds_its_own_batch(api):
    tally = api.file(
        edge("petrel", "berth", "pier4"),
        edge("petrel", "berth", "moon"),
        row("relation:berth", "range", "pier"),
        row("pier4", "type", "pier"),
    )
    assert tally["recorded"] == 3
    assert [(each["index"], each["code"]) for each in tally["refusals"]] == [(1, "outside_range")]


@pytest.mark.parametrize("order", [1, -1])
def test_of_a_batchs_declarations_the_one_with_the_latest_start_rules(api, order):
    declarations = [
        row("relation:berth", "cardinality", "many", 2020),
        row("relation:berth", "cardinality", "one", 2022),
        row("relation:berth", "domain", "barge", 2020),
        row("relation:berth", "domain", "ship", 2022),
        row("rule:h", "rule", "h(X, Y) :- berth(X, Y)", 2020),
        row("rule:h", "rule", "h(Y, X) :- berth(X, Y)", 2022),
    ]
    assert api.file(*declarations[::order], BERTH, row("petrel", "type", "ship"))["recorded"] == 8
    assert api.get("/vocabulary")["schema"] == [{"relation": "berth", "cardinality": "one", "domain": "ship"}]
    assert [each["subject"] for each in api.post("/derive", predicates=["h"])["derived"]] == ["pier4"]


def test_ingest_files_what_extract_shows(api):
    text = "crew:: 4\nSome prose.\n# petrel\n- berth:: [[pier4#north|the pier]]\nnote:: " + "n" * 2049
    shown = api.post("/extract", source="log", text=text, subject="port")
    assert shown["triples"] == [
        {"subject": "port", "predicate": "crew", "object": "4", "section": 0},
        {"subject": "petrel", "predicate": "berth", "object": "pier4", "names": True, "section": 1},
    ]
    assert [each["predicate"] for each in shown["refused"] if each["reason"]] == ["note"]
    assert len(api.post("/extract", source="log", text=text)["refused"]) == 2
    tally = api.post("/ingest", source="log", text=text, subject="port", at=year(2020))
    assert (tally["recorded"], tally["refused"]) == (2, 1)
    assert [(each["evidence"], each["confidence"]) for each in api.get()["assertions"]] == [
        ("log#0", 1),
        ("log#1", 1),
    ]
    assert api.post("/extract", source="log", text="Prose.") == {"triples": []}
    api.post("/ingest", 400, source="log", text="Prose.", at=year(2020))
    api.post("/ingest", 400, source="log", text=text)
    api.post("/extract", 400, text=text)
    api.with_role("write").post("/ingest", 403, source="log", text="# relation:a\ndomain:: b", at=year(2020))


def test_a_conversation_gives_rows_that_cite_its_turns(api):
    turns = [
        {"speaker": "Ida", "text": "I live in Leeds."},
        {"speaker": "Tom", "text": "I work at Larch.", "id": "m7", "at": year(2021), "partner": "Ida"},
    ]
    sent = {"source": "chat", "at": year(2020), "turns": turns}
    found = api.post("/convo", dry_run=True, **sent)["assertions"]
    assert [(each["entity"], each["value"], each["at"], each["evidence"]) for each in found] == [
        ("Ida", "Leeds", year(2020), "chat#0"),
        ("Tom", "Larch", year(2021), "chat#m7"),
    ]
    assert api.get()["assertions"] == []
    assert api.post("/convo", **sent)["recorded"] == 2
    assert api.file(*found)["duplicate"] == 2
    assert list(api.db.turns()) == []
    api.post("/convo", 400, **sent | {"turns": [{"speaker": "Ida", "text": "Hello there."}]})
    api.post("/convo", 400, **sent | {"turns": [{"text": "I live in Leeds."}]})


@pytest.mark.parametrize(("merge", "left"), [(False, ["upper", "alias"]), (True, ["upper"])])
def test_erase_keeps_to_the_key_unless_asked_to_merge(api, merge, left):
    api.file(
        BERTH, edge("tern", "tows", "petrel", source="radio"), edge("stormbird", "same", "petrel"),
        row("Petrel", "flag", "upper"), row("stormbird", "flag", "alias"),
    )  # fmt: skip
    before = {fact["id"] for fact in api.get()["assertions"]}
    receipt = api.post("/erase", entity="petrel", reason="case 7", merge=merge)
    after = api.get()["assertions"]
    assert values(after) == left
    assert receipt["ids"] == sorted(before - {fact["id"] for fact in after})
    assert receipt["sources"] == ["log", "radio"]
    assert "call erase" in api.audited()
    again = api.post("/erase", entity="petrel", reason="case 7")
    assert (again["ids"], again["stores"][0]["status"], "sources" in again) == ([], "absent", False)


@pytest.mark.parametrize(("erased", "other"), [("Rene", "René"), ("René", "Rene"), ("m2", "m²")])
def test_erase_leaves_a_key_that_only_looks_alike(api, erased, other):
    api.file(
        row(other, "name", other), edge("tern", "crew", other), row("tern", "log", normalize("NFD", other))
    )
    before = api.get()
    api.file(row(erased, "flag", "red"), row("tern", "saw", normalize("NFD", erased)))
    assert len(api.post("/erase", entity=erased, reason="case 7")["ids"]) == 2
    assert api.get() == before


def test_erase_needs_an_admin_a_reason_without_the_name_and_no_hold(api):
    api.file(BERTH)
    for change in ({"reason": ""}, {"reason": "PETREL asked"}, {"reason": "r" * 513}, {"entity": "e" * 513}):
        api.post("/erase", 400, **{"entity": "petrel", "reason": "case 7"} | change)
    api.with_role("write").post("/erase", 403, entity="petrel", reason="case 7")
    api.db.hold("case 6", entity="pier4")
    api.post("/erase", 409, entity="petrel", reason="case 7")
    assert values(api.get()["assertions"]) == ["pier4"]
