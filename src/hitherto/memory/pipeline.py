"""From queued turns to filed facts.

A model is never called while the write lock is held. A turn's job is deleted in the write that files its
facts, so they are filed once however many workers take it. A lease only spares them the same work.
"""

import json
import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from hitherto.backends.decisions import Job
from hitherto.backends.turns import StoredTurn
from hitherto.errors import Error, StoreError
from hitherto.memory.claims import Extraction, Utterance
from hitherto.memory.deriving import Deriving
from hitherto.memory.extractors import checker
from hitherto.memory.failed_calls import FailedCalls
from hitherto.memory.forgetting.requests import file_requests
from hitherto.memory.implying import statements_of
from hitherto.memory.ledger import Ledger
from hitherto.memory.outcomes import LISTED, Problem, Processed
from hitherto.memory.remember import LEASE
from hitherto.memory.settings import Settings
from hitherto.memory.topics import link_key
from hitherto.model.turn import Turn
from hitherto.providers.failure import blamed_on
from hitherto.retrieval.context import CLOSING, OPENING
from hitherto.store.handle import Store

# A turn that has failed this often waits for `retry`, or for its message to be sent again.
MOST_ATTEMPTS = 5
# After this many failures in a row the model is taken to be down, and the rest of the turns wait.
FAILURES_IN_A_ROW = 8
# The most turns in one write. A batch doubles only while it is quick, so that slow work is shared.
BATCH_TURNS, QUICK_SECONDS = 256, 0.5
EARLIER_TURNS = 4

_RECALLED = re.compile(f"{OPENING}.*?(?:{CLOSING}|$)", re.DOTALL)


class _Read(NamedTuple):
    job: Job
    stored: StoredTurn
    extraction: Extraction


class Run:
    """One call's work on one scope."""

    def __init__(self, store: Store, settings: Settings, result: Processed) -> None:
        self._store, self._settings, self._result = store, settings, result
        self._turns = store.backend.turns(store.tenant, store.scope)
        self._failures_in_a_row = 0
        # The stamp of its last write that added to the log.
        self.stamp: int | None = None

    @property
    def model_is_down(self) -> bool:
        return self._failures_in_a_row >= FAILURES_IN_A_ROW

    def take(self, jobs: Sequence[Job]) -> None:
        """Work on these jobs, whoever holds their lease."""
        for start in range(0, len(jobs), BATCH_TURNS):
            self._work(jobs[start : start + BATCH_TURNS])

    def drain(self, most: int | None, *, retry: bool = False) -> None:
        """Try once each job that no one holds, the oldest first."""
        store, after, size = self._store, 0, 1
        left = most if most is not None else 2**62
        while left and not self.model_is_down:
            with store.write() as current:
                now = store.clock()
                jobs = current.transaction.decisions(store.scope).lease(
                    after, min(size, left), now=now, until=now + LEASE,
                    attempts_below=2**62 if retry else MOST_ATTEMPTS,
                )  # fmt: skip
                if not jobs:
                    return
                current.transaction.commit(current.transaction.latest_stamp)
            began = time.monotonic()
            self._work(jobs)
            size = (
                min(size * 2, BATCH_TURNS) if time.monotonic() - began < QUICK_SECONDS else max(size // 2, 1)
            )
            after, left = jobs[-1].turn, left - len(jobs)

    def _work(self, jobs: Sequence[Job]) -> None:
        turns = {stored.number: stored for stored in self._turns.numbered([job.turn for job in jobs])}
        read: list[_Read] = []
        unfinished = {job.turn: job for job in jobs}
        try:
            for job in jobs:
                if job.turn in turns and not self.model_is_down:
                    read += self._read(job, turns[job.turn], unfinished)
            self._file_each(read, unfinished)
        finally:
            self._give_back(list(unfinished.values()))

    def _read(self, job: Job, stored: StoredTurn, unfinished: dict[int, Job]) -> list[_Read]:
        extract = self._settings.extractor
        if job.claims is not None:
            extract = partial(checker(self._settings.vocabulary), proposed=json.loads(job.claims))
        if extract is None:
            return []
        earlier = self._turns.before(stored.turn.session, stored.number, EARLIER_TURNS)
        try:
            with blamed_on("The extractor"):
                extraction = extract(
                    _utterance(stored.turn, tuple(_utterance(each.turn) for each in earlier))
                )
        except Error as error:
            self._failures_in_a_row += 1
            if isinstance(error, FailedCalls):
                self._result.usage += error.usage
            self._fail(job, stored, error, unfinished)
            return []
        self._failures_in_a_row = 0
        self._result.usage += extraction.usage
        return [_Read(job, stored, extraction)]

    def _fail(self, job: Job, stored: StoredTurn, error: Error, unfinished: dict[int, Job]) -> None:
        # Only the code is stored, since a message may quote words that are later erased.
        unfinished[job.turn] = job._replace(attempts=job.attempts + 1, error=error.code)
        if len(self._result.failures) < LISTED:
            self._result.failures.append(Problem(stored.turn.id, error.code, error.message))

    def _give_back(self, jobs: list[Job]) -> None:
        if jobs:
            with self._store.write() as current:
                current.transaction.decisions(self._store.scope).release(jobs)
                current.transaction.commit(current.transaction.latest_stamp)

    def _file_each(self, read: list[_Read], unfinished: dict[int, Job]) -> None:
        """File a batch in one write. If a stage fails, find the turn that it fails on, and file the rest."""
        try:
            done = self._file(read) if read else []
        except StoreError:
            raise
        except Error as error:
            if len(read) == 1:
                self._fail(read[0].job, read[0].stored, error, unfinished)
            else:
                self._file_each(read[: len(read) // 2], unfinished)
                self._file_each(read[len(read) // 2 :], unfinished)
            return
        for job, stored, extraction in done:
            del unfinished[job.turn]
            self._result.processed += 1
            self._result.claims += len(extraction.claims)
            self._result.refused_claims += len(extraction.refused)
            refusals = (Problem(stored.turn.id, each.code, each.message) for each in extraction.refused)
            self._result.refusals = [*self._result.refusals, *refusals][:LISTED]

    def _file(self, read: list[_Read]) -> list[_Read]:
        store, settings = self._store, self._settings
        with store.write() as current:
            ledger = Ledger(store, current, settings.topics)
            # A turn that was masked or erased while the model read it must give no facts from what it was.
            now = {each.number: each.turn for each in self._turns.numbered([each.job.turn for each in read])}
            done = [
                each
                for each in read
                if now.get(each.job.turn) == each.stored.turn and ledger.records.finish(each.job.turn)
            ]
            new = {
                statement.id: statement
                for job, stored, extraction in done
                for statement in statements_of(
                    stored, extraction.claims, settings.vocabulary, supplied=job.claims is not None
                )
            }
            deriving = Deriving(ledger, settings.topics, settings.stages, settings.vocabulary)
            stored_before = ledger.of_turns([each.job.turn for each in done])
            deriving.add(new.values())
            for statement in stored_before:
                if statement.id not in new:
                    deriving.remove(statement)
            deriving.run()
            file_requests(
                ledger.records, [(each.stored, each.extraction) for each in done], new.values(), current.stamp
            )
            added = ledger.close()
            current.transaction.commit(current.stamp if added else current.transaction.latest_stamp)
        self.stamp = current.stamp if added else self.stamp
        return done


def relink(store: Store, settings: Settings, link: tuple[str, str]) -> int | None:
    """File again the statements that use a link which was withdrawn or restored. Gives the write's stamp."""

    def unsettle(ledger: Ledger, deriving: Deriving) -> None:
        users = store.backend.decisions(store.tenant, store.scope).under(link_key(link))
        deriving.add(ledger.of_turns([record.turn for record in users]))

    return _derive_again(store, settings, unsettle)


def follow_withdrawal(store: Store, settings: Settings, turn: int, row: str) -> int | None:
    """File again what a turn's row implied or ended, now that it was withdrawn or restored."""

    def unsettle(ledger: Ledger, deriving: Deriving) -> None:
        for statement in ledger.of_turns([turn]):
            if row in statement.rows:
                deriving.follow_withdrawal(statement)

    return _derive_again(store, settings, unsettle)


def _derive_again(
    store: Store, settings: Settings, unsettle: Callable[[Ledger, Deriving], None]
) -> int | None:
    with store.write() as current:
        ledger = Ledger(store, current, settings.topics)
        deriving = Deriving(ledger, settings.topics, settings.stages, settings.vocabulary)
        unsettle(ledger, deriving)
        deriving.run()
        added = ledger.close()
        current.transaction.commit(current.stamp if added else current.transaction.latest_stamp)
    return current.stamp if added else None


def _utterance(turn: Turn, earlier: tuple[Utterance, ...] = ()) -> Utterance:
    # Recalled text that comes back is blanked at equal length, so it makes no facts and spans stay true.
    text = _RECALLED.sub(lambda found: " " * len(found[0]), turn.text)
    return Utterance(text, turn.role, turn.speaker or turn.role, earlier)
