"""What erasure needs from a database. It is the one thing that changes or deletes what was written."""

from collections.abc import Sequence
from typing import Protocol

from hitherto.backends.turns import StoredTurn
from hitherto.model.turn import Turn
from hitherto.text.packing import Packed


class Eraser(Protocol):
    """One scope inside a transaction. Using it makes the store due for `Backend.scrub`."""

    def delete_entries(self, positions: Sequence[int]) -> None:
        """Delete entries, and the interned texts that no other entry uses, with their index words."""

    def rewrite_turn(self, stored: StoredTurn, turn: Turn, packed: Packed) -> None:
        """Replace a turn's text, metadata and index terms. Its vectors, of every model, become zeros."""

    def replace_vectors(self, model: int, vectors: Sequence[tuple[int, bytes]]) -> None:
        """Give rewritten turns new vectors in place of the zeros."""
