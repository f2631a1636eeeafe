"""What a read hands out: read-only views that decode an entry's fields when they are asked for."""

from typing import Any, NamedTuple

from hitherto.model import entry as e
from hitherto.model.assertion import Origin
from hitherto.model.entry import Entry
from hitherto.model.instant import Instant, Precision, period_around

_PRECISIONS = tuple(Precision)
_KINDS = tuple(act.name.lower() for act in e.Act)


def _precision(entry: Entry, place: int) -> Precision:
    return _PRECISIONS[entry[e.FLAGS] >> place & 3]


def start_of(entry: Entry) -> Instant:
    return Instant(entry[e.AT], _precision(entry, e.AT_PRECISION))


def end_of(entry: Entry) -> Instant | None:
    until = entry[e.UNTIL]
    return None if until is None else Instant(until, _precision(entry, e.UNTIL_PRECISION))


def text_or_none(value: object) -> str | None:
    return None if value is None else str(value)


class Row:
    """A stored assertion."""

    __slots__ = ("_entry",)

    def __init__(self, entry: Entry) -> None:
        self._entry = entry

    @property
    def entity(self) -> str:
        return self._entry[e.ENTITY]

    @property
    def relation(self) -> str:
        return self._entry[e.RELATION]

    @property
    def value(self) -> str:
        return self._entry[e.VALUE]

    @property
    def names(self) -> bool:
        return bool(self._entry[e.FLAGS] & e.NAMES)

    @property
    def at(self) -> Instant:
        return start_of(self._entry)

    @property
    def until(self) -> Instant | None:
        """The excluded end, or None if open."""
        end, inclusive = self._end()
        # A term through 1969 is shown as ending on 1970-01-01, not at some time in 1970.
        return Instant(end.micros, min(end.precision, Precision.DAY)) if end and inclusive else end

    @property
    def through(self) -> Instant | None:
        """The last year, month, day or instant that is included, or None if open."""
        end, _ = self._end()
        return end and period_around(end.micros - 1, end.precision)

    @property
    def source(self) -> str:
        return e.unpack_provenance(self._entry[e.PROVENANCE])[0]

    @property
    def by(self) -> str:
        return e.unpack_provenance(self._entry[e.PROVENANCE])[1]

    @property
    def origin(self) -> Origin | None:
        line = self._entry[e.LINE]
        return None if line is None else Origin(e.unpack_provenance(self._entry[e.PROVENANCE])[2], line)

    @property
    def evidence(self) -> str | None:
        return self._entry[e.EVIDENCE]

    @property
    def confidence(self) -> float:
        return self._entry[e.CONFIDENCE]

    @property
    def planned(self) -> bool:
        return bool(self._entry[e.FLAGS] & e.PLANNED)

    @property
    def seen(self) -> Instant | None:
        seen = self._entry[e.SEEN]
        if seen is None:
            return None if self.planned else start_of(self._entry)
        return Instant(seen, _precision(self._entry, e.SEEN_PRECISION))

    @property
    def known(self) -> Instant:
        return Instant(self._entry[e.KNOWN])

    @property
    def id(self) -> str:
        return e.address(self._entry).hex()

    @property
    def kind(self) -> str:
        """`fact` or `refile`. The log also has `withdraw` and `restore`: notes about the row with this id."""
        return _KINDS[self._entry[e.FLAGS] >> e.ACT]

    def to_json(self) -> dict[str, Any]:
        # Mostly from the entry, not the properties: this is the larger part of a reply's or an export's cost.
        entry = self._entry
        entity, relation, value, _, _, known, confidence, flags, _, provenance, evidence, line = entry
        source, by, file = e.unpack_provenance(provenance)
        end, inclusive = self._end()
        return {
            "kind": _KINDS[flags >> e.ACT],
            "id": e.address(entry).hex(),
            "entity": entity,
            "relation": relation,
            "value": value,
            "names": bool(flags & e.NAMES),
            "at": str(self.at),
            "until": end and str(self.until),
            "through": str(self.through) if end and inclusive else None,
            "source": source,
            "evidence": evidence,
            "confidence": confidence,
            "seen": text_or_none(self.seen),
            "planned": bool(flags & e.PLANNED),
            "by": by,
            "known": str(Instant(known)),
            "origin": None if line is None else Origin(file, line)._asdict(),
        }

    def _end(self) -> tuple[Instant | None, bool]:
        """The excluded end with its stated precision, and whether it was stated inclusively."""
        return end_of(self._entry), bool(self._entry[e.FLAGS] & e.THROUGH)

    def _identity(self) -> tuple[object, ...]:
        return self._entry

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, Row) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        end, inclusive = self._end()
        ending = f", through='{self.through}'" if inclusive else f", until='{end}'" if end else ""
        fact = f"{self.entity!r}, {self.relation!r}, {self.value!r}"
        return f"{type(self).__name__}({fact}, at='{self.at}'{ending})"


def entry_of(row: Row) -> Entry:
    return row._entry


def ends_inclusively(row: Row) -> bool:
    """Whether the end was stated as `through`, and so is best shown that way."""
    return row._end()[1]


class Bounds(NamedTuple):
    """When a row holds, once the other rows of its pair are taken into account."""

    at: Instant
    until: Instant | None
    conflicts: tuple[Entry, ...] = ()


class Interval(Row):
    """A stretch of time in which a row holds. `at` and `until` are effective; `row` has them as stated."""

    __slots__ = ("_bounds",)

    def __init__(self, entry: Entry, bounds: Bounds | None = None) -> None:
        self._entry = entry
        self._bounds = bounds

    @property
    def at(self) -> Instant:
        return self._bounds.at if self._bounds else start_of(self._entry)

    @property
    def contested(self) -> bool:
        return bool(self._bounds and self._bounds.conflicts)

    @property
    def conflicts(self) -> list[Row]:
        """The other values that claim the same start."""
        return list(map(Row, self._bounds.conflicts)) if self._bounds else []

    @property
    def row(self) -> Row:
        return Row(self._entry)

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "contested": self.contested}

    def _end(self) -> tuple[Instant | None, bool]:
        stated = super()._end()
        return (
            stated if self._bounds is None or self._bounds.until == stated[0] else (self._bounds.until, False)
        )

    def _identity(self) -> tuple[object, ...]:
        return (*self._entry, self.at, self.until)
