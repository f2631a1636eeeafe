"""What a caller says about a snapshot."""

from dataclasses import dataclass
from typing import get_args

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import When
from hitherto.model.keys import as_text, within
from hitherto.store.handle import moment
from hitherto.store.snapshots.comparing import (
    Missing,
)


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """Whose snapshot it is and how to take it. `labels` is a relation whose values outlast their rows."""

    source: str
    effective: When | None = None
    missing: Missing = "end"
    known: When | None = None
    allow_vanishing: bool = False
    dry_run: bool = False
    labels: str | None = None

    def __post_init__(self) -> None:
        if not within(as_text(self.source, "source").strip(), limits.SOURCE_BYTES, "source"):
            raise InvalidInput("The snapshot's source is blank. Name whose rows these are.", "bad_option")
        if self.missing not in get_args(Missing):
            raise InvalidInput(f'missing is {shown(self.missing)}. Give "end" or "withdraw".', "bad_option")
        for name, when in (("effective", self.effective), ("known", self.known)):
            if when is not None:
                moment(when, name)
