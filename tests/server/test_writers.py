"""All that comes through a key is by that key."""

import time

CEO = {"entity": "acme", "relation": "ceo"}
WRITES = {
    "turns": lambda db: db.remember("I live in Leeds."),
    "claims": lambda db: db.remember({"content": "Hue: teal.", "claims": [{"slot": "hue", "value": "teal"}]}),
    "document": lambda db: db.put_document("a.md", "# Port\n\nport:: 8080"),
    "note": lambda db: db.note("api", "indent", "Use spaces.", author="someone else"),
    "snapshot": lambda db: db.sync([{**CEO, "value": "ada", "by": "someone else"}], source="registry"),
}


def writers(db):
    return {row.by for row in db.log() if row.source != "pipeline"} | {turn.by for turn in db.turns()}


def test_each_kind_of_write_is_by_its_key(served):
    remote = served.open(served.key("write", name="payroll"))
    for scope, write in WRITES.items():
        write(remote.scope(scope))
    assert {scope: writers(remote.scope(scope)) for scope in WRITES} == {each: {"payroll"} for each in WRITES}


def test_a_speaker_named_as_the_pipeline_declares_nothing(served):
    claim = {"subject": "relation:ceo", "slot": "cardinality", "value": "many"}
    message = {"name": "pipeline", "content": "relation:ceo has many.", "claims": [claim]}
    receipt = served.open(served.key("write")).remember(message)
    assert [each.code for each in receipt.facts.failures] == ["forbidden"]
    assert list(served.db.log("relation:ceo")) == []


def test_the_facts_that_the_servers_worker_makes_are_by_the_key_that_sent_the_turn(served):
    served.open(served.key("write", name="payroll")).remember("I live in Leeds.", wait=False)
    give_up = time.monotonic() + 60
    while not served.db.facts() and time.monotonic() < give_up:
        time.sleep(0.02)
    assert [each.by for fact in served.db.facts() for each in fact.evidence] == ["payroll"]
