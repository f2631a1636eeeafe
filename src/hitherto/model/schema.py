"""The assertions that the store itself reads: declarations about relations, rules, and types."""

from hitherto.model.entry import VALUE, Entry
from hitherto.model.instant import END_OF_TIME
from hitherto.model.resolution import resolve

TYPE = "type"
RULE = "rule"
RULE_PREFIX = "rule:"
DECLARABLE = frozenset({"cardinality", "domain", "range", RULE})
_PREFIX = "relation:"


def subject_for(relation: str) -> str:
    """The entity that carries the declarations about `relation`."""
    return _PREFIX + relation


def declared_relation(subject: str) -> str:
    return subject.removeprefix(_PREFIX)


def is_declaration(entity: str, relation: str) -> bool:
    return relation in DECLARABLE and entity.startswith(RULE_PREFIX if relation == RULE else _PREFIX)


def declared_value(declarations: list[Entry]) -> str | None:
    """What the newest declaration says. It covers all of world time."""
    held, _ = resolve(declarations, "one", as_of=END_OF_TIME)
    return held[0][VALUE] if held else None
