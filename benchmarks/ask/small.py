"""Small graphs of the kinds that users bring, with model-labelled questions. They are for development."""

from collections.abc import Iterator
from pathlib import Path

import hitherto
from benchmarks.ask import answers

FOLDER = Path(__file__).parent / "graphs"


def load(db: hitherto.Memory, name: str) -> None:
    if (facts := FOLDER / f"{name}.csv").exists():
        db.import_file(facts)
    if (labels := FOLDER / f"{name}.labels.tsv").exists():
        db.import_labels(labels)
    if (turns := FOLDER / f"{name}.turns.tsv").exists():
        for line in turns.read_text(encoding="utf-8").splitlines():
            at, text = line.split("\t")
            db.remember(text, at=at)


def outcomes(*, embedded: bool) -> Iterator[answers.Outcome]:
    for questions in sorted(FOLDER.glob("*.questions.tsv")):
        with hitherto.open(":memory:", embedder="default" if embedded else False) as db:
            load(db, questions.name.partition(".")[0])
            yield from answers.outcomes(db, questions)
