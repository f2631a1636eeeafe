"""Time phrases beside dateparser, on the English specifications of Microsoft's Recognizers-Text (MIT).

    python -m benchmarks.dates FOLDER [--misses development]

Each reader gets the whole sentence and its reference time. A phrase is answered when a reader finds something
that overlaps it, and right when its past and its future reading match the key, up to the two conventions
that `matches` and `verdict` name. The last column allows neither.
"""

from __future__ import annotations

import argparse
import hashlib
import importlib.metadata
import importlib.util
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from benchmarks.statistics import wilson_interval
from hitherto.model.calendar import DAY, SECOND
from hitherto.model.instant import Instant, Precision, period_around, period_end
from hitherto.text.times import find_durations, find_times

FILES = {"DateParser": "date", "DatePeriodParser": "period", "DateTimeParser": "clock"}
HALVES = ("development", "test")
# What the key gives for a date that the calendar lacks.
NO_SUCH_DATE = "0001-01-01"
RANGE = re.compile(r"\b(between|to|till|until|through)\b|\d{4} ?- ?\d{4}", re.IGNORECASE)


@dataclass(frozen=True)
class Case:
    kind: str
    sentence: str
    phrase: str
    now: str
    # By preference. A date or a clock time has only a start.
    key: dict[str, Bounds]

    def overlaps(self, start: int, end: int) -> bool:
        # The key's text is sometimes tidied, and is then not in the sentence.
        place = self.sentence.lower().find(self.phrase.lower())
        return place < 0 or (start < place + len(self.phrase) and place < end)


Bounds = tuple[Instant | None, Instant | None]
Reader = Callable[[Case, str], Bounds | None]


def half_of(phrase: str) -> str:
    """By the phrase, not the sentence, so that no phrase is in both halves."""
    return HALVES[hashlib.sha256(phrase.lower().encode()).digest()[0] % 2]


def specifications(folder: Path, name: str) -> Iterator[tuple[dict, dict]]:
    for entry in json.loads((folder / f"{name}.json").read_text(encoding="utf-8-sig")):
        for result in entry["Results"]:
            yield entry, result


def _bounds(resolution: dict[str, str]) -> Bounds:
    sides = {
        name == "endDate": Instant.parse(text) for name, text in resolution.items() if text != NO_SUCH_DATE
    }
    return sides.get(False), sides.get(True)


def load(folder: Path) -> list[Case]:
    cases = []
    for name, kind in FILES.items():
        for entry, result in specifications(folder, name):
            value = result.get("Value") or {}
            key = {
                prefer: _bounds(value.get(f"{prefer.title()}Resolution", {})) for prefer in ("past", "future")
            }
            now = entry.get("Context", {}).get("ReferenceDateTime", "2016-11-07T00:00:00")
            cases.append(Case(kind, entry["Input"], result["Text"], now, key))
    return cases


def read_with_hitherto(case: Case, prefer: str) -> Bounds | None:
    found = find_times(case.sentence, now=Instant.parse(case.now), prefer=prefer)
    return next(((phrase.start, phrase.until) for phrase in found if case.overlaps(*phrase.span)), None)


def _dateparser_settings(case: Case, prefer: str) -> dict:
    return {"RELATIVE_BASE": datetime.fromisoformat(case.now), "PREFER_DATES_FROM": prefer}


def read_with_dateparser(case: Case, prefer: str) -> Bounds | None:
    """Two finds inside the phrase are taken as the ends of a range."""
    from dateparser.search import search_dates

    found = search_dates(case.sentence, languages=["en"], settings=_dateparser_settings(case, prefer)) or []
    inside = [
        (words, Instant.parse(moment))
        for words, moment in found
        if case.overlaps(place := case.sentence.find(words), place + len(words))
    ]
    if len(inside) > 1 and case.kind == "period":
        first, last = (_dateparser_period(case, prefer, *inside[end]) for end in (0, -1))
        return first[0], last[1]
    return _dateparser_period(case, prefer, *inside[0]) if inside else None


def _dateparser_period(case: Case, prefer: str, words: str, moment: Instant) -> Bounds:
    """dateparser gives a point, and says whether the words named a day, week, month or year."""
    from dateparser.date import DateDataParser

    if case.kind == "clock":
        return moment, None
    parser = DateDataParser(languages=["en"], settings=_dateparser_settings(case, prefer))
    unit = parser.get_date_data(words).period if case.kind == "period" else "day"
    start = period_around(moment.micros, Precision.__members__.get(unit.upper(), Precision.DAY))
    if unit == "week":
        monday = start.micros - start.to_datetime().weekday() * DAY
        return Instant(monday, Precision.DAY), Instant(monday + 7 * DAY, Precision.DAY)
    return start, Instant(period_end(start), start.precision)


def matches(case: Case, prefer: str, bounds: Bounds | None, *, strictly: bool) -> bool:
    """The key ends "4 to 22 May" at the start of the 22nd. Unless `strictly`, so may the 22nd be included."""
    start, end = case.key[prefer]
    if bounds is None or bounds[0] != start:
        return False
    until = bounds[1]
    if case.kind != "period":
        return case.kind == "clock" or until == Instant(start.micros + DAY)
    if until is None or until == end or strictly:
        return until == end
    # Only a range can name a last month or year.
    lasts = (
        (Precision.DAY, Precision.MONTH, Precision.YEAR) if RANGE.search(case.phrase) else (Precision.DAY,)
    )
    periods = [period_around(until.micros - 1, last) for last in lasts]
    return any(period == end and period_end(period) == until.micros for period in periods)


def verdict(case: Case, read: Reader) -> str:
    readings = {prefer: read(case, prefer) for prefer in case.key}
    if not any(readings.values()):
        return "silent"
    if all(matches(case, prefer, bounds, strictly=True) for prefer, bounds in readings.items()):
        return "exact"
    # For some phrases with no year, the key takes the current year whatever the preference.
    enough = any if case.key["past"] == case.key["future"] else all
    right = enough(matches(case, prefer, bounds, strictly=False) for prefer, bounds in readings.items())
    return "right" if right else "wrong"


def duration_verdicts(folder: Path, half: str) -> Counter[str]:
    """The key counts in seconds, with months of 30 days and years of 365."""
    verdicts: Counter[str] = Counter()
    for entry, result in specifications(folder, "DurationParser"):
        if half_of(result["Text"]) == half:
            key = float(result["Value"]["PastResolution"]["duration"])
            found = find_durations(entry["Input"])
            years, months = divmod(found[0].months if found else 0, 12)
            seconds = ((365 * years + 30 * months) * DAY + found[0].micros) / SECOND if found else None
            verdicts["silent" if not found else "exact" if seconds == key else "wrong"] += 1
    return verdicts


def row(label: str, half: str, reader: str, verdicts: Counter[str]) -> str:
    total, right = verdicts.total(), verdicts["exact"] + verdicts["right"]
    answered = total - verdicts["silent"]
    low, high = wilson_interval(right, answered)
    return (
        f"| {label} | {half} | {reader} | {total} | {answered} ({answered / total:.1%}) "
        f"| {right} ({right / answered:.1%}; {low:.0%} to {high:.0%}) | {verdicts['exact'] / answered:.1%} |"
    )


def micros_each(cases: list[Case], read: Reader) -> float:
    began = time.process_time()
    for case in cases:
        read(case, "past")
    return (time.process_time() - began) / len(cases) * 1e6


def nanos_a_character(text: str) -> float:
    now, runs = Instant.parse("2024-05-15T12:00Z"), []
    for _ in range(5):
        began = time.process_time_ns()
        find_times(text, now=now)
        runs.append(time.process_time_ns() - began)
    return min(runs) / len(text)


def report(folder: Path, cases: list[Case], readers: dict[str, Reader]) -> None:
    print("| phrases | half | reader | count | answered | right, of those (95% interval) | to the letter |")
    print("|---|---|---|---|---|---|---|")
    for label, kinds in (("dates and periods", ("date", "period")), ("dates with a time", ("clock",))):
        for half in HALVES:
            chosen = [case for case in cases if case.kind in kinds and half_of(case.phrase) == half]
            for name, read in readers.items():
                print(row(label, half, name, Counter(verdict(case, read) for case in chosen)))
    for half in HALVES:
        print(row("durations", half, "hitherto", duration_verdicts(folder, half)))
    print()
    for name, read in readers.items():
        print(f"{name}: {micros_each(cases, read):,.0f} µs of CPU a sentence")
    timeless = "Could you look over the draft and tell me which parts of the argument are weak? "
    dense = " ".join(case.sentence for case in cases) + " "
    for label, text in (("with no time in it", timeless * 200), ("with a time in each sentence", dense)):
        short, long = (nanos_a_character(text * copies) for copies in (1, 10))
        print(f"hitherto, text {label}: {short:,.0f} ns a character; {long:,.0f} at ten times the length")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="the folder with DateParser.json and the others")
    parser.add_argument(
        "--misses", choices=HALVES, help="list what hitherto misses in this half, and no more"
    )
    options = parser.parse_args()
    everything = load(options.folder)
    cases = [case for case in everything if all(any(bounds) for bounds in case.key.values())]
    if options.misses:
        for case in cases:
            judged = half_of(case.phrase) == options.misses and verdict(case, read_with_hitherto)
            if judged in ("silent", "wrong"):
                print(
                    judged, repr(case.sentence), case.now, read_with_hitherto(case, "past"), case.key["past"]
                )
        return
    readers: dict[str, Reader] = {"hitherto": read_with_hitherto}
    if importlib.util.find_spec("dateparser"):
        readers[f"dateparser {importlib.metadata.version('dateparser')}"] = read_with_dateparser
    else:
        print("dateparser is not installed, so its rows are left out.\n")
    report(options.folder, cases, readers)
    print(f"Left out, as the key gives them no date: {len(everything) - len(cases)} phrases.")


if __name__ == "__main__":
    main()
