import pickle
from collections import Counter
from datetime import date

import pytest

from benchmarks.cronquestions import seeded_graph
from benchmarks.cronquestions.data import TYPES, Dataset, Fact, LaneError, read_facts, read_questions
from benchmarks.cronquestions.seeded_questions import seeded_questions

QUESTION = {
    "question": "Who was the first Q1",
    "type": "first_last",
    "answer_type": "entity",
    "answers": {"Q2"},
    "annotation": {"tail": "Q1", "adj": "first"},
    "entities": frozenset({"Q1"}),
    "relations": {"P39"},
}


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_plain_containers_are_read_from_every_pickle_protocol(tmp_path, protocol):
    (tmp_path / "test.pickle").write_bytes(pickle.dumps([QUESTION], protocol))
    assert read_questions(tmp_path / "test.pickle") == [QUESTION]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pickle.dumps([QUESTION | {"asked": date(2020, 1, 1)}]), "asks for datetime.date"),
        (pickle.dumps([len]), "asks for builtins.len"),
        (pickle.dumps([QUESTION])[:-9], "Can't read"),
        (pickle.dumps({}), "list of questions"),
        (pickle.dumps([QUESTION, {"question": "?"}]), "question 1 has no type"),
    ],
    ids=["an object", "a function", "cut short", "no list", "another release"],
)
def test_any_other_pickle_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "test.pickle").write_bytes(content)
    with pytest.raises(LaneError, match=cause):
        read_questions(tmp_path / "test.pickle")


def test_a_bad_line_of_facts_is_named(tmp_path):
    (tmp_path / "full.txt").write_text("Q1\tP1\tQ2\t1990\t1991\nQ1\tP1\tQ2\t1990\n")
    with pytest.raises(LaneError, match="line 2"):
        list(read_facts(tmp_path / "full.txt"))


def test_a_release_is_found_from_each_of_its_folders_and_never_overwritten(tmp_path):
    facts = [Fact("Q2", "P39", "Q1", None, 1969), Fact("Q3", "P39", "Q1", 1970, None)]
    dataset = Dataset.write(tmp_path, facts, [QUESTION], {})
    assert {Dataset.find(folder) for folder in (tmp_path, tmp_path / "data", dataset.root)} == {dataset}
    (dataset.root / "about.json").unlink()
    with pytest.raises(LaneError, match="did not write"):
        Dataset.write(tmp_path, [], [], {})
    assert list(read_facts(dataset.facts)) == facts


def test_the_seeded_graph_has_the_real_ones_shape():
    facts = seeded_graph.seeded_facts(seed=7, scale=1)
    assert len(facts) == 328_635
    assert len({name for fact in facts for name in (fact.entity, fact.value)}) == 125_726
    assert len({fact.relation for fact in facts}) == 203
    assert (min(fact.start for fact in facts), max(fact.end for fact in facts)) == (1, 9500)
    assert sum(fact.inverted for fact in facts) == 652
    assert len(facts) - len(set(facts)) == 1_282
    assert sum(count > 1 for count in Counter(fact[:3] for fact in set(facts)).values()) == 22_343
    assert max(Counter((fact.value, fact.relation) for fact in facts).values()) == 6_843


def test_the_seed_alone_decides_the_graph_and_the_questions():
    def generated(seed):
        facts = seeded_graph.seeded_facts(seed, scale=0.01)
        return facts, seeded_questions(facts, seed, 200)

    assert generated(1) == generated(1) != generated(2)
    assert {question["type"] for question in generated(1)[1]} == set(TYPES)
