"""CronQuestions read from its words. Its graph is not at hand, so a stand-in is made; see docs/ask.md."""

import gzip
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import hitherto
from benchmarks.cronquestions.annotations import plan_of
from benchmarks.cronquestions.data import Fact, Question, read_facts
from benchmarks.cronquestions.wikidata12k import Index, graph_facts, read_annotated
from benchmarks.statistics import wilson_interval
from hitherto.plans import At, Event, Held, Plan, When
from hitherto.questions.asked import Asked
from hitherto.questions.english.words import GRAMMAR
from hitherto.text.tokenizer import tokens

# The early release has no paraphrases in plain words.
_FILES = ("complex_valid.jsonl.gz", "all_types_sample.jsonl")
_LABELS = ("wd_id2entity_text.txt.gz", "wd_id2relation_text.txt")
_SOMETHING = "Q0"


def half_of(question: Question) -> str:
    return "test" if hashlib.sha256(question["template"].encode()).digest()[0] % 2 else "dev"


def implied(question: Question) -> Iterator[Fact]:
    """The facts that must be in the real graph. Their dates are not known, and no plan is run on them."""
    plan = plan_of(question)
    anchor = getattr(plan, "anchor", None)
    if isinstance(anchor, Held | Event):
        yield Fact(anchor.entity, anchor.relation, anchor.value, 2000, 2001)
    others = sorted(question["answers"])[:3] if not isinstance(plan, When) else [plan.value or _SOMETHING]
    for other in others:
        ends = (plan.entity, other) if plan.direction == "out" else (other, plan.entity)
        yield Fact(ends[0], plan.relation, ends[1], 2000, 2001)


def _store(path: Path, facts: list[Fact], data: Path) -> hitherto.Memory:
    if not path.exists():
        with hitherto.open(partial := path.with_suffix(".partial")) as db:
            db.add(
                {"entity": e, "relation": r, "value": v, "names": True, "at": "unknown" if at is None else at,
                 "through": through, "planned": at is not None and at > 2020}
                for e, r, v, at, through in facts
            )  # fmt: skip
            for name in _LABELS:
                db.import_labels(data / "cronquestions" / name)
        partial.rename(path)
    return hitherto.open(path)


def _entities(plan: Plan | None) -> set[str]:
    parts = (plan, getattr(plan, "anchor", None))
    found = {getattr(part, name, None) for part in parts for name in ("entity", "value")}
    return found - {None, getattr(parts[1], "value", None) if isinstance(parts[1], Event) else None}


def _same(found: Plan | None, wanted: Plan) -> bool:
    # The annotated plan takes a year at its middle, and ask takes the whole year.
    if isinstance(found, At) and isinstance(wanted, At) and found.as_of is not None:
        return (
            replace(found, as_of=None) == replace(wanted, as_of=None)
            and str(found.as_of) == str(wanted.as_of)[:-6]
        )
    return found == wanted


def _is_start_of_last(found: Plan | None, wanted: Plan) -> bool:
    """ "When did she last become mayor?" is annotated with the end of that term."""
    return isinstance(found, When) and found.pick == "last" and replace(found, edge=None) == wanted != found


def _is_labelled(question: Question, labels: dict[str, str]) -> bool:
    """Many paraphrases use an alias, such as "Three Lions", and the release has no list of those."""
    words = set(tokens(question["paraphrases"][0]))
    return all(set(tokens(labels.get(key, key))) <= words for key in _entities(plan_of(question)))


def _is_out_of_reach(question: Question, labels: dict[str, str]) -> bool:
    """Whether some label shares no word with the question, numbers and words of grammar apart."""
    words = {word for word in tokens(question["paraphrases"][0]) if word.isalpha()} - GRAMMAR
    return any(words.isdisjoint(tokens(labels.get(key, key))) for key in _entities(plan_of(question)))


def _hit(values: list[str], question: Question) -> bool:
    year = question["answer_type"] == "time" and values and re.match(r"-?\d+", values[0])
    return bool(values) and (int(year[0]) if year else values[0]) in question["answers"]


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)

    def miss(self, row: str, text: str, wanted: object, reply: Asked) -> None:
        readings = [each.words for each in reply.readings[:3]]
        self.misses.append(
            f"{row}: {text}\n    wanted {wanted}\n    {reply.words or reply.note} {readings or ''}"
        )

    def share(self, name: str, of: str) -> str:
        hits, count = self.counts[name], self.counts[of]
        low, high = wilson_interval(hits, count)
        return f"{100 * hits / count:.1f}% ({hits:,} of {count:,}; {100 * low:.1f} to {100 * high:.1f})"

    def lines(self) -> list[str]:
        counts, share = self.counts, self.share
        return [
            f"left out for an unfilled slot: {counts['unfilled']} paraphrases",
            f"plan equals the annotation's, given ids: {share('plan', 'ids')}",
            f"  differ only in giving the start of the last term, and not its end: {counts['start']}",
            f"  differ, with no warning: {counts['silent']}",
            f"entities linked right from words: {share('linked', 'untied')}",
            f"  of those, with a warning: {counts['linked, warned']}",
            f"  apart: ties between equal labels, with the right one among the readings: {counts['tie']}",
            f"  where the question has each label's words: {share('linked as labelled', 'labelled')}",
            f"  missed, where some label shares no word with the question: {share('unreached', 'untied')}",
            f"  linked to something else, with no warning: {counts['mislinked']}",
            f"  linked to something else, with a warning: {counts['mislinked, warned']}",
            f"right answers on Wikidata12k, from words: {share('hit', 'answerable')}",
            f"  by the annotated plan: {share('annotated hit', 'answerable')}",
            f"  right by that plan only: {counts['lost']}",
            f"    for giving the start of the last term: {counts['lost, start']}",
            f"    where some label shares no word with the question: {counts['lost, unreached']}",
            f"  where the question has each label's words: {share('plain hit', 'plain')}",
            f"  of those, by the annotated plan: {share('plain annotated', 'plain')}",
        ]


def run(data: Path, cache: Path, half: str, step: int) -> tuple[Report, hitherto.Memory]:
    every = [question for name in _FILES for question in read_annotated(data / "cronquestions" / name)]
    real = [
        *graph_facts(data / "graphs" / "wikidata12k.tsv"),
        *read_facts(data / "cronquestions" / "kg_event_facts.tsv"),
    ]
    stored = {fact[:3] for fact in real}
    extra = {fact for question in every for fact in implied(question) if fact[:3] not in stored}
    wide = _store(cache / "implied.db", [*real, *sorted(extra)], data)
    with gzip.open(data / "cronquestions" / _LABELS[0], "rt", encoding="utf-8") as lines:
        labels = {key: label.strip() for key, _, label in (line.partition("\t") for line in lines)}
    report, index = Report(), Index(real)
    questions = [question for question in every if half_of(question) == half]
    for question in questions[::step]:
        _parse(question, wide, report)
        _link(question, wide, labels, report)
    with _store(cache / "wikidata12k.db", real, data) as db:
        for question in filter(index.can_answer, questions):
            if "{" not in (text := question["paraphrases"][0]):
                reply, annotated = db.ask(text), db.answer(plan_of(question)).values
                report.counts.update(
                    {
                        "answerable": 1,
                        "hit": _hit(reply.values, question),
                        "annotated hit": _hit(annotated, question),
                    }
                )
                if _is_labelled(question, labels):
                    hits = {
                        "plain hit": _hit(reply.values, question),
                        "plain annotated": _hit(annotated, question),
                    }
                    report.counts.update({"plain": 1, **hits})
                if _hit(annotated, question) and not _hit(reply.values, question):
                    start = _is_start_of_last(reply.plan, plan_of(question))
                    unreached = not start and _is_out_of_reach(question, labels)
                    report.counts.update({"lost": 1, "lost, start": start, "lost, unreached": unreached})
                    report.miss("answer", text, plan_of(question), reply)
    return report, wide


def _parse(question: Question, db: hitherto.Memory, report: Report) -> None:
    wanted = plan_of(question)
    text = question["question"].replace("{tail2}", wanted.entity)
    reply = db.ask(text)
    same = _same(reply.plan, wanted)
    start = _is_start_of_last(reply.plan, wanted)
    silent = not (same or start) and reply.understood and not reply.warnings
    report.counts.update({"ids": 1, "plan": same, "start": start and not same, "silent": silent})
    if not (same or start):
        report.miss("plan", question["template"], wanted, reply)


def _link(question: Question, db: hitherto.Memory, labels: dict[str, str], report: Report) -> None:
    wanted, text = _entities(plan_of(question)), question["paraphrases"][0]
    if "{" in text:
        report.counts["unfilled"] += 1
        return
    report.asked.append(text)
    reply = db.ask(text)
    linked = _entities(reply.plan) == wanted
    rivals = [_entities(each.plan) for each in reply.readings if reply.status == "ambiguous"]
    names = [sorted(labels.get(key, "").casefold() for key in keys) for keys in rivals]
    tie = wanted in rivals and names.count(names[rivals.index(wanted)]) > 1
    labelled = _is_labelled(question, labels)
    report.counts.update(
        {"untied": not tie, "linked": linked, "tie": tie, "labelled": labelled and not tie,
         "unreached": not (linked or tie) and _is_out_of_reach(question, labels),
         "linked, warned": linked and bool(reply.warnings),
         "mislinked, warned": not linked and reply.understood and bool(reply.warnings),
         "linked as labelled": linked and labelled,
         "mislinked": not linked and reply.understood and not reply.warnings}
    )  # fmt: skip
    if not linked and not tie:
        report.miss("link" if labelled else "alias", text, [labels.get(key) for key in sorted(wanted)], reply)
