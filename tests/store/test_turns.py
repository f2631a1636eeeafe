import pytest

import hitherto
from hitherto.api.core import store_of
from hitherto.store.dump import dump, load_dump
from tests.talk import Toy, counts, stored, texts, user


@pytest.fixture
def source(clock):
    with hitherto.open(":memory:", clock=clock, embedder=False, extractor=False) as db:
        db.remember(
            user("Our beagle\nsnores", name="Ines", id="m", authority=0.5), at="2024-01-01T09:00+09:00"
        )
        db.add([{"entity": "a", "relation": "b", "value": "c"}])
        db.remember(user("undated", ""), metadata={"tags": ["x"]})
        db.scope("u").remember(user("scoped"), at="2020-03")
        yield db


def test_an_export_brings_its_turns_with_their_stamps_into_an_empty_tenant(source, url, clock, tmp_path):
    source.export(tmp_path / "all.jsonl")
    with hitherto.open(url, clock=clock, embedder=Toy()) as copy:
        assert counts(copy.import_file(tmp_path / "all.jsonl")) == (5, 0, 0)
        assert list(dump(store_of(copy))) == list(dump(store_of(source)))
        assert texts(copy.recall("dog"))[0] == "Our beagle\nsnores"
        assert counts(copy.import_file(tmp_path / "all.jsonl")) == (0, 5, 0)


def test_turns_merged_into_a_tenant_with_a_past_do_not_change_it(source, url, clock):
    with hitherto.open(url, clock=clock, embedder=False) as db:
        clock.advance(days=1)
        before = db.remember(user("first")).known
        load_dump(store_of(db), dump(store_of(source)))
        assert [turn.text for turn in db.turns(as_known=before)] == ["first"]
        assert stored(db) == ["first", "Our beagle\nsnores", "undated", ""]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"id": "7"}, "bad_turn"),
        ({"text": None}, "bad_turn"),
        ({"offset": 10**6}, "bad_turn"),
        ({"session": ""}, "bad_name"),
        ({"known": "2001"}, "known_too_early"),
        ({"known": "2999"}, "known_in_future"),
    ],
)
def test_a_damaged_turn_of_an_export_is_refused(source, db, change, code):
    rows = list(dump(store_of(source)))
    rows[2] |= change
    receipt, _ = load_dump(store_of(db), rows)
    assert [(reason.index, reason.code) for reason in receipt.reasons] == [(2, code)]
