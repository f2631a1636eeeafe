"""A real graph and the real questions that it can answer, written in the `data_v2` layout."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.cronquestions.annotations import plan_of
from benchmarks.cronquestions.data import Dataset, Fact, LaneError, Question, read_facts
from hitherto.plans import Event, Held, When

_QUESTION_FILES = ("complex_valid.jsonl.gz", "all_types_sample.jsonl", "prerelease_train.jsonl.gz")


def write_wikidata12k(data: Path, folder: Path) -> Dataset:
    """`data` holds graphs/wikidata12k.tsv and cronquestions/."""
    try:
        facts = [*graph_facts(data / "graphs" / "wikidata12k.tsv")]
        facts += read_facts(data / "cronquestions" / "kg_event_facts.tsv")
        asked = [q for name in _QUESTION_FILES for q in read_annotated(data / "cronquestions" / name)]
    except OSError as why:
        raise LaneError(f"Can't read {why.filename}: {why.strerror}.") from None
    index = Index(facts)
    questions = [question for question in asked if index.can_answer(question)]
    note = (
        f"They are the {len(questions):,} of {len(asked):,} real questions whose anchor and at least one "
        "gold answer are in Wikidata12k, with the release's event facts added. The gold is from another, "
        "larger graph, which has other facts and no open ends. These are not CronQuestions scores."
    )
    return Dataset.write(folder, facts, questions, {"name": "Wikidata12k", "note": note})


def graph_facts(path: Path) -> Iterator[Fact]:
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        entity, relation, value, *dates = line.split("\t")
        yield Fact(entity, relation, value, *(None if date[0] == "#" else int(date[:-6]) for date in dates))


def read_annotated(path: Path) -> Iterator[Question]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for question in map(json.loads, lines):
            annotated = question if "annotation" in question else _annotated(question)
            yield annotated | {
                name: set(annotated[name]) for name in ("answers", "entities", "times", "relations")
            }


def _annotated(question: Question) -> Question:
    """The early release has no annotation or type, but its text is its template, filled."""
    pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>\\w+)", re.escape(question["template"]))
    slots = re.fullmatch(pattern, question["question"]).groupdict()
    by_slot = {"time": "simple_entity", "adj": "first_last", "type": "before_after"}
    otherwise = "simple_time" if question["answer_type"] == "time" else "time_join"
    kind = next((kind for slot, kind in by_slot.items() if slot in slots), otherwise)
    # It also writes P26 as 26 in one template.
    relations = ["P" + relation.removeprefix("P") for relation in question["relations"]]
    return question | {"annotation": slots, "type": kind, "relations": relations}


class Index:
    """Chooses questions by what the graph holds, never by whether the plan gets them right."""

    def __init__(self, facts: list[Fact]) -> None:
        self._pairs = defaultdict(list)
        for fact in facts:
            if not fact.inverted:
                self._pairs[fact.entity, fact.relation, "out"].append((fact.value, fact))
                self._pairs[fact.value, fact.relation, "in"].append((fact.entity, fact))

    def can_answer(self, question: Question) -> bool:
        plan, gold = plan_of(question), question["answers"]
        anchor = getattr(plan, "anchor", None)
        if isinstance(anchor, Held | Event):
            terms = self._pairs[anchor.entity, anchor.relation, "out"]
            if not any(name == anchor.value for name, _ in terms):
                return False
        pair = self._pairs[plan.entity, plan.relation, plan.direction]
        if isinstance(plan, When):
            return any(gold & {fact.start, fact.end} for name, fact in pair if plan.value in (None, name))
        return any(name in gold for name, _ in pair)
