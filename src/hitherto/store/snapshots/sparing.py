"""Which stored rows a snapshot's refused rows may stand for. Those never count as vanished."""

from collections.abc import Mapping
from itertools import product

from hitherto import limits
from hitherto.errors import InvalidInput
from hitherto.model.assertion import Assertion, Unreadable
from hitherto.model.keys import fold
from hitherto.model.row import Row

_MOST_KEPT = 100_000
_KEYS = (("entity", limits.ENTITY_BYTES), ("relation", limits.RELATION_BYTES), ("value", limits.SCALAR_BYTES))


class Spared:
    """A field that can't be read matches anything, so a row with no readable field spares every row."""

    def __init__(self) -> None:
        self._values: dict[tuple[str | None, str | None], set[str | None]] = {}
        self._count = 0

    def add(self, row: object) -> None:
        fields = _fields_of(row) if self._count < _MOST_KEPT else {}
        entity, relation, value = (_readable(fields.get(name), limit) for name, limit in _KEYS)
        self._values.setdefault((entity, relation), set()).add(value)
        self._count += 1

    def includes(self, entity: str, relation: str, value: str, *, one_valued: bool) -> bool:
        """In a one-valued pair, a refused row may be the stored row with a new value."""
        if not self._values:
            return False
        if one_valued and (entity, relation) in self._values:
            return True
        return any(
            not self._values.get(pair, set()).isdisjoint((None, fold(value, "value")))
            for pair in product((entity, None), (relation, None))
        )


def _fields_of(row: object) -> Mapping[str, object]:
    if isinstance(row, Unreadable):
        return row.fields or {}
    if isinstance(row, Row):
        return row.to_json()
    return vars(row) if isinstance(row, Assertion) else row if isinstance(row, Mapping) else {}


def _readable(key: object, limit: int) -> str | None:
    try:
        folded = fold(key, "key")
    except InvalidInput:
        return None
    return folded if 0 < len(folded.encode()) <= limit else None
