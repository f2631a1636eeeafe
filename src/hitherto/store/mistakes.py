"""Deliberate acts on stored rows. Unlike a redelivery, each takes effect even when an equal row is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hitherto.backends.base import LogReader, LogWriter
from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.model.entry import (
    ADDRESS_BYTES,
    AT,
    ENTITY,
    KNOWN,
    RELATION,
    SEEN,
    VALUE,
    Act,
    Entry,
    act_of,
    address,
    with_act,
)
from hitherto.model.instant import Instant, period_end
from hitherto.model.keys import as_text, fold
from hitherto.model.resolution import is_withdrawn, resolve, standing
from hitherto.model.row import Row
from hitherto.store.admission import FIELDS, Admission
from hitherto.store.constraints import Constraints
from hitherto.store.handle import Store, Write, moment
from hitherto.store.receipt import Receipt, Tally
from hitherto.store.writing import conclude

_ALREADY_WITHDRAWN = "The row had been withdrawn before. Whatever replaced it then still stands."


@dataclass(frozen=True)
class Amended(Receipt):
    """`notes` says what still stands that the caller may have expected to be gone."""

    notes: list[str] = field(default_factory=list, repr=False)

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "notes": self.notes}


def withdraw(store: Store, row_id: str) -> Amended:
    return _note(store, row_id, Act.WITHDRAW)


def restore(store: Store, row_id: str) -> Amended:
    return _note(store, row_id, Act.RESTORE)


def correct(store: Store, row_id: str, changes: Mapping[str, Any]) -> Amended:
    if not changes:
        raise InvalidInput("Nothing to correct. Give a new value, start, end or other field.", "no_change")
    with store.write() as current:
        log = current.transaction.log(store.scope)
        entries = entries_of(log, row_id)
        wrong = _last_filing(entries)
        right = _changed(wrong, changes, current.stamp, store.by)
        Constraints(log).check(right)
        was_withdrawn = is_withdrawn(entries)
        if not was_withdrawn and address(right) != address(wrong):
            _append(log, [with_act(wrong, Act.WITHDRAW, current.stamp)], first_place=0)
        _file(log, [right])
        notes = [_ALREADY_WITHDRAWN] * was_withdrawn + _other_versions(log, wrong, but=right)
        return _conclude(current, [right], notes)


def end(store: Store, entity: str, relation: str, value: str, ending: Mapping[str, Any]) -> Amended:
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
        # The term still comes from its file's line, unless the news of its end has a source of its own.
        origins = [{} if "source" in ending else {"origin": Row(term).origin} for term in terms]
        closed = (
            _changed(term, {**ending, **kept}, current.stamp, store.by)
            for term, kept in zip(terms, origins, strict=True)
        )
        distinct = list({address(term): term for term in closed}.values())
        _file(log, distinct)
        return _conclude(current, distinct, [])


def _note(store: Store, row_id: str, act: Act) -> Amended:
    with store.write() as current:
        log = current.transaction.log(store.scope)
        entries = entries_of(log, row_id)
        note = with_act(_last_filing(entries), act, current.stamp)
        if is_withdrawn(entries) != (act == Act.WITHDRAW):
            _append(log, [note], first_place=0)
        return _conclude(current, [note], _other_versions(log, note, but=note) if act == Act.WITHDRAW else [])


def _file(log: LogWriter, rows: list[Entry]) -> None:
    filings = [with_act(row, Act.REFILE, row[KNOWN]) if log.find(address(row)) else row for row in rows]
    # The first place is left for a withdrawal.
    _append(log, filings, first_place=1)


def _append(log: LogWriter, entries: list[Entry], *, first_place: int) -> None:
    log.append([(place, address(entry), entry) for place, entry in enumerate(entries, first_place)])


def _other_versions(log: LogWriter, gone: Entry, *, but: Entry) -> list[str]:
    """Taking back one version of a statement, such as a term that `end` closed, leaves the others."""
    pair = log.pair(gone[ENTITY], gone[RELATION])
    versions = standing([row for row in pair if (row[VALUE], row[AT]) == (gone[VALUE], gone[AT])])
    return [
        f"Another version of this statement stands, {f'until {row.until}' if row.until else 'with no end'}. "
        f"If it is wrong too, withdraw {row.id}."
        for row in map(Row, versions)
        if row.id != Row(but).id
    ]


def _conclude(current: Write, rows: list[Entry], notes: list[str]) -> Amended:
    tally = Tally(itemised=True)
    tally.rows = len(rows)
    for index, row in enumerate(rows):
        tally.identify(index, address(row))
    recorded = min(current.transaction.count_added(), len(rows))
    return Amended(**vars(conclude(current, tally, recorded, current.stamp)), notes=notes)


def _changed(entry: Entry, changes: Mapping[str, Any], stamp: int, by: str) -> Entry:
    fields = {name: value for name, value in Row(entry).to_json().items() if name in FIELDS}
    if entry[SEEN] is None:
        # Left to its default, it follows a corrected start.
        del fields["seen"]
    if "until" in changes or "through" in changes:
        del fields["until"], fields["through"]
    return Admission(lambda: stamp, source=fields["source"], by=by).admit({**fields, **changes}, stamp)[0]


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
