import pytest

import hitherto
from tests.talk import texts, user

TICKET = "Ticket QX-4471 is about src/io.py"


@pytest.mark.parametrize("query", ["QX-4471", "src/io.py", "what's \"QX-4471", "zorvane ticket quiblet"])
def test_r1_a_query_is_text_and_words_that_match_nothing_hide_nothing(db, query):
    db.remember(user("Good morning", TICKET, "Lunch is at noon"))
    assert texts(db.recall(query))[0] == TICKET


@pytest.mark.parametrize("query", ["NOT", "a:b", "(*", "C:\\x", '""', "", " ", "\0", "\ud800", "' OR 1=1 --"])
def test_r1_no_input_is_search_syntax(db, query):
    db.remember(user(TICKET))
    assert db.recall(query).hits == []


def test_r1_one_word_in_five_thousand_is_enough(db):
    db.remember(user(TICKET))
    assert texts(db.recall(" ".join(f"w{number}" for number in range(5000)) + " ticket")) == [TICKET]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("京都", "来月京都へ引っ越します"),
        ("猫", "我养了一只猫"),
        ("москва", "Мой город Москва"),
        ("cafe", "Le Café"),
    ],
)
def test_r2_any_script_is_found_with_no_embedder(db, query, text):
    db.remember(user("Good morning", text, "東北は寒い"))
    assert texts(db.recall(query))[0] == text


def test_a_query_of_common_words_alone_is_still_searched(db):
    db.remember(user("Good morning", "I saw The Who"))
    assert texts(db.recall("the who"))[0] == "I saw The Who"


def test_p5_a_long_turn_gives_the_passage_that_matches(db):
    long = "The river runs past the mill and on to the sea. " * 6400 + "the spare key is under the heron"
    db.remember(user("I lost a key", long, "Good night"))
    hit = db.recall("spare key").hits[0]
    assert hit.text.endswith("the spare key is under the heron") and len(hit.text) <= 1000
    assert hit.turn.text == long and long[slice(*hit.span)] == hit.text


def test_a_rare_word_puts_its_own_turn_above_the_turns_around_it(db):
    reply = {"role": "assistant", "content": "There are many ways to go about it. " * 25 + "Ask for Zorvane."}
    db.remember([*user("What should I do?"), reply, *user("Thanks a lot, I will try")])
    assert "Zorvane" in texts(db.recall("zorvane"))[0]


def test_the_answer_to_a_matching_question_is_found_by_adjacency_within_its_session(db):
    db.remember([{"role": "assistant", "content": "Which instrument?"}], session="a")
    db.remember(user("Unrelated"), session="b")
    db.remember(user("The cello"), session="a")
    assert {hit.text: hit.why for hit in db.recall("instrument").hits} == {
        "Which instrument?": ("lexical",),
        "The cello": ("adjacency",),
    }


def test_keyword_recall_says_so(db):
    found = db.recall("anything")
    assert found.mode == "keyword" and "keyword only" in found.notes[0]


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": None},
        {"query": "x" * 1_000_001},
        {"k": 0},
        {"k": 1.5},
        {"by": "day"},
        {"now": "soon"},
        {"session": [None]},
        {"metadata": ["a"]},
        {"scopes": []},
        {"weights": {"luck": 1}},
        {"reranker": 3},
    ],
    ids=lambda arguments: next(iter(arguments)),
)
def test_a_bad_argument_is_an_error_not_an_empty_result(db, arguments):
    with pytest.raises(hitherto.Error):
        db.recall(**{"query": "x"} | arguments)
