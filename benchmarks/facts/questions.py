"""Questions about current and past facts, through the product's own `remember` and `recall`.

    python -m benchmarks.facts.questions benchmarks/facts/conversations/development [--misses]

Right: one of the first three of `result.facts` is first-hand, is no denial, and has a value that holds one of
the key's answers. If the question says "I" or "we", it must be a fact of the user. If the question is about
now, it must be current, or planned where the question asks when. Where the key has no answer, the question
is right if it is not stale.

Stale: any of `result.facts` is a current fact of the user, is no denial, and has a value that holds a
`not_current` value and no right answer. An event ("I sold the Clio") says nothing of now and is not counted.
The share is of the questions that list such a value.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import hitherto
from benchmarks.statistics import wilson_interval
from hitherto.model.fact import USER, Fact

FIRST_FEW = 3

Question = dict[str, Any]


def _holds(fact: Fact, values: list[str]) -> bool:
    found = any(re.search(rf"(?<!\w){re.escape(value)}", fact.value, re.IGNORECASE) for value in values)
    return found and not fact.negated and fact.status != "hearsay"


def is_stale(question: Question, facts: Sequence[Fact]) -> bool:
    return any(
        fact.entity == USER
        and fact.status == "current"
        and fact.slot != "event"
        and _holds(fact, question["not_current"])
        and not _holds(fact, question["right"])
        for fact in facts
    )


def is_right(question: Question, facts: Sequence[Fact]) -> bool:
    if not question["right"]:
        return not is_stale(question, facts)
    return any(
        _holds(fact, question["right"])
        and (fact.entity == USER or not _is_about_oneself(question["ask"]))
        and (
            question["time"] == "past"
            or fact.status in ("current", "planned" if _looks_ahead(question) else "")
        )
        for fact in facts[:FIRST_FEW]
    )


def _is_about_oneself(ask: str) -> bool:
    return bool(re.search(r"\b(I|we)\b", ask))


def _looks_ahead(question: Question) -> bool:
    return question["ask"].startswith("When")


def answered(path: Path, extractor: str) -> Iterator[tuple[Question, Sequence[Fact]]]:
    conversation = json.loads(path.read_text("utf-8"))
    with hitherto.open(":memory:", extractor=extractor) as db:
        for turn in conversation["turns"]:
            message = {key: value for key, value in turn.items() if key not in ("session", "at")}
            db.remember([message], session=turn["session"], at=turn["at"])
        for question in conversation["questions"]:
            yield question, db.recall(question["ask"], now=conversation["now"]).facts


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--extractor", default="local", help="local, or BASE_URL#MODEL")
    parser.add_argument("--misses", action="store_true", help="list them; never on a held-out set")
    arguments = parser.parse_args()
    hits, trials = Counter[str](), Counter[str]()
    for path in sorted(arguments.folder.glob("*.json")):
        for question, facts in answered(path, arguments.extractor):
            right, stale = is_right(question, facts), is_stale(question, facts)
            scores = {"right": right, f"right, {question['time']}": right}
            scores |= {"stale": stale} if question["not_current"] else {}
            trials.update(scores.keys())
            hits.update(name for name, passed in scores.items() if passed)
            if arguments.misses and (stale or not right):
                print(f"{path.stem}: {'STALE ' * stale}{question['ask']} {question['right']}")
                print("".join(f"    {fact.status}: {fact.text}\n" for fact in facts[: FIRST_FEW + 1]), end="")
    if not trials:
        parser.error(f"{arguments.folder} holds no conversations.")
    print("| measure | questions | share | 95% interval |\n|---|---|---|---|")
    for name in sorted(trials):
        low, high = wilson_interval(hits[name], trials[name])
        share = hits[name] / trials[name]
        print(f"| {name} | {hits[name]} of {trials[name]} | {share:.1%} | {low:.0%}–{high:.0%} |")


if __name__ == "__main__":
    main()
