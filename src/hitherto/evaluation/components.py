"""The stages of the memory, each scored on its own against a key. docs/evaluation.md explains the scores.

Each function takes a folder, or a `Trial`, which runs the pipeline once with the options that it is given.
"""

import os
from collections.abc import Callable
from typing import TypeAlias

from hitherto.evaluation import checks as _checks
from hitherto.evaluation.exam import Exam, grade
from hitherto.evaluation.metric import Finding, Metric
from hitherto.evaluation.stages import anchor, arbitrate, extract, resolve
from hitherto.evaluation.trial import Trial

__all__ = [
    "Exam", "Finding", "Metric", "Trial",
    "anchoring", "arbitration", "checks", "exam", "extraction", "report", "resolution", "unscorable",
]  # fmt: skip

Scored: TypeAlias = Trial | str | os.PathLike[str]

_POLICIES = {
    "dedupe": "when two wordings are one claim is a chosen cut-off, not a fact",
    "decay": "no turn says when a fact should fade",
    "rank": "a key has no judgements of relevance",
}
_CHECKS: dict[str, Callable[[Trial], list[Finding]]] = {
    "additions": arbitrate.score_additions,
    "validity": anchor.score_validity,
    "undated": anchor.score_undated,
    "deletion": _checks.deletion,
    "procedures": _checks.procedures,
    "trust": _checks.trust,
}


def extraction(trial: Scored) -> Metric:
    """Whether a record from the right session holds each `pii` value."""
    return _metric("extract", extract.score, trial)


def resolution(trial: Scored) -> Metric:
    """Whether the mentions of each of the `entities` have one entity, which no one else has."""
    return _metric("resolve", resolve.score, trial)


def arbitration(trial: Scored) -> Metric:
    """Whether each of the `supersessions` closes the old value and no other, and the new one holds."""
    return _metric("arbitrate", arbitrate.score, trial)


def anchoring(trial: Scored) -> Metric:
    """Whether each `relative_time` phrase gives its records the right date at the right end."""
    return _metric("anchor", anchor.score, trial)


def unscorable() -> list[Metric]:
    """The stages that follow a policy, which a key could only repeat. The exam scores them end to end."""
    return [Metric(stage, scorable=False, note=why) for stage, why in _POLICIES.items()]


def report(trial: Scored) -> list[Metric]:
    """All seven stages."""
    trial = _run(trial)
    return [extraction(trial), resolution(trial), arbitration(trial), anchoring(trial), *unscorable()]


def checks(trial: Scored) -> list[Metric]:
    """The rest of what a key says: additions, validity, undated phrases, deletion, procedures and trust."""
    trial = _run(trial)
    return [_metric(name, score, trial) for name, score in _CHECKS.items()]


def exam(trial: Scored) -> Exam | None:
    """The key's `final_question`, answered from a context of at most 120 tokens. None if it has none."""
    trial = _run(trial)
    question = trial.key.question
    return None if question is None else grade(trial, question, trial.served.context)


def _run(trial: Scored) -> Trial:
    return trial if isinstance(trial, Trial) else Trial(trial)


def _metric(name: str, score: Callable[[Trial], list[Finding]], trial: Scored) -> Metric:
    findings = tuple(score(_run(trial)))
    if not findings:
        return Metric(name, note="the key has no entry for it")
    is_located = any(finding.outcome != "unlocated" for finding in findings)
    return Metric(name, findings, note="" if is_located else "no entry was located")
