"""Erasure: rows leave the log at all times, and spans of turns are masked.

It reads what is committed, so it must come first in its transaction. It adds no knowledge, and so takes no
stamp. After the commit, `Backend.scrub` removes the bytes.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from hitherto.backends.base import Selection, Transaction
from hitherto.backends.turns import StoredTurn
from hitherto.model.entry import AT, ENTITY, KNOWN, RELATION, Entry, address
from hitherto.model.instant import END_OF_TIME
from hitherto.model.resolution import cardinality_of, not_withdrawn
from hitherto.model.row import start_of
from hitherto.model.turn import MASK
from hitherto.store.admission import Admission
from hitherto.store.constraints import Constraints
from hitherto.store.handle import LATEST, Store
from hitherto.text.packing import pack

SOURCE = "erasure"

_PAGE_ROWS = 2000


def masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with its spans masked at equal length, so that every other span of it stays true."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = MASK * len(letters[start:end])
    return "".join(letters)


class Erasure:
    def __init__(self, store: Store, transaction: Transaction) -> None:
        self._store, self._transaction = store, transaction
        self._eraser = transaction.eraser(store.scope)

    def rewrite(self, stored: StoredTurn, text: str, metadata: Mapping[str, Any]) -> None:
        self._eraser.rewrite_turn(stored, replace(stored.turn, text=text, metadata=metadata), pack(text))

    def delete_rows(self, is_target: Callable[[Entry], bool]) -> int:
        """Delete and count the targets. A value that one of them had superseded does not come back."""
        targets = {position: entry for position, entry in self._entries() if is_target(entry)}
        self._eraser.change_entries([(position, None) for position in targets])
        log = self._transaction.log(self._store.scope)
        admission, constraints = Admission(lambda: END_OF_TIME, source=SOURCE), Constraints(log)
        retractions = []

        @cache
        def starts_left(entity: str, relation: str) -> tuple[int, set[int]]:
            starts = {entry[AT] for entry in not_withdrawn(log.pair(entity, relation))}
            return min(starts, default=END_OF_TIME), starts

        for gone in sorted(not_withdrawn(list(targets.values())), key=lambda entry: entry[KNOWN]):
            entity, relation = gone[ENTITY], gone[RELATION]
            first, starts = starts_left(entity, relation)
            single = cardinality_of(gone, constraints.cardinality(relation, as_known=LATEST)) == "one"
            if single and first < gone[AT] and gone[AT] not in starts:
                row = {"entity": entity, "relation": relation, "value": "", "at": start_of(gone)}
                # At the erased row's own stamp, so that the older value comes back in no past read either.
                retractions.append(admission.admit(row, gone[KNOWN])[0])
        log.append([(place, address(entry), entry) for place, entry in enumerate(retractions)])
        return len(targets)

    def _entries(self) -> Iterator[tuple[int, Entry]]:
        after = 0
        while page := self._store.log.page(Selection(), LATEST, after, _PAGE_ROWS):
            yield from page
            after = page[-1][0]
