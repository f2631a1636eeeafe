"""One thing that someone said, under both clocks."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from hitherto.model.instant import Instant

# What stands in a turn for each character that was erased.
MASK = "█"


@dataclass(frozen=True, slots=True)
class Turn:
    """A message that was said `at` a time, `offset` seconds east of UTC, and stored at the stamp `known`."""

    id: str
    session: str
    role: str
    speaker: str | None
    text: str
    at: Instant
    offset: int
    known: Instant
    # False when no time was stated, so that `at` is the write's stamp.
    dated: bool
    message_id: str | None
    authority: float | None
    metadata: Mapping[str, Any]
    # The name of the key that first sent it. It is no part of `id`, so a retry by another is a duplicate.
    by: str = ""

    def to_json(self) -> dict[str, Any]:
        plain = {field.name: getattr(self, field.name) for field in fields(self)}
        return plain | {"at": str(self.at), "known": str(self.known), "metadata": dict(self.metadata)}
