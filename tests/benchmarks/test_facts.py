from dataclasses import replace

import pytest

from benchmarks.facts.persona import holds
from benchmarks.facts.questions import is_right, is_stale
from hitherto.model.fact import Fact
from hitherto.model.instant import Instant

QUESTION = {"ask": "Where do I work?", "time": "current", "right": ["Birch"], "not_current": ["Larch"]}
BIRCH = Fact("user", "employer", "Birch Labs", "", Instant.parse("2024"), None, "current", ())
LARCH, OTHER = replace(BIRCH, value="Larch"), replace(BIRCH, value="Leeds")


def test_a_persona_value_holds_its_label_with_few_other_words():
    assert holds("two big old dogs", "dog")
    assert not holds("my two big old dogs", "dog")
    assert not holds("party", "art")


@pytest.mark.parametrize(
    "change", [{"status": "ended"}, {"status": "hearsay"}, {"entity": "Ada"}, {"relation": "not:employer"}]
)
def test_only_a_current_fact_of_the_user_is_right_or_stale(change):
    assert is_right(QUESTION, [BIRCH]) and not is_right(QUESTION, [replace(BIRCH, **change)])
    assert is_stale(QUESTION, [LARCH]) and not is_stale(QUESTION, [replace(LARCH, **change)])


def test_the_right_fact_must_be_among_the_first_three_but_a_stale_one_counts_anywhere():
    assert is_right(QUESTION, [OTHER, OTHER, BIRCH])
    assert not is_right(QUESTION, [OTHER, OTHER, OTHER, BIRCH])
    assert is_stale(QUESTION, [BIRCH, OTHER, OTHER, LARCH])
