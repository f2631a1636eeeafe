import pytest

from tests.talk import texts, user


@pytest.fixture
def crowded(db):
    db.remember(user(*(f"tea tea {number}" for number in range(30))), session="loud", at="2024-01-01")
    quiet = {"role": "assistant", "name": "Ines", "content": "We had some tea and a long walk"}
    db.remember([quiet], session="quiet", at="2024-06-01", metadata={"tags": ["a", "b"], "n": 1})
    return db


@pytest.mark.parametrize(
    "only",
    [
        {"session": "quiet"},
        {"session": ["quiet", "absent"]},
        {"speaker": "Ines"},
        {"role": "assistant"},
        {"metadata": {"tags": "b"}},
        {"metadata": {"n": [1.0, 2], "tags": "a"}},
        {"since": "2024-06-01"},
    ],
)
def test_a_filter_applies_before_the_cut(crowded, only):
    assert crowded.recall("tea", k=1).hits[0].session == "loud"
    found = crowded.recall("tea", k=1, **only)
    assert [hit.session for hit in found.hits] == ["quiet"] and not found.truncated


@pytest.mark.parametrize(
    "only",
    [
        {"session": "Quiet"},
        {"session": []},
        {"metadata": {"n": "1"}},
        {"metadata": {"n": 1, "tags": "c"}},
        {"until": "2024-01-01"},
        {"as_of": "2023-12-31"},
    ],
)
def test_a_filter_that_nothing_passes_gives_nothing(crowded, only):
    assert crowded.recall("tea", **only).hits == []


def test_by_session_each_session_comes_once_with_its_best_turn(crowded):
    found = crowded.recall("tea 17", by="session")
    assert texts(found) == ["tea tea 17", "We had some tea and a long walk"]
    assert not found.truncated and crowded.recall("tea", k=1, by="session").truncated


def test_a_turn_dated_ahead_of_the_clock_is_not_hidden(db):
    db.remember(user("tea"), at="2030-01-01")
    found = db.recall("tea")
    assert texts(found) == texts(db.recall("tea", as_of=found.as_of, as_known=found.as_known)) == ["tea"]
