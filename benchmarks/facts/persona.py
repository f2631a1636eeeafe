"""The local extractor on first-person sentences from Dialogue NLI (Welleck et al. 2019).

    python -m benchmarks.facts.persona persona_sentences.tsv [--misses]

A sentence is right when one of its claims has a value that holds the labelled value, with at most three
more words. The second figure counts only claims that fill a slot, since a short note can pass by its length.
The rules were written from the development half, and only its misses can be listed.
"""

import argparse
import csv
import hashlib
import re
from pathlib import Path

from benchmarks.statistics import wilson_interval
from hitherto.memory.claims import Claim, Utterance
from hitherto.memory.extract import LocalExtractor

EXTRA_WORDS = 3


def half_of(sentence: str) -> str:
    return "test" if hashlib.sha256(sentence.encode()).digest()[0] % 2 else "development"


def holds(value: str, label: str) -> bool:
    """The label must start a word of the value, so "dog" is in "dogs" but "art" is not in "party"."""
    value, label = (" ".join(re.findall(r"\w+", text.lower())) for text in (value, label))
    return f" {label}" in f" {value}" and len(value.split()) <= len(label.split()) + EXTRA_WORDS


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the misses of the development half")
    arguments = parser.parse_args()
    extract = LocalExtractor()
    results: list[tuple[str, list[Claim]]] = []
    with arguments.file.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            half, claims = half_of(row["sentence"]), extract(Utterance(row["sentence"])).claims
            right = [claim for claim in claims if holds(claim.value, row["value"])]
            results.append((half, right))
            if arguments.misses and half == "development" and not right:
                print(f"{row['sentence']}  wanted {row['value']!r}, got {[claim.value for claim in claims]}")
    print("| half | sentences | right | 95% interval | right in a slot |\n|---|---|---|---|---|")
    for name in ("development", "test", "all"):
        found = [right for half, right in results if name in (half, "all")]
        hits = sum(map(bool, found))
        slotted = sum(any(claim.slot not in ("note", "event") for claim in right) for right in found)
        low, high = wilson_interval(hits, len(found))
        total = len(found)
        print(f"| {name} | {total} | {hits / total:.1%} | {low:.0%}–{high:.0%} | {slotted / total:.1%} |")


if __name__ == "__main__":
    main()
