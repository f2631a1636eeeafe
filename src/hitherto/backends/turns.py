"""What conversations need from a database.

Invariants: a turn's number rises with its stamp and is never used again. In each scope, the turns that have
one model's vectors are the oldest ones, with no gap, so the newest of them tells what is left to embed.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from hitherto.model.turn import Turn
from hitherto.text.packing import Packed


class TurnState(NamedTuple):
    """Enough to tell whether an index in memory is current, from one snapshot. 0 stands for none."""

    stamp: int
    last_turn: int
    model: int
    last_embedded: int
    # When it moves, turns that were loaded earlier may have changed.
    erasures: int = 0


class IndexRow(NamedTuple):
    """A turn without its text. `metadata` is JSON, and the last three are its `Packed` text."""

    number: int
    session: str
    role: str
    speaker: str | None
    at: int
    offset: int
    known: int
    metadata: str
    passages: bytes
    terms: bytes
    counts: bytes


class StoredTurn(NamedTuple):
    number: int
    passages: bytes
    turn: Turn


class StoredModel(NamedTuple):
    """An embedder that has made vectors for a tenant. Only the active one's are searched."""

    id: int
    active: bool
    name: str
    named: bool
    # Its vector of a fixed text, as float32: what tells two models apart when their names do not.
    probe: bytes


class VectorIndex(Protocol):
    """One model's vectors in a scope that is large enough for the database to index them."""

    def nearest(self, vector: Sequence[float], limit: int, among: Sequence[int] | None = None) -> list[int]:
        """The turns of the `limit` nearest passages, nearest first. Approximate, unless `among` is given."""

    def vectors(self, numbers: Sequence[int]) -> list[tuple[int, bytes]]:
        """As a reader gives them, in any order."""


class TurnReader(Protocol):
    """The committed turns of one scope. Lists are in order of number, from the first past `after`."""

    def state(self) -> TurnState: ...

    def index_rows(self, after: int, limit: int) -> list[IndexRow]: ...

    def page(self, after: int, limit: int, session: str | None = None) -> list[StoredTurn]: ...

    def numbered(self, numbers: Sequence[int]) -> list[StoredTurn]: ...

    def before(self, session: str, number: int, limit: int) -> list[StoredTurn]:
        """The session's last turns before this one."""

    def with_ids(self, ids: Sequence[str]) -> list[StoredTurn]: ...

    def count(self, after: int) -> int: ...

    def vectors(self, model: int, after: int, limit: int) -> list[tuple[int, bytes]]:
        """Turns' numbers, each with the vectors of its passages as float16."""

    def last_embedded(self, model: int) -> int: ...

    def vector_index(self, model: int) -> VectorIndex | None: ...

    def models(self) -> list[StoredModel]:
        """The tenant's: the active one, and one that a re-embedding has begun with."""


class TurnWriter(Protocol):
    """One scope inside a transaction. Its reads see what the transaction has appended."""

    def find(self, ids: Sequence[str]) -> list[Turn]: ...

    def last_of_session(self, session: str, limit: int) -> list[Turn]:
        """The oldest first."""

    def append(self, turns: Sequence[tuple[Turn, Packed]]) -> None: ...

    def numbers(self, ids: Sequence[str]) -> dict[str, int]: ...

    def add_vectors(self, model: int, vectors: Sequence[tuple[int, bytes]]) -> None:
        """Keeps those that a turn already has, and adds none for a model or turn that is gone."""


class ModelWriter(Protocol):
    """The embedders of a tenant inside a transaction."""

    def models(self) -> list[StoredModel]: ...

    def add(self, name: str, named: bool, probe: bytes) -> int: ...

    def activate(self, model: int) -> None: ...

    def remove(self, model: int) -> None:
        """Delete a model and its vectors."""
