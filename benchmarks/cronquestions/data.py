"""The `data_v2` layout of CronQuestions: a file of facts, and pickles of annotated questions.

The peers' environments import this module, so it needs the standard library only.
"""

import json
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

TYPES = ("simple_entity", "simple_time", "before_after", "first_last", "time_join")
POSITION, TEAM, AWARD, EMPLOYER, SPOUSE = "P39", "P54", "P166", "P108", "P26"
# An event is dated by the fact (event, significant event, occurrence).
SIGNIFICANT_EVENT, OCCURRENCE = "P793", "Q1190554"

Question = dict[str, Any]
_NEEDED_FIELDS = ("question", "type", "answer_type", "answers", "annotation", "entities", "relations")


class LaneError(Exception):
    """The lane can't go on. The message names the cause."""


class Fact(NamedTuple):
    """Both years are included. None is an unknown start or an open end, which the release never has."""

    entity: str
    relation: str
    value: str
    start: int | None
    end: int | None

    @property
    def inverted(self) -> bool:
        return self.start is not None and self.end is not None and self.start > self.end


@dataclass(frozen=True)
class Dataset:
    """A folder that holds `kg/` and `questions/`."""

    root: Path

    @staticmethod
    def find(folder: Path) -> "Dataset":
        for root in (folder / "data" / "wikidata_big", folder / "wikidata_big", folder):
            if Dataset(root).facts.is_file():
                return Dataset(root.resolve())
        raise LaneError(
            f"{folder} has no data/wikidata_big/kg/full.txt. Name the folder of a data_v2 release."
        )

    @staticmethod
    def write(
        folder: Path, facts: Iterable[Fact], questions: list[Question], about: dict[str, Any]
    ) -> "Dataset":
        dataset = Dataset(folder.resolve() / "data" / "wikidata_big")
        if dataset.facts.exists() and not dataset._about.exists():
            raise LaneError(f"{folder} holds a graph that this lane did not write. Name another folder.")
        for part in ("kg", "questions"):
            (dataset.root / part).mkdir(parents=True, exist_ok=True)
        dataset._about.write_text(json.dumps(about), encoding="utf-8")
        write_facts(dataset.facts, facts)
        (dataset.root / "questions" / "test.pickle").write_bytes(pickle.dumps(questions))
        return dataset

    @property
    def facts(self) -> Path:
        return self.root / "kg" / "full.txt"

    @property
    def _about(self) -> Path:
        return self.root / "about.json"

    def about(self) -> dict[str, Any]:
        """What the data is. Every stand-in says so, so that its figures can't pass for the real ones."""
        if self._about.exists():
            return dict(json.loads(self._about.read_text(encoding="utf-8")))
        return {
            "name": "a folder in the data_v2 layout",
            "note": "The plan reads annotations, not questions.",
        }

    def questions(self, split: str = "test") -> list[Question]:
        return read_questions(self.root / "questions" / f"{split}.pickle")


def read_facts(path: Path) -> Iterator[Fact]:
    with path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                entity, relation, value, start, end = line.rstrip("\n").split("\t")
                yield Fact(entity, relation, value, int(start) if start else None, int(end) if end else None)
            except ValueError:
                raise LaneError(
                    f"{path}, line {number}: expected subject, relation, object and two years, split by tabs."
                ) from None


def write_facts(path: Path, facts: Iterable[Fact]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for entity, relation, value, start, end in facts:
            file.write(f"{entity}\t{relation}\t{value}\t{_cell(start)}\t{_cell(end)}\n")


def _cell(year: int | None) -> str:
    return "" if year is None else str(year)


class _PlainUnpickler(pickle.Unpickler):
    """A pickle can run any function that it can name, so this one can name only the set types."""

    def find_class(self, module: str, name: str) -> type:
        if module in ("builtins", "__builtin__") and name in ("set", "frozenset"):
            return set if name == "set" else frozenset
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only plain containers are admitted")


def read_questions(path: Path) -> list[Question]:
    try:
        with path.open("rb") as file:
            questions = _PlainUnpickler(file).load()
    except (OSError, EOFError, ValueError, pickle.UnpicklingError) as why:
        raise LaneError(f"Can't read {path}: {why}.") from None
    if not isinstance(questions, list) or not questions:
        raise LaneError(f"{path} does not hold a list of questions.")
    for index, question in enumerate(questions):
        if lacking := [
            name for name in _NEEDED_FIELDS if not isinstance(question, dict) or name not in question
        ]:
            raise LaneError(f"{path}: question {index} has no {', '.join(lacking)}. Use the data_v2 release.")
    return questions
