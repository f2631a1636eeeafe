"""The whole log as JSON-ready rows, and back, with every id, author and stamp."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import lru_cache
from typing import Any

from hitherto import limits
from hitherto.backends.base import Selection
from hitherto.errors import InvalidInput, shown
from hitherto.model.calendar import SECOND
from hitherto.model.entry import KNOWN, RELATION, Act, Entry, act_of, address, with_act
from hitherto.model.instant import BEFORE_ALL, END_OF_TIME, Instant, parse_instant
from hitherto.model.keys import fold, within
from hitherto.model.row import Row
from hitherto.store import decisions
from hitherto.store.admission import Admission, as_mapping
from hitherto.store.constraints import Constraints
from hitherto.store.filing import BATCH_ROWS
from hitherto.store.handle import COMMON_SCOPE, LATEST, Store, Write, exact_name, moment
from hitherto.store.listing import Listing
from hitherto.store.receipt import OnRefused, Receipt, Tally
from hitherto.store.spool import Spool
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
    store.needs_admin("load an export")
    tally = Tally(itemised=False, on_refused=on_refused)
    stream = read_ahead(rows, store)
    with store.write() as current, closing(Spool[tuple[int, Entry]]()) as waiting:
        stamps = _Stamps(current)
        loader = _EntryLoader(current, tally, waiting, merging=not stamps.kept)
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
                    entry = _read_entry(fields)
                    stamp = stamps.for_row(scope, entry[KNOWN])
                    loader.add(scope, index, with_act(entry, act_of(entry), stamp))
            except InvalidInput as error:
                tally.refuse(index, error, row)
        loader.finish_scope()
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
    """Merged rows are bound by the domains and ranges that the tenant had declared before."""

    def __init__(
        self, current: Write, tally: Tally, waiting: Spool[tuple[int, Entry]], *, merging: bool
    ) -> None:
        self._current = current
        self._tally = tally
        self._waiting = waiting
        self._merging = merging
        self._scope: str | None = None
        self._batch: list[tuple[int, bytes, Entry]] = []
        self._acts_met: Counter[tuple[str, bytes]] = Counter()

    def add(self, scope: str, place: int, entry: Entry) -> None:
        if scope != self._scope:
            self.finish_scope()
            self._scope, self._log = scope, self._current.transaction.log(scope)
            self._constraints = Constraints(self._log, declared_by=self._current.transaction.latest_stamp)
        if self._merging and act_of(entry) != Act.FACT and self._repeats_an_act(scope, entry):
            return
        if self._merging and act_of(entry) <= Act.REFILE and self._constraints.may_bind(entry[RELATION]):
            self._waiting.add((place, entry))
        else:
            self._append(place, entry)

    def finish_scope(self) -> None:
        """Rows that need a type have waited until all of the scope's types are in."""
        self._flush()
        for place, entry in self._waiting.drain():
            try:
                if not self._log.find(address(entry)):
                    self._constraints.check(with_act(entry, Act.FACT, LATEST))
            except InvalidInput as error:
                self._tally.refuse(place, error, Row(entry).to_json())
            else:
                self._append(place, entry)
        self._flush()

    def _repeats_an_act(self, scope: str, entry: Entry) -> bool:
        """The nth act on a row is a duplicate if the store's own nth act on it is the same."""
        content = address(entry)
        earlier = (stored for stored in self._log.find(content) if stored[KNOWN] < self._current.stamp)
        acts = [act_of(stored) for stored in sorted(earlier, key=lambda stored: stored[KNOWN])]
        self._acts_met[scope, content] += 1
        return acts[self._acts_met[scope, content] :][:1] == [act_of(entry)]

    def _append(self, place: int, entry: Entry) -> None:
        self._batch.append((place, address(entry), entry))
        if len(self._batch) >= BATCH_ROWS:
            self._flush()

    def _flush(self) -> None:
        if self._batch:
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


def _read_entry(row: Mapping[str, Any]) -> Entry:
    act = _ACTS.get(str(row.get("kind")))
    if act is None:
        raise InvalidInput(f"An export has no rows of the kind {shown(row.get('kind'))}.", "unknown_kind")
    by = within(fold(row.get("by") or "", "by"), limits.NAME_BYTES, "by")
    known = moment(row.get("known"), "known").micros
    # A declaration starts at the stamp that it is given. Here that must be the stamp of its first filing.
    start = parse_instant(row.get("at"), "at").micros
    entry, _ = _admission_for(by).admit({**row, "kind": None}, start)
    if address(entry).hex() != row.get("id"):
        raise InvalidInput(
            "The row's fields do not match its id, so it was changed after the export. "
            "To load an edited file as new facts, remove its kind, id and known.",
            "id_mismatch",
        )
    return with_act(entry, act, known)


@lru_cache(maxsize=16)
def _admission_for(by: str) -> Admission:
    # The row was judged against the clock when it was first written.
    return Admission(lambda: END_OF_TIME, source="import", by=by)
