"""What the page calls things."""

from collections.abc import Iterable

from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.model.row import Row
from hitherto.store.labels import labels_of

_LONGEST = 300


def labels(db: Memory, keys: Iterable[str]) -> dict[str, str]:
    """The present label of each key that has one, so that a slider changes facts and not names."""
    return {key: clipped(label) for key, label in labels_of(store_of(db), keys).items()}


def brief(row: Row) -> dict[str, object]:
    """As much of a row as a list shows."""
    whole = row.to_json()
    kept = {name: whole[name] for name in ("id", "entity", "relation", "names", "at", "until", "through")}
    return kept | {"value": row.value if row.names else clipped(row.value), "source": clipped(row.source)}


def clipped(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"
