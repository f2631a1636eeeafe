import pytest

import hitherto
from tests.rows import counts, edge, prop, spans

ADA = edge("acme", "ceo", "ada", 2015)


def test_a_withdrawn_row_is_ignored_only_by_reads_that_know_of_the_note(db):
    added = db.add([ADA])
    db.withdraw(added.ids[0])
    assert db.resolve("acme", "ceo").values == []
    assert db.resolve("acme", "ceo", as_known=added.known).values == ["ada"]
    assert [(row.kind, row.id) for row in db.log()] == [("fact", added.ids[0]), ("withdraw", added.ids[0])]


def test_a_redelivery_does_not_revive_a_withdrawn_row_but_restore_does(db):
    added = db.add([ADA])
    db.withdraw(added.ids[0])
    assert counts(db.add([ADA])) == (0, 1, 0)
    assert db.resolve("acme", "ceo").values == []
    db.restore(added.ids[0])
    assert db.resolve("acme", "ceo").held[0].known == added.known


def test_a_note_that_changes_nothing_is_a_duplicate(db):
    [row_id] = db.add([ADA]).ids
    assert [act(row_id).recorded for act in (db.restore, db.withdraw, db.withdraw)] == [0, 1, 0]


def test_corrected_and_corrected_back_gives_the_first_value(db):
    [first] = db.add([prop("acme", "city", "Leeds", 2015)]).ids
    [second] = db.correct(first, value="York").ids
    assert db.resolve("acme", "city").values == ["York"]
    assert db.correct(second, value="Leeds").ids == [first]
    answer = db.resolve("acme", "city")
    assert (answer.values, answer.contested) == (["Leeds"], False)


def test_a_correction_keeps_the_other_fields(db):
    [row_id] = db.add([edge("acme", "ceo", "ada", 2015, through=2019, source="registry", confidence=0.5)]).ids
    db.correct(row_id, at="2016-03")
    [held] = db.history("acme", "ceo")
    assert (str(held.at), str(held.seen), str(held.through)) == ("2016-03", "2016-03", "2019")
    assert (held.source, held.confidence) == ("registry", 0.5)


def test_a_correction_can_reopen_a_term_or_sharpen_its_start(db):
    [row_id] = db.add([edge("acme", "ceo", "ada", 2015, through=2019)]).ids
    [row_id] = db.correct(row_id, until=None).ids
    db.correct(row_id, at="2015-01-01")
    assert spans(db.history("acme", "ceo")) == [("ada", "2015-01-01", None)]


def test_a_refused_correction_withdraws_nothing(db):
    [row_id] = db.add([ADA]).ids
    with pytest.raises(hitherto.Error, match="not after the start"):
        db.correct(row_id, until=2010)
    assert len(list(db.log())) == 1


def test_end_closes_every_term_of_that_value_and_no_other(db):
    db.add([ADA, edge("acme", "ceo", "ada", 2017), edge("acme", "ceo", "bo", 2016)])
    assert db.end("acme", "ceo", "ada", through=2019).recorded == 2
    assert spans(db.history("acme", "ceo")) == [
        ("ada", "2015", "2020-01-01"),
        ("bo", "2016", None),
        ("ada", "2017", "2020-01-01"),
    ]


def test_end_takes_effect_though_an_equal_row_is_stored(db):
    db.add([{**ADA, "until": 2018}])
    db.add([ADA])
    db.end("acme", "ceo", "ada", until=2018)
    assert spans(db.history("acme", "ceo")) == [("ada", "2015", "2018")]


def test_end_is_now_unless_given(db):
    db.add([edge("acme", "ceo", "ada")])
    ended = db.end("acme", "ceo", "ada")
    assert (db.resolve("acme", "ceo").values, db.history("acme", "ceo")[0].until) == ([], ended.known)


@pytest.mark.parametrize(("value", "until"), [("bo", 2020), ("ada", 2015)])
def test_end_is_refused_if_nothing_holds_just_before(db, value, until):
    db.add([ADA])
    with pytest.raises(hitherto.Error) as refusal:
        db.end("acme", "ceo", value, until=until)
    assert refusal.value.code == "nothing_to_end"


@pytest.mark.parametrize(("row_id", "code"), [("0" * 32, "no_such_row"), ("abc", "bad_id"), (None, "bad_id")])
def test_an_id_that_names_no_row_is_an_error(db, row_id, code):
    with pytest.raises(hitherto.Error) as refusal:
        db.withdraw(row_id)
    assert refusal.value.code == code


def test_taking_back_one_version_says_that_another_stands(db):
    [open_ended] = db.add([ADA]).ids
    [closed] = db.end("acme", "ceo", "ada", until=2018).ids
    [note] = db.correct(closed, value="bo").notes
    assert f"with no end. If it is wrong too, withdraw {open_ended}" in note
    assert db.withdraw(open_ended).notes == []
    assert spans(db.history("acme", "ceo")) == [("bo", "2015", "2018")]


def test_correcting_a_row_twice_says_that_the_first_replacement_stands(db):
    [row_id] = db.add([ADA]).ids
    assert db.correct(row_id, value="bo").notes == []
    assert "withdrawn before" in db.correct(row_id, value="cy").notes[0]


def test_an_ended_term_keeps_its_file_line_unless_the_end_has_its_own_source(db):
    db.add([{**ADA, "origin": ("officers.csv", 7)}])
    db.end("acme", "ceo", "ada", until=2020)
    assert db.history("acme", "ceo")[0].origin == ("officers.csv", 7)
    db.end("acme", "ceo", "ada", until=2019, source="minutes")
    assert db.history("acme", "ceo")[0].origin is None


def test_a_withdrawal_that_was_read_is_not_added_as_a_fact(db):
    db.withdraw(db.add([ADA]).ids[0])
    assert db.scope("copy").add(list(db.log())[1:]).refused_by_code == {"bad_row": 1}
