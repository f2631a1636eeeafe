"""Kills a writer at random moments, and checks what the store holds afterwards.

A child, forked from this warm process, takes a few steps and acknowledges each through a pipe. After its
SIGKILL the store must hold exactly the acknowledged steps, or those and the whole of the next one.
"""

import argparse
import csv
import io
import os
import random
import signal
import sys
import tempfile
import time
import traceback
import zlib
from collections import Counter, defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import apsw

import hitherto
from hitherto.backends.sqlite import database, migrations, schema, writer

KINDS = ("import", "remember", "erase", "migrate", "rekey")
_WEIGHTS = (12, 12, 10, 5, 2)
_KILLS_PER_STORE = 8
_STEPS = 4
_FORMAT = schema.FORMAT_VERSION


@dataclass(frozen=True)
class State:
    """What a store should be. `units` has the values of each file and the texts of each session, by name."""

    units: dict = field(default_factory=dict)
    version: int = _FORMAT
    key: str | None = None


def embed(texts):
    """Not a model, which could not be forked. It gives the store vectors to write."""
    return [[zlib.crc32(text.encode(), n) % 97 + 1.0 for n in range(8)] for text in texts]


def rehearse_migration(connection):
    """There is no second format yet, so this stands for a step: it rewrites the log, and counts itself."""
    connection.execute("""
        CREATE TABLE old_entry AS SELECT * FROM entry; DELETE FROM entry;
        INSERT INTO entry SELECT * FROM old_entry; DROP TABLE old_entry;
        CREATE TABLE IF NOT EXISTS rehearsal (step); INSERT INTO rehearsal VALUES (1)""")


def opened(path, state, clock=None):
    steps = dict.fromkeys(range(_FORMAT, state.version), rehearse_migration)
    schema.FORMAT_VERSION = state.version
    with patch.dict(migrations.STEPS, steps):
        return hitherto.open(path, key=state.key, embedder=embed, clock=clock)


def after_step(kind, state, rng):
    name = f"{kind[0]}{rng.getrandbits(48):012x}"
    if kind == "import":
        values = frozenset(f"{name} item {n}" for n in range(rng.randrange(100, 700)))
        return replace(state, units=state.units | {name: values})
    if kind == "remember":
        texts = ("I live in Leeds.", "I work at Larch.", "I like chess.", f"Is {name} a good code?")
        return replace(state, units=state.units | {name: frozenset(texts)})
    if kind == "erase":
        gone = rng.choice(sorted(state.units))
        return replace(state, units={unit: held for unit, held in state.units.items() if unit != gone})
    if kind == "migrate":
        return replace(state, version=state.version + 1)
    return replace(state, key=None if state.key and rng.random() < 0.7 else name)


def take_step(path, before, after, acknowledge):
    with opened(path, replace(before, version=after.version)) as db:
        for name in after.units.keys() - before.units.keys():
            store_unit(db, name, sorted(after.units[name]))
        for name in before.units.keys() - after.units.keys():
            erase_unit(db, name)
        if after.key != before.key:
            db.rekey(after.key)
        acknowledge()


def store_unit(db, name, held):
    if name.startswith("r"):
        db.remember([{"role": "user", "content": text} for text in held], session=name, at="2025-03-01")
        return
    file = io.StringIO()
    rows = ((name, f"has {n % 20}", value, 1000 + n) for n, value in enumerate(held))
    csv.writer(file).writerows([("entity", "relation", "value", "at"), *rows])
    db.import_file(io.BytesIO(file.getvalue().encode()))


def erase_unit(db, name):
    db.erase(**{"session" if name.startswith("r") else "entity": name})


def stored_state(path, keys):
    """What the file holds, read under whichever of `keys` opens it, and what is wrong with it."""
    for key in keys:
        with closing(apsw.Connection(str(path))) as connection, suppress(apsw.NotADBError):
            if key:
                connection.pragma("key", key)
            state = State({}, connection.pragma("user_version") or _FORMAT, key)
            counted = connection.table_exists("main", "rehearsal")
            steps = connection.execute("SELECT count(*) FROM rehearsal").get if counted else 0
            break
    else:
        return None, ["no key opens it"]
    wrong = [] if steps == state.version - _FORMAT else ["a migration is half done"]
    # Late enough for the dead writer's leases to have run out.
    with opened(path, state, lambda: datetime.now(UTC) + timedelta(days=1)) as db:
        wrong += [damage.message for damage in db.verify().damage]
        units = defaultdict(set)
        for row in db.log():
            if row.source == "import":
                units[row.entity].add(row.value)
        turns = list(db.turns())
        for turn in turns:
            units[turn.session].add(turn.text)
        db.process()
        decided = {statement.turn for statement in db.decisions()}
        wrong += [f"turn {t.id} lost its facts" for t in turns if t.text[-1] == "." and t.id not in decided]
    return replace(state, units=dict(units)), wrong


class Run:
    def __init__(self, folder, seed):
        self.rng, self.folder = random.Random(seed), folder
        self.seconds = dict.fromkeys(KINDS, 0.02)
        self.outcomes = {kind: Counter() for kind in KINDS}
        self.failures = []
        self.new_store()

    def new_store(self):
        self.path = Path(tempfile.mkdtemp(dir=self.folder), "store.db")
        self.state = State(key="first" if self.rng.random() < 0.06 else None)

    def step(self, kind):
        after = after_step(kind, self.state, self.rng)
        take_step(self.path, self.state, after, lambda: None)
        self.state = after

    def kill_during(self, kind):
        """False if the child was done before the signal came."""
        while len(self.state.units) < {"erase": _STEPS, "migrate": 1, "rekey": 1}.get(kind, 0):
            self.step(self.rng.choice(("import", "remember")))
        states = [self.state]
        for _ in range(_STEPS):
            states.append(after_step(kind, states[-1], self.rng))
        acknowledged, status = self._run_child(kind, states)
        allowed = states[acknowledged : acknowledged + 2]
        erased = states[0].units.keys() - allowed[0].units.keys()
        wrong = [f"the bytes of {name} are still there" for name in erased if self._has_bytes(name)]
        # The new key first: trying a wrong one must do no harm.
        found, damage = stored_state(self.path, dict.fromkeys(each.key for each in reversed(allowed)))
        wrong += damage
        if found not in allowed:
            wrong.append("a write was lost, or is half there")
        elif kind == "erase":
            # One that was cut short is finished by asking again.
            for name in allowed[0].units.keys() - found.units.keys():
                with opened(self.path, found) as db:
                    erase_unit(db, name)
                wrong += [f"the bytes of {name} outlived a second erasure"] * self._has_bytes(name)
        if status not in (0, -signal.SIGKILL):
            wrong.append(f"the writer failed by itself ({status})")
        self.failures += [f"{kind}: {each}" for each in wrong]
        if killed := status != 0:
            self.outcomes[kind].update(
                kills=1, acknowledged=acknowledged, undone=found == allowed[0], failed=bool(wrong)
            )
        self.state = found
        # A key costs each connection more than all the rest, so most kills are on plain stores.
        if wrong or found.key != states[0].key:
            self.new_store()
        return killed

    def _has_bytes(self, name):
        return any(name.encode() in file.read_bytes() for file in self.path.parent.iterdir())

    def _run_child(self, kind, states):
        hear, tell = os.pipe()
        if not (child := os.fork()):
            try:
                for before, after in pairwise(states):
                    take_step(self.path, before, after, lambda: os.write(tell, b"."))
                os._exit(0)
            finally:
                traceback.print_exc()
                os._exit(1)
        os.close(tell)
        with os.fdopen(hear, "rb", buffering=0) as pipe:
            heard, start = b"", time.perf_counter()
            # Most runs time the first step, so that the kill falls anywhere in a later one on any machine.
            if self.rng.random() < 0.75:
                heard = pipe.read(1)
                self.seconds[kind] = time.perf_counter() - start
            time.sleep(self.rng.uniform(0, self.seconds[kind]))
            os.kill(child, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            return len(heard + pipe.readall()), status


def run(kills, seed=0, kinds=KINDS):
    with (
        tempfile.TemporaryDirectory(prefix="hitherto-crashes-") as folder,
        patch.object(schema, "FORMAT_VERSION", _FORMAT),
        # So that small writes behave as large ones do: they drop indexes, and spill pages before the commit.
        patch.object(writer, "REBUILD_FROM_ROWS", 400),
        patch.object(database, "_WRITER_CACHE_KIB", 64),
    ):
        trial = Run(folder, seed)
        for kind in ("import", "remember", *kinds):
            trial.step(kind)
        weights = [weight for kind, weight in zip(KINDS, _WEIGHTS, strict=True) if kind in kinds]
        chosen = [*kinds, *trial.rng.choices(kinds, weights, k=kills)][:kills]
        for number, kind in enumerate(chosen):
            if number % _KILLS_PER_STORE == 0:
                trial.new_store()
            while not trial.kill_during(kind):
                pass
    return trial


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0, help="Fixes the steps. The moments still vary.")
    parser.add_argument("--only", choices=KINDS)
    arguments = parser.parse_args()
    trial = run(arguments.kills, arguments.seed, (arguments.only,) if arguments.only else KINDS)
    print("| killed during | kills | steps acknowledged | next step undone | next step whole | failures |")
    print("|---|---|---|---|---|---|")
    for kind, n in trial.outcomes.items():
        whole = n["kills"] - n["undone"]
        print(f"| {kind} | {n['kills']} | {n['acknowledged']} | {n['undone']} | {whole} | {n['failed']} |")
    sys.exit("\n".join(trial.failures) or 0)


if __name__ == "__main__":
    main()
