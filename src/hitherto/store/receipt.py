"""The account of a write: every row is recorded, a duplicate, or refused with a reason."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from hitherto import limits
from hitherto.errors import InvalidInput
from hitherto.model.assertion import Origin, Unreadable
from hitherto.model.instant import Instant
from hitherto.store.addresses import NO_ADDRESS, Addresses


@dataclass(frozen=True)
class Reason:
    """Why a row was refused. `index` is its place in the input, from 0."""

    index: int
    code: str
    message: str
    origin: Origin | None = None

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "origin": self.origin and self.origin._asdict()}


@dataclass(frozen=True)
class Receipt:
    """What became of a write. A read `as_known=receipt.known` sees all of it."""

    recorded: int
    duplicate: int
    refused: int
    known: Instant = field(repr=False)
    reasons: list[Reason] = field(default_factory=list, repr=False)
    refused_by_code: dict[str, int] = field(default_factory=dict, repr=False)
    _addresses: Addresses = field(default_factory=Addresses, repr=False, compare=False)

    @cached_property
    def ids(self) -> list[str | None]:
        """The id of each input row, or None where it was refused. An import keeps none."""
        return self._addresses.ids()

    def to_json(self) -> dict[str, Any]:
        return {
            "recorded": self.recorded,
            "duplicate": self.duplicate,
            "refused": self.refused,
            "refused_by_code": self.refused_by_code,
            "reasons": [reason.to_json() for reason in self.reasons],
            "ids": self.ids,
            "known": str(self.known),
        }


OnRefused: TypeAlias = Callable[[Reason, Any], None]


def raise_reason(reason: Reason, _row: object) -> None:
    """For a write in which one refused row is an error."""
    raise InvalidInput(reason.message, reason.code)


class Tally:
    """A receipt in the making. Only an `itemised` one keeps the ids, and more than the first reasons."""

    def __init__(self, *, itemised: bool, on_refused: OnRefused | None = None) -> None:
        self.rows = 0
        self.itemised = itemised
        self._on_refused = on_refused
        self._addresses = Addresses()
        self.identify: Callable[[int, bytes], None] = self._addresses.put if itemised else lambda *_: None
        self._reasons: list[Reason] = []
        self._codes: Counter[str] = Counter()

    def refuse(self, index: int, error: InvalidInput, row: object) -> None:
        reason = Reason(index, error.code, error.message, _origin_of(row))
        self.identify(index, NO_ADDRESS)
        self._codes[error.code] += 1
        if self.itemised or len(self._reasons) < limits.IMPORT_REASONS:
            self._reasons.append(reason)
        if self._on_refused:
            self._on_refused(reason, row)

    def receipt(self, recorded: int, known: int) -> Receipt:
        refused = self._codes.total()
        return Receipt(
            recorded,
            self.rows - recorded - refused,
            refused,
            Instant(known),
            sorted(self._reasons, key=lambda reason: reason.index),
            dict(self._codes.most_common()),
            self._addresses,
        )


def _origin_of(row: object) -> Origin | None:
    origin = (
        row.origin if isinstance(row, Unreadable) else row.get("origin") if isinstance(row, Mapping) else None
    )
    match origin:
        case (file, line) | {"file": file, "line": line}:
            return Origin(file, line)
    return None
