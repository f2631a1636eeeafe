"""A run's report as Markdown, and its place in the docs."""

import json
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.cronquestions.calls import KINDS
from benchmarks.cronquestions.data import TYPES, LaneError

Report = dict[str, Any]

PLOT = "store-benchmarks.png"
LABELS = {
    "control": "control: dictionaries",
    "floor": "bare SQLite",
    "wire": "hitherto, wire clock",
    "replay": "hitherto, replay clock",
    "memvara": "Memvara",
    "semantica": "Semantica",
    "one-clock": "ablation: one clock",
    "retractions": "ablation: ends as retractions",
}
_NONE = "–"


def stores_of(report: Report, having: str = "differ") -> dict[str, Report]:
    return {name: report["stores"][name] for name in LABELS if having in report["stores"].get(name, ())}


def markdown(report: Report) -> str:
    return f"# The CronQuestions lane on {report['data']['name']}\n\n{_in_full(report, '##')}\n"


def publish(out: Path, page: Path) -> None:
    """Replace the part of a page that is marked with the name of the run's data."""
    report = json.loads((out / "report.json").read_text(encoding="utf-8"))
    name, text = report["data"]["name"], page.read_text(encoding="utf-8")
    marked = re.search(rf"<!-- (report|answers): {re.escape(name)} -->\n(.*?)<!-- end -->", text, re.DOTALL)
    if marked is None:
        raise LaneError(f"{page} has no part from '<!-- report: {name} -->' to '<!-- end -->'. Add one.")
    if marked[1] == "report":
        body = _in_full(report, "###")
        shutil.copyfile(out / PLOT, page.with_name(PLOT))
    else:
        body = f"{_data(report)}\n\n{_answers(report)}"
    page.write_text(f"{text[: marked.start(2)]}{body}\n{text[marked.end(2) :]}", encoding="utf-8")


def _in_full(report: Report, level: str) -> str:
    sections = {
        "Targets": _targets(report),
        "Answers": _answers(report),
        "Misses": _misses(report),
        "Load": _loads(report),
        "Latency": _latency(report),
        "Ten times the facts": _tenfold(report),
    }
    parts = [_data(report), _setting(report), f"![Hits@1, latency and load time of each store]({PLOT})"]
    return "\n\n".join(parts + [f"{level} {title}\n\n{body}" for title, body in sections.items() if body])


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def number(value: float | None) -> str:
    """Counts in full, and measurements to about three figures."""
    if value is None:
        return _NONE
    return f"{value:,.{0 if isinstance(value, int) or value >= 100 else 1 if value >= 10 else 2}f}"


def duration(microseconds: float) -> str:
    unit, size = ("s", 1e6) if microseconds >= 1e6 else ("ms", 1e3) if microseconds >= 1e3 else ("µs", 1)
    return f"{number(microseconds / size)} {unit}"


def _data(report: Report) -> str:
    data = report["data"]
    seed = f", seed {data['seed']}" if "seed" in data else ""
    size = f"{data['facts']:,} facts and {data['questions']:,} questions"
    return f"Data: {data['name']}{seed}, with {size}. {data['note']}"


def _setting(report: Report) -> str:
    versions = dict(report["environment"])
    machine = versions.pop("machine")
    versions |= {LABELS[name]: store["version"] for name, store in stores_of(report, "version").items()}
    listed = ", ".join(f"{name} {version}" for name, version in versions.items())
    averages = list(report["load_average"].values())
    return (
        f"Run on {machine}, with {listed}. The one-minute load average was {averages[0]:.1f} at the start, "
        f"and at most {max(averages):.1f} between phases."
    )


def _targets(report: Report) -> str:
    rows = [
        (
            target["figure"],
            _NONE if target["measured"] is None else number(target["measured"]) + target["unit"],
            f"{target['sense']} {target['bound']}{target['unit']}",
            {True: "yes", False: "**no**", None: "not measured"}[target["holds"]],
        )
        for target in report["targets"]
    ]
    table = _table(("figure", "measured", "target", "holds"), rows)
    return (
        f"The targets are set for the full-size seeded graph. Costs are those of the wire clock.\n\n{table}"
    )


def _answers(report: Report) -> str:
    def cell(share: Report | None) -> str:
        return f"{share['percent']:.2f} ({share['low']:.2f}–{share['high']:.2f})" if share else _NONE

    kinds, counts = ("all", *TYPES), report["stores"]["control"]["hits_at_1"]
    rows = [("questions", *(number(counts.get(kind, {}).get("of", 0)) for kind in kinds), "")]
    for name, store in stores_of(report).items():
        rows.append(
            (LABELS[name], *(cell(store["hits_at_1"].get(kind)) for kind in kinds), number(store["differ"]))
        )
    table = _table(("Hits@1, % (95% interval)", *(kind.replace("_", " ") for kind in kinds), "differ"), rows)
    return "\n\n".join(
        [table, *(_sample(name, store) for name, store in stores_of(report, "sample").items())]
    )


def _sample(name: str, store: Report) -> str:
    sample, count = store["sample"], store["hits_at_1"]["all"]["of"]
    asked = f"all {count:,} questions"
    if sample["years"] is not None:
        years = ", ".join(map(str, sample["years"]))
        asked = f"{count:,} questions: all that need no `at`, and those on the commonest years ({years})"
    timed = sum(latency["calls"] for latency in store["latency"].values())
    return (
        f"{LABELS[name]} was asked {asked}. Of its {sample['distinct_calls']:,} distinct calls, "
        f"{sample['calls_reused']:,} were saved by an earlier run. {timed:,} calls were made again and "
        f"timed, and {sample['timed_calls_that_differ']:,} of them differed from the saved rows."
    )


def _misses(report: Report) -> str:
    missed = {
        LABELS[name]: {f"{relation} {direction}": count for relation, direction, count in store["misses"]}
        for name, store in stores_of(report).items()
        if store["misses"]
    }
    pairs = sorted({pair for counts in missed.values() for pair in counts})
    rows = [(label, *(number(counts.get(pair, 0)) for pair in pairs)) for label, counts in missed.items()]
    return _table(("misses by relation and direction", *pairs), rows) if rows else "No store missed."


def _costs(load: Report) -> list[str]:
    return [number(load.get(cost)) for cost in ("seconds", "cpu_seconds", "rows", "file_mb", "peak_mb")]


_COSTS = ("load, s", "CPU, s", "rows", "file, MB", "peak memory, MB")


def _loads(report: Report) -> str:
    rows = []
    for name, store in stores_of(report, "load").items():
        load = store["load"]
        refused = ", ".join(f"{count:,} `{code}`" for code, count in load.get("refused", {}).items())
        rows.append((LABELS[name], *_costs(load), number(load.get("duplicate")), refused or _NONE))
    return _table(("store", *_COSTS, "duplicates", "refused"), rows)


def _latency(report: Report) -> str:
    def cell(latency: Report | None) -> str:
        return f"{duration(latency['p50_us'])} / {duration(latency['p99_us'])}" if latency else _NONE

    rows = [
        (
            LABELS[name],
            *(cell(store["latency"].get(kind)) for kind in KINDS),
            " + ".join(number(latency["calls"]) for latency in store["latency"].values()),
            duration(store["largest_pair"]["p50_us"]) if "largest_pair" in store else _NONE,
            cell(store.get("question_latency")),
        )
        for name, store in stores_of(report, "latency").items()
    ]
    largest = f"largest pair, {report['data']['largest_pair']:,} rows"
    return _table(
        ("p50 / p99", *(f"`{kind}`" for kind in KINDS), "calls timed", largest, "whole question"), rows
    )


def _tenfold(report: Report) -> str:
    rows = [
        (
            LABELS[name],
            *_costs(large["load"]),
            number(large["load_before"]["seconds"]),
            *(duration(large[at]["p50_us"]) for at in ("at", "at_before")),
        )
        for name, large in report.get("tenfold", {}).items()
    ]
    heads = ("store", *_COSTS, "load at the first size, s", "median `at`", "the same at the first size")
    return _table(heads, rows) if rows else ""
