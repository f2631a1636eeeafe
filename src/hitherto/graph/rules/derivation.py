"""Derives the conclusions of some predicates at one moment, and what they would be without some rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from hitherto import limits
from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.graph.rules.evaluation import Cut, Evaluation
from hitherto.graph.rules.proofs import Step
from hitherto.model.entry import is_id
from hitherto.model.instant import Instant
from hitherto.model.keys import fold
from hitherto.model.pooling import holds
from hitherto.model.rules.program import Program
from hitherto.store.handle import Store, moment
from hitherto.store.premises import Premises

USUAL_LIMIT = 10_000
_STEPS_PER_CONCLUSION = 100
_key = attrgetter("key")


@dataclass(frozen=True)
class Derivation:
    """The conclusions, in order of predicate, subject and object. What is already stated is not among them.

    `lost` and `gained` are what would change without the given rows. If `cut` names the bound that was
    hit, every conclusion is still sound, but some are missing.
    """

    conclusions: list[Step]
    lost: list[Step]
    gained: list[Step]
    cut: Cut | None
    limit: int
    as_of: Instant
    as_known: Instant
    rows_read: int = field(repr=False)

    @property
    def truncated(self) -> bool:
        return self.cut is not None

    @property
    def lemmas(self) -> list[Step]:
        """Conclusions of other predicates that the proofs pass through."""
        seen = set(self.conclusions)
        under = (
            step for each in self.conclusions for support in each.supports for step in support.walk(seen)
        )
        return sorted((step for step in under if step.rule), key=_key)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.conclusions)

    def __len__(self) -> int:
        return len(self.conclusions)

    def to_json(self) -> dict[str, Any]:
        return {
            "conclusions": [step.to_json() for step in self.conclusions],
            "lemmas": [step.to_json() for step in self.lemmas],
            "lost": [step.atom_json() for step in self.lost],
            "gained": [step.atom_json() for step in self.gained],
            "truncated": self.truncated,
            "cut": self.cut,
            "limit": self.limit,
            "as_of": str(self.as_of),
            "as_known": str(self.as_known),
        }


def derive(
    store: Store,
    predicates: str | Sequence[str] | None,
    as_of: object = None,
    as_known: object = None,
    *,
    without: str | Sequence[str] = (),
    limit: int = USUAL_LIMIT,
) -> Derivation:
    if isinstance(limit, bool) or not isinstance(limit, int) or not 1 <= limit <= limits.CONCLUSIONS:
        raise InvalidInput(
            f"limit must be a whole number from 1 to {limits.CONCLUSIONS:,}, not {shown(limit)}.", "bad_limit"
        )
    doubted = _addresses(without)
    known = store.pin(as_known)
    instant = (
        Instant(max(store.clock(), store.log.latest_stamp())) if as_of is None else moment(as_of, "as_of")
    )
    premises = Premises(store, known.micros)
    program = premises.program()
    heads = _heads(program, predicates)
    whole = _evaluate(premises, program, heads, instant.micros, limit)
    lost: list[Step] = []
    gained: list[Step] = []
    if doubted:
        fewer = Premises(store, known.micros, doubted)
        other_program = fewer.program()
        other = _evaluate(fewer, other_program, program.needed_for(heads), instant.micros, limit)
        if unread := doubted - fewer.left_out:
            raise NotFound(
                f"These rules read no row with the id {min(unread).hex()}. Take ids from their proofs.",
                "not_a_premise",
            )
        if whole.cut or other.cut:
            raise cut_short("what would change")
        lost, gained = _only_in(whole, other, heads), _only_in(other, whole, heads)
    found = sorted((step for head in heads for step in whole.tables[head].values() if step.rule), key=_key)
    return Derivation(found, lost, gained, whole.cut, limit, instant, known, premises.rows_read)


def cut_short(what: str) -> InvalidInput:
    return InvalidInput(
        f"The derivation hit its bound, so it can't tell {what}. Raise limit, or narrow the rules.",
        "derivation_cut",
    )


def _evaluate(premises: Premises, program: Program, heads: set[str], as_of: int, limit: int) -> Evaluation:
    facts = {
        relation: [held for held in intervals if holds(held, as_of)]
        for relation, intervals in premises.whole(program.needed_for(heads)).items()
    }
    return Evaluation(
        program, facts, limit=limit, steps=max(limits.RULE_STEPS, _STEPS_PER_CONCLUSION * limit)
    )


def _only_in(one: Evaluation, other: Evaluation, heads: set[str]) -> list[Step]:
    steps = (
        step for head in heads for pair, step in one.tables[head].items() if pair not in other.tables[head]
    )
    return sorted(steps, key=_key)


def _heads(program: Program, predicates: object) -> set[str]:
    heads = {fold(name, "predicate") for name in _listed(predicates, "predicates")}
    if unknown := heads - program.rules_for.keys():
        some = ", ".join(map(shown, sorted(program.rules_for)[:10]))
        advice = f"The rules conclude {some}." if some else "There were no rules then. Add one with `rule`."
        raise NotFound(f"No rule concludes {shown(min(unknown))}. {advice}", "no_such_rule")
    return heads or set(program.rules_for)


def _addresses(ids: object) -> set[bytes]:
    listed = _listed(ids, "without")
    for each in listed:
        if not is_id(each):
            raise InvalidInput(f"{shown(each)} is not a row's id, which has 32 hex digits.", "bad_id")
    return set(map(bytes.fromhex, listed))


def _listed(given: object, field: str) -> Sequence[Any]:
    if given is None or isinstance(given, str):
        return [] if given is None else [given]
    if not isinstance(given, list | tuple | set):
        raise InvalidInput(f"{field} must be text or a list of texts, not {shown(given)}.", "bad_option")
    return list(given)
