import pytest

from tests.told import spells, tell, values


@pytest.mark.parametrize(
    ("text", "at", "until"),
    [
        ("I have worked at Larch since 2019.", "2019", None),
        ("I joined Larch last month.", "2024-10", None),
        ("I joined Larch last week.", "2024-11-08", None),
        ("I've worked at Larch for three years.", "2021", None),
        ("I'm starting at Larch in January.", "2025-01", None),
        ("I worked at Larch from 2010 to 2015.", "2010", "2016"),
        ("I left Larch last month.", "unknown", "2024-10"),
        ("I work at Larch.", "2024-11-15", None),
    ],
)
def test_time_words_give_a_start_or_an_end_at_their_own_precision(db, text, at, until):
    tell(db, ("2024-11-15T10:00Z", text))
    assert spells(db, "employer") == [("Larch", at, until)]


def test_a_plan_holds_only_from_its_start(db):
    tell(db, ("2024-03-01", "I work at Larch."), ("2024-11-15", "I'm starting at Birch in January."))
    assert values(db, "employer", as_of="2024-12-31") == ["Larch"]
    assert values(db, "employer", as_of="2025-01-01") == ["Birch"]
    assert db.resolve("user", "employer").held[0].planned


def test_yesterday_is_on_the_speakers_calendar(db):
    db.remember("I adopted a cat yesterday.", at="2022-03-01T00:30+09:00")
    assert {str(fact.at) for fact in db.facts()} == {"2022-02-28"}


def test_what_began_today_holds_at_once_east_of_greenwich(db, clock):
    clock.set("2022-02-28T15:31Z")
    db.remember("I joined Larch today.", at="2022-03-01T00:30+09:00")
    assert values(db, "employer") == ["Larch"]


@pytest.mark.parametrize("order", [1, -1])
def test_an_end_is_found_from_another_fact_whichever_arrives_first(db, order):
    turns = [("2023-05-02", "We moved to Leeds."), ("2024-01-10", "Before the move I used to cycle to work.")]
    tell(db, *turns[::order])
    assert spells(db, "commute") == [("cycling", "unknown", "2023-05-02")]


def test_time_words_in_a_procedure_stay_words_and_its_steps_keep_their_order(db):
    text = "Here's how I do my report. Pull the sales, compare with last week, then send it to Ada."
    tell(db, ("2024-11-15", text))
    [fact] = db.facts()
    assert str(fact.at) == "2024-11-15"
    assert fact.value == "report: 1. Pull the sales; 2. compare with last week; 3. send it to Ada"
