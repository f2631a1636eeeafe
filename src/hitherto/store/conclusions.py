"""Checks filed conclusions as they are read: one holds only while the rules still give it.

No proof is stored. Each is found again from the facts near it, so a conclusion outlives a support that
another can replace, and an erased support leaves nothing behind in it.
"""

from collections.abc import Iterator
from operator import itemgetter

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model.entry import ENTITY, EVIDENCE, RELATION, VALUE, Entry
from hitherto.model.instant import Instant
from hitherto.model.pooling import holds
from hitherto.model.row import Bounds, Interval, entry_of
from hitherto.model.rules.goals import Prover
from hitherto.model.rules.joins import OutOfSteps, Pair
from hitherto.store.handle import Store
from hitherto.store.premises import Premises, is_filed

_evidence = itemgetter(EVIDENCE)


def may_be_filed(entries: list[Entry]) -> bool:
    """A test that is cheap enough for every read."""
    return any(map(_evidence, entries)) and any(map(is_filed, entries))


def still_held(store: Store, held: list[Entry], as_of: int, known: int) -> list[Entry]:
    """`held`, less the filed conclusions that do not follow at `as_of`."""
    if not may_be_filed(held):
        return held
    moment = _Moment(_Checker(store, known), as_of)
    return [entry for entry in held if not is_filed(entry) or moment.gives(entry)]


def still_lasting(store: Store, intervals: list[Interval], known: int) -> list[Interval]:
    """`intervals`, with each filed conclusion cut to the stretches in which it follows."""
    if not may_be_filed(list(map(entry_of, intervals))):
        return intervals
    checker = _Checker(store, known)
    cut = (checker.stretches(held) if is_filed(entry_of(held)) else [held] for held in intervals)
    return sorted((held for stretches in cut for held in stretches), key=lambda held: held.at.micros)


class _Checker:
    def __init__(self, store: Store, known: int) -> None:
        self.premises = Premises(store, known)
        self.program = self.premises.program()

    def stretches(self, held: Interval) -> Iterator[Interval]:
        """Nothing can change before a fact that the last check looked at starts or ends."""
        entry, end = entry_of(held), held.until
        now: Instant | None = held.at
        since: Instant | None = None
        while now is not None and (end is None or now < end):
            moment = _Moment(self, now.micros)
            if moment.gives(entry):
                since = since or now
            elif since is not None:
                yield Interval(entry, Bounds(since, now))
                since = None
            now = moment.next_change
        if since is not None:
            yield held if since == held.at else Interval(entry, Bounds(since, end))


class _Moment:
    def __init__(self, checker: _Checker, as_of: int) -> None:
        self._premises, self._as_of = checker.premises, as_of
        self._prover = Prover(checker.program, self._asserted, steps=limits.RULE_STEPS)
        self.next_change: Instant | None = None

    def gives(self, entry: Entry) -> bool:
        try:
            return self._prover.concludes(entry[RELATION], entry[ENTITY], entry[VALUE])
        except OutOfSteps:
            raise InvalidInput(
                f"Checking a filed {shown(entry[RELATION])} took more than {limits.RULE_STEPS:,} steps. "
                "Narrow its rules, or withdraw it.",
                "too_many_steps",
            ) from None

    def _asserted(self, predicate: str, subject: str | None, object_: str | None) -> list[Pair]:
        intervals = self._premises.matching(predicate, subject, object_)
        bounds = [self.next_change, *(bound for held in intervals for bound in (held.at, held.until))]
        self.next_change = min(
            (bound for bound in bounds if bound is not None and bound.micros > self._as_of), default=None
        )
        return [(held.entity, held.value) for held in intervals if holds(held, self._as_of)]
