"""The replay clock: a history is written as it became known, each row at its own stamp."""

import heapq
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeAlias

from hitherto.errors import InvalidInput
from hitherto.model.entry import AT, CONFIDENCE, ENTITY, FLAGS, PLANNED, RELATION, UNTIL, Entry
from hitherto.model.instant import UNKNOWN, Instant
from hitherto.model.schema import is_declaration
from hitherto.store.admission import Admission, as_mapping
from hitherto.store.filing import Filing
from hitherto.store.handle import Write, moment
from hitherto.store.receipt import Tally
from hitherto.store.spool import Spool

# A stamp, the row's index in the input, its entry, and whether it is undated.
_Stamped: TypeAlias = tuple[int, int, Entry, bool]


def file_at_own_stamps(
    rows: Iterator[object], current: Write, admission: Admission, filing: Filing, tally: Tally
) -> int:
    """File the rows in the order of their stamps, and return the last stamp."""
    latest = current.transaction.latest_stamp
    stamp = earliest = current.stamp
    with closing(Spool[_Stamped]()) as dated, closing(Spool[_Stamped]()) as timeless:
        for index, row in enumerate(rows):
            tally.rows += 1
            try:
                own, entry, undated = _admit(as_mapping(row), admission, now=current.stamp)
            except InvalidInput as error:
                tally.refuse(index, error, row)
                continue
            if own is None:
                timeless.add((0, index, entry, undated))
            else:
                dated.add((own, index, entry, undated))
                earliest = min(earliest, own)
        first = max(earliest, latest + 1)
        leading = ((first, index, entry, undated) for _, index, entry, undated in timeless.drain())
        for stamp, group in groupby(
            heapq.merge(leading, dated.drain(), key=itemgetter(0)), key=itemgetter(0)
        ):
            filing.file((_stamped(*row) for row in group), stamp)
            if stamp <= latest:
                _allow_only_duplicates(stamp, current, filing)
    return stamp


def _admit(row: Mapping[str, Any], admission: Admission, *, now: int) -> tuple[int | None, Entry, bool]:
    """The row with its own stamp. Declarations and unknown starts have none: they go first."""
    if row.get("known") is not None:
        known = moment(row["known"], "known")
        if known.micros > now:
            raise InvalidInput(
                f"known ({known}) is in the future. Give the day on which it came.", "known_in_future"
            )
        return known.micros, *admission.admit(row, known.micros)
    entry, undated = admission.admit(row, now)
    if entry[AT] == UNKNOWN or is_declaration(entry[ENTITY], entry[RELATION]):
        return None, entry, undated
    return now if entry[FLAGS] & PLANNED else min(entry[AT], now), entry, undated


def _stamped(stamp: int, index: int, entry: Entry, undated: bool) -> tuple[int, Entry, bool]:
    at = stamp if undated else entry[AT]
    return index, (*entry[:AT], at, entry[UNTIL], stamp, *entry[CONFIDENCE:]), undated


def _allow_only_duplicates(stamp: int, current: Write, filing: Filing) -> None:
    filing.flush()
    if current.transaction.count_added():
        raise InvalidInput(
            f"A new row would be known at {Instant(stamp)}, which is not after the tenant's last write "
            f"({Instant(current.transaction.latest_stamp)}). Nothing was written. "
            "Replay into an empty tenant, or leave the replay clock off.",
            "known_too_early",
        )
