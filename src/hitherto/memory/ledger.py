"""One scope's statements inside a transaction, and the rows that keep the log in step with them.

Invariant: after `close`, the log holds the rows that each statement's ruling calls for. A row that is no
longer called for is withdrawn, never changed, so no `as_known` answer moves. What a user withdrew stays so.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from hitherto import limits
from hitherto.backends.base import Selection
from hitherto.backends.decisions import Record
from hitherto.memory.records import encode, is_statement, statement_of
from hitherto.memory.statement import Statement, Term
from hitherto.memory.topics import Topics, link_key
from hitherto.model.entry import (
    ENTITY,
    FLAGS,
    KNOWN,
    NAMES,
    PROVENANCE,
    Act,
    Entry,
    address,
    unpack_provenance,
    with_act,
)
from hitherto.model.fact import SAME, cite
from hitherto.model.instant import END_OF_TIME
from hitherto.model.keys import cut
from hitherto.model.resolution import Cardinality, is_withdrawn
from hitherto.model.schema import declared_value, subject_for
from hitherto.store.admission import Admission
from hitherto.store.handle import LATEST, Store, Write

# Under each key, a statement sees this many others on either side of it in time.
NEIGHBOURS = 8
# The source of the declarations and links that the pipeline files. Many turns share one, so it has no `by`.
SOURCE = "pipeline"

Link = tuple[str, str]


class Ledger:
    def __init__(self, store: Store, write: Write, topics: Topics) -> None:
        self._store, self._stamp, self._topics = store, write.stamp, topics
        self._log = write.transaction.log(store.scope)
        self.records = write.transaction.decisions(store.scope)
        self._admission_for = lru_cache(_admission_for)
        self._loaded: dict[str, Statement] = {}
        self._changed: dict[str, frozenset[int]] = {}
        self._removed: list[Statement] = []
        # Each link that was touched, and whether a statement held it when the transaction began.
        self._links: dict[Link, bool] = {}
        self._declared: dict[str, Cardinality | None] = {}
        self._new: dict[bytes, Entry] = {}

    def __getitem__(self, id_: str) -> Statement:
        return self._loaded[id_]

    def get(self, id_: str) -> Statement | None:
        return self._loaded.get(id_)

    def of_turns(self, numbers: Sequence[int]) -> list[Statement]:
        return self._load(self.records.of_turns(numbers))

    def near(self, keys: Iterable[int], statement: Statement, limit: int = NEIGHBOURS) -> list[Statement]:
        """The other statements under some keys, in the order in which they were said."""
        ids = self.records.near(keys, statement.said.micros, statement.number, limit) - {statement.id}
        if missing := [id_ for id_ in ids if id_ not in self._loaded]:
            self._load(self.records.get(missing))
        return sorted(map(self._loaded.__getitem__, ids), key=lambda each: each.order)

    def _load(self, records: list[Record]) -> list[Statement]:
        for record in records:
            if record.id not in self._loaded and is_statement(record):
                self._loaded[record.id] = statement_of(record)
        return [self._loaded[record.id] for record in records if record.id in self._loaded]

    def put(self, statement: Statement) -> None:
        """Others can find it at once. Its body and rows are written by `close`."""
        before = self._loaded.get(statement.id)
        if before == statement:
            return
        self._loaded[statement.id] = statement
        if before is None or before.resolved != statement.resolved:
            self._touch(statement.resolved.links, before.resolved.links if before else ())
            keys = self._changed[statement.id] = self._topics.offered(statement)
            self.records.put(self._record(statement, keys, ""))
        elif statement.id not in self._changed:
            self._changed[statement.id] = self._topics.offered(statement)

    def remove(self, statement: Statement) -> None:
        self._touch(statement.resolved.links)
        self.records.remove(statement.id)
        self._changed.pop(statement.id, None)
        self._removed.append(self._loaded.pop(statement.id))

    def is_undone(self, link: Link) -> bool:
        """Whether a user has withdrawn a link that statements still call for."""
        self._touch([link])
        return self._links[link] and self._is_withdrawn(address(self._link_row(link)))

    def has_lost_rows(self, statement: Statement) -> bool:
        """Whether a user has withdrawn all the rows that it filed."""
        return bool(statement.rows) and all(self._is_withdrawn(bytes.fromhex(row)) for row in statement.rows)

    def _touch(self, *links: Iterable[Link]) -> None:
        for link in {link for each in links for link in each} - self._links.keys():
            self._links[link] = self._is_held(link)

    def _is_held(self, link: Link) -> bool:
        return bool(self.records.near([link_key(link)], 0, 0, 1))

    def _is_withdrawn(self, row: bytes) -> bool:
        entries = self._log.find(row)
        return bool(entries) and is_withdrawn(entries)

    def close(self) -> int:
        """Write all that changed, and count the entries that this adds to the log."""
        old = {bytes.fromhex(row) for statement in self._removed for row in statement.rows}
        for id_, keys in self._changed.items():
            statement = self._loaded[id_]
            had = list(map(bytes.fromhex, statement.rows))
            wanted = {address(entry): entry for entry in self._rows(statement)}
            if wanted.keys() != set(had) and not self.has_lost_rows(statement):
                old.update(row for row in had if row not in wanted)
                self._new |= {row: entry for row, entry in wanted.items() if row not in had}
                statement = replace(statement, rows=tuple(row.hex() for row in wanted))
            self.records.put(self._record(statement, keys, encode(statement)))
        for link, was_held in self._links.items():
            entry, is_held = self._link_row(link), self._is_held(link)
            if is_held and not was_held:
                self._new[address(entry)] = entry
            elif was_held and not is_held:
                old.add(address(entry))
        entries = [*self._withdrawals(old - self._new.keys()), *self._filings(self._new.keys() - old)]
        self._log.append([(place, address(entry), entry) for place, entry in enumerate(entries)])
        return len(entries)

    def _withdrawals(self, rows: set[bytes]) -> list[Entry]:
        stored = filter(None, map(self._log.find, sorted(rows)))
        return [with_act(each[0], Act.WITHDRAW, self._stamp) for each in stored if not is_withdrawn(each)]

    def _filings(self, rows: set[bytes]) -> list[Entry]:
        filings = []
        for row, entry in self._new.items():
            stored = self._log.find(row)
            if row in rows and (not stored or is_withdrawn(stored)):
                filings.append(with_act(entry, Act.REFILE, self._stamp) if stored else entry)
        return filings

    def _record(self, statement: Statement, keys: frozenset[int], body: str) -> Record:
        row = bytes.fromhex(statement.rows[0]) if statement.rows else None
        return Record(statement.id, statement.number, statement.said.micros, self._stamp, keys, row, body)

    def _entry(self, by: str = "", **row: Any) -> Entry:
        return self._admission_for(by).admit(row, self._stamp)[0]

    def _link_row(self, link: Link) -> Entry:
        name, entity = (cut(each, limits.ENTITY_BYTES) for each in link)
        return self._entry(entity=name, relation=SAME, value=entity, names=True, at="unknown")

    def _rows(self, statement: Statement) -> list[Entry]:
        claim, said, terms = statement.claim, statement.said, statement.ruling.terms
        if not terms or not statement.entity or not statement.value:
            return []
        if self._cardinality(statement) is None and (ends := statement.ruling.ends):
            # The store will not supersede it, so the row says when it ends.
            terms = tuple(Term(at, min(until or ends, ends)) for at, until in terms if at < ends)
        steps = "; ".join(f"{place}. {step}" for place, step in enumerate(claim.steps, 1))
        value = f"{statement.value}: {steps}" if steps else statement.value
        # The words that do not fit a row stay in the turn, which the row cites.
        shared: dict[str, Any] = {
            "entity": cut(statement.entity, limits.ENTITY_BYTES),
            "relation": statement.relation,
            "value": cut(value, limits.ENTITY_BYTES if claim.names else limits.SCALAR_BYTES),
            "names": claim.names,
            "source": statement.speaker,
            "by": statement.by,
            "evidence": cite(statement.turn, claim.span),
            "confidence": min(claim.confidence, statement.authority),
        }
        return [
            self._entry(**shared, at=at, until=until, seen=said, planned=at > said) for at, until in terms
        ]

    def _cardinality(self, statement: Statement) -> Cardinality | None:
        """The relation's cardinality. It is declared here, unless that would change others' facts."""
        relation, wanted = statement.relation, statement.ruling.cardinality
        if relation not in self._declared:
            declarations = self._log.pair(subject_for(relation), "cardinality")
            newest = max(declarations, key=lambda entry: entry[KNOWN], default=None)
            ours = newest is not None and unpack_provenance(newest[PROVENANCE])[0] == SOURCE
            declared: Any = declared_value(declarations)
            if (ours and declared != wanted) or (newest is None and not self._is_shared(statement)):
                entry = self._entry(entity=subject_for(relation), relation="cardinality", value=wanted)
                self._new[address(entry)], declared = entry, wanted
            self._declared[relation] = declared
        return self._declared[relation]

    def _is_shared(self, statement: Statement) -> bool:
        """Whether other entities have rows of this relation that are read with the other cardinality."""
        log, edges = self._store.log, statement.ruling.cardinality == "one"
        if statement.relation not in log.relations():
            return False
        rows = log.page(Selection(relation=statement.relation), LATEST, 0, NEIGHBOURS)
        return any(row[ENTITY] != statement.entity and bool(row[FLAGS] & NAMES) == edges for _, row in rows)


def _admission_for(by: str) -> Admission:
    # A turn's time was judged when the turn was stored.
    return Admission(lambda: END_OF_TIME, source=SOURCE, by=by)
