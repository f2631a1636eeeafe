"""What reads return. Each echoes the instants that repeat it."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from hitherto.backends.base import Direction
from hitherto.model.entry import ENTITY, VALUE, Entry
from hitherto.model.instant import Instant
from hitherto.model.row import Interval, Row

_FAR_END = {"out": itemgetter(VALUE), "in": itemgetter(ENTITY)}


class Answer:
    """What a pair holds at one instant."""

    __slots__ = ("_as_known", "_as_of", "_conflicts", "_direction", "_held")

    def __init__(
        self, held: list[Entry], conflicts: list[Entry], direction: Direction, as_of: Instant, as_known: int
    ) -> None:
        self._held = held
        self._conflicts = conflicts
        self._direction = direction
        self._as_of = as_of
        self._as_known = as_known

    @property
    def values(self) -> list[str]:
        """The distinct values, strongest first. For an inbound read, the subjects."""
        return list(dict.fromkeys(map(_FAR_END[self._direction], self._held)))

    @property
    def held(self) -> list[Row]:
        return list(map(Row, self._held))

    @property
    def conflicts(self) -> list[Row]:
        return list(map(Row, self._conflicts))

    @property
    def contested(self) -> bool:
        return bool(self._conflicts)

    @property
    def as_of(self) -> Instant:
        return self._as_of

    @property
    def as_known(self) -> Instant:
        return Instant(self._as_known)

    def to_json(self) -> dict[str, Any]:
        return {
            "values": self.values,
            "held": [row.to_json() for row in self.held],
            "conflicts": [row.to_json() for row in self.conflicts],
            "contested": self.contested,
            "as_of": str(self.as_of),
            "as_known": str(self.as_known),
        }

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Answer):
            return NotImplemented
        return all(getattr(self, slot) == getattr(other, slot) for slot in self.__slots__)

    def __repr__(self) -> str:
        return (
            f"Answer(values={self.values!r}, contested={self.contested}, "
            f"as_of='{self.as_of}', as_known='{self.as_known}')"
        )


class Timeline(list[Interval]):
    """Effective intervals, the earliest first."""

    def __init__(self, intervals: Iterable[Interval], entity: str, as_known: Instant) -> None:
        super().__init__(intervals)
        self._entity = entity
        self.as_known = as_known

    @property
    def values(self) -> list[str]:
        """What stands at the other end from the entity asked about, each once."""
        ends = (held.value if held.entity == self._entity else held.entity for held in self)
        return list(dict.fromkeys(ends))

    @property
    def conflicts(self) -> list[Row]:
        return list(dict.fromkeys(row for held in self for row in held.conflicts))

    @property
    def contested(self) -> bool:
        return any(held.contested for held in self)

    def to_json(self) -> dict[str, Any]:
        return {
            "values": self.values,
            "intervals": [held.to_json() for held in self],
            "conflicts": [row.to_json() for row in self.conflicts],
            "contested": self.contested,
            "as_known": str(self.as_known),
        }
