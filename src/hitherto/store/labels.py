"""What to call the keys of a graph of ids."""

from collections.abc import Iterable

from hitherto.model.row import Row
from hitherto.store import reading
from hitherto.store.handle import Store

LABELS = ("label", "name")
LABELS_AND_ALIASES = (*LABELS, "alias")


def labels_of(store: Store, keys: Iterable[str], as_known: object = None) -> dict[str, str]:
    """The present label of each key that has one."""
    stored, distinct = store.log.relations(), set(keys)
    found: dict[str, str] = {}
    for relation in (name for name in LABELS if name in stored):
        for key in distinct - found.keys():
            if values := reading.resolve(store, key, relation, "out", None, as_known).values:
                found[key] = values[0]
    return found


def keys_of(rows: Iterable[Row]) -> set[str]:
    return {key for row in rows for key in (row.entity, row.relation, *[row.value] * row.names)}
