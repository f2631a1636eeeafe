"""A LangGraph store. Each item is a document, so it has versions, and is searched by words and vectors."""

import asyncio
import json
import operator
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote

from hitherto.api import Memory
from hitherto.errors import InvalidInput, NotFound, missing_extra, shown
from hitherto.model.document import DOCUMENT
from hitherto.model.instant import When

with missing_extra("langgraph"):
    from langgraph.store import base

_ROOT = "langgraph/"
# In a fence, no value can pass for a heading, a link or a stated fact.
_OPENING, _CLOSING = "```json\n", "\n```"
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class HithertoStore(base.BaseStore):
    """Give it a `Memory` or one of its scopes. With `as_of`, reads see the items as they were then."""

    def __init__(self, db: Memory, *, as_of: When | None = None) -> None:
        self._db, self._as_of = db, as_of

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return list(map(self._run, ops))

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _run(self, op: base.Op) -> base.Result:
        if isinstance(op, base.GetOp):
            return self._item(_document_key(op.namespace, op.key))
        if isinstance(op, base.SearchOp):
            return list(islice(self._found(op), op.offset, op.offset + op.limit))
        if isinstance(op, base.ListNamespacesOp):
            return self._namespaces(op)
        self._put(_document_key(op.namespace, op.key), op.value)
        return None

    def _put(self, key: str, value: Mapping[str, Any] | None) -> None:
        if self._as_of is not None:
            raise InvalidInput("A store with as_of only reads. Write through one without it.", "read_only")
        if value is None:
            if self._item(key):
                self._db.remove_document(key)
            return
        try:
            text = json.dumps(dict(value), ensure_ascii=False)
        except (TypeError, ValueError) as why:
            raise InvalidInput(f"An item must be fit for JSON ({why}).", "bad_type") from None
        self._db.put_document(key, _OPENING + text + _CLOSING)

    def _item(self, key: str) -> base.Item | None:
        try:
            document = self._db.document(key, as_of=self._as_of)
        except NotFound:
            return None
        namespace, name = _parts(key)
        value = json.loads(document.text.strip().removeprefix(_OPENING).removesuffix(_CLOSING))
        written = document.at.to_datetime()
        return base.Item(value=value, key=name, namespace=namespace, created_at=written, updated_at=written)

    def _keys(self, namespace: tuple[str, ...]) -> list[str]:
        """The newest first."""
        editions = self._db.documents(_folder(namespace), as_of=self._as_of)
        return [each.key for each in sorted(editions, key=lambda each: each.at, reverse=True)]

    def _found(self, op: base.SearchOp) -> Iterator[base.SearchItem]:
        keys, scores = self._keys(op.namespace_prefix), {}
        if op.query and keys:
            found = self._db.recall(
                op.query, len(keys), by="session", session=keys, role=DOCUMENT, as_of=self._as_of
            )
            scores = {hit.session: hit.score for hit in found.hits if hit.kind == "turn"}
        for key in [*scores, *(key for key in keys if key not in scores)]:
            if (item := self._item(key)) and _passes(item.value, op.filter or {}):
                yield base.SearchItem(
                    item.namespace, item.key, item.value, item.created_at, item.updated_at, scores.get(key)
                )

    def _namespaces(self, op: base.ListNamespacesOp) -> list[tuple[str, ...]]:
        every = {_parts(key)[0] for key in self._keys(())}
        wanted = {
            each[: op.max_depth] for each in every if all(_fits(each, it) for it in op.match_conditions or ())
        }
        return sorted(wanted)[op.offset : op.offset + op.limit]


def _folder(namespace: tuple[str, ...]) -> str:
    return _ROOT + "".join(f"{quote(label, safe='')}/" for label in namespace)


def _document_key(namespace: tuple[str, ...], key: str) -> str:
    # Quoted, since a document's key is folded and an item's is exact.
    return _folder(namespace) + quote(key, safe="")


def _parts(document_key: str) -> tuple[tuple[str, ...], str]:
    *namespace, key = map(unquote, document_key.removeprefix(_ROOT).split("/"))
    return tuple(namespace), key


def _fits(namespace: tuple[str, ...], condition: base.MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return len(namespace) >= size and all(
        wanted in ("*", label) for wanted, label in zip(condition.path, part, strict=True)
    )


def _passes(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, dict):
        return bool(value == (list(wanted) if isinstance(wanted, tuple) else wanted))
    return all(
        _compares(value, name, each)
        if name.startswith("$")
        else isinstance(value, dict) and _passes(value.get(name), each)
        for name, each in wanted.items()
    )


def _compares(value: Any, name: str, other: Any) -> bool:
    if name in ("$eq", "$ne"):
        return (value == other) is (name == "$eq")
    if name not in _ORDERS:
        raise InvalidInput(f"A filter takes $eq, $ne, {', '.join(_ORDERS)}, not {shown(name)}.", "bad_option")
    try:
        return bool(_ORDERS[name](value, other))
    except TypeError:
        return False
