"""Stamps, what reads echo, and the ways to load a history as it became known."""

from datetime import datetime

import pytest

import hitherto
from hitherto.store import spool
from tests.rows import counts, edge, prop


def test_stamps_rise_when_the_clock_stands_or_steps_back(db, clock):
    first = db.add([prop("e", "r", "1", 2000)]).known
    second = db.add([prop("e", "r", "2", 2000)]).known
    clock.advance(days=-30)
    third = db.add([prop("e", "r", "3")]).known
    assert [second.micros - first.micros, third.micros - second.micros] == [1, 1]
    answer = db.resolve("e", "r")
    assert (answer.values, answer.as_of, answer.as_known) == (["3"], third, third)


def test_a_write_that_records_nothing_takes_no_stamp(db, clock):
    first = db.add([prop("e", "r", "v", 2000)])
    clock.advance(days=1)
    assert db.add([prop("e", "r", "v", 2000), prop("", "r", "v")]).known == db.add([]).known == first.known


def test_a_bare_as_known_date_means_the_end_of_that_day(db, clock):
    db.add([prop("e", "r", "v", 2000)])
    clock.advance(days=5)
    db.add([prop("e", "r", "w", 2001)])
    answer = db.resolve("e", "r", as_known="2025-06-01")
    assert (answer.values, str(answer.as_known)) == (["v"], "2025-06-01T23:59:59.999999Z")
    assert db.resolve("e", "r", as_known="2025-05-31").values == []


@pytest.mark.parametrize("written_before", [False, True])
@pytest.mark.parametrize("as_known", [None, "2999"])
def test_a_read_repeated_with_its_echo_never_changes(db, clock, as_known, written_before):
    if written_before:
        db.add([prop("e", "r", "old", 1990)])
    answer = db.resolve("e", "r", as_known=as_known)
    db.add([prop("e", "r", "new", 2000)])
    clock.advance(days=1)
    assert db.resolve("e", "r", as_of=str(answer.as_of), as_known=str(answer.as_known)) == answer


def test_a_clock_without_a_zone_is_refused(url):
    with hitherto.open(url, clock=datetime.now) as db, pytest.raises(hitherto.Error, match="aware datetime"):
        db.add([prop("e", "r", "v")])


def test_known_dates_a_whole_write(db):
    db.add([prop("e", "r", "first", 2000)], known="2020-03-01")
    db.add([prop("e", "r", "second", 2000)], known="2020-03-01")
    assert db.resolve("e", "r", as_known="2020-02-29").values == []
    assert db.resolve("e", "r", as_known="2020-03-01").values == ["second"]


@pytest.mark.parametrize(
    ("known", "code"), [("2020-02-29", "known_too_early"), ("2025-06-02", "known_in_future")]
)
def test_known_must_lie_between_the_last_write_and_now(db, known, code):
    db.scope("elsewhere").add([prop("e", "r", "first", 2000)], known="2020-03-01")
    with pytest.raises(hitherto.Error) as refusal:
        db.add([prop("e", "r", "second", 2000)], known=known)
    assert (refusal.value.code, list(db.log())) == (code, [])


HISTORY = [
    edge("acme", "ceo", "eve", 2030, planned=True),
    edge("acme", "ceo", "bo", 2018),
    edge("acme", "ceo", "ada", 2015, until=2017, known="2019-05-01"),
    edge("acme", "ceo", "ada", 2015),
    edge("acme", "in", "leeds", "unknown"),
    prop("relation:ceo", "cardinality", "one"),
]


def test_replay_writes_each_row_at_its_own_stamp(db, monkeypatch):
    monkeypatch.setattr(spool, "_ROWS_IN_MEMORY", 2)
    receipt = db.add(HISTORY, replay=True)
    assert [(row.value, row.known.year) for row in db.log()] == [
        *[("leeds", 2015), ("one", 2015), ("ada", 2015)],
        *[("bo", 2018), ("ada", 2019), ("eve", 2025)],
    ]
    assert receipt.ids[1] == db.resolve("acme", "ceo", as_of=2020).held[0].id
    assert db.resolve("acme", "ceo", as_of="2017-06", as_known=2018).values == ["ada"]
    assert db.resolve("acme", "ceo", as_of="2017-06", as_known=2019).values == []


def test_replay_of_a_grown_history_adds_only_what_is_new(db):
    db.add(HISTORY[1:], replay=True)
    assert counts(db.add([*HISTORY[1:], edge("acme", "ceo", "cy", 2021)], replay=True)) == (1, 5, 0)


def test_replay_cannot_change_what_was_known(db):
    db.add([edge("acme", "ceo", "bo", 2018)], replay=True)
    with pytest.raises(hitherto.Error, match="not after the tenant's last write"):
        db.add([edge("acme", "ceo", "cy", 2021), edge("acme", "ceo", "ada", 2015)], replay=True)
    assert [row.value for row in db.log()] == ["bo"]


def test_replay_refuses_a_row_known_in_the_future(db):
    receipt = db.add([prop("e", "r", "v", 2000, known=2026)], replay=True)
    assert receipt.refused_by_code == {"known_in_future": 1}
