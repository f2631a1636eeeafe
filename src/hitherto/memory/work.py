"""One call's work on one scope's queue: facts first, then the requests to forget that they make due."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from hitherto.backends.decisions import Job
from hitherto.errors import InvalidInput
from hitherto.memory.outcomes import Processed
from hitherto.memory.remember import speaks_for_someone
from hitherto.memory.settings import Settings
from hitherto.model.entry import ENTITY, EVIDENCE, RELATION, VALUE, Entry, address
from hitherto.model.fact import SAME, cited
from hitherto.model.instant import UNKNOWN
from hitherto.store.handle import Store
from hitherto.store.mistakes import entries_of

if TYPE_CHECKING:
    from hitherto.memory.forgetting.settling import Forgetting
    from hitherto.memory.pipeline import Run

# How many turns that failed in earlier calls one `remember` tries again, once its own went through.
RETRIED_TURNS = 8
_PAGE = 1000


class Work:
    def __init__(
        self, store: Store, settings: Settings, result: Processed, embed_again: Callable[[list[int]], None]
    ) -> None:
        self._store, self._settings, self._result, self._embed_again = store, settings, result, embed_again
        self._queue = store.backend.decisions(store.tenant, store.scope)

    @cached_property
    def _run(self) -> Run:
        from hitherto.memory.pipeline import Run

        return Run(self._store, self._settings, self._result)

    @cached_property
    def forgetting(self) -> Forgetting:
        from hitherto.memory.forgetting.settling import Forgetting

        return Forgetting(self._store, self._settings, self._embed_again)

    def take(self, turns: Sequence[int]) -> int | None:
        """Derive the facts of those of these turns that lack them. Gives the last stamp that this took."""
        jobs = self._queue.jobs_for(turns)
        if not jobs:
            return None
        self._run.take(jobs)
        if not self._result.failures and self._queue.backlog()[1]:
            self._run.drain(RETRIED_TURNS)
        self._result.forget += self.forgetting.settle_due()
        return self._run.stamp

    def drain(self, most: int | None, *, retry: bool) -> None:
        if self._queue.jobs(0, 1):
            self._run.drain(most, retry=retry)
        self._result.forget += self.forgetting.settle_due()

    def finish(self) -> Processed:
        result = self._result
        pending, failed = self._queue.backlog()
        result.pending += pending
        result.failed += failed
        return result

    def requeue(self, session: str | None) -> None:
        """Queue stored turns again, but for those whose claims their sender supplied."""
        from hitherto.memory.records import is_statement, statement_of

        if not self._settings.extracts:
            raise InvalidInput(
                "Extraction is off, so there is nothing to reprocess with. Name an extractor.",
                "bad_extractor",
            )
        store, after = self._store, 0
        while page := store.backend.turns(store.tenant, store.scope).page(after, _PAGE, session):
            numbers = {stored.number for stored in page if speaks_for_someone(stored.turn)}
            records = filter(is_statement, self._queue.of_turns(list(numbers)))
            numbers -= {record.turn for record in records if statement_of(record).supplied}
            with store.write() as current:
                current.transaction.decisions(store.scope).enqueue(map(Job, sorted(numbers)), UNKNOWN)
                current.transaction.commit(current.transaction.latest_stamp)
            after = page[-1].number

    def relink(self, row: str) -> int | None:
        entry = entries_of(self._store.log, row)[0]
        if entry[RELATION] != SAME:
            return self._follow_withdrawal(entry)
        from hitherto.memory.pipeline import relink

        return relink(self._store, self._settings, (entry[ENTITY], entry[VALUE]))

    def _follow_withdrawal(self, entry: Entry) -> int | None:
        store, citation = self._store, cited(entry[EVIDENCE])
        turns = store.backend.turns(store.tenant, store.scope).with_ids([citation[0]]) if citation else []
        if not turns:
            return None
        from hitherto.memory.pipeline import follow_withdrawal

        return follow_withdrawal(store, self._settings, turns[0].number, address(entry).hex())
