"""What `erase` tells its caller."""

from dataclasses import asdict, dataclass, field
from typing import Any

# The lines in which a dry run shows what would go.
PREVIEW_LINES = 20


@dataclass
class ErasureReceipt:
    """Counts, and no content. Only a dry run has `names` and a `preview`.

    A turn goes with its vectors and index terms. `scrubbed` is false while the file may still hold bytes.
    """

    rows: int = 0
    rows_masked: int = 0
    turns: int = 0
    turns_masked: int = 0
    decisions: int = field(default=0, repr=False)
    retractions: int = field(default=0, repr=False)
    dry_run: bool = field(default=False, repr=False)
    scrubbed: bool = field(default=True, repr=False)
    notes: list[str] = field(default_factory=list, repr=False)
    names: list[str] = field(default_factory=list, repr=False)
    preview: list[str] = field(default_factory=list, repr=False)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
