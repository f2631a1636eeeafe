"""Shows an id together with its label."""

from collections.abc import Callable
from functools import cache

import click

import hitherto
from hitherto.api.core import is_remote, store_of
from hitherto.model.row import Row
from hitherto.store.labels import LABELS

# Through a server each look-up is a request, which counts against the key's rate.
_MOST_REMOTE = 25
_NAMER = "hitherto.namer"


def use_labels(db: hitherto.Memory, as_known: str | None) -> None:
    """For the rest of this command, `named` gives the latest labels that `db` knew then."""

    @cache
    def relations() -> list[str]:
        stored = LABELS[:1] if is_remote(db) else store_of(db).log.relations()
        return [relation for relation in LABELS if relation in stored]

    @cache
    def namer(key: str) -> str:
        if is_remote(db) and namer.cache_info().currsize >= _MOST_REMOTE:
            return key
        for relation in relations():
            if terms := db.history(key, relation, as_known=as_known):
                return key if terms[-1].value == key else f"{terms[-1].value} ({key})"
        return key

    click.get_current_context().meta[_NAMER] = namer


def named(key: str) -> str:
    namer: Callable[[str], str] = click.get_current_context().meta.get(_NAMER, str)
    return namer(key)


def named_parts(row: Row) -> list[str]:
    """A row's entity, relation and value. A plain value is no id, and a label's own row needs no other."""
    entity = row.entity if row.relation in LABELS else named(row.entity)
    return [entity, named(row.relation), named(row.value) if row.names else row.value]
