"""Semi-naive evaluation: after a first round, a rule is met only through what the last round added.

The first proof found for a tuple is kept, so it is one of the shallowest.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from hitherto.graph.rules.proofs import Step, concluded, stated
from hitherto.model.row import Interval, Row
from hitherto.model.rules.joins import Joiner, OutOfSteps, Pair, pair_of
from hitherto.model.rules.program import Program
from hitherto.model.rules.syntax import Rule

Cut = Literal["limit", "steps"]


class _Full(Exception):
    """There are as many conclusions as the caller allows."""


class Table(dict[Pair, Step]):
    """A predicate's tuples. An index on one side is built when a join first needs it."""

    def __init__(self) -> None:
        self._indexes: dict[int, dict[str, list[Pair]]] = {}

    def put(self, steps: Mapping[Pair, Step]) -> None:
        self.update(steps)
        for side, index in self._indexes.items():
            _enter(index, side, steps)

    def find(self, subject: str | None, object_: str | None) -> Iterable[Pair]:
        if subject is not None and object_ is not None:
            return [(subject, object_)] if (subject, object_) in self else ()
        side, wanted = (1, object_) if subject is None else (0, subject)
        if wanted is None:
            return self
        if side not in self._indexes:
            _enter(self._indexes.setdefault(side, {}), side, self)
        return self._indexes[side].get(wanted, ())


def _enter(index: dict[str, list[Pair]], side: int, pairs: Iterable[Pair]) -> None:
    for pair in pairs:
        index.setdefault(pair[side], []).append(pair)


class Evaluation:
    """If it is `cut`, all that it concluded is still so, but there may be more."""

    def __init__(
        self, program: Program, facts: Mapping[str, Iterable[Interval]], *, limit: int, steps: int
    ) -> None:
        self._program, self._room = program, limit
        self._joiner = Joiner(self._find, self._find, steps=steps)
        self.tables = {predicate: self._stated(predicate, held) for predicate, held in facts.items()}
        self.cut: Cut | None = None
        try:
            for stratum in program.strata:
                if stratum <= facts.keys():
                    self._saturate(stratum)
        # Later strata are left alone: they might negate what has not been concluded yet.
        except _Full:
            self.cut = "limit"
        except OutOfSteps:
            self.cut = "steps"

    def _stated(self, predicate: str, facts: Iterable[Interval]) -> Table:
        """Where several rows state one tuple, the surest and then the earliest stands for it."""
        table, unary = Table(), self._program.arity.get(predicate) == 1
        for fact in sorted(facts, key=lambda row: (row.entity, -row.confidence, row.value, row.at.micros)):
            if (pair := (fact.entity, "" if unary else fact.value)) not in table:
                table[pair] = stated(fact, pair)
        return table

    def _find(self, predicate: str, subject: str | None, object_: str | None) -> Iterable[Pair]:
        return self.tables[predicate].find(subject, object_)

    def _saturate(self, stratum: Collection[str]) -> None:
        rules = [
            (rule, Row(self._program.rows[name]))
            for head in sorted(stratum)
            for name, rule in self._program.rules_for[head].items()
        ]
        uses: dict[str, list[tuple[Rule, Row, int]]] = {head: [] for head in stratum}
        for rule, row in rules:
            for place, atom in enumerate(rule.positive):
                if atom.predicate in uses:
                    uses[atom.predicate].append((rule, row, place))
        new = self._round((rule, row, None) for rule, row in rules)
        while new:
            new = self._round(
                [
                    (rule, row, (place, pairs))
                    for head, pairs in new.items()
                    for rule, row, place in uses[head]
                ]
            )

    def _round(
        self, work: Iterable[tuple[Rule, Row, tuple[int, Iterable[Pair]] | None]]
    ) -> dict[str, dict[Pair, Step]]:
        added: dict[str, dict[Pair, Step]] = {}
        try:
            for rule, row, new in work:
                self._apply(rule, row, new, added.setdefault(rule.head.predicate, {}))
        finally:
            for predicate, steps in added.items():
                self.tables[predicate].put(steps)
        return {predicate: steps for predicate, steps in added.items() if steps}

    def _apply(
        self, rule: Rule, row: Row, new: tuple[int, Iterable[Pair]] | None, added: dict[Pair, Step]
    ) -> None:
        head, old = rule.head, self.tables[rule.head.predicate]
        tables = [self.tables[atom.predicate] for atom in rule.positive]
        for bindings, met in self._joiner.matches(rule, {}, new):
            if (pair := pair_of(head, bindings)) in old or pair in added:
                continue
            if not self._room:
                raise _Full
            self._room -= 1
            supports = tuple(map(Table.__getitem__, tables, met))
            absent = tuple((atom.predicate, *pair_of(atom, bindings)) for atom in rule.negative)
            added[pair] = concluded(head.predicate, pair, row, supports, absent)
