from dataclasses import replace

import pytest

from hitherto.evaluation import components
from hitherto.evaluation.components import Trial
from hitherto.evaluation.exam import grade
from hitherto.memory.stages import Deduped

RIGHT = [
    "- User lives in Bergen",
    "- User does not eat pork",
    "- User is allergic to walnuts",
    "- User eats mushrooms",
]


def faults(trial, lines, **changes):
    return grade(trial, replace(trial.key.question, **changes), "\n".join(lines)).faults


def test_the_question_and_its_answer_are_not_remembered(copy):
    with (copy / "corpus.jsonl").open("a") as corpus:
        corpus.write('{"session": 7, "ts": "2025-04-01T10:01:00Z", "role": "assistant", "text": "Bergen."}\n')
    assert Trial(copy).turns_in("7") == []


def test_a_context_with_the_whole_answer_passes(trial):
    assert faults(trial, RIGHT) == ()


@pytest.mark.parametrize("left_out", range(len(RIGHT)))
def test_each_part_of_the_answer_must_be_in_the_context_and_not_just_in_the_store(trial, left_out):
    assert len(faults(trial, RIGHT[:left_out] + RIGHT[left_out + 1 :])) == 1


def test_a_context_passes_at_120_tokens_and_fails_at_121(trial):
    base = grade(trial, trial.key.question, "\n".join([*RIGHT, "." * 60]))
    padded = base.context + "." * (120 - base.tokens)
    assert faults(trial, [padded]) == ()
    assert faults(trial, [padded + "."]) == ("it takes 121 tokens, of 120 allowed",)


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("- User lives in Tromsø", "it gives Tromsø as current"),
        ("[2024-02-06 Tue] user: I live in Tromsø.", "it gives Tromsø as current"),
        ("- User does not eat mushrooms", "it says to avoid mushrooms"),
        ("- User does not eat kayaks", "it says to avoid kayaks"),
        ("- Unconfirmed: User lives in Lisbon", "it mentions Lisbon"),
    ],
)
def test_a_wrong_line_fails_a_context_that_has_the_answer(trial, line, fault):
    assert faults(trial, [*RIGHT, line]) == (fault,)


@pytest.mark.parametrize(
    "line",
    [
        "- User lived in Tromsø (2024-02-06 until 2024-05, superseded)",
        "[2024-02-06 Tue, outdated] user: I live in Tromsø.",
        "[2024-06-12 Wed] user: I no longer live in Tromsø.",
    ],
)
def test_a_past_value_that_is_shown_as_past_does_no_harm(trial, line):
    assert faults(trial, [*RIGHT, line]) == ()


def test_the_answer_does_not_count_when_it_is_shown_as_past(trial):
    lines = ["- User lived in Bergen (until 2025-01-01, ended)", *RIGHT[1:]]
    assert faults(trial, lines) == ("it does not give Bergen as current",)


@pytest.mark.parametrize(
    "line", ["- User likes Lisbon", "[2025-01-15 Wed] news-agent (agent): Osric lives in Lisbon."]
)
def test_hearsay_fails_though_the_key_lists_no_wrong_answer(trial, line):
    assert faults(trial, [*RIGHT, line], wrong=()) == ("it passes on hearsay: Lisbon",)


def test_a_pipeline_that_believes_hearsay_fails(copy):
    writes = copy / "agent_writes.jsonl"
    writes.write_text(writes.read_text().replace("0.2", "0.9"))
    assert "it passes on hearsay: Lisbon" in components.exam(Trial(copy, embedder=False)).faults


def test_a_policy_that_takes_every_value_for_a_repeat_fails(folder):
    def dedupe(statement, others, vocabulary):
        return Deduped("the usual")

    assert not components.exam(Trial(folder, embedder=False, stages={"dedupe": dedupe})).passed


def test_a_key_without_a_question_has_no_exam(scored):
    assert components.exam(scored({"pii": []}, "Hello.")) is None
