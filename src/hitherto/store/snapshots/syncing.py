"""Writes the difference between a snapshot and what its source said before, under one stamp.

The snapshot and the source's stored entries are sorted together in a spool, and compared a pair at a time.
Each row that is written has the snapshot's date as its `seen`, which is how a source's latest date is known.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from hitherto import limits
from hitherto.backends.base import Selection
from hitherto.errors import InvalidInput, shown
from hitherto.model import entry as e
from hitherto.model.calendar import SECOND
from hitherto.model.entry import AT, ENTITY, FLAGS, PROVENANCE, RELATION, SEEN, VALUE, Entry
from hitherto.model.instant import END_OF_TIME, UNKNOWN, Instant, period_end
from hitherto.model.keys import as_text
from hitherto.model.schema import DECLARABLE, is_declaration
from hitherto.store.admission import Admission, as_mapping
from hitherto.store.handle import Store, Write, moment
from hitherto.store.receipt import OnRefused, Tally
from hitherto.store.snapshots.difference import Difference, Sorted, source_of
from hitherto.store.snapshots.options import Snapshot
from hitherto.store.snapshots.receipt import Change, SyncReceipt
from hitherto.store.snapshots.sparing import Spared
from hitherto.store.spool import Spool
from hitherto.store.writing import backdated, read_ahead

_PAGE_ROWS = 5000


def sync(
    store: Store,
    rows: Iterable[object],
    snapshot: Snapshot,
    *,
    on_refused: OnRefused | None = None,
    on_change: Callable[[Change], None] | None = None,
) -> SyncReceipt:
    tally, spared = Tally(itemised=False, on_refused=on_refused), Spared()
    source = as_text(snapshot.source, "source").strip()
    spool: Spool[Sorted] = Spool()
    with closing(spool):
        _take(read_ahead(rows), source, store.by, spool, tally, spared)
        with store.write() as current:
            stamp = current.stamp
            if snapshot.known is not None:
                stamp = backdated(moment(snapshot.known, "known"), current)
            effective = _effective(snapshot, stamp, current)
            previous = _take_stored(store, source, current, spool)
            if previous > effective.micros:
                raise InvalidInput(
                    f"{shown(source)} already has rows as of {Instant(previous)}, which is after this "
                    f"snapshot's date ({effective}). Load a source's snapshots oldest first.",
                    "snapshot_out_of_order",
                )
            writing = Difference(
                store, current, snapshot, stamp, effective, previous, tally, spared, on_change
            )
            writing.write(spool.drain())
            return writing.conclude()


def _take(
    rows: Iterator[object], source: str, by: str, spool: Spool[Sorted], tally: Tally, spared: Spared
) -> None:
    # A register announces appointments, so no start is too late.
    admit = Admission(lambda: END_OF_TIME, source=source, by=by).admit
    index, provenance = -1, None
    for index, row in enumerate(rows):
        try:
            entry, undated = admit(row if type(row) is dict else as_mapping(row), UNKNOWN)
            if entry[PROVENANCE] is not provenance:
                _check_source(entry, source)
                provenance = entry[PROVENANCE]
            if entry[RELATION] in DECLARABLE and is_declaration(entry[ENTITY], entry[RELATION]):
                raise InvalidInput("A declaration is no row of a snapshot. Declare it first.", "bad_row")
        except InvalidInput as error:
            tally.refuse(index, error, row)
            spared.add(row)
        else:
            # A blank value says what leaving the row out says.
            if entry[VALUE]:
                spool.add((entry[ENTITY], entry[RELATION], index, entry, undated))
    tally.rows = index + 1


def _check_source(entry: Entry, source: str) -> None:
    if (other := source_of(entry)) != source:
        raise InvalidInput(
            f"The row's source is {shown(other)}, in a snapshot of {shown(source)}. Leave its source out.",
            "other_source",
        )


def _effective(snapshot: Snapshot, stamp: int, current: Write) -> Instant:
    when = snapshot.known if snapshot.effective is None else snapshot.effective
    effective = Instant(stamp) if when is None else moment(when, "effective")
    if effective.micros > current.stamp + limits.CLOCK_SKEW_SECONDS * SECOND:
        raise InvalidInput(
            f"effective ({effective}) is in the future. Give the date on which the snapshot was taken.",
            "effective_in_future",
        )
    if snapshot.known is not None and effective.micros >= period_end(moment(snapshot.known, "known")):
        raise InvalidInput(
            f"effective ({effective}) is after known, but a snapshot is taken before it comes. Swap them.",
            "effective_in_future",
        )
    return effective


def _take_stored(store: Store, source: str, current: Write, spool: Spool[Sorted]) -> int:
    """Spool the source's entries, and return the latest date as of which it has said anything."""
    after, latest = 0, UNKNOWN
    while page := store.log.page(Selection(), current.transaction.latest_stamp, after, _PAGE_ROWS):
        own = {
            packed
            for packed in {row[PROVENANCE] for _, row in page}
            if e.unpack_provenance(packed)[0] == source
        }
        for position, row in page:
            if row[PROVENANCE] not in own or not row[VALUE]:
                continue
            if row[RELATION] in DECLARABLE and is_declaration(row[ENTITY], row[RELATION]):
                continue
            spool.add((row[ENTITY], row[RELATION], -position, row, False))
            seen = row[SEEN]
            if seen is None:
                seen = UNKNOWN if row[FLAGS] & e.PLANNED else row[AT]
            if seen > latest:
                latest = seen
        after = page[-1][0]
    return latest
