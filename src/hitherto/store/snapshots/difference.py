"""Turns the comparison of each pair into entries of the log, and counts them."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model import entry as e
from hitherto.model.entry import AT, ENTITY, FLAGS, PROVENANCE, RELATION, VALUE, Act, Entry, address
from hitherto.model.instant import Instant
from hitherto.model.resolution import cardinality_of, not_withdrawn, standing, unended
from hitherto.model.row import Row
from hitherto.store.constraints import Constraints
from hitherto.store.filing import BATCH_ROWS
from hitherto.store.handle import Store, Write
from hitherto.store.receipt import Tally
from hitherto.store.snapshots.comparing import (
    Comparison,
    Listed,
    Step,
    is_unchanged,
    starting,
    statement_of,
)
from hitherto.store.snapshots.options import Snapshot
from hitherto.store.snapshots.receipt import Change, SyncReceipt
from hitherto.store.snapshots.sparing import Spared
from hitherto.store.spool import Spool

# The pair, the row's index (below zero for a stored entry), the entry, and whether it is undated.
Sorted: TypeAlias = tuple[str, str, int, Entry, bool]


def source_of(entry: Entry) -> str:
    return e.unpack_provenance(entry[PROVENANCE])[0]


class Difference:
    """Compares the pairs, and appends what differs."""

    def __init__(
        self,
        store: Store,
        current: Write,
        snapshot: Snapshot,
        stamp: int,
        effective: Instant,
        previous: int,
        tally: Tally,
        spared: Spared,
        on_change: Callable[[Change], None] | None,
    ) -> None:
        self._by, self._transaction = store.by, current.transaction
        self._snapshot, self._stamp, self._effective = snapshot, stamp, effective
        self._tally, self._spared, self._on_change = tally, spared, on_change
        self._log = current.transaction.log(store.scope)
        self._constraints = Constraints(self._log)
        self._comparison = Comparison(effective, previous, snapshot.missing)
        self._batch: list[tuple[int, bytes, Entry]] = []
        self._appended = self._at_stake = self._vanished = self._planned = 0
        self._counts: Counter[str] = Counter()
        self._changes: list[Change] = []

    def write(self, rows: Iterator[Sorted]) -> None:
        # Rows that a domain or range binds wait for the types that the snapshot brings.
        waiting: Spool[Sorted] = Spool()
        with closing(waiting):
            for (_, relation), pair in groupby(rows, itemgetter(0, 1)):
                if self._constraints.may_bind(relation):
                    for row in pair:
                        waiting.add(row)
                else:
                    self._compare(pair, bound=False)
            self._flush()
            for _, pair in groupby(waiting.drain(), itemgetter(0, 1)):
                self._compare(pair, bound=True)
            self._flush()

    def conclude(self) -> SyncReceipt:
        snapshot, counts, notes = self._snapshot, self._counts, []
        if self._planned:
            notes.append(f"Rows that start after the snapshot's date, filed as planned: {self._planned:,}.")
        if counts["spared"]:
            notes.append(
                f"Absent rows that were kept because a refused row may be one of them: {counts['spared']:,}. "
                "Fix the refused rows and load the whole snapshot again."
            )
        if self._is_suspect():
            why = (
                f"{self._vanished:,} of the {self._at_stake:,} rows of {shown(snapshot.source)} would "
                "vanish, so the snapshot may be cut short or keyed differently. "
                "If it is right, pass --allow-vanishing (allow_vanishing=True)."
            )
            if not snapshot.dry_run:
                raise InvalidInput(f"{why} Nothing was written.", "too_many_vanished")
            notes.append(why)
        known = self._transaction.latest_stamp
        if self._appended and not snapshot.dry_run:
            self._transaction.commit(known := self._stamp)
        return SyncReceipt(
            **vars(self._tally.receipt(counts["added"] + counts["corrected"], known)),
            added=counts["added"], corrected=counts["corrected"], ended=counts["ended"],
            withdrawn=counts["withdrawn"], effective=self._effective, changes=self._changes, notes=notes,
            dry_run=snapshot.dry_run,
        )  # fmt: skip

    def _is_suspect(self) -> bool:
        # An export that failed is often empty. But a source's only row has no other way to leave.
        fewest = limits.VANISHING_ROWS if self._tally.rows else 2
        return (
            not self._snapshot.allow_vanishing
            and self._vanished >= fewest
            and 100 * self._vanished > limits.VANISHING_PERCENT * self._at_stake
        )

    def _compare(self, pair: Iterator[Sorted], *, bound: bool) -> None:
        listed, stored = [], []
        for entity, relation, index, entry, undated in pair:  # noqa: B007
            if index < 0:
                stored.append(entry)
            else:
                listed.append(Listed(index, entry, undated))
        if relation != self._snapshot.labels:
            self._at_stake += sum(map(self._comparison.is_at_stake, standing(stored)))
        elif not listed:
            return
        elif not stored:
            # What something is first called is also its name for the times before.
            listed = [row._replace(undated=False) for row in listed]
        if is_unchanged(listed, stored):
            return
        declared = self._constraints.cardinality(relation, as_known=self._stamp)
        one_valued = cardinality_of(listed[0].entry if listed else stored[0], declared) == "one"
        if bound:
            listed = list(self._within_bounds(listed, stored))
        ongoing = {row[VALUE] for row in unended(standing(stored), as_of=self._effective.micros)}
        ongoing -= {row.entry[VALUE] for row in listed}

        def is_spared(value: str) -> bool:
            spared = self._spared.includes(entity, relation, value, one_valued=one_valued)
            self._counts["spared"] += spared and value in ongoing
            ongoing.discard(value)
            return spared

        self._apply(
            self._comparison.steps(listed, stored, one_valued=one_valued, is_spared=is_spared), stored
        )

    def _within_bounds(self, listed: list[Listed], stored: list[Entry]) -> Iterator[Listed]:
        # A declaration binds later writes only, so it refuses no value that stands.
        values = {row[VALUE] for row in standing(stored)}
        for row in listed:
            try:
                if row.entry[VALUE] not in values:
                    self._constraints.check(
                        self._as_filed(starting(row.entry, self._effective) if row.undated else row.entry)
                    )
            except InvalidInput as error:
                self._tally.refuse(row.place, error, refused := Row(row.entry).to_json())
                self._spared.add(refused)
            else:
                yield row

    def _apply(self, steps: Iterator[Step], stored: list[Entry]) -> None:
        filed = set(map(address, stored))
        versions: dict[object, list[Entry]] = {}
        for row in not_withdrawn(stored):
            versions.setdefault(statement_of(row), []).append(row)
        backed: set[object] | None = None
        for step in steps:
            kind, old, new = step.kind, step.old, list(map(self._as_filed, step.new))
            self._vanished += step.vanished
            to_file = new
            if old and kind == "ended":
                backed = self._said_by_others(old) if backed is None else backed
                # The version learned last stands for all sources, so this one bows out instead.
                to_file = [] if statement_of(old) in backed else new
            if old and not (to_file and statement_of(to_file[0]) == statement_of(old)):
                for row in versions[statement_of(old)]:
                    self._append(e.with_act(row, Act.WITHDRAW, self._stamp), address(row))
            for row in to_file:
                content = address(row)
                self._append(e.with_act(row, Act.REFILE, self._stamp) if content in filed else row, content)
                self._planned += kind == "added" and row[AT] > self._effective.micros
            for row in new or ([old] if old else []):
                self._counts[kind] += 1
                if self._on_change or len(self._changes) < limits.SNAPSHOT_CHANGES:
                    self._report(Change(kind, Row(row), Row(old) if old and new else None))

    def _report(self, change: Change) -> None:
        if len(self._changes) < limits.SNAPSHOT_CHANGES:
            self._changes.append(change)
        if self._on_change:
            self._on_change(change)

    def _said_by_others(self, own: Entry) -> set[object]:
        """The statements of the pair that another source holds to be unended."""
        others = [
            row for row in self._log.pair(own[ENTITY], own[RELATION]) if source_of(row) != source_of(own)
        ]
        return set(map(statement_of, unended(standing(others), as_of=self._effective.micros)))

    def _as_filed(self, row: Entry) -> Entry:
        date = self._effective
        flags = row[FLAGS] % (1 << e.SEEN_PRECISION) & ~e.PLANNED | (
            e.PLANNED if row[AT] > date.micros else 0
        )
        seen = None if row[AT] == date.micros else date.micros
        if seen is not None:
            flags |= date.precision << e.SEEN_PRECISION
        source, by, file = e.unpack_provenance(row[PROVENANCE])
        provenance = row[PROVENANCE] if by == self._by else e.pack_provenance(source, self._by, file)
        return (*row[: e.KNOWN], self._stamp, row[e.CONFIDENCE], flags, seen, provenance, *row[e.EVIDENCE :])

    def _append(self, entry: Entry, content: bytes) -> None:
        self._batch.append((self._appended, content, entry))
        self._appended += 1
        if len(self._batch) >= BATCH_ROWS:
            self._flush()

    def _flush(self) -> None:
        self._log.append(self._batch)
        self._batch = []
