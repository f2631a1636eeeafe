"""What erasure needs from a database. It is the one thing that changes or deletes what was written.

Processes keep what they have read of a scope until its `revision` or `erasures` moves. So both rise with each
use of an eraser, and a scope that is made again starts with both above those of the one that was dropped.
"""

from collections.abc import Sequence
from typing import Protocol

from hitherto.backends.turns import StoredTurn
from hitherto.model.entry import Entry
from hitherto.model.turn import Turn
from hitherto.text.packing import Packed


class Eraser(Protocol):
    """One scope inside a transaction. Using it makes the store due for `Backend.scrub`."""

    def change_entries(self, changes: Sequence[tuple[int, Entry | None]]) -> None:
        """Delete the entry at each position, and put in its place the one that is given, if one is.

        Of first filings with one address, only one is kept. Then every interned text of the scope that no
        entry uses is deleted, with its index words. A `LogWriter` from before this call must not be used.
        """

    def delete_turns(self, numbers: Sequence[int]) -> None:
        """Delete turns with their vectors of every model, their jobs, and their records with their keys."""

    def rewrite_turn(self, stored: StoredTurn, turn: Turn, packed: Packed) -> None:
        """Replace a turn's id, session, role, speaker, writer, message id, text, metadata and index terms.

        It keeps its number. Its vectors, of every model, become zeros.
        """

    def replace_vectors(self, model: int, vectors: Sequence[tuple[int, bytes]]) -> None:
        """Give rewritten turns new vectors in place of the zeros."""

    def drop_scope(self) -> None:
        """Delete all that the scope holds, and its name. Readers that exist then find it empty."""
