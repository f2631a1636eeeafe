"""Tells whether one conclusion follows, looking only at the facts that can bear on it.

Each question that a rule asks on the way is a goal with a table of answers. A goal is worked out again
whenever one that it used gains an answer, so recursion ends.
"""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from hitherto.model.rules.joins import Bindings, Joiner, Lookup, Pair, fits, pair_of
from hitherto.model.rules.program import Program
from hitherto.model.rules.syntax import Variable

_Goal: TypeAlias = tuple[str, str | None, str | None]


class Prover:
    def __init__(self, program: Program, asserted: Lookup, *, steps: int) -> None:
        self._program, self._asserted = program, asserted
        self._joiner = Joiner(self._so_far, self._all, steps=steps)
        self._settled: dict[_Goal, set[Pair]] = {}
        # A negation starts a search of its own, which stratification keeps apart from those below it here.
        self._searches: list[_Search] = []

    def concludes(self, predicate: str, subject: str, object_: str) -> bool:
        """Whether a rule gives this pair. That it is asserted is not enough."""
        goal = (predicate, subject, object_)
        return predicate in self._program.rules_for and bool(self._settle(goal))

    def _all(self, predicate: str, subject: str | None, object_: str | None) -> Iterator[Pair]:
        yield from self._asserted(predicate, subject, object_)
        if predicate in self._program.rules_for:
            yield from self._settle((predicate, subject, object_))

    def _so_far(self, predicate: str, subject: str | None, object_: str | None) -> Iterable[Pair]:
        goal, asserted = (predicate, subject, object_), self._asserted(predicate, subject, object_)
        if predicate not in self._program.rules_for:
            return asserted
        return [*asserted, *(self._settled[goal] if goal in self._settled else self._searches[-1].use(goal))]

    def _settle(self, goal: _Goal) -> set[Pair]:
        if goal not in self._settled:
            self._searches.append(search := _Search(goal))
            while search.waiting:
                search.current, _ = search.waiting.popitem()
                search.answer(set(self._conclusions(*search.current)))
            self._settled |= self._searches.pop().tables
        return self._settled[goal]

    def _conclusions(self, predicate: str, subject: str | None, object_: str | None) -> Iterator[Pair]:
        for rule in self._program.rules_for[predicate].values():
            given: Bindings = {
                term: value
                for term, value in zip(rule.head[1 : 1 + rule.head.arity], (subject, object_), strict=False)
                if isinstance(term, Variable) and value is not None
            }
            for bindings, _ in self._joiner.matches(rule, given):
                if fits(pair := pair_of(rule.head, bindings), subject, object_):
                    yield pair


class _Search:
    def __init__(self, goal: _Goal) -> None:
        self.current = goal
        self.tables: dict[_Goal, set[Pair]] = {goal: set()}
        self.waiting: dict[_Goal, None] = {goal: None}
        self._users: dict[_Goal, dict[_Goal, None]] = {}

    def use(self, goal: _Goal) -> set[Pair]:
        self._users.setdefault(goal, {})[self.current] = None
        if goal not in self.tables:
            self.tables[goal], self.waiting[goal] = set(), None
        return self.tables[goal]

    def answer(self, pairs: set[Pair]) -> None:
        if not pairs <= self.tables[self.current]:
            self.tables[self.current] |= pairs
            self.waiting |= self._users.get(self.current, {})
