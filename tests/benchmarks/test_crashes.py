import os
import time

import pytest

from benchmarks import crashes
from hitherto.backends.sqlite import migrations

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="the writer is forked"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning"),
]


def test_no_kill_loses_an_acknowledged_write_or_leaves_half_of_one():
    trial = crashes.run(kills=16, seed=1)
    assert trial.failures == []
    assert all(trial.outcomes[kind]["kills"] for kind in crashes.KINDS)


def stalls_in_the_child(act):
    """Makes the moment after `act` so long that a kill falls in it."""
    parent = os.getpid()
    return lambda *args: (act(*args), time.sleep(0.15 * (os.getpid() != parent)))


def test_the_run_notices_a_file_that_is_stored_in_two_writes(monkeypatch):
    store = crashes.store_unit
    first_half = stalls_in_the_child(lambda db, name, held: store(db, name, held[:2]))
    monkeypatch.setattr(crashes, "store_unit", lambda *args: (first_half(*args), store(*args)))
    assert "import: a write was lost, or is half there" in crashes.run(kills=6, kinds=("import",)).failures


def test_the_run_notices_a_migration_that_commits_early(monkeypatch):
    rehearse = crashes.rehearse_migration
    commit = stalls_in_the_child(lambda connection: connection.execute("COMMIT; BEGIN IMMEDIATE"))
    monkeypatch.setattr(crashes, "rehearse_migration", lambda each: (rehearse(each), commit(each)))
    assert "migrate: a migration is half done" in crashes.run(kills=6, kinds=("migrate",)).failures
    assert rehearse not in migrations.STEPS.values()
