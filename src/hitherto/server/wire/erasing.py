"""Erases an entity, and gives the API's receipt for it."""

from hashlib import sha256

from hitherto import limits
from hitherto.access import Caller
from hitherto.api.core import conversations_of, store_of
from hitherto.errors import InvalidInput
from hitherto.memory.forgetting.targets import read_target
from hitherto.model.entry import Entry
from hitherto.model.instant import Instant
from hitherto.model.keys import fold, within
from hitherto.model.row import Row
from hitherto.server.wire import bounds
from hitherto.server.wire.fields import KEY, SWITCH, WORDS, Given, required
from hitherto.server.wire.replies import Reply, time, unless_empty

ERASE = {"entity": required(KEY), "reason": required(WORDS), "merge": SWITCH}

# The API lists these stores of its own platform after the graph, and can erase in neither.
_OTHER_STORES = [
    {"store": name, "status": "unsupported", "removed": 0, "detail": "This server has no such store."}
    for name in ("knowledge", "ai.memory")
]


def erase(caller: Caller, given: Given) -> Reply:
    entity = within(given["entity"], limits.ENTITY_BYTES, "entity")
    reason = within(given["reason"].strip(), bounds.REASON_BYTES, "reason")
    if entity.casefold() in fold(reason, "reason").casefold():
        raise InvalidInput("The reason names the entity. Give a case number instead.", "bad_option")
    caller.audit("call erase")
    store = store_of(caller.db)
    eraser, deleted = conversations_of(caller.db).eraser(store), list[Entry]()
    target = read_target(None, None, match_case=True, entity=entity)._replace(merge=given["merge"])
    receipt = eraser.erase(target, on_deleted=deleted.extend)
    eraser.scrub(receipt)
    ids = sorted({Row(entry).id for entry in deleted})
    changed = ids or receipt.rows_masked or receipt.turns or receipt.turns_masked
    return {
        "entity": entity,
        "ids": ids,
        "digest": sha256("".join(f"{len(id_)}:{id_}" for id_ in ids).encode()).hexdigest(),
        "stores": [
            {"store": "graph", "status": "erased" if changed else "absent", "removed": len(ids)},
            *_OTHER_STORES,
        ],
        "complete": False,
        "remaining": 0,
        **unless_empty(sources=sorted({Row(entry).source for entry in deleted})),
        "at": time(Instant(store.clock())),
        "by": caller.by,
        "receipt": receipt.to_json(),
    }
