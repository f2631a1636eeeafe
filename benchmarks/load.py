"""A real `hitherto serve` under 64 connections from wrk: `python -m benchmarks.load`.

It compares `resolve`, behind a key, with the empty route of the same server. Then it adds writers and an
export that never stops, and checks that nothing fails, that no write is lost and that memory stays flat. It
reads the server's CPU time and memory from /proc, so it needs Linux.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import median

import httpx

import hitherto
from hitherto.access import Keys
from hitherto.api.core import store_of

CONNECTIONS, WRITERS, TERMS = 64, 4, 4
LEAST_RATIO, MOST_GROWTH = 0.5, 1.1

# Each request asks about another entity and year, and every reply is checked to hold a value.
SCRIPT = """
local requests, next = {}, 0
local threads = {}
setup = function(thread) table.insert(threads, thread) end
init = function(args)
  local headers = {["Authorization"] = "Bearer " .. os.getenv("LOAD_KEY")}
  expected = args[1] == "resolve" and '"values":["' or '"ok"'
  for n = 1, 20000 do
    local body = string.format(
      '{"entity":"firm %d","relation":"ceo","as_of":"%d-06-01"}', math.random(0, args[2] - 1), 2000 + n % 20)
    requests[n] = args[1] == "resolve" and wrk.format("POST", "/v1/resolve", headers, body)
      or wrk.format("GET", "/health", headers)
  end
end
request = function() next = next % #requests + 1 return requests[next] end
response = function(status, _, body)
  if status ~= 200 or not body:find(expected, 1, true) then bad = (bad or 0) + 1 end
end
done = function(summary, latency)
  local e = summary.errors
  print(string.format('{"requests":%d,"seconds":%f,"errors":%d,"p99_ms":%f}', summary.requests,
    summary.duration / 1e6, (threads[1]:get("bad") or 0) + e.connect + e.read + e.write + e.timeout,
    latency:percentile(99) / 1000))
end
"""


@dataclass
class Run:
    requests: int
    seconds: float
    errors: int
    p99_ms: float
    cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.requests / self.seconds

    @property
    def cpu_rate(self) -> float:
        return self.requests / self.cpu_seconds


@dataclass
class Target:
    url: str
    key: str
    pid: int
    firms: int
    script: Path

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def memory_mb(self) -> float:
        """Without the pages of the store's file, which are mapped and which the system can take back."""
        return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]) / 1024

    def wrk(self, route: str, seconds: int) -> Run:
        command = [
            "wrk",
            "-t1",
            f"-c{CONNECTIONS}",
            f"-d{seconds}s",
            "--timeout",
            "30s",
            "-s",
            str(self.script),
        ]
        before = self.cpu_seconds()
        printed = subprocess.run(
            [*command, self.url, "--", route, str(self.firms)],
            env=os.environ | {"LOAD_KEY": self.key}, capture_output=True, text=True, check=True,
        ).stdout  # fmt: skip
        return Run(**json.loads(printed.splitlines()[-1]), cpu_seconds=self.cpu_seconds() - before)


def fill(location: str, firms: int) -> str:
    with hitherto.open(location) as db:
        db.declare("ceo", cardinality="one")
        db.add(
            {"entity": f"firm {n}", "relation": "ceo", "value": f"person {n}.{term}", "names": True}
            | {"at": 2000 + 5 * term}
            for n in range(firms)
            for term in range(TERMS)
        )
        return Keys(store_of(db)).create("load", "write", ["default"])[1]


@contextmanager
def serving(location: str) -> Iterator[tuple[str, int]]:
    options = ["--db", location, "--port", "0", "--rate", "0", "--quiet", "--embedder", "none"]
    with subprocess.Popen(
        [sys.executable, "-m", "hitherto", "serve", *options], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            threading.Thread(target=shutil.copyfileobj, args=(server.stderr, sys.stderr), daemon=True).start()
            yield url, server.pid
        finally:
            server.send_signal(signal.SIGTERM)
            server.wait()


def compare(target: Target, seconds: int, rounds: int) -> bool:
    target.wrk("resolve", 1)
    pairs = [(target.wrk("empty", seconds), target.wrk("resolve", seconds)) for _ in range(rounds)]
    for name, runs in zip(("empty route", "resolve"), zip(*pairs, strict=True), strict=True):
        print(
            f"{name:12} {median(run.rate for run in runs):8,.0f} a second, "
            f"{median(run.cpu_rate for run in runs):8,.0f} a second of the server's CPU, "
            f"p99 {median(run.p99_ms for run in runs):.0f} ms, {sum(run.errors for run in runs)} errors"
        )
    ratio = median(full.rate / empty.rate for empty, full in pairs)
    by_cpu = median(full.cpu_rate / empty.cpu_rate for empty, full in pairs)
    print(f"resolve / empty: {ratio:.2f}, and {by_cpu:.2f} by CPU time (at least {LEAST_RATIO} is wanted)")
    return min(ratio, by_cpu) >= LEAST_RATIO and not any(run.errors for pair in pairs for run in pair)


def mix(target: Target, seconds: int) -> tuple[bool, set[str]]:
    """Whether all went well, and the ids of the writes that were acknowledged."""
    done, numbers = threading.Event(), count()
    acknowledged: set[str] = set()
    failures: list[Exception] = []
    exported, memory = [0], []

    def write(http: httpx.Client) -> None:
        rows = [{"entity": f"visit {next(numbers)}", "relation": "of", "value": "firm 0"} for _ in range(5)]
        acknowledged.update(http.post("/v1/add_rows", json={"rows": rows}).raise_for_status().json()["ids"])

    def export(http: httpx.Client) -> None:
        with http.stream("GET", "/v1/export") as reply:
            for block in reply.raise_for_status().iter_bytes():
                exported[0] += block.count(b"\n")
                if done.is_set():
                    return

    def watch(_: httpx.Client) -> None:
        memory.append(target.memory_mb())
        time.sleep(0.25)

    def repeat(task: Callable[[httpx.Client], None]) -> None:
        headers = {"authorization": f"Bearer {target.key}"}
        with httpx.Client(base_url=target.url, headers=headers, timeout=120, trust_env=False) as http:
            while not done.is_set():
                try:
                    task(http)
                except httpx.HTTPError as failure:
                    failures.append(failure)

    threads = [threading.Thread(target=repeat, args=(task,)) for task in [export, watch, *[write] * WRITERS]]
    for thread in threads:
        thread.start()
    try:
        reads = target.wrk("resolve", seconds)
    finally:
        done.set()
        for thread in threads:
            thread.join()
    # The first third is left for the caches to fill.
    third = len(memory) // 3
    settled, last = max(memory[third : 2 * third]), max(memory[2 * third :])
    print(
        f"with {WRITERS} writers and an export, for {seconds} s: {reads.requests:,} reads (p99 "
        f"{reads.p99_ms:.0f} ms), {len(acknowledged):,} rows written, {exported[0]:,} exported, "
        f"{reads.errors + len(failures)} errors\n"
        f"memory: {memory[0]:.0f} MB at the start, "
        f"at most {settled:.0f} in the second third, and {last:.0f} in the last"
    )
    worked = bool(acknowledged and exported[0]) and not (reads.errors or failures)
    return worked and last <= MOST_GROWTH * settled, acknowledged


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=400_000)
    parser.add_argument(
        "--seconds", type=int, default=10, help="of each run; the mixed one is 6 times as long"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--db", help="an empty store to use, such as one on PostgreSQL")
    given = parser.parse_args()
    if not shutil.which("wrk"):
        parser.error("this needs wrk, as in: apt install wrk")
    with tempfile.TemporaryDirectory() as folder:
        location, script = given.db or f"{folder}/load.db", Path(folder, "load.lua")
        script.write_text(SCRIPT)
        key = fill(location, firms := given.facts // TERMS)
        with serving(location) as (url, pid):
            target = Target(url, key, pid, firms, script)
            quick = compare(target, given.seconds, given.rounds)
            steady, acknowledged = mix(target, 6 * given.seconds)
        with hitherto.open(location) as db:
            lost = acknowledged - {row.id for row in db.log(None, "of")}
    print(f"acknowledged writes that are not in the store: {len(lost)}")
    return int(not (quick and steady and not lost))


if __name__ == "__main__":
    sys.exit(main())
