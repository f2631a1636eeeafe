"""Scores `ask` on a file of questions with their answers."""

import csv
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import hitherto
from hitherto.providers.models import embedder_for
from hitherto.questions.asked import Asked

VERDICTS = ("right", "not answered", "wrong, with a warning", "wrong, with no warning")


@dataclass(frozen=True)
class Outcome:
    question: str
    expected: set[str]
    reply: Asked

    @property
    def verdict(self) -> str:
        """Right means the whole set of values. A question with no answer is right if it gets none."""
        if set(self.reply.values) == self.expected:
            return "right"
        if not self.reply.understood:
            return "not answered"
        # To say that nothing is known, when something is, misleads as a wrong value does.
        return "wrong, with a warning" if self.reply.warnings else "wrong, with no warning"

    def __str__(self) -> str:
        reply = self.reply
        got = (
            f"{reply.status} {reply.values[:8]} by [{reply.words}] {reply.note or ''} {list(reply.warnings)}"
        )
        return f"{self.verdict}: {self.question}\n    wanted {sorted(self.expected)}\n    {got}"


def outcomes(db: hitherto.Memory, path: Path) -> list[Outcome]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [
        Outcome(
            row["question"], set(filter(None, (row["answers"] or "").split("|"))), db.ask(row["question"])
        )
        for row in rows
    ]


def tally(found: list[Outcome]) -> str:
    counts = Counter(outcome.verdict for outcome in found)
    return f"of {len(found)}: " + "; ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS)


def speed(db: hitherto.Memory, questions: list[str]) -> str:
    """Each question is asked and embedded in turn, so that a busy machine slows both alike."""
    embed = embedder_for("default")
    assert embed is not None
    embed(questions[:1])
    asking, embedding = [], []
    for question in questions:
        for times, call in ((asking, db.ask), (embedding, lambda text: embed([text]))):
            started = time.perf_counter()
            call(question)
            times.append(1000 * (time.perf_counter() - started))
    ask, vector = median(asking), median(embedding)
    slow = sorted(asking)[int(0.95 * len(asking))]
    measured = f"median ask {ask:.2f} ms (95th percentile {slow:.1f}), embedding {vector:.2f} ms"
    return f"{measured}: {ask / vector:.2f} times"
