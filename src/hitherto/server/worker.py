"""Works off the queue of turns while the server runs. Leases let other servers and workers share it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hitherto.access import Gate
from hitherto.model.calendar import DAY
from hitherto.server.busy import Busy
from hitherto.server.observing import Metrics, log_failure
from hitherto.store.handle import COMMON_SCOPE, RESERVED, Store
from hitherto.store.policy import policy_of

# How often it looks for turns that it was not told of: those of other processes, and those that failed.
SWEEP_SECONDS = 60
# Turns between two looks at whether the server is stopping, or another tenant is waiting.
_STEP_TURNS = 64
_STOP_SECONDS = 10


@contextmanager
def _logging_failure() -> Iterator[None]:
    """One tenant's fault must not end the work for all."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        log_failure(error, task="queue")


class Worker:
    def __init__(self, gate: Gate, store: Store, metrics: Metrics, busy: Busy) -> None:
        self._busy = busy
        self._gate, self._store, self._backend, self._metrics = gate, store, store.backend, metrics
        self._due: dict[tuple[str, str], None] = {}
        # The day and the policy under which each tenant's old turns were last erased.
        self._expired: dict[str, object] = {}
        self._changed = threading.Condition()
        self._stopping = False
        # A model may take minutes to reply. The turn stays queued, so the process need not wait for it.
        self._thread = threading.Thread(target=self._run, name="hitherto-queue", daemon=True)

    def start(self) -> None:
        self._gate.on_turns = self._notice
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join(_STOP_SECONDS)

    def _notice(self, tenant: str, scope: str) -> None:
        with self._changed:
            self._due[tenant, scope] = None
            self._changed.notify()

    def _run(self) -> None:
        next_sweep = 0.0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._due or self._stopping, next_sweep - time.monotonic())
                if self._stopping:
                    return
                place = next(iter(self._due), None)
                if place:
                    del self._due[place]
            with _logging_failure(), self._busy.working():
                if place:
                    self._step(*place)
                if time.monotonic() >= next_sweep:
                    next_sweep = time.monotonic() + SWEEP_SECONDS
                    self._sweep()

    def _sweep(self) -> None:
        for tenant in self._backend.tenants():
            if not tenant.startswith(RESERVED):
                with _logging_failure():
                    self._look_through(tenant)
        # An erasure that a read or a crash kept from removing its bytes.
        self._backend.scrub()

    def _look_through(self, tenant: str) -> None:
        for scope in self._backend.scopes(tenant):
            if self._backend.decisions(tenant, scope).jobs(0, 1):
                self._notice(tenant, scope)
        self._expire(tenant)

    def _expire(self, tenant: str) -> None:
        """Turns grow old in a tenant that no one writes to, too."""
        due = self._store.clock() // DAY, policy_of(self._store.through(self._backend, tenant))
        if due[1].retention and self._expired.get(tenant) != due:
            self._gate.for_the_queue(tenant).process(_STEP_TURNS)
            self._expired[tenant] = due

    def _step(self, tenant: str, scope: str) -> None:
        turns = self._backend.turns(tenant, scope)
        before = turns.state()
        if before.last_embedded >= before.last_turn and not self._backend.decisions(tenant, scope).jobs(0, 1):
            return
        db = self._gate.for_the_queue(tenant)
        done = (db if scope == COMMON_SCOPE else db.scope(scope)).process(_STEP_TURNS)
        self._metrics.turns.labels("done").inc(done.processed)
        self._metrics.turns.labels("failed").inc(len(done.failures))
        if not done.failures and (done.processed or turns.state().last_embedded > before.last_embedded):
            self._notice(tenant, scope)
