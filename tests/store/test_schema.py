import pytest

import hitherto
from tests.rows import counts, edge, prop


def test_the_newest_declaration_rules_whatever_start_it_claims(db):
    db.add([edge("acme", "ceo", "ada", 2015), edge("acme", "ceo", "bo", 2018)])
    db.add([prop("relation:ceo", "cardinality", "many", 2024)])
    db.add([prop("relation:ceo", "cardinality", "one", 1990)])
    assert db.resolve("acme", "ceo").values == ["bo"]
    assert db.history("relation:ceo", "cardinality").values == ["many", "one"]


def test_declaring_the_same_again_is_a_duplicate(db):
    assert [db.declare("ceo", cardinality="one").recorded for _ in range(2)] == [1, 0]


def test_a_withdrawn_declaration_no_longer_rules(db):
    db.add([edge("acme", "ceo", "ada", 2015), edge("acme", "ceo", "bo", 2018)])
    [declaration] = db.declare("ceo", cardinality="one").ids
    assert db.resolve("ada", "ceo", direction="in").values == []
    db.withdraw(declaration)
    assert db.resolve("ada", "ceo", direction="in").values == ["acme"]


@pytest.mark.parametrize("declared", [{}, {"cardinality": "two", "domain": "firm"}])
def test_a_bad_declaration_is_an_error_and_writes_nothing(db, declared):
    with pytest.raises(hitherto.Error, match="cardinality"):
        db.declare("ceo", **declared)
    assert list(db.log()) == []


def test_a_declaration_binds_later_writes_only(db):
    untyped = edge("acme", "ceo", "ada", 2015)
    assert counts(db.add([prop("relation:ceo", "domain", "firm"), untyped])) == (2, 0, 0)
    receipt = db.add([untyped, edge("acme", "ceo", "bo", 2018)])
    assert (counts(receipt), receipt.reasons[0].code, receipt.ids[1]) == ((0, 1, 1), "outside_domain", None)


def test_types_count_from_anywhere_in_the_same_write(db):
    db.declare("ceo", domain="firm", range="person")
    rows = [edge("acme", "ceo", "ada", 2015), prop("acme", "type", "firm"), edge("ada", "type", "person")]
    assert counts(db.add(rows)) == (3, 0, 0)


def test_a_retraction_is_never_refused_for_its_type(db):
    db.declare("ceo", domain="firm", range="person")
    assert db.add([prop("acme", "ceo", "", 2015)]).recorded == 1


def test_a_correction_is_bound_like_any_write(db):
    db.declare("ceo", range="person")
    _, row_id = db.add([prop("ada", "type", "person"), edge("acme", "ceo", "ada", 2015)]).ids
    with pytest.raises(hitherto.Error, match="'bo' is not of that type"):
        db.correct(row_id, value="bo")


def test_a_lifted_declaration_binds_no_more(db):
    db.declare("ceo", domain="firm")
    db.declare("ceo", domain="")
    assert db.add([edge("acme", "ceo", "ada", 2015)]).recorded == 1


def test_a_declaration_that_was_withdrawn_or_corrected_travels_in_an_export(db, tmp_path):
    db.add([edge("acme", "ceo", "ada", 2015), edge("acme", "ceo", "bo", 2018)])
    [many] = db.declare("ceo", cardinality="many").ids
    db.withdraw(db.correct(many, value="one").ids[0])
    db.export(file := tmp_path / "all.jsonl")
    with hitherto.open(":memory:") as copy:
        assert copy.import_file(file).refused == 0
        assert list(copy.log()) == list(db.log())


def test_an_export_that_is_merged_is_bound_by_the_tenants_own_declarations_only(db, tmp_path):
    with hitherto.open(":memory:") as other:
        other.add([edge("acme", "ceo", "rock", 2015), edge("acme", "ceo", "ada", 2018)])
        other.declare("ceo", domain="firm")
        other.add([prop("ada", "type", "person", 1990)])
        other.export(file := tmp_path / "all.jsonl")
    db.declare("ceo", range="person")
    assert db.import_file(file).refused_by_code == {"outside_range": 1}
    assert db.resolve("acme", "ceo").values == ["ada"]


def test_a_relation_that_no_row_could_have_cannot_be_declared(db):
    with pytest.raises(hitherto.Error, match="the limit is 128"):
        db.declare("r" * 129, cardinality="one")
