"""The memory.jsonl of the reference MCP memory server: entities with observations, and relations."""

from collections.abc import Iterator
from typing import Any

from hitherto import limits
from hitherto.model.schema import TYPE, subject_for

OBSERVATION = "observation"
NOTE = "This is a memory.jsonl, which has no dates, so each fact has an unknown start."

_ENTITY, _RELATION = {"name", "entityType", "observations"}, {"from", "to", "relationType"}


def is_memory_graph(item: object) -> bool:
    if not isinstance(item, dict):
        return False
    if item.get("type") == "entity":
        return item.keys() >= _ENTITY and isinstance(item["observations"], list)
    return item.get("type") == "relation" and item.keys() >= _RELATION


def as_facts(items: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    declared = False
    for line, item in items:
        if not is_memory_graph(item):
            yield line, item
        elif item["type"] == "relation":
            yield line, _fact(item["from"], item["relationType"], item["to"], names=True)
        elif len(str(item["name"]).strip()) > limits.SCALAR_BYTES:
            # Refused once, as reading so long a name again for each observation would take quadratic time.
            yield line, _fact(item["name"], TYPE, item["entityType"] or "entity")
        else:
            if item["observations"] and not declared:
                declared = True
                yield line, _fact(subject_for(OBSERVATION), "cardinality", "many") | {"at": None}
            if item["entityType"]:
                yield line, _fact(item["name"], TYPE, item["entityType"])
            for observation in item["observations"]:
                yield from ((line, _fact(item["name"], OBSERVATION, piece)) for piece in _pieces(observation))


def _fact(entity: object, relation: object, value: object, *, names: bool = False) -> dict[str, Any]:
    return {"entity": entity, "relation": relation, "value": value, "names": names, "at": "unknown"}


def _pieces(observation: object) -> Iterator[object]:
    """One that is too long for a value is cut between words. An empty one would retract the others."""
    if not isinstance(observation, str):
        yield from [observation] if observation else []
        return
    start = 0
    while start < len(observation):
        piece = observation[start : start + limits.SCALAR_BYTES]
        while len(piece.encode(errors="replace")) > limits.SCALAR_BYTES:
            piece = piece[: len(piece) * 3 // 4]
        if start + len(piece) < len(observation):
            piece = piece[: piece.rfind(" ") + 1] or piece
        start += len(piece)
        if piece.strip():
            yield piece.strip()
