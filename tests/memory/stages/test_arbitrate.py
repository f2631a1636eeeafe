import pytest

import hitherto
from hitherto.memory.stages import Ruling, Term
from tests.told import spells, tell, values


def actions(db, slot):
    return [each.ruling.action for each in db.decisions() if each.slot == slot]


def test_a_later_value_supersedes_and_the_store_itself_says_so(db):
    tell(db, ("2022-01-01", "I work at Larch."), ("2024-01-01", "I work at Birch now."))
    assert [(held.value, str(held.until)) for held in db.history("user", "employer")] == [
        ("Larch", "2024-01-01"),
        ("Birch", "None"),
    ]
    assert actions(db, "employer") == ["add", "supersede"]


def test_a_repeat_is_filed_at_its_own_time_and_shown_as_evidence_for_one_fact(db):
    tell(db, ("2022-01-01", "I work at Larch."), ("2023-01-01", "I work at Larch Labs."))
    [fact] = db.facts()
    assert (fact.value, [each.session for each in fact.evidence]) == (
        "Larch Labs",
        ["2022-01-01", "2023-01-01"],
    )
    assert actions(db, "employer") == ["add", "repeat"]
    tell(db, ("2022-06-01", "I work at Birch."))
    assert [value for value, _, _ in spells(db, "employer")] == ["Larch Labs", "Birch", "Larch Labs"]


def test_york_is_not_a_repeat_of_new_york(db):
    tell(db, ("2022-01-01", "I live in New York."), ("2023-01-01", "I live in York."))
    assert values(db, "home") == ["York"]


def test_one_of_many_values_ends_alone_and_past_reads_do_not_change(db):
    known = tell(db, ("2022-01-01", "I drink tea."), ("2022-02-01", "I drink coffee.")).known
    tell(db, ("2023-01-01", "I don't drink coffee anymore."))
    assert (values(db, "drinks"), values(db, "drinks", as_of="2022-12-31")) == (["tea"], ["coffee", "tea"])
    assert values(db, "drinks", as_known=known) == ["coffee", "tea"]


def test_an_end_reaches_every_repeat_however_many(db):
    tell(db, *((f"{1980 + year}-01-01", "I drink coffee.") for year in range(40)))
    tell(db, ("2023-01-01", "I don't drink coffee anymore."))
    assert db.resolve("user", "drinks").values == []


def test_a_refinement_keeps_what_both_values_imply_and_an_addition_retires_nothing(db):
    tell(db, ("2022-01-01", "I'm vegetarian."), ("2023-01-01", "I'm pescatarian now."))
    tell(db, ("2024-01-01", "I'm allergic to peanuts."))
    assert (values(db, "diet"), values(db, "not:eats")) == (["pescatarian"], ["meat", "peanuts"])
    assert actions(db, "diet") == ["add", "refine"]


def test_what_a_fact_implied_ends_with_it(db):
    tell(db, ("2022-01-01", "I'm vegetarian."), ("2023-01-01", "I'm no longer vegetarian."))
    assert values(db, "not:eats") == []
    assert values(db, "not:eats", as_of="2022-06") == ["fish", "meat"]


def test_the_end_of_an_old_value_does_not_end_its_successor(db):
    tell(db, ("2022-01-01", "I work at Larch."), ("2024-01-10", "I work at Birch now."))
    tell(db, ("2024-03-01", "I left Larch."))
    assert values(db, "employer") == ["Birch"]


def test_the_past_tense_displaces_nothing(db):
    tell(db, ("2022-01-01", "I live in Leeds."), ("2023-01-01", "I used to live in Oslo."))
    tell(db, ("2023-02-01", "I used to live in Rome."), ("2024-01-01", "I lived in Porto in March 2023."))
    assert values(db, "home") == ["Leeds"]
    assert {value for value, _, _ in spells(db, "home")} == {"Leeds", "Oslo", "Rome", "Porto"}


@pytest.mark.parametrize("start", ["this month", "in 2023"])
def test_a_later_word_outranks_its_own_vague_or_backdated_start(db, start):
    tell(db, ("2024-03-05", "I work at Larch."), ("2024-03-20", f"I joined Birch {start}."))
    assert values(db, "employer") == ["Birch"]


def test_of_turns_that_carry_one_time_the_later_wins(db):
    db.remember(
        ["I live in Paris.", "I live in Rome.", "I drink tea.", "I don't drink tea."], at="2024-01-01"
    )
    assert (values(db, "home"), values(db, "drinks")) == (["Rome"], [])


def test_two_values_with_one_start_are_contested(db):
    db.remember("I live in Paris.", session="a", at="2024-01-01")
    db.remember("I live in Rome.", session="b", at="2024-01-01")
    assert [fact.contested for fact in db.facts()] == [True]
    assert actions(db, "home") == ["contest", "contest"]


@pytest.mark.parametrize("authority", [0.3, None])
def test_hearsay_is_kept_and_never_displaces_the_persons_word(db, authority):
    tell(db, ("2022-01-01", "I'm Ines and I live in Leeds."))
    tell(db, ("2023-01-01", "Ines lives in Berlin."), role="agent", name="travel", authority=authority)
    assert db.resolve("user", "home").values == values(db, "home") == ["Leeds"]
    assert [fact.status for fact in db.facts(all=True) if fact.value == "Berlin"] == ["hearsay"]
    assert "Berlin" not in db.recall("Where do I live?").context()


def test_a_row_that_the_user_withdrew_is_not_filed_again(db):
    tell(db, ("2022-01-01", "I drink coffee."))
    db.withdraw(db.facts()[0].id)
    tell(db, ("2023-01-01", "I don't drink coffee anymore."))
    assert spells(db, "drinks") == []


def test_talk_does_not_change_how_other_entities_rows_are_read(db):
    db.add(
        {"entity": "ada", "relation": "employer", "value": name, "names": True, "at": at}
        for name, at in (("x", 2001), ("y", 2002))
    )
    tell(db, ("2022-01-01", "I work at Larch."), ("2024-01-01", "I work at Birch now."))
    assert db.resolve("ada", "employer").values == ["y", "x"]
    assert db.resolve("user", "employer").values == ["Birch"]


def test_a_stage_can_be_replaced(url):
    def keep_all(statement, others, vocabulary):
        return Ruling("add", (Term(statement.start),))

    with hitherto.open(url, embedder=False, stages={"arbitrate": keep_all}) as db:
        tell(db, ("2022-01-01", "I work at Larch."), ("2024-01-01", "I work at Birch now."))
        assert values(db, "employer") == ["Birch", "Larch"]


def test_an_unknown_stage_is_refused():
    with pytest.raises(hitherto.Error, match="resolve, anchor"):
        hitherto.open(":memory:", stages={"arbitration": print})
