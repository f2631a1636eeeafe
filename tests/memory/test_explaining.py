import pytest

import hitherto
from tests.told import tell


@pytest.fixture
def moved(db):
    tell(db, ("2022-01-01", "I work at Larch."), ("2024-02-10", "Hi. I joined Birch last month."))
    return db


@pytest.mark.parametrize("by", ["fact", "id", "value", "question"])
def test_explain_shows_the_words_each_stages_decision_and_what_was_replaced(moved, by):
    [fact] = moved.facts()
    found = moved.explain({"fact": fact, "id": fact.id, "value": "Birch", "question": "Where do I work?"}[by])
    [decision] = found.to_json()["decisions"]
    assert (decision["quote"], decision["at"]) == ("I joined Birch last month", "2024-01")
    assert list(decision["stages"]) == ["extract", "resolve", "anchor", "dedupe", "arbitrate"]
    assert decision["stages"]["arbitrate"]["decided"] == "supersede"
    assert [each.value for each in found.replaced] == ["Larch"]


def test_a_superseded_fact_shows_its_successor(moved):
    found = moved.explain("Larch")
    assert (found.fact.status, [each.value for each in found.replaced_by]) == ("superseded", ["Birch"])


def test_an_id_still_explains_its_fact_after_that_has_ended(db):
    tell(db, ("2022-01-01", "I drink coffee."))
    [fact] = db.facts()
    tell(db, ("2023-01-01", "I don't drink coffee."))
    assert [each.quote for each in db.explain(fact.id).ended_by] == ["I don't drink coffee"]


def test_words_that_find_no_fact_are_an_error(moved):
    with pytest.raises(hitherto.Error, match="No fact matches"):
        moved.explain("zorvane")
