"""Deliberate acts on stored rows. Unlike a redelivery, each takes effect even when an equal row is stored."""

from collections.abc import Mapping
from typing import Any

from hitherto.backends.base import LogReader, LogWriter
from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.model.entry import ADDRESS_BYTES, KNOWN, SEEN, VALUE, Act, Entry, act_of, address, with_act
from hitherto.model.instant import Instant, period_end
from hitherto.model.keys import as_text, fold
from hitherto.model.resolution import is_withdrawn, resolve
from hitherto.model.row import Row
from hitherto.store.admission import FIELDS, Admission
from hitherto.store.constraints import Constraints
from hitherto.store.handle import Store, Write, moment
from hitherto.store.receipt import Receipt, Tally
from hitherto.store.writing import conclude


def withdraw(store: Store, row_id: str) -> Receipt:
    return _note(store, row_id, Act.WITHDRAW)


def restore(store: Store, row_id: str) -> Receipt:
    return _note(store, row_id, Act.RESTORE)


def correct(store: Store, row_id: str, changes: Mapping[str, Any]) -> Receipt:
    if not changes:
        raise InvalidInput("Nothing to correct. Give a new value, start, end or other field.", "no_change")
    with store.write() as current:
        log = current.transaction.log(store.scope)
        entries = entries_of(log, row_id)
        wrong = _last_filing(entries)
        right = _changed(store, wrong, changes, current.stamp)
        Constraints(log).check(right)
        stays = is_withdrawn(entries) or address(right) == address(wrong)
        notes = [] if stays else [with_act(wrong, Act.WITHDRAW, current.stamp)]
        return _file(current, log, [right], notes)


def end(store: Store, entity: str, relation: str, value: str, ending: Mapping[str, Any]) -> Receipt:
    """`ending` has `until` or `through`, and may have the `source` and `evidence` of that news."""
    entity, relation = fold(entity, "entity"), fold(relation, "relation")
    scalar, key = as_text(value, "value"), fold(value, "value")
    with store.write() as current:
        if "through" in ending:
            last = period_end(moment(ending["through"], "through")) - 1
        else:
            ending = {"until": Instant(current.stamp), **ending}
            last = moment(ending["until"], "until").micros - 1
        log = current.transaction.log(store.scope)
        cardinality = Constraints(log).cardinality(relation, as_known=current.stamp)
        held, _ = resolve(log.pair(entity, relation), cardinality, as_of=last)
        terms = [term for term in held if term[VALUE] == (key if Row(term).names else scalar)]
        if not terms:
            raise NotFound(
                f"{shown(entity)} does not hold {shown(scalar)} as its {shown(relation)} just before "
                "that end, so there is nothing to end. Its history shows what holds when.",
                "nothing_to_end",
            )
        closed = (_changed(store, term, ending, current.stamp) for term in terms)
        return _file(current, log, list({address(term): term for term in closed}.values()), [])


def _note(store: Store, row_id: str, act: Act) -> Receipt:
    with store.write() as current:
        log = current.transaction.log(store.scope)
        entries = entries_of(log, row_id)
        changes_anything = is_withdrawn(entries) != (act == Act.WITHDRAW)
        note = with_act(_last_filing(entries), act, current.stamp)
        if changes_anything:
            log.append([(0, address(note), note)])
        return conclude(current, _tally_of([note]), int(changes_anything), current.stamp)


def _file(current: Write, log: LogWriter, rows: list[Entry], notes: list[Entry]) -> Receipt:
    filings = [
        with_act(row, Act.REFILE if log.find(address(row)) else Act.FACT, current.stamp) for row in rows
    ]
    log.append([(place, address(entry), entry) for place, entry in enumerate(notes + filings)])
    return conclude(current, _tally_of(rows), len(rows), current.stamp)


def _tally_of(rows: list[Entry]) -> Tally:
    tally = Tally(itemised=True)
    tally.rows = len(rows)
    for index, row in enumerate(rows):
        tally.identify(index, address(row))
    return tally


def _changed(store: Store, entry: Entry, changes: Mapping[str, Any], stamp: int) -> Entry:
    fields = {name: value for name, value in Row(entry).to_json().items() if name in FIELDS}
    if entry[SEEN] is None:
        # Left to its default, it follows a corrected start.
        del fields["seen"]
    if "until" in changes or "through" in changes:
        del fields["until"], fields["through"]
    return Admission(lambda: stamp, source=fields["source"]).admit({**fields, **changes}, stamp)[0]


def _last_filing(entries: list[Entry]) -> Entry:
    return max(entries, key=lambda entry: (act_of(entry) <= Act.REFILE, entry[KNOWN]))


def entries_of(log: LogWriter | LogReader, row_id: str) -> list[Entry]:
    try:
        wanted = bytes.fromhex(row_id)
    except (TypeError, ValueError):
        wanted = b""
    if len(wanted) != ADDRESS_BYTES:
        raise InvalidInput(
            f"{shown(row_id)} is no id: an id has {ADDRESS_BYTES * 2} hex digits. The log shows ids.",
            "bad_id",
        )
    if entries := log.find(wanted):
        return entries
    raise NotFound(
        f"This tenant and scope have no row with the id {row_id}. The log shows ids.", "no_such_row"
    )
