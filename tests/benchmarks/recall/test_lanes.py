import json

import pytest

from benchmarks.recall import datasets, lanes, report
from benchmarks.recall.metrics import all_within, first, share_within, sign_test
from hitherto.providers.models import embedder_for
from tests.talk import Toy


@pytest.fixture
def official(tmp_path):
    """The official layout, with a numeric answer, an empty session and a session that occurs twice."""
    beagle = [{"role": "user", "content": "My beagle snores", "has_answer": True}]
    item = {
        "question_id": "q_abs",
        "question_type": "multi-session",
        "question": "Did my dog snore a week ago?",
        "question_date": "2023/05/30 (Tue) 23:40",
        "answer": 3,
        "answer_session_ids": ["answer_1", "answer_2"],
        "haystack_session_ids": ["filler", "answer_1", "empty", "answer_1", "answer_2"],
        "haystack_dates": ["2023/05/23 (Tue) 02:21"] * 5,
        "haystack_sessions": [[{"role": "user", "content": "Rent"}], beagle, [], beagle, beagle],
    }
    (tmp_path / "longmemeval_s.json").write_text(json.dumps([item]))
    return tmp_path / "longmemeval_s.json"


def test_no_label_reaches_the_engine(official):
    [case] = datasets.longmemeval(official)
    assert "answer" not in repr(case.history)
    assert case.questions[0].evidence == [{"s1", "s3"}, {"s4"}]


def test_the_lane_scores_the_products_own_ranking(official):
    def unit_vectors(batch):
        return embedder_for(Toy())(batch)

    results = lanes.run(datasets.longmemeval(official), "session", unit_vectors, {})
    assert all_within(results.ranks[lanes.ENGINE][0], 3)
    text = report.longmemeval(results)
    assert "| abstention items | 1 |" in text and "On the 1 questions in relative time" in text


def test_evidence_that_is_not_returned_is_a_miss(official):
    [case] = datasets.longmemeval(official)
    ranks = lanes.ranks_of(case.questions[0], ["s0", "s3", "s1"])
    assert (ranks, first(ranks), share_within(ranks, 2), all_within(ranks, 10)) == ([2, None], 2, 0.5, False)


def test_the_sign_test_is_exact_and_two_sided():
    assert sign_test(9, 1) == sign_test(1, 9) == pytest.approx(22 / 1024)
    assert sign_test(3, 3) == sign_test(0, 0) == 1


def test_locomo_has_its_published_number_of_questions_with_evidence(shared):
    splits = [
        list(datasets.locomo(shared / "data" / datasets.LOCOMO_FILE, split)) for split in ("dev", "test")
    ]
    assert [len(cases) for cases in splits] == [3, 7]
    assert sum(len(case.questions) for cases in splits for case in cases) == 1536
