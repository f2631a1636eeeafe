"""One write: any number of rows, streamed, under one stamp, visible whole or not at all."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain, islice

from hitherto.errors import InvalidInput, shown
from hitherto.model.assertion import Assertion
from hitherto.model.instant import Instant, period_end
from hitherto.store.admission import Admission, as_mapping
from hitherto.store.filing import Admitted, Filing
from hitherto.store.handle import Store, Write, moment
from hitherto.store.receipt import OnRefused, Receipt, Tally
from hitherto.store.replay import file_at_own_stamps

READ_AHEAD_ROWS = 10_000


def write(
    store: Store,
    rows: Iterable[object],
    *,
    source: str = "api",
    known: object = None,
    replay: bool = False,
    dry_run: bool = False,
    keep_ids: bool = True,
    on_refused: OnRefused | None = None,
) -> Receipt:
    if known is not None and replay:
        raise InvalidInput(
            "Give one date on which all rows became known, or replay them, not both.", "two_clocks"
        )
    received = None if known is None else moment(known, "known")
    tally = Tally(itemised=keep_ids, on_refused=on_refused)
    stream = read_ahead(rows, store)
    with store.write() as current, closing(Filing(current.transaction.log(store.scope), tally)) as filing:
        admission = Admission(store.clock, source=source, by=store.by)
        if replay:
            stamp = file_at_own_stamps(stream, current, admission, filing, tally)
        else:
            stamp = current.stamp if received is None else backdated(received, current)
            filing.file(_admitted(stream, stamp, admission, tally), stamp)
        filing.flush()
        return conclude(current, tally, current.transaction.count_added(), stamp, dry_run=dry_run)


def conclude(current: Write, tally: Tally, recorded: int, stamp: int, *, dry_run: bool = False) -> Receipt:
    """Commit if there is anything to commit. A write that records nothing takes no stamp."""
    if not recorded or dry_run:
        return tally.receipt(recorded, current.transaction.latest_stamp)
    current.transaction.commit(stamp)
    return tally.receipt(recorded, stamp)


def read_ahead(rows: Iterable[object], store: Store | None = None) -> Iterator[object]:
    """Take the first rows before the lock is held, so that a slow or small source keeps no one waiting."""
    if isinstance(rows, Mapping | Assertion):
        return iter([rows])
    if isinstance(rows, str | bytes) or not isinstance(rows, Iterable):
        raise InvalidInput(f"Give a list of rows, not {shown(rows)}.", "bad_row")
    stream = iter(rows)
    # The source may itself read the store, and must not see half of its own write.
    all_of_them = store is not None and not store.backend.isolates_reads
    return chain(list(islice(stream, None if all_of_them else READ_AHEAD_ROWS)), stream)


def _admitted(rows: Iterator[object], stamp: int, admission: Admission, tally: Tally) -> Iterator[Admitted]:
    index = -1
    for index, row in enumerate(rows):
        try:
            entry, undated = admission.admit(row if type(row) is dict else as_mapping(row), stamp)
        except InvalidInput as error:
            tally.refuse(index, error, row)
        else:
            yield index, entry, undated
    tally.rows = index + 1


def backdated(received: Instant, current: Write) -> int:
    """The first free stamp in the period that `received` names."""
    latest = current.transaction.latest_stamp
    stamp = max(received.micros, latest + 1)
    if stamp >= period_end(received):
        raise InvalidInput(
            f"known ({received}) is not after the tenant's last write ({Instant(latest)}), and what "
            "was known can't be changed. Load files in the order they came, or into an empty tenant.",
            "known_too_early",
        )
    if stamp > current.stamp:
        raise InvalidInput(
            f"known ({received}) is in the future. Give the day on which it came.", "known_in_future"
        )
    return stamp
