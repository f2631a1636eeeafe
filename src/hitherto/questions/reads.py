"""The three calls that answer every plan. Any store that has them can stand behind `answer`."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypeAlias, TypeVar

from hitherto.model.instant import Instant

Direction: TypeAlias = Literal["out", "in"]


class Dated(Protocol):
    """A fact with the interval in which it held. `until` is excluded and `through` included."""

    @property
    def entity(self) -> str: ...
    @property
    def relation(self) -> str: ...
    @property
    def value(self) -> str: ...
    @property
    def at(self) -> Instant: ...
    @property
    def until(self) -> Instant | None: ...
    @property
    def through(self) -> Instant | None: ...


Row_co = TypeVar("Row_co", bound=Dated, covariant=True)


class Reads(Protocol[Row_co]):
    """The rows may come in any order: no answer depends on it."""

    def at(
        self, entity: str, relation: str, direction: Direction, as_of: Instant | None, /
    ) -> Sequence[Row_co]:
        """What a pair holds at an instant, or now."""

    def history(self, entity: str, relation: str, direction: Direction, /) -> Sequence[Row_co]:
        """Every interval of a pair."""

    def touch(self, entity: str, /) -> Sequence[Row_co]:
        """Every interval into or out of an entity."""
