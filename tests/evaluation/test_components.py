"""Each scorable stage can fail, both by doing nothing and by doing too much."""

from dataclasses import replace

import pytest

from hitherto.evaluation import components
from hitherto.evaluation.components import Trial
from hitherto.memory.claims import SPEAKER, Claim, Extraction, Kind, Span
from hitherto.memory.stages import Anchored, Resolved, Ruling, Term, anchor, arbitrate, resolve
from hitherto.model.instant import Instant


def copy_turns(turn):
    return Extraction((Claim(SPEAKER, "note", turn.text, Span(0, len(turn.text)), Kind.NOTE),))


def link_nothing(statement, others, vocabulary):
    subject = statement.claim.subject
    return Resolved(subject.name or subject.words or statement.speaker, statement.claim.value)


def merge_all(statement, others, vocabulary):
    return Resolved("everyone", "everyone" if statement.claim.names else statement.claim.value)


def merge_all_but_the_speaker(statement, others, vocabulary):
    resolved = resolve(statement, others, vocabulary)
    value = "someone" if statement.slot in vocabulary.roles else resolved.value
    return Resolved(statement.speaker if statement.claim.subject == SPEAKER else "someone", value)


def retire_nothing(statement, others, vocabulary):
    return Ruling("add", () if statement.is_end else (Term(statement.start),))


def retire_all(statement, others, vocabulary):
    return Ruling("add", (Term(statement.start, Instant(statement.start.micros + 1)),))


def retire_all_but_the_newest(statement, others, vocabulary):
    return arbitrate(statement, others, vocabulary)._replace(cardinality="one")


def lose_the_loser(statement, others, vocabulary):
    ruling = arbitrate(statement, others, vocabulary)
    return ruling._replace(terms=()) if ruling.ends else ruling


def date_nothing(statement, others, vocabulary):
    return Anchored()


def date_everything_a_week_back(statement, others, vocabulary):
    return Anchored(Instant(statement.said.micros - 7 * 86_400_000_000))


def date_ends_as_starts(statement, others, vocabulary):
    at, until, _ = anchor(statement, others, vocabulary)
    return Anchored(at or until)


FAULTS = [
    (components.extraction, {"extractor": False}),
    (components.extraction, {"extractor": copy_turns}),
    (components.resolution, {"stages": {"resolve": link_nothing}}),
    (components.resolution, {"stages": {"resolve": merge_all}}),
    (components.resolution, {"stages": {"resolve": merge_all_but_the_speaker}}),
    (components.arbitration, {"stages": {"arbitrate": retire_nothing}}),
    (components.arbitration, {"stages": {"arbitrate": retire_all}}),
    (components.arbitration, {"stages": {"arbitrate": retire_all_but_the_newest}}),
    (components.arbitration, {"stages": {"arbitrate": lose_the_loser}}),
    (components.anchoring, {"stages": {"anchor": date_nothing}}),
    (components.anchoring, {"stages": {"anchor": date_everything_a_week_back}}),
    (components.anchoring, {"stages": {"anchor": date_ends_as_starts}}),
]


def name_of(value):
    if isinstance(value, dict):
        return name_of(*value.values())
    return getattr(value, "__name__", "off")


@pytest.mark.parametrize(("metric", "fault"), FAULTS, ids=name_of)
def test_a_faulty_stage_lowers_its_rate_and_is_located_as_before(metric, fault, folder, default):
    sound, faulty = metric(default), metric(Trial(folder, embedder=False, **fault))
    assert faulty.rate < sound.rate == 1
    assert faulty.located == sound.located


@pytest.mark.parametrize(
    ("check", "stages"),
    [
        ("additions", {"arbitrate": retire_all_but_the_newest}),
        ("validity", {"anchor": date_nothing}),
        ("undated", {"anchor": date_everything_a_week_back}),
    ],
)
def test_a_faulty_stage_lowers_its_stricter_check(check, stages, example):
    checks = components.checks(Trial(example, embedder=False, stages=stages))
    [metric] = (each for each in checks if each.stage == check)
    assert metric.rate == 0


def test_the_defaults_are_right_on_all_that_is_located(default):
    assert [metric.rate for metric in components.report(default)] == [1, 1, 1, 1, None, None, None]
    assert [metric.rate for metric in components.checks(default)] == [1] * 6
    assert components.exam(default).passed


def test_mem101_is_located_at_least_as_well_as_by_its_authors(shared):
    report = components.report(shared / "data" / "mem101")
    assert [(each.located, each.entries) for each in report[:4]] == [(4, 4), (1, 1), (5, 5), (4, 6)]


def test_mem101_passes_with_the_default_embedder(shared, default_embedder):
    trial = Trial(shared / "data" / "mem101", embedder="default")
    exam = components.exam(trial)
    assert (exam.faults, trial.served.notes) == ((), [])
    assert exam.tokens <= 120
    assert b"halloway" not in trial.served.file.lower()


def test_the_policy_stages_have_no_rate_and_say_why():
    rows = components.unscorable()
    assert [(each.stage, each.entries, each.rate) for each in rows] == [
        ("dedupe", 0, None), ("decay", 0, None), ("rank", 0, None),
    ]  # fmt: skip
    assert all(each.note and not each.scorable for each in rows)


def test_an_unlocated_entry_is_in_neither_side_of_the_rate(trial):
    metric = components.anchoring(trial)
    assert (metric.correct, metric.located, metric.entries) == (4, 4, 5)
    assert (metric.rate, metric.folded_rate) == (1, 0.8)
    assert replace(metric, findings=metric.findings[3:4]).rate is None


def test_a_weak_extractor_shrinks_what_later_stages_locate(example):
    report = components.report(Trial(example, extractor=False))
    assert [(each.correct, each.located) for each in report[:4]] == [(0, 4), (0, 0), (0, 0), (0, 0)]
