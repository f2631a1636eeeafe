import pytest

from benchmarks.cronquestions.annotations import plan_of
from benchmarks.cronquestions.data import TYPES, LaneError
from benchmarks.cronquestions.scoring import Scorer
from benchmarks.cronquestions.stores.control import Control
from benchmarks.cronquestions.wikidata12k import write_wikidata12k
from hitherto.plans import During, Held


def join(*entities):
    annotation = {"head": "Q1", "tail": "Q2"}
    return {
        "question": "?",
        "type": "time_join",
        "annotation": annotation,
        "entities": entities,
        "relations": {"P39"},
    }


def test_a_joins_second_entity_is_the_one_that_the_annotation_lacks():
    assert plan_of(join("Q1", "Q2", "Q3")) == During("Q3", "P39", Held("Q1", "P39", "Q2"), direction="in")
    assert plan_of(join("Q1", "Q2")) == During("Q2", "P39", "Q1", direction="in")


def test_a_question_that_fits_no_plan_stops_the_lane():
    with pytest.raises(LaneError, match="No plan fits"):
        plan_of(join("Q1", "Q2", "Q3", "Q4"))


def test_the_plans_find_the_gold_of_real_questions_of_every_type(shared, tmp_path):
    dataset = write_wikidata12k(shared / "data", tmp_path)
    scorer = Scorer(dataset.questions(), Control(dataset.facts), tmp_path)
    shares = scorer.score(scorer.control)["hits_at_1"]
    # The gold is from another graph, so some misses are right for this one.
    assert all(shares[kind]["of"] > 50 and shares[kind]["percent"] > 85 for kind in TYPES)
