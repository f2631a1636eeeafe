import os

import pytest

from tests.postgres import FOR_TESTS

if not hasattr(os, "fork"):
    pytest.skip("the writers are forked", allow_module_level=True)

from benchmarks import failover

pytestmark = [
    pytest.mark.usefixtures("postgres"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning"),
]


def test_no_kill_or_promotion_loses_an_acknowledged_write_or_changes_a_read():
    outcome = failover.run(writes=60, restarts=1, seed=1, settings=FOR_TESTS)
    assert outcome.failures == []
    assert all(outcome.counts[phase, kind] for phase in range(3) for kind in ("writes", "reads"))


def test_the_run_notices_what_a_replica_that_was_behind_has_lost():
    outcome = failover.run(writes=60, restarts=0, synchronous=False, settings=FOR_TESTS)
    assert "replica promoted: an acknowledged write was lost" in outcome.failures
    assert any("gave another answer" in failure for failure in outcome.failures)
