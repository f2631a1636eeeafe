import pytest

from hitherto.model import resolution
from tests.rows import counts, edge, prop, spans


def test_an_undated_row_starts_at_its_stamp(db):
    receipt = db.add([prop("door", "state", "open")])
    assert db.resolve("door", "state").held[0].at == receipt.known


def test_sent_again_while_it_holds_it_is_a_duplicate(db, clock):
    rows = [prop("door", "state", "open"), edge("door", "in", "hall"), prop("door", "colour", "")]
    first = db.add(rows)
    clock.advance(days=1)
    again = db.add(rows)
    assert (counts(again), again.ids) == ((0, 3, 0), first.ids)


def test_sent_again_after_it_was_superseded_it_holds_again(db):
    for state in ("open", "shut", "open"):
        assert db.add([prop("door", "state", state)]).recorded == 1
    assert [value for value, _, _ in spans(db.history("door", "state"))] == ["open", "shut", "open"]


def test_another_source_is_more_evidence_not_a_duplicate(db):
    db.add([edge("door", "in", "hall")])
    assert db.add([edge("door", "in", "hall", source="survey")]).recorded == 1


def test_a_tie_sent_again_stays_a_tie(db):
    tie = [prop("door", "colour", "red"), prop("door", "colour", "blue")]
    db.add(tie)
    assert counts(db.add(tie)) == (0, 2, 0)
    assert db.resolve("door", "colour").contested


def test_the_loser_of_a_tie_sent_alone_settles_it(db):
    db.add([prop("door", "colour", "red"), prop("door", "colour", "blue")])
    db.add([prop("door", "colour", "red")])
    answer = db.resolve("door", "colour")
    assert (answer.values, answer.contested) == (["red"], False)


def test_a_dated_row_of_the_same_write_counts_whatever_its_place(db, clock):
    db.add([prop("door", "state", "open")])
    clock.advance(days=2)
    assert db.add([prop("door", "state", "open"), prop("door", "state", "shut", "2025-06-02")]).recorded == 2
    assert db.resolve("door", "state").values == ["open"]
    assert [row.value for row in db.log()] == ["open", "open", "shut"]


def test_it_may_have_been_seen_a_moment_before_its_stamp(db, clock):
    seen = clock()
    clock.advance(seconds=300)
    assert db.add([prop("door", "state", "open", seen=seen)]).recorded == 1
    assert db.add([prop("gate", "state", "open", seen=seen)]).refused_by_code == {"seen_before_at": 1}


@pytest.mark.parametrize("row", [prop, edge])
def test_a_long_history_is_not_read_again_for_each_new_row(db, row, monkeypatch):
    lengths, resolve = [], resolution.resolve
    monkeypatch.setattr(
        resolution, "resolve", lambda rows, *a, **k: lengths.append(len(rows)) or resolve(rows, *a, **k)
    )
    db.add([row("e", "r", n, known=1900 + n) for n in range(100)], replay=True)
    assert 0 < max(lengths) <= resolution.NEWEST_FIRST
    assert [db.add([row("e", "r", n)]).duplicate for n in (99, 0)] == [1, row is edge]
