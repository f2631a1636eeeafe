"""Tells an undated statement that is sent again from one that is new.

An undated row starts at its write's stamp, so each delivery would have a new id. It is a repeat if an
undated row with the same fields still holds.
"""

from functools import lru_cache
from typing import NamedTuple

from hitherto.backends.base import LogWriter
from hitherto.model import entry as e
from hitherto.model import resolution
from hitherto.model.entry import Entry, is_retraction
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
        self._from_newest = lru_cache(_PAIRS_KEPT)(self._read_newest)
        self._from_all = lru_cache(_PAIRS_KEPT)(self._read_all)
        self._winner_resent: set[tuple[str, str]] = set()

    def stored_twins(self, entry: Entry) -> tuple[Entry | None, Entry | None]:
        """The same undated row if it holds, or else if it lost only a tie."""
        key = entry[e.ENTITY], entry[e.RELATION]
        pair = self._from_newest(*key)
        if pair is None:
            # A hub is read whole only for a value that it may hold.
            if not self._log.ever_had(*key, entry[e.VALUE]):
                return None, None
            pair = self._from_all(*key)
        content = _content(entry)
        if content in pair.holding and pair.tied:
            self._winner_resent.add(key)
        return pair.holding.get(content), pair.tied.get(content)

    def came_with_its_winner(self, entry: Entry) -> bool:
        """Alone, the loser of a tie settles it. With the winner, it is the same tie sent again."""
        return (entry[e.ENTITY], entry[e.RELATION]) in self._winner_resent

    def _read_newest(self, entity: str, relation: str) -> _Pair | None:
        newest = self._log.newest(entity, relation, self._stamp - 1, self._stamp, resolution.NEWEST_FIRST)
        entries = resolution.deciding(newest, self._constraints.cardinality(relation, as_known=self._stamp))
        return None if entries is None else self._judge(relation, entries)

    def _read_all(self, entity: str, relation: str) -> _Pair:
        stamp = self._stamp
        entries = [
            row for row in self._log.pair(entity, relation) if row[e.KNOWN] <= stamp and row[e.AT] < stamp
        ]
        return self._judge(relation, entries)

    def _judge(self, relation: str, entries: list[Entry]) -> _Pair:
        if not entries:
            return _Pair({}, {})
        cardinality = self._constraints.cardinality(relation, as_known=self._stamp)
        held, _ = resolution.resolve(entries, cardinality, as_of=self._stamp)
        rows = resolution.strongest_first(resolution.standing(entries))
        holding = _undated(held + list(filter(is_retraction, resolution.leaders(rows))))
        same_start = [row for row in rows if held and row[e.AT] == held[0][e.AT]]
        tied = _undated(resolution.unended(same_start, as_of=self._stamp))
        return _Pair(holding, {content: row for content, row in tied.items() if content not in holding})


def _undated(rows: list[Entry]) -> dict[object, Entry]:
    return {_content(row): row for row in rows if row[e.AT] == row[e.KNOWN]}


def _content(entry: Entry) -> object:
    source, by, _ = e.unpack_provenance(entry[e.PROVENANCE])
    flags = entry[e.FLAGS] & (e.NAMES | e.PLANNED)
    return entry[e.VALUE], flags, entry[e.UNTIL], entry[e.CONFIDENCE], entry[e.EVIDENCE], source, by
