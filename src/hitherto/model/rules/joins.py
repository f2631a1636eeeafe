"""Meets a rule's conditions one after another, each through the arguments that are already known."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypeAlias

from hitherto import limits
from hitherto.model.rules.syntax import ANYTHING, Atom, Rule, Term, Test, Variable

# A subject and an object. No value is empty, so "" is the object of a predicate with one argument.
Pair: TypeAlias = tuple[str, str]
Bindings: TypeAlias = dict[Term, str]
# Gives the pairs of a predicate that have this subject and this object. None stands for any.
Lookup: TypeAlias = Callable[[str, str | None, str | None], Iterable[Pair]]


class OutOfSteps(Exception):
    """An evaluation has looked at as many tuples as it may."""


class _Step(NamedTuple):
    place: int
    atom: Atom
    # What can be judged as soon as this atom is met.
    tests: list[Test]
    negative: list[Atom]


class Joiner:
    """`find` serves the positive conditions, and `find_all` the negated ones, so it must be complete."""

    def __init__(self, find: Lookup, find_all: Lookup, *, steps: int) -> None:
        self._find, self._find_all = find, find_all
        self.steps_left = steps

    def matches(
        self, rule: Rule, given: Bindings, new: tuple[int, Iterable[Pair]] | None = None
    ) -> Iterator[tuple[Bindings, list[Pair]]]:
        """Each way to meet the rule, with the pair that meets each positive condition.

        `new` limits the condition at one place to some pairs. Both results are reused, so copy what you keep.
        """
        plan = _plan(rule, frozenset(given), new and new[0])
        bindings, met = dict(given), [("", "")] * len(plan)

        def extend(depth: int) -> Iterator[tuple[Bindings, list[Pair]]]:
            place, atom, tests, negative = plan[depth]
            predicate, subject, object_, _ = atom
            wanted = value_of(subject, bindings), value_of(object_, bindings)
            if new and depth == 0:
                pairs: Iterable[Pair] = (pair for pair in new[1] if fits(pair, *wanted))
            else:
                pairs = self._find(predicate, *wanted)
            free = [
                (term, side)
                for side, term in enumerate((subject, object_))
                if wanted[side] is None and term != ANYTHING
            ]
            repeated = len(free) == 2 and subject == object_
            # One pair is enough for a condition that gives no variable a value.
            for pair in pairs if free else islice(pairs, 1):
                self.steps_left -= 1
                if self.steps_left < 0:
                    raise OutOfSteps
                if repeated and pair[0] != pair[1]:
                    continue
                for term, side in free:
                    bindings[term] = pair[side]
                if (tests or negative) and not self._allows(tests, negative, bindings):
                    continue
                met[place] = pair
                if depth + 1 == len(plan):
                    yield bindings, met
                else:
                    yield from extend(depth + 1)
            for term, _ in free:
                bindings.pop(term, None)

        return extend(0)

    def _allows(self, tests: list[Test], negative: list[Atom], bindings: Bindings) -> bool:
        return all(
            (value_of(left, bindings) == value_of(right, bindings)) == equal for left, right, equal in tests
        ) and not any(
            any(self._find_all(predicate, value_of(subject, bindings), value_of(object_, bindings)))
            for predicate, subject, object_, _ in negative
        )


def value_of(term: Term, bindings: Bindings) -> str | None:
    return term if isinstance(term, str) else bindings.get(term)


def pair_of(atom: Atom, bindings: Bindings) -> Pair:
    return value_of(atom.subject, bindings) or "", value_of(atom.object, bindings) or ""


def fits(pair: Pair, subject: str | None, object_: str | None) -> bool:
    return subject in (None, pair[0]) and object_ in (None, pair[1])


@lru_cache(8 * limits.RULES)
def _plan(rule: Rule, given: frozenset[Term], first: int | None) -> list[_Step]:
    """After `first`, always the condition that has the most known arguments."""
    bound, waiting = set(given), dict(enumerate(rule.positive))
    tests, negative, plan = list(rule.tests), list(rule.negative), []

    def known_arguments(place: int) -> int:
        return sum(not isinstance(term, Variable) or term in bound for term in waiting[place][1:3])

    while waiting:
        place = first if first in waiting else max(waiting, key=known_arguments)
        atom = waiting.pop(place)
        bound |= atom.variables
        step = _Step(
            place,
            atom,
            [test for test in tests if test.variables <= bound],
            [absent for absent in negative if absent.variables <= bound],
        )
        tests = [test for test in tests if test not in step.tests]
        negative = [absent for absent in negative if absent not in step.negative]
        plan.append(step)
    return plan
