import pytest

import hitherto
from tests.talk import Toy, texts, user

TODAY = "2025-03-04T09:00Z"


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("In 2019 I broke my leg skiing.", "What happened in 2019?"),
        ("I have a dentist appointment tomorrow.", "What's happening tomorrow?"),
        ("My talk is on Friday.", "Is my talk on Friday?"),
        ("The conference is next week.", "what did I say about next week?"),
        ("I moved to Leeds last month.", "What happened last month?"),
    ],
)
def test_a_time_in_which_nothing_was_said_finds_the_turn_that_speaks_of_it(db, said, asked):
    db.remember(user("Rent went up."), session="a", at=TODAY)
    db.remember(user(said), session="b", at=TODAY)
    assert texts(db.recall(asked, now=TODAY)) == [said]


def test_an_empty_browse_says_so(db):
    db.remember(user("Rent went up."), at=TODAY)
    found = db.recall("what did we discuss yesterday?", now=TODAY)
    assert (found.hits, "No turn was said in that time" in found.notes[-1]) == ([], True)


def test_a_recall_repeated_with_its_echo_sees_the_same_days_and_speakers(db, clock):
    clock.set("2025-04-14T20:00Z")
    for day in (13, 14):
        db.remember(user(f"Bob rang on day {day}"), session=day, at=f"2025-04-{day}T12:00+09:00")
    questions = ["what did we discuss yesterday?", "what did Bob say yesterday?"]
    first = [db.recall(question) for question in questions]
    assert texts(first[0]) == texts(db.recall(questions[0], now="2025-04-15")) == ["Bob rang on day 14"]
    db.remember(user("Hello", name="Bob"), session="later")
    db.recall("hello")
    for question, found in zip(questions, first, strict=True):
        assert texts(db.recall(question, as_of=found.as_of, as_known=found.as_known)) == texts(found)


def test_a_name_in_lower_case_beside_one_with_its_capital_is_the_word(db):
    db.remember(user("I like tea.", name="Mark"), session="a")
    db.remember(user("The exam went well.", "My mark was 74.", name="Ann"), session="b")
    assert texts(db.recall("what mark did Ann get?", k=1)) == ["My mark was 74."]


@pytest.mark.parametrize(
    ("asked", "right", "same_word"),
    [
        ("where do I live?", "I moved to Leeds last month.", "We saw a live band on Saturday."),
        ("where do I work?", "I'm a nurse at the city hospital.", "The printer doesn't work."),
    ],
)
def test_one_common_word_does_not_outweigh_the_meaning(default_embedder, asked, right, same_word):
    with hitherto.open(":memory:", embedder="default") as db:
        for session, text in enumerate(
            [right, same_word, "My dog hates the rain.", "Rent went up.", "Thanks!"]
        ):
            db.remember(text, session=session)
        assert texts(db.recall(asked, k=1)) == [right]


def test_a_turn_that_the_embedder_refuses_holds_up_no_other(url):
    toy = Toy()

    def with_a_limit(batch):
        if any(len(text) > 200 or "☠" in text for text in batch):
            raise ValueError("too long")
        return toy(batch)

    with hitherto.open(url, embedder=with_a_limit) as db:
        assert db.remember(user("beagle " * 100, "☠", "My skoda is red")).unembedded == 0
        assert [texts(db.recall(word))[0][:8] for word in ("puppy", "car")] == ["beagle b", "My skoda"]
