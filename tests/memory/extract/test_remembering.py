"""The three ways to extract, through `remember`."""

import json

import pytest

import hitherto

LEEDS = {"role": "user", "content": "I live in Leeds."}
ANSWER = json.dumps({"claims": [{"quote": "I live in Leeds", "slot": "home", "value": "Leeds"}]})


def believed(db):
    return [(fact.entity, fact.relation, fact.value) for fact in db.facts()]


def test_p3_the_user_gains_nothing_from_the_system_the_assistant_or_an_aunt():
    with hitherto.open(":memory:", embedder=False) as db:
        turns = {"system": "You live in Oslo.", "assistant": "Try the cello.", "user": "My aunt keeps bees."}
        db.remember([{"role": role, "content": text} for role, text in turns.items()], session="s")
        assert believed(db) == [("user's aunt", "note", "My aunt keeps bees")]


@pytest.mark.parametrize("script", [[ANSWER[:30]] * 2, [""] * 2, [(429, "busy")] * 3])
def test_p6_a_failed_extraction_is_reported_and_a_retry_completes_it_once(server, script):
    server.script += [*script, ANSWER]
    with hitherto.open(":memory:", embedder=False, extractor=server.spec) as db:
        result = db.remember([LEEDS], session="s")
        assert len(result.facts.failures) == 1
        assert believed(db) == []
        assert db.recall("Leeds").hits[0].text == LEEDS["content"]
        assert db.process(retry=True).usage.calls == 1
        db.process(retry=True)
        assert believed(db) == [("user", "home", "Leeds")]


def test_supplied_claims_take_the_extractors_place_under_the_same_checks():
    claims = [{"slot": "origin", "value": "Leeds"}, {"slot": "home", "value": "York"}]
    with hitherto.open(":memory:", embedder=False) as db:
        result = db.remember([LEEDS | {"claims": claims}], session="s")
        assert [refusal.code for refusal in result.facts.refusals] == ["value_not_in_turn"]
        assert believed(db) == [("user", "origin", "Leeds")]
