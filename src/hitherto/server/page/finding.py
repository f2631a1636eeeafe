"""Ways in: somewhere to start, and a search by names, labels and words."""

from collections import Counter
from typing import Annotated, Any

from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.model.document import OWN, is_bookkeeping
from hitherto.operations.table import Help
from hitherto.server.page.naming import brief, labels
from hitherto.store.handle import LATEST, RESERVED, Store
from hitherto.store.hints import unknown_names
from hitherto.store.labels import LABELS, keys_of
from hitherto.text.tokenizer import tokens

_SAMPLED, _STARTS, _SCOPES = 2000, 12, 200
_CANDIDATES, _SHOWN = 500, 24


def start(db: Memory) -> dict[str, Any]:
    """The entities that the first rows name most, and the scopes in reach."""
    store = store_of(db)
    rows = [row for row in db.log(limit=_SAMPLED) if not is_bookkeeping(row.relation)]
    named = Counter(key for row in rows for key in (row.entity, *[row.value] * row.names))
    # Subjects come first, as they have timelines of their own.
    subjects = Counter(row.entity for row in rows)
    names = sorted(named, key=lambda name: (-subjects[name], -named[name], name))[:_STARTS]
    scopes = [name for name in store.backend.scopes(store.tenant) if name and not name.startswith(RESERVED)]
    return {
        "entities": _described(store, names),
        "labels": labels(db, names),
        "has_turns": _has_turns(store),
        "scopes": scopes[:_SCOPES],
        "more_scopes": len(scopes[_SCOPES:]),
    }


def find(db: Memory, text: Annotated[str, Help("Words, or their first letters.")]) -> dict[str, Any]:
    """Entities whose name, label or alias has the words, and then rows that have them anywhere."""
    store, words = store_of(db), tokens(text)
    listing = db.search(text, limit=_SHOWN)
    rows = list({row.id: row for row in listing if not is_bookkeeping(row.relation)}.values())
    called = _called(db, text, words) if words else {}

    def distance(name: str) -> tuple[bool, bool]:
        own = tokens(called[name])
        return own != words, not set(words) <= set(own)

    nearest = sorted(called, key=lambda name: (distance(name), len(called[name]), name))[:_SHOWN]
    entities = sorted(_described(store, nearest), key=lambda each: (distance(each["name"]), -each["rows"]))
    return {
        "entities": entities,
        "more_entities": len(called) > _SHOWN,
        "rows": list(map(brief, rows)),
        "more_rows": listing.truncated,
        "labels": labels(db, {*nearest, *keys_of(rows)}),
        "has_turns": _has_turns(store),
        "hints": unknown_names(store, text[:200], None) if words and not (entities or rows) else [],
    }


def _called(db: Memory, text: str, words: list[str]) -> dict[str, str]:
    """For each entity that is found, the name that found it."""
    log = store_of(db).log
    called = {name: name for name in log.entities_like(words, _CANDIDATES) if not name.startswith(OWN)}
    relations = log.relations()
    for relation in (name for name in (*LABELS, "alias") if name in relations):
        for row in db.search(text, relation=relation, limit=_CANDIDATES):
            own = tokens(row.value)
            if all(any(each.startswith(word) for each in own) for word in words):
                called.setdefault(row.entity, row.value)
    return called


def _described(store: Store, names: list[str]) -> list[dict[str, Any]]:
    return [{"name": name, "rows": len(store.log.touching(name, LATEST)[2])} for name in names]


def _has_turns(store: Store) -> bool:
    return bool(store.backend.turns(store.tenant, store.scope).page(0, 1))
