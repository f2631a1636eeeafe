import pytest

from tests.talk import texts, user

THURSDAY = "2025-04-17T12:00Z"


@pytest.fixture
def week(db):
    db.remember(user("We swam", "Then soup"), session="tuesday", at="2025-04-15T10:00Z")
    db.remember(user("Early start"), session="dawn", at="2025-04-15T05:00Z")
    db.remember(user("On Tuesday we discuss it"), session="monday", at="2025-04-14T10:00Z")
    return db


def test_a_query_that_is_only_a_time_gives_that_times_turns_in_order(week):
    found = week.recall("what did we discuss on Tuesday?", now=THURSDAY)
    assert texts(found) == ["Early start", "We swam", "Then soup"]
    assert {hit.why for hit in found.hits} == {("timeline",)}


def test_a_browse_that_is_cut_says_so(week):
    found = week.recall("what did we talk about on Tuesday?", k=2, now=THURSDAY)
    assert found.truncated and "first 2 of 3" in found.notes[-1]


def test_days_begin_at_the_offset_of_now(week):
    found = week.recall("what did we discuss on Tuesday?", now="2025-04-17T12:00-07:00")
    assert texts(found) == ["We swam", "Then soup"]


def test_without_now_days_begin_where_the_latest_turn_was_said(db, clock):
    clock.set("2025-04-18T01:00Z")
    db.remember(user("Past midnight"), at="2025-04-17T00:30+09:00")
    assert texts(db.recall("what did I say yesterday?")) == ["Past midnight"]


def test_a_bare_time_also_finds_the_turns_that_name_it(week):
    assert set(texts(week.recall("Tuesday", now=THURSDAY))) >= {"On Tuesday we discuss it", "We swam"}


@pytest.mark.parametrize(
    ("phrase", "place"), [("four weeks ago", "Ghent"), ("last Saturday", "Porto"), ("in January", "Oslo")]
)
def test_the_time_in_a_query_chooses_between_equal_matches(db, phrase, place):
    for day, where in (
        ("2025-01-09", "Oslo"),
        ("2025-03-20", "Ghent"),
        ("2025-04-12", "Porto"),
        ("2025-04-01", "Riga"),
    ):
        db.remember(user(f"I saw a play in {where}"), session=where, at=day)
    found = db.recall(f"Which play did I see {phrase}?", now=THURSDAY)
    assert found.hits[0].session == place and "timeline" in found.hits[0].why
    assert len(found.hits) == 4


def test_a_time_with_no_turns_hides_no_match(db):
    db.remember(user("I met Ode in 2019"), at="2025-01-01")
    assert texts(db.recall("Who did I meet in 2019?")) == texts(db.recall("in 2019")) == ["I met Ode in 2019"]
