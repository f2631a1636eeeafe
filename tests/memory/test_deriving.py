import json
import random
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import hitherto
from tests.told import story

PEOPLE = sorted((Path(__file__).parents[2] / "benchmarks/facts/conversations/development").glob("*.json"))
SAID = [
    "I work at Larch.", "I work at Larch Labs as a welder.", "I joined Birch last month.", "I left Larch.",
    "I quit my job.", "I'm starting at Alder in June.", "I used to work at Birch.", "I'm vegan.",
    "I'm pescatarian now.", "I drink coffee.", "I don't drink coffee.", "I love jazz.", "I hate jazz.",
    "My husband Ben is a pilot.", "Benjamin lives in Oslo.", "My husband speaks Urdu.",
    "My cousin Benjamin is a vet.",
    "We moved to Leeds.", "Before the move I used to cycle to work.", "I've lived in York since 2019.",
    "I use Vim.", "I've switched to Emacs.", "I'm off Vim.", "Ben died in March.", "My manager is Tim.",
    "I keep bees.", "I no longer keep bees.", "My address is 3 Park Road.",
]  # fmt: skip


def told(sessions, *, wait=True):
    with hitherto.open(":memory:", embedder=False) as db:
        for name, messages in sessions:
            assert not db.remember(messages, session=name, wait=wait).facts.failures
        assert not db.process().pending
        return story(db)


@settings(max_examples=60, phases=[Phase.generate])
@given(st.lists(st.sampled_from(SAID), min_size=2, max_size=9), st.randoms())
def test_any_statements_give_the_same_facts_in_any_order(texts, shuffler):
    sessions = [
        (place, [{"content": text, "at": f"2024-{place:02}-10"}]) for place, text in enumerate(texts, 1)
    ]
    assert told(shuffler.sample(sessions, len(sessions))) == told(sessions)


@pytest.mark.parametrize("person", PEOPLE, ids=lambda path: path.stem)
def test_s2_whole_conversations_give_the_same_facts_in_any_order_and_any_batches(person):
    turns = json.loads(person.read_text(encoding="utf-8"))["turns"]
    sessions = [(name, list(own)) for name, own in groupby(turns, key=lambda turn: turn["session"])]
    expected = told(sessions)
    assert expected
    assert told(sessions[::-1]) == expected
    assert told(random.Random(0).sample(sessions, len(sessions)), wait=False) == expected
