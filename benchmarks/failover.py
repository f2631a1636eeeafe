"""python -m benchmarks.failover: whether the past stays as it was while PostgreSQL is killed and replaced.

Eight writer processes with skewed clocks, and two that read, share a primary and a synchronous replica. They
run undisturbed, then while the primary is killed and restarted, then while it is killed and the replica is
promoted. At the end each read is repeated with what it echoed, and each acknowledged write is looked for.
"""

import multiprocessing
import random
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import count, pairwise
from typing import NamedTuple

import click

import hitherto
from tests.postgres import Server, Unavailable

PHASES = ("undisturbed", "killed and restarted", "replica promoted")
WRITERS, READERS = 8, 2
_TENANTS = ("north", "south")
_ROWS_OF_A_WRITE, _DESKS = 5, 40
_MOST_SKEW_SECONDS = 3600
_STALL_SECONDS = 120
# The errors after which the docs say to send a write again.
_SEND_AGAIN = ("connection_lost", "commit_unknown")
_SETTINGS = {"wal_retrieve_retry_interval": "100ms", "wal_keep_size": "256MB"}

_fork = multiprocessing.get_context("fork")
# The phase, which is past the last when all are to stop, and the count of acknowledged writes.
_phase, _acknowledged = _fork.Value("i"), _fork.Value("i")


class Write(NamedTuple):
    phase: int
    tenant: str
    name: str
    # None if it was stored by an attempt whose reply was lost.
    known: str | None


class Outcome:
    def __init__(self):
        self.counts = Counter()
        self.writes, self.failures = [], []

    def fail(self, phase, what):
        self.counts[phase, "failures"] += 1
        self.failures.append(f"{PHASES[phase]}: {what}")

    def include(self, other):
        self.counts += other.counts
        self.writes += other.writes
        self.failures += other.failures


def _open(stack, url, rng):
    skew = timedelta(seconds=rng.uniform(-_MOST_SKEW_SECONDS, _MOST_SKEW_SECONDS))
    return {
        tenant: stack.enter_context(
            hitherto.open(url, tenant, lambda: datetime.now(UTC) + skew, embedder=False)
        )
        for tenant in _TENANTS
    }


def _rows(name, rng):
    """Edges that show whether the write is whole, and an undated value that all writers contend for."""
    desks = [f"desk {number}" for number in rng.sample(range(_DESKS), _ROWS_OF_A_WRITE)]
    edges = [{"entity": name, "relation": "uses", "value": desk, "names": True, "at": 2000} for desk in desks]
    return [*edges, {"entity": desks[0], "relation": "holder", "value": name}]


def _write(url, seed):
    rng, outcome = random.Random(seed), Outcome()
    with ExitStack() as stack:
        stores = _open(stack, url, rng)
        for number in count():
            if (phase := _phase.value) == len(PHASES):
                break
            tenant, name = rng.choice(_TENANTS), f"write {seed}.{number}"
            rows, receipt = _rows(name, rng), None
            while receipt is None:
                try:
                    receipt = stores[tenant].add(rows)
                except hitherto.Error as error:
                    if error.code not in _SEND_AGAIN:
                        raise
                    outcome.counts[min(_phase.value, len(PHASES) - 1), "sent again"] += 1
            outcome.writes.append(
                Write(phase, tenant, name, None if receipt.duplicate else str(receipt.known))
            )
            outcome.counts[phase, "writes"] += 1
            with _acknowledged.get_lock():
                _acknowledged.value += 1
            if len(stores[tenant].resolve(name, "uses").values) != _ROWS_OF_A_WRITE:
                outcome.fail(phase, "a writer did not see its own write")
    return outcome


def _first_read(db, rng):
    """Its answer, and a function that repeats it."""
    desk = f"desk {rng.randrange(_DESKS)}"
    method, arguments, options = rng.choice([
        (db.resolve, (desk, "holder"), {}),
        (db.resolve, (desk, "uses"), {"direction": "in"}),
        (db.history, (desk, "holder"), {}),
        (db.log, (desk,), {}),
    ])  # fmt: skip
    answer = method(*arguments, **options)
    echoed = {name: getattr(answer, name) for name in ("as_of", "as_known") if hasattr(answer, name)}
    return _digest(answer), lambda: _digest(method(*arguments, **options, **echoed))


def _digest(answer):
    return hash(repr(answer.to_json()))


def _read(url, seed):
    rng, outcome, reads = random.Random(seed), Outcome(), []

    def repeat(phase, answer, again):
        if again() != answer:
            outcome.fail(phase, "a read that was repeated gave another answer")

    with ExitStack() as stack:
        stores = _open(stack, url, rng)
        while (phase := _phase.value) < len(PHASES):
            reads.append((phase, *_first_read(stores[rng.choice(_TENANTS)], rng)))
            outcome.counts[phase, "reads"] += 1
            # A recent one is the likeliest to find a replica that has not got so far.
            repeat(*rng.choice(reads[-3:]))
        for read in reads:
            repeat(*read)
    return outcome


def _check_log(url, outcome):
    for tenant in _TENANTS:
        with hitherto.open(url, tenant, embedder=False) as db:
            rows = list(db.log(relation="uses"))
            damage = db.verify().damage if tenant == _TENANTS[0] else []
        stamps = defaultdict(list)
        for row in rows:
            stamps[row.entity].append(str(row.known))
        for write in (each for each in outcome.writes if each.tenant == tenant):
            found = stamps.pop(write.name, [])
            if not found:
                outcome.fail(write.phase, "an acknowledged write was lost")
            elif found != [write.known or found[0]] * _ROWS_OF_A_WRITE:
                outcome.fail(write.phase, "a write is not there once and whole, under its stamp")
        if any(a.known >= b.known for a, b in pairwise(rows) if a.entity != b.entity):
            outcome.failures.append("stamps do not follow the order of writing")
        outcome.failures += [f"{name} was never sent" for name in stamps] + [each.message for each in damage]


def _wait_for(holds, workers=()):
    deadline = time.monotonic() + _STALL_SECONDS
    while not holds():
        for worker in workers:
            if worker.done():
                worker.result()
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing has moved for {_STALL_SECONDS} seconds.")
        time.sleep(0.005)


def _disturb(primary, replica, workers, rng, *, writes, restarts, synchronous):
    def let_write(more):
        wanted = _acknowledged.value + more
        _wait_for(lambda: _acknowledged.value >= wanted, workers)
        time.sleep(rng.uniform(0, 0.02))

    let_write(writes)
    _phase.value = 1
    for _ in range(restarts):
        primary.kill()
        primary.start()
        # More than can have been on their way, so that one has passed through the replica since the start.
        let_write(max(writes // restarts, WRITERS + 1))
    _phase.value = 2
    if not synchronous:
        replica.stop()
    let_write(writes // 2)
    primary.kill()
    if not synchronous:
        replica.start()
    replica.sql("SELECT pg_promote()")
    let_write(writes // 2)


def run(writes, restarts, seed=0, *, synchronous=True, settings=_SETTINGS):
    """`writes` is for each phase. Without `synchronous`, the replica falls behind before it is promoted."""
    _phase.value, outcome = 0, Outcome()
    settings = _SETTINGS | settings
    with Server(settings) as primary, Server(settings, standby_of=primary) as replica:
        if synchronous:
            primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
            primary.sql("SELECT pg_reload_conf()")
            _wait_for(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == [("sync",)])
        url = primary.url(host=f"{primary.folder},{replica.folder}")
        hitherto.open(url).close()
        with ProcessPoolExecutor(WRITERS + READERS, _fork) as processes:
            workers = [processes.submit(_write, url, f"{seed}.{n}") for n in range(WRITERS)]
            workers += (
                processes.submit(_read, f"{url}&replicas={replica.folder}", f"{seed}.r{n}")
                for n in range(READERS)
            )
            try:
                rng = random.Random(seed)
                _disturb(
                    primary, replica, workers, rng, writes=writes, restarts=restarts, synchronous=synchronous
                )
            except BaseException:
                # A commit that waits for the replica would wait for ever.
                primary.stop()
                raise
            finally:
                _phase.value = len(PHASES)
            for worker in workers:
                outcome.include(worker.result())
        _check_log(url, outcome)
    return outcome


@click.command()
@click.option("--writes", default=1000, type=click.IntRange(20), help="The writes of each phase.")
@click.option("--restarts", default=10, type=click.IntRange(0))
@click.option("--seed", default=0, help="Fixes the rows and the skews. The moments still vary.")
@click.option("--asynchronous", is_flag=True, help="A control, which must fail: the replica is left behind.")
def main(writes, restarts, seed, asynchronous):
    """Kill PostgreSQL under eight writers, restart it, promote its replica, and check all that they saw."""
    try:
        outcome = run(writes, restarts, seed, synchronous=not asynchronous)
    except Unavailable as reason:
        raise click.ClickException(str(reason)) from None
    click.echo("| | writes acknowledged | sent again | reads repeated | failures |\n|---|---|---|---|---|")
    for phase, name in enumerate(PHASES):
        counts = (outcome.counts[phase, each] for each in ("writes", "sent again", "reads", "failures"))
        click.echo(f"| {name} | {' | '.join(f'{each:,}' for each in counts)} |")
    sys.exit("\n".join(f"{what} ({times:,})" for what, times in Counter(outcome.failures).items()) or 0)


if __name__ == "__main__":
    main()
