"""What must change in one (entity, relation) pair so that a source says what its snapshot says. Pure.

Invariant: comparing a snapshot with the result of applying it gives no change.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from hitherto.model import entry as e
from hitherto.model.entry import AT, CONFIDENCE, EVIDENCE, FLAGS, NAMES, SEEN, UNTIL, VALUE, Entry
from hitherto.model.instant import END_OF_TIME, UNKNOWN, Instant
from hitherto.model.resolution import standing

Missing: TypeAlias = Literal["end", "withdraw"]
Kind: TypeAlias = Literal["added", "corrected", "ended", "withdrawn"]
_Value: TypeAlias = tuple[str, int]
_Statement: TypeAlias = tuple[_Value, int]

_PRECISION_BITS = 3


class Listed(NamedTuple):
    """A row of the snapshot. One that is undated has an unknown start until it is given one."""

    place: int
    entry: Entry
    undated: bool


class Step(NamedTuple):
    """`new` has the versions to file, and `old` is a version that stood. `vanished` feeds the guard."""

    kind: Kind
    new: list[Entry]
    old: Entry | None = None
    vanished: bool = False


class Comparison:
    def __init__(self, effective: Instant, previous: int, missing: Missing) -> None:
        self._effective = effective
        self._date = effective.micros
        self._previous = previous
        self._missing = missing

    def steps(
        self, listed: list[Listed], stored: list[Entry], *, one_valued: bool, is_spared: Callable[[str], bool]
    ) -> Iterator[Step]:
        """`stored` has the source's own entries. A value that `is_spared` may be that of a refused row."""
        old: dict[_Statement, list[Entry]] = {}
        for row in standing(stored):
            old.setdefault(statement_of(row), []).append(row)
        new: dict[_Statement, dict[object, Entry]] = {}
        for row in self._with_starts(listed, old):
            new.setdefault(statement_of(row), {}).setdefault(_content(row), row)
        absent: dict[_Value, list[Entry]] = {}
        for statement, versions in old.items():
            if statement not in new and not is_spared(statement[0][0]):
                absent.setdefault(statement[0], []).append(max(versions, key=_end))
        starts = (row[AT] for rows in new.values() for row in rows.values() if self._holds(row))
        holder_since = max(starts, default=None) if one_valued else None
        for statement, contents in new.items():
            rows = list(contents.values())
            if statement not in old:
                yield from self._arrival(rows, absent.get(statement[0], []), holder_since)
            elif contents.keys() != set(map(_content, old[statement])):
                yield Step("corrected", rows, old[statement][0])
        for rows in absent.values():
            for row in rows:
                yield from self._departure(row, holder_since)

    def is_at_stake(self, row: Entry) -> bool:
        """Whether a standing row would change if the snapshot left it out."""
        if self._missing == "end":
            return _end(row) > self._date
        # A term that an earlier snapshot ended by leaving it out can't go missing again.
        return row[UNTIL] is None or row[UNTIL] != row[SEEN] or bool(row[FLAGS] & e.THROUGH)

    def _arrival(self, rows: list[Entry], absent: list[Entry], holder_since: int | None) -> Iterator[Step]:
        """A new statement, which takes the place of the absent terms of its value that it overlaps."""
        start, end = rows[0][AT], max(map(_end, rows))
        replaced = []
        for term in [term for term in absent if term[AT] < end and start < _end(term)]:
            absent.remove(term)
            if term[AT] <= self._previous < start and self._missing == "end":
                # It began since the source last spoke, so it is a new term and no correction.
                yield from self._departure(term, holder_since, successor=rows[0])
            else:
                replaced.append(term)
        yield Step("corrected", rows, replaced[0]) if replaced else Step("added", rows)
        yield from (Step("withdrawn", [], term) for term in replaced[1:])

    def _departure(
        self, row: Entry, holder_since: int | None, successor: Entry | None = None
    ) -> Iterator[Step]:
        vanished = holder_since is None and successor is None
        # Ended, a later value would still hide the one that the snapshot says has held all along.
        if holder_since is not None and row[AT] >= holder_since:
            yield Step("withdrawn", [], row)
        elif not self.is_at_stake(row):
            return
        elif self._missing == "withdraw" or row[AT] >= self._date:
            yield Step("withdrawn", [], row, vanished)
        else:
            yield Step("ended", [self._ended(row, successor)], row, vanished)

    def _ended(self, row: Entry, successor: Entry | None) -> Entry:
        until, precision = self._date, int(self._effective.precision)
        if successor and successor[AT] < until:
            until, precision = successor[AT], successor[FLAGS] >> e.AT_PRECISION & _PRECISION_BITS
        flags = row[FLAGS] % e.FIRST_ACT_FLAG & ~(e.THROUGH | _PRECISION_BITS << e.UNTIL_PRECISION)
        flags |= precision << e.UNTIL_PRECISION
        return (*row[:UNTIL], until, row[e.KNOWN], row[CONFIDENCE], flags, *row[SEEN:])

    def _holds(self, row: Entry) -> bool:
        return row[AT] <= self._date < _end(row)

    def _with_starts(self, listed: list[Listed], old: dict[_Statement, list[Entry]]) -> Iterator[Entry]:
        """The rows, with each undated one at the start of the stored term that it goes on with."""
        undated: dict[_Value, list[Entry]] = {}
        dated = set()
        for _, row, is_undated in listed:
            if is_undated:
                undated.setdefault(statement_of(row)[0], []).append(row)
            else:
                dated.add(statement_of(row))
                yield row
        terms: dict[_Value, list[Entry]] = {}
        for statement, versions in old.items():
            if statement[0] in undated and statement not in dated:
                terms.setdefault(statement[0], []).extend(versions)
        for value, rows in undated.items():
            yield from self._continued(rows, sorted(terms.get(value, []), key=lambda term: -term[AT]))

    def _continued(self, rows: list[Entry], terms: list[Entry]) -> Iterator[Entry]:
        """The undated rows of one value, given its stored terms with the latest first."""
        by_end = {term[UNTIL]: term for term in terms}
        past = [row for row in rows if _end(row) <= self._date]
        taken = {by_end[row[UNTIL]][AT] for row in past if row[UNTIL] in by_end}
        # A term that ends just now was left out of an earlier file of the same date.
        reopened = (t for t in terms if t[UNTIL] == self._date and t[AT] not in taken)
        current = next(filter(self._holds, terms), None) or next(reopened, None)
        for row in rows:
            if _end(row) > self._date:
                if current:
                    taken.add(current[AT])
                yield _like(row, current) if current else starting(row, self._effective)
        for row in past:
            free = (term for term in terms if term[AT] < _end(row) and term[AT] not in taken)
            term = by_end.get(row[UNTIL]) or next(free, None)
            if term:
                taken.add(term[AT])
            yield _like(row, term) if term else starting(row, Instant(UNKNOWN))


def is_unchanged(listed: list[Listed], stored: list[Entry]) -> bool:
    """A quick proof for the usual pair: each stored entry is a different value that is listed as it was."""
    if len(listed) != len(stored):
        return False
    by_value = {row[VALUE]: row for row in stored}
    for _, row, undated in listed:
        old = by_value.pop(row[VALUE], None)
        if (
            old is None
            or old[FLAGS] & ~(e.FIRST_ACT_FLAG - 1 - NAMES) != row[FLAGS] & NAMES
            or (old[FLAGS] & e.PLANNED if undated else old[AT] != row[AT])
            or old[UNTIL] != row[UNTIL]
            or old[CONFIDENCE] != row[CONFIDENCE]
            or old[EVIDENCE] != row[EVIDENCE]
        ):
            return False
    return True


def statement_of(row: Entry) -> _Statement:
    return (row[VALUE], row[FLAGS] & NAMES), row[AT]


def starting(row: Entry, at: Instant) -> Entry:
    return _with_start(row, at.micros, at.precision << e.AT_PRECISION)


def _like(row: Entry, term: Entry) -> Entry:
    return _with_start(row, term[AT], term[FLAGS] & _PRECISION_BITS << e.AT_PRECISION)


def _with_start(row: Entry, at: int, precision_flags: int) -> Entry:
    flags = row[FLAGS] & ~(_PRECISION_BITS << e.AT_PRECISION) | precision_flags
    return (*row[:AT], at, row[UNTIL], row[e.KNOWN], row[CONFIDENCE], flags, *row[SEEN:])


def _content(row: Entry) -> object:
    """What can differ between two versions of a statement. Who loaded it, and from where, is no change."""
    return row[UNTIL], row[CONFIDENCE], row[EVIDENCE]


def _end(row: Entry) -> int:
    return END_OF_TIME if (until := row[UNTIL]) is None else until
