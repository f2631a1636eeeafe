"""The whole log as JSON-ready rows, and back, with every id, author and stamp."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hitherto import limits
from hitherto.backends.base import LogWriter, Selection
from hitherto.errors import InvalidInput, shown
from hitherto.model.calendar import SECOND
from hitherto.model.entry import KNOWN, Act, Entry, act_of, address, with_act
from hitherto.model.instant import BEFORE_ALL, END_OF_TIME, Instant
from hitherto.model.keys import fold, within
from hitherto.store import decisions
from hitherto.store.admission import Admission, as_mapping
from hitherto.store.filing import BATCH_ROWS
from hitherto.store.handle import COMMON_SCOPE, Store, Write, exact_name, moment
from hitherto.store.listing import Listing
from hitherto.store.receipt import OnRefused, Receipt, Tally
from hitherto.store.turns import TurnLoader, list_turns
from hitherto.store.writing import conclude, read_ahead

_ACTS = {act.name.lower(): act for act in Act}


def dump(store: Store, as_known: object = None) -> Iterator[dict[str, Any]]:
    """A scope's log and turns. From the common scope, the whole tenant's: other scopes' rows name theirs."""
    pinned = store.pin(as_known)
    for scope in store.backend.scopes(store.tenant) if store.scope == COMMON_SCOPE else [store.scope]:
        label = {} if scope == store.scope else {"scope": scope}
        for row in Listing(store.in_scope(scope), Selection(), pinned, 0, None):
            yield row.to_json() | label
        for turn in list_turns(store.in_scope(scope), pinned):
            yield {"kind": "turn", **turn.to_json(), **label}
        yield from (row | label for row in decisions.dump_decisions(store.in_scope(scope), pinned))


def load_dump(
    store: Store, rows: Iterable[object], *, dry_run: bool = False, on_refused: OnRefused | None = None
) -> tuple[Receipt, bool]:
    """Load what `dump` gave, as one write. Also returns whether the stamps were kept.

    They are kept in an empty tenant. Any other has a past that must not change, so there the rows get new
    stamps, in their old order, which keeps what corrects what.
    """
    tally = Tally(itemised=False, on_refused=on_refused)
    stream = read_ahead(rows)
    with store.write() as current:
        stamps = _Stamps(current)
        loader = _EntryLoader(current, merging=not stamps.kept)
        turns = TurnLoader(current.transaction, stamps.for_row)
        records = 0
        for index, row in enumerate(stream):
            tally.rows += 1
            try:
                fields = dict(as_mapping(row))
                scope = _scope_for(fields.pop("scope", None), store)
                if fields.get("kind") == "turn":
                    turns.add(scope, fields)
                elif fields.get("kind") in decisions.KINDS:
                    records += decisions.load_decision(current.transaction, scope, fields, stamps.last)
                else:
                    act, entry = _read_entry(fields)
                    loader.add(scope, index, with_act(entry, act, stamps.for_row(scope, entry[KNOWN])))
            except InvalidInput as error:
                tally.refuse(index, error, row)
        loader.flush()
        recorded = current.transaction.count_added() + turns.recorded + records
        return conclude(current, tally, recorded, stamps.last, dry_run=dry_run), stamps.kept


class _Stamps:
    def __init__(self, current: Write) -> None:
        self.kept = current.transaction.latest_stamp == BEFORE_ALL
        self.last = BEFORE_ALL if self.kept else current.stamp - 1
        self._latest_allowed = current.stamp + limits.CLOCK_SKEW_SECONDS * SECOND
        self._previous: tuple[str, int] | None = None

    def for_row(self, scope: str, known: int) -> int:
        if not self.kept:
            self.last += (scope, known) != self._previous
            self._previous = scope, known
            return self.last
        if known > self._latest_allowed:
            raise InvalidInput(
                f"known ({Instant(known)}) is in the future. Check the clock.", "known_in_future"
            )
        self.last = max(self.last, known)
        return known


class _EntryLoader:
    def __init__(self, current: Write, *, merging: bool) -> None:
        self._current = current
        self._merging = merging
        self._scope: str | None = None
        self._log: LogWriter | None = None
        self._batch: list[tuple[int, bytes, Entry]] = []
        self._acts_met: Counter[tuple[str, bytes]] = Counter()

    def add(self, scope: str, place: int, entry: Entry) -> None:
        if scope != self._scope or self._log is None:
            self.flush()
            self._scope, self._log = scope, self._current.transaction.log(scope)
        content = address(entry)
        if self._merging and act_of(entry) != Act.FACT:
            # The nth act on a row is a duplicate if the store's own nth act on it is the same.
            earlier = (stored for stored in self._log.find(content) if stored[KNOWN] < self._current.stamp)
            acts = [act_of(stored) for stored in sorted(earlier, key=lambda stored: stored[KNOWN])]
            self._acts_met[scope, content] += 1
            if acts[self._acts_met[scope, content] :][:1] == [act_of(entry)]:
                return
        self._batch.append((place, content, entry))
        if len(self._batch) >= BATCH_ROWS:
            self.flush()

    def flush(self) -> None:
        if self._log:
            self._log.append(self._batch)
        self._batch = []


def _scope_for(named: object, store: Store) -> str:
    if named is None or named == store.scope:
        return store.scope
    if store.scope != COMMON_SCOPE:
        raise InvalidInput(
            f"The row belongs to the scope {shown(named)}. Import a whole tenant's export with no scope.",
            "other_scope",
        )
    return exact_name(named, "scope")


def _read_entry(row: Mapping[str, Any]) -> tuple[Act, Entry]:
    act = _ACTS.get(str(row.get("kind")))
    if act is None:
        raise InvalidInput(f"An export has no rows of the kind {shown(row.get('kind'))}.", "unknown_kind")
    by = within(fold(row.get("by") or "", "by"), limits.NAME_BYTES, "by")
    # The row was judged against the clock when it was first written.
    admission = Admission(lambda: END_OF_TIME, source="import", by=by)
    known = moment(row.get("known"), "known").micros
    entry, took_stamp = admission.admit(row, known)
    if took_stamp and row.get("at") is not None:
        # A declaration starts at the stamp of its first filing, which a note on it does not have.
        entry, _ = admission.admit(row, moment(row["at"], "at").micros)
        entry = with_act(entry, Act.FACT, known)
    if address(entry).hex() != row.get("id"):
        raise InvalidInput(
            "The row's fields do not match its id, so it was changed after the export. "
            "To load an edited file as new facts, remove its kind, id and known.",
            "id_mismatch",
        )
    return act, entry
