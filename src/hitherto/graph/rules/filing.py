"""Stores conclusions as rows, so that every read finds them. `store.conclusions` checks them from then on."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from hitherto.errors import InvalidInput, shown
from hitherto.graph.rules.derivation import Derivation, cut_short
from hitherto.graph.rules.proofs import Step
from hitherto.model.schema import RULE, RULE_PREFIX, subject_for
from hitherto.store import writing
from hitherto.store.handle import Store
from hitherto.store.receipt import Receipt


def file(store: Store, derivation: Derivation, *, from_now: bool = False) -> Receipt:
    """Each starts when its supports first held together, or with `from_now` at this write."""
    if derivation.truncated:
        raise cut_short("all that there is to file")
    steps = derivation.conclusions
    entities = _entities(steps)
    for step in steps:
        _check(step)
    _check_cardinality(store, steps, entities, derivation.as_known.micros)
    rows = [_row(step, step.object in entities, from_now) for step in steps]
    return writing.write(store, rows, source=RULE)


def _row(step: Step, names: bool, from_now: bool) -> dict[str, Any]:
    assert step.rule is not None
    return {
        "entity": step.subject,
        "relation": step.predicate,
        "value": step.object,
        "names": names,
        "at": None if from_now else step.at,
        "evidence": step.rule.id,
        "confidence": step.decay or 0.0,
    }


def _entities(steps: Sequence[Step]) -> set[str]:
    """The values that the proofs' facts use as entities."""
    seen: set[Step] = set()
    facts = [under.fact for step in steps for under in step.walk(seen) if under.fact is not None]
    return {fact.entity for fact in facts} | {fact.value for fact in facts if fact.names}


def _check(step: Step) -> None:
    if not step.object:
        raise InvalidInput(
            f"{shown(step.predicate)} has one argument, and a row needs a value. "
            'Give its rule a second one, such as "yes".',
            "unary_conclusion",
        )
    if step.subject.startswith((RULE_PREFIX, subject_for(""))):
        raise InvalidInput(f"{step} would be a declaration, which no rule may file.", "declared_by_rule")


def _check_cardinality(store: Store, steps: Sequence[Step], entities: set[str], known: int) -> None:
    counts = Counter((step.subject, step.predicate) for step in steps)
    revision = store.log.profile(RULE).revision
    for step in steps:
        declared = store.shapes.since(revision, step.predicate).cardinality(known)
        is_one = declared == "one" if declared else step.object not in entities
        if is_one and counts[step.subject, step.predicate] > 1:
            raise InvalidInput(
                f"{shown(step.subject)} would get several values of {shown(step.predicate)}, which "
                'holds one at a time. Declare its cardinality "many" first.',
                "several_conclusions",
            )
