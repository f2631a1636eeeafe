"""What the page calls things."""

from collections.abc import Iterable

from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.model.row import Row

LABELS = ("label", "name")
_LONGEST = 300


def labels(db: Memory, keys: Iterable[str]) -> dict[str, str]:
    """The present label of each key that has one, so that a slider changes facts and not names."""
    present = store_of(db).log.relations()
    found: dict[str, str] = {}
    distinct = set(keys)
    for relation in (name for name in LABELS if name in present):
        for key in distinct - found.keys():
            if values := db.resolve(key, relation).values:
                found[key] = clipped(values[0])
    return found


def keys_of(rows: Iterable[Row]) -> set[str]:
    return {key for row in rows for key in (row.entity, row.relation, *[row.value] * row.names)}


def brief(row: Row) -> dict[str, object]:
    """As much of a row as a list shows."""
    whole = row.to_json()
    kept = {name: whole[name] for name in ("id", "entity", "relation", "names", "at", "until", "through")}
    return kept | {"value": row.value if row.names else clipped(row.value), "source": clipped(row.source)}


def clipped(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"
