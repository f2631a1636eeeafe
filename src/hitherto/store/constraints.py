"""Declared domains, ranges and rules, as they bind one write."""

from functools import cached_property, lru_cache
from typing import cast

from hitherto.backends.base import LogWriter
from hitherto.errors import InvalidInput, shown
from hitherto.model.entry import AT, ENTITY, FLAGS, KNOWN, NAMES, RELATION, VALUE, Entry, is_retraction
from hitherto.model.instant import END_OF_TIME
from hitherto.model.resolution import Cardinality, resolve
from hitherto.model.rules.program import Program, rules_in_force
from hitherto.model.schema import RULE, TYPE, declared_value, is_declaration, subject_for
from hitherto.store.handle import LATEST

_MOST_KEPT = 4096


class Constraints:
    """Declarations bind later writes only, while types count from the write that brings them."""

    def __init__(self, log: LogWriter, *, declared_by: int = LATEST) -> None:
        self._declared_by = declared_by
        self._log = log
        self._declarations = lru_cache(_MOST_KEPT)(self._read_declarations)
        self.may_bind = lru_cache(_MOST_KEPT)(self._may_bind)

    def forget(self) -> None:
        """Call this when declarations were appended."""
        self._declarations.cache_clear()
        self.may_bind.cache_clear()

    def cardinality(self, relation: str, *, as_known: int) -> Cardinality | None:
        return cast("Cardinality | None", self._declared(relation, "cardinality", as_known))

    def check(self, entry: Entry) -> None:
        entity, relation, value = entry[ENTITY], entry[RELATION], entry[VALUE]
        if not self.may_bind(relation):
            return
        if is_declaration(entity, relation):
            if relation == RULE:
                self._admit_rule(entry)
            return
        if is_retraction(entry):
            return
        before = entry[KNOWN] - 1
        if (wanted := self._declared(relation, "domain", before)) and not self._is_a(entity, wanted, entry):
            raise _wrong_type(relation, "domain", entity, wanted)
        if wanted := self._declared(relation, "range", before):
            if not entry[FLAGS] & NAMES:
                raise InvalidInput(
                    f"{shown(relation)} has the range {shown(wanted)}, so it needs an edge. Set names.",
                    "outside_range",
                )
            if not self._is_a(value, wanted, entry):
                raise _wrong_type(relation, "range", value, wanted)

    @cached_property
    def _rules(self) -> dict[str, Entry]:
        return rules_in_force(self._log.of_relation(RULE))

    def _admit_rule(self, entry: Entry) -> None:
        if is_retraction(entry):
            self._rules.pop(entry[ENTITY], None)
        else:
            Program(self._rules | {entry[ENTITY]: entry})
            self._rules[entry[ENTITY]] = entry

    def _may_bind(self, relation: str) -> bool:
        # A log that is loaded back has rules that were judged when they were first written.
        if relation == RULE and self._declared_by == LATEST:
            return True
        return relation != TYPE and any(self._declarations(relation, kind) for kind in ("domain", "range"))

    def _is_a(self, entity: str, wanted: str, entry: Entry) -> bool:
        """An entity has the type that it ends up with, and the one that it had at the row's start."""
        types = [row for row in self._log.pair(entity, TYPE) if row[KNOWN] <= entry[KNOWN]]
        cardinality = self.cardinality(TYPE, as_known=entry[KNOWN])
        return any(
            row[VALUE] == wanted
            for as_of in (END_OF_TIME, entry[AT])
            for row in resolve(types, cardinality, as_of=as_of)[0]
        )

    def _declared(self, relation: str, kind: str, as_known: int) -> str | None:
        declarations = self._declarations(relation, kind)
        return (
            declared_value([row for row in declarations if row[KNOWN] <= as_known]) if declarations else None
        )

    def _read_declarations(self, relation: str, kind: str) -> list[Entry]:
        return [row for row in self._log.pair(subject_for(relation), kind) if row[KNOWN] <= self._declared_by]


def _wrong_type(relation: str, kind: str, entity: str, wanted: str) -> InvalidInput:
    return InvalidInput(
        f"{shown(relation)} has the {kind} {shown(wanted)}, and {shown(entity)} is not of that type. "
        "Add its type, in this write or before.",
        f"outside_{kind}",
    )
