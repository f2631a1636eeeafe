"""What rules reason from: a scope's rules and its stated facts, as known at one stamp."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from hitherto import limits
from hitherto.backends.base import Selection
from hitherto.errors import InvalidInput
from hitherto.model import timeline
from hitherto.model.entry import (
    ENTITY,
    EVIDENCE,
    KNOWN,
    PROVENANCE,
    RELATION,
    Entry,
    address,
    is_id,
    unpack_provenance,
)
from hitherto.model.resolution import by_pair
from hitherto.model.row import Interval
from hitherto.model.rules.program import Program, rules_in_force
from hitherto.model.schema import RULE
from hitherto.store.handle import LATEST, Store

_PAGE_ROWS = 20_000
# No index leads with the relation, so past this many of them one walk of the log is cheaper.
_SEPARATE_WALKS = 4


def is_filed(entry: Entry) -> bool:
    """Whether the row is a filed conclusion: its source is `rule`, and its evidence the id of one."""
    return is_id(entry[EVIDENCE]) and unpack_provenance(entry[PROVENANCE])[0] == RULE


class Premises:
    """Filed conclusions are no premises, or they would prove themselves. Nor are the rows in `without`."""

    def __init__(self, store: Store, known: int, without: Collection[bytes] = ()) -> None:
        self._store, self._known, self._without = store, known, without
        self._revision = store.log.profile(RULE).revision
        self._kept: dict[tuple[str, str | None, str | None], list[Interval]] = {}
        self.rows_read = 0
        # Those of `without` that were met.
        self.left_out: set[bytes] = set()

    def program(self) -> Program:
        return Program(self.rules())

    def rules(self) -> dict[str, Entry]:
        kept = self._store.rule_entries
        if (entries := kept.get(self._revision)) is None:
            entries = list(self._walk(Selection(relation=RULE), LATEST))
            kept.clear()
            kept[self._revision] = entries
        return rules_in_force(self._usable(row for row in entries if row[KNOWN] <= self._known))

    def whole(self, relations: Collection[str]) -> dict[str, list[Interval]]:
        """The effective intervals of each relation, pair by pair."""
        wanted: Collection[str | None] = relations if len(relations) <= _SEPARATE_WALKS else [None]
        walks = (self._walk(Selection(relation=relation), self._known) for relation in wanted)
        found: dict[str, list[Entry]] = {relation: [] for relation in relations}
        for entry in self._usable(row for row in chain.from_iterable(walks) if row[RELATION] in found):
            found[entry[RELATION]].append(entry)
        return {relation: self._intervals(relation, entries) for relation, entries in found.items()}

    def matching(self, relation: str, subject: str | None, value: str | None) -> list[Interval]:
        """The same for one subject or one value, through an index. None stands for any."""
        key = relation, subject, value
        if key not in self._kept:
            self._kept[key] = self._look_up(*key)
        return self._kept[key]

    def _look_up(self, relation: str, subject: str | None, value: str | None) -> list[Interval]:
        if subject is None and value is None:
            return self.whole([relation])[relation]
        if subject is None:
            rows = self._walk(Selection(relation=relation, value=value), self._known)
            subjects = sorted({row[ENTITY] for row in rows})
            return [held for each in subjects for held in self.matching(relation, each, value)]
        if value is not None:
            return [held for held in self.matching(relation, subject, None) if held.value == value]
        _, _, entries = self._store.log.entries(subject, relation, "out", self._known)
        return self._intervals(relation, list(self._usable(entries)))

    def _intervals(self, relation: str, entries: list[Entry]) -> list[Interval]:
        shape = self._store.shapes.since(self._revision, relation)
        if shape.independent_edges:
            return timeline.of_independent_edges(entries, [ENTITY])
        declared = shape.cardinality(self._known)
        return [held for pair in by_pair(entries) for held in timeline.of_pair(pair, declared)]

    def _usable(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            self.rows_read += 1
            if self.rows_read > limits.RULE_INPUT_ROWS:
                raise InvalidInput(
                    f"These rules read more than {limits.RULE_INPUT_ROWS:,} rows. Ask for fewer predicates.",
                    "too_many_premises",
                )
            if self._without and (row := address(entry)) in self._without:
                self.left_out.add(row)
            elif not is_filed(entry):
                yield entry

    def _walk(self, selection: Selection, known: int) -> Iterator[Entry]:
        after = 0
        while found := self._store.log.page(selection, known, after, _PAGE_ROWS):
            yield from (entry for _, entry in found)
            if len(found) < _PAGE_ROWS:
                return
            after = found[-1][0]
