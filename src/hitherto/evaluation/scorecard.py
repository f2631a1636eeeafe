"""All the scores of one trial, and how they stand to those of an earlier one."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from hitherto.errors import FileError
from hitherto.evaluation import components
from hitherto.evaluation.components import Exam, Metric, Trial
from hitherto.formats.source import open_source
from hitherto.memory.claims import Usage


class Baseline(NamedTuple):
    """Each row's located count and rate, and whether the exam was passed."""

    rows: dict[str, tuple[int, float | None]]
    passed: bool


@dataclass(frozen=True)
class Scorecard:
    stages: list[Metric]
    checks: list[Metric]
    exam: Exam | None
    usage: Usage
    notes: list[str]

    @staticmethod
    def of(trial: Trial) -> "Scorecard":
        exam, processed = components.exam(trial), trial.processed
        notes = [
            f"The key's section {name} is unknown, and not scored." for name in trial.key.unread_sections
        ]
        if processed.refusals:
            notes.append(f"Claims refused: {processed.refused_claims:,}. {processed.refusals[0].message}")
        notes += trial.served.notes if exam else []
        return Scorecard(components.report(trial), components.checks(trial), exam, processed.usage, notes)

    def regressions(self, baseline: Baseline) -> Iterator[str]:
        """Located counts too, since an extractor that finds less can keep its rate."""
        rows = {metric.stage: metric for metric in (*self.stages, *self.checks)}
        for name, (located, rate) in baseline.rows.items():
            now = rows.get(name, Metric(name))
            if now.located < located:
                yield f"{name}: located fell from {located} to {now.located}"
            if rate is not None and now.rate is not None and now.rate < round(rate, 3):
                yield f"{name}: the rate fell from {rate:.3f} to {now.rate:.3f}"
        if baseline.passed and not (self.exam and self.exam.passed):
            yield "exam: it no longer passes"

    def to_json(self, *, folded: bool = False) -> dict[str, Any]:
        return {
            "stages": [metric.to_json(folded=folded) for metric in self.stages],
            "checks": [metric.to_json(folded=folded) for metric in self.checks],
            "exam": self.exam and self.exam.to_json(),
            "usage": asdict(self.usage),
            "notes": self.notes,
        }


def read_baseline(path: str | os.PathLike[str]) -> Baseline:
    """What `to_json` gave. Only `stages` is needed."""
    with open_source(path) as source:
        name, text = source.name, "".join(source.chunks())
    try:
        saved = json.loads(text)
        rows = {
            str(row["stage"]): (int(row["located"]), None if row["rate"] is None else float(row["rate"]))
            for row in (*saved["stages"], *saved.get("checks", ()))
        }
        if rows:
            return Baseline(rows, bool((saved.get("exam") or {}).get("passed")))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        pass
    raise FileError(
        f"{name} is not a baseline: it has no list of stages, each with stage, located and rate. "
        "Save one with `hitherto eval components FOLDER --json`.",
        "bad_baseline",
    )
