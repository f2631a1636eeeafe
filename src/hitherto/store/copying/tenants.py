"""Copies one tenant.

The target is at all times a beginning of the source, so it is its own record of how far a copy has come.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from hitherto.backends.base import Backend, Transaction
from hitherto.errors import StoreError, shown
from hitherto.model.entry import address
from hitherto.store.copying.contents import Contents
from hitherto.store.handle import COMMON_SCOPE, LATEST

# What one transaction takes, and so the most that a stopped copy does again.
ROWS_IN_A_STEP, TURNS_IN_A_STEP = 100_000, 2000
_NEVER_LEASED = -(2**62)

_Item = TypeVar("_Item")


class TenantCopy:
    """It takes the source as it was known when this was made."""

    def __init__(self, source: Backend, target: Backend, tenant: str, on_step: Callable[[int], None]) -> None:
        self._source, self._target, self._tenant, self._on_step = source, target, tenant, on_step
        self._stamp = self._stamp_in(source)
        self._scopes = source.scopes(tenant)
        self._erasures = self._erasures_in_source()

    @property
    def is_behind(self) -> bool:
        return (self._stamp_in(self._source), self._erasures_in_source()) != (self._stamp, self._erasures)

    def _erasures_in_source(self) -> list[int]:
        """An erasure takes no stamp."""
        return [self._source.turns(self._tenant, scope).state().erasures for scope in self._scopes]

    def check_target(self) -> None:
        """Refuse a target that holds anything else."""
        if self._stamp_in(self._target) > self._stamp:
            raise self._differs("a later write")
        for scope in self._target.scopes(self._tenant):
            ours, theirs = self._contents(scope)
            self._skip_shared(ours.rows(), theirs.rows(), "rows")
            self._skip_shared(ours.turns(), theirs.turns(), "turns")

    def copy(self) -> None:
        models = self._copy_models()
        for scope in self._scopes:
            ours, theirs = self._contents(scope)
            for rows in self._steps(ours.rows(), theirs.rows(), "rows"):
                with self._writing() as writing:
                    writing.log(scope).append([(place, address(row), row) for place, row in enumerate(rows)])
            for turns in self._steps(ours.turns(), theirs.turns(), "turns"):
                with self._writing() as writing:
                    writing.turns(scope).append(turns)
            for own, other in models.items():
                for vectors in self._steps(ours.vectors(own), theirs.vectors(other), "vectors"):
                    with self._writing() as writing:
                        numbers = writing.turns(scope).numbers([turn for turn, _ in vectors])
                        writing.turns(scope).add_vectors(
                            other, [(numbers[turn], data) for turn, data in vectors]
                        )
            self._copy_records(scope, ours, theirs)
            self._copy_jobs(scope, ours, theirs)

    def compare(self) -> tuple[Counter[str], set[str]]:
        """Read both again: the counts of what is equal, and the kinds of which the target lacks some."""
        equal, lacking = Counter[str](), set[str]()
        models = self._models_in_both()
        for scope in self._scopes:
            ours, theirs = self._contents(scope)
            pairs: list[tuple[str, Iterator[object], Iterator[object]]] = [
                ("rows", ours.rows(), theirs.rows()),
                ("turns", ours.turns(), theirs.turns()),
                *(("vectors", ours.vectors(own), theirs.vectors(other)) for own, other in models.items()),
            ]
            for kind, own_items, other_items in pairs:
                equal[kind] += self._skip_shared(own_items, other_items, kind)
                if next(own_items, None) is not None:
                    lacking.add(kind)
            for page in ours.records():
                equal["decisions"] += (same := len(theirs.records_like(page).intersection(page)))
                if same < len(page):
                    lacking.add("decisions")
            if ours.jobs() != theirs.jobs():
                lacking.add("queued turns")
        return equal, lacking

    def _copy_models(self) -> dict[int, int]:
        known = self._models_in_both()
        with self._writing() as writing:
            embedders = writing.embedders()
            # One that a finished re-embedding has replaced since the last run.
            for stale in {model.id for model in embedders.models()} - set(known.values()):
                embedders.remove(stale)
            for model in self._source.turns(self._tenant, COMMON_SCOPE).models():
                if model.id not in known:
                    known[model.id] = embedders.add(model.name, model.named, model.probe)
                if model.active:
                    embedders.activate(known[model.id])
        return known

    def _models_in_both(self) -> dict[int, int]:
        ours, theirs = (
            each.turns(self._tenant, COMMON_SCOPE).models() for each in (self._source, self._target)
        )
        return {
            own.id: other.id
            for own in ours
            for other in theirs
            if (own.name, own.probe) == (other.name, other.probe)
        }

    def _copy_records(self, scope: str, ours: Contents, theirs: Contents) -> None:
        """Records change in place, so each is compared."""
        for page in theirs.records():
            if gone := set(page) - ours.records_like(page):
                with self._writing() as writing:
                    for _, record in gone:
                        writing.decisions(scope).remove(record.id)
        for page in ours.records():
            if new := set(page) - theirs.records_like(page):
                with self._writing() as writing:
                    numbers = writing.turns(scope).numbers(list({turn for turn, _ in new}))
                    for turn, record in new:
                        writing.decisions(scope).put(record._replace(turn=numbers[turn]))

    def _copy_jobs(self, scope: str, ours: Contents, theirs: Contents) -> None:
        if (wanted := ours.jobs()) != (held := theirs.jobs()):
            with self._writing() as writing:
                numbers, queue = writing.turns(scope).numbers(list(wanted | held)), writing.decisions(scope)
                for turn in held:
                    queue.finish(numbers[turn])
                queue.enqueue(
                    [job._replace(turn=numbers[turn]) for turn, job in wanted.items()], _NEVER_LEASED
                )

    def _steps(self, ours: Iterator[_Item], theirs: Iterator[_Item], kind: str) -> Iterator[list[_Item]]:
        self._skip_shared(ours, theirs, kind)
        while step := list(islice(ours, ROWS_IN_A_STEP if kind == "rows" else TURNS_IN_A_STEP)):
            yield step
            self._on_step(len(step))

    def _skip_shared(self, ours: Iterator[object], theirs: Iterator[object], kind: str) -> int:
        """Take from `ours` all that `theirs` has, and count it."""
        count = 0
        for item in theirs:
            if item != next(ours, None):
                raise self._differs(kind)
            count += 1
        return count

    @contextmanager
    def _writing(self) -> Iterator[Transaction]:
        with self._target.transaction(self._tenant) as transaction:
            if transaction.latest_stamp > self._stamp:
                raise self._differs("a later write")
            yield transaction
            transaction.commit(self._stamp)

    def _contents(self, scope: str) -> tuple[Contents, Contents]:
        return (
            Contents(self._source, self._tenant, scope, self._stamp),
            Contents(self._target, self._tenant, scope, LATEST),
        )

    def _stamp_in(self, backend: Backend) -> int:
        return backend.log(self._tenant, COMMON_SCOPE).latest_stamp()

    def _differs(self, what: str) -> StoreError:
        return StoreError(
            f"In the tenant {shown(self._tenant)}, the target has {what} that the source lacks. It was "
            "written to, or the source has erased something since. Copy to an empty store.",
            "target_differs",
        )
