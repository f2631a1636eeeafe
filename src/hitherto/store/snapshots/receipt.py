"""The account of a snapshot."""

from dataclasses import dataclass, field
from typing import Any

from hitherto.model.instant import Instant
from hitherto.model.row import Row
from hitherto.store.receipt import Receipt
from hitherto.store.snapshots.comparing import Kind


@dataclass(frozen=True)
class Change:
    """`row` is the row as it now stands, or the one withdrawn. `was` is what it replaces or ends."""

    kind: Kind
    row: Row
    was: Row | None = None

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "row": self.row.to_json(), "was": self.was and self.was.to_json()}


@dataclass(frozen=True, kw_only=True)
class SyncReceipt(Receipt):
    """Of the rows sent, the `recorded` ones were `added` or `corrected`, and a `duplicate` is unchanged.

    `ended` and `withdrawn` count stored rows. `changes` has the first changes, by entity and relation.
    """

    added: int
    corrected: int
    ended: int
    withdrawn: int
    effective: Instant = field(repr=False)
    changes: list[Change] = field(repr=False)
    notes: list[str] = field(repr=False)
    dry_run: bool = field(repr=False)

    @property
    def truncated(self) -> bool:
        return len(self.changes) < self.recorded + self.ended + self.withdrawn

    def to_json(self) -> dict[str, Any]:
        counts = {key: value for key, value in super().to_json().items() if key != "ids"}
        return {
            **counts, "added": self.added, "corrected": self.corrected, "ended": self.ended,
            "withdrawn": self.withdrawn, "effective": str(self.effective),
            "changes": [change.to_json() for change in self.changes], "truncated": self.truncated,
            "notes": self.notes, "dry_run": self.dry_run,
        }  # fmt: skip
