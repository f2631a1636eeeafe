"""Checks a whole store, and makes again what is derived.

All but the check of storage goes through the ordinary readers, so it serves every back end. No message
quotes a stored value or turn: a report may be shown to someone who may not read those.
"""

import struct
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from hitherto import limits
from hitherto.backends.base import Selection
from hitherto.backends.decisions import Record
from hitherto.backends.turns import StoredTurn
from hitherto.backends.upkeep import Damage
from hitherto.errors import Error, StoreError, shown
from hitherto.memory import identity
from hitherto.memory.records import is_statement, statement_of
from hitherto.memory.vectors import BATCH, Vectors
from hitherto.model.document import DOCUMENT, NOTE, PASSAGE
from hitherto.model.entry import (
    EVIDENCE,
    KNOWN,
    PROVENANCE,
    RELATION,
    VALUE,
    Entry,
    address,
    unpack_provenance,
)
from hitherto.model.fact import cited
from hitherto.model.instant import BEFORE_ALL
from hitherto.model.turn import MASK, Turn
from hitherto.store.handle import COMMON_SCOPE, LATEST, RESERVED, Store
from hitherto.text.packing import pack, spans

_PAGE_ROWS = 5000
_PAGE_TURNS = 250
_BROKEN = ("damaged_file", "missing_table")
# What decoding raises when a stored field is not of its kind.
_GARBLED = (ValueError, TypeError, KeyError, AttributeError, IndexError, struct.error)


@dataclass
class Verified:
    """`damage` is what is wrong now. `unlisted` counts, by code, what is left out of it for length."""

    checked: Counter[str] = field(default_factory=Counter)
    damage: list[Damage] = field(default_factory=list)
    unlisted: Counter[str] = field(default_factory=Counter)
    repaired: list[Damage] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.damage

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "checked": dict(self.checked),
            "damage": [each._asdict() for each in self.damage],
            "unlisted": dict(self.unlisted),
            "repaired": [each._asdict() for each in self.repaired],
            "notes": self.notes,
        }

    def add(self, damage: Damage) -> None:
        if sum(each.code == damage.code for each in self.damage) < limits.DAMAGE_LISTED:
            self.damage.append(damage)
        else:
            self.unlisted[damage.code] += 1

    def merge(self, part: "Verified") -> None:
        self.checked.update(part.checked)
        self.unlisted.update(part.unlisted)
        for damage in part.damage:
            self.add(damage)


def verify(store: Store, vectors_for: Callable[[str], Vectors | None], *, repair: bool) -> Verified:
    """`vectors_for` gives a tenant's embedder, which a repair may need."""
    before, stale = _examine(store)
    if not repair or not any(damage.repairable for damage in before.damage):
        return before
    if any(damage.code in _BROKEN for damage in before.damage):
        before.notes.append("Nothing was repaired: writing to a broken file could lose more of it.")
        return before
    notes = []
    try:
        # Indexes come first, since the scopes are read through them.
        if any(damage.repairable for damage in store.backend.upkeep().check()):
            store.backend.upkeep().repair()
            stale = _examine(store)[1]
    except StoreError as error:
        notes.append(f"The indexes were not repaired. {error}")
    for scope in stale:
        try:
            scope.index_again(vectors_for(scope.store.tenant))
        except Error as error:
            notes.append(f"{scope.place}: the turns were not indexed again. {error}")
    after = _examine(store)[0]
    after.repaired = [each for each in before.damage if each.repairable and each not in after.damage]
    after.notes += notes
    return after


def _examine(store: Store) -> tuple[Verified, list["_Scope"]]:
    """Also gives the scopes that have turns to index again."""
    backend, stale = store.backend, []
    result = Verified(Counter(tenants=0, scopes=0, rows=0, turns=0, decisions=0))
    for damage in backend.upkeep().check():
        result.add(damage)
    if any(each.code in (*_BROKEN, "missing_index") for each in result.damage):
        result.notes.append("Rows and turns can't be checked until that is mended.")
        return result, []
    for tenant in backend.tenants():
        # Keys, holds and the audit are checked too, but are not what their owner would count.
        is_counted = not tenant.startswith(RESERVED)
        result.checked["tenants"] += is_counted
        for name in backend.scopes(tenant):
            scope = _Scope(Store(backend, tenant, name))
            if scope.found.damage:
                # It may have been read across a write, so it is read again with the writers held back.
                with suppress(StoreError), backend.transaction(tenant):
                    scope = _Scope(scope.store)
            if not is_counted:
                scope.found.checked.clear()
            result.merge(scope.found)
            stale += [scope] if scope.stale_turns else []
    return result, stale


class _Scope:
    """One reading of a scope, and what it found."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.found = Verified(Counter(scopes=1))
        self.stale_turns: set[int] = set()
        own = "" if store.scope == COMMON_SCOPE else f", scope {shown(store.scope)}"
        self.place = f"Tenant {shown(store.tenant)}{own}"
        self._turns = store.backend.turns(store.tenant, store.scope)
        for what, check in (
            ("rows", self._check_rows),
            ("turns", self._check_turns),
            ("decision records", self._check_records),
        ):
            try:
                check()
            except (*_GARBLED, StoreError) as error:
                if isinstance(error, StoreError) and error.code != "damaged":
                    raise
                self._report("unreadable", f"some {what} can't be read ({type(error).__name__})")

    def index_again(self, vectors: Vectors | None) -> None:
        store, model = self.store, self._turns.state().model
        if model:
            # Their old vectors are about to go, so first see that new ones can be made.
            if vectors is None:
                raise StoreError("That needs the embedder that made their vectors.", "embedder_mismatch")
            vectors.check(model)
        numbers = sorted(self.stale_turns)
        for start in range(0, len(numbers), BATCH):
            batch = numbers[start : start + BATCH]
            with store.backend.transaction(store.tenant) as transaction:
                embedded = [number for number in batch if number <= self._turns.last_embedded(model)]
                transaction.turns(store.scope).add_vectors(model, [(number, b"") for number in embedded])
                for stored in self._turns.numbered(batch):
                    transaction.eraser(store.scope).rewrite_turn(stored, stored.turn, pack(stored.turn.text))
                transaction.commit(transaction.latest_stamp)
            if vectors and embedded:
                vectors.embed_again(store.scope, embedded)

    def _report(self, code: str, what: str, *, repairable: bool = False) -> None:
        self.found.add(Damage(code, f"{self.place}: {what}.", repairable))

    def _check_rows(self) -> None:
        store, after = self.store, 0
        while page := store.log.page(Selection(), LATEST, after, _PAGE_ROWS):
            filed = store.backend.upkeep().addresses(store.tenant, store.scope, after, page[-1][0])
            stamp = store.log.latest_stamp()
            for position, entry in page:
                if position not in filed or not address(entry).startswith(filed[position]):
                    self._report("wrong_address", f"the row at position {position} does not match its id")
                if not BEFORE_ALL < entry[KNOWN] <= stamp:
                    self._report(
                        "wrong_stamp", f"the row at position {position} has a stamp that no write took"
                    )
            self._check_evidence([entry for _, entry in page])
            self.found.checked["rows"] += len(page)
            after = page[-1][0]

    def _check_evidence(self, entries: list[Entry]) -> None:
        citing = [(entry, *link) for entry in entries if (link := _turn_behind(entry))]
        ids, lengths = sorted({turn for _, turn, _ in citing}), {}
        for start in range(0, len(ids), _PAGE_TURNS):
            for stored in self._turns.with_ids(ids[start : start + _PAGE_TURNS]):
                lengths[stored.turn.id] = len(stored.turn.text)
        for entry, turn, (start, end) in citing:
            if not start <= end <= lengths.get(turn, -1):
                lost = "words that are not in" if turn in lengths else "the missing"
                self._report("broken_evidence", f"row {address(entry).hex()} cites {lost} turn {turn}")

    def _check_turns(self) -> None:
        latest = BEFORE_ALL
        together: Counter[tuple[str, int | None]] = Counter()
        for page in self._pages_of_turns():
            stamp, after = self.store.log.latest_stamp(), page[0].number - 1
            packed = {row.number: row[-3:] for row in self._turns.index_rows(after, len(page))}
            for number, _, turn in page:
                group = (
                    turn.session,
                    None if turn.role in (DOCUMENT, NOTE) or not turn.dated else turn.at.micros,
                )
                together[group] += 1
                if latest <= turn.known.micros <= stamp:
                    latest = turn.known.micros
                else:
                    self._report("wrong_stamp", f"turn {turn.id} has a stamp out of order")
                if not _matches_its_id(turn, together[group]):
                    self._report("wrong_address", f"turn {turn.id} does not match its id")
                elif packed.get(number) != pack(turn.text):
                    self.stale_turns.add(number)
                    self._report("stale_index", f"turn {turn.id} is indexed by other words", repairable=True)
            self._check_vectors(page)
            self.found.checked["turns"] += len(page)

    def _pages_of_turns(self) -> Iterator[list[StoredTurn]]:
        after = 0
        while page := self._turns.page(after, _PAGE_TURNS):
            yield page
            after = page[-1].number

    def _check_vectors(self, page: list[StoredTurn]) -> None:
        import numpy as np

        state = self._turns.state()
        for model in (each for each in self._turns.models() if each.id == state.model):
            vectors = dict(self._turns.vectors(model.id, page[0].number - 1, len(page)))
            for number, passages, turn in (each for each in page if each.number <= state.last_embedded):
                # A probe has four bytes for each dimension, and a passage's vector two.
                size, data = len(spans(passages)) * len(model.probe) // 2, vectors.get(number)
                if data is None or len(data) != size or not np.isfinite(np.frombuffer(data, "<f2")).all():
                    self.stale_turns.add(number)
                    self._report("bad_vector", f"turn {turn.id} has no sound vector", repairable=True)

    def _check_records(self) -> None:
        reader, after = self.store.backend.decisions(self.store.tenant, self.store.scope), ""
        while page := reader.page(after, _PAGE_TURNS):
            for record in filter(is_statement, page):
                self._check_statement(record)
            self.found.checked["decisions"] += len(page)
            after = page[-1].id

    def _check_statement(self, record: Record) -> None:
        try:
            rows = list(map(bytes.fromhex, statement_of(record).rows))
        except _GARBLED:
            self._report("unreadable", f"decision {record.id} can't be read")
            return
        for row in rows:
            if not self.store.log.find(row):
                self._report("missing_row", f"row {row.hex()}, which decision {record.id} filed, is missing")


def _turn_behind(entry: Entry) -> tuple[str, tuple[int, int]] | None:
    """The turn that a row stands on, and the words in it."""
    # A row that came from a file is vouched for by that file, whatever it cites.
    if unpack_provenance(entry[PROVENANCE])[2]:
        return None
    if entry[RELATION] == PASSAGE and entry[VALUE]:
        return entry[VALUE].partition(" ")[0], (0, 0)
    return cited(entry[EVIDENCE])


def _matches_its_id(turn: Turn, most_equals: int) -> bool:
    """True too where the id can't be worked out again: for an undated turn, or one that was masked."""
    labels = turn.speaker, turn.session, turn.message_id
    if identity.is_keyed(turn.id) or any(MASK in (text or "") for text in (turn.text, *labels)):
        return True
    if turn.message_id is not None:
        return turn.id == identity.address("id", turn.session, turn.message_id)
    content: tuple[object, ...] = (turn.role, turn.session, turn.speaker, turn.text)
    if turn.role not in (DOCUMENT, NOTE):
        if not turn.dated:
            return True
        content = (identity.address("dated", turn.session, *identity.wording(turn), turn.at.micros),)
    return any(turn.id == identity.address(*content, nth + 1) for nth in range(most_equals))
