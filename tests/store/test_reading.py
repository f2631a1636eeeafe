import time

import pytest

import hitherto
from tests.rows import edge, prop, spans


def test_s1_only_the_same_pair_supersedes(db):
    db.add([edge("mira", "speaks", "dutch", 2019), edge("mira", "speaks", "tamil", 2022)])
    db.add([edge("mira", "runs", "wiki", 2023), prop("mira", "city", "Porto", 2021)])
    db.add([prop("mira", "city", "Ghent", 2023)])
    answers = [db.resolve("mira", relation) for relation in ("speaks", "runs", "city")]
    assert [answer.values for answer in answers] == [["tamil", "dutch"], ["wiki"], ["Ghent"]]
    assert not any(answer.conflicts for answer in answers)
    assert spans(db.history("mira", "city")) == [("Porto", "2021", "2023"), ("Ghent", "2023", None)]


def test_s2_world_time_orders_facts_not_arrival(db):
    between = db.add([prop("mira", "city", "Ghent", 2024)]).known
    db.add([prop("mira", "city", "Porto", 2019)])
    assert db.resolve("mira", "city").values == ["Ghent"]
    assert db.resolve("mira", "city", as_of=2020).values == ["Porto"]
    assert db.resolve("mira", "city", as_of=2020, as_known=between).values == []


@pytest.fixture(params=["UTC", "Asia/Tokyo", "America/Los_Angeles"])
def any_zone(request, monkeypatch):
    monkeypatch.setenv("TZ", request.param)
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def test_s3_instants_are_compared_whatever_the_local_zone(any_zone, db):
    db.add(
        [prop("gate", "is", "open", "2024-03-10T01:30+09:00"), prop("gate", "is", "shut", "2024-03-09T20:00")]
    )
    [opened] = db.resolve("gate", "is", as_of="2024-03-09T17:00Z").held
    assert (opened.value, str(opened.at)) == ("open", "2024-03-09T16:30:00Z")
    assert db.resolve("gate", "is", as_of="2024-03-09T21:00Z").values == ["shut"]


def test_an_unknown_start_holds_before_every_instant(db):
    db.add([edge("tower", "in", "york", "unknown", through=1200)])
    [row] = db.resolve("tower", "in", as_of=-9999).held
    assert (str(row.at), db.resolve("tower", "in", as_of=1201).values) == ("unknown", [])


def test_an_interval_has_effective_bounds_and_its_row_the_stated_ones(db):
    db.add([prop("e", "r", "a", 2000, through=2010), prop("e", "r", "b", "2005-06")])
    first, _ = db.history("e", "r")
    assert (str(first.until), str(first.through), str(first.row.through)) == ("2005-06", "2005-05", "2010")


def test_history_marks_a_tie(db):
    db.add([prop("e", "r", "a", 2000), prop("e", "r", "b", 2000), prop("e", "r", "c", 2005)])
    assert [(held.value, held.contested) for held in db.history("e", "r")] == [("a", True), ("c", False)]


def test_a_scalar_that_spells_an_entity_is_no_edge_to_it(db):
    db.add([prop("mira", "likes", "porto", 2000), edge("ana", "likes", "porto", 2000)])
    assert db.resolve("porto", "likes", direction="in").values == db.touch("porto").values == ["ana"]


@pytest.mark.parametrize(
    ("period", "values"),
    [
        ({"start": 2016}, ["ada", "bo"]),
        ({"start": "2016-05"}, ["ada"]),
        ({"start": "2016-06-01"}, ["bo"]),
        ({"start": 2010, "through": 2015}, ["ada"]),
        ({"start": 2010, "until": 2015}, []),
    ],
)
def test_during_gives_what_overlaps_the_period(db, period, values):
    db.add([prop("acme", "ceo", "ada", 2015), prop("acme", "ceo", "bo", "2016-06")])
    assert db.during("acme", "ceo", **period).values == values


@pytest.mark.parametrize(
    ("read", "code"),
    [
        (lambda db: db.resolve("e", "r", direction="both"), "bad_direction"),
        (lambda db: db.resolve("e", "r", as_of="unknown"), "bad_instant"),
        (lambda db: db.history("e", "r", as_known="last week"), "bad_instant"),
        (lambda db: db.during("e", "r", 2018, 2015), "until_before_at"),
        (lambda db: db.during("e", "r", 2015, 2018, until=2019), "two_ends"),
        (lambda db: db.touch(None), "missing_field"),
        (lambda db: db.resolve("e\ud800", "r"), "bad_character"),
    ],
)
def test_a_read_that_makes_no_sense_is_an_error_not_an_empty_answer(db, read, code):
    with pytest.raises(hitherto.Error) as refusal:
        read(db)
    assert refusal.value.code == code
