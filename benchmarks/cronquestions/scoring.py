"""Answers the questions from one store, saves each prediction, and scores them."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.cronquestions.annotations import plan_of, prediction_of
from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.data import TYPES, LaneError, Question
from benchmarks.cronquestions.driving import Driven, Store
from benchmarks.cronquestions.latency import summary
from benchmarks.statistics import wilson_interval
from hitherto.plans import Plan
from hitherto.questions.answering import Finding, answer
from hitherto.questions.reads import Dated

# Of each list of intervals that is saved with a miss. The rest are counted.
_ROWS_SAVED = 20


@dataclass(frozen=True)
class Outcome:
    index: int
    prediction: list[str | int]
    hit: bool
    differs: bool
    calls: list[Call]
    nanoseconds: int


class Scorer:
    """Runs the control first, and compares every later store's whole list of values with the control's."""

    def __init__(self, questions: list[Question], control: Store, out: Path) -> None:
        self._questions = questions
        self._plans = [plan_of(question) for question in questions]
        self._out = out
        self.control: list[Outcome] = []
        self.control = self.ask("control", control)

    def ask(self, name: str, store: Store, indexes: Iterable[int] | None = None) -> list[Outcome]:
        outcomes = []
        path = _predictions(self._out, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            for index in range(len(self._plans)) if indexes is None else indexes:
                outcome, record = self._ask_one(store, index)
                outcomes.append(outcome)
                file.write(json.dumps(record) + "\n")
        return outcomes

    def score(self, outcomes: list[Outcome]) -> dict[str, Any]:
        of_type = {kind: [o for o in outcomes if self._questions[o.index]["type"] == kind] for kind in TYPES}
        missed = (self._plans[outcome.index] for outcome in outcomes if not outcome.hit)
        misses = Counter((plan.relation, plan.direction) for plan in missed)
        return {
            "hits_at_1": {kind: _share(some) for kind, some in {"all": outcomes, **of_type}.items() if some},
            "differ": sum(outcome.differs for outcome in outcomes),
            "misses": [[relation, direction, count] for (relation, direction), count in misses.most_common()],
            "question_latency": summary([outcome.nanoseconds for outcome in outcomes]),
        }

    def _ask_one(self, store: Store, index: int) -> tuple[Outcome, dict[str, Any]]:
        question, plan, driven = self._questions[index], self._plans[index], Driven(store)
        started = time.perf_counter_ns()
        finding = answer(plan, driven)
        nanoseconds = time.perf_counter_ns() - started
        prediction = prediction_of(plan, finding)
        expected = self.control[index].prediction if self.control else prediction
        hit, differs = bool(prediction) and prediction[0] in question["answers"], prediction != expected
        record = {"index": index, "type": question["type"], "prediction": prediction, "hit": hit}
        if differs or not hit:
            record |= {"control": expected, **_explanation(question, plan, finding, driven)}
        return Outcome(
            index, prediction, hit, differs, [call for call, _ in driven.made], nanoseconds
        ), record


def _share(outcomes: list[Outcome]) -> dict[str, float]:
    hits, count = sum(outcome.hit for outcome in outcomes), len(outcomes)
    low, high = wilson_interval(hits, count)
    return {"hits": hits, "of": count, "percent": 100 * hits / count, "low": 100 * low, "high": 100 * high}


def _predictions(out: Path, store: str) -> Path:
    return out / "predictions" / f"{store}.jsonl"


def _explanation(question: Question, plan: Plan, finding: Finding, driven: Driven) -> dict[str, Any]:
    return {
        "question": question["question"],
        "gold": sorted(question["answers"]),
        "plan": str(plan),
        "calls": [[str(call), _listed(rows)] for call, rows in driven.made],
        "support": _listed(finding.intervals),
    }


def _listed(rows: Sequence[Dated]) -> list[str]:
    lines = [
        f"{row.entity} {row.relation} {row.value}, {row.at} through {row.through or 'now'}"
        for row in list(rows)[:_ROWS_SAVED]
    ]
    return lines if len(rows) <= _ROWS_SAVED else [*lines, f"and {len(rows) - _ROWS_SAVED} more"]


def misses(out: Path, store: str) -> Iterator[str]:
    """Each saved prediction that misses or differs from the control's, with its calls and intervals."""
    path = _predictions(out, store)
    if not path.exists():
        saved = ", ".join(sorted(file.stem for file in path.parent.glob("*.jsonl"))) or "none"
        raise LaneError(f"{out} has no predictions of {store!r}. It has: {saved}.")
    for record in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if "calls" in record:
            lines = [f"#{record['index']} {record['type']}: {record['question']}"]
            lines += [f"  {name}: {record[name]}" for name in ("plan", "gold", "prediction", "control")]
            for title, rows in [*record["calls"], ("support", record["support"])]:
                lines += [f"  {title}:", *(f"    {row}" for row in rows or ["nothing"])]
            yield "\n".join(lines)
