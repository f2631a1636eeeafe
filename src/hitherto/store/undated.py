"""Tells an undated statement that is sent again from one that is new.

An undated row starts at its write's stamp, so each delivery would have a new id. It is a repeat if an
undated row with the same fields still holds.
"""

from functools import lru_cache
from typing import NamedTuple

from hitherto.backends.base import LogWriter
from hitherto.model import entry as e
from hitherto.model.entry import Entry, is_retraction
from hitherto.model.resolution import leaders, resolve, standing, strongest_first, unended
from hitherto.store.constraints import Constraints

_PAIRS_KEPT = 1024


class _Pair(NamedTuple):
    holding: dict[object, Entry]
    # Rows that were sent together with the one that holds, and lost only the tie.
    tied: dict[object, Entry]


class Repeats:
    """Judges the undated rows of one stamp."""

    def __init__(self, log: LogWriter, constraints: Constraints, stamp: int) -> None:
        self._log = log
        self._constraints = constraints
        self._stamp = stamp
        self._pair = lru_cache(_PAIRS_KEPT)(self._read_pair)
        self._winner_resent: set[tuple[str, str]] = set()

    def of_holding(self, entry: Entry) -> Entry | None:
        key = entry[e.ENTITY], entry[e.RELATION]
        pair = self._pair(*key)
        stored = pair.holding.get(_content(entry))
        if stored and pair.tied:
            self._winner_resent.add(key)
        return stored

    def of_tied(self, entry: Entry) -> Entry | None:
        return self._pair(entry[e.ENTITY], entry[e.RELATION]).tied.get(_content(entry))

    def came_with_its_winner(self, entry: Entry) -> bool:
        """Alone, the loser of a tie settles it. With the winner, it is the same tie sent again."""
        return (entry[e.ENTITY], entry[e.RELATION]) in self._winner_resent

    def _read_pair(self, entity: str, relation: str) -> _Pair:
        stamp = self._stamp
        entries = [
            row for row in self._log.pair(entity, relation) if row[e.KNOWN] <= stamp and row[e.AT] < stamp
        ]
        if not entries:
            return _Pair({}, {})
        held, _ = resolve(entries, self._constraints.cardinality(relation, as_known=stamp), as_of=stamp)
        first = leaders(strongest_first(standing(entries)))
        holding = _undated(held + list(filter(is_retraction, first)))
        same_start = [row for row in standing(entries) if held and row[e.AT] == held[0][e.AT]]
        tied = _undated(unended(same_start, as_of=stamp))
        return _Pair(holding, {content: row for content, row in tied.items() if content not in holding})


def _undated(rows: list[Entry]) -> dict[object, Entry]:
    return {_content(row): row for row in rows if row[e.AT] == row[e.KNOWN]}


def _content(entry: Entry) -> object:
    source, by, _ = e.unpack_provenance(entry[e.PROVENANCE])
    flags = entry[e.FLAGS] & (e.NAMES | e.PLANNED)
    return entry[e.VALUE], flags, entry[e.UNTIL], entry[e.CONFIDENCE], entry[e.EVIDENCE], source, by
