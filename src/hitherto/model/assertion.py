"""What a caller hands in."""

from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from hitherto.errors import InvalidInput
from hitherto.model.instant import When


@dataclass(frozen=True)
class Assertion:
    """A claim to be filed. A dict with the same keys does as well; docs/model.md explains each field."""

    entity: str
    relation: str
    value: str
    _: KW_ONLY
    names: bool = False
    at: When | None = None
    until: When | None = None
    through: When | None = None
    source: str | None = None
    evidence: str | None = None
    confidence: float = 0.0
    seen: When | None = None
    planned: bool = False


class Origin(NamedTuple):
    """The place in a file that a row was imported from."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Unreadable(NamedTuple):
    """A row that a file's reader could not make sense of. It takes the row's place, so that it is counted."""

    error: InvalidInput
    origin: tuple[str, int] | None = None
    # Those of its entity, relation and value that could be read.
    fields: dict[str, str] | None = None
