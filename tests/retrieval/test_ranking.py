import csv
from pathlib import Path

import pytest

import hitherto
from hitherto.retrieval.signals import WEIGHTS
from tests.talk import Toy, texts, user


def test_the_speaker_whom_the_query_names_comes_first(db):
    for name in ("Ines Vale", "Ode", "Will"):
        db.remember(user("I adopted a cat", name=name), session=name)
    for query, name in (
        ("What did Ines adopt?", "Ines Vale"),
        ("ode's cat", "Ode"),
        ("Has Will a cat?", "Will"),
    ):
        assert db.recall(query).hits[0].speaker == name
    assert len({hit.score for hit in db.recall("Who will adopt a cat?").hits}) == 1


def test_a_name_alone_finds_that_speakers_turns(db):
    db.remember([*user("Good morning", name="Ines"), *user("Hello", name="Ode")])
    assert [(hit.speaker, hit.why) for hit in db.recall("Ines").hits] == [("Ines", ("speaker",))]


def test_i_means_the_user_and_you_said_the_assistant(db):
    for role in ("user", "assistant", "tool"):
        db.remember([{"role": role, "content": "The blue train"}], session=role)
    assert db.recall("Which train did I take?").hits[0].role == "user"
    assert db.recall("Which train did you suggest to me?").hits[0].role == "assistant"


def test_the_second_hop_reaches_a_turn_that_is_like_the_best_one_but_not_like_the_query(url):
    with hitherto.open(url, embedder=Toy()) as db:
        for session, said in enumerate(
            ["feed for hens and chickens", "hens and chickens", "soup", "rain", "mill"]
        ):
            db.remember(user(said), session=session)
        second = db.recall("feed", by="session").hits[1]
        assert (second.text, second.why[0]) == ("hens and chickens", "second_hop")
        assert texts(db.recall("feed", by="session", weights={"hop": 0, "session_hop": 0}))[1] != second.text


def test_a_reranker_chooses_from_more_than_k(db):
    db.remember(user("tea tea", "tea with milk and two sugars", "tea?"))
    found = db.recall("tea", k=1, reranker=lambda query, batch: [len(text) for text in batch])
    assert [(hit.text, hit.score) for hit in found.hits] == [("tea with milk and two sugars", 28)]


@pytest.mark.parametrize("reranker", [lambda query, batch: 1 / 0, lambda query, batch: [1]])
def test_a_reranker_that_fails_leaves_the_hits_and_a_note(db, reranker):
    db.remember(user("tea tea", "tea with milk"))
    found = db.recall("tea", reranker=reranker)
    assert texts(found) == texts(db.recall("tea")) and "not reranked" in found.notes[-1]


def test_every_weight_is_in_the_manual():
    manual = Path(__file__).parents[2].joinpath("docs", "conversations.md").read_text()
    assert [name for name in WEIGHTS if f"`{name}`" not in manual] == []


def test_the_default_model_finds_short_notes_from_other_words(missing):
    with Path(__file__).parents[2].joinpath("benchmarks", "recall", "notes.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    with hitherto.open(":memory:", embedder="default") as db:
        if db.remember([row["statement"] for row in rows]).unembedded:
            missing("the default embedder can't be downloaded")
        right = [texts(db.recall(row["question"]))[0] == row["statement"] for row in rows if row["question"]]
    assert sum(right) >= 0.85 * len(right)
