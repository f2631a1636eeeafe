"""What all graph results share: the instants that repeat them, and their spelling as JSON."""

from dataclasses import dataclass, field, fields
from typing import Any

from hitherto.model.instant import Instant


@dataclass(frozen=True, kw_only=True)
class Record:
    def to_json(self) -> dict[str, Any]:
        return {each.name: _plain(getattr(self, each.name)) for each in fields(self)}


@dataclass(frozen=True, kw_only=True)
class Result(Record):
    as_of: Instant
    as_known: Instant


@dataclass(frozen=True, kw_only=True)
class Bounded(Result):
    """`truncated` is true only if something was left out, and `bound` is the limit that was in force."""

    truncated: bool
    bound: int
    # The other names of the entities here that `same` pools, by main name. Rows keep the names as filed.
    same: dict[str, list[str]] = field(default_factory=dict)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Instant):
        return str(value)
    return value.to_json() if hasattr(value, "to_json") else value
