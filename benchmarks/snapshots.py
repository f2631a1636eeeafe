"""Monthly snapshots of a register, against a first import of the same file: `python -m benchmarks.snapshots`.

Each load is a process of its own, so that its CPU time and peak memory are its own.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

MAPPING = ["--fact", "{company_no} {role} @{officer_id}", "--at", "appointed", "--through", "resigned"]
MOST_TIMES_AN_IMPORT = 2
ROWS_PER_COMPANY = 3


class Load(NamedTuple):
    receipt: dict[str, Any]
    seconds: float
    megabytes: float


def lines(rows: int, month: int, share: float) -> Iterator[str]:
    """The register in one month. Each row's life follows from its number, so nothing is kept in memory.

    In each month a `share` of the rows change: in equal parts they resign, vanish, get a new start or arrive.
    """
    yield "company_no,role,officer_id,appointed,resigned\n"
    chance = random.Random(0)
    arrivals = round(rows * share / 4)
    for number in range(rows + arrivals * month):
        year, day, role = chance.randrange(1990, 2023), chance.randrange(1, 28), chance.random()
        changes_in, change = 1 + int(chance.random() / (share * 3 / 4)), chance.randrange(3)
        has_changed = number < rows and changes_in <= month
        if has_changed and change == 0:
            continue
        start = f"{year}-{number % 12 + 1:02}-{day + (has_changed and change == 1):02}"
        end = f"2023-12-{day:02}" if has_changed and change == 2 else ""
        company = number // ROWS_PER_COMPANY
        yield f"{company:08},{'director' if role < 0.8 else 'secretary'},P{number},{start},{end}\n"


def load(file: Path, store: Path, *options: str) -> Load:
    command = [sys.executable, "-m", "hitherto", "import", str(file), "--db", str(store), "--json"]
    with subprocess.Popen([*command, *MAPPING, *options], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"The import failed: {printed.decode()}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Load(json.loads(printed), usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--months", type=int, default=12)
    parser.add_argument("--share", type=float, default=0.01, help="the share of rows that change in a month")
    given = parser.parse_args()
    ratios = []
    with TemporaryDirectory() as folder:
        file, store, plain = (Path(folder, name) for name in ("month.csv", "synced.db", "plain.db"))
        print(f"{'load':10}{'changes':>9}{'CPU s':>8}{'ratio':>7}{'peak MB':>9}{'store MB':>10}")
        for month in range(given.months):
            with file.open("w") as text:
                text.writelines(lines(given.rows, month, given.share))
            if month == 0:
                baseline = load(file, plain)
                show("import", baseline.receipt["recorded"], baseline, baseline, plain)
            date = f"{2024 + month // 12}-{month % 12 + 1:02}-01"
            synced = load(file, store, "--snapshot", "register", "--effective", date)
            changes = sum(synced.receipt[kind] for kind in ("added", "corrected", "ended", "withdrawn"))
            show(f"month {month + 1}", changes, synced, baseline, store)
            ratios.append(synced.seconds / baseline.seconds)
    print(f"A sync takes {median(ratios):.2f} times an import (median), and {max(ratios):.2f} at worst.")
    if max(ratios) > MOST_TIMES_AN_IMPORT:
        raise SystemExit(f"That is more than the target of {MOST_TIMES_AN_IMPORT}.")


def show(name: str, changes: int, done: Load, baseline: Load, store: Path) -> None:
    size, ratio = store.stat().st_size / 1e6, done.seconds / baseline.seconds
    print(
        f"{name:10}{changes:9,}{done.seconds:8.1f}{ratio:7.2f}{done.megabytes:9.0f}{size:10.1f}", flush=True
    )


if __name__ == "__main__":
    main()
